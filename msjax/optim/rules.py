"""First-order update rules, for one tensor each.

A rule is `rule(w, g, *slots, lr=..., **hyperparameters) -> (update, *slots)`, and the new weight is `w + update`.
Hyperparameters may be traced, so Python branches only on the boolean flags. A rule that names `step` gets the step
count from 1, and one that names `weight_decay` applies the decay itself instead of finding it in `g`.
"""

from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
from jax import Array

Updated = tuple[Array, ...]
Rule = Callable[..., Updated]
Scalar = Array | float


def _blend(average: Array, value: Array, decay: Scalar) -> Array:
    return decay * average + (1 - decay) * value


def _norm(x: Array) -> Array:
    return jnp.sqrt(jnp.sum(x * x))


def _rms(x: Array) -> Array:
    return jnp.sqrt(jnp.mean(x * x))


def _soft_threshold(x: Array, threshold: Scalar) -> Array:
    return jnp.sign(x) * jnp.maximum(jnp.abs(x) - threshold, 0)


def gradient_descent(w: Array, g: Array, *, lr: Scalar) -> Updated:
    """`w -= lr g`."""
    return (-lr * g,)


def momentum(w: Array, g: Array, velocity: Array, *, lr: Scalar, momentum: Scalar, nesterov: bool = False) -> Updated:
    """`v = momentum v + g`, `w -= lr v`; Nesterov's form steps along `g + momentum v`."""
    velocity = momentum * velocity + g
    return -lr * (g + momentum * velocity if nesterov else velocity), velocity


def keras_momentum(
    w: Array, g: Array, velocity: Array, *, lr: Scalar, momentum: Scalar, nesterov: bool = False
) -> Updated:
    """Momentum with the rate inside the velocity: `v = momentum v - lr g`, `w += v`."""
    velocity = momentum * velocity - lr * g
    return momentum * velocity - lr * g if nesterov else velocity, velocity


def sgd(
    w: Array, g: Array, velocity: Array, fresh: Array,
    *, lr: Scalar, momentum: Scalar, dampening: Scalar, nesterov: bool = False,
) -> Updated:  # fmt: skip
    """Momentum with dampening. `fresh` starts at one and marks the first step, which is not dampened."""
    moved = jnp.where(fresh > 0, g, momentum * velocity + (1 - dampening) * g)
    used = momentum != 0
    direction = jnp.where(used, g + momentum * moved if nesterov else moved, g)
    return -lr * direction, jnp.where(used, moved, velocity), jnp.where(used, 0, fresh)


def counted_sgd(
    w: Array, g: Array, velocity: Array,
    *, lr: Scalar, momentum: Scalar, dampening: Scalar, step: Array, nesterov: bool = False,
) -> Updated:  # fmt: skip
    """`sgd` that knows the first step from the step count."""
    return sgd(w, g, velocity, step == 1, lr=lr, momentum=momentum, dampening=dampening, nesterov=nesterov)[:2]


def adam(
    w: Array, g: Array, m: Array, v: Array, *peak: Array,
    lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, beta1_power: Scalar, beta2_power: Scalar,
    nesterov: bool = False,
) -> Updated:  # fmt: skip
    """`w -= lr √(1-β2ᵗ)/(1-β1ᵗ) m/(√v + eps)`: unlike optax's, `eps` meets the uncorrected `v`.

    A third slot turns on AMSGrad and holds the largest `v` so far.
    """
    m, v = _blend(m, g, beta1), _blend(v, g * g, beta2)
    peak = tuple(jnp.maximum(largest, v) for largest in peak)
    rate = lr * jnp.sqrt(1 - beta2_power) / (1 - beta1_power)
    direction = _blend(m, g, beta1) if nesterov else m
    return -rate * direction / (jnp.sqrt(peak[0] if peak else v) + eps), m, v, *peak


def corrected_adam(
    w: Array, g: Array, m: Array, v: Array, *peak: Array,
    lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, step: Array,
) -> Updated:  # fmt: skip
    """Adam as published, where `eps` meets the bias-corrected `v`."""
    eps = eps * jnp.sqrt(1 - beta2**step)
    return adam(w, g, m, v, *peak, lr=lr, beta1=beta1, beta2=beta2, eps=eps, beta1_power=beta1**step,
                beta2_power=beta2**step)  # fmt: skip


