"""Learning rates as cells of the step count."""

from mindspore._checks import check_bool, check_int, check_number
from mindspore._ops.base import Tensor, as_tensor, dispatch
from mindspore.nn.cell import Cell
from msjax.optim import schedules

__all__ = [
    "LearningRateSchedule", "ExponentialDecayLR", "NaturalExpDecayLR", "InverseDecayLR", "CosineDecayLR",
    "PolynomialDecayLR", "WarmUpLR",
]  # fmt: skip


class LearningRateSchedule(Cell):
    """Subclass this and map `global_step`, which starts at 0, to a rate in `construct`."""

    def __init__(self) -> None:
        super().__init__()

    def construct(self, global_step: Tensor) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} must define construct(self, global_step).")


class _Decay(LearningRateSchedule):
    def __init__(self, learning_rate: float, decay_rate: float, decay_steps: int, is_stair: bool = False) -> None:
        super().__init__()
        owner = type(self).__name__
        self.learning_rate = check_number(owner, "learning_rate", learning_rate, 0, open_low=True)
        self.decay_rate = check_number(owner, "decay_rate", decay_rate, 0, open_low=True)
        self.decay_steps = check_int(owner, "decay_steps", decay_steps, 1)
        self.is_stair = check_bool(owner, "is_stair", is_stair)

    def _operands(self, global_step: Tensor) -> tuple[Tensor, float, float, int]:
        return as_tensor(global_step), self.learning_rate, self.decay_rate, self.decay_steps


class ExponentialDecayLR(_Decay):
    """`learning_rate * decay_rate ** (step / decay_steps)`."""

    def construct(self, global_step: Tensor) -> Tensor:
        return dispatch(schedules.exponential_decay, *self._operands(global_step), stairs=self.is_stair)


class NaturalExpDecayLR(_Decay):
    """`learning_rate * exp(-decay_rate * step)`."""

    def construct(self, global_step: Tensor) -> Tensor:
        return dispatch(schedules.natural_exp_decay, *self._operands(global_step), stairs=self.is_stair)


class InverseDecayLR(_Decay):
    """`learning_rate / (1 + decay_rate * step / decay_steps)`."""

    def construct(self, global_step: Tensor) -> Tensor:
        return dispatch(schedules.inverse_decay, *self._operands(global_step), stairs=self.is_stair)


class CosineDecayLR(LearningRateSchedule):
    """Half a cosine from `max_lr` to `min_lr` over `decay_steps`."""

    def __init__(self, min_lr: float, max_lr: float, decay_steps: int) -> None:
        super().__init__()
        self.min_lr = check_number("CosineDecayLR", "min_lr", min_lr, 0)
        self.max_lr = check_number("CosineDecayLR", "max_lr", max_lr, min_lr, open_low=True)
        self.decay_steps = check_int("CosineDecayLR", "decay_steps", decay_steps, 1)

    def construct(self, global_step: Tensor) -> Tensor:
        return dispatch(schedules.cosine_decay, as_tensor(global_step), self.min_lr, self.max_lr, self.decay_steps)


class PolynomialDecayLR(LearningRateSchedule):
    """A power curve from `learning_rate` to `end_learning_rate`; `update_decay_steps` restarts it, ever slower."""

    def __init__(
        self, learning_rate: float, end_learning_rate: float, decay_steps: int, power: float,
        update_decay_steps: bool = False,
    ) -> None:  # fmt: skip
        super().__init__()
        owner = "PolynomialDecayLR"
        self.start_learning_rate = check_number(owner, "learning_rate", learning_rate, 0, open_low=True)
        self.end_learning_rate = check_number(owner, "end_learning_rate", end_learning_rate, 0)
        self.decay_steps = check_int(owner, "decay_steps", decay_steps, 1)
        self.power = check_number(owner, "power", power, 0, open_low=True)
        self.update_decay_steps = check_bool(owner, "update_decay_steps", update_decay_steps)

    def construct(self, global_step: Tensor) -> Tensor:
        operands = as_tensor(global_step), self.start_learning_rate, self.end_learning_rate, self.decay_steps
        return dispatch(schedules.polynomial_decay, *operands, power=self.power, cycle=self.update_decay_steps)


class WarmUpLR(LearningRateSchedule):
    """A line from zero to `learning_rate` over `warmup_steps`."""

    def __init__(self, learning_rate: float, warmup_steps: int) -> None:
        super().__init__()
        self.learning_rate = check_number("WarmUpLR", "learning_rate", learning_rate, 0)
        self.warmup_steps = check_int("WarmUpLR", "warmup_steps", warmup_steps, 1)

    def construct(self, global_step: Tensor) -> Tensor:
        return dispatch(schedules.warmup, as_tensor(global_step), self.learning_rate, self.warmup_steps)
