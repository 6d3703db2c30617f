"""`mint`'s linear algebra."""

from collections.abc import Sequence

from mindspore import _ops
from mindspore._ops import inverse as inv
from mindspore._ops import norm
from mindspore._ops.arguments import Axis, DType
from mindspore._ops.base import Tensor

__all__ = ["inv", "norm", "vector_norm", "matrix_norm", "qr"]


def vector_norm(x: Tensor, ord: float = 2, dim: Axis = None, keepdim: bool = False, *, dtype: DType = None) -> Tensor:
    """The `ord`-norm of the elements along `dim`."""
    return _ops.vector_norm(x, ord, dim, keepdim, dtype=dtype)


def matrix_norm(
    A: Tensor, ord: float | str = "fro", dim: Sequence[int] = (-2, -1), keepdim: bool = False, *, dtype: DType = None
) -> Tensor:
    """A norm of the matrices on two axes."""
    return _ops.matrix_norm(A, ord, dim, keepdim, dtype=dtype)


def qr(A: Tensor, mode: str = "reduced") -> tuple[Tensor, Tensor]:
    """See `ops.qr`."""
    return _ops.qr(A, mode)
