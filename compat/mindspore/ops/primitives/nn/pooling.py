"""Pooling operators."""

from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_bool, check_choice, check_int
from mindspore._old_arguments import old_keywords
from mindspore._ops.base import Tensor, as_tensor, dispatch, host_rng
from mindspore._ops.nn import pooling as _ops
from mindspore._ops.nn.arguments import Ints, check_rank, is_channels_last, sizes
from mindspore.ops.primitive import Primitive
from msjax.ops import indexed_pooling
from msjax.ops import pooling as kernels

__all__ = [
    "MaxPool", "AvgPool", "MaxPool3D", "AvgPool3D", "MaxPoolWithArgmax", "MaxPoolWithArgmaxV2", "MaxPool3DWithArgmax",
    "AdaptiveAvgPool2D", "AdaptiveAvgPool3D", "AdaptiveMaxPool2D", "AdaptiveMaxPool3D", "MaxUnpool2D", "MaxUnpool3D",
    "FractionalMaxPool", "FractionalAvgPool", "FractionalMaxPoolWithFixedKsize", "FractionalMaxPool3DWithFixedKsize",
]  # fmt: skip


class _Pool(Primitive):
    """Keeps the attributes under MindSpore's names, and the kernel's options."""

    def __init__(
        self,
        rank: int,
        kernel_size: Ints,
        strides: Ints | None,
        pad_mode: str,
        pad: Ints,
        ceil_mode: bool,
        data_format: str,
    ) -> None:
        super().__init__()
        self._options = _ops.pool_options(self.name, rank, kernel_size, strides, pad_mode, pad, ceil_mode)
        self._channels_last = is_channels_last(self.name, data_format, rank)
        self.kernel_size = (1, 1, *self._options["window"])
        self.strides = (1, 1, *self._options["stride"])
        self.pad_mode = pad_mode.upper()
        self.ceil_mode = ceil_mode
        self.format = self.data_format = data_format


class _Pool2D(_Pool):
    @old_keywords(ksize="kernel_size", padding="pad_mode")
    def __init__(
        self, kernel_size: Ints = 1, strides: Ints = 1, pad_mode: str = "valid", data_format: str = "NCHW"
    ) -> None:
        super().__init__(2, kernel_size, strides, pad_mode, 0, False, data_format)
        check_choice(self.name, "pad_mode", self.pad_mode, ("VALID", "SAME"))


class MaxPool(_Pool2D):
    """The maximum of each window of an image."""

    def __call__(self, x: Tensor) -> Tensor:
        return dispatch(kernels.max_pool, x, channels_last=self._channels_last, **self._options)


class AvgPool(_Pool2D):
    """The mean of each window of an image, not counting padding."""

    def __call__(self, x: Tensor) -> Tensor:
        return dispatch(kernels.avg_pool, x, channels_last=self._channels_last, **self._options)


class MaxPoolWithArgmax(_Pool2D):
    """`MaxPool` on `(N, C, H, W)`, and each maximum's index in its flattened sample."""

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        check_choice(self.name, "data_format", self.format, ("NCHW",))
        return dispatch(indexed_pooling.max_pool_with_indices, x, across_channels=True, **self._options)


