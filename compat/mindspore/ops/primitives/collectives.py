"""Operators that communicate between ranks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore import _groups, _ops
from mindspore._groups import HCCL_WORLD_COMM_GROUP as WORLD
from mindspore._ops import collectives
from mindspore._ops.base import Tensor
from mindspore._ops.collectives import ReduceOp
from mindspore.ops.primitive import Primitive

__all__ = [
    "AllGather", "AllReduce", "AlltoAll", "AlltoAllV", "Barrier", "Broadcast", "CollectiveGather", "CollectiveScatter",
    "Receive", "Reduce", "ReduceOp", "ReduceScatter", "Send", "AllGatherV", "ReduceScatterV", "Reshard",
]  # fmt: skip


class _Collective(Primitive):
    def __init__(self, group: str = WORLD) -> None:
        super().__init__()
        self.group = group

    @property
    def _ranks(self) -> tuple[int, ...]:
        return _groups.members(self.group)

    def _rows(self, x: Tensor) -> Tensor:
        """`x` cut along its first axis into a row for each rank."""
        count = len(self._ranks)
        if not x.shape or x.shape[0] % count:
            raise ValueError(
                f"For '{self.name}', {count} ranks must divide the first axis, but the shape is {x.shape}."
            )
        return x.reshape(count, x.shape[0] // count, *x.shape[1:])


class AllReduce(_Collective):
    """Combines the ranks' tensors; each gets the result."""

    def __init__(self, op: str = ReduceOp.SUM, group: str = WORLD) -> None:
        super().__init__(group)
        self.op = op

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.all_reduce(input_x, self.op, self._ranks)


class Reduce(AllReduce):
    """`AllReduce`, for when only `dest_rank` needs the result."""

    def __init__(self, dest_rank: int, op: str = ReduceOp.SUM, group: str = WORLD) -> None:
        super().__init__(op, group)
        self.dest_rank = dest_rank


class ReduceScatter(AllReduce):
    """Combines the ranks' tensors; each gets its share of the first axis."""

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.reduce_scatter(self._rows(input_x), self.op, self._ranks)


class AllGather(_Collective):
    """Joins the ranks' tensors along the first axis."""

    def __call__(self, input_x: Tensor) -> Tensor:
        stacked = collectives.all_gather(input_x, self._ranks)
        return stacked.flatten(start_dim=0, end_dim=1) if input_x.ndim else stacked


class CollectiveGather(AllGather):
    """`AllGather`, for when only `dest_rank` needs the result."""

    def __init__(self, dest_rank: int, group: str = WORLD) -> None:
        super().__init__(group)
        self.dest_rank = dest_rank


class CollectiveScatter(_Collective):
    """Each rank gets its share of the first axis of the tensor of `src_rank`."""

    def __init__(self, src_rank: int = 0, group: str = WORLD) -> None:
        super().__init__(group)
        self.src_rank = src_rank

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.all_to_all(self._rows(input_x), self._ranks)[self.src_rank]


class Broadcast(_Collective):
    """Gives every rank the tuple of tensors of `root_rank`."""

    def __init__(self, root_rank: int, group: str = WORLD) -> None:
        super().__init__(group)
        self.root_rank = root_rank

    def __call__(self, input_x: Sequence[Tensor]) -> tuple[Tensor, ...]:
        if not isinstance(input_x, (tuple, list)):
            raise TypeError(f"For 'Broadcast', the input must be a tuple of Tensors, but got {type(input_x).__name__}.")
        return tuple(collectives.broadcast(x, self.root_rank, self._ranks) for x in input_x)


class AlltoAll(_Collective):
    """Cuts along `split_dim`, sends a piece to each rank, and joins what arrives along `concat_dim`."""

    def __init__(self, split_count: int, split_dim: int, concat_dim: int, group: str = WORLD) -> None:
        super().__init__(group)
        self.split_count, self.split_dim, self.concat_dim = split_count, split_dim, concat_dim

    def __call__(self, input_x: Tensor) -> Tensor:
        if self.split_count != len(self._ranks):
            raise ValueError(f"For 'AlltoAll', 'split_count' must be {len(self._ranks)}, but got {self.split_count}.")
        rows = self._rows(input_x.swapaxes(0, self.split_dim))
        pieces = [row.swapaxes(0, self.split_dim) for row in collectives.all_to_all(rows, self._ranks)]
        return _ops.cat(pieces, self.concat_dim)


class AlltoAllV(_Collective):
    """`AlltoAll` of a flat tensor, with a count of blocks for each rank."""

    def __init__(self, group: str = WORLD, block_size: int = 1) -> None:
        super().__init__(group)
        self.block_size = block_size

    def __call__(self, input_x: Tensor, send_numel_list: Any, recv_numel_list: Any) -> Tensor:
        parts = _ops.split(input_x.reshape(-1), [int(count) * self.block_size for count in send_numel_list])
        arrived = collectives.exchange(parts, self._ranks)
        if [part.size for part in arrived] != [int(count) * self.block_size for count in recv_numel_list]:
            raise ValueError(
                f"For 'AlltoAllV', {[part.size for part in arrived]} elements came, not {recv_numel_list}."
            )
        return _ops.cat(arrived)


class AllGatherV(_Collective):
    """`AllGather` of flat tensors of different lengths."""

    def __call__(self, input_x: Tensor, output_split_sizes: Any = None) -> Tensor:
        return _ops.cat(collectives.exchange([input_x] * len(self._ranks), self._ranks))


class ReduceScatterV(AllReduce):
    """`ReduceScatter` of a flat tensor, with a length for each rank."""

    def __call__(self, input_x: Tensor, input_split_sizes: Any) -> Tensor:  # type: ignore[override]
        parts = _ops.split(input_x, [int(size) for size in input_split_sizes])
        return collectives.combine_rows(_ops.stack(collectives.exchange(parts, self._ranks)), self.op)


class Reshard(Primitive):
    """Cuts its input as the first of `in_layout` says."""

    def __init__(self, in_layout: Any, out_layout: Any = None, in_strategy: Any = None) -> None:
        super().__init__()
        self.shard(in_layout or in_strategy, out_layout)

    def __call__(self, tensor: Tensor) -> Tensor:
        return tensor


class Barrier(_Collective):
    """Waits for every rank of the group."""

    def __call__(self) -> None:
        collectives.barrier(self._ranks)


class Send(_Collective):
    """Sends a tensor to `dest_rank`, which must be calling `Receive`. Messages pair up in order."""

    def __init__(self, sr_tag: int, dest_rank: int, group: str = WORLD, group_back: str = WORLD) -> None:
        super().__init__(group)
        self.sr_tag, self.dest_rank = sr_tag, dest_rank

    def __call__(self, input_x: Tensor) -> Tensor:
        return collectives.transfer(input_x, _groups.get_rank(), self._ranks[self.dest_rank], self.sr_tag)


class Receive(_Collective):
    """Receives the tensor that `src_rank` sends."""

    def __init__(
        self, sr_tag: int, src_rank: int, shape: Any, dtype: Any, group: str = WORLD, group_back: str = WORLD
    ) -> None:
        super().__init__(group)
        self.sr_tag, self.src_rank, self.shape, self.dtype = sr_tag, src_rank, shape, dtype

    def __call__(self, input_x: Any = None) -> Tensor:
        buffer = collectives.blank(self.shape, self.dtype)
        return collectives.transfer(buffer, self._ranks[self.src_rank], _groups.get_rank(), self.sr_tag)
