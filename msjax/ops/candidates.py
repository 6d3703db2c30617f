"""Sampling negative classes for sampled losses."""

import math

import jax
import jax.numpy as jnp
from jax import Array, lax


def sample_candidates(
    true_classes: Array, key: Array, *, count: int, classes: int, unique: bool, log_uniform: bool, avoid_true: bool
) -> tuple[Array, Array, Array]:
    """Draw `count` classes; also how often each true class and each drawn class is expected among them.

    The distribution is uniform, or with `log_uniform` Zipf-like: `log((k + 2) / (k + 1)) / log(classes + 1)`.
    `avoid_true` draws true classes only when no others are left.
    """

    def probability(k: Array) -> Array:
        k = k.astype(jnp.float32)
        return jnp.log1p(1 / (k + 1)) / math.log(classes + 1) if log_uniform else jnp.full_like(k, 1 / classes)

    chances = probability(jnp.arange(classes, dtype=jnp.int32))
    weights = chances.at[true_classes].multiply(1e-20, mode="drop").clip(1e-30) if avoid_true else chances
    tries: Array | int = count
    if unique:
        # Classes arrive at exponential times; the first `count` are what drawing until `count` differ would give.
        times, drawn = lax.top_k(-jax.random.exponential(key, (classes,), jnp.float32) / weights, count)
        tries = jnp.maximum(-times[-1], count)
    else:
        drawn = jax.random.choice(key, classes, (count,), p=weights)

    def expected(k: Array) -> Array:
        if unique:
            return -jnp.expm1(tries * jnp.log1p(-probability(k)))
        return probability(k) * count

    return drawn.astype(true_classes.dtype), expected(true_classes), expected(drawn)
