"""Operator classes that describe or rearrange one tensor."""

import math
from typing import Any

from mindspore import _ops
from mindspore._checks import check_tensor
from mindspore._ops import arguments
from mindspore._ops.arguments import Axis, first_given
from mindspore._ops.array import blocks, python_values, shapes
from mindspore._ops.base import Tensor, to_python
from mindspore.ops.dead_code import is_absent
from mindspore.ops.primitive import Primitive

__all__ = [
    "Shape", "TensorShape", "Rank", "Size", "DType", "SameTypeShape", "ScalarCast", "TensorToTuple", "Reshape",
    "Transpose", "ExpandDims", "Expand", "Tile", "ConjugateTranspose", "Flatten", "Squeeze", "BroadcastTo", "ReverseV2",
    "ReverseSequence", "Roll", "SpaceToDepth", "DepthToSpace", "SpaceToBatchND", "SpaceToBatch", "BatchToSpaceND",
    "BatchToSpace", "BatchToSpaceNDV2", "DynamicShape", "TransposeView",
]  # fmt: skip


class Shape(Primitive):
    """See `shape`."""

    __call__ = staticmethod(shapes.shape)


class TensorShape(Primitive):
    """See `dyn_shape`."""

    __call__ = staticmethod(shapes.dyn_shape)


class Rank(Primitive):
    """See `rank`."""

    __call__ = staticmethod(shapes.rank)


class Size(Primitive):
    """See `size`."""

    __call__ = staticmethod(shapes.size)


class DType(Primitive):
    """See `dtype`."""

    __call__ = staticmethod(shapes.dtype)


class SameTypeShape(Primitive):
    """See `same_type_shape`."""

    __call__ = staticmethod(python_values.same_type_shape)


class ScalarCast(Primitive):
    """See `scalar_cast`."""

    __call__ = staticmethod(python_values.scalar_cast)


class TensorToTuple(Primitive):
    """The elements as a tuple of Python numbers."""

    __call__ = staticmethod(to_python)


class Reshape(Primitive):
    """See `reshape`."""

    __call__ = staticmethod(shapes.reshape)


class Transpose(Primitive):
    """See `transpose`."""

    __call__ = staticmethod(shapes.transpose)


class ExpandDims(Primitive):
    """See `expand_dims`."""

    __call__ = staticmethod(shapes.expand_dims)


class Expand(Primitive):
    """See `broadcast_to`."""

    __call__ = staticmethod(shapes.broadcast_to)


class Tile(Primitive):
    """See `tile`."""

    __call__ = staticmethod(shapes.tile)


class ConjugateTranspose(Primitive):
    """`transpose`, conjugated."""

    def __call__(self, x: Tensor, perm: arguments.Shape) -> Tensor:
        return _ops.conj(shapes.transpose(x, perm))


class Flatten(Primitive):
    """A matrix with one row for each sample."""

    def __call__(self, input_x: Tensor) -> Tensor:
        shape = check_tensor("Flatten", "input_x", input_x).shape
        return shapes.reshape(input_x, (*shape[:1], math.prod(shape[1:])))


class Squeeze(Primitive):
    """See `squeeze`."""

    def __init__(self, axis: Axis = ()) -> None:
        super().__init__()
        self.axis = axis

    def __call__(self, input: Tensor) -> Any:
        return None if is_absent(input) else shapes.squeeze(input, self.axis)


class BroadcastTo(Primitive):
    """See `broadcast_to`."""

    def __init__(self, shape: arguments.Shape) -> None:
        super().__init__()
        self.shape = shape

    def __call__(self, input: Tensor) -> Tensor:
        return shapes.broadcast_to(input, self.shape)


class ReverseV2(Primitive):
    """See `flip`."""

    def __init__(self, axis: Axis) -> None:
        super().__init__()
        self.axis = axis

    def __call__(self, input: Tensor) -> Tensor:
        return shapes.flip(input, self.axis)


class ReverseSequence(Primitive):
    """See `reverse_sequence`."""

    def __init__(self, seq_dim: int, batch_dim: int = 0) -> None:
        super().__init__()
        self.seq_dim, self.batch_dim = seq_dim, batch_dim

    def __call__(self, x: Tensor, seq_lengths: Tensor) -> Tensor:
        return shapes.reverse_sequence(x, seq_lengths, self.seq_dim, self.batch_dim)


class Roll(Primitive):
    """See `roll`; `shift` and `axis` are the older names."""

    def __init__(self, shifts: Any = 0, dims: Axis = None, *, shift: Any = None, axis: Axis = None) -> None:
        super().__init__()
        self.shifts, self.dims = first_given(shift, shifts), first_given(axis, dims)

    def __call__(self, input: Tensor) -> Tensor:
        return shapes.roll(input, self.shifts, self.dims)


class SpaceToDepth(Primitive):
    """Move NCHW blocks to the channels."""

    def __init__(self, block_size: int) -> None:
        super().__init__()
        self.block_size = block_size

    def __call__(self, x: Tensor) -> Tensor:
        return blocks.space_to_depth(x, self.block_size)


class DepthToSpace(Primitive):
    """The inverse of `SpaceToDepth`."""

    def __init__(self, block_size: int) -> None:
        super().__init__()
        self.block_size = block_size

    def __call__(self, x: Tensor) -> Tensor:
        return blocks.depth_to_space(x, self.block_size)


class SpaceToBatchND(Primitive):
    """See `space_to_batch_nd`."""

    def __init__(self, block_shape: arguments.Shape, paddings: Any) -> None:
        super().__init__()
        self.block_shape, self.paddings = block_shape, paddings

    def __call__(self, input_x: Tensor) -> Tensor:
        return blocks.space_to_batch_nd(input_x, self.block_shape, self.paddings)


class SpaceToBatch(SpaceToBatchND):
    """`SpaceToBatchND` with square blocks."""

    def __init__(self, block_size: int, paddings: Any) -> None:
        super().__init__(block_size, paddings)


class BatchToSpaceND(Primitive):
    """See `batch_to_space_nd`."""

    def __init__(self, block_shape: arguments.Shape, crops: Any) -> None:
        super().__init__()
        self.block_shape, self.crops = block_shape, crops

    def __call__(self, input_x: Tensor) -> Tensor:
        return blocks.batch_to_space_nd(input_x, self.block_shape, self.crops)


class BatchToSpace(BatchToSpaceND):
    """`BatchToSpaceND` with square blocks."""

    def __init__(self, block_size: int, crops: Any) -> None:
        super().__init__(block_size, crops)


class BatchToSpaceNDV2(Primitive):
    """See `batch_to_space_nd`."""

    __call__ = staticmethod(blocks.batch_to_space_nd)


DynamicShape = TensorShape
TransposeView = Transpose
