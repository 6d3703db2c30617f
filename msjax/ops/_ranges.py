"""Making a value out of range visible. XLA would clamp or drop a bad index, and give a plausible result."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array


def outside(op: str, name: str, indices: Array, low: int, high: int, ignore: int | None = None) -> Array:
    """Where `indices` are neither in `[low, high)` nor `ignore`. If their values are known, any such is an error."""
    known = not isinstance(indices, jax.core.Tracer)
    # A narrow type cannot hold the bounds.
    values = np.asarray(indices) if known else indices.astype(jnp.result_type(int))
    found = (values < low) | (values >= high)
    if ignore is not None:
        found &= values != ignore
    if known and found.any():
        raise IndexError(f"For '{op}', '{name}' must be in [{low}, {high}), but got {values[found][0]}.")
    return jnp.asarray(found)


def nan_where(invalid: Array, x: Array) -> Array:
    """`x` with NaN where `invalid`. It is a product, so that the gradient is NaN too."""
    return x * jnp.where(invalid, jnp.nan, 1).astype(x.dtype)


def spoil_where(invalid: Array, x: Array) -> Array:
    """`nan_where` for any dtype. As in `jnp.take`, an integer gets its extreme value, and a boolean is true."""
    if jnp.issubdtype(x.dtype, jnp.inexact):
        return nan_where(invalid, x)
    if x.dtype == bool:
        return x | invalid
    limits = jnp.iinfo(x.dtype)
    return jnp.where(invalid, jnp.array(limits.min or limits.max, x.dtype), x)
