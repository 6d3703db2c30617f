"""Convolution and its transpose, in any number of dimensions."""

import jax.numpy as jnp
from jax import Array, lax

from msjax.ops._floats import require_same_dtype
from msjax.ops.dense import bias_add
from msjax.ops.windows import Padding, Sizes, count_windows, dilated, resolve_padding, spatial_sizes


def conv(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    *,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes,
    groups: int = 1,
    channels_last: bool = False,
) -> Array:
    """Cross-correlate `x` of shape `(N, C, *spatial)` with `weight` of shape `(out, C / groups, *window)`.

    The length of `stride` gives the rank. `channels_last` moves the channel axis of `x`, `weight` and the result to
    the end. The batch axis may be absent, and a 1-D weight may have MindSpore's shape `(out, C / groups, 1, k)`.
    """
    rank = len(stride)
    op = f"Conv{rank}D"
    require_same_dtype(op, x, weight)
    sizes = spatial_sizes(op, x.shape, rank, channels_last)
    weight = _weight_of_rank(op, weight, rank)
    batch = x if x.ndim == rank + 2 else x[None]
    axis = rank + 1 if channels_last else 1
    if batch.shape[axis] != weight.shape[axis] * groups:
        raise RuntimeError(
            f"For '{op}', the input must have {weight.shape[axis] * groups} channels, but got shape {x.shape}."
        )
    extent = dilated(weight.shape[1:-1] if channels_last else weight.shape[2:], dilation)
    pads = resolve_padding(padding, sizes, extent, stride)
    count_windows(op, sizes, extent, stride, pads)
    layout = (0, axis, *(i for i in range(1, rank + 2) if i != axis))
    y = lax.conv_general_dilated(
        batch,
        weight,
        stride,
        pads,
        rhs_dilation=dilation,
        dimension_numbers=lax.ConvDimensionNumbers(layout, layout, layout),
        feature_group_count=groups,
        precision=lax.Precision.DEFAULT,  # TF32 on a GPU, as in MindSpore
    )
    if bias is not None:
        y = bias_add(y, bias, axis=axis)
    return y if x.ndim == rank + 2 else y[0]


def conv_transpose(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    *,
    stride: Sizes,
    padding: Padding,
    dilation: Sizes,
    groups: int = 1,
    output_padding: Sizes | None = None,
    output_size: Sizes | None = None,
) -> Array:
    """The gradient of `conv` with respect to its input; `weight` has shape `(C, out / groups, *window)`.

    Without `output_size`, "same" gives `size * stride`, "valid" adds the window's overhang to that, and explicit
    padding gives `(size - 1) * stride + window - padding + output_padding`.
    """
    rank = len(stride)
    op = f"Conv{rank}DTranspose"
    require_same_dtype(op, x, weight)
    sizes = spatial_sizes(op, x.shape, rank)
    weight = _weight_of_rank(op, weight, rank)
    batch = x if x.ndim == rank + 2 else x[None]
    channels, per_group, *window = weight.shape
    if batch.shape[1] != channels:
        raise ValueError(f"For '{op}', the input must have {channels} channels, but got shape {x.shape}.")
    extent = dilated(window, dilation)
    if output_size is None:
        output_size = _transposed_size(sizes, extent, stride, padding, output_padding or (0,) * rank)
    pads = resolve_padding(padding, output_size, extent, stride)
    if output_padding is None and count_windows(op, output_size, extent, stride, pads) != sizes:
        raise ValueError(f"For '{op}', convolving an output of size {output_size} does not give the input's {sizes}.")
    swapped = weight.reshape(groups, channels // groups, per_group, *window).swapaxes(1, 2)
    y = lax.conv_general_dilated(
        batch,
        jnp.flip(swapped.reshape(groups * per_group, channels // groups, *window), range(2, rank + 2)),
        (1,) * rank,
        [
            (k - 1 - before, out + before - (n - 1) * s - 1)
            for n, out, k, s, (before, _) in zip(sizes, output_size, extent, stride, pads)
        ],
        lhs_dilation=stride,
        rhs_dilation=dilation,
        feature_group_count=groups,
        precision=lax.Precision.DEFAULT,  # TF32 on a GPU, as in MindSpore
    )
    if bias is not None:
        y = bias_add(y, bias)
    return y if x.ndim == rank + 2 else y[0]


def _transposed_size(sizes: Sizes, extent: Sizes, stride: Sizes, padding: Padding, extra: Sizes) -> Sizes:
    if isinstance(padding, str):
        return tuple(n * s + (max(k - s, 0) if padding == "valid" else 0) for n, k, s in zip(sizes, extent, stride))
    return tuple((n - 1) * s + k - sum(pad) + e for n, k, s, pad, e in zip(sizes, extent, stride, padding, extra))


def _weight_of_rank(op: str, weight: Array, rank: int) -> Array:
    if rank == 1 and weight.ndim == 4:
        return weight.squeeze(2)
    if weight.ndim != rank + 2:
        raise ValueError(f"For '{op}', the weight must have {rank + 2} dimensions, but got shape {weight.shape}.")
    return weight
