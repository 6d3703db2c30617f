"""Pooling that reports where each maximum came from or has irregular windows, and unpooling.

An index counts through the flattened spatial axes of one channel.
"""

import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike, DTypeLike

from msjax.ops._floats import widen
from msjax.ops.windows import Padding, Sizes, count_windows, dilated, pool_padding, spatial_sizes


def lowest(dtype: Any) -> np.ndarray:
    """The value that loses every comparison."""
    return np.array(-np.inf if jnp.issubdtype(dtype, jnp.floating) else jnp.iinfo(dtype).min, dtype)


def max_pool_with_indices(
    x: Array,
    *,
    window: Sizes,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes | None = None,
    ceil_mode: bool = False,
    index_dtype: DTypeLike = np.int32,
    across_channels: bool = False,
) -> tuple[Array, Array]:
    """`max_pool` and the index of each maximum; `across_channels` counts through the channel axis as well."""
    sizes = spatial_sizes("MaxPool", x.shape, len(window))
    extent = dilated(window, dilation)
    pads = pool_padding("MaxPool", padding, sizes, extent, stride)
    counts = count_windows("MaxPool", sizes, extent, stride, pads, ceil_mode)
    positions = [
        np.arange(count)[:, None] * s - before + np.arange(k) * d
        for count, s, (before, _), k, d in zip(counts, stride, pads, window, dilation or (1,) * len(window))
    ]
    y, indices = _max_at(x, positions)
    if across_channels:
        indices += math.prod(sizes) * lax.broadcasted_iota(indices.dtype, indices.shape, x.ndim - len(window) - 1)
    return y, indices.astype(index_dtype)


def adaptive_cells(size: int, cells: int) -> np.ndarray:
    """The positions in each of `cells` cells that cover an axis of `size`, as rows filled up with -1."""
    edges = np.arange(cells + 1) * size
    return _spans(edges[:-1] // cells, -(-edges[1:] // cells))


def adaptive_max_pool(
    x: Array, *, size: tuple[int | None, ...], index_dtype: DTypeLike = np.int32
) -> tuple[Array, Array]:
    """Maxima and their indices over the cells of `adaptive_avg_pool`."""
    sizes = spatial_sizes("AdaptiveMaxPool", x.shape, len(size))
    y, indices = _max_at(x, [adaptive_cells(n, m or n) for n, m in zip(sizes, size)])
    return y, indices.astype(index_dtype)


def fractional_max_pool(
    x: Array, samples: Array, *, window: Sizes, size: Sizes, index_dtype: DTypeLike = np.int32
) -> tuple[Array, Array]:
    """Graham's fractional max pooling: `size` windows whose starts are jittered by `samples` in `[0, 1)`.

    `samples` has shape `(N, C, rank)`; its last axis is (width, height) or (depth, height, width).
    """
    sizes = spatial_sizes("FractionalMaxPool", x.shape, len(window))
    if any(m + k - 1 > n for n, k, m in zip(sizes, window, size)):
        raise ValueError(f"For 'FractionalMaxPool', {size} windows of {window} do not fit an input of {sizes}.")

    def pool_plane(plane: Array, jitter: Array) -> tuple[Array, Array]:
        positions = []
        for n, k, m, u in zip(sizes, window, size, jitter[::-1] if len(size) == 2 else jitter):
            step = (n - k) / max(m - 1, 1)
            starts = jnp.floor((jnp.arange(m, dtype=u.dtype) + u) * step) - jnp.floor(u * step)
            positions.append(starts.astype(jnp.int32).at[-1].set(n - k)[:, None] + jnp.arange(k, dtype=jnp.int32))
        return _max_at(plane, positions)

    y, indices = jax.vmap(pool_plane)(x.reshape(-1, *sizes), widen(samples).reshape(-1, len(window)))
    shape = (*x.shape[: -len(window)], *size)
    return y.reshape(shape), indices.reshape(shape).astype(index_dtype)


def random_edges(rng: np.random.Generator, size: int, cells: int, pseudo_random: bool) -> Sizes:
    """Cut `size` positions into `cells` spans whose lengths differ by one at most.

    The long spans are shuffled in, or with `pseudo_random` spread evenly from one random offset.
    """
    if pseudo_random:
        edges = (np.arange(cells + 1) * size + rng.integers(cells)) // cells
    else:
        edges = np.cumsum([0, *rng.permutation(size // cells + (np.arange(cells) < size % cells))])
    return tuple(edges.tolist())


def pool_between(x: Array, *, rows: Sizes, columns: Sizes, overlapping: bool, average: bool) -> Array:
    """Pool `(N, H, W, C)` over the cells between the given edges, which neighbours share if `overlapping`."""
    planes = jnp.moveaxis(x, -1, 1)
    positions = [_spans(np.array(edges[:-1]), np.array(edges[1:]) + overlapping) for edges in (rows, columns)]
    if not average:
        return jnp.moveaxis(_max_at(planes, positions)[0], 1, -1)
    flat, inside = _flat_windows(planes.shape[2:], positions)
    values = widen(planes).reshape(*planes.shape[:2], -1)[..., flat]
    return jnp.moveaxis(values.mean(-1, where=inside), 1, -1).astype(x.dtype)


def max_unpool(x: Array, indices: Array, *, size: Sizes) -> Array:
    """Zeros of spatial shape `size`, with each element of `x` put at its index."""
    if x.shape != indices.shape:
        raise ValueError(f"For 'MaxUnpool', input and indices need one shape, but got {x.shape} and {indices.shape}.")
    leading = x.shape[: -len(size)]
    planes = math.prod(leading)
    rows = jnp.arange(planes, dtype=jnp.int32)[:, None]
    y = jnp.zeros((planes, math.prod(size)), x.dtype).at[rows, indices.reshape(planes, -1)].set(x.reshape(planes, -1))
    return y.reshape(*leading, *size)


def _spans(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The positions of each span as a row, filled up with -1."""
    positions = starts[:, None] + np.arange((ends - starts).max())
    return np.where(positions < ends[:, None], positions, -1)


def _flat_windows(sizes: Sizes, positions: Sequence[ArrayLike]) -> tuple[Array, Array]:
    """From `(windows, elements)` positions on each axis: flat indices of shape `(*windows, elements)`, and validity."""
    rank = len(sizes)
    flat, inside = jnp.zeros((), jnp.int32), jnp.ones((), bool)
    for axis, (n, along) in enumerate(zip(sizes, positions)):
        spread = jnp.expand_dims(jnp.asarray(along, jnp.int32), [i for i in range(2 * rank) if i % rank != axis])
        flat = flat * n + spread.clip(0, n - 1)
        inside = inside & (spread >= 0) & (spread < n)
    shape = (*flat.shape[:rank], -1)
    return flat.reshape(shape), inside.reshape(shape)


def _max_at(x: Array, positions: Sequence[ArrayLike]) -> tuple[Array, Array]:
    rank = len(positions)
    flat, inside = _flat_windows(x.shape[-rank:], positions)
    planes = x.reshape(*x.shape[:-rank], -1)
    best = jnp.where(inside, lax.stop_gradient(planes)[..., flat], lowest(x.dtype)).argmax(-1)
    best = jnp.maximum(best, inside.argmax(-1))  # padding must not win a tie with the lowest value
    indices = jnp.take_along_axis(jnp.broadcast_to(flat, (*best.shape, flat.shape[-1])), best[..., None], -1)[..., 0]
    y = jnp.take_along_axis(planes, indices.reshape(*planes.shape[:-1], -1), -1)
    return y.reshape(indices.shape), indices
