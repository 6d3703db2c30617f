"""Choosing an algorithm for a 2-D convolution from its shapes."""

from __future__ import annotations

import functools
import math

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from msjax.ops.conv import conv
from msjax.ops.cpu.products import rows_dot
from msjax.ops.cpu.taps import gradient_barrier, taps
from msjax.ops.cpu.winograd import relative_cost, winograd
from msjax.ops.windows import Padding, Pads, Sizes, count_windows, dilated, resolve_padding

_MAX_TAPS = 49  # each is an operation to compile
_MAX_FUSED_TAPS = 9  # XLA copies each of more twice when it joins them
_MAX_RUNS = 32
_WIDE_WINDOW = 4
_VECTOR_ROW = 32
_MAX_PATCH_BYTES = 1 << 27
_NO_PADS = ((0, 0), (0, 0))


def conv2d(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    *,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes,
    groups: int = 1,
) -> Array:
    """`conv` for `x` of shape `(N, H, W, C)` and `weight` of shape `(out, C / groups, *window)`."""
    pads = resolve_padding(padding, x.shape[1:3], dilated(weight.shape[2:], dilation), stride)
    # The CPU has no half-precision arithmetic, so XLA would widen anyway.
    wide = jnp.promote_types(x.dtype, jnp.float32)
    y = _unbiased(x.astype(wide), weight.astype(wide), stride, pads, dilation, groups)
    y = gradient_barrier(y).astype(x.dtype)
    return y if bias is None else y + bias.astype(y.dtype)


