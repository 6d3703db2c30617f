"""Transforms of colour and tone. A factor of 1 changes nothing."""

import numbers
from collections.abc import Callable, Sequence

import numpy as np

from mindspore._checks import check_choice, check_int, check_number
from mindspore.dataset._random import stream
from mindspore.dataset.transforms._base import TensorOperation
from mindspore.dataset.vision._base import ImageTensorOperation, Range, Size, Sometimes, bounds, pair
from msjax.data import color
from msjax.data.geometry import Picture, is_pil


class _Adjustment(ImageTensorOperation):
    """Calls one function of `msjax.data.color` with fixed settings."""

    def __init__(self, function: Callable, *settings: object) -> None:
        self._function, self._settings = function, settings

    def _apply(self, image: Picture) -> Picture:
        return self._function(image, *self._settings)


class _ArrayAdjustment(_Adjustment):
    _accept = TensorOperation._accept


class AdjustBrightness(_Adjustment):
    """Blend with black."""

    def __init__(self, brightness_factor: float) -> None:
        super().__init__(color.brightness, check_number(self._name, "brightness_factor", brightness_factor, 0))


class AdjustContrast(_Adjustment):
    """Blend with the mean grey."""

    def __init__(self, contrast_factor: float) -> None:
        super().__init__(color.contrast, check_number(self._name, "contrast_factor", contrast_factor, 0))


class AdjustSaturation(_Adjustment):
    """Blend with the image in grey."""

    def __init__(self, saturation_factor: float) -> None:
        super().__init__(color.saturation, check_number(self._name, "saturation_factor", saturation_factor, 0))


class AdjustHue(_Adjustment):
    """Turn the colour wheel by a fraction of a circle, from -0.5 to 0.5."""

    def __init__(self, hue_factor: float) -> None:
        super().__init__(color.hue, check_number(self._name, "hue_factor", hue_factor, -0.5, 0.5))


class AdjustGamma(_Adjustment):
    """`gain * value ** gamma`, on a scale from 0 to 1."""

    def __init__(self, gamma: float, gain: float = 1) -> None:
        owner = self._name
        super().__init__(color.gamma, check_number(owner, "gamma", gamma, 0), check_number(owner, "gain", gain))


class AdjustSharpness(_ArrayAdjustment):
    """Blend with the image smoothed."""

    def __init__(self, sharpness_factor: float) -> None:
        super().__init__(color.sharpness, check_number(self._name, "sharpness_factor", sharpness_factor, 0))


class AutoContrast(_Adjustment):
    """Stretch each channel to the full range, less `cutoff` percent at both ends and the values in `ignore`."""

    def __init__(self, cutoff: float = 0.0, ignore: int | Sequence[int] | None = None) -> None:
        ignored = [] if ignore is None else ignore if isinstance(ignore, Sequence) else [ignore]
        super().__init__(
            color.auto_contrast,
            check_number(self._name, "cutoff", cutoff, 0, 50, open_high=True),
            [check_int(self._name, "ignore", value, 0, 255) for value in ignored],
        )


class Equalize(_Adjustment):
    """Flatten each channel's histogram."""

    def __init__(self) -> None:
        super().__init__(color.equalize)


class Invert(_Adjustment):
    """`255 - value`."""

    def __init__(self) -> None:
        super().__init__(color.invert)


class Posterize(_ArrayAdjustment):
    """Keep each value's highest `bits` bits."""

    def __init__(self, bits: int) -> None:
        super().__init__(color.posterize, check_int("Posterize", "bits", bits, 0, 8))


class Solarize(_ArrayAdjustment):
    """Invert the values within (min, max) `threshold`, or from one number up."""

    def __init__(self, threshold: Range) -> None:
        limits = threshold if isinstance(threshold, Sequence) else (threshold, threshold)
        super().__init__(color.solarize, *bounds("Solarize", "threshold", limits, 0, 255))


class GaussianBlur(_ArrayAdjustment):
    """Blur with an odd (width, height) kernel; without `sigma`, it is derived from the size."""

    def __init__(self, kernel_size: Size, sigma: Range | None = None) -> None:
        size = pair("GaussianBlur", "kernel_size", kernel_size)
        if not size[0] % 2 or not size[1] % 2:
            raise ValueError(f"For 'GaussianBlur', 'kernel_size' must be odd, but got {kernel_size}.")
        sigmas = sigma if isinstance(sigma, Sequence) else (sigma or 0,) * 2
        super().__init__(color.gaussian_blur, size, [check_number("GaussianBlur", "sigma", s, 0) for s in sigmas])


class Grayscale(_Adjustment):
    """Convert to grey, in 1 or 3 channels."""

    def __init__(self, num_output_channels: int = 1) -> None:
        super().__init__(color.grayscale, check_choice("Grayscale", "num_output_channels", num_output_channels, (1, 3)))


