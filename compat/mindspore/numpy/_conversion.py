"""Turning Python and NumPy data into Tensors, and calling `jax.numpy` on them."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._ops.arguments import DType, cast_if_given
from mindspore._ops.base import Tensor, as_tensor, dispatch, result_dtype
from msjax.ops.narrowing import with_32_bit_defaults

__all__ = ["array", "copy", "asarray", "asfarray", "array_str", "isscalar", "promote_types", "result_type"]

_NARROW = {mstype.int64: mstype.int32, mstype.float64: mstype.float32}


def as_dtype(dtype: DType) -> DType:
    """A MindSpore dtype, with Python's `int` and `float` as 32-bit types; None stays None."""
    if dtype is None:
        return None
    if dtype in (int, "int", float, "float"):
        return mstype.int32 if dtype in (int, "int") else mstype.float32
    return mstype.as_dtype(dtype)


def asarray(a: Any, dtype: DType = None) -> Tensor:
    """`a` as a Tensor; Python numbers become 32-bit."""
    dtype = as_dtype(dtype)
    if isinstance(a, Tensor | np.ndarray):
        return as_tensor(a, dtype)
    if isinstance(a, list | tuple) and any(isinstance(leaf, Tensor) for leaf in jax.tree.leaves(a)):
        return cast_if_given(_ops.stack([asarray(item) for item in a]), dtype)
    tensor = as_tensor(a, dtype)
    return as_tensor(a, _NARROW[tensor.dtype]) if dtype is None and tensor.dtype in _NARROW else tensor


def copy(a: Any) -> Tensor:
    """A Tensor of its own with the values of `a`."""
    return array(a)


def array(obj: Any, dtype: DType = None, copy: bool = True, ndmin: int = 0) -> Tensor:
    """`asarray`, copied, with at least `ndmin` axes."""
    tensor = asarray(obj, dtype)
    if copy and tensor is obj:
        tensor = _ops.deepcopy(tensor)
    return _ops.reshape(tensor, (1,) * (ndmin - tensor.ndim) + tensor.shape) if ndmin > tensor.ndim else tensor


def asfarray(a: Any, dtype: DType = mstype.float32) -> Tensor:
    """`a` as a Tensor of floats."""
    return asarray(a, dtype if dtype is not None and as_dtype(dtype).is_floating_point else mstype.float32)


def array_str(a: Tensor) -> str:
    """The printed form."""
    return str(a)


def isscalar(element: Any) -> bool:
    """Whether `element` is a Python number or string."""
    return isinstance(element, int | float | str)


def promote_types(type1: DType, type2: DType) -> DType:
    """The dtype that arithmetic on the two gives."""
    return result_dtype(*(as_tensor(0, as_dtype(dtype)) for dtype in (type1, type2)))


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype that arithmetic on these tensors, numbers and dtypes gives."""
    data = (Tensor, np.ndarray, list, tuple, int, float)
    return result_dtype(*(asarray(item) if isinstance(item, data) else asarray(0, item) for item in arrays_and_dtypes))


def operands(*values: Any) -> list[Any]:
    """The values as Tensors. Beside a Tensor a Python number stays one, and None always stays None."""
    keep = (int, float) if any(isinstance(value, Tensor) for value in values) else ()
    return [value if value is None or isinstance(value, keep) else asarray(value) for value in values]


def finish(result: Tensor, dtype: DType) -> Tensor:
    """`result` in the dtype that the caller asked for, if any."""
    return cast_if_given(result, as_dtype(dtype))


def through(operator: Callable[..., Tensor], dtype: DType, *values: Any) -> Tensor:
    """Apply one of `ops`' functions."""
    return finish(operator(*operands(*values)), dtype)


def call(function: Callable[..., Any], *values: Any, **options: Any) -> Any:
    """Apply a `jax.numpy` function to run-time `values` and static `options`."""
    return dispatch(with_32_bit_defaults, *operands(*values), function=function, **options)
