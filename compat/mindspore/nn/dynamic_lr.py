"""Learning rates as lists with one entry per step. The rate moves once per epoch."""

from collections.abc import Callable, Sequence

import numpy as np

from mindspore._checks import check_bool, check_int, check_number, check_type
from msjax.optim import schedules

__all__ = [
    "piecewise_constant_lr", "exponential_decay_lr", "natural_exp_decay_lr", "inverse_decay_lr", "cosine_decay_lr",
    "polynomial_decay_lr", "warmup_lr",
]  # fmt: skip


def _epochs(owner: str, total_step: int, step_per_epoch: int) -> np.ndarray:
    steps = np.arange(check_int(owner, "total_step", total_step, 1), dtype=np.float64)
    return steps // check_int(owner, "step_per_epoch", step_per_epoch, 1)


def _decay(
    formula: Callable[..., np.ndarray], rate: float, decay: float, total: int, per_epoch: int, period: int, stairs: bool
) -> list[float]:
    owner = f"{formula.__name__}_lr"
    check_number(owner, "learning_rate", rate, 0, open_low=True)
    check_number(owner, "decay_rate", decay, 0, open_low=True)
    check_int(owner, "decay_epoch", period, 1)
    check_bool(owner, "is_stair", stairs)
    return formula(_epochs(owner, total, per_epoch), rate, decay, period, stairs=stairs).tolist()


def piecewise_constant_lr(milestone: Sequence[int], learning_rates: Sequence[float]) -> list[float]:
    """Each rate holds until the step in `milestone` beside it."""
    owner = "piecewise_constant_lr"
    check_type(owner, "milestone", milestone, (list, tuple))
    check_type(owner, "learning_rates", learning_rates, (list, tuple))
    if len(milestone) != len(learning_rates):
        raise ValueError(f"For '{owner}', got {len(milestone)} milestones but {len(learning_rates)} learning rates.")
    rates: list[float] = []
    for end, rate in zip(milestone, learning_rates):
        check_int(owner, "milestone", end, max(len(rates), 1))
        rates += [check_number(owner, "learning_rates", rate)] * (end - len(rates))
    return rates


def exponential_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """`learning_rate * decay_rate ** (epoch / decay_epoch)`."""
    return _decay(
        schedules.exponential_decay, learning_rate, decay_rate, total_step, step_per_epoch, decay_epoch, is_stair
    )


def natural_exp_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """`learning_rate * exp(-decay_rate * epoch)`."""
    return _decay(
        schedules.natural_exp_decay, learning_rate, decay_rate, total_step, step_per_epoch, decay_epoch, is_stair
    )


def inverse_decay_lr(
    learning_rate: float,
    decay_rate: float,
    total_step: int,
    step_per_epoch: int,
    decay_epoch: int,
    is_stair: bool = False,
) -> list[float]:
    """`learning_rate / (1 + decay_rate * epoch / decay_epoch)`."""
    return _decay(schedules.inverse_decay, learning_rate, decay_rate, total_step, step_per_epoch, decay_epoch, is_stair)


def cosine_decay_lr(
    min_lr: float, max_lr: float, total_step: int, step_per_epoch: int, decay_epoch: int
) -> list[float]:
    """Half a cosine from `max_lr` to `min_lr` over `decay_epoch` epochs."""
    owner = "cosine_decay_lr"
    check_number(owner, "min_lr", min_lr, 0)
    check_number(owner, "max_lr", max_lr, min_lr, open_low=True)
    check_int(owner, "decay_epoch", decay_epoch, 1)
    return schedules.cosine_decay(_epochs(owner, total_step, step_per_epoch), min_lr, max_lr, decay_epoch).tolist()


def polynomial_decay_lr(
    learning_rate: float, end_learning_rate: float, total_step: int, step_per_epoch: int, decay_epoch: int,
    power: float, update_decay_epoch: bool = False,
) -> list[float]:  # fmt: skip
    """A power curve from `learning_rate` to `end_learning_rate`; `update_decay_epoch` restarts it, ever slower."""
    owner = "polynomial_decay_lr"
    check_number(owner, "learning_rate", learning_rate, 0, open_low=True)
    check_number(owner, "end_learning_rate", end_learning_rate, 0)
    check_number(owner, "power", power, 0, open_low=True)
    check_int(owner, "decay_epoch", decay_epoch, 1)
    epochs, cycle = (
        _epochs(owner, total_step, step_per_epoch),
        check_bool(owner, "update_decay_epoch", update_decay_epoch),
    )
    return schedules.polynomial_decay(
        epochs, learning_rate, end_learning_rate, decay_epoch, power=power, cycle=cycle
    ).tolist()


def warmup_lr(learning_rate: float, total_step: int, step_per_epoch: int, warmup_epoch: int) -> list[float]:
    """A line from zero to `learning_rate` over `warmup_epoch` epochs."""
    check_number("warmup_lr", "learning_rate", learning_rate, 0)
    check_int("warmup_lr", "warmup_epoch", warmup_epoch, 1)
    return schedules.warmup(_epochs("warmup_lr", total_step, step_per_epoch), learning_rate, warmup_epoch).tolist()
