"""Resizing to a regular grid, one axis at a time."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from msjax.ops._floats import require_floating, widen
from msjax.ops._mixing import mix
from msjax.ops.windows import Sizes, spatial_sizes


def resize(
    x: Array,
    *,
    size: Sizes,
    mode: str,
    align_corners: bool = False,
    half_pixel: bool = False,
    scales: tuple[float, ...] | None = None,
    channels_last: bool = False,
) -> Array:
    """Resize the spatial axes with mode "nearest", "linear", "cubic" (PyTorch's) or "tabled_cubic" (TensorFlow's).

    Output `i` reads position `i r`, or `(i + 1/2) r - 1/2` with `half_pixel`. `r` is `1 / scale` if given, else the
    ratio of the sizes; `align_corners` makes it map the first and last elements onto each other.
    """
    sizes = spatial_sizes("Resize", x.shape, len(size), channels_last)
    if mode != "nearest":
        require_floating("Resize", x)
    y = x if mode == "nearest" else widen(x)
    for i, (n, m) in enumerate(zip(sizes, size)):
        axis = x.ndim - channels_last - len(size) + i
        ratio = (n - 1) / max(m - 1, 1) if align_corners else 1 / scales[i] if scales else n / m
        # Positions are rounded in float32, as in MindSpore, where that decides which neighbour is the nearest.
        centres = (np.arange(m, dtype=np.float32) + np.float32(half_pixel / 2)) * np.float32(ratio)
        if mode == "nearest":
            y = _pick(y, np.floor(centres + align_corners / 2).astype(np.int32).clip(0, n - 1), axis)
            continue
        positions = centres.astype(np.float64) - half_pixel / 2
        below = np.floor(positions)
        fraction = positions - below
        if mode == "linear":
            offsets, weights = np.arange(2), np.stack([1 - fraction, fraction], 1)
        elif mode == "cubic":
            offsets, weights = np.arange(-1, 3), np.stack(cubic_weights(fraction), 1)
        else:
            tabled = np.rint(fraction * 1024) / 1024
            offsets, weights = np.arange(-1, 3), np.stack(cubic_weights(tabled, -0.5 if half_pixel else -0.75), 1)
            if half_pixel:
                weights *= (below[:, None] + offsets >= 0) & (below[:, None] + offsets < n)
                weights /= weights.sum(1, keepdims=True)
        y = mix(y, (below[:, None] + offsets).astype(np.int32).clip(0, n - 1), weights, axis)
    return y.astype(x.dtype)


def cubic_weights(fraction: Array | np.ndarray, a: float = -0.75) -> Sequence:
    """Keys' weights of the four neighbours of a point that lies `fraction` past the second."""
    near = [((a + 2) * t - (a + 3)) * t * t + 1 for t in (fraction, 1 - fraction)]
    far = [((t - 5) * t + 8) * t * a - 4 * a for t in (fraction + 1, 2 - fraction)]
    return far[0], near[0], near[1], far[1]


def resize_area(images: Array, *, size: Sizes, align_corners: bool) -> Array:
    """Resize `(N, H, W, C)` to float32; each output averages the inputs that it covers, by covered area."""
    y = images.astype(jnp.float32)
    for axis, m in enumerate(size, 1):
        n = images.shape[axis]
        ratio = (n - 1) / (m - 1) if align_corners and m > 1 else n / m
        starts = np.arange(m)[:, None] * ratio
        cells = np.floor(starts) + np.arange(int(ratio) + 2)
        covered = (np.minimum(cells + 1, starts + ratio) - np.maximum(cells, starts)).clip(0)
        y = mix(y, cells.astype(np.int32).clip(0, n - 1), covered / ratio, axis)
    return y


def scale_and_translate(
    images: Array, scale: Array, translation: Array, *, size: Sizes, method: str, antialias: bool
) -> Array:
    """Resample `(N, H, W, C)` to float32 so that input position `p` lands at `p scale + translation`."""
    shape = (len(images), *size, images.shape[3])
    return jax.image.scale_and_translate(
        images.astype(jnp.float32), shape, (1, 2), scale, translation, method, antialias
    )


def _pick(x: Array, indices: np.ndarray, axis: int) -> Array:
    repeats = len(indices) // x.shape[axis]
    if np.array_equal(indices, np.arange(x.shape[axis]).repeat(repeats)):
        return jnp.repeat(x, repeats, axis)
    return jnp.take(x, indices, axis, mode="clip")
