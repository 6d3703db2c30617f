import colorsys
import io

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps
from scipy import ndimage

import mindspore.dataset as ds
from mindspore.dataset import transforms, vision
from mindspore.dataset.vision import Border, Inter, c_transforms, py_transforms
from msjax.data import codecs

PIL = Image.fromarray(np.random.default_rng(0).integers(20, 230, (4, 5, 3), np.uint8)).resize((16, 12), Image.BICUBIC)
X = np.array(PIL)
CHW = X.transpose(2, 0, 1) / np.float32(255)
BOXES = np.array([[2, 3, 4, 5, 9]], np.float32)
CORNERS = [[0, 0], [15, 0], [15, 11], [0, 11]]


def padded(top, bottom, left, right, mode="constant", image=X):
    return np.pad(image, ((top, bottom), (left, right), (0, 0)), mode)


def jpeg(image, **options):
    image.save(buffer := io.BytesIO(), "JPEG", **options)
    return np.frombuffer(buffer.getvalue(), np.uint8)


HALVED = X.reshape(6, 2, 8, 2, 3).mean((1, 3))
SHIFTED = padded(0, 0, 4, 0)[:, :16]
GRAY = np.array(PIL.convert("L"))[..., None]
# Each holds for an array and for a Pillow image, to within the tolerance.
CASES = [
    (vision.Resize(6, Inter.AREA), HALVED, 1),
    (vision.Resize((24, 32), Inter.NEAREST), X.repeat(2, 0).repeat(2, 1), 0),
    (vision.Resize((5, 7), Inter.PILCUBIC), PIL.resize((7, 5), Image.BICUBIC), 0),
    (c_transforms.Resize(6), HALVED, 1),
    (vision.RandomResize((12, 16)), X, 0),
    (vision.Crop((1, 2), (3, 4)), X[1:4, 2:6], 0),
    (vision.CenterCrop((4, 18)), padded(0, 0, 1, 1)[4:8], 0),
    (vision.ResizedCrop(0, 0, 4, 4, 2), HALVED[:2, :2], 1),
    (vision.RandomResizedCrop((12, 16), scale=(4, 4)), X, 0),
    (vision.Pad((1, 2), padding_mode=Border.REFLECT), padded(2, 2, 1, 1, "reflect"), 0),
    (c_transforms.Pad((1, 2)), padded(1, 2, 1, 2), 0),
    (c_transforms.RandomCrop((15, 19), (1, 2)), padded(1, 2, 1, 2), 0),
    (vision.PadToSize((13, 20), (1, 0), padding_mode=Border.EDGE), padded(1, 0, 0, 4, "edge"), 0),
    (vision.RandomHorizontalFlip(1.0), X[:, ::-1], 0),
    (vision.RandomVerticalFlip(0.0), X, 0),
    (vision.VerticalFlip(), X[::-1], 0),
    (vision.RandomRotation((90, 90), expand=True), np.rot90(X), 0),
    (vision.Affine(0, (0.25, 0), 1, 0), SHIFTED, 0),
    (vision.RandomAffine(0), X, 0),
    (vision.Perspective(CORNERS, [[x + 4, y] for x, y in CORNERS], Inter.NEAREST), SHIFTED, 0),
    (vision.RandomPerspective(0.0, 1.0, Inter.NEAREST), X, 0),
    (vision.AdjustBrightness(0.5), X / 2, 1),
    (vision.AdjustContrast(1.2), ImageEnhance.Contrast(PIL).enhance(1.2), 1),
    (vision.AdjustSaturation(0), GRAY.repeat(3, 2), 1),
    (vision.RandomColor((0.5, 0.5)), X / 2 + GRAY / 2, 2),
    (vision.RandomColorAdjust(brightness=(0.5, 0.5)), X / 2, 1),
    (vision.AdjustHue(1 / 3), np.roll(X, 1, 2), 12),
    (vision.AdjustGamma(2), 255 * (X / 255) ** 2, 1),
    (vision.RandomAdjustSharpness(2, 1.0), ImageEnhance.Sharpness(PIL).enhance(2), 1),
    (vision.RandomSharpness((1, 1)), X, 0),
    (vision.RandomAutoContrast(5, prob=1.0), ImageOps.autocontrast(PIL, 5), 1),
    (vision.RandomInvert(1.0), 255 - X, 0),
    (vision.Posterize(3), X & 224, 0),
    (vision.RandomPosterize(3), X & 224, 0),
    (vision.Solarize(100), ImageOps.solarize(PIL, 100), 0),
    (vision.RandomSolarize((100, 100)), ImageOps.solarize(PIL, 100), 0),
    (vision.RandomLighting(0), X, 0),
    (vision.RandomGrayscale(1.0), GRAY.repeat(3, 2), 1),
    (vision.Grayscale(3), GRAY.repeat(3, 2), 1),
    (vision.GaussianBlur(5, 1), ndimage.gaussian_filter(X * 1.0, (1, 1, 0), mode="mirror", truncate=2), 1),
    (vision.ConvertColor(vision.ConvertMode.COLOR_RGB2BGR), X[..., ::-1], 0),
    (vision.Erase(0, 4, 12, 12), padded(0, 0, 0, 12, image=X[:, :4]), 0),
    (vision.Rescale(0.5, -1), X / 2 - 1, 0),
    (vision.Normalize([1, 2, 3], [2, 4, 8]), (X - [1, 2, 3]) / [2, 4, 8], 0),
    (vision.NormalizePad([0], [2]), np.dstack([X / 2, 0 * GRAY]), 0),
    (
        transforms.Compose([vision.ToTensor(), py_transforms.Normalize([0, 1, 0], [1] * 3)]),
        CHW - [[[0]], [[1]], [[0]]],
        1e-6,
    ),
    (vision.RgbToHsv(is_hwc=True), [[colorsys.rgb_to_hsv(*pixel) for pixel in row] for row in X.tolist()], 1e-9),
    (transforms.Compose([vision.ToTensor(), vision.RgbToHsv(), vision.HsvToRgb()]), CHW, 1e-6),
    (transforms.Compose([vision.ToPIL(), vision.ToNumpy(), vision.ToType(np.int32)]), X, 0),
    (vision.LinearTransformation(2 * np.eye(X.size), np.ones(X.size)), 2 * (X - 1.0), 0),
    (vision.RandomSelectSubpolicy([[(vision.Invert(), 1), (vision.HorizontalFlip(), 0)]]), 255 - X, 0),
    (transforms.RandomOrder([vision.Invert(), vision.HorizontalFlip()]), 255 - X[:, ::-1], 0),
    (transforms.RandomChoice([transforms.RandomApply([vision.Invert()], 1)]), 255 - X, 0),
]


