"""`mint`'s reductions and other maths."""

from typing import Any

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._ops.arguments import Axis, DType, Operand, cast_if_given, first_given
from mindspore._ops.base import Tensor, read, write
from mindspore._ops.math import cumulative, reductions, statistics

__all__ = [
    "all", "any", "amax", "amin", "max", "min", "argmin", "mean", "median", "prod", "nansum", "count_nonzero", "var",
    "std", "var_mean", "std_mean", "norm", "cdist", "cumsum", "cummax", "cummin", "diff", "bincount", "histc", "trace",
    "equal", "vdot", "addr_", "bmm", "mv", "frac", "sqrt", "bitwise_not",
]  # fmt: skip


def all(input: Tensor, dim: Axis = None, keepdim: bool = False) -> Tensor:
    """Whether every element is non-zero."""
    return _ops.all(input, dim, keepdim)


def any(input: Tensor, dim: Axis = None, keepdim: bool = False) -> Tensor:
    """Whether some element is non-zero."""
    return _ops.any(input, dim, keepdim)


def amax(input: Tensor, dim: Axis = (), keepdim: bool = False) -> Tensor:
    """The maximum over `dim`."""
    return _ops.amax(input, dim, keepdim)


def amin(input: Tensor, dim: Axis = (), keepdim: bool = False) -> Tensor:
    """The minimum over `dim`."""
    return _ops.amin(input, dim, keepdim)


def max(input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Tensor | None = None) -> Any:
    """The largest element; or along `dim`, values and positions; or with a second tensor, the larger of each pair."""
    if isinstance(first_given(other, dim), Tensor):
        return _ops.maximum(input, first_given(other, dim))
    return _ops.amax(input) if dim is None else reductions.extreme_with_index(True, input, dim, keepdim)


def min(input: Tensor, dim: int | Tensor | None = None, keepdim: bool = False, *, other: Tensor | None = None) -> Any:
    """The counterpart of `max`."""
    if isinstance(first_given(other, dim), Tensor):
        return _ops.minimum(input, first_given(other, dim))
    return _ops.amin(input) if dim is None else reductions.extreme_with_index(False, input, dim, keepdim)


def argmin(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Tensor:
    """The first position of the minimum."""
    return reductions.arg_extreme(False, input, dim, keepdim, mstype.int64)


def mean(input: Tensor, dim: Axis = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    """The mean over `dim`."""
    return _ops.mean(cast_if_given(input, dtype), dim, keepdim)


def median(input: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    """The lower median of all elements; or along `dim`, values and positions."""
    return _ops.median(_ops.ravel(input))[0] if dim is None else _ops.median(input, dim, keepdim)


def prod(input: Tensor, dim: Axis = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    """The product over `dim`."""
    return _ops.prod(input, dim, keepdim, dtype)


def nansum(input: Tensor, dim: Axis = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    """The sum with NaN counted as 0."""
    return _ops.nansum(input, dim, keepdim, dtype=dtype)


def count_nonzero(input: Tensor, dim: Axis = None) -> Tensor:
    """The number of non-zero elements."""
    return _ops.count_nonzero(input, dim, dtype=mstype.int64)


def var(input: Tensor, dim: Axis = None, *, correction: int = 1, keepdim: bool = False) -> Tensor:
    """The sum of squared deviations over `n - correction`."""
    return _ops.var(input, dim, correction, keepdim)


def std(input: Tensor, dim: Axis = None, *, correction: int = 1, keepdim: bool = False) -> Tensor:
    """The square root of `var`."""
    return _ops.std(input, dim, correction, keepdim)


def var_mean(input: Tensor, dim: Axis = None, *, correction: int = 1, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    """The variance and the mean."""
    return _ops.var_mean(input, dim, correction, keepdim)


def std_mean(input: Tensor, dim: Axis = None, *, correction: int = 1, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    """The standard deviation and the mean."""
    return _ops.std_mean(input, dim, correction, keepdim)


def norm(
    input: Tensor, p: float | str | None = "fro", dim: Axis = None, keepdim: bool = False, *, dtype: DType = None
) -> Tensor:
    """A vector norm over `dim`, or for "nuc" a matrix norm."""
    if p == "nuc":
        return _ops.matrix_norm(input, p, first_given(dim, (-2, -1)), keepdim, dtype=dtype)
    return _ops.vector_norm(input, 2 if p is None or p == "fro" else float(p), dim, keepdim, dtype=dtype)


def cdist(x1: Tensor, x2: Tensor, p: float = 2.0, compute_mode: str = "use_mm_for_euclid_dist_if_necessary") -> Tensor:
    """The distance from each row of `x1` to each row of `x2`, from their differences in every `compute_mode`."""
    return _ops.cdist(x1, x2, p)


def cumsum(input: Tensor, dim: int, dtype: DType = None) -> Tensor:
    """Running sums along `dim`; integers give int64."""
    return _ops.cumsum(cumulative.widened(input, dtype), dim)


def cummax(input: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """The running maximum and its latest position."""
    return _ops.cummax(input, dim)


def cummin(input: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """The running minimum and its latest position."""
    values, indices = _ops.cummin(input, dim)
    return values, _ops.cast(indices, mstype.int64)


def diff(
    input: Tensor, n: int = 1, dim: int = -1, prepend: Tensor | None = None, append: Tensor | None = None
) -> Tensor:
    """The `n`-th forward difference along `dim`."""
    return _ops.diff(input, n, dim, prepend, append)


def bincount(input: Tensor, weights: Tensor | None = None, minlength: int = 0) -> Tensor:
    """How often each integer occurs, or the sum of its weights."""
    return statistics.count_values(input, weights, minlength)


def histc(input: Tensor, bins: int = 100, min: float = 0, max: float = 0) -> Tensor:
    """`ops.histc` in the dtype of `input`."""
    return _ops.cast(_ops.histc(input, bins, min, max), input.dtype)


def trace(input: Tensor) -> Tensor:
    """The sum of the main diagonal."""
    return _ops.sum(_ops.diagonal(input))


def equal(input: Tensor, other: Tensor) -> bool:
    """Whether two tensors have the same shape and elements."""
    return input.shape == other.shape and bool(read(_ops.all(_ops.equal(input, other))))


def vdot(input: Tensor, other: Tensor) -> Tensor:
    """The dot product of two vectors, the first conjugated."""
    return _ops.dot(_ops.conj(input), other)


def addr_(input: Tensor, vec1: Tensor, vec2: Tensor, beta: Operand = 1, alpha: Operand = 1) -> Tensor:
    """`ops.addr` in place."""
    return write(input, _ops.addr(input, vec1, vec2, beta, alpha))


def bmm(input: Tensor, mat2: Tensor) -> Tensor:
    """The product of two batches of matrices."""
    return _ops.matmul(input, mat2)


def mv(input: Tensor, vec: Tensor) -> Tensor:
    """The product of a matrix and a vector."""
    return _ops.mv(input, vec)


def frac(input: Tensor) -> Tensor:
    """The fractional part."""
    return _ops.frac(input)


def sqrt(input: Tensor) -> Tensor:
    """The square root."""
    return _ops.sqrt(input)


def bitwise_not(input: Tensor) -> Tensor:
    """Flip every bit."""
    return _ops.invert(input)
