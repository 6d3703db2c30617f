"""Layers that wrap one mathematical or array operator."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax.scipy import special

from mindspore import _dtype as mstype
from mindspore import ops
from mindspore._checks import check_axis, check_bool, check_int, check_number, check_type
from mindspore._ops.base import binary, cast, dispatch
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from msjax.ops.normalization import clip_norms, moments
from msjax.ops.norms import vector_norm

__all__ = [
    "ClipByNorm", "Norm", "Moments", "ReduceLogSumExp", "L1Regularizer", "OneHot", "Range", "Roll", "Tril", "Triu",
    "MatMul", "MatInverse", "MatDet", "MatrixDiag", "MatrixDiagPart", "MatrixSetDiag",
    "LGamma", "DiGamma", "IGamma", "LBeta", "TimeDistributed",
]  # fmt: skip

Axes = int | tuple[int, ...] | None


class _Reduction(Cell):
    def __init__(self, axis: Axes = (), keep_dims: bool = False) -> None:
        super().__init__()
        self.axis, self.keep_dims = axis, check_bool(self.cls_name, "keep_dims", keep_dims)
        self._axes = None if axis == () else axis


class Norm(_Reduction):
    """The Euclidean norm over `axis`."""

    def construct(self, x: Tensor) -> Tensor:
        return dispatch(vector_norm, x, order=2, axis=self._axes, keepdims=self.keep_dims)

    def extend_repr(self) -> str:
        return f"axis={self.axis}, keep_dims={self.keep_dims}"


class Moments(_Reduction):
    """The mean and the biased variance over `axis`."""

    def __init__(self, axis: Axes = None, keep_dims: bool | None = None) -> None:
        super().__init__(axis, bool(keep_dims))

    def construct(self, x: Tensor) -> tuple[Tensor, Tensor]:
        mean, variance = dispatch(moments, x, axis=self._axes, keepdims=self.keep_dims)
        return cast(mean, x.dtype), cast(variance, x.dtype)


class ReduceLogSumExp(_Reduction):
    """`log(sum(exp(x)))` over `axis`, without overflow."""

    def construct(self, x: Tensor) -> Tensor:
        return dispatch(special.logsumexp, x, axis=self._axes, keepdims=self.keep_dims)


class ClipByNorm(Cell):
    """Scale down to a Euclidean norm over `axis` of at most `clip_norm`; the result is float32."""

    def __init__(self, axis: Axes = None) -> None:
        super().__init__()
        self.axis = axis

    def construct(self, x: Tensor, clip_norm: Tensor | float) -> Tensor:
        return dispatch(clip_norms, cast(x, mstype.float32), clip_norm, axis=None if self.axis == () else self.axis)


class L1Regularizer(Cell):
    """`scale * sum(|weights|)`."""

    def __init__(self, scale: float) -> None:
        super().__init__()
        self.scale = float(check_number("L1Regularizer", "scale", scale, 0, np.inf, open_low=True, open_high=True))

    def construct(self, weights: Tensor) -> Tensor:
        return cast(ops.abs(weights).sum(), mstype.float32) * self.scale


class OneHot(Cell):
    """See `ops.one_hot`."""

    def __init__(
        self, axis: int = -1, depth: int = 1, on_value: float = 1.0, off_value: float = 0.0, dtype: Any = mstype.float32
    ) -> None:
        super().__init__()
        self.onehot = ops.OneHot(axis)
        self.depth, self.dtype = depth, dtype
        self.on_value, self.off_value = cast(on_value, dtype), cast(off_value, dtype)

    def construct(self, indices: Tensor) -> Tensor:
        return self.onehot(indices, self.depth, self.on_value, self.off_value)


class Range(Cell):
    """A fixed range, in int32 or float32."""

    def __init__(self, start: float, limit: float | None = None, delta: float = 1) -> None:
        super().__init__()
        if delta == 0:
            raise ValueError("For 'Range', 'delta' must not be 0.")
        values: np.ndarray = np.arange(start, limit, delta)
        self.result_tensor = Tensor(values, mstype.float32 if values.dtype.kind == "f" else mstype.int32)

    def construct(self) -> Tensor:
        return self.result_tensor


class Roll(Cell):
    """See `ops.roll`."""

    def __init__(self, shift: Any, axis: Any) -> None:
        super().__init__()
        self.shift, self.axis = shift, axis

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.roll(input_x, self.shift, self.axis)


class Tril(Cell):
    """Zero the elements above diagonal `k`."""

    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return ops.tril(x, k)


class Triu(Cell):
    """Zero the elements below diagonal `k`."""

    def construct(self, x: Tensor, k: int = 0) -> Tensor:
        return ops.triu(x, k)


class MatMul(Cell):
    """`ops.matmul`, with either matrix transposed first."""

    def __init__(self, transpose_x1: bool = False, transpose_x2: bool = False) -> None:
        super().__init__()
        self.transpose_x1 = check_bool("MatMul", "transpose_x1", transpose_x1)
        self.transpose_x2 = check_bool("MatMul", "transpose_x2", transpose_x2)

    def construct(self, x1: Tensor, x2: Tensor) -> Tensor:
        x1 = x1.swapaxes(-1, -2) if self.transpose_x1 and x1.ndim > 1 else x1
        x2 = x2.swapaxes(-1, -2) if self.transpose_x2 and x2.ndim > 1 else x2
        return ops.matmul(x1, x2)


class MatInverse(Cell):
    """The inverse of each matrix."""

    def construct(self, a: Tensor) -> Tensor:
        return dispatch(jnp.linalg.inv, a)


class MatDet(Cell):
    """The determinant of each matrix."""

    def construct(self, a: Tensor) -> Tensor:
        return dispatch(jnp.linalg.det, a)


class MatrixDiag(Cell):
    """Diagonal matrices from the vectors on the last axis."""

    def construct(self, input_x: Tensor) -> Tensor:
        return ops.diag_embed(input_x)


class MatrixDiagPart(Cell):
    """The diagonal of each matrix."""

    def construct(self, input_x: Tensor) -> Tensor:
        return dispatch(jnp.linalg.diagonal, input_x)


class MatrixSetDiag(Cell):
    """Each matrix with its diagonal replaced."""

    def construct(self, input_x: Tensor, diagonal: Tensor) -> Tensor:
        return ops.matrix_set_diag(input_x, diagonal)


class LGamma(Cell):
    """`log |Γ(x)|`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.lgamma(x)


