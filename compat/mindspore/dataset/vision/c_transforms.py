"""MindSpore 1.x's transforms on arrays. Those not defined here are the same as in `vision`."""

from typing import Any

import numpy as np

from mindspore.dataset.transforms._base import TensorOperation
from mindspore.dataset.vision import *  # noqa: F403
from mindspore.dataset.vision import _convert, _frames
from mindspore.dataset.vision._base import Size


def _corner_pairs(padding: Any) -> Any:
    """In 1.x a pair meant (left and top, right and bottom)."""
    return (padding[0], padding[0], padding[1], padding[1]) if np.size(padding) == 2 else padding


class Decode(_convert.Decode):  # type: ignore[no-redef]
    """Decode to an RGB array."""

    def __init__(self, rgb: bool = True) -> None:
        if rgb is not True:
            raise ValueError("For 'Decode', only rgb=True is supported.")
        super().__init__()


class Resize(_frames.Resize):  # type: ignore[no-redef]
    """`vision.Resize`, through OpenCV even for a Pillow image."""

    _accept = TensorOperation._accept


class Pad(_frames.Pad):  # type: ignore[no-redef]
    """`vision.Pad`, where a pair means (left and top, right and bottom)."""

    def __init__(self, padding: Size, *args: Any, **kwargs: Any) -> None:
        super().__init__(_corner_pairs(padding), *args, **kwargs)


class RandomCrop(_frames.RandomCrop):  # type: ignore[no-redef]
    """`vision.RandomCrop`, where a pair for `padding` means (left and top, right and bottom)."""

    def __init__(self, size: Size, padding: Size | None = None, *args: Any, **kwargs: Any) -> None:
        super().__init__(size, _corner_pairs(padding), *args, **kwargs)
