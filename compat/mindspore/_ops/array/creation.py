"""Tensors made from sizes and numbers."""

import builtins
import math
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np

from mindspore import _dtype as mstype
from mindspore._api import is_1x
from mindspore._checks import check_choice, check_int, check_tensor
from mindspore._old_arguments import old_keywords
from mindspore._ops import views
from mindspore._ops.arguments import (
    DType,
    Operand,
    Shape,
    as_number,
    as_shape,
    first_given,
    index_input,
    numpy_dtype,
    unpacked,
)
from mindspore._ops.base import Tensor, as_tensor, dispatch, read, result_dtype
from mindspore._ops.math.cumulative import widened
from msjax.ops import creation as kernels

__all__ = [
    "zeros", "ones", "full", "fill", "fills", "zeros_like", "ones_like", "full_like", "eps", "eye", "arange", "range",
    "tensor_range", "linspace", "logspace", "one_hot", "meshgrid", "sequence_mask", "vander", "tril_indices",
    "triu_indices", "scalar_to_tensor", "scalar_to_array", "tuple_to_array", "deepcopy", "identity",
]  # fmt: skip


def zeros(size: Shape = (), dtype: DType = None, *, shape: Shape | None = None) -> Tensor:
    """Zeros, float32 by default."""
    return dispatch(jnp.zeros, shape=as_shape("Zeros", first_given(shape, size)), dtype=numpy_dtype(dtype))


def ones(shape: Shape, dtype: DType = None) -> Tensor:
    """Ones, float32 by default."""
    return dispatch(jnp.ones, shape=as_shape("Ones", shape), dtype=numpy_dtype(dtype))


def full(size: Shape, fill_value: Operand, *, dtype: DType = None) -> Tensor:
    """A tensor filled with `fill_value`, by default in that value's dtype."""
    return dispatch(
        kernels.full, fill_value, shape=as_shape("full", size), dtype=numpy_dtype(dtype, result_dtype(fill_value))
    )


def fill(type: DType, shape: Shape, value: Operand) -> Tensor:
    """A tensor of dtype `type` filled with `value`."""
    return full(shape, value, dtype=type)


def zeros_like(input: Tensor, *, dtype: DType = None) -> Tensor:
    """Zeros in the shape of `input`."""
    input = as_tensor(input)
    return dispatch(jnp.zeros, shape=input.shape, dtype=numpy_dtype(dtype, input.dtype))


def ones_like(input: Tensor, *, dtype: DType = None) -> Tensor:
    """Ones in the shape of `input`."""
    input = as_tensor(input)
    return dispatch(jnp.ones, shape=input.shape, dtype=numpy_dtype(dtype, input.dtype))


def full_like(input: Tensor, fill_value: Operand, *, dtype: DType = None) -> Tensor:
    """`fill_value` in the shape of `input`."""
    return full(check_tensor("full_like", "input", input).shape, fill_value, dtype=first_given(dtype, input.dtype))


def fills(x: Tensor, value: Operand) -> Tensor:
    """`value` in the shape and dtype of `x`."""
    return full_like(x, value)


def eps(x: Tensor) -> Tensor:
    """The machine epsilon of the dtype of `x`, in its shape."""
    return full_like(x, float(jnp.finfo(x.dtype.numpy).eps))


@old_keywords(t="dtype")
def eye(n: int, m: int | None = None, dtype: DType = None) -> Tensor:
    """An `n` by `m` matrix with ones on the diagonal."""
    rows, columns = as_shape("Eye", (n, first_given(m, n)))
    return dispatch(jnp.eye, N=rows, M=columns, dtype=numpy_dtype(dtype))


def arange(start: Operand = 0, end: Operand | None = None, step: Operand = 1, *, dtype: DType = None) -> Tensor:
    """The values from `start` up to `end`, `step` apart: int64 if all three are integers, else float32."""
    first, stop, stride = map(as_number, (0, start, step) if end is None else (start, end, step))
    if stride == 0:
        raise ValueError("For 'arange', 'step' cannot be 0.")
    default = mstype.float32 if isinstance(first + stop + stride, float) else mstype.int64
    count = max(math.ceil((stop - first) / stride), 0)
    return dispatch(kernels.progression, first, stride, count=count, dtype=numpy_dtype(dtype, default))


def range(start: Operand, end: Operand, step: Operand, maxlen: int = 1000000) -> Tensor:
    """`arange` with at most `maxlen` values; in 1.x, Tensor arguments give their dtype."""
    values = arange(start, end, step, dtype=start.dtype if isinstance(start, Tensor) and is_1x() else None)
    if values.size > maxlen:
        raise ValueError(f"For 'Range', the {values.size} values exceed 'maxlen', {maxlen}.")
    return values


