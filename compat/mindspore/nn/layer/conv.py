"""Convolution layers. `pad_mode` is "same", "valid" or "pad", and only "pad" takes a `padding`."""

import math
from typing import Any

from mindspore import _dtype as mstype
from mindspore import ops
from mindspore._checks import check_bool, check_choice, check_int
from mindspore._old_arguments import old_order
from mindspore._ops.base import dispatch
from mindspore._ops.nn.arguments import Ints, sizes
from mindspore._ops.nn.conv import conv_options, transposed_options
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import bias_or_default, new_parameter, weight_or_default
from msjax.ops import conv as kernels

__all__ = ["Conv1d", "Conv2d", "Conv3d", "Conv1dTranspose", "Conv2dTranspose", "Conv3dTranspose"]


class _Conv(Cell):
    """The parameters and attributes of a convolution, whose rank is the length of `kernel_size`."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: tuple[int, ...],
        stride: Ints,
        pad_mode: str,
        padding: Ints,
        dilation: Ints,
        group: int,
        has_bias: bool,
        weight_init: Any,
        bias_init: Any,
        data_format: str = "NCHW",
        transposed: bool = False,
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.in_channels = check_int(name, "in_channels", in_channels, 1)
        self.out_channels = check_int(name, "out_channels", out_channels, 1)
        self._options = conv_options(name, len(kernel_size), stride, pad_mode, padding, dilation, group)
        if in_channels % group or out_channels % group:
            raise ValueError(
                f"For '{name}', 'group' must divide {in_channels} and {out_channels} channels, but got {group}."
            )
        self.kernel_size, self.stride, self.dilation = kernel_size, self._options["stride"], self._options["dilation"]
        self.pad_mode, self.padding, self.group = pad_mode, padding, group
        self.format = self.data_format = check_choice(name, "data_format", data_format, ("NCHW", "NHWC", "NCDHW"))
        self.has_bias = check_bool(name, "has_bias", has_bias)
        if transposed:
            shape = (in_channels, out_channels // group, *kernel_size)
        elif data_format == "NHWC":
            shape = (out_channels, *kernel_size, in_channels // group)
        else:
            shape = (out_channels, in_channels // group, *kernel_size)
        self.weight_init = weight_or_default(weight_init)
        self.weight = new_parameter(name, "weight", self.weight_init, shape, dtype)
        self.bias_init, self.bias = bias_init, None
        if has_bias:
            self.bias_init = bias_or_default(bias_init, math.prod(shape[1:]))
            self.bias = new_parameter(name, "bias", self.bias_init, (out_channels,), dtype)
        self.bias_add = ops.BiasAdd(data_format)

    def extend_repr(self) -> str:
        return (
            f"input_channels={self.in_channels}, output_channels={self.out_channels}, kernel_size={self.kernel_size}, "
            f"stride={self.stride}, pad_mode={self.pad_mode}, padding={self.padding}, dilation={self.dilation}, "
            f"group={self.group}, has_bias={self.has_bias}, weight_init={self.weight_init}, "
            f"bias_init={self.bias_init}, format={self.format}"
        )


class _Conv1d(_Conv):
    """MindSpore keeps a 1-D convolution's weight and attributes as those of a 2-D one of height 1."""

    _transposed = False

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: int,
        stride: int = 1,
        pad_mode: str = "same",
        padding: int = 0,
        dilation: int = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        dtype: Any = mstype.float32,
    ) -> None:
        window = (1, check_int(type(self).__name__, "kernel_size", kernel_size, 1))
        if isinstance(weight_init, Tensor) and weight_init.ndim == 3:
            weight_init = Tensor(weight_init.asnumpy()[:, :, None], weight_init.dtype)
        super().__init__(
            in_channels, out_channels, window, (1, stride), pad_mode, (0, 0, padding, padding), (1, dilation), group,
            has_bias, weight_init, bias_init, "NCHW", self._transposed, dtype,
        )  # fmt: skip
        self._options = conv_options(self.cls_name, 1, stride, pad_mode, padding, dilation, group)
        if not self._transposed:  # subclasses call it
            self.conv2d = ops.Conv2D(out_channels, window, 1, pad_mode, self.padding, self.stride, self.dilation, group)


class Conv1d(_Conv1d):
    """Convolve `(N, C, L)`; the weight has shape `(out, in / group, 1, k)`."""

    def construct(self, x: Tensor) -> Tensor:
        return dispatch(kernels.conv, x, self.weight, self.bias if self.has_bias else None, **self._options)


