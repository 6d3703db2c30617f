"""The rules for dtypes and NaN that the kernels share."""

import jax.numpy as jnp
from jax import Array, lax


def widen(x: Array) -> Array:
    """`x` in float32, or float64 if it is that already: the precision in which sums and statistics are taken."""
    return x if x.dtype == jnp.float64 else x.astype(jnp.float32)


def only_nans(x: Array) -> Array:
    """The NaNs of `x` among zeros, without a gradient.

    The library that XLA's CPU backend uses for large maxima and minima drops NaN. Adding a sum of these restores it.
    """
    return lax.stop_gradient(jnp.where(jnp.isnan(x), x, 0))


def require_floating(op: str, x: Array) -> None:
    if not jnp.issubdtype(x.dtype, jnp.inexact):
        raise TypeError(f"For '{op}', the input must have a floating-point dtype, but got {x.dtype}.")


def require_integer(op: str, name: str, x: Array) -> None:
    if not jnp.issubdtype(x.dtype, jnp.integer):
        raise TypeError(f"For '{op}', '{name}' must have an integer dtype, but got {x.dtype}.")


def require_same_dtype(op: str, x: Array, weight: Array) -> None:
    if x.dtype != weight.dtype:
        raise TypeError(f"For '{op}', input and weight must have one dtype, but got {x.dtype} and {weight.dtype}.")
