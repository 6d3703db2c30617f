"""Transforms that change how an image is represented: encoding, layout, type and scale."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_choice, check_number, check_type
from mindspore.dataset.transforms._base import TensorOperation
from mindspore.dataset.transforms._general import TypeCast, numpy_dtype
from mindspore.dataset.vision._base import ImageTensorOperation
from msjax.data import codecs, color, geometry


class Decode(TensorOperation):
    """Decode an image file's bytes to RGB: an (H, W, 3) array, or a Pillow image."""

    def __init__(self, to_pil: bool = False) -> None:
        self.to_pil = check_bool("Decode", "to_pil", to_pil)

    def _apply(self, data: np.ndarray) -> Any:
        return codecs.open_pil(data).convert("RGB") if self.to_pil else codecs.decode(data)


class ToPIL(ImageTensorOperation):
    """Make a Pillow image, which later transforms then process with Pillow."""

    def _apply(self, image: Any) -> Any:
        return image if geometry.is_pil(image) else geometry.to_pil(image)


class ToNumpy(TensorOperation):
    """Make an array of a Pillow image."""

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return np.array(image)


class ToType(TypeCast):
    """See `transforms.TypeCast`."""


class Stackable(TensorOperation):
    """A transform for which one image is a stack of one."""

    _takes_stacks = True

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return self._apply_stack(image[np.newaxis])[0]


def _channels_first(stack: np.ndarray) -> np.ndarray:
    if stack.ndim not in (3, 4):
        raise ValueError(f"the image must be (H, W) or (H, W, C), but has shape {stack.shape[1:]}")
    return stack if stack.ndim == 3 else stack.transpose(0, 3, 1, 2)


class HWC2CHW(Stackable):
    """Put the channels first; an (H, W) image stays as it is."""

    def _apply_stack(self, stack: np.ndarray) -> np.ndarray:
        return _channels_first(stack)


class ToTensor(Stackable):
    """Put the channels first and divide by 255."""

    def __init__(self, output_type: Any = np.float32) -> None:
        self.output_type = numpy_dtype(output_type)

    def _apply_stack(self, stack: np.ndarray) -> np.ndarray:
        planes = _channels_first(stack[..., np.newaxis] if stack.ndim == 3 else stack)
        exact = np.result_type(self.output_type, np.float32)
        return np.divide(planes, 255, dtype=exact, order="C").astype(self.output_type, copy=False)


class Rescale(TensorOperation):
    """`image * rescale + shift`, in float32."""

    _takes_stacks = True

    def __init__(self, rescale: float, shift: float) -> None:
        self.rescale, self.shift = check_number("Rescale", "rescale", rescale), check_number("Rescale", "shift", shift)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return color.rescale(image, self.rescale, self.shift)


class Normalize(Stackable):
    """`(image - mean) / std` for each channel, in float32. After `ToTensor`, pass `is_hwc=False`."""

    def __init__(self, mean: Sequence[float], std: Sequence[float], is_hwc: bool = True) -> None:
        owner = type(self).__name__
        self.mean = np.array(check_type(owner, "mean", mean, (list, tuple, np.ndarray)), np.float32).reshape(-1)
        self.std = np.array(check_type(owner, "std", std, (list, tuple, np.ndarray)), np.float32).reshape(-1)
        self.is_hwc = check_bool(owner, "is_hwc", is_hwc)
        if len(self.mean) != len(self.std) or not (self.std > 0).all():
            raise ValueError(f"For '{owner}', each 'mean' needs a positive 'std', but got {mean} and {std}.")

    def _apply_stack(self, stack: np.ndarray) -> np.ndarray:
        if stack.ndim < 3:
            raise ValueError(f"an image needs a height and a width, but has shape {stack.shape[1:]}")
        if stack.ndim == 3:
            return color.normalize(stack[..., np.newaxis], self.mean, self.std)[..., 0]
        return color.normalize(stack, self.mean, self.std, channels_first=not self.is_hwc)

    def _fuse(self, following: TensorOperation) -> TensorOperation | None:
        if type(self) is Normalize and self.is_hwc and type(following) is HWC2CHW:
            return _NormalizeToCHW(self.mean.tolist(), self.std.tolist(), is_hwc=False)
        return None


