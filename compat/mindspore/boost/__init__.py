"""Gradient accumulation, and the training cells of boost level O0, which changes nothing."""

from mindspore.boost.grad_accumulation import GradientAccumulation
from mindspore.nn.wrap.cell_wrapper import TrainOneStepCell as BoostTrainOneStepCell
from mindspore.nn.wrap.loss_scale import TrainOneStepWithLossScaleCell as BoostTrainOneStepWithLossScaleCell

__all__ = ["GradientAccumulation", "BoostTrainOneStepCell", "BoostTrainOneStepWithLossScaleCell"]
