"""Execution mode and device. Both modes run the script's Python and compile what it records."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from mindspore._api import is_1x
from mindspore._checks import check_bool, check_choice, check_int, check_type
from mindspore._engine import backend, flush, settings
from mindspore._parallel_context import (
    ParallelMode,
    get_auto_parallel_context,
    reset_auto_parallel_context,
    set_auto_parallel_context,
)  # fmt: skip

__all__ = [
    "COMPATIBLE", "GRAPH_MODE", "LAX", "PYNATIVE_MODE", "STRICT", "ParallelMode", "get_auto_parallel_context",
    "get_context", "get_current_device", "get_ps_context", "reset_auto_parallel_context", "reset_ps_context",
    "set_auto_parallel_context", "set_context", "set_deterministic", "set_device", "set_ps_context",
    "set_recursion_limit",
]  # fmt: skip

GRAPH_MODE, PYNATIVE_MODE = 0, 1
STRICT, COMPATIBLE, LAX = 0, 1, 2
_TARGETS = ("CPU", "GPU", "Ascend", "Davinci", "TPU")

# These tune MindSpore's compiler, memory pool and logging. They are remembered, and cannot change a result.
_TUNING: dict[str, Any] = {
    "max_call_depth": 1000, "max_device_memory": "1024GB", "jit_syntax_level": LAX, "jit_config": {},
    "ascend_config": {}, "gpu_config": {}, "deterministic": "OFF",
    **dict.fromkeys((
        "save_graphs", "enable_graph_kernel", "enable_reduce_precision", "enable_auto_mixed_precision", "check_bprop",
        "reserve_class_name_in_scope", "enable_sparse", "enable_dump", "enable_profiling", "enable_compile_cache",
        "save_compile_cache", "load_compile_cache", "grad_for_scalar", "disable_format_transform", "precompile_only",
        "jit_enable_inplace_ops", "enable_task_sink", "enable_loop_sink", "enable_mem_reuse", "save_ms_model",
        "enable_ge", "enable_hccl", "support_binary", "enable_parallel_split",
    ), False),
    **dict.fromkeys((
        "save_graphs_path", "graph_kernel_flags", "variable_memory_max_size", "mempool_block_size", "print_file_path",
        "save_dump_path", "profiling_options", "auto_tune_mode", "aoe_tune_mode", "aoe_config", "env_config_path",
        "compile_cache_path", "runtime_num_threads", "inter_op_parallel_num", "op_timeout", "memory_optimize_level",
        "memory_offload", "debug_level", "exception_dump", "exec_order", "save_ms_model_path", "backend_policy",
    ), ""),
}  # fmt: skip
_context = {**_TUNING, "mode": GRAPH_MODE if is_1x() else PYNATIVE_MODE}
settings.graph_mode, settings.views = is_1x(), not is_1x()
_DEVICE_KEYS = ("device_target", "device_id", "pynative_synchronize")
KEYS = (*_DEVICE_KEYS, *_context)


def set_context(**kwargs: Any) -> None:
    """Set `mode`, `device_target`, `device_id` and so on. `pynative_synchronize=True` runs each operator at once."""
    for key, value in kwargs.items():
        check_choice("set_context", "each key", key, KEYS)
        if key == "device_target":
            set_device(value, settings.device_id)
        elif key == "device_id":
            settings.device_id = check_int("set_context", key, value, 0)
        elif key == "pynative_synchronize":
            settings.eager = check_bool("set_context", key, value)
        elif key == "deterministic":
            set_deterministic(check_choice("set_context", key, value, ("ON", "OFF")) == "ON")
        elif key == "mode":
            _context[key] = check_choice("set_context", key, check_int("set_context", key, value), (0, 1))
            settings.graph_mode = value == GRAPH_MODE
        elif key == "grad_for_scalar" and value:
            raise ValueError("For 'set_context', 'grad_for_scalar' is not supported; pass the scalar as a Tensor.")
        else:
            _context[key] = value


def get_context(attr_key: str) -> Any:
    """The value of one of `set_context`'s keys."""
    if attr_key in _DEVICE_KEYS:
        return (*get_current_device(), settings.eager)[_DEVICE_KEYS.index(attr_key)]
    return _context[check_choice("get_context", "attr_key", attr_key, _context)]


def _get_mode() -> int:
    return _context["mode"]


def set_device(device_target: str, device_id: int | None = None) -> None:
    """ "CPU" means the CPU. Any other target means the best accelerator that JAX finds, or else the CPU."""
    check_choice("set_device", "device_target", check_type("set_device", "device_target", device_target, str), _TARGETS)
    flush()
    settings.target = "Ascend" if device_target == "Davinci" else device_target
    settings.device_id = check_int("set_device", "device_id", device_id or 0, 0)


class DeviceInfo(NamedTuple):
    device_target: str
    device_id: int


def get_current_device() -> DeviceInfo:
    """The device that the script asked for, so that its own branches on the name stay consistent."""
    return DeviceInfo(settings.target or backend.default_target(), settings.device_id)


def set_deterministic(deterministic: bool) -> None:
    """Ask XLA for deterministic GPU kernels; CPU and TPU kernels always are. Call it before the first computation."""
    _context["deterministic"] = "ON" if check_bool("set_deterministic", "deterministic", deterministic) else "OFF"
    if deterministic:
        backend.require_deterministic()


def set_recursion_limit(recursion_limit: int = 1000) -> None:
    """Set `max_call_depth`."""
    set_context(max_call_depth=check_int("set_recursion_limit", "recursion_limit", recursion_limit, 1))


def set_ps_context(**kwargs: Any) -> None:
    """Parameter servers are not supported: without MS_ROLE the setting has no effect, as in MindSpore."""
    if kwargs.get("enable_ps") and os.environ.get("MS_ROLE") in ("MS_PSERVER", "MS_SERVER"):
        raise RuntimeError("Parameter-server training is not supported. Use data parallelism: msjax run -n N script.py")


def get_ps_context(attr_key: str) -> Any:
    """Parameter servers are always off."""
    check_choice("get_ps_context", "attr_key", attr_key, ("enable_ps", "enable_ssl"))
    return False


def reset_ps_context() -> None:
    """See `set_ps_context`."""
    set_ps_context(enable_ps=False)
