"""The default initializers of Dense and the convolutions, which 2.x changed."""

import math
from typing import Any

from mindspore._api import is_1x
from mindspore.common.initializer import HeUniform, Uniform, initializer
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor


def weight_or_default(weight_init: Any) -> Any:
    if weight_init is not None:
        return weight_init
    return "normal" if is_1x() else HeUniform(math.sqrt(5))


def bias_or_default(bias_init: Any, fan_in: int) -> Any:
    if bias_init is not None:
        return bias_init
    return "zeros" if is_1x() else Uniform(1 / math.sqrt(fan_in))


def new_parameter(
    owner: str, name: str, init: Any, shape: tuple[int, ...], dtype: Any, train: bool = True
) -> Parameter:
    """A Parameter from an initializer, its name, a number, or a Tensor of the right shape."""
    if isinstance(init, Tensor) and init.shape != shape:
        raise ValueError(f"For '{owner}', the initial '{name}' must have shape {shape}, but got {init.shape}.")
    return Parameter(initializer(init, shape, dtype), name=name, requires_grad=train)