class RandomGrayscale(Sometimes, ImageTensorOperation):
    """With probability `prob`, convert to grey, keeping the number of channels."""

    def __init__(self, prob: float = 0.1) -> None:
        self._set_prob(prob)

    def _apply(self, image: Picture) -> Picture:
        is_gray = len(image.getbands()) == 1 if is_pil(image) else image.shape[2:] in ((), (1,))
        return image if is_gray else color.grayscale(image, 3)


class RandomAdjustSharpness(Sometimes, AdjustSharpness):
    """`AdjustSharpness` with probability `prob`."""

    def __init__(self, degree: float, prob: float = 0.5) -> None:
        super().__init__(degree)
        self._set_prob(prob)


class RandomAutoContrast(Sometimes, AutoContrast):
    """`AutoContrast` with probability `prob`."""

    _accept = TensorOperation._accept

    def __init__(self, cutoff: float = 0.0, ignore: int | Sequence[int] | None = None, prob: float = 0.5) -> None:
        super().__init__(cutoff, ignore)
        self._set_prob(prob)


class RandomEqualize(Sometimes, Equalize):
    """`Equalize` with probability `prob`."""

    _accept = TensorOperation._accept

    def __init__(self, prob: float = 0.5) -> None:
        super().__init__()
        self._set_prob(prob)


class RandomInvert(Sometimes, Invert):
    """`Invert` with probability `prob`."""

    _accept = TensorOperation._accept

    def __init__(self, prob: float = 0.5) -> None:
        super().__init__()
        self._set_prob(prob)


class RandomColor(ImageTensorOperation):
    """`AdjustSaturation` with a factor from the range `degrees`."""

    _function = staticmethod(color.saturation)

    def __init__(self, degrees: Sequence[float] = (0.1, 1.9)) -> None:
        self.degrees = bounds(self._name, "degrees", degrees, 0)

    def _draw(self, image: Picture) -> tuple:
        return (stream().uniform(*self.degrees),)

    def _apply(self, image: Picture, factor: float) -> Picture:
        return self._function(image, factor)


class RandomSharpness(RandomColor):
    """`AdjustSharpness` with a factor from the range `degrees`."""

    _function = staticmethod(color.sharpness)


class RandomColorAdjust(ImageTensorOperation):
    """Adjust all four in a random order. A number d stands for the range (1 - d, 1 + d), or (-d, d) for the hue."""

    def __init__(
        self, brightness: Range = (1, 1), contrast: Range = (1, 1), saturation: Range = (1, 1), hue: Range = (0, 0)
    ) -> None:
        self._ranges: list[tuple[Callable, tuple[float, float]]] = []
        for function, given, neutral, low, high in (
            (color.brightness, brightness, 1, 0, None),
            (color.contrast, contrast, 1, 0, None),
            (color.saturation, saturation, 1, 0, None),
            (color.hue, hue, 0, -0.5, 0.5),
        ):
            if isinstance(given, numbers.Real):
                spread = check_number(self._name, function.__name__, given, 0, high)
                given = (max(neutral - spread, low), neutral + spread)
            if (limits := bounds(self._name, function.__name__, given, low, high)) != (neutral, neutral):
                self._ranges.append((function, limits))

    def _draw(self, image: Picture) -> tuple:
        rng = stream()
        return tuple((f, rng.uniform(*limits)) for f, limits in rng.sample(self._ranges, len(self._ranges)))

    def _apply(self, image: Picture, *steps: tuple[Callable, float]) -> Picture:
        for function, factor in steps:
            image = function(image, factor)
        return image


class RandomLighting(ImageTensorOperation):
    """Add AlexNet's colour noise, with standard deviation `alpha`."""

    def __init__(self, alpha: float = 0.05) -> None:
        self.alpha = check_number("RandomLighting", "alpha", alpha, 0)

    def _draw(self, image: Picture) -> tuple:
        return tuple(stream().gauss(0, self.alpha) for _ in range(3))

    def _apply(self, image: Picture, *weights: float) -> Picture:
        return color.lighting(image, weights)


class RandomPosterize(TensorOperation):
    """`Posterize` with a number of bits from a range."""

    def __init__(self, bits: Size = (8, 8)) -> None:
        self.bits = bounds("RandomPosterize", "bits", pair("RandomPosterize", "bits", bits), 1, 8)

    def _draw(self, image: np.ndarray) -> tuple:
        return (stream().randint(*self.bits),)

    def _apply(self, image: np.ndarray, bits: int) -> np.ndarray:
        return color.posterize(image, bits)


class RandomSolarize(TensorOperation):
    """`Solarize` within a random part of the range `threshold`."""

    def __init__(self, threshold: Sequence[int] = (0, 255)) -> None:
        self.threshold = bounds("RandomSolarize", "threshold", threshold, 0, 255)

    def _draw(self, image: np.ndarray) -> tuple:
        return tuple(sorted(stream().randint(*map(int, self.threshold)) for _ in range(2)))

    def _apply(self, image: np.ndarray, low: int, high: int) -> np.ndarray:
        return color.solarize(image, low, high)
