"""Operator classes that draw random numbers."""

from mindspore.ops.primitives.random.distributions import *
