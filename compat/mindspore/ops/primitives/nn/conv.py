"""Convolution operators."""

from typing import Any

from mindspore._checks import check_choice, check_int
from mindspore._ops.base import Tensor, dispatch, to_python
from mindspore._ops.nn.arguments import Ints, check_rank, is_channels_last, pairs, sizes
from mindspore._ops.nn.conv import conv_options, transposed_options
from mindspore.ops.primitive import Primitive
from msjax.ops import conv as kernels

__all__ = ["Conv2D", "Conv3D", "Conv2DBackpropInput", "Conv2DTranspose", "Conv3DTranspose", "DepthwiseConv2dNative"]


class _Convolution(Primitive):
    """Keeps the attributes under MindSpore's names, and the kernel's options."""

    def __init__(
        self,
        rank: int,
        out_channel: int,
        kernel_size: Ints,
        pad_mode: str,
        pad: Ints,
        stride: Ints,
        dilation: Ints,
        group: int,
        data_format: str,
    ) -> None:
        super().__init__()
        self._options = conv_options(self.name, rank, stride, pad_mode, pad, dilation, group)
        self._channels_last = is_channels_last(self.name, data_format, rank)
        self.out_channel = check_int(self.name, "out_channel", out_channel, 1)
        self.kernel_size = sizes(self.name, "kernel_size", kernel_size, rank)
        self.pad_mode = pad_mode.lower()
        self.pad = pad
        self.stride = (1, 1, *self._options["stride"])
        self.dilation = (1, 1, *self._options["dilation"])
        self.group = group
        self.format = self.data_format = data_format


class _ForwardConvolution(_Convolution):
    def __call__(self, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        y = dispatch(kernels.conv, x, weight, bias, channels_last=self._channels_last, **self._options)
        shape = weight.shape
        if x.ndim != len(shape):
            check_rank(self.name, x.shape, len(self.stride))
        if shape[0] != self.out_channel or (shape[1:-1] if self._channels_last else shape[2:]) != self.kernel_size:
            raise RuntimeError(
                f"For '{self.name}', the weight must hold {self.out_channel} filters of size {self.kernel_size}, "
                f"but got shape {shape}."
            )
        return y


class Conv2D(_ForwardConvolution):
    """`conv2d` with its options fixed."""

    def __init__(
        self,
        out_channel: int,
        kernel_size: Ints,
        mode: int = 1,
        pad_mode: str = "valid",
        pad: Ints = 0,
        stride: Ints = 1,
        dilation: Ints = 1,
        group: int = 1,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(2, out_channel, kernel_size, pad_mode, pad, stride, dilation, group, data_format)
        self.mode = check_choice("Conv2D", "mode", mode, (1,))


class Conv3D(_ForwardConvolution):
    """`conv3d` with its options fixed."""

    def __init__(
        self,
        out_channel: int,
        kernel_size: Ints,
        mode: int = 1,
        pad_mode: str = "valid",
        pad: Ints = 0,
        stride: Ints = 1,
        dilation: Ints = 1,
        group: int = 1,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__(3, out_channel, kernel_size, pad_mode, pad, stride, dilation, group, data_format)
        self.mode = check_choice("Conv3D", "mode", mode, (1,))


class Conv2DBackpropInput(_Convolution):
    """The gradient of `Conv2D` with respect to an input of shape `input_size`."""

    def __init__(
        self,
        out_channel: int,
        kernel_size: Ints,
        pad_mode: str = "valid",
        pad: Ints = 0,
        pad_list: Ints | None = None,
        mode: int = 1,
        stride: Ints = 1,
        dilation: Ints = 1,
        group: int = 1,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(2, out_channel, kernel_size, pad_mode, pad, stride, dilation, group, data_format)
        self.mode = check_choice(self.name, "mode", mode, (1,))
        self.pad_list = pad_list
        if pad_list:
            self._options["padding"] = pairs(self.name, pad_list, 2)

    def __call__(self, dout: Tensor, weight: Tensor, input_size: Any) -> Tensor:
        shape = to_python(input_size)
        if not self._channels_last:
            return dispatch(kernels.conv_transpose, dout, weight, None, output_size=shape[2:], **self._options)
        dout, weight = dout.transpose(0, 3, 1, 2), weight.transpose(0, 3, 1, 2)
        y = dispatch(kernels.conv_transpose, dout, weight, None, output_size=shape[1:3], **self._options)
        return y.transpose(0, 2, 3, 1)


class Conv2DTranspose(Conv2DBackpropInput):
    """Transposed convolution to a result of shape `input_size`."""


class Conv3DTranspose(_Convolution):
    """`conv3d_transpose` with its options fixed."""

    def __init__(
        self,
        in_channel: int,
        out_channel: int,
        kernel_size: Ints,
        mode: int = 1,
        pad_mode: str = "valid",
        pad: Ints = 0,
        stride: Ints = 1,
        dilation: Ints = 1,
        group: int = 1,
        output_padding: Ints = 0,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__(3, out_channel, kernel_size, pad_mode, pad, stride, dilation, group, data_format)
        check_choice(self.name, "data_format", data_format, ("NCDHW",))
        self._options = transposed_options(self.name, self._options, output_padding)
        self.mode = check_choice(self.name, "mode", mode, (1,))
        self.in_channel = check_int(self.name, "in_channel", in_channel, 1)
        self.output_padding = output_padding

    def __call__(self, dout: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
        return dispatch(kernels.conv_transpose, dout, weight, bias, **self._options)


class DepthwiseConv2dNative(_Convolution):
    """Convolve each channel on its own, with a weight of shape `(channel_multiplier, C, kh, kw)`."""

    def __init__(
        self,
        channel_multiplier: int,
        kernel_size: Ints,
        mode: int = 3,
        pad_mode: str = "valid",
        pad: Ints = 0,
        stride: Ints = 1,
        dilation: Ints = 1,
        group: int = 1,
    ) -> None:
        super().__init__(2, channel_multiplier, kernel_size, pad_mode, pad, stride, dilation, group, "NCHW")
        self.mode = check_choice(self.name, "mode", mode, (3,))
        self.channel_multiplier = channel_multiplier

    def __call__(self, x: Tensor, weight: Tensor) -> Tensor:
        filters = weight.transpose(1, 0, 2, 3).reshape(-1, 1, *weight.shape[2:])
        return dispatch(kernels.conv, x, filters, None, **{**self._options, "groups": x.shape[1]})
