"""NumPy for JAX's common primitives.

Each entry takes a primitive's operands and, by name, its parameters. It may return NotImplemented for a rare form.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np


def _dot_general(a: Any, b: Any, *, dimension_numbers: Any, preferred_element_type: Any, **_: Any) -> Any:
    (summed_a, summed_b), (batch_a, batch_b) = dimension_numbers
    free_a = [axis for axis in range(a.ndim) if axis not in (*summed_a, *batch_a)]
    free_b = [axis for axis in range(b.ndim) if axis not in (*summed_b, *batch_b)]
    sizes = [[x.shape[axis] for axis in axes] for x, axes in ((a, batch_a), (a, free_a), (a, summed_a), (b, free_b))]
    batch, rows, inner, columns = map(math.prod, sizes)
    left = a.transpose(*batch_a, *free_a, *summed_a).reshape(batch, rows, inner)
    right = b.transpose(*batch_b, *summed_b, *free_b).reshape(batch, inner, columns)
    return np.matmul(left, right, dtype=preferred_element_type).reshape((*sizes[0], *sizes[1], *sizes[3]))


def _broadcast_in_dim(x: Any, *, shape: Any, broadcast_dimensions: Any, **_: Any) -> Any:
    sizes = dict(zip(broadcast_dimensions, x.shape))
    return np.broadcast_to(x.reshape([sizes.get(axis, 1) for axis in range(len(shape))]), shape)


def _window(x: Any, starts: Any, sizes: Any) -> tuple[slice, ...]:
    starts = [min(max(int(start), 0), whole - size) for start, whole, size in zip(starts, x.shape, sizes)]
    return tuple(slice(start, start + size) for start, size in zip(starts, sizes))


def _dynamic_update_slice(x: Any, update: Any, *starts: Any) -> Any:
    x = x.copy()
    x[_window(x, starts, update.shape)] = update
    return x


def _pad(x: Any, value: Any, *, padding_config: Any) -> Any:
    spans = [(max(n + (n - 1) * gap, 0), gap + 1) for n, (_, _, gap) in zip(x.shape, padding_config)]
    margins = [(max(low, 0), max(high, 0)) for low, high, _ in padding_config]
    padded = np.full([low + span + high for (span, _), (low, high) in zip(spans, margins)], value)
    padded[tuple(slice(low, low + span, step) for (span, step), (low, _) in zip(spans, margins))] = x
    return padded[tuple(slice(max(-low, 0), min(high, 0) or None) for low, high, _ in padding_config)]


def _rows(x: Any, indices: Any, numbers: Any, window_shape: Any) -> Any:
    """The index of a gather or scatter that takes whole rows of `x`, all within bounds; otherwise None."""
    window_axes, dropped, indexed, batching, _ = numbers
    lead, rank = indices.ndim - 1, indices.shape[-1]
    leading = tuple(range(rank))
    whole_rows = tuple(window_axes) == tuple(range(lead, lead + x.ndim - rank)) and window_shape == x.shape[rank:]
    if batching or (tuple(dropped), tuple(indexed)) != (leading, leading) or not whole_rows:
        return None
    return tuple(np.moveaxis(indices, -1, 0)) if ((indices >= 0) & (indices < x.shape[:rank])).all() else None


def _gather(x: Any, indices: Any, *, dimension_numbers: Any, slice_sizes: Any, **_: Any) -> Any:
    rows = _rows(x, indices, dimension_numbers, tuple(slice_sizes[indices.shape[-1] :]))
    return NotImplemented if rows is None else x[rows]


def _scatter_add(x: Any, indices: Any, updates: Any, *, dimension_numbers: Any, **_: Any) -> Any:
    rows = _rows(x, indices, dimension_numbers, updates.shape[indices.ndim - 1 :])
    if rows is None:
        return NotImplemented
    x = x.copy()
    np.add.at(x, rows, updates)
    return x


def _select_n(which: Any, *cases: Any) -> Any:
    return np.where(which, cases[1], cases[0]) if len(cases) == 2 else np.choose(which, cases)


def _iota(*, dtype: Any, shape: Any, dimension: int, **_: Any) -> Any:
    return _broadcast_in_dim(np.arange(shape[dimension], dtype=dtype), shape=shape, broadcast_dimensions=(dimension,))


def _integer_pow(x: Any, *, y: int) -> Any:
    return x * x * x if y == 3 else x**y  # NumPy's general power is many times slower


def _special(name: str) -> Callable[..., Any]:
    def function(x: Any, **_: Any) -> Any:
        from scipy import special

        return getattr(special, name)(x)

    return function


def _plain(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands, **_: function(*operands)


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, *, axes, **_: function(x, axes)


_SAME_NAME = "abs ceil cos exp expm1 floor log log1p sign sin sqrt square tanh"
_UFUNCS: dict[str, Any] = {name: getattr(np, name) for name in _SAME_NAME.split()} | {
    "add": np.add, "add_any": np.add, "sub": np.subtract, "mul": np.multiply, "neg": np.negative, "max": np.maximum,
    "min": np.minimum, "eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal, "gt": np.greater,
    "ge": np.greater_equal, "and": np.bitwise_and, "or": np.bitwise_or, "not": np.invert, "is_finite": np.isfinite,
    "stop_gradient": np.asarray, "copy": np.asarray, "rsqrt": lambda x: 1 / np.sqrt(x),
    "logistic": lambda x: 1 / (1 + np.exp(-x)),
}  # fmt: skip

PRIMITIVES: dict[str, Callable[..., Any]] = {name: _plain(function) for name, function in _UFUNCS.items()} | {
    "argmax": lambda x, *, axes, **_: x.argmax(axes[0]),
    "broadcast_in_dim": _broadcast_in_dim,
    "concatenate": lambda *arrays, dimension: np.concatenate(arrays, dimension),
    "dot_general": _dot_general,
    "dynamic_slice": lambda x, *starts, slice_sizes: x[_window(x, starts, slice_sizes)],
    "dynamic_update_slice": _dynamic_update_slice,
    "erf": _special("erf"),
    "erfc": _special("erfc"),
    "gather": _gather,
    "integer_pow": _integer_pow,
    "iota": _iota,
    "pad": _pad,
    "reduce_and": _reduction(np.bitwise_and.reduce),
    "reduce_max": _reduction(np.max),
    "reduce_min": _reduction(np.min),
    "reduce_or": _reduction(np.bitwise_or.reduce),
    "reduce_sum": _reduction(np.sum),
    "reshape": lambda x, *, new_sizes, dimensions, **_: (x.transpose(dimensions) if dimensions else x).reshape(
        new_sizes
    ),
    "rev": lambda x, *, dimensions: np.flip(x, dimensions),
    "scatter-add": _scatter_add,
    "select_n": _select_n,
    "slice": lambda x, *, start_indices, limit_indices, strides: x[
        tuple(map(slice, start_indices, limit_indices, strides or [1] * x.ndim))
    ],
    "split": lambda x, *, sizes, axis: np.split(x, np.cumsum(sizes)[:-1], axis),
    "squeeze": lambda x, *, dimensions: x.squeeze(dimensions),
    "stack": lambda *arrays, axis: np.stack(arrays, axis),
    "transpose": lambda x, *, permutation: x.transpose(permutation),
    "unstack": lambda x, *, axis: list(np.moveaxis(x, axis, 0)),
}

# NumPy's rounding differs from XLA's when the result of these is an integer. The caller casts every result.
FOR_FLOATS: dict[str, Callable[..., Any]] = {"div": _plain(np.divide), "pow": _plain(np.power)}
