"""The update rules as optax transforms, with MindSpore's formulas and defaults.

`learning_rate` is a number or an optax schedule, and `update` needs `params`. Coupled weight decay is
`optax.chain(optax.add_decayed_weights(...), transform)`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp

from msjax.optim import rules
from msjax.optim.rules import Rule, Scalar
from msjax.optim.stepping import run_rule

if TYPE_CHECKING:
    from optax import GradientTransformation, ScalarOrSchedule


class RuleState(NamedTuple):
    count: jax.Array  # type: ignore[assignment]  # optax's name for it, though tuples have a method so named
    slots: tuple[Any, ...]


def from_rule(
    rule: Rule, learning_rate: ScalarOrSchedule, fills: Sequence[float], **hyper: Any
) -> GradientTransformation:
    """Make a transform of a rule from `msjax.optim.rules`, with a slot for each initial value in `fills`."""
    import optax  # here, because the facade shares this package and must import quickly

    flags = tuple((name, value) for name, value in hyper.items() if isinstance(value, bool))
    numbers = {name: value for name, value in hyper.items() if not isinstance(value, bool)}

    def init(params: Any) -> RuleState:
        return RuleState(jnp.zeros((), jnp.int32), tuple(optax.tree.full_like(params, fill) for fill in fills))

    def update(grads: Any, state: RuleState, params: Any = None) -> tuple[Any, RuleState]:
        if params is None:
            raise ValueError(f"The {rule.__name__} transform needs the parameters: call update(grads, state, params).")
        rate = learning_rate(state.count) if callable(learning_rate) else learning_rate
        now = {**numbers, "lr": rate, "step": state.count + 1}
        moved = jax.tree.map(lambda g, w, *slots: run_rule(rule, w, g, slots, now, flags), grads, params, *state.slots)
        updates, *slots = jax.tree.transpose(jax.tree.structure(grads), None, moved)
        return updates, RuleState(state.count + 1, tuple(slots))

    return optax.GradientTransformation(init, update)


def momentum(
    learning_rate: ScalarOrSchedule, momentum: Scalar = 0.9, *, nesterov: bool = False
) -> GradientTransformation:
    """`nn.Momentum`; see `rules.momentum`."""
    return from_rule(rules.momentum, learning_rate, [0], momentum=momentum, nesterov=nesterov)


def sgd(
    learning_rate: ScalarOrSchedule = 0.1, momentum: Scalar = 0.0, *, dampening: Scalar = 0.0, nesterov: bool = False
) -> GradientTransformation:
    """`nn.SGD`; see `rules.sgd`."""
    return from_rule(rules.counted_sgd, learning_rate, [0], momentum=momentum, dampening=dampening, nesterov=nesterov)


def adam(
    learning_rate: ScalarOrSchedule = 1e-3,
    *, beta1: Scalar = 0.9, beta2: Scalar = 0.999, eps: Scalar = 1e-8, nesterov: bool = False, amsgrad: bool = False,
) -> GradientTransformation:  # fmt: skip
    """`nn.Adam`; see `rules.adam`."""
    fills = [0, 0, 0] if amsgrad else [0, 0]
    return from_rule(rules.adam, learning_rate, fills, beta1=beta1, beta2=beta2, eps=eps, nesterov=nesterov)


def adam_weight_decay(
    learning_rate: ScalarOrSchedule = 1e-3,
    *, beta1: Scalar = 0.9, beta2: Scalar = 0.999, eps: Scalar = 1e-6, weight_decay: Scalar = 0.0,
) -> GradientTransformation:  # fmt: skip
    """`nn.AdamWeightDecay`; see `rules.adam_weight_decay`."""
    hyper = {"beta1": beta1, "beta2": beta2, "eps": eps, "weight_decay": weight_decay}
    return from_rule(rules.adam_weight_decay, learning_rate, [0, 0], **hyper)


def adamax(
    learning_rate: ScalarOrSchedule = 1e-3, *, beta1: Scalar = 0.9, beta2: Scalar = 0.999, eps: Scalar = 1e-8
) -> GradientTransformation:
    """`nn.AdaMax`; see `rules.adamax`."""
    return from_rule(rules.adamax, learning_rate, [0, 0], beta1=beta1, beta2=beta2, eps=eps)


def lamb(
    learning_rate: ScalarOrSchedule,
    *, beta1: Scalar = 0.9, beta2: Scalar = 0.999, eps: Scalar = 1e-6, weight_decay: Scalar = 0.0,
) -> GradientTransformation:  # fmt: skip
    """`nn.Lamb`; see `rules.lamb`."""
    return from_rule(rules.lamb, learning_rate, [0, 0], beta1=beta1, beta2=beta2, eps=eps, weight_decay=weight_decay)


def rmsprop(
    learning_rate: ScalarOrSchedule = 0.1,
    *, decay: Scalar = 0.9, momentum: Scalar = 0.0, eps: Scalar = 1e-10, centered: bool = False,
) -> GradientTransformation:  # fmt: skip
    """`nn.RMSProp`, whose mean square starts at one; see `rules.rmsprop`."""
    fills = [1, 0, 0] if centered else [1, 0]
    return from_rule(rules.rmsprop, learning_rate, fills, decay=decay, momentum=momentum, eps=eps)


def adagrad(
    learning_rate: ScalarOrSchedule = 1e-3, *, initial: float = 0.1, eps: Scalar = 0.0
) -> GradientTransformation:
    """`nn.Adagrad`; see `rules.adagrad`."""
    return from_rule(rules.adagrad, learning_rate, [initial], eps=eps)


def adadelta(learning_rate: ScalarOrSchedule = 1.0, *, rho: Scalar = 0.9, eps: Scalar = 1e-6) -> GradientTransformation:
    """`nn.Adadelta`; see `rules.adadelta`."""
    return from_rule(rules.adadelta, learning_rate, [0, 0], rho=rho, eps=eps)


def proximal_adagrad(
    learning_rate: ScalarOrSchedule = 1e-3, *, initial: float = 0.1, l1: Scalar = 0.0, l2: Scalar = 0.0
) -> GradientTransformation:
    """`nn.ProximalAdagrad`; see `rules.proximal_adagrad`."""
    return from_rule(rules.proximal_adagrad, learning_rate, [initial], l1=l1, l2=l2)


def ftrl(
    learning_rate: ScalarOrSchedule = 1e-3,
    *, initial: float = 0.1, lr_power: Scalar = -0.5, l1: Scalar = 0.0, l2: Scalar = 0.0,
) -> GradientTransformation:  # fmt: skip
    """`nn.FTRL`; see `rules.ftrl`."""
    return from_rule(rules.ftrl, learning_rate, [initial, 0], lr_power=lr_power, l1=l1, l2=l2)


def rprop(
    learning_rate: ScalarOrSchedule = 0.1,
    *, etas: tuple[Scalar, Scalar] = (0.5, 1.2), step_sizes: tuple[Scalar, Scalar] = (1e-6, 50.0),
) -> GradientTransformation:  # fmt: skip
    """`nn.Rprop`; see `rules.rprop`."""
    hyper = dict(zip(("shrink", "grow", "smallest", "largest"), (*etas, *step_sizes)))
    return from_rule(rules.rprop, learning_rate, [0, 0], **hyper)
