"""Operators whose result's shape depends on values: each reads its input, then records a gather."""

import itertools
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_axis, check_int, check_tensor
from mindspore._ops.arguments import DType, first_given
from mindspore._ops.array.creation import full, meshgrid
from mindspore._ops.array.joining import cat, stack
from mindspore._ops.array.shapes import ravel, reshape
from mindspore._ops.base import Tensor, as_tensor, dispatch, read
from msjax.ops import gathering as kernels

__all__ = ["nonzero", "argwhere", "unique", "unique_consecutive", "unique_with_pad", "combinations", "cartesian_prod"]


def _pick(x: Tensor, positions: np.ndarray, axis: int = 0) -> Tensor:
    return dispatch(kernels.gather, x, as_tensor(positions), axis=axis)


def _values(owner: str, x: Tensor) -> np.ndarray:
    values = read(check_tensor(owner, "input", x))
    return values.astype(np.float32) if x.dtype == mstype.bfloat16 else values


def nonzero(input: Tensor, *, as_tuple: bool = False) -> Any:
    """The int64 coordinates of the non-zero elements: one row each, or one vector per axis."""
    values = _values("NonZero", input)
    return tuple(map(as_tensor, np.nonzero(np.atleast_1d(values)))) if as_tuple else as_tensor(np.argwhere(values))


def argwhere(input: Tensor) -> Tensor:
    """The coordinates of the non-zero elements, one row each."""
    return nonzero(input)


def unique(input: Tensor) -> tuple[Tensor, Tensor]:
    """The distinct values in order of first appearance, and each element's position among them."""
    _, first, inverse = np.unique(_values("Unique", input), return_index=True, return_inverse=True, equal_nan=False)
    order = np.argsort(first)
    index_dtype = mstype.int64 if input.dtype == mstype.int64 else mstype.int32
    return _pick(ravel(input), first[order]), as_tensor(np.argsort(order)[inverse].reshape(input.shape), index_dtype)


def unique_with_pad(x: Tensor, pad_num: int) -> tuple[Tensor, Tensor]:
    """`unique`, with the values padded to the length of `x`."""
    values, inverse = unique(x)
    return cat([values, full(x.size - values.size, pad_num, dtype=x.dtype)]), inverse


def _requested(values: Tensor, inverse: np.ndarray | None, counts: np.ndarray | None) -> Any:
    extras = [as_tensor(extra, mstype.int64) for extra in (inverse, counts) if extra is not None]
    return (values, *extras) if extras else values


def sorted_unique(
    input: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> Any:
    """The distinct values, or slices along `dim`, in ascending order even if `sorted` is false."""
    _, first, inverse, counts = np.unique(_values("unique", input), True, True, True, dim, equal_nan=False)
    if dim is None:
        values, inverse = _pick(ravel(input), first), inverse.reshape(input.shape)
    else:
        values, inverse = _pick(input, first, dim % input.ndim), inverse.ravel()
    return _requested(values, inverse if return_inverse else None, counts if return_counts else None)


def unique_consecutive(
    input: Tensor,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
    *,
    return_idx: bool = False,
    axis: int | None = None,
) -> Any:
    """One element, or slice along `dim`, for each run of equal ones. `return_idx` and `axis` are the older names."""
    dim = first_given(dim, axis)
    source, along = (ravel(input), 0) if dim is None else (input, check_axis("unique_consecutive", dim, input.ndim))
    slices = np.moveaxis(_values("unique_consecutive", source), along, 0)
    starts_run = np.ones(len(slices), bool)
    starts_run[1:] = (slices[1:] != slices[:-1]).any(axis=tuple(range(1, slices.ndim)))
    first = np.flatnonzero(starts_run)
    inverse = (np.cumsum(starts_run) - 1).reshape(input.shape if dim is None else -1)
    counts = np.diff(first, append=len(slices))
    return _requested(
        _pick(source, first, along),
        inverse if return_inverse or return_idx else None,
        counts if return_counts else None,
    )


def list_difference(x: Tensor, y: Tensor, index_dtype: DType) -> tuple[Tensor, Tensor]:
    """The elements of `x` that are not in `y`, and their positions."""
    kept = np.flatnonzero(~np.isin(_values("ListDiff", x), _values("ListDiff", y)))
    return _pick(x, kept), as_tensor(kept, index_dtype)


def combinations(input: Tensor, r: int = 2, with_replacement: bool = False) -> Tensor:
    """Every choice of `r` elements of a vector, one row each."""
    if check_tensor("combinations", "input", input).ndim != 1:
        raise ValueError(f"For 'combinations', the input must be a vector, but got shape {input.shape}.")
    if check_int("combinations", "r", r, 0) == 0:
        return full(0, 0, dtype=input.dtype)
    choose = itertools.combinations_with_replacement if with_replacement else itertools.combinations
    return _pick(input, np.array(list(choose(range(input.size), r)), np.int64).reshape(-1, r))


def cartesian_prod(*inputs: Tensor) -> Tensor:
    """Every choice of one element from each vector, one row each."""
    return inputs[0] if len(inputs) == 1 else reshape(stack(meshgrid(*inputs, indexing="ij"), -1), (-1, len(inputs)))
