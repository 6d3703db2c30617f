"""Operator classes for diagonals, triangles and bands."""

from mindspore._ops.array import diagonals
from mindspore._ops.base import Tensor
from mindspore.ops.primitive import Primitive

__all__ = [
    "Diag", "DiagPart", "Trace", "MatrixBandPart", "Tril", "Triu", "FillDiagonal", "MatrixDiagV3", "MatrixDiagPartV3",
    "MatrixSetDiagV3",
]  # fmt: skip


class Diag(Primitive):
    """See `diag`."""

    __call__ = staticmethod(diagonals.diag)


class DiagPart(Primitive):
    """The inverse of `Diag`."""

    __call__ = staticmethod(diagonals.diag_part)


class Trace(Primitive):
    """See `trace`."""

    __call__ = staticmethod(diagonals.trace)


class MatrixBandPart(Primitive):
    """See `matrix_band_part`."""

    __call__ = staticmethod(diagonals.matrix_band_part)


class Tril(Primitive):
    """See `tril`."""

    def __init__(self, diagonal: int = 0) -> None:
        super().__init__()
        self.diagonal = diagonal

    def __call__(self, x: Tensor) -> Tensor:
        return diagonals.tril(x, self.diagonal)


class Triu(Primitive):
    """See `triu`."""

    def __init__(self, diagonal: int = 0) -> None:
        super().__init__()
        self.diagonal = diagonal

    def __call__(self, input: Tensor) -> Tensor:
        return diagonals.triu(input, self.diagonal)


class FillDiagonal(Primitive):
    """A copy with `fill_value` on the main diagonal."""

    def __init__(self, fill_value: float, wrap: bool = False) -> None:
        super().__init__()
        self.fill_value, self.wrap = fill_value, wrap

    def __call__(self, input_x: Tensor) -> Tensor:
        return diagonals.fill_diagonal(input_x, self.fill_value, self.wrap)


class _Band(Primitive):
    def __init__(self, align: str = "RIGHT_LEFT") -> None:
        super().__init__()
        self.align = align


class MatrixDiagV3(_Band):
    """See `matrix_diag`."""

    def __call__(self, x: Tensor, k: Tensor, num_rows: Tensor, num_cols: Tensor, padding_value: Tensor) -> Tensor:
        return diagonals.matrix_diag(x, k, num_rows, num_cols, padding_value, self.align)


class MatrixDiagPartV3(_Band):
    """See `matrix_diag_part`."""

    def __call__(self, x: Tensor, k: Tensor, padding_value: Tensor) -> Tensor:
        return diagonals.matrix_diag_part(x, k, padding_value, self.align)


class MatrixSetDiagV3(_Band):
    """See `matrix_set_diag`."""

    def __call__(self, x: Tensor, diagonal: Tensor, k: Tensor) -> Tensor:
        return diagonals.matrix_set_diag(x, diagonal, k, self.align)
