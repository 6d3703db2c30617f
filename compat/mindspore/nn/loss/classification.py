"""Losses over classes."""

from typing import Any

from mindspore import ops
from mindspore._api import is_1x
from mindspore._checks import check_bool, check_choice, check_int, check_number, check_tensor
from mindspore._old_arguments import old_keywords
from mindspore._ops.base import check_indices, dispatch
from mindspore._ops.nn.arguments import check_reduction
from mindspore._ops.nn.losses import softmax_cross_entropy
from mindspore.common.tensor import Tensor
from mindspore.nn.layer.activation import as_activation
from mindspore.nn.loss.base import Reducing
from msjax.ops import class_losses
from msjax.ops import losses as kernels

__all__ = [
    "SoftmaxCrossEntropyWithLogits", "CrossEntropyLoss", "NLLLoss", "BCELoss", "BCEWithLogitsLoss", "KLDivLoss",
    "FocalLoss", "DiceLoss", "MultiClassDiceLoss", "SoftMarginLoss", "MultiLabelSoftMarginLoss", "MultiMarginLoss",
    "MultilabelMarginLoss", "SampledSoftmaxLoss", "CTCLoss",
]  # fmt: skip


class _Weighted(Reducing):
    def __init__(self, weight: Tensor | None = None, reduction: str = "mean") -> None:
        super().__init__(reduction)
        self.weight = None if weight is None else check_tensor(self.cls_name, "weight", weight)


class SoftmaxCrossEntropyWithLogits(Reducing):
    """Cross entropy over the last axis against distributions or, if `sparse`, class numbers; by default not reduced."""

    @old_keywords(is_grad=None)
    def __init__(self, sparse: bool = False, reduction: str | None = "none") -> None:
        super().__init__(reduction)
        self.sparse = check_bool(self.cls_name, "sparse", sparse)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return softmax_cross_entropy(logits, labels, self.sparse, self.reduction)


class CrossEntropyLoss(_Weighted):
    """See `ops.cross_entropy`."""

    def __init__(
        self,
        weight: Tensor | None = None,
        ignore_index: int = -100,
        reduction: str = "mean",
        label_smoothing: float = 0.0,
    ) -> None:
        super().__init__(weight, reduction)
        self.ignore_index = check_int(self.cls_name, "ignore_index", ignore_index)
        self.label_smoothing = check_number(self.cls_name, "label_smoothing", label_smoothing, 0, 1)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.cross_entropy(logits, labels, self.weight, self.ignore_index, self.reduction, self.label_smoothing)


