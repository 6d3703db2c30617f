"""Training with a scaled loss, skipping the steps that overflow."""

from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_int, check_number, check_type
from mindspore._ops.base import dispatch, write_all
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.optim.fused import SkippableUpdate, step_unless
from mindspore.nn.wrap.cell_wrapper import TrainOneStepCell
from mindspore.nn.wrap.replicas import mean_over_replicas
from mindspore.ops import HyperMap, LessEqual, MultitypeFuncGraph, ReduceSum
from msjax.amp import loss_scale as kernels

__all__ = ["FixedLossScaleUpdateCell", "DynamicLossScaleUpdateCell", "TrainOneStepWithLossScaleCell"]

# Hand-written training cells import these two.
_grad_scale = MultitypeFuncGraph("grad_scale")
_grad_overflow = MultitypeFuncGraph("_grad_overflow")


@_grad_scale.register("Tensor", "Tensor")
def _unscale(scale: Tensor, grad: Tensor) -> Tensor:
    return dispatch(kernels.unscale, grad, scale)


@_grad_overflow.register("Tensor")
def _overflow_flag(grad: Tensor) -> Tensor:
    return dispatch(kernels.overflow_flags, grad, shape=(1,), dtype=np.dtype(np.float32))


class FixedLossScaleUpdateCell(Cell):
    """Keeps the scale as it is, and passes the overflow flag on."""

    def __init__(self, loss_scale_value: float) -> None:
        super().__init__()
        self.loss_scale_value = check_number(type(self).__name__, "loss_scale_value", loss_scale_value)

    def get_loss_scale(self) -> float:
        """The scale to start from."""
        return self.loss_scale_value

    def construct(self, loss_scale: Parameter, overflow: Any) -> Any:
        return overflow


class DynamicLossScaleUpdateCell(Cell):
    """Divides the scale by `scale_factor` on overflow, and multiplies it after `scale_window` clean steps."""

    def __init__(self, loss_scale_value: float, scale_factor: float, scale_window: int) -> None:
        super().__init__()
        owner = "DynamicLossScaleUpdateCell"
        self.loss_scale_value = check_number(owner, "loss_scale_value", loss_scale_value)
        self.scale_factor = Tensor(check_number(owner, "scale_factor", scale_factor, 0, open_low=True), mstype.float32)
        self.scale_window = Tensor(check_int(owner, "scale_window", int(scale_window), 1), mstype.int32)
        self.cur_iter = Parameter(Tensor(1, mstype.int32), name="current_iterator_step")
        self.last_overflow_iter = Parameter(Tensor(0, mstype.int32), name="last_overflow_iterator_step")

    def get_loss_scale(self) -> float:
        """The scale to start from."""
        return self.loss_scale_value

    def construct(self, loss_scale: Parameter, overflow: Any) -> Any:
        state = loss_scale, self.cur_iter, self.last_overflow_iter
        write_all(state, dispatch(kernels.next_scale_by_steps, *state, overflow, self.scale_factor, self.scale_window))
        return overflow


class TrainOneStepWithLossScaleCell(TrainOneStepCell):
    """A training step that gives `(loss, overflow, scale)`. `scale_sense` is an update cell or a fixed Tensor.

    Overflow means a gradient that is not finite. With a built-in optimizer the device alone decides to skip the step.
    """

    def __init__(self, network: Cell, optimizer: Cell, scale_sense: Any) -> None:
        super().__init__(network, optimizer)
        owner = "TrainOneStepWithLossScaleCell"
        self.loss_scaling_manager: Any = None
        if isinstance(check_type(owner, "scale_sense", scale_sense, (Cell, Tensor)), Cell):
            self.loss_scaling_manager = scale_sense
            scale_sense = Tensor(scale_sense.get_loss_scale(), mstype.float32)
        elif scale_sense.shape not in ((), (1,)):
            raise ValueError(
                f"For '{owner}', 'scale_sense' must have the shape () or (1,), but got {scale_sense.shape}."
            )
        self.scale_sense = Parameter(scale_sense, name="scale_sense")
        # What hand-written subclasses expect to find.
        self.hyper_map, self.reduce_sum, self.less_equal = HyperMap(), ReduceSum(), LessEqual()
        self.base = Tensor(1, mstype.float32)
        self.is_distributed = self.parallel_mode != "stand_alone"
        self.gpu_target = True  # overflow is found in the gradients, as on a GPU

    def construct(self, *inputs: Any) -> tuple[Any, Any, Tensor]:
        scale = self.scale_sense
        loss, gradients = self._loss_and_gradients(inputs, scale if self.sens == 1 else scale * self.sens)
        status, gradients = self.start_overflow_check(loss, gradients)
        gradients = self.grad_reducer(dispatch(kernels.unscale, gradients, scale))
        if isinstance(self.optimizer, SkippableUpdate):
            self.optimizer.note_unscaled(scale)
        overflow = self.get_overflow_status(status, gradients)
        step_unless(self.optimizer, gradients, self.process_loss_scale(overflow))
        return loss, overflow, scale.value()

    def set_sense_scale(self, sens: Tensor) -> None:
        """Replace the scale."""
        self.scale_sense.set_data(check_type("set_sense_scale", "sens", sens, Tensor))

    def start_overflow_check(self, pre_cond: Any, compute_input: Any) -> tuple[Any, Any]:
        """A status for `get_overflow_status`, and `compute_input` as it is: there is no register to clear."""
        return Tensor(np.zeros(8, np.int32)), compute_input

    def get_overflow_status(self, status: Any, compute_output: Any) -> Tensor:
        """Whether any replica has a value in `compute_output` that is not finite."""
        overflow = dispatch(kernels.any_overflow, compute_output)
        return mean_over_replicas(overflow.astype(mstype.float32)) > 0 if self.reducer_flag else overflow

    def process_loss_scale(self, overflow: Any) -> Any:
        """Let the update cell adjust the scale, and say whether to skip the step."""
        return overflow if self.loss_scaling_manager is None else self.loss_scaling_manager(self.scale_sense, overflow)
