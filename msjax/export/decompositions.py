"""JAX primitives in terms of simpler ones and basic operators, for a format that has no rule of its own for them.

Each function takes a primitive's operands and parameters, and is traced. A constant operand is a NumPy array.
"""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.extend.core import jaxpr_as_fun
from numpy.polynomial import chebyshev
from scipy import special

from msjax.export.basic import Unmapped, basic
from msjax.jaxprs import scan_counts
from msjax.ops.windows import count_windows, dilated


def _others(ndim: int, *named: Any) -> list[int]:
    return [axis for axis in range(ndim) if not any(axis in axes for axes in named)]


def _broadcast_in_dim(x: Array, *, shape: Any, broadcast_dimensions: Any, **_: Any) -> Array:
    sizes = dict(zip(broadcast_dimensions, x.shape))
    x = jnp.reshape(x, [sizes.get(axis, 1) for axis in range(len(shape))])
    return x if x.shape == tuple(shape) else basic("broadcast", shape, x)


def _iota(*, dtype: Any, shape: Any, dimension: int, **_: Any) -> Array:
    return lax.broadcast_in_dim(basic("range", [shape[dimension]], dtype=np.int64).astype(dtype), shape, [dimension])


def _tile(x: Array, *, reps: Any) -> Array:
    repeated = [size for pair in zip(reps, x.shape) for size in pair]
    return lax.broadcast_in_dim(x, repeated, range(1, 2 * x.ndim, 2)).reshape(np.multiply(reps, x.shape))


def _split(x: Array, *, sizes: Any, axis: int) -> list[Array]:
    return [lax.slice_in_dim(x, end - size, end, axis=axis) for size, end in zip(sizes, np.cumsum(sizes))]


def _pad(x: Array, value: Array, *, padding_config: Any) -> Array:
    if any(interior for *_, interior in padding_config):
        raise Unmapped("padding between elements")
    pads = tuple((max(before, 0), max(after, 0)) for before, after, _ in padding_config)
    if np.any(pads):
        x = basic("pad_ends", [n + sum(pair) for n, pair in zip(x.shape, pads)], x, value, pads=pads)
    return x[tuple(slice(max(-a, 0), n + min(b, 0)) for n, (a, b, _) in zip(x.shape, padding_config))]


def _dynamic_slice(x: Array, *starts: Any, slice_sizes: Any) -> Array:
    for axis, (start, size) in enumerate(zip(starts, slice_sizes)):
        last = x.shape[axis] - size
        if last and isinstance(start, np.ndarray):
            x = lax.slice_in_dim(x, first := int(start.clip(0, last)), first + size, axis=axis)
        elif last:
            x = jnp.take(x, jnp.clip(start, 0, last) + jnp.arange(size), axis, mode="clip")
    return x


def _dynamic_update_slice(x: Array, update: Array, *starts: Any) -> Array:
    inside: Any = np.ones([1] * x.ndim, bool)
    for axis, (start, size, whole) in enumerate(zip(starts, update.shape, x.shape)):
        if size != whole:
            offsets = jnp.arange(whole) - jnp.clip(start, 0, whole - size)
            update = jnp.take(update, offsets, axis, mode="clip")
            inside &= jnp.expand_dims((offsets >= 0) & (offsets < size), _others(x.ndim, [axis]))
    return jnp.where(inside, update, x)


def _rows(positions: dict[int, Array], shape: Any) -> tuple[Array, Array]:
    """The flat index for positions along some axes, clipped, and where it needed no clipping."""
    rows: Any = None
    valid = []
    for axis, position in positions.items():
        clipped = lax.clamp(np.int64(0), position, np.int64(shape[axis] - 1))
        rows = clipped if rows is None else rows * shape[axis] + clipped
        valid.append(clipped == position)
    return rows, functools.reduce(operator.and_, valid)


