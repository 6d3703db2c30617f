"""Attention. In a boolean mask true hides a position; a floating-point mask is added to the scores."""

import functools

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from msjax.ops import cudnn
from msjax.ops._floats import widen
from msjax.ops.dense import dense
from msjax.ops.dropout import dropout


def attend(
    query: Array,
    key: Array,
    value: Array,
    masks: tuple[Array, ...] = (),
    dropout_key: Array | None = None,
    keep_prob: ArrayLike = 1.0,
    *,
    scale: float,
    fused: bool = False,
) -> tuple[Array, Array]:
    """`softmax(scale q kᵀ) v` for arrays of shape `(batch, heads, length, width)`, and the softmax's weights.

    With `fused`, the first comes from `cudnn.attention` if that applies.
    """
    scores = functools.reduce(_masked, masks, widen(jnp.einsum("bhqd,bhkd->bhqk", query * scale, key)))
    weights = jax.nn.softmax(scores).astype(value.dtype)
    if dropout_key is not None:
        weights = dropout(weights, dropout_key, keep_prob)
    elif fused:
        bias = functools.reduce(_masked, masks, jnp.zeros((1,) * 4, scores.dtype)) if masks else None
        if (y := cudnn.attention(query, key, value, bias, scale=scale)) is not None:
            return y, weights
    return jnp.einsum("bhqk,bhkd->bhqd", weights, value), weights


def _masked(scores: Array, mask: Array) -> Array:
    return jnp.where(mask, -jnp.inf, scores) if mask.dtype == bool else scores + mask.astype(scores.dtype)


