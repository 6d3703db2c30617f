"""Products; each function is NumPy's of the same name."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp

from mindspore import _ops
from mindspore._ops.arguments import DType
from mindspore._ops.base import Tensor, dispatch, promote
from mindspore.numpy._conversion import asarray, call, through

__all__ = ["matmul", "dot", "multi_dot", "inner", "outer", "tensordot", "kron", "cross"]


def matmul(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.matmul, dtype, x1, x2)


def dot(a: Any, b: Any) -> Tensor:
    return _ops.dot(asarray(a), asarray(b))


def multi_dot(arrays: Sequence[Any]) -> Tensor:
    return dispatch(jnp.linalg.multi_dot, promote(*map(asarray, arrays)), precision="highest")


def inner(a: Any, b: Any) -> Tensor:
    return _ops.inner(asarray(a), asarray(b))


def outer(a: Any, b: Any) -> Tensor:
    return call(jnp.outer, a, b)


def tensordot(a: Any, b: Any, axes: Any = 2) -> Tensor:
    return _ops.tensor_dot(asarray(a), asarray(b), axes)


def kron(a: Any, b: Any) -> Tensor:
    return _ops.kron(asarray(a), asarray(b))


def cross(a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None) -> Tensor:
    return call(jnp.cross, a, b, axisa=axisa, axisb=axisb, axisc=axisc, axis=axis)
