"""Resizing, warping, colour, image quality and detection."""

import colorsys

import cv2
import jax
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import mindspore as ms
from mindspore import Tensor, mint, nn, ops
from msjax.ops.image import ssim
from nn.support import assert_close, check, ints, normal, table, uniform

IMAGE, VOLUME = normal(1, 2, 5, 6), normal(1, 1, 3, 4, 2)


def read_at(x, *axes, mode="nearest"):
    """Linear interpolation of each plane on the grid of the given positions."""
    grid = np.meshgrid(*axes, indexing="ij")
    return np.array([[ndimage.map_coordinates(plane, grid, order=1, mode=mode) for plane in sample] for sample in x])


def centres(n, m):
    return (np.arange(m) + 0.5) * n / m - 0.5


def opencv(flag, size=(9, 7)):
    return lambda x: np.array([[cv2.resize(plane, size, interpolation=flag) for plane in x[0]]])


@table(
    "x, reference, spellings",
    {
        "nearest": (
            IMAGE,
            opencv(cv2.INTER_NEAREST),
            [
                nn.Upsample((7, 9)),
                ops.ResizeNearestNeighbor((7, 9)),
                lambda x: ops.ResizeNearestNeighborV2()(x, Tensor([7, 9])),
            ],
        ),
        "twice": (IMAGE, lambda x: x.repeat(2, 2).repeat(2, 3), [mint.nn.UpsamplingNearest2d(scale_factor=2)]),
        "nearest 3d": (VOLUME, lambda x: x.repeat(2, 4), [lambda x: ops.UpsampleNearest3D()(x, (3, 4, 4))]),
        "half pixel": (
            IMAGE,
            lambda x: read_at(x, centres(5, 7), centres(6, 9)),
            [
                nn.Upsample((7, 9), mode="bilinear"),
                lambda x: ops.ResizeBilinearV2(half_pixel_centers=True)(x, (7, 9)),
                lambda x: ops.interpolate(x, None, None, (7, 9), "half_pixel", "bilinear"),
            ],
        ),
        "aligned corners": (
            IMAGE,
            lambda x: read_at(x, np.linspace(0, 4, 3), np.linspace(0, 5, 9)),
            [
                mint.nn.UpsamplingBilinear2d((3, 9)),
                ops.ResizeBilinear((3, 9), True),
                lambda x: ops.interpolate(x, sizes=(3, 9), mode="bilinear"),
                lambda x: ops.interpolate(x, None, None, (3, 9), mode="bilinear"),
                lambda x: ops.interpolate(
                    x, None, (1.0, 1.0, 0.6, 1.5), coordinate_transformation_mode="align_corners", mode="bilinear"
                ),
            ],
        ),
        "asymmetric": (
            IMAGE,
            lambda x: read_at(x, np.arange(10) / 2, np.arange(12) / 2),
            [lambda x: nn.ResizeBilinear()(x, scale_factor=2)],
        ),
        "long signal": (
            normal(1, 1, 300),
            lambda x: read_at(x, np.linspace(0, 299, 24)),
            [lambda x: ops.ResizeLinear1D()(x, (24,))],
        ),
        "trilinear": (
            VOLUME,
            lambda x: read_at(x, centres(3, 6), centres(4, 8), centres(2, 4)),
            [lambda x: ops.UpsampleTrilinear3D()(x, None, (2.0, 2.0, 2.0))],
        ),
        "area": (
            IMAGE,
            lambda x: x.reshape(1, 2, 5, 3, 2).mean(-1),
            [nn.Upsample((5, 3), mode="area")],
        ),
    },
)
def test_resizing(x, reference, spellings):
    outputs = [spelling(Tensor(x)) for spelling in spellings]
    check(spellings[0], reference, x)
    assert_close(outputs, [reference(x)] * len(outputs))


