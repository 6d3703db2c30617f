"""Tensor's methods that change it. Each is the method without the underscore, in place, and returns the tensor."""

# mypy: disable-error-code="misc"
from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore import _ops
from mindspore._ops.arguments import Operand, first_given
from mindspore._ops.array import diagonals, gathering, scattering
from mindspore._ops.base import Tensor, write
from mindspore._ops.math import arithmetic
from mindspore.common.tensor_methods.indexed import added_slices


class InPlaceMethods:
    __slots__ = ()

    clamp_, erfinv_ = _ops.clamp_, _ops.erfinv_

    def add_(self: Tensor, other: Operand, *, alpha: Operand = 1) -> Tensor:
        return write(self, arithmetic.add_scaled(self, other, alpha=alpha))

    def sub_(self: Tensor, other: Operand, *, alpha: Operand = 1) -> Tensor:
        return write(self, _ops.subtract(self, other, alpha=alpha))

    def mul_(self: Tensor, other: Operand) -> Tensor:
        return write(self, _ops.mul(self, other))

    def div_(self: Tensor, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
        return write(self, _ops.div(self, other, rounding_mode=rounding_mode))

    def floor_divide_(self: Tensor, other: Operand) -> Tensor:
        return write(self, _ops.floor_divide(self, other))

    def remainder_(self: Tensor, other: Operand) -> Tensor:
        return write(self, _ops.remainder(self, other))

    def addmm_(self: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Operand = 1, alpha: Operand = 1) -> Tensor:
        return write(self, _ops.addmm(self, mat1, mat2, beta=beta, alpha=alpha))

    def exp_(self: Tensor) -> Tensor:
        return write(self, _ops.exp(self))

    def log_(self: Tensor) -> Tensor:
        return write(self, _ops.log(self))

    def tanh_(self: Tensor) -> Tensor:
        return write(self, _ops.tanh(self))

    def floor_(self: Tensor) -> Tensor:
        return write(self, _ops.floor(self))

    def sign_(self: Tensor) -> Tensor:
        return write(self, _ops.sign(self))

    def zero_(self: Tensor) -> Tensor:
        return write(self, _ops.zeros_like(self))

    def fill_(self: Tensor, value: Operand) -> Tensor:
        return write(self, _ops.full_like(self, value))

    def fill_diagonal_(self: Tensor, fill_value: Operand, wrap: bool = False) -> Tensor:
        return write(self, diagonals.fill_diagonal(self, fill_value, wrap))

    def masked_fill_(self: Tensor, mask: Tensor, value: Operand) -> Tensor:
        return write(self, _ops.masked_fill(self, mask, value))

    def masked_scatter_(self: Tensor, mask: Tensor, source: Tensor) -> Tensor:
        return write(self, gathering.masked_scatter(self, mask, source))

    def index_add_(self: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Operand = 1) -> Tensor:
        return write(self, added_slices(self, dim, index, source, alpha=alpha))

    def index_fill_(self: Tensor, dim: int, index: Tensor, value: Operand) -> Tensor:
        return write(self, _ops.index_fill(self, dim, index, value))

    def index_copy_(self: Tensor, dim: int, index: Tensor, tensor: Tensor) -> Tensor:
        """Replace the slices at `index` along `dim`."""
        return write(self, scattering.merge_slices("update", self, index, tensor, dim))

    def index_put_(self: Tensor, indices: Sequence[Tensor], values: Tensor, accumulate: bool = False) -> Tensor:
        return write(self, scattering.index_put(self, indices, values, accumulate))

    def put_(self: Tensor, index: Tensor, source: Tensor, accumulate: bool = False) -> Tensor:
        """Write or add `source` at positions in the flattened tensor."""
        flat = scattering.index_put(_ops.ravel(self), [_ops.ravel(index)], _ops.ravel(source), accumulate)
        return write(self, _ops.view_as(flat, self))

    def scatter_(
        self: Tensor, dim: int, index: Tensor, src: Any = None, *, value: Any = None, reduce: str = "none"
    ) -> Tensor:
        return write(self, _ops.tensor_scatter_elements(self, index, first_given(src, value), dim, reduce))

    def scatter_add_(self: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
        return write(self, scattering.merge_elements("add", self, dim, index, src))
