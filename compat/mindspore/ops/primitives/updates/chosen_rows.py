"""Optimizer steps on the rows `indices` of one parameter, in place. The gradients of a repeated row add up."""

from typing import Any

from mindspore._ops.base import Tensor
from mindspore._ops.updates import apply_rule
from mindspore.ops.primitive import Primitive
from msjax.optim import rules

__all__ = [
    "SparseApplyAdadelta", "SparseApplyAdagrad", "SparseApplyAdagradV2", "SparseApplyProximalAdagrad",
    "FusedSparseProximalAdagrad", "SparseApplyFtrl", "FusedSparseFtrl", "SparseApplyFtrlV2", "SparseApplyRMSProp",
    "FusedSparseLazyAdam", "FusedSparseAdam",
]  # fmt: skip

Scalar = Any  # a number, or a Tensor with one element
State = tuple[Tensor, ...]


class SparseApplyAdadelta(Primitive):
    """See `rules.adadelta`."""

    def __init__(self, epsilon: float, use_locking: bool = False) -> None:
        super().__init__()
        self.epsilon = epsilon

    def __call__(
        self, var: Tensor, accum: Tensor, accum_update: Tensor, lr: Scalar, rho: Scalar, grad: Tensor, indices: Tensor,
    ) -> State:  # fmt: skip
        return apply_rule(rules.adadelta, [var, accum, accum_update], grad, indices, lr=lr, rho=rho, eps=self.epsilon)


class SparseApplyAdagrad(Primitive):
    """See `rules.adagrad`."""

    def __init__(self, lr: float, update_slots: bool = True, use_locking: bool = False) -> None:
        super().__init__()
        self.lr, self.update_slots = lr, update_slots

    def __call__(self, var: Tensor, accum: Tensor, grad: Tensor, indices: Tensor) -> State:
        return apply_rule(rules.adagrad, [var, accum], grad, indices, lr=self.lr, accumulate=self.update_slots)


class SparseApplyAdagradV2(Primitive):
    """`SparseApplyAdagrad` with `epsilon` added to the root."""

    def __init__(self, lr: float, epsilon: float, use_locking: bool = False, update_slots: bool = True) -> None:
        super().__init__()
        self.lr, self.epsilon, self.update_slots = lr, epsilon, update_slots

    def __call__(self, var: Tensor, accum: Tensor, grad: Tensor, indices: Tensor) -> State:
        return apply_rule(rules.adagrad, [var, accum], grad, indices, lr=self.lr, eps=self.epsilon,
                          accumulate=self.update_slots)  # fmt: skip


class SparseApplyProximalAdagrad(Primitive):
    """See `rules.proximal_adagrad`."""

    def __init__(self, use_locking: bool = False) -> None:
        super().__init__()

    def __call__(
        self, var: Tensor, accum: Tensor, lr: Scalar, l1: Scalar, l2: Scalar, grad: Tensor, indices: Tensor,
    ) -> State:  # fmt: skip
        return apply_rule(rules.proximal_adagrad, [var, accum], grad, indices, lr=lr, l1=l1, l2=l2)


class FusedSparseProximalAdagrad(SparseApplyProximalAdagrad):
    """See `SparseApplyProximalAdagrad`."""


class SparseApplyFtrl(Primitive):
    """See `rules.ftrl`."""

    def __init__(self, lr: float, l1: float, l2: float, lr_power: float, use_locking: bool = False) -> None:
        super().__init__()
        self.lr, self.l1, self.l2, self.lr_power = lr, l1, l2, lr_power

    def __call__(self, var: Tensor, accum: Tensor, linear: Tensor, grad: Tensor, indices: Tensor) -> State:
        return apply_rule(rules.ftrl, [var, accum, linear], grad, indices, lr=self.lr, l1=self.l1,
                          l2=self.l2, lr_power=self.lr_power)  # fmt: skip


class FusedSparseFtrl(SparseApplyFtrl):
    """See `SparseApplyFtrl`."""


class SparseApplyFtrlV2(Primitive):
    """`SparseApplyFtrl` with a second L2 penalty, which joins the gradient."""

    def __init__(
        self, lr: float, l1: float, l2: float, l2_shrinkage: float, lr_power: float, use_locking: bool = False
    ) -> None:
        super().__init__()
        self.lr, self.l1, self.l2, self.l2_shrinkage, self.lr_power = lr, l1, l2, l2_shrinkage, lr_power

    def __call__(self, var: Tensor, accum: Tensor, linear: Tensor, grad: Tensor, indices: Tensor) -> State:
        return apply_rule(rules.ftrl, [var, accum, linear], grad, indices, lr=self.lr, l1=self.l1,
                          l2=self.l2, lr_power=self.lr_power, l2_shrinkage=self.l2_shrinkage)  # fmt: skip


class SparseApplyRMSProp(Primitive):
    """See `rules.rmsprop`."""

    def __init__(self, rho: float, momentum: float, epsilon: float, use_locking: bool = False) -> None:
        super().__init__()
        self.rho, self.momentum, self.epsilon = rho, momentum, epsilon

    def __call__(self, var: Tensor, ms: Tensor, mom: Tensor, lr: Scalar, grad: Tensor, indices: Tensor) -> State:
        return apply_rule(rules.rmsprop, [var, ms, mom], grad, indices, lr=lr, decay=self.rho,
                          momentum=self.momentum, eps=self.epsilon)  # fmt: skip


class FusedSparseLazyAdam(Primitive):
    """See `rules.adam`."""

    _lazy = True

    def __init__(self, use_locking: bool = False, use_nesterov: bool = False) -> None:
        super().__init__()
        self.use_nesterov = use_nesterov

    def __call__(
        self, var: Tensor, m: Tensor, v: Tensor, beta1_power: Scalar, beta2_power: Scalar, lr: Scalar, beta1: Scalar,
        beta2: Scalar, epsilon: Scalar, gradient: Tensor, indices: Tensor,
    ) -> State:  # fmt: skip
        return apply_rule(rules.adam, [var, m, v], gradient, indices, lazy=self._lazy, lr=lr, beta1=beta1,
                          beta2=beta2, eps=epsilon, beta1_power=beta1_power, beta2_power=beta2_power,
                          nesterov=self.use_nesterov)  # fmt: skip


class FusedSparseAdam(FusedSparseLazyAdam):
    """`FusedSparseLazyAdam`, except that the other rows move too, as if their gradient were zero."""

    _lazy = False
