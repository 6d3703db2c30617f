"""Pooling layers. The stride defaults to 1, not to the window's size."""

from typing import Any

import numpy as np

from mindspore import ops
from mindspore._checks import check_bool, check_int
from mindspore._old_arguments import old_order
from mindspore._ops.base import dispatch
from mindspore._ops.nn import pooling as _ops
from mindspore._ops.nn.arguments import Ints, is_channels_last, sizes
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from msjax.ops import pooling as kernels
from msjax.ops.indexed_pooling import max_pool_with_indices

__all__ = [
    "MaxPool1d", "MaxPool2d", "MaxPool3d", "AvgPool1d", "AvgPool2d", "AvgPool3d", "LPPool1d", "LPPool2d",
    "AdaptiveAvgPool1d", "AdaptiveAvgPool2d", "AdaptiveAvgPool3d",
    "AdaptiveMaxPool1d", "AdaptiveMaxPool2d", "AdaptiveMaxPool3d",
    "FractionalMaxPool2d", "FractionalMaxPool3d", "MaxUnpool1d", "MaxUnpool2d", "MaxUnpool3d",
]  # fmt: skip


class _PoolNd(Cell):
    _rank: int

    def __init__(self, kernel_size: Ints, stride: Ints, pad_mode: str, padding: Ints, ceil_mode: bool) -> None:
        super().__init__()
        self._options = _ops.pool_options(self.cls_name, self._rank, kernel_size, stride, pad_mode, padding, ceil_mode)
        self.kernel_size, self.stride, self.padding, self.ceil_mode = kernel_size, stride, padding, ceil_mode
        self.pad_mode = pad_mode.upper()

    def _set_format(self, data_format: str) -> None:
        self.format = data_format
        if is_channels_last(self.cls_name, data_format):
            if self.pad_mode == "PAD":
                raise ValueError(f"For '{self.cls_name}', 'pad_mode' must not be 'pad' when 'data_format' is 'NHWC'.")
            self._options["channels_last"] = True

    def extend_repr(self) -> str:
        return f"kernel_size={self.kernel_size}, stride={self.stride}, pad_mode={self.pad_mode}"


class _MaxPoolNd(_PoolNd):
    def __init__(
        self,
        kernel_size: Ints = 1,
        stride: Ints = 1,
        pad_mode: str = "valid",
        padding: Ints = 0,
        dilation: Ints = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, ceil_mode)
        self.dilation = dilation
        self.return_indices = check_bool(self.cls_name, "return_indices", return_indices)
        self._options["dilation"] = sizes(self.cls_name, "dilation", dilation, self._rank)
        if self.pad_mode != "PAD" and (max(self._options["dilation"]) > 1 or return_indices or ceil_mode):
            raise ValueError(
                f"For '{self.cls_name}', 'dilation', 'return_indices' and 'ceil_mode' need pad_mode='pad', "
                f"but got {pad_mode!r}."
            )

    def construct(self, x: Tensor) -> Any:
        if self.return_indices:
            return dispatch(max_pool_with_indices, x, index_dtype=np.int64, **self._options)
        return dispatch(kernels.max_pool, x, **self._options)


class MaxPool1d(_MaxPoolNd):
    """The maximum of each window of `(N, C, L)`."""

    _rank = 1


class MaxPool2d(_MaxPoolNd):
    """The maximum of each window of `(N, C, H, W)`."""

    _rank = 2

    @old_order(4, "data_format")
    def __init__(
        self,
        kernel_size: Ints = 1,
        stride: Ints = 1,
        pad_mode: str = "valid",
        padding: Ints = 0,
        dilation: Ints = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, dilation, return_indices, ceil_mode)
        self._set_format(data_format)


class MaxPool3d(_MaxPoolNd):
    """The maximum of each window of `(N, C, D, H, W)`."""

    _rank = 3


class _AvgPoolNd(_PoolNd):
    def __init__(
        self,
        kernel_size: Ints = 1,
        stride: Ints = 1,
        pad_mode: str = "valid",
        padding: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, ceil_mode)
        self.count_include_pad = check_bool(self.cls_name, "count_include_pad", count_include_pad)
        self.divisor_override = divisor_override
        if divisor_override is not None:
            self._options["divisor"] = check_int(self.cls_name, "divisor_override", divisor_override, 1)
        # In one and two dimensions "same" never counts its padding.
        self._options["count_padding"] = count_include_pad and (self.pad_mode == "PAD" or self._rank == 3)

    def construct(self, x: Tensor) -> Tensor:
        return dispatch(kernels.avg_pool, x, **self._options)


class AvgPool1d(_AvgPoolNd):
    """The mean of each window of `(N, C, L)`."""

    _rank = 1


