"""Affine maps and table lookups."""

from mindspore._checks import check_int
from mindspore._ops.base import Tensor, check_indices, dispatch, stop_gradient, write
from msjax.ops import dense as kernels
from msjax.ops import embedding as lookups

__all__ = ["dense", "bidense", "bias_add", "embedding"]


def dense(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`input @ weight.T + bias`."""
    return dispatch(kernels.dense, input, weight, bias)


def bidense(input1: Tensor, input2: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """The bilinear form `input1ᵀ weight input2 + bias`, for a weight of shape `(out, in1, in2)`."""
    return dispatch(kernels.bidense, input1, input2, weight, bias)


def bias_add(input_x: Tensor, bias: Tensor) -> Tensor:
    """Add a vector along axis 1."""
    return dispatch(kernels.bias_add, input_x, bias)


def note_sparse_gradient(table: Tensor) -> None:
    """Tell the optimizers that MindSpore would give them only the rows of `table` that a step looked up."""
    if hasattr(table, "has_sparse_gradient"):
        table.has_sparse_gradient = True


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
) -> Tensor:
    """The rows `input` of `weight`. Row `padding_idx` gets no gradient; `max_norm` shrinks long rows in place."""
    rows = weight.shape[0]
    check_indices("embedding", input, -rows, rows)
    if padding_idx is not None:
        check_int("embedding", "padding_idx", padding_idx, -rows, rows - 1)
    if max_norm is not None:
        write(weight, dispatch(lookups.renormalize_rows, stop_gradient(weight), input, max_norm, power=norm_type))
    options = {"frozen_row": padding_idx, "scale_by_frequency": scale_grad_by_freq}
    return dispatch(lookups.embedding, weight, input, checked=True, **options)
