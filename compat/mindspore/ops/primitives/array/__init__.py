"""Operator classes that make, rearrange and index tensors."""

from mindspore.ops.primitives.array.creation import *
from mindspore.ops.primitives.array.diagonals import *
from mindspore.ops.primitives.array.extended import *
from mindspore.ops.primitives.array.gathering import *
from mindspore.ops.primitives.array.joining import *
from mindspore.ops.primitives.array.labels import *
from mindspore.ops.primitives.array.scattering import *
from mindspore.ops.primitives.array.shapes import *
from mindspore.ops.primitives.array.sparse import *
