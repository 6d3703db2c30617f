"""NumPy's functions on Tensors. Defaults are 32-bit, and a `dtype` argument casts the result."""

from math import inf, nan, pi

from mindspore import _routes
from mindspore._dtype import bool_, float16, float32, float64, int8, int16, int32, int64, uint8, uint16, uint32, uint64
from mindspore._ops import argwhere, fliplr, flipud
from mindspore.numpy import fft
from mindspore.numpy._conversion import *
from mindspore.numpy._creation import *
from mindspore.numpy._elementwise import *
from mindspore.numpy._histograms import *
from mindspore.numpy._indexing import *
from mindspore.numpy._logic import *
from mindspore.numpy._products import *
from mindspore.numpy._reductions import *
from mindspore.numpy._sequences import *
from mindspore.numpy._shapes import *

PINF, NINF = inf, -inf
int_, uint, float_ = int32, uint32, float32
numeric_types = [int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64, bool_]

_routes.connect(__name__)
