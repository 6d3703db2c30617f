"""Convolution, pooling, padding and patches, against loops over windows."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import mindspore as ms
from mindspore import Tensor, mint, nn, ops
from nn.support import assert_close, check, normal, table, uniform, values

F = mint.nn.functional
SIGNAL, IMAGE, VOLUME = normal(2, 4, 7), normal(2, 4, 7, 6), normal(1, 4, 4, 5, 4)


def windows(x, size, stride, pads=None, dilation=1, fill=0.0):
    """`(N, C, *windows, *size)`."""
    rank = len(size)
    padded = np.pad(x, [(0, 0), (0, 0), *(pads or [(0, 0)] * rank)], constant_values=fill)
    view = sliding_window_view(padded, [(k - 1) * dilation + 1 for k in size], tuple(range(2, 2 + rank)))
    return view[:, :, *[slice(None, None, stride)] * rank, *[slice(None, None, dilation)] * rank]


def convolve(x, weight, stride, pads=None, dilation=1, groups=1):
    rank = x.ndim - 2
    found = np.split(windows(x, weight.shape[2:], stride, pads, dilation), groups, 1)
    axes = ([1, *range(-rank, 0)], range(1, rank + 2))
    parts = [np.tensordot(part, w, axes) for part, w in zip(found, np.split(weight, groups))]
    return np.moveaxis(np.concatenate(parts, -1), -1, 1)


def pooled(reduce, size, *args, **kwargs):
    return lambda x: reduce(windows(x, size, *args, **kwargs), tuple(range(-len(size), 0)))


@table(
    "layer, x, options",
    {
        "same puts the odd pad last": (nn.Conv2d(4, 3, (2, 4)), IMAGE, (1, [(0, 1), (1, 2)])),
        "same strided": (nn.Conv2d(4, 3, 3, 2, has_bias=True), IMAGE, (2, [(1, 1), (0, 1)])),
        "four sides": (nn.Conv2d(4, 6, 3, 1, "pad", (0, 1, 2, 3), 2, 2), IMAGE, (1, [(0, 1), (2, 3)], 2, 2)),
        "depthwise": (nn.Conv2d(4, 4, 3, pad_mode="valid", group=4), IMAGE, (1, None, 1, 4)),
        "1d": (nn.Conv1d(4, 2, 4, 2, has_bias=True), SIGNAL, (2, [(1, 2)])),
        "3d": (nn.Conv3d(4, 2, 2, pad_mode="valid", has_bias=True), VOLUME, (1,)),
        "mint 1d": (mint.nn.Conv1d(4, 2, 3, padding="same"), SIGNAL, (1, [(1, 1)])),
        "mint 2d": (mint.nn.Conv2d(4, 2, 3, 2, (1, 2)), IMAGE, (2, [(1, 1), (2, 2)])),
        "mint 3d": (mint.nn.Conv3d(4, 2, 2, bias=False), VOLUME, (1,)),
    },
)
def test_convolution_layers(layer, x, options):
    found = values(layer)
    weight = found["weight"][:, :, 0] if found["weight"].ndim > x.ndim else found["weight"]
    bias = found.get("bias", np.zeros(1)).reshape(-1, *[1] * (x.ndim - 2))
    check(layer, lambda t: convolve(t, weight, *options) + bias, x)


def test_convolution_functions_and_primitives():
    w1, w2, w3 = normal(3, 4, 2), normal(3, 4, 2, 2), normal(3, 4, 2, 2, 2)
    image, per_channel = Tensor(IMAGE), normal(2, 4, 2, 2)
    last = ops.Conv2D(3, 2, data_format="NHWC")(image.transpose(0, 2, 3, 1), Tensor(w2.transpose(0, 2, 3, 1)))
    reflecting = mint.nn.Conv2d(4, 2, 3, padding=1, padding_mode="reflect", bias=False)
    mirrored = np.pad(IMAGE, [(0, 0), (0, 0), (1, 1), (1, 1)], "reflect")
    pairs = [
        (F.conv1d(Tensor(SIGNAL), Tensor(w1)), convolve(SIGNAL, w1, 1)),
        (F.conv2d(image[0], Tensor(w2), stride=2), convolve(IMAGE, w2, 2)[0]),
        (F.conv3d(Tensor(VOLUME), Tensor(w3)), convolve(VOLUME, w3, 1)),
        (last.transpose(0, 3, 1, 2), convolve(IMAGE, w2, 1)),
        (reflecting(image), convolve(mirrored, reflecting.weight.asnumpy(), 1)),
        (
            ops.DepthwiseConv2dNative(2, 2)(image, Tensor(per_channel)),
            convolve(IMAGE, per_channel.swapaxes(0, 1).reshape(8, 1, 2, 2), 1, groups=4),
        ),
    ]
    assert_close(*zip(*pairs))


@table(
    "layer, x, size, options",
    {
        "same": (nn.Conv2dTranspose(4, 2, 3, 2), IMAGE, (14, 12), (2, [(0, 1)] * 2)),
        "valid": (nn.Conv2dTranspose(4, 2, 3, 2, "valid"), IMAGE, (15, 13), (2,)),
        "grouped": (nn.Conv2dTranspose(4, 6, 4, 2, "pad", 1, group=2), IMAGE, (14, 12), (2, [(1, 1)] * 2, 1, 2)),
        "1d": (nn.Conv1dTranspose(4, 2, 3, 2, "pad", 1, 2), SIGNAL, (15,), (2, [(1, 1)], 2)),
        "3d": (nn.Conv3dTranspose(4, 2, 2, 2, "valid"), VOLUME, (8, 10, 8), (2,)),
        "mint": (mint.nn.ConvTranspose2d(4, 2, 3, 2, 1, 1, bias=False), IMAGE, (14, 12), (2, [(1, 1)] * 2)),
    },
)
def test_transposed_convolution_is_the_adjoint(layer, x, size, options):
    y, weight = layer(Tensor(x)).asnumpy(), layer.weight.asnumpy()
    assert y.shape[2:] == size
    probe, weight = normal(*y.shape), weight[:, :, 0] if x.ndim == 3 else weight
    assert (y * probe).sum() == pytest.approx((x * convolve(probe, weight, *options)).sum(), abs=1e-3)


def test_transposed_spellings_agree():
    layer, x = nn.Conv2dTranspose(4, 2, 3, 2, "pad", 1), Tensor(IMAGE)
    expected = layer(x).asnumpy()
    padded = nn.Conv2dTranspose(4, 2, 3, 2, "pad", 1, 1, weight_init=layer.weight.value())
    assert_close(ops.conv_transpose2d(x, layer.weight, None, 2, 1), expected)
    assert_close(layer.conv2d_transpose(x, layer.weight, expected.shape), expected)
    assert_close(padded(x), np.pad(expected, [(0, 0), (0, 0), (0, 1), (0, 1)]))
    volume = ops.conv3d_transpose(x[:, :, None], layer.weight[:, :, None], "pad", (0, 1, 1), (1, 2, 2))
    assert_close(volume[:, :, 0], expected)


def adaptive(reduce, size):
    def reference(x):
        for axis, m in enumerate(size, 2):
            n = x.shape[axis]
            cells = [np.arange(i * n // m, -(-(i + 1) * n // m)) for i in range(m)]
            x = np.stack([reduce(x.take(cell, axis), axis) for cell in cells], axis)
        return x

    return reference


def first(function):
    return lambda x: function(x)[0]


MAX_SAME = pooled(np.max, (3, 3), 2, [(1, 1), (0, 1)], fill=-np.inf)
MEAN_SAME = pooled(np.nanmean, (3, 3), 2, [(1, 1), (0, 1)], fill=np.nan)


@table(
    "x, reference, spellings",
    {
        "max, stride 1 by default": (IMAGE, pooled(np.max, (2, 2), 1), [nn.MaxPool2d(2), ops.MaxPool(ksize=2)]),
        "max same": (IMAGE, MAX_SAME, [nn.MaxPool2d(3, 2, "same"), first(ops.MaxPoolWithArgmax(3, 2, "same"))]),
        "max ceil": (
            IMAGE,
            pooled(np.max, (2, 2), 2, [(0, 1), (0, 0)], fill=-np.inf),
            [
                mint.nn.MaxPool2d(2, ceil_mode=True),
                lambda x: F.max_pool2d(x, 2, ceil_mode=True),
                first(ops.MaxPoolWithArgmaxV2(2, ceil_mode=True)),
            ],
        ),
        "max dilated": (SIGNAL, pooled(np.max, (2,), 1, dilation=3), [nn.MaxPool1d(2, 1, "pad", dilation=3)]),
        "max 3d": (
            VOLUME,
            pooled(np.max, (2, 2, 2), 2),
            [
                nn.MaxPool3d(2, 2),
                ops.MaxPool3D(2, 2),
                first(ops.MaxPool3DWithArgmax(2, 2, 0)),
                lambda x: ops.max_pool3d(x, 2),
            ],
        ),
        "mean same skips padding": (IMAGE, MEAN_SAME, [nn.AvgPool2d(3, 2, "same"), ops.AvgPool(3, 2, "same")]),
        "mean counts padding": (
            IMAGE,
            pooled(np.mean, (3, 3), 2, [(1, 1)] * 2),
            [nn.AvgPool2d(3, 2, "pad", 1), mint.nn.AvgPool2d(3, 2, 1), lambda x: F.avg_pool2d(x, 3, 2, 1)],
        ),
        "mean by a divisor": (
            IMAGE,
            pooled(np.sum, (2, 2), 2),
            [lambda x: ops.avg_pool2d(x, 2, 2, divisor_override=1)],
        ),
        "mean 1d": (
            SIGNAL,
            pooled(np.mean, (2,), 2),
            [nn.AvgPool1d(2, 2), mint.nn.AvgPool1d(2), lambda x: F.avg_pool1d(x, 2), lambda x: ops.avg_pool1d(x, 2, 2)],
        ),
        "mean 3d": (
            VOLUME,
            pooled(np.mean, (2, 2, 2), 2),
            [nn.AvgPool3d(2, 2), ops.AvgPool3D(2, 2), mint.nn.AvgPool3d(2), lambda x: F.avg_pool3d(x, 2)],
        ),
        "lp 1d": (SIGNAL, lambda x: pooled(np.sum, (2,), 2)(x * x) ** 0.5, [nn.LPPool1d(2, 2)]),
        "lp 2d": (IMAGE, lambda x: pooled(np.sum, (2, 2), 1)(x * x) ** 0.5, [nn.LPPool2d(2, 2, 1)]),
        "adaptive mean 1d": (SIGNAL, adaptive(np.mean, (3,)), [nn.AdaptiveAvgPool1d(3)]),
        "adaptive mean": (
            IMAGE,
            adaptive(np.mean, (7, 2)),
            [nn.AdaptiveAvgPool2d((None, 2)), ops.AdaptiveAvgPool2D((7, 2))],
        ),
        "adaptive mean 3d": (VOLUME, adaptive(np.mean, (3, 3, 3)), [nn.AdaptiveAvgPool3d(3), ops.AdaptiveAvgPool3D(3)]),
        "adaptive max 1d": (
            SIGNAL,
            adaptive(np.max, (3,)),
            [nn.AdaptiveMaxPool1d(3), lambda x: F.adaptive_max_pool1d(x, 3)],
        ),
        "adaptive max": (
            IMAGE,
            adaptive(np.max, (3, 4)),
            [nn.AdaptiveMaxPool2d((3, 4)), first(ops.AdaptiveMaxPool2D((3, 4)))],
        ),
        "adaptive max 3d": (
            VOLUME,
            adaptive(np.max, (2, 2, 2)),
            [nn.AdaptiveMaxPool3d(2), lambda x: ops.AdaptiveMaxPool3D()(x, Tensor([2, 2, 2]))[0]],
        ),
    },
)
def test_pooling(x, reference, spellings):
    outputs = [spelling(Tensor(x)) for spelling in spellings]
    check(spellings[0], reference, x)
    assert_close(outputs, [reference(x)] * len(outputs))


def test_channels_last_pooling():
    last = Tensor(IMAGE.transpose(0, 2, 3, 1))
    for kind, reference in ((nn.MaxPool2d, MAX_SAME), (nn.AvgPool2d, MEAN_SAME)):
        assert_close(kind(3, 2, "same", data_format="NHWC")(last), reference(IMAGE).transpose(0, 2, 3, 1))


def test_padding_never_wins_a_dilated_window():
    found = nn.MaxPool1d(2, 1, "pad", 1, 2)(Tensor([[[5.0, -np.inf, 1.0]]]))
    assert_close(found, [[[-np.inf, 5, -np.inf]]])


def test_the_first_of_equal_maxima_gets_the_gradient():
    assert_close(ms.grad(nn.MaxPool2d(2))(ops.zeros((1, 1, 2, 2))), [[[[1, 0], [0, 0]]]])


@table(
    "x, pool, unpool",
    {
        "1d": (normal(2, 2, 6), nn.MaxPool1d, nn.MaxUnpool1d(2)),
        "2d": (normal(2, 2, 4, 6), nn.MaxPool2d, nn.MaxUnpool2d(2)),
        "3d": (normal(1, 2, 2, 4, 6), nn.MaxPool3d, ops.MaxUnpool3D(2)),
    },
)
def test_unpooling_puts_each_maximum_back(x, pool, unpool):
    maxima, indices = pool(2, 2, "pad", return_indices=True)(Tensor(x))
    assert indices.dtype == ms.int64
    assert_close(unpool(maxima, indices), np.where(np.isin(x, maxima.asnumpy()), x, 0))


@table(
    "x, pool",
    {
        "2d": (IMAGE, nn.FractionalMaxPool2d(2, (4, 3), return_indices=True)),
        "3d": (VOLUME, nn.FractionalMaxPool3d(2, output_ratio=0.5, return_indices=True)),
        "given samples": (IMAGE, lambda x: ops.FractionalMaxPoolWithFixedKsize(2, 3)(x, Tensor(uniform(2, 4, 2)))),
    },
)
def test_fractional_pooling_reports_where_its_maxima_are(x, pool):
    maxima, indices = pool(Tensor(x))
    found = np.take_along_axis(x.reshape(*x.shape[:2], -1), indices.asnumpy().reshape(*x.shape[:2], -1), -1)
    assert_close(maxima, found.reshape(maxima.shape))
    corner = (..., *[slice(-2, None)] * (x.ndim - 2))
    np.testing.assert_array_equal(found[..., -1], x[corner].reshape(*x.shape[:2], -1).max(-1))


@pytest.mark.parametrize("kind, reduce", [(ops.FractionalMaxPool, np.max), (ops.FractionalAvgPool, np.mean)])
@pytest.mark.parametrize("pseudo_random", [False, True])
def test_fractional_pooling_between_reported_edges(kind, reduce, pseudo_random):
    x = normal(1, 7, 8, 2)
    y, rows, columns = kind([1.0, 1.5, 2.5, 1.0], pseudo_random)(Tensor(x))
    rows, columns = rows.tolist(), columns.tolist()
    assert (rows[0], rows[-1], len(rows), columns[-1], len(columns)) == (0, 7, 5, 8, 4)
    cells = [[reduce(cell, (0, 1)) for cell in np.split(band, columns[1:-1], 1)] for band in np.split(x[0], rows[1:-1])]
    assert_close(y, [cells])


def padded(x, mode, *widths, **options):
    return np.pad(x, [(0, 0)] * (x.ndim - len(widths)) + list(widths), mode, **options)


def test_padding():
    signal, image, volume = Tensor(SIGNAL), Tensor(IMAGE), Tensor(VOLUME)
    pairs = [
        (ops.pad(image, (1, 2, 3, 0), value=9.0), padded(IMAGE, "constant", (3, 0), (1, 2), constant_values=9)),
        (ops.pad(signal, paddings=((1, 0), (0, 0), (0, 2))), padded(SIGNAL, "constant", (1, 0), (0, 0), (0, 2))),
        (ops.pad(signal, (-1, 2)), padded(SIGNAL[..., 1:], "constant", (0, 2))),
        (F.pad(image, [1, 2], "circular"), padded(IMAGE, "wrap", (1, 2))),
        (ops.PadV3("edge", False)(image, Tensor([1, 2, 3, 0])), padded(IMAGE, "edge", (2, 0), (1, 3))),
        (ops.Pad(((0, 1), (1, 0), (0, 0)))(signal), padded(SIGNAL, "constant", (0, 1), (1, 0), (0, 0))),
        (ops.MirrorPad()(signal, Tensor([[0, 0], [1, 2], [0, 3]])), padded(SIGNAL, "reflect", (1, 2), (0, 3))),
        (nn.Pad(((0, 0), (0, 0), (2, 1)), "SYMMETRIC")(signal), padded(SIGNAL, "symmetric", (2, 1))),
        (ops.Padding(3)(signal[..., :1]), padded(SIGNAL[..., :1], "constant", (0, 2))),
    ]
    for rank, x in enumerate((signal, image, volume), 1):
        for name, mode in (("Zero", "constant"), ("Reflection", "reflect"), ("Replication", "edge")):
            pairs.append((getattr(mint.nn, f"{name}Pad{rank}d")(1)(x), padded(x.asnumpy(), mode, *[(1, 1)] * rank)))
    pairs.append((nn.ConstantPad2d((1, 0), 2.0)(image), padded(IMAGE, "constant", (1, 0), constant_values=2)))
    assert_close(*zip(*pairs))


def test_patches():
    image, found = Tensor(IMAGE), windows(IMAGE, (2, 3), 2, [(1, 1)] * 2)
    columns = found.transpose(0, 1, 4, 5, 2, 3).reshape(2, 4, 6, -1)
    assert_close(mint.nn.Unfold((2, 3), 1, 1, 2)(image), columns.reshape(2, 24, -1))
    assert_close(ops.Im2Col((2, 3), 2, 1, 1)(image), columns)
    tiles = ops.Im2Col((7, 2), 2)(image)
    assert_close(ops.Col2Im((7, 2), stride=2)(tiles, Tensor([7, 6])), IMAGE)
    assert_close(mint.nn.Fold((1, 3), (1, 2))(ops.ones((1, 2, 2))), [[[[1, 2, 1]]]])
    stacked = windows(IMAGE, (2, 2), 1).transpose(0, 4, 5, 1, 2, 3).reshape(2, 16, 6, 5)
    assert_close(nn.Unfold([1, 2, 2, 1], [1] * 4, [1] * 4)(image), stacked)
    assert_close(ops.ExtractVolumePatches((1, 2, 2), 1, "VALID")(image[:, :, None]), stacked[:, :, None])
    weight = normal(4, 2, 2)
    dilated = (windows(IMAGE, (2, 2), 1, [(0, 1)] * 2, fill=-np.inf) + weight[:, None, None]).max((-2, -1))
    assert_close(ops.Dilation2D(1, 1)(image, Tensor(weight)), dilated)


def test_shuffles():
    image = Tensor(IMAGE)
    spread = nn.PixelShuffle(2)(image)
    assert_close(spread[:, 0, 1::2, ::2], IMAGE[:, 2])
    assert_close(nn.PixelUnshuffle(2)(spread), IMAGE)
    assert_close([nn.ChannelShuffle(2)(image), ops.ChannelShuffle(2)(image)], [IMAGE[:, [0, 2, 1, 3]]] * 2)
    assert ops.DataFormatVecPermute()(Tensor([1, 2, 3, 4])).tolist() == [1, 4, 2, 3]
    assert ops.DataFormatDimMap()(Tensor([0, 1, 2, -1])).tolist() == [0, 3, 1, 2]
