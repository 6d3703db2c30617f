"""Optimizer steps on one parameter, in place. The formulas are in `msjax.optim.rules`; no step needs a lock."""

from typing import Any

import jax.numpy as jnp

from mindspore._ops.base import Tensor, cast, dispatch
from mindspore._ops.updates import apply_rule
from mindspore.ops.primitive import Primitive
from msjax.amp.loss_scale import unscale
from msjax.optim import rules
from msjax.optim.stepping import add_decay, scale_all

__all__ = [
    "ApplyGradientDescent", "ApplyProximalGradientDescent", "ApplyMomentum", "FusedWeightScaleApplyMomentum",
    "ApplyKerasMomentum", "SGD", "Adam", "AdamNoUpdateParam", "ApplyAdamWithAmsgrad", "ApplyAdamWithAmsgradV2",
    "AdamWeightDecay", "FusedCastAdamWeightDecay", "ApplyAdaMax", "ApplyAdadelta", "ApplyAdagrad", "ApplyAdagradV2",
    "ApplyAdagradDA", "ApplyProximalAdagrad", "ApplyFtrl", "ApplyRMSProp", "ApplyCenteredRMSProp", "ApplyAddSign",
    "ApplyPowerSign", "FusedAdaFactor", "LARSUpdate",
]  # fmt: skip

Scalar = Any  # a number, or a Tensor with one element
State = tuple[Tensor, ...]


class ApplyGradientDescent(Primitive):
    """`var -= alpha * delta`."""

    def __call__(self, var: Tensor, alpha: Scalar, delta: Tensor) -> Tensor:
        return apply_rule(rules.gradient_descent, [var], delta, lr=alpha)[0]


class ApplyProximalGradientDescent(Primitive):
    """See `rules.proximal_descent`."""

    def __call__(self, var: Tensor, alpha: Scalar, l1: Scalar, l2: Scalar, delta: Tensor) -> Tensor:
        return apply_rule(rules.proximal_descent, [var], delta, lr=alpha, l1=l1, l2=l2)[0]


class ApplyMomentum(Primitive):
    """See `rules.momentum`; the gradient is first multiplied by `gradient_scale`."""

    def __init__(self, use_nesterov: bool = False, use_locking: bool = False, gradient_scale: float = 1.0) -> None:
        super().__init__()
        self.use_nesterov, self.gradient_scale = use_nesterov, gradient_scale

    def __call__(
        self, variable: Tensor, accumulation: Tensor, learning_rate: Scalar, gradient: Tensor, momentum: Scalar,
    ) -> Tensor:  # fmt: skip
        gradient = gradient if self.gradient_scale == 1 else dispatch(scale_all, [gradient], self.gradient_scale)[0]
        return apply_rule(rules.momentum, [variable, accumulation], gradient, lr=learning_rate,
                          momentum=momentum, nesterov=self.use_nesterov)[0]  # fmt: skip


class FusedWeightScaleApplyMomentum(Primitive):
    """`ApplyMomentum` on `(gradient + weight_decay * variable) * loss_scale`."""

    def __call__(
        self, weight_decay: Scalar, loss_scale: Scalar, variable: Tensor, accumulation: Tensor, learning_rate: Scalar,
        gradient: Tensor, momentum: Scalar,
    ) -> Tensor:  # fmt: skip
        (gradient,) = dispatch(scale_all, dispatch(add_decay, [gradient], [variable], weight_decay,
         where=(True,)), loss_scale)  # fmt: skip
        return apply_rule(rules.momentum, [variable, accumulation], gradient, lr=learning_rate, momentum=momentum)[0]


class ApplyKerasMomentum(Primitive):
    """See `rules.keras_momentum`."""

    def __init__(self, use_locking: bool = False, use_nesterov: bool = False) -> None:
        super().__init__()
        self.use_nesterov = use_nesterov

    def __call__(self, var: Tensor, accum: Tensor, lr: Scalar, grad: Tensor, momentum: Scalar) -> State:
        return apply_rule(rules.keras_momentum, [var, accum], grad, lr=lr, momentum=momentum,
                          nesterov=self.use_nesterov)  # fmt: skip


