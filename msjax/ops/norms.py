"""Norms, distances, and clipping by norm. The gradient of a norm at zero is zero."""

import math

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from msjax.ops.axes import Axes, normalize_axis, reduced_axes
from msjax.ops.elementwise import absolute
from msjax.ops.reductions import reduce_max, reduce_min


def _root(total: Array, order: float) -> Array:
    safe = jnp.where(total == 0, 1, total)
    return jnp.where(total == 0, 0 if order > 0 else jnp.inf, jnp.sqrt(safe) if order == 2 else safe ** (1 / order))


def _widened(x: Array) -> Array:
    # Squares of half-precision values overflow early.
    return x.astype(jnp.promote_types(x.dtype, jnp.float32))


def vector_norm(x: Array, *, order: float = 2, axis: Axes = None, keepdims: bool = False) -> Array:
    """The `order`-norm over `axis`; order 0 counts the non-zero elements."""
    axes, size = reduced_axes(axis, x.ndim), absolute(_widened(x))
    if math.isinf(order):
        norm = (reduce_max if order > 0 else reduce_min)(size, axis=axes, keepdims=keepdims)
    elif order == 0:
        norm = jnp.sum(size != 0, axes, keepdims=keepdims)
    else:
        norm = _root(jnp.sum(size**order, axes, keepdims=keepdims), order)
    return norm.astype(x.real.dtype)


def matrix_norm(x: Array, *, order: float | str, axis: tuple[int, int], keepdims: bool) -> Array:
    """A norm of the matrices on two axes: 'fro', 'nuc', ±1, ±2 or ±inf."""
    if order == "fro":
        return vector_norm(x, axis=axis, keepdims=keepdims)
    if not isinstance(order, str) and abs(order) in (1, math.inf):
        summed, compared = axis if abs(order) == 1 else axis[::-1]
        sums = vector_norm(x, order=1, axis=summed, keepdims=True)
        extreme = vector_norm(sums, order=math.copysign(math.inf, order), axis=compared, keepdims=True)
        return extreme if keepdims else extreme.squeeze(axis)
    return jnp.linalg.norm(_widened(x), order, axis, keepdims).astype(x.real.dtype)


def norm(x: Array, *, order: float | str | None, axis: Axes, keepdims: bool) -> Array:
    """NumPy's `linalg.norm`: a matrix norm over two axes, and a vector norm otherwise."""
    axes = tuple(range(x.ndim)) if axis is None else axis if isinstance(axis, tuple) else (axis,)
    if order is None:
        return vector_norm(x, axis=axis, keepdims=keepdims)
    if len(axes) == 2:
        return matrix_norm(x, order=order, axis=(axes[0], axes[1]), keepdims=keepdims)
    if isinstance(order, str):
        raise ValueError(f"For 'norm', the order {order!r} needs two axes, but got {len(axes)}.")
    return vector_norm(x, order=order, axis=axis, keepdims=keepdims)


def cdist(a: Array, b: Array, *, order: float) -> Array:
    """The distance from each row of `a` to each row of `b`."""
    return vector_norm(a[..., :, None, :] - b[..., None, :, :], order=order, axis=-1)


def pdist(x: Array, *, order: float) -> Array:
    """The distance between each pair of rows."""
    first, second = np.triu_indices(x.shape[-2], 1)
    return vector_norm(x[..., first, :] - x[..., second, :], order=order, axis=-1)


def renorm(x: Array, limit: ArrayLike, *, order: float, axis: int) -> Array:
    """Scale down each slice along `axis` whose norm exceeds `limit`."""
    others = tuple(one for one in range(x.ndim) if one != normalize_axis(axis, x.ndim))
    size = vector_norm(x, order=order, axis=others, keepdims=True) if others else absolute(x)
    return x * jnp.where(size > limit, limit / (size + 1e-7), 1)


def global_norm(arrays: list[Array], *, order: float = 2) -> Array:
    """The norm of all the arrays' elements together, in at least float32."""
    return vector_norm(jnp.stack([vector_norm(_widened(x), order=order) for x in arrays]), order=order)


def clip_by_global_norm(arrays: list[Array], limit: ArrayLike) -> tuple[Array, ...]:
    """Scale the arrays by `limit / max(global norm, limit)`."""
    scale = limit / jnp.maximum(global_norm(arrays), limit)
    return tuple((x * scale).astype(x.dtype) for x in arrays)


def clip_by_norm(arrays: list[Array], limit: ArrayLike, *, order: float) -> tuple[Array, ...]:
    """Scale the arrays by `min(limit / (global norm + 1e-6), 1)`."""
    scale = jnp.minimum(limit / (global_norm(arrays, order=order) + 1e-6), 1)
    return tuple((x * scale).astype(x.dtype) for x in arrays)


def cosine_similarity(a: Array, b: Array, eps: ArrayLike, *, axis: int) -> Array:
    """`a · b / max(|a| |b|, eps)` along `axis`."""
    a, b = jnp.broadcast_arrays(a, b)
    return jnp.sum(a * b, axis) / jnp.maximum(vector_norm(a, axis=axis) * vector_norm(b, axis=axis), eps)
