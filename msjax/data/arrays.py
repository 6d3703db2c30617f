"""Small operations on the arrays of one row."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def _is_text(array: np.ndarray) -> bool:
    return array.dtype.kind in "SU"


def filled(like: np.ndarray, shape: Sequence[int], value: Any = None) -> np.ndarray:
    """An array of `like`'s type that holds `value`; None gives zeros or empty strings."""
    if value is None:
        return np.zeros(shape, like.dtype)
    fill = np.asarray(value)
    if _is_text(fill) != _is_text(like):
        raise TypeError(f"cannot fill an array of {like.dtype} with {value!r}")
    return np.full(shape, fill, np.result_type(like, fill) if _is_text(like) else like.dtype)


def pad_end(array: np.ndarray, shape: Sequence[int], value: Any = None) -> np.ndarray:
    """Pad or cut each axis at its end, to `shape`."""
    if len(shape) != array.ndim:
        raise ValueError(f"cannot pad an array of shape {array.shape} to {tuple(shape)}")
    padded = filled(array, shape, value)
    common = tuple(slice(min(have, want)) for have, want in zip(array.shape, shape))
    padded[common] = array[common]
    return padded


def one_hot(labels: np.ndarray, classes: int, smoothing: float = 0.0) -> np.ndarray:
    """A new last axis with 1 at each label, in the labels' type; with smoothing, in float64."""
    if labels.dtype.kind not in "iu":
        raise TypeError(f"labels must be integers, but got {labels.dtype}")
    if labels.size and not 0 <= labels.min() <= labels.max() < classes:
        raise ValueError(f"labels must be in [0, {classes}), but they span [{labels.min()}, {labels.max()}]")
    hot = labels[..., np.newaxis] == np.arange(classes)
    return hot * (1 - smoothing) + smoothing / classes if smoothing else hot.astype(labels.dtype)


def unique_in_order(array: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A vector's distinct values by first appearance, each element's index among them, and their counts."""
    values, first, inverse, counts = np.unique(array, return_index=True, return_inverse=True, return_counts=True)
    order = np.argsort(first)
    return values[order], np.argsort(order)[inverse].astype(np.int32), counts[order].astype(np.int32)
