"""Rearranging, joining, cutting and padding; each function is NumPy's of the same name."""

from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np

from mindspore import _ops
from mindspore._ops.arguments import Axis, Shape
from mindspore._ops.array.joining import split_evenly
from mindspore._ops.base import Tensor, as_tensor, dispatch_view, read, to_python
from mindspore.numpy._conversion import asarray, call

__all__ = [
    "size", "reshape", "ravel", "squeeze", "expand_dims", "transpose", "swapaxes", "moveaxis", "rollaxis", "atleast_1d",
    "atleast_2d", "atleast_3d", "broadcast_to", "broadcast_arrays", "tile", "repeat", "flip", "roll", "rot90",
    "concatenate", "append", "stack", "hstack", "vstack", "dstack", "column_stack", "array_split", "split", "hsplit",
    "vsplit", "dsplit", "pad",
]  # fmt: skip


def _tensors(arrays: Any) -> list[Tensor]:
    return [asarray(item) for item in arrays]


def _each(function: Callable[[Any], Any], arrays: tuple) -> Any:
    return function(asarray(arrays[0])) if len(arrays) == 1 else list(function(_tensors(arrays)))


def size(a: Any, axis: int | None = None) -> int:
    return asarray(a).size if axis is None else asarray(a).shape[axis]


def reshape(x: Any, new_shape: Shape) -> Tensor:
    return _ops.reshape(asarray(x), new_shape)


def ravel(x: Any) -> Tensor:
    return _ops.ravel(asarray(x))


def squeeze(a: Any, axis: Axis = None) -> Tensor:
    return _ops.squeeze(asarray(a), axis)


def expand_dims(a: Any, axis: Axis) -> Tensor:
    return dispatch_view(jnp.expand_dims, asarray(a), axis=to_python(axis))


def transpose(a: Any, axes: Shape | None = None) -> Tensor:
    return asarray(a).T if axes is None else _ops.transpose(asarray(a), axes)


def swapaxes(x: Any, axis1: int, axis2: int) -> Tensor:
    return _ops.swapaxes(asarray(x), axis1, axis2)


def moveaxis(a: Any, source: Axis, destination: Axis) -> Tensor:
    return _ops.moveaxis(asarray(a), source, destination)


def rollaxis(x: Any, axis: int, start: int = 0) -> Tensor:
    return call(jnp.rollaxis, x, axis=axis, start=start)


def atleast_1d(*arys: Any) -> Any:
    return _each(_ops.atleast_1d, arys)


def atleast_2d(*arys: Any) -> Any:
    return _each(_ops.atleast_2d, arys)


def atleast_3d(*arys: Any) -> Any:
    return _each(_ops.atleast_3d, arys)


def broadcast_to(array: Any, shape: Shape) -> Tensor:
    return _ops.broadcast_to(asarray(array), shape)


def broadcast_arrays(*args: Any) -> list[Tensor]:
    return call(jnp.broadcast_arrays, *_tensors(args))


def tile(a: Any, reps: Shape) -> Tensor:
    return _ops.tile(asarray(a), reps)


def repeat(a: Any, repeats: Any, axis: int | None = None) -> Tensor:
    return _ops.repeat_interleave(asarray(a), repeats, axis)


def flip(m: Any, axis: Axis = None) -> Tensor:
    return call(jnp.flip, m, axis=axis)


def roll(a: Any, shift: Shape, axis: Axis = None) -> Tensor:
    return _ops.roll(asarray(a), shift, axis)


def rot90(a: Any, k: int = 1, axes: Sequence[int] = (0, 1)) -> Tensor:
    return _ops.rot90(asarray(a), k, axes)


def concatenate(arrays: Any, axis: int | None = 0) -> Tensor:
    return _ops.cat([ravel(item) for item in arrays]) if axis is None else _ops.cat(_tensors(arrays), axis)


def append(arr: Any, values: Any, axis: int | None = None) -> Tensor:
    return concatenate((arr, values), axis)


def stack(arrays: Any, axis: int = 0) -> Tensor:
    return _ops.stack(_tensors(arrays), axis)


def hstack(tup: Any) -> Tensor:
    return _ops.hstack(_tensors(tup))


def vstack(tup: Any) -> Tensor:
    return _ops.vstack(_tensors(tup))


def dstack(tup: Any) -> Tensor:
    return _ops.dstack(_tensors(tup))


def column_stack(tup: Any) -> Tensor:
    return _ops.column_stack(_tensors(tup))


def array_split(x: Any, indices_or_sections: Shape, axis: int = 0) -> tuple[Tensor, ...]:
    return _ops.tensor_split(asarray(x), indices_or_sections, axis)


def split(x: Any, indices_or_sections: Shape, axis: int = 0) -> tuple[Tensor, ...]:
    if isinstance(indices_or_sections, int):
        return split_evenly(asarray(x), indices_or_sections, axis)
    return array_split(x, indices_or_sections, axis)


def hsplit(x: Any, indices_or_sections: Shape) -> tuple[Tensor, ...]:
    return split(x, indices_or_sections, min(asarray(x).ndim - 1, 1))


def vsplit(x: Any, indices_or_sections: Shape) -> tuple[Tensor, ...]:
    return split(x, indices_or_sections, 0)


def dsplit(x: Any, indices_or_sections: Shape) -> tuple[Tensor, ...]:
    return split(x, indices_or_sections, 2)


def pad(
    arr: Any,
    pad_width: Any,
    mode: Any = "constant",
    stat_length: Any = None,
    constant_values: Any = 0,
    end_values: Any = 0,
    reflect_type: str = "even",
    **kwargs: Any,
) -> Tensor:
    """A callable `mode` fills the margins of each vector in place, on the host."""
    if callable(mode):
        return as_tensor(np.pad(read(asarray(arr)), to_python(pad_width), mode, **kwargs))
    if mode == "constant":
        kwargs["constant_values"] = constant_values
    elif mode == "linear_ramp":
        kwargs["end_values"] = end_values
    elif mode in ("reflect", "symmetric"):
        kwargs["reflect_type"] = reflect_type
    elif mode in ("maximum", "minimum", "mean", "median"):
        kwargs["stat_length"] = stat_length
    return call(jnp.pad, arr, pad_width=to_python(pad_width), mode=mode, **kwargs)
