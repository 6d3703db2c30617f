"""Starting the ranks of a run on this machine, and stopping them all when one fails."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence

from msjax.commands.environment import facade_environment

_SECONDS_TO_SAVE, _SECONDS_TO_DIE = 30, 5
_SET_PARENT_DEATH_SIGNAL = 1  # for Linux's prctl


def launch(
    arguments: Sequence[str], variables: Mapping[str, str], count: int, coordinator: str | None, nodes: int, node: int
) -> int:
    """Run `python *arguments` as `count` ranks of machine number `node`; return the status of the first to fail."""
    host, _, port = (coordinator or f"127.0.0.1:{_free_port()}").rpartition(":")
    common = {
        **variables, "MS_SCHED_HOST": host, "MS_SCHED_PORT": port, "MS_ROLE": "MS_WORKER",
        "MS_WORKER_NUM": str(count * nodes), "RANK_SIZE": str(count * nodes), "MSJAX_LOCAL_SIZE": str(count),
        "MSJAX_LAUNCHER": str(os.getpid()),
    }  # fmt: skip
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _raise_signalled)
    ranks: dict[int, subprocess.Popen[bytes]] = {}
    try:
        for local in range(count):
            rank = node * count + local
            own = {"RANK_ID": str(rank), "MS_NODE_ID": str(rank), "DEVICE_ID": str(local)}
            # In a group of its own, so that its workers can be stopped with it.
            ranks[rank] = subprocess.Popen(
                [sys.executable, *arguments],
                env=facade_environment(common | own),
                start_new_session=True,
                preexec_fn=_die_with_parent,
            )
        return _wait(ranks)
    except _Signalled as signalled:
        with contextlib.suppress(_Signalled):  # a second signal ends the wait
            _stop(list(ranks.values()), signalled.args[0], _SECONDS_TO_SAVE)
        return 128 + signalled.args[0]
    finally:
        _stop(list(ranks.values()), signal.SIGTERM, 1)
        _stop(list(ranks.values()), signal.SIGKILL, _SECONDS_TO_DIE)


class _Signalled(BaseException):
    """The launcher was asked to end. The argument is the signal, which the ranks get too."""


def _raise_signalled(number: int, frame: object) -> None:
    raise _Signalled(number)


def _wait(ranks: Mapping[int, subprocess.Popen[bytes]]) -> int:
    while True:
        statuses = {rank: process.poll() for rank, process in ranks.items()}
        for rank, status in statuses.items():
            if status:
                cause = (
                    f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"
                )
                print(f"msjax: rank {rank} {cause}; stopping the other ranks.", file=sys.stderr)
                return 128 - status if status < 0 else status
        if None not in statuses.values():
            return 0
        time.sleep(0.05)


def _stop(processes: Sequence[subprocess.Popen[bytes]], number: int, seconds: float) -> None:
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, number)
    deadline = time.monotonic() + seconds
    for process in processes:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(max(deadline - time.monotonic(), 0))


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
