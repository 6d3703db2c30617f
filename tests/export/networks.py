"""Networks and operator tables that every format is tested on."""

import jax
import numpy as np

import mindspore as ms
from mindspore import mint, nn, ops


class Apply(nn.Cell):
    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.CellList(layers)

    def construct(self, x):
        return self.function(x, *self.layers)


class Block(nn.Cell):
    def __init__(self, inputs, outputs, stride):
        super().__init__()
        self.body = nn.SequentialCell(
            nn.Conv2d(inputs, outputs, 3, stride, "pad", 1), nn.BatchNorm2d(outputs), nn.ReLU(),
            nn.Conv2d(outputs, outputs, 3), nn.BatchNorm2d(outputs),
        )  # fmt: skip
        self.skip = nn.Conv2d(inputs, outputs, 1, stride, "valid") if stride > 1 else nn.Identity()

    def construct(self, x):
        return ops.relu(self.body(x) + self.skip(x))


def lenet():
    return nn.SequentialCell(
        nn.Conv2d(1, 6, 5, pad_mode="valid", has_bias=True), nn.ReLU(), nn.MaxPool2d(2, 2),
        nn.Conv2d(6, 16, 5, pad_mode="valid"), nn.ReLU(), nn.MaxPool2d(2, 2),
        nn.Flatten(), nn.Dense(400, 120), nn.ReLU(), nn.Dropout(p=0.5), nn.Dense(120, 10),
    )  # fmt: skip


