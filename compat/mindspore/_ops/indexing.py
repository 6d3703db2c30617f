"""`tensor[index]` and `tensor[index] = value`."""

from __future__ import annotations

import dis
import functools
import sys
from types import CodeType
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._api import is_1x
from mindspore._engine import has_views
from mindspore._ops.base import Tensor, as_tensor, check_indices, dispatch, dispatch_view, from_array, read, write
from mindspore._ops.views import WrittenBack
from msjax.ops import indexing as kernels

_WHOLE_ITEMS = (Tensor, list, tuple, slice, type(None), type(...))
_STORES = ("STORE_SUBSCR", "STORE_SLICE")


def getitem(x: Tensor, index: Any) -> Tensor:
    """Integers and slices give a view; lists, tensors and masks give a copy.

    A write to that copy reaches `x` if the tensors are scalars, or if it is part of the same assignment.
    """
    plan, indices = _plan(x, index)
    record = dispatch if "array" in plan else dispatch_view
    result = record(kernels.getitem, x, *indices, plan=plan)
    if not has_views():
        result._origin = x, index, sys._getframe(1).f_lineno
    elif record is dispatch:
        caller = sys._getframe(1)
        is_scalar = not any(getattr(one, "ndim", 0) for one in indices)
        if (is_scalar or caller.f_lasti in _within_targets(caller.f_code)) and result.dtype is x.dtype:
            result._source = WrittenBack(x, indices, plan)
    return result


@functools.lru_cache(maxsize=1024)
def _within_targets(code: CodeType) -> frozenset[int]:
    """The offsets in `code` of what comes before the last subscript in statements like `x[rows][0] = value`."""
    spans = list(code.co_positions())
    stores = [spans[one.offset // 2] for one in dis.get_instructions(code) if one.opname in _STORES]
    starts = {(line, column) for line, _, column, _ in stores if column is not None}
    return frozenset(2 * at for at, span in enumerate(spans) if (span[0], span[2]) in starts and span not in stores)


def setitem(x: Tensor, index: Any, value: Any) -> Tensor:
    """Assign in place, casting `value` to the dtype of `x`."""
    if index is False:
        return x
    if type(value) not in (int, float):
        value = as_tensor(value, None if isinstance(value, Tensor) else x.dtype)
    is_mask = isinstance(index, Tensor) and index.dtype is mstype.bool_ and index.shape == x.shape[: index.ndim]
    if is_mask and getattr(value, "size", 1) == 1:
        return write(x, dispatch(kernels.set_where, x, index, value))  # needs no count of the mask, so no flush
    plan, indices = _plan(x, index)
    return write(x, dispatch(kernels.setitem, x, value, *indices, plan=plan))


def _plan(x: Tensor, index: Any) -> tuple[tuple[Any, ...], list[Any]]:
    shape = x.shape
    items = [_item(item) for item in (index if isinstance(index, tuple) or _is_tuple(index, shape) else (index,))]
    used = sum(map(_axes_taken, items))
    if used > len(shape):
        raise IndexError(f"Too many indices: {used} were given for a tensor with {len(shape)} dimensions.")
    if sum(item is Ellipsis for item in items) > 1:
        raise IndexError("An index can have only one ellipsis ('...').")
    plan: list[Any] = []
    indices: list[Any] = []
    axis = 0
    for item in items:
        if item is None:
            plan.append(None)
        elif item is Ellipsis:
            plan += ["all"] * (len(shape) - used)
            axis += len(shape) - used
        elif type(item) is int:
            if not -shape[axis] <= item < shape[axis]:
                raise IndexError(f"Index {item} is out of range for axis {axis}, whose size is {shape[axis]}.")
            plan.append("int")
            indices.append(item % shape[axis])
        elif type(item) is slice:
            _add_slice(item, shape[axis], plan, indices)
        elif item.dtype is mstype.bool_:
            if item.shape != shape[axis : axis + item.ndim]:
                raise IndexError(f"A mask of shape {item.shape} does not fit axis {axis} of a tensor of shape {shape}.")
            if item.ndim == 0:
                raise IndexError("The index False selects nothing, and is not supported.")
            plan += ["array"] * item.ndim
            indices += map(from_array, np.nonzero(read(item)))
        else:
            check_indices("Tensor.__getitem__", item, -shape[axis], shape[axis])
            plan.append("array")
            indices.append(item)
        axis += _axes_taken(item)
    plan += ["all"] * (len(shape) - axis)
    return tuple(plan), indices


def _is_tuple(index: Any, shape: tuple[int, ...]) -> bool:
    """Whether `index` is a list that, as in NumPy before 1.23, has an item for each axis: `x[[rows, columns]]`."""
    if type(index) is not list or is_1x() or not any(isinstance(item, _WHOLE_ITEMS) for item in index):
        return False
    return sum(item is not None and item is not Ellipsis for item in index) <= len(shape)


def _item(item: Any) -> Any:
    if type(item) in (int, slice) or item is None or item is Ellipsis:
        return item
    if isinstance(item, (np.integer, int)) and not isinstance(item, bool):
        return int(item)
    if isinstance(item, (list, tuple, range, np.ndarray, bool, np.bool_)):
        array = np.array(item)
        item = from_array(array if array.size else array.astype(np.int64))
    if not isinstance(item, Tensor) or not (item.dtype.is_integer or item.dtype is mstype.bool_):
        kind = f"a tensor of {item.dtype}" if isinstance(item, Tensor) else type(item).__name__
        raise IndexError(
            f"An index must be an integer, slice, None, ellipsis, or integers or booleans, but got {kind}."
        )
    return None if item.ndim == 0 and item.dtype is mstype.bool_ and bool(item) else item


def _axes_taken(item: Any) -> int:
    if item is None or item is Ellipsis:
        return 0
    return item.ndim if isinstance(item, Tensor) and item.dtype is mstype.bool_ else 1


def _add_slice(item: slice, size: int, plan: list[Any], indices: list[Any]) -> None:
    if item.start is None and item.stop is None and item.step is None:
        plan.append("all")
        return
    try:
        positions = range(*item.indices(size))
    except TypeError:
        raise IndexError(f"The bounds of a slice must be integers, but got {item}.") from None
    if not positions:
        plan.append((0, 1))
        indices.append(0)
        return
    low, high = sorted((positions[0], positions[-1]))
    plan.append((high - low + 1, positions.step))
    indices.append(low)
