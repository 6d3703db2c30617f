"""Convolution layers with PyTorch's signatures and weight shapes."""

import math
from collections.abc import Sequence
from typing import Any

from mindspore import _dtype as mstype
from mindspore._checks import check_choice, check_int
from mindspore._ops.base import dispatch
from mindspore._ops.nn.arguments import Ints, sizes
from mindspore._ops.nn.conv import conv_options, transposed_options
from mindspore._ops.nn.pads import KERNEL_MODES
from mindspore.common.tensor import Tensor
from mindspore.mint.nn.functional import mode_and_padding
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import bias_or_default, new_parameter, weight_or_default
from msjax.ops import conv as kernels
from msjax.ops.padding import pad
from msjax.ops.windows import dilated, resolve_padding

__all__ = ["Conv1d", "Conv2d", "Conv3d", "ConvTranspose2d"]


class _Conv(Cell):
    _rank: int
    _transposed = False

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Ints | str = 0,
        dilation: Ints = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        dtype: Any = None,
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.in_channels = check_int(name, "in_channels", in_channels, 1)
        self.out_channels = check_int(name, "out_channels", out_channels, 1)
        self.kernel_size = sizes(name, "kernel_size", kernel_size, self._rank)
        self._options = conv_options(name, self._rank, stride, *mode_and_padding(padding), dilation, groups)
        self.stride, self.dilation = self._options["stride"], self._options["dilation"]
        self.padding, self.groups = padding, groups
        self.padding_mode = check_choice(
            name, "padding_mode", padding_mode, ("zeros", "reflect", "replicate", "circular")
        )
        if in_channels % groups or out_channels % groups:
            raise ValueError(f"For '{name}', {groups} groups must divide {in_channels} and {out_channels} channels.")
        if padding == "same" and max(self.stride) > 1:
            raise ValueError(f"For '{name}', padding 'same' needs a stride of 1, but got {stride}.")
        first, second = (in_channels, out_channels) if self._transposed else (out_channels, in_channels)
        shape, dtype = (first, second // groups, *self.kernel_size), dtype or mstype.float32
        self.weight = new_parameter(name, "weight", weight_or_default(None), shape, dtype)
        self.bias = None
        if bias:
            self.bias = new_parameter(name, "bias", bias_or_default(None, math.prod(shape[1:])), (out_channels,), dtype)

    def construct(self, input: Tensor) -> Tensor:
        if self.padding_mode == "zeros":
            return dispatch(kernels.conv, input, self.weight, self.bias, **self._options)
        extent = dilated(self.kernel_size, self.dilation)
        widths = resolve_padding(self._options["padding"], input.shape[-self._rank :], extent, self.stride)
        padded = dispatch(pad, input, widths=widths, mode=KERNEL_MODES[self.padding_mode])
        return dispatch(kernels.conv, padded, self.weight, self.bias, **{**self._options, "padding": "valid"})

    def extend_repr(self) -> str:
        return (
            f"input_channels={self.in_channels}, output_channels={self.out_channels}, kernel_size={self.kernel_size}, "
            f"stride={self.stride}, padding={self.padding}, dilation={self.dilation}, groups={self.groups}, "
            f"bias={self.bias is not None}"
        )


class Conv1d(_Conv):
    """Convolve `(N, C, L)`."""

    _rank = 1


class Conv2d(_Conv):
    """Convolve `(N, C, H, W)`."""

    _rank = 2


class Conv3d(_Conv):
    """Convolve `(N, C, D, H, W)`."""

    _rank = 3


class ConvTranspose2d(_Conv):
    """Transposed convolution of `(N, C, H, W)`; a call's `output_size` takes the place of `output_padding`."""

    _rank, _transposed = 2, True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        padding: Ints = 0,
        output_padding: Ints = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Ints = 1,
        padding_mode: str = "zeros",
        dtype: Any = None,
    ) -> None:
        check_choice("ConvTranspose2d", "padding_mode", padding_mode, ("zeros",))
        super().__init__(
            in_channels, out_channels, kernel_size, stride, padding, dilation, groups, bias, "zeros", dtype
        )
        self._options = transposed_options("ConvTranspose2d", self._options, output_padding)
        self.output_padding = self._options["output_padding"]

    def construct(self, input: Tensor, output_size: Sequence[int] | None = None) -> Tensor:
        options = self._options
        if output_size is not None:
            options = {**options, "output_padding": None, "output_size": tuple(output_size[-2:])}
        return dispatch(kernels.conv_transpose, input, self.weight, self.bias, **options)
