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


def damped_inverse(blocks: Array, damping: Array) -> Array:
    """`(blocks + damping I)⁻¹`. Rounding can defeat Cholesky; such a block falls back on its diagonal."""
    damped = blocks + damping * identity(blocks.shape)
    if blocks.shape[1] == 1:
        return 1 / damped
    inverse = jax.scipy.linalg.cho_solve((jnp.linalg.cholesky(damped), True), identity(blocks.shape))
    diagonal = identity(blocks.shape) / jnp.einsum("bii->bi", damped)[:, None]
    return jnp.where(jnp.isfinite(inverse).all((1, 2), keepdims=True), inverse, diagonal)


def multiply(blocks: Array, matrix: Array) -> Array:
    """`blocks @ matrix`."""
    count, size, _ = blocks.shape
    parts = jnp.pad(matrix, ((0, count * size - len(matrix)), (0, 0))).reshape(count, size, -1)
    return (blocks @ parts).reshape(count * size, -1)[: len(matrix)]
