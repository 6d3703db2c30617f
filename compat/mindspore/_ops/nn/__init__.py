"""Neural-network operators."""

from mindspore._ops.nn.activations import *
from mindspore._ops.nn.blocks import *
from mindspore._ops.nn.candidates import *
from mindspore._ops.nn.conv import *
from mindspore._ops.nn.detection import *
from mindspore._ops.nn.dropouts import *
from mindspore._ops.nn.language_models import *
from mindspore._ops.nn.linear import *
from mindspore._ops.nn.losses import *
from mindspore._ops.nn.normalization import *
from mindspore._ops.nn.pads import *
from mindspore._ops.nn.pooling import *
from mindspore._ops.nn.resizing import *
from mindspore._ops.nn.sequences import *
