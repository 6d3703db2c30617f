"""Profiling, as JAX traces that TensorBoard, XProf and Perfetto open."""

from mindspore import _routes
from mindspore.profiler.settings import *
from mindspore.profiler.tracing import *

_routes.connect(__name__)
