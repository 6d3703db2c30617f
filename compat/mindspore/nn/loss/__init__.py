"""Losses."""

from mindspore.nn.loss.base import *
from mindspore.nn.loss.classification import *
from mindspore.nn.loss.regression import *
