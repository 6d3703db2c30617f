"""Operators on the patches, channels and colours of images."""

import math
from typing import Any

import jax.numpy as jnp

from mindspore._checks import check_choice, check_int
from mindspore._ops.base import Tensor, as_tensor, check_indices, dispatch
from mindspore._ops.nn import blocks as _ops
from mindspore._ops.nn.arguments import Ints, check_rank, sizes, window_padding
from mindspore.ops.primitive import Primitive
from msjax.ops import image as colours
from msjax.ops import patches

__all__ = [
    "Im2Col", "Col2Im", "ExtractImagePatches", "ExtractVolumePatches", "Dilation2D", "ChannelShuffle",
    "RGBToHSV", "HSVToRGB", "AdjustHue", "AdjustSaturation", "DataFormatDimMap", "DataFormatVecPermute",
]  # fmt: skip


class Im2Col(Primitive):
    """`unfold`, with a result of shape `(N, C, kh * kw, windows)`."""

    def __init__(self, ksizes: Ints, strides: Ints = 1, dilations: Ints = 1, pads: Ints = 0) -> None:
        super().__init__()
        self._options = _ops.block_options(self.name, ksizes, dilations, pads, strides)

    def __call__(self, x: Tensor) -> Tensor:
        check_rank(self.name, x.shape, 4)
        columns = dispatch(patches.unfold, x, **self._options)
        return columns.reshape(*x.shape[:2], math.prod(self._options["window"]), -1)


class Col2Im(Primitive):
    """`col2im` with its options fixed."""

    def __init__(self, kernel_size: Ints, dilation: Ints = 1, padding: Ints = 0, stride: Ints = 1) -> None:
        super().__init__()
        self.kernel_size, self.dilation, self.padding, self.stride = kernel_size, dilation, padding, stride

    def __call__(self, x: Tensor, output_size: Any) -> Tensor:
        return _ops.col2im(x, output_size, self.kernel_size, self.dilation, self.padding, self.stride)


class _Patches(Primitive):
    def __init__(self, rank: int, window: Ints, strides: Ints, rates: Ints, padding: str) -> None:
        super().__init__()
        self._options = {
            "window": sizes(self.name, "ksizes", window, rank),
            "stride": sizes(self.name, "strides", strides, rank),
            "dilation": sizes(self.name, "rates", rates, rank),
            "padding": window_padding(self.name, padding, 0, rank),
        }

    def __call__(self, input_x: Tensor) -> Tensor:
        check_rank(self.name, input_x.shape, len(self._options["window"]) + 2)
        return dispatch(patches.patches_to_channels, input_x, **self._options)


class ExtractImagePatches(_Patches):
    """The windows of `(N, C, H, W)` as `(N, kh * kw * C, rows, columns)`."""

    def __init__(self, ksizes: Ints, strides: Ints, rates: Ints, padding: str = "VALID") -> None:
        super().__init__(2, ksizes, strides, rates, padding)


class ExtractVolumePatches(_Patches):
    """The windows of `(N, C, D, H, W)` as `(N, kd * kh * kw * C, *windows)`."""

    def __init__(self, kernel_size: Ints, strides: Ints, padding: str) -> None:
        super().__init__(3, kernel_size, strides, 1, padding)


class Dilation2D(Primitive):
    """Grey-scale dilation of `(N, C, H, W)` by a filter of shape `(C, kh, kw)`."""

    def __init__(self, stride: Ints, dilation: Ints, pad_mode: str = "SAME", data_format: str = "NCHW") -> None:
        super().__init__()
        self.format = check_choice(self.name, "data_format", data_format, ("NCHW",))
        self._options = {
            "stride": sizes(self.name, "stride", stride, 2),
            "dilation": sizes(self.name, "dilation", dilation, 2),
            "padding": window_padding(self.name, pad_mode, 0, 2),
        }

    def __call__(self, x: Tensor, filter: Tensor) -> Tensor:
        check_rank(self.name, x.shape, 4)
        return dispatch(patches.grey_dilation, x, filter, **self._options)


class ChannelShuffle(Primitive):
    """`channel_shuffle` with `group` fixed."""

    def __init__(self, group: int) -> None:
        super().__init__()
        self.group = check_int(self.name, "group", group, 1)

    def __call__(self, x: Tensor) -> Tensor:
        return _ops.channel_shuffle(x, self.group)


class RGBToHSV(Primitive):
    """Convert the last axis to hue, as a fraction of a turn, saturation and value."""

    def __call__(self, images: Tensor) -> Tensor:
        return dispatch(colours.rgb_to_hsv, images)


class HSVToRGB(Primitive):
    """The inverse of `RGBToHSV`."""

    def __call__(self, x: Tensor) -> Tensor:
        return dispatch(colours.hsv_to_rgb, x)


class AdjustHue(Primitive):
    """Turn the hue of RGB images, channels last, by `delta` of a full turn."""

    def __call__(self, image: Tensor, delta: Tensor) -> Tensor:
        return dispatch(colours.adjust_hue, image, delta)


class AdjustSaturation(Primitive):
    """Multiply the saturation of RGB images, channels last, by `scale`."""

    def __call__(self, image: Tensor, scale: Tensor) -> Tensor:
        return dispatch(colours.adjust_saturation, image, scale)


class _FormatChange(Primitive):
    def __init__(self, src_format: str = "NHWC", dst_format: str = "NCHW") -> None:
        super().__init__()
        self.src_format = check_choice(self.name, "src_format", src_format, ("NHWC", "NCHW"))
        self.dst_format = check_choice(self.name, "dst_format", dst_format, ("NHWC", "NCHW"))


class DataFormatDimMap(_FormatChange):
    """For each axis number in `dst_format`, the same axis's number in `src_format`."""

    def __call__(self, input_x: Tensor) -> Tensor:
        check_indices(self.name, input_x, -4, 4, error=ValueError)
        places = as_tensor([self.src_format.index(axis) for axis in self.dst_format], input_x.dtype)
        return dispatch(jnp.take, places, input_x, mode="wrap")


class DataFormatVecPermute(_FormatChange):
    """Reorder four values or rows, one per axis, from `src_format` to `dst_format`."""

    def __call__(self, input_x: Tensor) -> Tensor:
        check_choice(self.name, "input_x.shape", input_x.shape, ((4,), (4, 2)))
        order = as_tensor([self.src_format.index(axis) for axis in self.dst_format])
        return dispatch(jnp.take, input_x, order, axis=0)
