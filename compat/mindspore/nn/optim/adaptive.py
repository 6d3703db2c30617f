"""Optimizers that scale each element by its history of squared gradients."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_bool, check_number
from mindspore._ops.base import write
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn.optim.fused import RuleOptimizer
from mindspore.nn.optim.optimizer import Gradients, float32
from msjax.optim import rules

__all__ = ["RMSProp", "Adagrad", "Adadelta", "ProximalAdagrad", "FTRL", "AdaFactor"]


class RMSProp(RuleOptimizer):
    """Divides by the root of a running mean square, which starts at one and has `epsilon` inside the root."""

    def __init__(
        self, params: Iterable[Any], learning_rate: Any = 0.1, decay: float = 0.9, momentum: float = 0.0,
        epsilon: float = 1e-10, use_locking: bool = False, centered: bool = False, loss_scale: float = 1.0,
        weight_decay: Any = 0.0,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.decay = check_number("RMSProp", "decay", decay, 0)
        self.momentum = check_number("RMSProp", "momentum", momentum, 0)
        self.epsilon = check_number("RMSProp", "epsilon", epsilon, 0, open_low=True)
        self.centered = check_bool("RMSProp", "centered", centered)
        if centered:
            self.mg = self._parameters.clone("mean_grad", init="zeros")
        self.ms = self._parameters.clone("mean_square", init="ones")
        self.moment = self._parameters.clone("moment", init="zeros")
        slots = [self.ms, self.moment, self.mg] if centered else [self.ms, self.moment]
        self._use(rules.rmsprop, slots, {"decay": "decay", "momentum": "momentum", "eps": "epsilon"})


class Adagrad(RuleOptimizer):
    """Divides by the root of the sum of squared gradients, which starts at `accum`."""

    def __init__(
        self, params: Iterable[Any], accum: float = 0.1, learning_rate: Any = 0.001, update_slots: bool = True,
        loss_scale: float = 1.0, weight_decay: Any = 0.0,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.accum = self._parameters.clone("accum", init=check_number("Adagrad", "accum", accum, 0))
        self._use(rules.adagrad, [self.accum], {}, accumulate=check_bool("Adagrad", "update_slots", update_slots))


class Adadelta(RuleOptimizer):
    """Scales by the ratio of the recent update size to the recent gradient size."""

    def __init__(
        self, params: Iterable[Any], learning_rate: Any = 1.0, rho: float = 0.9, epsilon: float = 1e-6,
        loss_scale: float = 1.0, weight_decay: Any = 0.0,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.rho = check_number("Adadelta", "rho", rho, 0, 1)
        self.epsilon = check_number("Adadelta", "epsilon", epsilon, 0)
        self.accum = self._parameters.clone("accum", init="zeros")
        self.accum_update = self._parameters.clone("accum_update", init="zeros")
        self._use(rules.adadelta, [self.accum, self.accum_update], {"rho": "rho", "eps": "epsilon"})


class ProximalAdagrad(RuleOptimizer):
    """Adagrad followed by the proximal step of L1 and L2 penalties."""

    _takes_sparse = _lazy = True

    def __init__(
        self, params: Iterable[Any], accum: float = 0.1, learning_rate: Any = 0.001, l1: float = 0.0, l2: float = 0.0,
        use_locking: bool = False, loss_scale: float = 1.0, weight_decay: Any = 0.0,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.accum = self._parameters.clone("accum", init=check_number("ProximalAdagrad", "accum", accum, 0))
        self.l1 = float32(check_number("ProximalAdagrad", "l1", l1, 0))
        self.l2 = float32(check_number("ProximalAdagrad", "l2", l2, 0))
        self._use(rules.proximal_adagrad, [self.accum], {"l1": "l1", "l2": "l2"})


class FTRL(RuleOptimizer):
    """Follow the regularized leader, at one fixed rate."""

    _takes_sparse = _lazy = True

    def __init__(
        self, params: Iterable[Any], initial_accum: float = 0.1, learning_rate: float = 0.001, lr_power: float = -0.5,
        l1: float = 0.0, l2: float = 0.0, use_locking: bool = False, loss_scale: float = 1.0, weight_decay: Any = 0.0,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        if self.dynamic_lr or self.is_group_lr:
            raise ValueError("For 'FTRL', the learning rate must be one fixed number for all parameters.")
        self.lr = check_number("FTRL", "learning_rate", learning_rate, 0, open_low=True)
        self.lr_power = check_number("FTRL", "lr_power", lr_power, None, 0)
        self.l1, self.l2 = check_number("FTRL", "l1", l1, 0), check_number("FTRL", "l2", l2, 0)
        self.moments = self._parameters.clone("moments", init=check_number("FTRL", "initial_accum", initial_accum, 0))
        self.linear = self._parameters.clone("linear", init="zeros")
        if not self.is_group:
            self.decay_flags = (True,) * self.param_length
        self._use(rules.ftrl, [self.moments, self.linear], {"l1": "l1", "l2": "l2", "lr_power": "lr_power"})


class AdaFactor(RuleOptimizer):
    """Keeps only row and column means of a matrix's squared gradients. Weight decay reaches every parameter."""

    _rule_uses_step = True

    def __init__(
        self, params: Iterable[Any], learning_rate: Any = None, eps: tuple[float, float] = (1e-30, 1e-3),
        clip_threshold: float = 1.0, decay_rate: float = 0.8, beta1: float | None = 0.9, weight_decay: float = 0.0,
        scale_parameter: bool = True, relative_step: bool = True, warmup_init: bool = False, compression: bool = False,
        loss_scale: float = 1.0,
    ) -> None:  # fmt: skip
        if (learning_rate is None) != check_bool("AdaFactor", "relative_step", relative_step):
            raise ValueError("For 'AdaFactor', give either 'learning_rate' or relative_step=True.")
        if warmup_init and not relative_step:
            raise ValueError("For 'AdaFactor', 'warmup_init' needs relative_step=True.")
        if len(eps) != 2:
            raise ValueError(f"For 'AdaFactor', 'eps' must be a pair, but got {eps}.")
        check_number("AdaFactor", "weight_decay", weight_decay, 0, 1, open_high=True)
        # The decay is decoupled, so the loss scale must not multiply it.
        super().__init__(0.0 if relative_step else learning_rate, params, weight_decay)
        self.loss_scale = check_number("AdaFactor", "loss_scale", loss_scale, 0, open_low=True)
        self.reciprocal_scale, self.need_scale = float32(1 / loss_scale), loss_scale != 1
        if not self.is_group:
            self.decay_flags = (True,) * self.param_length
        self._eps, self._min_scale = (check_number("AdaFactor", "eps", value, 0) for value in eps)
        self.clip_threshold = check_number("AdaFactor", "clip_threshold", clip_threshold, 0)
        self._decay_rate = check_number("AdaFactor", "decay_rate", decay_rate, 0, 1, open_low=True, open_high=True)
        self.beta1 = check_number("AdaFactor", "beta1", beta1 or 0.0, 0)
        self.scale_parameter = scale_parameter and isinstance(learning_rate, (int, float, type(None)))

        first = [self._parameters.clone("exp_avg", init="zeros")] if self.beta1 else []
        if first:
            self.exp_avg = first[0]
        shapes = [p.shape for p in self._parameters]
        self.exp_avg_sq_row = self._zeros("exp_avg_sq_row", [s[:-1] if len(s) > 1 else (1,) for s in shapes])
        self.exp_avg_sq_col = self._zeros("exp_avg_sq_col", [s[:-2] + s[-1:] if len(s) > 1 else (1,) for s in shapes])
        self.exp_avg_sq = self._zeros("exp_avg_sq", [(1,) if len(s) > 1 else s for s in shapes], half=compression)
        self.step = Parameter(float32([0]), name="afactor_step")
        self._use(
            rules.adafactor, [self.exp_avg_sq_row, self.exp_avg_sq_col, self.exp_avg_sq, *first],
            {"beta1": "beta1", "eps": "_eps", "min_scale": "_min_scale", "clip": "clip_threshold",
             "decay_rate": "_decay_rate"},
            relative_step=relative_step, warmup=warmup_init, scale_by_size=self.scale_parameter,
        )  # fmt: skip

    def _zeros(self, prefix: str, shapes: list[tuple[int, ...]], half: bool = False) -> ParameterTuple:
        return ParameterTuple([
            Parameter(Tensor(np.zeros(shape), mstype.float16 if half and p.ndim < 2 else p.dtype), f"{prefix}_{p.name}")
            for p, shape in zip(self._parameters, shapes)
        ])  # fmt: skip

    def _step(self, gradients: Gradients, skip: Tensor | None) -> None:
        super()._step(gradients, skip)
        write(self.step, self.global_step)  # MindSpore reads its count from here when it loads the checkpoint
