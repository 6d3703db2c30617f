"""Reducing the slices that share a segment id."""

import numpy as np

from mindspore._checks import check_int, check_tensor
from mindspore._ops.arguments import as_number, index_input
from mindspore._ops.array.gathering import gather
from mindspore._ops.base import Tensor, check_indices, dispatch, read
from msjax.ops import scattering as kernels

__all__ = [
    "unsorted_segment_sum", "unsorted_segment_prod", "unsorted_segment_max", "unsorted_segment_min",
    "sparse_segment_mean",
]  # fmt: skip


def _unsorted(owner: str, mode: str, x: Tensor, ids: Tensor, count: int | Tensor) -> Tensor:
    count = check_int(owner, "num_segments", as_number(count), 1)
    check_indices(owner, index_input(owner, ids), int(np.iinfo(np.int32).min), count, error=RuntimeError)
    return dispatch(kernels.segment_reduce, check_tensor(owner, "input_x", x), ids, count=count, mode=mode)


def unsorted_segment_sum(input_x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """The sum of each segment; negative ids are left out."""
    return _unsorted("UnsortedSegmentSum", "add", input_x, segment_ids, num_segments)


def unsorted_segment_prod(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """The product of each segment."""
    return _unsorted("UnsortedSegmentProd", "mul", x, segment_ids, num_segments)


def unsorted_segment_max(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """The maximum of each segment; an empty one has the dtype's lowest value."""
    return _unsorted("UnsortedSegmentMax", "max", x, segment_ids, num_segments)


def unsorted_segment_min(x: Tensor, segment_ids: Tensor, num_segments: int | Tensor) -> Tensor:
    """The minimum of each segment; an empty one has the dtype's highest value."""
    return _unsorted("UnsortedSegmentMin", "min", x, segment_ids, num_segments)


def sorted_segments(mode: str, x: Tensor, ids: Tensor) -> Tensor:
    """Reduce segments up to the largest id; an empty one holds 0, or 1 for a product."""
    count = int(read(index_input("segment", ids)).max(initial=-1)) + 1
    return dispatch(
        kernels.segment_reduce,
        check_tensor("segment", "input_x", x),
        ids,
        count=count,
        mode=mode,
        empty=int(mode == "mul"),
    )


def sparse_segment_mean(x: Tensor, indices: Tensor, segment_ids: Tensor) -> Tensor:
    """The mean of each segment of the rows at `indices`."""
    return sorted_segments("mean", gather(x, indices, 0), segment_ids)
