"""Schedulers that set an optimizer's rates at each `step()`. They compute on the host, so the device never waits.

Most derive a rate from the last one, so that several can be chained; `step(epoch)` uses the closed form instead.
"""

import bisect
import math
from collections.abc import Callable, Sequence
from typing import Any

from mindspore._checks import check_choice, check_int, check_number, check_type
from mindspore._ops.base import write, write_all
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.experimental.optim.optimizer import Optimizer
from mindspore.nn.optim.optimizer import float32

__all__ = [
    "LRScheduler", "StepLR", "MultiStepLR", "ExponentialLR", "ConstantLR", "LinearLR", "PolynomialLR", "LambdaLR",
    "MultiplicativeLR", "CosineAnnealingLR", "CosineAnnealingWarmRestarts", "CyclicLR", "SequentialLR",
    "ReduceLROnPlateau",
]  # fmt: skip


def _per_group(owner: str, name: str, value: Any, optimizer: Optimizer) -> list[Any]:
    count = len(check_type(owner, "optimizer", optimizer, Optimizer).param_groups)
    if isinstance(value, (list, tuple)) and len(value) != count:
        raise ValueError(f"For '{owner}', '{name}' has {len(value)} entries for {count} parameter groups.")
    return list(value) if isinstance(value, (list, tuple)) else [value] * count


class _Scheduler:
    def __init__(self, optimizer: Optimizer, last_epoch: int) -> None:
        self.optimizer = check_type(type(self).__name__, "optimizer", optimizer, Optimizer)
        self._last_lr = list(optimizer.lrs)
        self.last_epoch = Parameter(float32(last_epoch), name=f"last_epoch_{type(self).__name__}")

    @property
    def _epoch(self) -> int:
        return int(self.last_epoch)

    def get_last_lr(self) -> list[Tensor]:
        """The current rate of each group."""
        return [rate.value() for rate in self._last_lr]


class LRScheduler(_Scheduler):
    """Subclass this and define `get_lr`, from `last_epoch`, `base_lrs` and the current rates in `_last_lr`."""

    def __init__(self, optimizer: Optimizer, last_epoch: int = -1) -> None:
        super().__init__(optimizer, check_int(type(self).__name__, "last_epoch", last_epoch, -1))
        for group, rate in zip(optimizer.param_groups, optimizer.lrs):
            if last_epoch != -1 and "initial_lr" not in group:
                raise KeyError(f"To resume, '{type(self).__name__}' needs 'initial_lr' in each parameter group.")
            group.setdefault("initial_lr", rate.value())
        self.base_lrs = [group["initial_lr"] for group in optimizer.param_groups]
        self.groups_num = len(self.base_lrs)
        self.step()

    def get_lr(self) -> list[Any]:
        raise NotImplementedError(f"{type(self).__name__} must define get_lr.")

    def _get_closed_form_lr(self) -> list[Any]:
        return self.get_lr()

    def step(self, epoch: Any = None) -> None:
        """Move on by one, or to `epoch`, and set the rates."""
        write(self.last_epoch, self._epoch + 1 if epoch is None else float(epoch))
        write_all(self._last_lr, self.get_lr() if epoch is None else self._get_closed_form_lr())


class _Factor(LRScheduler):
    """A schedule that multiplies the base rate by `_factor(epoch)`."""

    def _factor(self, epoch: int) -> float:
        raise NotImplementedError

    def get_lr(self) -> list[Any]:
        before = self._factor(self._epoch - 1) if self._epoch else 1
        if not before:
            return self._get_closed_form_lr()
        return [float(rate) * (self._factor(self._epoch) / before) for rate in self._last_lr]

    def _get_closed_form_lr(self) -> list[Any]:
        return [float(base) * self._factor(self._epoch) for base in self.base_lrs]


