"""Mixed precision: the levels, loss-scale managers, and scalers for hand-written steps."""

import abc
from typing import Any

from mindspore import _dtype as mstype
from mindspore._checks import check_int, check_number
from mindspore._ops.base import dispatch, write_all
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.train.amp import (
    auto_mixed_precision,
    build_train_network,
    custom_mixed_precision,
    get_black_list,
    get_white_list,
)  # fmt: skip
from mindspore.train.loss_scale_manager import DynamicLossScaleManager, FixedLossScaleManager, LossScaleManager
from msjax.amp import loss_scale as kernels

__all__ = [
    "all_finite", "LossScaler", "StaticLossScaler", "DynamicLossScaler", "auto_mixed_precision", "build_train_network",
    "custom_mixed_precision", "get_black_list", "get_white_list", "DynamicLossScaleManager", "FixedLossScaleManager",
    "LossScaleManager",
]  # fmt: skip


def all_finite(inputs: Any) -> Tensor:
    """Whether no tensor among `inputs` holds an infinity or a NaN."""
    return dispatch(kernels.all_finite, inputs)


class LossScaler(abc.ABC):
    """Scales a loss, unscales its gradients, and adjusts the scale by whether they were finite."""

    @abc.abstractmethod
    def scale(self, inputs: Any) -> Any: ...

    @abc.abstractmethod
    def unscale(self, inputs: Any) -> Any: ...

    @abc.abstractmethod
    def adjust(self, grads_finite: Any) -> Any: ...


class _HeldScale(LossScaler):
    def __init__(self, scale_value: float) -> None:
        value = Tensor(check_number(type(self).__name__, "scale_value", scale_value, 1), mstype.float32)
        self.scale_value = Parameter(value, name="scale_value")

    def scale(self, inputs: Any) -> Any:
        """A tensor, or a tuple of them, times the scale."""
        return dispatch(kernels.scale, inputs, self.scale_value)

    def unscale(self, inputs: Any) -> Any:
        """A tensor, or a tuple of them, over the scale."""
        return dispatch(kernels.unscale, inputs, self.scale_value)


class StaticLossScaler(_HeldScale):
    """One scale throughout."""

    def adjust(self, grads_finite: Any) -> bool:
        return False


class DynamicLossScaler(_HeldScale):
    """Divides the scale by `scale_factor` on overflow, and multiplies it after `scale_window` clean steps."""

    def __init__(self, scale_value: float, scale_factor: int, scale_window: int) -> None:
        super().__init__(scale_value)
        self.scale_factor = check_int("DynamicLossScaler", "scale_factor", scale_factor, 1)
        self.scale_window = check_int("DynamicLossScaler", "scale_window", scale_window, 1)
        self.counter = Parameter(Tensor(0, mstype.int32), name="counter")

    def adjust(self, grads_finite: Any) -> bool:
        state = self.scale_value, self.counter
        write_all(state, dispatch(kernels.next_scale, *state, grads_finite, self.scale_factor, self.scale_window))
        return True
