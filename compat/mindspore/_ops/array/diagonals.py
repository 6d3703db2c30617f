"""Diagonals, triangles and bands."""

import operator

import jax.numpy as jnp
from jax.scipy import linalg

from mindspore._checks import check_choice, check_tensor
from mindspore._engine import Offset
from mindspore._ops.arguments import Operand, Shape, as_ints, tensor_list
from mindspore._ops.base import Tensor, dispatch, dispatch_view
from mindspore._ops.math.reductions import reduce_sum
from msjax.ops import diagonals as kernels

__all__ = [
    "tril", "triu", "diag", "diagflat", "diagonal", "diag_embed", "diagonal_scatter", "trace", "block_diag",
    "matrix_band_part", "matrix_diag", "matrix_diag_part", "matrix_set_diag",
]  # fmt: skip


def tril(input: Tensor, diagonal: int = 0) -> Tensor:
    """Zero everything above `diagonal`."""
    return dispatch(kernels.tril, check_tensor("Tril", "input", input), diagonal=Offset(operator.index(diagonal)))


def triu(input: Tensor, diagonal: int = 0) -> Tensor:
    """Zero everything below `diagonal`."""
    return dispatch(kernels.triu, check_tensor("Triu", "input", input), diagonal=Offset(operator.index(diagonal)))


def diag(input: Tensor) -> Tensor:
    """A tensor of shape `input.shape * 2` with `input` on its diagonal."""
    return dispatch(kernels.diag, check_tensor("Diag", "input", input))


def diag_part(input_x: Tensor) -> Tensor:
    """The inverse of `diag`."""
    return dispatch(kernels.diag_part, check_tensor("DiagPart", "input_x", input_x))


def matrix_or_diagonal(input: Tensor, diagonal: int = 0) -> Tensor:
    """A vector as a diagonal matrix, or a matrix's diagonal."""
    return dispatch(jnp.diag, check_tensor("diag", "input", input), k=diagonal)


def diagflat(input: Tensor, offset: int = 0) -> Tensor:
    """A matrix with all the elements on one diagonal."""
    return dispatch(jnp.diagflat, check_tensor("diagflat", "input", input), k=offset)


def diagonal(input: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A diagonal of the matrices on two axes, as the last axis."""
    return dispatch_view(jnp.diagonal, check_tensor("diagonal", "input", input), offset=offset, axis1=dim1, axis2=dim2)


def diag_embed(input: Tensor, offset: int = 0, dim1: int = -2, dim2: int = -1) -> Tensor:
    """Matrices whose diagonals are the last axis of `input`."""
    return dispatch(kernels.diag_embed, check_tensor("diag_embed", "input", input), offset=offset, axes=(dim1, dim2))


def diagonal_scatter(input: Tensor, src: Tensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> Tensor:
    """A copy with `src` where `diagonal` reads."""
    return dispatch(
        kernels.diagonal_scatter,
        check_tensor("diagonal_scatter", "input", input),
        src,
        offset=offset,
        axes=(dim1, dim2),
    )


def fill_diagonal(x: Tensor, fill_value: Operand, wrap: bool = False) -> Tensor:
    """A copy with `fill_value` on the main diagonal."""
    return dispatch(kernels.fill_diagonal, check_tensor("FillDiagonal", "input", x), fill_value, wrap=wrap)


def trace(input: Tensor) -> Tensor:
    """The sum of the main diagonal, in the dtype of `input`."""
    return reduce_sum(diagonal(input), -1)


def block_diag(*inputs: Tensor) -> Tensor:
    """A matrix with the inputs as blocks along its diagonal."""
    return dispatch(linalg.block_diag, *tensor_list("block_diag", inputs))


def matrix_band_part(x: Tensor, lower: int | Tensor, upper: int | Tensor) -> Tensor:
    """Keep `lower` diagonals below and `upper` above the main one; a negative count keeps all."""
    return dispatch(
        kernels.band_part, check_tensor("MatrixBandPart", "x", x), lower=as_ints(lower)[0], upper=as_ints(upper)[0]
    )


def _band(k: Shape, align: str) -> dict:
    ends = as_ints(k)
    return {
        "band": (ends[0], ends[-1]),
        "align": check_choice("matrix_diag", "align", align, ("RIGHT_LEFT", "LEFT_RIGHT", "LEFT_LEFT", "RIGHT_RIGHT")),
    }


def matrix_diag(
    x: Tensor,
    k: Shape = 0,
    num_rows: Shape = -1,
    num_cols: Shape = -1,
    padding_value: Operand = 0,
    align: str = "RIGHT_LEFT",
) -> Tensor:
    """Matrices with `x` on diagonal `k`, or on the diagonals `k[0]` to `k[1]`."""
    return dispatch(
        kernels.unpack_band, x, padding_value, size=as_ints(num_rows) + as_ints(num_cols), **_band(k, align)
    )


def matrix_diag_part(x: Tensor, k: Shape = 0, padding_value: Operand = 0, align: str = "RIGHT_LEFT") -> Tensor:
    """Diagonal `k`, or the diagonals `k[0]` to `k[1]`; `align` places the upper, then the lower ones."""
    return dispatch(kernels.pack_band, x, padding_value, **_band(k, align))


def matrix_set_diag(x: Tensor, diagonal: Tensor, k: Shape = 0, align: str = "RIGHT_LEFT") -> Tensor:
    """A copy with `diagonal` where `matrix_diag_part` reads."""
    return dispatch(kernels.set_band, x, diagonal, **_band(k, align))
