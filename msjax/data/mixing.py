"""Blending the images of a batch, and their one-hot labels, with each other."""

import math
from typing import Any

import numpy as np


def mix(first: np.ndarray, second: np.ndarray, weight: Any) -> np.ndarray:
    """`weight * first + (1 - weight) * second`, with one weight for all or one along the first axis."""
    weight = np.reshape(weight, (-1,) + (1,) * (first.ndim - 1)).astype(np.result_type(first, np.float32))
    return weight * first + (1 - weight) * second


def cut_mix(
    rng: np.random.Generator, images: np.ndarray, labels: np.ndarray, alpha: float, prob: float, channels_first: bool
) -> tuple[np.ndarray, np.ndarray]:
    """With probability `prob`, paste into each image a box of another, and blend their labels by area."""
    mixed, mixed_labels = images.copy(), labels.copy()
    source, target = (np.moveaxis(x, 1, -1) if channels_first else x for x in (images, mixed))
    size = np.array(source.shape[1:3])
    for i, partner in enumerate(rng.permutation(len(images))):
        if rng.random() < prob:
            half = (size * math.sqrt(1 - rng.beta(alpha, alpha))).astype(int) // 2
            center = rng.integers(size)
            (top, left), (bottom, right) = np.maximum(center - half, 0), np.minimum(center + half, size)
            target[i, top:bottom, left:right] = source[partner, top:bottom, left:right]
            mixed_labels[i] = mix(labels[partner], labels[i], (bottom - top) * (right - left) / size.prod())
    return mixed, mixed_labels
