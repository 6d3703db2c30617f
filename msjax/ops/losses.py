"""Losses that compare elements or vectors. Each sums in at least float32 and returns its input's dtype.

`reduction` is "mean", "sum" or "none".
"""

import math

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.scipy.special import xlogy
from jax.typing import ArrayLike

from msjax.ops._floats import require_floating, widen
from msjax.ops._ranges import nan_where
from msjax.ops.norms import vector_norm


def reduce(losses: Array, like: Array, reduction: str) -> Array:
    """Apply `reduction` and cast to the dtype of `like`."""
    if reduction not in ("mean", "sum", "none"):
        raise ValueError(f"The 'reduction' of a loss must be 'mean', 'sum' or 'none', but got {reduction!r}.")
    if reduction != "none":
        losses = losses.mean() if reduction == "mean" else losses.sum()
    return losses.astype(like.dtype)


def weighted_loss(losses: Array, weights: ArrayLike = 1.0, *, reduction: str) -> Array:
    return reduce(widen(losses) * weights, losses, reduction)


def mse_loss(x: Array, target: Array, *, reduction: str) -> Array:
    return reduce(jnp.square(widen(x) - widen(target)), x, reduction)


def rmse_loss(x: Array, target: Array) -> Array:
    return jnp.sqrt(mse_loss(widen(x), target, reduction="mean")).astype(x.dtype)


def l1_loss(x: Array, target: Array, *, reduction: str) -> Array:
    """`|x - target|`, whose gradient is 0 where they are equal."""
    error = widen(x) - widen(target)
    return reduce(error * jnp.sign(error), x, reduction)


def l2_loss(x: Array) -> Array:
    """`sum(x²) / 2`."""
    return reduce(jnp.square(widen(x)) / 2, x, "sum")


def huber_loss(x: Array, target: Array, *, delta: float, reduction: str) -> Array:
    """`e² / 2` for an error `e` below `delta`, else `delta (e - delta / 2)`."""
    error = jnp.abs(widen(x) - widen(target))
    return reduce(jnp.where(error < delta, 0.5 * jnp.square(error), delta * (error - 0.5 * delta)), x, reduction)


def smooth_l1_loss(x: Array, target: Array, *, beta: float, reduction: str) -> Array:
    """`huber_loss / beta`, which at `beta = 0` is `l1_loss`."""
    if beta == 0:
        return l1_loss(x, target, reduction=reduction)
    return (huber_loss(widen(x), target, delta=beta, reduction=reduction) / beta).astype(x.dtype)


def binary_cross_entropy(x: Array, target: Array, weight: Array | None = None, *, reduction: str) -> Array:
    """Cross entropy of probabilities. A floor of 1e-12 keeps it finite at 0 and 1; outside them it is NaN."""
    require_floating("BinaryCrossEntropy", x)
    _require_same_shape("BinaryCrossEntropy", x, target)
    losses = nan_where((x < 0) | (x > 1), _binary_cross_entropy(widen(x), target.astype(widen(x).dtype)))
    return reduce(losses if weight is None else losses * weight, x, reduction)


@jax.custom_jvp
def _binary_cross_entropy(p: Array, t: Array) -> Array:
    return -(t * _bounded_log(p) + (1 - t) * _bounded_log(1 - p))


_binary_cross_entropy.defjvps(
    lambda dp, _, p, t: dp * (p - t) / jnp.maximum(p * (1 - p), 1e-12),
    lambda dt, _, p, t: dt * (_bounded_log(1 - p) - _bounded_log(p)),
)


def _bounded_log(p: Array) -> Array:
    return jnp.log(jnp.maximum(p, 1e-12))


def sigmoid_cross_entropy(
    logits: Array, target: Array, weight: Array | None = None, positive_weight: Array | None = None, *, reduction: str
) -> Array:
    """Binary cross entropy of `sigmoid(logits)`; `positive_weight` scales the term of the positive class."""
    require_floating("BCEWithLogitsLoss", logits)
    x = widen(logits)
    t = target.astype(x.dtype)
    factor = 1 if positive_weight is None else 1 + (positive_weight - 1) * t
    losses = (1 - t) * x + factor * jax.nn.softplus(-x)
    if losses.shape != logits.shape:
        raise ValueError(f"For 'BCEWithLogitsLoss', a target of {target.shape} does not fit logits of {logits.shape}.")
    widest = logits.astype(jnp.result_type(logits, target))
    return reduce(losses if weight is None else losses * weight, widest, reduction)


def kl_div(log_probs: Array, target: Array, *, reduction: str, log_target: bool = False) -> Array:
    """`target (log target - log_probs)`; "batchmean" divides the sum by the batch size."""
    x, t = widen(log_probs), widen(target)
    if log_target:
        losses = jnp.exp(t) * (t - x)
    else:
        impossible = t <= 0
        losses = jnp.where(impossible, 0, t * (jnp.log(jnp.where(impossible, 1, t)) - x))
    if reduction == "batchmean":
        return reduce(losses / (len(losses) if losses.ndim else 1), log_probs, "sum")
    return reduce(losses, log_probs, reduction)


def poisson_nll_loss(x: Array, target: Array, *, log_input: bool, full: bool, epsilon: float, reduction: str) -> Array:
    """The Poisson negative log likelihood; `full` adds Stirling's approximation of `log(target!)`."""
    rate = widen(x)
    t = target.astype(rate.dtype)
    losses = jnp.exp(rate) - t * rate if log_input else rate - t * jnp.log(rate + epsilon)
    if full:
        count = jnp.maximum(t, 1)
        losses += jnp.where(t > 1, xlogy(count + 0.5, count) - count + 0.5 * math.log(2 * math.pi), 0)
    return reduce(losses, x, reduction)


