"""Attention and Transformer layers.

Sequences have shape `(length, batch, width)`, or `(batch, length, width)` with `batch_first`. In a boolean mask true
hides a position; a floating-point mask is added to the scores.
"""

import copy
import math
from collections.abc import Callable
from typing import Any

from mindspore import _dtype as mstype
from mindspore import ops
from mindspore._checks import check_choice, check_int, check_number
from mindspore._ops.base import dispatch, next_key
from mindspore.common.initializer import HeUniform, Uniform, XavierNormal, XavierUniform, initializer
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.containers import CellList
from mindspore.nn.layer._weights import new_parameter
from mindspore.nn.layer.basic import Dense, Dropout
from mindspore.nn.layer.normalization import LayerNorm
from msjax.ops.attention import multi_head_attention

__all__ = [
    "MultiheadAttention", "TransformerEncoderLayer", "TransformerDecoderLayer",
    "TransformerEncoder", "TransformerDecoder", "Transformer",
]  # fmt: skip

Mask = Tensor | None


def _dense(inputs: int, outputs: int, dtype: Any, has_bias: bool = True) -> Dense:
    return Dense(inputs, outputs, HeUniform(math.sqrt(5)), Uniform(1 / math.sqrt(inputs)), has_bias, dtype=dtype)


class MultiheadAttention(Cell):
    """Scaled dot-product attention in `num_heads` heads; returns `(output, weights)`, or `(output,)` on request."""

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        has_bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.embed_dim = check_int(name, "embed_dim", embed_dim, 1)
        self.num_heads = check_int(name, "num_heads", num_heads, 1)
        if embed_dim % num_heads:
            raise ValueError(f"For '{name}', 'num_heads' must divide 'embed_dim' {embed_dim}, but got {num_heads}.")
        self.head_dim, self.kdim, self.vdim = embed_dim // num_heads, kdim or embed_dim, vdim or embed_dim
        self.dropout = check_number(name, "dropout", dropout, 0, 1)
        self.add_zero_attn, self.batch_first, self.dtype = add_zero_attn, batch_first, dtype or mstype.float32

        def new(present: bool, parameter: str, init: Any, *shape: int) -> Any:
            return new_parameter(name, parameter, init, shape, self.dtype) if present else None

        stacked = self.kdim == self.vdim == embed_dim
        self.q_proj_weight = new(not stacked, "q_proj_weight", XavierUniform(), embed_dim, embed_dim)
        self.k_proj_weight = new(not stacked, "k_proj_weight", XavierUniform(), embed_dim, self.kdim)
        self.v_proj_weight = new(not stacked, "v_proj_weight", XavierUniform(), embed_dim, self.vdim)
        self.in_proj_weight = new(stacked, "in_proj_weight", XavierUniform(), 3 * embed_dim, embed_dim)
        self.in_proj_bias = new(has_bias, "in_proj_bias", "zeros", 3 * embed_dim)
        self.out_proj = _dense(embed_dim, embed_dim, self.dtype, has_bias)
        self.bias_k = new(add_bias_kv, "bias_k", XavierNormal(), 1, 1, embed_dim)
        self.bias_v = new(add_bias_kv, "bias_v", XavierNormal(), 1, 1, embed_dim)

    def construct(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Mask = None,
        need_weights: bool = True,
        attn_mask: Mask = None,
        average_attn_weights: bool = True,
    ) -> tuple[Tensor, ...]:
        weight = self.in_proj_weight
        heads, weights = dispatch(
            multi_head_attention,
            (query, key, value),
            (self.q_proj_weight, self.k_proj_weight, self.v_proj_weight) if weight is None else weight,
            self.in_proj_bias,
            None if self.bias_k is None else (self.bias_k, self.bias_v),
            attn_mask,
            key_padding_mask,
            next_key() if self.training and self.dropout else None,
            1.0 - self.dropout,
            heads=self.num_heads,
            batch_first=self.batch_first,
            append_zeros=self.add_zero_attn,
            weights_wanted=None if not need_weights else "mean" if average_attn_weights else "all",
        )
        return (self.out_proj(heads), weights) if need_weights else (self.out_proj(heads),)