@pytest.mark.parametrize("value", [np.nan, -np.inf])
@pytest.mark.parametrize(
    "shrink", [nn.Upsample((3, 4), mode="bilinear"), nn.AdaptiveAvgPool2d((3, 4)), nn.AdaptiveAvgPool2d((3, 2))]
)
def test_a_value_that_is_not_finite_stays_in_its_place(shrink, value):
    image = normal(1, 1, 5, 11) if isinstance(shrink, nn.AdaptiveAvgPool2d) else normal(1, 1, 4, 6)
    expected = shrink(Tensor(image)).asnumpy()
    image[0, 0, 0, 0] = expected[0, 0, 0, 0] = value
    assert_close(shrink(Tensor(image)), expected)


def test_cubic_and_area_resizing_match_opencv_and_pillow():
    assert_close(mint.nn.Upsample((7, 9), mode="bicubic")(Tensor(IMAGE)), opencv(cv2.INTER_CUBIC)(IMAGE))
    pillow = [[np.asarray(Image.fromarray(plane).resize((12, 10), Image.BICUBIC)) for plane in IMAGE[0]]]
    assert_close(ops.interpolate(Tensor(IMAGE), (10, 12), mode="bicubic"), pillow)
    assert_close(ops.ResizeBicubic(half_pixel_centers=True)(Tensor(IMAGE), (10, 12)), pillow)
    last = Tensor(IMAGE.transpose(0, 2, 3, 1))
    assert_close(ops.ResizeArea()(last, (2, 4)).transpose(0, 3, 1, 2), opencv(cv2.INTER_AREA, (4, 2))(IMAGE))
    moved = ops.ScaleAndTranslate("triangle")(last, (4, 6), Tensor([1.0, 1.0]), Tensor([-1.0, 0.0]))
    assert_close(moved, last.asnumpy()[:, 1:])


@pytest.mark.parametrize(
    "padding_mode, mode", [("zeros", "grid-constant"), ("border", "nearest"), ("reflection", "reflect")]
)
def test_grid_sample(padding_mode, mode):
    rows, columns = np.float32([-1.3, -0.2, 0.9]), np.float32([0.3, 1.4])
    grid = Tensor(np.stack(np.meshgrid(columns, rows), -1)[None])
    positions = ((rows + 1) * 2.5 - 0.5, (columns + 1) * 3 - 0.5)
    check(
        lambda x: ops.GridSampler2D(padding_mode=padding_mode)(x, grid),
        lambda x: read_at(x, *positions, mode=mode),
        IMAGE,
    )


@pytest.mark.parametrize("align_corners", [False, True])
def test_the_identity_grid_reads_the_input(align_corners):
    grid = ops.affine_grid(ops.eye(2, 3)[None], IMAGE.shape, align_corners)
    modes = ("nearest", "bilinear", "bicubic")
    assert_close([ops.grid_sample(Tensor(IMAGE), grid, mode, "zeros", align_corners) for mode in modes], [IMAGE] * 3)
    grid = ops.AffineGrid(align_corners)(ops.eye(3, 4)[None], VOLUME.shape)
    assert_close(ops.GridSampler3D(align_corners=align_corners)(Tensor(VOLUME), grid), VOLUME)


def test_crops():
    last, boxes = Tensor(IMAGE.transpose(0, 2, 3, 1)), Tensor([[0.1, 0.2, 0.9, 1.0], [0.5, 0.5, 1.5, 1.5]])
    crops = ops.CropAndResize(extrapolation_value=7.0)(last, boxes, Tensor(ints([0, 0])), (3, 2)).transpose(0, 3, 1, 2)
    assert_close(crops[:1], read_at(IMAGE, [0.4, 2, 3.6], [1, 5]))
    assert_close(crops[1, :, 2], np.full((2, 2), 7))
    glimpse = ops.ExtractGlimpse(False, False, False, "zero")(last, (2, 2), Tensor([[5.0, 3.0]]))
    assert_close(glimpse, np.pad(last.asnumpy()[:, 4:, 2:4], [(0, 0), (0, 1), (0, 0), (0, 0)]))
    assert_close(nn.CentralCrop(0.5)(Tensor(IMAGE)), IMAGE[..., 1:4, 1:5])


