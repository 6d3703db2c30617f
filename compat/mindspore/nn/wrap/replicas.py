"""The one place where training meets other processes."""

from collections.abc import Sequence
from typing import Any

from mindspore import context
from mindspore.common.parameter import Parameter
from mindspore.nn.cell import Cell


class _Unreduced(Cell):
    def construct(self, gradients: Any) -> Any:
        return gradients


def is_data_parallel() -> bool:
    """Whether each process holds the whole network and a share of the data."""
    return context.get_auto_parallel_context("parallel_mode") in ("data_parallel", "hybrid_parallel")


def _require_one_replica() -> None:
    if is_data_parallel() and context.get_auto_parallel_context("device_num") > 1:
        raise NotImplementedError("Data-parallel training needs mindspore.communication, which is not available.")


def gradient_reducer(weights: Sequence[Parameter]) -> Cell:
    """The cell that combines the replicas' gradients, for `TrainOneStepCell`."""
    _require_one_replica()
    return _Unreduced()


def mean_over_replicas(value: Any) -> Any:
    """The mean of a number or tensor over the replicas, so that all of them take the same decision."""
    _require_one_replica()
    return value
