"""NumPy's indexing, split into a static plan and run-time positions, so that a changing index compiles nothing.

A plan has an entry for each item of the index:

| Entry | Item | Takes from `indices` |
|---|---|---|
| `None` | a new axis | |
| `"all"` | `:` | |
| `"int"` | an integer | its position |
| `(span, step)` | a slice covering `span` elements | its lowest position |
| `"array"` | an integer array | the array |
"""

from __future__ import annotations

from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from msjax.ops.casting import fit
from msjax.ops.gathering import wide_indices

Plan = tuple[Any, ...]


def getitem(x: Array, *indices: Any, plan: Plan) -> Array:
    """`x[index]`."""
    starts, spans, inner = _window(x, indices, plan)
    return lax.dynamic_slice(x, starts, spans, allow_negative_indices=False)[inner]


def setitem(x: Array, value: Any, *indices: Any, plan: Plan) -> Array:
    """A copy of `x` after `x[index] = value`."""
    starts, spans, inner = _window(x, indices, plan)
    window = lax.dynamic_slice(x, starts, spans, allow_negative_indices=False)
    value = fit(value, shape=jax.eval_shape(lambda: window[inner]).shape, dtype=x.dtype)
    dense = all(entry != "array" and (not isinstance(entry, tuple) or entry[1] == 1) for entry in plan)
    window = value.reshape(spans) if dense else window.at[inner].set(value)
    return lax.dynamic_update_slice(x, window, starts, allow_negative_indices=False)


def set_where(x: Array, mask: Array, value: Any) -> Array:
    """A copy of `x` after `x[mask] = value`, for a single value and a mask over the leading axes."""
    mask = mask.reshape(mask.shape + (1,) * (x.ndim - mask.ndim))
    return jnp.where(mask, fit(value, shape=(), dtype=x.dtype), x)


def _window(x: Array, indices: tuple[Any, ...], plan: Plan) -> tuple[list[Any], list[int], tuple[Any, ...]]:
    """The block of `x` that holds the selection, and the index that selects within it."""
    given = iter(indices)
    starts: list[Any] = []
    spans: list[int] = []
    inner: list[Any] = []
    for entry in plan:
        if entry is None:
            inner.append(None)
            continue
        start, span, item = 0, x.shape[len(spans)], slice(None)
        if entry == "int":
            start, span, item = next(given), 1, 0  # type: ignore[assignment]
        elif entry == "array":
            item = wide_indices(next(given))  # type: ignore[assignment]
        elif entry != "all":
            start, span, item = next(given), entry[0], slice(None, None, entry[1])
        starts.append(jnp.asarray(start).astype(jnp.int32))
        spans.append(span)
        inner.append(item)
    return starts, spans, tuple(inner)