class SGD(Primitive):
    """See `rules.sgd`."""

    def __init__(self, dampening: float = 0.0, weight_decay: float = 0.0, nesterov: bool = False) -> None:
        super().__init__()
        self.dampening, self.weight_decay, self.nesterov = dampening, weight_decay, nesterov

    def __call__(
        self, parameters: Tensor, gradient: Tensor, learning_rate: Scalar, accum: Tensor, momentum: Scalar,
        stat: Tensor,
    ) -> Tensor:  # fmt: skip
        if self.weight_decay:
            (gradient,) = dispatch(add_decay, [gradient], [parameters], self.weight_decay, where=(True,))
        return apply_rule(rules.sgd, [parameters, accum, stat], gradient, lr=learning_rate,
                          momentum=momentum, dampening=self.dampening, nesterov=self.nesterov)[0]  # fmt: skip


class Adam(Primitive):
    """See `rules.adam`."""

    def __init__(self, use_locking: bool = False, use_nesterov: bool = False) -> None:
        super().__init__()
        self.use_nesterov = use_nesterov

    def __call__(
        self, var: Tensor, m: Tensor, v: Tensor, beta1_power: Scalar, beta2_power: Scalar, lr: Scalar, beta1: Scalar,
        beta2: Scalar, epsilon: Scalar, gradient: Tensor,
    ) -> State:  # fmt: skip
        return apply_rule(rules.adam, [var, m, v], gradient, lr=lr, beta1=beta1, beta2=beta2, eps=epsilon,
                          beta1_power=beta1_power, beta2_power=beta2_power, nesterov=self.use_nesterov)  # fmt: skip


class AdamNoUpdateParam(Primitive):
    """`Adam` that gives the weight's update instead of applying it."""

    def __init__(self, use_locking: bool = False, use_nesterov: bool = False) -> None:
        super().__init__()
        self.use_nesterov = use_nesterov

    def __call__(
        self, m: Tensor, v: Tensor, beta1_power: Scalar, beta2_power: Scalar, lr: Scalar, beta1: Scalar, beta2: Scalar,
        epsilon: Scalar, gradient: Tensor,
    ) -> Tensor:  # fmt: skip
        return apply_rule(rules.adam, [dispatch(jnp.zeros_like, gradient), m, v], gradient, lr=lr,
                          beta1=beta1, beta2=beta2, eps=epsilon, beta1_power=beta1_power,
                          beta2_power=beta2_power, nesterov=self.use_nesterov)[0]  # fmt: skip


class ApplyAdamWithAmsgrad(Primitive):
    """See `rules.adam`; `vhat` is the largest `v` so far."""

    def __init__(
        self, beta1: float = 0.9, beta2: float = 0.999, epsilon: float = 1e-8, use_locking: bool = False
    ) -> None:
        super().__init__()
        self.beta1, self.beta2, self.epsilon = beta1, beta2, epsilon

    def __call__(
        self, var: Tensor, m: Tensor, v: Tensor, vhat: Tensor, beta1_power: Scalar, beta2_power: Scalar, lr: Scalar,
        grad: Tensor,
    ) -> State:  # fmt: skip
        return ApplyAdamWithAmsgradV2()(var, m, v, vhat, beta1_power, beta2_power, lr, self.beta1,
                                      self.beta2, self.epsilon, grad)  # fmt: skip


class ApplyAdamWithAmsgradV2(Primitive):
    """`ApplyAdamWithAmsgrad` with every hyperparameter as an input."""

    def __init__(self, use_locking: bool = False) -> None:
        super().__init__()

    def __call__(
        self, var: Tensor, m: Tensor, v: Tensor, vhat: Tensor, beta1_power: Scalar, beta2_power: Scalar, lr: Scalar,
        beta1: Scalar, beta2: Scalar, epsilon: Scalar, grad: Tensor,
    ) -> State:  # fmt: skip
        return apply_rule(rules.adam, [var, m, v, vhat], grad, lr=lr, beta1=beta1, beta2=beta2,
                          eps=epsilon, beta1_power=beta1_power, beta2_power=beta2_power)  # fmt: skip


class AdamWeightDecay(Primitive):
    """See `rules.adam_weight_decay`."""

    def __init__(self, use_locking: bool = False) -> None:
        super().__init__()

    def __call__(
        self, var: Tensor, m: Tensor, v: Tensor, lr: Scalar, beta1: Scalar, beta2: Scalar, epsilon: Scalar,
        decay: Scalar, gradient: Tensor,
    ) -> State:  # fmt: skip
        return apply_rule(rules.adam_weight_decay, [var, m, v], gradient, lr=lr, beta1=beta1, beta2=beta2,
                          eps=epsilon, weight_decay=decay)  # fmt: skip


