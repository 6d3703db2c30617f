"""Normalization layers."""

from typing import Any

from mindspore import _dtype as mstype
from mindspore import _groups, ops
from mindspore._checks import check_bool, check_int, check_number, check_type
from mindspore._ops.base import dispatch, write
from mindspore._ops.nn.arguments import check_rank, is_channels_last
from mindspore._ops.nn.normalization import normalize_batch
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import new_parameter
from msjax.ops import normalization as kernels

__all__ = [
    "BatchNorm1d", "BatchNorm2d", "BatchNorm3d", "SyncBatchNorm", "GlobalBatchNorm", "LayerNorm", "GroupNorm",
    "InstanceNorm1d", "InstanceNorm2d", "InstanceNorm3d", "LRN",
]  # fmt: skip


class _ChannelNorm(Cell):
    """A scale, a shift and moving statistics for each channel."""

    def __init__(
        self, num_features: int, eps: float, affine: bool, inits: tuple[Any, Any, Any, Any], dtype: Any
    ) -> None:
        super().__init__()
        name = self.cls_name
        self.num_features = check_int(name, "num_features", num_features, 1)
        self.eps = check_number(name, "eps", eps, 0)
        self.affine = check_bool(name, "affine", affine)
        self.gamma_init, self.beta_init, self.moving_mean_init, self.moving_var_init = inits
        shape = (num_features,)
        self.moving_mean = new_parameter(name, "mean", self.moving_mean_init, shape, dtype, False)
        self.moving_variance = new_parameter(name, "variance", self.moving_var_init, shape, dtype, False)
        self.gamma = new_parameter(name, "gamma", self.gamma_init, shape, dtype, affine)
        self.beta = new_parameter(name, "beta", self.beta_init, shape, dtype, affine)

    def _describe(self, momentum: float) -> str:
        return (
            f"num_features={self.num_features}, eps={self.eps}, momentum={momentum}, gamma={self.gamma}, "
            f"beta={self.beta}, moving_mean={self.moving_mean}, moving_variance={self.moving_variance}"
        )


class _BatchNorm(_ChannelNorm):
    """Normalize each channel by the batch's statistics in training, and by their moving averages otherwise.

    `new = momentum * old + (1 - momentum) * batch`. `use_batch_statistics` overrides the mode.
    """

    _ranks: tuple[int, ...] = (2, 3, 4, 5)
    _partners: tuple[int, ...] = ()  # the processes whose batches count as one

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: bool | None = None,
        data_format: str = "NCHW",
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__(num_features, eps, affine, (gamma_init, beta_init, moving_mean_init, moving_var_init), dtype)
        name = self.cls_name
        if use_batch_statistics not in (None, True, False):
            raise ValueError(
                f"For '{name}', 'use_batch_statistics' must be a bool or None, not {use_batch_statistics}."
            )
        self.use_batch_statistics = use_batch_statistics
        # MindSpore's attribute is the weight of the new value.
        self.momentum = 1.0 - check_number(name, "momentum", momentum, 0, 1)
        self.format = data_format
        self._axis = -1 if is_channels_last(name, data_format) else 1
        self.bn_train = ops.BatchNorm(True, eps, self.momentum, data_format)
        self.bn_infer = ops.BatchNorm(False, eps, self.momentum, data_format)

    def construct(self, x: Tensor) -> Tensor:
        if x.ndim not in self._ranks:
            check_rank(self.cls_name, x.shape, *self._ranks)
        training = self.training if self.use_batch_statistics is None else self.use_batch_statistics
        # As in MindSpore, the settings are the primitive's: assigning to `momentum` or `eps` later changes nothing.
        settings = (training, self.bn_train.momentum, self.bn_train.epsilon, self._axis, self._partners)
        return normalize_batch(x, self.gamma, self.beta, self.moving_mean, self.moving_variance, *settings)

    def extend_repr(self) -> str:
        return self._describe(1.0 - self.momentum)


class BatchNorm1d(_BatchNorm):
    """Batch normalization of `(N, C)` or `(N, C, L)`."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Batch normalization of `(N, C, H, W)`."""

    _ranks: tuple[int, ...] = (4,)


class SyncBatchNorm(_BatchNorm):
    """Batch normalization over the batches of all processes."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: bool | None = None,
        process_groups: list[list[int]] | None = None,
        dtype: Any = mstype.float32,
    ) -> None:
        inits = (gamma_init, beta_init, moving_mean_init, moving_var_init)
        super().__init__(num_features, eps, momentum, affine, *inits, use_batch_statistics, "NCHW", dtype)
        self.process_groups = process_groups
        if _groups.GlobalComm.INITED:
            rank, everyone = _groups.get_rank(), [_groups.members(None)]
            self._partners = next((tuple(group) for group in process_groups or everyone if rank in group), ())


class GlobalBatchNorm(SyncBatchNorm):
    """1.x's `SyncBatchNorm`, over groups of `device_num_each_group` neighbouring ranks."""

    def __init__(self, *args: Any, device_num_each_group: int = 2, **kwargs: Any) -> None:
        super().__init__(*args[:9], **kwargs)
        self.group_device_num = args[9] if len(args) > 9 else device_num_each_group
        if self._partners:
            first = _groups.get_rank() - _groups.get_rank() % self.group_device_num
            self._partners = self._partners[first : first + self.group_device_num]


