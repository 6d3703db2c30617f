"""Losses over class scores. Each sums in at least float32 and returns its input's dtype.

A class number out of range is an IndexError if its value is known, and makes its loss and gradient NaN if it is traced.
A caller that deals with such numbers itself passes `checked=True`.
"""

import jax
import jax.numpy as jnp
from jax import Array, lax

from msjax.ops._floats import require_floating, require_integer, widen
from msjax.ops._ranges import nan_where, outside
from msjax.ops.dense import along
from msjax.ops.losses import reduce


def softmax_cross_entropy(
    logits: Array, labels: Array, *, sparse: bool, reduction: str, checked: bool = False
) -> Array:
    """Cross entropy over the last axis, against distributions or, if `sparse`, class numbers.

    As in MindSpore the gradient is `softmax - labels` whatever the labels sum to, and labels get none. With
    `checked`, a class number out of range stands for a row of zeros.
    """
    op = "SoftmaxCrossEntropyWithLogits"
    require_floating(op, logits)
    x = widen(logits)
    if labels.shape != (logits.shape[:-1] if sparse else logits.shape):
        raise ValueError(f"For '{op}' with sparse={sparse}, labels {labels.shape} do not fit logits {logits.shape}.")
    if sparse:
        require_integer(op, "labels", labels)
        hot = jax.nn.one_hot(labels, x.shape[-1], dtype=x.dtype)
        labels = hot if checked else jnp.where(outside(op, "labels", labels, 0, x.shape[-1])[..., None], jnp.nan, hot)
    return reduce(_softmax_cross_entropy(x, labels.astype(x.dtype)), logits, reduction)


@jax.custom_jvp
def _softmax_cross_entropy(logits: Array, labels: Array) -> Array:
    # A masked logit of -inf must not turn its zero label into NaN.
    return -jnp.where(labels == 0, 0, labels * jax.nn.log_softmax(logits)).sum(-1)


@_softmax_cross_entropy.defjvp
def _softmax_cross_entropy_jvp(primals: tuple[Array, Array], tangents: tuple[Array, Array]) -> tuple[Array, Array]:
    return _softmax_cross_entropy(*primals), (softmax_cross_entropy_gradient(*primals) * tangents[0]).sum(-1)


def softmax_cross_entropy_gradient(logits: Array, labels: Array, *, mean: bool = False) -> Array:
    """`softmax(logits) - labels`, over the number of rows if `mean`; labels with one axis fewer are class numbers."""
    if labels.ndim < logits.ndim:
        labels = jax.nn.one_hot(labels, logits.shape[-1], dtype=logits.dtype)
    gradient = jax.nn.softmax(widen(logits)) - labels
    return (gradient * (logits.shape[-1] / logits.size) if mean else gradient).astype(logits.dtype)


def cross_entropy(
    logits: Array,
    target: Array,
    weight: Array | None = None,
    *,
    ignore_index: int | None = -100,
    smoothing: float = 0.0,
    reduction: str = "mean",
    checked: bool = False,
) -> Array:
    """Cross entropy over axis 1, against class numbers, or against probabilities with the shape of `logits`."""
    require_floating("CrossEntropyLoss", logits)
    axis = min(logits.ndim - 1, 1)
    log_probs = jax.nn.log_softmax(widen(logits), axis)
    if jnp.issubdtype(target.dtype, jnp.integer):
        return nll_loss(
            log_probs, target, weight,
            ignore_index=ignore_index, smoothing=smoothing, reduction=reduction, checked=checked,
        ).astype(logits.dtype)  # fmt: skip
    if target.shape != logits.shape:
        raise TypeError(
            f"For 'CrossEntropyLoss', class numbers must be integers and probabilities must have shape {logits.shape}, "
            f"but got {target.dtype} of shape {target.shape}."
        )
    terms = log_probs * (target.astype(log_probs.dtype) * (1 - smoothing) + smoothing / logits.shape[axis])
    if weight is not None:
        terms *= along(weight, axis, logits.ndim)
    return reduce(-terms.sum(axis), logits, reduction)


def nll_loss(
    log_probs: Array,
    target: Array,
    weight: Array | None = None,
    *,
    ignore_index: int | None = -100,
    smoothing: float = 0.0,
    reduction: str,
    checked: bool = False,
) -> Array:
    """`-weight[target] log_probs[target]` over axis 1; "mean" divides by the total weight of the targets that count."""
    require_integer("NLLLoss", "target", target)
    axis = min(log_probs.ndim - 1, 1)
    classes, shape = log_probs.shape[axis], log_probs.shape[:axis] + log_probs.shape[axis + 1 :]
    if target.shape not in (shape, (*shape[:axis], 1, *shape[axis:])):
        raise ValueError(f"For 'NLLLoss', the target must have shape {shape}, but got {target.shape}.")
    if weight is not None and weight.shape != (classes,):
        raise ValueError(f"For 'NLLLoss', the weight must have shape ({classes},), but got {weight.shape}.")
    x = widen(log_probs)
    if not checked:
        invalid = outside("NLLLoss", "target", target, -classes, classes, ignore_index)
        x = nan_where(jnp.expand_dims(invalid.reshape(shape), axis), x)
    target = target.reshape(shape).astype(jnp.int32)
    if weight is not None:
        x *= along(weight.astype(x.dtype), axis, x.ndim)
    # A select fuses with its neighbours in both passes, where a gather would need a scatter.
    chosen = lax.broadcasted_iota(jnp.int32, x.shape, axis) == jnp.expand_dims(target % classes, axis)
    losses = -jnp.where(chosen, x, 0).sum(axis)
    if not isinstance(smoothing, int | float) or smoothing:
        losses = (1 - smoothing) * losses - smoothing * x.mean(axis)
    if ignore_index is not None:
        losses = jnp.where(target == ignore_index, 0, losses)
    if reduction == "mean":
        return (losses.sum() / total_weight(target, weight, ignore_index=ignore_index)).astype(log_probs.dtype)
    return reduce(losses, log_probs, reduction)