class Conv1dTranspose(_Conv1d):
    """Transposed convolution of `(N, C, L)`; the weight has shape `(in, out / group, 1, k)`."""

    _transposed = True

    def construct(self, x: Tensor) -> Tensor:
        return dispatch(kernels.conv_transpose, x, self.weight, self.bias if self.has_bias else None, **self._options)


class Conv2d(_Conv):
    """Convolve `(N, C, H, W)`; the weight has shape `(out, in / group, kh, kw)`."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        pad_mode: str = "same",
        padding: Ints = 0,
        dilation: Ints = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        data_format: str = "NCHW",
        dtype: Any = mstype.float32,
    ) -> None:
        window = sizes("Conv2d", "kernel_size", kernel_size, 2)
        super().__init__(
            in_channels, out_channels, window, stride, pad_mode, padding, dilation, group, has_bias, weight_init,
            bias_init, data_format, False, dtype,
        )  # fmt: skip
        self.conv2d = ops.Conv2D(out_channels, window, 1, pad_mode, padding, stride, dilation, group, data_format)

    def construct(self, x: Tensor) -> Tensor:
        if self.has_bias:
            return self.conv2d(x, self.weight, self.bias)
        return self.conv2d(x, self.weight)


class Conv3d(_Conv):
    """Convolve `(N, C, D, H, W)`; the weight has shape `(out, in / group, kd, kh, kw)`."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        pad_mode: str = "same",
        padding: Ints = 0,
        dilation: Ints = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        data_format: str = "NCDHW",
        dtype: Any = mstype.float32,
    ) -> None:
        window = sizes("Conv3d", "kernel_size", kernel_size, 3)
        super().__init__(
            in_channels, out_channels, window, stride, pad_mode, padding, dilation, group, has_bias, weight_init,
            bias_init, data_format, False, dtype,
        )  # fmt: skip
        self.conv3d = ops.Conv3D(out_channels, window, 1, pad_mode, padding, stride, dilation, group, data_format)

    def construct(self, x: Tensor) -> Tensor:
        return self.conv3d(x, self.weight, self.bias if self.has_bias else None)


class Conv2dTranspose(_Conv):
    """Transposed convolution of `(N, C, H, W)`; the weight has shape `(in, out / group, kh, kw)`.

    `output_padding` appends rows and columns of zeros, where `mint.nn.ConvTranspose2d` computes them.
    """

    @old_order(7, "dilation", "group", "has_bias", "weight_init", "bias_init")
    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        pad_mode: str = "same",
        padding: Ints = 0,
        output_padding: Ints = 0,
        dilation: Ints = 1,
        group: int = 1,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        dtype: Any = mstype.float32,
    ) -> None:
        window = sizes("Conv2dTranspose", "kernel_size", kernel_size, 2)
        super().__init__(
            in_channels, out_channels, window, stride, pad_mode, padding, dilation, group, has_bias, weight_init,
            bias_init, "NCHW", True, dtype,
        )  # fmt: skip
        self.output_padding = output_padding
        rows, columns = transposed_options("Conv2dTranspose", self._options, output_padding)["output_padding"]
        self._appended = (0, columns, 0, rows) if rows or columns else None
        self.conv2d_transpose = ops.Conv2DTranspose(
            in_channels, window, pad_mode, padding, stride=stride, dilation=dilation, group=group
        )

    def construct(self, x: Tensor) -> Tensor:
        y = dispatch(kernels.conv_transpose, x, self.weight, self.bias if self.has_bias else None, **self._options)
        return y if self._appended is None else ops.pad(y, self._appended)


class Conv3dTranspose(_Conv):
    """Transposed convolution of `(N, C, D, H, W)`; the weight has shape `(in, out / group, kd, kh, kw)`."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Ints,
        stride: Ints = 1,
        pad_mode: str = "same",
        padding: Ints = 0,
        dilation: Ints = 1,
        group: int = 1,
        output_padding: Ints = 0,
        has_bias: bool = False,
        weight_init: Any = None,
        bias_init: Any = None,
        data_format: str = "NCDHW",
        dtype: Any = mstype.float32,
    ) -> None:
        window = sizes("Conv3dTranspose", "kernel_size", kernel_size, 3)
        super().__init__(
            in_channels, out_channels, window, stride, pad_mode, padding, dilation, group, has_bias, weight_init,
            bias_init, data_format, True, dtype,
        )  # fmt: skip
        self.output_padding = output_padding
        self.conv3d_transpose = ops.Conv3DTranspose(
            in_channels,
            out_channels,
            window,
            1,
            pad_mode,
            padding,
            stride,
            dilation,
            group,
            output_padding,
            data_format,
        )

    def construct(self, x: Tensor) -> Tensor:
        return self.conv3d_transpose(x, self.weight, self.bias if self.has_bias else None)
