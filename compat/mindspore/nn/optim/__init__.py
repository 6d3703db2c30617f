"""Optimizers."""

from mindspore.nn.optim.adaptive import *
from mindspore.nn.optim.descent import *
from mindspore.nn.optim.moments import *
from mindspore.nn.optim.optimizer import Optimizer, opt_init_args_register

__all__ = [
    "Optimizer", "Momentum", "SGD", "ASGD", "Rprop", "LARS", "RMSProp", "Adagrad", "Adadelta", "ProximalAdagrad", "FTRL",
    "AdaFactor", "Adam", "LazyAdam", "AdamOffload", "AdamWeightDecay", "AdaMax", "Lamb",
]  # fmt: skip
