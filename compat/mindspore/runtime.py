"""Waiting for the device, and asking about its memory. XLA manages streams and memory pools itself."""

from __future__ import annotations

import time
from typing import Any

import msjax
from mindspore._api import RELEASE
from mindspore._engine import backend, settings, synchronize
from mindspore.common.tensor import Tensor

__all__ = [
    "Event", "Stream", "StreamCtx", "communication_stream", "current_stream", "default_stream", "dispatch_threads_num",
    "empty_cache", "launch_blocking", "max_memory_allocated", "max_memory_reserved", "memory_allocated",
    "memory_reserved", "memory_stats", "memory_summary", "ms_memory_recycle", "run_check", "set_cpu_affinity",
    "set_cur_stream", "set_kernel_launch_capture", "set_kernel_launch_group", "set_memory", "synchronize",
    "set_offload_context",
]  # fmt: skip


def launch_blocking() -> None:
    """Run each operator as it is called."""
    settings.eager = True


def tuning_only(*args: Any, **kwargs: Any) -> None:
    """Tunes MindSpore's own runtime, and cannot change a result."""


set_memory = set_cpu_affinity = dispatch_threads_num = set_kernel_launch_group = set_kernel_launch_capture = tuning_only
set_cur_stream = set_offload_context = tuning_only
empty_cache = ms_memory_recycle = synchronize


def memory_stats(device_target: str | None = None) -> dict[str, int]:
    """Bytes in use and reserved on the device, now and at the peak. Like MindSpore, it gives zeros on a CPU."""
    synchronize()
    found = backend.device().memory_stats() or {}
    names = {
        "total_allocated_memory": "bytes_in_use", "max_allocated_memory": "peak_bytes_in_use",
        "total_reserved_memory": "pool_bytes", "max_reserved_memory": "peak_pool_bytes",
    }  # fmt: skip
    return {name: found.get(key, 0) for name, key in names.items()}


def memory_allocated(device_target: str | None = None) -> int:
    return memory_stats()["total_allocated_memory"]


def max_memory_allocated(device_target: str | None = None) -> int:
    return memory_stats()["max_allocated_memory"]


def memory_reserved(device_target: str | None = None) -> int:
    return memory_stats()["total_reserved_memory"]


def max_memory_reserved(device_target: str | None = None) -> int:
    return memory_stats()["max_reserved_memory"]


def memory_summary(device_target: str | None = None) -> str:
    return "\n".join(f"{name:24}{size:>16,} B" for name, size in memory_stats().items())


class Event:
    """A moment in the device's work. Recording one waits for that work."""

    def __init__(self, enable_timing: bool = False, blocking: bool = False) -> None:
        self._seconds: float | None = None

    def record(self, stream: Stream | None = None) -> None:
        synchronize()
        self._seconds = time.perf_counter()

    def query(self) -> bool:
        return True

    def wait(self, stream: Stream | None = None) -> None:
        synchronize()

    synchronize = wait

    def elapsed_time(self, end_event: Event) -> float:
        """Milliseconds from this event to `end_event`."""
        if self._seconds is None or end_event._seconds is None:
            raise RuntimeError("Both events must be recorded before the time between them is known.")
        return 1e3 * (end_event._seconds - self._seconds)


class Stream:
    """Every stream is XLA's one, so work on any of them is already in program order."""

    def __init__(self, priority: int = 0, **kwargs: Any) -> None:
        self.priority = priority

    def synchronize(self) -> None:
        synchronize()

    def query(self) -> bool:
        synchronize()
        return True

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    wait_event = wait_stream = staticmethod(tuning_only)


class StreamCtx:
    """Selects a stream for a block; see `Stream`."""

    def __init__(self, ctx_stream: Stream) -> None:
        self.stream = ctx_stream

    def __enter__(self) -> None:
        set_cur_stream(self.stream)

    def __exit__(self, *details: object) -> None:
        set_cur_stream(default_stream())


_STREAM = Stream()


def default_stream() -> Stream:
    return _STREAM


current_stream = communication_stream = default_stream


def device_count(device_target: str | None = None) -> int:
    """How many devices this process can use."""
    return len(backend.device().client.local_devices())


def is_available(device_target: str) -> bool:
    """Whether `device_target` would really run on that kind of device."""
    return device_target == "CPU" or backend.default_target() != "CPU"


def run_check() -> None:
    """Multiply two tensors, and say where that ran."""
    if (Tensor([2.0]) * Tensor([3.0])).item() != 6:
        raise RuntimeError("A multiplication gave the wrong result.")
    print(f"MindSpore {RELEASE} interface on msjax {msjax.__version__}: computing on {backend.device()} works.")
