"""The enumerations, base class and argument checks that image transforms share."""

import numbers
from collections.abc import Sequence
from enum import Enum, IntEnum
from typing import Any

from mindspore._checks import check_int, check_number, check_type
from mindspore.dataset._random import stream
from mindspore.dataset.transforms._base import TensorOperation, as_array
from msjax.data.geometry import Fill, is_pil

Size = int | Sequence[int]
Range = float | Sequence[float]


class Inter(IntEnum):
    """Interpolation. ANTIALIAS is Lanczos, and PILCUBIC is Pillow's bicubic, for arrays too."""

    NEAREST = 0
    ANTIALIAS = 1
    BILINEAR = LINEAR = 2
    BICUBIC = CUBIC = 3
    AREA = 4
    PILCUBIC = 5


class Border(str, Enum):  # noqa: UP042 (it prints as MindSpore's does)
    """Padding. REFLECT mirrors without repeating the edge, SYMMETRIC with."""

    CONSTANT = "constant"
    EDGE = "edge"
    REFLECT = "reflect"
    SYMMETRIC = "symmetric"


class ImageTensorOperation(TensorOperation):
    """A transform that takes an array or a Pillow image, and gives back the same kind."""

    def _accept(self, value: Any) -> Any:
        return value if is_pil(value) else as_array(value)

    @property
    def _name(self) -> str:
        return type(self).__name__


class Sometimes(TensorOperation):
    """Mixed in before a transform, makes it apply with probability `prob`."""

    prob: float

    def _set_prob(self, prob: float) -> None:
        self.prob = check_number(type(self).__name__, "prob", prob, 0, 1)

    def _run(self, inputs: Sequence) -> Sequence:
        return super()._run(inputs) if stream().random() < self.prob else [self._accept(value) for value in inputs]

    def _is_random(self) -> bool:
        return True


def method(owner: str, interpolation: Inter) -> str:
    """The name that `msjax.data.geometry` has for an interpolation."""
    check_type(owner, "interpolation", interpolation, (Inter,))
    return ("nearest", "lanczos", "linear", "cubic", "area", "pillow_cubic")[interpolation]


def pair(owner: str, name: str, value: Size, low: int = 1) -> tuple[int, int]:
    values = list(value) if isinstance(value, (list, tuple)) else [value]
    if len(values) not in (1, 2):
        raise TypeError(f"For '{owner}', '{name}' must be an int or a pair of them, but got {value}.")
    return check_int(owner, name, values[0], low), check_int(owner, name, values[-1], low)


def bounds(owner: str, name: str, value: Any, low: float | None = None, high: float | None = None) -> tuple[Any, Any]:
    """A (min, max) argument, checked."""
    if not isinstance(value, (list, tuple)) or len(value) != 2:
        raise TypeError(f"For '{owner}', '{name}' must be a pair (min, max), but got {value!r}.")
    first, last = (check_number(owner, name, end, low, high) for end in value)
    if first > last:
        raise ValueError(f"For '{owner}', '{name}' must be in the order (min, max), but got {value}.")
    return first, last


def symmetric(owner: str, name: str, value: Range) -> tuple[float, float]:
    """A (min, max) argument for which a number d stands for (-d, d)."""
    if isinstance(value, numbers.Real):
        return -check_number(owner, name, value, 0), float(value)
    return bounds(owner, name, value)


def fill_color(owner: str, value: Fill) -> Fill:
    if isinstance(value, (list, tuple)):
        if len(value) != 3:
            raise TypeError(f"For '{owner}', 'fill_value' must be an int or an RGB triple, but got {value}.")
        return tuple(check_int(owner, "fill_value", part, 0, 255) for part in value)
    return check_int(owner, "fill_value", value, 0, 255)


def sides(owner: str, padding: Size) -> tuple[int, ...]:
    """Left, top, right and bottom, from one number, from (left and right, top and bottom), or from all four."""
    values = list(padding) if isinstance(padding, (list, tuple)) else [padding]
    if len(values) not in (1, 2, 4):
        raise ValueError(f"For '{owner}', 'padding' must have 1, 2 or 4 values, but got {padding}.")
    return tuple(check_int(owner, "padding", value, 0) for value in values) * (4 // len(values))
