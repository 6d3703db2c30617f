import numpy as np
import pytest

from mindspore import Tensor
from mindspore.scipy import optimize


def bowl(point, centre=3.0):
    return ((point - centre) ** 2).sum()


@pytest.mark.parametrize("method", ["BFGS", "LBFGS"])
def test_minimize(method):
    found = optimize.minimize(bowl, Tensor(np.zeros(2)), (2.0,), method, options={"maxiter": None, "gtol": 1e-6})
    assert found.success
    np.testing.assert_allclose(found.x.asnumpy(), [2, 2], atol=1e-5)


def test_minimize_under_a_constraint():
    found = optimize.minimize(bowl, Tensor(np.zeros(2)), method="Lagrange", constraints=[lambda point: point.sum() - 2])
    np.testing.assert_allclose(found.x.asnumpy(), [1, 1], atol=1e-5)


def test_line_search():
    found = optimize.line_search(bowl, Tensor(np.zeros(2)), Tensor(np.full(2, 6.0)))
    assert (found.failed, found.a_k, found.f_k) == (False, 0.5, 0)


def test_failed_line_searches():
    uphill = optimize.line_search(bowl, Tensor(np.zeros(2)), Tensor(-np.ones(2)))
    assert (uphill.failed, uphill.status, uphill.a_k, uphill.f_k) == (True, 1, 1, 18)
    endless = optimize.line_search(lambda point: -point.sum(), Tensor(np.ones(2)), Tensor(np.ones(2)), maxiter=3)
    assert (endless.failed, endless.status, endless.a_k, endless.f_k) == (True, 3, 0, -2)


def test_assignment():
    costs = Tensor([[4.0, 1, 3], [2, 0, 5], [3, 2, 2]])
    assert [part.tolist() for part in optimize.linear_sum_assignment(costs, False)] == [[0, 1, 2], [1, 0, 2]]
    assert [part.tolist() for part in optimize.linear_sum_assignment(costs, True, 1)] == [[0, -1, -1], [0, -1, -1]]