class _TransformerLayer(Cell):
    """Residual blocks of attention, then a feed-forward one; each is normalized after, or with `norm_first` before."""

    _decodes: bool

    def __init__(
        self,
        d_model: int,
        nhead: int,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | Callable[[Tensor], Tensor] = "relu",
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__()
        self._arguments = (
            d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps, batch_first, norm_first, dtype
        )  # fmt: skip
        self.d_model, self.nhead, self.dim_feedforward = d_model, nhead, dim_feedforward
        self.batch_first, self.norm_first, self.dtype = batch_first, norm_first, dtype
        self.self_attn = MultiheadAttention(d_model, nhead, dropout, batch_first=batch_first, dtype=dtype)
        if self._decodes:
            self.multihead_attn = MultiheadAttention(d_model, nhead, dropout, batch_first=batch_first, dtype=dtype)
        self.dense1 = _dense(d_model, dim_feedforward, dtype)
        self.dropout = Dropout(p=dropout)
        self.dense2 = _dense(dim_feedforward, d_model, dtype)
        self.norm1, self.norm2 = (LayerNorm((d_model,), epsilon=layer_norm_eps, dtype=dtype) for _ in range(2))
        if self._decodes:
            self.norm3 = LayerNorm((d_model,), epsilon=layer_norm_eps, dtype=dtype)
        self.dropout1, self.dropout2 = Dropout(p=dropout), Dropout(p=dropout)
        if self._decodes:
            self.dropout3 = Dropout(p=dropout)
        if not callable(activation):
            check_choice(self.cls_name, "activation", activation, ("relu", "gelu"))
            activation = ops.relu if activation == "relu" else ops.gelu
        self.activation = activation

    def _residual(self, x: Tensor, block: Callable[[Tensor], Tensor], norm: Cell, dropout: Cell) -> Tensor:
        return x + dropout(block(norm(x))) if self.norm_first else norm(x + dropout(block(x)))

    def _feed_forward(self, x: Tensor) -> Tensor:
        return self.dense2(self.dropout(self.activation(self.dense1(x))))

    def _attend_to_self(self, x: Tensor, mask: Mask, padding_mask: Mask) -> Tensor:
        return self._residual(
            x, lambda y: self.self_attn(y, y, y, padding_mask, False, mask)[0], self.norm1, self.dropout1
        )


class TransformerEncoderLayer(_TransformerLayer):
    """Self-attention, then a feed-forward block."""

    _decodes = False

    def construct(self, src: Tensor, src_mask: Mask = None, src_key_padding_mask: Mask = None) -> Tensor:
        x = self._attend_to_self(src, src_mask, src_key_padding_mask)
        return self._residual(x, self._feed_forward, self.norm2, self.dropout2)


class TransformerDecoderLayer(_TransformerLayer):
    """Self-attention, attention to the encoder's `memory`, then a feed-forward block."""

    _decodes = True

    def construct(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
    ) -> Tensor:
        def attend_to_memory(y: Tensor) -> Tensor:
            return self.multihead_attn(y, memory, memory, memory_key_padding_mask, False, memory_mask)[0]

        x = self._attend_to_self(tgt, tgt_mask, tgt_key_padding_mask)
        x = self._residual(x, attend_to_memory, self.norm2, self.dropout2)
        return self._residual(x, self._feed_forward, self.norm3, self.dropout3)


def _stack(kind: type[_TransformerLayer], like: _TransformerLayer, count: int) -> CellList:
    """As in MindSpore, `like` gives only the configuration: the layers are copies of one that is newly initialized."""
    layer = kind(*like._arguments)
    return CellList([copy.deepcopy(layer) for _ in range(count)])


class TransformerEncoder(Cell):
    """`num_layers` layers configured like `encoder_layer`, then `norm`."""

    def __init__(self, encoder_layer: TransformerEncoderLayer, num_layers: int, norm: Cell | None = None) -> None:
        super().__init__()
        self.layers = _stack(TransformerEncoderLayer, encoder_layer, num_layers)
        self.num_layers, self.norm = num_layers, norm

    def construct(self, src: Tensor, src_mask: Mask = None, src_key_padding_mask: Mask = None) -> Tensor:
        for layer in self.layers:
            src = layer(src, src_mask, src_key_padding_mask)
        return src if self.norm is None else self.norm(src)


class TransformerDecoder(Cell):
    """`num_layers` layers configured like `decoder_layer`, then `norm`."""

    def __init__(self, decoder_layer: TransformerDecoderLayer, num_layers: int, norm: Cell | None = None) -> None:
        super().__init__()
        self.layers = _stack(TransformerDecoderLayer, decoder_layer, num_layers)
        self.num_layers, self.norm = num_layers, norm

    def construct(
        self,
        tgt: Tensor,
        memory: Tensor,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
    ) -> Tensor:
        for layer in self.layers:
            tgt = layer(tgt, memory, tgt_mask, memory_mask, tgt_key_padding_mask, memory_key_padding_mask)
        return tgt if self.norm is None else self.norm(tgt)


class Transformer(Cell):
    """An encoder and a decoder; every matrix, a custom part's too, starts Xavier-uniform."""

    def __init__(
        self,
        d_model: int = 512,
        nhead: int = 8,
        num_encoder_layers: int = 6,
        num_decoder_layers: int = 6,
        dim_feedforward: int = 2048,
        dropout: float = 0.1,
        activation: str | Callable[[Tensor], Tensor] = "relu",
        custom_encoder: Cell | None = None,
        custom_decoder: Cell | None = None,
        layer_norm_eps: float = 1e-5,
        batch_first: bool = False,
        norm_first: bool = False,
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__()
        self.d_model, self.nhead, self.batch_first = d_model, nhead, batch_first
        layer = (d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps, batch_first, norm_first, dtype)
        norms = [LayerNorm((d_model,), epsilon=layer_norm_eps, dtype=dtype) for _ in range(2)]
        if custom_encoder is None:
            custom_encoder = TransformerEncoder(TransformerEncoderLayer(*layer), num_encoder_layers, norms[0])
        if custom_decoder is None:
            custom_decoder = TransformerDecoder(TransformerDecoderLayer(*layer), num_decoder_layers, norms[1])
        self.encoder, self.decoder = custom_encoder, custom_decoder
        for parameter in self.get_parameters():
            if parameter.ndim > 1:
                parameter.set_data(initializer(XavierUniform(), parameter.shape, parameter.dtype))

    def construct(
        self,
        src: Tensor,
        tgt: Tensor,
        src_mask: Mask = None,
        tgt_mask: Mask = None,
        memory_mask: Mask = None,
        src_key_padding_mask: Mask = None,
        tgt_key_padding_mask: Mask = None,
        memory_key_padding_mask: Mask = None,
    ) -> Tensor:
        memory = self.encoder(src, src_mask=src_mask, src_key_padding_mask=src_key_padding_mask)
        return self.decoder(
            tgt,
            memory,
            tgt_mask=tgt_mask,
            memory_mask=memory_mask,
            tgt_key_padding_mask=tgt_key_padding_mask,
            memory_key_padding_mask=memory_key_padding_mask,
        )
