"""Assignment, and operators that only steer gradients or order."""

from __future__ import annotations

from typing import Any

import jax.numpy as jnp

from mindspore._checks import check_tensor
from mindspore._ops.base import Tensor, as_tensor, binary, cast, write
from mindspore._ops.sharing import without_gradient as stop_gradient

__all__ = ["assign", "assign_add", "assign_sub", "cast", "depend", "stop_gradient"]


def assign(variable: Tensor, value: Any) -> Tensor:
    """Give `variable` a new value, in place."""
    check_tensor("Assign", "variable", variable)
    if isinstance(value, Tensor) and value.shape != variable.shape:
        if value.size != 1 or variable.size != 1:
            raise ValueError(f"For 'Assign', the shapes must match, but got {variable.shape} and {value.shape}.")
        value = value.reshape(variable.shape)
    return write(variable, value)


def assign_add(variable: Tensor, value: Any) -> Tensor:
    """Add `value` to `variable`, in place."""
    return write(variable, binary(jnp.add, check_tensor("AssignAdd", "variable", variable), _operand(variable, value)))


def assign_sub(variable: Tensor, value: Any) -> Tensor:
    """Subtract `value` from `variable`, in place."""
    check_tensor("AssignSub", "variable", variable)
    return write(variable, binary(jnp.subtract, variable, _operand(variable, value)))


def _operand(variable: Tensor, value: Any) -> Any:
    if isinstance(value, (list, tuple)):
        return as_tensor(value)
    single = isinstance(value, Tensor) and value.size == 1 and value.ndim > variable.ndim
    return value.reshape(()) if single else value


def depend(value: Any, expr: Any) -> Any:
    """Return `value`. Operators already run in program order, so `expr` has been evaluated."""
    return value
