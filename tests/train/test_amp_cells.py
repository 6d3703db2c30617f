"""Mixed precision and loss scaling through the facade."""

import copy

import numpy as np
import pytest

import mindspore as ms
import msjax.amp
from mindspore import Tensor, amp, nn, ops
from mindspore.experimental import optim

X = Tensor(np.random.default_rng(0).standard_normal((4, 3)).astype(np.float32))
LOW, WIDE = "low", "float32"


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.fc, self.norm = nn.Dense(3, 3, Tensor(np.tri(3, dtype=np.float32)), "ones"), nn.BatchNorm1d(3)
        self.tanh, self.seen = ops.Tanh(), []

    def construct(self, x):
        self.seen.clear()
        for step in (self.fc, self.norm, lambda y: ops.matmul(y, self.fc.weight), self.tanh, ops.exp):
            x = step(x)
            self.seen.append(WIDE if x.dtype == ms.float32 else LOW)
        return x


@pytest.mark.parametrize("dtype", [ms.float16, ms.bfloat16])
@pytest.mark.parametrize(
    ("level", "expected"),
    [("O1", [WIDE] * 5), ("O2", [LOW] * 5), ("O3", [LOW] * 5), ("auto", [WIDE, WIDE, LOW, LOW, WIDE])],
)
def test_levels(level, expected, dtype):
    exact, net = Net().set_train(), Net().set_train()
    found, wanted = amp.auto_mixed_precision(net, level, dtype)(X), exact(X)
    assert (net.seen, found.dtype, net.norm.moving_mean.dtype) == (expected, ms.float32, ms.float32)
    assert 0 < abs(found.asnumpy() - wanted.asnumpy()).max() < (0.01 if dtype == ms.float16 else 0.1)


def test_custom_lists_and_functions():
    exact = Net()(X).asnumpy()
    assert np.array_equal(amp.custom_mixed_precision(Net(), white_list=[nn.Conv2d])(X).asnumpy(), exact)
    assert 0 < abs(amp.custom_mixed_precision(Net(), white_list=[ops.Tanh])(X).asnumpy() - exact).max() < 0.01
    assert 0 < abs(amp.custom_mixed_precision(Net(), black_list=amp.get_black_list())(X).asnumpy() - exact).max() < 0.01
    assert amp.auto_mixed_precision(lambda x: x @ x.T, "auto")(X).dtype == ms.float16
    with pytest.raises(ValueError, match="exactly one"):
        amp.custom_mixed_precision(Net())


def test_cells_take_the_native_lists():
    net = Net()
    mixed = msjax.amp.convert(net, fp32_ops=["tanh"])
    np.testing.assert_allclose(mixed(X).asnumpy(), Net()(X).asnumpy(), atol=0.01)
    assert net.seen == [WIDE, WIDE, LOW, WIDE, WIDE]
    assert ms.grad(mixed, None, net.trainable_params())(X)[0].dtype == ms.float32
    first = nn.SequentialCell(nn.Dense(3, 3, has_bias=False))
    assert msjax.amp.convert(first)(X).dtype == ms.float16
    assert msjax.amp.convert(first, excluded_names=["0"])(X).dtype == ms.float32


@pytest.mark.parametrize(
    ("mode", "expected"), [(ms.PYNATIVE_MODE, (ms.float32, ms.float16)), (ms.GRAPH_MODE, (ms.float16, ms.float32))]
)
def test_to_float_in_each_mode(mode, expected):
    class Probe(nn.Cell):
        def construct(self, x):
            return x.dtype, (x.astype(ms.float32) + x.astype(ms.float32)).dtype

    ms.set_context(mode=mode)
    try:
        assert copy.deepcopy(Probe().to_float(ms.float16))(X) == expected
        assert Net().to_float(ms.float16)(X).dtype == ms.float16
    finally:
        ms.set_context(mode=ms.PYNATIVE_MODE)


class Watchful(nn.Momentum):
    def construct(self, gradients):
        return super().construct(gradients)


@pytest.mark.parametrize(
    "make",
    [
        lambda w: nn.Adam(w, [0.1, 0.1]),
        lambda w: Watchful(w, 0.1, 0.9),
        lambda w: nn.LARS(nn.Momentum(w, 0.1, 0.9)),
        lambda w: optim.AdamW(w, 0.1),
    ],
)
def test_an_overflow_skips_the_step_and_lowers_the_scale(make):
    net, manager = nn.Dense(3, 3, "ones"), amp.DynamicLossScaleManager(64, scale_window=1)
    step = amp.build_train_network(net, make(net.trainable_params()), nn.MSELoss(), "O2", loss_scale_manager=manager)
    before = [parameter.asnumpy() for parameter in step.optimizer.get_parameters()]
    _, overflow, scale = step(X * 1e4, X)
    assert (bool(overflow), float(scale)) == (True, 32)
    for parameter, value in zip(step.optimizer.get_parameters(), before):
        np.testing.assert_array_equal(parameter.asnumpy(), value)
    _, overflow, scale = step(X, X)
    assert (bool(overflow), float(scale)) == (False, 64)
    assert (net.weight.asnumpy() != 1).all()


def test_the_three_dynamic_forms_agree():
    manager, scaler = amp.DynamicLossScaleManager(8, 2, 2), amp.DynamicLossScaler(8, 2, 2)
    cell, held = nn.DynamicLossScaleUpdateCell(8, 2, 2), ms.Parameter(8.0)
    for overflow, expected in zip((0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0), (8, 16, 16, 8, 8, 16, 8, 4, 4, 8, 8)):
        manager.update_loss_scale(overflow)
        scaler.adjust(amp.all_finite([Tensor(np.nan if overflow else 1.0)]))
        cell(held, Tensor(bool(overflow)))
        assert manager.get_loss_scale() == float(scaler.scale_value) == float(held) == expected
    assert float(amp.StaticLossScaler(4).unscale(scaler.scale(Tensor(1.0)))) == 2
    with pytest.raises(RuntimeError, match="1001"):
        for _ in range(1001):
            manager.update_loss_scale(True)


@pytest.mark.parametrize(("seed", "overflows"), [(1.0, False), (6e4, True)])
def test_float_status_sees_the_backward_pass(seed, overflows):
    status, x = ops.NPUAllocFloatStatus()(), Tensor([1.0], ms.float16)
    ops.NPUClearFloatStatus()(status)
    gradient = ops.GradOperation(sens_param=True)(lambda x: x * 4)(x, Tensor([seed], ms.float16))
    ops.NPUGetFloatStatus()(status)
    flags = status, ops.NPUGetFloatStatusV2()(status), ops.FloatStatus()(gradient), ops.AllFinite()([gradient])
    assert [flag.asnumpy().any() for flag in flags] == [overflows] * 4
    assert not ops.NPUGetFloatStatusV2()(ops.NPUClearFloatStatusV2()(status)).asnumpy().any()
    ms._engine.local.state.observer = None
