"""Metrics for `Model.eval`; `mindspore.train` has the same names."""

from mindspore.nn.metrics.classification import *
from mindspore.nn.metrics.classification import EvaluationBase
from mindspore.nn.metrics.images import *
from mindspore.nn.metrics.metric import Metric, rearrange_inputs
from mindspore.nn.metrics.numeric import *
from mindspore.nn.metrics.registry import get_metric_fn, get_metrics, names

__all__ = [
    "Metric", "rearrange_inputs", "names", "get_metric_fn", "get_metrics", "Accuracy", "TopKCategoricalAccuracy",
    "Top1CategoricalAccuracy", "Top5CategoricalAccuracy", "Precision", "Recall", "Fbeta", "F1", "ConfusionMatrix",
    "ConfusionMatrixMetric", "ROC", "auc", "Loss", "MAE", "MSE", "CosineSimilarity", "Perplexity", "BleuScore", "Dice",
    "HausdorffDistance", "MeanSurfaceDistance", "RootMeanSquareDistance", "OcclusionSensitivity",
]  # fmt: skip
