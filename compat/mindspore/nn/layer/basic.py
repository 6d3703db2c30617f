"""Fully connected layers, dropout, and layers that only change a shape."""

import math
from typing import Any

from mindspore import _dtype as mstype
from mindspore import ops
from mindspore._checks import check_axis, check_bool, check_int, check_number, check_type
from mindspore._ops.base import dispatch, next_key
from mindspore._ops.nn.dropouts import drop_channels
from mindspore.common.initializer import Uniform
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import bias_or_default, new_parameter, weight_or_default
from mindspore.nn.layer.activation import as_activation
from msjax.ops.dense import dense
from msjax.ops.dropout import dropout

__all__ = ["Dense", "BiDense", "Dropout", "Dropout1d", "Dropout2d", "Dropout3d", "Flatten", "Unflatten", "Identity"]


class Dense(Cell):
    """`activation(x @ weight.T + bias)` over the last axis."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        weight_init: Any = None,
        bias_init: Any = None,
        has_bias: bool = True,
        activation: Any = None,
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__()
        self.in_channels = check_int("Dense", "in_channels", in_channels, 1)
        self.out_channels = check_int("Dense", "out_channels", out_channels, 1)
        self.has_bias = check_bool("Dense", "has_bias", has_bias)
        shape = (out_channels, in_channels)
        self.weight = new_parameter("Dense", "weight", weight_or_default(weight_init), shape, dtype)
        self.bias = None
        if has_bias:
            self.bias = new_parameter("Dense", "bias", bias_or_default(bias_init, in_channels), shape[:1], dtype)
        self.activation = as_activation("Dense", activation)
        self.activation_flag = activation is not None
        # Subclasses call these, and parallel scripts shard them.
        self.matmul = ops.MatMul(transpose_b=True)
        self.bias_add = ops.BiasAdd()
        self.reshape = ops.Reshape()
        self.shape_op = ops.Shape()

    def construct(self, x: Tensor) -> Tensor:
        if self.matmul.in_strategy is not None:
            rows = self.matmul(x.reshape(-1, x.shape[-1]), self.weight)
            y = (rows if self.bias is None else self.bias_add(rows, self.bias)).reshape(*x.shape[:-1], -1)
        else:
            y = dispatch(dense, x, self.weight, self.bias if self.has_bias else None)
        return self.activation(y) if self.activation_flag else y

    def extend_repr(self) -> str:
        text = f"input_channels={self.in_channels}, output_channels={self.out_channels}"
        text += ", has_bias=True" if self.has_bias else ""
        return text + (f", activation={self.activation}" if self.activation_flag else "")


class BiDense(Cell):
    """A learned bilinear form of two inputs; see `ops.bidense`."""

    def __init__(
        self,
        in1_channels: int,
        in2_channels: int,
        out_channels: int,
        weight_init: Any = None,
        bias_init: Any = None,
        has_bias: bool = True,
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__()
        self.in1_channels = check_int("BiDense", "in1_channels", in1_channels, 1)
        self.in2_channels = check_int("BiDense", "in2_channels", in2_channels, 1)
        self.out_channels = check_int("BiDense", "out_channels", out_channels, 1)
        self.has_bias = check_bool("BiDense", "has_bias", has_bias)
        shape = (out_channels, in1_channels, in2_channels)
        default = Uniform(1 / math.sqrt(in1_channels))
        self.weight = new_parameter("BiDense", "weight", default if weight_init is None else weight_init, shape, dtype)
        self.bias = None
        if has_bias:
            self.bias = new_parameter("BiDense", "bias", default if bias_init is None else bias_init, shape[:1], dtype)

    def construct(self, input1: Tensor, input2: Tensor) -> Tensor:
        return ops.bidense(input1, input2, self.weight, self.bias)

    def extend_repr(self) -> str:
        text = (
            f"in1_channels={self.in1_channels}, in2_channels={self.in2_channels}, output_channels={self.out_channels}"
        )
        return text + (", has_bias=True" if self.has_bias else "")


class Dropout(Cell):
    """In training, drop each element with probability `p`, or without `p` keep it with probability `keep_prob`.

    The result has the input's dtype, whatever `dtype` is.
    """

    def __init__(self, keep_prob: float = 0.5, p: float | None = None, dtype: Any = mstype.float32) -> None:
        super().__init__()
        if isinstance(p, type(mstype.float32)):  # 1.x had dtype second
            p = None
        if p is None:
            check_number("Dropout", "keep_prob", keep_prob, 0, 1, open_low=True)
        else:
            check_number("Dropout", "p", p, 0, 1, open_high=True)
        self.keep_prob, self.p = keep_prob, p
        self.dropout = ops.Dropout(keep_prob if p is None else 1.0 - p)

    def construct(self, x: Tensor) -> Tensor:
        if not self.training or self.keep_prob == 1 or self.p == 0:
            return x
        return dispatch(dropout, x, next_key(), self.dropout.keep_prob)

    def extend_repr(self) -> str:
        return f"keep_prob={self.keep_prob}" if self.p is None else f"p={self.p}"


class _ChannelDropout(Cell):
    _rank: int

    def __init__(self, p: float = 0.5) -> None:
        super().__init__()
        self.p = check_number(self.cls_name, "p", p, 0, 1)

    def construct(self, x: Tensor) -> Tensor:
        return drop_channels(self._rank, x, self.p, self.training)

    def extend_repr(self) -> str:
        return f"p={self.p}"


class Dropout1d(_ChannelDropout):
    """In training, drop each channel of `(N, C, L)` with probability `p`."""

    _rank = 1


class Dropout2d(_ChannelDropout):
    """In training, drop each channel of `(N, C, H, W)` with probability `p`."""

    _rank = 2


class Dropout3d(_ChannelDropout):
    """In training, drop each channel of `(N, C, D, H, W)` with probability `p`."""

    _rank = 3


class Flatten(Cell):
    """Merge the axes from `start_dim` to `end_dim`."""

    def __init__(self, start_dim: int = 1, end_dim: int = -1) -> None:
        super().__init__()
        self.start_dim = check_int("Flatten", "start_dim", start_dim)
        self.end_dim = check_int("Flatten", "end_dim", end_dim)

    def construct(self, x: Tensor) -> Tensor:
        return ops.flatten(x, start_dim=self.start_dim, end_dim=self.end_dim)


class Unflatten(Cell):
    """Split `axis` into `unflattened_size`."""

    def __init__(self, axis: int, unflattened_size: tuple[int, ...] | list[int]) -> None:
        super().__init__()
        self.axis = check_int("Unflatten", "axis", axis)
        self.unflattened_size = tuple(check_type("Unflatten", "unflattened_size", unflattened_size, (tuple, list)))

    def construct(self, input_x: Tensor) -> Tensor:
        axis, shape = check_axis("Unflatten", self.axis, input_x.ndim), input_x.shape
        return ops.reshape(input_x, shape[:axis] + self.unflattened_size + shape[axis + 1 :])


class Identity(Cell):
    """Return the input. It stands in for any layer, so it takes any arguments."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    def construct(self, input: Any) -> Any:
        return input
