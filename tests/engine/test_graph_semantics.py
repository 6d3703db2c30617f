"""In a graph, tensors are values. The expected results are those of MindSpore 2.10 in graph mode."""

import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn, ops


def swap(x):
    first = x[0]
    x[0] = x[1]
    x[1] = first
    return x


def nested(x):
    x[0][1] = 9
    row, flat = x[1], x.reshape(4)
    row[0] = flat[0] = 7
    return x


def other_name(x):
    y = x
    y[:1] += 7
    return x + y * 10


def in_a_list(x):
    items = [x * 1, x[0]]
    items[0][1][0] = 5
    items[1][0] = 3
    return items[0] + items[1]


class Call(nn.Cell):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def construct(self, x):
        return self.function(x)


@pytest.fixture(params=["graph mode", "jit"])
def as_graph(request):
    ms.set_context(mode=ms.GRAPH_MODE if request.param == "graph mode" else ms.PYNATIVE_MODE)
    yield Call if request.param == "graph mode" else ms.jit
    ms.set_context(mode=ms.PYNATIVE_MODE)


@pytest.mark.parametrize(
    "function, expected",
    [
        (swap, [[2, 3], [0, 1]]),
        (nested, [[0, 9], [2, 3]]),
        (other_name, [[70, 81], [22, 33]]),
        (in_a_list, [[3, 2], [8, 4]]),
    ],
)
def test_item_assignment_rebinds_the_name(function, expected, as_graph):
    x = Tensor([[0.0, 1.0], [2.0, 3.0]])
    assert as_graph(function)(x).tolist() == expected
    assert x.tolist() == [[0, 1], [2, 3]]


def test_parameters_are_assigned_in_place_and_their_slices_are_copies(as_graph):
    weight = Parameter(np.ones((2, 2), np.float32))

    def update(x):
        own, before = weight, weight[0]
        own[0] = x
        return before

    assert as_graph(update)(ops.zeros(2)).tolist() == [1, 1]
    assert weight.tolist() == [[0, 0], [1, 1]]


def test_gradients_pass_through_the_rebinding(as_graph):
    gradient = ms.grad(as_graph(lambda x: swap(x) * Tensor([[1.0], [10.0]])))(ops.ones((2, 2)))
    assert gradient.tolist() == [[10, 10], [1, 1]]
