"""Operator classes for decompositions and solvers."""

from mindspore import _ops
from mindspore._ops.arguments import Operand
from mindspore._ops.base import Tensor
from mindspore._ops.math import linalg
from mindspore.ops.primitive import Primitive

__all__ = [
    "MatrixDeterminant", "LogMatrixDeterminant", "MatrixExp", "MatrixLogarithm", "Geqrf", "Orgqr", "LuSolve",
    "TridiagonalMatMul", "MatrixInverse", "MatrixPower", "MatrixSolve", "MatrixSolveLs", "Lstsq",
    "MatrixTriangularSolve", "Cholesky", "CholeskyInverse", "CholeskySolve", "Qr", "Ormqr", "Svd", "Eig", "LuUnpack",
]  # fmt: skip


class MatrixDeterminant(Primitive):
    """See `det`."""

    __call__ = staticmethod(linalg.det)


class LogMatrixDeterminant(Primitive):
    """See `slogdet`."""

    __call__ = staticmethod(linalg.slogdet)


class MatrixExp(Primitive):
    """See `matrix_exp`."""

    __call__ = staticmethod(linalg.matrix_exp)


class MatrixLogarithm(Primitive):
    """The principal logarithm of a diagonalisable complex matrix."""

    __call__ = staticmethod(linalg.matrix_logarithm)


class Geqrf(Primitive):
    """See `geqrf`."""

    __call__ = staticmethod(linalg.geqrf)


class Orgqr(Primitive):
    """See `orgqr`."""

    __call__ = staticmethod(linalg.orgqr)


class LuSolve(Primitive):
    """See `lu_solve`."""

    __call__ = staticmethod(linalg.lu_solve)


class TridiagonalMatMul(Primitive):
    """The product of a tridiagonal matrix, given as three rows, and a matrix."""

    __call__ = staticmethod(linalg.tridiagonal_matmul)


class MatrixInverse(Primitive):
    """The inverse of a matrix, or of its adjoint."""

    def __init__(self, adjoint: bool = False) -> None:
        super().__init__()
        self.adjoint = adjoint

    def __call__(self, x: Tensor) -> Tensor:
        return linalg.inverse(_ops.adjoint(x) if self.adjoint else x)


class MatrixPower(Primitive):
    """See `matrix_power`."""

    def __init__(self, n: int) -> None:
        super().__init__()
        self.n = n

    def __call__(self, x: Tensor) -> Tensor:
        return linalg.matrix_power(x, self.n)


class MatrixSolve(Primitive):
    """See `matrix_solve`."""

    def __init__(self, adjoint: bool = False) -> None:
        super().__init__()
        self.adjoint = adjoint

    def __call__(self, matrix: Tensor, rhs: Tensor) -> Tensor:
        return linalg.matrix_solve(matrix, rhs, self.adjoint)


class MatrixSolveLs(Primitive):
    """Least squares; the ridge penalty counts only when `fast` is set."""

    def __init__(self, fast: bool = True) -> None:
        super().__init__()
        self.fast = fast

    def __call__(self, matrix: Tensor, rhs: Tensor, l2_regularizer: Operand) -> Tensor:
        return linalg.least_squares(matrix, rhs, l2_regularizer if self.fast else 0.0)


class Lstsq(Primitive):
    """`MatrixSolveLs` with a fixed penalty."""

    def __init__(self, fast: bool = True, l2_regularizer: float = 0.0) -> None:
        super().__init__()
        self.fast, self.l2_regularizer = fast, l2_regularizer

    def __call__(self, x: Tensor, a: Tensor) -> Tensor:
        return linalg.least_squares(x, a, self.l2_regularizer if self.fast else 0.0)


class MatrixTriangularSolve(Primitive):
    """The solution of a triangular system."""

    def __init__(self, lower: bool = True, adjoint: bool = False) -> None:
        super().__init__()
        self.lower, self.adjoint = lower, adjoint

    def __call__(self, matrix: Tensor, rhs: Tensor) -> Tensor:
        return linalg.solve_triangular(matrix, rhs, self.lower, 2 if self.adjoint else 0)


class _Triangle(Primitive):
    def __init__(self, upper: bool = False) -> None:
        super().__init__()
        self.upper = upper


class Cholesky(_Triangle):
    """See `cholesky`."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return linalg.cholesky(input_x, self.upper)


class CholeskyInverse(_Triangle):
    """See `cholesky_inverse`."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return linalg.cholesky_inverse(input_x, self.upper)


class CholeskySolve(_Triangle):
    """See `cholesky_solve`."""

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return linalg.cholesky_solve(x1, x2, self.upper)


class Qr(Primitive):
    """See `qr`."""

    def __init__(self, full_matrices: bool = False) -> None:
        super().__init__()
        self.full_matrices = full_matrices

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return linalg.qr(x, "complete" if self.full_matrices else "reduced")


class Ormqr(Primitive):
    """See `ormqr`."""

    def __init__(self, left: bool = True, transpose: bool = False) -> None:
        super().__init__()
        self.left, self.transpose = left, transpose

    def __call__(self, x: Tensor, tau: Tensor, other: Tensor) -> Tensor:
        return linalg.ormqr(x, tau, other, self.left, self.transpose)


class Svd(Primitive):
    """`s`, `u` and `v`; without `compute_uv` the last two are zero scalars."""

    def __init__(self, full_matrices: bool = False, compute_uv: bool = True) -> None:
        super().__init__()
        self.full_matrices, self.compute_uv = full_matrices, compute_uv

    def __call__(self, input: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        result = linalg.svd(input, self.full_matrices, self.compute_uv)
        return result if self.compute_uv else (result, _ops.zeros((), input.dtype), _ops.zeros((), input.dtype))


class Eig(Primitive):
    """Eigenvalues and eigenvectors; without `compute_v` the latter is a zero scalar."""

    def __init__(self, compute_v: bool = False) -> None:
        super().__init__()
        self.compute_v = compute_v

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        if self.compute_v:
            return linalg.eig(x)
        values = linalg.eigvals(x)
        return values, _ops.zeros((), values.dtype)


class LuUnpack(Primitive):
    """P, L and U from packed factors. As in MindSpore, only `lu_unpack` leaves out those not asked for."""

    def __init__(self, unpack_data: bool = True, unpack_pivots: bool = True) -> None:
        super().__init__()
        self.unpack_data, self.unpack_pivots = unpack_data, unpack_pivots

    def __call__(self, LU_data: Tensor, LU_pivots: Tensor) -> tuple:
        return linalg.lu_unpack(LU_data, LU_pivots)
