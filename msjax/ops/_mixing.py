"""Weighted sums of a few positions along an axis, with positions and weights that are known when tracing."""

import functools
import operator

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

# Up to this length an axis's gradient is a matrix product, which needs no scatter.
_LONGEST_DENSE_AXIS = 256
# Up to this many taps are read one by one, so that XLA fuses them into a single loop.
_MOST_UNROLLED_TAPS = 4


def mix(x: Array, indices: np.ndarray, weights: np.ndarray, axis: int) -> Array:
    """Along `axis`, which is not negative, output `i` is the sum over `k` of `weights[i, k] x[indices[i, k]]`."""
    indices, weights = indices.astype(np.int32), weights.astype(x.dtype)
    trailing = (1,) * (x.ndim - axis - 1)

    def weighted(x: Array, places: np.ndarray, shares: np.ndarray) -> Array:
        taps, shares = jnp.take(x, places, axis, mode="clip"), shares.reshape(shares.shape + trailing)
        return (taps if shares.all() else jnp.where(shares == 0, 0, taps)) * shares

    # A matrix product would spread one NaN or infinity along the whole axis, through its zeros.
    def gathered(x: Array) -> Array:
        if indices.shape[1] > _MOST_UNROLLED_TAPS:
            return weighted(x, indices, weights).sum(axis + 1)
        return functools.reduce(operator.add, (weighted(x, *tap) for tap in zip(indices.T, weights.T)))

    if x.shape[axis] > _LONGEST_DENSE_AXIS:
        return gathered(x)
    matrix = np.zeros((x.shape[axis], len(indices)), x.dtype)
    np.add.at(matrix, (indices, np.arange(len(indices))[:, None]), weights)
    mixed = jax.custom_jvp(gathered)
    mixed.defjvps(
        lambda change, *_: jnp.moveaxis(jnp.tensordot(change, matrix, (axis, 0), precision="highest"), -1, axis)
    )
    return mixed(x)
