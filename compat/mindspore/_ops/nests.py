"""Tuples, lists and dicts of tensors."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mindspore._ops.base import Tensor


class Mutable:
    """Marks a container, from `mindspore.mutable`, as an input that has a gradient."""


def tensors_in(nest: Any) -> list[Any]:
    """The tensors in `nest`, in order."""
    if isinstance(nest, Tensor):
        return [nest]
    items = nest.values() if isinstance(nest, dict) else nest if isinstance(nest, (tuple, list)) else ()
    return [tensor for item in items for tensor in tensors_in(item)]


def map_tensors(function: Callable[[Any], Any], nest: Any) -> Any:
    """`nest` with `function` applied to each tensor, in the order of `tensors_in`."""
    if isinstance(nest, Tensor):
        return function(nest)
    if isinstance(nest, dict):
        return {key: map_tensors(function, item) for key, item in nest.items()}
    if not isinstance(nest, (tuple, list)):
        return nest
    items = [map_tensors(function, item) for item in nest]
    if hasattr(nest, "_fields"):
        return type(nest)(*items)
    return items if isinstance(nest, list) else tuple(items)


def with_tensors(nest: Any, tensors: Any) -> Any:
    """`nest` with its tensors replaced by `tensors`, in order."""
    rest = iter(tensors)
    return map_tensors(lambda _: next(rest), nest)
