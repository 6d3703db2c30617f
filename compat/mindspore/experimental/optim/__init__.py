"""Optimizers with `param_groups`, and schedulers that set their rates."""

from mindspore.experimental.optim import lr_scheduler
from mindspore.experimental.optim.algorithms import *
from mindspore.experimental.optim.optimizer import Optimizer
