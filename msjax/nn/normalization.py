"""Normalization layers. They draw nothing, so they take no `rngs`."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
from flax import nnx
from jax import Array
from jax.typing import ArrayLike, DTypeLike

from msjax.ops.normalization import batch_norm, group_norm, layer_norm


def _scale_and_shift(shape: Any, affine: bool, gamma: ArrayLike, beta: ArrayLike, dtype: DTypeLike) -> list[Any]:
    # Without `affine`, MindSpore still keeps and saves both, but does not train them.
    return [(nnx.Param if affine else nnx.Variable)(jnp.full(shape, value, dtype)) for value in (gamma, beta)]


class _BatchNorm(nnx.Module):
    """Normalize each channel by the batch's statistics in training, and by their moving averages otherwise.

    `new = momentum * old + (1 - momentum) * batch`, with the unbiased variance. `use_batch_statistics` overrides the
    mode. `gamma_init` and `beta_init` are numbers or arrays.
    """

    _ranks: tuple[int, ...] = (5,)

    def __init__(
        self, num_features: int, eps: float = 1e-5, momentum: float = 0.9, affine: bool = True,
        *, gamma_init: ArrayLike = 1.0, beta_init: ArrayLike = 0.0, use_batch_statistics: bool | None = None,
        channels_last: bool = False, dtype: DTypeLike = jnp.float32,
    ) -> None:  # fmt: skip
        self.gamma, self.beta = _scale_and_shift(num_features, affine, gamma_init, beta_init, dtype)
        self.moving_mean = nnx.BatchStat(jnp.zeros(num_features, dtype))
        self.moving_variance = nnx.BatchStat(jnp.ones(num_features, dtype))
        self.eps, self.momentum, self.channels_last = eps, momentum, channels_last
        self.use_batch_statistics, self.use_running_average = use_batch_statistics, True

    def __call__(self, x: ArrayLike) -> Array:
        x = jnp.asarray(x)
        if x.ndim not in self._ranks:
            raise ValueError(
                f"For '{type(self).__name__}', the rank must be in {self._ranks}, but got shape {x.shape}."
            )
        training = not self.use_running_average if self.use_batch_statistics is None else self.use_batch_statistics
        y: Any = batch_norm(
            x, self.gamma[...], self.beta[...], self.moving_mean[...], self.moving_variance[...], 1 - self.momentum,
            training=training, epsilon=self.eps, axis=-1 if self.channels_last else 1,
        )  # fmt: skip
        if training:
            y, self.moving_mean[...], self.moving_variance[...] = y
        return y

    def set_view(self, use_running_average: bool | None = None) -> None:
        """The hook of `nnx.view`."""
        if use_running_average is not None:
            self.use_running_average = use_running_average


class BatchNorm1d(_BatchNorm):
    """Batch normalization of `(N, C)` or `(N, C, L)`."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Batch normalization of `(N, C, H, W)`."""

    _ranks = (4,)


class BatchNorm3d(nnx.Module):
    """Batch normalization of `(N, C, D, H, W)`, with the arguments of `BatchNorm2d`; its names begin with `bn2d.`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.bn2d = _BatchNorm(*args, **kwargs)

    def __call__(self, x: ArrayLike) -> Array:
        return self.bn2d(x)


class LayerNorm(nnx.Module):
    """Normalize over the axes from `begin_norm_axis` on; `gamma` and `beta` have `normalized_shape`."""

    def __init__(
        self, normalized_shape: int | Sequence[int], begin_norm_axis: int = -1, *, gamma_init: ArrayLike = 1.0,
        beta_init: ArrayLike = 0.0, epsilon: float = 1e-7, dtype: DTypeLike = jnp.float32,
    ) -> None:  # fmt: skip
        self.gamma, self.beta = _scale_and_shift(normalized_shape, True, gamma_init, beta_init, dtype)
        self.begin_norm_axis, self.epsilon = begin_norm_axis, epsilon

    def __call__(self, x: ArrayLike) -> Array:
        gamma, beta = self.gamma[...], self.beta[...]
        return layer_norm(jnp.asarray(x), gamma, beta, begin_axis=self.begin_norm_axis, epsilon=self.epsilon)


class GroupNorm(nnx.Module):
    """Normalize each sample of `(N, C, ...)` over groups of adjacent channels."""

    def __init__(
        self, num_groups: int, num_channels: int, eps: float = 1e-5, affine: bool = True,
        *, gamma_init: ArrayLike = 1.0, beta_init: ArrayLike = 0.0, channels_last: bool = False,
        dtype: DTypeLike = jnp.float32,
    ) -> None:  # fmt: skip
        if num_groups < 1 or num_channels % num_groups:
            raise ValueError(f"'num_groups' must divide {num_channels} channels, but got {num_groups}.")
        self.gamma, self.beta = _scale_and_shift(num_channels, affine, gamma_init, beta_init, dtype)
        self.num_groups, self.eps, self.channels_last = num_groups, eps, channels_last

    def __call__(self, x: ArrayLike) -> Array:
        axis = -1 if self.channels_last else 1
        y = group_norm(
            jnp.moveaxis(x, axis, 1), self.gamma[...], self.beta[...], groups=self.num_groups, epsilon=self.eps
        )
        return jnp.moveaxis(y, 1, axis)
