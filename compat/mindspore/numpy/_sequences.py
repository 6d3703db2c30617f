"""Functions of neighbouring samples, and polynomials; each is NumPy's of the same name."""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np

from mindspore import _ops
from mindspore._ops.arguments import Axis, DType
from mindspore._ops.base import Tensor, floating, to_python
from mindspore.numpy._conversion import asarray, call, finish, operands, result_type

__all__ = [
    "cumsum", "cumprod", "nancumsum", "diff", "ediff1d", "gradient", "trapz", "unwrap", "interp", "convolve",
    "correlate", "polyadd", "polysub", "polymul", "polyval", "polyder", "polyint",
]  # fmt: skip


def _accumulated(a: Any, dtype: DType) -> Tensor:
    """`a` in the dtype that running totals are kept in; narrow integers would overflow."""
    a = asarray(a)
    narrow = a.itemsize < 4 and not a.dtype.is_floating_point
    return finish(a, int if dtype is None and narrow else dtype)


def cumsum(a: Any, axis: int | None = None, dtype: DType = None) -> Tensor:
    return _accumulated(a, dtype).cumsum(axis)


def cumprod(a: Any, axis: int | None = None, dtype: DType = None) -> Tensor:
    return call(jnp.cumprod, _accumulated(a, dtype), axis=axis)


def nancumsum(a: Any, axis: int | None = None, dtype: DType = None) -> Tensor:
    return cumsum(_ops.nan_to_num(asarray(a), 0.0, np.inf, -np.inf), axis, dtype)


def diff(a: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Tensor:
    a, prepend, append = operands(a, prepend, append)
    return _ops.diff(a, n, axis, prepend, append)


def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Tensor:
    return call(jnp.ediff1d, ary, to_end, to_begin)


def gradient(f: Any, *varargs: Any, axis: Axis = None, edge_order: int = 1) -> Any:
    if edge_order != 1:
        raise NotImplementedError(f"For 'gradient', as in MindSpore, 'edge_order' must be 1, but got {edge_order}.")
    return call(jnp.gradient, f, *varargs, axis=axis)


def trapz(y: Any, x: Any = None, dx: float = 1.0, axis: int = -1) -> Tensor:
    return call(jnp.trapezoid, asarray(y), x, dx, axis=axis)


def unwrap(p: Any, discont: float = np.pi, axis: int = -1) -> Tensor:
    return call(jnp.unwrap, asarray(p), discont, axis=axis)


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Tensor:
    return call(jnp.interp, x, xp, fp, left, right)


def convolve(a: Any, v: Any, mode: str = "full") -> Tensor:
    return _in_common_dtype(
        jnp.convolve, _ops.ravel(asarray(a)), _ops.ravel(asarray(v)), mode=mode, precision="highest"
    )


def correlate(a: Any, v: Any, mode: str = "valid") -> Tensor:
    return call(jnp.correlate, a, v, mode=mode, precision="highest")


def _in_common_dtype(function: Callable[..., Any], *values: Any, **options: Any) -> Tensor:
    # JAX turns integers into floats.
    tensors = [asarray(value) for value in values]
    return finish(call(function, *tensors, **options), result_type(*tensors))


def _coefficients(p: Any) -> Tensor:
    return _ops.atleast_1d(asarray(p))


def polyadd(a1: Any, a2: Any) -> Tensor:
    return _in_common_dtype(jnp.polyadd, _coefficients(a1), _coefficients(a2))


def polysub(a1: Any, a2: Any) -> Tensor:
    return _in_common_dtype(jnp.polysub, _coefficients(a1), _coefficients(a2))


def polymul(a1: Any, a2: Any) -> Tensor:
    return convolve(a1, a2)


def polyval(p: Any, x: Any) -> Tensor:
    return call(jnp.polyval, floating(_coefficients(p)), x)


def polyder(p: Any, m: int = 1) -> Tensor:
    return _in_common_dtype(jnp.polyder, _coefficients(p), m=m)


def polyint(p: Any, m: int = 1, k: Any = None) -> Tensor:
    return call(jnp.polyint, _coefficients(p), m=m, k=None if k is None else to_python(k))
