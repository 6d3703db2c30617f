"""Sums, means, extremes and their positions. An axis of None or `()` reduces everything."""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp

from mindspore import _dtype as mstype
from mindspore._api import is_1x
from mindspore._checks import check_tensor
from mindspore._old_arguments import old_keywords
from mindspore._ops.arguments import Axis, DType, Operand, cast_if_given, first_given, float_input, numpy_dtype
from mindspore._ops.base import Tensor, as_tensor, cast, dispatch, to_python
from mindspore._ops.math.comparison import not_equal
from mindspore._ops.math.unary import nan_to_num
from msjax.ops import reductions as kernels

__all__ = [
    "sum", "reduce_sum", "nansum", "mean", "reduce_mean", "nanmean", "prod", "reduce_prod", "all", "any", "amax",
    "amin", "reduce_max", "reduce_min", "aminmax", "max", "min", "argmax", "argmin", "logsumexp", "count_nonzero",
]  # fmt: skip


def reduce(owner: str, kernel: Callable, x: Tensor, axis: Axis, keepdims: bool, **options: Any) -> Any:
    """Dispatch a reduction kernel."""
    if not isinstance(x, Tensor):
        x = as_tensor(x) if isinstance(x, int | float) else check_tensor(owner, "input", x)
    return dispatch(kernel, x, axis=to_python(axis), keepdims=keepdims, **options)


def _accumulator(owner: str, x: Tensor, dtype: DType) -> Any:
    own = check_tensor(owner, "input", x).dtype
    return numpy_dtype(dtype, own if own.is_floating_point or own.is_complex else mstype.int64)


def sum(input: Tensor, dim: Axis = None, keepdim: bool = False, *, dtype: DType = None, axis: Axis = None) -> Tensor:
    """The sum over `dim`; integers and booleans give int64."""
    return reduce(
        "sum", kernels.reduce_sum, input, first_given(dim, axis), keepdim, dtype=_accumulator("sum", input, dtype)
    )


def reduce_sum(x: Tensor, axis: Axis = (), keep_dims: bool = False) -> Tensor:
    """The sum over `axis`, in the dtype of `x`."""
    return reduce("ReduceSum", kernels.reduce_sum, x, axis, keep_dims)


def nansum(input: Tensor, axis: Axis = None, keepdims: bool = False, *, dtype: DType = None) -> Tensor:
    """The sum with NaN counted as 0."""
    kept = input.dtype if input.dtype.is_integer else None
    return sum(nan_to_num(input, 0.0, float("inf"), float("-inf")), axis, keepdims, dtype=first_given(dtype, kept))


def mean(x: Tensor, axis: Axis = None, keep_dims: bool = False) -> Tensor:
    """The mean over `axis`; that of integers is truncated."""
    return reduce("ReduceMean", kernels.reduce_mean, x, axis, keep_dims)


def nanmean(input: Tensor, axis: Axis = None, keepdims: bool = False, *, dtype: DType = None) -> Tensor:
    """The mean of the elements that are not NaN."""
    return cast_if_given(
        reduce("nanmean", kernels.reduce_with, float_input("nanmean", input), axis, keepdims, function=jnp.nanmean),
        dtype,
    )


def prod(input: Tensor, axis: Axis = None, keep_dims: bool = False, dtype: DType = None) -> Tensor:
    """The product over `axis`; integers and booleans give int64."""
    return reduce("prod", kernels.reduce_prod, input, axis, keep_dims, dtype=_accumulator("prod", input, dtype))


def reduce_prod(x: Tensor, axis: Axis = (), keep_dims: bool = False) -> Tensor:
    """The product over `axis`, in the dtype of `x`."""
    return reduce("ReduceProd", kernels.reduce_prod, x, axis, keep_dims)


def all(input: Tensor, axis: Axis = None, keep_dims: bool = False) -> Tensor:
    """Whether every element is non-zero."""
    return reduce("ReduceAll", kernels.reduce_with, input, axis, keep_dims, function=jnp.all)


def any(input: Tensor, axis: Axis = None, keep_dims: bool = False) -> Tensor:
    """Whether some element is non-zero."""
    return reduce("ReduceAny", kernels.reduce_with, input, axis, keep_dims, function=jnp.any)


def reduce_max(x: Tensor, axis: Axis = (), keep_dims: bool = False) -> Tensor:
    """The maximum over `axis`."""
    return reduce("ReduceMax", kernels.reduce_max, x, axis, keep_dims)


def reduce_min(x: Tensor, axis: Axis = (), keep_dims: bool = False) -> Tensor:
    """The minimum over `axis`."""
    return reduce("ReduceMin", kernels.reduce_min, x, axis, keep_dims)


def _extreme(largest: bool, x: Tensor, axis: Axis, keepdims: bool, initial: Operand | None, where: Any) -> Tensor:
    owner, kernel = ("max", kernels.reduce_max) if largest else ("min", kernels.reduce_min)
    mask = None if where is None or where is True else as_tensor(where)
    if mask is not None and initial is None:
        raise ValueError(f"For '{owner}', 'where' needs an 'initial' value.")
    return dispatch(kernel, check_tensor(owner, "input", x), initial, mask, axis=to_python(axis), keepdims=keepdims)


