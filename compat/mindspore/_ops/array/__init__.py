"""The operators that make, rearrange and index tensors."""

from mindspore._ops.array.blocks import *
from mindspore._ops.array.creation import *
from mindspore._ops.array.diagonals import *
from mindspore._ops.array.gathering import *
from mindspore._ops.array.joining import *
from mindspore._ops.array.python_values import *
from mindspore._ops.array.scattering import *
from mindspore._ops.array.searching import *
from mindspore._ops.array.segments import *
from mindspore._ops.array.shapes import *
from mindspore._ops.array.slicing import *
from mindspore._ops.array.sorting import *
from mindspore._ops.array.sparse import *
