"""Collectives with PyTorch's signatures: they write into the tensors that they are given. Ranks are world ranks."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from mindspore import _groups, _ops
from mindspore._groups import get_group_rank_from_world_rank as _group_rank
from mindspore._groups import get_process_group_ranks, get_rank, members
from mindspore._ops import collectives
from mindspore._ops.base import Tensor, write
from mindspore._ops.collectives import ReduceOp
from mindspore._ops.messages import CommHandle, P2POp, post_receive, post_send

__all__ = [
    "P2POp", "ReduceOp", "all_gather", "all_gather_into_tensor", "all_gather_into_tensor_uneven", "all_gather_object",
    "all_reduce", "all_to_all", "all_to_all_single", "barrier", "batch_isend_irecv", "broadcast",
    "broadcast_object_list", "destroy_process_group", "gather", "gather_object", "get_backend", "get_global_rank",
    "get_group_rank", "get_process_group_ranks", "get_rank", "get_world_size", "init_process_group", "irecv",
    "is_available", "is_initialized", "isend", "new_group", "recv", "recv_object_list", "reduce", "reduce_scatter",
    "reduce_scatter_tensor", "reduce_scatter_tensor_uneven", "scatter", "scatter_object_list", "send",
    "send_object_list", "gather_into_tensor", "scatter_tensor",
]  # fmt: skip

Group = str | None
Handle = CommHandle | None
get_world_size, is_initialized = _groups.get_group_size, _groups._is_initialized


def is_available() -> bool:
    """Every build of JAX has collectives."""
    return True


def init_process_group(
    backend: str = "hccl",
    init_method: str | None = None,
    timeout: Any = None,
    world_size: int = -1,
    rank: int = -1,
    store: Any = None,
    group_name: str = "",
    pg_options: Any = None,
    device_id: Any = None,
) -> None:
    """Join the other ranks: through the launcher, or through an `init_method` of the form tcp://host:port."""
    if store is not None:
        raise ValueError("For 'init_process_group', 'store' is not supported; give 'init_method'.")
    if init_method not in (None, "env://"):
        address = urlsplit(init_method)
        if address.scheme != "tcp" or not address.hostname or address.port is None:
            raise ValueError(f"For 'init_process_group', 'init_method' must be tcp://host:port, but got {init_method}.")
        os.environ.update(MS_SCHED_HOST=address.hostname, MS_SCHED_PORT=str(address.port))
        given = {"MS_WORKER_NUM": world_size, "RANK_ID": rank}
        os.environ.update({key: str(number) for key, number in given.items() if number != -1})
    _groups.init(backend)
    if world_size not in (-1, get_world_size()):
        raise ValueError(f"'world_size' is {world_size}, but {get_world_size()} ranks were started.")
    if rank not in (-1, get_rank()):
        raise ValueError(f"'rank' is {rank}, but this process was started as rank {get_rank()}.")


def destroy_process_group(group: Group = None) -> None:
    """Forget one group, or all."""
    if group is None or group in _groups.WORLDS:
        _groups.release()
    else:
        _groups.destroy_group(group)


def new_group(ranks: Sequence[int] | None = None, *options: Any, **tuning: Any) -> str:
    """The name of a group of these ranks; "" on a rank that is not among them."""
    if ranks is None:
        return _groups.GlobalComm.WORLD_COMM_GROUP
    name = "group_" + "_".join(map(str, sorted(ranks)))
    _groups.create_group(name, sorted(ranks))
    return name if get_rank() in ranks else ""


def get_backend(group: Group = None) -> str:
    """The backend that the script asked for."""
    members(group)
    return _groups.GlobalComm.BACKEND


def get_global_rank(group: Group, group_rank: int) -> int:
    """The world rank of a group's member."""
    return _groups.get_world_rank_from_group_rank(group, group_rank)


def get_group_rank(group: Group, global_rank: int) -> int:
    """The rank within a group of one of its members."""
    return _group_rank(global_rank, group)


def _deliver(targets: Sequence[Tensor], values: Sequence[Tensor] | Tensor, async_op: bool) -> Handle:
    if len(targets) != len(values):
        raise ValueError(f"There must be an output for each of the {len(values)} ranks, but got {len(targets)}.")
    for target, value in zip(targets, values):
        write(target, value.reshape(target.shape))
    return CommHandle() if async_op else None


