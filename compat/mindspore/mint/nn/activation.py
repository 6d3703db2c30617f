"""Activation layers whose signatures differ from those in `nn`."""

from mindspore import nn
from mindspore.common.tensor import Tensor
from mindspore.mint.nn import functional
from mindspore.nn.cell import Cell

__all__ = ["ReLU6", "SiLU", "ELU", "GELU", "GLU", "Hardtanh", "Threshold", "Softmax"]


class _InPlace(Cell):
    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        self.inplace = inplace


class ReLU6(_InPlace):
    """See `functional.relu6`."""

    def construct(self, input: Tensor) -> Tensor:
        return functional.relu6(input, self.inplace)


class SiLU(_InPlace):
    """See `functional.silu`."""

    def construct(self, x: Tensor) -> Tensor:
        return functional.silu(x, self.inplace)


class ELU(_InPlace):
    """See `functional.elu`."""

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        super().__init__(inplace)
        self.alpha = alpha

    def construct(self, input: Tensor) -> Tensor:
        return functional.elu(input, self.alpha, self.inplace)


class Hardtanh(_InPlace):
    """See `functional.hardtanh`."""

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> None:
        super().__init__(inplace)
        self.min_val, self.max_val = min_val, max_val

    def construct(self, input: Tensor) -> Tensor:
        return functional.hardtanh(input, self.min_val, self.max_val, self.inplace)


class Threshold(_InPlace):
    """See `functional.threshold`."""

    def __init__(self, threshold: float, value: float, inplace: bool = False) -> None:
        super().__init__(inplace)
        self.threshold, self.value = threshold, value

    def construct(self, input: Tensor) -> Tensor:
        return functional.threshold(input, self.threshold, self.value, self.inplace)


class GELU(Cell):
    """See `functional.gelu`; exact by default."""

    def __init__(self, approximate: str = "none") -> None:
        super().__init__()
        self.approximate = approximate

    def construct(self, input: Tensor) -> Tensor:
        return functional.gelu(input, self.approximate)


class GLU(nn.GLU):
    """See `functional.glu`."""

    def __init__(self, dim: int = -1) -> None:
        super().__init__(dim)
        self.dim = dim


class Softmax(Cell):
    """See `functional.softmax`."""

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim

    def construct(self, input: Tensor) -> Tensor:
        return functional.softmax(input, self.dim)
