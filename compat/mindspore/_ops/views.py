"""Which results share their elements with their input, and how a write to one reaches that input."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import jax.numpy as jnp
import numpy as np

from mindspore._engine import alias, current, has_views, intercept, share, store
from mindspore._engine.memory import Step, View
from mindspore._ops.base import Tensor, dispatch, dispatch_view, stop_gradient
from msjax.ops import indexing, shapes

_MAX_STEPS = 32  # beyond this `dispatch_view` is asked, since it shortens a chain


def layout(x: Tensor) -> np.ndarray:
    """An array of unset bytes with the strides that `x` would have if its views were strided memory."""
    source = x._source
    if not isinstance(source, View) or any(kernel not in _IN_NUMPY for kernel, _, _ in source.steps):
        return np.empty(x.shape, np.uint8)
    array = layout(source.base)  # type: ignore[arg-type]
    for kernel, operands, options in source.steps:
        array = _IN_NUMPY[kernel](array, *operands, **options)
    return array


def _select(array: np.ndarray, *starts: int, plan: indexing.Plan) -> np.ndarray:
    given = iter(starts)
    items: list[Any] = []
    for entry in plan:
        if isinstance(entry, tuple):
            low, (span, step) = next(given), entry
            start, stop = (low, low + span) if step > 0 else (low + span - 1, low - 1 if low else None)
            items.append(slice(start, stop, step))
        else:
            items.append(next(given) if entry == "int" else entry and slice(None))
    return array[(*items, ...)]


def _window(array: np.ndarray, *starts: int, sizes: tuple[int, ...]) -> np.ndarray:
    return _select(array, *starts, plan=tuple((size, 1) for size in sizes))


def _stretch(array: np.ndarray, *, shape: tuple[int, ...]) -> np.ndarray:
    own = (1,) * (len(shape) - array.ndim) + array.shape
    return np.broadcast_to(array, [old if new == -1 else new for old, new in zip(own, shape)])


_IN_NUMPY: dict[Callable[..., Any], Callable[..., Any]] = {
    shapes.reshape: lambda array, shape: array.reshape(shape),
    shapes.flatten: shapes.flatten,
    shapes.squeeze: shapes.squeeze,
    shapes.expand_dims: np.expand_dims,
    shapes.transpose: np.transpose,
    shapes.swap_axes: lambda array, first, second: array.swapaxes(first, second) if array.ndim else array,
    shapes.broadcast_to: _stretch,
    shapes.narrow: lambda array, start, length, axis: array[(slice(None),) * axis + (slice(start, start + length),)],
    shapes.window: _window,
    indexing.getitem: _select,
    jnp.expand_dims: np.expand_dims,
    jnp.moveaxis: np.moveaxis,
    jnp.diagonal: np.diagonal,
    jnp.atleast_1d: np.atleast_1d,
    jnp.atleast_2d: np.atleast_2d,
    jnp.atleast_3d: np.atleast_3d,
}


def is_contiguous(x: Tensor) -> bool:
    """Whether the elements follow one another in the tensor that `x` is a view of."""
    return x._source is None or layout(x).flags.c_contiguous


def reshaped(x: Tensor, shape: tuple[int, ...]) -> Tensor:
    """`x` in `shape`: a view where strides can express that, and otherwise a copy."""
    if x._source is not None:
        try:
            layout(x).reshape(shape, copy=False)  # type: ignore[call-overload]
        except (ValueError, TypeError):  # the kernel says what is wrong with a bad shape
            return dispatch(shapes.reshape, x, shape=shape)
    return dispatch_view(shapes.reshape, x, shape=shape)


def as_views(pieces: tuple[Tensor, ...], x: Tensor, steps: Iterable[Step]) -> tuple[Tensor, ...]:
    """Make each of the `pieces` that one operator cut from `x` a view; its step runs only after a write."""
    if not pieces or not _may_share(pieces[0], x):
        return pieces
    base, earlier = (x._source.base, x._source.steps) if type(x._source) is View else (x, ())
    if len(earlier) >= _MAX_STEPS:
        return tuple(dispatch_view(kernel, x, *operands, **options) for kernel, operands, options in steps)
    for piece, step in zip(pieces, steps):
        piece._source = View(base, (*earlier, step))
    return pieces


def _may_share(result: Tensor, x: Tensor) -> bool:
    # If the dtype has changed, a cast policy made a copy.
    return has_views() and result._value.type.dtype == x._value.type.dtype


class _Broadcast(View):
    """Several of its elements are one of the base, so a write to any of them changes them all."""

    def store(self, tensor: Any, contents: Any) -> None:
        with intercept(None):
            store(self.base, dispatch(shapes.merge_broadcast, self.base, contents))


def broadcast(x: Tensor, shape: tuple[int, ...]) -> Tensor:
    """A view of `x` in `shape`, where -1 keeps a size."""
    result, steps = dispatch(shapes.broadcast_to, x, shape=shape), ((shapes.broadcast_to, (), {"shape": shape}),)
    if result._value.type.size == x._value.type.size:
        return as_views((result,), x, steps)[0]
    if _may_share(result, x):
        result._source = _Broadcast(x, steps)
    return result


class _Bitcast(View):
    def store(self, tensor: Any, contents: Any) -> None:
        with intercept(None):
            store(self.base, dispatch(shapes.bitcast, contents, dtype=self.base._value.type.dtype))


def bitcast(x: Tensor, dtype: np.dtype) -> Tensor:
    """A view of the bytes of `x` as `dtype`."""
    result = dispatch(shapes.bitcast, x, dtype=dtype)
    if has_views():
        result._source = _Bitcast(x, ((shapes.bitcast, (), {"dtype": dtype}),))
    return result


def whole(x: Tensor) -> Tensor:
    """A view of all of `x`."""
    result = alias(x)
    if has_views() and not x.is_meta:
        share(result, x)
    return result


class Detached(View):
    """All of its base, outside the gradient."""

    def refresh(self, tensor: Any) -> None:
        if self.seen() is not current(self.base):
            tensor._value, tensor._source = stop_gradient(self.base)._value, Detached(self.base, ())

    def store(self, tensor: Any, contents: Any) -> None:
        # The gradient does not see the write, so the base keeps its place on the tapes.
        unseen = alias(contents)
        unseen._node = self.base._node
        store(self.base, unseen)


def detached(x: Tensor) -> Tensor:
    """A view of all of `x`, outside the gradient."""
    result = stop_gradient(x)
    result._source = Detached(x, ())
    return result


class WrittenBack:
    """The source of a `base[index]` that is no view: it keeps its values, but passes writes to `base`."""

    def __init__(self, base: Tensor, indices: list[Any], plan: indexing.Plan) -> None:
        self.base, self.plan = base, plan
        self.indices = [alias(index) if isinstance(index, Tensor) else index for index in indices]

    def refresh(self, tensor: Any) -> None:
        pass

    def store(self, tensor: Any, contents: Any) -> None:
        tensor._value, tensor._node = contents._value, contents._node
        with intercept(None):
            store(self.base, dispatch(indexing.setitem, self.base, contents, *self.indices, plan=self.plan))
