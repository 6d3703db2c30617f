"""Joining tensors, and cutting them into pieces, which are views."""

import itertools
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp

from mindspore._checks import check_axis, check_int, check_tensor
from mindspore._old_arguments import old_order
from mindspore._ops.arguments import Shape, as_ints, first_given, tensor_list
from mindspore._ops.array.slicing import narrow
from mindspore._ops.base import Tensor, dispatch, to_python
from mindspore._ops.views import as_views
from msjax.ops import indexing
from msjax.ops import shapes as kernels

__all__ = [
    "cat", "concat", "stack", "hstack", "vstack", "row_stack", "dstack", "column_stack", "split", "chunk",
    "tensor_split", "hsplit", "vsplit", "dsplit", "unstack", "unbind",
]  # fmt: skip


def cat(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    """Join along an existing axis."""
    return dispatch(kernels.concat, tensor_list("Concat", tensors), axis=axis)


def stack(tensors: Sequence[Tensor], axis: int = 0) -> Tensor:
    """Join along a new axis."""
    return dispatch(kernels.stack, tensor_list("Stack", tensors), axis=axis)


def hstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join along the second axis, or vectors end to end."""
    return dispatch(jnp.hstack, tensor_list("hstack", tensors))


def vstack(inputs: Sequence[Tensor]) -> Tensor:
    """Join along the first axis, with vectors as rows."""
    return dispatch(jnp.vstack, tensor_list("vstack", inputs))


def dstack(tensors: Sequence[Tensor]) -> Tensor:
    """Join along the third axis."""
    return dispatch(jnp.dstack, tensor_list("dstack", tensors))


def column_stack(tensors: Sequence[Tensor]) -> Tensor:
    """Join along the second axis, with vectors as columns."""
    return dispatch(jnp.column_stack, tensor_list("column_stack", tensors))


def _length(owner: str, x: Tensor, axis: int) -> int:
    if check_tensor(owner, "input", x).ndim == 0:
        raise ValueError(f"For '{owner}', the input must have at least one axis.")
    return x.shape[check_axis(owner, axis, x.ndim)]


def _cut(x: Tensor, sizes: tuple[int, ...], axis: int) -> tuple[Tensor, ...]:
    starts = itertools.accumulate(sizes, initial=0)
    steps = ((kernels.narrow, (start,), {"length": size, "axis": axis}) for start, size in zip(starts, sizes))
    return as_views(dispatch(kernels.split, x, sizes=sizes, axis=axis), x, steps)


def split_by_size(x: Tensor, sizes: Any, axis: int) -> tuple[Tensor, ...]:
    """Pieces of one size, the last perhaps smaller, or of the listed sizes."""
    length, sizes = _length("split", x, axis), to_python(sizes)
    if not isinstance(sizes, tuple):
        whole, rest = divmod(length, check_int("split", "split_size_or_sections", sizes, 1))
        sizes = (sizes,) * whole + ((rest,) if rest or not whole else ())
    return _cut(x, sizes, axis % x.ndim)


@old_order(1, "axis", "output_num")
def split(
    tensor: Tensor, split_size_or_sections: Shape | None = None, axis: int = 0, *, output_num: int | None = None
) -> tuple[Tensor, ...]:
    """Pieces of one size or of the listed sizes; or, as in 1.x, `output_num` equal pieces."""
    if split_size_or_sections is None:
        return split_evenly(tensor, first_given(output_num, 1), axis)
    return split_by_size(tensor, split_size_or_sections, axis)


def split_evenly(x: Tensor, count: int, axis: int) -> tuple[Tensor, ...]:
    """`count` pieces of equal size."""
    length = _length("Split", x, axis)
    if length % check_int("Split", "output_num", count, 1):
        raise ValueError(f"For 'Split', an axis of size {length} cannot be cut into {count} equal pieces.")
    return _cut(x, (length // count,) * count, axis % x.ndim)


def chunk(input: Tensor, chunks: int, axis: int = 0) -> tuple[Tensor, ...]:
    """At most `chunks` pieces of one size, the last perhaps smaller."""
    length = _length("chunk", input, axis)
    return split_by_size(input, -(-length // check_int("chunk", "chunks", chunks, 1)) or (0,) * chunks, axis)


def tensor_split(input: Tensor, indices_or_sections: Shape, axis: int = 0) -> tuple[Tensor, ...]:
    """A number of nearly equal pieces, or the pieces between the listed positions."""
    length, cuts = _length("tensor_split", input, axis), to_python(indices_or_sections)
    if not isinstance(cuts, tuple):
        size, larger = divmod(length, check_int("tensor_split", "indices_or_sections", cuts, 1))
        return split_by_size(input, (size + 1,) * larger + (size,) * (cuts - larger), axis)
    spans = [range(length)[start:stop] for start, stop in itertools.pairwise((0, *as_ints(cuts), length))]
    return tuple(narrow(input, axis, span.start, len(span)) for span in spans)


def hsplit(input: Tensor, indices_or_sections: Shape) -> tuple[Tensor, ...]:
    """`tensor_split` along the second axis, or along a vector."""
    return tensor_split(input, indices_or_sections, 1 if input.ndim > 1 else 0)


def vsplit(input: Tensor, indices_or_sections: Shape) -> tuple[Tensor, ...]:
    """`tensor_split` along the first axis."""
    return tensor_split(input, indices_or_sections, 0)


def dsplit(input: Tensor, indices_or_sections: Shape) -> tuple[Tensor, ...]:
    """`tensor_split` along the third axis."""
    return tensor_split(input, indices_or_sections, 2)


def unstack(input_x: Tensor, axis: int = 0) -> tuple[Tensor, ...]:
    """The slices along `axis`."""
    axis = check_axis("Unstack", axis, check_tensor("Unstack", "input_x", input_x).ndim)
    options = {"plan": tuple("int" if one == axis else "all" for one in range(input_x.ndim))}
    steps = ((indexing.getitem, (position,), options) for position in itertools.count())
    slices = dispatch(kernels.unstack, input_x, axis=axis)
    return as_views(slices, input_x, itertools.islice(steps, len(slices)))


def unbind(input: Tensor, dim: int = 0) -> tuple[Tensor, ...]:
    """The slices along `dim`."""
    return unstack(input, dim)


concat = cat
row_stack = vstack
