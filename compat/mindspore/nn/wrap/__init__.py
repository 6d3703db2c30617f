"""Cells that wrap a network for training or evaluation."""

from mindspore.nn.wrap.cell_wrapper import *
from mindspore.nn.wrap.derivatives import Jvp, Vjp
from mindspore.nn.wrap.loss_scale import *
from mindspore.nn.wrap.replicas import *

__all__ = [
    "WithLossCell", "WithEvalCell", "WithGradCell", "ForwardValueAndGrad", "TrainOneStepCell", "GradAccumulationCell",
    "MicroBatchInterleaved", "ParameterUpdate", "VirtualDatasetCellTriple", "FixedLossScaleUpdateCell",
    "DynamicLossScaleUpdateCell", "TrainOneStepWithLossScaleCell", "DistributedGradReducer", "Jvp", "Vjp",
    "PipelineCell", "PipelineGradReducer", "Pipeline", "GradAccumulation",
]  # fmt: skip
