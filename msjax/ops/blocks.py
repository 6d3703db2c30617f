"""Moving spatial blocks to and from the batch or channel axis. Spatial axes come last."""

import math

import jax.numpy as jnp
from jax import Array

Margins = tuple[tuple[int, int], ...]


def space_to_batch(x: Array, *, block: tuple[int, ...], paddings: Margins) -> Array:
    """Pad, then make each position within a block a batch of its own."""
    lead = x.ndim - len(block)
    x = jnp.pad(x, ((0, 0),) * lead + paddings)
    if any(size % step for size, step in zip(x.shape[lead:], block)):
        raise ValueError(f"The padded sizes {x.shape[lead:]} must be multiples of the block {block}.")
    grid = [size // step for size, step in zip(x.shape[lead:], block)]
    cut = x.reshape(*x.shape[:lead], *(part for pair in zip(grid, block) for part in pair))
    return jnp.moveaxis(cut, range(lead + 1, cut.ndim, 2), range(len(block))).reshape(-1, *x.shape[1:lead], *grid)


def batch_to_space(x: Array, *, block: tuple[int, ...], crops: Margins) -> Array:
    """The inverse of `space_to_batch`."""
    lead, count = x.ndim - len(block), math.prod(block)
    if x.shape[0] % count:
        raise ValueError(f"The batch size {x.shape[0]} must be a multiple of the block's size, {count}.")
    cut = x.reshape(*block, x.shape[0] // count, *x.shape[1:])
    cut = jnp.moveaxis(cut, range(len(block)), range(lead + 1, cut.ndim, 2))
    sizes = [size * step for size, step in zip(x.shape[lead:], block)]
    kept = (slice(before, size - after) for size, (before, after) in zip(sizes, crops))
    return cut.reshape(*cut.shape[:lead], *sizes)[(..., *kept)]


def space_to_depth(x: Array, *, block: int) -> Array:
    """Move NCHW blocks to the channels, ordered by row, column, then old channel."""
    n, c, h, w = x.shape
    cut = x.reshape(n, c, h // block, block, w // block, block)
    return cut.transpose(0, 3, 5, 1, 2, 4).reshape(n, c * block**2, h // block, w // block)


def depth_to_space(x: Array, *, block: int) -> Array:
    """The inverse of `space_to_depth`."""
    n, c, h, w = x.shape
    cut = x.reshape(n, block, block, c // block**2, h, w)
    return cut.transpose(0, 3, 4, 1, 5, 2).reshape(n, c // block**2, h * block, w * block)
