"""Loss operators."""

from mindspore._checks import check_bool, check_choice, check_int, check_number
from mindspore._ops.base import Tensor, cast, check_indices, dispatch
from mindspore._ops.nn import losses as _ops
from mindspore._ops.nn.arguments import check_reduction
from mindspore.ops.primitive import Primitive
from msjax.ops import class_losses
from msjax.ops.losses import l2_loss

__all__ = [
    "SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits", "SigmoidCrossEntropyWithLogits",
    "BCEWithLogitsLoss", "BinaryCrossEntropy", "NLLLoss", "KLDivLoss", "SmoothL1Loss", "SoftMarginLoss",
    "MultiMarginLoss", "MultilabelMarginLoss", "TripletMarginLoss", "L2Loss", "InTopK",
]  # fmt: skip


class _Reducing(Primitive):
    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = check_reduction(self.name, reduction)


class SoftmaxCrossEntropyWithLogits(Primitive):
    """The cross entropy of each row against a distribution, and its gradient."""

    def __call__(self, logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        loss = _ops.softmax_cross_entropy(logits, labels, False, "none")
        return loss, dispatch(class_losses.softmax_cross_entropy_gradient, logits, labels)


class SparseSoftmaxCrossEntropyWithLogits(Primitive):
    """The mean cross entropy against class numbers or, with `is_grad`, its gradient."""

    def __init__(self, is_grad: bool = False) -> None:
        super().__init__()
        self.is_grad = check_bool(self.name, "is_grad", is_grad)

    def __call__(self, logits: Tensor, labels: Tensor) -> Tensor:
        if self.is_grad:
            check_indices(self.name, labels, 0, logits.shape[-1], error=RuntimeError)
            return dispatch(class_losses.softmax_cross_entropy_gradient, logits, labels, mean=True)
        return _ops.softmax_cross_entropy(logits, labels, True, "mean")


class SigmoidCrossEntropyWithLogits(Primitive):
    """`binary_cross_entropy_with_logits` of each element."""

    def __call__(self, logits: Tensor, label: Tensor) -> Tensor:
        return _ops.binary_cross_entropy_with_logits(logits, label, reduction="none")


class BCEWithLogitsLoss(_Reducing):
    """See `binary_cross_entropy_with_logits`."""

    def __call__(
        self, input: Tensor, target: Tensor, weight: Tensor | None = None, posWeight: Tensor | None = None
    ) -> Tensor:
        return _ops.binary_cross_entropy_with_logits(input, target, weight, posWeight, self.reduction)


class BinaryCrossEntropy(_Reducing):
    """See `binary_cross_entropy`."""

    def __call__(self, input: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
        return _ops.binary_cross_entropy(input, target, weight, self.reduction)


class NLLLoss(_Reducing):
    """`nll_loss`, and the total weight of the targets."""

    def __init__(self, reduction: str = "mean", ignore_index: int = -100) -> None:
        super().__init__(reduction)
        self.ignore_index = check_int("NLLLoss", "ignore_index", ignore_index)

    def __call__(self, logits: Tensor, labels: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        loss = _ops.nll_loss(logits, labels, weight, self.ignore_index, self.reduction)
        total = dispatch(class_losses.total_weight, labels, weight, ignore_index=self.ignore_index)
        return loss, cast(total, weight.dtype)


class KLDivLoss(Primitive):
    """See `kl_div`."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = check_reduction("KLDivLoss", reduction, "batchmean")

    def __call__(self, logits: Tensor, labels: Tensor) -> Tensor:
        return _ops.kl_div(logits, labels, self.reduction)


class SmoothL1Loss(_Reducing):
    """See `smooth_l1_loss`."""

    def __init__(self, beta: float = 1.0, reduction: str = "none") -> None:
        super().__init__(reduction)
        self.beta = check_number("SmoothL1Loss", "beta", beta, 0)

    def __call__(self, prediction: Tensor, target: Tensor) -> Tensor:
        return _ops.smooth_l1_loss(prediction, target, self.beta, self.reduction)


class SoftMarginLoss(_Reducing):
    """See `soft_margin_loss`."""

    def __call__(self, input: Tensor, target: Tensor) -> Tensor:
        return _ops.soft_margin_loss(input, target, self.reduction)


class MultiMarginLoss(_Reducing):
    """See `multi_margin_loss`."""

    def __init__(self, p: int = 1, margin: float = 1.0, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.p = check_choice("MultiMarginLoss", "p", p, (1, 2))
        self.margin = check_number("MultiMarginLoss", "margin", margin)

    def __call__(self, x: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
        return _ops.multi_margin_loss(x, target, self.p, self.margin, weight, self.reduction)


class MultilabelMarginLoss(_Reducing):
    """`multilabel_margin_loss`, and which classes are targets."""

    def __call__(self, x: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        return _ops.multilabel_margin_loss_and_mask(x, target, self.reduction)


class TripletMarginLoss(_Reducing):
    """See `triplet_margin_loss`."""

    def __init__(self, p: int = 2, swap: bool = False, eps: float = 1e-6, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.p, self.swap, self.eps = p, swap, eps

    def __call__(self, x: Tensor, positive: Tensor, negative: Tensor, margin: Tensor) -> Tensor:
        return _ops.triplet_margin_loss(x, positive, negative, margin, self.p, self.eps, self.swap, self.reduction)


class L2Loss(Primitive):
    """`sum(x²) / 2`."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return dispatch(l2_loss, input_x)


class InTopK(Primitive):
    """`intopk` with `k` fixed."""

    def __init__(self, k: int) -> None:
        super().__init__()
        self.k = check_int("InTopK", "k", k)

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return _ops.intopk(x1, x2, self.k)
