"""Evaluation formulas on NumPy arrays. They run on the host, on results that have been read."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import numpy as np


def class_indices(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Labels as indices, whether they came as indices, as a column of them, or one-hot like `scores`."""
    if labels.ndim != scores.ndim or labels.ndim < 2:
        return labels
    if labels.shape == scores.shape and np.isin(labels, (0, 1)).all() and (labels.sum(1) == 1).all():
        return labels.argmax(1)
    return labels.squeeze(1) if labels.shape[1] == 1 and scores.shape[1] > 1 else labels


def class_counts(predicted: np.ndarray, labels: np.ndarray, classes: int) -> np.ndarray:
    """Rows of hits, predictions and labels, with a column per class."""
    predicted, labels = predicted.ravel(), labels.ravel().astype(np.int64)
    return np.stack([np.bincount(x, minlength=classes) for x in (labels[predicted == labels], predicted, labels)])


def top_k_hits(scores: np.ndarray, labels: np.ndarray, k: int) -> np.ndarray:
    """Whether each label is among the `k` best scores of its row."""
    return (np.argsort(-scores, axis=1, kind="stable")[:, :k] == labels.reshape(-1, 1)).any(1)


def roc_curve(scores: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """False and true positive rates at each distinct score, from the highest down, and those thresholds."""
    if positive.all() or not positive.any():
        raise ValueError("A ROC curve needs both positive and negative samples.")
    levels, level_of = np.unique(-scores, return_inverse=True)
    false, true = (np.cumsum([0, *np.bincount(level_of[x], minlength=levels.size)]) for x in (~positive, positive))
    return false / false[-1], true / true[-1], np.concatenate([1 - levels[:1], -levels])


def area_under(x: np.ndarray, y: np.ndarray) -> float:
    """The area under a curve whose `x` rises or falls throughout, by the trapezoid rule."""
    steps = np.diff(x)
    if (steps < 0).any() and (steps > 0).any():
        raise ValueError("For 'auc', 'x' must be monotonic; pass reorder=True to sort it.")
    return np.trapezoid(y, x) * (-1 if (steps < 0).any() else 1)


def errors(predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """`actual - predicted`, in floats: differences and squares of small integers would wrap around."""
    return np.subtract(actual.reshape(predicted.shape), predicted, dtype=np.result_type(predicted, actual, np.float32))


def dice(predicted: np.ndarray, actual: np.ndarray, smooth: float) -> float:
    a, b = predicted.ravel().astype(np.float64), actual.ravel().astype(np.float64)
    return float(2 * a @ b / (a @ a + b @ b + smooth))


def similarities(rows: np.ndarray, cosine: bool) -> np.ndarray:
    """The dot product, or the cosine, of each row with each other."""
    rows = rows / np.linalg.norm(rows, axis=1, keepdims=True) if cosine else rows
    return rows @ rows.T


def surprise(chances: np.ndarray) -> np.ndarray:
    """The negative logarithm, kept finite."""
    return -np.log(np.maximum(chances, 1e-10))


def ngram_counts(candidate: Sequence[Hashable], references: Sequence[Sequence[Hashable]], orders: int) -> np.ndarray:
    """Rows of clipped matches and of totals, with a column for each n-gram length from one."""

    def grams(words: Sequence[Hashable], n: int) -> Counter[tuple[Hashable, ...]]:
        return Counter(zip(*(words[i:] for i in range(n))))

    columns = []
    for n in range(1, orders + 1):
        found = grams(candidate, n)
        allowed = [grams(reference, n) for reference in references]
        columns.append((sum(min(count, max(a[gram] for a in allowed)) for gram, count in found.items()), found.total()))
    return np.transpose(columns)


def bleu(counts: np.ndarray, length: int, reference_length: int, smooth: bool) -> float:
    """The geometric mean of the n-gram precisions in `counts`, times the brevity penalty."""
    if not counts[0].all():
        return 0.0
    matches, totals = counts + smooth
    return np.exp(np.log(matches / totals).mean() + min(0, 1 - reference_length / length))


def surface_distances(source: np.ndarray, target: np.ndarray, metric: str) -> np.ndarray:
    """From each edge element of one mask to the other's nearest edge; infinite if either mask is empty."""
    from scipy import ndimage

    source, target = (mask & ~ndimage.binary_erosion(mask) for mask in (source, target))
    if not source.any() or not target.any():
        return np.array([np.inf])
    if metric == "euclidean":
        return ndimage.distance_transform_edt(~target)[source]
    return ndimage.distance_transform_cdt(~target, metric)[source]


def binary_counts(predicted: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """True positives, false positives, true negatives and false negatives: `(4, batch, channel)`."""
    predicted, actual = (x.reshape(*x.shape[:2], -1).astype(np.float64) for x in (predicted, actual))
    hits, rejections, positives = (predicted + actual == 2).sum(-1), (predicted + actual == 0).sum(-1), actual.sum(-1)
    return np.stack([hits, actual.shape[-1] - positives - rejections, rejections, positives - hits])


def _prevalence_threshold(tp: np.ndarray, fp: np.ndarray, tn: np.ndarray, fn: np.ndarray) -> np.ndarray:
    true, false = tp / (tp + fn), fp / (fp + tn)
    return (np.sqrt(true * false) - false) / (true - false)


_RATES: dict[str, Callable[..., np.ndarray]] = {
    "tpr sensitivity recall hit_rate true_positive_rate": lambda tp, fp, tn, fn: tp / (tp + fn),
    "tnr specificity selectivity true_negative_rate": lambda tp, fp, tn, fn: tn / (tn + fp),
    "ppv precision positive_predictive_value": lambda tp, fp, tn, fn: tp / (tp + fp),
    "npv negative_predictive_value": lambda tp, fp, tn, fn: tn / (tn + fn),
    "fnr miss_rate false_negative_rate": lambda tp, fp, tn, fn: fn / (tp + fn),
    "fpr fall_out false_positive_rate": lambda tp, fp, tn, fn: fp / (tn + fp),
    "fdr false_discovery_rate": lambda tp, fp, tn, fn: fp / (tp + fp),
    "for false_omission_rate": lambda tp, fp, tn, fn: fn / (tn + fn),
    "pt prevalence_threshold": _prevalence_threshold,
    "ts csi threat_score critical_success_index": lambda tp, fp, tn, fn: tp / (tp + fn + fp),
    "acc accuracy": lambda tp, fp, tn, fn: (tp + tn) / (tp + fp + tn + fn),
    "ba balanced_accuracy": lambda tp, fp, tn, fn: (tp / (tp + fn) + tn / (tn + fp)) / 2,
    "f1 f1_score": lambda tp, fp, tn, fn: 2 * tp / (2 * tp + fn + fp),
    "mcc matthews_correlation_coefficient": lambda tp, fp, tn, fn: (
        (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    ),
    "fm fowlkes_mallows_index": lambda tp, fp, tn, fn: tp / np.sqrt((tp + fp) * (tp + fn)),
    "bm informedness bookmaker_informedness": lambda tp, fp, tn, fn: tp / (tp + fn) + tn / (tn + fp) - 1,
    "mk markedness deltap": lambda tp, fp, tn, fn: tp / (tp + fp) + tn / (tn + fn) - 1,
}
CONFUSION_RATES = {name: formula for names, formula in _RATES.items() for name in names.split()}


def confusion_rate(name: str, counts: np.ndarray) -> np.ndarray:
    """One of `CONFUSION_RATES`, from `binary_counts`; NaN where it is undefined."""
    with np.errstate(divide="ignore", invalid="ignore"):
        rate = CONFUSION_RATES[name](*counts)
    return np.where(np.isfinite(rate), rate, np.nan)
