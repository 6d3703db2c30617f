"""Operator classes on the parts of sparse and ragged tensors."""

from mindspore import _ops
from mindspore._ops.arguments import DType, Shape
from mindspore._ops.array import sparse
from mindspore._ops.base import Tensor
from mindspore.ops.primitive import Primitive

__all__ = [
    "SparseToDense", "Coalesce", "SparseSlice", "SparseTensorDenseAdd", "SparseTensorDenseMatmul", "EditDistance",
    "RaggedRange",
]  # fmt: skip


class SparseToDense(Primitive):
    """The dense tensor with `values` at `indices`."""

    __call__ = staticmethod(sparse.sparse_to_dense)


class Coalesce(Primitive):
    """See `coalesce`."""

    __call__ = staticmethod(sparse.coalesce)


class SparseSlice(Primitive):
    """The indices, values and shape of a block of a sparse tensor."""

    __call__ = staticmethod(sparse.sparse_slice)


class SparseTensorDenseAdd(Primitive):
    """The sum of a sparse and a dense tensor."""

    def __call__(self, x1_indices: Tensor, x1_values: Tensor, x1_shape: Shape, x2: Tensor) -> Tensor:
        return _ops.addn([sparse.sparse_to_dense(x1_indices, x1_values, x1_shape), x2])


class SparseTensorDenseMatmul(Primitive):
    """The product of a sparse and a dense matrix, either of which may be replaced by its adjoint."""

    def __init__(self, adjoint_st: bool = False, adjoint_dt: bool = False) -> None:
        super().__init__()
        self.adjoint_st, self.adjoint_dt = adjoint_st, adjoint_dt

    def __call__(self, indices: Tensor, values: Tensor, sparse_shape: Shape, dense: Tensor) -> Tensor:
        return sparse.sparse_matmul(indices, values, sparse_shape, dense, self.adjoint_st, self.adjoint_dt)


class EditDistance(Primitive):
    """The Levenshtein distance between sparse sequences, with `normalize` divided by the truth's length."""

    def __init__(self, normalize: bool = True) -> None:
        super().__init__()
        self.normalize = normalize

    def __call__(
        self,
        hypothesis_indices: Tensor,
        hypothesis_values: Tensor,
        hypothesis_shape: Tensor,
        truth_indices: Tensor,
        truth_values: Tensor,
        truth_shape: Tensor,
    ) -> Tensor:
        hypothesis = hypothesis_indices, hypothesis_values, hypothesis_shape
        return sparse.edit_distance(hypothesis, (truth_indices, truth_values, truth_shape), self.normalize)


class RaggedRange(Primitive):
    """Where each of several ranges starts in their concatenation, and that concatenation."""

    def __init__(self, Tsplits: DType) -> None:
        super().__init__()
        self.Tsplits = Tsplits

    def __call__(self, starts: Tensor, limits: Tensor, deltas: Tensor) -> tuple[Tensor, Tensor]:
        splits, values = sparse.ragged_range(starts, limits, deltas)
        return _ops.cast(splits, self.Tsplits), values
