import numpy as np
import pytest
from scipy import special

import mindspore as ms
from mindspore import Tensor, mint, nn, ops
from nn.support import assert_close, check, normal, table

F = mint.nn.functional
X = 3 * normal(3, 4)


def softplus(x):
    return np.logaddexp(0, x)


def elu(x, alpha=1.0):
    return np.where(x > 0, x, alpha * np.expm1(x))


def tanh_gelu(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def on_copy(in_place):
    def call(x):
        copy = x + 0
        in_place(copy)
        return copy

    return call


# Each formula, then all of its spellings.
SPELLINGS = {
    "relu": (lambda x: x.clip(0), [ops.relu, ops.ReLU(), nn.ReLU(), lambda x: ops.ReLUV2()(x)[0], on_copy(F.relu_)]),
    "relu6": (lambda x: x.clip(0, 6), [ops.relu6, ops.ReLU6(), nn.ReLU6(), mint.nn.ReLU6()]),
    "leaky": (
        lambda x: np.maximum(x, 0.2 * x),
        [ops.leaky_relu, nn.LeakyReLU(), lambda x: F.leaky_relu(x, 0.2), nn.PReLU(4, 0.2), mint.nn.PReLU(1, 0.2)],
    ),
    "rrelu": (lambda x: np.maximum(x, 0.3 * x), [nn.RReLU(0.3, 0.3), lambda x: ops.PReLU()(x, Tensor([0.3]))]),
    "elu": (elu, [ops.elu, ops.Elu(), nn.ELU(), mint.nn.ELU(), on_copy(F.elu_)]),
    "celu": (lambda x: 2 * elu(x / 2), [ops.CeLU(2.0), nn.CELU(2.0)]),
    "selu": (lambda x: 1.0507010 * elu(x, 1.6732632), [ops.selu, ops.SeLU(), nn.SeLU()]),
    "gelu": (lambda x: x * special.ndtr(x), [ops.gelu, nn.GELU(False), mint.nn.GELU()]),
    "tanh gelu": (tanh_gelu, [ops.GeLU(), ops.Gelu(), nn.GELU(), nn.get_activation("gelu")]),
    "fast gelu": (lambda x: x * special.expit(1.702 * x), [ops.FastGeLU(), ops.FastGelu(), nn.FastGelu()]),
    "sigmoid": (special.expit, [ops.sigmoid, ops.Sigmoid(), nn.Sigmoid(), on_copy(F.sigmoid_)]),
    "logsigmoid": (special.log_expit, [ops.logsigmoid, nn.LogSigmoid()]),
    "silu": (lambda x: x * special.expit(x), [ops.SiLU(), nn.SiLU(), on_copy(mint.nn.SiLU(inplace=True))]),
    "mish": (lambda x: x * np.tanh(softplus(x)), [ops.Mish(), nn.Mish()]),
    "softplus": (softplus, [ops.Softplus()]),
    "sharp softplus": (lambda x: np.where(2 * x > 3, x, softplus(2 * x) / 2), [lambda x: ops.softplus(x, 2, 3)]),
    "softsign": (lambda x: x / (1 + abs(x)), [ops.Softsign(), nn.Softsign()]),
    "tanh": (np.tanh, [nn.Tanh()]),
    "tanhshrink": (lambda x: x - np.tanh(x), [nn.Tanhshrink()]),
    "hardtanh": (lambda x: x.clip(-1, 1), [nn.Hardtanh(), mint.nn.Hardtanh(), on_copy(F.hardtanh_)]),
    "hardsigmoid": (lambda x: (x / 6 + 0.5).clip(0, 1), [ops.HSigmoid(), nn.HSigmoid()]),
    "hardswish": (lambda x: x * (x / 6 + 0.5).clip(0, 1), [ops.HSwish(), nn.HSwish()]),
    "hardshrink": (lambda x: x * (abs(x) > 2), [ops.HShrink(2.0), nn.HShrink(2.0)]),
    "softshrink": (lambda x: x - x.clip(-2, 2), [ops.SoftShrink(2.0), nn.SoftShrink(2.0)]),
    "threshold": (
        lambda x: np.where(x > 1, x, 9),
        [nn.Threshold(1, 9), mint.nn.Threshold(1, 9), on_copy(lambda x: F.threshold_(x, 1, 9))],
    ),
    "softmax": (lambda x: special.softmax(x, -1), [ops.softmax, ops.Softmax(), nn.Softmax(), mint.nn.Softmax(1)]),
    "softmax2d": (lambda x: special.softmax(x, 0), [lambda x: nn.Softmax2d()(x[..., None])[..., 0]]),
    "softmin": (lambda x: special.softmax(-x, 0), [nn.Softmin(0)]),
    "log_softmax": (
        lambda x: special.log_softmax(x, 1),
        [ops.LogSoftmax(), nn.LogSoftmax(), mint.nn.LogSoftmax(), F.log_softmax],
    ),
    "glu": (lambda x: x[:, :2] * special.expit(x[:, 2:]), [ops.GLU(), nn.GLU(), mint.nn.GLU(1), F.glu]),
    "swiglu": (lambda x: x[:, :2] * special.expit(x[:, :2]) * x[:, 2:], [ops.swiglu]),
}


@table("formula, spellings", SPELLINGS)
def test_every_spelling_follows_the_formula(formula, spellings):
    outputs = [spelling(Tensor(X)) for spelling in spellings]
    check(spellings[0], formula, X)
    assert_close(outputs, [formula(X)] * len(outputs))


@table(
    "function, points, slopes",
    {
        "relu": (ops.relu, [0], [0]),
        "relu6": (ops.relu6, [0, 6], [0, 1]),
        "leaky_relu": (ops.leaky_relu, [0], [0.6]),
        "hardsigmoid": (ops.hardsigmoid, [-3, 3], [0, 0]),
        "hardswish": (ops.hardswish, [-3, 3], [-0.5, 1.5]),
        "softshrink": (ops.softshrink, [-0.5, 0.5], [0, 0]),
    },
)
def test_gradients_at_kinks_are_mindspores(function, points, slopes):
    assert_close(ms.grad(function)(Tensor(points, ms.float32)), slopes)


def test_half_precision_softmax_sums_in_float32():
    shares = ops.softmax(ops.zeros((70000,), ms.float16))
    assert shares.dtype == ms.float16
    assert shares.asnumpy()[0] == np.float16(1 / 70000)


def test_hard_gumbel_softmax_is_one_hot_and_follows_the_distribution():
    ms.set_seed(0)
    samples = ops.gumbel_softmax(Tensor(np.log(np.float32([[0.2, 0.8]] * 4000))), hard=True).asnumpy()
    assert set(samples.ravel()) == {0, 1}
    assert samples[:, 1].mean() == pytest.approx(0.8, abs=0.03)


@table(
    "dropout, shape, shared",
    {
        "p": (nn.Dropout(p=0.25).set_train(), (4000,), ()),
        "keep_prob": (nn.Dropout(0.75).set_train(), (4000,), ()),
        "1.x dtype second": (nn.Dropout(0.75, ms.float32).set_train(), (4000,), ()),
        "primitive": (lambda x: ops.Dropout(0.75)(x)[0], (4000,), ()),
        "bit mask": (lambda x: ops.DropoutDoMask()(x, ops.DropoutGenMask()(x.shape, 0.75), 0.75), (4000,), ()),
        "mint": (mint.nn.Dropout(0.25).set_train(), (4000,), ()),
        "mint function": (lambda x: F.dropout(x, 0.25), (4000,), ()),
        "1d": (nn.Dropout1d(0.25).set_train(), (40, 100, 2), (2,)),
        "2d": (nn.Dropout2d(0.25).set_train(), (40, 100, 2, 2), (2, 3)),
        "3d": (nn.Dropout3d(0.25).set_train(), (40, 100, 2, 1, 2), (2, 3, 4)),
        "mint 2d": (mint.nn.Dropout2d(0.25).set_train(), (40, 100, 2, 2), (2, 3)),
        "2d primitive": (lambda x: ops.Dropout2D(0.75)(x)[0], (40, 100, 2, 2), (2, 3)),
        "3d primitive": (lambda x: ops.Dropout3D(0.75)(x)[0], (40, 100, 2, 1, 2), (2, 3, 4)),
    },
)
def test_dropout_drops_a_quarter_and_scales_the_rest(dropout, shape, shared):
    ms.set_seed(0)
    dropped = dropout(ops.ones(shape)).asnumpy()
    np.testing.assert_allclose(np.unique(dropped), [0, 4 / 3], rtol=1e-6)
    assert (dropped == 0).mean() == pytest.approx(0.25, abs=0.03)
    assert (dropped.min(shared) == dropped.max(shared)).all()


def test_dropout_is_off_in_inference_and_draws_anew_in_training():
    x, layer = ops.ones((200,)), nn.Dropout(p=0.5)
    assert layer(x) is x
    layer.set_train()
    assert (layer(x) != layer(x)).any()
    assert_close(ms.value_and_grad(lambda t: ops.dropout(t, 1.0))(x), np.zeros((2, 200)))
