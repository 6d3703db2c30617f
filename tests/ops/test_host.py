import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, ops

x = Tensor([1.0, 2.0, 3.0])


def times_ten(x, out, dout):
    return (dout * 10,)


def test_py_func():
    op = ops.PyFunc(lambda a, b: (a + b, a.sum()), [ms.float32] * 2, [(3,)] * 2, [ms.float32, ms.int32], [(3,), ()])
    pair, total = op((x, x * 2))
    assert (pair.tolist(), total.item(), total.dtype) == ([3, 6, 9], 6, ms.int32)


@pytest.mark.parametrize("wrap", [lambda function: function, ms.jit])
def test_custom(wrap):
    op = ops.Custom(np.square, lambda shape: shape, lambda dtype: dtype, "pyfunc", times_ten)
    step = wrap(ms.value_and_grad(lambda t: op(t * 2)))
    for scale in (1, 2, 3, 4):
        value, gradient = step(x * scale)
        assert (value.tolist(), gradient.tolist()) == ([(2 * scale * n) ** 2 for n in (1, 2, 3)], [20] * 3)


def test_custom_with_two_results():
    op = ops.Custom(lambda a: (a + 1, a.max()), ((3,), ()), (ms.float16, ms.int64))
    assert [(part.tolist(), part.dtype) for part in op(x)] == [([2, 3, 4], ms.float16), (3, ms.int64)]


def test_custom_refusals():
    with pytest.raises(NotImplementedError, match="aot"):
        ops.Custom("kernel.so:add", func_type="aot")
    with pytest.raises(RuntimeError, match="bprop"):
        ms.grad(ops.Custom(np.square))(x)


def test_assert(capsys):
    ops.Assert()(x.sum() > 0, [x])
    with pytest.raises(RuntimeError):
        ops.Assert(2)(x.sum() < 0, [x])
    assert "input data: [1. 2.]" in capsys.readouterr().out


def test_tensor_dump(tmp_path):
    ops.TensorDump()(str(tmp_path / "dumps" / "x.npy"), x * 2)
    (path,) = tmp_path.glob("dumps/x_float32_*.npy")
    assert np.load(path).tolist() == [2, 4, 6]


def test_passing_on():
    def half_stopped(t):
        square = t * t
        ops.stop_gradient_(square)
        return square + ops.MoveTo()(t, "CPU")

    assert ms.grad(half_stopped)(x).tolist() == [1, 1, 1]
    assert ms.grad(ops.Morph(ops.square, None, None))(x).tolist() == [2, 4, 6]
    assert ms.grad(ops.Morph(ops.square, None, None, times_ten))(x).tolist() == [10] * 3
    assert ops.Tensor is Tensor
