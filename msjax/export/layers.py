"""Kernels that stay one operator in the file, where runtimes fuse them and no batch size gets fixed.

Each function takes the shape of the kernel's result, then the kernel's arguments. It returns None for a use that it
does not cover, and the kernel is then taken apart into JAX primitives like any other.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from msjax.export.basic import basic
from msjax.export.decompositions import convolve, pool
from msjax.ops import activations, conv, dense, embedding, normalization, pooling, reductions, shapes
from msjax.ops.axes import reduced_axes
from msjax.ops.windows import count_windows, dilated, resolve_padding


def _alike(x: Array, *others: Array | None) -> bool:
    """Whether all are there, in one floating-point dtype."""
    return jnp.issubdtype(x.dtype, jnp.floating) and all(y is not None and y.dtype == x.dtype for y in others)


def _conv(
    shape: Any, x: Array, weight: Array, bias: Array | None = None, *, stride: Any, padding: Any, dilation: Any,
    groups: int = 1, channels_last: bool = False,
) -> Array | None:  # fmt: skip
    if channels_last or x.ndim != len(stride) + 2:
        return None
    pads = resolve_padding(padding, x.shape[2:], dilated(weight.shape[-len(stride) :], dilation), stride)
    return convolve(x, weight, None if bias is None else bias.astype(x.dtype), stride, pads, dilation, groups)


def _conv_transpose(
    shape: Any, x: Array, weight: Array, bias: Array | None = None, *, stride: Any, padding: Any, dilation: Any,
    groups: int = 1, **_: Any,
) -> Array:  # fmt: skip
    rank = len(stride)
    pads = resolve_padding(padding, shape[-rank:], dilated(weight.shape[-rank:], dilation), stride)
    if rank == 1:
        stride, pads, dilation = (1, *stride), ((0, 0), *pads), (1, *dilation)
        weight = weight.reshape(*weight.shape[:2], 1, -1)
    added = (1,) * (rank == 1)
    x = jnp.reshape(x, (-1, x.shape[-rank - 1], *added, *x.shape[-rank:]))
    operands = x, weight, None if bias is None else bias.astype(x.dtype)
    batched = (len(x), shape[-rank - 1], *added, *shape[-rank:])
    y = basic("conv_transpose", batched, *operands, stride=stride, pads=pads, dilation=dilation, groups=groups)
    return y.reshape(shape)


def _dense(shape: Any, x: Array, weight: Array, bias: Array | None = None) -> Array | None:
    if weight.ndim != 2 or not _alike(x, weight) or (bias is not None and bias.shape != shape[-1:]):
        return None
    rows = jnp.reshape(x, (-1, x.shape[-1]))
    bias = None if bias is None else bias.astype(x.dtype)
    return basic("dense", (len(rows), len(weight)), rows, weight, bias).reshape(shape)


def _batch_norm(
    shape: Any, x: Array, *operands: Any, training: bool, epsilon: float, axis: int = 1, **_: Any
) -> Array | None:
    if training or axis != 1 or x.ndim not in (2, 4) or not _alike(x, *operands[:4]):
        return None
    return basic("batch_norm", shape, x, *operands[:4], epsilon=float(epsilon))


def _layer_norm(
    shape: Any, x: Array, gamma: Any = None, beta: Any = None, *, begin_axis: int = -1, epsilon: float
) -> Array | None:
    if not _alike(x, gamma, beta) or not gamma.shape == beta.shape == x.shape[begin_axis:]:
        return None
    return basic("layer_norm", shape, x, gamma, beta, axis=begin_axis % x.ndim, epsilon=float(epsilon))


def _avg_pool(shape: Any, x: Array, *, window: Any, stride: Any, padding: Any, **options: Any) -> Array | None:
    if x.ndim != 4 or len(window) != 2 or padding not in ("valid", ((0, 0),) * 2):
        return None
    pads = ((0, 0),) * 2
    if options.get("divisor") or options.get("channels_last"):
        return None
    whole_windows = shape[2:] == count_windows("AvgPool", x.shape[2:], window, stride, pads)
    return pool("avg_pool", x, window, stride, pads) if whole_windows else None


def _mean(shape: Any, x: Array, *, axis: Any = None, keepdims: bool = False) -> Array | None:
    axes = tuple(reduced_axes(axis, x.ndim))
    return basic("mean", shape, x, axes=axes, keepdims=bool(keepdims)) if _alike(x) and axes else None


def _adaptive_avg_pool(shape: Any, x: Array, *, size: Any) -> Array | None:
    return _mean(shape, x, axis=tuple(range(-len(size), 0)), keepdims=True) if set(size) == {1} else None


def _flatten(shape: Any, x: Array, *, start: int, end: int) -> Array | None:
    return basic("flatten", shape, x) if start == 1 and len(shape) == 2 and shape[0] == len(x) else None


def _embedding(shape: Any, table: Array, ids: Array, **_: Any) -> Array:
    return basic("take_rows", shape, table, ids if ids.dtype in (jnp.int32, jnp.int64) else ids.astype(jnp.int64))


def _along_an_axis(name: str) -> Callable[..., Array | None]:
    def layer(shape: Any, x: Array, *, axis: Any = -1) -> Array | None:
        first, *more = axis if isinstance(axis, tuple) else (axis,)
        return None if more or not x.ndim else basic(name, shape, x, axis=first)

    return layer


def _activation(name: str) -> Callable[..., Array | None]:
    return lambda shape, x: basic(name, shape, x) if x.dtype in (jnp.float16, jnp.float32) else None


LAYERS: dict[Callable[..., Any], Callable[..., Array | None]] = {
    jax.nn.relu: _activation("relu"),
    activations.relu6: _activation("relu6"),
    activations.hardsigmoid: _activation("hardsigmoid"),
    activations.hardswish: _activation("hardswish"),
    activations.softmax: _along_an_axis("softmax"),
    activations.log_softmax: _along_an_axis("log_softmax"),
    conv.conv: _conv,
    conv.conv_transpose: _conv_transpose,
    dense.dense: _dense,
    embedding.embedding: _embedding,
    normalization.batch_norm: _batch_norm,
    normalization.layer_norm: _layer_norm,
    pooling.avg_pool: _avg_pool,
    pooling.adaptive_avg_pool: _adaptive_avg_pool,
    reductions.reduce_mean: _mean,
    shapes.flatten: _flatten,
}
