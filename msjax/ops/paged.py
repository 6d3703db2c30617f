"""Attention over a cache of keys and values that is kept in blocks, of shape `(blocks, block size, heads, width)`."""

from __future__ import annotations

import jax.numpy as jnp
from jax import Array

from msjax.ops.attention import attend


def fill_cache(cache: Array, rows: Array, slots: Array) -> Array:
    """`cache` with a token's row in each of `slots`, which count across blocks. A negative slot is skipped."""
    flat = cache.reshape(-1, *cache.shape[2:])
    slots = jnp.where(slots < 0, len(flat), slots).ravel()
    return flat.at[slots].set(rows.reshape(-1, *flat.shape[1:]).astype(cache.dtype), mode="drop").reshape(cache.shape)


def paged_attention(
    query: Array,
    keys: Array,
    values: Array,
    tables: Array,
    lengths: Array,
    bias: Array | None,
    *,
    heads: int,
    scale: float,
) -> Array:
    """One new token of each sequence attends to the first `lengths[i]` tokens in the blocks `tables[i]`."""
    batch, slots = len(tables), tables.shape[1] * keys.shape[1]
    unused = (jnp.arange(slots) >= lengths[:, None])[:, None, None]

    def by_head(cache: Array) -> Array:
        found = cache.at[tables].get(mode="clip").reshape(batch, slots, -1, cache.shape[-1]).swapaxes(1, 2)
        # An unused slot may hold anything, and a zero weight would not cancel a NaN.
        return jnp.repeat(jnp.where(unused.mT, 0, found), heads // found.shape[1], 1)

    masks = [unused]
    if bias is not None:
        bias = bias.reshape(batch, -1, 1, bias.shape[-1])[..., :slots]
        masks.insert(0, jnp.pad(bias, [(0, 0)] * 3 + [(0, slots - bias.shape[-1])]))
    y, _ = attend(query.reshape(batch, heads, 1, -1), by_head(keys), by_head(values), tuple(masks), scale=scale)
    return y.reshape(query.shape)
