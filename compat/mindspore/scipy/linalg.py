"""SciPy's linear algebra. Inputs are never overwritten or checked for NaN, whatever the flags allow."""

from typing import Any

from jax.scipy import linalg

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._checks import check_choice
from mindspore._ops import block_diag
from mindspore._ops.arguments import float_input
from mindspore._ops.base import Tensor, dispatch, promote
from mindspore._ops.math import linalg as solvers
from msjax.ops import scientific as kernels

__all__ = [
    "block_diag", "inv", "cholesky", "cho_factor", "cho_solve", "eigh", "lu", "lu_factor", "lu_solve", "lstsq",
    "solve_triangular",
]  # fmt: skip


def inv(a: Tensor, overwrite_a: bool = False, check_finite: bool = True) -> Tensor:
    """The inverse matrix."""
    return _ops.inverse(a)


def cholesky(a: Tensor, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> Tensor:
    """The triangular factor of a positive definite matrix."""
    return _ops.cholesky(a, not lower)


def cho_factor(
    a: Tensor, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Tensor, bool]:
    """The first argument of `cho_solve`."""
    return cholesky(a, lower), lower


def cho_solve(
    c_and_lower: tuple[Tensor, bool], b: Tensor, overwrite_b: bool = False, check_finite: bool = True
) -> Tensor:
    """The solution of a system given by its Cholesky factor."""
    return _ops.cholesky_solve(b, c_and_lower[0], not c_and_lower[1])


def eigh(
    a: Tensor,
    b: Tensor | None = None,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    turbo: bool = True,
    eigvals: tuple[int, int] | None = None,
    type: int = 1,
    check_finite: bool = True,
) -> Any:
    """Ascending eigenvalues and the eigenvectors of a Hermitian problem; `eigvals` gives the first and last to keep."""
    values, vectors = dispatch(
        kernels.eigh,
        *promote(float_input("eigh", a), b),
        lower=lower,
        kind=check_choice("eigh", "type", type, (1, 2, 3)),
    )
    if eigvals is not None:
        values, vectors = (part[..., eigvals[0] : eigvals[1] + 1] for part in (values, vectors))
    return values if eigvals_only else (values, vectors)


def lu(a: Tensor, permute_l: bool = False, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Tensor, ...]:
    """P, L and U, or with `permute_l` PL and U."""
    first, *rest = dispatch(linalg.lu, float_input("lu", a), permute_l=permute_l)
    return first if permute_l else _ops.cast(first, mstype.int32), *rest


def lu_factor(a: Tensor, overwrite_a: bool = False, check_finite: bool = True) -> tuple[Tensor, Tensor]:
    """Packed LU factors, and pivots that count from 0."""
    return dispatch(linalg.lu_factor, float_input("lu_factor", a))


def lu_solve(
    lu_and_piv: tuple[Tensor, Tensor], b: Tensor, trans: int = 0, overwrite_b: bool = False, check_finite: bool = True
) -> Tensor:
    """The solution of a system given by `lu_factor`."""
    return dispatch(linalg.lu_solve, lu_and_piv, _ops.cast(b, lu_and_piv[0].dtype), trans=trans)


def lstsq(
    A: Tensor, B: Tensor, rcond: float | None = None, driver: str | None = None
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The solution, residuals, rank and singular values; those that LAPACK's `driver` does not give are empty."""
    driver = check_choice("lstsq", "driver", driver or "gelsy", ("gels", "gelsy", "gelss", "gelsd"))
    solution, *extras = dispatch(kernels.lstsq, *promote(float_input("lstsq", A), B), rcond=rcond)
    given = driver != "gelsy" and A.shape[-2] > A.shape[-1], driver != "gels", driver in ("gelss", "gelsd")
    residual, rank, singular = (extra if keep else _ops.zeros(0, extra.dtype) for extra, keep in zip(extras, given))
    return solution, residual, rank, singular


def solve_triangular(
    a: Tensor,
    b: Tensor,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    debug: Any = None,
    check_finite: bool = True,
) -> Tensor:
    """The solution of a triangular system."""
    return solvers.solve_triangular(a, b, lower, trans, unit_diagonal)
