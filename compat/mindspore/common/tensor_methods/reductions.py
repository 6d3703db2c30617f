"""Tensor's reductions. Most have two signatures, with `axis` and `keepdims` or with `dim` and `keepdim`."""

# mypy: disable-error-code="misc"
from __future__ import annotations

from typing import Any

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._api import is_1x
from mindspore._ops.arguments import Axis, DType, Operand, as_shape, cast_if_given, first_given, unpacked
from mindspore._ops.base import Tensor
from mindspore._ops.math import cumulative, norms, reductions, statistics


def _extreme(
    largest: bool,
    x: Tensor,
    axis: Axis = None,
    keepdims: bool = False,
    initial: Operand | None = None,
    where: Any = True,
    return_indices: bool = False,
) -> Any:
    if return_indices or isinstance(axis, int):
        pair = reductions.extreme_with_index(largest, x, axis, keepdims, initial, where)
        return pair if return_indices else pair[0]
    return (reductions.amax if largest else reductions.amin)(x, axis, keepdims, initial=initial, where=where)


def _overloaded_extreme(largest: bool, x: Tensor, args: tuple, options: dict[str, Any]) -> Any:
    # MindSpore tries the signature with `dim` first, and that one returns the positions too.
    fits_dim = options.keys() <= {"dim", "keepdim"} and len(args) <= 2
    dim = args[0] if args else options.get("dim")
    if fits_dim and isinstance(dim, int) and not is_1x():
        return reductions.extreme_with_index(
            largest, x, dim, args[1] if len(args) > 1 else options.get("keepdim", False)
        )
    return _extreme(largest, x, *args, **options)


def _spread(
    function: Any,
    x: Tensor,
    axis: Axis,
    ddof: int,
    keepdims: bool,
    dim: Axis,
    correction: int | None,
    keepdim: bool | None,
) -> Tensor:
    if dim is None and correction is None and keepdim is None:
        return function(x, axis, ddof, keepdims)
    return function(x, first_given(dim, axis), first_given(correction, 1), bool(keepdim))


