"""Metrics of predicted classes."""

import sys
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_choice, check_int, check_number, check_type
from mindspore.nn.metrics.metric import BuiltinMetric, LastBatchMetric, MeanMetric
from msjax import metrics

__all__ = [
    "Accuracy", "TopKCategoricalAccuracy", "Top1CategoricalAccuracy", "Top5CategoricalAccuracy", "Precision", "Recall",
    "Fbeta", "F1", "ConfusionMatrix", "ConfusionMatrixMetric", "ROC", "auc",
]  # fmt: skip

_TINY = sys.float_info.min


class EvaluationBase(BuiltinMetric):
    """A metric of scores `(N, C, ...)` against class labels, or of 0/1 predictions against 0/1 `multilabel` ones."""

    def __init__(self, eval_type: str = "classification") -> None:
        super().__init__()
        if eval_type not in ("classification", "multilabel"):
            raise TypeError(f"'eval_type' must be 'classification' or 'multilabel', but got {eval_type!r}.")
        self._type, self._class_num = eval_type, 0

    def _labels(self, scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
        owner, expected = type(self).__name__, scores.shape
        if self._type == "classification":
            labels, expected = metrics.class_indices(labels, scores), scores.shape[:1] + scores.shape[2:]
        elif not (np.isin(scores, (0, 1)).all() and np.isin(labels, (0, 1)).all()):
            raise ValueError(f"For '{owner}', multilabel predictions and labels must be 0 or 1.")
        if scores.ndim < 2 or labels.shape != expected:
            raise ValueError(f"For '{owner}', labels of shape {labels.shape} do not fit predictions of {scores.shape}.")
        if self._state is not None and scores.shape[1] != self._class_num:
            raise ValueError(f"For '{owner}', got {scores.shape[1]} classes after {self._class_num}.")
        self._class_num = scores.shape[1]
        return labels


class Accuracy(EvaluationBase, MeanMetric):
    """The share of samples that are predicted exactly."""

    def _measure(self, scores: np.ndarray, labels: np.ndarray) -> tuple[Any, int]:
        labels = self._labels(scores, labels)
        right = scores.argmax(1) == labels if self._type == "classification" else (scores == labels).all(1)
        return right.sum(), right.size


class TopKCategoricalAccuracy(MeanMetric):
    """The share of samples whose label is among the `k` best scores."""

    def __init__(self, k: int) -> None:
        super().__init__()
        self.k = check_int("TopKCategoricalAccuracy", "k", k, 1)

    def _measure(self, scores: np.ndarray, labels: np.ndarray) -> tuple[Any, int]:
        labels = metrics.class_indices(labels, scores)
        if scores.ndim < 2 or labels.size != len(scores):
            raise ValueError(f"For '{type(self).__name__}', labels of shape {labels.shape} do not fit {scores.shape}.")
        hits = metrics.top_k_hits(scores, labels, self.k)
        return hits.sum(), hits.size


class Top1CategoricalAccuracy(TopKCategoricalAccuracy):
    """`TopKCategoricalAccuracy(1)`."""

    def __init__(self) -> None:
        super().__init__(1)


class Top5CategoricalAccuracy(TopKCategoricalAccuracy):
    """`TopKCategoricalAccuracy(5)`."""

    def __init__(self) -> None:
        super().__init__(5)


class _Counted(EvaluationBase):
    """Counts hits, predictions and labels: by class, or by sample for `multilabel`."""

    def _measure(self, scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
        labels = self._labels(scores, labels)
        if self._type == "multilabel":
            return np.stack([x.sum(1).ravel() for x in (scores * labels, scores, labels)])
        self._check_classes(labels, self._class_num)
        return metrics.class_counts(scores.argmax(1), labels, self._class_num)

    def _merge(self, state: np.ndarray, batch: np.ndarray) -> np.ndarray:
        return np.hstack([state, batch]) if self._type == "multilabel" else state + batch

    def _divisor(self, predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def eval(self, average: bool = False) -> Any:
        hits, predictions, labels = self._seen().astype(np.float64)
        score = hits / (self._divisor(predictions, labels) + _TINY)
        return score.mean() if check_bool(type(self).__name__, "average", average) else score


class Precision(_Counted):
    """The share of each class's predictions that are right."""

    def _divisor(self, predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return predictions


class Recall(_Counted):
    """The share of each class's samples that are found."""

    def _divisor(self, predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return labels


class Fbeta(_Counted):
    """The harmonic mean of precision and recall for each class, with recall weighted by `beta²`."""

    def __init__(self, beta: float) -> None:
        super().__init__()
        self.beta = check_number("Fbeta", "beta", beta, 0, open_low=True)

    def _divisor(self, predictions: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return (self.beta**2 * labels + predictions) / (1 + self.beta**2)


class F1(Fbeta):
    """`Fbeta(1)`."""

    def __init__(self) -> None:
        super().__init__(1.0)


class ConfusionMatrix(BuiltinMetric):
    """Counts with a row per label and a column per prediction. Binary scores are cut at `threshold`."""

    def __init__(self, num_classes: int, normalize: str = "no_norm", threshold: float = 0.5) -> None:
        super().__init__()
        self.num_classes = check_int("ConfusionMatrix", "num_classes", num_classes, 1)
        self.normalize = check_choice(
            "ConfusionMatrix", "normalize", normalize, ("target", "prediction", "all", "no_norm")
        )
        self.threshold = check_number("ConfusionMatrix", "threshold", threshold)

    def _measure(self, predicted: np.ndarray, labels: np.ndarray) -> np.ndarray:
        if predicted.ndim == labels.ndim + 1:
            predicted = predicted.argmax(1)
        elif predicted.dtype.kind == "f":
            predicted = predicted >= self.threshold
        if predicted.shape != labels.shape:
            raise ValueError(f"For 'ConfusionMatrix', got predictions of shape {predicted.shape} for {labels.shape}.")
        for classes in (labels, predicted):
            self._check_classes(classes, self.num_classes)
        shape = (self.num_classes,) * 2
        cells = np.ravel_multi_index((labels.ravel().astype(np.int64), predicted.ravel().astype(np.int64)), shape)
        return np.bincount(cells, minlength=self.num_classes**2).reshape(shape)

    def eval(self) -> np.ndarray:
        counts = self._seen().astype(np.float64)
        if self.normalize == "no_norm":
            return counts
        axis = {"target": 1, "prediction": 0, "all": None}[self.normalize]
        return counts / np.maximum(counts.sum(axis, keepdims=True), 1)


class ConfusionMatrixMetric(BuiltinMetric):
    """A named rate of 0/1 maps `(N, C, ...)`: of the pooled counts, or with `calculation_method` sample by sample.

    As in MindSpore, it is `skip_channel=False` that leaves out channel 0.
    """

    def __init__(
        self, skip_channel: bool = True, metric_name: str = "sensitivity", calculation_method: bool = False,
        decrease: str = "mean",
    ) -> None:  # fmt: skip
        super().__init__()
        owner = "ConfusionMatrixMetric"
        self.skip_channel = check_bool(owner, "skip_channel", skip_channel)
        self.calculation_method = check_bool(owner, "calculation_method", calculation_method)
        self.metric_name = check_type(owner, "metric_name", metric_name, (str,)).lower().replace(" ", "_")
        check_choice(owner, "metric_name", self.metric_name, tuple(metrics.CONFUSION_RATES))
        partial = () if calculation_method else ("none", "mean_batch", "sum_batch", "mean_channel", "sum_channel")
        self.decrease = check_choice(owner, "decrease", decrease, ("mean", "sum", *partial))

    def _measure(self, predicted: np.ndarray, labels: np.ndarray) -> np.ndarray:
        if predicted.ndim < 2 or predicted.shape != labels.shape or (labels != labels.astype(np.uint8)).any():
            raise ValueError("For 'ConfusionMatrixMetric', predictions and 0/1 labels must share a shape (N, C, ...).")
        first = 0 if self.skip_channel or labels.shape[1] == 1 else 1
        counts = metrics.binary_counts(predicted[:, first:], labels[:, first:])
        if not self.calculation_method:
            return counts.sum((1, 2))
        rates = np.ma.masked_invalid(metrics.confusion_rate(self.metric_name, counts))
        if self.decrease == "sum":
            return np.array([rates.filled(0).sum() * rates.count(), rates.count()])
        return np.array([rates.mean(1).filled(0).sum(), rates.mean(1).count()])

    def eval(self) -> Any:
        if not self.calculation_method:
            return metrics.confusion_rate(self.metric_name, self._seen()[:, None])
        total, count = self._seen()
        if not count:
            raise RuntimeError(f"For 'ConfusionMatrixMetric', '{self.metric_name}' is undefined for every sample.")
        return total / count


class ROC(LastBatchMetric):
    """False positive rates, true positive rates and thresholds of the last batch; lists of them with `class_num`."""

    def __init__(self, class_num: int | None = None, pos_label: int | None = None) -> None:
        super().__init__()
        self.class_num = class_num if class_num is None else check_int("ROC", "class_num", class_num, 1)
        self.pos_label = pos_label if pos_label is None else check_int("ROC", "pos_label", pos_label)

    def _measure(self, scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        binary = scores.size == labels.size and self.class_num in (None, 1)
        by_class = scores.ndim == labels.ndim + 1 and self.class_num == scores.shape[1] and self.pos_label is None
        if not (binary or by_class):
            raise ValueError(
                "For 'ROC', give scores like the labels, or scores (N, class_num, ...) and no 'pos_label', "
                f"but got {scores.shape} and {labels.shape} with class_num={self.class_num}."
            )
        return scores, labels.ravel()

    def eval(self) -> tuple[Any, ...]:
        scores, labels = self._seen()
        if scores.size == labels.size:
            return metrics.roc_curve(scores.ravel(), labels == (1 if self.pos_label is None else self.pos_label))
        curves = [metrics.roc_curve(scores[:, c].ravel(), labels == c) for c in range(scores.shape[1])]
        return tuple(list(part) for part in zip(*curves))


def auc(x: np.ndarray, y: np.ndarray, reorder: bool = False) -> float:
    """The area under the curve through the points `(x, y)`; `reorder` sorts them first."""
    x, y = check_type("auc", "x", x, (np.ndarray,)), check_type("auc", "y", y, (np.ndarray,))
    if not 2 <= len(x) == x.size == len(y) == y.size:
        raise ValueError(
            f"For 'auc', 'x' and 'y' must be equal columns of two or more, but got {x.shape} and {y.shape}."
        )
    order = np.lexsort((y.ravel(), x.ravel())) if reorder else slice(None)
    return metrics.area_under(x.ravel()[order], y.ravel()[order])
