"""The steps of a batch norm that is shared between devices, and a convolution over time-major data."""

from mindspore import _ops
from mindspore._ops.base import Tensor, dispatch, write
from mindspore.mint.nn.functional import conv1d
from msjax.ops import normalization as kernels

__all__ = ["batch_norm_stats", "batch_norm_gather_stats_with_counts", "batch_norm_elemt", "conv_tbc"]


def batch_norm_stats(input: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    """Each channel's mean, and `1 / sqrt(variance + eps)`."""
    variance, mean = _ops.var_mean(input, (0, *range(2, input.ndim)))
    return mean, _ops.rsqrt(variance + eps)


def batch_norm_gather_stats_with_counts(
    input: Tensor,
    mean: Tensor,
    invstd: Tensor,
    running_mean: Tensor | None = None,
    running_var: Tensor | None = None,
    momentum: float = 0.1,
    eps: float = 1e-5,
    counts: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """Merge one row of `batch_norm_stats` per device, and update the running statistics in place."""
    if counts is None:
        raise ValueError("For 'batch_norm_gather_stats_with_counts', 'counts' is needed.")
    overall, inverse, unbiased = dispatch(kernels.pooled_statistics, mean, invstd, counts, epsilon=eps)
    for running, current in ((running_mean, overall), (running_var, unbiased)):
        if running is not None:
            write(running, dispatch(kernels.moving_average, running, current, momentum))
    return overall, inverse


def batch_norm_elemt(
    input: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    mean: Tensor | None = None,
    invstd: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """`(input - mean) * invstd * weight + bias` for each channel; `invstd` already includes `eps`."""
    for operator, operand in ((_ops.sub, mean), (_ops.mul, invstd), (_ops.mul, weight), (_ops.add, bias)):
        if operand is not None:
            input = operator(input, operand.reshape(-1, *[1] * (input.ndim - 2)))
    return input


def conv_tbc(input: Tensor, weight: Tensor, bias: Tensor, pad: int = 0) -> Tensor:
    """A 1-D convolution of `(time, batch, channel)` data with a `(width, in, out)` weight."""
    return conv1d(input.permute(1, 2, 0), weight.permute(2, 1, 0), bias, padding=pad).permute(2, 0, 1)
