"""The operator classes behind `mint`, which scripts import from `ops.auto_generate`."""

from collections.abc import Sequence

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._ops.arguments import Axis, DType, Operand, cast_if_given
from mindspore._ops.array import joining, python_values, sorting
from mindspore._ops.base import Tensor, write
from mindspore._ops.math import arithmetic, cumulative
from mindspore.ops.primitive import Primitive
from mindspore.ops.primitives.array.creation import OneHot

__all__ = [
    "MatMulExt", "BatchMatMulExt", "Outer", "FmodScalar", "TypeAs", "TensorToScalar", "OneHotExt", "AddExt", "SubExt",
    "SumExt", "MeanExt", "CumsumExt", "SortExt", "TopkExt", "StackExt", "SplitWithSize", "IndexSelect", "Scatter",
    "ZerosLikeExt", "InplaceCopy",
]  # fmt: skip


class MatMulExt(Primitive):
    """See `matmul`."""

    __call__ = staticmethod(_ops.matmul)


class BatchMatMulExt(Primitive):
    """See `bmm`."""

    __call__ = staticmethod(_ops.bmm)


class Outer(Primitive):
    """See `outer`."""

    __call__ = staticmethod(_ops.outer)


class FmodScalar(Primitive):
    """See `fmod`."""

    __call__ = staticmethod(_ops.fmod)


class TypeAs(Primitive):
    """See `type_as`."""

    __call__ = staticmethod(_ops.type_as)


class TensorToScalar(Primitive):
    """See `array_to_scalar`."""

    __call__ = staticmethod(python_values.array_to_scalar)


class OneHotExt(OneHot):
    """See `one_hot`."""


class AddExt(Primitive):
    """`input + alpha * other`."""

    def __call__(self, input: Operand, other: Operand, alpha: Operand = 1) -> Tensor:
        return arithmetic.add_scaled(input, other, alpha=alpha)


class SubExt(Primitive):
    """`input - alpha * other`."""

    def __call__(self, input: Operand, other: Operand, alpha: Operand = 1) -> Tensor:
        return _ops.subtract(input, other, alpha=alpha)


class SumExt(Primitive):
    """See `mint.sum`."""

    def __call__(self, input: Tensor, dim: Axis = None, keepdim: bool = False, dtype: DType = None) -> Tensor:
        return _ops.sum(input, dim, keepdim, dtype=dtype)


class MeanExt(Primitive):
    """See `mint.mean`."""

    def __call__(self, input: Tensor, dim: Axis = None, keepdim: bool = False, dtype: DType = None) -> Tensor:
        return _ops.mean(cast_if_given(input, dtype), dim, keepdim)


class CumsumExt(Primitive):
    """See `mint.cumsum`."""

    def __call__(self, input: Tensor, dim: int, dtype: DType = None) -> Tensor:
        return _ops.cumsum(cumulative.widened(input, dtype), dim)


class SortExt(Primitive):
    """See `mint.sort`."""

    def __call__(
        self, input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False
    ) -> tuple[Tensor, Tensor]:
        return sorting.sort_with_indices(input, dim, descending, mstype.int64)


class TopkExt(Primitive):
    """See `mint.topk`."""

    def __call__(
        self, input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True
    ) -> tuple[Tensor, Tensor]:
        return sorting.best(input, k, dim, largest, mstype.int64)


class StackExt(Primitive):
    """See `mint.stack`."""

    def __init__(self, dim: int = 0) -> None:
        super().__init__()
        self.dim = dim

    def __call__(self, tensors: Sequence[Tensor]) -> Tensor:
        return _ops.stack(tensors, self.dim)


class SplitWithSize(Primitive):
    """See `mint.split`."""

    def __call__(self, input: Tensor, split_size: Sequence[int], dim: int = 0) -> tuple[Tensor, ...]:
        return joining.split_by_size(input, split_size, dim)


class IndexSelect(Primitive):
    """See `mint.index_select`."""

    def __call__(self, input: Tensor, dim: int, index: Tensor) -> Tensor:
        return _ops.index_select(input, dim, index)


class Scatter(Primitive):
    """See `tensor_scatter_elements`."""

    def __call__(self, input: Tensor, dim: int, index: Tensor, src: Tensor, reduce: str = "none") -> Tensor:
        return _ops.tensor_scatter_elements(input, index, src, dim, reduce)


class ZerosLikeExt(Primitive):
    """See `zeros_like`."""

    def __call__(self, input: Tensor, dtype: DType = None) -> Tensor:
        return _ops.zeros_like(input, dtype=dtype)


class InplaceCopy(Primitive):
    """Write `src` into `input`."""

    def __call__(self, input: Tensor, src: Tensor, non_blocking: bool = False) -> Tensor:
        return write(input, src)
