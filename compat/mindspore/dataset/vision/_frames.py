"""Transforms that resize, crop, pad or flip."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_int, check_type
from mindspore.dataset._random import stream
from mindspore.dataset.transforms._base import TensorOperation, as_array
from mindspore.dataset.vision._base import (
    Border,
    ImageTensorOperation,
    Inter,
    Size,
    Sometimes,
    bounds,
    fill_color,
    method,
    pair,
    sides,
)  # fmt: skip
from msjax.data import codecs, geometry
from msjax.data.geometry import Box, Fill, Picture, size_of


class Resize(ImageTensorOperation):
    """Resize to (height, width), or, given one number, so that the shorter side has that length."""

    _takes_stacks = True

    def __init__(self, size: Size, interpolation: Inter = Inter.BILINEAR) -> None:
        self._target = pair(self._name, "size", size)
        self._keeps_aspect = np.size(size) == 1
        self.size, self.interpolation = size, interpolation
        self._method = method(self._name, interpolation)

    def _new_size(self, image: Picture) -> tuple[int, int]:
        return geometry.fit_shorter_side(*size_of(image), self._target[0]) if self._keeps_aspect else self._target

    def _apply(self, image: Picture) -> Picture:
        return geometry.resize(image, *self._new_size(image), self._method)

    def _apply_stack(self, stack: np.ndarray) -> np.ndarray:
        size_of(stack[0])
        return geometry.resize_stack(stack, *self._new_size(stack[0]), self._method)


class RandomResize(Resize):
    """`Resize` with a random interpolation."""

    _takes_stacks = False

    def __init__(self, size: Size) -> None:
        super().__init__(size)

    def _draw(self, image: Picture) -> tuple:
        return (stream().choice(("linear", "nearest", "cubic", "area")),)

    def _apply(self, image: Picture, drawn: str = "linear") -> Picture:
        return geometry.resize(as_array(image), *self._new_size(image), drawn)


class Crop(TensorOperation):
    """Cut out `size` from (top, left) `coordinates`."""

    def __init__(self, coordinates: Sequence[int], size: Size) -> None:
        self.coordinates, self.size = pair("Crop", "coordinates", coordinates, 0), pair("Crop", "size", size)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return geometry.crop(image, *self.coordinates, *self.size)


class CenterCrop(ImageTensorOperation):
    """Cut out the middle; a smaller image is padded with zeros."""

    def __init__(self, size: Size) -> None:
        self.size = pair(self._name, "size", size)

    def _apply(self, image: Picture) -> Picture:
        return geometry.center_crop(image, *self.size)


class FiveCrop(CenterCrop):
    """The four corners and the middle."""

    def _five(self, image: Picture) -> list[Picture]:
        bottom, right = np.subtract(size_of(image), self.size).tolist()
        if min(bottom, right) < 0:
            raise ValueError(f"the crop {self.size} is larger than the image {size_of(image)}")
        corners = [geometry.crop(image, top, left, *self.size) for top in (0, bottom) for left in (0, right)]
        return [*corners, self._apply(image)]

    def _run(self, inputs: Sequence) -> Sequence:
        return self._five(self._accept(inputs[0]))


class TenCrop(FiveCrop):
    """`FiveCrop` of the image and of its mirror image."""

    def __init__(self, size: Size, use_vertical_flip: bool = False) -> None:
        super().__init__(size)
        self.use_vertical_flip = check_bool("TenCrop", "use_vertical_flip", use_vertical_flip)

    def _five(self, image: Picture) -> list[Picture]:
        return super()._five(image) + super()._five(geometry.flip(image, self.use_vertical_flip))


class Pad(ImageTensorOperation):
    """Pad by one number, by (left and right, top and bottom), or by (left, top, right, bottom)."""

    def __init__(self, padding: Size, fill_value: Fill = 0, padding_mode: Border = Border.CONSTANT) -> None:
        self.padding, self.fill_value = sides(self._name, padding), fill_color(self._name, fill_value)
        self.padding_mode = check_type(self._name, "padding_mode", padding_mode, (Border,))

    def _pad(self, image: Picture, padding: Sequence[int]) -> Picture:
        return geometry.pad(image, padding, self.fill_value, self.padding_mode.value) if any(padding) else image

    def _apply(self, image: Picture) -> Picture:
        return self._pad(image, self.padding)


class PadToSize(Pad):
    """Pad to `size`, with the image at (top, left) `offset`, or else in the middle."""

    def __init__(
        self, size: Size, offset: Size | None = None, fill_value: Fill = 0, padding_mode: Border = Border.CONSTANT
    ) -> None:
        super().__init__(0, fill_value, padding_mode)
        self.size = pair("PadToSize", "size", size)
        self.offset = None if offset is None else pair("PadToSize", "offset", offset, 0)

    def _apply(self, image: Picture) -> Picture:
        rows, columns = np.subtract(self.size, size_of(image)).tolist()
        top, left = self.offset or (rows // 2, columns // 2)
        if rows < max(top, 0) or columns < max(left, 0):
            raise ValueError(f"an image of {size_of(image)} at offset {self.offset} does not fit in {self.size}")
        return self._pad(as_array(image), (left, top, columns - left, rows - top))


class RandomCrop(Pad):
    """Pad, then cut out `size` at a random place. `pad_if_needed` pads both sides by what is missing."""

    def __init__(
        self,
        size: Size,
        padding: Size | None = None,
        pad_if_needed: bool = False,
        fill_value: Fill = 0,
        padding_mode: Border = Border.CONSTANT,
    ) -> None:
        super().__init__(padding or 0, fill_value, padding_mode)
        self.size = pair(self._name, "size", size)
        self.pad_if_needed = check_bool(self._name, "pad_if_needed", pad_if_needed)

    def _draw(self, image: Picture) -> tuple:
        (height, width), (left, top, right, bottom) = size_of(image), self.padding
        spare_rows, spare_columns = height + top + bottom - self.size[0], width + left + right - self.size[1]
        extra = (max(-spare_columns, 0), max(-spare_rows, 0)) * 2
        if any(extra) and not self.pad_if_needed:
            raise ValueError(f"the crop {self.size} is larger than the image {(height, width)} with its padding")
        rng = stream()
        return extra, (rng.randint(0, abs(spare_rows)), rng.randint(0, abs(spare_columns)), *self.size)

    def _apply(self, image: Picture, *drawn: Any) -> Picture:
        extra, box = drawn
        return geometry.crop(self._pad(self._pad(image, self.padding), extra), *box)


class ResizedCrop(TensorOperation):
    """Crop, then resize."""

    def __init__(
        self, top: int, left: int, height: int, width: int, size: Size, interpolation: Inter = Inter.BILINEAR
    ) -> None:
        self._crop, self._resize = (
            Crop((top, left), (height, width)),
            Resize(pair("ResizedCrop", "size", size), interpolation),
        )

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return self._resize._apply(self._crop._apply(image))


class RandomResizedCrop(ImageTensorOperation):
    """Cut out a box with a share of the area in `scale` and a width/height in `ratio`, and resize it to `size`."""

    def __init__(
        self,
        size: Size,
        scale: Sequence[float] = (0.08, 1.0),
        ratio: Sequence[float] = (3 / 4, 4 / 3),
        interpolation: Inter = Inter.BILINEAR,
        max_attempts: int = 10,
    ) -> None:
        owner = self._name
        self.size, self.interpolation = pair(owner, "size", size), interpolation
        self.scale, self.ratio = bounds(owner, "scale", scale, 0), bounds(owner, "ratio", ratio, 1e-9)
        self.max_attempts = check_int(owner, "max_attempts", max_attempts, 1)
        self._method = method(owner, interpolation)

    def _random_box(self, height: int, width: int) -> Box:
        return geometry.random_box(stream(), height, width, self.scale, self.ratio, self.max_attempts)

    def _draw(self, image: Picture) -> tuple:
        return self._random_box(*size_of(image))

    def _apply(self, image: Picture, *box: int) -> Picture:
        return geometry.resize(geometry.crop(image, *box), *self.size, self._method)


class RandomCropDecodeResize(RandomResizedCrop):
    """`Decode` and `RandomResizedCrop`. A JPEG is decoded only as far down as the box reaches."""

    def _run(self, inputs: Sequence) -> Sequence:
        files = [as_array(data) for data in inputs]
        jpeg_size = codecs.jpeg_size(files[0]) if len(files) == 1 else None
        if jpeg_size is None:
            return super()._run([codecs.decode(data) for data in files])
        box = self._random_box(*jpeg_size)
        return (self._apply(codecs.decode_jpeg_top(files[0], box[0] + box[2]), *box),)


class HorizontalFlip(ImageTensorOperation):
    """Mirror left and right."""

    _vertical = False

    def _apply(self, image: Picture) -> Picture:
        return geometry.flip(image, self._vertical)


class VerticalFlip(HorizontalFlip):
    """Mirror top and bottom."""

    _vertical = True


class RandomHorizontalFlip(Sometimes, HorizontalFlip):
    """Mirror left and right with probability `prob`."""

    def __init__(self, prob: float = 0.5) -> None:
        self._set_prob(prob)


class RandomVerticalFlip(RandomHorizontalFlip):
    """Mirror top and bottom with probability `prob`."""

    _vertical = True


class SliceMode(IntEnum):
    """What `SlicePatches` does when the image does not divide evenly."""

    PAD = 0
    DROP = 1


class SlicePatches(TensorOperation):
    """Cut into a grid of patches, one output column each, row by row."""

    def __init__(
        self, num_height: int = 1, num_width: int = 1, slice_mode: SliceMode = SliceMode.PAD, fill_value: int = 0
    ) -> None:
        self.grid = pair("SlicePatches", "num_height and num_width", (num_height, num_width))
        self.slice_mode = check_type("SlicePatches", "slice_mode", slice_mode, (SliceMode,))
        self.fill_value = fill_color("SlicePatches", fill_value)

    def _run(self, inputs: Sequence) -> Sequence:
        image, (rows, columns) = as_array(inputs[0]), self.grid
        height, width = size_of(image)
        if rows > height or columns > width:
            raise ValueError(f"an image of {(height, width)} cannot be cut into {self.grid} patches")
        if self.slice_mode == SliceMode.PAD:
            image = geometry.pad(image, (0, 0, -width % columns, -height % rows), self.fill_value)
        height, width = size_of(image)[0] // rows, size_of(image)[1] // columns
        return [geometry.crop(image, i * height, j * width, height, width) for i, j in np.ndindex(rows, columns)]
