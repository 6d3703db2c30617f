import numpy as np
import pytest

import mindspore as ms
from mindspore import Tensor, ops

KINKS = {
    "abs": (ops.abs, [0, 1, -1]),
    "clamp": (lambda x: ops.clamp(x, 0, 1), [1, 1, 0]),
    "clip_by_value": (lambda x: ops.clip_by_value(x, 0, 1), [0.5, 0.5, 0]),
    "maximum": (lambda x: ops.maximum(x, 0), [0.5, 1, 0]),
    "fmax": (lambda x: ops.fmax(x, 0), [1, 1, 0]),
    "tied max method": (lambda x: (x * x).max(axis=0), [0, 2, 0]),
    "nextafter": (lambda x: ops.nextafter(x, x + 1), [1, 1, 1]),
    "tied amax": (lambda x: ops.amax(x * x), [0, 1, -1]),
    "tied max": (lambda x: ops.max(x * x, 0)[0], [0, 2, 0]),
    "norm of zero": (lambda x: ops.norm(x * 0), [0, 0, 0]),
    "distance to itself": (lambda x: ops.cdist(x[None], x[None]), [0, 0, 0]),
    "product with a zero": (lambda x: ops.unsorted_segment_prod(x, Tensor([0, 0, 0]), 1), [-1, 0, 0]),
    "masked_select": (lambda x: ops.masked_select(x, x >= 0), [1, 1, 0]),
    "unique": (lambda x: ops.unique(x.abs())[0], [0, 1, 0]),
}
SMOOTH = {
    "scatter_mul": lambda x: ops.tensor_scatter_mul(x, Tensor([[0], [0], [2]]), x),
    "cumprod": lambda x: ops.cumprod(x, 0),
    "cummax": lambda x: ops.cummax(x, 0)[0],
    "bessel": lambda x: ops.bessel_j0(x) + ops.bessel_j1(x) + ops.bessel_y1(x) + ops.bessel_k0e(x) + ops.bessel_k1e(x),
    "lstsq": lambda x: ops.lstsq(ops.vander(x, 2), x * x),
    "clip_by_global_norm": lambda x: ops.clip_by_global_norm([x, x * x])[0],
    "sparse": lambda x: ms.COOTensor(Tensor([[0, 1], [1, 0], [0, 1]]), x, (2, 2)).to_csr().mm(ops.outer(x[:2], x)),
}


@pytest.mark.parametrize("name", KINKS)
def test_kinks(name):
    function, expected = KINKS[name]
    np.testing.assert_array_equal(ms.grad(function)(Tensor([0.0, 1.0, -1.0])).asnumpy(), expected)


@pytest.mark.parametrize("name", SMOOTH)
def test_against_finite_differences(name):
    point, direction = np.array([0.7, 1.9, 1.2]), np.array([0.3, -0.5, 0.8])
    gradient = ms.grad(SMOOTH[name])(Tensor(point))
    above, below = (SMOOTH[name](Tensor(point + step * direction)).sum() for step in (1e-6, -1e-6))
    assert gradient.asnumpy() @ direction == pytest.approx(float(above - below) / 2e-6, rel=1e-5)


def test_higher_derivatives():
    point = np.array([0.3, 1.1], np.float32)
    value, third = ops.derivative(ops.sin, Tensor(point), 3)
    np.testing.assert_allclose([value.asnumpy(), third.asnumpy()], [np.sin(point), -np.cos(point)], rtol=1e-5)
    # Along x + 2t + 3t²/2, the derivatives of x² are 4x and 8 + 6x.
    _, series = ops.jet(ops.square, Tensor(point), Tensor([[2.0, 2.0], [3.0, 3.0]]))
    np.testing.assert_allclose(series.asnumpy(), [4 * point, 8 + 6 * point], rtol=1e-5)
