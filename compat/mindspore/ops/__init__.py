"""Operators, as functions and as classes."""

from mindspore._ops import *
from mindspore.ops.higher_order import *
from mindspore.ops.primitive import *
from mindspore.ops.primitives import *
from mindspore.ops.sparse import *
from mindspore.ops.taylor import *
from mindspore.ops.type_queries import *
