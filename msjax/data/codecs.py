"""Image files to and from arrays. Pixels are RGB, and EXIF orientation is not applied."""

import io
import struct

import cv2
import numpy as np
from PIL import Image

_BASELINE, _PROGRESSIVE, _SCAN, _RESTARTS = 0xC0, 0xC2, 0xDA, 0xDD  # JPEG markers


class _FileBytes(bytearray):
    path: object


def file_content(content: bytes, path: object) -> np.ndarray:
    """A vector of uint8 that remembers its file, so that a later failure to decode it can name the file."""
    buffer = _FileBytes(content)
    buffer.path = path
    return np.ndarray(len(buffer), np.uint8, buffer)


def _not_an_image(data: np.ndarray) -> ValueError:
    return ValueError(f"{getattr(data.base, 'path', 'the data')} is not an image in a known format, or is damaged")


def as_bytes(data: np.ndarray) -> np.ndarray:
    """An encoded file as a vector of uint8, whether it came as one or as a NumPy bytes value."""
    if data.dtype.kind == "S":
        return np.frombuffer(data.tobytes(), np.uint8)
    if data.ndim != 1 or data.dtype not in (np.uint8, np.int8):
        raise ValueError(f"an encoded image is a vector of uint8, but got {data.dtype} of shape {data.shape}")
    return data if data.dtype == np.uint8 else data.view(np.uint8)


def _read(data: np.ndarray, flags: int) -> np.ndarray:
    try:
        image = cv2.imdecode(as_bytes(data), flags)
    except cv2.error:
        image = None
    if image is None:
        raise _not_an_image(data)
    return image


def decode(data: np.ndarray) -> np.ndarray:
    """An (H, W, 3) image."""
    return _read(data, cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION)


def decode_channels(data: np.ndarray, gray: bool) -> np.ndarray:
    """An (H, W, C) image with one channel, or with as many as the file has."""
    image = _read(data, cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION if gray else cv2.IMREAD_UNCHANGED)
    return image[..., np.newaxis] if image.ndim == 2 else image[..., [2, 1, 0, 3][: image.shape[2]]]


def open_pil(data: np.ndarray) -> Image.Image:
    """The image with only its header read."""
    try:
        return Image.open(io.BytesIO(as_bytes(data).data))
    except (OSError, Image.DecompressionBombError) as error:
        raise _not_an_image(data) from error


def encode(image: np.ndarray, suffix: str, options: list[int]) -> np.ndarray:
    if image.dtype != np.uint8 or image.ndim not in (2, 3) or image.shape[2:] not in ((), (1,), (3,)):
        raise ValueError(f"the image must be uint8 with 1 or 3 channels, but is {image.dtype} of shape {image.shape}")
    return cv2.imencode(suffix, image[..., ::-1] if image.ndim == 3 else image, options)[1].reshape(-1)


def encode_jpeg(image: np.ndarray, quality: int) -> np.ndarray:
    return encode(image, ".jpg", [cv2.IMWRITE_JPEG_QUALITY, quality])


def encode_png(image: np.ndarray, level: int) -> np.ndarray:
    return encode(image, ".png", [cv2.IMWRITE_PNG_COMPRESSION, level])


def _jpeg_segments(view: memoryview) -> dict[int, int]:
    """Where each kind of segment starts, up to the first scan; empty for data that is not a JPEG."""
    starts, position = {}, 2
    while view[:2] == b"\xff\xd8" and _SCAN not in starts and position + 10 <= len(view) and view[position] == 0xFF:
        starts[view[position + 1]] = position
        position += 2 + int.from_bytes(view[position + 2 : position + 4])
    return starts


def jpeg_size(data: np.ndarray) -> tuple[int, int] | None:
    """Height and width from a JPEG's header, or None for any other data."""
    view = as_bytes(data).data
    starts = _jpeg_segments(view)
    frame = starts.get(_BASELINE, starts.get(_PROGRESSIVE))
    height, width = struct.unpack_from(">HH", view, frame + 5) if frame else (0, 0)
    return (height, width) if height and width else None


def decode_jpeg_top(data: np.ndarray, rows: int) -> np.ndarray:
    """`decode`, stopping soon after the first `rows` rows if the JPEG is stored from top to bottom."""
    view = as_bytes(data).data
    starts = _jpeg_segments(view)
    frame, scan = starts.get(_BASELINE), starts.get(_SCAN)
    rows += 2  # colour is interpolated from the row below
    one_scan = frame and scan and view[frame + 9] == view[scan + 4] and _RESTARTS not in starts
    if not (frame and one_scan and rows + 16 < int.from_bytes(view[frame + 5 : frame + 7])):
        return decode(data)
    shorter = bytearray(view)
    shorter[frame + 5 : frame + 7] = rows.to_bytes(2)
    if (end := shorter.find(b"\xff\xd9", scan)) < 0:
        return decode(data)
    shorter[end:] = bytes(16)  # on meeting the end marker, libjpeg would warn of the unread rows
    try:
        return decode(np.frombuffer(shorter, np.uint8))
    except ValueError:
        return decode(data)
