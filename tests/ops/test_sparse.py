import pytest

import mindspore as ms
from mindspore import Tensor, nn
from ops.tables import each, table_test

test_formats = table_test(
    """
    (x * mask).to_coo().to_dense(); (x * mask).to_csr().to_dense() = x * mask
    ops.csr_to_coo(ops.dense_to_sparse_csr(x * mask)).to_dense() = x * mask
    (mask.to_coo().astype(ms.float32) * x).to_dense() = x * mask
    ops.csr_to_dense(ops.csr_mul(mask.to_csr().astype(ms.float32), x)) = x * mask
    ops.SparseToDense()(points, u, (3, 4)) = at(np.add, x * 0, (*points.T,), u)
    ms.COOTensor(points, u, (3, 4)).coalesce().to_dense() = at(np.add, x * 0, (*points.T,), u)
    ms.SparseTensor(points, u, (3, 4)).to_dense() = at(np.add, x * 0, (*points.T,), u)
    ops.SparseTensorDenseAdd()(points, u, T([3, 4]), x) = at(np.add, x, (*points.T,), u)
    ms.COOTensor(points, u, (3, 4)) + x = at(np.add, x, (*points.T,), u)
    ops.Coalesce()(points.T, u, T([3, 4]))[:2] = [[0, 2], [1, 3]], [u[0] + u[2], u[1]]
    ops.SparseSlice()(points, u, T([3, 4]), T([1, 1]), T([5, 3])) = [[1, 2]], u[1:2], [2, 3]
    ((x * mask).to_coo() - y.to_coo()).to_dense(); ((x * mask).to_csr() - y.to_csr()).to_dense() = x * mask - y
    ops.csr_add(x.to_csr(), (y * mask).to_csr(), T(2.0), T(3.0)).to_dense() = 2 * x + 3 * y * mask
    ops.coo_add(x.to_coo(), y.to_coo(), T(1.0)).to_dense() = (x + y) * (abs(x + y) >= 1)
    ops.coo_concat([(x * mask).to_coo(), y.to_coo()], 1).to_dense() = np.hstack([x * mask, y])
    (x * mask).to_csr().mm(y.T); ops.csr_mv((x * mask).to_csr(), y.T) = x * mask @ y.T
    ops.csr_mm((x * mask).to_csr(), y.to_csr(), trans_b=True).to_dense() = x * mask @ y.T
    ops.SparseTensorDenseMatmul(True, True)(*(x * mask).T.to_coo().to_tuple(), y) = x * mask @ y.T
    (x * mask).to_csr().sum(1) = (x * mask).sum(1, keepdims=True)
    ops.csr_div(x.to_csr(), y) = (x / y).ravel()
    ops.csr_softmax(x.to_csr(), ms.float32).to_dense() = special.softmax(x, 1)
    ops.csr_gather(*mask.to_csr().to_tuple()[:2], x, (3, 4)) = x[mask]
    ops.row_tensor_add(ms.RowTensor(rows, y, (3, 4)), x) = at(np.add, x, rows, y)
    (ops.csr_tensor_get_indices(s := x.to_csr()), ops.csr_tensor_get_indptr(s)) = [0, 1, 2, 3] * 3, [0, 4, 8, 12]
    ops.csr_tensor_get_values(x.to_csr()) = x.ravel()
    (ops.csr_tensor_get_dense_shape(s := x.to_csr()), s.size, s.ndim, s.itemsize) = (3, 4), 12, 2, 4
    ops.EditDistance()(T([[0, 0], [0, 1]]), T([1, 2]), T([2, 2]), T([[0, 0], [1, 0]]), T([2, 5]), T([2, 2])) = [1, 1]
    ops.RaggedRange(ms.int64)(j, j + order, T(1)) = [0, 2, 2, 3], [2, 3, 8]
    """,
    each(
        "ops.coo_{0}(p[None].to_coo()).values; ops.csr_{0}(p[None].to_csr()).values = {1}(p)",
        """abs:abs neg:np.negative acos:np.acos acosh:np.acosh asin:np.asin asinh:np.asinh atan:np.atan atanh:np.atanh
        ceil:np.ceil
        cos:np.cos cosh:np.cosh exp:np.exp expm1:np.expm1 floor:np.floor inv:np.reciprocal isfinite:np.isfinite
        isinf:np.isinf
        isnan:np.isnan log:np.log log1p:np.log1p relu:abs relu6:abs round:np.round sigmoid:special.expit sin:np.sin
        sinh:np.sinh
        softsign:1/(1+p)* sqrt:np.sqrt square:np.square tan:np.tan tanh:np.tanh""",
    ),
)


def test_layers():
    sparse = ms.COOTensor(Tensor([[0, 1], [1, 0]]), Tensor([2.0, 3.0]), (2, 2))
    assert nn.SparseToDense()(sparse).tolist() == [[0, 2], [3, 0]]
    assert nn.SparseTensorDenseMatmul()(*sparse.to_tuple(), Tensor([[1.0], [10.0]])).tolist() == [[20], [3]]


def test_parts_must_fit():
    with pytest.raises(ValueError, match="indptr"):
        ms.CSRTensor(Tensor([0, 1]), Tensor([0]), Tensor([1.0]), (2, 2))


def test_description():
    rows = ms.RowTensor(Tensor([1], ms.int32), Tensor([[2, 3]]), dense_shape=(3, 2))
    assert (rows.dtype, rows.dense_shape) == (ms.int64, (3, 2))
    assert repr(rows).startswith("RowTensor(shape=[3, 2], dtype=Int64, indices=Tensor(shape=[1], dtype=Int32")
