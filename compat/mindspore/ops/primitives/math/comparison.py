"""Operator classes for comparisons, logic and bits."""

from mindspore import _ops
from mindspore._ops.base import Tensor, read
from mindspore._ops.math import comparison
from mindspore.ops.primitive import Primitive

__all__ = [
    "Equal", "NotEqual", "Less", "LessEqual", "Greater", "GreaterEqual", "IsNan", "IsInf", "IsFinite", "LogicalAnd",
    "LogicalOr", "LogicalXor", "LogicalNot", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "LeftShift", "RightShift",
    "Invert", "PopulationCount", "CompareAndBitpack", "IsClose", "ApproximateEqual", "EqualCount", "CheckNumerics",
]  # fmt: skip


class Equal(Primitive):
    """See `equal`."""

    __call__ = staticmethod(comparison.equal)


class NotEqual(Primitive):
    """See `not_equal`."""

    __call__ = staticmethod(comparison.not_equal)


class Less(Primitive):
    """See `less`."""

    __call__ = staticmethod(comparison.less)


class LessEqual(Primitive):
    """See `less_equal`."""

    __call__ = staticmethod(comparison.less_equal)


class Greater(Primitive):
    """See `greater`."""

    __call__ = staticmethod(comparison.greater)


class GreaterEqual(Primitive):
    """See `greater_equal`."""

    __call__ = staticmethod(comparison.greater_equal)


class IsNan(Primitive):
    """See `isnan`."""

    __call__ = staticmethod(comparison.isnan)


class IsInf(Primitive):
    """See `isinf`."""

    __call__ = staticmethod(comparison.isinf)


class IsFinite(Primitive):
    """See `isfinite`."""

    __call__ = staticmethod(comparison.isfinite)


class LogicalAnd(Primitive):
    """See `logical_and`."""

    __call__ = staticmethod(comparison.logical_and)


class LogicalOr(Primitive):
    """See `logical_or`."""

    __call__ = staticmethod(comparison.logical_or)


class LogicalXor(Primitive):
    """See `logical_xor`."""

    __call__ = staticmethod(comparison.logical_xor)


class LogicalNot(Primitive):
    """See `logical_not`."""

    __call__ = staticmethod(comparison.logical_not)


class BitwiseAnd(Primitive):
    """See `bitwise_and`."""

    __call__ = staticmethod(comparison.bitwise_and)


class BitwiseOr(Primitive):
    """See `bitwise_or`."""

    __call__ = staticmethod(comparison.bitwise_or)


class BitwiseXor(Primitive):
    """See `bitwise_xor`."""

    __call__ = staticmethod(comparison.bitwise_xor)


class LeftShift(Primitive):
    """See `bitwise_left_shift`."""

    __call__ = staticmethod(comparison.bitwise_left_shift)


class RightShift(Primitive):
    """See `bitwise_right_shift`."""

    __call__ = staticmethod(comparison.bitwise_right_shift)


class Invert(Primitive):
    """See `invert`."""

    __call__ = staticmethod(comparison.invert)


class PopulationCount(Primitive):
    """See `population_count`."""

    __call__ = staticmethod(comparison.population_count)


class CompareAndBitpack(Primitive):
    """`x > threshold`, eight results to a byte along the last axis."""

    __call__ = staticmethod(comparison.compare_and_bitpack)


class IsClose(Primitive):
    """See `isclose`."""

    def __init__(self, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> None:
        super().__init__()
        self.rtol, self.atol, self.equal_nan = rtol, atol, equal_nan

    def __call__(self, input: Tensor, other: Tensor) -> Tensor:
        return comparison.isclose(input, other, self.rtol, self.atol, self.equal_nan)


class ApproximateEqual(Primitive):
    """See `approximate_equal`."""

    def __init__(self, tolerance: float = 1e-5) -> None:
        super().__init__()
        self.tolerance = tolerance

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        return comparison.approximate_equal(x, y, self.tolerance)


class EqualCount(Primitive):
    """The number of equal elements, with shape `(1,)`."""

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        return _ops.reshape(_ops.sum(comparison.equal(x, y), dtype=x.dtype), (1,))


class CheckNumerics(Primitive):
    """`x` itself; raises ValueError if it holds NaN or an infinity."""

    def __call__(self, x: Tensor) -> Tensor:
        if not read(_ops.all(comparison.isfinite(x))):
            raise ValueError("For 'CheckNumerics', the input holds NaN or an infinity.")
        return x
