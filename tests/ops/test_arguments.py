import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, _api, mint, ops

x = Tensor(np.arange(6, dtype=np.float32).reshape(2, 3))
ints = Tensor([1, 2], ms.int32)

DTYPES = [
    (lambda: ints.sum(), ms.int64),
    (lambda: ops.ReduceSum()(ints), ms.int32),
    (lambda: ints.mean(), ms.int32),
    (lambda: ints.cumsum(0), ms.int32),
    (lambda: mint.cumsum(ints, 0), ms.int64),
    (lambda: ints / ints, ms.float32),
    (lambda: ops.RealDiv()(ints, ints), ms.int32),
    (lambda: ints**0.5, ms.float32),
    (lambda: x.argmax(), ms.int64),
    (lambda: x.argmin(), ms.int32),
    (lambda: ops.Argmax()(x), ms.int32),
    (lambda: x.topk(1)[1], ms.int32),
    (lambda: mint.topk(x, 1)[1], ms.int64),
    (lambda: x.sort()[1], ms.int32),
    (lambda: x.nonzero(), ms.int64),
    (lambda: ops.one_hot(ints, 3), ms.int64),
    (lambda: ops.full((1,), True), ms.bool_),
    (lambda: ops.add(1, 2), ms.int64),
    (lambda: ops.clip_by_value(x.half(), Tensor(0.0), Tensor(1.0)), ms.float16),
    (lambda: x.bfloat16().norm(), ms.bfloat16),
    (lambda: x.sum(1, True, dtype=ms.float16), ms.float16),
    (lambda: x.sum(1, ms.float16, True), ms.float16),
    (lambda: mint.randn((2,), ms.float16), ms.float16),
    (lambda: mint.normal(x.half(), 1.0), ms.float16),
]
MISTAKES = [
    (lambda: x.reshape(4, 2), ValueError),
    (lambda: x.reshape(2.0, 3), TypeError),
    (lambda: x.sum(axis=2), ValueError),
    (lambda: x.permute(0, 0), ValueError),
    (lambda: x @ x, ValueError),
    (lambda: ops.MatMul()(x, x[0]), ValueError),
    (lambda: ops.cat([x, x.T]), ValueError),
    (lambda: ops.cat(x), TypeError),
    (lambda: ops.Split(1, 2)(x), ValueError),
    (lambda: ops.exp(np.ones(2)), TypeError),
    (lambda: x & x, TypeError),
    (lambda: ops.zeros((-1,)), ValueError),
    (lambda: ops.gather(x, x, 0), TypeError),
    (lambda: ops.gather(x, ints, 0), RuntimeError),
    (lambda: ops.gather_nd(x, ints[None] * 2), RuntimeError),
    (lambda: ops.topk(x, 4), ValueError),
    (lambda: ops.scatter_nd(ints[:, None], x, (3, 2)), ValueError),
    (lambda: ops.slice(x, (0, 2), (1, 2)), ValueError),
    (lambda: ops.clamp(x), ValueError),
    (lambda: x.masked_scatter(x > 0, x[0]), ValueError),
    (lambda: ops.CheckNumerics()(x / 0), ValueError),
    (lambda: ops.randint(3, 3, (1,)), ValueError),
    (lambda: ops.randn(2, dtype=ms.int32), ValueError),
    (lambda: ops.bernoulli(x, 1.5), ValueError),
    (lambda: ops.where(x > 0), TypeError),
    (lambda: x.sum_to_size(3, 2), ValueError),
    (lambda: ops.split(x[0, 0], 1), ValueError),
    (lambda: ops.cholesky(-ops.eye(2)), RuntimeError),
    (lambda: ops.matrix_solve(ops.zeros((2, 2)), x), ValueError),
    (lambda: ms.Parameter(ints).set_data(1.5), TypeError),
]


@pytest.mark.parametrize(("call", "dtype"), DTYPES)
def test_result_dtype(call, dtype):
    assert call().dtype == dtype


@pytest.mark.parametrize(("call", "error"), MISTAKES)
def test_mistake(call, error):
    with pytest.raises(error):
        call().asnumpy()


def test_narrow_integers():
    pixels, index = Tensor([0, 44, 255], ms.uint8), Tensor([-1], ms.int8)
    assert ((pixels < 256) & (pixels != 300) & ops.less(-1, pixels) & (ints[0] < 2**31)).all()
    long = ops.index_fill(ops.arange(300), 0, index, 7)
    assert long[index].tolist() == [7]
    assert ops.unsorted_segment_sum(ops.ones(1), index, 257).sum() == 0


def test_signatures_of_1x(monkeypatch):
    monkeypatch.setattr(_api, "_version", "1.x")
    assert [part.tolist() for part in ops.max(x, 1, keep_dims=True)] == [[[2], [2]], [[2], [5]]]
    assert x.max(1).tolist() == [2, 5]
    assert x.transpose(0, 1).shape == (2, 3)
    assert x.repeat(2, 1).shape == (2, 6)
    assert [part.shape for part in (*ops.split(x, 1, 3), *x.split(1, 3), *x.chunk(3, 1))] == [(2, 1)] * 9
    assert ops.norm(x, 1, 1).tolist() == [3, 12]