def adamw(w: Array, g: Array, *slots: Array, lr: Scalar, weight_decay: Scalar, step: Array, **adam: Any) -> Updated:
    """`corrected_adam` with decoupled weight decay."""
    update, *moments = corrected_adam(w, g, *slots, lr=lr, step=step, **adam)
    return update - lr * weight_decay * w, *moments


def adam_weight_decay(
    w: Array, g: Array, m: Array, v: Array,
    *, lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, weight_decay: Scalar,
) -> Updated:  # fmt: skip
    """BERT's Adam: decoupled weight decay and no bias correction."""
    m, v = _blend(m, g, beta1), _blend(v, g * g, beta2)
    return -lr * (m / (jnp.sqrt(v) + eps) + weight_decay * w), m, v


def adamax(
    w: Array, g: Array, m: Array, peak: Array,
    *, lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, beta1_power: Scalar, eps_in_peak: bool = False,
) -> Updated:  # fmt: skip
    """Adam under the infinity norm. With `eps_in_peak`, `eps` joins `|g|` instead of the divisor."""
    m = _blend(m, g, beta1)
    peak = jnp.maximum(beta2 * peak, jnp.abs(g) + eps if eps_in_peak else jnp.abs(g))
    return -lr / (1 - beta1_power) * m / (peak if eps_in_peak else peak + eps), m, peak


def nadam(
    w: Array, g: Array, m: Array, v: Array, mu_product: Array,
    *, lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, momentum_decay: Scalar, step: Array,
) -> Updated:  # fmt: skip
    """Adam with Nesterov momentum that warms up as `μₜ = β1 (1 - 0.96^(t momentum_decay) / 2)`."""
    mu, next_mu = (beta1 * (1 - 0.96 ** (t * momentum_decay) / 2) for t in (step, step + 1))
    m, v, mu_product = _blend(m, g, beta1), _blend(v, g * g, beta2), mu_product * mu
    direction = (1 - mu) / (1 - mu_product) * g + next_mu / (1 - mu_product * next_mu) * m
    return -lr * direction / (jnp.sqrt(v / (1 - beta2**step)) + eps), m, v, mu_product


def radam(
    w: Array, g: Array, m: Array, v: Array, *, lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, step: Array
) -> Updated:
    """Rectified Adam: plain momentum until the variance estimate spans more than five samples."""
    m, v = _blend(m, g, beta1), _blend(v, g * g, beta2)
    correction = 1 - beta2**step
    limit = 2 / (1 - beta2) - 1
    span = limit - 2 * step * beta2**step / correction
    rectifier = jnp.sqrt(correction * (span - 4) * (span - 2) * limit / ((limit - 4) * (limit - 2) * span))
    return -lr * m / (1 - beta1**step) * jnp.where(span > 5, rectifier / (jnp.sqrt(v) + eps), 1), m, v


def lamb(
    w: Array, g: Array, m: Array, v: Array,
    *, lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, weight_decay: Scalar, step: Array,
) -> Updated:  # fmt: skip
    """AdamW's direction, scaled by the trust ratio `‖w‖ / ‖direction‖`, which is capped at 10."""
    m, v = _blend(m, g, beta1), _blend(v, g * g, beta2)
    direction = m / (1 - beta1**step) / (jnp.sqrt(v / (1 - beta2**step)) + eps) + weight_decay * w
    size, reach = _norm(w), _norm(direction)
    trust = jnp.where((size > 0) & (reach > 0), jnp.minimum(size / reach, 10), 1)
    return -lr * trust * direction, m, v


def rmsprop(
    w: Array, g: Array, square: Array, velocity: Array, *mean: Array,
    lr: Scalar, decay: Scalar, momentum: Scalar, eps: Scalar,
) -> Updated:  # fmt: skip
    """RMSProp with `eps` inside the root and the rate inside the velocity. A third slot centres it."""
    square = _blend(square, g * g, decay)
    mean = tuple(_blend(average, g, decay) for average in mean)
    variance = square - mean[0] ** 2 if mean else square
    velocity = momentum * velocity + lr * g / jnp.sqrt(variance + eps)
    return -velocity, square, velocity, *mean