class _NormalizeToCHW(Normalize):
    """Transposes while the pixels are still small, and touches the floats once."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.__name__ = "Normalize"

    def _apply_stack(self, stack: np.ndarray) -> np.ndarray:
        return super()._apply_stack(_channels_first(stack))


class NormalizePad(Normalize):
    """`Normalize`, then one more channel of zeros."""

    def __init__(
        self, mean: Sequence[float], std: Sequence[float], dtype: str = "float32", is_hwc: bool = True
    ) -> None:
        super().__init__(mean, std, is_hwc)
        self.dtype = check_choice("NormalizePad", "dtype", dtype, ("float32", "float16"))

    def _apply_stack(self, stack: np.ndarray) -> np.ndarray:
        axis = -1 if self.is_hwc else -3
        normal = super()._apply_stack(np.expand_dims(stack, axis) if stack.ndim == 3 else stack).astype(self.dtype)
        return np.concatenate([normal, np.zeros_like(normal.take([0], axis))], axis)


class LinearTransformation(TensorOperation):
    """Flatten, subtract `mean_vector`, multiply by the matrix and restore the shape, as for whitening."""

    def __init__(self, transformation_matrix: np.ndarray, mean_vector: np.ndarray) -> None:
        self.transformation_matrix, self.mean_vector = transformation_matrix, mean_vector
        if np.shape(transformation_matrix) != (len(mean_vector),) * 2:
            raise ValueError("For 'LinearTransformation', the matrix must be square, with a row for each mean.")

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return ((image.reshape(-1) - self.mean_vector) @ self.transformation_matrix).reshape(image.shape)


class ConvertMode(IntEnum):
    """OpenCV's codes for conversions among RGB, BGR, their alpha forms and grey."""

    COLOR_BGR2BGRA = COLOR_RGB2RGBA = 0
    COLOR_BGRA2BGR = COLOR_RGBA2RGB = 1
    COLOR_BGR2RGBA = COLOR_RGB2BGRA = 2
    COLOR_RGBA2BGR = COLOR_BGRA2RGB = 3
    COLOR_BGR2RGB = COLOR_RGB2BGR = 4
    COLOR_BGRA2RGBA = COLOR_RGBA2BGRA = 5
    COLOR_BGR2GRAY = 6
    COLOR_RGB2GRAY = 7
    COLOR_GRAY2BGR = COLOR_GRAY2RGB = 8
    COLOR_GRAY2BGRA = COLOR_GRAY2RGBA = 9
    COLOR_BGRA2GRAY = 10
    COLOR_RGBA2GRAY = 11


class ConvertColor(TensorOperation):
    """Convert between colour layouts."""

    def __init__(self, convert_mode: ConvertMode) -> None:
        self.convert_mode = check_type("ConvertColor", "convert_mode", convert_mode, (ConvertMode,))

    def _apply(self, image: np.ndarray) -> np.ndarray:
        return color.convert(image, int(self.convert_mode))


class RgbToHsv(TensorOperation):
    """Convert an image or a batch from RGB to HSV, with hue and saturation from 0 to 1."""

    _convert: Any = staticmethod(color.rgb_to_hsv)

    def __init__(self, is_hwc: bool = False) -> None:
        self.is_hwc = check_bool(type(self).__name__, "is_hwc", is_hwc)

    def _apply(self, image: np.ndarray) -> np.ndarray:
        axis = -1 if self.is_hwc else -3
        if image.ndim not in (3, 4) or image.shape[axis] != 3:
            raise TypeError(f"For '{type(self).__name__}', axis {axis} must hold 3 channels, but got {image.shape}.")
        return np.moveaxis(self._convert(np.moveaxis(image, axis, -1).astype(np.float64)), -1, axis)


class HsvToRgb(RgbToHsv):
    """The inverse of `RgbToHsv`."""

    _convert = staticmethod(color.hsv_to_rgb)
