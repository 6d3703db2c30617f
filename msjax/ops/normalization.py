"""Normalization. Statistics of half-precision inputs are taken in float32, and results keep the input's dtype."""

import functools
import math
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from msjax.ops._floats import require_floating, widen
from msjax.ops.dense import along
from msjax.ops.norms import vector_norm

Axes = int | tuple[int, ...] | None


def moments(x: Array, *, axis: Axes, keepdims: bool = False) -> tuple[Array, Array]:
    """The mean and the biased variance, in at least float32."""
    wide = widen(x)
    mean = wide.mean(axis, keepdims=True)
    variance = jnp.square(wide - mean).mean(axis, keepdims=keepdims)
    return mean.reshape(variance.shape), variance


@functools.partial(jax.custom_jvp, nondiff_argnums=(3, 4))
def _standardize(x: Array, gamma: Array, beta: Array, axes: tuple[int, ...], epsilon: float) -> tuple[Array, ...]:
    """`x` with deviation `gamma` and mean `beta` over `axes`, then its own mean and variance, which keep those axes."""
    mean, variance = moments(x, axis=axes, keepdims=True)
    return (x - mean) * (lax.rsqrt(variance + epsilon) * gamma) + beta, mean, variance


@_standardize.defjvp
def _standardize_jvp(axes: tuple[int, ...], epsilon: float, primals: Any, tangents: Any) -> Any:
    # Arranged so that the backward pass keeps only `x`, and takes two sums over it where JAX's own would take four.
    (x, gamma, _), (dx, dgamma, dbeta) = primals, tangents
    results = _, mean, variance = _standardize(*primals, axes, epsilon)
    inverse, dmean = lax.rsqrt(variance + epsilon), dx.mean(axes, keepdims=True)
    covariance = (x * dx).mean(axes, keepdims=True) - mean * dmean
    scale = inverse * gamma
    dscale = inverse * (dgamma - scale * inverse * covariance)
    return results, (dx * scale + x * dscale + (dbeta - dmean * scale - mean * dscale), dmean, 2 * covariance)


def batch_norm(
    x: Array,
    gamma: Array | None,
    beta: Array | None,
    mean: Array | None,
    variance: Array | None,
    momentum: ArrayLike = 0.1,
    *,
    training: bool,
    epsilon: float,
    axis: int = 1,
) -> Array | tuple[Array, Array, Array]:
    """Normalize each channel of `axis` by `mean` and `variance`, or by the batch's own statistics when `training`.

    Training with `mean` and `variance` returns `(y, new mean, new variance)`, where
    `new = (1 - momentum) old + momentum batch` and the batch's variance is the unbiased one. Otherwise it returns `y`.
    """
    _check_channels("BatchNorm", x, axis, gamma, beta, mean, variance)
    if not training:
        if mean is None or variance is None:
            raise ValueError("For 'BatchNorm', inference needs a running mean and variance, but got None.")
        return _normalize_channels(x, mean, variance, gamma, beta, epsilon, axis)
    wide, others = widen(x), tuple(i for i in range(x.ndim) if i != axis % x.ndim)
    scale, shift = (
        jnp.asarray(default, wide.dtype) if given is None else along(given.astype(wide.dtype), axis, x.ndim)
        for given, default in ((gamma, 1), (beta, 0))
    )
    y, batch_mean, batch_variance = _standardize(wide, scale, shift, others, epsilon)
    y, batch_mean, batch_variance = y.astype(x.dtype), batch_mean.ravel(), batch_variance.ravel()
    if mean is None or variance is None:
        return y
    count = x.size // x.shape[axis]
    unbiased = batch_variance * (count / max(count - 1, 1))
    return y, moving_average(mean, batch_mean, momentum), moving_average(variance, unbiased, momentum)


