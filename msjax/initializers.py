"""Initial weights, drawn in NumPy: they are needed once, so compiling them would cost more than it saves."""

from __future__ import annotations

import math

import numpy as np
from numpy.random import Generator

Shape = tuple[int, ...]
_GAINS = {"linear": 1.0, "sigmoid": 1.0, "tanh": 5 / 3, "relu": math.sqrt(2)} | {
    f"conv{kind}{rank}d": 1.0 for kind in ("", "_transpose") for rank in (1, 2, 3)
}
_TRUNCATED_DEVIATION = 0.87962566103423978  # of a standard normal cut at two deviations


def fans(shape: Shape) -> tuple[int, int]:
    """Fan-in and fan-out of a weight of shape `(out, in, *kernel)`."""
    if len(shape) < 2:
        raise ValueError(f"Fan-in and fan-out need a shape of at least two dimensions, but got {tuple(shape)}.")
    field = math.prod(shape[2:])
    return shape[1] * field, shape[0] * field


def gain(nonlinearity: str, negative_slope: float | None = None) -> float:
    """The factor that keeps the variance of activations steady through `nonlinearity`."""
    if nonlinearity == "leaky_relu":
        return math.sqrt(2 / (1 + (0.01 if negative_slope is None else negative_slope) ** 2))
    if nonlinearity not in _GAINS:
        raise ValueError(f"'nonlinearity' must be one of {[*_GAINS, 'leaky_relu']}, but got {nonlinearity!r}.")
    return _GAINS[nonlinearity]


def uniform(rng: Generator, shape: Shape, bound: float) -> np.ndarray:
    """Uniform in `[-bound, bound)`."""
    values = rng.random(shape, np.float32)
    values *= 2 * bound
    values -= bound
    return values


def normal(rng: Generator, shape: Shape, sigma: float, mean: float = 0.0) -> np.ndarray:
    values = rng.standard_normal(shape, np.float32)
    values *= sigma
    values += mean
    return values


def truncated_normal(rng: Generator, shape: Shape, sigma: float, mean: float, low: float, high: float) -> np.ndarray:
    """A normal distribution restricted to `[low, high]`."""
    if sigma == 0:
        return np.full(shape, mean, np.float32)
    if min(mean - low, high - mean) < sigma:  # redrawing would take too many rounds
        from scipy.stats import truncnorm

        return truncnorm.rvs((low - mean) / sigma, (high - mean) / sigma, mean, sigma, shape, rng)
    values = normal(rng, shape, sigma, mean).reshape(-1)
    outside = np.flatnonzero((values < low) | (values > high))
    while outside.size:
        values[outside] = normal(rng, outside.shape, sigma, mean)
        outside = outside[(values[outside] < low) | (values[outside] > high)]
    return values.reshape(shape)


def with_variance(rng: Generator, shape: Shape, variance: float, distribution: str) -> np.ndarray:
    """Zero-mean values; `distribution` is "uniform", "truncated_normal" or "untruncated_normal"."""
    sigma = math.sqrt(variance)
    if distribution == "uniform":
        return uniform(rng, shape, math.sqrt(3) * sigma)
    if distribution == "truncated_normal":
        sigma /= _TRUNCATED_DEVIATION
        return truncated_normal(rng, shape, sigma, 0.0, -2 * sigma, 2 * sigma)
    return normal(rng, shape, sigma)


def orthogonal(rng: Generator, shape: Shape) -> np.ndarray:
    """Orthonormal rows or columns, whichever are fewer, of the weight seen as `(shape[0], rest)`."""
    rows, columns = shape[0], fans(shape)[0]
    q, r = np.linalg.qr(rng.standard_normal((max(rows, columns), min(rows, columns))))
    q *= np.sign(np.diag(r))
    return (q.T if rows < columns else q).reshape(shape)


def sparse(rng: Generator, shape: Shape, sparsity: float, sigma: float) -> np.ndarray:
    """Normal values, with that share of each column set to zero."""
    rows = shape[0]
    kept = rng.permuted(np.broadcast_to(np.arange(rows)[:, None], shape), axis=0) >= math.ceil(sparsity * rows)
    return normal(rng, shape, sigma) * kept


def dirac(shape: Shape, groups: int) -> np.ndarray:
    """A convolution kernel that passes its input channels through."""
    values = np.zeros(shape, np.float32)
    per_group = shape[0] // groups
    channels = np.arange(min(per_group, shape[1]))
    middle = np.ravel_multi_index([size // 2 for size in shape[2:]], shape[2:])
    centre = values.reshape(*shape[:2], -1)[:, :, middle]
    for group in range(groups):
        centre[group * per_group + channels, channels] = 1
    return values