class MaxPool3D(_Pool):
    """The maximum of each window of a volume."""

    def __init__(
        self,
        kernel_size: Ints = 1,
        strides: Ints = 1,
        pad_mode: str = "VALID",
        pad_list: Ints = 0,
        ceil_mode: bool | None = None,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__(3, kernel_size, strides, pad_mode, pad_list, bool(ceil_mode), data_format)
        self.pad_list = pad_list

    def __call__(self, x: Tensor) -> Tensor:
        return dispatch(kernels.max_pool, x, channels_last=self._channels_last, **self._options)


class AvgPool3D(_Pool):
    """The mean of each window of a volume."""

    def __init__(
        self,
        kernel_size: Ints = 1,
        strides: Ints = 1,
        pad_mode: str = "valid",
        pad: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int = 0,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__(3, kernel_size, strides, pad_mode, pad, ceil_mode, data_format)
        self.pad = pad
        self.count_include_pad = check_bool(self.name, "count_include_pad", count_include_pad)
        self.divisor_override = check_int(self.name, "divisor_override", divisor_override, 0)
        self._options.update(count_padding=count_include_pad, divisor=divisor_override)

    def __call__(self, x: Tensor) -> Tensor:
        return dispatch(kernels.avg_pool, x, channels_last=self._channels_last, **self._options)


class _MaxPoolWithIndices(_Pool):
    def _configure(self, dilation: Ints, argmax_type: Any) -> None:
        self.dilation = sizes(self.name, "dilation", dilation, len(self.strides) - 2)
        self.argmax_type = check_choice(self.name, "argmax_type", argmax_type, (mstype.int32, mstype.int64))
        self._options.update(dilation=self.dilation, index_dtype=argmax_type.numpy)

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return dispatch(indexed_pooling.max_pool_with_indices, x, **self._options)


class MaxPoolWithArgmaxV2(_MaxPoolWithIndices):
    """`max_pool2d` with indices."""

    def __init__(
        self,
        kernel_size: Ints,
        strides: Ints | None = None,
        pads: Ints = 0,
        dilation: Ints = (1, 1),
        ceil_mode: bool = False,
        argmax_type: Any = mstype.int64,
    ) -> None:
        super().__init__(2, kernel_size, strides, "pad", pads, ceil_mode, "NCHW")
        self._configure(dilation, argmax_type)


class MaxPool3DWithArgmax(_MaxPoolWithIndices):
    """`max_pool3d` with indices."""

    def __init__(
        self,
        ksize: Ints,
        strides: Ints,
        pads: Ints,
        dilation: Ints = (1, 1, 1),
        ceil_mode: bool = False,
        data_format: str = "NCDHW",
        argmax_type: Any = mstype.int64,
    ) -> None:
        super().__init__(3, ksize, strides, "pad", pads, ceil_mode, data_format)
        check_choice(self.name, "data_format", data_format, ("NCDHW",))
        self._configure(dilation, argmax_type)


class _Adaptive(Primitive):
    _rank = 2

    def __init__(self, output_size: _ops.OutputSize) -> None:
        super().__init__()
        self.output_size = _ops.output_sizes(self.name, output_size, self._rank)


class AdaptiveAvgPool2D(_Adaptive):
    """`adaptive_avg_pool2d` with `output_size` fixed."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return dispatch(kernels.adaptive_avg_pool, input_x, size=self.output_size)


class AdaptiveAvgPool3D(AdaptiveAvgPool2D):
    """`adaptive_avg_pool3d` with `output_size` fixed."""

    _rank = 3


class AdaptiveMaxPool2D(_Adaptive):
    """`adaptive_max_pool2d` with indices and with `output_size` fixed."""

    def __call__(self, input: Tensor) -> tuple[Tensor, Tensor]:
        return _ops.adaptive_max_pool2d(input, self.output_size, True)


class AdaptiveMaxPool3D(Primitive):
    """`adaptive_max_pool3d` with indices."""

    def __call__(self, x: Tensor, output_size: Any) -> tuple[Tensor, Tensor]:
        return _ops.adaptive_max_pool3d(x, output_size, True)


class MaxUnpool2D(Primitive):
    """`max_unpool2d` with its options fixed; `strides=0` means `ksize`."""

    def __init__(
        self, ksize: Ints, strides: Ints = 0, pads: Ints = 0, output_shape: tuple = (), data_format: str = "NCHW"
    ) -> None:
        super().__init__()
        self.ksize, self.strides, self.pads, self.output_shape = ksize, strides, pads, output_shape
        self.format = check_choice(self.name, "data_format", data_format, ("NCHW", "NHWC", "NCDHW", "NDHWC"))

    def __call__(self, x: Tensor, argmax: Tensor) -> Tensor:
        rank = len(self.format) - 2
        if self.format[1] == "C":
            return _ops.max_unpool(rank, x, argmax, self.ksize, self.strides, self.pads, self.output_shape)
        x, argmax = x.movedim(-1, 1), argmax.movedim(-1, 1)
        y = _ops.max_unpool(rank, x, argmax, self.ksize, self.strides, self.pads, self.output_shape[1:-1])
        return y.movedim(1, -1)


class MaxUnpool3D(MaxUnpool2D):
    """`max_unpool3d` with its options fixed; `strides=0` means `ksize`."""

    def __init__(
        self, ksize: Ints, strides: Ints = 0, pads: Ints = 0, output_shape: tuple = (), data_format: str = "NCDHW"
    ) -> None:
        super().__init__(ksize, strides, pads, output_shape, data_format)


class FractionalMaxPool(Primitive):
    """Shrink `(N, H, W, C)` by `pooling_ratio` with randomly cut cells; also returns the row and column edges."""

    _average = False

    def __init__(
        self,
        pooling_ratio: list[float],
        pseudo_random: bool = False,
        overlapping: bool = False,
        deterministic: bool = False,
        seed: int = 0,
        seed2: int = 0,
    ) -> None:
        super().__init__()
        if len(pooling_ratio) != 4 or pooling_ratio[0] != 1 or pooling_ratio[3] != 1 or min(pooling_ratio) < 1:
            raise ValueError(f"For '{self.name}', 'pooling_ratio' must be [1, ≥1, ≥1, 1], but got {pooling_ratio}.")
        if (seed or seed2) and not deterministic:
            raise ValueError(f"For '{self.name}', 'seed' and 'seed2' need deterministic=True.")
        self.pooling_ratio, self.pseudo_random, self.overlapping = pooling_ratio, pseudo_random, overlapping
        self.deterministic, self.seed, self.seed2 = deterministic, seed, seed2

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        check_rank(self.name, x.shape, 4)
        rng = np.random.default_rng([self.seed, self.seed2]) if self.deterministic else host_rng()
        rows, columns = (
            indexed_pooling.random_edges(rng, n, int(n / ratio), self.pseudo_random)
            for n, ratio in zip(x.shape[1:3], self.pooling_ratio[1:3])
        )
        options = {"rows": rows, "columns": columns, "overlapping": self.overlapping, "average": self._average}
        return dispatch(indexed_pooling.pool_between, x, **options), as_tensor(rows), as_tensor(columns)


class FractionalAvgPool(FractionalMaxPool):
    """`FractionalMaxPool` with means for maxima."""

    _average = True


class FractionalMaxPoolWithFixedKsize(Primitive):
    """`fractional_max_pool2d` with indices, for given random samples."""

    def __init__(self, ksize: Ints, output_shape: Ints, data_format: str = "NCHW") -> None:
        super().__init__()
        self.ksize, self.output_shape = ksize, output_shape
        self.format = check_choice(self.name, "data_format", data_format, ("NCHW",))

    def __call__(self, input_x: Tensor, random_samples: Tensor) -> tuple[Tensor, Tensor]:
        return _ops.fractional_max_pool2d(input_x, self.ksize, self.output_shape, None, True, random_samples)


class FractionalMaxPool3DWithFixedKsize(Primitive):
    """`fractional_max_pool3d` with indices, for given random samples."""

    def __init__(self, ksize: Ints, output_shape: Ints, data_format: str = "NCDHW") -> None:
        super().__init__()
        self.ksize, self.output_shape = ksize, output_shape
        self.format = check_choice(self.name, "data_format", data_format, ("NCDHW", "NDHWC"))

    def __call__(self, x: Tensor, random_samples: Tensor) -> tuple[Tensor, Tensor]:
        if self.format == "NCDHW":
            return _ops.fractional_max_pool3d(x, self.ksize, self.output_shape, None, True, random_samples)
        y, at = _ops.fractional_max_pool3d(x.movedim(-1, -4), self.ksize, self.output_shape, None, True, random_samples)
        return y.movedim(-4, -1), at.movedim(-4, -1)
