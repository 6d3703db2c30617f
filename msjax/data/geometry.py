"""Moving an image's pixels. An image is an (H, W), (H, W, C) or (..., H, W, C) array, or a Pillow image.

Arrays go through OpenCV and Pillow images through Pillow, which interpolate differently: only Pillow antialiases.
"""

import math
import random
from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np
from PIL import Image, ImageOps

Picture = Any
"""An array or a Pillow image; results are of the same kind."""
Fill = float | Sequence[float]
Box = tuple[int, int, int, int]
"""Top, left, height, width."""

_OPENCV = {"nearest": cv2.INTER_NEAREST, "linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC, "area": cv2.INTER_AREA}
_PILLOW = {
    "nearest": Image.Resampling.NEAREST,
    "linear": Image.Resampling.BILINEAR,
    "cubic": Image.Resampling.BICUBIC,
    "pillow_cubic": Image.Resampling.BICUBIC,
    "area": Image.Resampling.BOX,
    "lanczos": Image.Resampling.LANCZOS,
}
_BORDERS = {
    "constant": cv2.BORDER_CONSTANT,
    "edge": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT_101,
    "symmetric": cv2.BORDER_REFLECT,
}
_OPENCV_TYPES = frozenset(map(np.dtype, (np.uint8, np.uint16, np.int16, np.float32, np.float64)))


def is_pil(image: Picture) -> bool:
    return isinstance(image, Image.Image)


def size_of(image: Picture) -> tuple[int, int]:
    """Height and width."""
    if is_pil(image):
        return image.height, image.width
    if image.ndim < 2:
        raise ValueError(f"an image needs a height and a width, but has shape {image.shape}; is it not decoded yet?")
    return image.shape if image.ndim == 2 else image.shape[-3:-1]


def to_pil(image: np.ndarray) -> Image.Image:
    return Image.fromarray(image[..., 0] if image.shape[2:] == (1,) else image)


def with_opencv(function: Callable[[np.ndarray], np.ndarray], image: np.ndarray) -> np.ndarray:
    """Apply an OpenCV function to each frame, keeping the channel axis and the types that OpenCV lacks."""
    if image.ndim > 3:
        frames = np.array([with_opencv(function, frame) for frame in image.reshape(-1, *image.shape[-3:])])
        return frames.reshape(*image.shape[:-3], *frames.shape[1:])
    try:
        if image.dtype in _OPENCV_TYPES:
            result = function(image)
        else:
            result = function(image.astype(np.float64))
            result = (result if image.dtype.kind == "f" else np.rint(result)).astype(image.dtype)
    except cv2.error as error:
        raise ValueError(f"OpenCV cannot process {image.dtype} of shape {image.shape}: {error.err}") from error
    return result[..., np.newaxis] if result.ndim < image.ndim else result


def _scalar(fill: Fill) -> tuple:
    return tuple(fill) if isinstance(fill, Sequence) else (fill,) * 4


def _pil_fill(image: Image.Image, fill: Fill) -> Any:
    values = (*_scalar(fill), 255)[: len(image.getbands())]
    return values[0] if len(values) == 1 else values


def resize(image: Picture, height: int, width: int, method: str = "linear") -> Picture:
    if is_pil(image):
        return image.resize((width, height), _PILLOW[method])
    size_of(image)
    if method not in _OPENCV:
        return with_opencv(lambda frame: np.array(resize(to_pil(frame), height, width, method)), image)
    return with_opencv(lambda frame: cv2.resize(frame, (width, height), interpolation=_OPENCV[method]), image)


def resize_stack(images: np.ndarray, height: int, width: int, method: str) -> np.ndarray:
    """`resize` for each of (N, H, W) or (N, H, W, C) images, with little work between the calls."""
    if method not in _OPENCV or images.dtype not in _OPENCV_TYPES or images.ndim > 4 or images.shape[3:] > (4,):
        return np.array([resize(image, height, width, method) for image in images])
    resized = np.empty((len(images), height, width, *images.shape[3:]), images.dtype)
    for image, target in zip(images, resized):
        cv2.resize(image, (width, height), target, interpolation=_OPENCV[method])
    return resized


def fit_shorter_side(height: int, width: int, side: int) -> tuple[int, int]:
    return (side, side * width // height) if height < width else (side * height // width, side)


def crop(image: Picture, top: int, left: int, height: int, width: int) -> Picture:
    if is_pil(image):
        return image.crop((left, top, left + width, top + height))
    full_height, full_width = size_of(image)
    if min(top, left) < 0 or top + height > full_height or left + width > full_width:
        raise ValueError(f"a {height}x{width} crop at ({top}, {left}) does not fit a {full_height}x{full_width} image")
    rows, columns = slice(top, top + height), slice(left, left + width)
    return image[rows, columns] if image.ndim == 2 else image[..., rows, columns, :]


def center_crop(image: Picture, height: int, width: int) -> Picture:
    """An image that is too small is padded with zeros."""
    spare_rows, spare_columns = np.subtract(size_of(image), (height, width)).tolist()
    if is_pil(image):
        return crop(image, round(spare_rows / 2), round(spare_columns / 2), height, width)
    if spare_rows < 0 or spare_columns < 0:
        rows, columns = max(-spare_rows, 0), max(-spare_columns, 0)
        image = pad(image, (columns - columns // 2, rows - rows // 2, columns // 2, rows // 2))
    return crop(image, max(spare_rows, 0) // 2, max(spare_columns, 0) // 2, height, width)


def pad(image: Picture, sides: Sequence[int], fill: Fill = 0, mode: str = "constant") -> Picture:
    """`sides` is left, top, right, bottom."""
    left, top, right, bottom = sides
    if not is_pil(image):
        size_of(image)
        border, value = _BORDERS[mode], _scalar(fill)
        return with_opencv(lambda f: cv2.copyMakeBorder(f, top, bottom, left, right, border, value=value), image)
    if mode == "constant":
        return ImageOps.expand(image, (left, top, right, bottom), _pil_fill(image, fill))
    padded = Image.fromarray(pad(np.asarray(image), sides, fill, mode))
    if image.mode == "P":
        padded.putpalette(image.getpalette())
    return padded


def flip(image: Picture, vertical: bool) -> Picture:
    if is_pil(image):
        return image.transpose(Image.Transpose.FLIP_TOP_BOTTOM if vertical else Image.Transpose.FLIP_LEFT_RIGHT)
    size_of(image)
    if image.ndim == 3 and image.shape[2] == 3 and image.dtype in _OPENCV_TYPES:
        return cv2.flip(image, int(not vertical))  # many times quicker than copying a reversed view
    return np.flip(image, (0 if image.ndim == 2 else image.ndim - 3) + (not vertical))


def _warp(image: np.ndarray, matrix: np.ndarray, size: Sequence[int], flags: int, fill: Fill) -> np.ndarray:
    warp = cv2.warpAffine if len(matrix) == 2 else cv2.warpPerspective
    return with_opencv(lambda frame: warp(frame, matrix, size[::-1], flags=flags, borderValue=_scalar(fill)), image)


def _warp_flags(method: str) -> int:
    if method not in _OPENCV:
        raise ValueError(f"arrays cannot be warped with {method} interpolation")
    return _OPENCV[method]


def rotate(
    image: Picture, degrees: float, method: str, expand: bool, center: Sequence[float] | None, fill: Fill
) -> Picture:
    """Counter-clockwise; `center` is (x, y), and `expand` enlarges the result to hold the whole image."""
    if is_pil(image):
        return image.rotate(degrees, _PILLOW[method], expand, center, fillcolor=_pil_fill(image, fill))
    height, width = size_of(image)
    x, y = center or ((width - 1) / 2, (height - 1) / 2)
    matrix: np.ndarray = cv2.getRotationMatrix2D((x, y), degrees, 1.0)
    if expand:
        grown = np.abs(matrix[:, :2]) @ (width, height)
        matrix[:, 2] += (grown - (width, height)) / 2
        width, height = np.rint(grown).astype(int).tolist()
    return _warp(image, matrix, (height, width), _warp_flags(method), fill)


def affine(
    image: Picture,
    degrees: float,
    shift: Sequence[float],
    scale: float,
    shear: Sequence[float],
    method: str,
    fill: Fill,
) -> Picture:
    """Shear by (x, y) degrees, scale and turn clockwise about the centre, then shift by (x, y) pixels."""
    height, width = size_of(image)
    angle, shear_x, shear_y = np.radians([degrees, *shear])
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    slant = np.array([[1, 0], [-np.tan(shear_y), 1]]) @ np.array([[1, -np.tan(shear_x)], [0, 1]])
    if is_pil(image):  # for these, MindSpore shears by turning each axis through an angle of its own
        x, y = angle + shear_y, angle + shear_x
        turn, slant = np.array([[np.cos(x), -np.sin(y)], [np.sin(x), np.cos(y)]]), np.eye(2)
    inverse = np.linalg.inv(scale * turn @ slant)
    center = np.array([width, height]) / 2 + (0.5 if is_pil(image) else -0.5)
    matrix = np.column_stack([inverse, center - inverse @ (center + shift)])
    if is_pil(image):
        data, color = matrix.ravel().tolist(), _pil_fill(image, fill)
        return image.transform(image.size, Image.Transform.AFFINE, data, _PILLOW[method], fillcolor=color)
    return _warp(image, matrix, (height, width), _warp_flags(method) | cv2.WARP_INVERSE_MAP, fill)


def perspective(image: Picture, start: Sequence, end: Sequence, method: str) -> Picture:
    """Move four (x, y) points from `start` to `end`."""
    inverse = cv2.getPerspectiveTransform(np.array(end, np.float32), np.array(start, np.float32))
    if is_pil(image):
        return image.transform(image.size, Image.Transform.PERSPECTIVE, inverse.ravel()[:8].tolist(), _PILLOW[method])
    return _warp(image, inverse, size_of(image), _warp_flags(method) | cv2.WARP_INVERSE_MAP, 0)


def random_box(
    rng: random.Random, height: int, width: int, scale: Sequence[float], ratio: Sequence[float], attempts: int
) -> Box:
    """A box with a share of the area in `scale` and a width/height in `ratio`, else the largest central one."""
    for _ in range(attempts):
        area = height * width * rng.uniform(*scale)
        aspect = math.exp(rng.uniform(math.log(ratio[0]), math.log(ratio[1])))
        columns = round(math.sqrt(area * aspect))
        rows = round(columns / aspect)
        if 0 < rows <= height and 0 < columns <= width:
            return rng.randint(0, height - rows), rng.randint(0, width - columns), rows, columns
    rows, columns = max(1, min(height, round(width / ratio[0]))), max(1, min(width, round(height * ratio[1])))
    return (height - rows) // 2, (width - columns) // 2, rows, columns


def random_erasure(
    rng: random.Random, height: int, width: int, scale: Sequence[float], ratio: Sequence[float], attempts: int
) -> Box | None:
    """Like `random_box`, but smaller than the image and with the ratio drawn uniformly; None if none fits."""
    for _ in range(attempts):
        area, aspect = height * width * rng.uniform(*scale), rng.uniform(*ratio)
        columns = round(math.sqrt(area * aspect))
        rows = round(columns / aspect)
        if rows < height and columns < width:
            return rng.randint(0, height - rows), rng.randint(0, width - columns), rows, columns
    return None


def erase(image: np.ndarray, box: Box, value: Any, channels_first: bool = False, inplace: bool = False) -> np.ndarray:
    """The image with the part of `box` that lies inside the image set to `value`, which may vary by channel."""
    top, left, height, width = box
    erased = image if inplace and image.flags.writeable else image.copy()
    pixels = np.moveaxis(erased, 0, -1) if channels_first and image.ndim == 3 else erased
    pixels[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)] = value
    return erased


def clip_boxes(boxes: np.ndarray, top: int, left: int, height: int, width: int) -> np.ndarray:
    """Rows of (x, y, w, h, ...) as seen from inside a crop; those that fall outside it are dropped."""
    starts = np.maximum(boxes[:, :2] - (left, top), 0)
    sizes = np.minimum(boxes[:, :2] + boxes[:, 2:4] - (left, top), (width, height)) - starts
    return np.column_stack([starts, sizes, boxes[:, 4:]]).astype(boxes.dtype)[(sizes > 0).all(axis=1)]


def scale_boxes(boxes: np.ndarray, old: Sequence[int], new: Sequence[int]) -> np.ndarray:
    """Rows of (x, y, w, h, ...) after their image is resized from one (height, width) to another."""
    scaled = boxes.copy()
    scaled[:, :4] = boxes[:, :4] * np.tile(np.divide(new, old)[::-1], 2)
    return scaled


def flip_boxes(boxes: np.ndarray, size: Sequence[int], vertical: bool) -> np.ndarray:
    flipped, axis = boxes.copy(), int(vertical)
    flipped[:, axis] = size[1 - axis] - boxes[:, axis] - boxes[:, axis + 2]
    return flipped
