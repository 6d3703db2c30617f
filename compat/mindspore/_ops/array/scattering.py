"""Writing by index. `scatter_*` operators change their first argument; the others return a copy."""

from collections.abc import Sequence
from typing import Any

from mindspore import _dtype as mstype
from mindspore._checks import check_axis, check_choice, check_tensor
from mindspore._ops.arguments import Operand, Shape, as_ints
from mindspore._ops.array.creation import zeros
from mindspore._ops.array.gathering import checked_coordinates, checked_indices
from mindspore._ops.array.searching import nonzero
from mindspore._ops.array.shapes import ravel, reshape
from mindspore._ops.base import Tensor, as_tensor, dispatch, to_python, write
from msjax.ops import scattering as kernels

__all__ = [
    "scatter_update", "scatter_add", "scatter_sub", "scatter_mul", "scatter_div", "scatter_max", "scatter_min",
    "scatter_nd", "scatter_nd_update", "scatter_nd_add", "scatter_nd_sub", "scatter_nd_mul", "scatter_nd_div",
    "scatter_nd_max", "scatter_nd_min", "tensor_scatter_update", "tensor_scatter_add", "tensor_scatter_sub",
    "tensor_scatter_mul", "tensor_scatter_div", "tensor_scatter_max", "tensor_scatter_min", "tensor_scatter_elements",
    "scatter", "index_add", "inplace_index_add", "index_fill", "inplace_update", "inplace_add", "inplace_sub",
]  # fmt: skip


def merge_slices(mode: str, x: Tensor, indices: Tensor, updates: Operand, axis: int = 0) -> Tensor:
    """A copy of `x` with `updates` merged into the slices at `indices`."""
    axis = check_axis("scatter", to_python(axis), check_tensor("scatter", "input_x", x).ndim)
    return dispatch(
        kernels.scatter_slices, x, checked_indices("scatter", indices, x.shape[axis]), updates, mode=mode, axis=axis
    )