class FusedCastAdamWeightDecay(Primitive):
    """`AdamWeightDecay` on the gradient divided by `global_norm`."""

    def __init__(self, use_locking: bool = False) -> None:
        super().__init__()

    def __call__(
        self, var: Tensor, m: Tensor, v: Tensor, lr: Scalar, beta1: Scalar, beta2: Scalar, epsilon: Scalar,
        decay: Scalar, gradient: Tensor, global_norm: Scalar,
    ) -> State:  # fmt: skip
        gradient = dispatch(unscale, cast(gradient, m.dtype), global_norm)
        return AdamWeightDecay()(var, m, v, lr, beta1, beta2, epsilon, decay, gradient)


class ApplyAdaMax(Primitive):
    """See `rules.adamax`."""

    def __call__(
        self, var: Tensor, m: Tensor, v: Tensor, beta1_power: Scalar, lr: Scalar, beta1: Scalar, beta2: Scalar,
        epsilon: Scalar, grad: Tensor,
    ) -> State:  # fmt: skip
        return apply_rule(rules.adamax, [var, m, v], grad, lr=lr, beta1=beta1, beta2=beta2, eps=epsilon,
                          beta1_power=beta1_power)  # fmt: skip


class ApplyAdadelta(Primitive):
    """See `rules.adadelta`."""

    def __call__(
        self, var: Tensor, accum: Tensor, accum_update: Tensor, lr: Scalar, rho: Scalar, epsilon: Scalar, grad: Tensor,
    ) -> State:  # fmt: skip
        return apply_rule(rules.adadelta, [var, accum, accum_update], grad, lr=lr, rho=rho, eps=epsilon)


class ApplyAdagrad(Primitive):
    """See `rules.adagrad`."""

    def __init__(self, update_slots: bool = True) -> None:
        super().__init__()
        self.update_slots = update_slots

    def __call__(self, var: Tensor, accum: Tensor, lr: Scalar, grad: Tensor) -> State:
        return apply_rule(rules.adagrad, [var, accum], grad, lr=lr, accumulate=self.update_slots)


class ApplyAdagradV2(Primitive):
    """`ApplyAdagrad` with `epsilon` added to the root."""

    def __init__(self, epsilon: float, update_slots: bool = True) -> None:
        super().__init__()
        self.epsilon, self.update_slots = epsilon, update_slots

    def __call__(self, var: Tensor, accum: Tensor, lr: Scalar, grad: Tensor) -> State:
        return apply_rule(rules.adagrad, [var, accum], grad, lr=lr, eps=self.epsilon, accumulate=self.update_slots)


class ApplyAdagradDA(Primitive):
    """See `rules.adagrad_dual_averaging`."""

    def __init__(self, use_locking: bool = False) -> None:
        super().__init__()

    def __call__(
        self, var: Tensor, gradient_accumulator: Tensor, gradient_squared_accumulator: Tensor, grad: Tensor, lr: Scalar,
        l1: Scalar, l2: Scalar, global_step: Scalar,
    ) -> Tensor:  # fmt: skip
        state = [var, gradient_accumulator, gradient_squared_accumulator]
        return apply_rule(rules.adagrad_dual_averaging, state, grad, lr=lr, l1=l1, l2=l2, count=global_step)[0]


class ApplyProximalAdagrad(Primitive):
    """See `rules.proximal_adagrad`."""

    def __init__(self, use_locking: bool = False) -> None:
        super().__init__()

    def __call__(self, var: Tensor, accum: Tensor, lr: Scalar, l1: Scalar, l2: Scalar, grad: Tensor) -> State:
        return apply_rule(rules.proximal_adagrad, [var, accum], grad, lr=lr, l1=l1, l2=l2)


class ApplyFtrl(Primitive):
    """See `rules.ftrl`."""

    def __init__(self, use_locking: bool = False) -> None:
        super().__init__()

    def __call__(
        self, var: Tensor, accum: Tensor, linear: Tensor, grad: Tensor, lr: Scalar, l1: Scalar, l2: Scalar,
        lr_power: Scalar,
    ) -> Tensor:  # fmt: skip
        return apply_rule(rules.ftrl, [var, accum, linear], grad, lr=lr, l1=l1, l2=l2, lr_power=lr_power)[0]


