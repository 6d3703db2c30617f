"""Max and average pooling over regular windows, in any number of dimensions.

Inputs have shape `(N, C, *spatial)`, or `(N, *spatial, C)` with `channels_last`; the batch axis may be absent.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from msjax.ops._floats import only_nans, require_floating, widen
from msjax.ops._mixing import mix
from msjax.ops.indexed_pooling import adaptive_cells, lowest, max_pool_with_indices
from msjax.ops.windows import Padding, Pads, Sizes, count_windows, pool_padding, spatial_sizes


def max_pool(
    x: Array,
    *,
    window: Sizes,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes | None = None,
    ceil_mode: bool = False,
    channels_last: bool = False,
) -> Array:
    """The maximum of each window; of equal elements the first gets the gradient."""
    if dilation is not None and max(dilation) > 1:
        # JAX cannot differentiate a dilated reduce_window.
        axis = -len(window) - 1
        y, _ = max_pool_with_indices(
            jnp.moveaxis(x, -1, axis) if channels_last else x,
            window=window,
            stride=stride,
            padding=padding,
            dilation=dilation,
            ceil_mode=ceil_mode,
        )
        return jnp.moveaxis(y, axis, -1) if channels_last else y
    sizes = spatial_sizes("MaxPool", x.shape, len(window), channels_last)
    pads = pool_padding("MaxPool", padding, sizes, window, stride)
    counts = count_windows("MaxPool", sizes, window, stride, pads, ceil_mode)
    covering = _covering(pads, sizes, window, stride, counts)
    y = _reduce_windows(x, lowest(x.dtype), lax.max, window, stride, covering, channels_last)
    if tuple(window) == tuple(stride) and jnp.issubdtype(x.dtype, jnp.floating):
        # XLA's CPU backend takes windows that tile the input for a reduction.
        y += _reduce_windows(only_nans(x), np.zeros((), x.dtype), lax.add, window, stride, covering, channels_last)
    return y


def avg_pool(
    x: Array,
    *,
    window: Sizes,
    stride: Sizes,
    padding: Padding,
    ceil_mode: bool = False,
    count_padding: bool = False,
    divisor: int | None = None,
    channels_last: bool = False,
) -> Array:
    """The sum of each window over `divisor`, or over its number of elements, padding included if `count_padding`."""
    require_floating("AvgPool", x)
    sizes = spatial_sizes("AvgPool", x.shape, len(window), channels_last)
    pads = pool_padding("AvgPool", padding, sizes, window, stride)
    counts = count_windows("AvgPool", sizes, window, stride, pads, ceil_mode)
    wide = widen(x)
    covering = _covering(pads, sizes, window, stride, counts)
    sums = _reduce_windows(wide, np.zeros((), wide.dtype), lax.add, window, stride, covering, channels_last)
    if divisor:
        return (sums / divisor).astype(x.dtype)
    lengths = []
    for n, k, s, count, (before, after) in zip(sizes, window, stride, counts, pads):
        starts = np.arange(count) * s - before
        low, high = (-before, n + after) if count_padding else (0, n)
        lengths.append(np.minimum(starts + k, high) - np.maximum(starts, low))
    elements = functools.reduce(np.multiply.outer, lengths).astype(wide.dtype)
    if (elements == math.prod(window)).all():
        return (sums / math.prod(window)).astype(x.dtype)
    return (sums / (elements[..., None] if channels_last else elements)).astype(x.dtype)


def lp_pool(x: Array, *, power: float, window: Sizes, stride: Sizes, ceil_mode: bool) -> Array:
    """The `power`-norm of each window, without taking absolute values."""
    means = avg_pool(widen(x) ** power, window=window, stride=stride, padding="valid", ceil_mode=ceil_mode)
    return ((means * math.prod(window)) ** (1 / power)).astype(x.dtype)


def adaptive_avg_pool(x: Array, *, size: tuple[int | None, ...], channels_last: bool = False) -> Array:
    """Average the spatial axes down to `size` (None keeps one); cell `i` spans `⌊i n / m⌋` to `⌈(i+1) n / m⌉`."""
    require_floating("AdaptiveAvgPool", x)
    sizes = spatial_sizes("AdaptiveAvgPool", x.shape, len(size), channels_last)
    targets = [n if m is None else m for n, m in zip(sizes, size)]
    y, leading = widen(x), x.ndim - channels_last - len(size)
    if all(n % m == 0 for n, m in zip(sizes, targets)):
        cells = [part for n, m in zip(sizes, targets) for part in (m, n // m)]
        blocks = y.reshape(*x.shape[:leading], *cells, *x.shape[leading + len(size) :])
        return blocks.mean(range(leading + 1, leading + len(cells), 2)).astype(x.dtype)
    for axis, (n, m) in enumerate(zip(sizes, targets), leading):
        positions = adaptive_cells(n, m)
        inside = positions >= 0
        y = mix(y, positions.clip(0), inside / inside.sum(1, keepdims=True), axis)
    return y.astype(x.dtype)


def _covering(pads: Pads, sizes: Sizes, window: Sizes, stride: Sizes, counts: Sizes) -> Pads:
    """`pads`, grown at the end to hold the partial windows of ceil mode."""
    return tuple(
        (before, max(after, (count - 1) * s + k - n - before))
        for n, k, s, count, (before, after) in zip(sizes, window, stride, counts, pads)
    )


def _reduce_windows(
    x: Array, initial: Any, combine: Callable, window: Sizes, stride: Sizes, pads: Pads, channels_last: bool
) -> Array:
    def full(spatial: tuple, neutral: Any) -> tuple:
        return (neutral,) * (x.ndim - len(window) - channels_last) + spatial + (neutral,) * channels_last

    return lax.reduce_window(x, initial, combine, full(window, 1), full(stride, 1), full(pads, (0, 0)))
