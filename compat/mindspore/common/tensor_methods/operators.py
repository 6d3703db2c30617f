"""Python's arithmetic, comparison and bitwise operators."""

# mypy: disable-error-code="misc"
from __future__ import annotations

from typing import Any

import jax.numpy as jnp
import numpy as np

from mindspore._ops.base import Tensor, binary
from mindspore._ops.math import arithmetic, comparison, products, unary
from msjax.ops import elementwise as kernels

_COMPARABLE: Any = (Tensor, int, float, complex, np.number, np.bool_)


class Operators:
    """There are no augmented forms: as on MindSpore's CPU, `x += y` binds `x` to a new tensor."""

    __slots__ = ()
    __add__ = arithmetic.add
    __sub__ = arithmetic.sub
    __mul__ = arithmetic.mul
    __truediv__ = arithmetic.true_divide
    __floordiv__ = arithmetic.floor_divide
    __mod__ = arithmetic.remainder
    __pow__ = arithmetic.pow
    __matmul__ = products.matmul
    __neg__ = unary.neg
    __pos__ = unary.positive
    __abs__ = unary.abs
    __invert__ = comparison.logical_not  # of integers too, as in MindSpore
    __lt__ = comparison.less
    __le__ = comparison.less_equal
    __gt__ = comparison.greater
    __ge__ = comparison.greater_equal
    __and__ = __rand__ = comparison.bitwise_and
    __or__ = __ror__ = comparison.bitwise_or
    __xor__ = __rxor__ = comparison.bitwise_xor
    __lshift__ = comparison.bitwise_left_shift
    __rshift__ = comparison.bitwise_right_shift

    def __radd__(self: Tensor, other: Any) -> Tensor:
        return binary(jnp.add, self, other)

    def __rmul__(self: Tensor, other: Any) -> Tensor:
        return binary(jnp.multiply, self, other)

    def __rsub__(self: Tensor, other: Any) -> Tensor:
        return binary(kernels.subtract, other, self)

    def __rtruediv__(self: Tensor, other: Any) -> Tensor:
        return binary(kernels.divide, other, self)

    def __rfloordiv__(self: Tensor, other: Any) -> Tensor:
        return arithmetic.floor_divide(other, self)

    def __rmod__(self: Tensor, other: Any) -> Tensor:
        return arithmetic.remainder(other, self)

    def __rpow__(self: Tensor, other: Any) -> Tensor:
        return arithmetic.pow(other, self)

    def __round__(self: Tensor, ndigits: int = 0) -> Tensor:
        return unary.round(self, ndigits)

    def __eq__(self: Tensor, other: Any) -> Any:
        return comparison.equal(self, other) if isinstance(other, _COMPARABLE) else False

    def __ne__(self: Tensor, other: Any) -> Any:
        return comparison.not_equal(self, other) if isinstance(other, _COMPARABLE) else True

    __hash__ = object.__hash__
