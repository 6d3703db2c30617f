"""Tensor's activations and patch operators."""

# mypy: disable-error-code="misc"
from __future__ import annotations

from mindspore import _ops
from mindspore._ops.arguments import DType, first_given
from mindspore._ops.base import Tensor, write


class NeuralMethods:
    __slots__ = ()

    sigmoid, hardshrink, soft_shrink = _ops.sigmoid, _ops.hardshrink, _ops.softshrink
    fold, unfold, col2im = _ops.fold, _ops.unfold, _ops.col2im

    def sigmoid_(self: Tensor) -> Tensor:
        """`sigmoid` in place."""
        return write(self, _ops.sigmoid(self))

    def softmax(self: Tensor, axis: int = -1, dtype: DType = None, *, dim: int | None = None) -> Tensor:
        """See `ops.softmax`."""
        return _ops.softmax(self, first_given(dim, axis), dtype=dtype)
