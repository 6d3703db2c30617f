"""Learning-rate lists, cells and schedulers."""

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn
from mindspore.experimental import optim
from mindspore.experimental.optim import lr_scheduler as schedulers
from msjax.optim import schedules

T = np.arange(8)


@pytest.mark.parametrize(
    ("cell", "listed", "expected"),
    [
        (nn.ExponentialDecayLR(0.1, 0.5, 2, True), nn.exponential_decay_lr(0.1, 0.5, 16, 2, 2, True),
         0.1 / 2 ** (T // 2)),
        (nn.NaturalExpDecayLR(0.1, 0.5, 2), nn.natural_exp_decay_lr(0.1, 0.5, 16, 2, 2), 0.1 * np.exp(-T / 2)),
        (nn.InverseDecayLR(0.1, 0.5, 2), nn.inverse_decay_lr(0.1, 0.5, 16, 2, 2), 0.1 / (1 + T / 4)),
        (nn.CosineDecayLR(0.1, 0.3, 2), nn.cosine_decay_lr(0.1, 0.3, 16, 2, 2), [0.3, 0.2] + [0.1] * 6),
        (nn.PolynomialDecayLR(1.0, 0.0, 4, 2.0, True), nn.polynomial_decay_lr(1.0, 0.0, 16, 2, 4, 2.0, True),
         (1 - T / np.where(T > 4, 8, 4)) ** 2),
        (nn.WarmUpLR(0.4, 4), nn.warmup_lr(0.4, 16, 2, 4), np.minimum(T, 4) / 10),
    ],
)  # fmt: skip
def test_cells_and_lists(cell, listed, expected):
    rates = cell(Tensor(T, ms.int32))
    assert rates.dtype == ms.float32
    np.testing.assert_allclose(rates.asnumpy(), expected, atol=1e-7)
    np.testing.assert_allclose(listed, np.repeat(expected, 2), atol=1e-12)


def test_a_formula_takes_a_plain_step():
    assert schedules.warmup(1, 0.4, 4) == pytest.approx(0.1)


def test_piecewise():
    assert nn.piecewise_constant_lr([1, 3], [0.5, 0.1]) == [0.5, 0.1, 0.1]


def sequential(optimizer):
    parts = schedulers.ConstantLR(optimizer, 0.1, 2), schedulers.ExponentialLR(optimizer, 0.5)
    return schedulers.SequentialLR(optimizer, parts, [2])


@pytest.mark.parametrize(
    ("make", "expected"),
    [
        (lambda o: schedulers.StepLR(o, 3, 0.5), 0.5 ** (T // 3)),
        (lambda o: schedulers.MultiStepLR(o, [1, 5]), [1, 0.1, 0.1, 0.1, 0.1, 0.01, 0.01, 0.01]),
        (lambda o: schedulers.LinearLR(o, 0.5, 1.0, 5), 0.5 + np.minimum(T, 5) / 10),
        (lambda o: schedulers.PolynomialLR(o, 4, 2.0), np.maximum(1 - T / 4, 0) ** 2),
        (lambda o: schedulers.LambdaLR(o, lambda epoch: 1 / (epoch + 1)), 1 / (T + 1)),
        (lambda o: schedulers.MultiplicativeLR(o, lambda epoch: 0.9), 0.9**T),
        (lambda o: schedulers.CosineAnnealingLR(o, 3), (1 + np.cos(np.pi * T / 3)) / 2),
        (lambda o: schedulers.CosineAnnealingLR(o, 1), 1 - T % 2),
        (lambda o: schedulers.CosineAnnealingWarmRestarts(o, 1, 2), [1, 1, 0.5, 1, 0.853553, 0.5, 0.146447, 1]),
        (lambda o: schedulers.CyclicLR(o, 0.0, 1.0, 2, mode="triangular2"), [0, 0.5, 1, 0.5, 0, 0.25, 0.5, 0.25]),
        (sequential, [0.1, 0.1, *0.5 ** T[:6]]),
    ],
)
def test_schedulers(make, expected):
    optimizer = optim.SGD([Parameter(Tensor([0.0]), name="w")], 1.0)
    scheduler, rates = make(optimizer), []
    for _ in T:
        rates.append(float(optimizer.param_groups[0]["lr"]))
        scheduler.step()
    np.testing.assert_allclose(rates, expected, atol=1e-6)


def test_plateau():
    scheduler = schedulers.ReduceLROnPlateau(
        optim.SGD([Parameter(Tensor([0.0]), name="w")], 1.0), patience=1, min_lr=0.05
    )
    rates = [scheduler.step(loss) or float(scheduler.get_last_lr()[0]) for loss in (3, 2, 2, 2, 1, 1, 1)]
    np.testing.assert_allclose(rates, [1, 1, 1, 0.1, 0.1, 0.1, 0.05], rtol=1e-6)
