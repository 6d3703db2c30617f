"""Transforms that blank out parts of an image, or mix images and their labels."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_int, check_number, check_type
from mindspore.dataset._random import array_stream, stream
from mindspore.dataset.transforms._base import TensorOperation, as_array
from mindspore.dataset.vision._base import Sometimes, bounds
from msjax.data import geometry
from msjax.data.mixing import cut_mix, mix


class Erase(TensorOperation):
    """Set a box of an (H, W, C) image to `value`."""

    def __init__(self, top: int, left: int, height: int, width: int, value: Any = 0.0, inplace: bool = False) -> None:
        self.top, self.left = (check_int("Erase", "top and left", at, 0) for at in (top, left))
        self.height, self.width = (check_int("Erase", "height and width", size, 1) for size in (height, width))
        self.value, self.inplace = value, check_bool("Erase", "inplace", inplace)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return geometry.erase(image, (self.top, self.left, self.height, self.width), self.value, inplace=self.inplace)


class CutOut(TensorOperation):
    """Zero `num_patches` squares of side `length`, which may overhang the edges."""

    def __init__(self, length: int, num_patches: int = 1, is_hwc: bool = True) -> None:
        self.length = check_int("CutOut", "length", length, 1)
        self.num_patches = check_int("CutOut", "num_patches", num_patches, 1)
        self.is_hwc = check_bool("CutOut", "is_hwc", is_hwc)

    def _draw(self, image: np.ndarray) -> tuple:
        size = geometry.size_of(image) if self.is_hwc else image.shape[-2:]
        if self.length > min(size):
            raise ValueError(f"'length' is {self.length}, but the image is only {size}; check 'is_hwc'")
        return tuple([stream().randrange(n) - self.length // 2 for n in size] for _ in range(self.num_patches))

    def _apply(self, image: np.ndarray, *corners: Sequence[int]) -> np.ndarray:
        for top, left in corners:
            image = geometry.erase(image, (top, left, self.length, self.length), 0, not self.is_hwc)
        return image


class RandomErasing(Sometimes):
    """With probability `prob`, fill a random box of a (C, H, W) image with `value`, or with noise for "random"."""

    def __init__(
        self,
        prob: float = 0.5,
        scale: Sequence[float] = (0.02, 0.33),
        ratio: Sequence[float] = (0.3, 3.3),
        value: Any = 0,
        inplace: bool = False,
        max_attempts: int = 10,
    ) -> None:
        self._set_prob(prob)
        owner = "RandomErasing"
        self.scale, self.ratio = bounds(owner, "scale", scale, 0), bounds(owner, "ratio", ratio, 1e-9)
        if isinstance(value, str) and value != "random":
            raise ValueError(
                f"For '{owner}', 'value' must be a number, one per channel, or 'random', but got {value!r}."
            )
        self.value, self.inplace = value, check_bool(owner, "inplace", inplace)
        self.max_attempts = check_int(owner, "max_attempts", max_attempts, 1)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        if image.ndim != 3:
            raise ValueError(f"the image must be (C, H, W), but has shape {image.shape}")
        channels, height, width = image.shape
        box = geometry.random_erasure(stream(), height, width, self.scale, self.ratio, self.max_attempts)
        if box is None:
            return image
        value = array_stream().standard_normal((*box[2:], channels)) if isinstance(self.value, str) else self.value
        return geometry.erase(image, box, value, True, self.inplace)


def _batch_and_labels(inputs: Sequence) -> tuple[np.ndarray, np.ndarray]:
    images, labels = map(as_array, inputs)
    if images.ndim != 4 or labels.ndim not in (2, 3) or len(images) != len(labels):
        raise ValueError(f"it needs a batch of images and one-hot labels, but got {images.shape} and {labels.shape}")
    return images, labels.astype(np.float32)


class MixUpBatch(TensorOperation):
    """Blend a batch and its one-hot labels with a shuffled copy, by a weight from Beta(alpha, alpha)."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = check_number(type(self).__name__, "alpha", alpha, 0, open_low=True)

    def _is_random(self) -> bool:
        return True

    def _run(self, inputs: Sequence) -> Sequence:
        rng, (images, labels) = array_stream(), _batch_and_labels(inputs)
        weight, partners = rng.beta(self.alpha, self.alpha), rng.permutation(len(images))
        return mix(images, images[partners], weight).astype(images.dtype), mix(labels, labels[partners], weight)


class ImageBatchFormat(IntEnum):
    """The axes of a batch of images."""

    NHWC = 0
    NCHW = 1


class CutMixBatch(MixUpBatch):
    """With probability `prob`, paste a box of another image into each one, and blend their labels by area."""

    def __init__(self, image_batch_format: ImageBatchFormat, alpha: float = 1.0, prob: float = 1.0) -> None:
        super().__init__(alpha)
        self.image_batch_format = check_type(
            "CutMixBatch", "image_batch_format", image_batch_format, (ImageBatchFormat,)
        )
        self.prob = check_number("CutMixBatch", "prob", prob, 0, 1)

    def _run(self, inputs: Sequence) -> Sequence:
        rng, (images, labels) = array_stream(), _batch_and_labels(inputs)
        return cut_mix(rng, images, labels, self.alpha, self.prob, bool(self.image_batch_format))


class MixUp:
    """Blend each image and one-hot label with the next in its batch, or, without `is_single`, with the last batch."""

    def __init__(self, batch_size: int, alpha: float, is_single: bool = True) -> None:
        self.batch_size = check_int("MixUp", "batch_size", batch_size, 1)
        self.alpha = check_number("MixUp", "alpha", alpha, 0, open_low=True)
        self.is_single = check_bool("MixUp", "is_single", is_single)
        self._previous: Sequence[np.ndarray] | None = None

    def __call__(self, image: np.ndarray, label: np.ndarray) -> tuple[np.ndarray, ...]:
        weights, batch = array_stream().beta(self.alpha, self.alpha, self.batch_size), (image, label)
        partners = [np.roll(column, -1, axis=0) for column in batch] if self.is_single else self._previous or batch
        self._previous = tuple(
            mix(np.asarray(column, np.float64), partner, weights) for column, partner in zip(batch, partners)
        )
        return self._previous
