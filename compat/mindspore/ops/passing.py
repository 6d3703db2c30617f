"""Operators that pass values on unchanged, and only affect placement or gradients."""

from collections.abc import Callable
from typing import Any

from mindspore._checks import check_tensor
from mindspore._ops.base import Tensor, as_tensor, stop_gradient, write
from mindspore._ops.custom_gradients import call_with_bprop
from mindspore.ops.primitive import Primitive

__all__ = ["move_to", "MoveTo", "stop_gradient_", "Morph"]


def move_to(input: Any, to: str = "CPU", blocking: bool = True) -> Tensor:
    """See `Tensor.move_to`."""
    return as_tensor(input).move_to(to, blocking)


class MoveTo(Primitive):
    """See `move_to`."""

    __call__ = staticmethod(move_to)


def stop_gradient_(input: Tensor) -> Tensor:
    """Cut `input` off from the gradient, in place."""
    return write(check_tensor("stop_gradient_", "input", input), stop_gradient(input))


class Morph(Primitive):
    """A function of Tensors as an operator. Result types come from running it, so the `infer_*` are not called."""

    def __init__(
        self,
        fn: Callable[..., Any],
        infer_shape: Callable[..., Any],
        infer_dtype: Callable[..., Any],
        bprop_fn: Callable[..., Any] | None = None,
    ) -> None:
        super().__init__()
        self.fn, self.bprop_fn = fn, bprop_fn

    def __call__(self, *args: Any) -> Any:
        return self.fn(*args) if self.bprop_fn is None else call_with_bprop(self.fn, self.bprop_fn, args, {})
