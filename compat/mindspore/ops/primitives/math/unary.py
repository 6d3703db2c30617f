"""Operator classes for elementwise functions of one tensor."""

from mindspore._ops.base import Tensor
from mindspore._ops.math import unary
from mindspore.ops.primitive import Primitive

__all__ = [
    "Abs", "ComplexAbs", "Neg", "Square", "Sqrt", "Rsqrt", "Reciprocal", "Inv", "Exp", "Expm1", "Log", "Log1p", "Sin",
    "Cos", "Tan", "Asin", "ACos", "Atan", "Sinh", "Cosh", "Tanh", "Asinh", "Acosh", "Atanh", "Sinc", "Erf", "Erfc",
    "Erfinv", "Floor", "Ceil", "Trunc", "Round", "Rint", "Sign", "Real", "Imag", "Conj", "Angle", "NanToNum",
]  # fmt: skip


class Abs(Primitive):
    """See `abs`."""

    __call__ = staticmethod(unary.abs)


class ComplexAbs(Primitive):
    """See `abs`."""

    __call__ = staticmethod(unary.abs)


class Neg(Primitive):
    """See `neg`."""

    __call__ = staticmethod(unary.neg)


class Square(Primitive):
    """See `square`."""

    __call__ = staticmethod(unary.square)


class Sqrt(Primitive):
    """See `sqrt`."""

    __call__ = staticmethod(unary.sqrt)


class Rsqrt(Primitive):
    """See `rsqrt`."""

    __call__ = staticmethod(unary.rsqrt)


class Reciprocal(Primitive):
    """See `reciprocal`."""

    __call__ = staticmethod(unary.reciprocal)


class Inv(Primitive):
    """See `inv`."""

    __call__ = staticmethod(unary.inv)


class Exp(Primitive):
    """See `exp`."""

    __call__ = staticmethod(unary.exp)


class Expm1(Primitive):
    """See `expm1`."""

    __call__ = staticmethod(unary.expm1)


class Log(Primitive):
    """See `log`."""

    __call__ = staticmethod(unary.log)


class Log1p(Primitive):
    """See `log1p`."""

    __call__ = staticmethod(unary.log1p)


class Sin(Primitive):
    """See `sin`."""

    __call__ = staticmethod(unary.sin)


class Cos(Primitive):
    """See `cos`."""

    __call__ = staticmethod(unary.cos)


class Tan(Primitive):
    """See `tan`."""

    __call__ = staticmethod(unary.tan)


class Asin(Primitive):
    """See `asin`."""

    __call__ = staticmethod(unary.asin)


class ACos(Primitive):
    """See `acos`."""

    __call__ = staticmethod(unary.acos)


class Atan(Primitive):
    """See `atan`."""

    __call__ = staticmethod(unary.atan)


class Sinh(Primitive):
    """See `sinh`."""

    __call__ = staticmethod(unary.sinh)


class Cosh(Primitive):
    """See `cosh`."""

    __call__ = staticmethod(unary.cosh)


class Tanh(Primitive):
    """See `tanh`."""

    __call__ = staticmethod(unary.tanh)


class Asinh(Primitive):
    """See `asinh`."""

    __call__ = staticmethod(unary.asinh)


class Acosh(Primitive):
    """See `acosh`."""

    __call__ = staticmethod(unary.acosh)


class Atanh(Primitive):
    """See `atanh`."""

    __call__ = staticmethod(unary.atanh)


class Sinc(Primitive):
    """See `sinc`."""

    __call__ = staticmethod(unary.sinc)


class Erf(Primitive):
    """See `erf`."""

    __call__ = staticmethod(unary.erf)


class Erfc(Primitive):
    """See `erfc`."""

    __call__ = staticmethod(unary.erfc)


class Erfinv(Primitive):
    """See `erfinv`."""

    __call__ = staticmethod(unary.erfinv)


class Floor(Primitive):
    """See `floor`."""

    __call__ = staticmethod(unary.floor)


class Ceil(Primitive):
    """See `ceil`."""

    __call__ = staticmethod(unary.ceil)


class Trunc(Primitive):
    """See `trunc`."""

    __call__ = staticmethod(unary.trunc)


class Round(Primitive):
    """See `round`."""

    __call__ = staticmethod(unary.round)


class Rint(Primitive):
    """See `round`."""

    __call__ = staticmethod(unary.round)


class Sign(Primitive):
    """See `sign`."""

    __call__ = staticmethod(unary.sign)


class Real(Primitive):
    """See `real`."""

    __call__ = staticmethod(unary.real)


class Imag(Primitive):
    """See `imag`."""

    __call__ = staticmethod(unary.imag)


class Conj(Primitive):
    """See `conj`."""

    __call__ = staticmethod(unary.conj)


class Angle(Primitive):
    """See `angle`."""

    __call__ = staticmethod(unary.angle)


class NanToNum(Primitive):
    """See `nan_to_num`."""

    def __init__(self, nan: float | None = None, posinf: float | None = None, neginf: float | None = None) -> None:
        super().__init__()
        self.nan, self.posinf, self.neginf = nan, posinf, neginf

    def __call__(self, input: Tensor) -> Tensor:
        return unary.nan_to_num(input, self.nan, self.posinf, self.neginf)
