import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, mint, ops


def grid():
    return np.arange(24, dtype=np.float32).reshape(2, 3, 4)


# Ours, and what shares memory in the same way in NumPy.
SELECTIONS = {
    "ops.split(x, [1, 3], 2)[1]": "x[..., 1:]",
    "mint.chunk(x[1], 2, 1)[1]": "x[1, :, 2:]",
    "ops.Split(0, 2)(x)[1]": "x[1:]",
    "x.unbind(-2)[2]": "x[:, 2]",
    "x[0].expand((1, 3, -1))": "x[:1]",
    "x.view(ms.int32)": "x.view('i4')",
    "x.T.reshape(12, 2)": "x.T.reshape(12, 2)",
    "x.T.reshape(24)[:4]": "x.T.reshape(24)[:4]",
    "x[:, :2].reshape(2, 8)": "x[:, :2].reshape(2, 8)",
    "x[:, ::-2, 1:].unsqueeze(0).squeeze()": "x[:, ::-2, 1:]",
    "x[:, :2].flatten(1)": "x[:, :2].reshape(2, 8).copy()",
    "x[1].flatten()": "x[1].ravel()",
    "x.mT.contiguous()": "x.mT.copy()",
    "x[1].contiguous()": "x[1]",
    "x.narrow(1, 1, 2).diagonal(0, 0, 1)": "np.einsum('iij->ji', x[:, 1:])",
    "ops.slice(x, (1, 1, 1), (1, 2, 2)).permute(2, 0, 1)": "x[1:, 1:, 1:3].transpose(2, 0, 1)",
}


@pytest.mark.parametrize("call", SELECTIONS)
def test_sharing(call):
    tensor, array = Tensor(grid()), grid()
    ours, theirs = (
        eval(call, {"ms": ms, "ops": ops, "mint": mint, "x": tensor}),
        eval(SELECTIONS[call], {"np": np, "x": array}),
    )
    assert ours.is_contiguous() == theirs.flags.c_contiguous
    ours[0], theirs[0] = 0, 0
    assert tensor.tolist() == array.tolist()
    tensor[1], array[1] = 7, 7
    assert ours.tolist() == theirs.tolist()


def test_strides():
    x = Tensor(grid())
    assert (x.stride(), x.storage_offset()) == ([12, 4, 1], 0)
    assert (x[1, 1:].T.stride(), x[1, 1:].T.storage_offset()) == ([1, 4], 16)
    assert x[0, 0].expand((2, -1)).stride() == [0, 1]


def test_a_write_to_a_broadcast_reaches_every_copy():
    x = Tensor([[1.0], [np.nan]])
    wide = x.expand((2, 2, 3))
    wide[0, 1][1] = 5
    assert (x.tolist(), wide[1].tolist()) == ([[1], [5]], [[1] * 3, [5] * 3])


def test_cutting_the_rest_again_and_again():
    rest = x = ops.zeros(80)
    for _ in range(70):
        _, rest = rest.split([1, len(rest) - 1])
    rest[0] = 1
    assert x.nonzero().tolist() == [[70]]


def test_gradient_through_a_write_to_a_piece():
    def scaled_tail(x):
        y = x * 1
        y.chunk(2)[1].mul_(3)
        return y

    assert ms.grad(scaled_tail)(ops.ones(4)).tolist() == [1, 1, 3, 3]


def test_data_is_written_unseen_by_the_gradient():
    def squared(x):
        y = x * 1
        data = y.data
        data.add_(1)
        return y * data

    value, gradient = ms.value_and_grad(squared)(Tensor([2.0]))
    assert (value.tolist(), gradient.tolist()) == ([9], [3])


def test_scalar_tensors_as_indices():
    x, first, second = Tensor([[1, 2], [3, 4]]), Tensor(0), Tensor(-1)
    x[first], x[second] = x[second], x[first]
    row = x[first]
    row[1] = 9
    assert x.tolist() == [[3, 9], [1, 2]]


def test_only_a_chained_assignment_writes_through_an_index_array():
    x, rows = ops.zeros((3, 2)), Tensor([2, 0])
    x[rows][0] = 1
    x[rows][1][1:] += 2
    picked = x[rows]
    picked[0] = 9
    assert x.tolist() == [[0, 2], [0, 0], [1, 1]]


def test_a_list_of_indices_for_each_axis():
    x = Tensor(grid())
    assert x[[Tensor([0, 1]), [1, 2]]].tolist() == grid()[[0, 1], [1, 2]].tolist()
    assert x[[slice(None), 1]].tolist() == grid()[:, 1].tolist()
    assert x[[1, 0]].tolist() == grid()[::-1].tolist()
    x[False] = 1
    assert x.tolist() == grid().tolist()


def test_parameter_data_takes_shape_and_dtype():
    weight = Parameter(ops.ones(2))
    weight.data = ops.ones(3, ms.float16)
    assert ms.grad(lambda x: x * weight, None, weight)(ops.ones(3, ms.float16)).tolist() == [1, 1, 1]
    assert weight.dtype == ms.float16


def assigned(x):
    other = Parameter(ops.zeros(5))
    other.data = x
    return other


@pytest.mark.parametrize("make", [Tensor, Parameter, Tensor.from_numpy, lambda x: Tensor(x[None])[0]])
@pytest.mark.parametrize("second", [assigned, ops.stop_gradient, lambda x: x.data, lambda x: x.astype(ms.float32)])
def test_a_second_name_shares_writes(make, second):
    x = make(np.float32([1, 2]))
    y = second(x)
    x[0] = 3
    y[1] = 4
    assert x.tolist() == y.tolist() == [3, 4]


@pytest.mark.parametrize("make", [Tensor, Parameter, Tensor.from_numpy, lambda x: Tensor(x[None])[0]])
def test_data_can_be_swapped_and_put_back(make):
    a, b = make(np.float32([1, 2])), make(np.float32([3, 4]))
    a.data, b.data = b.data, a.data
    assert (a.tolist(), b.tolist()) == ([3, 4], [1, 2])
    for _ in range(501):
        a.data = a.data[::-1]
    a.data = a[:1]
    assert a.tolist() == [4]


def test_a_parameter_trains_in_shared_memory_and_leaves_it_with_set_data():
    weight, start = Parameter(ops.zeros(2)), Tensor([3.0, 4.0])
    weight.data = start
    gradients = ms.grad(lambda: (weight * weight.data + start).sum(), None, [weight])()
    ms.nn.SGD([weight], 0.5)(gradients)
    assert start.tolist() == weight.tolist() == [1.5, 2]
    weight.data.set_data(ops.ones(2))
    assert (start.tolist(), weight.tolist()) == ([1.5, 2], [1, 1])


def test_a_loop_of_views_and_stop_gradient_stays_short():
    x = Tensor.from_numpy(np.float32([1, 2]))
    for _ in range(2000):
        x = ops.stop_gradient(x.reshape(2)).astype(ms.float32)
    assert x.tolist() == [1, 2]