@old_keywords(keep_dims="keepdims")
def amax(
    input: Tensor, axis: Axis = None, keepdims: bool = False, *, initial: Operand | None = None, where: Any = None
) -> Tensor:
    """The maximum of `initial` and the elements that `where` selects."""
    return _extreme(True, input, axis, keepdims, initial, where)


@old_keywords(keep_dims="keepdims")
def amin(
    input: Tensor, axis: Axis = None, keepdims: bool = False, *, initial: Operand | None = None, where: Any = None
) -> Tensor:
    """The minimum of `initial` and the elements that `where` selects."""
    return _extreme(False, input, axis, keepdims, initial, where)


def aminmax(input: Tensor, *, axis: int | None = 0, keepdims: bool = False) -> tuple[Tensor, Tensor]:
    """The minimum and the maximum, of the elements that are not NaN if there are any."""
    low, high = (dispatch(kernels.hide_nan, input, axis=axis, largest=largest) for largest in (False, True))
    if axis is None:
        return amin(low, None, keepdims), amax(high, None, keepdims)
    return extreme_with_index(False, low, axis, keepdims)[0], extreme_with_index(True, high, axis, keepdims)[0]


def extreme_with_index(
    largest: bool,
    x: Tensor,
    axis: Axis,
    keepdims: bool,
    initial: Operand | None = None,
    where: Any = None,
    dtype: DType = mstype.int64,
) -> tuple[Tensor, Tensor]:
    """The maximum or minimum along `axis` and its first position, which is 0 when everything is reduced."""
    if axis is None:
        return _extreme(largest, x, None, False, initial, where), as_tensor(0, dtype)
    if initial is not None or not (where is None or where is True):
        x = _extreme(largest, dispatch(jnp.expand_dims, x, axis=0), 0, False, initial, where)
    return reduce(
        "max" if largest else "min", kernels.extreme_with_index, x, axis, keepdims, largest=largest, dtype=dtype.numpy
    )


@old_keywords(keep_dims="keepdims")
def max(
    input: Tensor, axis: int | None = None, keepdims: bool = False, *, initial: Operand | None = None, where: Any = None
) -> tuple[Tensor, Tensor]:
    """The maximum along `axis` and its first position; in 1.x the position comes first, along axis 0 by default."""
    if is_1x():
        return index_and_extreme(True, input, axis or 0, keepdims)
    return extreme_with_index(True, input, axis, keepdims, initial, where)


@old_keywords(keep_dims="keepdims")
def min(
    input: Tensor, axis: int | None = None, keepdims: bool = False, *, initial: Operand | None = None, where: Any = None
) -> tuple[Tensor, Tensor]:
    """The minimum along `axis` and its first position; in 1.x the position comes first, along axis 0 by default."""
    if is_1x():
        return index_and_extreme(False, input, axis or 0, keepdims)
    return extreme_with_index(False, input, axis, keepdims, initial, where)


def index_and_extreme(largest: bool, x: Tensor, axis: Axis, keepdims: bool) -> tuple[Tensor, Tensor]:
    """The position first, as `ArgMaxWithValue` has it; 1.x gives it as int32."""
    value, index = extreme_with_index(largest, x, axis, keepdims, dtype=mstype.int32 if is_1x() else mstype.int64)
    return index, value


def arg_extreme(largest: bool, x: Tensor, axis: Axis, keepdims: bool, dtype: DType) -> Tensor:
    """The first position of the maximum or minimum, in `dtype`."""
    keepdims = keepdims and axis is not None
    return reduce(
        "Argmax" if largest else "Argmin",
        kernels.arg_extreme,
        x,
        axis,
        keepdims,
        largest=largest,
        dtype=numpy_dtype(dtype),
    )


def argmax(input: Tensor, dim: int | None = None, keepdim: bool = False, *, axis: int | None = None) -> Tensor:
    """The first position of the maximum, as int64."""
    return arg_extreme(True, input, first_given(dim, axis), keepdim, mstype.int64)


def argmin(input: Tensor, axis: int | None = None, keepdims: bool = False) -> Tensor:
    """The first position of the minimum, as int32."""
    return arg_extreme(False, input, axis, keepdims, mstype.int32)


def logsumexp(
    input: Tensor, dim: Axis = None, keepdim: bool = False, *, axis: Axis = None, keep_dims: bool = False
) -> Tensor:
    """`log(sum(exp(input)))` without overflow."""
    return reduce(
        "logsumexp", kernels.logsumexp, float_input("logsumexp", input), first_given(dim, axis), keepdim or keep_dims
    )


def count_nonzero(x: Tensor, axis: Axis = (), keep_dims: bool = False, dtype: DType = mstype.int32) -> Tensor:
    """The number of non-zero elements."""
    return cast(sum(not_equal(x, 0), axis, keep_dims), dtype)


reduce_mean = mean