def _gather(
    x: Array, indices: Array, *, dimension_numbers: Any, slice_sizes: Any, mode: Any, fill_value: Any, **_: Any
) -> Array:
    """Merge the indexed axes into one, and take rows of that."""
    numbers, batch = dimension_numbers, indices.shape[:-1]
    positions = dict(zip(numbers.start_index_map, jnp.unstack(indices.astype(np.int64), axis=-1)))
    for axis, source in zip(numbers.operand_batching_dims, numbers.start_indices_batching_dims):
        positions[axis] = lax.broadcasted_iota(np.int64, batch, source)
    if not positions or any(slice_sizes[axis] != 1 for axis in positions):
        raise Unmapped("a gather of windows")
    x = lax.slice(x, [0] * x.ndim, [x.shape[axis] if axis in positions else n for axis, n in enumerate(slice_sizes)])
    rows, valid = _rows(positions, x.shape)
    rest = _others(x.ndim, positions)
    table = jnp.transpose(x, [*positions, *rest]).reshape(-1, *(x.shape[axis] for axis in rest))
    y = basic("take_rows", (*batch, *table.shape[1:]), table, rows)
    window = [slice_sizes[i] for i in _others(x.ndim, numbers.collapsed_slice_dims, numbers.operand_batching_dims)]
    y = y.reshape(*batch, *window) if y.ndim != len(batch) + len(window) else y
    if mode == lax.GatherScatterMode.FILL_OR_DROP:
        kept = valid.reshape((*batch, *[1] * len(window)))
        y = jnp.where(kept, y, np.asarray(fill_value, y.dtype))
    return jnp.moveaxis(y, range(len(batch), y.ndim), numbers.offset_dims)


def _scatter(
    name: str, x: Array, indices: Array, updates: Array, *, dimension_numbers: Any, mode: Any, **_: Any
) -> Array:
    """Merge the indexed axes into one, and change rows of that. Updates that fall outside go to a spare row."""
    numbers, batch = dimension_numbers, indices.shape[:-1]
    positions = dict(zip(numbers.scatter_dims_to_operand_dims, jnp.unstack(indices.astype(np.int64), axis=-1)))
    for axis, source in zip(numbers.operand_batching_dims, numbers.scatter_indices_batching_dims):
        positions[axis] = lax.broadcasted_iota(np.int64, batch, source)
    order = [*positions, *_others(x.ndim, positions)]
    moved = jnp.transpose(x, order)
    row_shape, count = moved.shape[len(positions) :], math.prod(moved.shape[: len(positions)])
    updates = jnp.moveaxis(updates, numbers.update_window_dims, range(len(batch), updates.ndim))
    if not positions or updates.shape[len(batch) :] != row_shape:
        raise Unmapped("a scatter of windows")
    rows, valid = _rows(positions, x.shape)
    rows = rows if mode == lax.GatherScatterMode.CLIP else jnp.where(valid, rows, count)
    table = jnp.reshape(moved, (count, -1))
    table = jnp.concatenate([table, table[:1]])
    table = basic(name, table.shape, table, rows.reshape(-1, 1), updates.reshape(rows.size, -1))
    return table[:count].reshape(moved.shape).transpose(np.argsort(order))


def _cond(index: Array, *operands: Array, branches: Any, **params: Any) -> list[Array]:
    """Branches are pure, so all can run."""
    if params.get("branches_platforms"):
        raise Unmapped("a choice by platform")
    results = [jaxpr_as_fun(branch)(*operands) for branch in branches]
    return [lax.select_n(index, *cases) for cases in zip(*results)]


def _atan2(y: Array, x: Array) -> Array:
    # The reciprocal tells -0.0 from 0.0.
    half_turn = jnp.where(y + 1 / y < 0, -math.pi, math.pi).astype(x.dtype)
    return jnp.where(y == 0, y, jnp.arctan(y / x)) + jnp.where(x + 1 / x < 0, half_turn, 0)


def _log1p(x: Array, **_: Any) -> Array:
    """Near zero, the quotient makes up for the rounding of `1 + x`."""
    rounded = 1 + x
    return jnp.where(rounded == 1, x, jnp.log(rounded) * jnp.where(jnp.abs(x) < 1, x / (rounded - 1), 1))


def _dot_general(a: Array, b: Array, *, dimension_numbers: Any, preferred_element_type: Any, **_: Any) -> Array:
    (a_inner, b_inner), (a_batch, b_batch) = dimension_numbers
    a_free, b_free = _others(a.ndim, a_inner, a_batch), _others(b.ndim, b_inner, b_batch)
    batch, rows, columns = [a.shape[i] for i in a_batch], [a.shape[i] for i in a_free], [b.shape[i] for i in b_free]
    inner, dtype = math.prod(a.shape[i] for i in a_inner), preferred_element_type or a.dtype
    a = jnp.transpose(a, [*a_batch, *a_free, *a_inner]).reshape(*batch, math.prod(rows), inner).astype(dtype)
    b = jnp.transpose(b, [*b_batch, *b_inner, *b_free]).reshape(*batch, inner, math.prod(columns)).astype(dtype)
    return basic("matmul", (*a.shape[:-1], b.shape[-1]), a, b).reshape((*batch, *rows, *columns))


