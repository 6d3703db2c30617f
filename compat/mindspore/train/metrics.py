"""The metrics of `mindspore.nn`, under their version 2 path."""

from mindspore.nn.metrics import *  # noqa: F403
from mindspore.nn.metrics import EvaluationBase, __all__  # noqa: F401
