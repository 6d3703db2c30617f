"""Recurrent layers and cells."""

import math
from itertools import zip_longest
from typing import Any

from mindspore import _dtype as mstype
from mindspore._api import is_1x
from mindspore._checks import check_bool, check_choice, check_int, check_number, check_type
from mindspore._ops.base import dispatch, next_key
from mindspore.common.initializer import Uniform, initializer
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from msjax.ops import recurrent as kernels

__all__ = ["RNN", "GRU", "LSTM", "RNNCell", "GRUCell", "LSTMCell"]

_GATES = {"lstm": 4, "gru": 3, "tanh": 1, "relu": 1}


class _Recurrent(Cell):
    def __init__(self, cell: str, input_size: int, hidden_size: int, has_bias: bool) -> None:
        super().__init__()
        self._cell = cell
        self.input_size = check_int(self.cls_name, "input_size", input_size, 1)
        self.hidden_size = check_int(self.cls_name, "hidden_size", hidden_size, 1)
        self.has_bias = check_bool(self.cls_name, "has_bias", has_bias)
        self.is_lstm = cell == "lstm"

    def _new(self, name: str, shape: tuple[int, ...], dtype: Any) -> Parameter:
        return Parameter(initializer(Uniform(1 / math.sqrt(self.hidden_size)), shape, dtype), name=name)

    def _as_state(self, hx: Any) -> tuple[Tensor, ...]:
        if self.is_lstm:
            h, c = check_type(self.cls_name, "hx", hx, (tuple, list))
            return h, c
        return (check_type(self.cls_name, "hx", hx, Tensor),)


class _RNNBase(_Recurrent):
    """Stacked layers over `(time, batch, input)`.

    A call takes the input, perhaps a state of shape `(layers * directions, batch, hidden)` and perhaps each sequence's
    length. It returns the last layer's outputs and the final state.
    """

    def __init__(
        self,
        cell: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        has_bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__(cell, input_size, hidden_size, has_bias)
        self.num_layers = check_int(self.cls_name, "num_layers", num_layers, 1)
        self.batch_first = check_bool(self.cls_name, "batch_first", batch_first)
        self.dropout = check_number(self.cls_name, "dropout", dropout, 0, 1, open_high=True)
        self.bidirectional = check_bool(self.cls_name, "bidirectional", bidirectional)
        directions, rows = ("", "_reverse")[: 1 + bidirectional], _GATES[cell] * hidden_size
        widths = {
            f"l{layer}{direction}": hidden_size * len(directions) if layer else input_size
            for layer in range(num_layers)
            for direction in directions
        }
        self._packed = self.is_lstm and is_1x()
        if self._packed:
            size = rows * sum(width + hidden_size + 2 * has_bias for width in widths.values())
            self.weight = self._new("weight", (size, 1, 1), dtype)
            return
        biased = widths if has_bias else {}
        self.w_ih_list = ParameterTuple(self._new(f"weight_ih_{s}", (rows, n), dtype) for s, n in widths.items())
        self.w_hh_list = ParameterTuple(self._new(f"weight_hh_{s}", (rows, hidden_size), dtype) for s in widths)
        self.b_ih_list = ParameterTuple(self._new(f"bias_ih_{s}", (rows,), dtype) for s in biased)
        self.b_hh_list = ParameterTuple(self._new(f"bias_hh_{s}", (rows,), dtype) for s in biased)
        for parameter in (*self.w_ih_list, *self.w_hh_list, *self.b_ih_list, *self.b_hh_list):
            setattr(self, parameter.name, parameter)

    def construct(self, x: Tensor, hx: Any = None, seq_length: Tensor | None = None) -> tuple[Tensor, Any]:
        state = None if hx is None else self._as_state(hx)
        key = next_key() if self.training and self.dropout else None
        rest = (seq_length, key, 1.0 - self.dropout)
        options = {"bidirectional": self.bidirectional, "batch_first": self.batch_first}
        if self._packed:
            sizes = {"hidden": self.hidden_size, "layers": self.num_layers, "has_bias": self.has_bias}
            return dispatch(kernels.packed_lstm, x, state, self.weight, *rest, **sizes, **options)
        weights = list(zip_longest(self.w_ih_list, self.w_hh_list, self.b_ih_list, self.b_hh_list))
        y, final = dispatch(kernels.recurrent, x, state, weights, *rest, cell=self._cell, **options)
        return y, final if self.is_lstm else final[0]


class RNN(_RNNBase):
    """Elman layers, `h' = f(W x + U h + b)`, with `nonlinearity` "tanh" or "relu"."""

    def __init__(self, *args: Any, nonlinearity: str = "tanh", **kwargs: Any) -> None:
        super().__init__(check_choice("RNN", "nonlinearity", nonlinearity, ("tanh", "relu")), *args, **kwargs)


class GRU(_RNNBase):
    """Gated recurrent layers; weights stack the reset, update and new gates."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("gru", *args, **kwargs)


class LSTM(_RNNBase):
    """Long short-term memory layers, whose state is `(h, c)`; weights stack the input, forget, cell and output gates.

    Under `--api 1.x` the only parameter is `weight`, flat and in cuDNN's order.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("lstm", *args, **kwargs)


class RNNCellBase(_Recurrent):
    """One step: from an input of shape `(batch, input)` and a state to the next state."""

    def __init__(self, cell: str, input_size: int, hidden_size: int, has_bias: bool, dtype: Any) -> None:
        super().__init__(cell, input_size, hidden_size, has_bias)
        rows = _GATES[cell] * hidden_size
        self.weight_ih = self._new("weight_ih", (rows, input_size), dtype)
        self.weight_hh = self._new("weight_hh", (rows, hidden_size), dtype)
        self.bias_ih = self._new("bias_ih", (rows,), dtype) if has_bias else None
        self.bias_hh = self._new("bias_hh", (rows,), dtype) if has_bias else None

    def construct(self, x: Tensor, hx: Any) -> Any:
        weights = (self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh)
        state = dispatch(kernels.recurrent_cell, x, self._as_state(hx), weights, cell=self._cell)
        return state if self.is_lstm else state[0]


class RNNCell(RNNCellBase):
    """One step of `RNN`."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        has_bias: bool = True,
        nonlinearity: str = "tanh",
        dtype: Any = mstype.float32,
    ) -> None:
        check_choice("RNNCell", "nonlinearity", nonlinearity, ("tanh", "relu"))
        super().__init__(nonlinearity, input_size, hidden_size, has_bias, dtype)
        self.nonlinearity = nonlinearity


class GRUCell(RNNCellBase):
    """One step of `GRU`."""

    def __init__(self, input_size: int, hidden_size: int, has_bias: bool = True, dtype: Any = mstype.float32) -> None:
        super().__init__("gru", input_size, hidden_size, has_bias, dtype)


class LSTMCell(RNNCellBase):
    """One step of `LSTM`."""

    def __init__(self, input_size: int, hidden_size: int, has_bias: bool = True, dtype: Any = mstype.float32) -> None:
        super().__init__("lstm", input_size, hidden_size, has_bias, dtype)