def resnet():
    return nn.SequentialCell(
        nn.Conv2d(3, 8, 7, 2, "pad", 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(3, 2, "pad", 1),
        Block(8, 8, 1), Block(8, 16, 2),
        nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Dense(16, 10),
    )  # fmt: skip


def transformer():
    def encode(ids, words, positions, encoder):
        return encoder(words(ids) + positions(ops.arange(ids.shape[1])), src_key_padding_mask=ids == 0)

    layer = nn.TransformerEncoderLayer(16, 4, 32, batch_first=True)
    return Apply(encode, nn.Embedding(20, 16), nn.Embedding(8, 16), nn.TransformerEncoder(layer, 2))


def lstm():
    return Apply(lambda x, layer: layer(x), nn.LSTM(6, 5, 2, batch_first=True, bidirectional=True))


def each(*layers):
    return Apply(lambda x, *layers: [layer(x) for layer in layers], *layers)


def images():
    return each(
        nn.Conv2d(4, 6, 3, 2, group=2, dilation=1), nn.Conv2d(4, 2, 3, dilation=2), nn.Conv2dTranspose(4, 2, 3, 2),
        nn.Conv2dTranspose(4, 4, 4, 2, "pad", 1, group=2, has_bias=True), nn.Conv2dTranspose(4, 2, 2, 3, "valid"),
        nn.AvgPool2d(2, 2), nn.AvgPool2d(3, 2, "same"), nn.MaxPool2d(3, 2, "same"), nn.AdaptiveAvgPool2d((3, 2)),
        nn.MaxPool2d(3, 2, "pad", ceil_mode=True), nn.GroupNorm(2, 4), nn.PReLU(4), nn.PixelShuffle(2),
        nn.Upsample(size=(5, 11), mode="bilinear"), nn.Upsample(size=(5, 11)), nn.ReflectionPad2d(2),
        nn.ZeroPad2d((1, 2, 0, -1)), nn.LRN(2),
    )  # fmt: skip


def volumes():
    return each(
        nn.Conv3d(2, 3, 3, (1, 2, 1), has_bias=True), nn.Conv3dTranspose(2, 3, 2, 2), nn.Conv3dTranspose(2, 1, 3, 2),
        nn.Conv3dTranspose(2, 1, 3, 2, "pad", 1, output_padding=1), nn.BatchNorm3d(2), nn.MaxPool3d(3, 2, "same"),
        nn.AvgPool3d((1, 2, 2), 1),
    )  # fmt: skip


def sequences():
    return each(
        nn.Conv1d(4, 3, 3, has_bias=True), nn.Conv1dTranspose(4, 2, 3, 2), nn.MaxPool1d(2, 2), nn.AvgPool1d(3, 1),
        nn.BatchNorm1d(4), nn.LayerNorm((4, 6), 1, 1), nn.GRU(6, 3), nn.Dense(6, 2), nn.GELU(), nn.GELU(False),
        nn.ELU(), nn.HSwish(), nn.HSigmoid(), nn.ReLU6(), nn.LeakyReLU(), nn.SiLU(), nn.Mish(), nn.LogSoftmax(1),
        nn.Softmax(), nn.LogSigmoid(), nn.Hardtanh(),
    )  # fmt: skip


def arithmetic(x):
    whole, small = (x * 9).astype(ms.int32), x.tanh() * 0.9
    return (
        x * 2 - 1, 1 / (x * x + 1), x**3, x.abs() ** 0.3, x.abs().rsqrt(), x.floor(), x.ceil(), x.round(), x.sign(),
        x.sin(), x.cos(), small.tan(), small.asin(), small.acos(), x.atan(), x.sinh(), x.cosh(), x.asinh(),
        small.atanh(), (x.abs() + 1).acosh(), x.erf(), x.erfc(), (x * 1e-4).expm1(), small.log1p(), x.clamp(0, 1),
        whole // 4, whole % 4, x % 0.7, (x > 0) & (x <= 1) | (x != x), ops.logical_xor(x < 0, x >= 1), x.isfinite(),
        x.sum((0, 2)), x.mean(1, True), x.prod(1), x.amin(2), x.argmax(1), x.argmin(2), (x > 0).any(1), x.var(1),
        (x > -1).all(), x.cumsum(1), ops.norm(x, dim=1), x @ x.swapaxes(1, 2), mint.einsum("abc,dbe->eac", x, x),
        ops.topk(x, 2), ops.sort(x, 1), x.astype(ms.float16), ops.atan2(x, x.flip((1,))), ops.amax(x > 1, 1),
    )  # fmt: skip


def arranging(x):
    index, changed = x.argmax(2), x * 1
    changed[1, 1:3] = 7.0
    return (
        x, x[1], x[:, 1:, ::2], x[..., ::-1], x[:, None, -1], x[:, [2, 0]], x[index % 2, index % 4], changed,
        ops.gather(x, index, 2), ops.gather_elements(x, 2, index[..., None]), ops.concat([x, x], 1), ops.split(x, 2, 2),
        ops.stack([x, -x], 2), ops.unstack(x), x.tile((2, 1, 2)), x[:1].broadcast_to((3, 4, 6)), x.flip((0, 2)),
        ops.roll(x, 2, 2), x.tril(), x.masked_fill(x > 0, 0.5), ops.one_hot(index, 6), x.reshape(3, -1).T,
        ops.repeat_interleave(x, 2, 1), ops.pad(x, (1, 2), value=3.0), ops.ones((2,)),
        ops.scatter(x, 2, index[..., None], -x[..., :1]), ops.unsorted_segment_sum(x[0], index[0] % 3, 3),
    )  # fmt: skip


NETWORKS = {
    "lenet": (lenet, (2, 1, 32, 32)),
    "resnet": (resnet, (2, 3, 32, 32)),
    "transformer": (transformer, (2, 8)),
    "lstm": (lstm, (2, 4, 6)),
    "images": (images, (2, 4, 8, 8)),
    "volumes": (volumes, (1, 2, 4, 4, 4)),
    "sequences": (sequences, (2, 4, 6)),
    "arithmetic": (lambda: Apply(arithmetic), (2, 4, 6)),
    "arranging": (lambda: Apply(arranging), (2, 4, 6)),
}


def sample(shape):
    """Token ids for a matrix, which end in padding, and otherwise floats."""
    rng = np.random.default_rng(0)
    if len(shape) == 2:
        return ms.Tensor(np.pad(rng.integers(1, 20, (shape[0], shape[1] - 1), np.int32), ((0, 0), (0, 1))))
    return ms.Tensor(rng.normal(size=shape).astype(np.float32))


def build(name):
    """The network, with no parameter left at a neutral value, and an input."""
    ms.set_seed(0)
    make, shape = NETWORKS[name]
    net, rng = make(), np.random.default_rng(1)
    for parameter in net.get_parameters():
        if parameter.ndim == 1:
            parameter.set_data(ms.Tensor(rng.uniform(0.2, 1, parameter.shape), parameter.dtype))
    return net, sample(shape)


def assert_same(actual, expected):
    actual, expected = ([np.asarray(x) for x in jax.tree.leaves(nest)] for nest in (actual, expected))
    assert [(x.shape, x.dtype) for x in actual] == [(x.shape, x.dtype) for x in expected]
    for position, (got, wanted) in enumerate(zip(actual, expected)):
        scale = float(np.abs(wanted.astype(float)).max())
        np.testing.assert_allclose(got, wanted, rtol=1e-5, atol=1e-5 * scale, err_msg=f"output {position}")
