"""Convolutions."""

from mindspore._checks import check_int
from mindspore._ops.base import Tensor, dispatch
from mindspore._ops.nn.arguments import Ints, Options, sizes, window_padding
from msjax.ops import conv as kernels

__all__ = ["conv1d", "conv2d", "conv3d", "conv_transpose2d", "conv3d_transpose"]


def conv_options(
    owner: str, rank: int, stride: Ints, pad_mode: str, padding: Ints, dilation: Ints, groups: int
) -> Options:
    """The checked options of the `conv` and `conv_transpose` kernels."""
    return {
        "stride": sizes(owner, "stride", stride, rank),
        "padding": window_padding(owner, pad_mode, padding, rank),
        "dilation": sizes(owner, "dilation", dilation, rank),
        "groups": check_int(owner, "group", groups, 1),
    }


def transposed_options(owner: str, options: Options, output_padding: Ints) -> Options:
    """`options` with a checked `output_padding`."""
    extra = sizes(owner, "output_padding", output_padding, len(options["stride"]), 0)
    if any(extra) and isinstance(options["padding"], str):
        raise ValueError(f"For '{owner}', 'output_padding' must be 0 unless 'pad_mode' is 'pad', but got {extra}.")
    if any(e >= max(s, d) for e, s, d in zip(extra, options["stride"], options["dilation"])):
        raise ValueError(f"For '{owner}', 'output_padding' must be below the stride or the dilation, but got {extra}.")
    return {**options, "output_padding": extra}


def conv1d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    pad_mode: str = "valid",
    padding: Ints = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """Convolve `(N, C, L)` with a weight of shape `(out, C / groups, k)`."""
    options = conv_options("conv1d", 1, stride, pad_mode, padding, dilation, groups)
    return dispatch(kernels.conv, input, weight, bias, **options)


def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    pad_mode: str = "valid",
    padding: Ints = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """Convolve `(N, C, H, W)` with a weight of shape `(out, C / groups, kh, kw)`."""
    options = conv_options("conv2d", 2, stride, pad_mode, padding, dilation, groups)
    return dispatch(kernels.conv, input, weight, bias, **options)


def conv3d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    pad_mode: str = "valid",
    padding: Ints = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Tensor:
    """Convolve `(N, C, D, H, W)` with a weight of shape `(out, C / groups, kd, kh, kw)`."""
    options = conv_options("conv3d", 3, stride, pad_mode, padding, dilation, groups)
    return dispatch(kernels.conv, input, weight, bias, **options)


def conv_transpose2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Ints = 1,
    padding: Ints = 0,
    output_padding: Ints = 0,
    groups: int = 1,
    dilation: Ints = 1,
) -> Tensor:
    """Transposed convolution of `(N, C, H, W)` with a weight of shape `(C, out / groups, kh, kw)`."""
    options = conv_options("conv_transpose2d", 2, stride, "pad", padding, dilation, groups)
    options = transposed_options("conv_transpose2d", options, output_padding)
    return dispatch(kernels.conv_transpose, input, weight, bias, **options)


def conv3d_transpose(
    inputs: Tensor,
    weight: Tensor,
    pad_mode: str = "valid",
    padding: Ints = 0,
    stride: Ints = 1,
    dilation: Ints = 1,
    group: int = 1,
    output_padding: Ints = 0,
) -> Tensor:
    """Transposed convolution of `(N, C, D, H, W)` with a weight of shape `(C, out / group, kd, kh, kw)`."""
    options = conv_options("conv3d_transpose", 3, stride, pad_mode, padding, dilation, group)
    options = transposed_options("conv3d_transpose", options, output_padding)
    return dispatch(kernels.conv_transpose, inputs, weight, None, **options)
