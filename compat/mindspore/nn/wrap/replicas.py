"""The one place where training meets other processes."""

import itertools
from collections.abc import Sequence
from typing import Any

from mindspore import _groups
from mindspore._checks import check_bool, check_int
from mindspore._engine import no_grad
from mindspore._ops import collectives
from mindspore._ops.base import Tensor, as_tensor, write
from mindspore._parallel_context import ParallelMode, get_auto_parallel_context
from mindspore.common.parameter import Parameter
from mindspore.nn.cell import Cell

__all__ = ["DistributedGradReducer", "PipelineGradReducer"]


class DistributedGradReducer(Cell):
    """Sums gradients over the ranks of `group`; with `mean`, divides them by `degree`, the number of ranks."""

    def __init__(
        self,
        parameters: Sequence[Parameter],
        mean: bool | None = None,
        degree: int | None = None,
        fusion_type: int = 1,
        group: str = _groups.HCCL_WORLD_COMM_GROUP,
    ) -> None:
        super().__init__(auto_prefix=False)
        self.mean = (
            get_auto_parallel_context("gradients_mean") if mean is None else check_bool(self.cls_name, "mean", mean)
        )
        self.degree = _groups.get_group_size(group) if degree is None else check_int(self.cls_name, "degree", degree, 1)
        parameters = list(parameters)
        self.allreduce_filter = tuple(not parameter.layerwise_parallel for parameter in parameters)
        self.group = group
        if get_auto_parallel_context("parameter_broadcast"):
            with no_grad():
                for parameter in itertools.compress(parameters, self.allreduce_filter):
                    write(parameter, collectives.broadcast(parameter, 0, _groups.members(group)))

    def construct(self, grads: Sequence[Tensor]) -> tuple[Tensor, ...]:
        shared = [gradient for gradient, reduced in zip(grads, self.allreduce_filter, strict=True) if reduced]
        totals = iter(collectives.sum_all(shared, _groups.members(self.group), self.degree if self.mean else None))
        return tuple(next(totals) if reduced else gradient for gradient, reduced in zip(grads, self.allreduce_filter))


class PipelineGradReducer(Cell):
    """Divides the gradients of a pipeline, which has one stage here, by `scale_sense`."""

    def __init__(self, parameters: Sequence[Parameter], scale_sense: float = 1.0, opt_shard: Any = None) -> None:
        super().__init__(auto_prefix=False)
        self.scale_sense = scale_sense

    def construct(self, grads: Sequence[Tensor]) -> tuple[Tensor, ...]:
        return tuple(gradient / self.scale_sense for gradient in grads)


class _Unreduced(Cell):
    def construct(self, gradients: Any) -> Any:
        return gradients


def replicas() -> tuple[int, ...]:
    """The ranks that train this network together; just this one outside data parallelism."""
    return _groups.members(None) if _groups.GlobalComm.INITED and is_data_parallel() else (0,)


def is_data_parallel() -> bool:
    """Whether the script itself must combine the replicas' gradients."""
    return get_auto_parallel_context("parallel_mode") in (ParallelMode.DATA_PARALLEL, ParallelMode.HYBRID_PARALLEL)


def gradient_reducer(weights: Sequence[Parameter]) -> Cell:
    """The cell that combines the replicas' gradients, for `TrainOneStepCell`."""
    if not is_data_parallel() or get_auto_parallel_context("device_num") == 1:
        return _Unreduced()
    return DistributedGradReducer(weights)


def mean_over_replicas(value: Any) -> Any:
    """The mean of a number or tensor over the replicas, so that all of them take the same decision."""
    ranks = replicas()
    if len(ranks) == 1:
        return value
    mean = collectives.all_reduce(as_tensor(value).float(), "sum", ranks) / len(ranks)
    return mean if isinstance(value, Tensor) else mean.item()


def whole_batch(x: Tensor) -> Tensor:
    """The replicas' batches, joined."""
    return collectives.all_gather(x, replicas()).reshape(-1, *x.shape[1:])
