"""Selecting, searching and diagonals; each function is NumPy's of the same name."""

from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._checks import check_axis, check_choice
from mindspore._ops.arguments import Axis, DType, Shape, as_ints
from mindspore._ops.array import gathering
from mindspore._ops.base import Tensor, as_tensor, check_indices, read
from mindspore.numpy._conversion import as_dtype, asarray, call, finish, operands

__all__ = [
    "take", "take_along_axis", "choose", "where", "select", "piecewise", "apply_along_axis", "apply_over_axes", "tril",
    "triu", "diag", "diagflat", "diagonal", "trace", "searchsorted", "digitize", "unravel_index", "ravel_multi_index",
    "unique", "setdiff1d", "intersect1d",
]  # fmt: skip


def take(a: Any, indices: Any, axis: int | None = None, mode: str = "clip") -> Tensor:
    return asarray(a).take(indices, axis, mode)


def take_along_axis(arr: Any, indices: Any, axis: int | None) -> Tensor:
    arr, indices = _ops.ravel(asarray(arr)) if axis is None else asarray(arr), asarray(indices)
    size = arr.shape[check_axis("take_along_axis", axis or 0, arr.ndim)]
    check_indices("take_along_axis", indices, -size, size)
    return call(jnp.take_along_axis, arr, indices, axis=axis or 0)


def choose(a: Any, choices: Any, mode: str = "clip") -> Tensor:
    return asarray(a).choose([asarray(choice) for choice in choices], mode)


def where(condition: Any, x: Any = None, y: Any = None) -> Any:
    if x is None and y is None:
        return _ops.nonzero(asarray(condition), as_tuple=True)
    return _ops.where(asarray(condition), *operands(x, y))


def select(condlist: Any, choicelist: Any, default: Any = 0) -> Tensor:
    result = default
    for condition, choice in reversed(list(zip(condlist, choicelist, strict=True))):
        result = where(condition, choice, result)
    return result


def piecewise(x: Any, condlist: Any, funclist: Sequence[Any], *args: Any, **kw: Any) -> Tensor:
    x = asarray(x)
    conditions = list(_ops.reshape(asarray(condlist), (-1, *x.shape)))
    pieces = [piece(x, *args, **kw) if callable(piece) else piece for piece in funclist]
    default = pieces.pop() if len(pieces) > len(conditions) else 0
    return finish(select(conditions, pieces, default), x.dtype)


def apply_along_axis(func1d: Callable[..., Any], axis: int, arr: Any, *args: Any, **kwargs: Any) -> Tensor:
    arr = asarray(arr)
    axis = check_axis("apply_along_axis", axis, arr.ndim)
    moved = _ops.moveaxis(arr, axis, -1)
    results = _ops.stack([asarray(func1d(row, *args, **kwargs)) for row in _ops.reshape(moved, (-1, moved.shape[-1]))])
    new_axes = range(results.ndim - 1)
    results = _ops.reshape(results, moved.shape[:-1] + results.shape[1:])
    return _ops.moveaxis(results, [arr.ndim - 1 + one for one in new_axes], [axis + one for one in new_axes])


def apply_over_axes(func: Callable[[Tensor, int], Tensor], a: Any, axes: Axis) -> Tensor:
    a = asarray(a)
    for axis in as_ints(axes):
        result = func(a, axis)
        a = result if result.ndim == a.ndim else _ops.expand_dims(result, axis)
    return a


def tril(m: Any, k: int = 0) -> Tensor:
    return _ops.tril(asarray(m), k)


def triu(m: Any, k: int = 0) -> Tensor:
    return _ops.triu(asarray(m), k)


def diag(v: Any, k: int = 0) -> Tensor:
    return asarray(v).diag(k)


def diagflat(v: Any, k: int = 0) -> Tensor:
    return _ops.diagflat(asarray(v), k)


def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    return _ops.diagonal(asarray(a), offset, axis1, axis2)


def trace(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DType = None) -> Tensor:
    return asarray(a).trace(offset, axis1, axis2, as_dtype(dtype))


def searchsorted(a: Any, v: Any, side: str = "left", sorter: Any = None) -> Tensor:
    return asarray(a).searchsorted(asarray(v), side, sorter)


def digitize(x: Any, bins: Any, right: bool = False) -> Tensor:
    return call(jnp.digitize, x, bins, right=right)


def unravel_index(indices: Any, shape: Shape, order: str = "C") -> tuple[Tensor, ...]:
    direction = 1 if check_choice("unravel_index", "order", order, ("C", "F")) == "C" else -1
    return _ops.unstack(gathering.unravel_index(asarray(indices), as_ints(shape)[::direction]))[::direction]


def ravel_multi_index(multi_index: Any, dims: Shape, mode: Any = "clip", order: str = "C") -> Tensor:
    coordinates = [read(asarray(axis)) for axis in multi_index]
    return as_tensor(np.ravel_multi_index(coordinates, as_ints(dims), mode, order), mstype.float32)  # type: ignore[call-overload]


def unique(x: Any, return_inverse: bool = False) -> Any:
    """The distinct values in order of first appearance, as in `ops.unique`."""
    values, inverse = _ops.unique(_ops.ravel(asarray(x)))
    return (values, inverse) if return_inverse else values


def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> Tensor:
    return as_tensor(np.setdiff1d(read(asarray(ar1)), read(asarray(ar2)), assume_unique))


def intersect1d(ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False) -> Any:
    common, *positions = np.intersect1d(read(asarray(ar1)), read(asarray(ar2)), assume_unique, True)
    return (
        (as_tensor(common), *(as_tensor(part, mstype.int32) for part in positions))
        if return_indices
        else as_tensor(common)
    )
