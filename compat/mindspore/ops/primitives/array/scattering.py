"""Operator classes that write by index or reduce segments."""

from collections.abc import Sequence

from mindspore._ops.arguments import Shape
from mindspore._ops.array import scattering, segments
from mindspore._ops.base import Tensor
from mindspore.ops.primitive import Primitive

__all__ = [
    "ScatterUpdate", "ScatterAdd", "ScatterSub", "ScatterMul", "ScatterDiv", "ScatterMax", "ScatterMin",
    "ScatterNdUpdate", "ScatterNdAdd", "ScatterNdSub", "ScatterNdMul", "ScatterNdDiv", "ScatterNdMax", "ScatterNdMin",
    "ScatterNonAliasingAdd", "ScatterNd", "TensorScatterUpdate", "TensorScatterAdd", "TensorScatterSub",
    "TensorScatterMul", "TensorScatterDiv", "TensorScatterMax", "TensorScatterMin", "TensorScatterElements",
    "ScatterAddWithAxis", "IndexAdd", "InplaceIndexAdd", "IndexFill", "IndexPut", "InplaceUpdate", "InplaceAdd",
    "InplaceSub", "InplaceUpdateV2", "UnsortedSegmentSum", "UnsortedSegmentProd", "UnsortedSegmentMax",
    "UnsortedSegmentMin", "SegmentSum", "SegmentProd", "SegmentMean", "SegmentMax", "SegmentMin",
]  # fmt: skip


class _InPlace(Primitive):
    # Writes happen in program order, so there is nothing to lock.
    def __init__(self, use_locking: bool = False) -> None:
        super().__init__()
        self.use_locking = use_locking


class ScatterUpdate(_InPlace):
    """See `scatter_update`."""

    __call__ = staticmethod(scattering.scatter_update)


class ScatterAdd(_InPlace):
    """See `scatter_add`."""

    __call__ = staticmethod(scattering.scatter_add)


class ScatterSub(_InPlace):
    """See `scatter_sub`."""

    __call__ = staticmethod(scattering.scatter_sub)


class ScatterMul(_InPlace):
    """See `scatter_mul`."""

    __call__ = staticmethod(scattering.scatter_mul)


class ScatterDiv(_InPlace):
    """See `scatter_div`."""

    __call__ = staticmethod(scattering.scatter_div)


class ScatterMax(_InPlace):
    """See `scatter_max`."""

    __call__ = staticmethod(scattering.scatter_max)


class ScatterMin(_InPlace):
    """See `scatter_min`."""

    __call__ = staticmethod(scattering.scatter_min)


class ScatterNdUpdate(_InPlace):
    """See `scatter_nd_update`."""

    __call__ = staticmethod(scattering.scatter_nd_update)


class ScatterNdAdd(_InPlace):
    """See `scatter_nd_add`."""

    __call__ = staticmethod(scattering.scatter_nd_add)


class ScatterNdSub(_InPlace):
    """See `scatter_nd_sub`."""

    __call__ = staticmethod(scattering.scatter_nd_sub)


class ScatterNdMul(_InPlace):
    """See `scatter_nd_mul`."""

    __call__ = staticmethod(scattering.scatter_nd_mul)


class ScatterNdDiv(_InPlace):
    """See `scatter_nd_div`."""

    __call__ = staticmethod(scattering.scatter_nd_div)


class ScatterNdMax(_InPlace):
    """See `scatter_nd_max`."""

    __call__ = staticmethod(scattering.scatter_nd_max)


class ScatterNdMin(_InPlace):
    """See `scatter_nd_min`."""

    __call__ = staticmethod(scattering.scatter_nd_min)


class ScatterNonAliasingAdd(Primitive):
    """See `scatter_nd_add`."""

    __call__ = staticmethod(scattering.scatter_nd_add)


class ScatterNd(Primitive):
    """See `scatter_nd`."""

    __call__ = staticmethod(scattering.scatter_nd)


class TensorScatterUpdate(Primitive):
    """See `tensor_scatter_update`."""

    __call__ = staticmethod(scattering.tensor_scatter_update)


class TensorScatterAdd(Primitive):
    """See `tensor_scatter_add`."""

    __call__ = staticmethod(scattering.tensor_scatter_add)


class TensorScatterSub(Primitive):
    """See `tensor_scatter_sub`."""

    __call__ = staticmethod(scattering.tensor_scatter_sub)


class TensorScatterMul(Primitive):
    """See `tensor_scatter_mul`."""

    __call__ = staticmethod(scattering.tensor_scatter_mul)


