"""Moving spatial blocks to and from the batch or channel axis."""

from typing import Any

from mindspore._checks import check_int, check_tensor, int_tuple
from mindspore._ops.arguments import Shape
from mindspore._ops.base import Tensor, dispatch, to_python
from msjax.ops import blocks as kernels

__all__ = ["space_to_batch_nd", "batch_to_space_nd"]


def space_to_batch_nd(input_x: Tensor, block_size: Shape, paddings: Any) -> Tensor:
    """Pad the last axes, then make each position within a block a batch of its own."""
    paddings = to_python(paddings)
    block = int_tuple("SpaceToBatchND", "block_shape", to_python(block_size), len(paddings), 1)
    return dispatch(
        kernels.space_to_batch, check_tensor("SpaceToBatchND", "input_x", input_x), block=block, paddings=paddings
    )


def batch_to_space_nd(input_x: Tensor, block_shape: Shape, crops: Any) -> Tensor:
    """The inverse of `space_to_batch_nd`."""
    crops = to_python(crops)
    block = int_tuple("BatchToSpaceND", "block_shape", to_python(block_shape), len(crops), 1)
    return dispatch(
        kernels.batch_to_space, check_tensor("BatchToSpaceND", "input_x", input_x), block=block, crops=crops
    )


def space_to_depth(x: Tensor, block_size: int) -> Tensor:
    """Move NCHW blocks to the channels."""
    return dispatch(
        kernels.space_to_depth,
        check_tensor("SpaceToDepth", "x", x),
        block=check_int("SpaceToDepth", "block_size", block_size, 1),
    )


def depth_to_space(x: Tensor, block_size: int) -> Tensor:
    """The inverse of `space_to_depth`."""
    return dispatch(
        kernels.depth_to_space,
        check_tensor("DepthToSpace", "x", x),
        block=check_int("DepthToSpace", "block_size", block_size, 1),
    )
