"""Padding layers. But for `Pad`, `padding` is an int or (before, after) amounts that start with the last axis."""

from mindspore._checks import check_choice, check_number, check_type
from mindspore._ops.base import dispatch
from mindspore._ops.nn.pads import pad_all_axes, widths_from_last, widths_of_all_axes
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from msjax.ops import padding as kernels

__all__ = [
    "Pad", "ConstantPad1d", "ConstantPad2d", "ConstantPad3d", "ZeroPad2d",
    "ReflectionPad1d", "ReflectionPad2d", "ReflectionPad3d", "ReplicationPad1d", "ReplicationPad2d", "ReplicationPad3d",
]  # fmt: skip


class Pad(Cell):
    """Pad by a (before, after) pair for each axis, with zeros ("CONSTANT") or a mirror image."""

    def __init__(self, paddings: tuple[tuple[int, int], ...], mode: str = "CONSTANT") -> None:
        super().__init__()
        self.mode = check_choice("Pad", "mode", mode, ("CONSTANT", "REFLECT", "SYMMETRIC"))
        self.paddings = widths_of_all_axes("Pad", check_type("Pad", "paddings", paddings, tuple))

    def construct(self, x: Tensor) -> Tensor:
        return pad_all_axes("Pad", x, self.paddings, self.mode.lower())


class _PadNd(Cell):
    _rank: int
    _mode = "constant"

    def __init__(self, padding: int | tuple[int, ...]) -> None:
        super().__init__()
        self.padding = (padding,) * (2 * self._rank) if isinstance(padding, int) else padding
        self._widths = widths_from_last(self.cls_name, self.padding)
        if len(self._widths) > self._rank:
            raise ValueError(f"For '{self.cls_name}', 'padding' takes {2 * self._rank} amounts, but got {padding}.")

    def construct(self, x: Tensor) -> Tensor:
        return dispatch(kernels.pad, x, widths=self._widths, mode=self._mode)


class _ConstantPadNd(_PadNd):
    def __init__(self, padding: int | tuple[int, ...], value: float) -> None:
        super().__init__(padding)
        self.value = check_number(self.cls_name, "value", value)

    def construct(self, x: Tensor) -> Tensor:
        return dispatch(kernels.pad, x, self.value, widths=self._widths)


class ZeroPad2d(_PadNd):
    """Pad the last two axes with zeros."""

    _rank = 2


class ConstantPad1d(_ConstantPadNd):
    """Pad the last axis with `value`."""

    _rank = 1


class ConstantPad2d(_ConstantPadNd):
    """Pad the last two axes with `value`."""

    _rank = 2


class ConstantPad3d(_ConstantPadNd):
    """Pad the last three axes with `value`."""

    _rank = 3


class ReflectionPad1d(_PadNd):
    """Pad the last axis with a mirror image that leaves out the edge."""

    _rank, _mode = 1, "reflect"


class ReflectionPad2d(_PadNd):
    """Pad the last two axes with a mirror image that leaves out the edge."""

    _rank, _mode = 2, "reflect"


class ReflectionPad3d(_PadNd):
    """Pad the last three axes with a mirror image that leaves out the edge."""

    _rank, _mode = 3, "reflect"


class ReplicationPad1d(_PadNd):
    """Pad the last axis by repeating the edge."""

    _rank, _mode = 1, "edge"


class ReplicationPad2d(_PadNd):
    """Pad the last two axes by repeating the edge."""

    _rank, _mode = 2, "edge"


class ReplicationPad3d(_PadNd):
    """Pad the last three axes by repeating the edge."""

    _rank, _mode = 3, "edge"