def channel_summary(x: Array) -> Array:
    """Rows of the mean, the variance and the number of elements of each channel of `(N, C, ...)`."""
    mean, variance = moments(x, axis=(0, *range(2, x.ndim)))
    return jnp.stack([mean, variance, jnp.full_like(mean, x.size // x.shape[1])])


def pooled_moments(summaries: Array) -> tuple[Array, Array, Array]:
    """The mean and the biased and unbiased variance of several batches, from the `channel_summary` of each."""
    means, variances, counts = jnp.unstack(summaries, axis=1)
    count = counts.sum(0)
    mean = (counts * means).sum(0) / count
    squares = (counts * (variances + jnp.square(means - mean))).sum(0)
    return mean, squares / count, squares / jnp.maximum(count - 1, 1)


def pooled_statistics(means: Array, inverses: Array, counts: Array, *, epsilon: float) -> tuple[Array, Array, Array]:
    """From each batch's mean and `1 / sqrt(variance + epsilon)`, those of all together, and their unbiased variance."""
    rows = jnp.broadcast_arrays(widen(means), widen(inverses) ** -2 - epsilon, counts.reshape(-1, 1))
    mean, variance, unbiased = pooled_moments(jnp.stack(rows, 1, dtype=rows[0].dtype))
    return mean.astype(means.dtype), lax.rsqrt(variance + epsilon).astype(means.dtype), unbiased


def moving_average(old: Array, value: Array, momentum: ArrayLike) -> Array:
    """`(1 - momentum) old + momentum value`, without a gradient."""
    return lax.stop_gradient((widen(old) * (1 - momentum) + value * momentum).astype(old.dtype))


def instance_norm(
    x: Array, gamma: Array, beta: Array, mean: Array, variance: Array, *, momentum: float, epsilon: float
) -> tuple[Array, Array, Array]:
    """Normalize each channel of each sample; also moves `mean` and `variance` towards the samples' average."""
    y = group_norm(x, gamma, beta, groups=x.shape[1], epsilon=epsilon)
    means, variances = moments(x, axis=tuple(range(2, x.ndim)))
    count = math.prod(x.shape[2:])
    unbiased = variances.mean(0) * (count / max(count - 1, 1))
    return y, moving_average(mean, means.mean(0), momentum), moving_average(variance, unbiased, momentum)


def layer_norm(
    x: Array, gamma: Array | None = None, beta: Array | None = None, *, begin_axis: int = -1, epsilon: float
) -> Array:
    """Normalize over the axes from `begin_axis` on; `gamma` and `beta` have the shape of some last axes of `x`."""
    require_floating("LayerNorm", x)
    if not -x.ndim <= begin_axis < x.ndim:
        raise ValueError(f"For 'LayerNorm', the first normalized axis is {begin_axis}, but the shape is {x.shape}.")
    for parameter in (gamma, beta):
        if parameter is not None and parameter.shape != x.shape[-parameter.ndim :]:
            raise ValueError(f"For 'LayerNorm', the input's shape must end in {parameter.shape}, but got {x.shape}.")
    wide, axes = widen(x), tuple(range(begin_axis % x.ndim, x.ndim))
    y, *_ = _standardize(wide, jnp.ones((), wide.dtype), jnp.zeros((), wide.dtype), axes, epsilon)
    return _affine(y, gamma, beta).astype(x.dtype)


def add_layer_norm(
    x1: Array, x2: Array, gamma: Array, beta: Array, *, epsilon: float
) -> tuple[Array, Array, Array, Array]:
    """`layer_norm(x1 + x2)` over the axes of `gamma`, then the mean, the inverse deviation and the sum."""
    total = x1 + x2
    mean, variance = moments(total, axis=tuple(range(-gamma.ndim, 0)), keepdims=True)
    y = layer_norm(total, gamma, beta, begin_axis=-gamma.ndim, epsilon=epsilon)
    return y, mean, lax.rsqrt(variance + epsilon), total


def group_norm(x: Array, gamma: Array | None, beta: Array | None, *, groups: int, epsilon: float) -> Array:
    """Normalize each sample of `(N, C, ...)` over `groups` groups of adjacent channels."""
    _check_channels("GroupNorm", x, 1, gamma, beta)
    if x.shape[1] % groups:
        raise ValueError(f"For 'GroupNorm', {groups} groups must divide the channels, but got shape {x.shape}.")
    grouped = widen(x).reshape(x.shape[0], groups, math.prod(x.shape[1:]) // groups)
    y = layer_norm(grouped, epsilon=epsilon).reshape(x.shape)
    return _affine(y, *(None if p is None else along(p, 1, x.ndim) for p in (gamma, beta))).astype(x.dtype)


def rms_norm(x: Array, gamma: Array, *, epsilon: float) -> tuple[Array, Array]:
    """`gamma x / rms(x)` over the last axes, those of `gamma`; also `1 / rms(x)`."""
    wide = widen(x)
    inverse = lax.rsqrt(jnp.square(wide).mean(range(-gamma.ndim, 0), keepdims=True) + epsilon)
    return _affine(wide * inverse, gamma, None).astype(x.dtype), inverse


def l2_normalize(x: Array, *, axis: Axes, epsilon: float) -> Array:
    """`x / sqrt(max(sum(x²), epsilon))`."""
    wide = widen(x)
    return (wide * lax.rsqrt(jnp.maximum(jnp.square(wide).sum(axis, keepdims=True), epsilon))).astype(x.dtype)


def lp_normalize(x: Array, *, power: float, axis: Axes, epsilon: float) -> Array:
    """`x / max(‖x‖, epsilon)` in the `power`-norm."""
    norms = vector_norm(widen(x), order=power, axis=axis, keepdims=True)
    return (widen(x) / jnp.maximum(norms, epsilon)).astype(x.dtype)


def clip_norms(x: Array, max_norm: ArrayLike, *, axis: Axes) -> Array:
    """Scale down to a Euclidean norm over `axis` of at most `max_norm`."""
    norms = vector_norm(widen(x), order=2, axis=axis, keepdims=True)
    return (x * (max_norm / jnp.maximum(norms, max_norm))).astype(x.dtype)


def local_response_norm(x: Array, *, radius: int, bias: float, alpha: float, beta: float) -> Array:
    """`x / (bias + alpha Σ x²)^beta`, summing over the channels within `radius`."""
    wide = widen(x)
    window, pads = [1] * x.ndim, [(0, 0)] * x.ndim
    window[1], pads[1] = 2 * radius + 1, (radius, radius)
    sums = lax.reduce_window(jnp.square(wide), 0.0, lax.add, window, (1,) * x.ndim, pads)
    return (wide * (bias + alpha * sums) ** -beta).astype(x.dtype)


def _check_channels(op: str, x: Array, axis: int, *vectors: Array | None) -> None:
    require_floating(op, x)
    if x.ndim < 2:
        raise ValueError(f"For '{op}', the input must have at least 2 dimensions, but got shape {x.shape}.")
    for vector in vectors:
        if vector is not None and vector.shape != (x.shape[axis],):
            raise ValueError(f"For '{op}', the input must have {vector.size} channels, but got shape {x.shape}.")


def _affine(y: Array, gamma: Array | None, beta: Array | None) -> Array:
    y = y if gamma is None else y * gamma.astype(y.dtype)
    return y if beta is None else y + beta.astype(y.dtype)


def _normalize_channels(
    x: Array, mean: Array, variance: Array, gamma: Array | None, beta: Array | None, epsilon: float, axis: int
) -> Array:
    wide = widen(x)
    scale = _affine(lax.rsqrt(variance.astype(wide.dtype) + epsilon), gamma, None)
    centred = wide - along(mean.astype(wide.dtype), axis, x.ndim)
    shift = None if beta is None else along(beta, axis, x.ndim)
    return _affine(centred, along(scale, axis, x.ndim), shift).astype(x.dtype)
