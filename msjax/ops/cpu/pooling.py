"""Max pooling as a maximum of shifted slices."""

from __future__ import annotations

import functools

import jax
import jax.numpy as jnp
from jax import Array, lax

from msjax.ops.cpu.taps import taps
from msjax.ops.windows import Padding, Sizes, resolve_padding


def max_pool2d(x: Array, *, window: Sizes, stride: Sizes, padding: Padding) -> Array:
    """The maximum of each window of `(N, H, W, C)`; of equal elements the first gets the gradient."""
    pads = resolve_padding(padding, x.shape[1:3], window, stride)
    return _first_maximum(taps(x, window, stride, pads, fill=-jnp.inf))


@jax.custom_vjp
def _first_maximum(arrays: list[Array]) -> Array:
    return functools.reduce(jnp.maximum, arrays)


def _forward(arrays: list[Array]) -> tuple[Array, tuple[Array, list[None]]]:
    best = lax.optimization_barrier(_first_maximum(arrays))
    # Kept as floats: loops that mix one-byte masks with floats vectorise poorly.
    winner = jnp.full(best.shape, len(arrays) - 1, jnp.float32)
    for position in reversed(range(len(arrays) - 1)):
        winner = jnp.where(arrays[position] == best, position, winner)
    return best, (lax.optimization_barrier(winner), [None] * len(arrays))


def _backward(saved: tuple[Array, list[None]], gradient: Array) -> tuple[list[Array]]:
    winner, positions = saved
    gradient = lax.optimization_barrier(gradient)
    return ([jnp.where(winner == position, gradient, 0) for position in range(len(positions))],)


_first_maximum.defvjp(_forward, _backward)
