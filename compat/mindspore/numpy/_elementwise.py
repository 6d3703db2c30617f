"""Elementwise maths; each function is NumPy's of the same name."""

from typing import Any

import jax.numpy as jnp

from mindspore import _ops
from mindspore._ops.arguments import DType, first_given
from mindspore._ops.base import Tensor, floating
from mindspore.numpy._conversion import asarray, call, finish, operands, through

__all__ = [
    "add", "subtract", "multiply", "divide", "floor_divide", "remainder", "fmod", "divmod", "power", "float_power",
    "maximum", "minimum", "clip", "arctan2", "hypot", "copysign", "heaviside", "logaddexp", "logaddexp2", "gcd", "lcm",
    "absolute", "negative", "positive", "sign", "reciprocal", "square", "sqrt", "cbrt", "exp", "exp2", "expm1", "log",
    "log2", "log10", "log1p", "sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "arcsinh",
    "arccosh", "arctanh", "deg2rad", "rad2deg", "floor", "ceil", "trunc", "fix", "rint", "around", "true_divide", "mod",
    "abs", "fabs", "radians", "round",
]  # fmt: skip


def add(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.add, dtype, x1, x2)


def subtract(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.sub, dtype, x1, x2)


def multiply(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.mul, dtype, x1, x2)


def divide(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.true_divide, dtype, x1, x2)


def floor_divide(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.floor_divide, dtype, x1, x2)


def remainder(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.remainder, dtype, x1, x2)


def fmod(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.fmod, dtype, x1, x2)


def divmod(x1: Any, x2: Any, dtype: DType = None) -> tuple[Tensor, Tensor]:
    return floor_divide(x1, x2, dtype), remainder(x1, x2, dtype)


def power(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.pow, dtype, x1, x2)


def float_power(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return power(floating(asarray(x1)), x2, dtype)


def maximum(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.maximum, dtype, x1, x2)


def minimum(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.minimum, dtype, x1, x2)


def clip(x: Any, xmin: Any, xmax: Any, dtype: DType = None) -> Tensor:
    return through(_ops.clamp, dtype, asarray(x), xmin, xmax)


def arctan2(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.atan2, dtype, x1, x2)


def hypot(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.hypot, dtype, x1, x2)


def copysign(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return finish(_ops.copysign(*operands(x1, x2)), first_given(dtype, asarray(x1).dtype))


def heaviside(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.heaviside, dtype, x1, x2)


def logaddexp(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.logaddexp, dtype, x1, x2)


def logaddexp2(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.logaddexp2, dtype, x1, x2)


def gcd(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.gcd, dtype, x1, x2)


def lcm(x1: Any, x2: Any, dtype: DType = None) -> Tensor:
    return through(_ops.lcm, dtype, x1, x2)


def absolute(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.abs, dtype, x)


def negative(a: Any, dtype: DType = None) -> Tensor:
    return through(_ops.neg, dtype, a)


def positive(a: Any, dtype: DType = None) -> Tensor:
    return through(_ops.deepcopy, dtype, a)


def sign(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.sign, dtype, x)


def reciprocal(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.inv, dtype, x)


def square(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.square, dtype, x)


def sqrt(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.sqrt, dtype, x)


def cbrt(x: Any, dtype: DType = None) -> Tensor:
    return finish(call(jnp.cbrt, x), dtype)


def exp(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.exp, dtype, x)


def exp2(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.exp2, dtype, x)


def expm1(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.expm1, dtype, x)


def log(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.log, dtype, x)


def log2(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.log2, dtype, x)


def log10(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.log10, dtype, x)


def log1p(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.log1p, dtype, x)


def sin(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.sin, dtype, x)


def cos(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.cos, dtype, x)


def tan(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.tan, dtype, x)


def arcsin(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.asin, dtype, x)


def arccos(input: Any, dtype: DType = None) -> Tensor:
    return through(_ops.acos, dtype, input)


def arctan(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.atan, dtype, x)


def sinh(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.sinh, dtype, x)


def cosh(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.cosh, dtype, x)


def tanh(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.tanh, dtype, x)


def arcsinh(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.asinh, dtype, x)


def arccosh(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.acosh, dtype, x)


def arctanh(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.atanh, dtype, x)


def deg2rad(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.deg2rad, dtype, x)


def rad2deg(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.rad2deg, dtype, x)


def floor(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.floor, dtype, x)


def ceil(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.ceil, dtype, x)


def trunc(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.trunc, dtype, x)


def fix(x: Any) -> Tensor:
    return trunc(floating(asarray(x)))


def rint(x: Any, dtype: DType = None) -> Tensor:
    return through(_ops.round, dtype, x)


def around(a: Any, decimals: int = 0) -> Tensor:
    return _ops.round(asarray(a), decimals)


true_divide = divide
mod = remainder
abs = fabs = absolute
radians = deg2rad
round = around