@pytest.mark.parametrize(("transform", "expected", "tolerance"), CASES, ids=[type(case[0]).__name__ for case in CASES])
def test_values(transform, expected, tolerance):
    for image in (X, PIL):
        np.testing.assert_allclose(np.array(transform(image), float), np.array(expected, float), 0, tolerance)


def mapped(operations, *columns):
    names = [f"c{i}" for i in range(len(columns))]
    data = ds.NumpySlicesDataset(columns, names, shuffle=False).map(operations, names)
    return [np.array(column) for column in zip(*data.create_tuple_iterator(num_epochs=1, output_numpy=True))]


@pytest.mark.parametrize("shape", [(12, 16, 3), (12, 16, 1), (12, 16)])
def test_whole_stacks_equal_single_images(shape):
    images = np.random.default_rng(0).integers(0, 256, (20, *shape), np.uint8)
    channels = list(range(1, 1 + (shape[2:] or [1])[0]))
    steps = [vision.Resize(5), vision.Rescale(0.3, 1), vision.Normalize(channels, channels), vision.HWC2CHW()]
    np.testing.assert_array_equal(mapped(steps, images)[0], [transforms.Compose(steps)(image) for image in images])


def test_an_image_and_its_mask_stay_aligned():
    images = np.array([X] * 12)
    first, second = mapped([vision.RandomCrop(13, pad_if_needed=True), vision.RandomHorizontalFlip()], images, images)
    assert (first == second).all() and len(np.unique(first, axis=0)) > 1
    ds.config.set_seed(0)
    data = (
        ds.NumpySlicesDataset({"a": images, "b": images}).map(vision.RandomCrop(4), "a").map(vision.RandomCrop(4), "b")
    )
    assert all((a == b).all() for a, b in data.create_tuple_iterator(num_epochs=1, output_numpy=True))