def _pieces(x: Tensor, sizes: Sequence[int] | None, group: Group) -> Sequence[Tensor]:
    return _ops.split(x, list(sizes)) if sizes else x.reshape(get_world_size(group), -1).unbind()


def all_reduce(tensor: Tensor, op: str = ReduceOp.SUM, group: Group = None, async_op: bool = False) -> Handle:
    """Combine the ranks' tensors."""
    return _deliver([tensor], [collectives.all_reduce(tensor, op, members(group))], async_op)


def reduce(tensor: Tensor, dst: int, op: str = ReduceOp.SUM, group: Group = None, async_op: bool = False) -> Handle:
    """Combine the ranks' tensors into that of `dst`."""
    result = collectives.all_reduce(tensor, op, members(group))
    return _deliver([tensor], [result if get_rank() == dst else tensor], async_op)


def broadcast(tensor: Tensor, src: int, group: Group = None, async_op: bool = False) -> Handle:
    """Copy the tensor of `src` to every rank."""
    return _deliver([tensor], [collectives.broadcast(tensor, _group_rank(src, group), members(group))], async_op)


def all_gather(tensor_list: list[Tensor], tensor: Tensor, group: Group = None, async_op: bool = False) -> Handle:
    """Fill the list with every rank's tensor."""
    if len({target.shape for target in tensor_list}) > 1:
        return all_to_all(tensor_list, [tensor] * len(tensor_list), group, async_op)
    return _deliver(tensor_list, collectives.all_gather(tensor, members(group)), async_op)


def all_gather_into_tensor(
    output_tensor: Tensor, input_tensor: Tensor, group: Group = None, async_op: bool = False
) -> Handle:
    """Join the ranks' tensors along the first axis."""
    return _deliver([output_tensor], [collectives.all_gather(input_tensor, members(group))], async_op)


def all_gather_into_tensor_uneven(
    output: Tensor, input: Tensor, output_split_sizes: Any = None, group: Group = None, async_op: bool = False
) -> Handle:
    """`all_gather_into_tensor` for tensors of different lengths."""
    arrived = collectives.exchange([input] * get_world_size(group), members(group))
    return _deliver([output], [_ops.cat(arrived)], async_op)


def gather(tensor: Tensor, gather_list: Any, dst: int = 0, group: Group = None, async_op: bool = False) -> Handle:
    """Fill the list of `dst` with every rank's tensor."""
    stacked = collectives.all_gather(tensor, members(group))
    return _deliver(gather_list, stacked, async_op) if get_rank() == dst else _deliver([], [], async_op)


def scatter(tensor: Tensor, scatter_list: Any, src: int = 0, group: Group = None, async_op: bool = False) -> Handle:
    """Give each rank its tensor from the list of `src`."""
    rows = _ops.stack(scatter_list if get_rank() == src else [tensor] * get_world_size(group)).reshape(-1, tensor.size)
    return _deliver([tensor], [collectives.all_to_all(rows, members(group))[_group_rank(src, group)]], async_op)


def gather_into_tensor(
    output_tensor: Tensor, input_tensor: Tensor, dst: int = 0, group: Group = None, async_op: bool = False
) -> Handle:
    """Join the ranks' tensors along the first axis, into the output of `dst`."""
    stacked = collectives.all_gather(input_tensor, members(group))
    return _deliver([output_tensor], [stacked if get_rank() == dst else output_tensor], async_op)


def scatter_tensor(
    output_tensor: Tensor, input_tensor: Tensor, src: int = 0, group: Group = None, async_op: bool = False
) -> Handle:
    """Give each rank its share of the first axis of the input of `src`."""
    return scatter(output_tensor, _pieces(input_tensor, None, group), src, group, async_op)


def reduce_scatter(
    output: Tensor, input_list: Any, op: str = ReduceOp.SUM, group: Group = None, async_op: bool = False
) -> Handle:
    """Give the `i`-th rank the combination of every rank's `i`-th tensor."""
    rows = _ops.stack(collectives.exchange(input_list, members(group)))
    return _deliver([output], [collectives.combine_rows(rows, op)], async_op)


