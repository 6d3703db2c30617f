"""`mint`'s functions that make, rearrange, index and sort."""

from collections.abc import Sequence
from typing import Any

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._ops.arguments import Axis, DType, Operand, Shape, first_given, unpacked
from mindspore._ops.array import joining, scattering, sorting
from mindspore._ops.base import Tensor
from mindspore._ops.placement import placed, placed_like

__all__ = [
    "clone", "ones", "empty", "empty_like", "meshgrid", "flatten", "squeeze", "permute", "transpose", "cat", "concat",
    "stack", "split", "chunk", "narrow", "repeat_interleave", "where", "index_select", "index_add", "scatter",
    "scatter_add", "sort", "argsort", "topk",
]  # fmt: skip


def clone(input: Tensor) -> Tensor:
    """A copy that gradients flow through."""
    return _ops.deepcopy(input)


def ones(size: Shape, *, dtype: DType = None) -> Tensor:
    """Ones, float32 by default."""
    return _ops.ones(size, dtype)


def empty(*size: Any, dtype: DType = None, device: Any = None, pin_memory: bool = False) -> Tensor:
    """Zeros: XLA has no uninitialised memory."""
    return placed(_ops.zeros(unpacked(size), dtype), device)


def empty_like(input: Tensor, *, dtype: DType = None, device: Any = None, pin_memory: bool = False) -> Tensor:
    """`empty` in the shape of `input`."""
    return placed_like(_ops.zeros_like(input, dtype=dtype), input, device)


def meshgrid(*tensors: Any, indexing: str | None = None) -> tuple[Tensor, ...]:
    """Coordinate tensors, with "ij" indexing by default."""
    return _ops.meshgrid(*tensors, indexing=indexing or "ij")


def flatten(input: Tensor, start_dim: int = 0, end_dim: int = -1) -> Tensor:
    """Merge the axes from `start_dim` to `end_dim`."""
    return _ops.flatten(input, start_dim=start_dim, end_dim=end_dim)


def squeeze(input: Tensor, dim: Axis = None) -> Tensor:
    """Drop the named axes that have size 1."""
    return _ops.squeeze(input, dim)


def permute(input: Tensor, dims: Shape) -> Tensor:
    """The axes in the order given."""
    return _ops.transpose(input, dims)


def transpose(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """Exchange two axes."""
    return _ops.swapaxes(input, dim0, dim1)


def cat(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join along an existing axis."""
    return _ops.cat(tensors, dim)


def stack(tensors: Sequence[Tensor], dim: int = 0) -> Tensor:
    """Join along a new axis."""
    return _ops.stack(tensors, dim)


def split(tensor: Tensor, split_size_or_sections: Shape, dim: int = 0) -> tuple[Tensor, ...]:
    """Pieces of one size, or of the listed sizes."""
    return joining.split_by_size(tensor, split_size_or_sections, dim)


def chunk(input: Tensor, chunks: int, dim: int = 0) -> tuple[Tensor, ...]:
    """At most `chunks` pieces."""
    return _ops.chunk(input, chunks, dim)


def narrow(input: Tensor, dim: int, start: int, length: int) -> Tensor:
    """`length` slices along `dim`, from `start` on."""
    return _ops.narrow(input, dim, start, length)


def repeat_interleave(input: Tensor, repeats: Any, dim: int | None = None, *, output_size: int | None = None) -> Tensor:
    """Repeat each slice along `dim`, or each element."""
    return input.repeat_interleave(repeats, dim, output_size=output_size)


def where(condition: Tensor, input: Operand | None = None, other: Operand | None = None) -> Any:
    """`input` where `condition` holds and `other` elsewhere; with neither, the coordinates where it holds."""
    return (
        _ops.nonzero(condition, as_tuple=True)
        if input is None and other is None
        else _ops.where(condition, input, other)
    )


def index_select(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """The slices along `dim` at `index`."""
    return _ops.index_select(input, dim, index)


def index_add(input: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Operand = 1) -> Tensor:
    """A copy with `alpha * source` added to the slices at `index`."""
    return input.index_add(dim, index, source, alpha=alpha)


def scatter(input: Tensor, dim: int, index: Tensor, src: Operand) -> Tensor:
    """The reverse of `gather`: a copy with `src` written at `index`."""
    return _ops.scatter(input, dim, index, src)


def scatter_add(input: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    """A copy with `src` added at `index`."""
    return scattering.merge_elements("add", input, dim, index, src)


def sort(input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False) -> tuple[Tensor, Tensor]:
    """The sorted values and their positions; always stable."""
    return sorting.sort_with_indices(input, dim, descending, mstype.int64)


def argsort(input: Tensor, dim: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    """The positions that sort `input`."""
    return sort(input, dim, descending)[1]


def topk(input: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> tuple[Tensor, Tensor]:
    """The `k` largest or smallest values, in order, and their positions."""
    return sorting.best(input, k, first_given(dim, -1), largest, mstype.int64)


concat = cat
