"""One step of each update primitive, from w = 1, state 0.25 and gradient 0.5."""

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, ops

W, S, G, ROWS = "weight", "state", "gradient", "rows"
ADAM = [0.5, 0.75, 0.1, 0.5, 0.5, 0.5]  # both powers, the rate, both betas, epsilon
AFTER_ADAM = 1 - 0.1 * 0.375 / (0.5 + 0.5)
ROOT = np.sqrt(0.5)
AFTER_FTRL = (-0.1 - (0.75 - (ROOT - 0.5) / 0.1)) / (ROOT / 0.1 + 0.4)
AFTER_PROXIMAL = (1 - 0.1 / ROOT * 0.7) / (1 + 0.1 / ROOT * 0.4)

CASES = [
    (ops.ApplyGradientDescent(), [W, 0.1, G], 0.95),
    (ops.ApplyProximalGradientDescent(), [W, 0.1, 0.5, 2.0, G], 0.9 / 1.2),
    (ops.ApplyMomentum(gradient_scale=2.0), [W, S, 0.1, G, 0.8], 0.88),
    (ops.FusedWeightScaleApplyMomentum(), [0.5, 2.0, W, S, 0.1, G, 0.8], 0.78),
    (ops.ApplyKerasMomentum(use_nesterov=True), [W, S, 0.1, G, 0.8], 1.07),
    (ops.SGD(weight_decay=0.5), [W, G, 0.1, S, 0.8, S], 0.9),
    (ops.Adam(), [W, S, S, *ADAM, G], AFTER_ADAM),
    (ops.ApplyAdamWithAmsgrad(0.5, 0.5, 0.5), [W, S, S, S, *ADAM[:3], G], AFTER_ADAM),
    (ops.AdamWeightDecay(), [W, S, S, *ADAM[2:], 0.2, G], AFTER_ADAM - 0.02),
    (ops.FusedCastAdamWeightDecay(), [W, S, S, *ADAM[2:], 0.2, G, 1.0], AFTER_ADAM - 0.02),
    (ops.ApplyAdaMax(), [W, S, S, 0.5, *ADAM[2:], G], 0.925),
    (ops.ApplyAdadelta(), [W, S, S, 0.1, 0.5, 0.1, G], 0.95),
    (ops.ApplyAdagrad(), [W, S, 0.1, G], 1 - 0.05 / ROOT),
    (ops.ApplyAdagradV2(0.5, False), [W, S, 0.1, G], 0.95),
    (ops.ApplyAdagradDA(), [W, S, S, G, 0.1, 0.1, 1.0, 2], -0.055 / (0.2 + ROOT)),
    (ops.ApplyProximalAdagrad(), [W, S, 0.1, 0.2, 0.4, G], AFTER_PROXIMAL),
    (ops.ApplyFtrl(), [W, S, S, G, 0.1, 0.1, 0.2, -0.5], AFTER_FTRL),
    (ops.ApplyRMSProp(), [W, S, S, 0.1, G, 0.5, 0.4, 0.75], 0.85),
    (ops.ApplyCenteredRMSProp(), [W, S, S, S, G, 0.1, 0.5, 0.4, 0.140625], 0.8),
    (ops.ApplyAddSign(), [W, S, 0.1, 1.0, 0.5, 0.9, G], 0.925),
    (ops.ApplyPowerSign(), [W, S, 0.1, np.log(4), 0.5, 0.9, G], 0.9),
    (ops.FusedAdaFactor(), [(0.0, 0.0), 1.0, 0.9, 0.5, 0.1, 0.1, G, W, S, S, S, S], 0.9),
    (ops.SparseApplyAdadelta(0.1), [W, S, S, 0.1, 0.5, G, ROWS], 0.95),
    (ops.SparseApplyAdagrad(0.1), [W, S, G, ROWS], 1 - 0.05 / ROOT),
    (ops.SparseApplyAdagradV2(0.1, 0.5, update_slots=False), [W, S, G, ROWS], 0.95),
    (ops.FusedSparseProximalAdagrad(), [W, S, 0.1, 0.2, 0.4, G, ROWS], AFTER_PROXIMAL),
    (ops.FusedSparseFtrl(0.1, 0.1, 0.2, -0.5), [W, S, S, G, ROWS], AFTER_FTRL),
    (ops.SparseApplyFtrlV2(0.1, 0.1, 0.2, 0.05, -0.5), [W, S, S, G, ROWS], AFTER_FTRL - 0.1 / (ROOT / 0.1 + 0.4)),
    (ops.SparseApplyRMSProp(0.5, 0.4, 0.75), [W, S, S, 0.1, G, ROWS], 0.85),
    (ops.FusedSparseLazyAdam(), [W, S, S, *ADAM, G, ROWS], AFTER_ADAM),
]


def step(primitive, arguments):
    sparse = ROWS in arguments
    weight = Parameter(Tensor([1.0, 1.0]))
    made = {
        W: lambda: weight,
        S: lambda: Parameter(Tensor([0.25, 0.25])),
        G: lambda: Tensor([0.25, 0.25] if sparse else [0.5, 0.5]),
        ROWS: lambda: Tensor([1, 1], ms.int32),
    }
    result = primitive(*(made[argument]() if argument in made else argument for argument in arguments))
    return weight.asnumpy(), result


@pytest.mark.parametrize(("primitive", "arguments", "expected"), CASES, ids=[case[0].name for case in CASES])
def test_one_step(primitive, arguments, expected):
    np.testing.assert_allclose(
        step(primitive, arguments)[0], [1 if ROWS in arguments else expected, expected], atol=1e-6
    )


def test_sparse_adam_moves_every_row():
    expected = [1 - 0.1 * 0.125 / (np.sqrt(0.125) + 0.5), AFTER_ADAM]
    np.testing.assert_allclose(step(ops.FusedSparseAdam(), [W, S, S, *ADAM, G, ROWS])[0], expected, atol=1e-6)


def test_primitives_that_return_a_change():
    np.testing.assert_allclose(step(ops.AdamNoUpdateParam(), [S, S, *ADAM, G])[1].asnumpy(), AFTER_ADAM - 1, atol=1e-6)
    scaled = step(ops.LARSUpdate(0.0, 0.1), [W, G, Tensor(4.0), Tensor(1.0), 0.5, 0.1])[1]
    np.testing.assert_allclose(scaled.asnumpy(), 0.1, atol=1e-6)