def convolve(x: Array, weight: Array, bias: Array | None, stride: Any, pads: Any, dilation: Any, groups: int) -> Array:
    """The basic convolution, which has two spatial axes or more."""
    if x.ndim == 3:
        rows = jnp.expand_dims(x, 2), jnp.expand_dims(weight, 2) if weight.ndim == 3 else weight
        return convolve(*rows, bias, (1, *stride), ((0, 0), *pads), (1, *dilation), groups).squeeze(2)
    sizes = count_windows("Conv", x.shape[2:], dilated(weight.shape[2:], dilation), stride, pads)
    shape = (len(x), len(weight), *sizes)
    return basic("conv", shape, x, weight, bias, stride=stride, pads=pads, dilation=dilation, groups=groups)


def _conv_general_dilated(x: Array, weight: Array, *, dimension_numbers: Any, padding: Any, **params: Any) -> Array:
    if params["batch_group_count"] > 1 or max(params["lhs_dilation"]) > 1 or np.min(padding) < 0:
        raise Unmapped("a convolution with a dilated or cropped input")
    x, weight = jnp.transpose(x, dimension_numbers.lhs_spec), jnp.transpose(weight, dimension_numbers.rhs_spec)
    stride, dilation, groups = params["window_strides"], params["rhs_dilation"], params["feature_group_count"]
    y = convolve(x, weight, None, stride, padding, dilation, groups)
    return y.transpose(np.argsort(dimension_numbers.out_spec)).astype(params["preferred_element_type"] or y.dtype)


def pool(name: str, x: Array, window: Any, stride: Any, pads: Any) -> Array:
    """Basic pooling over `(N, C, H, W)` or `(N, C, D, H, W)`. An average counts the padding."""
    shape = (*x.shape[:2], *count_windows(name, x.shape[2:], window, stride, pads))
    return basic(name, shape, x, window=tuple(window), stride=tuple(stride), pads=tuple(pads))


def _reduce_window(name: str, x: Array, *, window_dimensions: Any, window_strides: Any, padding: Any, **p: Any) -> Any:
    if max((*p["base_dilation"], *p["window_dilation"])) > 1:
        raise Unmapped("dilated pooling")
    axes, idle = list(zip(window_dimensions, window_strides, padding)), (1, 1, (0, 0))
    if x.ndim in (4, 5) and axes[:2] == [idle] * 2:
        return pool(name, x, *zip(*axes[2:]))
    moving = [axis for axis in range(x.ndim) if axes[axis] != idle]
    kept, added = _others(x.ndim, moving), max(2 - len(moving), 0)
    planes = jnp.transpose(x, kept + moving).reshape(-1, 1, *[1] * added, *(x.shape[axis] for axis in moving))
    y = pool(name, planes, *zip(*[idle] * added, *(axes[axis] for axis in moving)))
    return y.reshape(*(x.shape[axis] for axis in kept), *y.shape[2 + added :]).transpose(np.argsort(kept + moving))


def _select_n(which: Array, *cases: Array) -> Array:
    if which.dtype != bool:
        return functools.reduce(
            lambda y, index: jnp.where(which == index, cases[index], y), range(1, len(cases)), cases[0]
        )
    if cases[0].dtype == bool:
        return (which & cases[1]) | (jnp.logical_not(which) & cases[0])
    return basic("where", cases[0].shape, which, cases[1], cases[0], dtype=cases[0].dtype)


def _integer_pow(x: Array, *, y: int) -> Array:
    return x * x if y == 2 else basic("pow", x.shape, x, np.asarray(y, x.dtype))


def _sort(*operands: Array, dimension: int, num_keys: int, **_: Any) -> list[Array]:
    if num_keys > 1:
        raise Unmapped("a sort by several keys")
    order = basic("argsort", operands[0].shape, operands[0], dtype=np.int64, axis=dimension)
    return [jnp.take_along_axis(x, order, dimension, mode="clip") for x in operands]