def attention_in_layout(
    query: Array,
    key: Array,
    value: Array,
    bias: Array | None,
    mask: Array | None,
    dropout_key: Array | None,
    keep_prob: ArrayLike,
    *,
    heads: int,
    layout: str,
    scale: float,
    band: tuple[int | None, int | None],
    from_end: bool,
    fused: bool = False,
) -> Array:
    """`attend` for the layouts "BNSD", "BSND", "BSH" and "SBH"; keys and values may have fewer heads than queries.

    `bias` is added before scaling. `band` limits how far back and ahead a query sees from the key at its own place,
    counted from the start or `from_end`.
    """
    width = query.shape[-1] // (heads if "H" in layout else 1)

    def by_head(x: Array) -> Array:
        x = x.swapaxes(0, 1) if layout == "SBH" else x
        x = x if layout == "BNSD" else x.reshape(*x.shape[:2], -1, width).swapaxes(1, 2)
        return jnp.repeat(x, heads // x.shape[1], 1)

    q, k, v = map(by_head, (query, key, value))
    masks = [] if bias is None else [widen(bias) * scale]
    masks += [] if mask is None else [mask != 0]
    queries, keys = q.shape[2], k.shape[2]
    ahead = jnp.arange(keys) - jnp.arange(queries)[:, None] - (keys - queries if from_end else 0)
    masks += [sign * ahead > limit for sign, limit in zip((-1, 1), band) if limit is not None]
    y, _ = attend(q, k, v, tuple(masks), dropout_key, keep_prob, scale=scale, fused=fused)
    y = y if layout == "BNSD" else y.swapaxes(1, 2)
    return (y.swapaxes(0, 1) if layout == "SBH" else y).reshape(query.shape)


def multi_head_attention(
    inputs: tuple[Array, Array, Array],
    weight: Array | tuple[Array, Array, Array],
    bias: Array | None,
    appended: tuple[Array, Array] | None,
    mask: Array | None,
    padding_mask: Array | None,
    dropout_key: Array | None,
    keep_prob: ArrayLike,
    *,
    heads: int,
    batch_first: bool,
    append_zeros: bool,
    weights_wanted: str | None,
    fused: bool = False,
) -> tuple[Array, Array | None]:
    """Project query, key and value and attend; returns the joined heads, not yet projected, and the weights.

    Inputs have shape `(length, batch, width)`, or lack the batch axis. `weight` and `bias` stack the three projections.
    `appended` is one more key and value. `mask` has shape `(queries, keys)` or `(batch * heads, queries, keys)`, and
    `padding_mask` `(batch, keys)`. `weights_wanted` is "all" for each head's, "mean", or None.
    """
    if {x.ndim for x in inputs} not in ({2}, {3}):
        raise ValueError(f"For 'MultiheadAttention', inputs need 2 or 3 dimensions: {[x.shape for x in inputs]}.")
    batched = inputs[0].ndim == 3
    weights = weight if isinstance(weight, tuple) else jnp.split(weight, 3)
    biases = (None,) * 3 if bias is None else jnp.split(bias, 3)
    projected = [dense(x, w, b) for x, w, b in zip(inputs, weights, biases)]
    query, key, value = (x[None] if not batched else x if batch_first else x.swapaxes(0, 1) for x in projected)
    batch, queries, width = query.shape
    masks = _checked_masks(mask, padding_mask, (batch, heads, queries, key.shape[1]))
    extras = [appended] * (appended is not None) + [(jnp.zeros(width, key.dtype),) * 2] * append_zeros
    for extra in extras:
        key, value = (
            jnp.concatenate([x, jnp.broadcast_to(row.astype(x.dtype), (batch, 1, width))], 1)
            for x, row in zip((key, value), extra or ())
        )
        masks = tuple(jnp.pad(m, ((0, 0), (0, 0), (0, 0), (0, 1))) for m in masks)
    query, key, value = (x.reshape(batch, x.shape[1], heads, -1).swapaxes(1, 2) for x in (query, key, value))
    fused = fused and not weights_wanted
    y, shares = attend(query, key, value, masks, dropout_key, keep_prob, scale=(width // heads) ** -0.5, fused=fused)
    y = y.swapaxes(1, 2).reshape(batch, queries, width)
    shares = shares.mean(1) if weights_wanted == "mean" else shares
    y, shares = (y[0], shares[0]) if not batched else (y if batch_first else y.swapaxes(0, 1), shares)
    return y, shares if weights_wanted else None


def _checked_masks(mask: Array | None, padding_mask: Array | None, shape: tuple[int, ...]) -> tuple[Array, ...]:
    """The masks that are given, shaped to broadcast against scores of `shape`."""
    batch, heads, queries, keys = shape
    masks = []
    if mask is not None:
        if mask.shape not in ((queries, keys), (batch * heads, queries, keys)):
            raise ValueError(
                f"For 'MultiheadAttention', 'attn_mask' must have shape {(queries, keys)} or "
                f"{(batch * heads, queries, keys)}, but got {mask.shape}."
            )
        masks.append(mask[None, None] if mask.ndim == 2 else mask.reshape(shape))
    if padding_mask is not None:
        if jnp.atleast_2d(padding_mask).shape != (batch, keys):
            raise ValueError(
                f"For 'MultiheadAttention', 'key_padding_mask' must have shape {(batch, keys)}, "
                f"but got {padding_mask.shape}."
            )
        masks.append(padding_mask.reshape(batch, 1, 1, keys))
    if any(jnp.issubdtype(m.dtype, jnp.integer) and m.dtype != jnp.uint8 for m in masks):
        raise ValueError("For 'MultiheadAttention', a mask must be boolean or floating-point, but got integers.")
    return tuple(m != 0 if m.dtype == jnp.uint8 else m for m in masks)


def rotary_embedding(x: Array, cos: Array, sin: Array, *, interleaved: bool) -> Array:
    """Rotate pairs of features: element `i` of each half of the last axis or, if `interleaved`, neighbours."""
    if interleaved:
        turned = jnp.stack([-x[..., 1::2], x[..., ::2]], -1).reshape(x.shape)
    else:
        first, second = jnp.split(x, 2, -1)
        turned = jnp.concatenate([-second, first], -1)
    return (x * cos + turned * sin).astype(x.dtype)
