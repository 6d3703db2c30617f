"""Rearranging, joining and cutting arrays."""

import math

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import DTypeLike

from msjax.ops.axes import Axes, normalize_axis


def reshape(x: Array, *, shape: tuple[int, ...]) -> Array:
    """The same elements in `shape`, where one size may be -1."""
    if not all(isinstance(size, int) for size in shape):
        raise TypeError(f"For 'Reshape', the shape must hold ints, but got {shape}.")
    known = math.prod(size for size in shape if size != -1)
    inferred = tuple(x.size // max(known, 1) if size == -1 else size for size in shape)
    if shape.count(-1) > 1 or min(inferred, default=0) < 0 or math.prod(inferred) != x.size:
        raise ValueError(f"For 'Reshape', a tensor of shape {x.shape} cannot take the shape {shape}.")
    return lax.reshape(x, inferred)


def transpose(x: Array, *, axes: tuple[int, ...]) -> Array:
    """The axes in the order given."""
    order = [normalize_axis(axis, x.ndim) for axis in axes]
    if sorted(order) != list(range(x.ndim)):
        raise ValueError(f"For 'Transpose', {axes} is not a permutation of the axes of shape {x.shape}.")
    return lax.transpose(x, order)


def swap_axes(x: Array, *, first: int, second: int) -> Array:
    """Two axes exchanged."""
    first, second = normalize_axis(first, x.ndim), normalize_axis(second, x.ndim)
    return x if first == second else jnp.swapaxes(x, first, second)


def flatten(x: Array, *, start: int, end: int) -> Array:
    """The axes from `start` to `end`, inclusive, merged into one."""
    start, end = normalize_axis(start, x.ndim), normalize_axis(end, x.ndim)
    if start > end:
        raise ValueError(f"For 'flatten', 'start_dim' cannot come after 'end_dim', but got {start} and {end}.")
    return x.reshape(*x.shape[:start], math.prod(x.shape[start : end + 1]), *x.shape[end + 1 :])


def squeeze(x: Array, *, axis: Axes) -> Array:
    """Without the named axes that have size 1; None and `()` name all."""
    named = range(x.ndim) if axis in (None, ()) else [normalize_axis(one, x.ndim) for one in np.ravel(axis).tolist()]
    return x.reshape([size for one, size in enumerate(x.shape) if size != 1 or one not in named])


def expand_dims(x: Array, *, axis: int) -> Array:
    """With a new axis of size 1."""
    return jnp.expand_dims(x, normalize_axis(axis, x.ndim + 1))


def broadcast_to(x: Array, *, shape: tuple[int, ...]) -> Array:
    """Broadcast to `shape`, where -1 keeps a size."""
    own = (-1,) * (len(shape) - x.ndim) + x.shape
    target = tuple(old if new == -1 else new for old, new in zip(own, shape))
    if len(shape) < x.ndim or -1 in target or any(old not in (-1, 1, new) for old, new in zip(own, target)):
        raise ValueError(f"For 'BroadcastTo', a tensor of shape {x.shape} cannot be broadcast to {shape}.")
    return jnp.broadcast_to(x, target)


def merge_broadcast(x: Array, changed: Array) -> Array:
    """`x` after its broadcast became `changed`: each element takes the first of its copies that differs from it."""
    own = x.reshape((1,) * (changed.ndim - x.ndim) + x.shape)
    if changed.size == 0:
        return x
    stretched = [axis for axis in range(changed.ndim) if own.shape[axis] != changed.shape[axis]]
    copies = jnp.moveaxis(changed, stretched, range(len(stretched))).reshape(-1, *x.shape)
    differs = (copies != x) & ~(jnp.isnan(copies) & jnp.isnan(x))
    return jnp.take_along_axis(copies, differs.argmax(0, keepdims=True), 0)[0]


def bitcast(x: Array, *, dtype: DTypeLike) -> Array:
    """The same bytes read as `dtype`."""
    return x.view(dtype)


def concat(arrays: list[Array], *, axis: int) -> Array:
    """The arrays joined along an existing axis."""
    axis = normalize_axis(axis, arrays[0].ndim)
    if len({(x.ndim, x.shape[:axis], x.shape[axis + 1 :]) for x in arrays}) > 1 or arrays[0].ndim == 0:
        raise ValueError(f"For 'Concat', the shapes {[x.shape for x in arrays]} cannot be joined along axis {axis}.")
    return jnp.concatenate(arrays, axis)


def stack(arrays: list[Array], *, axis: int) -> Array:
    """The arrays joined along a new axis."""
    if len({jnp.shape(x) for x in arrays}) > 1:
        raise ValueError(f"For 'Stack', all inputs must have one shape, but got {[jnp.shape(x) for x in arrays]}.")
    return jnp.stack(arrays, normalize_axis(axis, jnp.ndim(arrays[0]) + 1))


def split(x: Array, *, sizes: tuple[int, ...], axis: int) -> tuple[Array, ...]:
    """Consecutive pieces of these sizes."""
    if sum(sizes) != x.shape[axis] or min(sizes) < 0:
        raise ValueError(f"For 'split', the sizes {sizes} must add up to {x.shape[axis]}.")
    return tuple(lax.split(x, sizes, axis))


def unstack(x: Array, *, axis: int) -> tuple[Array, ...]:
    """The slices along `axis`."""
    return jnp.unstack(x, axis=normalize_axis(axis, x.ndim))


def window(x: Array, *starts: Array, sizes: tuple[int, ...]) -> Array:
    """The block of `sizes` that begins at `starts`."""
    return lax.dynamic_slice(x, starts, sizes, allow_negative_indices=False)


def narrow(x: Array, start: Array, *, length: int, axis: int) -> Array:
    """`length` slices along `axis`, from `start` on."""
    return lax.dynamic_slice_in_dim(x, start, length, axis, allow_negative_indices=False)


def reverse_sequence(x: Array, lengths: Array, *, sequence_axis: int, batch_axis: int) -> Array:
    """Reverse the first `lengths[i]` steps of sample `i`."""
    x = jnp.moveaxis(x, (batch_axis, sequence_axis), (0, 1))
    steps, lengths = jnp.arange(x.shape[1]), lengths[:, None]
    source = jnp.where(steps < lengths, lengths - 1 - steps, steps)
    return jnp.moveaxis(x[jnp.arange(x.shape[0])[:, None], source], (0, 1), (batch_axis, sequence_axis))
