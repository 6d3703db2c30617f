"""Elementwise functions of one tensor. Those with real results turn integers to float32."""

from collections.abc import Callable

import jax.numpy as jnp
from jax import lax

from mindspore._checks import check_int, check_tensor
from mindspore._ops.base import Tensor, dispatch, floating
from msjax.ops import elementwise as kernels

__all__ = [
    "abs", "absolute", "neg", "negative", "neg_tensor", "positive", "square", "sqrt", "rsqrt", "reciprocal", "inv",
    "exp", "tensor_exp", "exp2", "expm1", "tensor_expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "asin",
    "arcsin", "acos", "arccos", "atan", "arctan", "sinh", "cosh", "asinh", "arcsinh", "acosh", "arccosh", "atanh",
    "arctanh", "tanh", "sinc", "erf", "erfc", "erfinv", "floor", "ceil", "trunc", "round", "frac", "sign", "sgn",
    "deg2rad", "rad2deg", "real", "imag", "conj", "angle", "view_as_real", "nan_to_num",
]  # fmt: skip


def _exact(owner: str, kernel: Callable, x: Tensor) -> Tensor:
    return dispatch(kernel, check_tensor(owner, "input", x))


def _real(owner: str, kernel: Callable, x: Tensor) -> Tensor:
    return dispatch(kernel, floating(check_tensor(owner, "input", x)))


def abs(input: Tensor) -> Tensor:
    """The absolute value; its gradient at 0 is 0."""
    return _exact("Abs", kernels.absolute, input)


def neg(input: Tensor) -> Tensor:
    """`-input`."""
    return _exact("Neg", jnp.negative, input)


def positive(input: Tensor) -> Tensor:
    """`input` itself."""
    return check_tensor("positive", "input", input)


def square(input: Tensor) -> Tensor:
    """`input²`."""
    return _exact("Square", jnp.square, input)


def sqrt(x: Tensor) -> Tensor:
    """The square root."""
    return _real("Sqrt", jnp.sqrt, x)


def rsqrt(input: Tensor) -> Tensor:
    """`1 / sqrt(input)`."""
    return _real("Rsqrt", lax.rsqrt, input)


def reciprocal(input: Tensor) -> Tensor:
    """`1 / input`."""
    return _real("Reciprocal", jnp.reciprocal, input)


def inv(x: Tensor) -> Tensor:
    """`1 / x` in the dtype of `x`."""
    return dispatch(kernels.real_divide, 1, check_tensor("Inv", "x", x))


def exp(input: Tensor) -> Tensor:
    """`e ** input`."""
    return _real("Exp", jnp.exp, input)


def exp2(input: Tensor) -> Tensor:
    """`2 ** input`."""
    return dispatch(kernels.ldexp, 1, floating(check_tensor("Exp2", "input", input)))


def expm1(input: Tensor) -> Tensor:
    """`exp(input) - 1`, accurate near 0."""
    return _real("Expm1", jnp.expm1, input)


def log(input: Tensor) -> Tensor:
    """The natural logarithm."""
    return _real("Log", jnp.log, input)


def log2(input: Tensor) -> Tensor:
    """The logarithm to base 2."""
    return _real("Log2", jnp.log2, input)


def log10(input: Tensor) -> Tensor:
    """The logarithm to base 10."""
    return _real("Log10", jnp.log10, input)


def log1p(input: Tensor) -> Tensor:
    """`log(1 + input)`, accurate near 0."""
    return _real("Log1p", jnp.log1p, input)


def sin(input: Tensor) -> Tensor:
    """The sine."""
    return _real("Sin", jnp.sin, input)


def cos(input: Tensor) -> Tensor:
    """The cosine."""
    return _real("Cos", jnp.cos, input)


def tan(input: Tensor) -> Tensor:
    """The tangent."""
    return _real("Tan", jnp.tan, input)


def asin(input: Tensor) -> Tensor:
    """The inverse sine."""
    return _real("Asin", jnp.arcsin, input)


def acos(input: Tensor) -> Tensor:
    """The inverse cosine."""
    return _real("ACos", jnp.arccos, input)