class StepLR(_Factor):
    """Multiplies the rate by `gamma` every `step_size` epochs."""

    def __init__(self, optimizer: Optimizer, step_size: int, gamma: float = 0.1, last_epoch: int = -1) -> None:
        self.step_size = check_int("StepLR", "step_size", step_size, 1)
        self.gamma = check_number(type(self).__name__, "gamma", gamma)
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.gamma ** (epoch // self.step_size)


class ExponentialLR(StepLR):
    """Multiplies the rate by `gamma` every epoch."""

    def __init__(self, optimizer: Optimizer, gamma: float, last_epoch: int = -1) -> None:
        super().__init__(optimizer, 1, gamma, last_epoch)


class MultiStepLR(_Factor):
    """Multiplies the rate by `gamma` at each of `milestones`."""

    def __init__(self, optimizer: Optimizer, milestones: list[int], gamma: float = 0.1, last_epoch: int = -1) -> None:
        listed = check_type("MultiStepLR", "milestones", milestones, (list, tuple))
        self.milestones = sorted(check_int("MultiStepLR", "milestones", epoch) for epoch in listed)
        self.gamma = check_number("MultiStepLR", "gamma", gamma)
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.gamma ** bisect.bisect_right(self.milestones, epoch)


class ConstantLR(_Factor):
    """Multiplies the rate by `factor` for the first `total_iters` epochs."""

    def __init__(self, optimizer: Optimizer, factor: float = 1 / 3, total_iters: int = 5, last_epoch: int = -1) -> None:
        self.factor = check_number("ConstantLR", "factor", factor, 0, 1)
        self.total_iters = check_int("ConstantLR", "total_iters", total_iters)
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return self.factor if epoch < self.total_iters else 1


class LinearLR(_Factor):
    """Moves the rate's factor from `start_factor` to `end_factor` over `total_iters` epochs."""

    def __init__(
        self, optimizer: Optimizer, start_factor: float = 1 / 3, end_factor: float = 1.0, total_iters: int = 5,
        last_epoch: int = -1,
    ) -> None:  # fmt: skip
        self.start_factor = check_number("LinearLR", "start_factor", start_factor, 0, 1, open_low=True)
        self.end_factor = check_number("LinearLR", "end_factor", end_factor, 0, 1)
        self.total_iters = check_int("LinearLR", "total_iters", total_iters, 0)
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        done = min(epoch, self.total_iters) / max(self.total_iters, 1)
        return self.start_factor + (self.end_factor - self.start_factor) * done


class PolynomialLR(_Factor):
    """Takes the rate to zero over `total_iters` epochs, along a power curve."""

    def __init__(self, optimizer: Optimizer, total_iters: int = 5, power: float = 1.0, last_epoch: int = -1) -> None:
        self.total_iters = check_int("PolynomialLR", "total_iters", total_iters, 1)
        self.power = check_number("PolynomialLR", "power", power, 0)
        super().__init__(optimizer, last_epoch)

    def _factor(self, epoch: int) -> float:
        return max(1 - epoch / self.total_iters, 0) ** self.power


class LambdaLR(LRScheduler):
    """Sets the rate to its base times `lr_lambda(epoch)`; the epoch is a Tensor."""

    def __init__(self, optimizer: Optimizer, lr_lambda: Any, last_epoch: int = -1) -> None:
        self.lr_lambdas = _per_group(type(self).__name__, "lr_lambda", lr_lambda, optimizer)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        return [float(base) * factor(self.last_epoch) for base, factor in zip(self.base_lrs, self.lr_lambdas)]


class MultiplicativeLR(LambdaLR):
    """Multiplies the rate by `lr_lambda(epoch)` every epoch."""

    def get_lr(self) -> list[Any]:
        pairs = zip(self.get_last_lr(), self.lr_lambdas)
        return [float(rate) * factor(self.last_epoch) if self._epoch else rate for rate, factor in pairs]


def _cosine(fraction: float) -> float:
    return (1 + math.cos(math.pi * fraction)) / 2


class CosineAnnealingLR(LRScheduler):
    """Follows a cosine from the base rate down to `eta_min` at `T_max`, and back."""

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        self.T_max = check_number("CosineAnnealingLR", "T_max", T_max, 0, open_low=True)
        self.eta_min = check_number("CosineAnnealingLR", "eta_min", eta_min)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        now, before = _cosine(self._epoch / self.T_max), _cosine(max(self._epoch - 1, 0) / self.T_max)
        if max(self._epoch - 1, 0) % (2 * self.T_max) == self.T_max:  # leaving the bottom, where no ratio exists
            return [
                float(rate) + (float(base) - self.eta_min) * now for rate, base in zip(self._last_lr, self.base_lrs)
            ]
        return [self.eta_min + (float(rate) - self.eta_min) * now / before for rate in self._last_lr]

    def _get_closed_form_lr(self) -> list[Any]:
        return [
            self.eta_min + (float(base) - self.eta_min) * _cosine(self._epoch / self.T_max) for base in self.base_lrs
        ]


class CosineAnnealingWarmRestarts(LRScheduler):
    """Half cosines from the base rate to `eta_min`: the first lasts `T_0` epochs, each next `T_mult` times longer."""

    def __init__(
        self, optimizer: Optimizer, T_0: int, T_mult: int = 1, eta_min: float = 0, last_epoch: int = -1
    ) -> None:
        owner = "CosineAnnealingWarmRestarts"
        self.T_0, self.T_mult = check_int(owner, "T_0", T_0, 1), check_int(owner, "T_mult", T_mult, 1)
        self.eta_min = check_number(owner, "eta_min", eta_min)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        position, length = check_number(type(self).__name__, "epoch", float(self.last_epoch), 0), self.T_0
        position = position % length if self.T_mult == 1 else position
        while position >= length:
            position, length = position - length, length * self.T_mult
        return [self.eta_min + (float(base) - self.eta_min) * _cosine(position / length) for base in self.base_lrs]


class CyclicLR(LRScheduler):
    """Triangles between `base_lr` and `max_lr`, whose height `mode` or `scale_fn` shrinks."""

    def __init__(
        self, optimizer: Optimizer, base_lr: Any, max_lr: Any, step_size_up: int = 2000,
        step_size_down: int | None = None, mode: str = "triangular", gamma: float = 1.0,
        scale_fn: Callable[[Any], Any] | None = None, scale_mode: str = "cycle", last_epoch: int = -1,
    ) -> None:  # fmt: skip
        self._floors = _per_group("CyclicLR", "base_lr", base_lr, optimizer)
        self.max_lrs = _per_group("CyclicLR", "max_lr", max_lr, optimizer)
        self._up, self._down = step_size_up, step_size_up if step_size_down is None else step_size_down
        self.mode = (
            mode if scale_fn else check_choice("CyclicLR", "mode", mode, ("triangular", "triangular2", "exp_range"))
        )
        self.gamma, self._scale_fn = gamma, scale_fn
        self.scale_mode = check_choice("CyclicLR", "scale_mode", scale_mode, ("cycle", "iterations"))
        if last_epoch == -1:
            write_all(optimizer.lrs, self._floors)
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        cycles, position = divmod(self._epoch, self._up + self._down)
        height = position / self._up if position <= self._up else 1 - (position - self._up) / self._down
        if self._scale_fn:
            height *= self._scale_fn(float32(cycles + 1 if self.scale_mode == "cycle" else self._epoch))
        elif self.mode != "triangular":
            height *= 0.5**cycles if self.mode == "triangular2" else self.gamma**self._epoch
        return [low + (high - low) * height for low, high in zip(self._floors, self.max_lrs)]


class SequentialLR(_Scheduler):
    """Runs one scheduler after another, changing at `milestones`."""

    def __init__(
        self, optimizer: Optimizer, schedulers: Sequence[LRScheduler], milestones: Sequence[int], last_epoch: int = -1
    ) -> None:
        super().__init__(optimizer, last_epoch + 1)
        if any(scheduler.optimizer is not optimizer for scheduler in schedulers):
            raise ValueError("For 'SequentialLR', every scheduler must belong to 'optimizer'.")
        if len(milestones) != len(schedulers) - 1:
            raise ValueError(f"For 'SequentialLR', got {len(milestones)} milestones for {len(schedulers)} schedulers.")
        self._schedulers, self.milestones = list(schedulers), list(milestones)
        # Each scheduler took its first step when it was built; only the first one's should count.
        write_all(optimizer.lrs, [group["initial_lr"] for group in optimizer.param_groups])
        for scheduler in schedulers:
            write(scheduler.last_epoch, scheduler._epoch - 1)
        schedulers[0].step()

    def step(self) -> None:
        write(self.last_epoch, self._epoch + 1)
        scheduler = self._schedulers[bisect.bisect_right(self.milestones, self._epoch)]
        scheduler.step(0 if self._epoch in self.milestones else None)


class ReduceLROnPlateau(_Scheduler):
    """Multiplies the rate by `factor` once a metric has not improved for more than `patience` steps."""

    def __init__(
        self, optimizer: Optimizer, mode: str = "min", factor: float = 0.1, patience: int = 10, threshold: float = 1e-4,
        threshold_mode: str = "rel", cooldown: int = 0, min_lr: Any = 0, eps: float = 1e-8,
    ) -> None:  # fmt: skip
        super().__init__(optimizer, 0)
        owner = "ReduceLROnPlateau"
        self.mode = check_choice(owner, "mode", mode, ("min", "max"))
        self.threshold_mode = check_choice(owner, "threshold_mode", threshold_mode, ("rel", "abs"))
        self.factor = check_number(owner, "factor", factor, None, 1, open_high=True)
        self.min_lrs = _per_group(owner, "min_lr", min_lr, optimizer)
        self.patience, self.threshold, self.cooldown, self.eps = patience, threshold, cooldown, eps
        self.best = math.inf if mode == "min" else -math.inf
        self.wait = self.cooldown_counter = 0

    def in_cooldown(self) -> bool:
        return self.cooldown_counter > 0

    def step(self, metrics: Any) -> None:
        write(self.last_epoch, self._epoch + 1)
        sign = -1 if self.mode == "min" else 1
        bar = (
            self.best * (1 + sign * self.threshold)
            if self.threshold_mode == "rel"
            else self.best + sign * self.threshold
        )
        self.best, self.wait = (float(metrics), 0) if sign * float(metrics) > sign * bar else (self.best, self.wait + 1)
        if self.in_cooldown():
            self.cooldown_counter, self.wait = self.cooldown_counter - 1, 0
        if self.wait > self.patience:
            self.cooldown_counter, self.wait = self.cooldown, 0
            for rate, floor in zip(self._last_lr, self.min_lrs):
                if float(rate) - (lowered := max(float(rate) * self.factor, floor)) > self.eps:
                    write(rate, lowered)
