"""Affine and bilinear maps."""

import jax.numpy as jnp
from jax import Array, lax

from msjax.ops._floats import require_same_dtype


def dense(x: Array, weight: Array, bias: Array | None = None) -> Array:
    """`x @ weight.T + bias` for `x` of shape `(..., in)` and `weight` of shape `(out, in)` or `(in,)`."""
    require_same_dtype("Dense", x, weight)
    if x.ndim == 0 or weight.ndim not in (1, 2) or x.shape[-1] != weight.shape[-1]:
        raise ValueError(
            f"For 'Dense', the last axes of input and weight must agree, but got shapes {x.shape} and {weight.shape}."
        )
    y = lax.dot_general(x, weight, (((x.ndim - 1,), (weight.ndim - 1,)), ((), ())))
    return y if bias is None else y + bias.astype(y.dtype)


def bidense(x1: Array, x2: Array, weight: Array, bias: Array | None = None) -> Array:
    """`x1ᵀ weight[o] x2 + bias[o]` for each output `o`; `weight` has shape `(out, in1, in2)`."""
    if weight.ndim != 3 or x1.shape[:-1] != x2.shape[:-1] or weight.shape[1:] != (x1.shape[-1], x2.shape[-1]):
        raise ValueError(f"For 'BiDense', inputs {x1.shape} and {x2.shape} do not fit a weight of {weight.shape}.")
    y = jnp.einsum("...i,oij,...j->...o", x1, weight, x2)
    return y if bias is None else y + bias.astype(y.dtype)


def bias_add(x: Array, bias: Array, *, axis: int = 1) -> Array:
    """Add a vector along the channel axis."""
    if x.ndim < 2 or bias.shape != (x.shape[axis],):
        raise ValueError(
            f"For 'BiasAdd', the bias must be as long as axis {axis} of the input, but got {bias.shape} for {x.shape}."
        )
    return x + along(bias.astype(x.dtype), axis, x.ndim)


def along(vector: Array, axis: int, ndim: int) -> Array:
    """`vector` shaped to broadcast along one axis of an array of rank `ndim`."""
    return vector.reshape(-1, *[1] * (ndim - 1 - axis % ndim))
