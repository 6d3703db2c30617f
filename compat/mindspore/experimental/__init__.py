"""Interfaces that MindSpore marks as experimental."""

from mindspore import _routes
from mindspore.experimental import optim

_routes.connect("mindspore.experimental")
