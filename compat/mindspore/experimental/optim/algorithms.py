"""The optimizers of `mindspore.experimental.optim`, whose arguments follow PyTorch's."""

from collections.abc import Iterable
from typing import Any, ClassVar

from mindspore._checks import check_bool, check_number
from mindspore.experimental.optim.optimizer import Fills, GroupedRule
from mindspore.nn.optim.descent import check_rprop
from msjax.optim import rules
from msjax.optim.rules import Rule

__all__ = ["SGD", "Adam", "AdamW", "Adamax", "NAdam", "RAdam", "Adagrad", "Adadelta", "RMSprop", "Rprop", "ASGD"]

Group = dict[str, Any]
Pair = tuple[float, float]
Params = Iterable[Any]


class SGD(GroupedRule):
    """Gradient descent, optionally with dampened or Nesterov momentum."""

    _rule: ClassVar[Rule] = rules.sgd
    _fills: Fills = (("accum", 0), ("stat", 1))

    def __init__(
        self, params: Params, lr: Any, momentum: float = 0, dampening: float = 0, weight_decay: float = 0.0,
        nesterov: bool = False, *, maximize: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(params, lr=lr, momentum=momentum, dampening=dampening, weight_decay=weight_decay,
                         nesterov=nesterov, maximize=maximize)  # fmt: skip

    def _check(self, group: Group) -> None:
        super()._check(group)
        if check_bool("SGD", "nesterov", group["nesterov"]) and (not group["momentum"] or group["dampening"]):
            raise ValueError("For 'SGD', 'nesterov' needs a positive 'momentum' and no 'dampening'.")

    def _settings(self, group: Group) -> Group:
        return {key: group[key] for key in ("momentum", "dampening", "nesterov")}


class _TwoMoments(GroupedRule):
    _fills: Fills = (("exp_avg", 0), ("exp_avg_sq", 0))

    def _settings(self, group: Group) -> Group:
        beta1, beta2 = group["betas"]
        return {"beta1": beta1, "beta2": beta2, "eps": group["eps"]}


class Adam(_TwoMoments):
    """Adam with `nn.Adam`'s formula; weight decay joins the gradient."""

    _rule: ClassVar[Rule] = rules.adam
    _fills: Fills = (("exp_avg", 0), ("exp_avg_sq", 0), ("max_exp_avg_sq", 0))
    _counter: ClassVar[tuple[str, Any]] = "state_step", 0

    def __init__(
        self, params: Params, lr: Any = 1e-3, betas: Pair = (0.9, 0.999), eps: float = 1e-8, weight_decay: float = 0.0,
        amsgrad: bool = False, *, maximize: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, amsgrad=amsgrad,
                         maximize=maximize)  # fmt: skip

    def _slots(self, group: Group) -> Iterable[str]:
        return super()._slots(group) if group["amsgrad"] else ("exp_avg", "exp_avg_sq")


class AdamW(Adam):
    """Adam with decoupled weight decay."""

    _rule = rules.adamw

    def __init__(
        self, params: Params, lr: Any = 1e-3, betas: Pair = (0.9, 0.999), eps: float = 1e-8, weight_decay: float = 1e-2,
        amsgrad: bool = False, *, maximize: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(params, lr, betas, eps, weight_decay, amsgrad, maximize=maximize)


class Adamax(_TwoMoments):
    """Adam under the infinity norm."""

    _rule = rules.adamax
    _fills = (("exp_avg", 0), ("exp_inf", 0))

    def __init__(
        self, params: Params, lr: Any = 2e-3, betas: Pair = (0.9, 0.999), eps: float = 1e-8, weight_decay: float = 0.0,
        *, maximize: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, maximize=maximize)

    def _settings(self, group: Group) -> Group:
        return super()._settings(group) | {"eps_in_peak": True}


class NAdam(_TwoMoments):
    """Adam with Nesterov momentum."""

    _rule = rules.nadam
    _fills = (("exp_avg", 0), ("exp_avg_sq", 0), ("mu_product", 1))
    _scalar_slots = ("mu_product",)

    def __init__(
        self, params: Params, lr: Any = 2e-3, betas: Pair = (0.9, 0.999), eps: float = 1e-8, weight_decay: float = 0.0,
        momentum_decay: float = 4e-3,
    ) -> None:  # fmt: skip
        super().__init__(params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay, momentum_decay=momentum_decay)

    def _settings(self, group: Group) -> Group:
        return super()._settings(group) | {"momentum_decay": group["momentum_decay"]}


class RAdam(_TwoMoments):
    """Rectified Adam."""

    _rule = rules.radam

    def __init__(
        self, params: Params, lr: Any = 1e-3, betas: Pair = (0.9, 0.999), eps: float = 1e-8, weight_decay: float = 0.0
    ) -> None:
        super().__init__(params, lr=lr, betas=betas, eps=eps, weight_decay=weight_decay)


class Adagrad(GroupedRule):
    """Divides by the root of the sum of squared gradients."""

    _rule = rules.decaying_adagrad

    def __init__(
        self, params: Params, lr: Any = 1e-2, lr_decay: float = 0.0, weight_decay: float = 0.0,
        initial_accumulator_value: float = 0.0, eps: float = 1e-10, *, maximize: bool = False,
    ) -> None:  # fmt: skip
        start = check_number("Adagrad", "initial_accumulator_value", initial_accumulator_value, 0)
        vars(self)["_fills"] = (("accum", start),)
        super().__init__(params, lr=lr, lr_decay=lr_decay, weight_decay=weight_decay, initial_accumulator_value=start,
                         eps=eps, maximize=maximize)  # fmt: skip

    def _settings(self, group: Group) -> Group:
        return {"eps": group["eps"], "lr_decay": group["lr_decay"]}


class Adadelta(GroupedRule):
    """Scales by the ratio of the recent update size to the recent gradient size."""

    _rule = rules.adadelta
    _fills = (("accum", 0), ("accum_update", 0))

    def __init__(
        self, params: Params, lr: Any = 1.0, rho: float = 0.9, eps: float = 1e-6, weight_decay: float = 0.0,
        *, maximize: bool = False,
    ) -> None:  # fmt: skip
        rho = check_number("Adadelta", "rho", rho, 0, 1)
        super().__init__(params, lr=lr, rho=rho, eps=eps, weight_decay=weight_decay, maximize=maximize)

    def _settings(self, group: Group) -> Group:
        return {"rho": group["rho"], "eps": group["eps"]}


class RMSprop(GroupedRule):
    """Divides by the root of a running mean square, which starts at zero and has `eps` outside the root."""

    _rule = rules.rmsprop_eps_outside
    _fills = (("mean_square", 0), ("moment", 0), ("mean_grad", 0))

    def __init__(
        self, params: Params, lr: Any = 1e-2, alpha: float = 0.99, eps: float = 1e-8, weight_decay: float = 0.0,
        momentum: float = 0.0, centered: bool = False, maximize: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(params, lr=lr, alpha=alpha, eps=eps, weight_decay=weight_decay, momentum=momentum,
                         centered=centered, maximize=maximize)  # fmt: skip

    def _settings(self, group: Group) -> Group:
        return {"decay": group["alpha"], "momentum": group["momentum"], "eps": group["eps"]}

    def _slots(self, group: Group) -> Iterable[str]:
        return super()._slots(group) if group["centered"] else ("mean_square", "moment")


class Rprop(GroupedRule):
    """Steps by the gradient's sign, with a step size for each element."""

    _rule = rules.rprop
    _fills = (("prev", 0), ("step_size", 0))

    def __init__(
        self, params: Params, lr: Any = 1e-2, etas: Pair = (0.5, 1.2), step_sizes: Pair = (1e-6, 50),
        *, maximize: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(params, lr=lr, etas=etas, step_sizes=step_sizes, maximize=maximize)

    def _check(self, group: Group) -> None:
        check_rprop(group["etas"], group["step_sizes"])

    def _settings(self, group: Group) -> Group:
        return dict(zip(("shrink", "grow", "smallest", "largest"), (*group["etas"], *group["step_sizes"])))


class ASGD(GroupedRule):
    """Gradient descent at a decaying rate, with the running mean of the weights in `ax`."""

    _rule = rules.asgd
    _fills = (("mu", 1), ("eta", 0), ("ax", 0))
    _scalar_slots = ("mu", "eta")

    def __init__(
        self, params: Params, lr: Any = 1e-2, lambd: float = 1e-4, alpha: float = 0.75, t0: float = 1e6,
        weight_decay: float = 0.0, maximize: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(params, lr=lr, lambd=lambd, alpha=alpha, t0=t0, weight_decay=weight_decay, maximize=maximize)

    def _settings(self, group: Group) -> Group:
        return {key: group[key] for key in ("lambd", "alpha", "t0")}
