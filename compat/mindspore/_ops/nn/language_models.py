"""The fused operators of large language models. MindSpore has them on Ascend only; these follow their formulas."""

from __future__ import annotations

from typing import Any

from mindspore._checks import check_choice, check_int
from mindspore._ops.base import Tensor, dispatch, next_key, write
from msjax.ops import attention, dense, experts, paged, products

__all__ = [
    "grouped_matmul", "grouped_matmul_v4", "moe_compute_expert_tokens", "moe_finalize_routing", "moe_init_routing",
    "moe_token_permute", "moe_token_unpermute", "multi_head_attention_forward", "reshape_and_cache",
]  # fmt: skip


def refuse_given(owner: str, **arguments: Any) -> None:
    for name, value in arguments.items():
        if isinstance(value, Tensor) or value:
            raise ValueError(f"For '{owner}', '{name}' is not supported.")


def moe_token_permute(
    tokens: Tensor, indices: Tensor, num_out_tokens: int | None = None, padded_mode: bool = False
) -> tuple[Tensor, Tensor]:
    """A copy of each token for each of its experts, sorted by expert, and where each copy went."""
    refuse_given("moe_token_permute", padded_mode=padded_mode)
    return dispatch(experts.sort_by_expert, tokens, indices, None, kept=num_out_tokens or None)[:2]


def moe_token_unpermute(
    permuted_tokens: Tensor,
    sorted_indices: Tensor,
    probs: Tensor | None = None,
    padded_mode: bool = False,
    restore_shape: Any = None,
) -> Tensor:
    """Undo `moe_token_permute`; with `probs`, give the weighted sum of each token's copies."""
    refuse_given("moe_token_unpermute", padded_mode=padded_mode, restore_shape=restore_shape)
    return dispatch(experts.unsort, permuted_tokens, sorted_indices, probs)


def moe_init_routing(x: Tensor, row_idx: Tensor, expert_idx: Tensor, active_num: int) -> tuple[Tensor, Tensor, Tensor]:
    """The tokens sorted by expert, where each of `row_idx` went, and the sorted experts."""
    kept = check_int("moe_init_routing", "active_num", active_num, 0) * expert_idx.shape[1]
    return dispatch(experts.sort_by_expert, x, expert_idx, row_idx, kept=kept or None)


def moe_compute_expert_tokens(sorted_experts: Tensor, num_expert: int) -> Tensor:
    """Where the run of each expert ends."""
    count = check_int("moe_compute_expert_tokens", "num_expert", num_expert, 1)
    return dispatch(experts.run_ends, sorted_experts, count=count)


def moe_finalize_routing(
    expanded_x: Tensor,
    x1: Tensor,
    x2: Tensor | None = None,
    bias: Tensor | None = None,
    scales: Tensor | None = None,
    expanded_row_idx: Tensor | None = None,
    expanded_expert_idx: Tensor | None = None,
) -> Tensor:
    """Undo `moe_init_routing`: `x1 + x2 + Σ scale · (expert's output + its bias)`."""
    skips = [x1] if x2 is None else [x1, x2]
    return dispatch(experts.finish_routing, expanded_x, skips, bias, scales, expanded_row_idx, expanded_expert_idx)


def grouped_matmul(
    x: list[Tensor],
    weight: list[Tensor],
    bias: Any = None,
    scale: Any = None,
    offset: Any = None,
    antiquant_scale: Any = None,
    antiquant_offset: Any = None,
    group_list: Tensor | None = None,
    split_item: int = 0,
    group_type: int = -1,
    transpose_a: bool = False,
    transpose_b: bool = False,
) -> list[Tensor]:
    """`x[i] @ weight[i] + bias[i]`; with `group_type` 0, for runs of one tensor's rows that end at `group_list`."""
    quantisation = {"scale": scale, "offset": offset, "antiquant_scale": antiquant_scale}
    refuse_given("grouped_matmul", **quantisation, antiquant_offset=antiquant_offset)
    x, weight = [a.mT if transpose_a else a for a in x], [b.mT if transpose_b else b for b in weight]
    return _grouped(x, weight, bias, group_list, split_item, group_type, cumulative=True)


