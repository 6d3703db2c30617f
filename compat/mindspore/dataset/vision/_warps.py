"""Transforms that rotate, shear or otherwise warp."""

from collections.abc import Sequence
from typing import Any

from mindspore._checks import check_bool, check_number
from mindspore.dataset._random import stream
from mindspore.dataset.vision._base import (
    ImageTensorOperation,
    Inter,
    Range,
    Sometimes,
    bounds,
    fill_color,
    method,
    symmetric,
)  # fmt: skip
from msjax.data import geometry
from msjax.data.geometry import Fill, Picture, size_of


class Rotate(ImageTensorOperation):
    """Turn counter-clockwise about (x, y) `center`; `expand` enlarges the result to hold the whole image."""

    def __init__(
        self,
        degrees: float,
        resample: Inter = Inter.NEAREST,
        expand: bool = False,
        center: Sequence[float] | None = None,
        fill_value: Fill = 0,
    ) -> None:
        self.degrees = check_number(self._name, "degrees", degrees)
        self.expand, self.center = check_bool(self._name, "expand", expand), center
        self._method, self.fill_value = method(self._name, resample), fill_color(self._name, fill_value)

    def _apply(self, image: Picture, *drawn: float) -> Picture:
        degrees = drawn[0] if drawn else self.degrees
        return geometry.rotate(image, degrees, self._method, self.expand, self.center, self.fill_value)


class RandomRotation(Rotate):
    """`Rotate` by an angle from (min, max) `degrees`, or from (-degrees, degrees)."""

    def __init__(
        self,
        degrees: Range,
        resample: Inter = Inter.NEAREST,
        expand: bool = False,
        center: Sequence[float] | None = None,
        fill_value: Fill = 0,
    ) -> None:
        super().__init__(0, resample, expand, center, fill_value)
        self.degrees = symmetric("RandomRotation", "degrees", degrees)

    def _draw(self, image: Picture) -> tuple:
        return (stream().uniform(*self.degrees),)


class Affine(ImageTensorOperation):
    """Shear, scale and turn clockwise about the centre, then shift by (x, y) fractions of the size."""

    def __init__(
        self,
        degrees: float,
        translate: Sequence[float],
        scale: float,
        shear: Range,
        resample: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        self.degrees = check_number("Affine", "degrees", degrees, -180, 180)
        self.translate = [check_number("Affine", "translate", part, -1, 1) for part in translate]
        self.scale = check_number("Affine", "scale", scale, 0, open_low=True)
        self.shear = tuple(shear) if isinstance(shear, Sequence) else (shear, 0.0)
        self._method, self.fill_value = method("Affine", resample), fill_color("Affine", fill_value)

    def _apply(self, image: Picture) -> Picture:
        shift = [part * size for part, size in zip(self.translate, size_of(image)[::-1])]
        return geometry.affine(image, self.degrees, shift, self.scale, self.shear, self._method, self.fill_value)


class RandomAffine(ImageTensorOperation):
    """`Affine` with each setting drawn from a range. `translate` and `shear` give x's range, then perhaps y's.

    For a Pillow image, `translate` is instead the largest shift along x and along y.
    """

    def __init__(
        self,
        degrees: Range,
        translate: Sequence[float] | None = None,
        scale: Sequence[float] | None = None,
        shear: Range | None = None,
        resample: Inter = Inter.NEAREST,
        fill_value: Fill = 0,
    ) -> None:
        owner = self._name
        self.degrees, self.scale = symmetric(owner, "degrees", degrees), bounds(owner, "scale", scale or (1, 1), 0)
        self.translate = self._two_ranges("translate", translate or (0, 0))
        shears = shear if isinstance(shear, Sequence) else symmetric(owner, "shear", shear or 0)
        self.shear = self._two_ranges("shear", shears)
        self._method, self.fill_value = method(owner, resample), fill_color(owner, fill_value)

    def _two_ranges(self, name: str, values: Sequence[float]) -> list[tuple[float, float]]:
        if len(values) not in (2, 4):
            raise TypeError(f"For '{self._name}', '{name}' must have 2 or 4 values, but got {values}.")
        return [(values[0], values[1]), (values[2], values[3]) if values[2:] else (0, 0)]

    def _draw(self, image: Picture) -> tuple:
        uniform = stream().uniform
        shift = [uniform(*part) * size for part, size in zip(self.translate, size_of(image)[::-1])]
        if geometry.is_pil(image):
            shift = [round(uniform(-most, most) * size) for most, size in zip(self.translate[0], image.size)]
        return uniform(*self.degrees), shift, uniform(*self.scale), [uniform(*part) for part in self.shear]

    def _apply(self, image: Picture, *drawn: Any) -> Picture:
        degrees, shift, scale, shear = drawn
        return geometry.affine(image, degrees, shift, scale, shear, self._method, self.fill_value)


class Perspective(ImageTensorOperation):
    """Move four (x, y) points from `start_points` to `end_points`."""

    def __init__(self, start_points: Sequence, end_points: Sequence, interpolation: Inter = Inter.BILINEAR) -> None:
        if any(len(points) != 4 or any(len(p) != 2 for p in points) for points in (start_points, end_points)):
            raise TypeError("For 'Perspective', 'start_points' and 'end_points' must each be four (x, y) pairs.")
        self.start_points, self.end_points = start_points, end_points
        self._method = method("Perspective", interpolation)

    def _apply(self, image: Picture) -> Picture:
        return geometry.perspective(image, self.start_points, self.end_points, self._method)


class RandomPerspective(Sometimes, ImageTensorOperation):
    """With probability `prob`, move each corner inwards by up to `distortion_scale` of half the size."""

    def __init__(self, distortion_scale: float = 0.5, prob: float = 0.5, interpolation: Inter = Inter.BICUBIC) -> None:
        self._set_prob(prob)
        self.distortion_scale = check_number(self._name, "distortion_scale", distortion_scale, 0, 1)
        self._method = method(self._name, interpolation)

    def _draw(self, image: Picture) -> tuple:
        def inwards(position: int, size: int) -> int:
            return abs(position - stream().randint(0, int(size / 2 * self.distortion_scale)))

        height, width = size_of(image)
        corners = [(0, 0), (width - 1, 0), (width - 1, height - 1), (0, height - 1)]
        return corners, [(inwards(x, width), inwards(y, height)) for x, y in corners]

    def _apply(self, image: Picture, start: Sequence, end: Sequence) -> Picture:
        return geometry.perspective(image, start, end, self._method)
