"""Transforms of an image together with its boxes, which are rows of (x, y, width, height, ...)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mindspore._checks import check_number
from mindspore.dataset._random import stream
from mindspore.dataset.transforms._base import Container, TensorOperation, apply, as_array
from mindspore.dataset.vision._base import Sometimes
from mindspore.dataset.vision._frames import RandomCrop, RandomResize, RandomResizedCrop, Resize
from msjax.data import geometry
from msjax.data.geometry import size_of


def _image_and_boxes(inputs: Sequence) -> tuple[np.ndarray, np.ndarray]:
    if len(inputs) != 2:
        raise ValueError(f"it needs an image and its boxes, but got {len(inputs)} column(s)")
    image, boxes = map(as_array, inputs)
    if boxes.ndim != 2 or boxes.shape[1] < 4:
        raise ValueError(f"boxes must be rows of at least 4 values, but have shape {boxes.shape}")
    if (boxes[:, :4] < 0).any() or (boxes[:, :2] + boxes[:, 2:4] > size_of(image)[::-1]).any():
        raise ValueError(f"a box lies outside the image, whose size is {size_of(image)}")
    return image, boxes


class _WithBoxes(TensorOperation):
    """Mixed in before an image transform, moves the boxes with the image."""

    _takes_stacks = False

    def _move(self, boxes: np.ndarray, old: Sequence[int], new: Sequence[int], *drawn: Any) -> np.ndarray:
        return geometry.scale_boxes(boxes, old, new)

    def _run(self, inputs: Sequence) -> Sequence:
        image, boxes = _image_and_boxes(inputs)
        drawn = self._draw(image)
        result = self._apply(image, *drawn)
        return result, self._move(boxes, size_of(image), size_of(result), *drawn)


class ResizeWithBBox(_WithBoxes, Resize):
    """`Resize` for an image and its boxes."""


class RandomResizeWithBBox(_WithBoxes, RandomResize):
    """`RandomResize` for an image and its boxes."""


class RandomCropWithBBox(_WithBoxes, RandomCrop):
    """`RandomCrop` for an image and its boxes; those outside the crop are dropped."""

    def _move(self, boxes: np.ndarray, old: Sequence[int], new: Sequence[int], *drawn: Any) -> np.ndarray:
        extra, (top, left, *size) = drawn
        return geometry.clip_boxes(boxes, top - self.padding[1] - extra[1], left - self.padding[0] - extra[0], *size)


class RandomResizedCropWithBBox(_WithBoxes, RandomResizedCrop):
    """`RandomResizedCrop` for an image and its boxes; those outside the crop are dropped."""

    def _move(self, boxes: np.ndarray, old: Sequence[int], new: Sequence[int], *drawn: Any) -> np.ndarray:
        return geometry.scale_boxes(geometry.clip_boxes(boxes, *drawn), drawn[2:], new)


class RandomHorizontalFlipWithBBox(Sometimes, _WithBoxes):
    """`RandomHorizontalFlip` for an image and its boxes."""

    _vertical = False

    def __init__(self, prob: float = 0.5) -> None:
        self._set_prob(prob)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return geometry.flip(image, self._vertical)

    def _move(self, boxes: np.ndarray, old: Sequence[int], new: Sequence[int], *drawn: Any) -> np.ndarray:
        return geometry.flip_boxes(boxes, old, self._vertical)


class RandomVerticalFlipWithBBox(RandomHorizontalFlipWithBBox):
    """`RandomVerticalFlip` for an image and its boxes."""

    _vertical = True


class BoundingBoxAugment(Container):
    """Apply `transform` to the inside of each box with probability `ratio`."""

    def __init__(self, transform: Callable, ratio: float = 0.3) -> None:
        super().__init__([transform])
        self.ratio = check_number("BoundingBoxAugment", "ratio", ratio, 0, 1)

    def _run(self, inputs: Sequence) -> Sequence:
        image, boxes = _image_and_boxes(inputs)
        image = image.copy()
        for left, top, width, height in boxes[:, :4].astype(int).tolist():
            if stream().random() < self.ratio and width and height:
                inside = geometry.crop(image, top, left, height, width)
                (changed,) = apply(self.transforms[0], [inside.copy()])
                inside[...] = geometry.resize(as_array(changed), height, width)
        return image, boxes
