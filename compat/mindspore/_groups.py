"""This process's rank, and the groups of ranks that it knows."""

from __future__ import annotations

import os
import sys

from mindspore import _parallel_context
from mindspore._checks import check_choice, check_int, check_type
from mindspore._engine import backend
from msjax.distributed import cluster

HCCL_WORLD_COMM_GROUP, NCCL_WORLD_COMM_GROUP, MCCL_WORLD_COMM_GROUP = WORLDS = (
    "hccl_world_group", "nccl_world_group", "mccl_world_group",
)  # fmt: skip
_groups: dict[str, tuple[int, ...]] = {}


class GlobalComm:
    """The state of communication. Every backend's name means XLA's collectives."""

    BACKEND = "hccl"
    WORLD_COMM_GROUP = HCCL_WORLD_COMM_GROUP
    INITED = False
    CHECK_ENVS = True


def init(backend_name: str | None = None) -> None:
    """Join the other ranks. Without a launcher, this process is the only rank."""
    if backend_name is not None:
        GlobalComm.BACKEND = check_choice("init", "backend_name", backend_name, ("hccl", "nccl", "mccl", "gloo"))
    if os.environ.get("MS_ROLE") == "MS_SCHED":
        sys.exit(0)  # rank 0 coordinates, so a separate scheduler has nothing to do
    place = backend.join_cluster()
    _groups.update(dict.fromkeys(WORLDS, tuple(range(place.size))))
    GlobalComm.INITED = True
    if place.size > 1:
        _parallel_context.set_ranks(place.rank, place.size)


def release() -> None:
    """Forget the groups. The connection closes when the process ends."""
    _groups.clear()
    GlobalComm.INITED = False


def _is_initialized() -> bool:
    return GlobalComm.INITED


def members(group: str | None) -> tuple[int, ...]:
    """The world ranks in `group`; None is the world."""
    if not GlobalComm.INITED:
        raise RuntimeError("Communication has not been set up: call mindspore.communication.init() first.")
    name = check_type("communication", "group", WORLDS[0] if group is None else group, str)
    if not name:
        raise RuntimeError("This rank is not in the group: new_group() gives an empty name to the ranks outside it.")
    if name not in _groups:
        raise RuntimeError(f"There is no group named {name!r}; make it with create_group().")
    return _groups[name]


def get_process_group_ranks(group: str | None = None) -> list[int]:
    """The world ranks in a group."""
    return list(members(group))


def get_group_size(group: str | None = None) -> int:
    """The number of ranks in a group."""
    return len(members(group))


def get_rank(group: str | None = None) -> int:
    """This process's rank within a group."""
    members(group)
    return get_group_rank_from_world_rank(cluster.join().rank, group)


def get_local_rank(group: str | None = None) -> int:
    """This process's rank among a group's members on this machine."""
    return _on_this_machine(group).index(cluster.join().rank)


def get_local_rank_size(group: str | None = None) -> int:
    """The number of a group's members on this machine."""
    return len(_on_this_machine(group))


def _on_this_machine(group: str | None) -> list[int]:
    ranks, place = members(group), cluster.join()
    return [rank for rank in ranks if 0 <= rank - (place.rank - place.local_rank) < place.local_size]


def get_world_rank_from_group_rank(group: str | None, group_rank_id: int) -> int:
    """The world rank of a group's member."""
    ranks = members(group)
    return ranks[check_int("get_world_rank_from_group_rank", "group_rank_id", group_rank_id, 0, len(ranks) - 1)]


def get_group_rank_from_world_rank(world_rank_id: int, group: str | None) -> int:
    """The rank within a group of one of its members."""
    if world_rank_id not in members(group):
        raise RuntimeError(f"Rank {world_rank_id} is not in the group {group!r}, whose ranks are {members(group)}.")
    return members(group).index(world_rank_id)


def create_group(group: str, rank_ids: list[int], options: object = None) -> None:
    """Name a group of world ranks."""
    ranks = tuple(check_int("create_group", "rank_ids", rank, 0, get_group_size() - 1) for rank in rank_ids)
    if not ranks or len(set(ranks)) < len(ranks):
        raise ValueError(f"For 'create_group', 'rank_ids' must hold distinct ranks, but got {rank_ids}.")
    if _groups.setdefault(check_type("create_group", "group", group, str), ranks) != ranks:
        raise ValueError(f"The group {group!r} already exists, with the ranks {_groups[group]}.")


def destroy_group(group: str) -> None:
    """Forget a group made by `create_group`."""
    if group in WORLDS:
        raise ValueError("The world group cannot be destroyed.")
    members(group)
    del _groups[group]


def get_comm_name(group: str | None = None) -> str:
    """The name of a group's communicator."""
    members(group)
    return group or GlobalComm.WORLD_COMM_GROUP
