"""Reductions. An axis of None or `()` reduces everything, and integers keep their dtype unless `dtype` is given."""

import functools
import math
from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike, DTypeLike

from msjax.ops._floats import only_nans
from msjax.ops.axes import Axes, normalize_axis, reduced_axes
from msjax.ops.elementwise import is_inexact, truncate_divide


def reduce_sum(x: Array, *, axis: Axes = None, keepdims: bool = False, dtype: DTypeLike | None = None) -> Array:
    """The sum. Half-precision inputs accumulate in float32."""
    x = x.astype(dtype or x.dtype)
    return jnp.sum(x, reduced_axes(axis, x.ndim), keepdims=keepdims, promote_integers=False).astype(x.dtype)


def reduce_prod(x: Array, *, axis: Axes = None, keepdims: bool = False, dtype: DTypeLike | None = None) -> Array:
    """The product."""
    x = x.astype(dtype or x.dtype)
    return jnp.prod(x, reduced_axes(axis, x.ndim), keepdims=keepdims, promote_integers=False).astype(x.dtype)


def reduce_mean(x: Array, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The mean, truncated for integers."""
    axes = reduced_axes(axis, x.ndim)
    if is_inexact(x):
        return jnp.mean(x, axes, keepdims=keepdims)
    count = math.prod(x.shape[one] for one in axes)
    return truncate_divide(jnp.sum(x, axes, keepdims=keepdims), count).astype(x.dtype)


def reduce_with(x: Array, *, function: Callable[..., Array], axis: Axes = None, keepdims: bool = False) -> Array:
    """Apply a `jax.numpy` reduction under MindSpore's axis convention."""
    return function(x, axis=reduced_axes(axis, x.ndim), keepdims=keepdims)


def reduce_max(
    x: Array, initial: ArrayLike | None = None, where: Array | None = None, *, axis: Axes = None, keepdims: bool = False
) -> Array:
    """The maximum; ties share the gradient."""
    return _extreme(jnp.max, x, initial, where, axis, keepdims)


def reduce_min(
    x: Array, initial: ArrayLike | None = None, where: Array | None = None, *, axis: Axes = None, keepdims: bool = False
) -> Array:
    """The minimum; ties share the gradient."""
    return _extreme(jnp.min, x, initial, where, axis, keepdims)


def _extreme(
    function: Callable[..., Array], x: Array, initial: ArrayLike | None, where: Array | None, axis: Axes, keepdims: bool
) -> Array:
    axes = reduced_axes(axis, x.ndim)
    found = function(x, axes, keepdims=keepdims, initial=initial, where=where)
    if not is_inexact(x):
        return found
    return found + only_nans(x).sum(axes, keepdims=keepdims, where=where)


def arg_extreme(x: Array, *, largest: bool, axis: int | None, keepdims: bool, dtype: DTypeLike) -> Array:
    """The first position of the maximum or minimum, in the flattened array if `axis` is None."""
    axis = None if axis is None or x.ndim == 0 else normalize_axis(axis, x.ndim)
    return (jnp.argmax if largest else jnp.argmin)(x, axis, keepdims=keepdims).astype(dtype)


@functools.partial(jax.custom_jvp, nondiff_argnums=(1, 2))
def _first_extreme(x: Array, largest: bool, axis: int) -> Array:
    # A plain reduction is several times faster than finding the position, which only the gradient needs.
    return _extreme(jnp.max if largest else jnp.min, x, None, None, axis, True)


@_first_extreme.defjvp
def _first_extreme_jvp(largest: bool, axis: int, primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    index = arg_extreme(primals[0], largest=largest, axis=axis, keepdims=True, dtype=jnp.int32)
    chosen = jax.lax.broadcasted_iota(jnp.int32, primals[0].shape, axis) == index
    return _first_extreme(primals[0], largest, axis), jnp.where(chosen, tangents[0], 0).sum(axis, keepdims=True)


def extreme_with_index(x: Array, *, largest: bool, axis: int, keepdims: bool, dtype: DTypeLike) -> tuple[Array, Array]:
    """The maximum or minimum and its first position, which alone gets the gradient."""
    index = arg_extreme(x, largest=largest, axis=axis, keepdims=keepdims, dtype=dtype)
    if x.ndim == 0:
        return x, index
    value = (_first_extreme if is_inexact(x) else _first_extreme.fun)(x, largest, normalize_axis(axis, x.ndim))
    return value.reshape(index.shape), index


def logsumexp(x: Array, *, axis: Axes, keepdims: bool = False) -> Array:
    """`log(sum(exp(x)))` without overflow."""
    return jax.nn.logsumexp(x, reduced_axes(axis, x.ndim), keepdims=keepdims)


def variance(x: Array, *, axis: Axes, ddof: int, keepdims: bool) -> Array:
    """The sum of squared deviations over `n - ddof`."""
    return jnp.var(x, reduced_axes(axis, x.ndim), ddof=int(ddof), keepdims=keepdims)


def median(x: Array, *, axis: int, keepdims: bool, ignore_nan: bool, dtype: DTypeLike) -> tuple[Array, Array]:
    """The lower median and its position. A NaN is the result, unless NaNs are ignored."""
    axis = normalize_axis(axis, x.ndim)
    if x.ndim == 0:
        return x, jnp.zeros((), dtype)
    missing = jnp.isnan(x).sum(axis, keepdims=True)
    present = x.shape[axis] - missing  # NaNs sort last
    rank = jnp.maximum(present - 1, 0) // 2
    if not ignore_nan:
        rank = jnp.where(missing > 0, present, rank)
    index = jnp.take_along_axis(jnp.argsort(x, axis), rank, axis).astype(dtype)
    value = jnp.take_along_axis(x, index, axis)
    return (value, index) if keepdims else (value.squeeze(axis), index.squeeze(axis))


def quantile(x: Array, q: ArrayLike, *, axis: int | None, keepdims: bool, ignore_nan: bool) -> Array:
    """Quantiles by linear interpolation; the axis of `q` comes first."""
    function = jnp.nanquantile if ignore_nan else jnp.quantile
    return function(x, jnp.asarray(q), axis, keepdims=keepdims).astype(x.dtype)


def covariance(x: Array, fweights: Array | None, aweights: Array | None, *, correction: int) -> Array:
    """The covariance matrix of the rows of `x`."""
    return jnp.cov(x, ddof=correction, fweights=fweights, aweights=aweights).astype(x.dtype)


def histogram(x: Array, low: ArrayLike, high: ArrayLike, *, bins: int, clip: bool = False) -> Array:
    """Int32 counts in equal bins over `[low, high]`, or over the data's range if both are 0.

    Values outside the range are dropped, or with `clip` counted in the end bins.
    """
    x = x.ravel().astype(float)
    automatic = jnp.equal(low, 0) & jnp.equal(high, 0)
    low, high = jnp.where(automatic, x.min(initial=jnp.inf), low), jnp.where(automatic, x.max(initial=-jnp.inf), high)
    low, high = jnp.where(low == high, low - 1, low), jnp.where(low == high, high + 1, high)
    position = jnp.clip((x - low) * bins / (high - low), 0, bins - 1).astype(jnp.int32)
    counted = jnp.ones_like(x, bool) if clip else (x >= low) & (x <= high)
    return jnp.zeros(bins, jnp.int32).at[position].add(counted.astype(jnp.int32))


def average(x: Array, weights: Array | None, *, axis: Axes, returned: bool) -> Array | tuple[Array, Array]:
    """The weighted mean, and if `returned` the sum of the weights."""
    return jnp.average(x, axis, weights, returned)


def hide_nan(x: Array, *, axis: int | None, largest: bool) -> Array:
    """`x` with each NaN replaced by a value that loses a maximum, or a minimum, unless all along `axis` are NaN."""
    if not jnp.issubdtype(x.dtype, jnp.floating) or x.ndim == 0:
        return x
    unknown = jnp.isnan(x)
    return jnp.where(unknown & ~unknown.all(axis, keepdims=True), -jnp.inf if largest else jnp.inf, x)
