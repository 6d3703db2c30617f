"""Normalization and dropout operators."""

import math
from typing import Any

from mindspore._checks import check_bool, check_int, check_number, check_type
from mindspore._ops.base import Tensor, dispatch, next_key, to_python
from mindspore._ops.nn import normalization as _ops
from mindspore._ops.nn.arguments import check_rank, is_channels_last
from mindspore.ops.primitive import Primitive
from msjax.ops import dropout
from msjax.ops import normalization as kernels

__all__ = [
    "BatchNorm", "FusedBatchNorm", "FusedBatchNormEx", "LayerNorm", "RmsNorm", "L2Normalize", "LRN",
    "Dropout", "Dropout2D", "Dropout3D", "DropoutGenMask", "DropoutDoMask",
]  # fmt: skip


class BatchNorm(Primitive):
    """`batch_norm`, followed twice by the mean and the biased variance that it used."""

    def __init__(
        self, is_training: bool = False, epsilon: float = 1e-5, momentum: float = 0.1, data_format: str = "NCHW"
    ) -> None:
        super().__init__()
        self.is_training = check_bool(self.name, "is_training", is_training)
        self.epsilon = check_number(self.name, "epsilon", epsilon, 0, 1)
        self.momentum = check_number(self.name, "momentum", momentum, 0, 1)
        self.format = self.data_format = data_format
        self._axis = -1 if is_channels_last(self.name, data_format) else 1

    def __call__(
        self, input_x: Tensor, scale: Tensor, bias: Tensor, mean: Tensor, variance: Tensor
    ) -> tuple[Tensor, ...]:
        y = _ops.normalize_batch(
            input_x, scale, bias, mean, variance, self.is_training, self.momentum, self.epsilon, self._axis
        )
        if self.is_training:
            others = tuple(i for i in range(input_x.ndim) if i != self._axis % input_x.ndim)
            mean, variance = dispatch(kernels.moments, input_x, axis=others)
        return y, mean, variance, mean, variance


class FusedBatchNorm(BatchNorm):
    """1.x's training `BatchNorm`; `mode` only chose a cuDNN algorithm."""

    def __init__(self, mode: int = 0, epsilon: float = 1e-5, momentum: float = 0.1, data_format: str = "NCHW") -> None:
        super().__init__(True, epsilon, momentum, data_format)
        self.mode = mode


class FusedBatchNormEx(FusedBatchNorm):
    """`FusedBatchNorm` with a sixth result, cuDNN's work space, which is empty here."""

    def __call__(
        self, input_x: Tensor, scale: Tensor, bias: Tensor, mean: Tensor, variance: Tensor
    ) -> tuple[Tensor, ...]:
        return (*super().__call__(input_x, scale, bias, mean, variance), mean[:0])


