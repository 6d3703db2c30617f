"""Elementwise arithmetic on two or more operands, with broadcasting and promotion."""

from collections.abc import Sequence

import jax.numpy as jnp
from jax import lax

from mindspore import _dtype as mstype
from mindspore._checks import check_choice, check_tensor
from mindspore._ops.arguments import Operand, float_input, tensor_list
from mindspore._ops.base import Tensor, as_tensor, binary, cast, dispatch, floating, promote
from msjax.ops import elementwise as kernels

__all__ = [
    "add", "sub", "subtract", "mul", "multiply", "div", "divide", "true_divide", "floor_div", "floor_divide",
    "truncate_div", "remainder", "floor_mod", "fmod", "truncate_mod", "pow", "float_power", "maximum", "minimum",
    "fmax", "fmin", "addn", "accumulate_n", "addcmul", "addcdiv", "lerp", "atan2", "arctan2", "hypot", "copysign",
    "nextafter", "logaddexp", "logaddexp2", "ldexp", "xdivy", "heaviside", "gcd", "lcm", "polar", "tensor_add",
    "tensor_sub", "tensor_mul", "tensor_muls", "tensor_div", "tensor_floordiv", "tensor_mod", "tensor_pow", "floordiv",
    "floormod", "pows",
]  # fmt: skip

# Other exponents stay run-time inputs: they would gain no speed, and `beta ** step` would compile at every step.
_STATIC_EXPONENTS = frozenset({-2, -1, -0.5, 0, 0.5, 1, 2, 3, 4})
_DIVISIONS = {None: kernels.divide, "floor": kernels.floor_divide, "trunc": kernels.truncate_divide}


def add(input: Operand, other: Operand) -> Tensor:
    """`input + other`."""
    return binary(jnp.add, input, other)


def sub(input: Operand, other: Operand) -> Tensor:
    """`input - other`."""
    return binary(kernels.subtract, input, other)


def mul(input: Operand, other: Operand) -> Tensor:
    """`input * other`."""
    return binary(jnp.multiply, input, other)


def scaled(x: Operand, factor: Operand) -> Operand:
    """`x * factor`, with no operator recorded for a factor of 1."""
    return x if type(factor) is int and factor == 1 else mul(x, factor)


def add_scaled(input: Operand, other: Operand, *, alpha: Operand = 1) -> Tensor:
    """`input + alpha * other`."""
    return add(input, scaled(other, alpha) if isinstance(other, Tensor) else other * alpha)


def subtract(input: Operand, other: Operand, *, alpha: Operand = 1) -> Tensor:
    """`input - alpha * other`."""
    return sub(input, scaled(other, alpha) if isinstance(other, Tensor) else other * alpha)


def div(input: Operand, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
    """`input / other`, optionally rounded down ("floor") or towards zero ("trunc")."""
    return binary(_DIVISIONS[check_choice("div", "rounding_mode", rounding_mode, tuple(_DIVISIONS))], input, other)


def true_divide(dividend: Operand, divisor: Operand) -> Tensor:
    """`dividend / divisor`; integers give float32."""
    return binary(kernels.divide, dividend, divisor)


def tensor_div(x: Operand, y: Operand) -> Tensor:
    """`x / y` in the operands' dtype, so integers are truncated."""
    return binary(kernels.real_divide, x, y)


def floor_divide(input: Operand, other: Operand) -> Tensor:
    """`input / other` rounded down."""
    return binary(kernels.floor_divide, input, other)


def floor_div(x: Operand, y: Operand) -> Tensor:
    """`x / y` rounded down."""
    return binary(kernels.floor_divide, x, y)


def truncate_div(x: Operand, y: Operand) -> Tensor:
    """`x / y` rounded towards zero."""
    return binary(kernels.truncate_divide, x, y)


def remainder(input: Operand, other: Operand) -> Tensor:
    """The remainder with the sign of the divisor."""
    return binary(jnp.remainder, input, other)


def floor_mod(x: Operand, y: Operand) -> Tensor:
    """The remainder with the sign of the divisor."""
    return binary(jnp.remainder, x, y)


def fmod(input: Operand, other: Operand) -> Tensor:
    """The remainder with the sign of the dividend."""
    return binary(jnp.fmod, input, other)


def truncate_mod(x: Operand, y: Operand) -> Tensor:
    """The remainder with the sign of the dividend."""
    return binary(jnp.fmod, x, y)


def div_no_nan(x1: Operand, x2: Operand) -> Tensor:
    """`x1 / x2`, and 0 where `x2` is 0."""
    return binary(kernels.divide_no_nan, x1, x2)


def mul_no_nan(x: Operand, y: Operand) -> Tensor:
    """`x * y`, and 0 where `y` is 0."""
    return binary(kernels.multiply_no_nan, x, y)


def xdivy(x: Operand, y: Operand) -> Tensor:
    """`x / y`, and 0 where `x` is 0."""
    return binary(kernels.xdivy, x, y)


def squared_difference(x: Operand, y: Operand) -> Tensor:
    """`(x - y)²`."""
    return binary(kernels.squared_difference, x, y)


def pow(input: Operand, exponent: Operand) -> Tensor:
    """`input ** exponent`."""
    if type(exponent) in (int, float) and exponent in _STATIC_EXPONENTS and isinstance(input, Tensor):
        base = input if input.dtype.is_floating_point else promote(input, exponent)[0]
        return dispatch(kernels.static_power, base, exponent=exponent)
    return binary(kernels.power, input, exponent)


def float_power(input: Operand, exponent: Operand) -> Tensor:
    """`input ** exponent` in float64."""
    return pow(*(cast(x, mstype.float64) if isinstance(x, Tensor) else x for x in (input, exponent)))


def maximum(input: Operand, other: Operand) -> Tensor:
    """The larger operand; a tie splits the gradient."""
    return binary(jnp.maximum, input, other)


def minimum(input: Operand, other: Operand) -> Tensor:
    """The smaller operand; a tie splits the gradient."""
    return binary(jnp.minimum, input, other)


def fmax(input: Operand, other: Operand) -> Tensor:
    """The larger operand, ignoring NaN."""
    return binary(kernels.fmax, input, other)


def fmin(input: Operand, other: Operand) -> Tensor:
    """The smaller operand, ignoring NaN."""
    return binary(kernels.fmin, input, other)


def addn(x: Sequence[Tensor]) -> Tensor:
    """The sum of tensors of one shape."""
    return dispatch(
        kernels.add_all, tensor_list("AddN", [as_tensor(t) if isinstance(t, int | float) else t for t in x])
    )


def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, value: Operand = 1) -> Tensor:
    """`input + value * tensor1 * tensor2`."""
    return add(input, scaled(mul(tensor1, tensor2), value))


