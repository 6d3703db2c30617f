"""Tensor's methods that make, rearrange, cut and sort."""

# mypy: disable-error-code="misc"
from __future__ import annotations

import math
from typing import Any

from mindspore import _dtype as mstype
from mindspore._api import is_1x
from mindspore._old_arguments import old_keywords, old_order
from mindspore._ops import views
from mindspore._ops.arguments import Axis, DType, Operand, Shape, as_ints, as_shape, first_given, unpacked
from mindspore._ops.array import creation, gathering, joining, searching, shapes, slicing, sorting
from mindspore._ops.base import Tensor, as_tensor, dispatch_view
from mindspore._ops.placement import placed_like
from mindspore.common import sparse_tensor
from msjax.ops import shapes as kernels


class ArrayMethods:
    __slots__ = ()

    T = property(shapes.reverse_axes)
    mH = property(shapes.adjoint)
    numel = nelement = shapes.numel
    is_floating_point, is_complex, type_as = shapes.is_floating_point, shapes.is_complex, shapes.type_as
    t, adjoint, ravel = shapes.t, shapes.adjoint, shapes.ravel
    view_as = reshape_as = shapes.view_as
    swapaxes, swapdims = shapes.swapaxes, shapes.swapdims
    moveaxis = movedim = shapes.moveaxis
    expand_dims, unsqueeze, expand_as = shapes.expand_dims, shapes.unsqueeze, old_keywords(x="other")(shapes.expand_as)
    flip, fliplr, flipud, reverse = shapes.flip, shapes.fliplr, shapes.flipud, shapes.reverse
    roll, rot90, reverse_sequence = shapes.roll, shapes.rot90, shapes.reverse_sequence
    tensor_split, unbind = joining.tensor_split, joining.unbind
    hsplit, vsplit, dsplit = joining.hsplit, joining.vsplit, joining.dsplit
    fill = fills = creation.fills
    topk, top_k, msort, kthvalue = sorting.topk, sorting.top_k, sorting.msort, sorting.kthvalue
    nonzero, argwhere, unique = searching.nonzero, searching.argwhere, searching.sorted_unique
    unique_consecutive, unique_with_pad = searching.unique_consecutive, searching.unique_with_pad
    to_coo, to_csr = sparse_tensor.to_coo, sparse_tensor.to_csr

    @property
    def mT(self: Tensor) -> Tensor:
        """The last two axes exchanged."""
        return shapes.swapaxes(self, -1, -2)

    @property
    def H(self: Tensor) -> Tensor:
        """The conjugate transpose of a matrix."""
        return shapes.adjoint(self)

    def is_signed(self: Tensor) -> bool:
        """Whether the dtype can hold negative numbers."""
        return self.dtype.numpy.kind not in "ub"

    def reshape(self: Tensor, *sizes: Any, shape: Shape | None = None) -> Tensor:
        """The same elements in a shape given as sizes or as one sequence."""
        if shape is None:
            shape = sizes[0] if len(sizes) == 1 else sizes
        return views.reshaped(self, as_ints(shape))

    def view(self: Tensor, *shape: Any, dtype: DType = None) -> Tensor:
        """`reshape`, or given a dtype, the same bytes read as that."""
        if len(shape) == 1:
            shape = shape[0]
        if dtype is not None or isinstance(shape, mstype.Type):
            return shapes.bitcast(self, first_given(dtype, shape))
        return views.reshaped(self, as_ints(shape))

    def transpose(self: Tensor, *axes: Any, dim0: int | None = None, dim1: int | None = None) -> Tensor:
        """The axes in the order given, or reversed. Two ints exchange those axes, except for a matrix in 1.x."""
        if dim1 is not None:
            axes = (*axes, dim1) if dim0 is None else (dim0, dim1)
        if len(axes) == 2 and (self.ndim != 2 or not is_1x()):
            return dispatch_view(kernels.swap_axes, self, first=axes[0], second=axes[1])
        if not axes or axes[0] is None:
            return shapes.reverse_axes(self)
        return dispatch_view(kernels.transpose, self, axes=as_ints(unpacked(axes)))

    def permute(self: Tensor, *axes: Any, dims: Shape | None = None) -> Tensor:
        """The axes in the order given."""
        return dispatch_view(kernels.transpose, self, axes=as_ints(first_given(dims, unpacked(axes))))

    def flatten(self: Tensor, start_dim: Any = 0, end_dim: int = -1, *, order: str = "C") -> Tensor:
        """Merge the axes from `start_dim` to `end_dim`; by default all. A string in first place is `order`."""
        if isinstance(start_dim, str):
            order, start_dim = start_dim, 0
        return shapes.flatten(self, order, start_dim=start_dim, end_dim=end_dim)

    def squeeze(self: Tensor, *axes: Any, axis: Axis = None, dim: Axis = None) -> Tensor:
        """See `ops.squeeze`."""
        return shapes.squeeze(self, unpacked(axes) if axes else first_given(dim, axis))

    def broadcast_to(self: Tensor, *sizes: Any, shape: Shape | None = None) -> Tensor:
        """See `ops.broadcast_to`."""
        return shapes.broadcast_to(self, first_given(shape, unpacked(sizes)))

    def expand(self: Tensor, *sizes: Any, size: Shape | None = None) -> Tensor:
        """See `ops.broadcast_to`."""
        return shapes.broadcast_to(self, first_given(size, unpacked(sizes)))

    def tile(self: Tensor, *counts: Any, dims: Shape | None = None, reps: Shape | None = None) -> Tensor:
        """See `ops.tile`."""
        return shapes.tile(self, unpacked(counts) if counts else first_given(dims, reps))

    def repeat(self: Tensor, *counts: Any, repeats: Any = None, axis: int | None = None) -> Tensor:
        """`tile`, with a count for every axis. Other calls have the older meaning, NumPy's `repeat(repeats, axis)`."""
        counts = counts if repeats is None else (repeats,)
        if axis is None and not is_1x() and (len(counts) != 2 or isinstance(counts[0], int)):
            times = as_ints(unpacked(counts))
            if len(times) >= self.ndim and (len(counts) != 2 or times[1] > 0):
                return shapes.tile(self, times)
        return gathering.repeat_interleave(self, counts[0], counts[1] if len(counts) > 1 else axis)

    def repeat_interleave(
        self: Tensor, repeats: Any, dim: int | None = None, *, output_size: int | None = None
    ) -> Tensor:
        """See `ops.repeat_interleave`; `output_size` is the length to expect."""
        result = gathering.repeat_interleave(self, repeats, dim)
        if output_size not in (None, result.shape[dim or 0]):
            raise ValueError(
                f"For 'repeat_interleave', 'output_size' is {output_size}, but the result has shape {result.shape}."
            )
        return result

    def resize(self: Tensor, *new_shape: Any) -> Tensor:
        """The elements in a new shape, cut short or followed by zeros."""
        shape = as_shape("resize", unpacked(new_shape))
        size = math.prod(shape)
        padded = joining.cat([shapes.ravel(self), creation.zeros(max(size - self.size, 0), self.dtype)])
        return shapes.reshape(slicing.narrow(padded, 0, 0, size), shape)

    def narrow(self: Tensor, dim: int = 0, start: int = 0, length: int = 0, *, axis: int | None = None) -> Tensor:
        """See `ops.narrow`."""
        return slicing.narrow(self, first_given(axis, dim), start, length)

    @old_order(1, "axis", "output_num")
    def split(
        self: Tensor,
        split_size: Shape | None = None,
        dim: int = 0,
        *,
        split_size_or_sections: Shape | None = None,
        axis: int | None = None,
        output_num: int | None = None,
    ) -> tuple[Tensor, ...]:
        """See `ops.split`."""
        sizes, axis = first_given(split_size, split_size_or_sections), first_given(axis, dim)
        return joining.split(self, split_size_or_sections=sizes, axis=axis, output_num=output_num)

    def chunk(self: Tensor, chunks: int, dim: int = 0, *, axis: int | None = None) -> tuple[Tensor, ...]:
        """See `ops.chunk`."""
        return joining.chunk(self, chunks, first_given(axis, dim))

    def sort(
        self: Tensor, dim: int = -1, descending: bool = False, stable: bool = False, *, axis: int | None = None
    ) -> tuple[Tensor, Tensor]:
        """See `ops.sort`, which is always stable."""
        return sorting.sort(self, first_given(axis, dim), descending)

    def argsort(
        self: Tensor, dim: int = -1, descending: bool = False, stable: bool = False, *, axis: int | None = None
    ) -> Tensor:
        """See `ops.argsort`, which is always stable."""
        return sorting.argsort(self, first_given(axis, dim), descending)

    def searchsorted(self: Tensor, v: Any, side: str = "left", sorter: Any = None) -> Tensor:
        """Where `v` belongs in this sorted vector, as int32."""
        return sorting.searchsorted(
            self, v, out_int32=True, side=side, sorter=None if sorter is None else as_tensor(sorter)
        )

    def new_zeros(self: Tensor, size: Shape, dtype: DType = None) -> Tensor:
        """Zeros, by default in this tensor's dtype."""
        return creation.zeros(size, first_given(dtype, self.dtype))

    def new_ones(self: Tensor, size: Shape, dtype: DType = None) -> Tensor:
        """Ones, by default in this tensor's dtype."""
        return creation.ones(size, first_given(dtype, self.dtype))

    def new_full(self: Tensor, size: Shape, fill_value: Operand, *, dtype: DType = None) -> Tensor:
        """`fill_value`, by default in this tensor's dtype."""
        return creation.full(size, fill_value, dtype=first_given(dtype, self.dtype))

    def new_empty(self: Tensor, size: Shape, *, dtype: DType = None, device: Any = None) -> Tensor:
        """`new_zeros`: XLA has no uninitialised memory."""
        return placed_like(creation.zeros(size, first_given(dtype, self.dtype)), self, device)
