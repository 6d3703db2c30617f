"""When to profile, where to write, and the options that only tune Ascend's profiler."""

import dataclasses
import enum
from typing import Any

from mindspore._checks import check_int

__all__ = [
    "schedule", "tensorboard_trace_handler", "ProfilerAction", "ProfilerActivity", "ProfilerLevel", "AicoreMetrics",
    "ExportType", "HostSystem", "_ExperimentalConfig",
]  # fmt: skip

ProfilerAction = enum.Enum("ProfilerAction", "NONE WARM_UP RECORD RECORD_AND_SAVE", start=0)
ProfilerActivity = enum.Enum("ProfilerActivity", "NPU GPU CPU")
ProfilerLevel = enum.Enum("ProfilerLevel", "LevelNone Level0 Level1 Level2")
AicoreMetrics = enum.Enum(
    "AicoreMetrics",
    "AiCoreNone PipeUtilization ArithmeticUtilization Memory MemoryL0 MemoryUB ResourceConflictRatio L2Cache "
    "MemoryAccess",
)
ExportType = enum.Enum("ExportType", "Db Text")
HostSystem = enum.Enum("HostSystem", "CPU MEM DISK NETWORK OSRT")


@dataclasses.dataclass(kw_only=True)
class schedule:
    """After `skip_first` steps: cycles of `wait` and `warmup` idle steps and `active` traced ones.

    There are `repeat` cycles, or with 0 no end to them.
    """

    wait: int
    active: int
    warmup: int = 0
    repeat: int = 0
    skip_first: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            check_int("schedule", name, value, 1 if name == "active" else 0)

    def __call__(self, step: int) -> ProfilerAction:
        length = self.wait + self.warmup + self.active
        cycle, place = divmod(step - self.skip_first, length)
        if cycle < 0 or (self.repeat and cycle >= self.repeat) or place < self.wait:
            return ProfilerAction.NONE
        if place < self.wait + self.warmup:
            return ProfilerAction.WARM_UP
        return ProfilerAction.RECORD_AND_SAVE if place == length - 1 else ProfilerAction.RECORD


@dataclasses.dataclass
class tensorboard_trace_handler:
    """As `on_trace_ready`, says that traces go to `dir_name`, or to its subfolder `worker_name`.

    A trace needs no analysis, so the two flags have nothing to change.
    """

    dir_name: str | None = None
    worker_name: str | None = None
    analyse_flag: bool = True
    async_mode: bool = False


@dataclasses.dataclass
class _ExperimentalConfig:
    """Settings of Ascend's profiler. JAX's traces have one level of detail, and always hold `mstx` marks."""

    profiler_level: ProfilerLevel = ProfilerLevel.Level0
    aic_metrics: AicoreMetrics = AicoreMetrics.AiCoreNone
    l2_cache: bool = False
    mstx: bool = False
    data_simplification: bool = True
    export_type: Any = None
    mstx_domain_include: Any = None
    mstx_domain_exclude: Any = None
    sys_io: bool = False
    sys_interconnection: bool = False
    host_sys: Any = None
