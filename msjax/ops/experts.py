"""Mixtures of experts: choosing experts, sorting tokens by expert, and multiplying each run by its expert's weight."""

from __future__ import annotations

import jax
import jax.numpy as jnp
from jax import Array, lax

from msjax.ops._floats import widen


def top_experts(x: Array, finished: Array | None, *, k: int) -> tuple[Array, Array, Array]:
    """The `k` largest softmax values of each row, their experts (one past the last if `finished`), and row numbers."""
    weights, experts = lax.top_k(jax.nn.softmax(widen(x)), k)
    experts = experts if finished is None else jnp.where(finished[..., None], x.shape[-1], experts)
    rows = jnp.arange(experts.size, dtype=jnp.int32).reshape(k, -1).T.reshape(experts.shape)
    return weights.astype(x.dtype), experts.astype(jnp.int32), rows


def sort_by_expert(
    tokens: Array, experts: Array, rows: Array | None, *, kept: int | None
) -> tuple[Array, Array, Array]:
    """A copy of each token for each of its experts, sorted by expert; where each copy went; and the sorted experts.

    Copies are numbered token by token, or as `rows` numbers them, choice by choice.
    """
    order = jnp.argsort(experts.ravel(), stable=True)
    numbers = order if rows is None else rows.ravel()[order]
    sources = order // (experts.size // len(tokens)) if rows is None else numbers % len(tokens)
    return tokens[sources[:kept]], jnp.argsort(numbers).astype(jnp.int32), experts.ravel()[order]


def unsort(copies: Array, places: Array, weights: Array | None) -> Array:
    """Undo `sort_by_expert`; with `weights`, sum each token's copies. A dropped copy counts as zeros."""
    rows = copies.at[places].get(mode="fill", fill_value=0)
    if weights is None:
        return rows
    return (widen(rows).reshape(*weights.shape, -1) * weights[..., None]).sum(1).astype(copies.dtype)


def finish_routing(
    copies: Array, skips: list[Array], bias: Array | None, weights: Array | None, places: Array, experts: Array | None
) -> Array:
    """`sum(skips) + Σ weight · (copy + its expert's bias)`, for copies numbered choice by choice."""
    rows = widen(copies[places].reshape(-1, *skips[0].shape).swapaxes(0, 1))
    rows = rows if bias is None else rows + bias[experts]
    rows = rows if weights is None else rows * weights[..., None]
    return (rows.sum(1) + sum(skips)).astype(copies.dtype)


def run_ends(sorted_experts: Array, *, count: int) -> Array:
    """Where the run of each expert ends."""
    return jnp.searchsorted(sorted_experts, jnp.arange(count), side="right").astype(sorted_experts.dtype)


def grouped_matmul(x: Array, weight: Array, bias: Array | None, groups: Array, *, cumulative: bool) -> Array:
    """Multiply consecutive runs of the rows of `x` by `weight[i]`; `groups` gives the runs' sizes, or their ends."""
    sizes = (jnp.diff(groups, prepend=0) if cumulative else groups).astype(jnp.int32)
    y = lax.ragged_dot(x, weight, sizes)
    return y if bias is None else y + jnp.repeat(bias, sizes, 0, total_repeat_length=len(x)).astype(y.dtype)
