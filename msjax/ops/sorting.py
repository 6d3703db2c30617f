"""Ordering and searching. Equal elements keep their order, and NaN counts as largest."""

import functools

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import DTypeLike

from msjax.ops.axes import normalize_axis


def sort(x: Array, *, axis: int, descending: bool, dtype: DTypeLike) -> tuple[Array, Array]:
    """The sorted values and where they came from."""
    axis = normalize_axis(axis, x.ndim)
    if x.ndim == 0:
        return x, jnp.zeros((), dtype)
    order = jnp.argsort(x, axis, descending=descending, stable=True).astype(dtype)
    return jnp.take_along_axis(x, order, axis, mode="promise_in_bounds"), order


def top_k(x: Array, *, k: int, axis: int, largest: bool, dtype: DTypeLike) -> tuple[Array, Array]:
    """The `k` largest or smallest values, best first, and their positions."""
    axis = normalize_axis(axis, x.ndim)
    size = x.shape[axis] if x.ndim else 1
    if not 0 <= k <= size:
        raise ValueError(f"For 'TopK', 'k' must be in [0, {size}], but got {k}.")
    if x.ndim == 0:
        return x, jnp.zeros((), dtype)
    if largest:
        values, order = lax.top_k(x, k, axis=axis)
        return values, order.astype(dtype)
    values, order = sort(x, axis=axis, descending=False, dtype=dtype)
    return lax.slice_in_dim(values, 0, k, axis=axis), lax.slice_in_dim(order, 0, k, axis=axis)


def searchsorted(sequence: Array, values: Array, sorter: Array | None, *, side: str, dtype: DTypeLike) -> Array:
    """Where `values` belong along the sorted last axis of `sequence`."""
    if sorter is not None:
        sequence = jnp.take_along_axis(sequence, sorter, -1)
    search = functools.partial(jnp.searchsorted, side=side)
    if sequence.ndim > 1:
        return jnp.vectorize(search, signature="(n),(m)->(m)")(sequence, values).astype(dtype)
    return search(sequence, values).astype(dtype)
