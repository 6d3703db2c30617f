"""The settings of `set_auto_parallel_context`."""

from __future__ import annotations

from typing import Any

from mindspore._checks import check_choice, check_int


class ParallelMode:
    """The values of `parallel_mode`."""

    STAND_ALONE = "stand_alone"
    DATA_PARALLEL = "data_parallel"
    HYBRID_PARALLEL = "hybrid_parallel"
    SEMI_AUTO_PARALLEL = "semi_auto_parallel"
    AUTO_PARALLEL = "auto_parallel"
    MODE_LIST = (STAND_ALONE, DATA_PARALLEL, HYBRID_PARALLEL, SEMI_AUTO_PARALLEL, AUTO_PARALLEL)


_DEFAULTS: dict[str, Any] = {
    "parallel_mode": ParallelMode.STAND_ALONE, "device_num": 1, "global_rank": 0, "gradients_mean": False,
    "parameter_broadcast": False, "full_batch": False, "dataset_strategy": "data_parallel", "pipeline_stages": 1,
    "enable_parallel_optimizer": False, "gradient_fp32_sync": True, "loss_repeated_mean": True,
    "search_mode": "recursive_programming", "grad_accumulation_step": 1, "enable_alltoall": False,
    "all_reduce_fusion_config": [], "comm_fusion": {}, "parallel_optimizer_config": {}, "pipeline_config": {},
    "strategy_ckpt_config": {}, "strategy_ckpt_load_file": "", "strategy_ckpt_save_file": "",
    "group_ckpt_save_file": "", "optimizer_weight_shard_size": -1, "force_fp32_communication": False,
    "sharding_propagation": False, "communi_parallel_mode": "all_group_parallel", "auto_pipeline": False,
}  # fmt: skip
_OLD_KEYS = {
    "mirror_mean": "gradients_mean",
    "cast_before_mirror": "gradient_fp32_sync",
    "auto_parallel_search_mode": "search_mode",
}
_settings: dict[str, Any] = {}
KEYS = (*_DEFAULTS, *_OLD_KEYS)


def set_auto_parallel_context(**kwargs: Any) -> None:
    """Choose how training is spread over devices."""
    for key, value in kwargs.items():
        key = check_choice("set_auto_parallel_context", "each key", _OLD_KEYS.get(key, key), _DEFAULTS)
        if key == "parallel_mode":
            check_choice("set_auto_parallel_context", key, value, ParallelMode.MODE_LIST)
        elif key in ("device_num", "pipeline_stages"):
            check_int("set_auto_parallel_context", key, value, 1)
        if key == "pipeline_stages" and value > 1:
            raise NotImplementedError("Pipeline parallelism is not supported; use data parallelism or shard().")
        if key == "grad_accumulation_step" and value != 1:
            raise ValueError("'grad_accumulation_step' must be 1; wrap the network in nn.GradAccumulationCell instead.")
        _settings[key] = value
    _require_one_process()


def get_auto_parallel_context(attr_key: str) -> Any:
    """The value of one of `set_auto_parallel_context`'s keys."""
    key = check_choice("get_auto_parallel_context", "attr_key", _OLD_KEYS.get(attr_key, attr_key), _DEFAULTS)
    return _settings.get(key, _DEFAULTS[key])


def reset_auto_parallel_context() -> None:
    """Go back to training on one device."""
    _settings.clear()


def set_ranks(rank: int, size: int) -> None:
    """Make the defaults those of a run of several processes."""
    _DEFAULTS.update(global_rank=rank, device_num=size)
    _require_one_process()


def _require_one_process() -> None:
    if is_automatic() and _DEFAULTS["device_num"] > 1:
        raise NotImplementedError(
            "The semi-automatic and automatic parallel modes spread one process over its devices. Start the script "
            "once, without -n, or use parallel_mode='data_parallel'."
        )


def requested_device_count() -> int | None:
    """`device_num`, if the script set it."""
    return _settings.get("device_num")


def is_automatic() -> bool:
    """Whether the mode is one in which the framework, not the script, splits the work."""
    return _settings.get("parallel_mode") in (ParallelMode.SEMI_AUTO_PARALLEL, ParallelMode.AUTO_PARALLEL)