def conv_transpose2d(
    x: Array, weight: Array, bias: Array | None = None, *, stride: Sizes, padding: Padding, output_size: Sizes
) -> Array:
    """`conv_transpose` for `x` of shape `(N, H, W, C)`: each phase of the output is a convolution at stride 1."""
    channels, outputs, *window = weight.shape
    rows, columns = (-(-k // s) for k, s in zip(window, stride))
    padded = jnp.pad(weight, [(0, 0), (0, 0), (0, rows * stride[0] - window[0]), (0, columns * stride[1] - window[1])])
    phases = padded.reshape(channels, outputs, rows, stride[0], columns, stride[1])[:, :, ::-1, :, ::-1]
    phases = phases.transpose(3, 5, 1, 0, 2, 4).reshape(-1, channels, rows, columns)
    y = conv2d(x, phases, stride=(1, 1), padding=((rows - 1,) * 2, (columns - 1,) * 2), dilation=(1, 1))
    lines = lax.optimization_barrier(y).reshape(*y.shape[:3], stride[0], -1).swapaxes(2, 3)
    y = lax.optimization_barrier(lines).reshape(len(x), y.shape[1] * stride[0], -1, outputs)
    pads = resolve_padding(padding, output_size, tuple(window), stride)
    crop = [(-before, size + before - whole, 0) for (before, _), size, whole in zip(pads, output_size, y.shape[1:])]
    y = lax.pad(y, jnp.zeros((), y.dtype), [(0, 0, 0), *crop, (0, 0, 0)])
    return y if bias is None else y + bias.astype(y.dtype)


def _unbiased(x: Array, weight: Array, stride: Sizes, pads: Pads, dilation: Sizes, groups: int) -> Array:
    outputs, inputs, window = weight.shape[0], weight.shape[1], weight.shape[2:]
    sizes = count_windows("Conv2D", x.shape[1:3], dilated(window, dilation), stride, pads)
    area, taps_of = (
        math.prod(window),
        functools.partial(taps, window=window, stride=stride, pads=pads, dilation=dilation),
    )
    if (window, stride, groups) == ((3, 3), (1, 1), 1) and x.dtype == jnp.float32:
        images, part = len(x) * math.prod(dilation), tuple(-(-size // gap) for size, gap in zip(sizes, dilation))
        cost, tile = min((relative_cost(m, images, part, inputs, outputs), m) for m in (2, 4))
        cost *= images * math.prod(part) / (len(x) * math.prod(sizes))
        # With few channels it only ties on the forward pass, but gains on the backward pass if there is enough to do.
        is_large = math.prod(sizes) >= (256 if len(x) > 1 else 4096)
        if cost < 0.85 or (cost < 2.1 and min(inputs, outputs) >= 16 and is_large):
            if dilation == (1, 1):
                return winograd(x, weight, pads, tile)
            return _by_phases(x, weight, pads, dilation, sizes, tile)
    if area <= _MAX_TAPS and inputs == 1 and outputs == groups:
        per_tap = jnp.unstack(lax.optimization_barrier(weight.reshape(outputs, area).T))
        return functools.reduce(jnp.add, map(jnp.multiply, taps_of(_padded(x, pads), pads=_NO_PADS), per_tap))
    if area > _MAX_TAPS and sizes[1] * _WIDE_WINDOW <= window[1] and (dilation[1], groups) == (1, 1):
        return _by_columns(x, weight, stride, pads, dilation, sizes[1])
    patch_bytes = len(x) * math.prod(sizes) * area * x.shape[-1] * x.itemsize
    if area == 1 or (area <= _MAX_TAPS and patch_bytes <= _MAX_PATCH_BYTES):
        fold = _fold(inputs, outputs, window[1])
        if fold > 1 and sizes[1] <= fold * _MAX_RUNS and (stride, dilation, groups) == ((1, 1), (1, 1), 1):
            return _by_rows(x, weight, pads, sizes, fold)
        if area <= 4 or groups > 1 or (inputs > 4 and (stride != (1, 1) or math.prod(sizes) <= 256)):
            is_plain = (stride, dilation, groups) == ((1, 1), (1, 1), 1) and area > _MAX_FUSED_TAPS
            return _by_patches(_window_rows(x, window, pads) if is_plain else taps_of(x), weight, groups)
    channels_last = weight.transpose(0, 2, 3, 1)
    return conv(x, channels_last, stride=stride, padding=pads, dilation=dilation, groups=groups, channels_last=True)


def _fold(inputs: int, outputs: int, width: int) -> int:
    """How many neighbouring outputs to compute in one row of a matrix product, so that the row fills the vectors."""
    return min(4, _VECTOR_ROW // outputs) if width > 1 and inputs <= _VECTOR_ROW // 4 else 1


def _by_rows(x: Array, weight: Array, pads: Pads, sizes: Sizes, fold: int) -> Array:
    """For few channels: a run of `fold` outputs is one product of the input rows under it with a banded matrix."""
    (outputs, channels, height, width), runs = weight.shape, -(-sizes[1] // fold)
    span, end = fold + width - 1, runs * fold + width - 1 - x.shape[2] - pads[1][0]
    lines = jnp.pad(x, ((0, 0), pads[0], (pads[1][0], end), (0, 0)))
    lines = lax.optimization_barrier(lines.reshape(*lines.shape[:2], -1))
    starts = range(0, runs * fold * channels, fold * channels)
    pieces = lax.optimization_barrier(jnp.stack([lines[:, :, start : start + span * channels] for start in starts], 2))
    patches = jnp.concatenate([pieces[:, row : row + sizes[0]] for row in range(height)], -1)
    band = np.arange(span)[:, None, None] == np.arange(fold)[:, None] + np.arange(width)
    banded = jnp.einsum("srj,ocij->roisc", band.astype(weight.dtype), weight).reshape(fold * outputs, -1)
    y = rows_dot(gradient_barrier(patches).reshape(-1, banded.shape[1]), lax.optimization_barrier(banded))
    return y.reshape(len(x), sizes[0], -1, outputs)[:, :, : sizes[1]]


def _by_columns(x: Array, weight: Array, stride: Sizes, pads: Pads, dilation: Sizes, columns: int) -> Array:
    """For a window about as wide as the input, as over word vectors: its width becomes channels."""
    outputs, _, height, width = weight.shape
    padded = jnp.pad(x, ((0, 0), (0, 0), pads[1], (0, 0)))
    starts = range(0, columns * stride[1], stride[1])
    strips = jnp.stack([padded[:, :, start : start + width].reshape(*x.shape[:2], -1) for start in starts], 2)
    filters = weight.transpose(0, 3, 1, 2).reshape(outputs, -1, height, 1)
    return _unbiased(strips, filters, (stride[0], 1), (pads[0], (0, 0)), (dilation[0], 1), 1)


def _by_phases(x: Array, weight: Array, pads: Pads, dilation: Sizes, sizes: Sizes, tile: int) -> Array:
    """A dilated 3x3 window sees every few pixels; each such subset of them is an image of its own."""
    (down, across), (rows, columns) = dilation, (-(-size // gap) for size, gap in zip(sizes, dilation))
    ends = (rows + 2) * down - x.shape[1] - pads[0][0], (columns + 2) * across - x.shape[2] - pads[1][0]
    padded = jnp.pad(x, ((0, 0), (pads[0][0], ends[0]), (pads[1][0], ends[1]), (0, 0)))
    phases = padded.reshape(len(x), rows + 2, down, columns + 2, across, -1).transpose(0, 2, 4, 1, 3, 5)
    phases = lax.optimization_barrier(phases.reshape(-1, *phases.shape[3:]))
    y = gradient_barrier(winograd(phases, weight, _NO_PADS, tile))
    y = y.reshape(len(x), down, across, rows, columns, -1).transpose(0, 3, 1, 4, 2, 5)
    return lax.optimization_barrier(y.reshape(len(x), rows * down, columns * across, -1)[:, : sizes[0], : sizes[1]])


def _window_rows(x: Array, window: Sizes, pads: Pads) -> list[Array]:
    """Like `taps` at stride 1, but with the taps of each row of the window already joined."""
    lines = lax.optimization_barrier(jnp.concatenate(taps(_padded(x, pads), (1, window[1]), (1, 1), _NO_PADS), -1))
    return taps(lines, (window[0], 1), (1, 1), _NO_PADS)


def _padded(x: Array, pads: Pads) -> Array:
    # Without the barrier XLA may compute the layers before this one again for every tap.
    return lax.optimization_barrier(jnp.pad(x, ((0, 0), *pads, (0, 0))))


def _by_patches(found: list[Array], weight: Array, groups: int) -> Array:
    positions, outputs = found[0].shape[:3], len(weight)
    filters = lax.optimization_barrier(weight.transpose(0, 2, 3, 1).reshape(groups, outputs // groups, -1))
    if groups == 1:
        patches = gradient_barrier(jnp.concatenate(found, -1))
        return rows_dot(patches.reshape(-1, patches.shape[-1]), filters[0]).reshape(*positions, outputs)
    patches = jnp.concatenate([tap.reshape(*positions, groups, -1) for tap in found], -1)
    y = rows_dot(patches.reshape(-1, groups, patches.shape[-1]).swapaxes(0, 1), filters)
    return y.swapaxes(0, 1).reshape(*positions, outputs)
