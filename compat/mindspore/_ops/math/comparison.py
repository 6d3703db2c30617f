"""Comparisons, tests of single elements, and logical and bitwise operators."""

from collections.abc import Callable

import jax.numpy as jnp
import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_tensor
from mindspore._ops.arguments import Operand
from mindspore._ops.base import Tensor, as_tensor, binary, cast, dispatch, promote, read, result_dtype
from msjax.ops import elementwise as kernels

__all__ = [
    "equal", "eq", "not_equal", "ne", "less", "lt", "tensor_lt", "less_equal", "le", "tensor_le", "greater", "gt",
    "tensor_gt", "greater_equal", "ge", "tensor_ge", "isclose", "approximate_equal", "isnan", "isinf", "isfinite",
    "isposinf", "isneginf", "isreal", "signbit", "is_nonzero", "logical_and", "logical_or", "logical_xor",
    "logical_not", "bitwise_and", "bitwise_or", "bitwise_xor", "bitwise_left_shift", "bitwise_right_shift", "invert",
    "population_count",
]  # fmt: skip


def _compare(kernel: Callable, x: Operand, y: Operand) -> Tensor:
    if type(y) is int and not 0 <= y < 128:
        x = _holding(x, y)
    elif type(x) is int:
        y = _holding(y, x)
    return binary(kernel, x, y)


def _holding(x: Operand, number: int) -> Operand:
    """`x` in a dtype that `number` does not wrap round in, so that `uint8 < 256` holds."""
    if not isinstance(x, Tensor) or not x.dtype.is_integer or x.itemsize == 8:
        return x
    limits = np.iinfo(x.dtype.numpy)
    return x if limits.min <= number <= limits.max else cast(x, mstype.int64)


def equal(input: Operand, other: Operand) -> Tensor:
    """`input == other`."""
    return _compare(jnp.equal, input, other)


def not_equal(input: Operand, other: Operand) -> Tensor:
    """`input != other`."""
    return _compare(jnp.not_equal, input, other)


def less(input: Operand, other: Operand) -> Tensor:
    """`input < other`."""
    return _compare(jnp.less, input, other)


def less_equal(input: Operand, other: Operand) -> Tensor:
    """`input <= other`."""
    return _compare(jnp.less_equal, input, other)


def greater(input: Operand, other: Operand) -> Tensor:
    """`input > other`."""
    return _compare(jnp.greater, input, other)


def greater_equal(input: Operand, other: Operand) -> Tensor:
    """`input >= other`."""
    return _compare(jnp.greater_equal, input, other)


def isclose(input: Tensor, other: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Tensor:
    """`|input - other| <= atol + rtol * |other|`."""
    return dispatch(jnp.isclose, *promote(input, other), rtol, atol, equal_nan=equal_nan)


def allclose(input: Tensor, other: Operand, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> bool:
    """Whether `isclose` holds everywhere."""
    return bool(read(isclose(input, other, rtol, atol, equal_nan)).all())


def approximate_equal(x: Tensor, y: Tensor, tolerance: float = 1e-5) -> Tensor:
    """`|x - y| < tolerance`."""
    return dispatch(kernels.approximately_equal, *promote(x, y), tolerance)


def isnan(input: Tensor) -> Tensor:
    """Which elements are NaN."""
    return dispatch(jnp.isnan, check_tensor("IsNan", "input", input))


def isinf(input: Tensor) -> Tensor:
    """Which elements are infinite."""
    return dispatch(jnp.isinf, check_tensor("IsInf", "input", input))


def isfinite(input: Tensor) -> Tensor:
    """Which elements are neither NaN nor infinite."""
    return dispatch(jnp.isfinite, check_tensor("IsFinite", "input", input))


def isposinf(input: Tensor) -> Tensor:
    """Which elements are `inf`."""
    return dispatch(jnp.isposinf, check_tensor("isposinf", "input", input))


def isneginf(input: Tensor) -> Tensor:
    """Which elements are `-inf`."""
    return dispatch(jnp.isneginf, check_tensor("isneginf", "input", input))


def isreal(input: Tensor) -> Tensor:
    """Which elements have no imaginary part."""
    return dispatch(jnp.isreal, check_tensor("isreal", "input", input))


def signbit(input: Tensor) -> Tensor:
    """Which elements have their sign bit set."""
    return dispatch(jnp.signbit, check_tensor("signbit", "input", input))


def is_nonzero(input: Tensor) -> bool:
    """Whether the only element of `input` is not zero."""
    if check_tensor("is_nonzero", "input", input).size != 1:
        raise ValueError(f"For 'is_nonzero', the input must have one element, but got shape {input.shape}.")
    return bool(read(input).item())


def logical_and(input: Operand, other: Operand) -> Tensor:
    """Where both are non-zero."""
    return binary(jnp.logical_and, input, other)


def logical_or(input: Operand, other: Operand) -> Tensor:
    """Where either is non-zero."""
    return binary(jnp.logical_or, input, other)


def logical_xor(input: Operand, other: Operand) -> Tensor:
    """Where exactly one is non-zero."""
    return binary(jnp.logical_xor, input, other)


def logical_not(input: Operand) -> Tensor:
    """Where `input` is zero."""
    return dispatch(jnp.logical_not, as_tensor(input))


def _bitwise(owner: str, kernel: Callable, *operands: Operand) -> Tensor:
    dtype = result_dtype(*operands)
    if dtype.is_floating_point or dtype.is_complex:
        raise TypeError(f"For '{owner}', the inputs must be integers or booleans, but got {dtype}.")
    return dispatch(kernel, *promote(*operands))


def bitwise_and(input: Operand, other: Operand) -> Tensor:
    """`input & other`."""
    return _bitwise("BitwiseAnd", jnp.bitwise_and, input, other)


def bitwise_or(input: Operand, other: Operand) -> Tensor:
    """`input | other`."""
    return _bitwise("BitwiseOr", jnp.bitwise_or, input, other)


def bitwise_xor(input: Operand, other: Operand) -> Tensor:
    """`input ^ other`."""
    return _bitwise("BitwiseXor", jnp.bitwise_xor, input, other)


def bitwise_left_shift(input: Operand, other: Operand) -> Tensor:
    """`input << other`."""
    return _bitwise("LeftShift", jnp.left_shift, input, other)


def bitwise_right_shift(input: Operand, other: Operand) -> Tensor:
    """`input >> other`."""
    return _bitwise("RightShift", jnp.right_shift, input, other)


def invert(x: Tensor) -> Tensor:
    """Flip every bit."""
    return _bitwise("Invert", jnp.invert, x)


def population_count(input_x: Tensor) -> Tensor:
    """The number of set bits."""
    return _bitwise("PopulationCount", kernels.population_count, input_x)


eq = equal
ne = not_equal
lt = tensor_lt = less
le = tensor_le = less_equal
gt = tensor_gt = greater
ge = tensor_ge = greater_equal


def compare_and_bitpack(x: Tensor, threshold: Tensor) -> Tensor:
    """`x > threshold`, eight results to a byte along the last axis."""
    return dispatch(jnp.packbits, greater(x, threshold), axis=-1)
