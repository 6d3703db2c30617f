"""Reading images at positions that are computed: grids, boxes and learned offsets."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from msjax.ops._floats import widen
from msjax.ops.resize import cubic_weights
from msjax.ops.windows import Pads, Sizes, count_windows, dilated

Taps = list[tuple[Array, Array]]  # for one axis: each neighbour's indices, which lie inside, and weights


def grid_sample(x: Array, grid: Array, *, mode: str, padding_mode: str, align_corners: bool) -> Array:
    """Read `(N, C, *spatial)` at `grid` of shape `(N, *out, rank)`: positions in `[-1, 1]`, the last axis first."""
    rank = x.ndim - 2
    if grid.ndim != x.ndim or grid.shape[-1] != rank or len(grid) != len(x):
        raise ValueError(f"For 'grid_sample', a grid of shape {grid.shape} does not fit an input of shape {x.shape}.")

    def confine(position: Array, n: int) -> Array:
        if padding_mode == "reflection":
            low, span = (0.0, n - 1) if align_corners else (-0.5, n)
            position = low + span - jnp.abs((position - low) % max(2 * span, 1) - span)
        if padding_mode == "zeros":
            return position
        return jnp.where(position <= 0, 0, jnp.where(position >= n - 1, n - 1, position))

    taps = []
    for axis, n in enumerate(x.shape[2:]):
        unit = (widen(grid)[..., rank - 1 - axis] + 1) / 2
        position = unit * (n - 1) if align_corners else unit * n - 0.5
        if mode == "bilinear":
            taps.append(_linear_taps(confine(position, n), n))
        elif mode == "nearest":
            taps.append([_tap(jnp.round(confine(position, n)), jnp.ones_like(position), n)])
        else:
            below = jnp.floor(position)
            taps.append([_tap(confine(below + i, n), w, n) for i, w in enumerate(cubic_weights(position - below), -1)])
    batch = jnp.arange(len(x), dtype=jnp.int32).reshape(-1, *[1] * rank)
    return jnp.moveaxis(_read(jnp.moveaxis(x, 1, -1), batch, taps), -1, 1).astype(x.dtype)


def affine_grid(theta: Array, *, size: Sizes, align_corners: bool) -> Array:
    """The grid for `grid_sample` that applies the affine maps `theta`, of shape `(N, rank, rank + 1)`."""
    if theta.shape[1:] != (len(size), len(size) + 1):
        raise ValueError(f"For 'affine_grid', 'theta' of shape {theta.shape} does not fit a spatial size of {size}.")
    axes = [np.linspace(-1, 1, n) * (n > 1 if align_corners else (n - 1) / n) for n in size]
    points = jnp.meshgrid(*(jnp.asarray(axis, theta.dtype) for axis in axes), indexing="ij")
    homogeneous = jnp.stack([*reversed(points), jnp.ones(size, theta.dtype)], -1)
    return jnp.einsum("...j,nij->n...i", homogeneous, theta, precision="highest")


def crop_and_resize(
    images: Array, boxes: Array, box_images: Array, *, size: Sizes, method: str, outside: float
) -> Array:
    """Float32 crops of `(N, H, W, C)` at `(y1, x1, y2, x2)` boxes in `[0, 1]`; points outside read `outside`.

    "bilinear" and "nearest" put the corner samples on the box's corners; "bilinear_v2" samples cell centres.
    """
    boxes, taps, inside = boxes.astype(jnp.float32), [], jnp.ones((), bool)
    for axis, (n, m) in enumerate(zip(images.shape[1:3], size)):
        low, high, steps = boxes[:, axis, None], boxes[:, axis + 2, None], jnp.arange(m, dtype=jnp.float32)
        if method == "bilinear_v2":
            first = jnp.trunc(low * n)
            length = jnp.maximum(jnp.trunc(high * n) - first + 1, 1)
            position = first + ((steps + 0.5) * (length / m) - 0.5).clip(0, length - 1)
        elif m > 1:
            position = low * (n - 1) + steps * ((high - low) * (n - 1) / (m - 1))
        else:
            position = (low + high) / 2 * (n - 1)
        position = jnp.expand_dims(position, 2 - axis)
        # The slack keeps a box that ends on the border inside, whichever way its last position is rounded.
        inside &= (position >= -1e-4) & (position <= n - 1 + 1e-4)
        position = position.clip(0, n - 1)
        nearest = [_tap(jnp.floor(position + 0.5), jnp.ones_like(position), n)]
        taps.append(nearest if method == "nearest" else _linear_taps(position, n))
    crops = _read(images.astype(jnp.float32), box_images[:, None, None], taps)
    return jnp.where(inside[..., None], crops, outside)


def roi_align(features: Array, rois: Array, *, size: Sizes, scale: float, samples: int, end_mode: int) -> Array:
    """Average bilinear samples of `(N, C, H, W)` over the cells of each `(image, x1, y1, x2, y2)` region.

    A cell has `samples` points per axis or, if that is not positive, as many as it spans pixels. `end_mode` 1 moves a
    region's end by one input pixel; 0 makes it at least one feature wide.
    """
    rois = jax.lax.stop_gradient(widen(rois))
    images = rois[:, 0].astype(jnp.int32) if rois.shape[1] == 5 else jnp.zeros(len(rois), jnp.int32)
    taps = []
    for column, n, m in zip((-3, -4), features.shape[2:], size):
        start = rois[:, column, None, None] * scale
        length = (rois[:, column + 2, None, None] + end_mode) * scale - start
        cell = (length if end_mode else length.clip(1)) / m
        cells = start + cell * jnp.arange(m, dtype=rois.dtype)[:, None]
        if samples > 0:
            count, points = jnp.asarray(samples, rois.dtype), jnp.arange(samples, dtype=rois.dtype)
        else:
            # However large the cell, at most n + 3 of its points lie on the features; skip those before them.
            count = jnp.ceil(cell).clip(1)
            skipped = jnp.floor((-1 - cells) * count / cell.clip(1) - 0.5).clip(0, count - 1)
            points = skipped + jnp.arange(n + 5, dtype=rois.dtype)
        position = cells + cell * (points + 0.5) / count
        share = ((position >= -1) & (position <= n) & (points < count)).astype(rois.dtype) / count
        taps.append([(index, weight * share) for index, weight in _linear_taps(position.clip(0, n - 1), n)])
    if samples <= 0:
        # With many points per cell, a matrix per region and axis is far smaller than the points' product.
        rows, columns = map(_weight_matrices, taps, features.shape[2:])
        owner = jax.nn.one_hot(images, len(features), dtype=rois.dtype)
        pooled = jnp.einsum("rn,rih,nchw,rjw->rcij", owner, rows, widen(features), columns, precision="highest")
        return pooled.astype(features.dtype)
    spread = [
        [(jnp.expand_dims(index, axes), jnp.expand_dims(weight, axes)) for index, weight in axis_taps]
        for axis_taps, axes in zip(taps, ((3, 4), (1, 2)))
    ]
    points = _read(jnp.moveaxis(features, 1, -1), images.reshape(-1, 1, 1, 1, 1), spread)
    return jnp.moveaxis(points.sum((2, 4)), -1, 1).astype(features.dtype)


def _weight_matrices(taps: Taps, n: int) -> Array:
    """The total weight of each of `n` features, from taps of shape `(regions, cells, points)`."""
    index, weight = (jnp.concatenate(parts, -1) for parts in zip(*taps))
    regions, cells = jnp.indices(index.shape[:2], jnp.int32)[..., None]
    return jnp.zeros((*index.shape[:2], n), weight.dtype).at[regions, cells, index].add(weight)


def deformable_offsets(
    x: Array, offsets: Array, *, window: Sizes, stride: Sizes, padding: Pads, dilation: Sizes, groups: int
) -> Array:
    """The windows of a deformable convolution side by side, of shape `(N, C, rows * kh, columns * kw)`.

    The channels of `offsets` hold x offsets, y offsets and masks, each by group and then by place in the window.
    """
    batch, channels, *sizes = x.shape
    counts = count_windows("DeformableOffsets", sizes, dilated(window, dilation), stride, padding)
    if offsets.shape != (batch, 3 * groups * math.prod(window), *counts):
        expected = (batch, 3 * groups * math.prod(window), *counts)
        raise ValueError(f"For 'DeformableOffsets', 'offsets' must have shape {expected}, but got {offsets.shape}.")
    parts = widen(offsets).reshape(batch, 3, groups, *window, *counts).transpose(1, 0, 2, 5, 3, 6, 4)
    dx, dy, mask = parts.reshape(3, batch * groups, counts[0] * window[0], counts[1] * window[1])
    rows, columns = (
        (np.arange(m)[:, None] * s - before + np.arange(k) * d).ravel().astype(mask.dtype)
        for m, s, (before, _), k, d in zip(counts, stride, padding, window, dilation)
    )
    images = jnp.moveaxis(x.reshape(batch * groups, -1, *sizes), 1, -1)
    taps = [_linear_taps(dy + rows[:, None], sizes[0]), _linear_taps(dx + columns, sizes[1])]
    y = _read(images, jnp.arange(len(images), dtype=jnp.int32)[:, None, None], taps) * mask[..., None]
    return jnp.moveaxis(y, -1, 1).reshape(batch, channels, *mask.shape[1:]).astype(x.dtype)


def glimpses(
    images: Array, offsets: Array, key: Array, *, size: Sizes, centered: bool, normalized: bool, noise: str
) -> Array:
    """A window of each `(N, H, W, C)` image around `(y, x)`; "uniform", "gaussian" or "zero" noise fills the rest."""
    indices, inside = [], jnp.ones((), bool)
    for axis, (n, m) in enumerate(zip(images.shape[1:3], size)):
        centre = offsets[:, axis, None] * (n if normalized else 1)
        centre = centre / 2 + n / 2 if centered else centre
        index = jnp.expand_dims((centre - m / 2).astype(jnp.int32) + jnp.arange(m, dtype=jnp.int32), 2 - axis)
        inside &= (index >= 0) & (index < n)
        indices.append(index.clip(0, n - 1))
    windows = images[jnp.arange(len(images), dtype=jnp.int32)[:, None, None], *indices]
    pixels: dict[str, Any] = {"axis": (1, 2), "keepdims": True}
    if noise == "uniform":
        filler = jax.random.uniform(key, windows.shape, images.dtype, images.min(**pixels), images.max(**pixels))
    elif noise == "gaussian":
        filler = images.mean(**pixels) + images.std(**pixels) * jax.random.normal(key, windows.shape, images.dtype)
    else:
        filler = jnp.zeros_like(windows)
    return jnp.where(inside[..., None], windows, filler)


def _tap(position: Array, weight: Array, n: int) -> tuple[Array, Array]:
    """A whole-numbered position as an index; outside the axis it has no weight."""
    return position.clip(0, n - 1).astype(jnp.int32), jnp.where((position >= 0) & (position <= n - 1), weight, 0)


def _linear_taps(position: Array, n: int) -> Taps:
    below = jnp.floor(position)
    return [_tap(below, below + 1 - position, n), _tap(below + 1, position - below, n)]


def _read(images: Array, batch: Array, taps: Sequence[Taps]) -> Array:
    """The weighted sum of `(N, *spatial, C)` over every combination of one tap per axis."""
    total = jnp.zeros((), widen(images).dtype)
    for corner in itertools.product(*taps):
        indices, weights = zip(*corner)
        total += images.at[batch, *indices].get(mode="clip") * jnp.expand_dims(math.prod(weights), -1)
    return total