class BatchNorm3d(Cell):
    """Batch normalization of `(N, C, D, H, W)`; checkpoints name its parameters `bn2d.gamma` and so on."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.9,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        moving_mean_init: Any = "zeros",
        moving_var_init: Any = "ones",
        use_batch_statistics: bool | None = None,
        dtype: Any = mstype.float32,
        *,
        data_format: str = "NCDHW",
    ) -> None:
        super().__init__()
        inits = (gamma_init, beta_init, moving_mean_init, moving_var_init)
        plane_format = "NHWC" if is_channels_last("BatchNorm3d", data_format, 3) else "NCHW"
        self.bn2d = BatchNorm2d(num_features, eps, momentum, affine, *inits, use_batch_statistics, plane_format, dtype)
        self.bn2d._ranks = (4, 5)

    def construct(self, x: Tensor) -> Tensor:
        check_rank("BatchNorm3d", x.shape, 5)
        return self.bn2d(x)


class _InstanceNorm(_ChannelNorm):
    """Normalize each channel of each sample, in both modes. `new = (1 - momentum) * old + momentum * batch`."""

    _rank: int

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float = 0.1,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__(num_features, eps, affine, (gamma_init, beta_init, "zeros", "ones"), dtype)
        self.momentum = check_number(self.cls_name, "momentum", momentum, 0, 1)

    def construct(self, x: Tensor) -> Tensor:
        check_rank(self.cls_name, x.shape, self._rank + 2)
        operands = (x, self.gamma, self.beta, self.moving_mean, self.moving_variance)
        y, mean, variance = dispatch(kernels.instance_norm, *operands, momentum=self.momentum, epsilon=self.eps)
        write(self.moving_mean, mean)
        write(self.moving_variance, variance)
        return y

    def extend_repr(self) -> str:
        return self._describe(self.momentum)


class InstanceNorm1d(_InstanceNorm):
    """Instance normalization of `(N, C, L)`."""

    _rank = 1


class InstanceNorm2d(_InstanceNorm):
    """Instance normalization of `(N, C, H, W)`."""

    _rank = 2


class InstanceNorm3d(_InstanceNorm):
    """Instance normalization of `(N, C, D, H, W)`."""

    _rank = 3


class LayerNorm(Cell):
    """Normalize over the axes from `begin_norm_axis` on; `gamma` and `beta` span those from `begin_params_axis` on."""

    def __init__(
        self,
        normalized_shape: tuple[int, ...] | list[int],
        begin_norm_axis: int = -1,
        begin_params_axis: int = -1,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        epsilon: float = 1e-7,
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__()
        shape = tuple(check_type("LayerNorm", "normalized_shape", normalized_shape, (tuple, list)))
        if not shape:
            raise ValueError("For 'LayerNorm', 'normalized_shape' must not be empty.")
        self.normalized_shape = normalized_shape
        self.begin_norm_axis, self.begin_params_axis, self.epsilon = begin_norm_axis, begin_params_axis, epsilon
        self.gamma = new_parameter("LayerNorm", "gamma", gamma_init, shape, dtype)
        self.beta = new_parameter("LayerNorm", "beta", beta_init, shape, dtype)
        self.layer_norm = ops.LayerNorm(begin_norm_axis, begin_params_axis, epsilon)

    def construct(self, input_x: Tensor) -> Tensor:
        axis, epsilon = self.layer_norm.begin_norm_axis, self.layer_norm.epsilon
        gamma, spanned = self.gamma, input_x.shape[self.layer_norm.begin_params_axis :]
        y = dispatch(kernels.layer_norm, input_x, gamma, self.beta, begin_axis=axis, epsilon=epsilon)
        if gamma.shape != spanned:
            raise ValueError(
                f"For 'LayerNorm', 'normalized_shape' must be the input's from 'begin_params_axis' on, {spanned}, "
                f"but got {gamma.shape}."
            )
        return y

    def extend_repr(self) -> str:
        return (
            f"normalized_shape={self.normalized_shape}, begin_norm_axis={self.begin_norm_axis}, "
            f"begin_params_axis={self.begin_params_axis}, gamma{self.gamma}, beta={self.beta}"
        )


class GroupNorm(Cell):
    """Normalize each sample over `num_groups` groups of adjacent channels."""

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        gamma_init: Any = "ones",
        beta_init: Any = "zeros",
        dtype: Any = mstype.float32,
    ) -> None:
        super().__init__()
        self.num_groups = check_int("GroupNorm", "num_groups", num_groups, 1)
        self.num_channels = check_int("GroupNorm", "num_channels", num_channels, 1)
        if num_channels % num_groups:
            raise ValueError(f"For 'GroupNorm', 'num_groups' must divide {num_channels} channels, not be {num_groups}.")
        self.eps = check_number("GroupNorm", "eps", eps)
        self.affine = check_bool("GroupNorm", "affine", affine)
        self.gamma = new_parameter("GroupNorm", "gamma", gamma_init, (num_channels,), dtype, affine)
        self.beta = new_parameter("GroupNorm", "beta", beta_init, (num_channels,), dtype, affine)

    def construct(self, x: Tensor) -> Tensor:
        return dispatch(kernels.group_norm, x, self.gamma, self.beta, groups=self.num_groups, epsilon=self.eps)

    def extend_repr(self) -> str:
        return f"num_groups={self.num_groups}, num_channels={self.num_channels}"


class LRN(Cell):
    """See `ops.lrn`."""

    def __init__(
        self,
        depth_radius: int = 5,
        bias: float = 1.0,
        alpha: float = 1.0,
        beta: float = 0.5,
        norm_region: str = "ACROSS_CHANNELS",
    ) -> None:
        super().__init__()
        self.lrn = ops.LRN(depth_radius, bias, alpha, beta, norm_region)

    def construct(self, input_x: Tensor) -> Tensor:
        return self.lrn(input_x)
