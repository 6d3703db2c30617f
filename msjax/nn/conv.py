"""Convolutions. `pad_mode` is "same", "valid" or "pad", and only "pad" takes a `padding`."""

import functools
import math
from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array
from jax.nn.initializers import Initializer
from jax.typing import ArrayLike, DTypeLike

from msjax.nn._base import Ints, Tuned, floating, new_param, per_axis, value_as, window_padding
from msjax.ops import cpu
from msjax.ops.conv import conv, conv_transpose


class _Filters(Tuned):
    """The parameters and geometry of a convolution or its transpose.

    `channels_last` moves the channel axis of inputs and results to the end. The weight keeps its shape, so one
    checkpoint serves both layouts.
    """

    _rank: int
    _transposed = False

    def __init__(
        self, in_channels: int, out_channels: int, kernel_size: Ints, stride: Ints = 1, pad_mode: str = "same",
        padding: Ints = 0, *, dilation: Ints = 1, group: int = 1, has_bias: bool = False,
        weight_init: Initializer | None = None, bias_init: Initializer | None = None, channels_last: bool = False,
        dtype: DTypeLike = jnp.float32, rngs: nnx.Rngs,
    ) -> None:  # fmt: skip
        super().__init__()
        if group < 1 or in_channels % group or out_channels % group:
            raise ValueError(f"'group' must divide {in_channels} and {out_channels} channels, but got {group}.")
        self.kernel_size = per_axis("kernel_size", kernel_size, self._rank)
        self.stride, self.dilation = per_axis("stride", stride, self._rank), per_axis("dilation", dilation, self._rank)
        self.padding = window_padding(pad_mode, padding, self._rank)
        self.group, self.channels_last = group, channels_last
        whole, grouped = (in_channels, out_channels) if self._transposed else (out_channels, in_channels)
        # MindSpore stores a 1-D window as a 2-D one of height 1.
        shape = (whole, grouped // group, *(1,) * (self._rank == 1), *self.kernel_size)
        self.weight = new_param(weight_init, shape, math.prod(shape[1:]), dtype, rngs)
        self.bias = new_param(bias_init, (out_channels,), math.prod(shape[1:]), dtype, rngs) if has_bias else None

    def _options(self) -> dict[str, Any]:
        return {"stride": self.stride, "padding": self.padding, "dilation": self.dilation, "groups": self.group}


class Conv(_Filters):
    """The base of the three convolutions."""

    def __call__(self, x: ArrayLike) -> Array:
        return self._linear(floating(self, x))

    def _linear(self, x: Array) -> Array:
        weight, bias = value_as(self.weight, x), value_as(self.bias, x)
        if self._rank == 2 and x.ndim == 4 and self._uses_cpu_kernel(x):
            images = x if self.channels_last else x.transpose(0, 2, 3, 1)
            if images.shape[-1] == weight.shape[1] * self.group:  # else the plain kernel reports it
                y = cpu.conv2d(images, weight, bias, **self._options())
                return y if self.channels_last else y.transpose(0, 3, 1, 2)
        weight = weight.reshape(*weight.shape[:2], *self.kernel_size)
        weight = jnp.moveaxis(weight, 1, -1) if self.channels_last else weight
        return conv(x, weight, bias, channels_last=self.channels_last, **self._options())


class Conv1d(Conv):
    """Convolve `(N, C, L)`; `weight` has shape `(out, in / group, 1, k)`."""

    _rank = 1


class Conv2d(Conv):
    """Convolve `(N, C, H, W)`; `weight` has shape `(out, in / group, kh, kw)`."""

    _rank = 2


class Conv3d(Conv):
    """Convolve `(N, C, D, H, W)`; `weight` has shape `(out, in / group, kd, kh, kw)`."""

    _rank = 3


class _ConvTranspose(_Filters):
    _transposed = True

    def __init__(self, *args: Any, output_padding: Ints = 0, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.output_padding = extra = per_axis("output_padding", output_padding, self._rank, 0)
        if any(extra) and isinstance(self.padding, str):
            raise ValueError(f"'output_padding' needs pad_mode='pad', but got {self.padding!r}.")
        if any(e >= max(s, d) for e, s, d in zip(extra, self.stride, self.dilation)):
            raise ValueError(f"'output_padding' must be below the stride or the dilation, but got {extra}.")

    def __call__(self, x: ArrayLike) -> Array:
        x, axis = floating(self, x), -self._rank - 1
        y = self._spread(jnp.moveaxis(x, -1, axis) if self.channels_last else x, self.output_padding)
        return jnp.moveaxis(y, axis, -1) if self.channels_last else y

    def _spread(self, x: Array, extra: tuple[int, ...]) -> Array:
        weight, bias = value_as(self.weight, x), value_as(self.bias, x)
        return conv_transpose(x, weight, bias, output_padding=extra, **self._options())


class Conv1dTranspose(_ConvTranspose):
    """Transposed convolution of `(N, C, L)`; `weight` has shape `(in, out / group, 1, k)`."""

    _rank = 1


class Conv2dTranspose(_ConvTranspose):
    """Transposed convolution of `(N, C, H, W)`; `weight` has shape `(in, out / group, kh, kw)`.

    As in MindSpore, `output_padding` appends zeros here, and computed values in the other ranks.
    """

    _rank = 2

    def _spread(self, x: Array, extra: tuple[int, ...]) -> Array:
        plain = functools.partial(super()._spread, extra=(0, 0))
        if x.ndim == 4 and (self.dilation, self.group) == ((1, 1), 1) and self._uses_cpu_kernel(x):
            sizes = jax.eval_shape(plain, x).shape[2:]
            operands = x.transpose(0, 2, 3, 1), value_as(self.weight, x), value_as(self.bias, x)
            y = cpu.conv_transpose2d(*operands, stride=self.stride, padding=self.padding, output_size=sizes)
            y = y.transpose(0, 3, 1, 2)
        else:
            y = plain(x)
        return jnp.pad(y, [(0, 0)] * (x.ndim - 2) + [(0, size) for size in extra])


class Conv3dTranspose(_ConvTranspose):
    """Transposed convolution of `(N, C, D, H, W)`; `weight` has shape `(in, out / group, kd, kh, kw)`."""

    _rank = 3
