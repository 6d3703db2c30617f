"""Gradient descent with momentum, averaging or layer-wise rates."""

from collections.abc import Callable, Iterable
from typing import Any

from mindspore._checks import check_bool, check_number, check_type
from mindspore._ops.base import Tensor, dispatch
from mindspore.common.initializer import no_init_parameters
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.nn.optim.fused import RuleOptimizer, SkippableUpdate, check_gradients, rate_operands, step_unless
from mindspore.nn.optim.optimizer import Gradients, Optimizer, float32
from msjax.optim import rules
from msjax.optim.stepping import lars_all

__all__ = ["Momentum", "SGD", "ASGD", "Rprop", "LARS"]


class Momentum(RuleOptimizer):
    """`v = momentum v + g`, `w -= learning_rate v`."""

    def __init__(
        self, params: Iterable[Any], learning_rate: Any, momentum: float, weight_decay: Any = 0.0,
        loss_scale: float = 1.0, use_nesterov: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        check_number("Momentum", "momentum", check_type("Momentum", "momentum", momentum, (float,)), 0)
        self.momentum = Parameter(float32(momentum), name="momentum")
        self.params = self._parameters
        self.use_nesterov = check_bool("Momentum", "use_nesterov", use_nesterov)
        self.moments = self.params.clone("moments", init="zeros")
        self._use(rules.momentum, [self.moments], {"momentum": "momentum"}, nesterov=use_nesterov)


class SGD(RuleOptimizer):
    """Gradient descent, optionally with dampened or Nesterov momentum."""

    def __init__(
        self, params: Iterable[Any], learning_rate: Any = 0.1, momentum: float = 0.0, dampening: float = 0.0,
        weight_decay: Any = 0.0, nesterov: bool = False, loss_scale: float = 1.0,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.momentum = Parameter(float32(check_number("SGD", "momentum", momentum, 0)), name="momentum")
        self.dampening = float(check_number("SGD", "dampening", dampening, 0))
        self.nesterov = check_bool("SGD", "nesterov", nesterov)
        if nesterov and (not momentum or dampening):
            raise ValueError("For 'SGD', 'nesterov' needs a positive 'momentum' and no 'dampening'.")
        # While the momentum is zero the slots, twice the model's size, are neither filled nor passed through a step.
        with no_init_parameters():
            self.accum = self._parameters.clone("accum", init="zeros")
            self.stat = self._parameters.clone("stat", init="ones")
        self._zero_momentum: Any = self.momentum._value
        self._use(rules.gradient_descent, [], {})
        if momentum:
            self._use_momentum()

    def _use_momentum(self) -> None:
        self._zero_momentum = None
        hyper = {"momentum": "momentum", "dampening": "dampening"}
        self._use(rules.sgd, [self.accum, self.stat], hyper, nesterov=self.nesterov)

    def _step(self, gradients: Gradients, skip: Tensor | None) -> None:
        if self._zero_momentum is not None and self._zero_momentum is not self.momentum._value:
            self._use_momentum()
        super()._step(gradients, skip)


class ASGD(RuleOptimizer):
    """Gradient descent at a decaying rate, with the running mean of the weights in `ax`."""

    _rule_uses_step = True

    def __init__(
        self, params: Iterable[Any], learning_rate: Any = 0.1, lambd: float = 1e-4, alpha: float = 0.75,
        t0: float = 1e6, weight_decay: Any = 0.0,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay)
        self.lambd = check_number("ASGD", "lambd", lambd)
        self.alpha = check_number("ASGD", "alpha", alpha)
        self.t0 = float32([check_number("ASGD", "t0", t0)])
        self.mu = ParameterTuple([Parameter(float32(1), name=f"mu_{p.name}") for p in self._parameters])
        self.eta = ParameterTuple([Parameter(float32(0), name=f"eta_{p.name}") for p in self._parameters])
        self.ax = self._parameters.clone("ax_", init="zeros")
        self._use(rules.asgd, [self.mu, self.eta, self.ax], {"lambd": "lambd", "alpha": "alpha", "t0": "t0"})


def check_rprop(etas: tuple[float, float], step_sizes: tuple[float, float]) -> None:
    """Check the two pairs that every spelling of Rprop takes."""
    for name, pair in (("etas", etas), ("step_sizes", step_sizes)):
        if len(check_type("Rprop", name, pair, (tuple, list))) != 2:
            raise ValueError(f"For 'Rprop', '{name}' must be a pair, but got {pair}.")
    check_number("Rprop", "etas[0]", etas[0], 0, 1, open_low=True, open_high=True)
    check_number("Rprop", "etas[1]", etas[1], 1, open_low=True)
    check_number("Rprop", "step_sizes[1]", step_sizes[1], step_sizes[0])


class Rprop(RuleOptimizer):
    """Resilient backpropagation: steps by the gradient's sign, with a step size for each element."""

    _rule_uses_step = True

    def __init__(
        self, params: Iterable[Any], learning_rate: Any = 0.1, etas: tuple[float, float] = (0.5, 1.2),
        step_sizes: tuple[float, float] = (1e-6, 50.0), weight_decay: Any = 0.0,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, params, weight_decay)
        check_rprop(etas, step_sizes)
        self.etaminus, self.etaplus = etas
        self.step_size_min, self.step_size_max = step_sizes
        self.prev = self._parameters.clone("prev", init="zeros")
        self.step_size = self._parameters.clone("step_size", init="zeros")
        hyper = {"shrink": "etaminus", "grow": "etaplus", "smallest": "step_size_min", "largest": "step_size_max"}
        self._use(rules.rprop, [self.prev, self.step_size], hyper)


def _is_weight(parameter: Parameter) -> bool:
    return "LayerNorm" not in parameter.name and "bias" not in parameter.name


class LARS(SkippableUpdate, Optimizer):
    """Scales each gradient that `lars_filter` accepts by its layer's trust ratio, then runs `optimizer`.

    It takes over that optimizer's weight decay and loss scale; the other parameters are not decayed.
    """

    def __init__(
        self, optimizer: Optimizer, epsilon: float = 1e-5, coefficient: float = 0.001, use_clip: bool = False,
        lars_filter: Callable[[Parameter], bool] = _is_weight,
    ) -> None:  # fmt: skip
        check_type("LARS", "optimizer", optimizer, (Optimizer,))
        super().__init__(0.0, optimizer.parameters, loss_scale=optimizer.loss_scale)
        del self.learning_rate, self.global_step
        self.opt = optimizer
        self.global_step = optimizer.global_step
        self.epsilon = check_number("LARS", "epsilon", epsilon)
        self.coefficient = check_number("LARS", "coefficient", coefficient)
        self.use_clip = check_bool("LARS", "use_clip", use_clip)
        self.lars_flag = tuple(bool(lars_filter(parameter)) for parameter in self.parameters)
        self.decay_flags = tuple(optimizer.decay_flags)
        optimizer.exec_weight_decay = optimizer.need_scale = False

    def get_lr(self) -> Any:
        return self.opt.get_lr()

    def _step(self, gradients: Gradients, skip: Tensor | None) -> None:
        inner = self.opt
        rates = rate_operands(inner) if self.use_clip else 1.0
        scaled = dispatch(
            lars_all, check_gradients(self, gradients), tuple(self.parameters), rates, inner.get_weight_decay(),
            self.global_step, self.loss_scale, adapted=self.lars_flag, decayed=self.decay_flags, eps=self.epsilon,
            coefficient=self.coefficient, clip=self.use_clip,
        )  # fmt: skip
        step_unless(inner, scaled, skip)
