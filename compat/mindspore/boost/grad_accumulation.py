"""Averaging gradients over several steps before each update."""

from collections.abc import Sequence

from mindspore import _dtype as mstype
from mindspore import ops
from mindspore._checks import check_int
from mindspore._ops.base import write
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn import Cell, Optimizer

__all__ = ["GradientAccumulation", "gradient_accumulation_op", "gradient_clear_op"]

gradient_accumulation_op = ops.MultitypeFuncGraph("gradient_accumulation_op")
gradient_clear_op = ops.MultitypeFuncGraph("gradient_clear_op")


@gradient_accumulation_op.register("Number", "Tensor", "Tensor")
def _add_share(steps: int, total: Tensor, gradient: Tensor) -> Tensor:
    return write(total, total + gradient / steps)


@gradient_clear_op.register("Tensor")
def _clear(total: Tensor) -> Tensor:
    return write(total, 0)


class GradientAccumulation(Cell):
    """Called with a loss and its gradients; each `max_accumulation_step`-th call gives `optimizer` their mean."""

    def __init__(self, max_accumulation_step: int, optimizer: Optimizer) -> None:
        super().__init__()
        self.optimizer, self.weights = optimizer, optimizer.parameters
        # Subclasses in libraries use all four of these names.
        self.hyper_map = ops.HyperMap()
        self._max_accumulation_step = check_int(self.cls_name, "max_accumulation_step", max_accumulation_step, 1)
        self._grad_accumulation = self.weights.clone(prefix="grad_accumulation", init="zeros")
        self._accumulation_step = Parameter(Tensor(0, mstype.int32), name="accumulation_step")

    def construct(self, loss: Tensor, grads: Sequence[Tensor]) -> Tensor:
        for total, gradient in zip(self._grad_accumulation, grads, strict=True):
            _add_share(self._max_accumulation_step, total, gradient)
        seen = (self._accumulation_step.item() + 1) % self._max_accumulation_step
        write(self._accumulation_step, seen)
        if seen == 0:
            self.optimizer(self._grad_accumulation)
            for total in self._grad_accumulation:
                _clear(total)
        return loss
