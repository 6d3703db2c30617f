"""Layers on sparse tensors."""

from mindspore._ops.arguments import Shape
from mindspore._ops.array.sparse import sparse_matmul
from mindspore._ops.base import Tensor
from mindspore.common.sparse_tensor import COOTensor, CSRTensor
from mindspore.nn.cell import Cell

__all__ = ["SparseToDense", "SparseTensorDenseMatmul"]


class SparseToDense(Cell):
    """A sparse tensor as a dense one."""

    def construct(self, sparse_tensor: COOTensor | CSRTensor) -> Tensor:
        return sparse_tensor.to_dense()


class SparseTensorDenseMatmul(Cell):
    """See `ops.SparseTensorDenseMatmul`."""

    def __init__(self, adjoint_st: bool = False, adjoint_dt: bool = False) -> None:
        super().__init__()
        self.adjoint_st, self.adjoint_dt = adjoint_st, adjoint_dt

    def construct(self, indices: Tensor, values: Tensor, sparse_shape: Shape, dense: Tensor) -> Tensor:
        return sparse_matmul(indices, values, sparse_shape, dense, self.adjoint_st, self.adjoint_dt)