def gaussian_nll_loss(x: Array, target: Array, variance: Array, *, full: bool, epsilon: float, reduction: str) -> Array:
    """The Gaussian negative log likelihood; `variance` may lack the last axis, and `full` adds the constant."""
    if variance.shape != x.shape and variance.shape == x.shape[:-1]:
        variance = variance[..., None]
    variance = jnp.maximum(widen(variance), epsilon)
    constant = math.log(2 * math.pi) if full else 0
    return reduce(0.5 * (jnp.log(variance) + jnp.square(widen(x) - target) / variance + constant), x, reduction)


def soft_margin_loss(x: Array, target: Array, *, reduction: str) -> Array:
    """`log(1 + exp(-target x))`."""
    _require_same_shape("SoftMarginLoss", x, target)
    return reduce(jax.nn.softplus(-widen(x) * widen(target)), x, reduction)


def multilabel_soft_margin_loss(x: Array, target: Array, weight: Array | None = None, *, reduction: str) -> Array:
    """`sigmoid_cross_entropy` averaged over the last axis."""
    return reduce(sigmoid_cross_entropy(widen(x), target, weight, reduction="none").mean(-1), x, reduction)


def hinge_embedding_loss(x: Array, target: Array, *, margin: float, reduction: str) -> Array:
    """`x` where the target is positive, `max(margin - x, 0)` where it is negative."""
    _require_same_shape("HingeEmbeddingLoss", x, target)
    wide = widen(x)
    return reduce(jnp.where(target > 0, wide, jnp.where(target < 0, _hinge(margin - wide), 0)), x, reduction)


def margin_ranking_loss(x1: Array, x2: Array, target: Array, *, margin: float, reduction: str) -> Array:
    """`max(margin - target (x1 - x2), 0)`."""
    return reduce(_hinge(margin - widen(target) * (widen(x1) - widen(x2))), x1, reduction)


def cosine_embedding_loss(x1: Array, x2: Array, target: Array, *, margin: float, reduction: str) -> Array:
    """`1 - cos` where the target is 1, `max(cos - margin, 0)` where it is -1."""
    _require_same_shape("CosineEmbeddingLoss", x1, x2)
    a, b, axis = widen(x1), widen(x2), min(x1.ndim - 1, 1)
    cosine = (a * b).sum(axis) * lax.rsqrt(((a * a).sum(axis) + 1e-12) * ((b * b).sum(axis) + 1e-12))
    if target.shape != cosine.shape and target.size != 1:
        raise ValueError(f"For 'CosineEmbeddingLoss', the target must have shape {cosine.shape}, not {target.shape}.")
    losses = jnp.where(target == 1, 1 - cosine, jnp.where(target == -1, jnp.maximum(cosine - margin, 0), 0))
    return reduce(losses, x1, reduction)


def triplet_margin_loss(
    anchor: Array,
    positive: Array,
    negative: Array,
    margin: ArrayLike,
    *,
    power: float,
    epsilon: float,
    swap: bool,
    reduction: str,
) -> Array:
    """`triplet_hinge` of `power`-norm distances along axis 1."""

    def distance(a: Array, b: Array) -> Array:
        difference = widen(a) - widen(b) + epsilon
        return vector_norm(difference, order=power, axis=min(difference.ndim - 1, 1))

    swapped = distance(positive, negative) if swap else None
    loss = triplet_hinge(distance(anchor, positive), distance(anchor, negative), swapped, margin, reduction=reduction)
    return loss.astype(anchor.dtype)


def triplet_hinge(near: Array, far: Array, swapped: Array | None, margin: ArrayLike, *, reduction: str) -> Array:
    """`max(near - far + margin, 0)`, where `far` is lowered to `swapped` if that is given."""
    far = far if swapped is None else jnp.minimum(far, swapped)
    return reduce(_hinge(widen(near) - far + jnp.reshape(margin, ())), near, reduction)


def dice_loss(x: Array, target: Array, *, smooth: float) -> Array:
    """`1 - 2 Σ x t / (Σ x² + Σ t² + smooth)`."""
    _require_same_shape("DiceLoss", x, target)
    p, t = widen(x), widen(target)
    return (1 - 2 * (p * t).sum() / ((p * p).sum() + (t * t).sum() + smooth)).astype(x.dtype)


def multiclass_dice_loss(x: Array, target: Array, weights: Array | None, *, ignored: int | None) -> Array:
    """The mean of `dice_loss` over axis 1, in which class `ignored` counts as zero; `weights` has a row per class."""
    _require_same_shape("MultiClassDiceLoss", x, target)
    losses = jax.vmap(lambda p, t: dice_loss(p, t, smooth=1e-5), 1)(x, target)
    if ignored is not None:
        losses = jnp.where(jnp.arange(len(losses)) == ignored, 0, losses)
    return losses.mean() if weights is None else (losses[:, None] * weights).mean(0)


def _hinge(x: Array) -> Array:
    """`max(x, 0)` with the gradient of a clamp: 1 at the bound."""
    return jnp.where(x < 0, 0, x)


def _require_same_shape(op: str, x: Array, target: Array) -> None:
    if x.shape != target.shape:
        raise ValueError(f"For '{op}', both inputs must have one shape, but got {x.shape} and {target.shape}.")
