"""Optimizers."""

from mindspore.nn.optim.adaptive import *
from mindspore.nn.optim.descent import *
from mindspore.nn.optim.moments import *
from mindspore.nn.optim.optimizer import Optimizer, opt_init_args_register
from mindspore.nn.optim.second_order import *
from mindspore.nn.optim.thor_layers import *

__all__ = [
    "Optimizer", "Momentum", "SGD", "ASGD", "Rprop", "LARS", "RMSProp", "Adagrad", "Adadelta", "ProximalAdagrad",
    "FTRL", "AdaFactor", "Adam", "LazyAdam", "AdamOffload", "AdamWeightDecay", "AdaMax", "Lamb", "thor", "DenseThor",
    "Conv2dThor", "EmbeddingThor", "EmbeddingLookupThor",
]  # fmt: skip
