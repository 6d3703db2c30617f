"""Sparse tensors: immutable bundles of dense Tensors. Gradients flow through their `values`."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._checks import check_axis, check_tensor
from mindspore._ops.arguments import DType, Operand, Shape, as_shape, index_input
from mindspore._ops.array import sparse
from mindspore._ops.base import Tensor, as_tensor, read

__all__ = ["COOTensor", "CSRTensor", "RowTensor", "SparseTensor"]


class _Sparse:
    _parts = ("indices", "values")

    def __init__(self, parts: Any, index_rank: int) -> None:
        indices, values, shape = parts
        name = type(self).__name__
        self.indices: Tensor = index_input(name, indices)
        self.values: Tensor = check_tensor(name, "values", values)
        self.shape = as_shape(name, shape)
        if indices.ndim != index_rank or indices.shape[:1] != values.shape[:1]:
            raise ValueError(
                f"For '{name}', indices of shape {indices.shape} do not fit values of shape {values.shape}."
            )

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def size(self) -> int:
        """The number of stored elements."""
        return self.values.size

    @property
    def itemsize(self) -> int:
        return self.values.itemsize

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dense_shape(self) -> tuple[int, ...]:
        return self.shape

    def with_values(self, values: Tensor) -> Self:
        """The same entries with other values."""
        result = copy.copy(self)
        result.values = values
        return result

    def astype(self, dtype: DType) -> Self:
        return self.with_values(_ops.cast(self.values, dtype))

    def abs(self) -> Self:
        return self.with_values(_ops.abs(self.values))

    def to_tuple(self) -> tuple:
        """The constructor's arguments."""
        return (*(getattr(self, part) for part in self._parts), self.shape)

    def __neg__(self) -> Self:
        return self.with_values(_ops.neg(self.values))

    def __repr__(self) -> str:
        parts = ", ".join(f"{part}={getattr(self, part)!r}" for part in self._parts)
        return f"{type(self).__name__}(shape={list(self.shape)}, dtype={self.dtype}, {parts})"


class _Matrix(_Sparse):
    """The arithmetic that both formats derive from the coordinates of their entries."""

    _coordinates: Tensor

    def to_dense(self) -> Tensor:
        """The dense tensor; values at one position are summed."""
        return sparse.sparse_to_dense(self._coordinates, self.values, self.shape)

    def _with_dense(self, operator: Callable[..., Tensor], other: Operand) -> Self:
        if isinstance(other, Tensor):
            other = _ops.gather_nd(_ops.broadcast_to(other, self.shape), self._coordinates)
        return self.with_values(operator(self.values, other))

    def __mul__(self, other: Operand) -> Self:
        return self._with_dense(_ops.mul, other)

    def __truediv__(self, other: Operand) -> Self:
        return self._with_dense(_ops.div, other)

    def __sub__(self, other: Any) -> Any:
        return self + -other  # type: ignore[operator]


class COOTensor(_Matrix):
    """`values[i]` at the coordinates `indices[i]`."""

    def __init__(
        self,
        indices: Tensor | None = None,
        values: Tensor | None = None,
        shape: Shape | None = None,
        coo_tensor: COOTensor | None = None,
    ) -> None:
        super().__init__((indices, values, shape) if coo_tensor is None else coo_tensor.to_tuple(), index_rank=2)
        self._coordinates = self.indices

    def coalesce(self) -> COOTensor:
        """The entries in order, with those at one position summed."""
        return COOTensor(*sparse.merge_duplicates(self.indices, self.values), self.shape)

    def to_csr(self) -> CSRTensor:
        rows, columns = _ops.unstack(self.indices, 1)
        order = _ops.argsort(_ops.cast(rows, mstype.int64) * self.shape[1] + columns)
        return CSRTensor(_ops.coo2csr(rows[order], self.shape[0]), columns[order], self.values[order], self.shape)

    def add(self, other: COOTensor, thresh: Operand) -> COOTensor:
        """The sum, without the entries whose size is below `thresh`."""
        if self.shape != other.shape:
            raise ValueError(f"Sparse tensors of shapes {self.shape} and {other.shape} cannot be added.")
        indices, values = sparse.merge_duplicates(
            _ops.cat([self.indices, other.indices]), _ops.cat([self.values, other.values])
        )
        kept = ~(_ops.abs(values) < thresh)
        return COOTensor(indices[kept], values[kept], self.shape)

    def __add__(self, other: COOTensor | Tensor) -> Any:
        return self.add(other, 0) if isinstance(other, COOTensor) else _ops.add(self.to_dense(), other)


