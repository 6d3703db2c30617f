"""Collectives with PyTorch's signatures."""

from mindspore._ops.distributed import *  # noqa: F403
from mindspore._ops.distributed import __all__  # noqa: F401
