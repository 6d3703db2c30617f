"""The kernels that take indices, for callers that have not checked them.

An index out of range is an IndexError if its value is known. If it is traced, what it reads is NaN, and so is the whole
result of a write.
"""

import math

import jax.numpy as jnp
from jax import Array

from msjax.ops import gathering, indexed_pooling, scattering, warping
from msjax.ops._ranges import outside, spoil_where
from msjax.ops.axes import normalize_axis
from msjax.ops.windows import Sizes


def _off_axis(op: str, indices: Array, size: int) -> Array:
    return outside(op, "indices", indices, -size, size)


def _off_tensor(op: str, indices: Array, shape: Sizes) -> Array:
    """Which of the coordinates along the last axis of `indices` lie outside `shape`."""
    return jnp.stack([_off_axis(op, indices[..., axis], shape[axis]) for axis in range(indices.shape[-1])]).any(0)


def _spoil_slices(invalid: Array, x: Array) -> Array:
    return spoil_where(jnp.expand_dims(invalid, range(invalid.ndim, x.ndim)), x)


def gather(x: Array, indices: Array, *, axis: int, batch_dims: int = 0) -> Array:
    """The slices along `axis` at `indices`; the first `batch_dims` axes of both are paired."""
    axis = normalize_axis(axis, x.ndim)
    invalid = jnp.expand_dims(_off_axis("gather", indices, x.shape[axis]), range(batch_dims, axis))
    return _spoil_slices(invalid, gathering.gather(x, indices, axis=axis, batch_dims=batch_dims))


def gather_elements(x: Array, index: Array, *, axis: int) -> Array:
    """One element for each entry of `index`, which gives its position along `axis`."""
    result = gathering.gather_elements(x, index, axis=axis)
    return spoil_where(_off_axis("gather_elements", index, x.shape[axis] if x.ndim else 1), result)


def gather_nd(x: Array, indices: Array) -> Array:
    """The slices at the coordinates along the last axis of `indices`."""
    return _spoil_slices(_off_tensor("gather_nd", indices, x.shape), gathering.gather_nd(x, indices))


def scatter_elements(x: Array, index: Array, source: Array, *, axis: int, mode: str) -> Array:
    """Merge one element for each entry of `index`, by update, add, sub, mul, div, max or min."""
    result = scattering.scatter_elements(x, index, source, axis=axis, mode=mode)
    return spoil_where(_off_axis("scatter_elements", index, x.shape[axis]).any(), result)


def scatter_nd(x: Array, indices: Array, updates: Array, *, mode: str) -> Array:
    """Merge slices at the coordinates along the last axis of `indices`."""
    invalid = _off_tensor("scatter_nd", indices, x.shape).any()
    return spoil_where(invalid, scattering.scatter_nd(x, indices, updates, mode=mode))


def segment_reduce(x: Array, ids: Array, *, count: int, mode: str, empty: float | None = None) -> Array:
    """See `scattering.segment_reduce`, which leaves out negative ids."""
    invalid = outside("segment_reduce", "ids", ids, jnp.iinfo(jnp.int32).min, count).any()
    return spoil_where(invalid, scattering.segment_reduce(x, ids, count=count, mode=mode, empty=empty))


def max_unpool(x: Array, indices: Array, *, size: Sizes) -> Array:
    """Zeros of spatial shape `size`, with each element of `x` put at its index."""
    invalid = outside("max_unpool", "indices", indices, 0, math.prod(size)).any()
    return spoil_where(invalid, indexed_pooling.max_unpool(x, indices, size=size))


def roi_align(features: Array, rois: Array, *, size: Sizes, scale: float, samples: int, end_mode: int) -> Array:
    """See `warping.roi_align`."""
    pooled = warping.roi_align(features, rois, size=size, scale=scale, samples=samples, end_mode=end_mode)
    if rois.shape[1] != 5:
        return pooled
    return _spoil_slices(outside("roi_align", "image", rois[:, 0], 0, len(features)), pooled)