class CSRTensor(_Matrix):
    """Row `r` has `values[i]` in column `indices[i]`, for `i` from `indptr[r]` up to `indptr[r + 1]`."""

    _parts = ("indptr", "indices", "values")  # type: ignore[assignment]

    def __init__(
        self,
        indptr: Tensor | None = None,
        indices: Tensor | None = None,
        values: Tensor | None = None,
        shape: Shape | None = None,
        csr_tensor: CSRTensor | None = None,
    ) -> None:
        starts, *rest = (indptr, indices, values, shape) if csr_tensor is None else csr_tensor.to_tuple()
        super().__init__(rest, index_rank=1)
        self.indptr = index_input("CSRTensor", starts)
        if self.indptr.shape != (self.shape[0] + 1,):
            raise ValueError(
                f"For 'CSRTensor', 'indptr' needs {self.shape[0] + 1} entries, but has shape {self.indptr.shape}."
            )

    @property
    def _coordinates(self) -> Tensor:  # type: ignore[override]
        return _ops.stack([_ops.csr2coo(self.indptr, self.indices.size), self.indices], 1)

    def to_coo(self) -> COOTensor:
        return COOTensor(self._coordinates, self.values, self.shape)

    def add(self, b: CSRTensor, alpha: Operand, beta: Operand) -> CSRTensor:
        """`alpha * self + beta * b`."""
        return self.with_values(self.values * alpha).to_coo().add(b.with_values(b.values * beta).to_coo(), 0).to_csr()

    def sum(self, axis: int) -> Tensor:
        """The dense sums along `axis`, which is kept with size 1."""
        axis = check_axis("CSRTensor.sum", axis, 2)
        totals = _ops.unsorted_segment_sum(self.values, self._coordinates[:, 1 - axis], self.shape[1 - axis])
        return _ops.expand_dims(totals, axis)

    def mv(self, dense_vector: Tensor) -> Tensor:
        """The product with a dense column."""
        return sparse.sparse_matmul(self._coordinates, self.values, self.shape, dense_vector)

    def mm(self, matrix: Tensor | CSRTensor) -> Any:
        """The matrix product, which is sparse if `matrix` is."""
        if not isinstance(matrix, CSRTensor):
            return self.mv(matrix)
        if self.shape[1] != matrix.shape[0]:
            raise ValueError(f"Sparse matrices of shapes {self.shape} and {matrix.shape} cannot be multiplied.")
        # Each entry (i, k) meets every entry of the other's row k.
        (rows, middle), starts = read(self._coordinates).T, read(matrix.indptr)
        counts = np.diff(starts)[middle]
        left = np.repeat(np.arange(len(middle)), counts)
        right = np.arange(len(left)) + (starts[middle] - np.cumsum(counts) + counts)[left]
        indices = as_tensor(np.stack([rows[left], read(matrix.indices)[right]], 1))
        return (
            COOTensor(indices, self.values[left] * matrix.values[right], (self.shape[0], matrix.shape[1]))
            .coalesce()
            .to_csr()
        )

    def __add__(self, other: CSRTensor) -> CSRTensor:
        return self.add(other, 1, 1)


class RowTensor(_Sparse):
    """The rows `values` at the positions `indices`, as in the gradient of an embedding table."""

    def __init__(
        self,
        indices: Tensor | None = None,
        values: Tensor | None = None,
        shape: Shape | None = None,
        row_tensor: RowTensor | None = None,
        *,
        dense_shape: Shape | None = None,
    ) -> None:
        parts = (
            (indices, values, dense_shape if shape is None else shape) if row_tensor is None else row_tensor.to_tuple()
        )
        super().__init__(parts, index_rank=1)


class SparseTensor(COOTensor):
    """The older name of `COOTensor`."""

    def __init__(
        self, indices: Tensor, values: Tensor, shape: Shape | None = None, *, dense_shape: Shape | None = None
    ) -> None:
        super().__init__(indices, values, dense_shape if shape is None else shape)


def to_coo(tensor: Tensor) -> COOTensor:
    """The non-zero elements as a `COOTensor` with int32 indices."""
    indices = as_tensor(read(_ops.nonzero(tensor)), mstype.int32)
    return COOTensor(indices, _ops.gather_nd(tensor, indices), tensor.shape)


def to_csr(tensor: Tensor) -> CSRTensor:
    """The non-zero elements of a matrix as a `CSRTensor`."""
    return to_coo(tensor).to_csr()
