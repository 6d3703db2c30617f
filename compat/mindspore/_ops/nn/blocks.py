"""Moving values between the spatial axes and the channel axis."""

from typing import Any

from mindspore._checks import check_int
from mindspore._ops.base import Tensor, dispatch, to_python
from mindspore._ops.nn.arguments import Ints, Options, check_rank, pairs, sizes
from msjax.ops import patches as kernels

__all__ = ["unfold", "fold", "col2im", "pixel_shuffle", "pixel_unshuffle", "channel_shuffle"]


def block_options(owner: str, kernel_size: Ints, dilation: Ints, padding: Ints, stride: Ints) -> Options:
    return {
        "window": sizes(owner, "kernel_size", kernel_size, 2),
        "stride": sizes(owner, "stride", stride, 2),
        "padding": pairs(owner, padding, 2),
        "dilation": sizes(owner, "dilation", dilation, 2),
    }


def unfold(input: Tensor, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1) -> Tensor:
    """The windows of `(N, C, H, W)` as the columns of `(N, C * kh * kw, windows)`."""
    return dispatch(kernels.unfold, input, **block_options("unfold", kernel_size, dilation, padding, stride))


def fold(
    input: Tensor, output_size: Any, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1
) -> Tensor:
    """Add the columns of `(N, C * kh * kw, windows)` back into their windows of an image of `output_size`."""
    check_rank("fold", input.shape, 2, 3)
    size = sizes("fold", "output_size", to_python(output_size), 2)
    return dispatch(kernels.fold, input, size=size, **block_options("fold", kernel_size, dilation, padding, stride))


def col2im(
    input_x: Tensor, output_size: Any, kernel_size: Ints, dilation: Ints, padding_value: Ints, stride: Ints
) -> Tensor:
    """`fold` for columns of shape `(N, C, kh * kw, windows)`."""
    check_rank("col2im", input_x.shape, 4)
    columns = input_x.reshape(input_x.shape[0], -1, input_x.shape[3])
    return fold(columns, output_size, kernel_size, dilation, padding_value, stride)


def pixel_shuffle(input: Tensor, upscale_factor: int) -> Tensor:
    """`(..., C r², H, W)` to `(..., C, H r, W r)`."""
    factor = check_int("pixel_shuffle", "upscale_factor", upscale_factor, 1)
    return dispatch(kernels.pixel_shuffle, input, factor=factor)


def pixel_unshuffle(input: Tensor, downscale_factor: int) -> Tensor:
    """`(..., C, H r, W r)` to `(..., C r², H, W)`."""
    factor = check_int("pixel_unshuffle", "downscale_factor", downscale_factor, 1)
    return dispatch(kernels.pixel_unshuffle, input, factor=factor)


def channel_shuffle(x: Tensor, groups: int) -> Tensor:
    """Interleave `groups` groups of adjacent channels."""
    return dispatch(kernels.channel_shuffle, x, groups=check_int("channel_shuffle", "groups", groups, 1))
