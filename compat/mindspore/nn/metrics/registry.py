"""Metrics by name."""

from collections.abc import Callable
from typing import Any

from mindspore._checks import check_type
from mindspore.nn.metrics import classification, images, numeric
from mindspore.nn.metrics.metric import Metric

_BY_NAME: dict[str, Callable[..., Any]] = {
    "acc": classification.Accuracy,
    "accuracy": classification.Accuracy,
    "auc": classification.auc,
    "bleu_score": numeric.BleuScore,
    "confusion_matrix": classification.ConfusionMatrix,
    "confusion_matrix_metric": classification.ConfusionMatrixMetric,
    "cosine_similarity": numeric.CosineSimilarity,
    "dice": images.Dice,
    "F1": classification.F1,
    "hausdorff_distance": images.HausdorffDistance,
    "loss": numeric.Loss,
    "mae": numeric.MAE,
    "mean_surface_distance": images.MeanSurfaceDistance,
    "mse": numeric.MSE,
    "occlusion_sensitivity": images.OcclusionSensitivity,
    "perplexity": numeric.Perplexity,
    "precision": classification.Precision,
    "recall": classification.Recall,
    "roc": classification.ROC,
    "root_mean_square_distance": images.RootMeanSquareDistance,
    "top_1_accuracy": classification.Top1CategoricalAccuracy,
    "top_5_accuracy": classification.Top5CategoricalAccuracy,
    "topk": classification.TopKCategoricalAccuracy,
}


def names() -> list[str]:
    """The names that `get_metric_fn` takes."""
    return sorted(_BY_NAME)


def get_metric_fn(name: str, *args: Any, **kwargs: Any) -> Any:
    """Build the metric called `name`."""
    if name not in _BY_NAME:
        raise KeyError(f"There is no metric {name!r}; the names are {names()}.")
    return _BY_NAME[name](*args, **kwargs)


def get_metrics(metrics: dict[str, Metric] | set[str] | None) -> dict[str, Metric] | None:
    """A dict of metrics, from such a dict or from a set of names."""
    check_type("Model", "metrics", metrics, (dict, set, type(None)))
    if isinstance(metrics, set):
        return {name: get_metric_fn(name) for name in sorted(metrics)}
    for name, metric in (metrics or {}).items():
        check_type("Model", "a key of metrics", name, (str,))
        check_type("Model", f"metrics[{name!r}]", metric, (Metric,))
    return metrics
