"""In-place forms that `ops` offers as functions; Tensor has many more as methods."""

from mindspore._ops.arguments import Operand
from mindspore._ops.base import Tensor, write
from mindspore._ops.math.clipping import clamp
from mindspore._ops.math.unary import erfinv

__all__ = ["clamp_", "erfinv_"]


def clamp_(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """`clamp` in place."""
    return write(input, clamp(input, min, max))


def erfinv_(input: Tensor) -> Tensor:
    """`erfinv` in place."""
    return write(input, erfinv(input))