class TensorScatterDiv(Primitive):
    """See `tensor_scatter_div`."""

    __call__ = staticmethod(scattering.tensor_scatter_div)


class TensorScatterMax(Primitive):
    """See `tensor_scatter_max`."""

    __call__ = staticmethod(scattering.tensor_scatter_max)


class TensorScatterMin(Primitive):
    """See `tensor_scatter_min`."""

    __call__ = staticmethod(scattering.tensor_scatter_min)


class TensorScatterElements(Primitive):
    """See `tensor_scatter_elements`."""

    def __init__(self, axis: int = 0, reduction: str = "none") -> None:
        super().__init__()
        self.axis, self.reduction = axis, reduction

    def __call__(self, data: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
        return scattering.tensor_scatter_elements(data, indices, updates, self.axis, self.reduction)


class ScatterAddWithAxis(TensorScatterElements):
    """`TensorScatterElements` that adds."""

    def __init__(self, axis: int = 0) -> None:
        super().__init__(axis, "add")


class IndexAdd(Primitive):
    """See `index_add`."""

    def __init__(self, axis: int, use_lock: bool = True, check_index_bound: bool = True) -> None:
        super().__init__()
        self.axis, self.use_lock, self.check_index_bound = axis, use_lock, check_index_bound

    def __call__(self, x: Tensor, indices: Tensor, y: Tensor) -> Tensor:
        return scattering.index_add(x, indices, y, self.axis)


class InplaceIndexAdd(IndexAdd):
    """See `index_add`."""


class IndexFill(Primitive):
    """See `index_fill`."""

    __call__ = staticmethod(scattering.index_fill)


class IndexPut(Primitive):
    """A copy of `x1` with `x2` written or added at `x1[*indices]`."""

    def __init__(self, accumulate: int = 0) -> None:
        super().__init__()
        self.accumulate = accumulate

    def __call__(self, x1: Tensor, x2: Tensor, indices: Sequence[Tensor]) -> Tensor:
        return scattering.index_put(x1, indices, x2, bool(self.accumulate))


class _FixedRows(Primitive):
    def __init__(self, indices: Shape) -> None:
        super().__init__()
        self.indices = indices


class InplaceUpdate(_FixedRows):
    """See `inplace_update`."""

    def __call__(self, x: Tensor, v: Tensor) -> Tensor:
        return scattering.inplace_update(x, v, self.indices)


class InplaceAdd(_FixedRows):
    """See `inplace_add`."""

    def __call__(self, x: Tensor, input_v: Tensor) -> Tensor:
        return scattering.inplace_add(x, input_v, self.indices)


class InplaceSub(_FixedRows):
    """See `inplace_sub`."""

    def __call__(self, x: Tensor, input_v: Tensor) -> Tensor:
        return scattering.inplace_sub(x, input_v, self.indices)


class InplaceUpdateV2(Primitive):
    """See `inplace_update`."""

    def __call__(self, x: Tensor, indices: Shape, v: Tensor) -> Tensor:
        return scattering.inplace_update(x, v, indices)


class UnsortedSegmentSum(Primitive):
    """See `unsorted_segment_sum`."""

    __call__ = staticmethod(segments.unsorted_segment_sum)


class UnsortedSegmentProd(Primitive):
    """See `unsorted_segment_prod`."""

    __call__ = staticmethod(segments.unsorted_segment_prod)


class UnsortedSegmentMax(Primitive):
    """See `unsorted_segment_max`."""

    __call__ = staticmethod(segments.unsorted_segment_max)


class UnsortedSegmentMin(Primitive):
    """See `unsorted_segment_min`."""

    __call__ = staticmethod(segments.unsorted_segment_min)


class _Segments(Primitive):
    _mode: str

    def __call__(self, input_x: Tensor, segment_ids: Tensor) -> Tensor:
        return segments.sorted_segments(self._mode, input_x, segment_ids)


class SegmentSum(_Segments):
    """The sum of each segment."""

    _mode = "add"


class SegmentProd(_Segments):
    """The product of each segment."""

    _mode = "mul"


class SegmentMean(_Segments):
    """The mean of each segment; an empty one gives 0."""

    _mode = "mean"


class SegmentMax(_Segments):
    """The maximum of each segment; an empty one gives 0."""

    _mode = "max"


class SegmentMin(_Segments):
    """The minimum of each segment; an empty one gives 0."""

    _mode = "min"
