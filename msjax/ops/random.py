"""Random draws. Each kernel takes its key first; parameters broadcast against `shape`."""

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike, DTypeLike

Shape = tuple[int, ...]


def _broadcast(shape: Shape, *parameters: ArrayLike) -> Shape:
    return jnp.broadcast_shapes(shape, *map(jnp.shape, parameters))


def _working(dtype: DTypeLike) -> jnp.dtype:
    # Half-precision draws have too few distinct values to reach the tails.
    return jnp.dtype(jnp.float64 if dtype == jnp.float64 else jnp.float32)


def uniform(key: Array, low: ArrayLike, high: ArrayLike, *, shape: Shape, dtype: DTypeLike) -> Array:
    """Uniform in `[low, high)`."""
    return jax.random.uniform(key, _broadcast(shape, low, high), dtype, low, high)


def normal(key: Array, mean: ArrayLike, std: ArrayLike, *, shape: Shape, dtype: DTypeLike) -> Array:
    """Normal with this mean and standard deviation."""
    return (jax.random.normal(key, _broadcast(shape, mean, std), _working(dtype)) * std + mean).astype(dtype)


def truncated_normal(
    key: Array, mean: ArrayLike, std: ArrayLike, low: ArrayLike, high: ArrayLike, *, shape: Shape, dtype: DTypeLike
) -> Array:
    """Normal, restricted to `[low, high]`."""
    low, high = jnp.subtract(low, mean) / std, jnp.subtract(high, mean) / std
    return (jax.random.truncated_normal(key, low, high, shape, _working(dtype)) * std + mean).astype(dtype)


def laplace(key: Array, mean: ArrayLike, scale: ArrayLike, *, shape: Shape, dtype: DTypeLike) -> Array:
    """Laplace with this mean and scale."""
    return (jax.random.laplace(key, _broadcast(shape, mean, scale), _working(dtype)) * scale + mean).astype(dtype)


def cauchy(key: Array, median: ArrayLike, scale: ArrayLike, *, shape: Shape, dtype: DTypeLike) -> Array:
    """Cauchy with this median and scale."""
    return (jax.random.cauchy(key, shape, _working(dtype)) * scale + median).astype(dtype)


def exponential(key: Array, rate: ArrayLike, *, shape: Shape, dtype: DTypeLike) -> Array:
    """Exponential with mean `1 / rate`."""
    return (jax.random.exponential(key, shape, _working(dtype)) / rate).astype(dtype)


def gamma(key: Array, alpha: ArrayLike, scale: ArrayLike, *, shape: Shape, dtype: DTypeLike) -> Array:
    """Gamma with mean `alpha * scale`."""
    return (jax.random.gamma(key, alpha, _broadcast(shape, alpha, scale), _working(dtype)) * scale).astype(dtype)


def poisson(key: Array, rate: ArrayLike, *, shape: Shape, dtype: DTypeLike) -> Array:
    """Poisson with mean `rate`."""
    # JAX implements this sampler for threefry keys only.
    key = jax.random.wrap_key_data(jax.random.bits(key, (2,), jnp.uint32), impl="threefry2x32")
    return jax.random.poisson(key, rate, _broadcast(shape, rate)).astype(dtype)


def bernoulli(key: Array, p: ArrayLike, *, shape: Shape, dtype: DTypeLike) -> Array:
    """1 with probability `p`, else 0."""
    return (jax.random.uniform(key, _broadcast(shape, p), jnp.float32) < p).astype(dtype)


def randint(key: Array, low: ArrayLike, high: ArrayLike, *, shape: Shape, dtype: DTypeLike) -> Array:
    """Whole numbers in `[low, high)`."""
    return jax.random.randint(key, _broadcast(shape, low, high), low, high).astype(dtype)


def permutation(key: Array, *, size: int, dtype: DTypeLike) -> Array:
    """The numbers below `size` in random order."""
    return jax.random.permutation(key, size).astype(dtype)


def is_distribution(logits: Array) -> Array:
    """Whether `categorical` can draw from each row: none is NaN or +inf, and not all are -inf."""
    return (logits < jnp.inf).all(-1) & (logits > -jnp.inf).any(-1)


def categorical(key: Array, logits: Array, *, count: int, replace: bool, dtype: DTypeLike) -> Array:
    """`count` classes for each row of unnormalised log-probabilities."""
    logits = logits.astype(_working(logits.dtype))
    if not replace:
        return jax.lax.top_k(logits + jax.random.gumbel(key, logits.shape, logits.dtype), count)[1].astype(dtype)
    # Inverting the distribution function needs `count` draws a row, where Gumbel noise needs `count` times the classes.
    ends = jnp.cumsum(jax.nn.softmax(logits), -1)
    draws = (1 - jax.random.uniform(key, (*logits.shape[:-1], count), logits.dtype)) * ends[..., -1:]
    return jnp.vectorize(jnp.searchsorted, signature="(n),(m)->(m)")(ends, draws).astype(dtype)


def choice_with_mask(key: Array, mask: Array, *, count: int) -> tuple[Array, Array]:
    """The coordinates of `count` random true elements, padded with zeros, and which rows are real."""
    scores = jnp.where(mask.ravel(), jax.random.uniform(key, (mask.size,), jnp.float32), -1)
    best, chosen = jax.lax.top_k(jnp.pad(scores, (0, max(count - mask.size, 0)), constant_values=-1), count)
    coordinates = jnp.stack(jnp.unravel_index(jnp.where(best >= 0, chosen, 0), mask.shape), -1)
    return coordinates.astype(jnp.int32), best >= 0
