"""`mint`'s special functions."""

from mindspore._ops import erfc, exp2, expm1, log1p, round, sinc
from mindspore.mint.nn.functional import log_softmax

__all__ = ["erfc", "exp2", "expm1", "log1p", "log_softmax", "round", "sinc"]
