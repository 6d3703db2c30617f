"""Operator classes for reductions and running reductions."""

from typing import Any

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._checks import check_bool
from mindspore._ops.arguments import Axis, DType, Operand, as_ints
from mindspore._ops.base import Tensor
from mindspore._ops.math import cumulative, reductions, statistics
from mindspore.ops.primitive import Primitive
from msjax.ops import cumulative as running

__all__ = [
    "ReduceSum", "ReduceMean", "ReduceProd", "ReduceMax", "ReduceMin", "ReduceAll", "ReduceAny", "EuclideanNorm",
    "ReduceStd", "SquareSumAll", "CountNonZero", "Argmax", "Argmin", "ArgMaxWithValue", "ArgMinWithValue", "Median",
    "Quantile", "Histogram", "HistogramFixedWidth", "Bincount", "CumSum", "CumProd", "CumulativeLogsumexp", "Cummax",
    "Cummin",
]  # fmt: skip


class _Reduce(Primitive):
    def __init__(self, keep_dims: bool = False) -> None:
        super().__init__()
        self.keep_dims = check_bool(self.name, "keep_dims", keep_dims)


class ReduceSum(_Reduce):
    """The sum over `axis`. With `skip_mode`, an empty `axis` reduces nothing."""

    def __init__(self, keep_dims: bool = False, skip_mode: bool = False) -> None:
        super().__init__(keep_dims)
        self.skip_mode = skip_mode

    def __call__(self, x: Tensor, axis: Axis = ()) -> Tensor:
        return x if self.skip_mode and not as_ints(axis) else reductions.reduce_sum(x, axis, self.keep_dims)


class ReduceMean(_Reduce):
    """The mean over `axis`."""

    def __call__(self, x: Tensor, axis: Axis = ()) -> Tensor:
        return reductions.mean(x, axis, self.keep_dims)


class ReduceProd(_Reduce):
    """The product over `axis`."""

    def __call__(self, x: Tensor, axis: Axis = ()) -> Tensor:
        return reductions.reduce_prod(x, axis, self.keep_dims)


class ReduceMax(_Reduce):
    """The maximum over `axis`."""

    def __call__(self, x: Tensor, axis: Axis = ()) -> Tensor:
        return reductions.reduce_max(x, axis, self.keep_dims)


class ReduceMin(_Reduce):
    """The minimum over `axis`."""

    def __call__(self, x: Tensor, axis: Axis = ()) -> Tensor:
        return reductions.reduce_min(x, axis, self.keep_dims)


class ReduceAll(_Reduce):
    """Whether all are true along `axis`."""

    def __call__(self, input: Tensor, axis: Axis = None) -> Tensor:
        return reductions.all(input, axis, self.keep_dims)


class ReduceAny(_Reduce):
    """Whether any is true along `axis`."""

    def __call__(self, x: Tensor, axis: Axis = ()) -> Tensor:
        return reductions.any(x, axis, self.keep_dims)


class EuclideanNorm(_Reduce):
    """The 2-norm over `axes`, in the dtype of `x`."""

    def __call__(self, x: Tensor, axes: Axis) -> Tensor:
        return _ops.cast(_ops.vector_norm(x, 2, axes, self.keep_dims), x.dtype)


class ReduceStd(_Reduce):
    """The standard deviation and the mean."""

    def __init__(self, axis: Axis = (), unbiased: bool = True, keep_dims: bool = False) -> None:
        super().__init__(keep_dims)
        self.axis, self.unbiased = axis, unbiased

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return statistics.std_mean(x, self.axis, int(self.unbiased), self.keep_dims)


