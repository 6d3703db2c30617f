"""Ordering, and searching in ordered data."""

from collections.abc import Sequence

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_choice, check_int, check_tensor
from mindspore._ops.arguments import DType, Operand, as_number, first_given
from mindspore._ops.array.shapes import expand_dims
from mindspore._ops.array.slicing import select_slice
from mindspore._ops.base import Tensor, as_tensor, dispatch, promote
from msjax.ops import sorting as kernels

__all__ = ["sort", "argsort", "msort", "topk", "top_k", "searchsorted", "bucketize"]


def sort_with_indices(x: Tensor, axis: int, descending: bool, dtype: DType) -> tuple[Tensor, Tensor]:
    """A stable sort whose indices have `dtype`."""
    return dispatch(kernels.sort, check_tensor("Sort", "input", x), axis=axis, descending=descending, dtype=dtype.numpy)


def sort(input_x: Tensor, axis: int = -1, descending: bool = False) -> tuple[Tensor, Tensor]:
    """The sorted values and their int32 positions; equal values keep their order."""
    return sort_with_indices(input_x, axis, descending, mstype.int32)


def argsort(input: Tensor, axis: int = -1, descending: bool = False) -> Tensor:
    """The int32 positions that sort `input`."""
    return sort(input, axis, descending)[1]


def msort(input: Tensor) -> Tensor:
    """The values sorted along the first axis."""
    return sort(input, 0)[0]


def best(x: Tensor, k: int, axis: int, largest: bool, dtype: DType) -> tuple[Tensor, Tensor]:
    """The `k` largest or smallest values, with positions of `dtype`."""
    k = check_int("TopK", "k", as_number(k))
    return dispatch(kernels.top_k, check_tensor("TopK", "input", x), k=k, axis=axis, largest=largest, dtype=dtype.numpy)


def topk(
    input: Tensor, k: int, dim: int | None = None, largest: bool = True, sorted: bool = True
) -> tuple[Tensor, Tensor]:
    """The `k` largest or smallest values and their int32 positions, in order even if `sorted` is false."""
    return best(input, k, first_given(dim, -1), largest, mstype.int32)


def top_k(input_x: Tensor, k: int, sorted: bool = True) -> tuple[Tensor, Tensor]:
    """`topk` along the last axis."""
    return topk(input_x, k)


def kthvalue(input: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> tuple[Tensor, Tensor]:
    """The `k`-th smallest value, counting from 1, and its position."""
    value, index = (
        select_slice(part, dim, -1) for part in best(input, check_int("kthvalue", "k", k, 1), dim, False, mstype.int64)
    )
    return (expand_dims(value, dim), expand_dims(index, dim)) if keepdim else (value, index)


def searchsorted(
    sorted_sequence: Tensor,
    values: Operand,
    *,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Tensor | None = None,
) -> Tensor:
    """Where `values` belong along the sorted last axis of `sorted_sequence`."""
    if check_choice("searchsorted", "side", side, (None, "left", "right")) == "left" and right:
        raise ValueError("For 'searchsorted', side='left' contradicts right=True.")
    return dispatch(
        kernels.searchsorted,
        *promote(sorted_sequence, values),
        sorter,
        side="right" if right else side or "left",
        dtype=np.int32 if out_int32 else np.int64,
    )


def bucketize(input: Tensor, boundaries: Sequence[float] | Tensor, *, right: bool = False) -> Tensor:
    """The int32 number of the interval that each element falls in."""
    return searchsorted(as_tensor(boundaries), input, out_int32=True, right=right)
