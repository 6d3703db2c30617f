"""Padding, and cropping by negative amounts."""

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from msjax.ops.windows import Pads


def pad(x: Array, value: ArrayLike = 0, *, widths: Pads, mode: str = "constant") -> Array:
    """Pad the last `len(widths)` axes. `mode` is "constant", "reflect", "symmetric", "edge" or "wrap"."""
    if len(widths) > x.ndim:
        raise ValueError(f"For 'Pad', paddings for {len(widths)} axes do not fit an input of shape {x.shape}.")
    widths = ((0, 0),) * (x.ndim - len(widths)) + widths
    if mode == "constant":
        return lax.pad(x, jnp.asarray(value).astype(x.dtype).reshape(()), [(*pair, 0) for pair in widths])
    if mode != "edge" and any(max(pair) > max(n - (mode == "reflect"), 0) for n, pair in zip(x.shape, widths)):
        raise ValueError(f"For 'Pad', {mode} paddings {widths} are too wide for an input of shape {x.shape}.")
    grown = jnp.pad(x, [(max(before, 0), max(after, 0)) for before, after in widths], mode)
    return grown[tuple(slice(max(-before, 0), n + min(after, 0)) for n, (before, after) in zip(grown.shape, widths))]
