"""Overflow reports.

Ascend has a sticky flag that any operator can raise. Here the flag is raised if a float tensor that was computed since
the last clearing, gradients included, and is still in use, is not finite.
"""

import threading
import weakref
from typing import Any

import numpy as np

from mindspore._checks import check_tensor
from mindspore._engine import local, no_grad
from mindspore._engine.values import wrap
from mindspore._ops.base import Tensor, dispatch, from_array, write
from mindspore.ops.primitive import Primitive
from msjax.amp.loss_scale import any_overflow, overflow_flags

__all__ = [
    "FloatStatus", "AllFinite", "NPUAllocFloatStatus", "NPUClearFloatStatus", "NPUGetFloatStatus",
    "NPUClearFloatStatusV2", "NPUGetFloatStatusV2",
]  # fmt: skip

_LENGTH = 8


class _Flag(threading.local):
    def __init__(self) -> None:
        self._watched: weakref.WeakKeyDictionary[Any, None] = weakref.WeakKeyDictionary()  # an ordered set
        self._raised: Tensor | None = None

    def clear(self) -> None:
        self._watched.clear()
        self._raised = None
        local.state.observer = self._note

    def _note(self, results: list[Any]) -> None:
        self._watched.update((value, None) for value in results if value.type.differentiable)

    def read(self, dtype: type) -> Tensor:
        # A value of a failed step, or of a function that has been captured, cannot be looked at.
        traces = (None, local.state.trace, *local.state.captures)
        values = [wrap(value) for value in self._watched if any(value.trace is trace for trace in traces)]
        self._watched.clear()
        with no_grad():
            self._raised = dispatch(overflow_flags, values, self._raised, shape=(_LENGTH,), dtype=np.dtype(dtype))
        self._watched.clear()
        return self._raised


_flag = _Flag()


class FloatStatus(Primitive):
    """A Float32 tensor of shape (1,) that is non-zero if `x` holds an infinity or a NaN."""

    def __call__(self, x: Tensor) -> Tensor:
        return dispatch(overflow_flags, check_tensor(self.name, "x", x), shape=(1,), dtype=np.dtype(np.float32))


class AllFinite(Primitive):
    """Whether any of the tensors overflowed: as in MindSpore, True means that they are not all finite."""

    def __call__(self, tensors: Any) -> Tensor:
        return dispatch(any_overflow, tensors)


class NPUAllocFloatStatus(Primitive):
    """Eight zeros, for `NPUGetFloatStatus` to write into."""

    def __call__(self) -> Tensor:
        if local.state.observer is None:
            _flag.clear()
        return from_array(np.zeros(_LENGTH, np.float32))


class NPUClearFloatStatus(Primitive):
    """Lowers the flag and zeroes `x`."""

    def __call__(self, x: Tensor) -> Tensor:
        _flag.clear()
        return write(check_tensor(self.name, "x", x), np.zeros(_LENGTH))


class NPUGetFloatStatus(Primitive):
    """Writes the flag into `x`, whose sum is then positive if anything overflowed, and gives zeros."""

    def __call__(self, x: Tensor) -> Tensor:
        write(check_tensor(self.name, "x", x), _flag.read(np.float32))
        return from_array(np.zeros(_LENGTH, np.float32))


class NPUClearFloatStatusV2(Primitive):
    """Lowers the flag and gives eight Int32 zeros."""

    def __call__(self, x: Tensor) -> Tensor:
        _flag.clear()
        return from_array(np.zeros(_LENGTH, np.int32))


class NPUGetFloatStatusV2(Primitive):
    """Eight Int32 values, not all zero if anything overflowed."""

    def __call__(self, x: Tensor) -> Tensor:
        return _flag.read(np.int32)
