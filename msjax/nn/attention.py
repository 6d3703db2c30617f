"""Multi-head attention."""

from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array
from jax.typing import ArrayLike, DTypeLike

from msjax.nn._base import Dropping, floating, uniform, value_as
from msjax.nn.basic import Dense
from msjax.ops.attention import multi_head_attention


class MultiheadAttention(Dropping):
    """Attention over `(length, batch, width)`, or `(batch, length, width)` with `batch_first`."""

    def __init__(
        self, embed_dim: int, num_heads: int, dropout: float = 0.0, has_bias: bool = True, add_bias_kv: bool = False,
        add_zero_attn: bool = False, kdim: int | None = None, vdim: int | None = None, batch_first: bool = False,
        *, dtype: DTypeLike = jnp.float32, rngs: nnx.Rngs,
    ) -> None:  # fmt: skip
        super().__init__(dropout, rngs)
        if num_heads < 1 or embed_dim % num_heads:
            raise ValueError(f"'num_heads' must divide 'embed_dim' {embed_dim}, but got {num_heads}.")
        self.fuse_attention = False  # `msjax.train` sets it on its copy
        self.num_heads, self.add_zero_attn, self.batch_first = num_heads, add_zero_attn, batch_first

        def new(present: bool, init: Any, *shape: int) -> nnx.Param | None:
            return nnx.Param(init(rngs.params(), shape, dtype)) if present else None

        def xavier(key: Array, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
            return uniform(key, shape, dtype, (6 / sum(shape)) ** 0.5)

        normal = jax.nn.initializers.normal(embed_dim**-0.5)
        kdim, vdim = kdim or embed_dim, vdim or embed_dim
        stacked = kdim == vdim == embed_dim
        self.in_proj_weight = new(stacked, xavier, 3 * embed_dim, embed_dim)
        self.q_proj_weight = new(not stacked, xavier, embed_dim, embed_dim)
        self.k_proj_weight = new(not stacked, xavier, embed_dim, kdim)
        self.v_proj_weight = new(not stacked, xavier, embed_dim, vdim)
        self.in_proj_bias = new(has_bias, jax.nn.initializers.zeros, 3 * embed_dim)
        self.bias_k = new(add_bias_kv, normal, 1, 1, embed_dim)
        self.bias_v = new(add_bias_kv, normal, 1, 1, embed_dim)
        self.out_proj = Dense(embed_dim, embed_dim, has_bias=has_bias, dtype=dtype, rngs=rngs)

    def __call__(
        self, query: ArrayLike, key: ArrayLike, value: ArrayLike, key_padding_mask: Array | None = None,
        need_weights: bool = True, attn_mask: Array | None = None, average_attn_weights: bool = True,
    ) -> tuple[Any, ...]:  # fmt: skip
        """`(output, weights)`, or `(output,)` without `need_weights`.

        In a boolean mask true hides a position, the opposite of Flax's; a floating-point mask is added to the scores.
        """
        q, k, v = (floating(self, x) for x in (query, key, value))
        separate = (self.q_proj_weight, self.k_proj_weight, self.v_proj_weight)
        weight: Any = value_as(self.in_proj_weight, q)
        heads, weights = multi_head_attention(
            (q, k, v),
            tuple(value_as(part, q) for part in separate) if weight is None else weight,  # type: ignore[arg-type]
            value_as(self.in_proj_bias, q),
            None if self.bias_k is None else (value_as(self.bias_k, q), value_as(self.bias_v, q)),
            attn_mask,
            key_padding_mask,
            self._dropout_key(),
            1 - self.dropout,
            heads=self.num_heads,
            batch_first=self.batch_first,
            append_zeros=self.add_zero_attn,
            weights_wanted=None if not need_weights else "mean" if average_attn_weights else "all",
            fused=self.fuse_attention,
        )
        return (self.out_proj(heads), weights) if need_weights else (self.out_proj(heads),)
