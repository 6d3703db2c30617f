"""Operators for what Python has statements for: assigning, converting, printing and ordering."""

from __future__ import annotations

from typing import Any

from mindspore._ops.base import Tensor
from mindspore._ops.state import assign, assign_add, assign_sub, cast, depend, stop_gradient
from mindspore.ops.dead_code import is_absent
from mindspore.ops.primitive import Primitive

__all__ = [
    "Assign", "AssignAdd", "AssignSub", "Cast", "ControlDepend", "Depend", "Print", "StopGradient", "control_depend",
    "print_",
]  # fmt: skip


def control_depend(source: Any, destination: Any) -> bool:
    """Operators already run in program order."""
    return True


def print_(*input_x: Any) -> None:
    """Print each value on a line."""
    for value in input_x:
        print(repr(value) if isinstance(value, Tensor) else value)


class Depend(Primitive):
    """See `depend`."""

    __call__ = staticmethod(depend)


class ControlDepend(Primitive):
    """See `control_depend`."""

    def __init__(self, depend_mode: int = 0) -> None:
        super().__init__()

    __call__ = staticmethod(control_depend)


class Print(Primitive):
    """See `print_`."""

    __call__ = staticmethod(print_)


class Assign(Primitive):
    """See `assign`."""

    __call__ = staticmethod(assign)


class AssignAdd(Primitive):
    """See `assign_add`."""

    __call__ = staticmethod(assign_add)


class AssignSub(Primitive):
    """See `assign_sub`."""

    __call__ = staticmethod(assign_sub)


class Cast(Primitive):
    """See `cast`."""

    def __call__(self, input_x: Any, dtype: Any) -> Any:
        return None if input_x is None and is_absent(input_x) else cast(input_x, dtype)


class StopGradient(Primitive):
    """See `stop_gradient`."""

    __call__ = staticmethod(stop_gradient)
