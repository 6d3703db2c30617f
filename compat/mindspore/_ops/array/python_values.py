"""Operators on Python numbers, strings and containers, which graph mode offers by name."""

import builtins
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._ops.arguments import DType
from mindspore._ops.base import Tensor, read

__all__ = [
    "make_tuple", "make_list", "make_dict", "make_range", "make_slice", "tuple_len", "list_len", "tuple_getitem",
    "list_getitem", "dict_getitem", "tuple_setitem", "list_setitem", "dict_setitem", "tuple_equal", "list_equal",
    "tuple_reversed", "tuple_div", "in_dict", "not_in_dict", "is_", "is_not", "string_eq", "string_concat", "bool_not",
    "bool_and", "bool_or", "bool_eq", "scalar_add", "scalar_sub", "scalar_mul", "scalar_div", "scalar_floordiv",
    "scalar_mod", "scalar_pow", "scalar_log", "scalar_uadd", "scalar_usub", "scalar_eq", "scalar_ne", "scalar_lt",
    "scalar_le", "scalar_gt", "scalar_ge", "scalar_max", "scalar_min", "augassign_add", "augassign_sub",
    "augassign_mul", "augassign_div", "augassign_floordiv", "augassign_mod", "scalar_cast", "array_to_scalar",
    "shape_mul", "reduced_shape", "broadcast_gradient_args", "same_type_shape", "switch", "switch_layer", "isconstant",
    "is_sequence_value_unknown", "is_sequence_shape_unknown", "is_dynamic_sequence_element_unknown",
]  # fmt: skip

make_slice = builtins.slice
tuple_len = list_len = len
tuple_getitem = list_getitem = dict_getitem = operator.getitem
tuple_equal = list_equal = string_eq = bool_eq = scalar_eq = operator.eq
is_, is_not, bool_not = operator.is_, operator.is_not, operator.not_
string_concat = scalar_add = operator.add
scalar_sub, scalar_mul, scalar_div = operator.sub, operator.mul, operator.truediv
scalar_floordiv, scalar_mod, scalar_pow = operator.floordiv, operator.mod, operator.pow
scalar_uadd, scalar_usub, scalar_log = operator.pos, operator.neg, math.log
scalar_ne, scalar_lt, scalar_le, scalar_gt, scalar_ge = operator.ne, operator.lt, operator.le, operator.gt, operator.ge
scalar_max, scalar_min = max, min
augassign_add, augassign_sub, augassign_mul = operator.iadd, operator.isub, operator.imul
augassign_div, augassign_floordiv, augassign_mod = operator.itruediv, operator.ifloordiv, operator.imod
shape_mul = math.prod


def make_tuple(*items: Any) -> tuple:
    """The arguments as a tuple."""
    return items


def make_list(*items: Any) -> list:
    """The arguments as a list."""
    return list(items)


def make_range(*bounds: int) -> tuple[int, ...]:
    """`range` as a tuple."""
    return tuple(range(*bounds))


def make_dict(keys: Sequence, values: Sequence) -> dict:
    """A dict from its keys and values."""
    return dict(zip(keys, values, strict=True))


def list_setitem(items: Sequence, index: Any, value: Any) -> list:
    """A copy with one item replaced."""
    changed = list(items)
    changed[index] = value
    return changed


def tuple_setitem(items: Sequence, index: Any, value: Any) -> tuple:
    """A copy with one item replaced."""
    return tuple(list_setitem(items, index, value))


def dict_setitem(items: dict, key: Any, value: Any) -> dict:
    """A copy with one item set."""
    return {**items, key: value}


def tuple_reversed(items: Sequence) -> tuple:
    """The items in reverse order."""
    return tuple(reversed(items))


def tuple_div(dividends: Sequence[int], divisors: Sequence[int]) -> tuple[int, ...]:
    """One shape divided by another."""
    return tuple(a // b for a, b in zip(dividends, divisors, strict=True))


def in_dict(key: Any, items: dict) -> bool:
    """`key in items`."""
    return key in items


def not_in_dict(key: Any, items: dict) -> bool:
    """`key not in items`."""
    return key not in items


def bool_and(x: Any, y: Any) -> bool:
    """Whether both are true."""
    return bool(x and y)


def bool_or(x: Any, y: Any) -> bool:
    """Whether either is true."""
    return bool(x or y)


def array_to_scalar(x: Tensor) -> Any:
    """The only element, as a Python number."""
    return read(x).item()


def scalar_cast(input_x: Any, input_y: DType) -> Any:
    """A number converted to the dtype `input_y`, as a Python number."""
    return (
        np.asarray(array_to_scalar(input_x) if isinstance(input_x, Tensor) else input_x)
        .astype(mstype.as_dtype(input_y).numpy)
        .item()
    )


def reduced_shape(shape: Sequence[int], axis: int | Sequence[int]) -> tuple[int, ...]:
    """The shape after a reduction that keeps its axes."""
    reduced = {one % len(shape) for one in np.ravel(axis).tolist()} or range(len(shape))
    return tuple(1 if one in reduced else size for one, size in enumerate(shape))


def broadcast_gradient_args(x_shape: Sequence[int], y_shape: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    """For each of two shapes, the axes of their broadcast to sum its gradient over."""
    rank = len(np.broadcast_shapes(x_shape, y_shape))
    padded = ((1,) * (rank - len(shape)) + tuple(shape) for shape in (x_shape, y_shape))
    return tuple(tuple(axis for axis, size in enumerate(shape) if size == 1) for shape in padded)


def same_type_shape(input_x: Tensor, input_y: Tensor) -> Tensor:
    """`input_x`, once it is known to have the dtype and shape of `input_y`."""
    if input_x.dtype != input_y.dtype:
        raise TypeError(f"For 'SameTypeShape', the dtypes differ: {input_x.dtype} and {input_y.dtype}.")
    if input_x.shape != input_y.shape:
        raise ValueError(f"For 'SameTypeShape', the shapes differ: {input_x.shape} and {input_y.shape}.")
    return input_x


def switch(condition: Any, if_true: Any, if_false: Any) -> Any:
    """One of two values."""
    return if_true if condition else if_false


def switch_layer(index: Any, layers: Sequence) -> Any:
    """The layer at `index`."""
    return layers[int(index)]


def isconstant(value: Any) -> bool:
    """True: Python really runs, so every value is known."""
    return True


def is_sequence_value_unknown(sequence: Sequence) -> bool:
    """Whether a shape has an unknown size, which that of a Tensor never has."""
    return any(item is None or (isinstance(item, int) and item < 0) for item in sequence)


def is_sequence_shape_unknown(sequence: Sequence) -> bool:
    """Whether a shape has an unknown rank, which MindSpore writes as -2."""
    return any(isinstance(item, int) and item == -2 for item in sequence)


is_dynamic_sequence_element_unknown = is_sequence_value_unknown
