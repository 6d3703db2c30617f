"""Operator classes that select, sort and search."""

from collections.abc import Sequence

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._ops.arguments import DType, as_ints, first_given
from mindspore._ops.array import gathering, searching, sorting
from mindspore._ops.base import Tensor
from mindspore._ops.nn.linear import note_sparse_gradient
from mindspore.ops.primitive import Primitive

__all__ = [
    "Gather", "SparseGatherV2", "GatherD", "GatherNd", "Select", "MaskedFill", "MaskedSelect", "MaskedScatter",
    "NonZero", "Unique", "UniqueWithPad", "UnravelIndex", "UniqueConsecutive", "ListDiff", "InvertPermutation", "Sort",
    "TopK", "NthElement", "SearchSorted", "LowerBound", "UpperBound", "Bucketize", "GatherV2",
]  # fmt: skip


class Gather(Primitive):
    """See `gather`."""

    def __init__(self, batch_dims: int = 0) -> None:
        super().__init__()
        self.batch_dims = batch_dims

    def __call__(self, input_params: Tensor, input_indices: Tensor, axis: int) -> Tensor:
        return gathering.gather(input_params, input_indices, axis, self.batch_dims)


class SparseGatherV2(Gather):
    """`Gather` whose gradient the optimizers treat as sparse."""

    def __call__(self, input_params: Tensor, input_indices: Tensor, axis: int) -> Tensor:
        if axis == 0:
            note_sparse_gradient(input_params)
        return super().__call__(input_params, input_indices, axis)


class GatherD(Primitive):
    """See `gather_elements`."""

    __call__ = staticmethod(gathering.gather_d)


class GatherNd(Primitive):
    """See `gather_nd`."""

    __call__ = staticmethod(gathering.gather_nd)


class Select(Primitive):
    """See `where`."""

    __call__ = staticmethod(gathering.where)


class MaskedFill(Primitive):
    """See `masked_fill`."""

    __call__ = staticmethod(gathering.masked_fill)


class MaskedSelect(Primitive):
    """See `masked_select`."""

    __call__ = staticmethod(gathering.masked_select)


class MaskedScatter(Primitive):
    """Successive elements of a source where a mask holds."""

    __call__ = staticmethod(gathering.masked_scatter)


class NonZero(Primitive):
    """See `nonzero`."""

    __call__ = staticmethod(searching.argwhere)


class Unique(Primitive):
    """See `unique`."""

    __call__ = staticmethod(searching.unique)


class UniqueWithPad(Primitive):
    """See `unique_with_pad`."""

    __call__ = staticmethod(searching.unique_with_pad)


class UnravelIndex(Primitive):
    """The coordinates of flat indices, one row per axis."""

    __call__ = staticmethod(gathering.unravel_index)


class UniqueConsecutive(Primitive):
    """The values, inverse and counts of `unique_consecutive`; those not asked for are empty."""

    def __init__(
        self,
        return_inverse: bool = False,
        return_counts: bool = False,
        dim: int | None = None,
        *,
        return_idx: bool = False,
        axis: int | None = None,
    ) -> None:
        super().__init__()
        self.return_inverse, self.return_counts, self.dim = (
            return_inverse or return_idx,
            return_counts,
            first_given(dim, axis),
        )

    def __call__(self, input: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        values, inverse, counts = searching.unique_consecutive(input, True, True, self.dim)
        empty = _ops.zeros(0, mstype.int64)
        return values, inverse if self.return_inverse else empty, counts if self.return_counts else empty


class ListDiff(Primitive):
    """The elements of `x` that are not in `y`, and their positions."""

    def __init__(self, out_idx: DType = mstype.int32) -> None:
        super().__init__()
        self.out_idx = out_idx

    def __call__(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        return searching.list_difference(x, y, self.out_idx)


class InvertPermutation(Primitive):
    """The permutation that undoes a tuple of positions."""

    def __call__(self, input_x: Sequence[int]) -> tuple[int, ...]:
        order = as_ints(input_x)
        if sorted(order) != list(range(len(order))):
            raise ValueError(f"For 'InvertPermutation', {order} is not a permutation.")
        return tuple(sorted(range(len(order)), key=order.__getitem__))


class Sort(Primitive):
    """See `sort`."""

    def __init__(self, axis: int = -1, descending: bool = False) -> None:
        super().__init__()
        self.axis, self.descending = axis, descending

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return sorting.sort(x, self.axis, self.descending)


class TopK(Primitive):
    """See `topk`."""

    def __init__(self, sorted: bool = True) -> None:
        super().__init__()
        self.sorted = sorted

    def __call__(self, input_x: Tensor, k: int) -> tuple[Tensor, Tensor]:
        return sorting.topk(input_x, k)


class NthElement(Primitive):
    """The value at place `n` of the sorted last axis."""

    def __init__(self, reverse: bool = False) -> None:
        super().__init__()
        self.reverse = reverse

    def __call__(self, input: Tensor, n: int | Tensor) -> Tensor:
        return sorting.sort(input, -1, self.reverse)[0][..., int(n)]


class SearchSorted(Primitive):
    """See `searchsorted`."""

    def __init__(self, dtype: DType = mstype.int64, right: bool = False) -> None:
        super().__init__()
        self.dtype, self.right = dtype, right

    def __call__(self, sorted_sequence: Tensor, values: Tensor, sorter: Tensor | None = None) -> Tensor:
        return sorting.searchsorted(
            sorted_sequence, values, out_int32=self.dtype == mstype.int32, right=self.right, sorter=sorter
        )


class LowerBound(SearchSorted):
    """The first place in each sorted row where each value could go."""

    def __init__(self, out_type: DType = mstype.int32) -> None:
        super().__init__(out_type, right=False)


class UpperBound(SearchSorted):
    """The last place in each sorted row where each value could go."""

    def __init__(self, out_type: DType = mstype.int32) -> None:
        super().__init__(out_type, right=True)


class Bucketize(Primitive):
    """The number of boundaries at or below each element."""

    def __init__(self, boundaries: Sequence[float]) -> None:
        super().__init__()
        self.boundaries = boundaries

    def __call__(self, input: Tensor) -> Tensor:
        return sorting.bucketize(input, self.boundaries, right=True)


GatherV2 = Gather