class LayerNorm(Primitive):
    """Layer normalization from `begin_norm_axis` on; also returns the mean and the variance."""

    def __init__(self, begin_norm_axis: int = 1, begin_params_axis: int = 1, epsilon: float = 1e-7) -> None:
        super().__init__()
        self.begin_norm_axis = check_int("LayerNorm", "begin_norm_axis", begin_norm_axis)
        self.begin_params_axis = check_int("LayerNorm", "begin_params_axis", begin_params_axis)
        self.epsilon = check_number("LayerNorm", "epsilon", epsilon)

    def __call__(self, input_x: Tensor, gamma: Tensor, beta: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        expected = input_x.shape[self.begin_params_axis :]
        if gamma.shape != expected:
            raise ValueError(f"For 'LayerNorm', 'gamma' must have shape {expected}, but got {gamma.shape}.")
        y = dispatch(kernels.layer_norm, input_x, gamma, beta, begin_axis=self.begin_norm_axis, epsilon=self.epsilon)
        axes = tuple(range(input_x.ndim)[self.begin_norm_axis :])
        return (y, *dispatch(kernels.moments, input_x, axis=axes, keepdims=True))


class RmsNorm(Primitive):
    """`rms_norm` with `epsilon` fixed."""

    def __init__(self, epsilon: float = 1e-6) -> None:
        super().__init__()
        self.epsilon = epsilon

    def __call__(self, x: Tensor, gamma: Tensor) -> tuple[Tensor, Tensor]:
        return _ops.rms_norm(x, gamma, self.epsilon)


class L2Normalize(Primitive):
    """`x / sqrt(max(sum(x²), epsilon))` along `axis`."""

    def __init__(self, axis: int | tuple[int, ...] = 0, epsilon: float = 1e-4) -> None:
        super().__init__()
        self.axis = check_type("L2Normalize", "axis", axis, (int, tuple, list))
        self.epsilon = check_number("L2Normalize", "epsilon", epsilon)

    def __call__(self, x: Tensor) -> Tensor:
        return dispatch(kernels.l2_normalize, x, axis=self.axis, epsilon=self.epsilon)


class LRN(Primitive):
    """`lrn` with its options fixed."""

    def __init__(
        self,
        depth_radius: int = 5,
        bias: float = 1.0,
        alpha: float = 1.0,
        beta: float = 0.5,
        norm_region: str = "ACROSS_CHANNELS",
    ) -> None:
        super().__init__()
        self.depth_radius, self.norm_region = depth_radius, norm_region
        self.bias, self.alpha, self.beta = bias, alpha, beta

    def __call__(self, x: Tensor) -> Tensor:
        return _ops.lrn(x, self.depth_radius, self.bias, self.alpha, self.beta, self.norm_region)


class _Seeded(Primitive):
    def __init__(self, Seed0: int = 0, Seed1: int = 0) -> None:
        super().__init__()
        self.Seed0, self.Seed1 = check_int(self.name, "Seed0", Seed0), check_int(self.name, "Seed1", Seed1)

    def _next_key(self) -> Any:
        return next_key(self.Seed1 or self.Seed0 or None)


class Dropout(_Seeded):
    """Keep each element with probability `keep_prob` and divide by it; also returns the mask, in the input's dtype."""

    def __init__(self, keep_prob: float = 0.5, Seed0: int = 0, Seed1: int = 0) -> None:
        super().__init__(Seed0, Seed1)
        self.keep_prob = check_number("Dropout", "keep_prob", keep_prob, 0, 1, open_low=True)

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return dispatch(dropout.dropout_with_mask, x, self._next_key(), self.keep_prob, mask_dtype=x.dtype.numpy)


class Dropout2D(Primitive):
    """Keep each channel of `(N, C, H, W)` with probability `keep_prob`; also returns a bool mask."""

    _rank = 2

    def __init__(self, keep_prob: float = 0.5) -> None:
        super().__init__()
        self.keep_prob = check_number(self.name, "keep_prob", keep_prob, 0, 1)

    def __call__(self, x: Tensor) -> tuple[Tensor, Tensor]:
        check_rank(self.name, x.shape, self._rank + 2)
        return dispatch(dropout.dropout_with_mask, x, next_key(), self.keep_prob, shared_axes=self._rank)


class Dropout3D(Dropout2D):
    """`Dropout2D` for `(N, C, D, H, W)`."""

    _rank = 3


class DropoutGenMask(_Seeded):
    """Draw a bit mask for `DropoutDoMask`."""

    def __call__(self, shape: tuple[int, ...], keep_prob: Tensor | float) -> Tensor:
        return dispatch(dropout.packed_mask, self._next_key(), keep_prob, size=math.prod(to_python(shape)))


class DropoutDoMask(Primitive):
    """Dropout under a mask from `DropoutGenMask`."""

    def __call__(self, input_x: Tensor, mask: Tensor, keep_prob: Tensor | float) -> Tensor:
        return dispatch(dropout.apply_packed_mask, input_x, mask, keep_prob)
