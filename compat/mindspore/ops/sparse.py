"""Functions of sparse tensors. An elementwise one applies to the stored values only, in either format."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from mindspore import _ops
from mindspore._checks import check_axis
from mindspore._ops.arguments import DType, Operand
from mindspore._ops.base import Tensor, as_tensor
from mindspore.common.sparse_tensor import COOTensor, CSRTensor, RowTensor, to_coo, to_csr

__all__ = [
    "coo_abs", "coo_neg", "coo_acos", "coo_acosh", "coo_asin", "coo_asinh", "coo_atan", "coo_atanh", "coo_ceil",
    "coo_cos", "coo_cosh", "coo_exp", "coo_expm1", "coo_floor", "coo_inv", "coo_isfinite", "coo_isinf", "coo_isnan",
    "coo_log", "coo_log1p", "coo_relu", "coo_relu6", "coo_round", "coo_sigmoid", "coo_sin", "coo_sinh", "coo_softsign",
    "coo_sqrt", "coo_square", "coo_tan", "coo_tanh", "coo_add", "coo_concat", "csr_add", "csr_mm", "csr_softmax",
    "csr_gather", "csr_mul", "csr_div", "csr_to_coo", "csr_to_dense", "row_tensor_add", "coo_tensor_get_indices",
    "coo_tensor_get_values", "coo_tensor_get_dense_shape", "csr_tensor_get_indptr", "csr_abs", "csr_neg", "csr_ceil",
    "csr_floor", "csr_round", "csr_sin", "csr_cos", "csr_tan", "csr_sinh", "csr_cosh", "csr_tanh", "csr_asin",
    "csr_acos", "csr_atan", "csr_asinh", "csr_acosh", "csr_atanh", "csr_exp", "csr_expm1", "csr_log", "csr_log1p",
    "csr_inv", "csr_sqrt", "csr_square", "csr_isfinite", "csr_isinf", "csr_isnan", "csr_relu", "csr_relu6",
    "csr_sigmoid", "csr_softsign", "csr_mv", "csr_reduce_sum", "csr_tensor_get_indices", "row_tensor_get_indices",
    "csr_tensor_get_values", "row_tensor_get_values", "csr_tensor_get_dense_shape", "row_tensor_get_dense_shape",
    "dense_to_sparse_coo", "dense_to_sparse_csr", "make_coo_tensor", "make_sparse_tensor", "make_csr_tensor",
    "make_row_tensor", "make_row_tensor_inner",
]  # fmt: skip

Sparse = TypeVar("Sparse", COOTensor, CSRTensor)


def coo_abs(x: Sparse) -> Sparse:
    return x.abs()


def coo_neg(x: Sparse) -> Sparse:
    return -x


def coo_acos(x: Sparse) -> Sparse:
    return x.with_values(_ops.acos(x.values))


def coo_acosh(x: Sparse) -> Sparse:
    return x.with_values(_ops.acosh(x.values))


def coo_asin(x: Sparse) -> Sparse:
    return x.with_values(_ops.asin(x.values))


def coo_asinh(x: Sparse) -> Sparse:
    return x.with_values(_ops.asinh(x.values))


def coo_atan(x: Sparse) -> Sparse:
    return x.with_values(_ops.atan(x.values))


def coo_atanh(x: Sparse) -> Sparse:
    return x.with_values(_ops.atanh(x.values))


def coo_ceil(x: Sparse) -> Sparse:
    return x.with_values(_ops.ceil(x.values))


def coo_cos(x: Sparse) -> Sparse:
    return x.with_values(_ops.cos(x.values))


def coo_cosh(x: Sparse) -> Sparse:
    return x.with_values(_ops.cosh(x.values))


def coo_exp(x: Sparse) -> Sparse:
    return x.with_values(_ops.exp(x.values))


def coo_expm1(x: Sparse) -> Sparse:
    return x.with_values(_ops.expm1(x.values))


def coo_floor(x: Sparse) -> Sparse:
    return x.with_values(_ops.floor(x.values))


def coo_inv(x: Sparse) -> Sparse:
    return x.with_values(_ops.inv(x.values))


def coo_isfinite(x: Sparse) -> Sparse:
    return x.with_values(_ops.isfinite(x.values))


def coo_isinf(x: Sparse) -> Sparse:
    return x.with_values(_ops.isinf(x.values))


def coo_isnan(x: Sparse) -> Sparse:
    return x.with_values(_ops.isnan(x.values))


def coo_log(x: Sparse) -> Sparse:
    return x.with_values(_ops.log(x.values))


def coo_log1p(x: Sparse) -> Sparse:
    return x.with_values(_ops.log1p(x.values))


def coo_relu(x: Sparse) -> Sparse:
    return x.with_values(_ops.relu(x.values))


def coo_relu6(x: Sparse) -> Sparse:
    return x.with_values(_ops.relu6(x.values))


def coo_round(x: Sparse) -> Sparse:
    return x.with_values(_ops.round(x.values))


def coo_sigmoid(x: Sparse) -> Sparse:
    return x.with_values(_ops.sigmoid(x.values))


def coo_sin(x: Sparse) -> Sparse:
    return x.with_values(_ops.sin(x.values))


def coo_sinh(x: Sparse) -> Sparse:
    return x.with_values(_ops.sinh(x.values))


def coo_softsign(x: Sparse) -> Sparse:
    return x.with_values(_ops.softsign(x.values))


def coo_sqrt(x: Sparse) -> Sparse:
    return x.with_values(_ops.sqrt(x.values))


def coo_square(x: Sparse) -> Sparse:
    return x.with_values(_ops.square(x.values))


def coo_tan(x: Sparse) -> Sparse:
    return x.with_values(_ops.tan(x.values))


def coo_tanh(x: Sparse) -> Sparse:
    return x.with_values(_ops.tanh(x.values))


def coo_add(x1: COOTensor, x2: COOTensor, thresh: Operand) -> COOTensor:
    """The sum, without the entries whose size is below `thresh`."""
    return x1.add(x2, thresh)


def coo_concat(sp_input: Sequence[COOTensor], concat_dim: int = 0) -> COOTensor:
    """Join along an axis."""
    axis, shape = check_axis("coo_concat", concat_dim, sp_input[0].ndim), list(sp_input[0].shape)
    shape[axis], shifted = 0, []
    for part in sp_input:
        shifted.append(part.indices + as_tensor(np.eye(len(shape))[axis] * shape[axis], part.indices.dtype))
        shape[axis] += part.shape[axis]
    return COOTensor(_ops.cat(shifted), _ops.cat([part.values for part in sp_input]), shape).coalesce()


def csr_add(a: CSRTensor, b: CSRTensor, alpha: Operand, beta: Operand) -> CSRTensor:
    """`alpha * a + beta * b`."""
    return a.add(b, alpha, beta)


def _transposed(x: CSRTensor, transpose: bool, adjoint: bool) -> CSRTensor:
    if not (transpose or adjoint):
        return x
    return COOTensor(
        _ops.fliplr(x.to_coo().indices), _ops.conj(x.values) if adjoint else x.values, x.shape[::-1]
    ).to_csr()


def csr_mm(
    a: CSRTensor,
    b: CSRTensor | Tensor,
    trans_a: bool = False,
    trans_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
) -> Any:
    """The matrix product, which is sparse if `b` is."""
    if isinstance(b, CSRTensor):
        b = _transposed(b, trans_b, adjoint_b)
    elif trans_b or adjoint_b:
        b = _ops.adjoint(b) if adjoint_b else _ops.t(b)
    return _transposed(a, trans_a, adjoint_a).mm(b)


def csr_softmax(logits: CSRTensor, dtype: DType) -> CSRTensor:
    """The softmax over the stored values of each row."""
    rows, values, height = _ops.csr2coo(logits.indptr, logits.size), _ops.cast(logits.values, dtype), logits.shape[0]
    powers = _ops.exp(values - _ops.stop_gradient(_ops.unsorted_segment_max(values, rows, height))[rows])
    return logits.with_values(powers / _ops.unsorted_segment_sum(powers, rows, height)[rows])


def csr_gather(indptr: Tensor, indices: Tensor, dense: Tensor, sparse_shape: Sequence[int]) -> Tensor:
    """The elements of `dense` at the entries of a CSR pattern."""
    return _ops.broadcast_to(dense, sparse_shape)[_ops.csr2coo(indptr, indices.size), indices]


def csr_mul(x: CSRTensor, y: Tensor) -> CSRTensor:
    """The stored values times those of a dense tensor."""
    return x * y


def csr_div(x: CSRTensor, y: Tensor) -> Tensor:
    """The stored values over those of a dense tensor, as a vector."""
    return (x / y).values


def csr_to_coo(tensor: CSRTensor) -> COOTensor:
    return tensor.to_coo()


def csr_to_dense(csr_tensor: CSRTensor) -> Tensor:
    return csr_tensor.to_dense()


def row_tensor_add(x: RowTensor, y: Tensor) -> Tensor:
    """The dense sum."""
    return _ops.scatter_add(_ops.deepcopy(y), x.indices, x.values)


def coo_tensor_get_indices(x: Any) -> Tensor:
    return x.indices


def coo_tensor_get_values(x: Any) -> Tensor:
    return x.values


def coo_tensor_get_dense_shape(x: Any) -> tuple[int, ...]:
    return x.shape


def csr_tensor_get_indptr(x: CSRTensor) -> Tensor:
    return x.indptr


csr_abs, csr_neg, csr_ceil, csr_floor, csr_round = coo_abs, coo_neg, coo_ceil, coo_floor, coo_round
csr_sin, csr_cos, csr_tan, csr_sinh, csr_cosh, csr_tanh = coo_sin, coo_cos, coo_tan, coo_sinh, coo_cosh, coo_tanh
csr_asin, csr_acos, csr_atan = coo_asin, coo_acos, coo_atan
csr_asinh, csr_acosh, csr_atanh = coo_asinh, coo_acosh, coo_atanh
csr_exp, csr_expm1, csr_log, csr_log1p = coo_exp, coo_expm1, coo_log, coo_log1p
csr_inv, csr_sqrt, csr_square = coo_inv, coo_sqrt, coo_square
csr_isfinite, csr_isinf, csr_isnan = coo_isfinite, coo_isinf, coo_isnan
csr_relu, csr_relu6, csr_sigmoid, csr_softsign = coo_relu, coo_relu6, coo_sigmoid, coo_softsign
csr_mv, csr_reduce_sum = CSRTensor.mv, CSRTensor.sum
csr_tensor_get_indices = row_tensor_get_indices = coo_tensor_get_indices
csr_tensor_get_values = row_tensor_get_values = coo_tensor_get_values
csr_tensor_get_dense_shape = row_tensor_get_dense_shape = coo_tensor_get_dense_shape
dense_to_sparse_coo, dense_to_sparse_csr = to_coo, to_csr
make_coo_tensor = make_sparse_tensor = COOTensor
make_csr_tensor = CSRTensor
make_row_tensor = make_row_tensor_inner = RowTensor
