"""Messages from one rank to another that do not wait."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from mindspore import _groups
from mindspore._engine import alias
from mindspore._ops import collectives
from mindspore._ops.base import Tensor, write


class _Message(NamedTuple):
    source: int
    destination: int
    tag: int
    tensor: Tensor


_posted: list[_Message] = []


class CommHandle:
    """What an asynchronous call returns."""

    def wait(self) -> None:
        """Deliver the posted messages, in an order that both ends agree on whichever each posted first."""
        messages = sorted(_posted, key=lambda message: message[:3])
        _posted.clear()
        for source, destination, tag, tensor in messages:
            write(tensor, collectives.transfer(tensor, source, destination, tag))


def post_send(tensor: Tensor, destination: int, group: str | None, tag: int) -> CommHandle:
    _groups.get_group_rank_from_world_rank(destination, group)
    _posted.append(_Message(_groups.get_rank(), destination, tag, alias(tensor)))
    return CommHandle()


def post_receive(tensor: Tensor, source: int, group: str | None, tag: int) -> CommHandle:
    _groups.get_group_rank_from_world_rank(source, group)
    _posted.append(_Message(source, _groups.get_rank(), tag, tensor))
    return CommHandle()


class P2POp:
    """One send or receive, for `batch_isend_irecv`."""

    def __init__(
        self,
        op: str | Callable[..., Any],
        tensor: Any,
        peer: int,
        group: str | None = None,
        tag: int = 0,
        *,
        recv_dtype: Any = None,
    ) -> None:
        self.op = op if isinstance(op, str) else op.__name__
        if self.op not in ("isend", "irecv"):
            raise TypeError(f"For 'P2POp', 'op' must be isend or irecv, but got {self.op}.")
        self.tensor = tensor if isinstance(tensor, Tensor) else collectives.blank(tensor, recv_dtype)
        self.peer, self.group, self.tag = peer, group, tag

    def post(self) -> CommHandle:
        return (post_send if self.op == "isend" else post_receive)(self.tensor, self.peer, self.group, self.tag)
