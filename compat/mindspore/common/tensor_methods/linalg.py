"""Tensor's products, decompositions and diagonals."""

# mypy: disable-error-code="misc"
from __future__ import annotations

from mindspore._old_arguments import old_keywords
from mindspore._ops.arguments import DType
from mindspore._ops.array import diagonals
from mindspore._ops.base import Tensor
from mindspore._ops.math import linalg, products, reductions


class LinalgMethods:
    __slots__ = ()

    matmul = old_keywords(tensor2="other")(products.matmul)
    mm, bmm, dot, inner = products.mm, products.bmm, products.dot, products.inner
    outer = ger = products.outer
    addmm, addmv, addr = products.addmm, products.addmv, products.addr
    addbmm, baddbmm, cross = products.addbmm, products.baddbmm, products.cross

    det = matrix_determinant = linalg.det
    slogdet = log_matrix_determinant = linalg.slogdet
    logdet, inverse, matrix_power = linalg.logdet, linalg.inverse, linalg.matrix_power
    cholesky, cholesky_solve, cholesky_inverse = linalg.cholesky, linalg.cholesky_solve, linalg.cholesky_inverse
    geqrf, orgqr, ormqr = linalg.geqrf, linalg.orgqr, old_keywords(input2="tau", input3="other")(linalg.ormqr)
    svd, eigvals = linalg.svd, linalg.eigvals
    lstsq, lu_solve, triangular_solve = linalg.lstsq, linalg.lu_solve, linalg.triangular_solve

    tril, triu, diagflat = diagonals.tril, diagonals.triu, diagonals.diagflat
    diagonal_scatter, fill_diagonal = diagonals.diagonal_scatter, diagonals.fill_diagonal

    def qr(self: Tensor, some: bool = True) -> tuple[Tensor, Tensor]:
        """Q and R, reduced unless `some` is false."""
        return linalg.qr(self, "reduced" if some else "complete")

    def diag(self: Tensor, diagonal: int | None = None) -> Tensor:
        """`ops.diag`, or with an argument `mint.diag`."""
        return diagonals.diag(self) if diagonal is None else diagonals.matrix_or_diagonal(self, diagonal)

    def diagonal(self: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
        """See `ops.diagonal`."""
        return diagonals.diagonal(self, offset, axis1, axis2)

    def trace(self: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DType = None) -> Tensor:
        """The sum of a diagonal; integers give int64."""
        return reductions.sum(diagonals.diagonal(self, offset, axis1, axis2), -1, dtype=dtype)
