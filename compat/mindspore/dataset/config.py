"""Settings shared by all pipelines.

Those without a description tune MindSpore's own runtime. They are stored and change nothing here.
"""

import json
import os
import random
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_choice, check_int, check_type
from mindspore.dataset import _random
from mindspore.dataset.debug import PrintMetaDataHook

_UNSET_SEED = 5489


class ErrorSamplesMode(IntEnum):
    """What `map` does with a row that fails: raise, put a good row in its place, or drop it."""

    RETURN = 0
    REPLACE = 1
    SKIP = 2


_settings: dict[str, Any] = {
    "prefetch_size": 16,
    "num_parallel_workers": min(8, os.cpu_count() or 1),
    "callback_timeout": 60,
    "monitor_sampling_interval": 1000,
    "autotune_interval": 0,
    "multiprocessing_timeout_interval": 300,
    "auto_num_workers": False,
    "auto_offload": False,
    "enable_shared_mem": True,
    "enable_watchdog": True,
    "fast_recovery": True,
    "numa_enable": False,
    "enable_autotune": False,
    "debug_mode": False,
    "debug_hooks": [],
    "error_samples_mode": ErrorSamplesMode.RETURN,
    "iterator_mode": {"do_copy": False, "parallel_convert": False},
    "multiprocessing_start_method": "fork",
}


def set_seed(seed: int) -> None:
    """Fix the order of rows and their augmentation. Also seeds `random` and `numpy.random`."""
    _random.reseed(check_int("set_seed", "seed", seed, 0, 2**32 - 1))
    random.seed(seed)
    np.random.seed(seed)


def get_seed() -> int:
    seed = _random.seed()
    return _UNSET_SEED if seed is None else seed


def set_error_samples_mode(error_samples_mode: ErrorSamplesMode) -> None:
    check_type("set_error_samples_mode", "error_samples_mode", error_samples_mode, (ErrorSamplesMode,))
    _settings["error_samples_mode"] = error_samples_mode


def get_error_samples_mode() -> ErrorSamplesMode:
    return _settings["error_samples_mode"]


def set_debug_mode(debug_mode_flag: bool, debug_hook_list: list | None = None) -> None:
    """Run pipelines in the calling thread with a fixed seed, and call the hooks around each operation of a `map`."""
    _settings["debug_mode"] = check_bool("set_debug_mode", "debug_mode_flag", debug_mode_flag)
    _settings["debug_hooks"] = list(debug_hook_list or [PrintMetaDataHook()]) if debug_mode_flag else []
    if debug_mode_flag and _random.seed() is None:
        set_seed(1)


def get_debug_mode() -> bool:
    return _settings["debug_mode"]


def set_multiprocessing_start_method(start_method: str = "fork") -> None:
    """How worker processes start. With "spawn", sources and functions must be picklable."""
    check_choice("set_multiprocessing_start_method", "start_method", start_method, ("fork", "spawn"))
    _settings["multiprocessing_start_method"] = start_method


def get_multiprocessing_start_method() -> str:
    return _settings["multiprocessing_start_method"]


def load(file: str) -> None:
    """Apply the settings in a JSON file."""
    setters = {
        "numParallelWorkers": set_num_parallel_workers,
        "opConnectorSize": set_prefetch_size,
        "seed": set_seed,
        "monitorSamplingInterval": set_monitor_sampling_interval,
    }
    for key, value in json.loads(Path(file).read_bytes()).items():
        if key in setters:
            setters[key](value)


def set_enable_autotune(enable: bool, filepath_prefix: str | None = None) -> None:
    _settings["enable_autotune"] = check_bool("set_enable_autotune", "enable", enable)


def get_enable_autotune() -> bool:
    return _settings["enable_autotune"]


def set_iterator_mode(do_copy: bool = False, parallel_convert: bool = False) -> None:
    _settings["iterator_mode"] = {"do_copy": do_copy, "parallel_convert": parallel_convert}


def get_iterator_mode() -> dict[str, bool]:
    return dict(_settings["iterator_mode"])


def set_prefetch_size(size: int) -> None:
    """How many finished rows or batches may wait for the consumer."""
    _settings["prefetch_size"] = check_int("set_prefetch_size", "size", size, 1)


def get_prefetch_size() -> int:
    return _settings["prefetch_size"]


def set_num_parallel_workers(num: int) -> None:
    """Workers of a stage that names no number."""
    _settings["num_parallel_workers"] = check_int("set_num_parallel_workers", "num", num, 1)


def get_num_parallel_workers() -> int:
    return _settings["num_parallel_workers"]


def set_callback_timeout(timeout: int) -> None:
    """Seconds that `sync_wait` waits before failing."""
    _settings["callback_timeout"] = check_int("set_callback_timeout", "timeout", timeout, 1)


def get_callback_timeout() -> int:
    return _settings["callback_timeout"]


def set_monitor_sampling_interval(interval: int) -> None:
    _settings["monitor_sampling_interval"] = check_int("set_monitor_sampling_interval", "interval", interval, 1)


def get_monitor_sampling_interval() -> int:
    return _settings["monitor_sampling_interval"]


def set_autotune_interval(interval: int) -> None:
    _settings["autotune_interval"] = check_int("set_autotune_interval", "interval", interval, 0)


def get_autotune_interval() -> int:
    return _settings["autotune_interval"]


def set_multiprocessing_timeout_interval(interval: int) -> None:
    _settings["multiprocessing_timeout_interval"] = check_int(
        "set_multiprocessing_timeout_interval", "interval", interval, 1
    )


def get_multiprocessing_timeout_interval() -> int:
    return _settings["multiprocessing_timeout_interval"]


def set_auto_num_workers(enable: bool) -> None:
    _settings["auto_num_workers"] = check_bool("set_auto_num_workers", "enable", enable)


def get_auto_num_workers() -> bool:
    return _settings["auto_num_workers"]


def set_auto_offload(offload: bool) -> None:
    _settings["auto_offload"] = check_bool("set_auto_offload", "offload", offload)


def get_auto_offload() -> bool:
    return _settings["auto_offload"]


def set_enable_shared_mem(enable: bool) -> None:
    _settings["enable_shared_mem"] = check_bool("set_enable_shared_mem", "enable", enable)


def get_enable_shared_mem() -> bool:
    return _settings["enable_shared_mem"]


def set_enable_watchdog(enable: bool) -> None:
    _settings["enable_watchdog"] = check_bool("set_enable_watchdog", "enable", enable)


def get_enable_watchdog() -> bool:
    return _settings["enable_watchdog"]


def set_fast_recovery(fast_recovery: bool) -> None:
    _settings["fast_recovery"] = check_bool("set_fast_recovery", "fast_recovery", fast_recovery)


def get_fast_recovery() -> bool:
    return _settings["fast_recovery"]


def set_numa_enable(numa_enable: bool) -> None:
    _settings["numa_enable"] = check_bool("set_numa_enable", "numa_enable", numa_enable)


def get_numa_enable() -> bool:
    return _settings["numa_enable"]
