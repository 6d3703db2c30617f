"""Adam and the optimizers that share its two running moments."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_number
from mindspore.common.parameter import Parameter
from mindspore.nn.optim.fused import RuleOptimizer
from mindspore.nn.optim.optimizer import float32
from msjax.optim import rules

__all__ = ["Adam", "LazyAdam", "AdamOffload", "AdamWeightDecay", "AdaMax", "Lamb"]

_BETAS = {"beta1": "beta1", "beta2": "beta2", "eps": "eps"}


class _TwoMoments(RuleOptimizer):
    def _keep_betas(self, beta1: float, beta2: float, eps: float, shape: tuple[int, ...] = ()) -> None:
        owner = type(self).__name__
        self.beta1 = float32(np.full(shape, check_number(owner, "beta1", beta1, 0, 1, open_low=True, open_high=True)))
        self.beta2 = float32(np.full(shape, check_number(owner, "beta2", beta2, 0, 1, open_low=True, open_high=True)))
        self.eps = float32(np.full(shape, check_number(owner, "eps", eps, 0, open_low=True)))


class Adam(_TwoMoments):
    """Steps by `lr √(1-β2ᵗ)/(1-β1ᵗ) m/(√v + eps)`. `use_lazy` makes it `LazyAdam`."""

    _takes_sparse = True
    _power_shape: tuple[int, ...] = ()

    def __init__(
        self, params: Iterable[Any], learning_rate: Any = 1e-3, beta1: float = 0.9, beta2: float = 0.999,
        eps: float = 1e-8, use_locking: bool = False, use_nesterov: bool = False, weight_decay: Any = 0.0,
        loss_scale: float = 1.0, use_amsgrad: bool = False, **kwargs: bool,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        if unknown := sorted(kwargs.keys() - {"use_lazy", "use_offload"}):
            raise KeyError(f"For 'Adam', got the unknown arguments {unknown}.")
        self._keep_betas(beta1, beta2, eps)
        self._lazy = self._lazy or kwargs.get("use_lazy", False)
        self.use_locking = check_bool("Adam", "use_locking", use_locking)
        self.use_nesterov = check_bool("Adam", "use_nesterov", use_nesterov)
        self.use_amsgrad = check_bool("Adam", "use_amsgrad", use_amsgrad)
        self.beta1_power = Parameter(float32(np.ones(self._power_shape)), name="beta1_power")
        self.beta2_power = Parameter(float32(np.ones(self._power_shape)), name="beta2_power")
        self.moment1 = self._parameters.clone("moment1", init="zeros")
        self.moment2 = self._parameters.clone("moment2", init="zeros")
        slots = [self.moment1, self.moment2]
        if use_amsgrad:
            self.vhat = self._parameters.clone("vhat", init="zeros")
            slots.append(self.vhat)
        powers = self.beta1_power, self.beta2_power
        self._use(rules.adam, slots, _BETAS, powers, nesterov=use_nesterov and not use_amsgrad)


class LazyAdam(Adam):
    """`Adam` that, for a sparse gradient, leaves the rows that the step did not use alone."""

    _lazy = True
    _power_shape = (1,)


class AdamOffload(Adam):
    """`Adam`; the state stays on the device."""

    _power_shape = (1,)


class AdamWeightDecay(_TwoMoments):
    """Adam with decoupled weight decay and no bias correction."""

    def __init__(
        self, params: Iterable[Any], learning_rate: Any = 1e-3, beta1: float = 0.9, beta2: float = 0.999,
        eps: float = 1e-6, weight_decay: Any = 0.0,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay)
        self._keep_betas(beta1, beta2, eps, (1,))
        self.grad_centralization = False  # MindSpore's ignores the group key
        self.moments1 = self._parameters.clone("adam_m", init="zeros")
        self.moments2 = self._parameters.clone("adam_v", init="zeros")
        self._use(rules.adam_weight_decay, [self.moments1, self.moments2], _BETAS)


class AdaMax(_TwoMoments):
    """Adam with the running maximum of `|g|` in place of the root mean square."""

    def __init__(
        self, params: Iterable[Any], learning_rate: Any = 1e-3, beta1: float = 0.9, beta2: float = 0.999,
        eps: float = 1e-8, weight_decay: Any = 0.0, loss_scale: float = 1.0,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self._keep_betas(beta1, beta2, eps)
        self.beta1_power = Parameter(float32([1]), name="beta1_power")
        self.moment1 = self._parameters.clone("moment1", init="zeros")
        self.moment2 = self._parameters.clone("moment2", init="zeros")
        self._use(rules.adamax, [self.moment1, self.moment2], _BETAS, [self.beta1_power])


class Lamb(_TwoMoments):
    """AdamW's direction, scaled for each tensor by its trust ratio."""

    _rule_uses_step = True

    def __init__(
        self, params: Iterable[Any], learning_rate: Any, beta1: float = 0.9, beta2: float = 0.999, eps: float = 1e-6,
        weight_decay: Any = 0.0,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay)
        self._keep_betas(beta1, beta2, eps, (1,))
        self.params = self._parameters
        self.moments1 = self.params.clone("lamb_m", init="zeros")
        self.moments2 = self.params.clone("lamb_v", init="zeros")
        self._use(rules.lamb, [self.moments1, self.moments2], _BETAS)
