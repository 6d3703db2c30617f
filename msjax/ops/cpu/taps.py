"""The elements under each position of a sliding window, as slices that XLA copies and differentiates cheaply."""

from __future__ import annotations

import itertools
import math
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from msjax.ops.windows import Pads, Sizes, count_windows, dilated


def taps(x: Array, window: Sizes, stride: Sizes, pads: Pads, dilation: Sizes = (1, 1), *, fill: Any = 0) -> list[Array]:
    """One array per window position, in row order, for `x` of shape `(N, H, W, C)`."""
    sizes, extent = x.shape[1:3], dilated(window, dilation)
    counts = count_windows("Conv2D", sizes, extent, stride, pads)
    lengths = [count + (k - 1) // s for count, k, s in zip(counts, extent, stride)]
    padding = [(0, 0, 0)] * x.ndim
    padding[1:3] = [(p, length * s - n - p, 0) for (p, _), length, s, n in zip(pads, lengths, stride, sizes)]
    # Split into phases first: the gradient of a strided slice is an interior pad, which is slow.
    padded = lax.pad(x, jnp.asarray(fill, x.dtype), padding)
    phases = [_phases(rows, stride[1], 2) for rows in _phases(padded, stride[0], 1)]
    found = []
    for i, j in itertools.product(*(range(0, k, d) for k, d in zip(extent, dilation))):
        (top, row_phase), (left, column_phase) = divmod(i, stride[0]), divmod(j, stride[1])
        rows, columns = slice(top, top + counts[0]), slice(left, left + counts[1])
        found.append(phases[row_phase][column_phase][:, rows, columns])
    return found


def _phases(x: Array, stride: int, axis: int) -> list[Array]:
    """`x[i::stride]` along `axis`, for each `i`."""
    if stride == 1:
        return [x]
    before, after = x.shape[:axis], x.shape[axis + 1 :]
    rows = gradient_barrier(x.reshape(-1, stride * math.prod(after)))
    return [
        gradient_barrier(gradient_barrier(part).reshape(*before, -1, *after)) for part in jnp.split(rows, stride, 1)
    ]


@jax.custom_vjp
def gradient_barrier(x: Array) -> Array:
    """`x`, whose gradient is stored rather than fused: XLA's CPU loops slow down when they span a change of shape."""
    return x


gradient_barrier.defvjp(lambda x: (x, None), lambda _, gradient: (lax.optimization_barrier(gradient),))
