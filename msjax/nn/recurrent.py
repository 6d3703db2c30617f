"""Recurrent layers."""

from typing import Any

import jax.numpy as jnp
from flax import nnx
from jax import Array
from jax.typing import ArrayLike, DTypeLike

from msjax.nn._base import Dropping, floating, new_param, value_as
from msjax.ops.recurrent import recurrent

_PARTS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


class _Recurrent(Dropping):
    """Stacked layers over `(time, batch, input)`, with parameters such as `weight_ih_l0` and `bias_hh_l1_reverse`."""

    _cell: str
    _gates: int

    def __init__(
        self, input_size: int, hidden_size: int, num_layers: int = 1, has_bias: bool = True, batch_first: bool = False,
        dropout: float = 0.0, bidirectional: bool = False, *, dtype: DTypeLike = jnp.float32, rngs: nnx.Rngs,
    ) -> None:  # fmt: skip
        super().__init__(dropout, rngs)
        self.batch_first, self.bidirectional = batch_first, bidirectional
        directions, rows = ("", "_reverse")[: 1 + bidirectional], self._gates * hidden_size
        self._suffixes = tuple(f"_l{layer}{direction}" for layer in range(num_layers) for direction in directions)
        for index, suffix in enumerate(self._suffixes):
            width = input_size if index < len(directions) else hidden_size * len(directions)
            shapes = [(rows, width), (rows, hidden_size), *[(rows,)] * (2 * has_bias)]
            for part, shape in zip(_PARTS, shapes):
                setattr(self, part + suffix, new_param(None, shape, hidden_size, dtype, rngs))

    def __call__(self, x: ArrayLike, hx: Any = None, seq_length: Array | None = None) -> tuple[Array, Any]:
        """The last layer's outputs, and the final state: like `hx`, of shape `(layers * directions, batch, hidden)`.

        Past its `seq_length`, a sequence gives zeros and keeps its state.
        """
        x, is_lstm = floating(self, x), self._cell == "lstm"
        state = None if hx is None else tuple(map(jnp.asarray, hx if is_lstm else [hx]))
        weights: Any = [[value_as(getattr(self, part + end, None), x) for part in _PARTS] for end in self._suffixes]
        y, final = recurrent(
            x, state, weights, seq_length, self._dropout_key(), 1 - self.dropout,
            cell=self._cell, bidirectional=self.bidirectional, batch_first=self.batch_first,
        )  # fmt: skip
        return y, final if is_lstm else final[0]


class RNN(_Recurrent):
    """Elman layers, `h' = f(W x + U h + b)`, with `nonlinearity` "tanh" or "relu"."""

    _gates = 1

    def __init__(self, *args: Any, nonlinearity: str = "tanh", **kwargs: Any) -> None:
        if nonlinearity not in ("tanh", "relu"):
            raise ValueError(f"'nonlinearity' must be 'tanh' or 'relu', but got {nonlinearity!r}.")
        super().__init__(*args, **kwargs)
        self._cell = nonlinearity


class GRU(_Recurrent):
    """Gated recurrent layers; weights stack the reset, update and new gates."""

    _cell, _gates = "gru", 3


class LSTM(_Recurrent):
    """Long short-term memory, whose state is `(h, c)`; weights stack the input, forget, cell and output gates."""

    _cell, _gates = "lstm", 4