def merge_coordinates(mode: str, x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy of `x` with `updates` merged at the coordinates along the last axis of `indices`."""
    indices = checked_coordinates("scatter_nd", indices, check_tensor("scatter_nd", "input_x", x).shape)
    return dispatch(kernels.scatter_nd, x, indices, updates, mode=mode)


def merge_elements(mode: str, x: Tensor, axis: int, index: Tensor, source: Operand) -> Tensor:
    """A copy of `x` with one element merged for each entry of `index`."""
    axis = check_axis("scatter", axis, check_tensor("scatter", "input", x).ndim)
    return dispatch(
        kernels.scatter_elements, x, checked_indices("scatter", index, x.shape[axis]), source, axis=axis, mode=mode
    )


def _stored(target: Tensor, result: Tensor) -> Tensor:
    # The caller gets a plain Tensor even when the target is a Parameter.
    write(target, result)
    return result


def scatter_update(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Replace the rows at `indices`."""
    return _stored(input_x, merge_slices("update", input_x, indices, updates))


def scatter_add(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Add to the rows at `indices`."""
    return _stored(input_x, merge_slices("add", input_x, indices, updates))


def scatter_sub(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Subtract from the rows at `indices`."""
    return _stored(input_x, merge_slices("sub", input_x, indices, updates))


def scatter_mul(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Multiply the rows at `indices`."""
    return _stored(input_x, merge_slices("mul", input_x, indices, updates))


def scatter_div(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Divide the rows at `indices`."""
    return _stored(input_x, merge_slices("div", input_x, indices, updates))


def scatter_max(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Raise the rows at `indices` to at least `updates`."""
    return _stored(input_x, merge_slices("max", input_x, indices, updates))


def scatter_min(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """Lower the rows at `indices` to at most `updates`."""
    return _stored(input_x, merge_slices("min", input_x, indices, updates))


def tensor_scatter_update(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy with `updates` at the coordinates in `indices`."""
    return merge_coordinates("update", input_x, indices, updates)


def tensor_scatter_add(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy with `updates` added at the coordinates."""
    return merge_coordinates("add", input_x, indices, updates)


def tensor_scatter_sub(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy with `updates` subtracted at the coordinates."""
    return merge_coordinates("sub", input_x, indices, updates)


def tensor_scatter_mul(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy multiplied by `updates` at the coordinates."""
    return merge_coordinates("mul", input_x, indices, updates)


def tensor_scatter_div(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy divided by `updates` at the coordinates."""
    return merge_coordinates("div", input_x, indices, updates)


def tensor_scatter_max(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy that is at least `updates` at the coordinates."""
    return merge_coordinates("max", input_x, indices, updates)


def tensor_scatter_min(input_x: Tensor, indices: Tensor, updates: Tensor) -> Tensor:
    """A copy that is at most `updates` at the coordinates."""
    return merge_coordinates("min", input_x, indices, updates)


def scatter_nd(indices: Tensor, updates: Tensor, shape: Shape) -> Tensor:
    """Zeros of `shape` with `updates` added at the coordinates."""
    return tensor_scatter_add(zeros(shape, updates.dtype), indices, updates)


def scatter_nd_update(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_update` in place."""
    return _stored(input_x, tensor_scatter_update(input_x, indices, updates))


def scatter_nd_add(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_add` in place."""
    return _stored(input_x, tensor_scatter_add(input_x, indices, updates))


def scatter_nd_sub(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_sub` in place."""
    return _stored(input_x, tensor_scatter_sub(input_x, indices, updates))


def scatter_nd_mul(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_mul` in place."""
    return _stored(input_x, tensor_scatter_mul(input_x, indices, updates))


def scatter_nd_div(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_div` in place."""
    return _stored(input_x, tensor_scatter_div(input_x, indices, updates))


def scatter_nd_max(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_max` in place."""
    return _stored(input_x, tensor_scatter_max(input_x, indices, updates))


def scatter_nd_min(input_x: Tensor, indices: Tensor, updates: Tensor, use_locking: bool = False) -> Tensor:
    """`tensor_scatter_min` in place."""
    return _stored(input_x, tensor_scatter_min(input_x, indices, updates))


def tensor_scatter_elements(
    input_x: Tensor, indices: Tensor, updates: Operand, axis: int = 0, reduction: str = "none"
) -> Tensor:
    """The reverse of `gather_elements`: a copy with `updates` written ("none"), added or multiplied in."""
    modes = {"none": "update", "add": "add", "mul": "mul", "multiply": "mul"}
    return merge_elements(
        modes[check_choice("scatter", "reduction", reduction, tuple(modes))], input_x, axis, indices, updates
    )


def scatter(input: Tensor, axis: int, index: Tensor, src: Operand) -> Tensor:
    """The reverse of `gather_elements`: a copy with `src` written at `index`."""
    return merge_elements("update", input, axis, index, src)


def index_add(
    x: Tensor, indices: Tensor, y: Tensor, axis: int, use_lock: bool = True, check_index_bound: bool = True
) -> Tensor:
    """Add `y` to the slices of `x` along `axis`, in place. Indices are always checked."""
    return _stored(x, merge_slices("add", x, indices, y, axis))


def inplace_index_add(var: Tensor, indices: Tensor, updates: Tensor, axis: int) -> Tensor:
    """See `index_add`."""
    return index_add(var, indices, updates, axis)


def index_fill(x: Tensor, axis: int, index: Tensor, value: Operand) -> Tensor:
    """A copy with `value` in the slices at `index` along `axis`."""
    return merge_slices("update", x, index, reshape(value, ()) if isinstance(value, Tensor) else value, axis)


def _rows(indices: Any) -> Tensor:
    return ravel(indices) if isinstance(indices, Tensor) else as_tensor(as_ints(indices))


def inplace_update(x: Tensor, v: Tensor, indices: Shape) -> Tensor:
    """A copy with `v` as the rows at `indices`."""
    return merge_slices("update", x, _rows(indices), v)


def inplace_add(x: Tensor, v: Tensor, indices: Shape) -> Tensor:
    """A copy with `v` added to the rows at `indices`."""
    return merge_slices("add", x, _rows(indices), v)


def inplace_sub(x: Tensor, v: Tensor, indices: Shape) -> Tensor:
    """A copy with `v` subtracted from the rows at `indices`."""
    return merge_slices("sub", x, _rows(indices), v)


def index_put(x: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False) -> Tensor:
    """A copy with `values` written or added at `x[*indices]`."""
    columns = [
        part for one in indices for part in (nonzero(one, as_tuple=True) if one.dtype == mstype.bool_ else (one,))
    ]
    columns = [
        checked_indices("IndexPut", column, size) for column, size in zip(columns, x.shape[: len(columns)], strict=True)
    ]
    return dispatch(kernels.index_put, x, columns, values, mode="add" if accumulate else "update")
