"""Arrays made from sizes and numbers."""

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike, DTypeLike

from msjax.ops.axes import normalize_axis


def full(value: ArrayLike, *, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """An array filled with `value`."""
    value = jnp.asarray(value).astype(dtype)
    return jnp.broadcast_to(value.reshape(()) if value.size == 1 else value, shape)


def progression(start: ArrayLike, step: ArrayLike, *, count: int, dtype: DTypeLike) -> Array:
    """`count` values from `start` on, `step` apart."""
    return (jnp.arange(count, dtype=jnp.result_type(start, step, int)) * step + start).astype(dtype)


def linspace(start: ArrayLike, stop: ArrayLike, *, count: int, dtype: DTypeLike) -> Array:
    """`count` evenly spaced values, both ends included."""
    return jnp.linspace(jnp.asarray(start, float), jnp.asarray(stop, float), count, axis=-1).astype(dtype)


def logspace(start: ArrayLike, stop: ArrayLike, base: ArrayLike, *, count: int, dtype: DTypeLike) -> Array:
    """`base` to the power of `count` evenly spaced exponents."""
    return jnp.power(base, linspace(start, stop, count=count, dtype=jax.dtypes.canonicalize_dtype(float))).astype(dtype)


def one_hot(indices: Array, on: ArrayLike, off: ArrayLike, *, depth: int, axis: int, dtype: DTypeLike) -> Array:
    """`on` at each index along a new axis and `off` elsewhere; an index out of range gives only `off`."""
    axis = normalize_axis(axis, indices.ndim + 1)
    shape = (*indices.shape[:axis], depth, *indices.shape[axis:])
    classes = lax.broadcasted_iota(jnp.promote_types(indices.dtype, jnp.int32), shape, axis)
    return jnp.where(jnp.expand_dims(indices, axis) == classes, on, off).astype(dtype)


def unit_vectors(like: Array) -> Array:
    """For each element of `like`, along a new first axis, an array of its shape that is 1 there and 0 elsewhere."""
    return jnp.eye(like.size, dtype=like.dtype).reshape(like.size, *like.shape)


def sequence_mask(lengths: Array, *, size: int) -> Array:
    """True at the first `lengths` places of a new last axis."""
    return jnp.arange(size) < lengths[..., None]
