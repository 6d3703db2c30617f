"""Starting and stopping JAX's profiler."""

from __future__ import annotations

import atexit
import itertools
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar, Self

import jax

from mindspore._engine import synchronize
from mindspore.profiler.settings import ProfilerAction, tensorboard_trace_handler

__all__ = ["profile", "Profiler", "mstx"]

_RECORDING = (ProfilerAction.RECORD, ProfilerAction.RECORD_AND_SAVE)


class profile:
    """Traces from `start` to `stop`, or in a `with` block; with a `schedule`, only the `step`s that it names.

    Host and devices are always both traced. `with_stack` adds Python calls, and `profile_memory` a snapshot of device
    memory at the end of each trace. The other options choose Ascend's counters.
    """

    _tracing: ClassVar[profile | None] = None  # JAX runs one trace at a time
    output_path = "./data"

    def __init__(
        self,
        activities: Any = None,
        with_stack: bool = False,
        profile_memory: bool = False,
        data_process: bool = False,
        parallel_strategy: bool = False,
        start_profile: bool = True,
        hbm_ddr: bool = False,
        pcie: bool = False,
        sync_enable: bool = True,
        record_shapes: bool = False,
        schedule: Callable[[int], ProfilerAction] | None = None,
        on_trace_ready: Any = None,
        experimental_config: Any = None,
    ) -> None:
        self._with_stack, self._profile_memory = with_stack, profile_memory
        self._schedule, self._on_trace_ready = schedule, on_trace_ready
        self._metadata: dict[str, Any] = {}
        self._started, self.step_num = False, 0
        if start_profile:
            self.start()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *err: Any) -> None:
        self.stop()

    @property
    def _folder(self) -> Path:
        handler = self._on_trace_ready
        if isinstance(handler, tensorboard_trace_handler):
            return Path(handler.dir_name or self.output_path, handler.worker_name or "")
        return Path(self.output_path)

    def _action(self) -> ProfilerAction:
        return ProfilerAction.RECORD if self._schedule is None else self._schedule(self.step_num)

    def start(self) -> None:
        """Begin, unless already begun."""
        self._started = True
        if self._action() in _RECORDING and profile._tracing is not self:
            # Work recorded earlier would otherwise run inside the trace.
            synchronize()
            options = jax.profiler.ProfileOptions()
            options.python_tracer_level = int(self._with_stack)
            # JAX names a trace's folder by the second, so the cycles of a schedule would overwrite each other.
            options.session_id = f"{time.strftime('%Y_%m_%d_%H_%M_%S')}_step{self.step_num}"
            jax.profiler.start_trace(self._folder, profiler_options=options)
            profile._tracing = self
            atexit.register(self._save)

    def stop(self) -> None:
        """End, and write the trace."""
        self._started = False
        self._save()

    def step(self) -> None:
        """Mark the end of a step."""
        if not self._started:
            return
        finished = self._action() is ProfilerAction.RECORD_AND_SAVE
        self.step_num += 1
        if finished or self._action() not in _RECORDING:
            self._save()
        self.start()

    def add_metadata(self, key: str, value: Any) -> None:
        """Add an entry to `profiler_metadata.json`, which is written with each trace."""
        self._metadata[key] = value

    def add_metadata_json(self, key: str, value: str) -> None:
        """`add_metadata` for a value in JSON."""
        self._metadata[key] = json.loads(value)

    def _save(self) -> None:
        if profile._tracing is not self:
            return
        profile._tracing = None
        atexit.unregister(self._save)
        try:
            synchronize()
        finally:
            jax.profiler.stop_trace()
        if self._metadata:
            (self._folder / "profiler_metadata.json").write_text(json.dumps(self._metadata))
        if self._profile_memory:
            jax.profiler.save_device_memory_profile(self._folder / f"memory_{self.step_num}.prof")
        if callable(self._on_trace_ready):
            self._on_trace_ready(self)


class Profiler(profile):
    """`profile` with the older arguments: it writes to `output_path`, and `analyse` ends it."""

    def __init__(
        self,
        output_path: str = "./data",
        *,
        start_profile: bool = True,
        with_stack: bool = False,
        profile_memory: bool = False,
        schedule: Callable[[int], ProfilerAction] | None = None,
        on_trace_ready: Any = None,
        **ascend_options: Any,
    ) -> None:
        self.output_path = output_path
        super().__init__(
            None,
            with_stack,
            profile_memory,
            start_profile=start_profile,
            schedule=schedule,
            on_trace_ready=on_trace_ready,
        )

    def analyse(
        self, offline_path: None = None, pretty: bool = False, step_list: None = None, mode: str = "sync"
    ) -> None:
        """End, and write the trace."""
        if offline_path is not None or step_list is not None:
            raise ValueError("For 'Profiler.analyse', 'offline_path' and 'step_list' must be None; use a 'schedule'.")
        self.stop()


class mstx:
    """Named marks and ranges in the trace. While tracing, each waits for the work recorded before it."""

    _ids = itertools.count(1)
    _open: ClassVar[dict[int, jax.profiler.TraceAnnotation]] = {}

    @classmethod
    def mark(cls, message: str, stream: Any = None, domain: str = "default") -> None:
        """Note an instant."""
        cls.range_end(cls.range_start(message, stream, domain))

    @classmethod
    def range_start(cls, message: str, stream: Any = None, domain: str = "default") -> int:
        """Open a range and return its id, which is 0 when nothing is being traced."""
        if profile._tracing is None:
            return 0
        synchronize()
        range_id = next(cls._ids)
        cls._open[range_id] = jax.profiler.TraceAnnotation(message, domain=domain)
        cls._open[range_id].__enter__()
        return range_id

    @classmethod
    def range_end(cls, range_id: int, domain: str = "default") -> None:
        """Close a range."""
        if range_id in cls._open:
            synchronize()
            cls._open.pop(range_id).__exit__(None, None, None)
