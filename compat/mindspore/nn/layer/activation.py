"""Activation layers."""

from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore import ops
from mindspore._checks import check_bool, check_int, check_number, check_type
from mindspore._ops.base import dispatch
from mindspore._ops.nn.arguments import check_rank
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from msjax.ops import activations as kernels

__all__ = [
    "ReLU", "ReLU6", "LeakyReLU", "PReLU", "RReLU", "ELU", "CELU", "SeLU", "GELU", "FastGelu", "Sigmoid", "LogSigmoid",
    "SiLU", "Mish", "Tanh", "Tanhshrink", "Softsign", "Hardtanh", "HSigmoid", "HSwish", "HShrink", "SoftShrink",
    "Threshold", "Softmax", "Softmax2d", "Softmin", "LogSoftmax", "GLU", "get_activation",
]  # fmt: skip


class ReLU(Cell):
    """See `ops.relu`."""

    def construct(self, input: Tensor) -> Tensor:
        return ops.relu(input)


class ReLU6(Cell):
    """See `ops.relu6`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.relu6(x)


class SeLU(Cell):
    """See `ops.selu`."""

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.selu(input_x)


class FastGelu(Cell):
    """See `ops.fast_gelu`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.fast_gelu(x)


class Sigmoid(Cell):
    """See `ops.sigmoid`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.sigmoid(x)


class LogSigmoid(Cell):
    """See `ops.logsigmoid`."""

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.logsigmoid(input_x)


class SiLU(Cell):
    """See `ops.silu`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.silu(x)


class Mish(Cell):
    """See `ops.mish`."""

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.mish(input_x)


class Tanh(Cell):
    """See `ops.tanh`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.tanh(x)


class Tanhshrink(Cell):
    """See `ops.tanhshrink`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.tanhshrink(x)


class Softsign(Cell):
    """See `ops.softsign`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.softsign(x)


class HSigmoid(Cell):
    """See `ops.hardsigmoid`."""

    def construct(self, input: Tensor) -> Tensor:
        return ops.hardsigmoid(input)


class HSwish(Cell):
    """See `ops.hardswish`."""

    def construct(self, input: Tensor) -> Tensor:
        return ops.hardswish(input)


class ELU(Cell):
    """See `ops.elu`."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = check_number("ELU", "alpha", alpha)

    def construct(self, x: Tensor) -> Tensor:
        return ops.elu(x, self.alpha)


class CELU(Cell):
    """See `ops.celu`."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = check_number("CELU", "alpha", alpha)

    def construct(self, x: Tensor) -> Tensor:
        return ops.celu(x, self.alpha)


class HShrink(Cell):
    """See `ops.hardshrink`."""

    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__()
        self.lambd = check_number("HShrink", "lambd", lambd)

    def construct(self, input: Tensor) -> Tensor:
        return ops.hardshrink(input, self.lambd)


class SoftShrink(Cell):
    """See `ops.softshrink`."""

    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__()
        self.lambd = check_number("SoftShrink", "lambd", lambd)

    def construct(self, input: Tensor) -> Tensor:
        return ops.softshrink(input, self.lambd)


class Softmax(Cell):
    """See `ops.softmax`."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = check_type("Softmax", "axis", axis, (int, tuple))

    def construct(self, input: Tensor) -> Tensor:
        return ops.softmax(input, self.axis)


class Softmin(Cell):
    """See `ops.softmin`."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = check_type("Softmin", "axis", axis, (int, tuple))

    def construct(self, x: Tensor) -> Tensor:
        return ops.softmin(x, self.axis)


class LogSoftmax(Cell):
    """See `ops.log_softmax`."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = check_type("LogSoftmax", "axis", axis, int)

    def construct(self, x: Tensor) -> Tensor:
        return ops.log_softmax(x, self.axis)


