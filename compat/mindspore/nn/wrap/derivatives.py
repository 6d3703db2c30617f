"""Cells for products with a Jacobian."""

from collections.abc import Callable
from typing import Any

from mindspore import _ops
from mindspore.nn.cell import Cell


class Jvp(Cell):
    """Called with the inputs of `fn` and then their tangents, it gives the result and its tangent."""

    def __init__(self, fn: Callable[..., Any]) -> None:
        super().__init__()
        self.fn = fn

    def construct(self, *args: Any) -> Any:
        return _ops.jvp(self.fn, args[:-1], args[-1])


class Vjp(Jvp):
    """Called with the inputs of `fn` and then the gradient of its result, it gives the result and theirs."""

    def construct(self, *args: Any) -> Any:
        result, pullback = _ops.vjp(self.fn, *args[:-1])
        gradients = pullback(args[-1])
        return result, gradients[0] if len(gradients) == 1 else gradients
