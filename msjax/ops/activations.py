"""Activations that `jax.nn` lacks, or whose gradient at a kink differs there."""

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from msjax.ops._floats import require_floating, widen


@jax.custom_jvp
def relu6(x: Array) -> Array:
    """Clip to `[0, 6]`; the gradient is 0 at 0 and 1 at 6."""
    return jnp.clip(x, 0, 6)


relu6.defjvps(lambda tangent, _, x: jnp.where((x > 0) & (x <= 6), tangent, 0))


def leaky_relu(x: Array, *, slope: float = 0.2) -> Array:
    """`x` where positive, else `slope * x`; the gradient at 0 is the mean of both sides."""
    scaled = (x * slope).astype(x.dtype)
    if isinstance(slope, int | float):
        return (jnp.minimum if slope > 1 else jnp.maximum)(scaled, x)
    return jnp.where(slope > 1, jnp.minimum(scaled, x), jnp.maximum(scaled, x))


def prelu(x: Array, slope: ArrayLike) -> Array:
    """`x` where positive, else `slope * x`, with one slope or one per channel (axis 1)."""
    slopes = jnp.asarray(slope, x.dtype)
    channels = x.shape[1] if x.ndim > 1 else 1
    if slopes.size not in (1, channels):
        raise ValueError(f"For 'PReLU', the weight must have 1 or {channels} elements, but got {slopes.size}.")
    slopes = slopes.reshape(() if slopes.size == 1 else (-1, *[1] * (x.ndim - 2)))
    return jnp.where(x > 0, x, slopes * x)


def rrelu(x: Array, key: Array, lower: ArrayLike, upper: ArrayLike) -> Array:
    """A leaky ReLU whose slope is drawn for each element from `[lower, upper)`."""
    return jnp.where(x >= 0, x, x * jax.random.uniform(key, x.shape, x.dtype, lower, upper))


def gelu(x: Array, *, approximate: bool = False) -> Array:
    """`x Φ(x)`, with Φ from erf or, when `approximate`, from tanh."""
    require_floating("GeLU", x)
    return jax.nn.gelu(widen(x), approximate=approximate).astype(x.dtype)


def fast_gelu(x: Array) -> Array:
    """`x sigmoid(1.702 x)`."""
    return x * jax.nn.sigmoid(1.702 * x)


def hardtanh(x: Array, low: ArrayLike, high: ArrayLike) -> Array:
    return jnp.minimum(jnp.maximum(x, low), high).astype(x.dtype)


def hardsigmoid(x: Array) -> Array:
    """`x / 6 + 1 / 2` clipped to `[0, 1]`; the gradient is 0 at ±3."""
    return jnp.where(x <= -3, 0, jnp.where(x >= 3, 1, x / 6 + 0.5)).astype(x.dtype)


def hardswish(x: Array) -> Array:
    """`x hardsigmoid(x)`; at ±3 the gradient is the parabola's."""
    return jnp.where(x < -3, 0, jnp.where(x > 3, x, x * (x + 3) / 6)).astype(x.dtype)


def hardshrink(x: Array, threshold: ArrayLike = 0.5) -> Array:
    """Zero the elements with `|x| <= threshold`; their gradient is zero too."""
    # Testing for the inside of the band lets NaN through.
    return jnp.where(jnp.abs(x) <= threshold, 0, x)


def softshrink(x: Array, threshold: ArrayLike = 0.5) -> Array:
    """Move each element towards zero by `threshold`, stopping there."""
    return jnp.where(jnp.abs(x) <= threshold, 0, x - jnp.sign(x) * threshold)


def tanhshrink(x: Array) -> Array:
    return x - jnp.tanh(x)


def threshold(x: Array, limit: ArrayLike, value: ArrayLike) -> Array:
    """`x` where it exceeds `limit`, else `value`."""
    return jnp.where(x <= limit, jnp.asarray(value, x.dtype), x)


def softplus(x: Array, *, beta: float = 1, threshold: float = 20) -> Array:
    """`log(1 + exp(beta x)) / beta`, or `x` where `beta x` exceeds `threshold`."""
    require_floating("Softplus", x)
    return jnp.where(x * beta > threshold, x, jax.nn.softplus(x * beta) / beta)


def softmax(x: Array, *, axis: int | tuple[int, ...] = -1) -> Array:
    """Softmax along an axis; a tuple applies it along each of its axes in turn."""
    require_floating("Softmax", x)
    y = jnp.atleast_1d(widen(x))
    for one in axis if isinstance(axis, tuple) else (axis,):
        y = jax.nn.softmax(y, one)
    return y.astype(x.dtype).reshape(x.shape)


def softmin(x: Array, *, axis: int | tuple[int, ...] = -1) -> Array:
    return softmax(-x, axis=axis)


def log_softmax(x: Array, *, axis: int = -1) -> Array:
    require_floating("LogSoftmax", x)
    return jax.nn.log_softmax(jnp.atleast_1d(widen(x)), axis).astype(x.dtype).reshape(x.shape)


def gumbel_softmax(logits: Array, key: Array, tau: ArrayLike, *, hard: bool, axis: int) -> Array:
    """A relaxed categorical sample; `hard` rounds it to one-hot and keeps the relaxed gradient."""
    require_floating("gumbel_softmax", logits)
    wide = widen(logits)
    sample = jax.nn.softmax((wide + jax.random.gumbel(key, wide.shape, wide.dtype)) / tau, axis)
    if hard:
        chosen = jax.nn.one_hot(sample.argmax(axis), sample.shape[axis], dtype=sample.dtype, axis=axis)
        sample = chosen + (sample - lax.stop_gradient(sample))
    return sample.astype(logits.dtype)


def glu(x: Array, *, axis: int) -> Array:
    """`a sigmoid(b)` for the halves `a`, `b` of an axis."""
    first, second = _halves("GLU", x, axis)
    return first * jax.nn.sigmoid(second)


def swiglu(x: Array, *, axis: int) -> Array:
    """`silu(a) b` for the halves `a`, `b` of an axis."""
    first, second = _halves("swiglu", x, axis)
    return jax.nn.silu(first) * second


def _halves(op: str, x: Array, axis: int) -> list[Array]:
    if x.shape[axis] % 2:
        raise ValueError(f"For '{op}', axis {axis} must have an even size, but got shape {x.shape}.")
    return jnp.split(x, 2, axis)
