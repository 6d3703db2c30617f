"""Metrics on inputs that are small enough to work out by hand."""

import numpy as np
import pytest

from mindspore import Tensor, nn, train

SCORES = np.float32([[0.7, 0.2, 0.1], [0.5, 0.3, 0.2], [0.1, 0.8, 0.1], [0.3, 0.6, 0.1]])
LABELS = np.array([0, 1, 1, 2])
FLAGS, TRUE_FLAGS = np.array([[1, 0, 1], [1, 1, 0]]), np.array([[1, 0, 1], [1, 0, 0]])
DOT, FAR_DOTS = np.zeros((2, 5, 5), int)
DOT[0, 0] = FAR_DOTS[0, 1] = FAR_DOTS[3, 4] = 1


@pytest.mark.parametrize(
    ("metric", "inputs", "expected"),
    [
        (train.Accuracy(), (SCORES, LABELS), 0.5),
        (train.Accuracy(), (SCORES, np.eye(3)[LABELS]), 0.5),
        (train.Accuracy().set_indexes([2, 0]), (LABELS, None, SCORES), 0.5),
        (train.Accuracy("multilabel"), (FLAGS, TRUE_FLAGS), 0.5),
        (train.TopKCategoricalAccuracy(2), (SCORES, LABELS), 0.75),
        (train.Top1CategoricalAccuracy(), (SCORES, LABELS), 0.5),
        (train.Top5CategoricalAccuracy(), (SCORES, LABELS), 1),
        (train.Precision(), (SCORES, LABELS), [0.5, 0.5, 0]),
        (train.Recall(), (SCORES, LABELS), [1, 0.5, 0]),
        (train.F1(), (SCORES, LABELS), [2 / 3, 0.5, 0]),
        (train.Fbeta(2), (SCORES, LABELS), [5 / 6, 0.5, 0]),
        (train.Precision("multilabel"), (FLAGS, TRUE_FLAGS), [1, 0.5, 1, 0.5]),
        (train.ConfusionMatrix(3, "target"), (SCORES, LABELS), [[1, 0, 0], [0.5, 0.5, 0], [0, 1, 0]]),
        (train.ConfusionMatrixMetric(metric_name="precision"), (FLAGS, TRUE_FLAGS), [0.75]),
        (train.ConfusionMatrixMetric(True, "ppv", True), (FLAGS[:, None], TRUE_FLAGS[:, None]), 0.75),
        (
            train.ROC(),
            (SCORES[:, 1], LABELS == 1),
            [[0, 0, 0.5, 0.5, 1], [0, 0.5, 0.5, 1, 1], [1.8, 0.8, 0.6, 0.3, 0.2]],
        ),
        (train.Loss(), (Tensor([1.0, 3.0]),), 2),
        (train.MAE(), (FLAGS * 3, TRUE_FLAGS), 4.5),
        (train.MSE(), (FLAGS * 3, TRUE_FLAGS), 10.5),
        (train.MSE(), (np.uint8([200]), np.uint8([0])), 40000),
        (train.Dice(), (FLAGS, TRUE_FLAGS), 3 / 7),
        (train.Perplexity(2), (SCORES, LABELS), (0.7 * 0.3 * 0.8) ** (-1 / 3)),
        (train.CosineSimilarity(), (FLAGS,), [[0, 0.5], [0.5, 0]]),
        (train.BleuScore(2), ([list("abca")], [[list("abcde")]]), np.exp(-0.25) * np.sqrt(3 / 4 * 2 / 3)),
        (train.HausdorffDistance(), (DOT, FAR_DOTS, 1), 5),
        (train.HausdorffDistance(directed=True), (DOT, FAR_DOTS, 1), 1),
        (train.MeanSurfaceDistance(True, "taxicab"), (DOT, FAR_DOTS, 1), 2.5),
        (train.RootMeanSquareDistance(True), (DOT, FAR_DOTS, 1), np.sqrt(7)),
        (train.OcclusionSensitivity(margin=1), (nn.Dense(3, 1, "ones"), SCORES[:1], np.array(0)), [0.7, 0.9, 0.3]),
    ],
    ids=lambda value: type(value).__name__ if isinstance(value, train.Metric) else "",
)
def test_two_equal_batches(metric, inputs, expected):
    with pytest.raises(RuntimeError):
        metric.eval()
    metric(*inputs)
    metric.update(*inputs)
    np.testing.assert_allclose(metric.eval(), expected, rtol=1e-5)


def test_area_under_each_class():
    false, true, _ = train.get_metric_fn("roc", 3)(SCORES, LABELS)
    assert [train.auc(x, y) for x, y in zip(false, true)] == pytest.approx([1, 0.75, 1 / 3])
    assert "roc" in train.names()


@pytest.mark.parametrize("metric", [train.Perplexity(), train.Recall(), train.ConfusionMatrix(3)])
@pytest.mark.parametrize("label", [-1, 3])
def test_a_label_outside_the_classes_is_named(metric, label):
    with pytest.raises(ValueError, match=f"class {label}, but there are 3"):
        metric(SCORES, np.array([0, 1, 2, label]))


def test_one_label_does_not_stand_for_a_batch():
    with pytest.raises(ValueError, match="do not fit"):
        train.Top1CategoricalAccuracy()(SCORES, LABELS[:1])
