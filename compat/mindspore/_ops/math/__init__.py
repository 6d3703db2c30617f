"""The maths operators."""

from mindspore._ops.math.arithmetic import *
from mindspore._ops.math.clipping import *
from mindspore._ops.math.comparison import *
from mindspore._ops.math.cumulative import *
from mindspore._ops.math.in_place import *
from mindspore._ops.math.linalg import *
from mindspore._ops.math.norms import *
from mindspore._ops.math.products import *
from mindspore._ops.math.reductions import *
from mindspore._ops.math.special import *
from mindspore._ops.math.spectral import *
from mindspore._ops.math.statistics import *
from mindspore._ops.math.unary import *
from mindspore._ops.math.windows import *