class NLLLoss(_Weighted):
    """See `ops.nll_loss`."""

    def __init__(self, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean") -> None:
        super().__init__(weight, reduction)
        self.ignore_index = check_int(self.cls_name, "ignore_index", ignore_index)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.nll_loss(logits, labels, self.weight, self.ignore_index, self.reduction)


class BCELoss(_Weighted):
    """See `ops.binary_cross_entropy`; under `--api 1.x` it does not reduce by default."""

    def __init__(self, weight: Tensor | None = None, reduction: str | None = None) -> None:
        super().__init__(weight, reduction or ("none" if is_1x() else "mean"))

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.binary_cross_entropy(logits, labels, self.weight, self.reduction)


class BCEWithLogitsLoss(_Weighted):
    """See `ops.binary_cross_entropy_with_logits`."""

    def __init__(self, reduction: str = "mean", weight: Tensor | None = None, pos_weight: Tensor | None = None) -> None:
        super().__init__(weight, reduction)
        self.pos_weight = None if pos_weight is None else check_tensor(self.cls_name, "pos_weight", pos_weight)

    def construct(self, input: Tensor, target: Tensor) -> Tensor:
        return ops.binary_cross_entropy_with_logits(input, target, self.weight, self.pos_weight, self.reduction)


class KLDivLoss(Reducing):
    """See `ops.kl_div`."""

    def __init__(self, reduction: str = "mean") -> None:
        super().__init__()
        self.reduction = check_reduction("KLDivLoss", reduction, "batchmean")

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.kl_div(logits, labels, self.reduction)


class FocalLoss(_Weighted):
    """Cross entropy scaled by `(1 - p)^gamma`; axis 1 of the labels holds one class number or a distribution."""

    def __init__(self, weight: Tensor | None = None, gamma: float = 2.0, reduction: str = "mean") -> None:
        super().__init__(weight, reduction)
        self.gamma = check_number("FocalLoss", "gamma", gamma)

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        loss = dispatch(
            class_losses.focal_loss,
            logits,
            labels,
            self.weight,
            gamma=self.gamma,
            reduction=self.reduction,
            checked=True,
        )
        if labels.shape[1] == 1:
            check_indices("FocalLoss", labels, -logits.shape[1], logits.shape[1], error=RuntimeError)
        return loss


class DiceLoss(Reducing):
    """One minus the Dice coefficient of two masks."""

    def __init__(self, smooth: float = 1e-5) -> None:
        super().__init__()
        self.smooth = check_number("DiceLoss", "smooth", smooth, 0, open_low=True)

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        return dispatch(kernels.dice_loss, logits, label, smooth=self.smooth)


class MultiClassDiceLoss(Reducing):
    """The mean `DiceLoss` of the classes on axis 1, after `activation`; class `ignore_indiex` counts as zero."""

    def __init__(
        self, weights: Tensor | None = None, ignore_indiex: int | None = None, activation: Any = "softmax"
    ) -> None:
        super().__init__()
        if weights is not None and check_tensor(self.cls_name, "weights", weights).ndim != 2:
            raise ValueError(f"For 'MultiClassDiceLoss', 'weights' must have 2 dimensions, but got {weights.shape}.")
        if isinstance(activation, str):
            choices = ("softmax", "logsoftmax", "relu", "relu6", "tanh", "sigmoid")
            check_choice(self.cls_name, "activation", activation, choices)
        self.weights, self.ignore_indiex = weights, ignore_indiex
        self.activation = as_activation(self.cls_name, activation)

    def construct(self, logits: Tensor, label: Tensor) -> Tensor:
        if self.activation is not None:
            logits = self.activation(logits)
        return dispatch(kernels.multiclass_dice_loss, logits, label, self.weights, ignored=self.ignore_indiex)


class SoftMarginLoss(Reducing):
    """See `ops.soft_margin_loss`."""

    def construct(self, logits: Tensor, labels: Tensor) -> Tensor:
        return ops.soft_margin_loss(logits, labels, self.reduction)


class MultiLabelSoftMarginLoss(_Weighted):
    """See `ops.multilabel_soft_margin_loss`."""

    def construct(self, x: Tensor, target: Tensor) -> Tensor:
        return ops.multilabel_soft_margin_loss(x, target, self.weight, self.reduction)


class MultiMarginLoss(_Weighted):
    """See `ops.multi_margin_loss`; a weight given to the constructor wins over one given to the call."""

    def __init__(self, p: int = 1, margin: float = 1.0, reduction: str = "mean", weight: Tensor | None = None) -> None:
        super().__init__(weight, reduction)
        self.p, self.margin = check_choice("MultiMarginLoss", "p", p, (1, 2)), margin

    def construct(self, x: Tensor, target: Tensor, weight: Tensor | None = None) -> Tensor:
        weight = weight if self.weight is None else self.weight
        return ops.multi_margin_loss(x, target, self.p, self.margin, weight, self.reduction)


class MultilabelMarginLoss(Reducing):
    """See `ops.multilabel_margin_loss`."""

    def construct(self, x: Tensor, target: Tensor) -> Tensor:
        return ops.multilabel_margin_loss(x, target, self.reduction)


class SampledSoftmaxLoss(Reducing):
    """Softmax cross entropy over the true classes and `num_sampled` others, drawn uniformly or given."""

    def __init__(
        self,
        num_sampled: int,
        num_classes: int,
        num_true: int = 1,
        sampled_values: tuple[Tensor, Tensor, Tensor] | None = None,
        remove_accidental_hits: bool = True,
        seed: int = 0,
        reduction: str = "none",
    ) -> None:
        super().__init__(reduction)
        self.num_classes = check_int(self.cls_name, "num_classes", num_classes, 1)
        self.num_sampled = check_int(self.cls_name, "num_sampled", num_sampled, 1, num_classes)
        self.num_true = check_int(self.cls_name, "num_true", num_true, 1, num_classes)
        self.sampled_values = sampled_values
        self.sampler = ops.UniformCandidateSampler(
            num_true, num_sampled, True, num_classes, seed, remove_accidental_hits
        )

    def construct(self, weights: Tensor, biases: Tensor, labels: Tensor, logits: Tensor) -> Tensor:
        labels = labels.reshape(-1, self.num_true)
        check_indices("SampledSoftmaxLoss", labels, -weights.shape[0], weights.shape[0], error=RuntimeError)
        sampled = self.sampler(labels) if self.sampled_values is None else self.sampled_values
        return dispatch(
            class_losses.sampled_softmax_loss, weights, biases, labels, logits, *sampled, reduction=self.reduction
        )


class CTCLoss(Reducing):
    """See `ops.ctc_loss`; it also takes a single sequence, with `log_probs` of shape `(T, C)`."""

    def __init__(self, blank: int = 0, reduction: str = "mean", zero_infinity: bool = False) -> None:
        super().__init__(reduction)
        self.blank = check_int("CTCLoss", "blank", blank, 0)
        self.zero_infinity = check_bool("CTCLoss", "zero_infinity", zero_infinity)

    def construct(self, log_probs: Tensor, targets: Tensor, input_lengths: Any, target_lengths: Any) -> Tensor:
        single = log_probs.ndim == 2
        if single:
            log_probs, targets = log_probs[:, None], targets.reshape(1, -1)
        lengths = (input_lengths, target_lengths)
        loss, _ = ops.ctc_loss(log_probs, targets, *lengths, self.blank, self.reduction, self.zero_infinity)
        return loss.reshape(()) if single else loss
