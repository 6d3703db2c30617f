"""Turning dropout off, since no two implementations draw the same masks."""

from __future__ import annotations

import functools
from typing import Any

import mindspore
from mindspore import nn, ops

_LAYERS = ("Dropout", "Dropout1d", "Dropout2d", "Dropout3d", "DropoutExt")
_FUNCTIONS = ("dropout", "dropout1d", "dropout2d", "dropout3d")
_PRIMITIVES = ("Dropout", "Dropout2D", "Dropout3D")
_WITH_A_RATE = ("MultiheadAttention", "RNN", "LSTM", "GRU")


def remove_dropout() -> None:
    """Make every dropout layer, function and operator the identity, for the rest of the process."""
    mint_nn = getattr(getattr(mindspore, "mint", None), "nn", None)
    for layer in _existing((nn, mint_nn), _LAYERS):
        layer.construct = lambda self, input: input
    for module in (ops, ops.functional, getattr(mint_nn, "functional", None)):  # type: ignore[attr-defined]
        for name in _FUNCTIONS:
            if hasattr(module, name):
                setattr(module, name, _unchanged)
    for primitive in _existing((ops,), _PRIMITIVES):
        primitive.__call__ = lambda self, x: (x, ops.ones_like(x))
    for layer in _existing((nn,), _WITH_A_RATE):
        layer.__init__ = _with_rate_zero(layer.__init__)


def _existing(modules: Any, names: Any) -> list[Any]:
    return [getattr(module, name) for module in modules for name in names if hasattr(module, name)]


def _unchanged(input: Any, *args: Any, **kwargs: Any) -> Any:
    return input


def _with_rate_zero(initialize: Any) -> Any:
    @functools.wraps(initialize)
    def initialize_without_dropout(self: Any, *args: Any, **kwargs: Any) -> None:
        initialize(self, *args, **kwargs)
        self.dropout = 0.0

    return initialize_without_dropout