def grouped_matmul_v4(
    x: list[Tensor],
    weight: list[Tensor],
    bias: Any = None,
    scale: Any = None,
    offset: Any = None,
    antiquant_scale: Any = None,
    antiquant_offset: Any = None,
    pre_token_scale: Any = None,
    group_list: Tensor | None = None,
    activation_input: Any = None,
    activation_quant_scale: Any = None,
    activation_quant_offset: Any = None,
    split_item: int = 0,
    group_type: int = -1,
    group_list_type: int = 0,
    act_type: int = 0,
    output_dtype: Any = None,
) -> list[Tensor]:
    """`grouped_matmul`, where `group_list_type` 1 means that `group_list` holds sizes."""
    refuse_given(
        "grouped_matmul_v4", scale=scale, offset=offset, antiquant_scale=antiquant_scale, act_type=act_type,
        antiquant_offset=antiquant_offset, pre_token_scale=pre_token_scale, activation_input=activation_input,
        activation_quant_scale=activation_quant_scale, activation_quant_offset=activation_quant_offset,
    )  # fmt: skip
    cumulative = check_choice("grouped_matmul_v4", "group_list_type", group_list_type, (0, 1)) == 0
    results = _grouped(x, weight, bias, group_list, split_item, group_type, cumulative)
    return [y.astype(output_dtype or y.dtype) for y in results]


def _grouped(x: Any, weight: Any, bias: Any, groups: Any, split_item: int, group_type: int, cumulative: bool) -> Any:
    check_choice("grouped_matmul", "(split_item, group_type)", (split_item, group_type), ((0, -1), (3, 0)))
    if group_type == 0:
        return [dispatch(experts.grouped_matmul, x[0], weight[0], bias and bias[0], groups, cumulative=cumulative)]
    results = [dispatch(products.matmul, a, b) for a, b in zip(x, weight, strict=True)]
    return [y + offset for y, offset in zip(results, bias, strict=True)] if bias else results


def reshape_and_cache(
    key: Tensor, value: Any = None, key_cache: Any = None, value_cache: Any = None, slot_mapping: Any = None
) -> Tensor:
    """Write each token's key and value into its slot of the block caches, in place."""
    for rows, cache in ((key, key_cache), (value, value_cache)):
        if rows is not None:
            write(cache, dispatch(paged.fill_cache, cache, rows, slot_mapping))
    return key


def multi_head_attention_forward(
    query: Tensor, key: Tensor, value: Tensor, embed_dim_to_check: int, num_heads: int, in_proj_weight: Any,
    in_proj_bias: Any, bias_k: Any, bias_v: Any, add_zero_attn: bool, dropout_p: float, out_proj_weight: Tensor,
    out_proj_bias: Any, training: bool = True, key_padding_mask: Any = None, attn_mask: Any = None,
    use_separate_proj_weight: bool = False, q_proj_weight: Any = None, k_proj_weight: Any = None,
    v_proj_weight: Any = None, static_k: Any = None, static_v: Any = None, average_attn_weights: bool = True,
    is_causal: bool = False, k_is_v: bool = False, q_is_k: bool = False, dtype: Any = None,
) -> tuple[Tensor, Tensor]:  # fmt: skip
    """`nn.MultiheadAttention` as a function of its weights."""
    owner = "multi_head_attention_forward"
    refuse_given(owner, static_k=static_k, static_v=static_v, is_causal=is_causal)
    check_choice(owner, "embed_dim_to_check", embed_dim_to_check, query.shape[-1:])
    weight = (q_proj_weight, k_proj_weight, v_proj_weight) if use_separate_proj_weight else in_proj_weight
    heads, weights = dispatch(
        attention.multi_head_attention, (query, key, value), weight, in_proj_bias,
        None if bias_k is None else (bias_k, bias_v), attn_mask, key_padding_mask,
        next_key() if training and dropout_p else None, 1.0 - dropout_p, heads=num_heads, batch_first=False,
        append_zeros=add_zero_attn, weights_wanted="mean" if average_attn_weights else "all",
    )  # fmt: skip
    return dispatch(dense.dense, heads, out_proj_weight, out_proj_bias), weights