def total_weight(target: Array, weight: Array | None, *, ignore_index: int | None) -> Array:
    """The sum of the class weights of the targets that are not ignored."""
    weights = jnp.ones(target.shape, jnp.float32) if weight is None else widen(weight)[target]
    return weights.sum() if ignore_index is None else jnp.where(target == ignore_index, 0, weights).sum()


def focal_loss(
    logits: Array, labels: Array, weight: Array | None, *, gamma: float, reduction: str, checked: bool = False
) -> Array:
    """`-(1 - p)^gamma log p`, averaged over positions; axis 1 of `labels` holds one class number or a distribution."""
    if logits.ndim < 2 or labels.ndim != logits.ndim or labels.shape[1] not in (1, logits.shape[1]):
        raise ValueError(f"For 'FocalLoss', labels of shape {labels.shape} do not fit logits of {logits.shape}.")
    log_probs = jax.nn.log_softmax(widen(logits).reshape(*logits.shape[:2], -1), 1)
    terms = -((1 - jnp.exp(log_probs)) ** gamma) * log_probs
    if weight is not None:
        terms *= weight[:, None]
    labels = labels.reshape(*labels.shape[:2], -1)
    if labels.shape[1] == 1:
        if not checked:
            terms = nan_where(outside("FocalLoss", "labels", labels, -logits.shape[1], logits.shape[1]), terms)
        return reduce(
            jnp.take_along_axis(terms, labels.astype(jnp.int32), 1, mode="clip")[:, 0].mean(1), logits, reduction
        )
    return reduce((terms * labels).mean(-1), logits, reduction)


def multi_margin_loss(
    x: Array, target: Array, weight: Array | None = None, *, power: int, margin: float, reduction: str
) -> Array:
    """The mean over classes of `max(margin - x[target] + x, 0)^power`, with the target's own term zero."""
    require_integer("MultiMarginLoss", "target", target)
    scores, target = widen(x), target.reshape(x.shape[:-1])
    is_target = jax.nn.one_hot(target, x.shape[-1], dtype=bool)
    violations = jax.nn.relu(margin - jnp.where(is_target, scores, 0).sum(-1, keepdims=True) + scores)
    invalid = outside("MultiMarginLoss", "target", target, 0, x.shape[-1])
    losses = nan_where(invalid, jnp.where(is_target, 0, violations**power).mean(-1))
    return reduce(losses if weight is None else losses * weight[target], x, reduction)


def multilabel_margin_loss(x: Array, target: Array, *, reduction: str) -> tuple[Array, Array]:
    """A hinge for each pair of a listed and an unlisted class; a row of `target` lists classes up to its first -1.

    Also returns which classes are listed.
    """
    if x.shape != target.shape:
        raise ValueError(f"For 'MultilabelMarginLoss', shapes must agree, but got {x.shape} and {target.shape}.")
    scores, classes = widen(x), x.shape[-1]
    listed = jnp.cumsum(target < 0, -1) == 0
    is_target = (jax.nn.one_hot(target, classes, dtype=bool) & listed[..., None]).any(-2)
    violations = jax.nn.relu(1 - jnp.take_along_axis(scores, target.clip(0), -1)[..., None] + scores[..., None, :])
    losses = jnp.where(listed[..., None] & ~is_target[..., None, :], violations, 0).sum((-2, -1)) / classes
    invalid = outside("MultilabelMarginLoss", "target", jnp.where(listed, target, 0), 0, classes).any(-1)
    return reduce(nan_where(invalid, losses), x, reduction), is_target.astype(jnp.int32)


def sampled_softmax_loss(
    weights: Array,
    biases: Array,
    labels: Array,
    x: Array,
    sampled: Array,
    true_count: Array,
    sampled_count: Array,
    *,
    reduction: str,
) -> Array:
    """Softmax cross entropy over a row's true classes and the `sampled` ones, corrected by their expected counts."""
    labels, sampled = labels.reshape(len(x), -1).astype(jnp.int32), sampled.astype(jnp.int32)
    true_logits = (x[:, None] * weights[labels]).sum(-1) + biases[labels] - jnp.log(true_count).reshape(labels.shape)
    sampled_logits = x @ weights[sampled].T + biases[sampled] - jnp.log(sampled_count)
    log_probs = jax.nn.log_softmax(widen(jnp.concatenate([true_logits, sampled_logits], 1)))
    invalid = outside("SampledSoftmaxLoss", "labels", labels, -len(weights), len(weights)).any(1)
    invalid |= outside("SampledSoftmaxLoss", "sampled", sampled, -len(weights), len(weights)).any()
    return reduce(nan_where(invalid, -log_probs[:, : labels.shape[1]].mean(1)), x, reduction)


def in_top_k(scores: Array, target: Array, *, k: int) -> Array:
    """Whether fewer than `k` classes score above the target; false for a target out of range or not finite."""
    own = jnp.take_along_axis(scores, target[:, None], 1, mode="clip")
    return ((scores > own).sum(1) < k) & jnp.isfinite(own[:, 0]) & (target >= 0) & (target < scores.shape[1])