class ApplyRMSProp(Primitive):
    """See `rules.rmsprop`."""

    def __init__(self, use_locking: bool = False) -> None:
        super().__init__()

    def __call__(
        self, var: Tensor, mean_square: Tensor, moment: Tensor, learning_rate: Scalar, grad: Tensor, decay: Scalar,
        momentum: Scalar, epsilon: Scalar,
    ) -> Tensor:  # fmt: skip
        return apply_rule(rules.rmsprop, [var, mean_square, moment], grad, lr=learning_rate, decay=decay,
                          momentum=momentum, eps=epsilon)[0]  # fmt: skip


class ApplyCenteredRMSProp(Primitive):
    """`ApplyRMSProp` with the variance in place of the mean square."""

    def __init__(self, use_locking: bool = False) -> None:
        super().__init__()

    def __call__(
        self, var: Tensor, mean_gradient: Tensor, mean_square: Tensor, moment: Tensor, grad: Tensor,
        learning_rate: Scalar, decay: Scalar, momentum: Scalar, epsilon: Scalar,
    ) -> Tensor:  # fmt: skip
        return apply_rule(rules.rmsprop, [var, mean_square, moment, mean_gradient], grad,
                          lr=learning_rate, decay=decay, momentum=momentum, eps=epsilon)[0]  # fmt: skip


class ApplyAddSign(Primitive):
    """See `rules.add_sign`."""

    def __call__(
        self, var: Tensor, m: Tensor, lr: Scalar, alpha: Scalar, sign_decay: Scalar, beta: Scalar, grad: Tensor,
    ) -> State:  # fmt: skip
        return apply_rule(rules.add_sign, [var, m], grad, lr=lr, alpha=alpha, sign_decay=sign_decay, beta=beta)


class ApplyPowerSign(Primitive):
    """See `rules.power_sign`."""

    def __call__(
        self, var: Tensor, m: Tensor, lr: Scalar, logbase: Scalar, sign_decay: Scalar, beta: Scalar, grad: Tensor,
    ) -> State:  # fmt: skip
        return apply_rule(rules.power_sign, [var, m], grad, lr=lr, logbase=logbase, sign_decay=sign_decay, beta=beta)


class FusedAdaFactor(Primitive):
    """See `rules.factored_descent`; `epsilon` holds its `eps` and `min_scale`."""

    def __init__(
        self, enable_scale_parameter: bool = False, enable_first_moment: bool = False, enable_weight_decay: bool = False
    ) -> None:
        super().__init__()
        self.enable_scale_parameter, self.enable_first_moment, self.enable_weight_decay = (
            enable_scale_parameter,
            enable_first_moment,
            enable_weight_decay,
        )

    def __call__(
        self, epsilon: Scalar, clip_threshold: Scalar, beta1: Scalar, beta2: Scalar, weight_decay: Scalar,
        learning_rate: Scalar, gradient: Tensor, param: Tensor, exp_avg: Tensor, exp_avg_sq_row: Tensor,
        exp_avg_sq_col: Tensor, exp_avg_sq: Tensor,
    ) -> Tensor:  # fmt: skip
        state = [param, exp_avg_sq_row, exp_avg_sq_col, exp_avg_sq, *([exp_avg] if self.enable_first_moment else [])]
        return apply_rule(rules.factored_descent, state, gradient, lr=learning_rate, beta1=beta1,
                          beta2=beta2, eps=epsilon[0], min_scale=epsilon[1], clip=clip_threshold,
                          scale_by_size=self.enable_scale_parameter, weight_decay=weight_decay if
                          self.enable_weight_decay else 0.0)[0]  # fmt: skip


class LARSUpdate(Primitive):
    """See `rules.lars_gradient`; the two norms are sums of squares. It changes nothing in place."""

    def __init__(self, epsilon: float = 1e-5, hyperpara: float = 0.001, use_clip: bool = False) -> None:
        super().__init__()
        self.epsilon, self.hyperpara, self.use_clip = epsilon, hyperpara, use_clip

    def __call__(
        self, weight: Tensor, gradient: Tensor, norm_weight: Tensor, norm_gradient: Tensor, weight_decay: Scalar,
        learning_rate: Scalar,
    ) -> Tensor:  # fmt: skip
        return dispatch(rules.lars_gradient, weight, gradient, norm_weight, norm_gradient, weight_decay,
                        learning_rate, eps=self.epsilon, coefficient=self.hyperpara, clip=self.use_clip)  # fmt: skip
