"""3x3 convolution by Winograd's minimal filtering, F(m x m, 3 x 3), as in Lavin and Gray (2016).

An m x m tile of outputs takes (m + 2)² products in place of 9 m²: 2.25 times fewer for m = 2, and 4 times for m = 4.
Both gradients run the same steps backwards, and save as much.
"""

from __future__ import annotations

import functools
import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from numpy.polynomial import polynomial

from msjax.ops.cpu.products import rows_dot
from msjax.ops.windows import Pads

# Besides infinity. Points near ±1 keep the rounding error within a few times that of a direct sum.
_POINTS = {2: (0.0, 1.0, -1.0), 4: (0.0, 0.625, -0.625, 1.5, -1.5)}


@functools.cache
def _matrix(m: int, of: str) -> np.ndarray:
    """The two-dimensional transform `of` the "input", the "weight" or the "output" (Toom-Cook, transposed)."""
    points = np.array(_POINTS[m])
    others = [np.delete(points, i) for i in range(len(points))]
    if of == "input":
        matrix = np.array(
            [*(np.append(polynomial.polyfromroots(o), 0) for o in others), polynomial.polyfromroots(points)]
        )
    else:
        width = 3 if of == "weight" else m
        matrix = np.vstack([np.vander(points, width, increasing=True), np.eye(width)[-1]])
        scales = [*(np.prod(point - o) for point, o in zip(points, others)), 1]
        matrix = matrix / np.array(scales)[:, None] if of == "weight" else matrix.T
    return np.kron(matrix, matrix).astype(np.float32)


def _product(matrix: np.ndarray, x: Array) -> Array:
    # The barriers keep XLA from folding transposes in, which would send the product to a slower library.
    return lax.optimization_barrier(np.ascontiguousarray(matrix) @ x)


@functools.partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def _transform(m: int, of: str, x: Array) -> Array:
    return _product(_matrix(m, of), x)


_transform.defvjp(
    lambda m, of, x: (_transform(m, of, x), None), lambda m, of, _, gradient: (_product(_matrix(m, of).T, gradient),)
)


def _filters(m: int, weight: Array, partner: Array) -> tuple[Array, Array]:
    """The transformed weight, and `partner`. It is up to four times as large, so it waits until `partner` is there."""
    matrix, partner = lax.optimization_barrier((_matrix(m, "weight"), partner))
    return lax.optimization_barrier(matrix @ weight.reshape(-1, 9).T).reshape(-1, *weight.shape[:2]), partner


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _filtered(m: int, data: Array, weight: Array) -> Array:
    """The products at each point. The backward pass transforms the weight again, which is cheaper than keeping it."""
    filters, data = _filters(m, weight, data)
    return rows_dot(data, filters)


def _filtered_backward(m: int, saved: tuple[Array, Array], gradient: Array) -> tuple[Array, Array]:
    data, weight = saved
    filters, gradient = _filters(m, weight, gradient)
    by_data, by_filter = jax.vjp(rows_dot, data, filters)[1](gradient)
    return by_data, _product(_matrix(m, "weight").T, by_filter.reshape(len(data), -1)).T.reshape(weight.shape)


_filtered.defvjp(lambda m, data, weight: (_filtered(m, data, weight), (data, weight)), _filtered_backward)


def relative_cost(m: int, batch: int, sizes: tuple[int, ...], inputs: int, outputs: int) -> float:
    """The time of `winograd` over that of a direct convolution with outputs of these sizes, roughly."""
    points, tiles = (m + 2) ** 2, batch * math.prod(-(-size // m) for size in sizes)
    # In multiply-adds; each element that passes through memory counts for a few dozen.
    products = points * inputs * outputs * (tiles + 48)
    transforms = points * tiles * ((points + 40) * inputs + (m * m + 20) * outputs)
    return (products + transforms) / (9 * batch * math.prod(sizes) * inputs * outputs)


def winograd(x: Array, weight: Array, pads: Pads, m: int) -> Array:
    """Correlate float32 `x` of shape `(N, H, W, C)` with `weight` of shape `(out, C, 3, 3)` at stride 1."""
    batch, *sizes, channels = x.shape
    height, width = (size + sum(pad) - 2 for size, pad in zip(sizes, pads))
    down, across, points = -(-height // m), -(-width // m), (m + 2) ** 2
    padding = [(p, (count + 1) * m - size - p, 0) for (p, _), count, size in zip(pads, (down, across), sizes)]
    blocks = lax.pad(x, np.float32(0), [(0, 0, 0), *padding, (0, 0, 0)])
    blocks = blocks.reshape(batch, down + 1, m, across + 1, m, channels).transpose(2, 4, 0, 1, 3, 5)
    # A tile is a block, and two rows and columns of the blocks after it.
    tiles = jnp.concatenate([blocks[:, :, :, :-1], blocks[:2, :, :, 1:]], 0)
    tiles = jnp.concatenate([tiles[:, :, :, :, :-1], tiles[:, :2, :, :, 1:]], 1)
    data = _transform(m, "input", tiles.reshape(points, -1)).reshape(points, -1, channels)
    y = _transform(m, "output", _filtered(m, data, weight).reshape(points, -1))
    y = y.reshape(m, m, batch, down, across, -1).transpose(2, 3, 0, 4, 1, 5)
    # Without the barrier XLA would keep the result in both orders.
    return lax.optimization_barrier(y.reshape(batch, down * m, across * m, -1)[:, :height, :width])
