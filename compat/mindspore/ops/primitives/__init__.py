"""Operator classes: attributes go to the constructor, tensors to the call."""

from mindspore.ops.primitives.array import *
from mindspore.ops.primitives.collectives import *
from mindspore.ops.primitives.math import *
from mindspore.ops.primitives.nn import *
from mindspore.ops.primitives.random import *
from mindspore.ops.primitives.summaries import *
from mindspore.ops.primitives.updates import *
