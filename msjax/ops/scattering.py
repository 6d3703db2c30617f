"""Writing elements by index, and reducing segments. Callers check the range of the indices."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from msjax.ops.axes import normalize_axis
from msjax.ops.elementwise import real_divide
from msjax.ops.gathering import element_coordinates, nd_coordinates, wide_indices


@functools.partial(jax.custom_jvp, nondiff_argnums=(0,))
def _products(shape: tuple[int, ...], index: Any, factors: Array) -> Array:
    """The product of the factors that land on each element. JAX has no gradient for this with repeated indices."""
    return jnp.ones(shape, factors.dtype).at[index].multiply(factors, mode="drop")


@_products.defjvp
def _products_jvp(shape: tuple[int, ...], primals: tuple, tangents: tuple) -> tuple[Array, Array]:
    (index, factors), change = primals, tangents[1]

    def total(terms: Array) -> Array:
        return jnp.zeros(shape, terms.dtype).at[index].add(terms, mode="drop")

    vanishes = factors == 0
    safe, zeros = jnp.where(vanishes, 1, factors), total(vanishes.astype(jnp.int32))
    relative = jnp.where(zeros == 0, total(change / safe), jnp.where(zeros == 1, total(change * vanishes), 0))
    return _products(shape, index, factors), _products(shape, index, safe) * relative


def combine(x: Array, index: Any, updates: ArrayLike, mode: str) -> Array:
    """Merge `updates` into `x[index]`; `mode` is update, add, sub, mul, div, max or min."""
    updates, place = jnp.asarray(updates).astype(x.dtype), x.at[index]
    if mode in ("mul", "div"):
        spread = jnp.broadcast_to(updates, jax.eval_shape(lambda x, index: x[index], x, index).shape)
        factors = _products(x.shape, index, spread)
        return x * factors if mode == "mul" else real_divide(x, factors)
    method = {"update": "set", "sub": "subtract"}.get(mode, mode)
    return getattr(place, method)(updates, mode="drop")


def _check_shape(updates: Array, expected: tuple[int, ...]) -> None:
    if jnp.ndim(updates) and updates.shape != expected:
        raise ValueError(f"The updates must have shape {expected}, but got {updates.shape}.")


def scatter_slices(x: Array, indices: Array, updates: Array, *, mode: str, axis: int = 0) -> Array:
    """Merge whole slices along `axis`."""
    _check_shape(updates, x.shape[:axis] + indices.shape + x.shape[axis + 1 :])
    if axis and jnp.ndim(updates):
        updates = jnp.moveaxis(updates, range(axis, axis + indices.ndim), range(indices.ndim))
    return jnp.moveaxis(combine(jnp.moveaxis(x, axis, 0), wide_indices(indices), updates, mode), 0, axis)


def scatter_nd(x: Array, indices: Array, updates: Array, *, mode: str) -> Array:
    """Merge slices at the coordinates along the last axis of `indices`."""
    _check_shape(updates, indices.shape[:-1] + x.shape[indices.shape[-1] :])
    return combine(x, nd_coordinates(indices), updates, mode)


def scatter_elements(x: Array, index: Array, source: Array, *, axis: int, mode: str) -> Array:
    """Merge one element for each entry of `index`, which gives its position along `axis`."""
    axis = normalize_axis(axis, x.ndim)
    if index.ndim != x.ndim or any(index.shape[one] > x.shape[one] for one in range(x.ndim) if one != axis):
        raise ValueError(f"An index of shape {index.shape} does not fit a tensor of shape {x.shape}.")
    if jnp.ndim(source):
        source = source[tuple(slice(size) for size in index.shape)]
    _check_shape(source, index.shape)
    return combine(x, element_coordinates(index, axis), source, mode)


def index_put(x: Array, indices: list[Array], values: Array, *, mode: str) -> Array:
    """Merge `values` at one index array for each leading axis."""
    return combine(x, tuple(map(wide_indices, indices)), values, mode)


def segment_reduce(x: Array, ids: Array, *, count: int, mode: str, empty: float | None = None) -> Array:
    """Reduce the slices that share an id, by add, mul, mean, max or min; negative ids are left out.

    An empty segment holds `empty`, by default the reduction's identity, which for max and min is finite.
    """
    if x.shape[: ids.ndim] != ids.shape:
        raise ValueError(f"The shape of the segment ids, {ids.shape}, must begin that of the input, {x.shape}.")
    ids, shape = jnp.where(ids < 0, count, wide_indices(ids)), (count, *x.shape[ids.ndim :])
    start: Any = 1 if mode == "mul" else 0
    if mode in ("max", "min"):
        limits = jnp.finfo(x.dtype) if jnp.issubdtype(x.dtype, jnp.floating) else jnp.iinfo(x.dtype)
        start = limits.min if mode == "max" else limits.max
    result = combine(jnp.full(shape, start, x.dtype), ids, x, "add" if mode == "mean" else mode)
    sizes = jnp.zeros(count, jnp.int32).at[ids].add(1, mode="drop").reshape(count, *[1] * (len(shape) - 1))
    if mode == "mean":
        result = real_divide(result, jnp.maximum(sizes, 1).astype(x.dtype))
    return result if empty is None else jnp.where(sizes == 0, jnp.array(empty, x.dtype), result)


def ban_repeated_ngrams(tokens: Array, scores: Array, *, size: int) -> Array:
    """Give the lowest score to each next token that would repeat an n-gram of `size` along the last axis."""
    count = max(tokens.shape[-1] - size + 1, 0)
    prefixes = tokens[..., jnp.arange(count)[:, None] + jnp.arange(size - 1)]
    repeats = (prefixes == tokens[..., None, count:]).all(-1) if count else jnp.zeros(prefixes.shape[:-1], bool)
    banned = jnp.where(repeats, tokens[..., size - 1 :], scores.shape[-1])
    return jnp.put_along_axis(scores, banned, jnp.finfo(scores.dtype).min, -1, inplace=False, mode="drop")