@old_keywords(stop="end", num="steps")
def linspace(start: Operand, end: Operand, steps: int, *, dtype: DType = None) -> Tensor:
    """`steps` evenly spaced values, both ends included."""
    default = start.dtype if isinstance(start, Tensor) and start.dtype.is_floating_point else mstype.float32
    count = check_int("LinSpace", "steps", as_number(steps), 0)
    return dispatch(kernels.linspace, start, end, count=count, dtype=numpy_dtype(dtype, default))


def logspace(start: Operand, end: Operand, steps: int, base: float = 10, *, dtype: DType = mstype.float32) -> Tensor:
    """`base` to the power of `steps` evenly spaced exponents."""
    return dispatch(
        kernels.logspace, start, end, base, count=check_int("LogSpace", "steps", steps, 0), dtype=numpy_dtype(dtype)
    )


def one_hot(indices: Tensor, depth: int, on_value: Operand = 1, off_value: Operand = 0, axis: int = -1) -> Tensor:
    """`on_value` at each index along a new axis of size `depth`; an index out of range gives only `off_value`."""
    return dispatch(
        kernels.one_hot,
        index_input("OneHot", indices),
        on_value,
        off_value,
        depth=check_int("OneHot", "depth", as_number(depth), 0),
        axis=axis,
        dtype=result_dtype(on_value, off_value).numpy,
    )


def meshgrid(*inputs: Any, indexing: str = "xy") -> tuple[Tensor, ...]:
    """Coordinate tensors over the vectors; "xy" swaps the first two axes, "ij" does not."""
    vectors = unpacked(inputs)
    vectors = [check_tensor("Meshgrid", "inputs", x) for x in ([vectors] if isinstance(vectors, Tensor) else vectors)]
    axes = list(builtins.range(len(vectors)))
    if check_choice("Meshgrid", "indexing", indexing, ("xy", "ij")) == "xy":
        axes[:2] = axes[1::-1]
    shape = tuple(vectors[axis].size for axis in axes)
    lines = (views.reshaped(x, (x.size,) + (1,) * (len(axes) - 1 - axis)) for x, axis in zip(vectors, axes))
    return tuple(views.broadcast(line, shape) for line in lines)


def sequence_mask(lengths: Tensor, maxlen: int | None = None) -> Tensor:
    """True at the first `lengths` places of a new last axis."""
    index_input("sequence_mask", lengths)
    return dispatch(
        kernels.sequence_mask, lengths, size=int(read(lengths).max()) if maxlen is None else as_number(maxlen)
    )


def vander(x: Tensor, N: int | None = None) -> Tensor:
    """The powers `N - 1` down to 0 of a vector, as columns; integers give int64."""
    return dispatch(jnp.vander, widened(check_tensor("vander", "x", x), None), N=N)


def tril_indices(row: int, col: int, offset: int = 0, *, dtype: DType = mstype.int64) -> Tensor:
    """The rows and columns of a matrix's lower triangle."""
    return as_tensor(np.stack(np.tril_indices(row, offset, col)), dtype)


def triu_indices(row: int, col: int, offset: int = 0, *, dtype: DType = mstype.int64) -> Tensor:
    """The rows and columns of a matrix's upper triangle."""
    return as_tensor(np.stack(np.triu_indices(row, offset, col)), dtype)


def scalar_to_tensor(input_x: Operand, dtype: DType = mstype.float32) -> Tensor:
    """A number as a tensor."""
    return as_tensor(input_x, dtype)


def scalar_to_array(input_x: Operand) -> Tensor:
    """A number as an int32 or float32 tensor."""
    return as_tensor(input_x, mstype.int32 if isinstance(input_x, int) else mstype.float32)


def tuple_to_array(input_x: Sequence[float]) -> Tensor:
    """Numbers as a vector: int32 if the first is an int, else float32."""
    return as_tensor(list(input_x), mstype.int32 if isinstance(input_x[0], int) else mstype.float32)


def deepcopy(input_x: Tensor) -> Tensor:
    """A copy that gradients flow through."""
    return dispatch(jnp.asarray, check_tensor("Identity", "input_x", input_x))


def identity(input_x: Tensor | None = None) -> Any:
    """See `deepcopy`. Until 2.0 this name was an operator class, so a call without an argument gives the operator."""
    return deepcopy if input_x is None else deepcopy(input_x)


tensor_range = range
