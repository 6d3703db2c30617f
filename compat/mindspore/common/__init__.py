"""Tensors, parameters, data types and seeds."""

from mindspore.common import dtype, initializer
from mindspore.common.api import (
    JitConfig,
    Symbol,
    _no_grad,
    enable_dynamic,
    jit,
    jit_class,
    lazy_inline,
    ms_class,
    ms_function,
    mutable,
    no_inline,
)  # fmt: skip
from mindspore.common.dtype import *
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.seed import (
    Generator,
    default_generator,
    get_rng_state,
    get_seed,
    initial_seed,
    manual_seed,
    set_rng_state,
    set_seed,
)  # fmt: skip
from mindspore.common.sparse_tensor import *
from mindspore.common.tensor import Tensor