def rmsprop_eps_outside(
    w: Array, g: Array, square: Array, velocity: Array, *mean: Array,
    lr: Scalar, decay: Scalar, momentum: Scalar, eps: Scalar,
) -> Updated:  # fmt: skip
    """RMSProp with `eps` outside the root and the rate outside the velocity. A third slot centres it."""
    square = _blend(square, g * g, decay)
    mean = tuple(_blend(average, g, decay) for average in mean)
    moved = momentum * velocity + g / (jnp.sqrt(square - mean[0] ** 2 if mean else square) + eps)
    return -lr * moved, square, jnp.where(momentum > 0, moved, velocity), *mean


def adagrad(w: Array, g: Array, total: Array, *, lr: Scalar, eps: Scalar = 0.0, accumulate: bool = True) -> Updated:
    """`w -= lr g / (√Σg² + eps)`; optax puts `eps` inside the root."""
    total = total + g * g if accumulate else total
    # A sum that starts at zero and has seen no gradient would give 0 / 0.
    return jnp.where(g == 0, 0, -lr * g / (jnp.sqrt(total) + eps)), total


def decaying_adagrad(
    w: Array, g: Array, total: Array, *, lr: Scalar, eps: Scalar, lr_decay: Scalar, step: Array
) -> Updated:
    """`adagrad` at the rate `lr / (1 + (t - 1) lr_decay)`."""
    return adagrad(w, g, total, lr=lr / (1 + (step - 1) * lr_decay), eps=eps)


def adagrad_dual_averaging(
    w: Array, g: Array, total: Array, squares: Array, *, lr: Scalar, l1: Scalar, l2: Scalar, count: Scalar
) -> Updated:
    """Set `w` from the sums of all `count` gradients, under L1 and L2 penalties."""
    total, squares = total + g, squares + g * g
    return -lr * _soft_threshold(total, l1 * count) / (l2 * count * lr + jnp.sqrt(squares)) - w, total, squares


def adadelta(w: Array, g: Array, square: Array, travel: Array, *, lr: Scalar, rho: Scalar, eps: Scalar) -> Updated:
    """Scale `g` by the ratio of the recent update size to the recent gradient size."""
    square = _blend(square, g * g, rho)
    direction = g * jnp.sqrt(travel + eps) / jnp.sqrt(square + eps)
    return -lr * direction, square, _blend(travel, direction * direction, rho)


def proximal_descent(w: Array, g: Array, *, lr: Scalar, l1: Scalar, l2: Scalar) -> Updated:
    """A gradient step followed by the proximal operator of the L1 and L2 penalties."""
    return (_soft_threshold(w - lr * g, lr * l1) / (1 + lr * l2) - w,)


def proximal_adagrad(w: Array, g: Array, total: Array, *, lr: Scalar, l1: Scalar, l2: Scalar) -> Updated:
    """`proximal_descent` at Adagrad's rate for each element."""
    total = total + g * g
    return *proximal_descent(w, g, lr=lr / jnp.sqrt(total), l1=l1, l2=l2), total


def ftrl(
    w: Array, g: Array, total: Array, linear: Array,
    *, lr: Scalar, l1: Scalar, l2: Scalar, lr_power: Scalar, l2_shrinkage: Scalar = 0.0,
) -> Updated:  # fmt: skip
    """Follow the regularized leader (McMahan et al., 2013)."""
    grown = total + g * g
    linear = linear + g + 2 * l2_shrinkage * w - (grown**-lr_power - total**-lr_power) / lr * w
    shrunk = _soft_threshold(linear, l1)
    return jnp.where(shrunk == 0, 0, -shrunk / (grown**-lr_power / lr + 2 * l2)) - w, grown, linear


def add_sign(w: Array, g: Array, m: Array, *, lr: Scalar, alpha: Scalar, sign_decay: Scalar, beta: Scalar) -> Updated:
    """Add `sign_decay` to the gain `alpha` where `g` agrees with its average, and subtract it elsewhere."""
    m = _blend(m, g, beta)
    return -lr * (alpha + sign_decay * jnp.sign(g) * jnp.sign(m)) * g, m


