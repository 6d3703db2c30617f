"""Matrix products. Floats multiply at full precision on every device, as in MindSpore."""

import jax.numpy as jnp
from jax import Array, lax

from msjax.ops.axes import normalize_axis

_FULL = lax.Precision.HIGHEST


def matmul(a: Array, b: Array, *, transpose_a: bool = False, transpose_b: bool = False) -> Array:
    """The matrix product with broadcast batch axes; either operand's last two axes may be swapped first."""
    a, b = a.mT if transpose_a else a, b.mT if transpose_b else b
    if a.ndim == 0 or b.ndim == 0 or a.shape[-1] != b.shape[max(b.ndim - 2, 0)]:
        raise ValueError(f"For 'MatMul', the shapes {a.shape} and {b.shape} cannot be multiplied.")
    return jnp.matmul(a, b, precision=_FULL)


def dot(a: Array, b: Array) -> Array:
    """NumPy's `dot`: the last axis of `a` against the last but one of `b`."""
    return jnp.dot(a, b, precision=_FULL)


def inner(a: Array, b: Array) -> Array:
    """The product over the last axes."""
    return jnp.inner(a, b, precision=_FULL)


def tensordot(a: Array, b: Array, *, axes: int | tuple) -> Array:
    """The product over the given pairs of axes."""
    return jnp.tensordot(a, b, axes, precision=_FULL)


def einsum(operands: list[Array], *, equation: str) -> Array:
    """A contraction in Einstein's notation."""
    return jnp.einsum(equation, *operands, precision=_FULL).astype(operands[0].dtype)


def batch_dot(a: Array, b: Array, *, axes: tuple[int, int]) -> Array:
    """The product over one axis of each operand, sample by sample."""
    first, second = normalize_axis(axes[0], a.ndim), normalize_axis(axes[1], b.ndim)
    if first == 0 or second == 0:
        raise ValueError(f"For 'batch_dot', 'axes' cannot name the batch axis, but got {axes}.")
    product = lax.dot_general(a, b, (((first,), (second,)), ((0,), (0,))), precision=_FULL)
    return product[:, None] if product.ndim == 1 else product


def cross(a: Array, b: Array, *, axis: int | None) -> Array:
    """The cross product along `axis`, by default the first of size 3."""
    if axis is None and 3 in a.shape:
        axis = a.shape.index(3)
    if axis is None or a.shape[normalize_axis(axis, a.ndim)] != 3:
        raise ValueError(f"For 'Cross', the axis must have size 3, but got shape {a.shape}.")
    return jnp.cross(a, b, axis=axis)
