"""Contiguous and strided parts of a tensor."""

import builtins
from typing import Any

from mindspore._checks import check_axis, check_int, check_tensor
from mindspore._ops.arguments import Shape, as_ints
from mindspore._ops.array.creation import deepcopy
from mindspore._ops.base import Tensor, dispatch_view, to_python
from mindspore._ops.indexing import getitem, setitem
from msjax.ops import shapes as kernels

__all__ = ["narrow", "slice", "tensor_slice", "strided_slice", "select_scatter", "slice_scatter"]


def narrow(input: Tensor, axis: int, start: int, length: int) -> Tensor:
    """`length` slices along `axis`, from `start` on."""
    axis = check_axis("narrow", axis, check_tensor("narrow", "input", input).ndim)
    size = input.shape[axis]
    start = check_int("narrow", "start", to_python(start), -size, size)
    start += size * (start < 0)
    return dispatch_view(
        kernels.narrow,
        input,
        start,
        length=check_int("narrow", "length", to_python(length), 0, size - start),
        axis=axis,
    )


def slice(input_x: Tensor, begin: Shape, size: Shape) -> Tensor:
    """The block of `size` that starts at `begin`; a size of -1 reaches the end."""
    shape, starts, sizes = check_tensor("Slice", "input_x", input_x).shape, as_ints(begin), as_ints(size)
    if not len(starts) == len(sizes) == len(shape):
        raise ValueError(f"For 'Slice', 'begin' and 'size' need {len(shape)} entries, but got {starts} and {sizes}.")
    starts = tuple(start + whole * (start < 0) for start, whole in zip(starts, shape))
    sizes = tuple(whole - start if part == -1 else part for start, part, whole in zip(starts, sizes, shape))
    if any(start < 0 or not 0 <= part <= whole - start for start, part, whole in zip(starts, sizes, shape)):
        raise ValueError(f"For 'Slice', a block of size {sizes} at {starts} does not fit in shape {shape}.")
    return dispatch_view(kernels.window, input_x, *starts, sizes=sizes)


def strided_slice(
    input_x: Tensor,
    begin: Shape,
    end: Shape,
    strides: Shape,
    begin_mask: int = 0,
    end_mask: int = 0,
    ellipsis_mask: int = 0,
    new_axis_mask: int = 0,
    shrink_axis_mask: int = 0,
) -> Tensor:
    """`input_x[begin:end:strides]` on each axis. Bit `i` of a mask changes the meaning of entry `i`."""
    starts, stops, steps = as_ints(begin), as_ints(end), as_ints(strides)
    if not len(starts) == len(stops) == len(steps) or 0 in steps:
        raise ValueError(f"For 'StridedSlice', {starts}, {stops} and {steps} must be equally long, with no stride 0.")
    index: list[Any] = []
    for position, (start, stop, step) in enumerate(zip(starts, stops, steps)):
        bit = 1 << position
        if ellipsis_mask & bit:
            index.append(...)
        elif new_axis_mask & bit:
            index.append(None)
        elif shrink_axis_mask & bit:
            index.append(start)
        else:
            index.append(builtins.slice(None if begin_mask & bit else start, None if end_mask & bit else stop, step))
    return getitem(check_tensor("StridedSlice", "input_x", input_x), tuple(index))


def along(x: Tensor, axis: int, index: Any) -> tuple:
    """The subscript that applies `index` to one axis of `x`."""
    return (builtins.slice(None),) * check_axis("select", axis, x.ndim) + (index,)


def select_slice(input: Tensor, dim: int, index: int) -> Tensor:
    """The slice at `index` along `dim`."""
    return getitem(input, along(input, dim, index))


def with_item(x: Tensor, index: Any, value: Any) -> Tensor:
    """A copy of `x` with `value` assigned at `index`."""
    result = deepcopy(x)
    setitem(result, index, value)
    return result


def select_scatter(input: Tensor, src: Tensor, axis: int, index: int) -> Tensor:
    """A copy with `src` as the slice at `index` along `axis`."""
    return with_item(input, along(input, axis, index), src)


def slice_scatter(
    input: Tensor, src: Tensor, axis: int = 0, start: int | None = None, end: int | None = None, step: int = 1
) -> Tensor:
    """A copy with `src` at `start:end:step` along `axis`."""
    return with_item(input, along(input, axis, builtins.slice(start, end, step)), src)


tensor_slice = slice
