"""Moving values between the spatial axes and the channel axis."""

import functools
import math
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from msjax.ops.indexed_pooling import lowest
from msjax.ops.windows import Padding, Sizes, count_windows, dilated, resolve_padding, spatial_sizes


def patches(x: Array, *, window: Sizes, stride: Sizes, padding: Padding, dilation: Sizes) -> Array:
    """The windows of `(..., C, *spatial)`, as `(..., C, elements of a window, *windows)`."""
    rank = len(window)
    sizes, extent = spatial_sizes("Unfold", x.shape, rank), dilated(window, dilation)
    pads = resolve_padding(padding, sizes, extent, stride)
    counts = count_windows("Unfold", sizes, extent, stride, pads)
    lead = x.ndim - rank
    padded = lax.pad(x, jnp.zeros((), x.dtype), [(0, 0, 0)] * lead + [(*pair, 0) for pair in pads])
    for axis, (k, d, s, count) in enumerate(zip(window, dilation, stride, counts)):
        shifts = [lax.slice_in_dim(padded, i * d, i * d + (count - 1) * s + 1, s, axis - rank) for i in range(k)]
        padded = jnp.stack(shifts, lead + axis)
    return padded.reshape(*x.shape[:lead], math.prod(window), *counts)


def unfold(x: Array, *, window: Sizes, stride: Sizes, padding: Padding, dilation: Sizes) -> Array:
    """The windows of `(..., C, H, W)` as the columns of `(..., C * kh * kw, windows)`."""
    found = patches(x, window=window, stride=stride, padding=padding, dilation=dilation)
    return found.reshape(*x.shape[:-3], math.prod(found.shape[-4:-2]), math.prod(found.shape[-2:]))


def fold(columns: Array, *, size: Sizes, window: Sizes, stride: Sizes, padding: Padding, dilation: Sizes) -> Array:
    """The transpose of `unfold`: add each column back into its window of an image of `size`."""
    shape = (*columns.shape[:-2], columns.shape[-2] // math.prod(window), *size)
    image = jax.ShapeDtypeStruct(shape, columns.dtype)
    forward = functools.partial(unfold, window=window, stride=stride, padding=padding, dilation=dilation)
    if jax.eval_shape(forward, image).shape != columns.shape:
        raise ValueError(f"For 'Fold', shape {columns.shape} does not hold the {window} windows of a {size} image.")
    return jax.linear_transpose(forward, image)(columns)[0]


def patches_to_channels(x: Array, *, window: Sizes, stride: Sizes, padding: Padding, dilation: Sizes) -> Array:
    """The windows of `(N, C, *spatial)` as `(N, elements of a window * C, *windows)`."""
    found = patches(x, window=window, stride=stride, padding=padding, dilation=dilation)
    return found.swapaxes(1, 2).reshape(len(x), -1, *found.shape[3:])


def grey_dilation(x: Array, weight: Array, *, stride: Sizes, padding: Padding, dilation: Sizes) -> Array:
    """The maximum of `window + weight` for each channel; `weight` has shape `(C, kh, kw)`."""
    options: dict[str, Any] = {"window": weight.shape[1:], "stride": stride, "padding": padding, "dilation": dilation}
    sums = patches(x, **options) + weight.reshape(len(weight), -1, 1, 1)
    sums = jnp.where(patches(jnp.ones((1, *x.shape[2:]), bool), **options), sums, lowest(x.dtype))
    return jnp.take_along_axis(sums, sums.argmax(2, keepdims=True), 2)[:, :, 0]


def pixel_shuffle(x: Array, *, factor: int) -> Array:
    """`(..., C r², H, W)` to `(..., C, H r, W r)`."""
    if x.ndim < 3 or x.shape[-3] % factor**2:
        raise ValueError(f"For 'pixel_shuffle', {factor}² must divide axis -3, but got shape {x.shape}.")
    *lead, channels, height, width = x.shape
    blocks = x.reshape(*lead, channels // factor**2, factor, factor, height, width)
    return jnp.einsum("...ijhw->...hiwj", blocks).reshape(*blocks.shape[:-4], height * factor, width * factor)


def pixel_unshuffle(x: Array, *, factor: int) -> Array:
    """The inverse of `pixel_shuffle`."""
    if x.ndim < 3 or x.shape[-2] % factor or x.shape[-1] % factor:
        raise ValueError(f"For 'pixel_unshuffle', {factor} must divide the last two axes, but got shape {x.shape}.")
    *lead, channels, height, width = x.shape
    blocks = x.reshape(*lead, channels, height // factor, factor, width // factor, factor)
    shape = (*lead, channels * factor**2, height // factor, width // factor)
    return jnp.einsum("...hiwj->...ijhw", blocks).reshape(shape)


def channel_shuffle(x: Array, *, groups: int) -> Array:
    """Interleave `groups` groups of adjacent channels."""
    if x.ndim < 3 or x.shape[1] % groups:
        raise ValueError(f"For 'channel_shuffle', {groups} groups must divide axis 1, but got shape {x.shape}.")
    return x.reshape(len(x), groups, x.shape[1] // groups, *x.shape[2:]).swapaxes(1, 2).reshape(x.shape)
