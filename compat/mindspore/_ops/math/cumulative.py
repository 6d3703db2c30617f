"""Running sums, products and extremes, and their inverses."""

from collections.abc import Callable

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_int, check_tensor
from mindspore._ops.arguments import DType, cast_if_given, float_input
from mindspore._ops.base import Tensor, cast, dispatch, to_python
from msjax.ops import cumulative as kernels

__all__ = ["cumsum", "cumprod", "cummax", "cummin", "logcumsumexp", "diff", "trapz"]


def scan(owner: str, kernel: Callable, x: Tensor, axis: int, exclusive: bool = False, reverse: bool = False) -> Tensor:
    """Dispatch a running reduction; booleans are counted in int32."""
    if check_tensor(owner, "input", x).dtype == mstype.bool_:
        x = cast(x, mstype.int32)
    return dispatch(kernel, x, axis=to_python(axis), exclusive=exclusive, reverse=reverse)


def widened(x: Tensor, dtype: DType) -> Tensor:
    """`x` in `dtype`; without one, integers and booleans become int64."""
    exact = not (x.dtype.is_floating_point or x.dtype.is_complex)
    return cast_if_given(x, mstype.int64 if dtype is None and exact else dtype)


def cumsum(x: Tensor, axis: int, dtype: DType = None) -> Tensor:
    """Running sums along `axis`."""
    return scan("CumSum", kernels.cumsum, cast_if_given(x, dtype), axis)


def cumprod(input: Tensor, dim: int, dtype: DType = None) -> Tensor:
    """Running products along `dim`; integers give int64."""
    return scan("CumProd", kernels.cumprod, widened(check_tensor("CumProd", "input", input), dtype), dim)


def logcumsumexp(input: Tensor, axis: int) -> Tensor:
    """Running `log(sum(exp(input)))`."""
    return scan("logcumsumexp", kernels.cumlogsumexp, float_input("logcumsumexp", input), axis)


def cummax(input: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """The running maximum and its latest position, as int64."""
    return dispatch(
        kernels.running_extreme, check_tensor("Cummax", "input", input), axis=axis, largest=True, dtype=np.int64
    )


def cummin(input: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """The running minimum and its latest position, as int32."""
    return dispatch(
        kernels.running_extreme, check_tensor("Cummin", "input", input), axis=axis, largest=False, dtype=np.int32
    )


def diff(x: Tensor, n: int = 1, axis: int = -1, prepend: Tensor | None = None, append: Tensor | None = None) -> Tensor:
    """The `n`-th forward difference along `axis`."""
    return dispatch(
        kernels.difference, check_tensor("diff", "x", x), prepend, append, n=check_int("diff", "n", n, 0), axis=axis
    )


def trapz(y: Tensor, x: Tensor | None = None, *, dx: float = 1.0, dim: int = -1) -> Tensor:
    """The integral along `dim` by the trapezoid rule."""
    return dispatch(kernels.trapezoid, float_input("trapz", y), x, dx, axis=dim)
