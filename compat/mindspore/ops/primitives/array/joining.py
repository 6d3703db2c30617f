"""Operator classes that join, cut or slice tensors."""

from collections.abc import Sequence

from mindspore._checks import check_int
from mindspore._ops.arguments import Shape
from mindspore._ops.array import joining, slicing
from mindspore._ops.base import Tensor
from mindspore.ops.dead_code import is_absent
from mindspore.ops.primitive import Primitive

__all__ = ["Concat", "ParallelConcat", "Stack", "Unstack", "Split", "SplitV", "Slice", "StridedSlice", "Pack", "Unpack"]


class Concat(Primitive):
    """See `cat`."""

    def __init__(self, axis: int = 0) -> None:
        super().__init__()
        self.axis = check_int("Concat", "axis", axis)

    def __call__(self, tensors: Sequence[Tensor]) -> Tensor | None:
        return None if is_absent(tensors) else joining.cat(tensors, self.axis)


class ParallelConcat(Primitive):
    """`cat` along the first axis."""

    __call__ = staticmethod(joining.cat)


class Stack(Primitive):
    """See `stack`."""

    def __init__(self, axis: int = 0) -> None:
        super().__init__()
        self.axis = check_int("Stack", "axis", axis)

    def __call__(self, input_x: Sequence[Tensor]) -> Tensor:
        return joining.stack(input_x, self.axis)


class Unstack(Primitive):
    """See `unstack`; `num` is the number of slices to expect."""

    def __init__(self, axis: int = 0, num: int | None = None) -> None:
        super().__init__()
        self.axis, self.num = axis, num

    def __call__(self, input_x: Tensor) -> tuple[Tensor, ...]:
        slices = joining.unstack(input_x, self.axis)
        if self.num not in (None, len(slices)):
            raise ValueError(f"For 'Unstack', 'num' is {self.num}, but the axis has size {len(slices)}.")
        return slices


class Split(Primitive):
    """Cut into `output_num` equal pieces."""

    def __init__(self, axis: int = 0, output_num: int = 1) -> None:
        super().__init__()
        self.axis, self.output_num = axis, check_int("Split", "output_num", output_num, 1)

    def __call__(self, input_x: Tensor) -> tuple[Tensor, ...]:
        return joining.split_evenly(input_x, self.output_num, self.axis)


class SplitV(Primitive):
    """Cut into pieces of the listed sizes, of which one may be -1."""

    def __init__(self, size_splits: Sequence[int], split_dim: int, num_split: int) -> None:
        super().__init__()
        self.size_splits, self.split_dim = size_splits, split_dim
        self.num_split = check_int("SplitV", "num_split", num_split, len(size_splits), len(size_splits))

    def __call__(self, input_x: Tensor) -> tuple[Tensor, ...]:
        rest = input_x.shape[self.split_dim] - sum(size for size in self.size_splits if size != -1)
        return joining.split_by_size(
            input_x, [rest if size == -1 else size for size in self.size_splits], self.split_dim
        )


class Slice(Primitive):
    """See `slice`."""

    __call__ = staticmethod(slicing.slice)


class StridedSlice(Primitive):
    """See `strided_slice`."""

    def __init__(
        self,
        begin_mask: int = 0,
        end_mask: int = 0,
        ellipsis_mask: int = 0,
        new_axis_mask: int = 0,
        shrink_axis_mask: int = 0,
    ) -> None:
        super().__init__()
        self.begin_mask, self.end_mask, self.ellipsis_mask = begin_mask, end_mask, ellipsis_mask
        self.new_axis_mask, self.shrink_axis_mask = new_axis_mask, shrink_axis_mask

    def __call__(self, input_x: Tensor, begin: Shape, end: Shape, strides: Shape) -> Tensor:
        masks = self.begin_mask, self.end_mask, self.ellipsis_mask, self.new_axis_mask, self.shrink_axis_mask
        return slicing.strided_slice(input_x, begin, end, strides, *masks)


Pack = Stack
Unpack = Unstack
