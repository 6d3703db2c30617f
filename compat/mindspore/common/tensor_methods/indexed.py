"""Tensor's methods that read or write by index, and return a new tensor."""

# mypy: disable-error-code="misc"
from __future__ import annotations

from typing import Any

from mindspore._ops.arguments import Operand, first_given, unpacked
from mindspore._ops.array import gathering, scattering, segments, shapes, slicing
from mindspore._ops.base import Tensor
from mindspore._ops.math.arithmetic import scaled


def _add_elements(x: Tensor, dim: int, index: Tensor, src: Tensor) -> Tensor:
    return scattering.merge_elements("add", x, dim, index, src)


def added_slices(x: Tensor, dim: int, index: Tensor, source: Tensor, *, alpha: Operand = 1) -> Tensor:
    """A copy of `x` with `alpha * source` added to the slices at `index`."""
    return scattering.merge_slices("add", x, index, scaled(source, alpha), dim)


def _starts_with_dim(args: tuple, options: dict[str, Any]) -> bool:
    return "dim" in options or (bool(args) and not isinstance(args[0], Tensor))


class IndexedMethods:
    __slots__ = ()

    gather_elements, gather_nd, choose = gathering.gather_elements, gathering.gather_nd, gathering.choose
    masked_fill, masked_select, masked_scatter = (
        gathering.masked_fill,
        gathering.masked_select,
        gathering.masked_scatter,
    )
    scatter_sub, scatter_mul, scatter_div = (
        scattering.tensor_scatter_sub,
        scattering.tensor_scatter_mul,
        scattering.tensor_scatter_div,
    )
    scatter_max, scatter_min = scattering.tensor_scatter_max, scattering.tensor_scatter_min
    index_fill, index_put, inplace_update = scattering.index_fill, scattering.index_put, scattering.inplace_update
    select_scatter, slice_scatter = slicing.select_scatter, slicing.slice_scatter
    unsorted_segment_max, unsorted_segment_min = segments.unsorted_segment_max, segments.unsorted_segment_min
    unsorted_segment_prod = segments.unsorted_segment_prod

    def gather(self: Tensor, *args: Any, **options: Any) -> Tensor:
        """`gather(dim, index)` takes elements, and `gather(input_indices, axis, batch_dims=0)` slices."""
        return (gathering.gather_elements if _starts_with_dim(args, options) else gathering.gather)(
            self, *args, **options
        )

    def scatter_add(self: Tensor, *args: Any, **options: Any) -> Tensor:
        """`scatter_add(dim, index, src)` adds elements, and `scatter_add(indices, updates)` adds at coordinates."""
        return (_add_elements if _starts_with_dim(args, options) else scattering.tensor_scatter_add)(
            self, *args, **options
        )

    def index_add(self: Tensor, *args: Any, **options: Any) -> Tensor:
        """`index_add(dim, index, source, alpha=1)` returns a copy; `index_add(indices, y, axis)` is `ops.index_add`."""
        return (added_slices if _starts_with_dim(args, options) else scattering.index_add)(self, *args, **options)

    def select(self: Tensor, *args: Any, **options: Any) -> Tensor:
        """`select(dim, index)` is one slice, and `select(condition, y)` is `where`."""
        return (
            slicing.select_slice(self, *args, **options)
            if _starts_with_dim(args, options)
            else self.where(*args, **options)
        )

    def itemset(self: Tensor, *args: Any) -> Tensor:
        """A copy with the last argument at the position that the others give; a single int counts in flat order."""
        *position, value = args
        index = unpacked(tuple(position)) if position else 0
        if isinstance(index, tuple):
            return slicing.with_item(self, index, value)
        return shapes.view_as(slicing.with_item(shapes.ravel(self), index, value), self)

    def where(self: Tensor, condition: Tensor, y: Operand) -> Tensor:
        """This tensor where `condition` holds, and `y` elsewhere."""
        return gathering.where(condition, self, y)

    def scatter(self: Tensor, dim: int = 0, index: Any = None, src: Any = None, *, axis: int | None = None) -> Tensor:
        """See `ops.scatter`."""
        return scattering.scatter(self, first_given(axis, dim), index, src)

    def index_select(self: Tensor, axis: int = 0, index: Any = None, *, dim: int | None = None) -> Tensor:
        """See `ops.index_select`."""
        return gathering.index_select(self, first_given(dim, axis), index)

    def take(
        self: Tensor, indices: Any = None, axis: int | None = None, mode: str = "clip", *, index: Any = None
    ) -> Tensor:
        """NumPy's `take`, clipping by default."""
        return gathering.take_with_mode(self, first_given(index, indices), axis, mode)
