"""Normalization."""

from typing import Any

from mindspore._checks import check_choice, check_int, check_number
from mindspore._engine import intercept
from mindspore._ops.base import Tensor, dispatch, write
from mindspore._ops.collectives import Ranks, all_gather
from mindspore._ops.nn.arguments import Ints
from msjax.ops import normalization as kernels

__all__ = ["batch_norm", "layer_norm", "group_norm", "rms_norm", "add_layer_norm", "add_rms_norm", "lrn"]


def normalize_batch(
    x: Tensor,
    gamma: Tensor | None,
    beta: Tensor | None,
    mean: Tensor | None,
    variance: Tensor | None,
    training: bool,
    momentum: float,
    epsilon: float,
    axis: int = 1,
    ranks: Ranks = (),
) -> Tensor:
    """Batch normalization with checked arguments; training moves `mean` and `variance` in place."""
    if training and len(ranks) > 1:
        return _normalize_together(x, gamma, beta, mean, variance, momentum, epsilon, ranks)
    if not training or mean is None or variance is None:
        return dispatch(
            kernels.batch_norm, x, gamma, beta, mean, variance, training=training, epsilon=epsilon, axis=axis
        )
    y, new_mean, new_variance = dispatch(
        kernels.batch_norm, x, gamma, beta, mean, variance, momentum, training=True, epsilon=epsilon, axis=axis
    )
    write(mean, new_mean)
    write(variance, new_variance)
    return y


def _normalize_together(
    x: Tensor, gamma: Any, beta: Any, mean: Any, variance: Any, momentum: float, epsilon: float, ranks: Ranks
) -> Tensor:
    """Training-mode batch normalization over the batches of all `ranks`."""
    with intercept(None):
        shares = all_gather(dispatch(kernels.channel_summary, x), ranks)
        batch_mean, batch_variance, unbiased = dispatch(kernels.pooled_moments, shares)
        if mean is not None:
            write(mean, dispatch(kernels.moving_average, mean, batch_mean, momentum))
            write(variance, dispatch(kernels.moving_average, variance, unbiased, momentum))
    return normalize_batch(x, gamma, beta, batch_mean, batch_variance, False, momentum, epsilon)


def batch_norm(
    input_x: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None,
    bias: Tensor | None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
) -> Tensor:
    """Normalize each channel by the running statistics, or when `training` by the batch's, which then update them."""
    check_number("batch_norm", "momentum", momentum, 0, 1)
    return normalize_batch(input_x, weight, bias, running_mean, running_var, training, momentum, eps)


def layer_norm(
    input: Tensor, normalized_shape: Ints, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    """Normalize over the last axes, which have `normalized_shape`."""
    shape = (normalized_shape,) if isinstance(normalized_shape, int) else tuple(normalized_shape)
    if input.shape[-len(shape) :] != shape:
        raise ValueError(f"For 'layer_norm', the input's shape must end in {shape}, but got {input.shape}.")
    return dispatch(kernels.layer_norm, input, weight, bias, begin_axis=-len(shape), epsilon=eps)


def group_norm(
    input: Tensor, num_groups: int, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5
) -> Tensor:
    """Normalize each sample over groups of adjacent channels."""
    groups = check_int("group_norm", "num_groups", num_groups, 1)
    return dispatch(kernels.group_norm, input, weight, bias, groups=groups, epsilon=eps)


def rms_norm(x: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor]:
    """`gamma x / rms(x)` over the axes of `gamma`, and `1 / rms(x)`."""
    return dispatch(kernels.rms_norm, x, gamma, epsilon=epsilon)


def add_layer_norm(
    x1: Tensor, x2: Tensor, gamma: Tensor, beta: Tensor, epsilon: float = 1e-5, additional_output: bool = False
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """`layer_norm(x1 + x2)`, the mean, the inverse deviation and the sum, which is always computed."""
    return dispatch(kernels.add_layer_norm, x1, x2, gamma, beta, epsilon=epsilon)


def add_rms_norm(x1: Tensor, x2: Tensor, gamma: Tensor, epsilon: float = 1e-6) -> tuple[Tensor, Tensor, Tensor]:
    """Both results of `rms_norm(x1 + x2)`, and the sum."""
    total = x1 + x2
    return (*rms_norm(total, gamma, epsilon), total)


def lrn(
    x: Tensor,
    depth_radius: int = 5,
    bias: float = 1.0,
    alpha: float = 1.0,
    beta: float = 0.5,
    norm_region: str = "ACROSS_CHANNELS",
) -> Tensor:
    """Local response normalization: `x / (bias + alpha Σ x²)^beta` over the channels within `depth_radius`."""
    check_choice("lrn", "norm_region", norm_region, ("ACROSS_CHANNELS",))
    radius = check_int("lrn", "depth_radius", depth_radius, 0)
    return dispatch(kernels.local_response_norm, x, radius=radius, bias=bias, alpha=alpha, beta=beta)
