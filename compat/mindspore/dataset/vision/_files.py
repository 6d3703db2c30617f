"""Reading, writing and measuring images outside a pipeline."""

from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

from mindspore._checks import check_int, check_type
from mindspore.dataset.transforms._base import as_array
from msjax.data import codecs, geometry


class ImageReadMode(IntEnum):
    """The channels that `read_image` gives: the file's own, one, or RGB."""

    UNCHANGED = 0
    GRAYSCALE = 1
    COLOR = 2


def _checked(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except (OSError, ValueError) as error:
        raise RuntimeError(str(error)) from error


def read_file(filename: str) -> np.ndarray:
    """A file's bytes as a vector of uint8."""
    return codecs.file_content(_checked(Path(filename).read_bytes), filename)


def write_file(filename: str, data: np.ndarray) -> None:
    """Write a vector of uint8."""
    _checked(Path(filename).write_bytes, _checked(codecs.as_bytes, as_array(data)).tobytes())


def read_image(filename: str, mode: ImageReadMode = ImageReadMode.UNCHANGED) -> np.ndarray:
    """An (H, W, C) array."""
    if check_type("read_image", "mode", mode, (ImageReadMode,)) == ImageReadMode.COLOR:
        return _checked(codecs.decode, read_file(filename))
    return _checked(codecs.decode_channels, read_file(filename), mode == ImageReadMode.GRAYSCALE)


def encode_jpeg(image: Any, quality: int = 75) -> np.ndarray:
    return _checked(codecs.encode_jpeg, as_array(image), check_int("encode_jpeg", "quality", quality, 1, 100))


def encode_png(image: Any, compression_level: int = 6) -> np.ndarray:
    level = check_int("encode_png", "compression_level", compression_level, 0, 9)
    return _checked(codecs.encode_png, as_array(image), level)


def write_jpeg(filename: str, image: Any, quality: int = 75) -> None:
    write_file(filename, encode_jpeg(image, quality))


def write_png(filename: str, image: Any, compression_level: int = 6) -> None:
    write_file(filename, encode_png(image, compression_level))


def get_image_size(image: Any) -> list[int]:
    """[height, width]."""
    return list(_checked(geometry.size_of, image if geometry.is_pil(image) else as_array(image)))


def get_image_num_channels(image: Any) -> int:
    if geometry.is_pil(image):
        return len(image.getbands())
    get_image_size(image)
    return 1 if image.ndim == 2 else image.shape[-1]
