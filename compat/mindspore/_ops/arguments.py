"""Argument forms that the maths, array and random operators share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_tensor
from mindspore._ops.base import Tensor, cast, floating, promote, to_python

Number = bool | int | float | complex
Operand = Tensor | Number
Axis = int | Sequence[int] | Tensor | None
Shape = int | Sequence[Any] | Tensor
DType = Any


def numpy_dtype(dtype: DType, default: DType = mstype.float32) -> np.dtype:
    """The NumPy dtype for a kernel, from `dtype` or else from `default`."""
    return mstype.as_dtype(default if dtype is None else dtype).numpy


def cast_if_given(x: Tensor, dtype: DType) -> Tensor:
    """`x` in `dtype`, or as it is for None."""
    return x if dtype is None else cast(x, dtype)


def float_input(owner: str, x: Tensor) -> Tensor:
    """`x`, which must be a Tensor, with integers and booleans turned to float32."""
    return floating(check_tensor(owner, "input", x))


def index_input(owner: str, indices: Tensor) -> Tensor:
    """`indices`, which must be a Tensor of integers."""
    if not check_tensor(owner, "indices", indices).dtype.is_integer:
        raise TypeError(f"For '{owner}', the indices must be integers, but got {indices.dtype}.")
    return indices


def tensor_list(owner: str, tensors: Sequence[Tensor]) -> list[Tensor]:
    """A non-empty list or tuple of Tensors, promoted to one dtype."""
    if not isinstance(tensors, list | tuple):
        raise TypeError(
            f"For '{owner}', the input must be a list or tuple of Tensors, but got {type(tensors).__name__}."
        )
    if not tensors:
        raise ValueError(f"For '{owner}', the input must hold at least one Tensor.")
    dtypes = {check_tensor(owner, "input", tensor).dtype for tensor in tensors}
    return list(tensors) if len(dtypes) == 1 else promote(*tensors)


def as_number(value: Any) -> Any:
    """A number, or a Tensor or sequence that holds just one, as a Python number."""
    return value if type(value) is int else np.asarray(to_python(value)).item()


def as_ints(values: Any) -> tuple[int, ...]:
    """An int, a sequence or a Tensor as a tuple of Python numbers."""
    if type(values) is tuple:
        for value in values:
            if type(value) is not int:
                break
        else:
            return values
    if isinstance(values, list | tuple):
        return tuple(map(as_number, values))
    values = to_python(values)
    return tuple(values) if isinstance(values, tuple | range) else (values,)


def as_shape(owner: str, shape: Shape) -> tuple[int, ...]:
    """A checked shape for a new tensor."""
    sizes = as_ints(shape)
    for size in sizes:
        if type(size) is not int:
            raise TypeError(f"For '{owner}', the shape must hold ints, but got {shape!r}.")
        if size < 0:
            raise ValueError(f"For '{owner}', the shape cannot have a negative size, but got {sizes}.")
    return sizes


def unpacked(arguments: tuple) -> Any:
    """The one sequence that `f(2, 3)` and `f((2, 3))` both mean."""
    return arguments[0] if len(arguments) == 1 else arguments


def first_given(preferred: Any, fallback: Any) -> Any:
    """The value of an argument that has two names."""
    return fallback if preferred is None else preferred
