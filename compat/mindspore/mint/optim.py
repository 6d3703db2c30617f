"""Optimizers with PyTorch's formulas."""

from collections.abc import Iterable
from typing import Any

from mindspore.experimental import optim
from mindspore.experimental.optim.optimizer import Fills
from msjax.optim import rules

__all__ = ["SGD", "Adam", "AdamW", "FusedAdamW"]


class SGD(optim.SGD):
    """Gradient descent, optionally with dampened or Nesterov momentum."""

    _rule = rules.counted_sgd
    _fills = (("momentum_buf", 0),)


class _PeakOnDemand(optim.Adam):
    """Keeps the state of AMSGrad only once a group asks for it."""

    _fills: Fills = (("exp_avg", 0), ("exp_avg_sq", 0))

    def _check(self, group: dict[str, Any]) -> None:
        super()._check(group)
        self._provide_peak(group)

    def _slots(self, group: dict[str, Any]) -> Iterable[str]:
        self._provide_peak(group)  # the flag may have been set since the last step
        return super()._slots(group)

    def _provide_peak(self, group: dict[str, Any]) -> None:
        if group["amsgrad"] and not hasattr(self, "max_exp_avg_sq"):
            self._fills = optim.Adam._fills
            self.max_exp_avg_sq = self.parameters.clone("max_exp_avg_sq", init="zeros")


class Adam(_PeakOnDemand):
    """Adam as published; weight decay joins the gradient."""

    _rule = rules.corrected_adam
    _counter = "state_step", [0]


class AdamW(_PeakOnDemand, optim.AdamW):
    """Adam with decoupled weight decay."""

    _counter = "state_step", [-1]


class FusedAdamW(AdamW):
    """`AdamW`, whose step is always one fused program."""
