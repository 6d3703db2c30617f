"""Block-diagonal matrices, stored as `(blocks, size, size)`. The last block is padded with zeros."""

import collections
from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array, lax

Shape = tuple[int, int, int]
_SHARED_SIZE = 128
_EXACT = lax.Precision.HIGHEST  # TF32 can leave a damped factor indefinite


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


def _invert(blocks: Array, damping: Array) -> Array:
    """`(blocks + damping I)⁻¹` by symmetric Gauss-Jordan sweeps, with a damping for each block.

    LAPACK's Cholesky compiles slowly, and on a busy CPU its threads spin for far longer than this loop takes.
    """
    # Below this, float32 cannot tell the damped block from a singular one.
    damping = jnp.maximum(damping, 1e-6 * jnp.max(blocks, (1, 2)))[:, None]
    index = jnp.arange(blocks.shape[1])

    def with_row(matrix: Array, k: Any) -> tuple[Array, Array, Array]:
        row = lax.dynamic_index_in_dim(matrix, k, 1, keepdims=False)
        pivot = jnp.maximum(lax.dynamic_index_in_dim(row, k, 1), damping)
        row = jnp.where(index == k, -1, row)
        return matrix, row, row / pivot

    def sweep(k: Array, carried: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        matrix, row, scaled = carried  # carrying the row lets XLA update the matrix in place
        kept = jnp.where((index == k) | (index[:, None] == k), 0, matrix)
        return with_row(kept - row[:, :, None] * scaled[:, None], k + 1)

    damped = blocks + damping[:, None] * identity(blocks.shape)
    return -lax.fori_loop(0, len(index), sweep, with_row(damped, 0))[0]


def damped_inverses(matrices: Sequence[Array], dampings: Sequence[Array]) -> list[Array]:
    """`(matrix + damping I)⁻¹` for each positive semi-definite matrix.

    Blocks of ordinary size are padded and share one loop, which keeps compiling quick however many layers there are.
    """
    inverses, batches = {}, collections.defaultdict(list)
    for number, (matrix, damping) in enumerate(zip(matrices, dampings, strict=True)):
        if matrix.shape[1] == 1:
            inverses[number] = 1 / (matrix + damping)
        else:
            batches[max(matrix.shape[1], _SHARED_SIZE)].append(number)
    for numbers in batches.values():
        shapes = [matrices[number].shape for number in numbers]
        size = max(shape[1] for shape in shapes)
        padded = [jnp.pad(matrices[n], [(0, 0)] + [(0, size - shape[1])] * 2) for n, shape in zip(numbers, shapes)]
        spread = [jnp.broadcast_to(dampings[n], shape[:1]) for n, shape in zip(numbers, shapes)]
        inverted, start = _invert(jnp.concatenate(padded), jnp.concatenate(spread)), 0
        for number, (count, width, _) in zip(numbers, shapes):
            inverses[number], start = inverted[start : start + count, :width, :width], start + count
    return [inverses[number] for number in range(len(matrices))]


def multiply(blocks: Array, matrix: Array) -> Array:
    """`blocks @ matrix`."""
    count, size, _ = blocks.shape
    parts = jnp.pad(matrix, ((0, count * size - len(matrix)), (0, 0))).reshape(count, size, -1)
    return (blocks @ parts).reshape(count * size, -1)[: len(matrix)]