def _unrolled_scan(*operands: Any, jaxpr: Any, length: int, reverse: bool, **params: Any) -> list[Array]:
    fixed, carried = scan_counts(params)
    carry, outputs = operands[fixed : fixed + carried], {}
    for step in reversed(range(length)) if reverse else range(length):
        rows = [lax.index_in_dim(x, step, keepdims=False) for x in operands[fixed + carried :]]
        results = jaxpr_as_fun(jaxpr)(*operands[:fixed], *carry, *rows)
        carry, outputs[step] = results[:carried], results[carried:]
    return [*carry, *map(jnp.stack, zip(*(outputs[step] for step in range(length))))]


def on_numbers(primitive: Any, *operands: Array, **params: Any) -> Array:
    """A primitive that orders booleans, which the formats do only for numbers."""
    return primitive.bind(*(x.astype(np.int32) for x in operands), **params)


def _erfc(x: Array, **_: Any) -> Array:
    """`exp(-x²) t P(t)` with `t = 2 / (2 + |x|)`, which keeps the digits in the tail that `1 - erf` loses."""
    size = jnp.abs(x).astype(jnp.promote_types(x.dtype, np.float32))
    fit = chebyshev.chebinterpolate(
        lambda u: special.erfcx(4 / (u + 1) - 2) * 2 / (u + 1), 24 if size.dtype == np.float64 else 10
    )
    t = 2 / (2 + size)
    u = 2 * t - 1
    series = functools.reduce(lambda total, term: total * u + term, chebyshev.cheb2poly(fit)[::-1].tolist())
    tail = jnp.exp(-size * size) * t * series
    return jnp.where(x < 0, 2 - tail, tail).astype(x.dtype)


def _same(*operands: Array, **_: Any) -> Any:
    return operands


DECOMPOSITIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("copy", "copy_p", "device_put", "name", "optimization_barrier"), _same),
    **dict.fromkeys(("sharding_constraint", "stop_gradient"), _same),
    "add_any": operator.add,
    "atan2": _atan2,
    "broadcast_in_dim": _broadcast_in_dim,
    "clamp": lambda low, x, high: lax.min(lax.max(x, low), high),
    "cond": _cond,
    "conv_general_dilated": _conv_general_dilated,
    "dot_general": _dot_general,
    "dynamic_slice": _dynamic_slice,
    "dynamic_update_slice": _dynamic_update_slice,
    "erfc": _erfc,
    "exp2": lambda x, **_: jnp.exp(x * math.log(2)),
    # This keeps its relative precision near zero.
    "expm1": lambda x, **_: jnp.where(jnp.abs(x) < 1, jnp.tanh(x / 2) * (jnp.exp(x) + 1), jnp.exp(x) - 1),
    "log1p": _log1p,
    "gather": _gather,
    "integer_pow": _integer_pow,
    "iota": _iota,
    "is_finite": lambda x, **_: jnp.abs(x) < np.inf,
    "ne": lambda a, b: jnp.logical_not(lax.eq(a, b)),
    "pad": _pad,
    "reduce_and": lambda x, *, axes, **_: jnp.min(x.astype(np.int32), axes) > 0,
    "reduce_or": lambda x, *, axes, **_: jnp.max(x.astype(np.int32), axes) > 0,
    "reduce_window_max": functools.partial(_reduce_window, "max_pool"),
    "reduce_window_sum": lambda x, **p: _reduce_window("avg_pool", x, **p) * math.prod(p["window_dimensions"]),
    "rsqrt": lambda x, **_: 1 / jnp.sqrt(x),
    "scan": _unrolled_scan,
    "scatter": functools.partial(_scatter, "set_rows"),
    "scatter-add": functools.partial(_scatter, "add_to_rows"),
    "scatter-sub": lambda x, indices, updates, **p: _scatter("add_to_rows", x, indices, -updates, **p),
    "select_n": _select_n,
    "sort": _sort,
    "split": _split,
    "square": lambda x, **_: x * x,
    "squeeze": lambda x, *, dimensions: x.reshape([x.shape[axis] for axis in _others(x.ndim, dimensions)]),
    "stack": lambda *xs, axis: jnp.concatenate([jnp.expand_dims(x, axis) for x in xs], axis),
    "tile": _tile,
    "unstack": lambda x, *, axis: [lax.index_in_dim(x, i, axis, keepdims=False) for i in range(x.shape[axis])],
}
