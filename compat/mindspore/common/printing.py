"""The text of `repr(tensor)`."""

from __future__ import annotations

import numpy as np

_EDGE = 3  # items shown at each end of a long axis
_MAX_VECTOR = 1000
_NUMBERS_PER_LINE = 24


def describe(array: np.ndarray, dtype: object) -> str:
    if array.ndim == 0:
        text = f"{array.item():g}" if array.dtype.kind not in "biuUS" else str(array.item())
    else:
        text = _rows(_shortened_text(array), array.shape, 0) if array.size else ""
    gap = "\n" if array.ndim > 1 else " "
    return f"Tensor(shape={list(array.shape)}, dtype={dtype}, value={gap}{text})"


def _is_long(shape: tuple[int, ...], axis: int) -> bool:
    return shape[axis] > (_MAX_VECTOR if len(shape) == 1 else 2 * _EDGE)


def _shortened_text(array: np.ndarray) -> np.ndarray:
    """The text of each item that is shown, padded to one width."""
    shape = array.shape
    for axis in range(array.ndim):
        if _is_long(shape, axis):
            array = array.take([*range(_EDGE), *range(-_EDGE, 0)], axis)
    kind, digits = array.dtype.kind, 4 if array.itemsize == 2 else 8
    if kind == "f":
        texts = [f"{item:{digits + 7}.{digits}e}" for item in array.ravel().tolist()]
    else:
        texts = [str(item) if kind in "biuUS" else f"{item:g}" for item in array.ravel().tolist()]
    width = 5 if kind == "b" else max(map(len, texts))
    return np.array([text.rjust(width) for text in texts]).reshape(array.shape)


def _rows(texts: np.ndarray, shape: tuple[int, ...], axis: int) -> str:
    indent = "\n" + " " * (axis + 1)
    if texts.ndim > 1:
        items, comma, dots = [_rows(row, shape, axis + 1) for row in texts], "," + indent, f",{indent}...{indent}"
    else:
        items, comma, dots = texts.tolist(), ", ", " ... "
        for position in range(_NUMBERS_PER_LINE, len(items), _NUMBERS_PER_LINE):
            items[position] = indent + items[position]
    if _is_long(shape, axis):
        return f"[{comma.join(items[:_EDGE])}{dots}{comma.join(items[_EDGE:])}]"
    return f"[{comma.join(items)}]"
