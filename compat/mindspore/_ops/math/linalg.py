"""Decompositions and solvers, over the last two axes."""

from typing import Any

import jax.numpy as jnp
from jax import lax
from jax.scipy import linalg

from mindspore._checks import check_choice, check_int, check_tensor
from mindspore._engine import intercept, local
from mindspore._ops.arguments import Operand, float_input
from mindspore._ops.base import Tensor, binary, dispatch, promote, read
from msjax.ops import linalg as kernels

__all__ = [
    "det", "matrix_determinant", "slogdet", "log_matrix_determinant", "logdet", "inverse", "pinv", "matrix_solve",
    "lstsq", "cond", "matrix_power", "matrix_exp", "cholesky", "cholesky_solve", "cholesky_inverse", "qr", "geqrf",
    "orgqr", "ormqr", "svd", "eig", "eigvals", "lu_solve", "lu_unpack",
]  # fmt: skip


def _found(result: Tensor, error: Exception) -> Tensor:
    """Raise at once, where a script can catch it, if LAPACK failed. A captured graph has no values to look at."""
    if not local.state.captures:
        with intercept(None):
            finite = dispatch(kernels.all_finite, result)
        if not read(finite):
            raise error
    return result


def det(input: Tensor) -> Tensor:
    """The determinant."""
    return dispatch(jnp.linalg.det, float_input("det", input))


def slogdet(input: Tensor) -> tuple[Tensor, Tensor]:
    """The sign and the logarithm of the size of the determinant."""
    return dispatch(kernels.slogdet, float_input("slogdet", input))


def logdet(input: Tensor) -> Tensor:
    """The logarithm of the determinant."""
    return dispatch(kernels.logdet, float_input("logdet", input))


def inverse(input: Tensor) -> Tensor:
    """The inverse matrix."""
    return dispatch(kernels.inverse, float_input("inverse", input))


def pinv(x: Tensor, *, atol: Operand | None = None, rtol: Operand | None = None, hermitian: bool = False) -> Tensor:
    """The pseudo-inverse, without singular values up to `max(atol, rtol * largest)`."""
    return dispatch(kernels.pinv, float_input("pinv", x), atol, rtol, hermitian=hermitian)


def matrix_solve(matrix: Tensor, rhs: Tensor, adjoint: bool = False) -> Tensor:
    """The solution of `matrix @ x = rhs`."""
    solution = binary(kernels.solve, float_input("MatrixSolve", matrix), rhs, adjoint=adjoint)
    return _found(solution, ValueError("For 'MatrixSolve', the matrix is singular, or an input is not finite."))


def solve_triangular(
    matrix: Tensor, rhs: Tensor, lower: bool, trans: int | str = 0, unit_diagonal: bool = False
) -> Tensor:
    """The solution of a triangular system; `trans` 1 transposes it, and 2 takes its adjoint."""
    return binary(
        linalg.solve_triangular,
        float_input("solve_triangular", matrix),
        rhs,
        lower=lower,
        trans=trans,
        unit_diagonal=unit_diagonal,
    )


def triangular_solve(
    b: Tensor, A: Tensor, upper: bool = True, transpose: bool = False, unitriangular: bool = False
) -> tuple[Tensor, Tensor]:
    """The solution of `A @ x = b` for a triangular `A`, and a copy of `A`."""
    return solve_triangular(A, b, not upper, int(transpose), unitriangular), dispatch(jnp.asarray, A)


def least_squares(matrix: Tensor, rhs: Tensor, ridge: Operand = 0.0) -> Tensor:
    """The smallest `x` that minimises `|matrix @ x - rhs|² + ridge * |x|²`."""
    return dispatch(kernels.least_squares, *promote(float_input("lstsq", matrix), rhs), ridge)


def lstsq(input: Tensor, A: Tensor) -> Tensor:
    """The least-squares solution of `input @ x = A`."""
    return least_squares(input, A)


def cond(A: Tensor, p: float | str | None = None) -> Tensor:
    """The condition number in the `p`-norm."""
    return dispatch(jnp.linalg.cond, float_input("cond", A), p=p)


def matrix_power(input: Tensor, n: int) -> Tensor:
    """The `n`-th power of a square matrix."""
    return dispatch(
        jnp.linalg.matrix_power, check_tensor("MatrixPower", "input", input), n=check_int("MatrixPower", "n", n)
    )


