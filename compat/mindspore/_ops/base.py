"""What every operator builds on: conversion, type promotion and in-place writes."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np

from mindspore import _dtype as mstype
from mindspore._api import is_1x
from mindspore._engine import (
    LazyTensor,
    alias,
    check_indices,
    dispatch,
    dispatch_view,
    from_array,
    intercept,
    read,
    store,
    to_python,
)
from mindspore._random import host_rng, next_key
from msjax.ops import casting

if TYPE_CHECKING:
    from mindspore.common.tensor import Tensor
else:
    Tensor = LazyTensor  # the full class is built on these operators

__all__ = [
    "Tensor", "as_tensor", "binary", "cast", "check_indices", "dispatch", "dispatch_view", "floating", "from_array",
    "host_array", "host_rng", "next_key", "promote", "read", "result_dtype", "stop_gradient", "to_python", "write",
    "write_all",
]  # fmt: skip


def host_array(data: Any, dtype: Any = None) -> np.ndarray:
    """A new NumPy array of Python or NumPy `data`, with the dtype that `Tensor(data, dtype)` has."""
    if not isinstance(data, (np.ndarray, np.generic, list, tuple, int, float, complex, str)):
        raise TypeError(f"A Tensor is made from a number, list, tuple or NumPy array, but got {type(data).__name__}.")
    try:
        array = np.asarray(data)
    except ValueError:
        raise TypeError("A Tensor cannot be made from a list whose rows differ in length.") from None
    native = array.dtype.newbyteorder("=")
    if native.kind == "O":
        raise TypeError("A Tensor cannot be made from Python objects other than numbers and strings.")
    found = mstype.from_numpy_dtype(native)
    if dtype is not None:
        found = mstype.as_dtype(dtype)
    elif not isinstance(data, (np.ndarray, np.generic)):
        if found is mstype.float64 and not is_1x():
            found = mstype.float32
        elif found is mstype.int32:
            found = mstype.int64
    if found is mstype.string:
        return array.astype(str)
    with np.errstate(over="ignore", invalid="ignore"):
        return array.astype(found.numpy, order="C")


def as_tensor(data: Any, dtype: Any = None) -> Tensor:
    """`data` as a tensor; one that already is, and has the dtype, is returned itself."""
    if isinstance(data, Tensor):
        return data if dtype is None else cast(data, dtype)
    return from_array(host_array(data, dtype))


def cast(input_x: Any, dtype: Any) -> Tensor:
    """Convert to another dtype. Floats are truncated towards zero when they become integers."""
    if not isinstance(input_x, Tensor):
        return from_array(host_array(input_x, dtype))
    target = mstype.as_dtype(dtype).numpy
    if input_x._value.type.dtype == target:
        return input_x
    return dispatch(casting.cast, input_x, dtype=target)


def floating(x: Any) -> Tensor:
    """`x` in float32 if it is boolean or integer, else unchanged."""
    if not isinstance(x, Tensor):
        if isinstance(x, np.ndarray):
            raise TypeError("An operator's input must be a Tensor or a number, but got numpy.ndarray.")
        x = as_tensor(x)
    return x if x._value.type.differentiable else cast(x, mstype.float32)


def stop_gradient(value: Any) -> Any:
    """`value`, or the tensors in it, cut off from the gradient."""
    if isinstance(value, Tensor):
        result = alias(value, detach=True)
        pending = result._value.trace
        if pending is not None and pending.depth:  # a captured graph is differentiated by JAX, not by a tape
            result = alias(dispatch(casting.stop_gradient, result), detach=True)
        return result
    if isinstance(value, (tuple, list)):
        return (list if isinstance(value, list) else tuple)(map(stop_gradient, value))
    return value


@functools.cache
def _common(a: mstype.Type, b: mstype.Type) -> mstype.Type:
    if a is b:
        return a
    if mstype.string in (a, b):
        raise TypeError("Strings cannot take part in arithmetic.")
    if a.is_floating_point != b.is_floating_point and not (a.is_complex or b.is_complex):
        return a if a.is_floating_point else b
    if mstype.uint64 in (a, b) and isinstance(b if a is mstype.uint64 else a, mstype.Int):
        raise TypeError(f"There is no implicit conversion between {a} and {b}.")
    with jax.enable_x64(True):
        return mstype.from_numpy_dtype(np.dtype(jnp.promote_types(a.numpy, b.numpy)))


def result_dtype(*operands: Any) -> mstype.Type:
    """The dtype of an arithmetic result. Python numbers count only when they are of a higher kind than the tensors."""
    dtypes = [operand.dtype for operand in operands if isinstance(operand, Tensor)]
    found = functools.reduce(_common, dtypes) if dtypes else mstype.bool_
    for operand in operands:
        if isinstance(operand, (complex, np.complexfloating)):
            found = _common(found, mstype.complex64)
        elif found.is_floating_point or found.is_complex:
            continue
        elif isinstance(operand, (float, np.floating)):
            found = mstype.float32
        elif found is mstype.bool_ and isinstance(operand, (int, np.integer)) and not isinstance(operand, bool):
            found = mstype.int64
    return found


def promote(*operands: Any) -> list[Any]:
    """The operands in their common dtype. Python numbers stay numbers when there is a tensor; None passes through."""
    given = [as_tensor(operand) if isinstance(operand, (list, tuple)) else operand for operand in operands]
    dtype = result_dtype(*given)
    keep_numbers = any(isinstance(operand, Tensor) for operand in given)
    return [_converted(operand, dtype, keep_numbers) for operand in given]


def _converted(operand: Any, dtype: mstype.Type, keep_numbers: bool) -> Any:
    if isinstance(operand, Tensor):
        return cast(operand, dtype)
    if not isinstance(operand, (int, float, complex, np.number, np.bool_)):
        return operand  # None, or something that dispatch will refuse by name
    if keep_numbers and dtype.is_floating_point:
        return float(operand)  # type: ignore[arg-type]
    if keep_numbers and dtype.is_integer and operand < 1 << 63:  # type: ignore[operator]
        return int(operand)  # type: ignore[arg-type]
    return as_tensor(operand, dtype)


def binary(kernel: Callable[..., Any], x: Any, y: Any, /, **options: Any) -> Any:
    """Dispatch `kernel` on two operands in their common dtype."""
    if isinstance(x, Tensor):
        kind = x._value.type
        if isinstance(y, Tensor):
            if y._value.type.dtype is kind.dtype:
                return dispatch(kernel, x, y, **options)
        elif kind.differentiable and type(y) in (float, int):
            return dispatch(kernel, x, float(y), **options)
    elif type(x) in (float, int) and isinstance(y, Tensor) and y._value.type.differentiable:
        return dispatch(kernel, float(x), y, **options)
    return dispatch(kernel, *promote(x, y), **options)


def write(target: Any, value: Any) -> Any:
    """Assign `value` to `target` in place, cast and broadcast to fit. Returns `target`."""
    kind = target._value.type
    if not isinstance(value, Tensor) or value._value.type is not kind:
        value = as_tensor(value, None if isinstance(value, Tensor) else target.dtype)
        if value._value.type is not kind:
            with intercept(None):
                value = dispatch(casting.fit, value, shape=kind.shape, dtype=kind.dtype)
    store(target, value)
    return target


def write_all(targets: Sequence[Any], values: Sequence[Any]) -> None:
    """`write` each value to its target."""
    for target, value in zip(targets, values, strict=True):
        if isinstance(value, Tensor) and value._value.type is target._value.type:
            store(target, value)
        else:
            write(target, value)
