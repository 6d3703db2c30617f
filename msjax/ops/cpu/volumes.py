"""3-D convolutions as 2-D ones, with depth in the batch and the window's depth in the channels.

These take `(N, C, D, H, W)`, as the plain kernels do.
"""

from __future__ import annotations

import jax.numpy as jnp
from jax import Array, lax

from msjax.ops.cpu.conv import conv2d, conv_transpose2d
from msjax.ops.cpu.taps import gradient_barrier, taps
from msjax.ops.windows import Padding, Sizes, dilated, resolve_padding


def conv3d(
    x: Array, weight: Array, bias: Array | None = None,
    *, stride: Sizes, padding: Padding, dilation: Sizes, groups: int = 1,
) -> Array:  # fmt: skip
    """See `conv`."""
    (batch, _, depth, height, width), (outputs, inputs, *window) = x.shape, weight.shape
    pads = resolve_padding(padding, x.shape[2:], dilated(window, dilation), stride)
    planes = lax.optimization_barrier(jnp.moveaxis(x, 1, -1)).reshape(batch, depth, height * width, -1)
    layers = taps(planes, (window[0], 1), (stride[0], 1), (pads[0], (0, 0)), (dilation[0], 1))
    stacks = jnp.concatenate([layer.reshape(-1, height, width, groups, inputs) for layer in layers], -1)
    stacks = lax.optimization_barrier(stacks.reshape(*stacks.shape[:3], -1))
    filters = weight.swapaxes(1, 2).reshape(outputs, -1, *window[1:])
    y = conv2d(stacks, filters, bias, stride=stride[1:], padding=pads[1:], dilation=dilation[1:], groups=groups)
    return _channels_first(y.reshape(batch, -1, *y.shape[1:]))


def conv_transpose3d(
    x: Array, weight: Array, bias: Array | None = None, *, stride: Sizes, padding: Padding, output_size: Sizes
) -> Array:
    """See `conv_transpose`. Each plane gives one for every layer of the window, and those are added where they fall."""
    (batch, channels, depth, height, width), (_, outputs, *window) = x.shape, weight.shape
    pads = resolve_padding(padding, output_size, tuple(window), stride)
    planes = lax.optimization_barrier(jnp.moveaxis(x, 1, -1)).reshape(-1, height, width, channels)
    filters = weight.swapaxes(1, 2).reshape(channels, -1, *window[1:])
    y = conv_transpose2d(planes, filters, stride=stride[1:], padding=pads[1:], output_size=output_size[1:])
    layers = jnp.unstack(lax.optimization_barrier(y).reshape(batch, depth, -1, window[0], outputs), axis=3)
    room = output_size[0] - (depth - 1) * stride[0] - 1
    placed = (
        lax.pad(layer, jnp.zeros((), y.dtype), [(0, 0, 0), (start, room - start, stride[0] - 1), (0, 0, 0), (0, 0, 0)])
        for start, layer in enumerate(layers, -pads[0][0])
    )
    y = sum(placed, jnp.zeros((), y.dtype) if bias is None else bias.astype(y.dtype))
    return _channels_first(y.reshape(batch, *output_size, outputs))


def _channels_first(y: Array) -> Array:
    return lax.optimization_barrier(jnp.moveaxis(gradient_barrier(lax.optimization_barrier(y)), -1, 1))
