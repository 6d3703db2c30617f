"""MindSpore's Python interface, on JAX."""

import importlib as _importlib
from types import ModuleType as _ModuleType

from mindspore import _api, _no_mixing, _old_numpy, _routes, common, context, log, nn, ops, train
from mindspore._ops import get_grad, grad, is_tensor, jacfwd, jacrev, jvp, value_and_grad, vjp, vmap
from mindspore._ops.custom_gradients import recompute
from mindspore.common import *
from mindspore.common import _no_grad, dtype
from mindspore.common.seed import seed
from mindspore.common.tensor import frombuffer, swap_tensors, tensor
from mindspore.context import *
from mindspore.log import get_level, get_log_config
from mindspore.ops import constexpr
from mindspore.parallel import (
    Layout,
    build_searched_strategy,
    get_algo_parameters,
    load_distributed_checkpoint,
    merge_sliced_parameter,
    reset_algo_parameters,
    reshard,
    set_algo_parameters,
    shard,
)  # fmt: skip
from mindspore.profiler import Profiler
from mindspore.runtime import *
from mindspore.train import *

__version__ = _api.RELEASE

from_numpy, from_dlpack, to_dlpack = common.Tensor.from_numpy, common.Tensor.from_dlpack, common.Tensor.to_dlpack

_LOADED_ON_USE = (
    "amp", "boost", "communication", "dataset", "experimental", "hal", "jax", "mindrecord", "mint", "numpy", "onnx",
    "scipy", "utils", "_checkparam", "_c_expression", "_extends",
)  # fmt: skip


def __getattr__(name: str) -> _ModuleType:
    if name in _LOADED_ON_USE:
        return _importlib.import_module(f"mindspore.{name}")
    raise AttributeError(f"module 'mindspore' has no attribute {name!r}")


_routes.connect("mindspore")
