"""Tensor's elementwise methods."""

# mypy: disable-error-code="misc"
from __future__ import annotations

from mindspore._old_arguments import old_keywords
from mindspore._ops.arguments import DType, Operand, cast_if_given, first_given
from mindspore._ops.base import Tensor
from mindspore._ops.math import arithmetic, clipping, comparison, special, unary


class ElementwiseMethods:
    __slots__ = ()

    add = arithmetic.add_scaled
    sub = subtract = old_keywords(y="other")(arithmetic.subtract)
    mul, multiply = arithmetic.mul, old_keywords(value="other")(arithmetic.mul)
    div = divide = arithmetic.div
    true_divide, floor_divide = arithmetic.div, arithmetic.floor_divide
    remainder, fmod = old_keywords(divisor="other")(arithmetic.remainder), arithmetic.fmod
    pow, float_power = arithmetic.pow, old_keywords(other="exponent")(arithmetic.float_power)
    maximum, minimum = arithmetic.maximum, arithmetic.minimum
    fmax, fmin = arithmetic.fmax, arithmetic.fmin
    addcmul, addcdiv, lerp = arithmetic.addcmul, arithmetic.addcdiv, arithmetic.lerp
    atan2 = arctan2 = arithmetic.atan2
    hypot, copysign, nextafter = arithmetic.hypot, arithmetic.copysign, arithmetic.nextafter
    logaddexp, logaddexp2, ldexp = arithmetic.logaddexp, arithmetic.logaddexp2, arithmetic.ldexp
    xdivy, heaviside = arithmetic.xdivy, arithmetic.heaviside
    gcd, lcm = arithmetic.gcd, arithmetic.lcm
    clamp = clipping.clamp

    abs = absolute = unary.abs
    neg = negative = unary.neg
    sign = sgn = unary.sign
    positive, square, sqrt, rsqrt = unary.positive, unary.square, unary.sqrt, unary.rsqrt
    reciprocal, inv = unary.reciprocal, unary.inv
    exp, expm1 = unary.exp, unary.expm1
    log, log2, log10, log1p = unary.log, unary.log2, unary.log10, unary.log1p
    sin, cos, tan, sinc = unary.sin, unary.cos, unary.tan, unary.sinc
    sinh, cosh, tanh = unary.sinh, unary.cosh, unary.tanh
    asin = arcsin = unary.asin
    acos = arccos = unary.acos
    atan = arctan = unary.atan
    asinh = arcsinh = unary.asinh
    acosh = arccosh = unary.acosh
    atanh = arctanh = unary.atanh
    erf, erfc, erfinv = unary.erf, unary.erfc, unary.erfinv
    floor, ceil, trunc, round, frac = unary.floor, unary.ceil, unary.trunc, unary.round, unary.frac
    deg2rad, rad2deg, nan_to_num = unary.deg2rad, unary.rad2deg, unary.nan_to_num
    real, imag, conj, angle = unary.real, unary.imag, unary.conj, unary.angle

    lgamma, digamma, mvlgamma = special.lgamma, special.digamma, special.mvlgamma
    igamma, igammac, i0 = special.igamma, special.igammac, special.i0
    xlogy, logit = special.xlogy, special.logit

    eq = equal = comparison.equal
    ne = not_equal = comparison.not_equal
    lt = less = comparison.less
    le = less_equal = comparison.less_equal
    gt = greater = comparison.greater
    ge = greater_equal = comparison.greater_equal
    isclose, allclose = old_keywords(x2="other")(comparison.isclose), comparison.allclose
    approximate_equal = old_keywords(other="y")(comparison.approximate_equal)
    isnan, isinf, isfinite = comparison.isnan, comparison.isinf, comparison.isfinite
    isposinf, isneginf = comparison.isposinf, comparison.isneginf
    isreal, signbit = comparison.isreal, comparison.signbit
    logical_and, logical_or = comparison.logical_and, comparison.logical_or
    logical_xor, logical_not = comparison.logical_xor, comparison.logical_not
    bitwise_and, bitwise_or, bitwise_xor = comparison.bitwise_and, comparison.bitwise_or, comparison.bitwise_xor
    bitwise_left_shift, bitwise_right_shift = comparison.bitwise_left_shift, comparison.bitwise_right_shift
    invert = bitwise_not = comparison.invert

    def clip(
        self: Tensor,
        min: Operand | None = None,
        max: Operand | None = None,
        dtype: DType = None,
        *,
        xmin: Operand | None = None,
        xmax: Operand | None = None,
    ) -> Tensor:
        """`clamp`, with the dtype and argument names of 1.x."""
        return cast_if_given(clipping.clamp(self, first_given(min, xmin), first_given(max, xmax)), dtype)
