"""Operator classes for elementwise arithmetic."""

from mindspore._ops.math import arithmetic
from mindspore.ops.primitive import Primitive

__all__ = [
    "Add", "Sub", "Mul", "Div", "RealDiv", "FloorDiv", "TruncateDiv", "DivNoNan", "MulNoNan", "Xdivy", "FloorMod",
    "Mod", "TruncateMod", "Pow", "SquaredDifference", "Maximum", "Minimum", "Fmax", "Fmin", "AddN", "AccumulateNV2",
    "Addcmul", "Addcdiv", "Lerp", "Atan2", "Hypot", "NextAfter", "Heaviside", "Gcd", "Lcm", "Polar", "Complex",
    "TensorAdd", "LerpScalar",
]  # fmt: skip


class Add(Primitive):
    """See `add`."""

    __call__ = staticmethod(arithmetic.add)


class Sub(Primitive):
    """See `sub`."""

    __call__ = staticmethod(arithmetic.sub)


class Mul(Primitive):
    """See `mul`."""

    __call__ = staticmethod(arithmetic.mul)


class Div(Primitive):
    """See `true_divide`."""

    __call__ = staticmethod(arithmetic.true_divide)


class RealDiv(Primitive):
    """See `tensor_div`."""

    __call__ = staticmethod(arithmetic.tensor_div)


class FloorDiv(Primitive):
    """See `floor_divide`."""

    __call__ = staticmethod(arithmetic.floor_divide)


class TruncateDiv(Primitive):
    """See `truncate_div`."""

    __call__ = staticmethod(arithmetic.truncate_div)


class DivNoNan(Primitive):
    """`x1 / x2`, and 0 where `x2` is 0."""

    __call__ = staticmethod(arithmetic.div_no_nan)


class MulNoNan(Primitive):
    """`x * y`, and 0 where `y` is 0."""

    __call__ = staticmethod(arithmetic.mul_no_nan)


class Xdivy(Primitive):
    """See `xdivy`."""

    __call__ = staticmethod(arithmetic.xdivy)


class FloorMod(Primitive):
    """See `floor_mod`."""

    __call__ = staticmethod(arithmetic.floor_mod)


class Mod(Primitive):
    """See `truncate_mod`."""

    __call__ = staticmethod(arithmetic.truncate_mod)


class TruncateMod(Primitive):
    """See `truncate_mod`."""

    __call__ = staticmethod(arithmetic.truncate_mod)


class Pow(Primitive):
    """See `pow`."""

    __call__ = staticmethod(arithmetic.pow)


class SquaredDifference(Primitive):
    """`(x - y)²`."""

    __call__ = staticmethod(arithmetic.squared_difference)


class Maximum(Primitive):
    """See `maximum`."""

    __call__ = staticmethod(arithmetic.maximum)


class Minimum(Primitive):
    """See `minimum`."""

    __call__ = staticmethod(arithmetic.minimum)


class Fmax(Primitive):
    """See `fmax`."""

    __call__ = staticmethod(arithmetic.fmax)


class Fmin(Primitive):
    """See `fmin`."""

    __call__ = staticmethod(arithmetic.fmin)


class AddN(Primitive):
    """See `addn`."""

    __call__ = staticmethod(arithmetic.addn)


class AccumulateNV2(Primitive):
    """See `addn`."""

    __call__ = staticmethod(arithmetic.addn)


class Addcmul(Primitive):
    """See `addcmul`."""

    __call__ = staticmethod(arithmetic.addcmul)


class Addcdiv(Primitive):
    """See `addcdiv`."""

    __call__ = staticmethod(arithmetic.addcdiv)


class Lerp(Primitive):
    """See `lerp`."""

    __call__ = staticmethod(arithmetic.lerp)


class Atan2(Primitive):
    """See `atan2`."""

    __call__ = staticmethod(arithmetic.atan2)


class Hypot(Primitive):
    """See `hypot`."""

    __call__ = staticmethod(arithmetic.hypot)


class NextAfter(Primitive):
    """See `nextafter`."""

    __call__ = staticmethod(arithmetic.nextafter)


class Heaviside(Primitive):
    """See `heaviside`."""

    __call__ = staticmethod(arithmetic.heaviside)


class Gcd(Primitive):
    """See `gcd`."""

    __call__ = staticmethod(arithmetic.gcd)


class Lcm(Primitive):
    """See `lcm`."""

    __call__ = staticmethod(arithmetic.lcm)


class Polar(Primitive):
    """See `polar`."""

    __call__ = staticmethod(arithmetic.polar)


class Complex(Primitive):
    """The complex number with these real and imaginary parts."""

    __call__ = staticmethod(arithmetic.make_complex)


TensorAdd = Add
LerpScalar = Lerp
