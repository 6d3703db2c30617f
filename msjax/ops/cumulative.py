"""Running reductions along an axis."""

from collections.abc import Callable

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import DTypeLike

from msjax.ops.axes import normalize_axis


def _scan(
    function: Callable[..., Array], identity: float, x: Array, axis: int, exclusive: bool, reverse: bool
) -> Array:
    axis = normalize_axis(axis, x.ndim)
    result = function(jnp.atleast_1d(x), axis, reverse)
    if exclusive and x.size:
        padding = [(0, 0, 0)] * result.ndim
        padding[axis] = (-1, 1, 0) if reverse else (1, -1, 0)
        result = lax.pad(result, jnp.array(identity, x.dtype), padding)
    return result.reshape(x.shape)


def cumsum(x: Array, *, axis: int, exclusive: bool = False, reverse: bool = False) -> Array:
    """Running sums; an `exclusive` one leaves out its own element."""
    return _scan(lax.cumsum, 0, x, axis, exclusive, reverse)


def cumprod(x: Array, *, axis: int, exclusive: bool = False, reverse: bool = False) -> Array:
    """Running products."""
    return _scan(lax.cumprod, 1, x, axis, exclusive, reverse)


def cumlogsumexp(x: Array, *, axis: int, exclusive: bool = False, reverse: bool = False) -> Array:
    """Running `log(sum(exp(x)))`; the empty sum is the dtype's lowest finite value."""
    return _scan(lax.cumlogsumexp, float(jnp.finfo(x.dtype).min), x, axis, exclusive, reverse)


def running_extreme(x: Array, *, axis: int, largest: bool, dtype: DTypeLike) -> tuple[Array, Array]:
    """The running maximum or minimum and its latest position."""
    axis = normalize_axis(axis, x.ndim)
    if x.ndim == 0:
        return x, jnp.zeros((), dtype)
    record = (lax.cummax if largest else lax.cummin)(lax.stop_gradient(x), axis)
    position = lax.broadcasted_iota(dtype, x.shape, axis)
    index = lax.cummax(jnp.where((x == record) | jnp.isnan(x), position, 0), axis)
    return jnp.take_along_axis(x, index, axis), index


def difference(x: Array, prepend: Array | None, append: Array | None, *, n: int, axis: int) -> Array:
    """The `n`-th forward difference."""
    return jnp.diff(x, n, axis, prepend, append)


def trapezoid(y: Array, x: Array | None, dx: Array, *, axis: int) -> Array:
    """The integral by the trapezoid rule."""
    return jnp.trapezoid(y, x, dx, axis).astype(y.dtype)
