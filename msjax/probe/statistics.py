"""The four numbers that stand for a tensor in a dump."""

from __future__ import annotations

import math
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array


def summarize(x: Array) -> Array:
    """The maximum, minimum, sum and sum of squares of a non-empty `x`; of its magnitudes if it is complex."""
    x = jnp.abs(x) if jnp.iscomplexobj(x) else x
    is_wide = x.dtype == np.float64 or (x.dtype.kind in "iu" and x.dtype.itemsize > 2)  # float32 would round its Max
    x = x.astype(jnp.result_type(np.float64) if is_wide else np.float32)
    # On a CPU these four are vectorised, and together three times as fast as one variadic reduction.
    return jnp.stack([x.max(), x.min(), x.sum(), (x * x).sum()])


def statistics(summary: Any, dtype: np.dtype, size: int, *, rounded: bool) -> dict[str, Any]:
    """`Max`, `Min`, `Mean` and `Norm` from what `summarize` gave; `rounded` gives them a float tensor's precision."""
    summary = np.asarray(summary)
    largest, least, total, squares = summary.tolist()
    if dtype.kind == "b":
        return {"Max": bool(largest), "Min": bool(least)}
    if math.isnan(squares):  # XLA's maximum and minimum can skip a NaN
        largest = least = math.nan
    if dtype.kind in "iu":
        largest, least = int(largest), int(least)
    exact = np.array([total / size, math.sqrt(squares)], np.float32 if dtype.kind in "iu" else summary.dtype)
    if rounded and dtype.itemsize == 2 and dtype.kind not in "iu":
        with np.errstate(over="ignore"):
            coarse = exact.astype(dtype).astype(exact.dtype)
        exact = np.where(np.isinf(coarse), exact, coarse)  # a norm beyond float16 is not an overflow of the model
    mean, norm = exact.tolist()
    return {"Max": largest, "Min": least, "Mean": mean, "Norm": norm}
