"""Pooling and unpooling."""

import math
from typing import Any

import jax
import numpy as np

from mindspore._checks import check_bool, check_int, check_number
from mindspore._ops.base import Tensor, check_indices, dispatch, next_key, to_python
from mindspore._ops.nn.arguments import Ints, Options, check_rank, sizes, window_padding
from msjax.ops import indexed_pooling
from msjax.ops import pooling as kernels

__all__ = [
    "max_pool2d", "max_pool3d", "avg_pool1d", "avg_pool2d", "avg_pool3d", "lp_pool1d", "lp_pool2d",
    "adaptive_avg_pool1d", "adaptive_avg_pool2d", "adaptive_avg_pool3d",
    "adaptive_max_pool1d", "adaptive_max_pool2d", "adaptive_max_pool3d",
    "fractional_max_pool2d", "fractional_max_pool3d", "max_unpool1d", "max_unpool2d", "max_unpool3d",
]  # fmt: skip

OutputSize = int | tuple[int | None, ...] | list[int | None]
Ratios = float | tuple[float, ...]


def pool_options(
    owner: str,
    rank: int,
    kernel_size: Ints,
    stride: Ints | None,
    pad_mode: str = "pad",
    padding: Ints = 0,
    ceil_mode: bool = False,
) -> Options:
    """The checked options that the `max_pool` and `avg_pool` kernels share; no stride means the window's size."""
    window = sizes(owner, "kernel_size", kernel_size, rank)
    return {
        "window": window,
        "stride": window if stride in (None, ()) else sizes(owner, "stride", stride, rank),
        "padding": window_padding(owner, pad_mode, padding, rank),
        "ceil_mode": check_bool(owner, "ceil_mode", ceil_mode),
    }


def max_pool(
    rank: int,
    x: Tensor,
    kernel_size: Ints,
    stride: Ints | None,
    padding: Ints,
    dilation: Ints,
    ceil_mode: bool,
    return_indices: bool,
) -> Any:
    owner = f"max_pool{rank}d"
    options = pool_options(owner, rank, kernel_size, stride, "pad", padding, ceil_mode)
    options["dilation"] = sizes(owner, "dilation", dilation, rank)
    if return_indices:
        return dispatch(indexed_pooling.max_pool_with_indices, x, index_dtype=np.int64, **options)
    return dispatch(kernels.max_pool, x, **options)


