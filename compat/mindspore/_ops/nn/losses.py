"""Loss functions. `reduction` is "mean", "sum" or "none"."""

from mindspore._checks import check_bool, check_choice, check_int, check_number
from mindspore._ops.base import Tensor, binary, check_indices, dispatch, floating
from msjax.ops import class_losses
from msjax.ops import losses as kernels

__all__ = [
    "mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss", "cross_entropy", "nll_loss", "binary_cross_entropy",
    "binary_cross_entropy_with_logits", "kl_div", "gaussian_nll_loss", "soft_margin_loss",
    "multilabel_soft_margin_loss", "multi_margin_loss", "multilabel_margin_loss", "hinge_embedding_loss",
    "margin_ranking_loss", "cosine_embedding_loss", "triplet_margin_loss", "intopk",
]  # fmt: skip


def mse_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """The squared error."""
    if not target.dtype.is_floating_point:
        input = floating(input)
    return binary(kernels.mse_loss, input, target, reduction=reduction)


def l1_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """The absolute error."""
    return binary(kernels.l1_loss, input, target, reduction=reduction)


def smooth_l1_loss(input: Tensor, target: Tensor, beta: float = 1.0, reduction: str = "none") -> Tensor:
    """The absolute error, made quadratic below `beta`."""
    check_number("smooth_l1_loss", "beta", beta, 0)
    return binary(kernels.smooth_l1_loss, input, target, beta=beta, reduction=reduction)


def huber_loss(input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0) -> Tensor:
    """Half the squared error, made linear above `delta`."""
    check_number("huber_loss", "delta", delta, 0, open_low=True)
    return binary(kernels.huber_loss, input, target, delta=delta, reduction=reduction)


