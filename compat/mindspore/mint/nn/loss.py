"""Losses whose signatures differ from those in `nn`."""

from mindspore import nn
from mindspore.common.tensor import Tensor
from mindspore.mint.nn import functional

__all__ = ["BCEWithLogitsLoss", "SmoothL1Loss", "KLDivLoss"]


class BCEWithLogitsLoss(nn.BCEWithLogitsLoss):
    """See `functional.binary_cross_entropy_with_logits`."""

    def __init__(self, weight: Tensor | None = None, reduction: str = "mean", pos_weight: Tensor | None = None) -> None:
        super().__init__(reduction, weight, pos_weight)


class SmoothL1Loss(nn.SmoothL1Loss):
    """See `functional.smooth_l1_loss`."""

    def __init__(self, reduction: str = "mean", beta: float = 1.0) -> None:
        super().__init__(beta, reduction)


class KLDivLoss(nn.KLDivLoss):
    """See `functional.kl_div`."""

    def __init__(self, reduction: str = "mean", log_target: bool = False) -> None:
        super().__init__(reduction)
        self.log_target = log_target

    def construct(self, input: Tensor, target: Tensor) -> Tensor:
        return functional.kl_div(input, target, self.reduction, self.log_target)
