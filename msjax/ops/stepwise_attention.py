"""Attention as a list of the steps that a script took between the scores and the softmax, run as one fused kernel."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax

from msjax.ops import cudnn
from msjax.ops._floats import widen

Sizes = tuple[int, ...]


def attend_in_steps(
    query: Array, key: Array, *operands: Any,
    steps: tuple[str, ...], axes: tuple[Sizes, ...], batch: Sizes, result_batch: Sizes,
) -> Array:  # fmt: skip
    """`softmax(steps(q kᵀ)) v`. `operands` are those of each step in turn, then the values.

    "multiply" and "divide" take a number, "add" and "subtract" an array. "fill" takes a mask and what to put where it
    holds; "keep" puts it elsewhere. `axes` transpose the queries, keys and values to `(..., length, width)`, and then
    the result from that. Masks are for the batch axes `batch`; the result has `result_batch`.
    """
    padded_batch = (1, *batch)[-2:]
    q, k, v = (x.transpose(order) for x, order in zip((query, key, operands[-1]), axes))
    q, k, v = (x.reshape(*padded_batch, *x.shape[-2:]) for x in (q, k, v))
    scale, bias, filled = _affine_map(steps, operands[:-1])
    y = _attend((widen(q) * scale).astype(q.dtype), k, v, bias, filled)
    return y.reshape(*result_batch, *y.shape[-2:]).transpose(axes[3])


def _affine_map(steps: Sequence[str], operands: Sequence[Any]) -> tuple[Array, Array | None, Array | None]:
    """`(scale, bias, filled)`, such that the steps give `where(filled, 0, scale * scores) + bias`."""
    given = (jnp.asarray(operand).astype(jnp.float32) for operand in operands)
    scale, bias, filled = jnp.float32(1), jnp.zeros((1,) * 4, jnp.float32), jnp.zeros((1,) * 4, bool)
    for step in steps:
        operand = next(given)
        if step in ("multiply", "divide"):
            factor = operand.reshape(()) if step == "multiply" else 1 / operand.reshape(())
            scale, bias = scale * factor, bias * factor
        elif step in ("add", "subtract"):
            bias = bias + operand if step == "add" else bias - operand
        else:
            mask = operand != 0 if step == "fill" else operand == 0
            bias, filled = jnp.where(mask, next(given), bias), filled | mask
    has_bias, has_filled = {*steps} - {"multiply", "divide"}, {*steps} & {"fill", "keep"}
    return scale, bias if has_bias else None, filled if has_filled else None


def _attend(q: Array, k: Array, v: Array, bias: Any, filled: Array | None) -> Array:
    def plain(q: Array, k: Array, v: Array) -> Array:
        scores = widen(q @ k.mT) if filled is None else jnp.where(filled, 0, widen(q @ k.mT))
        return jax.nn.softmax(scores if bias is None else scores + bias).astype(v.dtype) @ v

    def fused(q: Array, k: Array, v: Array) -> Array:
        y = cudnn.attention(q, k, v, bias, scale=1.0)
        return plain(q, k, v) if y is None else y

    if filled is None:
        return fused(q, k, v)
    # cuDNN can only add. That equals filling where the filler has no weight, or in a row whose scores are all zero.
    whole_rows = filled.all(-1, keepdims=True)
    weightless = bias < bias.max(-1, keepdims=True) - cudnn.NEGLIGIBLE
    is_equal = (~filled | whole_rows | weightless).all()
    return lax.cond(is_equal, fused, jax.checkpoint(plain), jnp.where(whole_rows, 0, q), k, v)
