"""Layers."""

from mindspore.nn.layer.activation import *
from mindspore.nn.layer.basic import *
from mindspore.nn.layer.combined import *
from mindspore.nn.layer.conv import *
from mindspore.nn.layer.embedding import *
from mindspore.nn.layer.extended import *
from mindspore.nn.layer.image import *
from mindspore.nn.layer.maths import *
from mindspore.nn.layer.normalization import *
from mindspore.nn.layer.padding import *
from mindspore.nn.layer.pooling import *
from mindspore.nn.layer.rnns import *
from mindspore.nn.layer.transformer import *
