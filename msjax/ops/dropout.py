"""Dropout of elements or of whole channels."""

import math

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike, DTypeLike


def dropout(x: Array, key: Array, keep_prob: ArrayLike, *, shared_axes: int = 0) -> Array:
    """Keep each element with probability `keep_prob` and divide by it; the last `shared_axes` axes share one draw."""
    return apply_mask(x, _draw(key, keep_prob, x.shape, shared_axes), keep_prob)


def dropout_with_mask(
    x: Array, key: Array, keep_prob: ArrayLike, *, shared_axes: int = 0, mask_dtype: DTypeLike = bool
) -> tuple[Array, Array]:
    """`dropout`, and which elements it kept."""
    kept = _draw(key, keep_prob, x.shape, shared_axes)
    return apply_mask(x, kept, keep_prob), jnp.broadcast_to(kept, x.shape).astype(mask_dtype)


def apply_mask(x: Array, kept: Array, keep_prob: ArrayLike) -> Array:
    scale = 1 / jnp.where(jnp.equal(keep_prob, 0), 1, keep_prob)
    scaled = x * scale.astype(x.dtype if jnp.issubdtype(x.dtype, jnp.inexact) else scale.dtype)
    return jnp.where(kept, scaled, 0).astype(x.dtype)


def packed_mask(key: Array, keep_prob: ArrayLike, *, size: int) -> Array:
    """A mask for `size` elements, one bit each, rounded up to a multiple of 128 bits."""
    return jnp.packbits(_draw(key, keep_prob, (-(-size // 128) * 128,), 0), bitorder="little")


def apply_packed_mask(x: Array, mask: Array, keep_prob: ArrayLike) -> Array:
    """Dropout under a mask from `packed_mask`."""
    if mask.size * 8 < x.size:
        raise ValueError(f"For 'DropoutDoMask', a mask of {mask.size} bytes cannot cover an input of {x.shape}.")
    kept = jnp.unpackbits(mask.ravel(), count=x.size, bitorder="little").reshape(x.shape)
    return apply_mask(x, kept == 1, jnp.reshape(keep_prob, ()))


def _draw(key: Array, keep_prob: ArrayLike, shape: tuple[int, ...], shared_axes: int) -> Array:
    drawn = shape[: len(shape) - shared_axes] + (1,) * shared_axes
    # Sixteen bits resolve a probability well enough, and halve the cost of hashing.
    words = jax.random.bits(key, (-(-math.prod(drawn) // 2),), jnp.uint32)
    draws = jnp.concatenate([words >> 16, words & 0xFFFF])[: math.prod(drawn)].reshape(drawn)
    return draws < jnp.round(jnp.asarray(keep_prob, jnp.float32).reshape(()) * 2**16).astype(jnp.uint32)
