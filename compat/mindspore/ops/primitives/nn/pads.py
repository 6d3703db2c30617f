"""Padding operators."""

from typing import Any

from mindspore._checks import check_bool, check_choice, check_int
from mindspore._ops.base import Tensor, to_python
from mindspore._ops.nn import pads as _ops
from mindspore.ops.primitive import Primitive

__all__ = ["Pad", "PadV3", "MirrorPad", "Padding"]


class Pad(Primitive):
    """Pad with zeros, by a (before, after) pair for each axis."""

    def __init__(self, paddings: tuple[tuple[int, int], ...]) -> None:
        super().__init__()
        self.paddings = _ops.widths_of_all_axes("Pad", paddings)

    def __call__(self, input_x: Tensor) -> Tensor:
        return _ops.pad_all_axes("Pad", input_x, self.paddings, "constant")


class PadV3(Primitive):
    """`pad`; without `paddings_contiguous`, all the amounts before come first, then all those after."""

    def __init__(self, mode: str = "constant", paddings_contiguous: bool = True) -> None:
        super().__init__()
        self.mode = check_choice("PadV3", "mode", mode, ("constant", "reflect", "edge", "circular"))
        self.paddings_contiguous = check_bool("PadV3", "paddings_contiguous", paddings_contiguous)

    def __call__(self, x: Tensor, paddings: Any, constant_value: Tensor | float | None = None) -> Tensor:
        amounts = to_python(paddings)
        if not self.paddings_contiguous:
            half = len(amounts) // 2
            amounts = tuple(amount for pair in zip(amounts[:half], amounts[half:]) for amount in pair)
        return _ops.pad(x, amounts, self.mode, constant_value if self.mode == "constant" else None)


class MirrorPad(Primitive):
    """`mirror_pad` with `mode` fixed."""

    def __init__(self, mode: str = "REFLECT") -> None:
        super().__init__()
        self.mode = check_choice("MirrorPad", "mode", mode, ("REFLECT", "SYMMETRIC"))

    def __call__(self, input_x: Tensor, paddings: Tensor) -> Tensor:
        return _ops.mirror_pad(input_x, paddings, self.mode)


class Padding(Primitive):
    """`padding` with `pad_dim_size` fixed."""

    def __init__(self, pad_dim_size: int = 8) -> None:
        super().__init__()
        self.pad_dim_size = check_int("Padding", "pad_dim_size", pad_dim_size, 1)

    def __call__(self, x: Tensor) -> Tensor:
        return _ops.padding(x, self.pad_dim_size)