@pytest.mark.parametrize("samples", [2, 0])
def test_roi_align_averages_samples(samples):
    def reference(x):
        points = read_at(x, 1 + (np.arange(4) + 0.5) * 3 / 4, 0.5 + (np.arange(4) + 0.5))
        return points.reshape(1, 2, 2, 2, 2, 2).mean((3, 5))

    check(lambda x: ops.ROIAlign(2, 2, 0.5, samples)(x, Tensor([[0.0, 1, 2, 8, 7]])), reference, IMAGE)


def test_roi_align_samples_every_pixel_of_a_region_beyond_the_features():
    x, align = ops.arange(16.0).reshape(1, 1, 4, 4), ops.ROIAlign(2, 2, 1.0, 0)
    assert_close(align(x, Tensor([[0.0, -9, -7, 20, 30]])), [[[[0.65789473, 0], [0, 0]]]])  # MindSpore's result
    rois = Tensor([[0.0, -20.3, -17.1, 18.9, 22.2]])  # 20 pixels a cell, and then some
    assert_close(align(x, rois), ops.ROIAlign(2, 2, 1.0, 21)(x, rois).asnumpy())


def test_deformable_convolution_moves_its_taps():
    x, weight = Tensor(IMAGE), Tensor(normal(3, 2, 2, 2))
    offsets = Tensor(np.float32([1, 0, 0.5]).repeat(4)[None, :, None, None] * np.ones((4, 5), np.float32))
    expected = ops.conv2d(ops.pad(x, (-1, 1)), weight).asnumpy() / 2
    assert_close(ops.deformable_conv2d(x, weight, offsets, (2, 2), (1, 1, 1, 1), (0, 0, 0, 0)), expected)
    assert_close(ops.conv2d(ops.DeformableOffsets(1, 0, 2)(x, offsets), weight, stride=2), expected)


def test_colours_match_colorsys():
    rgb = np.r_[uniform(6, 3), np.float32([[0, 0, 0], [0.5, 0.5, 0.5]])]
    hsv = np.float32([colorsys.rgb_to_hsv(*pixel) for pixel in rgb])
    assert_close([ops.RGBToHSV()(Tensor(rgb)), ops.HSVToRGB()(Tensor(hsv))], [hsv, rgb])
    assert_close(
        ops.AdjustHue()(Tensor(rgb), Tensor(-0.3)), [colorsys.hsv_to_rgb((h - 0.3) % 1, s, v) for h, s, v in hsv]
    )
    assert_close(
        ops.AdjustSaturation()(Tensor(rgb), Tensor(2.0)), [colorsys.hsv_to_rgb(h, min(2 * s, 1), v) for h, s, v in hsv]
    )


def test_image_quality():
    a, b = uniform(1, 1, 3, 3), uniform(1, 1, 3, 3, seed=1)
    covariance = np.cov(a.ravel(), b.ravel(), bias=True)
    brightness = (2 * a.mean() * b.mean() + 1e-4) / (a.mean() ** 2 + b.mean() ** 2 + 1e-4)
    similarity = brightness * (2 * covariance[0, 1] + 9e-4) / (covariance.trace() + 9e-4)
    assert_close(nn.SSIM(filter_size=3, filter_sigma=1e4)(Tensor(a), Tensor(b)), [similarity])
    assert_close(nn.PSNR(2.0)(Tensor(a), Tensor(b)), [10 * np.log10(4 / ((a - b) ** 2).mean())])
    large = Tensor(uniform(1, 1, 8, 8))
    multiscale = nn.MSSSIM(power_factors=(0.5, 0.5), filter_size=3)
    assert multiscale(large, large).item() == pytest.approx(1, abs=1e-4)
    assert 0 < multiscale(large, large * large).item() < 0.95
    down, across = nn.ImageGradients()(Tensor(a))
    assert_close(
        [down[:, :, :2], across[..., :2], across[..., 2]], [np.diff(a, axis=2), np.diff(a), np.zeros((1, 1, 3))]
    )