@pytest.mark.parametrize(
    "transform",
    [
        *map(vision.AutoAugment, vision.AutoAugmentPolicy),
        vision.RandAugment(),
        vision.TrivialAugmentWide(),
        vision.UniformAugment([vision.Invert(), vision.RandomEqualize(1.0)]),
        vision.RandomColorAdjust(0.4, 0.4, 0.4, 0.1),
        vision.RandomAffine(10, (-0.1, 0.1), (0.9, 1.1), 5),
        vision.CutOut(4),
        py_transforms.Cutout(2),
        vision.RandomErasing(value=7),
    ],
)
def test_a_seed_fixes_varied_augmentation(transform):
    ds.config.set_seed(0)
    (first,), (second,) = (mapped(transform, np.array([X] * 60)) for _ in range(2))
    assert (first == second).all() and len(np.unique(first, axis=0)) > 3
    assert (first.shape[1:], first.dtype) == (X.shape, np.uint8)


@pytest.mark.parametrize(
    ("transform", "expected"),
    [
        (vision.ResizeWithBBox((24, 8)), [1, 6, 2, 10, 9]),
        (vision.RandomResizeWithBBox(6), [1, 1.5, 2, 2.5, 9]),
        (vision.RandomHorizontalFlipWithBBox(1.0), [10, 3, 4, 5, 9]),
        (vision.RandomVerticalFlipWithBBox(1.0), [2, 4, 4, 5, 9]),
        (vision.RandomCropWithBBox((16, 18), (1, 2)), [3, 5, 4, 5, 9]),
        (vision.RandomResizedCropWithBBox(24, (4, 4), (1, 1)), [0, 6, 8, 10, 9]),
    ],
)
def test_boxes_follow_the_image(transform, expected):
    assert transform(X, BOXES)[1].tolist() == [expected]


def test_boxes_and_patches():
    changed = vision.BoundingBoxAugment(vision.Invert(), 1)(X, BOXES)[0] != X
    assert changed[3:8, 2:6].all() and changed.sum() == 60
    np.testing.assert_array_equal(vision.SlicePatches(5, 2)(X)[7], X[9:, 8:])
    crops = vision.TenCrop(4)(PIL)
    np.testing.assert_array_equal([crops[3], crops[5]], [X[-4:, -4:], X[:4, :-5:-1]])


@pytest.mark.parametrize(
    "mixer", [vision.MixUpBatch(), vision.CutMixBatch(vision.ImageBatchFormat.NHWC), vision.MixUp(4, 1)]
)
def test_labels_are_mixed_as_the_images_are(mixer):
    ds.config.set_seed(0)
    images, labels = mixer(np.arange(4.0).reshape(4, 1, 1, 1) * np.ones((8, 8, 3)), np.eye(4))
    np.testing.assert_allclose(images.mean((1, 2, 3)), labels @ np.arange(4), atol=1e-6)
    assert not np.allclose(labels, np.eye(4))


@pytest.mark.parametrize("options", [{}, {"subsampling": 0}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_decoding_only_the_top_is_exact_and_quiet(options, capfd):
    data = jpeg(Image.fromarray(np.random.default_rng(0).integers(0, 256, (150, 70, 3), np.uint8)), **options)
    assert codecs.jpeg_size(data) == (150, 70)
    for rows in (8, 15, 16, 31, 32, 100, 150):
        np.testing.assert_array_equal(codecs.decode_jpeg_top(data, rows)[:rows], codecs.decode(data)[:rows])
    assert len(codecs.decode_jpeg_top(data, 8)) < 150 or len(options) == 1
    assert capfd.readouterr().err == ""


def test_cropping_while_decoding_equals_cropping_afterwards():
    data = jpeg(PIL.resize((640, 480), Image.BICUBIC), quality=95)
    for seed in range(5):
        ds.config.set_seed(seed)
        quick = vision.RandomCropDecodeResize(64)(data)
        ds.config.set_seed(seed)
        np.testing.assert_array_equal(quick, vision.RandomResizedCrop(64)(vision.Decode()(data)))


def test_image_files(tmp_path):
    vision.write_png(tmp_path / "a.png", X)
    vision.write_jpeg(tmp_path / "a.jpg", GRAY, 100)
    np.testing.assert_array_equal(vision.read_image(tmp_path / "a.png"), X)
    np.testing.assert_allclose(vision.read_image(tmp_path / "a.jpg") * 1.0, GRAY, atol=2)
    decoded = py_transforms.Decode()(vision.read_file(tmp_path / "a.jpg"))
    assert (vision.get_image_size(decoded), vision.get_image_num_channels(decoded)) == ([12, 16], 3)
    with pytest.raises(RuntimeError, match="not an image"):
        c_transforms.Decode()(b"text")
