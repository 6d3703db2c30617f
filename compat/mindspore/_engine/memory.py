"""Writing to tensors, and tensors whose contents live elsewhere: views, and memory shared with NumPy."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol
from weakref import ref

import jax.numpy as jnp
import numpy as np

from mindspore._engine.dispatch import dispatch, intercept
from mindspore._engine.reading import read
from mindspore._engine.state import has_views, local
from mindspore._engine.values import HostValue, LazyTensor, alias, current

Step = tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]
_MAX_VIEW_STEPS = 64  # `x = x.reshape(...)` in an endless loop must not grow without bound


class Source(Protocol):
    def refresh(self, tensor: LazyTensor) -> None:
        """Bring `tensor._value` up to date."""

    def store(self, tensor: LazyTensor, contents: LazyTensor) -> None:
        """Write `contents` to where `tensor` lives."""


def store(target: LazyTensor, contents: LazyTensor) -> None:
    """Make `target` hold `contents`, which has its shape and dtype."""
    if contents._source is not None:
        contents._source.refresh(contents)
    if target._source is not None:
        target._source.store(target, contents)
        return
    old, new = target._value, contents._value
    trace = new.trace
    if trace is not None and (trace.depth or trace is local.state.trace):
        trace.note_write(target, old, new)
    target._value = new
    if not target._keeps_node:
        target._node = contents._node


class View:
    """A base tensor and the steps that select from it. It is recomputed when the base has changed."""

    __slots__ = ("base", "seen", "steps")

    def __init__(self, base: LazyTensor, steps: tuple[Step, ...]) -> None:
        self.base, self.steps, self.seen = base, steps, ref(base._value)

    def refresh(self, tensor: LazyTensor) -> None:
        base = self.base
        if base._source is not None:
            base._source.refresh(base)
        if self.seen() is not base._value:
            fresh = self._select(base)
            tensor._value, self.seen = fresh._value, ref(base._value)
            if not tensor._keeps_node:
                tensor._node = fresh._node

    def store(self, tensor: LazyTensor, contents: LazyTensor) -> None:
        if self.steps:
            # The same steps, applied to the elements' positions, say where each one goes.
            with intercept(None):
                positions = self._select(dispatch(_positions, shape=self.base._value.type.shape))
                contents = dispatch(_put, self.base, positions, contents)
        store(self.base, contents)

    def _select(self, tensor: LazyTensor) -> Any:
        with intercept(None):
            for kernel, operands, options in self.steps:
                tensor = dispatch(kernel, tensor, *operands, **options)
        return tensor


def dispatch_view(kernel: Callable[..., Any], x: LazyTensor, /, *operands: Any, **options: Any) -> Any:
    """`dispatch` for a kernel that only selects or rearranges elements of `x`; the result is a writable view."""
    result = dispatch(kernel, x, *operands, **options)
    # If the dtype has changed, a cast policy made a copy.
    if has_views() and isinstance(x, LazyTensor) and result._value.type.dtype == x._value.type.dtype:
        if operands:
            operands = tuple([alias(operand) if isinstance(operand, LazyTensor) else operand for operand in operands])
        source, step = x._source, (kernel, operands, options)
        if type(source) is not View:
            result._source = View(x, (step,))
        elif len(source.steps) < _MAX_VIEW_STEPS:
            result._source = View(source.base, (*source.steps, step))
        else:
            result._source = _shortened(source, step)
    return result


def _shortened(view: View, step: Step) -> View:
    positions = View(view.base, (*view.steps, step))._select(dispatch(_positions, shape=view.base._value.type.shape))
    return View(view.base, ((_take, (positions,), {}),))


def share(tensor: LazyTensor, other: LazyTensor) -> None:
    """Make `tensor` another name for `other`."""
    tensor._value = current(other)
    tensor._node = other._node
    source = other._source
    tensor._source = View(source.base, source.steps) if type(source) is View else View(other, ())


class SharedMemory:
    """A NumPy array that the user can still change. Each use takes a snapshot, since the op runs later."""

    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    def refresh(self, tensor: LazyTensor) -> None:
        tensor._value = HostValue(self.array.copy())

    def store(self, tensor: LazyTensor, contents: LazyTensor) -> None:
        if self.array.flags.writeable:
            self.array[...] = read(contents)
            tensor._node = contents._node
        else:
            tensor._source = None
            store(tensor, contents)


def _positions(*, shape: tuple[int, ...]) -> Any:
    size = int(np.prod(shape))
    return jnp.arange(size, dtype=np.int32 if size < 1 << 31 else np.int64).reshape(shape)


def _take(base: Any, positions: Any) -> Any:
    return base.ravel()[positions]


def _put(base: Any, positions: Any, contents: Any) -> Any:
    return base.ravel().at[positions].set(contents).reshape(base.shape)