class SquareSumAll(Primitive):
    """The sum of squares of each of two tensors."""

    def __call__(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        return reductions.reduce_sum(_ops.square(x)), reductions.reduce_sum(_ops.square(y))


class CountNonZero(Primitive):
    """The int64 number of non-zero elements along `dims`."""

    def __init__(self, dims: Axis = None) -> None:
        super().__init__()
        self.dims = dims

    def __call__(self, x: Tensor) -> Tensor:
        return reductions.count_nonzero(x, self.dims, dtype=mstype.int64)


class _Arg(Primitive):
    _largest: bool

    def __init__(self, axis: int = -1, output_type: DType = mstype.int32) -> None:
        super().__init__()
        self.axis, self.output_type = axis, output_type

    def __call__(self, input_x: Tensor) -> Tensor:
        return reductions.arg_extreme(self._largest, input_x, self.axis, False, self.output_type)


class Argmax(_Arg):
    """The first position of the maximum."""

    _largest = True


class Argmin(_Arg):
    """The first position of the minimum."""

    _largest = False


class _ArgWithValue(_Reduce):
    _largest: bool

    def __init__(self, axis: int = 0, keep_dims: bool = False) -> None:
        super().__init__(keep_dims)
        self.axis = axis

    def __call__(self, input: Tensor) -> tuple[Tensor, Tensor]:
        return reductions.index_and_extreme(self._largest, input, self.axis, self.keep_dims)


class ArgMaxWithValue(_ArgWithValue):
    """The position of the maximum, then the maximum."""

    _largest = True


class ArgMinWithValue(_ArgWithValue):
    """The position of the minimum, then the minimum."""

    _largest = False


class Median(_Reduce):
    """The lower median and its position, along `axis` or over all elements."""

    def __init__(
        self, global_median: bool = False, axis: int = 0, keep_dims: bool = False, ignore_nan: bool = False
    ) -> None:
        super().__init__(keep_dims)
        self.global_median, self.axis, self.ignore_nan = global_median, axis, ignore_nan

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        median = statistics.nanmedian if self.ignore_nan else statistics.median
        return median(_ops.ravel(x)) if self.global_median else median(x, self.axis, self.keep_dims)


class Quantile(_Reduce):
    """See `quantile`."""

    def __init__(self, dim: int | None = None, keep_dims: bool = False, ignore_nan: bool = False) -> None:
        super().__init__(keep_dims)
        self.dim, self.ignore_nan = dim, ignore_nan

    def __call__(self, input: Tensor, q: Operand) -> Tensor:
        return (statistics.nanquantile if self.ignore_nan else statistics.quantile)(input, q, self.dim, self.keep_dims)


class Histogram(Primitive):
    """See `histc`."""

    def __init__(self, bins: int = 100, min: float = 0.0, max: float = 0.0) -> None:
        super().__init__()
        self.bins, self.min, self.max = bins, min, max

    def __call__(self, x: Tensor) -> Tensor:
        return statistics.histc(x, self.bins, self.min, self.max)


class HistogramFixedWidth(Primitive):
    """Counts in `nbins` equal bins; values outside the range count in the end bins."""

    def __init__(self, nbins: int, dtype: DType = "int32") -> None:
        super().__init__()
        self.nbins, self.dtype = nbins, dtype

    def __call__(self, x: Tensor, range: Tensor) -> Tensor:
        low, high = as_ints(range)
        return _ops.cast(statistics.histogram(x, self.nbins, low, high, clip=True), self.dtype)


class Bincount(Primitive):
    """The summed weight of each integer below `size`; empty weights count as ones."""

    def __call__(self, array: Tensor, size: Tensor, weights: Tensor) -> Tensor:
        (count,) = as_ints(size)
        totals = statistics.count_values(_ops.ravel(array), _ops.ravel(weights) if weights.size else None, count)
        return _ops.cast(_ops.narrow(totals, 0, 0, count), weights.dtype)


class _Running(Primitive):
    _kernel: Any

    def __init__(self, exclusive: bool = False, reverse: bool = False) -> None:
        super().__init__()
        self.exclusive, self.reverse = exclusive, reverse

    def __call__(self, input: Tensor, axis: int) -> Tensor:
        return cumulative.scan(self.name, self._kernel, input, as_ints(axis)[0], self.exclusive, self.reverse)


class CumSum(_Running):
    """Running sums; an `exclusive` one leaves out its own element."""

    _kernel = staticmethod(running.cumsum)


class CumProd(_Running):
    """Running products."""

    _kernel = staticmethod(running.cumprod)


class CumulativeLogsumexp(_Running):
    """Running `log(sum(exp(x)))`."""

    _kernel = staticmethod(running.cumlogsumexp)


class Cummax(Primitive):
    """See `cummax`."""

    def __init__(self, axis: int) -> None:
        super().__init__()
        self.axis = axis

    def __call__(self, input: Tensor) -> tuple[Tensor, Tensor]:
        return cumulative.cummax(input, self.axis)


class Cummin(Primitive):
    """See `cummin`."""

    def __init__(self, axis: int) -> None:
        super().__init__()
        self.axis = axis

    def __call__(self, input: Tensor) -> tuple[Tensor, Tensor]:
        return cumulative.cummin(input, self.axis)
