"""Giving strategies to whole functions, cells and networks."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mindspore._checks import check_choice, check_type
from mindspore._ops.base import Tensor
from mindspore._ops.sharding import Layout, shard_all, shard_batch, sharding_steps
from mindspore._parallel_context import ParallelMode, set_auto_parallel_context
from mindspore.nn.cell import Cell


def shard(fn: Any, in_strategy: Any, out_strategy: Any = None, parameter_plan: Any = None) -> Callable[..., Any]:
    """`fn`, with its inputs, its outputs and the parameters in `parameter_plan` (by name) cut over the devices."""
    before, after = sharding_steps(fn, in_strategy, out_strategy, parameter_plan)
    return lambda *args: after(fn(*before(args)))


def reshard(tensor: Tensor, layout: Layout) -> Tensor:
    """`tensor`, cut as `layout` says."""
    return shard_all([tensor], [check_type("reshard", "layout", layout, Layout)])[0]


class AutoParallel(Cell):
    """Runs `network` in the semi-automatic mode, or an automatic one. The settings are those of the whole process."""

    def __init__(self, network: Any, parallel_mode: str = "semi_auto") -> None:
        super().__init__(auto_prefix=False)
        modes = ("semi_auto", "sharding_propagation", "recursive_programming")
        semi = check_choice("AutoParallel", "parallel_mode", parallel_mode, modes) == "semi_auto"
        set_auto_parallel_context(parallel_mode=ParallelMode.SEMI_AUTO_PARALLEL if semi else ParallelMode.AUTO_PARALLEL)
        self.network = network

    def construct(self, *inputs: Any, **kwargs: Any) -> Any:
        return self.network(*shard_batch(inputs), **kwargs)

    def dataset_strategy(self, config: Any) -> None:
        """ "full_batch", "data_parallel", or a strategy for each input."""
        set_auto_parallel_context(dataset_strategy=config)

    def hsdp(self, shard_size: int = -1, threshold: int = 64, optimizer_level: str = "level1") -> None:
        """Cut the weights and the optimizer's state, where a tensor has at least `threshold` KB."""
        config = {"parallel_optimizer_threshold": threshold}
        set_auto_parallel_context(enable_parallel_optimizer=True, parallel_optimizer_config=config)

    def enable_gradients_mean(self) -> None:
        set_auto_parallel_context(gradients_mean=True)

    def comm_fusion(self, config: Any) -> None:
        """Remembered only: XLA groups collectives itself."""
        set_auto_parallel_context(comm_fusion=config)

    def pipeline(self, stages: int = 1, *args: Any, **kwargs: Any) -> None:
        set_auto_parallel_context(pipeline_stages=stages)
