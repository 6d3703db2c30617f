"""Spread, order statistics and histograms."""

import jax.numpy as jnp
import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_int, check_number, check_tensor
from mindspore._ops.arguments import Axis, Operand, float_input, index_input
from mindspore._ops.base import Tensor, cast, dispatch, read, to_python
from mindspore._ops.math.reductions import mean, reduce
from mindspore._ops.math.unary import sqrt
from msjax.ops import reductions as kernels

__all__ = [
    "var", "std", "var_mean", "std_mean", "median", "nanmedian", "quantile", "nanquantile", "cov", "histc", "bincount",
]  # fmt: skip


def var(input: Tensor, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The sum of squared deviations over `n - ddof`."""
    return reduce("var", kernels.variance, float_input("var", input), axis, keepdims, ddof=ddof)


def std(input: Tensor, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    """The square root of `var`."""
    return sqrt(var(input, axis, ddof, keepdims))


def var_mean(input: Tensor, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The variance and the mean."""
    return var(input, axis, ddof, keepdims), mean(float_input("var_mean", input), axis, keepdims)


def std_mean(input: Tensor, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The standard deviation and the mean."""
    return std(input, axis, ddof, keepdims), mean(float_input("std_mean", input), axis, keepdims)


def median(input: Tensor, axis: int = -1, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The lower median along `axis` and its position."""
    return reduce("Median", kernels.median, input, axis, keepdims, ignore_nan=False, dtype=np.int64)


def nanmedian(input: Tensor, axis: int = -1, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """`median` of the elements that are not NaN."""
    return reduce("Median", kernels.median, input, axis, keepdims, ignore_nan=True, dtype=np.int64)


def _quantile(x: Tensor, q: Operand, axis: int | None, keepdims: bool, ignore_nan: bool) -> Tensor:
    for level in np.ravel(to_python(q)).tolist():
        check_number("quantile", "q", level, 0, 1)
    return dispatch(
        kernels.quantile, float_input("quantile", x), q, axis=axis, keepdims=keepdims, ignore_nan=ignore_nan
    )


def quantile(input: Tensor, q: Operand, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """Quantiles by linear interpolation."""
    return _quantile(input, q, axis, keepdims, False)


def nanquantile(input: Tensor, q: Operand, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """`quantile` of the elements that are not NaN."""
    return _quantile(input, q, axis, keepdims, True)


def cov(
    input: Tensor, *, correction: int = 1, fweights: Tensor | None = None, aweights: Tensor | None = None
) -> Tensor:
    """The covariance matrix of the rows."""
    return dispatch(kernels.covariance, float_input("cov", input), fweights, aweights, correction=correction)


def histogram(x: Tensor, bins: int, low: float, high: float, clip: bool = False) -> Tensor:
    """Int32 counts in equal bins; `clip` counts outliers in the end bins."""
    check_number("Histogram", "max", high, low)
    return dispatch(
        kernels.histogram,
        check_tensor("Histogram", "input", x),
        low,
        high,
        bins=check_int("Histogram", "bins", bins, 1),
        clip=clip,
    )


def histc(input: Tensor, bins: int = 100, min: float = 0.0, max: float = 0.0) -> Tensor:
    """Counts in equal bins over `[min, max]`, or over the data's range if they are equal."""
    counts = histogram(input, bins, *((0, 0) if min == max else (min, max)))
    return cast(counts, mstype.float32) if input.dtype.is_floating_point else counts


def count_values(values: Tensor, weights: Tensor | None, minlength: int) -> Tensor:
    """How often each integer occurs, as int64, or the sum of its weights."""
    seen = read(index_input("bincount", values))
    if seen.min(initial=0) < 0:
        raise ValueError(f"For 'bincount', the input cannot be negative, but got {seen.min()}.")
    length = max(int(seen.max()) + 1 if seen.size else 0, check_int("bincount", "minlength", minlength, 0))
    return dispatch(jnp.bincount, values, weights, length=length)


def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each integer occurs, or the sum of its weights, as float32."""
    return cast(count_values(input, weights, minlength), mstype.float32)
