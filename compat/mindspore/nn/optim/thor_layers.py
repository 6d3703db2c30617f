"""Layers that keep their input and output gradient for THOR, and converting a network to them."""

import functools
import math
from typing import Any

import numpy as np

from mindspore._engine import alias, custom_gradient, intercept, local
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer import Conv2d, Dense, Embedding, EmbeddingLookup
from msjax.ops import conv, dense, embedding, products
from msjax.optim.second_order.curvature import MindSporeGpu, Window

__all__ = ["DenseThor", "Conv2dThor", "EmbeddingThor", "EmbeddingLookupThor"]

_KINDS = {
    dense.dense: "dense", products.matmul: "dense", conv.conv: "conv", embedding.embedding: "embedding",
    embedding.embedding_or_zeros: "embedding",
}  # fmt: skip


def _weight_of(layer: Any) -> Parameter:
    return layer.embedding_table if isinstance(layer, (Embedding, EmbeddingLookup)) else layer.weight


class Seen:
    """What a layer's operator got in the latest backward pass."""

    pair: tuple[Tensor, Tensor] | None = None
    window: Window | None = None


class Tapped(Cell):
    """Watches, at the dispatch point, the operator that applies the layer's weight."""

    kind = "dense"
    factor_names: tuple[str, ...] = ("matrix_a", "matrix_g")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._add_factors()

    @property
    def tapped_weight(self) -> Parameter:
        return _weight_of(self)

    def _add_factors(self) -> None:
        self.seen = Seen()
        weight, table = self.tapped_weight, self.kind == "embedding"
        first, rest = weight.shape[0], math.prod(weight.shape[1:])
        shapes = MindSporeGpu().block_shapes(*((first, rest) if table else (rest, first)), table)
        prefix = "".join(weight.name.rpartition(".")[:2])
        for name, shape in zip(self.factor_names, (*shapes, (), ())):
            setattr(self, name, Parameter(Tensor(np.zeros(shape, np.float32)), name=prefix + name, requires_grad=False))

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        if not local.state.tapes:
            return super().construct(*args, **kwargs)
        with intercept(self._tap):
            return super().construct(*args, **kwargs)

    def _tap(self, proceed: Any, kernel: Any, operands: tuple[Any, ...], options: dict[str, Any]) -> Any:
        output = proceed(kernel, *operands, **options)
        if _KINDS.get(kernel) != self.kind:
            return output
        inputs, weight = operands[1::-1] if self.kind == "embedding" else operands[:2]
        if weight.shape != self.tapped_weight.shape or (kernel is products.matmul and not options.get("transpose_b")):
            return output
        kept, seen = alias(inputs, detach=True), self.seen
        if self.kind == "conv":
            last = options.get("channels_last", False)
            size = weight.shape[1:-1] if last else weight.shape[2:]
            seen.window = Window(
                size, options["stride"], "SAME", options["dilation"], options.get("groups", 1), not last
            )

        def keep(gradients: list[Tensor]) -> list[Tensor]:
            seen.pair = kept, gradients[0]
            return gradients

        return custom_gradient([output], [output], keep)[0]


class _TappedConv(Tapped):
    kind = "conv"
    factor_names = ("matrix_a_cov", "matrix_g_cov", "a_normalizer", "g_normalizer")


class _TappedTable(Tapped):
    kind = "embedding"
    factor_names = ("matrix_a_cov", "matrix_g_cov")


class DenseThor(Tapped, Dense):
    """`Dense` with THOR's factors, and version 1's initializers."""

    def __init__(
        self, in_channels: int, out_channels: int, weight_init: Any = "normal", bias_init: Any = "zeros",
        has_bias: bool = True, activation: Any = None,
    ) -> None:  # fmt: skip
        super().__init__(in_channels, out_channels, weight_init, bias_init, has_bias, activation)


class Conv2dThor(_TappedConv, Conv2d):
    """`Conv2d` with THOR's factors, and version 1's initializers."""

    def __init__(
        self, in_channels: int, out_channels: int, kernel_size: Any, stride: Any = 1, pad_mode: str = "same",
        padding: Any = 0, dilation: Any = 1, group: int = 1, has_bias: bool = False, weight_init: Any = "normal",
        bias_init: Any = "zeros",
    ) -> None:  # fmt: skip
        super().__init__(in_channels, out_channels, kernel_size, stride, pad_mode, padding, dilation, group, has_bias,
                         weight_init, bias_init)  # fmt: skip


class EmbeddingThor(_TappedTable, Embedding):
    """`Embedding` with THOR's factors."""


class EmbeddingLookupThor(_TappedTable, EmbeddingLookup):
    """`EmbeddingLookup` with THOR's factors."""


_TAPPED = {Dense: DenseThor, Conv2d: Conv2dThor, Embedding: EmbeddingThor, EmbeddingLookup: EmbeddingLookupThor}


@functools.cache
def _tapped_class(kind: Any) -> type:
    if kind in _TAPPED:
        return _TAPPED[kind]
    mixin = next(tapped.__bases__[0] for plain, tapped in _TAPPED.items() if issubclass(kind, plain))
    return type(f"{kind.__name__}Thor", (mixin, kind), {})


class ConvertNetUtils:
    """Converts networks for THOR."""

    def convert_to_thor_net(self, net: Cell) -> None:
        """Make the trainable Dense, Conv2d and embedding layers their THOR kinds; they keep their parameters."""
        for path, cell in net.cells_and_names():
            kind: Any = type(cell)
            if not issubclass(kind, tuple(_TAPPED)) or issubclass(kind, Tapped):
                continue
            table = issubclass(kind, (Embedding, EmbeddingLookup))
            # MindSpore's recipes for Wide & Deep and Faster R-CNN count on these two staying first-order.
            spared = not table and ("wide" in path or "rpn_with_loss.rpn_convs_list." in path)
            if _weight_of(cell).requires_grad and not spared:
                object.__setattr__(cell, "__class__", _tapped_class(kind))
                cell._add_factors()
