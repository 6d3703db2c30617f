"""Metrics of losses, errors, similarity and language."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_choice, check_int
from mindspore.nn.metrics.metric import BuiltinMetric, LastBatchMetric, MeanMetric
from msjax import metrics

__all__ = ["Loss", "MAE", "MSE", "CosineSimilarity", "Perplexity", "BleuScore"]


class Loss(MeanMetric):
    """The mean over batches of each batch's mean loss."""

    _arity = 1

    def _measure(self, loss: np.ndarray) -> tuple[Any, int]:
        if loss.ndim > 1:
            raise ValueError(f"For 'Loss', the loss must be a scalar or a vector, but got the shape {loss.shape}.")
        return np.float64(loss.mean()), 1


class MAE(MeanMetric):
    """The absolute error, summed within a sample and averaged over samples."""

    def _measure(self, predicted: np.ndarray, actual: np.ndarray) -> tuple[Any, int]:
        return np.abs(metrics.errors(predicted, actual)).sum(dtype=np.float64), len(actual)


class MSE(MeanMetric):
    """The squared error, summed within a sample and averaged over samples."""

    def _measure(self, predicted: np.ndarray, actual: np.ndarray) -> tuple[Any, int]:
        return np.square(metrics.errors(predicted, actual)).sum(dtype=np.float64), len(actual)


class CosineSimilarity(LastBatchMetric):
    """The similarity between the rows of the last batch."""

    _arity = 1

    def __init__(self, similarity: str = "cosine", reduction: str = "none", zero_diagonal: bool = True) -> None:
        super().__init__()
        self.similarity = check_choice("CosineSimilarity", "similarity", similarity, ("dot", "cosine"))
        self.reduction = check_choice("CosineSimilarity", "reduction", reduction, ("none", "sum", "mean"))
        self.zero_diagonal = check_bool("CosineSimilarity", "zero_diagonal", zero_diagonal)

    def _measure(self, rows: np.ndarray) -> np.ndarray:
        table = metrics.similarities(rows, self.similarity == "cosine")
        if self.zero_diagonal:
            np.fill_diagonal(table, 0)
        return table if self.reduction == "none" else table.sum(-1) if self.reduction == "sum" else table.mean(-1)


class Perplexity(MeanMetric):
    """The exponential of the mean negative log-probability of the labels, leaving out `ignore_label`."""

    def __init__(self, ignore_label: int | None = None) -> None:
        super().__init__()
        self.ignore_label = (
            ignore_label if ignore_label is None else check_int("Perplexity", "ignore_label", ignore_label)
        )

    def _measure(self, chances: np.ndarray, labels: np.ndarray) -> tuple[Any, int]:
        rows, labels = chances.reshape(-1, chances.shape[-1]), labels.ravel().astype(np.int64)
        if len(rows) != len(labels):
            raise RuntimeError(f"For 'Perplexity', got {len(rows)} rows of probabilities for {len(labels)} labels.")
        (kept,) = np.nonzero(labels != self.ignore_label)
        self._check_classes(labels[kept], rows.shape[1])
        return metrics.surprise(rows[kept, labels[kept]]).sum(dtype=np.float64), len(kept)

    def eval(self) -> float:
        return math.exp(super().eval())


class BleuScore(BuiltinMetric):
    """Corpus BLEU, from token lists: the candidates, and a list of references for each."""

    def __init__(self, n_gram: int = 4, smooth: bool = False) -> None:
        super().__init__()
        self.n_gram = check_int("BleuScore", "n_gram", n_gram, 1, 4)
        self.smooth = check_bool("BleuScore", "smooth", smooth)

    def _prepare(self, inputs: Sequence[Any]) -> Sequence[Any]:
        return inputs

    def _measure(self, candidates: Sequence[Any], references: Sequence[Any]) -> np.ndarray:
        if len(candidates) != len(references):
            raise ValueError(
                f"For 'BleuScore', got {len(candidates)} candidates for {len(references)} reference lists."
            )
        counts = np.zeros((2, 1 + self.n_gram))  # the lengths, then the n-grams
        for words, choices in zip(candidates, references):
            nearest = np.argmin([abs(len(choice) - len(words)) for choice in choices])
            counts[:, 0] += len(words), len(choices[nearest])
            counts[:, 1:] += metrics.ngram_counts(words, choices, self.n_gram)
        return counts

    def eval(self) -> float:
        counts = self._seen()
        return metrics.bleu(counts[:, 1:], counts[0, 0], counts[1, 0], self.smooth)
