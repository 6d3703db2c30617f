"""Random programs give the same results lazily, eagerly, replayed from a graph, and in NumPy."""

import random

import numpy as np
import pytest

import mindspore as ms
from mindspore._engine import capture, settings, trace


def random_program(seed, length=24):
    """A function of a list of 4x4 arrays or tensors; `read` is called on some values along the way."""
    rng = random.Random(seed)
    steps = [(rng.randrange(12), *(rng.randrange(100) for _ in range(3)), rng.uniform(-2, 2)) for _ in range(length)]

    def run(values, read):
        values = list(values)
        for kind, i, j, k, number in steps:
            a, b, row = values[i % len(values)], values[j % len(values)], k % 4
            match kind:
                case 0:
                    values.append(a + b)
                case 1:
                    values.append(a * number)
                case 2:
                    values.append(a @ b / 8)
                case 3:
                    values.append(a.T)
                case 4:
                    values.append(a[::-1])
                case 5:
                    values.append(a[None, ..., None][0, :, :, 0])
                case 6:
                    a[row] = number
                case 7:
                    a[:, row] = b[row] * 1
                case 8:
                    a[row][1:3] = b[0, :2] - 1
                case 9:
                    a[...] = a - b * 0.5
                case 10:
                    read(a)
                case 11 if len(values) > 2:
                    del values[i % len(values)]
        return values

    return run


def start(seed):
    return list(np.random.default_rng(seed).standard_normal((3, 4, 4)).astype(np.float32))


def outcome(seed, convert):
    reads = []
    finals = random_program(seed)(map(convert, start(seed)), lambda x: reads.append(np.array(x)))
    return [*reads, *map(np.array, finals)]


@pytest.mark.parametrize("seed", range(12))
def test_lazy_and_eager_match_numpy(seed, monkeypatch):
    monkeypatch.setattr(trace, "MIN_DONATED_BYTES", 0)
    expected = outcome(seed, np.array)
    np.testing.assert_allclose(outcome(seed, ms.Tensor), expected, atol=1e-4)
    monkeypatch.setattr(settings, "eager", True)
    np.testing.assert_allclose(outcome(seed, ms.Parameter), expected, atol=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_replayed_graph_matches_numpy(seed):
    program = random_program(seed)
    captured = capture(lambda *xs: program(xs, id), [((4, 4), np.dtype("f4"))] * 3, "a test")
    replayed = captured.graph(*start(seed), *captured.constant_values())
    np.testing.assert_allclose(replayed, program(start(seed), id), atol=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_gradients_match_finite_differences_whatever_is_read(seed):
    program, point = random_program(seed), np.array(start(seed), np.float64)
    direction = np.random.default_rng(1).standard_normal(point.shape)

    def loss(x, read):
        return sum((value * value).sum() for value in program([x[i] * 1 for i in range(3)], read))

    slope = (loss(point + 1e-6 * direction, id) - loss(point - 1e-6 * direction, id)) / 2e-6
    for read in (id, np.array):
        gradient = ms.grad(loss)(ms.Tensor(point), read).asnumpy()
        assert (gradient * direction).sum() == pytest.approx(slope, rel=1e-5)
