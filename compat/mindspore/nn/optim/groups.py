"""Reading an optimizer's arguments: parameter groups, learning rates and weight decays."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from mindspore._checks import check_bool, check_number, check_type
from mindspore._ops.base import check_indices, dispatch, read
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.learning_rate_schedule import LearningRateSchedule
from msjax.optim.stepping import rate_at

_GROUP_KEYS = ("params", "lr", "weight_decay", "order_params", "grad_centralization")


class StoredRate(LearningRateSchedule):
    """A rate held in a Parameter: a scalar, or a table with one entry per step."""

    def __init__(self, learning_rate: Parameter) -> None:
        Cell.__init__(self, auto_prefix=False)
        self.learning_rate = learning_rate

    def operand(self, global_step: Tensor) -> Parameter:
        """The Parameter, for a kernel to look the step up in."""
        table = self.learning_rate
        if table.ndim:
            check_indices(
                "learning_rate (a list with one entry per step)", global_step, 0, table.size, error=RuntimeError
            )
        return table

    def construct(self, global_step: Tensor) -> Tensor:
        rate = dispatch(rate_at, self.operand(global_step), global_step)
        return rate.reshape(global_step.shape)


class ScaledDecay(Cell):
    """A weight-decay schedule times the loss scale, which the optimizer later divides out."""

    def __init__(self, weight_decay: Cell, loss_scale: float) -> None:
        super().__init__()
        self.weight_decay = weight_decay
        self.loss_scale = loss_scale

    def construct(self, global_step: Tensor) -> Tensor:
        return self.weight_decay(global_step) * self.loss_scale


class Member(NamedTuple):
    """A parameter with its group's settings."""

    parameter: Parameter
    rate: Parameter | Cell
    decay: float | Cell
    centralized: bool


def as_list(owner: str, name: str, values: Any) -> list[Any]:
    """A non-empty list of what an iterable holds."""
    if values is not None and (not isinstance(values, Iterable) or isinstance(values, Tensor)):
        raise TypeError(f"For '{owner}', '{name}' must be an iterable of Parameters, but got {type(values).__name__}.")
    items = [] if values is None else list(values)
    if not items:
        raise ValueError(f"For '{owner}', '{name}' holds no parameters.")
    return items


def make_rate(owner: str, rate: Any, name: str) -> Parameter | Cell:
    """A Parameter for a fixed rate, and a cell of the step for one that changes."""
    if isinstance(rate, Cell):
        return check_type(owner, "learning_rate", rate, (LearningRateSchedule,))
    if isinstance(rate, Tensor):
        rate = read(rate)
    elif isinstance(rate, (int, float, np.number)):
        check_number(owner, "learning_rate", float(rate), 0)
    elif isinstance(rate, Iterable) and not isinstance(rate, str):
        rate = rate if isinstance(rate, np.ndarray) else [float(entry) for entry in rate]
    else:
        raise TypeError(f"For '{owner}', 'learning_rate' must be a number, a Tensor, an iterable or a "
                        f"LearningRateSchedule, but got {type(rate).__name__}.")  # fmt: skip
    values = np.array(rate, np.float32)
    if values.ndim > 1 or not values.size:
        raise ValueError(f"For '{owner}', 'learning_rate' must be a scalar or a filled vector, but got {values.shape}.")
    stored = Parameter(Tensor(values), name=name)
    return StoredRate(stored) if values.ndim else stored


def make_decay(owner: str, decay: Any, loss_scale: float) -> float | Cell:
    """The weight decay as it applies to gradients that still carry the loss scale."""
    if isinstance(decay, Cell):
        return ScaledDecay(decay, loss_scale)
    return float(check_number(owner, "weight_decay", decay, 0)) * loss_scale


def read_groups(
    owner: str, groups: list[dict[str, Any]], rate: Parameter | Cell, decay: float | Cell, loss_scale: float
) -> list[Member]:
    """Every parameter with its settings, in the groups' order or that of `order_params`."""
    members: dict[str, Member] = {}
    order: list[Parameter] = []
    for number, group in enumerate(groups):
        if unknown := [key for key in group if key not in _GROUP_KEYS]:
            raise KeyError(f"For '{owner}', a parameter group takes the keys {_GROUP_KEYS}, but got {unknown}.")
        if "order_params" in group:
            if len(group) > 1:
                raise ValueError(f"For '{owner}', 'order_params' must be the only key of its group.")
            order = list(group["order_params"])
            continue
        settings = (
            make_rate(owner, group["lr"], f"learning_rate_group_{number}") if "lr" in group else rate,
            make_decay(owner, group["weight_decay"], loss_scale) if "weight_decay" in group else decay,
            check_bool(owner, "grad_centralization", group.get("grad_centralization", False)),
        )
        for parameter in as_list(owner, "params", group["params"]):
            if check_type(owner, "params", parameter, (Parameter,)).name in members:
                raise RuntimeError(f"For '{owner}', the parameter '{parameter.name}' is in more than one group.")
            members[parameter.name] = Member(parameter, *settings)
    lengths = {member.rate.learning_rate.size for member in members.values() if isinstance(member.rate, StoredRate)}
    if len(lengths) > 1:
        raise ValueError(f"For '{owner}', all learning-rate lists must be equally long, but got {sorted(lengths)}.")
    if order and sorted(parameter.name for parameter in order) != sorted(members):
        raise ValueError(f"For '{owner}', 'order_params' must list exactly the parameters of the groups.")
    return [members[parameter.name] for parameter in order] if order else list(members.values())