class AvgPool2d(_AvgPoolNd):
    """The mean of each window of `(N, C, H, W)`."""

    _rank = 2

    @old_order(4, "data_format")
    def __init__(
        self,
        kernel_size: Ints = 1,
        stride: Ints = 1,
        pad_mode: str = "valid",
        padding: Ints = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        data_format: str = "NCHW",
    ) -> None:
        super().__init__(kernel_size, stride, pad_mode, padding, ceil_mode, count_include_pad, divisor_override)
        self._set_format(data_format)


class AvgPool3d(_AvgPoolNd):
    """The mean of each window of `(N, C, D, H, W)`."""

    _rank = 3


class _LPPool(Cell):
    def __init__(
        self, norm_type: float, kernel_size: Ints, stride: Ints | None = None, ceil_mode: bool = False
    ) -> None:
        super().__init__()
        self.norm_type, self.kernel_size, self.stride, self.ceil_mode = norm_type, kernel_size, stride, ceil_mode


class LPPool1d(_LPPool):
    """See `ops.lp_pool1d`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.lp_pool1d(x, self.norm_type, self.kernel_size, self.stride, self.ceil_mode)


class LPPool2d(_LPPool):
    """See `ops.lp_pool2d`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.lp_pool2d(x, self.norm_type, self.kernel_size, self.stride, self.ceil_mode)


class _AdaptiveAvgPool(Cell):
    _rank: int

    def __init__(self, output_size: _ops.OutputSize) -> None:
        super().__init__()
        self.output_size = output_size
        self._size = _ops.output_sizes(self.cls_name, output_size, self._rank)

    def construct(self, input: Tensor) -> Tensor:
        return dispatch(kernels.adaptive_avg_pool, input, size=self._size)


class _AdaptiveMaxPool(Cell):
    _rank: int

    def __init__(self, output_size: _ops.OutputSize, return_indices: bool = False) -> None:
        super().__init__()
        self.output_size = _ops.output_sizes(self.cls_name, output_size, self._rank)
        self.return_indices = check_bool(self.cls_name, "return_indices", return_indices)

    def construct(self, input: Tensor) -> Any:
        return _ops.adaptive_max_pool(self._rank, input, self.output_size, self.return_indices)


class _FractionalMaxPool(Cell):
    _rank: int

    def __init__(
        self,
        kernel_size: Ints,
        output_size: Ints | None = None,
        output_ratio: _ops.Ratios | None = None,
        return_indices: bool = False,
        _random_samples: Tensor | None = None,
    ) -> None:
        super().__init__()
        self.kernel_size, self.output_size, self.output_ratio = kernel_size, output_size, output_ratio
        self.return_indices, self._random_samples = return_indices, _random_samples

    def construct(self, input: Tensor) -> Any:
        size, ratio, samples = self.output_size, self.output_ratio, self._random_samples
        return _ops.fractional_max_pool(self._rank, input, self.kernel_size, size, ratio, self.return_indices, samples)


class _MaxUnpool(Cell):
    _rank: int

    def __init__(self, kernel_size: Ints, stride: Ints | None = None, padding: Ints = 0) -> None:
        super().__init__()
        self.kernel_size, self.stride, self.padding = kernel_size, stride, padding

    def construct(self, x: Tensor, indices: Tensor, output_size: tuple[int, ...] | None = None) -> Tensor:
        return _ops.max_unpool(self._rank, x, indices, self.kernel_size, self.stride, self.padding, output_size)


class AdaptiveAvgPool1d(_AdaptiveAvgPool):
    """See `ops.adaptive_avg_pool1d`."""

    _rank = 1


class AdaptiveAvgPool2d(_AdaptiveAvgPool):
    """See `ops.adaptive_avg_pool2d`."""

    _rank = 2


class AdaptiveAvgPool3d(_AdaptiveAvgPool):
    """See `ops.adaptive_avg_pool3d`."""

    _rank = 3


class AdaptiveMaxPool1d(_AdaptiveMaxPool):
    """See `ops.adaptive_max_pool1d`."""

    _rank = 1


class AdaptiveMaxPool2d(_AdaptiveMaxPool):
    """See `ops.adaptive_max_pool2d`."""

    _rank = 2


class AdaptiveMaxPool3d(_AdaptiveMaxPool):
    """See `ops.adaptive_max_pool3d`."""

    _rank = 3


class FractionalMaxPool2d(_FractionalMaxPool):
    """See `ops.fractional_max_pool2d`."""

    _rank = 2


class FractionalMaxPool3d(_FractionalMaxPool):
    """See `ops.fractional_max_pool3d`."""

    _rank = 3


class MaxUnpool1d(_MaxUnpool):
    """See `ops.max_unpool1d`."""

    _rank = 1


class MaxUnpool2d(_MaxUnpool):
    """See `ops.max_unpool2d`."""

    _rank = 2


class MaxUnpool3d(_MaxUnpool):
    """See `ops.max_unpool3d`."""

    _rank = 3