def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, value: Operand = 1) -> Tensor:
    """`input + value * tensor1 / tensor2`."""
    return add(input, scaled(tensor_div(tensor1, tensor2), value))


def lerp(input: Tensor, end: Tensor, weight: Operand) -> Tensor:
    """`input + weight * (end - input)`."""
    return dispatch(kernels.lerp, *promote(float_input("Lerp", input), end), weight)


def atan2(input: Operand, other: Operand) -> Tensor:
    """The angle of the point `(other, input)`."""
    return binary(kernels.in_floats, input, other, function=jnp.arctan2)


def hypot(input: Operand, other: Operand) -> Tensor:
    """`sqrt(input² + other²)`."""
    return binary(kernels.in_floats, input, other, function=jnp.hypot)


def copysign(x: Operand, other: Operand) -> Tensor:
    """The size of `x` with the sign of `other`."""
    return binary(kernels.in_floats, x, other, function=kernels.copysign)


def nextafter(input: Operand, other: Operand) -> Tensor:
    """The next float after `input` towards `other`."""
    return binary(kernels.in_floats, input, other, function=kernels.nextafter)


def logaddexp(input: Operand, other: Operand) -> Tensor:
    """`log(exp(input) + exp(other))`."""
    return binary(kernels.in_floats, input, other, function=jnp.logaddexp)


def logaddexp2(input: Operand, other: Operand) -> Tensor:
    """`log2(2 ** input + 2 ** other)`."""
    return binary(kernels.in_floats, input, other, function=jnp.logaddexp2)


def ldexp(x: Operand, other: Operand) -> Tensor:
    """`x * 2 ** other`."""
    return binary(kernels.in_floats, x, other, function=kernels.ldexp)


def heaviside(input: Operand, values: Operand) -> Tensor:
    """0 below zero, `values` on it and 1 above."""
    return binary(kernels.heaviside, input, values)


def gcd(input: Operand, other: Operand) -> Tensor:
    """The greatest common divisor."""
    return binary(jnp.gcd, input, other)


def lcm(input: Operand, other: Operand) -> Tensor:
    """The least common multiple."""
    return binary(jnp.lcm, input, other)


def polar(abs: Tensor, angle: Tensor) -> Tensor:
    """The complex number with this magnitude and angle."""
    return binary(kernels.polar, floating(abs), angle)


def make_complex(real: Tensor, imag: Tensor) -> Tensor:
    """The complex number with these parts."""
    return binary(lax.complex, float_input("Complex", real), check_tensor("Complex", "imag", imag))


tensor_add = add
tensor_sub = sub
multiply = tensor_mul = tensor_muls = mul
divide = div
floordiv = tensor_floordiv = floor_div
floormod = tensor_mod = floor_mod
pows = tensor_pow = pow
accumulate_n = addn
arctan2 = atan2
