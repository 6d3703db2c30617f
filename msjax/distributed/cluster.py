"""Finding the other processes of a run from the environment, and joining them."""

from __future__ import annotations

import dataclasses
import functools
import os

import jax

LOOPBACK = "127.0.0.1"
LAUNCHER_VARIABLE = "MSJAX_LAUNCHER"  # the process id of `msjax run -n`


@dataclasses.dataclass(frozen=True)
class Place:
    """Where this process stands in its run."""

    rank: int = 0
    size: int = 1
    local_rank: int = 0
    local_size: int = 1


# Rank, number of ranks, and the same two on this machine: as msrun, Open MPI and Slurm's srun name them.
_VARIABLES = (
    ("RANK_ID", "MS_WORKER_NUM", "DEVICE_ID", "MSJAX_LOCAL_SIZE"),
    ("MS_NODE_ID", "MS_WORKER_NUM", "DEVICE_ID", "MSJAX_LOCAL_SIZE"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID", "SLURM_NTASKS_PER_NODE"),
)


def find_place() -> Place:
    """This process's place according to its launcher; a run of one if there was none."""
    for rank, size, local_rank, local_size in _VARIABLES:
        if rank in os.environ and size in os.environ:
            place = int(os.environ[rank]), int(os.environ[size])
            return Place(*place, int(os.environ.get(local_rank, place[0])), int(os.environ.get(local_size, place[1])))
    if int(os.environ.get("MS_WORKER_NUM") or os.environ.get("RANK_SIZE") or 1) > 1:
        raise RuntimeError(
            "The environment asks for several ranks, but does not say how to reach them. Start the script with "
            "`msjax run -n N`, mpirun or srun, or set MS_WORKER_NUM, RANK_ID, MS_SCHED_HOST and MS_SCHED_PORT."
        )
    return Place()


def launched_by_msjax() -> bool:
    """Whether this process is a rank of `msjax run -n`, and not a child of one, which inherits its environment."""
    return os.environ.get(LAUNCHER_VARIABLE) == str(os.getppid())


@functools.cache
def join() -> Place:
    """Connect to the other ranks. It must come before JAX computes anything."""
    place = find_place()
    if place.size == 1:
        return place
    # In JAX 0.12.1 a collective hangs unless the ranks' programs agree, down to the source lines that they were traced
    # from. It also hangs when its program comes from the disk cache.
    jax.config.update("jax_traceback_in_locations_limit", 0)
    jax.config.update("jax_enable_compilation_cache", False)
    if jax.distributed.is_initialized():
        return place
    host, port = os.environ.get("MS_SCHED_HOST"), os.environ.get("MS_SCHED_PORT", "8118")
    if host is None and place.local_size == place.size and "OMPI_COMM_WORLD_LOCAL_SIZE" in os.environ:
        host = LOOPBACK
    address = f"{host}:{port}" if host else None  # JAX finds it under mpirun and Slurm
    on_one_machine = host in (LOOPBACK, "localhost")
    if on_one_machine:
        _keep_collectives_on_loopback()
    jax.config.update("jax_enable_preemption_service", False)  # it would swallow SIGTERM
    jax.distributed.initialize(
        address,
        place.size,
        place.rank,
        local_device_ids=[place.local_rank] if place.local_size > 1 else None,
        coordinator_bind_address=address if on_one_machine else None,
    )
    return place


def _keep_collectives_on_loopback() -> None:
    # Gloo listens on whatever address the host's name has, and JAX has no setting that passes it another.
    from jaxlib import _jax

    _jax.make_gloo_tcp_collectives = functools.partial(_jax.make_gloo_tcp_collectives, hostname=LOOPBACK)
    os.environ.setdefault("NCCL_SOCKET_IFNAME", "lo")
