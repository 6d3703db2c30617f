"""Normalization layers with PyTorch's signatures and parameter names."""

from typing import Any

from mindspore import _dtype as mstype
from mindspore import _groups, ops
from mindspore._checks import check_int
from mindspore._ops.base import write
from mindspore._ops.nn.arguments import check_rank
from mindspore._ops.nn.normalization import normalize_batch
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer._weights import new_parameter

__all__ = ["BatchNorm1d", "BatchNorm2d", "BatchNorm3d", "SyncBatchNorm", "GroupNorm"]


class _BatchNorm(Cell):
    """Batch normalization. `new = (1 - momentum) * old + momentum * batch`; None averages all batches equally."""

    _ranks: tuple[int, ...]
    _partners: tuple[int, ...] = ()  # the processes whose batches count as one

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.num_features = check_int(self.cls_name, "num_features", num_features, 1)
        self.eps, self.momentum, self.affine, self.track_running_stats = eps, momentum, affine, track_running_stats
        self.dtype = dtype or mstype.float32

        def new(present: bool, name: str, init: str, train: bool) -> Any:
            return new_parameter(self.cls_name, name, init, (num_features,), self.dtype, train) if present else None

        self.weight, self.bias = new(affine, "weight", "ones", True), new(affine, "bias", "zeros", True)
        self.running_mean = new(track_running_stats, "running_mean", "zeros", False)
        self.running_var = new(track_running_stats, "running_var", "ones", False)
        self.num_batches_tracked: Any = None
        if track_running_stats:
            self.num_batches_tracked = Parameter(Tensor(0), name="num_batches_tracked", requires_grad=False)

    def reset_running_stats(self) -> None:
        if self.track_running_stats:
            write(self.running_mean, 0)
            write(self.running_var, 1)
            write(self.num_batches_tracked, 0)

    def reset_parameters(self) -> None:
        self.reset_running_stats()
        if self.affine:
            write(self.weight, 1)
            write(self.bias, 0)

    def construct(self, input: Tensor) -> Tensor:
        check_rank(self.cls_name, input.shape, *self._ranks)
        momentum: Any = self.momentum
        if self.training and self.track_running_stats:
            write(self.num_batches_tracked, self.num_batches_tracked + 1)
            momentum = 1 / self.num_batches_tracked if momentum is None else momentum
        statistics = (self.running_mean, self.running_var, self.training or not self.track_running_stats)
        return normalize_batch(input, self.weight, self.bias, *statistics, momentum, self.eps, 1, self._partners)

    def extend_repr(self) -> str:
        return (
            f"num_features={self.num_features}, eps={self.eps}, momentum={self.momentum}, affine={self.affine}, "
            f"track_running_stats={self.track_running_stats}"
        )


class BatchNorm1d(_BatchNorm):
    """Batch normalization of `(N, C)` or `(N, C, L)`."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Batch normalization of `(N, C, H, W)`."""

    _ranks = (4,)


class BatchNorm3d(_BatchNorm):
    """Batch normalization of `(N, C, D, H, W)`."""

    _ranks = (5,)


class SyncBatchNorm(_BatchNorm):
    """Batch normalization over the batches of all processes."""

    _ranks = (2, 3, 4, 5)

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: str | None = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, dtype)
        self.process_group = process_group
        if _groups.GlobalComm.INITED:
            self._partners = _groups.members(process_group)


class GroupNorm(Cell):
    """See `ops.group_norm`."""

    def __init__(
        self, num_groups: int, num_channels: int, eps: float = 1e-5, affine: bool = True, dtype: Any = None
    ) -> None:
        super().__init__()
        self.num_groups = check_int("GroupNorm", "num_groups", num_groups, 1)
        self.num_channels = check_int("GroupNorm", "num_channels", num_channels, 1)
        if num_channels % num_groups:
            raise ValueError(f"For 'GroupNorm', 'num_groups' must divide {num_channels} channels, not be {num_groups}.")
        self.eps, self.affine = eps, affine
        self.weight = new_parameter("GroupNorm", "weight", "ones", (num_channels,), dtype or mstype.float32, affine)
        self.bias = new_parameter("GroupNorm", "bias", "zeros", (num_channels,), dtype or mstype.float32, affine)

    def construct(self, input: Tensor) -> Tensor:
        return ops.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    def extend_repr(self) -> str:
        return f"num_groups={self.num_groups}, num_channels={self.num_channels}, eps={self.eps}, affine={self.affine}"