def test_similarity_never_uses_reduced_precision():
    program = str(jax.make_jaxpr(lambda x: ssim(x, x, max_value=1, window=3, sigma=1, k1=1, k2=1))(IMAGE))
    assert program.count("conv_general_dilated") == program.count("precision=(Precision.HIGHEST") > 0


ANCHORS, TRUTHS = np.float32([[0, 0, 9, 9], [20, 20, 29, 24]]), np.float32([[5, 0, 24, 9], [21, 19, 28, 30]])


def test_overlap_counts_the_last_pixel():
    assert_close(ops.IOU()(Tensor(ANCHORS), Tensor(TRUTHS[:1])), [[50 / 250, 0]])
    assert_close(ops.iou(Tensor(ANCHORS), Tensor(TRUTHS[:1]), "iof"), [[50 / 200, 0]])
    assert ops.CheckValid()(Tensor(ANCHORS), Tensor([10.0, 10.0, 2.0])).tolist() == [True, False]


def test_decoding_undoes_encoding():
    scale = {"means": (0.1, 0.0, 0.0, 0.2), "stds": (0.1, 0.1, 0.2, 0.2)}
    deltas = ops.BoundingBoxEncode(**scale)(Tensor(ANCHORS), Tensor(TRUTHS))
    assert_close(deltas[0], [9, 0, np.log(2) / 0.2, -1])
    assert_close(
        ops.BoundingBoxDecode((28, 40), **scale)(Tensor(ANCHORS), deltas), np.minimum(TRUTHS, [40, 28, 40, 28])
    )


def test_suppression_is_greedy():
    corners = 10 * uniform(40, 2)
    boxes, scores = np.c_[corners, corners + 6 * uniform(40, 2, seed=1)], uniform(40)
    sides = (np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])).clip(0)
    shared = sides.prod(-1)
    overlaps = shared / (shared.diagonal()[:, None] + shared.diagonal() - shared)
    kept = []
    for index in np.argsort(-scores):
        if (overlaps[index, kept] <= 0.2).all():
            kept.append(index)
    rows, _, mask = ops.NMSWithMask(0.2)(Tensor(np.c_[boxes, scores]))
    np.testing.assert_array_equal(rows.asnumpy()[mask.asnumpy(), 4], scores[kept])
    assert ops.NonMaxSuppressionV3()(Tensor(boxes), Tensor(scores), 5, 0.2, 0.0).tolist() == kept[:5]
    confident = [index for index in kept if scores[index] > 0.5]
    assert ops.NonMaxSuppressionWithOverlaps()(Tensor(overlaps), Tensor(scores), 40, 0.2, 0.5).tolist() == confident
    by_class = Tensor(np.stack([scores / 100, scores], 1)[None])
    found = ops.CombinedNonMaxSuppression(clip_boxes=False)(Tensor(boxes[None, :, None]), by_class, 2, 3, 0.2, 0.1)
    assert_close(found, [[[*boxes[kept[:2]], np.zeros(4)]], [[*scores[kept[:2]], 0]], [[1, 1, 0]], [2]])


def test_a_distorted_crop_meets_its_constraints():
    sampler = ops.SampleDistortedBoundingBoxV2(seed=1, area_range=(0.2, 0.5))
    begin, size, box = sampler(Tensor([100, 80, 3], ms.int32), Tensor([[[0.4, 0.4, 0.6, 0.6]]]), Tensor([1.0]))
    top, left, bottom, right = box.asnumpy().ravel()
    assert max(top, left) <= 0.4 and min(bottom, right) >= 0.6
    assert 0.2 <= size[0].item() * size[1].item() / 8000 <= 0.5
    assert_close(begin, [100 * top, 80 * left, 0])
