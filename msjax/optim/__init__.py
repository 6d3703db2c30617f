"""Optimizers as optax transforms, with MindSpore's update rules."""

from msjax.optim import rules, schedules
from msjax.optim.second_order.collect import value_grads_and_factors
from msjax.optim.second_order.curvature import MindSporeGpu, PerSample, Tap, Window
from msjax.optim.second_order.transform import scale_by_thor, thor
from msjax.optim.transforms import (
    adadelta,
    adagrad,
    adam,
    adam_weight_decay,
    adamax,
    from_rule,
    ftrl,
    lamb,
    momentum,
    proximal_adagrad,
    rmsprop,
    rprop,
    sgd,
)  # fmt: skip