class DiGamma(Cell):
    """The derivative of `log Γ(x)`."""

    def construct(self, x: Tensor) -> Tensor:
        return ops.digamma(x)


class IGamma(Cell):
    """The lower regularized incomplete gamma function."""

    def construct(self, a: Tensor, x: Tensor) -> Tensor:
        return ops.igamma(a, x)


class LBeta(Cell):
    """The logarithm of the beta function."""

    def construct(self, x: Tensor, y: Tensor) -> Tensor:
        return binary(special.betaln, x, y)


class TimeDistributed(Cell):
    """Apply `layer` to each slice along `time_axis`, or once, with that axis merged into `reshape_with_axis`.

    When merged, the time axis ends up next to the other one: after it, unless it started before it.
    """

    def __init__(self, layer: Any, time_axis: int, reshape_with_axis: int | None = None) -> None:
        super().__init__()
        self.layer = check_type("TimeDistributed", "layer", layer, (Cell, ops.Primitive))
        self.time_axis = check_int("TimeDistributed", "time_axis", time_axis)
        self.reshape_with_axis = reshape_with_axis

    def construct(self, inputs: Tensor) -> Tensor:
        time = check_axis("TimeDistributed", self.time_axis, inputs.ndim)
        if self.reshape_with_axis is None:
            return ops.stack([self.layer(step) for step in ops.unstack(inputs, time)], time)
        other = check_axis("TimeDistributed", self.reshape_with_axis, inputs.ndim)
        if other == time:
            raise ValueError(f"For 'TimeDistributed', 'reshape_with_axis' must not be the time axis, {time}.")
        first = other if time > other else other - 1
        moved = inputs.movedim(time, other + 1 if time > other else first)
        outputs = self.layer(moved.reshape(*moved.shape[:first], -1, *moved.shape[first + 2 :]))
        return outputs.reshape(*outputs.shape[:first], *moved.shape[first : first + 2], *outputs.shape[first + 1 :])
