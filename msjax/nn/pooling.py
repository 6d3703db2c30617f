"""Pooling of `(N, C, *spatial)`, or `(N, *spatial, C)` with `channels_last`. The stride defaults to 1."""

import math
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from msjax.nn._base import Ints, Tuned, per_axis, window_padding
from msjax.ops import cpu
from msjax.ops.pooling import avg_pool, max_pool


class _Pool(Tuned):
    _rank: int

    def __init__(
        self, kernel_size: Ints, stride: Ints, pad_mode: str, padding: Ints, ceil_mode: bool, channels_last: bool
    ) -> None:
        super().__init__()
        self.kernel_size = per_axis("kernel_size", kernel_size, self._rank)
        self.stride = per_axis("stride", stride, self._rank)
        self.padding = window_padding(pad_mode, padding, self._rank)
        self.ceil_mode, self.channels_last = ceil_mode, channels_last

    def _options(self) -> dict[str, Any]:
        return {"window": self.kernel_size, "stride": self.stride, "padding": self.padding}


class _MaxPool(_Pool):
    def __init__(
        self, kernel_size: Ints = 1, stride: Ints = 1, pad_mode: str = "valid", padding: Ints = 0,
        *, dilation: Ints = 1, ceil_mode: bool = False, channels_last: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(kernel_size, stride, pad_mode, padding, ceil_mode, channels_last)
        self.dilation = per_axis("dilation", dilation, self._rank)

    def __call__(self, x: ArrayLike) -> Array:
        x, last = jnp.asarray(x), self.channels_last
        regular = self.dilation == (1, 1) and not self.ceil_mode and math.prod(self.kernel_size) <= cpu.MAX_POOL_TAPS
        if regular and x.ndim == 4 and jnp.issubdtype(x.dtype, jnp.floating) and self._uses_cpu_kernel(x):
            y = cpu.max_pool2d(x if last else x.transpose(0, 2, 3, 1), **self._options())
            return y if last else y.transpose(0, 3, 1, 2)
        return max_pool(x, dilation=self.dilation, ceil_mode=self.ceil_mode, channels_last=last, **self._options())


class _AvgPool(_Pool):
    def __init__(
        self, kernel_size: Ints = 1, stride: Ints = 1, pad_mode: str = "valid", padding: Ints = 0,
        *, ceil_mode: bool = False, count_include_pad: bool = True, divisor_override: int | None = None,
        channels_last: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(kernel_size, stride, pad_mode, padding, ceil_mode, channels_last)
        # In one and two dimensions "same" never counts its padding.
        self.count_padding = count_include_pad and (pad_mode == "pad" or self._rank == 3)
        self.divisor = divisor_override

    def __call__(self, x: ArrayLike) -> Array:
        return avg_pool(
            jnp.asarray(x), ceil_mode=self.ceil_mode, count_padding=self.count_padding, divisor=self.divisor,
            channels_last=self.channels_last, **self._options(),
        )  # fmt: skip


class MaxPool1d(_MaxPool):
    """The maximum of each window of `(N, C, L)`."""

    _rank = 1


class MaxPool2d(_MaxPool):
    """The maximum of each window of `(N, C, H, W)`."""

    _rank = 2


class MaxPool3d(_MaxPool):
    """The maximum of each window of `(N, C, D, H, W)`."""

    _rank = 3


class AvgPool1d(_AvgPool):
    """The mean of each window of `(N, C, L)`."""

    _rank = 1


class AvgPool2d(_AvgPool):
    """The mean of each window of `(N, C, H, W)`."""

    _rank = 2


class AvgPool3d(_AvgPool):
    """The mean of each window of `(N, C, D, H, W)`."""

    _rank = 3
