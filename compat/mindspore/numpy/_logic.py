"""Comparisons, tests and bit operations; each function is NumPy's of the same name."""

from typing import Any

import jax.numpy as jnp

from mindspore import _ops
from mindspore._ops.arguments import Axis, DType
from mindspore._ops.base import Tensor
from mindspore.numpy._conversion import asarray, call, through

__all__ = [
    "equal", "not_equal", "less", "less_equal", "greater", "greater_equal", "logical_and", "logical_or", "logical_xor",
    "logical_not", "bitwise_and", "bitwise_or", "bitwise_xor", "invert", "isfinite", "isinf", "isnan", "isposinf",
    "isneginf", "signbit", "isclose", "array_equal", "array_equiv", "isin", "in1d", "sometrue", "bitwise_not",
]  # fmt: skip


def equal(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.equal, dtype, x1, x2)


def not_equal(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.not_equal, dtype, x1, x2)


def less(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.less, dtype, x1, x2)


def less_equal(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.less_equal, dtype, x1, x2)


def greater(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.greater, dtype, x1, x2)


def greater_equal(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.greater_equal, dtype, x1, x2)


def logical_and(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.logical_and, dtype, x1, x2)


def logical_or(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.logical_or, dtype, x1, x2)


def logical_xor(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.logical_xor, dtype, x1, x2)


def logical_not(a: Any, dtype: DType = None) -> Tensor:
    return through(_ops.logical_not, dtype, a)


def bitwise_and(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.bitwise_and, dtype, x1, x2)


def bitwise_or(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.bitwise_or, dtype, x1, x2)


def bitwise_xor(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.bitwise_xor, dtype, x1, x2)


def invert(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.invert, dtype, x)


def isfinite(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.isfinite, dtype, x)


def isinf(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.isinf, dtype, x)


def isnan(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.isnan, dtype, x)


def isposinf(x: Any) -> Tensor:
    return _ops.isposinf(asarray(x))


def isneginf(x: Any) -> Tensor:
    return _ops.isneginf(asarray(x))


def signbit(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.signbit, dtype, x)


def isclose(a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    return _ops.isclose(asarray(a), asarray(b), rtol, atol, equal_nan)


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> Tensor:
    return call(jnp.array_equal, a1, a2, equal_nan=equal_nan)


def array_equiv(a1: Any, a2: Any) -> Tensor:
    return call(jnp.array_equiv, a1, a2)


def isin(element: Any, test_elements: Any, invert: bool = False) -> Tensor:
    return call(jnp.isin, element, test_elements, invert=invert)


def in1d(ar1: Any, ar2: Any, invert: bool = False) -> Tensor:
    return isin(_ops.ravel(asarray(ar1)), ar2, invert)


def sometrue(a: Any, axis: Axis = None, keepdims: bool = False) -> Tensor:
    return _ops.any(asarray(a), axis, keepdims)


bitwise_not = invert
