"""Reading elements by index or by condition."""

import math
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_axis, check_choice, check_dtype, check_int, check_tensor
from mindspore._ops.arguments import Operand, as_ints, first_given, index_input
from mindspore._ops.array.joining import stack, unstack
from mindspore._ops.array.shapes import broadcast_to, ravel
from mindspore._ops.base import Tensor, as_tensor, check_indices, dispatch, promote, read, to_python
from mindspore._ops.math.arithmetic import remainder
from mindspore._ops.math.clipping import clamp
from msjax.ops import gathering as kernels

__all__ = [
    "gather", "index_select", "take", "gather_elements", "gather_d", "gather_nd", "select", "where", "masked_fill",
    "masked_select", "repeat_interleave", "repeat_elements",
]  # fmt: skip


def checked_indices(owner: str, indices: Tensor, size: int) -> Tensor:
    """Integer `indices`, which must lie in `[-size, size)`."""
    check_indices(owner, index_input(owner, indices), -size, size, error=RuntimeError)
    return indices


def checked_coordinates(owner: str, indices: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Integer `indices`, whose last axis must hold coordinates inside `shape`."""
    if index_input(owner, indices).ndim == 0 or indices.shape[-1] > len(shape):
        raise ValueError(f"For '{owner}', indices of shape {indices.shape} do not fit a tensor of shape {shape}.")
    for column, size in zip(unstack(indices, -1), shape):
        checked_indices(owner, column, size)
    return indices


def gather(input_params: Tensor, input_indices: Tensor, axis: int, batch_dims: int = 0) -> Tensor:
    """The slices along `axis` at `input_indices`; the first `batch_dims` axes of both are paired."""
    axis = to_python(axis)
    axis = check_axis(
        "Gather",
        axis[0] if isinstance(axis, tuple) else axis,
        check_tensor("Gather", "input_params", input_params).ndim,
    )
    indices = checked_indices("Gather", input_indices, input_params.shape[axis])
    if batch_dims:
        batch_dims = check_int("Gather", "batch_dims", batch_dims + indices.ndim * (batch_dims < 0), 0, axis)
    return dispatch(kernels.gather, input_params, indices, axis=axis, batch_dims=batch_dims)


def index_select(input: Tensor, axis: int, index: Tensor) -> Tensor:
    """The slices along `axis` at a vector of positions."""
    return gather(input, ravel(index), axis)


def take(input: Tensor, index: Tensor) -> Tensor:
    """The elements at positions in the flattened tensor."""
    return gather(ravel(input), index, 0)


def take_with_mode(x: Tensor, indices: Any, axis: int | None = None, mode: str = "clip") -> Tensor:
    """NumPy's `take`: an index out of range is clipped, wrapped or raises."""
    x, axis, indices = ravel(x) if axis is None else x, first_given(axis, 0), as_tensor(indices)
    size = x.shape[check_axis("take", axis, x.ndim)]
    if check_choice("take", "mode", mode, ("raise", "wrap", "clip")) != "raise":
        indices = remainder(indices, size) if mode == "wrap" else clamp(indices, -size, size - 1)
    return gather(x, indices, axis)


def gather_elements(input: Tensor, dim: int, index: Tensor) -> Tensor:
    """One element for each entry of `index`, which gives its position along `dim`."""
    shape = check_tensor("GatherD", "input", input).shape or (1,)
    dim = check_axis("GatherD", to_python(dim), len(shape))
    return dispatch(kernels.gather_elements, input, checked_indices("GatherD", index, shape[dim]), axis=dim)


def gather_d(x: Tensor, dim: int, index: Tensor) -> Tensor:
    """See `gather_elements`."""
    return gather_elements(x, dim, index)


def gather_nd(input_x: Tensor, indices: Tensor) -> Tensor:
    """The slices at the coordinates along the last axis of `indices`."""
    return dispatch(
        kernels.gather_nd,
        input_x,
        checked_coordinates("GatherNd", indices, check_tensor("GatherNd", "input_x", input_x).shape),
    )


def unravel_index(indices: Tensor, dims: Any) -> Tensor:
    """The coordinates of flat `indices` in the shape `dims`, one row per axis."""
    shape = as_ints(dims)
    check_indices("UnravelIndex", index_input("UnravelIndex", indices), 0, math.prod(shape), error=ValueError)
    return stack(dispatch(jnp.unravel_index, indices, shape=shape))


def where(condition: Tensor, input: Any = None, other: Any = None, *, x: Any = None, y: Any = None) -> Tensor:
    """`input` where `condition` holds and `other` elsewhere; older versions call them `x` and `y`."""
    input, other = first_given(x, input), first_given(y, other)
    if input is None or other is None:
        raise TypeError("For 'where', both 'input' and 'other' are needed; `nonzero` gives the coordinates.")
    return dispatch(jnp.where, as_tensor(condition), *promote(input, other))


def masked_fill(input_x: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """`value` where `mask` holds."""
    return dispatch(
        kernels.masked_fill,
        check_tensor("MaskedFill", "input_x", input_x),
        check_tensor("MaskedFill", "mask", mask),
        value if isinstance(value, Tensor) else to_python(value),
    )


def masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """The elements where `mask` holds, as a vector."""
    check_dtype("MaskedSelect", "mask", mask, (mstype.bool_,))
    shape = np.broadcast_shapes(check_tensor("MaskedSelect", "input", input).shape, mask.shape)
    positions = np.flatnonzero(np.broadcast_to(read(mask), shape))
    return dispatch(kernels.gather, ravel(broadcast_to(input, shape)), as_tensor(positions), axis=0)


def masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """Successive elements of `source` where `mask` holds."""
    needed = dispatch(jnp.count_nonzero, broadcast_to(mask, np.broadcast_shapes(input.shape, mask.shape)))
    check_indices("MaskedScatter", needed, 0, source.size + 1, error=ValueError)
    return dispatch(kernels.masked_scatter, input, mask, source)


def choose(index: Tensor, choices: Any, mode: str = "clip") -> Tensor:
    """At each position, the element of the choice that `index` names."""
    options = promote(*(unstack(choices) if isinstance(choices, Tensor) else map(as_tensor, choices)))
    if check_choice("choose", "mode", mode, ("raise", "wrap", "clip")) == "raise":
        check_indices("choose", index, 0, len(options), error=ValueError)
    return dispatch(kernels.choose, index, options, mode="wrap" if mode == "wrap" else "clip")


def repeat_interleave(input: Tensor, repeats: int | Sequence[int] | Tensor, axis: int | None = None) -> Tensor:
    """Repeat each slice along `axis`, or each element, `repeats` times."""
    if axis is None:
        input, axis = ravel(input), 0
    axis, counts = (
        check_axis("repeat_interleave", axis, check_tensor("repeat_interleave", "input", input).ndim),
        to_python(repeats),
    )
    if isinstance(counts, tuple):
        return dispatch(kernels.gather, input, as_tensor(np.repeat(np.arange(input.shape[axis]), counts)), axis=axis)
    return dispatch(jnp.repeat, input, repeats=check_int("repeat_interleave", "repeats", counts, 0), axis=axis)


def repeat_elements(x: Tensor, rep: int, axis: int = 0) -> Tensor:
    """Repeat each slice along `axis` `rep` times."""
    return repeat_interleave(x, rep, axis)


select = where
