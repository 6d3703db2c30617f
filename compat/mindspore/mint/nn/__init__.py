"""Layers and losses with PyTorch's signatures. Those that `nn` defines alike are imported from there."""

from mindspore.mint.nn import functional
from mindspore.mint.nn.activation import *
from mindspore.mint.nn.conv import *
from mindspore.mint.nn.image import *
from mindspore.mint.nn.loss import *
from mindspore.mint.nn.normalization import *
from mindspore.nn import layer as _layer
from mindspore.nn.layer import (
    AdaptiveAvgPool1d,
    AdaptiveAvgPool2d,
    AdaptiveAvgPool3d,
    AdaptiveMaxPool1d,
    AdaptiveMaxPool2d,
    ConstantPad1d,
    ConstantPad2d,
    ConstantPad3d,
    Flatten,
    Identity,
    Linear,
    LogSigmoid,
    MaxUnpool2d,
    Mish,
    PixelShuffle,
    ReflectionPad1d,
    ReflectionPad2d,
    ReflectionPad3d,
    ReLU,
    ReplicationPad1d,
    ReplicationPad2d,
    ReplicationPad3d,
    Sigmoid,
    Tanh,
    ZeroPad2d,
)  # fmt: skip
from mindspore.nn.loss import (
    BCELoss,
    CosineEmbeddingLoss,
    CrossEntropyLoss,
    L1Loss,
    MSELoss,
    NLLLoss,
    SoftMarginLoss,
)  # fmt: skip

AvgPool1d = _layer.AvgPool1dExt
AvgPool2d = _layer.AvgPool2dExt
AvgPool3d = _layer.AvgPool3dExt
Dropout = _layer.DropoutExt
Dropout2d = _layer.Dropout2dExt
Embedding = _layer.EmbeddingExt
Hardshrink = _layer.HShrink
Hardsigmoid = _layer.HSigmoid
Hardswish = _layer.HSwish
LayerNorm = _layer.LayerNormExt
LogSoftmax = _layer.LogSoftmaxExt
MaxPool2d = _layer.MaxPool2dExt
PReLU = _layer.PReLUExt
SELU = _layer.SeLU
Softshrink = _layer.SoftShrink
