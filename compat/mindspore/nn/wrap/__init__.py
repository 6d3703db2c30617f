"""Cells that wrap a network for training or evaluation."""

from mindspore.nn.wrap.cell_wrapper import *
from mindspore.nn.wrap.loss_scale import *