class GLU(Cell):
    """See `ops.glu`."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = check_type("GLU", "axis", axis, int)

    def construct(self, x: Tensor) -> Tensor:
        return ops.glu(x, self.axis)


class Softmax2d(Cell):
    """Softmax over the channels of an image."""

    def construct(self, x: Tensor) -> Tensor:
        check_rank("Softmax2d", x.shape, 3, 4)
        return ops.softmax(x, -3)


class LeakyReLU(Cell):
    """See `ops.leaky_relu`."""

    def __init__(self, alpha: float = 0.2) -> None:
        super().__init__()
        self.alpha = check_number("LeakyReLU", "alpha", alpha)

    def construct(self, x: Tensor) -> Tensor:
        return dispatch(kernels.leaky_relu, x, slope=self.alpha)


class PReLU(Cell):
    """A leaky ReLU that learns its slope, one per channel, starting from `w`."""

    def __init__(self, channel: int = 1, w: float | list[float] | Tensor = 0.25) -> None:
        super().__init__()
        check_int("PReLU", "channel", channel, 1)
        check_type("PReLU", "w", w, (float, np.floating, list, Tensor))
        if not isinstance(w, Tensor):
            w = Tensor(w if isinstance(w, list) else [float(w)] * channel, mstype.float32)
        if w.shape != (channel,):
            raise ValueError(f"For 'PReLU', 'w' must have shape ({channel},), but got {w.shape}.")
        self.w = Parameter(w, name="a")

    def construct(self, x: Tensor) -> Tensor:
        return ops.prelu(x, self.w)


class RReLU(Cell):
    """See `ops.rrelu`; the slopes are random in inference too."""

    def __init__(self, lower: float = 1 / 8, upper: float = 1 / 3) -> None:
        super().__init__()
        self.lower = check_number("RReLU", "lower", lower)
        self.upper = check_number("RReLU", "upper", upper, lower)

    def construct(self, x: Tensor) -> Tensor:
        return ops.rrelu(x, self.lower, self.upper)


class GELU(Cell):
    """`ops.gelu`, by default through tanh."""

    def __init__(self, approximate: bool = True) -> None:
        super().__init__()
        self.approximate = "tanh" if check_bool("GELU", "approximate", approximate) else "none"

    def construct(self, x: Tensor) -> Tensor:
        return ops.gelu(x, self.approximate)


class Hardtanh(Cell):
    """See `ops.hardtanh`."""

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0) -> None:
        super().__init__()
        self.min_val = check_number("Hardtanh", "min_val", min_val)
        self.max_val = check_number("Hardtanh", "max_val", max_val, min_val)

    def construct(self, x: Tensor) -> Tensor:
        return ops.hardtanh(x, self.min_val, self.max_val)


class Threshold(Cell):
    """See `ops.threshold`."""

    def __init__(self, threshold: float, value: float) -> None:
        super().__init__()
        self.threshold = check_number("Threshold", "threshold", threshold)
        self.value = check_number("Threshold", "value", value)

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.threshold(input_x, self.threshold, self.value)


_activation: dict[str, type[Cell]] = {
    "softmin": Softmin, "softmax": Softmax, "softmax2d": Softmax2d, "logsoftmax": LogSoftmax, "relu": ReLU,
    "relu6": ReLU6, "rrelu": RReLU, "silu": SiLU, "tanh": Tanh, "tanhshrink": Tanhshrink, "hardtanh": Hardtanh,
    "gelu": GELU, "fast_gelu": FastGelu, "elu": ELU, "sigmoid": Sigmoid, "softsign": Softsign, "prelu": PReLU,
    "leakyrelu": LeakyReLU, "hswish": HSwish, "hsigmoid": HSigmoid, "logsigmoid": LogSigmoid, "softshrink": SoftShrink,
    "hshrink": HShrink, "mish": Mish,
}  # fmt: skip


def get_activation(name: str | None, prim_name: str | None = None) -> Cell | None:
    """A new activation layer for a lower-case name such as "relu"; `prim_name` is the caller's, for the error."""
    if name is None:
        return None
    if name not in _activation:
        owner = prim_name or "get_activation"
        raise KeyError(f"For '{owner}', the activation must be one of {list(_activation)}, but got {name!r}.")
    return _activation[name]()


def as_activation(owner: str, activation: Any) -> Any:
    """The layer that a name stands for, or the given Cell, Primitive or None."""
    if isinstance(activation, str):
        return get_activation(activation, owner)
    return activation if activation is None else check_type(owner, "activation", activation, (Cell, ops.Primitive))
