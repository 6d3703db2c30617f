"""Immutable values, and the mutable tensors that point at them."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, Any, ClassVar

import jax
import numpy as np

if TYPE_CHECKING:
    from mindspore._engine.memory import Source

LENT = -1  # in `Value.slot`, once the array exists


class ArrayType:
    """A shape and a dtype. Instances come from `array_type`, so that they hash by identity."""

    __slots__ = ("differentiable", "dtype", "nbytes", "shape", "size")

    def __init__(self, shape: tuple[int, ...], dtype: np.dtype) -> None:
        self.shape, self.dtype, self.size = shape, dtype, math.prod(shape)
        self.nbytes = self.size * dtype.itemsize
        self.differentiable = dtype.kind in "fc" or "float" in dtype.name  # NumPy gives bfloat16 no kind


array_type = functools.lru_cache(maxsize=1 << 16)(ArrayType)


class Value:
    """An array that exists (`array`, in NumPy or JAX) or that `trace` will compute into `slot`."""

    __slots__ = ("__weakref__", "array", "slot", "trace", "type")

    def __init__(self, type: ArrayType, array: Any = None, trace: Any = None, slot: int = 0) -> None:
        self.type, self.array, self.trace, self.slot = type, array, trace, slot


class HostValue(Value):
    """A value that began in NumPy. It moves to the device when a second program needs it."""

    __slots__ = ("bounds", "used")

    def __init__(self, array: np.ndarray) -> None:
        self.type, self.array, self.trace, self.slot = array_type(array.shape, array.dtype), array, None, 0
        self.bounds: tuple[int, int] | None = None
        self.used = False

    def find_bounds(self) -> tuple[int, int]:
        array = np.asarray(self.array)
        self.bounds = array.min().item(), array.max().item()
        return self.bounds

    def upload(self) -> None:
        if self.type.dtype.kind in "iu" and self.type.size and self.bounds is None:
            self.find_bounds()  # while that is cheap: it may be checked as indices
        self.array = jax.device_put(self.array)


class Unavailable:
    """Stands in `Value.trace` for a value that will never exist, and says why."""

    depth = 0

    def __init__(self, reason: str) -> None:
        self.reason = reason

    def flush(self) -> None:
        raise RuntimeError(self.reason)


class Key(int):
    """A 63-bit seed. As an operand it reaches the kernel as a JAX random key."""


class LazyTensor:
    """A mutable reference to a `Value`.

    `_node` is the tensor's identity on gradient tapes. `_source` is set when its contents live elsewhere (in a base
    tensor or a NumPy array) and must be refreshed before use.
    """

    __slots__ = ("__weakref__", "_node", "_source", "_value")
    _value: Value
    _node: int | None
    _source: Source | None
    _gradient_hooks: Any = None
    _origin: Any = None  # where there are no views: the tensor, the index and the line that gave this one
    _keeps_node = False  # a parameter keeps its gradient identity when it is assigned to
    result_class: ClassVar[type[Any]]  # what operators return; the facade sets it


LazyTensor.result_class = LazyTensor
_allocate = object.__new__


def wrap(value: Value, node: int | None = None) -> Any:
    """A new tensor for `value`."""
    tensor = _allocate(LazyTensor.result_class)
    tensor._value, tensor._node, tensor._source = value, node, None
    return tensor


def current(tensor: LazyTensor) -> Value:
    """The value that `tensor` holds now."""
    if tensor._source is not None:
        tensor._source.refresh(tensor)
    return tensor._value


def alias(tensor: LazyTensor, *, detach: bool = False) -> Any:
    """An independent tensor with the same contents. Values are immutable, so nothing is copied."""
    value = current(tensor)
    return wrap(value, None if detach else tensor._node)


def from_array(array: Any) -> Any:
    """A tensor that takes over `array`, a NumPy or JAX array that nobody will change afterwards."""
    if isinstance(array, np.ndarray):
        return wrap(HostValue(array))
    return wrap(lend(Value(array_type(array.shape, array.dtype), array)))


def lend(value: Value) -> Value:
    """Mark `value` as reachable from outside the engine, so that its buffer is never donated."""
    value.slot = LENT
    return value
