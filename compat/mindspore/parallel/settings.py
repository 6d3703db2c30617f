"""Getters for the parallel settings, and those of MindSpore's strategy search, which XLA's propagation replaces."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from mindspore import _groups
from mindspore._checks import check_choice
from mindspore._parallel_context import get_auto_parallel_context, is_automatic, set_auto_parallel_context

__all__ = [
    "_get_device_num", "_get_enable_parallel_optimizer", "_get_full_batch", "_get_global_rank", "_get_gradients_mean",
    "_get_mirror_mean", "_get_parallel_mode", "_get_parameter_broadcast", "_get_pipeline_stages",
    "_is_sharding_propagation", "_set_multi_subgraphs", "auto_parallel_context", "get_algo_parameters",
    "reset_algo_parameters", "set_algo_parameters", "set_cost_model_context", "_is_in_auto_parallel_mode",
]  # fmt: skip


def _getter(key: str) -> Callable[[], Any]:
    return functools.partial(get_auto_parallel_context, key)


_get_device_num, _get_global_rank = _getter("device_num"), _getter("global_rank")
_get_parallel_mode, _get_pipeline_stages = _getter("parallel_mode"), _getter("pipeline_stages")
_get_gradients_mean = _get_mirror_mean = _getter("gradients_mean")
_get_full_batch, _get_parameter_broadcast = _getter("full_batch"), _getter("parameter_broadcast")
_get_enable_parallel_optimizer = _getter("enable_parallel_optimizer")
_is_sharding_propagation = _getter("sharding_propagation")

_is_in_auto_parallel_mode = is_automatic

_SEARCH_DEFAULTS = {
    "fully_use_devices": True, "elementwise_op_strategy_follow": False, "enable_algo_approxi": False,
    "algo_approxi_epsilon": 0.1, "tensor_slice_align_enable": False, "tensor_slice_align_size": 16,
    "multi_subgraphs": False,
}  # fmt: skip
_search = dict(_SEARCH_DEFAULTS)


def set_algo_parameters(**kwargs: Any) -> None:
    """Remembered only: the choice of a strategy cannot change a result."""
    _search.update({check_choice("set_algo_parameters", "each key", key, _search): kwargs[key] for key in kwargs})


def get_algo_parameters(attr_key: str) -> Any:
    """The value of one of `set_algo_parameters`' keys."""
    return _search[check_choice("get_algo_parameters", "attr_key", attr_key, _search)]


def reset_algo_parameters() -> None:
    """Go back to the defaults."""
    _search.update(_SEARCH_DEFAULTS)


def set_cost_model_context(**kwargs: Any) -> None:
    """Remembered only, like `set_algo_parameters`."""
    _search.update(kwargs)


def _set_multi_subgraphs(multi_subgraph: bool = True) -> None:
    set_algo_parameters(multi_subgraphs=multi_subgraph)


class auto_parallel_context:
    """The parallel settings, through the methods that older scripts call."""

    get_device_num, get_global_rank = staticmethod(_get_device_num), staticmethod(_get_global_rank)
    get_parallel_mode, get_gradients_mean = staticmethod(_get_parallel_mode), staticmethod(_get_gradients_mean)
    get_full_batch, get_pipeline_stages = staticmethod(_get_full_batch), staticmethod(_get_pipeline_stages)
    get_enable_parallel_optimizer = staticmethod(_get_enable_parallel_optimizer)

    def get_device_num_is_set(self) -> bool:
        return _get_device_num() > 1

    def set_all_reduce_fusion_split_indices(self, indices: list[int], group: str = _groups.WORLDS[0]) -> None:
        set_auto_parallel_context(all_reduce_fusion_config=indices)

    def get_all_reduce_fusion_split_indices(self, group: str = _groups.WORLDS[0]) -> list[int]:
        return get_auto_parallel_context("all_reduce_fusion_config")

    def get_enable_all_reduce_fusion(self) -> bool:
        return True
