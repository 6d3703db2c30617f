"""Changing an image's values. Arrays are RGB, channels last, from 0 to 255 or, as floats, from 0 to 1."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from PIL import Image, ImageEnhance, ImageOps

from msjax.data.geometry import Picture, is_pil, with_opencv

_SMOOTH = np.array([[1, 1, 1], [1, 5, 1], [1, 1, 1]], np.float32) / 13
# The principal components of ImageNet's colours, each scaled by its eigenvalue (Krizhevsky et al., 2012).
_LIGHTING = np.array([[-0.5675, 0.7192, 0.4009], [-0.5808, -0.0045, -0.8140], [-0.5836, -0.6948, 0.4203]])
_LIGHTING_SCALES = np.array([55.46, 4.794, 1.148])


def rescale(image: np.ndarray, factor: float, shift: float) -> np.ndarray:
    result = np.multiply(image, np.float32(factor), dtype=np.float32)
    result += np.float32(shift)
    return result


def normalize(image: np.ndarray, mean: np.ndarray, std: np.ndarray, channels_first: bool = False) -> np.ndarray:
    """`(image - mean) / std` in float32, with one value for each channel or one for all."""
    if image.ndim < 2:
        raise ValueError(f"an image needs a height and a width, but has shape {image.shape}; is it not decoded yet?")
    channels = 1 if image.ndim == 2 else image.shape[-3 if channels_first else -1]
    if len(mean) not in (1, channels):
        layout = "first" if channels_first else "last"
        raise ValueError(f"got {len(mean)} means for an image of shape {image.shape} with its channels {layout}")
    result = image.astype(np.float32, order="C")
    if channels_first or len(mean) == 1:
        view, shape = result, (-1, 1, 1) if len(mean) > 1 else ()
        mean, std = mean.reshape(shape), std.reshape(shape)
    else:  # NumPy is slow over an inner axis as short as the channels
        view = result.reshape(-1, image.shape[-2] * channels)
        mean, std = (values[np.newaxis].repeat(image.shape[-2], 0).ravel() for values in (mean, std))
    view -= mean
    view /= std
    return result


def _gray(image: np.ndarray) -> np.ndarray:
    if image.ndim < 3 or image.shape[-1] != 3:
        raise ValueError(f"the image must have 3 channels, last, but has shape {image.shape}")
    return with_opencv(lambda frame: cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), image)


def _blend(image: np.ndarray, other: np.ndarray, factor: float) -> np.ndarray:
    return with_opencv(lambda frame: cv2.addWeighted(frame, factor, other.astype(frame.dtype), 1 - factor, 0), image)


def _scaled(image: np.ndarray, factor: float, offset: float) -> np.ndarray:
    return with_opencv(lambda frame: cv2.addWeighted(frame, factor, frame, 0, offset), image)


def brightness(image: Picture, factor: float) -> Picture:
    return ImageEnhance.Brightness(image).enhance(factor) if is_pil(image) else _scaled(image, factor, 0)


def contrast(image: Picture, factor: float) -> Picture:
    if is_pil(image):
        return ImageEnhance.Contrast(image).enhance(factor)
    mean = (image if image.shape[2:] in ((), (1,)) else _gray(image)).mean()
    return _scaled(image, factor, float(round(mean) if image.dtype.kind in "iu" else mean) * (1 - factor))


def saturation(image: Picture, factor: float) -> Picture:
    if is_pil(image):
        return ImageEnhance.Color(image).enhance(factor)
    return image if image.shape[2:] in ((), (1,)) else _blend(image, _gray(image).repeat(3, -1), factor)


def hue(image: Picture, turn: float) -> Picture:
    """Turn the colour wheel by a fraction of a full circle."""
    step = np.uint8(int(turn * 255) % 256)
    if is_pil(image):
        if len(image.getbands()) == 1:
            return image
        hues, *others = image.convert("HSV").split()
        return Image.merge("HSV", (Image.fromarray(np.asarray(hues) + step), *others)).convert(image.mode)

    def turned(frame: np.ndarray) -> np.ndarray:
        hsv = cv2.cvtColor(frame, cv2.COLOR_RGB2HSV_FULL)
        hsv[..., 0] = hsv[..., 0] + step if frame.dtype == np.uint8 else (hsv[..., 0] + 360 * turn) % 360
        return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL)

    return image if image.shape[2:] in ((), (1,)) else with_opencv(turned, image)


def sharpness(image: Picture, factor: float) -> Picture:
    if is_pil(image):
        return ImageEnhance.Sharpness(image).enhance(factor)
    smooth = image.copy()
    smooth[1:-1, 1:-1] = with_opencv(lambda frame: cv2.filter2D(frame, -1, _SMOOTH), image)[1:-1, 1:-1]
    return _blend(image, smooth, factor)


def gamma(image: Picture, exponent: float, gain: float) -> Picture:
    if not is_pil(image) and image.dtype.kind == "f":
        return np.clip((gain * image) ** exponent, 0, 1).astype(image.dtype)
    table = np.clip((256 - 1e-3) * gain * (np.arange(256) / 255) ** exponent, 0, 255).astype(np.uint8)
    return image.point(table.tolist() * len(image.getbands())) if is_pil(image) else table[_eight_bit(image)]


def _eight_bit(image: np.ndarray) -> np.ndarray:
    if image.dtype != np.uint8:
        raise ValueError(f"the image must be uint8, but is {image.dtype}")
    return image


def _each_channel(image: np.ndarray, function: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    return with_opencv(lambda frame: cv2.merge([function(plane) for plane in cv2.split(frame)]), _eight_bit(image))


def auto_contrast(image: Picture, cutoff: float = 0, ignore: Sequence[int] = ()) -> Picture:
    """Stretch each channel to the full range, once `cutoff` percent is cut from both ends of its histogram."""
    if is_pil(image):
        return ImageOps.autocontrast(image, cutoff, list(ignore))

    def stretched(plane: np.ndarray) -> np.ndarray:
        counts = np.bincount(plane.ravel(), minlength=256)
        counts[list(ignore)] = 0
        cut = int(counts.sum() * cutoff / 100)
        low, high = (counts.cumsum() > cut).argmax(), 255 - (counts[::-1].cumsum() > cut).argmax()
        if high <= low:
            return plane
        scale, levels = np.float32(255 / (high - low)), np.arange(256, dtype=np.float32)
        return cv2.LUT(plane, np.clip(levels * scale - np.float32(low) * scale, 0, 255).astype(np.uint8))

    return _each_channel(image, stretched)


def equalize(image: Picture) -> Picture:
    return ImageOps.equalize(image) if is_pil(image) else _each_channel(image, cv2.equalizeHist)


def invert(image: Picture) -> Picture:
    return ImageOps.invert(image) if is_pil(image) else 255 - image


def posterize(image: np.ndarray, bits: int) -> np.ndarray:
    return _eight_bit(image) & np.uint8(0xFF00 >> bits & 0xFF)


def solarize(image: np.ndarray, low: float, high: float) -> np.ndarray:
    """Invert the values from `low` to `high`, or all from `low` up if the two are equal."""
    inside = image >= low if low == high else (image >= low) & (image <= high)
    return np.where(inside, (1 if image.dtype.kind == "f" else 255) - image, image)


def lighting(image: Picture, weights: Sequence[float]) -> Picture:
    """Add the principal components of natural colours, with these weights."""
    pixels = np.asarray(image)
    lit = np.clip(pixels + _LIGHTING @ (_LIGHTING_SCALES * weights), 0, 255).astype(pixels.dtype)
    return Image.fromarray(lit) if is_pil(image) else lit


def grayscale(image: Picture, channels: int) -> Picture:
    if is_pil(image):
        return image.convert("L") if channels == 1 else image.convert("L").convert("RGB")
    return _gray(image).repeat(channels, -1)


def gaussian_blur(image: np.ndarray, size: Sequence[int], sigma: Sequence[float]) -> np.ndarray:
    """`size` and `sigma` are (x, y); a sigma of 0 is derived from the size."""
    x, y = (s or 0.3 * ((k - 1) / 2 - 1) + 0.8 for k, s in zip(size, sigma))
    return with_opencv(lambda frame: cv2.GaussianBlur(frame, size, x, sigmaY=y), image)


def convert(image: np.ndarray, opencv_code: int) -> np.ndarray:
    converted = with_opencv(lambda frame: cv2.cvtColor(frame, opencv_code), image)
    return converted[..., 0] if converted.shape[-1] == 1 else converted


def rgb_to_hsv(rgb: np.ndarray) -> np.ndarray:
    """Channels last; hue and saturation run from 0 to 1."""
    value, spread = rgb.max(-1), np.ptp(rgb, axis=-1)
    red, green, blue = np.moveaxis(rgb, -1, 0) / np.where(spread > 0, spread, 1)
    sector = np.choose(rgb.argmax(-1), [green - blue, blue - red + 2, red - green + 4])
    return np.stack([sector / 6 % 1, spread / np.where(value > 0, value, 1), value], -1)


def hsv_to_rgb(hsv: np.ndarray) -> np.ndarray:
    hues, saturations, values = np.split(hsv, 3, -1)
    sector = (np.array([5, 3, 1], hsv.dtype) + hues * 6) % 6
    return values * (1 - saturations * np.clip(np.minimum(sector, 4 - sector), 0, 1))
