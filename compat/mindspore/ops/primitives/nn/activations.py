"""Activation operators."""

from mindspore import _dtype as mstype
from mindspore._checks import check_number, check_type
from mindspore._ops.base import Tensor, cast
from mindspore._ops.nn import activations as _ops
from mindspore.ops.primitive import Primitive

__all__ = [
    "ReLU", "ReLUV2", "ReLU6", "PReLU", "Elu", "CeLU", "SeLU", "GeLU", "Gelu", "FastGeLU", "FastGelu", "Sigmoid",
    "SiLU", "Mish", "Softplus", "Softsign", "HSigmoid", "HSwish", "HShrink", "SoftShrink", "Softmax", "LogSoftmax",
    "GLU",
]  # fmt: skip


class ReLU(Primitive):
    """See `relu`."""

    __call__ = staticmethod(_ops.relu)


class ReLU6(Primitive):
    """See `relu6`."""

    __call__ = staticmethod(_ops.relu6)


class PReLU(Primitive):
    """See `prelu`."""

    __call__ = staticmethod(_ops.prelu)


class SeLU(Primitive):
    """See `selu`."""

    __call__ = staticmethod(_ops.selu)


class FastGeLU(Primitive):
    """See `fast_gelu`."""

    __call__ = staticmethod(_ops.fast_gelu)


class Sigmoid(Primitive):
    """See `sigmoid`."""

    __call__ = staticmethod(_ops.sigmoid)


class SiLU(Primitive):
    """See `silu`."""

    __call__ = staticmethod(_ops.silu)


class Mish(Primitive):
    """See `mish`."""

    __call__ = staticmethod(_ops.mish)


class Softplus(Primitive):
    """See `softplus`."""

    __call__ = staticmethod(_ops.softplus)


class Softsign(Primitive):
    """See `softsign`."""

    __call__ = staticmethod(_ops.softsign)


class HSigmoid(Primitive):
    """See `hardsigmoid`."""

    __call__ = staticmethod(_ops.hardsigmoid)


class HSwish(Primitive):
    """See `hardswish`."""

    __call__ = staticmethod(_ops.hardswish)


class ReLUV2(Primitive):
    """1.x's `relu` with a second result: a uint8 mask of the positive elements, with the input's shape."""

    def __call__(self, input_x: Tensor) -> tuple[Tensor, Tensor]:
        return _ops.relu(input_x), cast(input_x > 0, mstype.uint8)


class GeLU(Primitive):
    """`gelu` through tanh."""

    def __call__(self, input: Tensor) -> Tensor:
        return _ops.gelu(input, "tanh")


class Gelu(GeLU):
    """The old name of `GeLU`."""


class FastGelu(FastGeLU):
    """The old name of `FastGeLU`."""


class Elu(Primitive):
    """`elu` with `alpha` fixed."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = check_number("Elu", "alpha", alpha)

    def __call__(self, input_x: Tensor) -> Tensor:
        return _ops.elu(input_x, self.alpha)


class CeLU(Primitive):
    """`celu` with `alpha` fixed."""

    def __init__(self, alpha: float = 1.0) -> None:
        super().__init__()
        self.alpha = check_number("CeLU", "alpha", alpha)

    def __call__(self, x: Tensor) -> Tensor:
        return _ops.celu(x, self.alpha)


class HShrink(Primitive):
    """`hardshrink` with `lambd` fixed."""

    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__()
        self.lambd = lambd

    def __call__(self, input: Tensor) -> Tensor:
        return _ops.hardshrink(input, self.lambd)


class SoftShrink(Primitive):
    """`softshrink` with `lambd` fixed."""

    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__()
        self.lambd = lambd

    def __call__(self, input: Tensor) -> Tensor:
        return _ops.softshrink(input, self.lambd)


class Softmax(Primitive):
    """`softmax` with `axis` fixed."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = check_type("Softmax", "axis", axis, (int, tuple, list))

    def __call__(self, input: Tensor) -> Tensor:
        return _ops.softmax(input, self.axis)


class LogSoftmax(Primitive):
    """`log_softmax` with `axis` fixed."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = check_type("LogSoftmax", "axis", axis, int)

    def __call__(self, logits: Tensor) -> Tensor:
        return _ops.log_softmax(logits, self.axis)


class GLU(Primitive):
    """`glu` with `axis` fixed."""

    def __init__(self, axis: int = -1) -> None:
        super().__init__()
        self.axis = check_type("GLU", "axis", axis, int)

    def __call__(self, x: Tensor) -> Tensor:
        return _ops.glu(x, self.axis)
