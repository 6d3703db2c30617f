"""Seeded inputs, and the comparison that most tests here make."""

import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(np.float32)


def uniform(*shape, seed=0):
    return np.random.default_rng([seed, 1, *shape]).uniform(0.05, 0.95, shape).astype(np.float32)


def ints(values):
    return np.array(values, np.int32)


def table(names, rows):
    """Parametrize a test over a dict of rows, named by their keys."""
    return pytest.mark.parametrize(names, list(rows.values()), ids=list(rows))


def assert_close(actual, expected, tolerance=1e-4):
    if isinstance(actual, (tuple, list)):
        for part, wanted in zip(actual, expected, strict=True):
            assert_close(part, wanted, tolerance)
        return
    assert actual.shape == np.shape(expected)
    np.testing.assert_allclose(actual.asnumpy(), expected, rtol=tolerance, atol=tolerance)


def check(function, reference, *inputs, gradient=True):
    """Compare values with `reference`, and the first input's gradient with its central difference in float64."""
    tensors = [Tensor(x) for x in inputs]
    wide = [x.astype(np.float64) if x.dtype.kind == "f" else x for x in inputs]
    output, expected = function(*tensors), reference(*wide)
    if gradient:
        weights, step = normal(*np.shape(expected), seed=7), 1e-6 * normal(*inputs[0].shape, seed=8).astype(float)
        found = ms.grad(lambda x: (function(x, *tensors[1:]) * Tensor(weights)).sum())(tensors[0])
        change = reference(wide[0] + step, *wide[1:]) - reference(wide[0] - step, *wide[1:])
        assert (found.asnumpy() * step).sum() * 2e6 == pytest.approx((change * weights).sum() * 1e6, rel=2e-3, abs=2e-3)
        assert output.dtype == ms.float32
    assert_close(output, expected)


def values(cell):
    """A cell's parameters as NumPy arrays, by attribute path."""
    return {name: parameter.asnumpy() for name, parameter in cell.parameters_and_names()}
