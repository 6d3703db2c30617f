"""Metrics of segmentations and of what a classifier looks at."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_choice, check_int, check_number, check_type
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.metrics.metric import LastBatchMetric, MeanMetric
from msjax import metrics

__all__ = ["Dice", "HausdorffDistance", "MeanSurfaceDistance", "RootMeanSquareDistance", "OcclusionSensitivity"]


class Dice(MeanMetric):
    """The sum of each batch's Dice coefficient over the number of samples, so use batches of one."""

    def __init__(self, smooth: float = 1e-5) -> None:
        super().__init__()
        self.smooth = check_number("Dice", "smooth", smooth, 0, open_low=True)

    def _measure(self, predicted: np.ndarray, actual: np.ndarray) -> tuple[float, int]:
        if predicted.shape != actual.shape:
            raise ValueError(f"For 'Dice', the shapes {predicted.shape} and {actual.shape} must be equal.")
        return metrics.dice(predicted, actual, self.smooth), len(actual)


class _SurfaceMetric(LastBatchMetric):
    """Takes two label maps and a label, and keeps the distances between their edges in each direction."""

    _arity = 3

    def __init__(self, symmetric: bool = False, distance_metric: str = "euclidean") -> None:
        super().__init__()
        owner = type(self).__name__
        self.symmetric = check_bool(owner, "symmetric", symmetric)
        self.distance_metric = check_choice(
            owner, "distance_metric", distance_metric, ("euclidean", "chessboard", "taxicab")
        )

    def _prepare(self, inputs: Sequence[Any]) -> Sequence[Any]:
        owner, (predicted, actual) = type(self).__name__, super()._prepare(inputs[:2])
        label = check_number(owner, "label_idx", inputs[2])
        if predicted.shape != actual.shape or (label not in predicted and label not in actual):
            raise ValueError(f"For '{owner}', the maps must have one shape, and one must hold the label {label}.")
        return [x if x.dtype == bool else x == label for x in (predicted, actual)]

    def _measure(self, predicted: np.ndarray, actual: np.ndarray) -> list[np.ndarray]:
        pairs = [(predicted, actual), (actual, predicted)][: 1 + self.symmetric]
        return [metrics.surface_distances(*pair, self.distance_metric) for pair in pairs]


class HausdorffDistance(_SurfaceMetric):
    """The largest distance between the edges, or a percentile of the distances."""

    def __init__(
        self, distance_metric: str = "euclidean", percentile: float | None = None, directed: bool = False,
        crop: bool = True,
    ) -> None:  # fmt: skip
        super().__init__(not directed, distance_metric)
        self.percentile = percentile and check_number("HausdorffDistance", "percentile", percentile, 0, 100)
        self.directed, self.crop = directed, crop

    def _measure(self, predicted: np.ndarray, actual: np.ndarray) -> list[np.ndarray]:
        if self.crop:
            box = tuple(slice(axis.min(), axis.max() + 1) for axis in np.nonzero(predicted | actual))
            predicted, actual = (np.atleast_1d(mask[box].squeeze()) for mask in (predicted, actual))
        return super()._measure(predicted, actual)

    def eval(self) -> float:
        finite = all(np.isfinite(distances).all() for distances in self._seen())
        return max(np.percentile(distances, self.percentile or 100) for distances in self._seen()) if finite else np.inf


class MeanSurfaceDistance(_SurfaceMetric):
    """The mean distance between the edges."""

    def eval(self) -> float:
        return np.mean([distances.mean() for distances in self._seen()])


class RootMeanSquareDistance(_SurfaceMetric):
    """The root mean square distance between the edges. As in MindSpore, the root is taken only if `symmetric`."""

    def eval(self) -> float:
        square = np.mean([np.square(distances).mean() for distances in self._seen()])
        return np.sqrt(square) if self.symmetric else square


class OcclusionSensitivity(LastBatchMetric):
    """How far a label's score falls when the box around each element of one input is filled with `pad_val`."""

    _arity = 3

    def __init__(
        self, pad_val: float = 0.0, margin: int | list[int] = 2, n_batch: int = 128, b_box: list[int] | None = None
    ) -> None:
        super().__init__()
        self.pad_val = check_number("OcclusionSensitivity", "pad_val", pad_val)
        self.margin = check_type("OcclusionSensitivity", "margin", margin, (int, list))
        self.n_batch = check_int("OcclusionSensitivity", "n_batch", n_batch, 1)
        self.b_box = check_type("OcclusionSensitivity", "b_box", b_box, (list, type(None)))

    def _prepare(self, inputs: Sequence[Any]) -> Sequence[Any]:
        return [check_type("OcclusionSensitivity", "model", inputs[0], (Cell,)), *map(self._convert_data, inputs[1:])]

    def _ranges(self, shape: tuple[int, ...]) -> list[range]:
        """The positions to visit on each axis; a negative bound in `b_box` means that end of the axis."""
        box = self.b_box or [-1] * 2 * len(shape)
        ranges = [
            range(max(low, 0), size if high < 0 else high + 1) for low, high, size in zip(box[::2], box[1::2], shape)
        ]
        if len(box) != 2 * len(shape) or any(not axis or axis.stop > size for axis, size in zip(ranges, shape)):
            raise ValueError(f"For 'OcclusionSensitivity', 'b_box' {self.b_box} does not fit the shape {shape}.")
        return ranges

    def _measure(self, model: Cell, image: np.ndarray, label: np.ndarray) -> np.ndarray:
        if len(image) != 1 or label.size != 1:
            raise RuntimeError("For 'OcclusionSensitivity', give a batch of one input, and one label.")
        ranges, margins = self._ranges(image.shape[1:]), np.broadcast_to(self.margin, image.ndim - 1)
        centres, scores = itertools.product(*ranges), []
        while chunk := list(itertools.islice(centres, self.n_batch)):
            batch = np.repeat(image, len(chunk), axis=0)
            for copy, centre in zip(batch, chunk):
                copy[tuple(slice(max(i - margin, 0), i + margin) for i, margin in zip(centre, margins))] = self.pad_val
            scores.append(model(Tensor(batch)).asnumpy()[:, int(label.item())])
        baseline = float(model(Tensor(image)).asnumpy()[0, int(label.item())])
        return baseline - np.concatenate(scores).reshape([len(axis) for axis in ranges]).squeeze()
