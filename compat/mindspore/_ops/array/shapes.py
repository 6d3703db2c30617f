"""Describing and rearranging one tensor. Results that only rearrange are views."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp

from mindspore import _dtype as mstype
from mindspore._checks import check_axis, check_choice, check_int, check_tensor
from mindspore._engine import Offset
from mindspore._ops import views
from mindspore._ops.arguments import Axis, DType, Shape, as_ints, as_shape, first_given, index_input, numpy_dtype
from mindspore._ops.base import Tensor, as_tensor, cast, check_indices, dispatch, dispatch_view, to_python
from mindspore._ops.math.unary import conj
from msjax.ops import shapes as kernels

__all__ = [
    "shape", "shape_", "dyn_shape", "rank", "size", "numel", "dtype", "is_tensor", "is_floating_point", "is_complex",
    "type_as", "reshape", "reshape_", "view_as", "flatten", "ravel", "squeeze", "expand_dims", "unsqueeze",
    "atleast_1d", "atleast_2d", "atleast_3d", "transpose", "permute", "swapaxes", "swapdims", "moveaxis", "movedim",
    "t", "adjoint", "broadcast_to", "expand", "expand_as", "tile", "flip", "reverse", "fliplr", "flipud", "roll",
    "rot90", "reverse_sequence",
]  # fmt: skip


def shape(input_x: Tensor) -> tuple[int, ...]:
    """The shape, as a tuple."""
    return input_x.shape


def dyn_shape(input_x: Tensor) -> Tensor:
    """The shape, as an int64 tensor."""
    return as_tensor(list(input_x.shape), mstype.int64)


def rank(input_x: Tensor) -> int:
    """The number of axes."""
    return check_tensor("Rank", "input_x", input_x).ndim


def size(input_x: Tensor) -> int:
    """The number of elements."""
    return check_tensor("Size", "input_x", input_x).size


def numel(input: Tensor) -> int:
    """The number of elements."""
    return size(input)


def dtype(x: Tensor) -> DType:
    """The element type."""
    return x.dtype


def is_tensor(obj: Any) -> bool:
    """Whether `obj` is a Tensor."""
    return isinstance(obj, Tensor)


def is_floating_point(input: Tensor) -> bool:
    """Whether the dtype is a real floating type."""
    return input.dtype.is_floating_point


def is_complex(input: Tensor) -> bool:
    """Whether the dtype is complex."""
    return input.dtype.is_complex


def type_as(input: Tensor, other: Tensor) -> Tensor:
    """`input` in the dtype of `other`."""
    return cast(input, other.dtype)


def reshape(input: Tensor, shape: Shape) -> Tensor:
    """The same elements in `shape`, where one size may be -1."""
    return views.reshaped(check_tensor("Reshape", "input", input), as_ints(shape))


def view_as(input: Tensor, other: Tensor) -> Tensor:
    """`input` in the shape of `other`."""
    return reshape(input, other.shape)


def bitcast(x: Tensor, dtype: DType) -> Tensor:
    """The same bytes read as `dtype`."""
    return views.bitcast(x, numpy_dtype(dtype))


def flatten(input: Tensor, order: str = "C", *, start_dim: int = 1, end_dim: int = -1) -> Tensor:
    """Merge the axes from `start_dim` to `end_dim`; by default all but the first."""
    if check_tensor("flatten", "input", input).ndim <= 1 and (start_dim, end_dim) == (1, -1):
        return reshape(input, (-1,))
    if order != "C":
        check_choice("flatten", "order", order, ("C", "F"))
        input = reverse_axes(input)
    record = dispatch_view if views.is_contiguous(input) else dispatch
    return record(kernels.flatten, input, start=start_dim, end=end_dim)


def ravel(input: Tensor) -> Tensor:
    """All elements as a vector."""
    return reshape(input, (-1,))


def squeeze(input: Tensor, axis: Axis = None) -> Tensor:
    """Drop the named axes, by default all, that have size 1."""
    return dispatch_view(kernels.squeeze, check_tensor("Squeeze", "input", input), axis=to_python(axis))


def expand_dims(input_x: Tensor, axis: int) -> Tensor:
    """Insert an axis of size 1."""
    return dispatch_view(kernels.expand_dims, check_tensor("ExpandDims", "input_x", input_x), axis=to_python(axis))


def unsqueeze(input: Tensor, dim: int) -> Tensor:
    """Insert an axis of size 1."""
    return expand_dims(input, dim)


def _each(kernel: Any, inputs: Any) -> Any:
    if isinstance(inputs, list | tuple):
        return tuple(_each(kernel, x) for x in inputs)
    return dispatch_view(kernel, check_tensor(kernel.__name__, "inputs", inputs))


def atleast_1d(inputs: Any) -> Any:
    """A tensor, or each of a sequence, with at least one axis."""
    return _each(jnp.atleast_1d, inputs)


def atleast_2d(inputs: Any) -> Any:
    """A tensor, or each of a sequence, with at least two axes."""
    return _each(jnp.atleast_2d, inputs)


def atleast_3d(inputs: Any) -> Any:
    """A tensor, or each of a sequence, with at least three axes."""
    return _each(jnp.atleast_3d, inputs)


def transpose(input: Tensor, dims: Shape = (), *, input_perm: Shape | None = None) -> Tensor:
    """The axes in the order `dims`, which older versions call `input_perm`."""
    return dispatch_view(
        kernels.transpose,
        check_tensor("Transpose", "input", input),
        axes=as_ints(dims if input_perm is None else input_perm),
    )


def permute(input: Tensor, axis: Shape) -> Tensor:
    """The axes in the order given."""
    return transpose(input, axis)


def reverse_axes(x: Tensor) -> Tensor:
    """The axes in reverse order."""
    return dispatch_view(kernels.transpose, x, axes=tuple(range(x.ndim - 1, -1, -1)))


def swapaxes(input: Tensor, axis0: int, axis1: int) -> Tensor:
    """Exchange two axes."""
    return dispatch_view(kernels.swap_axes, check_tensor("swapaxes", "input", input), first=axis0, second=axis1)


def swapdims(input: Tensor, dim0: int, dim1: int) -> Tensor:
    """Exchange two axes."""
    return swapaxes(input, dim0, dim1)


def moveaxis(x: Tensor, source: Axis, destination: Axis) -> Tensor:
    """Move axes to new positions."""
    return dispatch_view(
        jnp.moveaxis, check_tensor("moveaxis", "x", x), source=as_ints(source), destination=as_ints(destination)
    )


def t(input: Tensor) -> Tensor:
    """The transpose of a matrix; a vector or scalar is unchanged."""
    if check_tensor("t", "input", input).ndim > 2:
        raise ValueError(f"For 't', the input can have at most two axes, but got shape {input.shape}.")
    return reverse_axes(input)


def adjoint(x: Tensor) -> Tensor:
    """The conjugate transpose of the last two axes."""
    swapped = swapaxes(x, -1, -2)
    return conj(swapped) if x.dtype.is_complex else swapped


def broadcast_to(input: Tensor, shape: Shape) -> Tensor:
    """Broadcast to `shape`, where -1 keeps a size."""
    return views.broadcast(check_tensor("BroadcastTo", "input", input), as_ints(shape))


def expand_as(input: Tensor, other: Tensor) -> Tensor:
    """Broadcast to the shape of `other`."""
    return broadcast_to(input, other.shape)


def tile(input: Tensor, dims: Shape = (), *, multiples: Shape | None = None) -> Tensor:
    """Repeat the whole tensor `dims` times along its last axes; older versions call that `multiples`."""
    return dispatch(jnp.tile, check_tensor("Tile", "input", input), reps=as_shape("Tile", first_given(multiples, dims)))


def flip(input: Tensor, dims: Axis) -> Tensor:
    """Reverse the order along `dims`."""
    return dispatch(jnp.flip, check_tensor("flip", "input", input), axis=as_ints(dims))


def reverse(x: Tensor, axis: Axis) -> Tensor:
    """Reverse the order along `axis`."""
    return flip(x, axis)


def fliplr(input: Tensor) -> Tensor:
    """Reverse the order of the columns."""
    return flip(input, 1)


def flipud(input: Tensor) -> Tensor:
    """Reverse the order of the rows."""
    return flip(input, 0)


def roll(input: Tensor, shifts: Shape, dims: Axis = None) -> Tensor:
    """Shift elements round along `dims`, or along the flattened tensor."""
    return dispatch(
        jnp.roll,
        check_tensor("Roll", "input", input),
        shift=tuple(map(Offset, as_ints(shifts))),
        axis=None if dims is None else as_ints(dims),
    )


def rot90(input: Tensor, k: int, dims: Sequence[int]) -> Tensor:
    """Turn by `k` quarters in the plane of `dims`."""
    return dispatch(
        jnp.rot90, check_tensor("rot90", "input", input), k=check_int("rot90", "k", k) % 4, axes=as_ints(dims)
    )


def reverse_sequence(x: Tensor, seq_lengths: Tensor, seq_dim: int = 0, batch_dim: int = 0) -> Tensor:
    """Reverse the first `seq_lengths[i]` steps of sample `i`."""
    seq_dim, batch_dim = (check_axis("ReverseSequence", axis, x.ndim) for axis in (seq_dim, batch_dim))
    check_indices(
        "ReverseSequence", index_input("ReverseSequence", seq_lengths), 0, x.shape[seq_dim] + 1, error=ValueError
    )
    return dispatch(kernels.reverse_sequence, x, seq_lengths, sequence_axis=seq_dim, batch_axis=batch_dim)


shape_ = shape
reshape_ = reshape
movedim = moveaxis
expand = broadcast_to
