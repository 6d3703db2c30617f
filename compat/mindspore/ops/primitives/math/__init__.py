"""Operator classes for maths."""

from mindspore.ops.primitives.math.arithmetic import *
from mindspore.ops.primitives.math.comparison import *
from mindspore.ops.primitives.math.linalg import *
from mindspore.ops.primitives.math.products import *
from mindspore.ops.primitives.math.reductions import *
from mindspore.ops.primitives.math.special import *
from mindspore.ops.primitives.math.spectral import *
from mindspore.ops.primitives.math.unary import *