def _check_classes(owner: str, scores: Tensor, target: Tensor, ignore_index: int | None) -> None:
    if target.dtype.is_integer and scores.ndim:
        classes = scores.shape[min(scores.ndim - 1, 1)]
        check_indices(owner, target, -classes, classes, ignore=ignore_index, error=RuntimeError)


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Cross entropy of the scores on axis 1 against class numbers or probabilities."""
    smoothing = check_number("cross_entropy", "label_smoothing", label_smoothing, 0, 1)
    options = {"ignore_index": ignore_index, "smoothing": smoothing, "reduction": reduction}
    loss = dispatch(class_losses.cross_entropy, input, target, weight, checked=True, **options)
    _check_classes("cross_entropy", input, target, ignore_index)
    return loss


def nll_loss(
    inputs: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    """Minus the log probability, on axis 1, of each target class."""
    options = {"ignore_index": ignore_index, "smoothing": label_smoothing, "reduction": reduction}
    loss = dispatch(class_losses.nll_loss, inputs, target, weight, checked=True, **options)
    _check_classes("nll_loss", inputs, target, ignore_index)
    return loss


def softmax_cross_entropy(logits: Tensor, labels: Tensor, sparse: bool, reduction: str) -> Tensor:
    loss = dispatch(
        class_losses.softmax_cross_entropy, logits, labels, sparse=sparse, reduction=reduction, checked=True
    )
    # MindSpore one-hot encodes for the other reductions, so there a label out of range counts for nothing.
    if sparse and reduction == "mean":
        check_indices("SoftmaxCrossEntropyWithLogits", labels, 0, logits.shape[-1], error=RuntimeError)
    return loss


def binary_cross_entropy(
    logits: Tensor, labels: Tensor, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    """Binary cross entropy; despite their name, `logits` are probabilities."""
    return dispatch(kernels.binary_cross_entropy, logits, labels, weight, reduction=reduction)


def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    pos_weight: Tensor | None = None,
    reduction: str = "mean",
) -> Tensor:
    """Binary cross entropy of `sigmoid(input)`; `pos_weight` scales the term of the positive class."""
    return dispatch(kernels.sigmoid_cross_entropy, input, target, weight, pos_weight, reduction=reduction)


def kl_div(logits: Tensor, labels: Tensor, reduction: str = "mean") -> Tensor:
    """`labels (log labels - logits)` for log probabilities `logits`; "batchmean" divides the sum by the batch size."""
    return dispatch(kernels.kl_div, logits, labels, reduction=reduction)


def gaussian_nll_loss(
    x: Tensor, target: Tensor, var: Tensor, full: bool = False, eps: float = 1e-6, reduction: str = "mean"
) -> Tensor:
    """The negative log likelihood of `target` under a normal distribution with mean `x` and variance `var`."""
    check_number("gaussian_nll_loss", "eps", eps, 0, open_low=True)
    check_bool("gaussian_nll_loss", "full", full)
    return dispatch(kernels.gaussian_nll_loss, x, target, var, full=full, epsilon=eps, reduction=reduction)


def soft_margin_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """`log(1 + exp(-target input))`."""
    return dispatch(kernels.soft_margin_loss, input, target, reduction=reduction)


def multilabel_soft_margin_loss(
    input: Tensor, target: Tensor, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    """Binary cross entropy with logits, averaged over the classes."""
    return dispatch(kernels.multilabel_soft_margin_loss, input, target, weight, reduction=reduction)


def multi_margin_loss(
    input: Tensor, target: Tensor, p: int = 1, margin: float = 1, weight: Tensor | None = None, reduction: str = "mean"
) -> Tensor:
    """The multi-class hinge loss, to the power `p`."""
    check_choice("multi_margin_loss", "p", p, (1, 2))
    check_indices("multi_margin_loss", target, 0, input.shape[-1], error=ValueError)
    return dispatch(class_losses.multi_margin_loss, input, target, weight, power=p, margin=margin, reduction=reduction)


def multilabel_margin_loss_and_mask(input: Tensor, target: Tensor, reduction: str) -> tuple[Tensor, Tensor]:
    check_indices("multilabel_margin_loss", target, -1, input.shape[-1], error=ValueError)
    return dispatch(class_losses.multilabel_margin_loss, input, target, reduction=reduction)


def multilabel_margin_loss(input: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    """The hinge loss between the classes that a row of `target` lists, up to its first -1, and the others."""
    return multilabel_margin_loss_and_mask(input, target, reduction)[0]


def hinge_embedding_loss(inputs: Tensor, targets: Tensor, margin: float = 1.0, reduction: str = "mean") -> Tensor:
    """`inputs` where the target is 1, `max(margin - inputs, 0)` where it is -1."""
    check_number("hinge_embedding_loss", "margin", margin)
    return dispatch(kernels.hinge_embedding_loss, inputs, targets, margin=margin, reduction=reduction)


def margin_ranking_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: str = "mean"
) -> Tensor:
    """`max(margin - target (input1 - input2), 0)`."""
    check_number("margin_ranking_loss", "margin", margin)
    return dispatch(kernels.margin_ranking_loss, input1, input2, target, margin=margin, reduction=reduction)


def cosine_embedding_loss(
    input1: Tensor, input2: Tensor, target: Tensor, margin: float = 0.0, reduction: str = "mean"
) -> Tensor:
    """`1 - cos` where the target is 1, `max(cos - margin, 0)` where it is -1."""
    check_number("cosine_embedding_loss", "margin", margin, -1, 1)
    return dispatch(kernels.cosine_embedding_loss, floating(input1), input2, target, margin=margin, reduction=reduction)


def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float | Tensor = 1.0,
    p: int = 2,
    eps: float = 1e-6,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    """`max(d(anchor, positive) - d(anchor, negative) + margin, 0)` in the `p`-norm."""
    options = {"power": p, "epsilon": eps, "swap": check_bool("triplet_margin_loss", "swap", swap)}
    return dispatch(
        kernels.triplet_margin_loss, floating(anchor), positive, negative, margin, reduction=reduction, **options
    )


def intopk(x1: Tensor, x2: Tensor, k: int) -> Tensor:
    """Whether each target class `x2` is among the `k` best scores of its row of `x1`."""
    return dispatch(class_losses.in_top_k, x1, x2, k=check_int("intopk", "k", k))
