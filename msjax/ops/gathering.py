"""Reading elements by index. Negative indices count from the end; callers check the range."""

import functools

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from msjax.ops.axes import normalize_axis


def wide_indices(indices: Array) -> Array:
    """At least 32 bits, since a narrow type cannot hold the size that is added to a negative index."""
    return indices if indices.dtype.itemsize >= 4 else indices.astype(jnp.int32)


def gather(x: Array, indices: Array, *, axis: int, batch_dims: int = 0) -> Array:
    """The slices along `axis` at `indices`; the first `batch_dims` axes of both are paired."""
    if batch_dims:
        return jax.vmap(functools.partial(gather, axis=axis - 1, batch_dims=batch_dims - 1))(x, indices)
    return x.at[(slice(None),) * axis + (wide_indices(indices),)].get(mode="clip")


def element_coordinates(index: Array, axis: int) -> tuple[Array, ...]:
    """Full coordinates for `index`: itself along `axis`, and its own positions along the others."""
    return tuple(
        wide_indices(index) if one == axis else lax.broadcasted_iota(jnp.int32, index.shape, one)
        for one in range(index.ndim)
    )


def gather_elements(x: Array, index: Array, *, axis: int) -> Array:
    """One element for each entry of `index`, which gives its position along `axis`."""
    axis = normalize_axis(axis, x.ndim)
    if index.ndim != x.ndim or any(index.shape[one] > x.shape[one] for one in range(x.ndim) if one != axis):
        raise ValueError(f"For 'GatherD', an index of shape {index.shape} does not fit a tensor of shape {x.shape}.")
    if x.ndim == 0:
        return x
    covered = x[tuple(slice(None if one == axis else size) for one, size in enumerate(index.shape))]
    index = wide_indices(index)
    return jnp.take_along_axis(covered, jnp.where(index < 0, index + x.shape[axis], index), axis, mode="clip")


def nd_coordinates(indices: Array) -> tuple[Array, ...]:
    """One array per axis, from coordinates along the last axis of `indices`."""
    return jnp.unstack(wide_indices(indices), axis=-1)


def gather_nd(x: Array, indices: Array) -> Array:
    """The slices at the coordinates along the last axis of `indices`."""
    return x.at[nd_coordinates(indices)].get(mode="clip")


def masked_fill(x: Array, mask: Array, value: ArrayLike) -> Array:
    """`value`, in the dtype of `x`, where `mask` holds."""
    return jnp.where(mask, jnp.asarray(value).astype(x.dtype), x)


def masked_scatter(x: Array, mask: Array, source: Array) -> Array:
    """Successive elements of `source` where `mask` holds."""
    x, mask = jnp.broadcast_arrays(x, mask)
    if source.size == 0:
        return x
    position = jnp.cumsum(mask.ravel()).reshape(mask.shape) - 1
    return jnp.where(mask, jnp.take(source.ravel(), position, mode="clip").astype(x.dtype), x)


def choose(index: Array, choices: list[Array], *, mode: str) -> Array:
    """At each position, the element of the choice that `index` names."""
    return jnp.choose(index, choices, mode=mode)