def matrix_exp(input: Tensor) -> Tensor:
    """The matrix exponential."""
    return dispatch(linalg.expm, float_input("MatrixExp", input))


def matrix_logarithm(x: Tensor) -> Tensor:
    """The principal logarithm of a diagonalisable complex matrix."""
    return dispatch(kernels.matrix_logarithm, float_input("MatrixLogarithm", x))


def cholesky(input_x: Tensor, upper: bool = False) -> Tensor:
    """The triangular factor of a positive definite matrix."""
    factor = dispatch(kernels.cholesky, float_input("Cholesky", input_x), upper=upper)
    return _found(factor, RuntimeError("For 'Cholesky', the matrix is not positive definite."))


def cholesky_solve(input: Tensor, input2: Tensor, upper: bool = False) -> Tensor:
    """The solution for right side `input` of the system with Cholesky factor `input2`."""
    return binary(kernels.cholesky_solve, float_input("CholeskySolve", input), input2, upper=upper)


def cholesky_inverse(input_x: Tensor, upper: bool = False) -> Tensor:
    """The inverse of a matrix given by its Cholesky factor."""
    return dispatch(kernels.cholesky_inverse, float_input("CholeskyInverse", input_x), upper=upper)


def qr(input: Tensor, mode: str = "reduced") -> tuple[Tensor, Tensor]:
    """Q and R, "reduced" or "complete"; mode "r" leaves Q empty."""
    return dispatch(
        kernels.qr, float_input("Qr", input), mode=check_choice("Qr", "mode", mode, ("reduced", "complete", "r"))
    )


def geqrf(input: Tensor) -> tuple[Tensor, Tensor]:
    """The QR decomposition as packed Householder reflectors and their scales."""
    return dispatch(kernels.geqrf, float_input("Geqrf", input))


def orgqr(input: Tensor, input2: Tensor) -> Tensor:
    """The Q that `geqrf` packed."""
    return binary(lax.linalg.householder_product, float_input("Orgqr", input), input2)


def ormqr(input: Tensor, tau: Tensor, other: Tensor, left: bool = True, transpose: bool = False) -> Tensor:
    """The product of `other` and the Q that `geqrf` packed."""
    return dispatch(kernels.ormqr, *promote(float_input("Ormqr", input), tau, other), left=left, transpose=transpose)


def svd(input: Tensor, full_matrices: bool = False, compute_uv: bool = True) -> Any:
    """`s`, `u` and `v` with `input = u @ diag(s) @ v.H`, or only `s`."""
    x = float_input("Svd", input)
    return dispatch(kernels.svd, x, full_matrices=full_matrices) if compute_uv else dispatch(jnp.linalg.svdvals, x)


def eig(A: Tensor) -> tuple[Tensor, Tensor]:
    """Complex eigenvalues, and eigenvectors as columns."""
    return dispatch(kernels.eig, float_input("Eig", A))


def eigvals(A: Tensor) -> Tensor:
    """Complex eigenvalues."""
    return dispatch(jnp.linalg.eigvals, float_input("Eig", A))


def lu_solve(b: Tensor, LU_data: Tensor, LU_pivots: Tensor) -> Tensor:
    """The solution of a system given by packed LU factors and pivots that count from 1."""
    return dispatch(kernels.lu_solve, *promote(float_input("LuSolve", b), LU_data), LU_pivots)


def lu_unpack(LU_data: Tensor, LU_pivots: Tensor, unpack_data: bool = True, unpack_pivots: bool = True) -> tuple:
    """P, L and U from packed factors; those not asked for are None."""
    permutation, lower, upper = dispatch(kernels.lu_unpack, check_tensor("LuUnpack", "LU_data", LU_data), LU_pivots)
    return (permutation if unpack_pivots else None, *((lower, upper) if unpack_data else (None, None)))


def tridiagonal_matmul(superdiag: Tensor, maindiag: Tensor, subdiag: Tensor, rhs: Tensor) -> Tensor:
    """The product of a tridiagonal matrix, given as three rows, and `rhs`."""
    return dispatch(kernels.tridiagonal_matmul, *promote(superdiag, maindiag, subdiag, rhs))


matrix_determinant = det
log_matrix_determinant = slogdet