def reduce_scatter_tensor(
    output: Tensor, input: Tensor, op: str = ReduceOp.SUM, group: Group = None, async_op: bool = False
) -> Handle:
    """`reduce_scatter` of equal pieces of the first axis."""
    rows = input.reshape(get_world_size(group), -1)
    return _deliver([output], [collectives.reduce_scatter(rows, op, members(group))], async_op)


def reduce_scatter_tensor_uneven(
    output: Tensor,
    input: Tensor,
    input_split_sizes: Any = None,
    op: str = ReduceOp.SUM,
    group: Group = None,
    async_op: bool = False,
) -> Handle:
    """`reduce_scatter` of pieces of the first axis with these lengths."""
    return reduce_scatter(output, _pieces(input, input_split_sizes, group), op, group, async_op)


def all_to_all(output_tensor_list: Any, input_tensor_list: Any, group: Group = None, async_op: bool = False) -> Handle:
    """Send the `i`-th tensor to the `i`-th rank."""
    return _deliver(output_tensor_list, collectives.exchange(input_tensor_list, members(group)), async_op)


def all_to_all_single(
    output: Tensor,
    input: Tensor,
    output_split_sizes: Any = None,
    input_split_sizes: Any = None,
    group: Group = None,
    async_op: bool = False,
) -> Handle:
    """`all_to_all` of pieces of the first axis."""
    arrived = collectives.exchange(_pieces(input, input_split_sizes, group), members(group))
    return _deliver([output], [_ops.cat(arrived)], async_op)


def barrier(group: Group = None, async_op: bool = False, device_ids: Any = None) -> Handle:
    """Wait for every rank."""
    collectives.barrier(members(group))
    return _deliver([], [], async_op)


def isend(tensor: Tensor, dst: int = 0, group: Group = None, tag: int = 0) -> CommHandle:
    """Post a tensor for `dst`; it goes when the handle is waited for."""
    return post_send(tensor, dst, group, tag)


def irecv(tensor: Tensor, src: int = 0, group: Group = None, tag: int = 0) -> CommHandle:
    """Ask for a tensor from `src`; it has come when the handle has been waited for."""
    return post_receive(tensor, src, group, tag)


def send(tensor: Tensor, dst: int = 0, group: Group = None, tag: int = 0) -> None:
    """Send a tensor to `dst`."""
    isend(tensor, dst, group, tag).wait()


def recv(tensor: Tensor, src: int = 0, group: Group = None, tag: int = 0) -> int:
    """Receive a tensor from `src`."""
    irecv(tensor, src, group, tag).wait()
    return 0


def batch_isend_irecv(p2p_op_list: Sequence[P2POp]) -> list[CommHandle]:
    """Run several sends and receives together."""
    handles = [operation.post() for operation in p2p_op_list]
    CommHandle().wait()
    return handles


def all_gather_object(object_list: list[Any], obj: Any, group: Group = None) -> None:
    """Fill the list with every rank's object."""
    object_list[:] = collectives.exchange_objects([obj] * get_world_size(group), members(group))


def gather_object(obj: Any, object_gather_list: Any = None, dst: int = 0, group: Group = None) -> None:
    """Fill the list of `dst` with every rank's object."""
    all_gather_object(object_gather_list if get_rank() == dst else [], obj, group)


def scatter_object_list(
    scatter_object_output_list: list[Any], scatter_object_input_list: Any, src: int = 0, group: Group = None
) -> None:
    """Give each rank its object from the list of `src`."""
    objects = scatter_object_input_list if get_rank() == src else [None] * get_world_size(group)
    scatter_object_output_list[0] = collectives.exchange_objects(objects, members(group))[_group_rank(src, group)]


def broadcast_object_list(object_list: list[Any], src: int = 0, group: Group = None, device: Any = None) -> None:
    """Copy the objects of `src` to every rank."""
    received: list[Any] = [None]
    scatter_object_list(received, [object_list] * get_world_size(group), src, group)
    object_list[:] = received[0]


def send_object_list(object_list: list[Any], dst: int, group: Group = None, device: Any = None) -> None:
    """Send objects to `dst`."""
    broadcast_object_list(list(object_list), get_rank(), new_group([get_rank(), dst]))


def recv_object_list(object_list: list[Any], src: int = 0, group: Group = None, device: Any = None) -> None:
    """Receive objects from `src`."""
    broadcast_object_list(object_list, src, new_group([get_rank(), src]))
