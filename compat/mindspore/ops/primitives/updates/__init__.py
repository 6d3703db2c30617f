"""Operator classes that update parameters in place, and those that report overflow."""

from mindspore.ops.primitives.updates.chosen_rows import *
from mindspore.ops.primitives.updates.float_status import *
from mindspore.ops.primitives.updates.whole_tensors import *
