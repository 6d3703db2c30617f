"""Tensors that are separate objects over the same memory, as `.data` and `stop_gradient` give.

Unlike a view and its base they are equals: any of them can take other memory, or go away, and the rest stay together.
"""

from __future__ import annotations

import copy
import weakref
from typing import Any

from mindspore._engine import alias, current, has_views, store
from mindspore._engine.memory import View
from mindspore._ops import views
from mindspore._ops.base import Tensor, stop_gradient

_MAX_DEPTH = 8


class _Memory:
    """The source of each tensor that shares it. A write to one is a write to all."""

    def __init__(self) -> None:
        self.users: weakref.WeakValueDictionary[int, Tensor] = weakref.WeakValueDictionary()

    def join(self, tensor: Tensor) -> None:
        self.users[id(tensor)], tensor._source = tensor, self

    def refresh(self, tensor: Any) -> None:
        if len(self.users) == 1:
            tensor._source = None

    def store(self, tensor: Any, contents: Any) -> None:
        for user in [user for user in self.users.values() if user._source is self]:
            seen = alias(contents)
            if user is not tensor:
                seen._node = user._node  # its gradient does not see the write
            user._source = None
            store(user, seen)
            user._source = self


class _Adopted(View):
    """The source of a tensor whose `.data` was set to a view, or to memory that NumPy owns."""


def _memory_of(x: Tensor) -> _Memory | None:
    """The memory that others can join, unless `x` lives in another tensor or in a NumPy array."""
    current(x)
    if x._source is None:
        _Memory().join(x)
    return x._source if isinstance(x._source, _Memory) else None


def _anchor(x: Tensor) -> Tensor:
    """A private tensor that goes on living where `x` does now, whatever memory `x` takes later."""
    source = x._source
    if isinstance(source, (_Adopted, views.Detached)):
        return source.base  # type: ignore[return-value]
    anchor = alias(x)
    anchor._source = copy.copy(source)
    return anchor


def _can_hold(other: Any, x: Tensor) -> bool:
    """Whether `x` can live in `other`: not in a circle, and not at the end of a chain that a loop keeps growing."""
    for _ in range(_MAX_DEPTH):
        if other is x or other is None:
            return other is None
        other = getattr(other._source, "base", None)
    return False


def unshare(x: Tensor) -> None:
    """Let `x` keep its contents, in memory of its own."""
    if isinstance(x._source, (_Memory, _Adopted)):
        current(x)
        if isinstance(x._source, _Memory):
            del x._source.users[id(x)]
        x._source = None


def adopt(x: Tensor, other: Tensor) -> None:
    """Make `x` leave its memory and use that of `other`. It keeps its own place in the gradient."""
    if x is other:
        return
    contents = alias(other)
    contents._node = x._node
    shares = has_views() and not other.is_meta and _can_hold(other, x)
    unshare(x)
    x._source = None
    store(x, contents)
    if shares and (memory := _memory_of(other)):
        memory.join(x)
    elif shares:
        x._source = _Adopted(_anchor(other), ())


def without_gradient(value: Any) -> Any:
    """`value`, or the tensors in it, over the same memory but cut off from the gradient."""
    if isinstance(value, (tuple, list)):
        return (list if isinstance(value, list) else tuple)(map(without_gradient, value))
    if not isinstance(value, Tensor) or not has_views() or value.is_meta:
        return stop_gradient(value)
    result = stop_gradient(value)
    if memory := _memory_of(value):
        memory.join(result)
    elif _can_hold(value, result):
        return views.detached(_anchor(value))
    return result
