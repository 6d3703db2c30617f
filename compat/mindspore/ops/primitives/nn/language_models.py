"""The fused operators of large language models, as classes."""

from __future__ import annotations

from typing import Any

from mindspore import _ops
from mindspore._checks import check_choice
from mindspore._ops.base import Tensor, dispatch
from mindspore._ops.nn.language_models import refuse_given
from mindspore.ops.primitive import Primitive, prim_attr_register
from msjax.ops import experts, paged

__all__ = [
    "GroupedMatmul", "GroupedMatmulV4", "MoeComputeExpertTokens", "MoeFinalizeRouting", "MoeGatingTopKSoftmax",
    "MoeInitRouting", "MoeTokenPermute", "MoeTokenUnpermute", "PagedAttention", "PagedAttentionMask", "ReshapeAndCache",
    "RotaryPositionEmbedding", "Swiglu", "FlashAttentionScore",
]  # fmt: skip


class GroupedMatmul(Primitive):
    """See `grouped_matmul`."""

    def __init__(
        self, split_item: int = 0, group_type: int = -1, transpose_a: bool = False, transpose_b: bool = False
    ) -> None:
        super().__init__()
        self.split_item, self.group_type = split_item, group_type
        self.transpose_a, self.transpose_b = transpose_a, transpose_b

    def __call__(self, *inputs: Any, **named: Any) -> list[Tensor]:
        options = {name: getattr(self, name) for name in ("split_item", "group_type", "transpose_a", "transpose_b")}
        return _ops.grouped_matmul(*inputs, **(named | options))


class GroupedMatmulV4(Primitive):
    """See `grouped_matmul_v4`."""

    __call__ = staticmethod(_ops.grouped_matmul_v4)


class MoeGatingTopKSoftmax(Primitive):
    """The `k` largest softmax values of each row, their experts, and the row numbers for `MoeInitRouting`."""

    def __call__(self, x: Tensor, finished: Tensor | None = None, k: int = 1) -> tuple[Tensor, Tensor, Tensor]:
        return dispatch(experts.top_experts, x, finished, k=k)


class MoeInitRouting(Primitive):
    """See `moe_init_routing`."""

    __call__ = staticmethod(_ops.moe_init_routing)


class MoeComputeExpertTokens(Primitive):
    """See `moe_compute_expert_tokens`."""

    __call__ = staticmethod(_ops.moe_compute_expert_tokens)


class MoeFinalizeRouting(Primitive):
    """See `moe_finalize_routing`."""

    __call__ = staticmethod(_ops.moe_finalize_routing)


class MoeTokenPermute(Primitive):
    """See `moe_token_permute`."""

    __call__ = staticmethod(_ops.moe_token_permute)


class MoeTokenUnpermute(Primitive):
    """See `moe_token_unpermute`."""

    __call__ = staticmethod(_ops.moe_token_unpermute)


class ReshapeAndCache(Primitive):
    """See `reshape_and_cache`."""

    __call__ = staticmethod(_ops.reshape_and_cache)


class Swiglu(Primitive):
    """See `swiglu`."""

    __call__ = staticmethod(_ops.swiglu)


class RotaryPositionEmbedding(Primitive):
    """See `rotary_position_embedding`."""

    __call__ = staticmethod(_ops.rotary_position_embedding)


class PagedAttention(Primitive):
    """One new token of each sequence attends to its block cache. Quantised caches and look-ahead are refused."""

    def __init__(
        self,
        head_num: int,
        scale_value: float,
        kv_head_num: int,
        kv_cache_quant_mode: str = "DEFAULT",
        mask_mode: str = "MASK_DEFAULT",
        mla_v_dim: int = 0,
    ) -> None:
        super().__init__()
        check_choice(self.name, "mask_mode", mask_mode, ("MASK_DEFAULT",))
        refuse_given(self.name, mla_v_dim=mla_v_dim)
        self.head_num, self.scale_value, self.kv_head_num = head_num, scale_value, kv_head_num

    def __call__(
        self, query: Tensor, key_cache: Tensor, value_cache: Tensor, block_tables: Tensor, context_lens: Tensor,
        antiquant_scale: Any = None, antiquant_offset: Any = None, attn_mask: Any = None, q_seq_lens: Any = None,
        alibi_mask: Any = None,
    ) -> Tensor:  # fmt: skip
        quantisation = {"antiquant_scale": antiquant_scale, "antiquant_offset": antiquant_offset}
        refuse_given(self.name, **quantisation, attn_mask=attn_mask, q_seq_lens=q_seq_lens)
        operands = query, key_cache, value_cache, block_tables, context_lens, alibi_mask
        return dispatch(paged.paged_attention, *operands, heads=self.head_num, scale=self.scale_value)


class PagedAttentionMask(PagedAttention):
    """`PagedAttention` whose eighth input, `alibi_mask`, is added to the scores."""

    def __call__(self, *inputs: Any, **named: Any) -> Tensor:  # type: ignore[override]
        return super().__call__(*inputs[:7], **(named | dict(zip(["alibi_mask"], inputs[7:]))))


class FlashAttentionScore(Primitive):
    """See `flash_attention_score`. Of its four results only the last, the attention, is given; the others are None."""

    @prim_attr_register
    def __init__(
        self, head_num: int, keep_prob: float = 1.0, scale_value: float = 1.0, pre_tokens: int = 2147483647,
        next_tokens: int = 2147483647, inner_precise: int = 0, input_layout: str = "BSH", sparse_mode: int = 0,
    ) -> None:  # fmt: skip
        names = ("keep_prob", "pre_tokens", "next_tokens", "input_layout", "sparse_mode")
        self._options = {"scalar_value": scale_value, **{name: getattr(self, name) for name in names}}

    def __call__(self, query: Tensor, key: Tensor, value: Tensor, *inputs: Any, **named: Any) -> tuple[Any, ...]:
        heads = self.attrs["head_num"]
        return (
            None,
            None,
            None,
            _ops.flash_attention_score(query, key, value, heads, *inputs, **(named | self._options)),
        )
