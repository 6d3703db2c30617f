"""Block-diagonal matrices, stored as `(blocks, size, size)`. The last block is padded with zeros."""

import jax
import jax.numpy as jnp
from jax import Array

Shape = tuple[int, int, int]
_EXACT = jax.lax.Precision.HIGHEST  # TF32 can leave a damped factor indefinite


def shape_for(width: int, size: int) -> Shape:
    """The blocks of at most `size` that cover a matrix of `width`."""
    return -(-width // size), min(width, size), min(width, size)


def _in_blocks(rows: Array, shape: tuple[int, ...]) -> Array:
    count, size, _ = shape
    return jnp.pad(rows, ((0, 0), (0, count * size - rows.shape[1]))).reshape(-1, count, size)


def gram(rows: Array, shape: tuple[int, ...]) -> Array:
    """The diagonal blocks of `rowsᵀ rows`."""
    parts = _in_blocks(rows, shape)
    return jnp.einsum("nbi,nbj->bij", parts, parts, precision=_EXACT)


def trace(blocks: Array) -> Array:
    return jnp.einsum("bii->", blocks)


def identity(shape: tuple[int, ...]) -> Array:
    return jnp.broadcast_to(jnp.eye(shape[1], dtype=jnp.float32), shape)


@jax.jit
def damped_inverse(blocks: Array, damping: Array) -> Array:
    """`(blocks + damping I)⁻¹` for positive semi-definite blocks, by symmetric Gauss-Jordan sweeps.

    LAPACK's Cholesky compiles slowly, and on a busy CPU its threads spin for far longer than this loop takes.
    """
    size = blocks.shape[1]
    # Below this, float32 cannot tell the damped block from a singular one.
    damping = jnp.maximum(damping, 1e-6 * jnp.max(blocks, (1, 2), keepdims=True))
    index = jnp.arange(size)

    def sweep(k: Array, matrix: Array) -> Array:
        row = jax.lax.dynamic_index_in_dim(matrix, k, 1)
        pivot = jnp.maximum(jax.lax.dynamic_index_in_dim(row, k, 2), damping)
        row = jnp.where(index == k, -1, row)
        kept = jnp.where((index == k) | (index[:, None] == k), 0, matrix)
        return kept - row.swapaxes(1, 2) * (row / pivot)

    return -jax.lax.fori_loop(0, size, sweep, blocks + damping * identity(blocks.shape))


def multiply(blocks: Array, matrix: Array) -> Array:
    """`blocks @ matrix`."""
    count, size, _ = blocks.shape
    parts = jnp.pad(matrix, ((0, count * size - len(matrix)), (0, 0))).reshape(count, size, -1)
    return (blocks @ parts).reshape(count * size, -1)[: len(matrix)]
