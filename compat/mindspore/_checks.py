"""Argument checks. A wrong type is a TypeError and a wrong value a ValueError; each check returns the value."""

from __future__ import annotations

import numbers
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np

from mindspore._engine import LazyTensor

T = TypeVar("T")


def check_type(owner: str, name: str, value: T, types: Any) -> T:
    """A bool does not pass for an int."""
    allowed = tuple(types) if isinstance(types, (tuple, list)) else (types,)
    if not isinstance(value, allowed) or (isinstance(value, bool) and bool not in allowed and object not in allowed):
        names = " or ".join("Tensor" if kind is LazyTensor else kind.__name__ for kind in allowed)
        raise TypeError(f"For '{owner}', '{name}' must be of type {names}, but got {type(value).__name__}.")
    return value


def check_tensor(owner: str, name: str, value: T) -> T:
    if not isinstance(value, LazyTensor):
        raise TypeError(f"For '{owner}', '{name}' must be a Tensor, but got {type(value).__name__}.")
    return value


def check_dtype(owner: str, name: str, tensor: Any, dtypes: Collection[Any]) -> Any:
    if check_tensor(owner, name, tensor).dtype not in dtypes:
        names = ", ".join(map(str, dtypes))
        raise TypeError(f"For '{owner}', the dtype of '{name}' must be one of [{names}], but got {tensor.dtype}.")
    return tensor


def check_bool(owner: str, name: str, value: Any) -> bool:
    return bool(check_type(owner, name, value, (bool, np.bool_)))


def check_int(owner: str, name: str, value: Any, low: int | None = None, high: int | None = None) -> int:
    """Both bounds are inclusive."""
    if type(value) is not int:
        value = int(value) if isinstance(value, np.integer) else check_type(owner, name, value, int)
    return _check_range(owner, name, value, low, high, False, False)


def check_number(
    owner: str,
    name: str,
    value: Any,
    low: float | None = None,
    high: float | None = None,
    *,
    open_low: bool = False,
    open_high: bool = False,
) -> Any:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"For '{owner}', '{name}' must be a number, but got {type(value).__name__}.")
    return _check_range(owner, name, value, low, high, open_low, open_high)


def _check_range(owner: str, name: str, value: Any, low: Any, high: Any, open_low: bool, open_high: bool) -> Any:
    above = low is None or (value > low if open_low else value >= low)
    below = high is None or (value < high if open_high else value <= high)
    if not (above and below):
        limits = [f"{'>' if open_low else '>='} {low}"] if low is not None else []
        limits += [f"{'<' if open_high else '<='} {high}"] if high is not None else []
        raise ValueError(f"For '{owner}', '{name}' must be {' and '.join(limits)}, but got {value}.")
    return value


def check_choice(owner: str, name: str, value: T, choices: Collection[Any]) -> T:
    if value not in tuple(choices):
        raise ValueError(f"For '{owner}', '{name}' must be one of {list(choices)}, but got {value!r}.")
    return value


def check_axis(owner: str, axis: Any, ndim: int) -> int:
    """`axis` counted from the front. A scalar has the one axis 0."""
    if type(axis) is not int:
        axis = check_int(owner, "axis", axis.item() if isinstance(axis, LazyTensor) else axis)  # type: ignore[attr-defined]
    rank = ndim or 1
    if not -rank <= axis < rank:
        raise ValueError(f"For '{owner}', 'axis' must be in [{-rank}, {rank}), but got {axis}.")
    return axis % rank


def int_tuple(owner: str, name: str, value: Any, length: int, low: int | None = None) -> tuple[int, ...]:
    """`length` integers, from that many or from one to repeat."""
    if not isinstance(value, (tuple, list)):
        return (check_int(owner, name, value, low),) * length
    if len(value) != length:
        raise ValueError(f"For '{owner}', '{name}' must be an int or {length} ints, but got {value}.")
    return tuple(check_int(owner, name, item, low) for item in value)
