"""Collectives as functions that return their results. Ranks are world ranks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore import _groups, _ops, ops
from mindspore._groups import HCCL_WORLD_COMM_GROUP as WORLD
from mindspore._groups import get_group_rank_from_world_rank as _group_rank
from mindspore._ops import collectives, distributed
from mindspore._ops.base import Tensor
from mindspore._ops.distributed import barrier, isend, send
from mindspore._ops.messages import CommHandle, P2POp

__all__ = [
    "P2POp", "all_gather_into_tensor", "all_reduce", "all_to_all_single_with_output_shape", "all_to_all_v_c",
    "all_to_all_with_output_shape", "barrier", "batch_isend_irecv", "broadcast", "gather_into_tensor", "irecv", "isend",
    "recv", "reduce", "reduce_scatter_tensor", "scatter_tensor", "send",
]  # fmt: skip

Started = tuple[Any, CommHandle | None]


def _started(result: Any, async_op: bool) -> Started:
    return result, CommHandle() if async_op else None


def _buffer(shape: Any, like: Tensor) -> Tensor:
    return collectives.blank(getattr(shape, "shape", shape), like.dtype)


def all_reduce(tensor: Tensor, op: str = "sum", group: str = WORLD, async_op: bool = False) -> Started:
    """See `ops.AllReduce`."""
    return _started(ops.AllReduce(op, group)(tensor), async_op)


def all_gather_into_tensor(tensor: Tensor, group: str = WORLD, async_op: bool = False) -> Started:
    """See `ops.AllGather`."""
    return _started(ops.AllGather(group)(tensor), async_op)


def reduce_scatter_tensor(tensor: Tensor, op: str = "sum", group: str = WORLD, async_op: bool = False) -> Started:
    """See `ops.ReduceScatter`."""
    return _started(ops.ReduceScatter(op, group)(tensor), async_op)


def reduce(tensor: Tensor, dst: int, op: str = "sum", group: str = WORLD) -> Tensor:
    """See `ops.Reduce`."""
    return ops.Reduce(_group_rank(dst, group), op, group)(tensor)


def broadcast(tensor: Tensor, src: int = 0, group: str = WORLD) -> Tensor:
    """See `ops.Broadcast`."""
    return ops.Broadcast(_group_rank(src, group), group)((tensor,))[0]


def gather_into_tensor(tensor: Tensor, dst: int = 0, group: str = WORLD) -> Tensor:
    """See `ops.CollectiveGather`."""
    return ops.CollectiveGather(_group_rank(dst, group), group)(tensor)


def scatter_tensor(tensor: Tensor, src: int = 0, group: str = WORLD) -> Tensor:
    """See `ops.CollectiveScatter`."""
    return ops.CollectiveScatter(_group_rank(src, group), group)(tensor)


def all_to_all_with_output_shape(
    output_shape_list: Sequence[Any], input_tensor_list: Any, group: str | None = None, async_op: bool = False
) -> Started:
    """See `mint.distributed.all_to_all`."""
    outputs = tuple(_buffer(shape, input_tensor_list[0]) for shape in output_shape_list)
    return outputs, distributed.all_to_all(outputs, input_tensor_list, group, async_op)


def all_to_all_single_with_output_shape(
    output_shape: Any,
    tensor: Tensor,
    output_split_sizes: Any = None,
    input_split_sizes: Any = None,
    group: str | None = None,
    async_op: bool = False,
) -> Started:
    """See `mint.distributed.all_to_all_single`."""
    output = _buffer(output_shape, tensor)
    return output, distributed.all_to_all_single(output, tensor, output_split_sizes, input_split_sizes, group, async_op)


def all_to_all_v_c(
    output: Tensor, input: Tensor, send_count_matrix: Any, group: str | None = None, async_op: bool = False
) -> CommHandle | None:
    """`all_to_all_single` where rank `i` sends `send_count_matrix[i][j]` rows to rank `j`."""
    return distributed.all_to_all_single(
        output, input, None, send_count_matrix[_groups.get_rank(group)], group, async_op
    )


def irecv(tensor: Tensor, src: int = 0, group: str = WORLD, tag: int = 0) -> Started:
    """A tensor like `tensor` that will hold what `src` sends, and the handle to wait for."""
    result = _ops.zeros_like(tensor)
    return result, distributed.irecv(result, src, group, tag)


def recv(tensor: Tensor, src: int = 0, group: str = WORLD, tag: int = 0) -> Tensor:
    """What `src` sends, with the shape and dtype of `tensor`."""
    result, _ = irecv(tensor, src, group, tag)
    CommHandle().wait()
    return result


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> tuple[Tensor, ...]:
    """Run several sends and receives together; gives the tensor of each."""
    distributed.batch_isend_irecv(p2p_op_list)
    return tuple(operation.tensor for operation in p2p_op_list)
