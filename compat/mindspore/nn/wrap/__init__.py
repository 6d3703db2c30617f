"""Cells that wrap a network for training or evaluation."""

from mindspore.nn.wrap import cell_wrapper, loss_scale
from mindspore.nn.wrap.cell_wrapper import *
from mindspore.nn.wrap.loss_scale import *

__all__ = [*cell_wrapper.__all__, *loss_scale.__all__]