def atan(input: Tensor) -> Tensor:
    """The inverse tangent."""
    return _real("Atan", jnp.arctan, input)


def sinh(input: Tensor) -> Tensor:
    """The hyperbolic sine."""
    return _real("Sinh", jnp.sinh, input)


def cosh(input: Tensor) -> Tensor:
    """The hyperbolic cosine."""
    return _real("Cosh", jnp.cosh, input)


def tanh(input: Tensor) -> Tensor:
    """The hyperbolic tangent."""
    return _real("Tanh", jnp.tanh, input)


def asinh(input: Tensor) -> Tensor:
    """The inverse hyperbolic sine."""
    return _real("Asinh", jnp.arcsinh, input)


def acosh(input: Tensor) -> Tensor:
    """The inverse hyperbolic cosine."""
    return _real("Acosh", jnp.arccosh, input)


def atanh(input: Tensor) -> Tensor:
    """The inverse hyperbolic tangent."""
    return _real("Atanh", jnp.arctanh, input)


def sinc(input: Tensor) -> Tensor:
    """`sin(πx) / (πx)`, and 1 at 0."""
    return _real("Sinc", jnp.sinc, input)


def erf(input: Tensor) -> Tensor:
    """The error function."""
    return _real("Erf", lax.erf, input)


def erfc(input: Tensor) -> Tensor:
    """`1 - erf(input)`."""
    return _real("Erfc", lax.erfc, input)


def erfinv(input: Tensor) -> Tensor:
    """The inverse of the error function."""
    return _real("Erfinv", lax.erf_inv, input)


def floor(input: Tensor) -> Tensor:
    """Round down."""
    return _exact("Floor", jnp.floor, input)


def ceil(input: Tensor) -> Tensor:
    """Round up."""
    return _exact("Ceil", jnp.ceil, input)


def trunc(input: Tensor) -> Tensor:
    """Round towards zero."""
    return _exact("Trunc", jnp.trunc, input)


def round(input: Tensor, decimals: int = 0) -> Tensor:
    """Round to `decimals` places, halves to even."""
    return dispatch(
        kernels.round_to, check_tensor("Round", "input", input), decimals=check_int("Round", "decimals", decimals)
    )


def frac(x: Tensor) -> Tensor:
    """The fractional part, with the sign of `x`."""
    return _exact("frac", kernels.frac, x)


def sign(input: Tensor) -> Tensor:
    """-1, 0 or 1, and a complex number's direction."""
    return _exact("Sign", kernels.sign, input)


def deg2rad(x: Tensor) -> Tensor:
    """Degrees as radians."""
    return _real("deg2rad", jnp.deg2rad, x)


def rad2deg(x: Tensor) -> Tensor:
    """Radians as degrees."""
    return _real("rad2deg", jnp.rad2deg, x)


def real(input: Tensor) -> Tensor:
    """The real part."""
    return _exact("Real", jnp.real, input)


def imag(input: Tensor) -> Tensor:
    """The imaginary part."""
    return _exact("Imag", jnp.imag, input)


def conj(input: Tensor) -> Tensor:
    """The complex conjugate."""
    return _exact("Conj", jnp.conj, input)


def angle(input: Tensor) -> Tensor:
    """The argument of a complex number."""
    return _real("Angle", jnp.angle, input)


def view_as_real(input: Tensor) -> Tensor:
    """Real and imaginary parts along a new last axis."""
    return _exact("view_as_real", kernels.view_as_real, input)


def nan_to_num(
    input: Tensor, nan: float | None = None, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """Replace NaN and the infinities, by default with 0 and the dtype's extremes."""
    return dispatch(kernels.nan_to_num, check_tensor("NanToNum", "input", input), nan, posinf, neginf)


absolute = abs
negative = neg_tensor = neg
tensor_exp = exp
tensor_expm1 = expm1
arcsin, arccos, arctan = asin, acos, atan
arcsinh, arccosh, arctanh = asinh, acosh, atanh
sgn = sign