def max_pool2d(
    x: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    return_indices: bool = False,
    ceil_mode: bool = False,
) -> Any:
    """The maximum of each window of `(N, C, H, W)`, and on request its index in the plane."""
    return max_pool(2, x, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


def max_pool3d(
    x: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    dilation: Ints = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Any:
    """The maximum of each window of `(N, C, D, H, W)`, and on request its index in the volume."""
    return max_pool(3, x, kernel_size, stride, padding, dilation, ceil_mode, return_indices)


def avg_pool(
    rank: int,
    x: Tensor,
    kernel_size: Ints,
    stride: Ints | None,
    padding: Ints,
    ceil_mode: bool,
    count_include_pad: bool,
    divisor_override: int | None = None,
) -> Tensor:
    owner = f"avg_pool{rank}d"
    options = pool_options(owner, rank, kernel_size, stride, "pad", padding, ceil_mode)
    divisor = check_int(owner, "divisor_override", divisor_override or 0, 0)
    check_bool(owner, "count_include_pad", count_include_pad)
    return dispatch(kernels.avg_pool, x, count_padding=count_include_pad, divisor=divisor, **options)


def avg_pool1d(
    input_x: Tensor,
    kernel_size: Ints = 1,
    stride: Ints = 1,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    """The mean of each window of `(N, C, L)`."""
    return avg_pool(1, input_x, kernel_size, stride, padding, ceil_mode, count_include_pad)


def avg_pool2d(
    input_x: Tensor,
    kernel_size: Ints = 1,
    stride: Ints = 1,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int = 0,
) -> Tensor:
    """The mean of each window of `(N, C, H, W)`."""
    return avg_pool(2, input_x, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)


def avg_pool3d(
    input_x: Tensor,
    kernel_size: Ints = 1,
    stride: Ints = 1,
    padding: Ints = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int = 0,
) -> Tensor:
    """The mean of each window of `(N, C, D, H, W)`."""
    return avg_pool(3, input_x, kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)


def _lp_pool(rank: int, x: Tensor, power: float, kernel_size: Ints, stride: Ints | None, ceil_mode: bool) -> Tensor:
    owner = f"lp_pool{rank}d"
    if check_number(owner, "norm_type", power) == 0:
        raise ValueError(f"For '{owner}', 'norm_type' must not be 0.")
    options = pool_options(owner, rank, kernel_size, stride, ceil_mode=ceil_mode)
    del options["padding"]
    return dispatch(kernels.lp_pool, x, power=power, **options)


def lp_pool1d(
    x: Tensor, norm_type: float, kernel_size: Ints, stride: Ints | None = None, ceil_mode: bool = False
) -> Tensor:
    """`(Σ x^p)^(1/p)` over each window of `(N, C, L)`."""
    return _lp_pool(1, x, norm_type, kernel_size, stride, ceil_mode)


def lp_pool2d(
    x: Tensor, norm_type: float, kernel_size: Ints, stride: Ints | None = None, ceil_mode: bool = False
) -> Tensor:
    """`(Σ x^p)^(1/p)` over each window of `(N, C, H, W)`."""
    return _lp_pool(2, x, norm_type, kernel_size, stride, ceil_mode)


def output_sizes(owner: str, size: OutputSize, rank: int) -> tuple[int | None, ...]:
    """One size per spatial axis; None, which -1 also stands for, keeps the input's."""
    size = to_python(size)
    entries = size if isinstance(size, tuple) else (size,) * rank
    if len(entries) != rank:
        raise ValueError(f"For '{owner}', 'output_size' must be an int or have {rank} entries, but got {size}.")
    return tuple(None if n in (None, -1) else check_int(owner, "output_size", n, 1) for n in entries)


def adaptive_avg_pool1d(input: Tensor, output_size: OutputSize) -> Tensor:
    """Average the last axis down to `output_size`."""
    return dispatch(kernels.adaptive_avg_pool, input, size=output_sizes("adaptive_avg_pool1d", output_size, 1))


def adaptive_avg_pool2d(input: Tensor, output_size: OutputSize) -> Tensor:
    """Average the last two axes down to `output_size`."""
    return dispatch(kernels.adaptive_avg_pool, input, size=output_sizes("adaptive_avg_pool2d", output_size, 2))


def adaptive_avg_pool3d(input: Tensor, output_size: OutputSize) -> Tensor:
    """Average the last three axes down to `output_size`."""
    return dispatch(kernels.adaptive_avg_pool, input, size=output_sizes("adaptive_avg_pool3d", output_size, 3))


def adaptive_max_pool(rank: int, x: Tensor, output_size: OutputSize, return_indices: bool) -> Any:
    size = output_sizes(f"adaptive_max_pool{rank}d", output_size, rank)
    pair = dispatch(indexed_pooling.adaptive_max_pool, x, size=size, index_dtype=np.int32 if rank == 3 else np.int64)
    return pair if return_indices else pair[0]


def adaptive_max_pool1d(input: Tensor, output_size: OutputSize) -> Tensor:
    """Max-pool the last axis down to `output_size`."""
    return adaptive_max_pool(1, input, output_size, False)


def adaptive_max_pool2d(input: Tensor, output_size: OutputSize, return_indices: bool = False) -> Any:
    """Max-pool the last two axes down to `output_size`."""
    return adaptive_max_pool(2, input, output_size, return_indices)


def adaptive_max_pool3d(input: Tensor, output_size: OutputSize, return_indices: bool = False) -> Any:
    """Max-pool the last three axes down to `output_size`."""
    return adaptive_max_pool(3, input, output_size, return_indices)


def fractional_max_pool(
    rank: int,
    x: Tensor,
    kernel_size: Ints,
    output_size: Ints | None,
    output_ratio: Ratios | None,
    return_indices: bool,
    samples: Tensor | None,
) -> Any:
    owner = f"fractional_max_pool{rank}d"
    check_rank(owner, x.shape, rank + 1, rank + 2)
    if output_size is not None and output_ratio is None:
        size = sizes(owner, "output_size", output_size, rank)
    elif output_size is None and output_ratio is not None:
        ratios = output_ratio if isinstance(output_ratio, (tuple, list)) else (output_ratio,) * rank
        size = tuple(int(n * check_number(owner, "output_ratio", r, 0, 1)) for n, r in zip(x.shape[-rank:], ratios))
    else:
        raise ValueError(f"For '{owner}', exactly one of 'output_size' and 'output_ratio' must be given.")
    if samples is None:
        samples = dispatch(jax.random.uniform, next_key(), shape=(*x.shape[:-rank], rank), dtype=np.float32)
    window = sizes(owner, "kernel_size", kernel_size, rank)
    pair = dispatch(indexed_pooling.fractional_max_pool, x, samples, window=window, size=size, index_dtype=np.int64)
    return pair if return_indices else pair[0]


def fractional_max_pool2d(
    input: Tensor,
    kernel_size: Ints,
    output_size: Ints | None = None,
    output_ratio: Ratios | None = None,
    return_indices: bool = False,
    _random_samples: Tensor | None = None,
) -> Any:
    """Max-pool `(N, C, H, W)` to a given size or ratio, with randomly placed windows."""
    return fractional_max_pool(2, input, kernel_size, output_size, output_ratio, return_indices, _random_samples)


def fractional_max_pool3d(
    input: Tensor,
    kernel_size: Ints,
    output_size: Ints | None = None,
    output_ratio: Ratios | None = None,
    return_indices: bool = False,
    _random_samples: Tensor | None = None,
) -> Any:
    """Max-pool `(N, C, D, H, W)` to a given size or ratio, with randomly placed windows."""
    return fractional_max_pool(3, input, kernel_size, output_size, output_ratio, return_indices, _random_samples)


def max_unpool(
    rank: int, x: Tensor, indices: Tensor, kernel_size: Ints, stride: Ints | None, padding: Ints, size: Any
) -> Tensor:
    owner = f"max_unpool{rank}d"
    check_rank(owner, x.shape, rank + 1, rank + 2)
    window = sizes(owner, "kernel_size", kernel_size, rank)
    steps = sizes(owner, "stride", stride or window, rank)
    pads = sizes(owner, "padding", padding, rank, 0)
    natural = tuple((n - 1) * s - 2 * p + k for n, k, s, p in zip(x.shape[-rank:], window, steps, pads))
    size = tuple(size[-rank:]) if size else natural
    if len(size) != rank or any(abs(given - n) > s for given, n, s in zip(size, natural, steps)):
        raise ValueError(f"For '{owner}', 'output_size' must be within a stride of {natural}, but got {size}.")
    check_indices(owner, indices, 0, math.prod(size), error=ValueError)
    return dispatch(indexed_pooling.max_unpool, x, indices, size=size)


def max_unpool1d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    output_size: tuple[int, ...] | None = None,
) -> Tensor:
    """Put the maxima of a 1-D pooling back at their indices, among zeros."""
    return max_unpool(1, x, indices, kernel_size, stride, padding, output_size)


def max_unpool2d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    output_size: tuple[int, ...] | None = None,
) -> Tensor:
    """Put the maxima of a 2-D pooling back at their indices, among zeros."""
    return max_unpool(2, x, indices, kernel_size, stride, padding, output_size)


def max_unpool3d(
    x: Tensor,
    indices: Tensor,
    kernel_size: Ints,
    stride: Ints | None = None,
    padding: Ints = 0,
    output_size: tuple[int, ...] | None = None,
) -> Tensor:
    """Put the maxima of a 3-D pooling back at their indices, among zeros."""
    return max_unpool(3, x, indices, kernel_size, stride, padding, output_size)