class ReductionMethods:
    __slots__ = ()

    amax, amin, aminmax = reductions.amax, reductions.amin, reductions.aminmax
    logsumexp, nanmean = reductions.logsumexp, reductions.nanmean
    nanmedian, quantile, nanquantile = statistics.nanmedian, statistics.quantile, statistics.nanquantile
    cov, histc, bincount = statistics.cov, statistics.histc, statistics.bincount
    cumprod, logcumsumexp, diff = cumulative.cumprod, cumulative.logcumsumexp, cumulative.diff
    cummax, cummin = cumulative.cummax, cumulative.cummin
    norm, renorm = norms.norm, norms.renorm

    def sum(
        self: Tensor,
        axis: Axis = None,
        *rest: Any,
        dtype: DType = None,
        keepdims: bool = False,
        initial: Operand | None = None,
        dim: Axis = None,
        keepdim: bool = False,
    ) -> Tensor:
        """`sum(axis, dtype, keepdims, initial)` or `sum(dim, keepdim)`; integers and booleans give int64."""
        if rest and isinstance(rest[0], bool):
            (keepdim,) = rest
        elif rest:
            dtype, keepdims, initial = rest + (dtype, keepdims, initial)[len(rest) :]
        total = reductions.sum(self, first_given(dim, axis), keepdims or keepdim, dtype=dtype)
        return total if initial is None else _ops.cast(_ops.add(total, initial), total.dtype)

    def nansum(
        self: Tensor,
        axis: Axis = None,
        keepdims: bool = False,
        *,
        dtype: DType = None,
        dim: Axis = None,
        keepdim: bool = False,
    ) -> Tensor:
        """See `ops.nansum`."""
        return reductions.nansum(self, first_given(dim, axis), keepdims or keepdim, dtype=dtype)

    def sum_to_size(self: Tensor, *size: Any) -> Tensor:
        """Sum over the axes along which `size` would broadcast to this tensor's shape."""
        shape = as_shape("sum_to_size", unpacked(size))
        padded = (1,) * (self.ndim - len(shape)) + shape
        if len(padded) > self.ndim or any(wanted not in (1, own) for wanted, own in zip(padded, self.shape)):
            raise ValueError(f"For 'sum_to_size', the size {shape} does not broadcast to the shape {self.shape}.")
        axes = tuple(axis for axis, wanted in enumerate(padded) if wanted == 1)
        return _ops.reshape(reductions.sum(self, axes) if axes else self, shape)

    def mean(
        self: Tensor,
        axis: Axis = None,
        keep_dims: bool = False,
        *,
        dim: Axis = None,
        keepdim: bool = False,
        keepdims: bool = False,
        dtype: DType = None,
    ) -> Tensor:
        """See `ops.mean`."""
        return reductions.mean(cast_if_given(self, dtype), first_given(dim, axis), keep_dims or keepdim or keepdims)

    def prod(
        self: Tensor,
        axis: Axis = None,
        keep_dims: bool = False,
        dtype: DType = None,
        *,
        dim: Axis = None,
        keepdim: bool = False,
    ) -> Tensor:
        """See `ops.prod`."""
        return reductions.prod(self, first_given(dim, axis), keep_dims or keepdim, dtype)

    def all(
        self: Tensor, axis: Axis = None, keep_dims: bool = False, *, dim: Axis = None, keepdim: bool = False
    ) -> Tensor:
        """See `ops.all`."""
        return reductions.all(self, first_given(dim, axis), keep_dims or keepdim)

    def any(
        self: Tensor, axis: Axis = None, keep_dims: bool = False, *, dim: Axis = None, keepdim: bool = False
    ) -> Tensor:
        """See `ops.any`."""
        return reductions.any(self, first_given(dim, axis), keep_dims or keepdim)

    def max(self: Tensor, *args: Any, **options: Any) -> Any:
        """`max(dim, keepdim)` gives values and positions; `max(axis=, keepdims=, initial=, where=)` only values."""
        return _overloaded_extreme(True, self, args, options)

    def min(self: Tensor, *args: Any, **options: Any) -> Any:
        """`min(dim, keepdim)` gives values and positions; `min(axis=, keepdims=, initial=, where=)` only values."""
        return _overloaded_extreme(False, self, args, options)

    def ptp(self: Tensor, axis: Axis = None, keepdims: bool = False) -> Tensor:
        """The maximum less the minimum."""
        return _ops.sub(reductions.amax(self, axis, keepdims), reductions.amin(self, axis, keepdims))

    def argmax(
        self: Tensor, axis: int | None = None, keepdims: bool = False, *, dim: int | None = None, keepdim: bool = False
    ) -> Tensor:
        """See `ops.argmax`; 1.x gives int32."""
        return reductions.arg_extreme(
            True, self, first_given(dim, axis), keepdims or keepdim, mstype.int32 if is_1x() else mstype.int64
        )

    def argmin(
        self: Tensor, axis: int | None = None, keepdims: bool = False, *, dim: int | None = None, keepdim: bool = False
    ) -> Tensor:
        """See `ops.argmin`."""
        return reductions.argmin(self, first_given(dim, axis), keepdims or keepdim)

    def argmax_with_value(self: Tensor, axis: int = 0, keep_dims: bool = False) -> tuple[Tensor, Tensor]:
        """The maximum, then its position."""
        return reductions.extreme_with_index(True, self, axis, keep_dims)

    def argmin_with_value(self: Tensor, axis: int = 0, keep_dims: bool = False) -> tuple[Tensor, Tensor]:
        """The minimum, then its position."""
        return reductions.extreme_with_index(False, self, axis, keep_dims)

    def median(
        self: Tensor, axis: int = -1, keepdims: bool = False, *, dim: int | None = None, keepdim: bool = False
    ) -> tuple[Tensor, Tensor]:
        """See `ops.median`."""
        return statistics.median(self, first_given(dim, axis), keepdims or keepdim)

    def var(
        self: Tensor,
        axis: Axis = None,
        ddof: int = 0,
        keepdims: bool = False,
        *,
        dim: Axis = None,
        correction: int | None = None,
        keepdim: bool | None = None,
    ) -> Tensor:
        """The variance over `n - ddof`; with `dim` or `keepdim`, over `n - 1` unless `correction` is given."""
        return _spread(statistics.var, self, axis, ddof, keepdims, dim, correction, keepdim)

    def std(
        self: Tensor,
        axis: Axis = None,
        ddof: int = 0,
        keepdims: bool = False,
        *,
        dim: Axis = None,
        correction: int | None = None,
        keepdim: bool | None = None,
    ) -> Tensor:
        """The square root of `var`."""
        return _spread(statistics.std, self, axis, ddof, keepdims, dim, correction, keepdim)

    def count_nonzero(
        self: Tensor, axis: Axis = (), keep_dims: bool = False, dtype: DType = None, *, dim: Axis = None
    ) -> Tensor:
        """See `ops.count_nonzero`."""
        return reductions.count_nonzero(self, first_given(dim, axis), keep_dims, first_given(dtype, mstype.int32))

    def cumsum(self: Tensor, axis: int | None = None, dtype: DType = None, *, dim: int | None = None) -> Tensor:
        """Running sums along an axis, or along the flattened tensor."""
        axis = first_given(dim, axis)
        return cumulative.cumsum(_ops.ravel(self) if axis is None else self, first_given(axis, 0), dtype)
