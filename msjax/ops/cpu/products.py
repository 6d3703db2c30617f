"""Matrix products whose gradients keep to the operand orders that XLA's fast CPU library takes."""

from __future__ import annotations

import jax
import jax.numpy as jnp
from jax import Array, lax


@jax.custom_vjp
def rows_dot(a: Array, b: Array) -> Array:
    """`a @ b.mT`, with equal batch axes."""
    return jnp.einsum("...mk,...nk->...mn", a, b)


def _rows_dot_backward(operands: tuple[Array, Array], gradient: Array) -> tuple[Array, Array]:
    a, b = operands
    gradient = lax.optimization_barrier(gradient)
    # A product with a transposed left side goes to a slower library; the barrier keeps the transpose apart.
    gradients = gradient @ b, lax.optimization_barrier(gradient.mT) @ a
    # If the update of a weight could run before its last use, XLA would copy the weight at every step.
    return lax.optimization_barrier(gradients)


rows_dot.defvjp(lambda a, b: (rows_dot(a, b), (a, b)), _rows_dot_backward)


def dense(x: Array, weight: Array, bias: Array | None = None) -> Array:
    """See `msjax.ops.dense.dense`."""
    y = rows_dot(x.reshape(-1, x.shape[-1]), weight)
    return (y if bias is None else y + bias.astype(y.dtype)).reshape(*x.shape[:-1], len(weight))
