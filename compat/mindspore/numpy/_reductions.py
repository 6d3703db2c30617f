"""Reductions and statistics; each function is NumPy's of the same name."""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp

from mindspore import _ops
from mindspore._ops.arguments import Axis, DType, first_given
from mindspore._ops.base import Tensor
from mindspore.numpy._conversion import as_dtype, asarray, call, finish, operands
from msjax.ops import reductions as kernels

__all__ = [
    "sum", "mean", "var", "std", "amax", "amin", "ptp", "argmax", "argmin", "count_nonzero", "average", "nansum",
    "nanmean", "nanmax", "nanmin", "nanvar", "nanstd", "norm", "cov", "corrcoef", "max", "min",
]  # fmt: skip


def _nan_aware(
    function: Callable[..., Any], a: Any, axis: Axis, dtype: DType, keepdims: bool, **options: Any
) -> Tensor:
    return finish(call(function, a, axis=axis, keepdims=keepdims, **options), dtype)


def sum(a: Any, axis: Axis = None, dtype: DType = None, keepdims: bool = False, initial: Any = None) -> Tensor:
    return asarray(a).sum(axis, as_dtype(dtype), keepdims, initial)


def mean(a: Any, axis: Axis = None, keepdims: bool = False, dtype: DType = None) -> Tensor:
    return finish(_ops.mean(asarray(a), axis, keepdims), dtype)


def var(x: Any, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    return _ops.var(asarray(x), axis, ddof, keepdims)


def std(x: Any, axis: Axis = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    return _ops.std(asarray(x), axis, ddof, keepdims)


def amax(a: Any, axis: Axis = None, keepdims: bool = False, initial: Any = None, where: Any = True) -> Tensor:
    return _ops.amax(asarray(a), axis, keepdims, initial=initial, where=where)


def amin(a: Any, axis: Axis = None, keepdims: bool = False, initial: Any = None, where: Any = True) -> Tensor:
    return _ops.amin(asarray(a), axis, keepdims, initial=initial, where=where)


def ptp(x: Any, axis: Axis = None, keepdims: bool = False) -> Tensor:
    return asarray(x).ptp(axis, keepdims)


def argmax(a: Any, axis: int | None = None) -> Tensor:
    return asarray(a).argmax(axis)


def argmin(a: Any, axis: int | None = None) -> Tensor:
    return asarray(a).argmin(axis)


def count_nonzero(x: Any, axis: Axis = None, keepdims: bool = False) -> Tensor:
    return _ops.count_nonzero(asarray(x), axis, keepdims)


def average(x: Any, axis: Axis = None, weights: Any = None, returned: bool = False) -> Any:
    return call(kernels.average, x, weights, axis=axis, returned=returned)


def nansum(a: Any, axis: Axis = None, dtype: DType = None, keepdims: bool = False) -> Tensor:
    return _nan_aware(jnp.nansum, a, axis, dtype, keepdims)


def nanmean(a: Any, axis: Axis = None, dtype: DType = None, keepdims: bool = False) -> Tensor:
    return _nan_aware(jnp.nanmean, a, axis, dtype, keepdims)


def nanmax(a: Any, axis: Axis = None, dtype: DType = None, keepdims: bool = False) -> Tensor:
    return _nan_aware(jnp.nanmax, a, axis, dtype, keepdims)


def nanmin(a: Any, axis: Axis = None, dtype: DType = None, keepdims: bool = False) -> Tensor:
    return _nan_aware(jnp.nanmin, a, axis, dtype, keepdims)


def nanvar(a: Any, axis: Axis = None, dtype: DType = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    return _nan_aware(jnp.nanvar, a, axis, dtype, keepdims, ddof=ddof)


def nanstd(a: Any, axis: Axis = None, dtype: DType = None, ddof: int = 0, keepdims: bool = False) -> Tensor:
    return _nan_aware(jnp.nanstd, a, axis, dtype, keepdims, ddof=ddof)


def norm(x: Any, ord: Any = None, axis: Axis = None, keepdims: bool = False) -> Tensor:
    return _ops.norm(asarray(x), ord=ord, dim=axis, keepdim=keepdims)


def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
    dtype: DType = None,
) -> Tensor:
    given = [asarray(data) for data in (m, y) if data is not None]
    variables = [_ops.atleast_2d(data if rowvar else data.T) for data in given]
    fweights, aweights = operands(fweights, aweights)
    return finish(
        _ops.cov(
            _ops.cat(variables), correction=first_given(ddof, int(not bias)), fweights=fweights, aweights=aweights
        ),
        dtype,
    )


def corrcoef(x: Any, y: Any = None, rowvar: bool = True, dtype: DType = None) -> Tensor:
    return finish(call(jnp.corrcoef, x, y, rowvar=rowvar), dtype)


max = amax
min = amin
