"""Flax NNX modules with MindSpore's semantics, defaults and parameter names.

A layer computes in its input's dtype and stores its parameters in `dtype`. It starts in inference mode, as a Cell
does; `train()` and `eval()` switch. Initializers are JAX's: `init(key, shape, dtype)`.
"""

from msjax.nn.attention import MultiheadAttention
from msjax.nn.basic import Dense, Dropout, Embedding, Flatten, SequentialCell
from msjax.nn.conv import Conv1d, Conv1dTranspose, Conv2d, Conv2dTranspose, Conv3d, Conv3dTranspose
from msjax.nn.normalization import BatchNorm1d, BatchNorm2d, BatchNorm3d, GroupNorm, LayerNorm
from msjax.nn.pooling import AvgPool1d, AvgPool2d, AvgPool3d, MaxPool1d, MaxPool2d, MaxPool3d
from msjax.nn.recurrent import GRU, LSTM, RNN