def power_sign(
    w: Array, g: Array, m: Array, *, lr: Scalar, logbase: Scalar, sign_decay: Scalar, beta: Scalar
) -> Updated:
    """`add_sign` with the agreement as an exponent."""
    m = _blend(m, g, beta)
    return -lr * jnp.exp(logbase * sign_decay * jnp.sign(g) * jnp.sign(m)) * g, m


def rprop(
    w: Array, g: Array, previous: Array, size: Array,
    *, lr: Scalar, shrink: Scalar, grow: Scalar, smallest: Scalar, largest: Scalar, step: Array,
) -> Updated:  # fmt: skip
    """Step by sign; a size starts at `lr`, grows while the sign holds, and shrinks, with no step, when it flips."""
    agreement = g * previous
    factor = jnp.where(agreement > 0, grow, jnp.where(agreement < 0, shrink, 1))
    size = jnp.clip(jnp.where(step == 1, lr, size) * factor, smallest, largest)
    g = jnp.where(agreement < 0, 0, g)
    return -jnp.sign(g) * size, g, size


def asgd(
    w: Array, g: Array, mu: Array, eta: Array, average: Array,
    *, lr: Scalar, lambd: Scalar, alpha: Scalar, t0: Scalar, step: Array,
) -> Updated:  # fmt: skip
    """Descent at the decaying rate `eta`; `average` is the mean of the weights from step `t0` on."""
    update = -jnp.where(step == 1, lr, eta) * (lambd * w + g)
    average = average + (w + update - average) * mu
    return update, 1 / jnp.maximum(1, step - t0), lr / (1 + lambd * lr * step) ** alpha, average


def factored_descent(
    w: Array, g: Array, rows: Array, columns: Array, square: Array, *m: Array,
    lr: Scalar, beta1: Scalar, beta2: Scalar, eps: Scalar, min_scale: Scalar, clip: Scalar, weight_decay: Scalar,
    scale_by_size: bool,
) -> Updated:  # fmt: skip
    """Adafactor's step: a matrix keeps row and column means of `g²`, a vector all of it. A fourth slot is momentum."""
    if g.ndim > 1:
        rows = _blend(rows, jnp.mean(g * g + eps, -1), beta2)
        columns = _blend(columns, jnp.mean(g * g + eps, -2), beta2)
        root = jnp.sqrt(rows / jnp.mean(rows, -1, keepdims=True))[..., None] * jnp.sqrt(columns)[..., None, :]
    else:
        square = _blend(square, g * g + eps, beta2)
        root = jnp.sqrt(square)
    lr = lr * jnp.maximum(min_scale, _rms(w)) if scale_by_size else lr
    direction = lr * g / root / jnp.maximum(_rms(g / root) / clip, 1)
    m = tuple(_blend(average, direction, beta1) for average in m)
    return -(m[0] if m else direction) - lr * weight_decay * w, rows, columns, square, *m


def adafactor(
    w: Array, g: Array, *slots: Array,
    lr: Scalar, decay_rate: Scalar, weight_decay: Scalar, step: Array, relative_step: bool, warmup: bool,
    scale_by_size: bool, **rest: Any,
) -> Updated:  # fmt: skip
    """`factored_descent` with `β2 = 1 - t^-decay_rate` and, under `relative_step`, a rate of its own."""
    if relative_step:
        lr = jnp.minimum(1e-6 * step if warmup else 1e-2, step**-0.5)
    beta2 = 1 - step**-decay_rate
    return factored_descent(w, g, *slots, lr=lr, beta2=beta2, weight_decay=weight_decay, scale_by_size=scale_by_size,
                            **rest)  # fmt: skip


def lars_gradient(
    w: Array, g: Array, w_squares: Array, g_squares: Array, weight_decay: Scalar, lr: Scalar,
    *, eps: float, coefficient: float, clip: bool,
) -> Array:  # fmt: skip
    """The decayed gradient times LARS's trust ratio, from the sums of squares. `clip` caps the local rate at `lr`."""
    size, reach = jnp.sqrt(w_squares), jnp.sqrt(g_squares)
    trust = jnp.where((size > 0) & (reach > 0), coefficient * size / (reach + weight_decay * size + eps), 1)
    return ((g + weight_decay * w) * (jnp.minimum(trust / lr, 1) if clip else trust)).astype(g.dtype)
