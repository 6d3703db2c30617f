"""The base class of losses."""

from mindspore import ops
from mindspore._ops.base import dispatch
from mindspore._ops.nn.arguments import check_reduction
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from msjax.ops.losses import weighted_loss

__all__ = ["LossBase", "_Loss"]


class LossBase(Cell):
    """A loss with a `reduction` of "mean", "sum" or "none"; a subclass's `construct` ends in `get_loss`."""

    def __init__(self, reduction: str | None = "mean") -> None:
        super().__init__()
        self._reduction = check_reduction(self.cls_name, reduction or "none")
        self.average, self.reduce = self._reduction != "sum", self._reduction != "none"
        # Subclasses in scripts call these.
        self.reduce_mean = ops.ReduceMean()
        self.reduce_sum = ops.ReduceSum()
        self.mul = ops.Mul()
        self.cast = ops.Cast()

    def get_axis(self, x: Tensor) -> tuple[int, ...]:
        """All the axes of `x`."""
        return tuple(range(x.ndim))

    def get_loss(self, x: Tensor, weights: Tensor | float = 1.0) -> Tensor:
        """Weight the losses `x` and reduce them, in float32."""
        reduction = "none" if not self.reduce else "mean" if self.average else "sum"
        return dispatch(weighted_loss, x, weights, reduction=reduction)


_Loss = LossBase


class Reducing(LossBase):
    """A built-in loss, which shows its `reduction` as an attribute."""

    def __init__(self, reduction: str | None = "mean") -> None:
        super().__init__(reduction)
        self.reduction = self._reduction
