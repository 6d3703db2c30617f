"""Neural-network operator classes."""

from mindspore.ops.primitives.nn.activations import *
from mindspore.ops.primitives.nn.candidates import *
from mindspore.ops.primitives.nn.conv import *
from mindspore.ops.primitives.nn.detection import *
from mindspore.ops.primitives.nn.images import *
from mindspore.ops.primitives.nn.language_models import *
from mindspore.ops.primitives.nn.linear import *
from mindspore.ops.primitives.nn.losses import *
from mindspore.ops.primitives.nn.normalization import *
from mindspore.ops.primitives.nn.pads import *
from mindspore.ops.primitives.nn.pooling import *
from mindspore.ops.primitives.nn.resizing import *
from mindspore.ops.primitives.nn.sequences import *
