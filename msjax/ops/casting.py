"""Changing dtypes, and fitting a value to the array that it is assigned to."""

from __future__ import annotations

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import DTypeLike


def cast(x: Array, *, dtype: DTypeLike) -> Array:
    """Convert to `dtype`. A float becomes a narrow integer by truncating and wrapping, where XLA would saturate."""
    if jnp.iscomplexobj(x) and not jnp.issubdtype(dtype, jnp.complexfloating):
        x = x != 0 if jnp.dtype(dtype).kind == "b" else x.real
    if jnp.issubdtype(x.dtype, jnp.floating) and jnp.issubdtype(dtype, jnp.integer) and jnp.dtype(dtype).itemsize < 4:
        x = x.astype(jnp.int32)
    return x.astype(dtype)


def fit(x: Array, *, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Cast and broadcast `x` for assignment; like NumPy, drop leading axes of size one."""
    x = jnp.asarray(x)
    fitted = x.shape
    while len(fitted) > len(shape) and fitted[0] == 1:
        fitted = fitted[1:]
    if len(fitted) > len(shape) or any(size not in (1, wanted) for size, wanted in zip(fitted[::-1], shape[::-1])):
        raise ValueError(f"A value of shape {x.shape} cannot be assigned to elements of shape {shape}.")
    return jnp.broadcast_to(cast(x, dtype=dtype).reshape(fitted), shape)


def stop_gradient(x: Array) -> Array:
    """`x`, with no gradient."""
    return lax.stop_gradient(x)
