"""Operators on the parts of sparse tensors. Which entries exist is worked out on the host; their values are not."""

import itertools

import numpy as np

from mindspore import _dtype as mstype
from mindspore._ops.arguments import Shape, as_ints, as_shape
from mindspore._ops.array.creation import arange, zeros
from mindspore._ops.array.gathering import gather
from mindspore._ops.array.joining import unstack
from mindspore._ops.array.scattering import merge_slices, scatter_nd
from mindspore._ops.array.shapes import adjoint, expand_dims
from mindspore._ops.array.sorting import searchsorted
from mindspore._ops.base import Tensor, as_tensor, cast, read
from mindspore._ops.math.arithmetic import mul, sub
from mindspore._ops.math.unary import conj

__all__ = ["coalesce", "coo2csr", "csr2coo"]


def sparse_to_dense(indices: Tensor, values: Tensor, sparse_shape: Shape) -> Tensor:
    """The dense tensor; values at one position are summed."""
    return scatter_nd(indices, values, sparse_shape)


def merge_duplicates(indices: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
    """The distinct rows of `indices` in order, and the sum of the values of each."""
    distinct, inverse = np.unique(read(indices), axis=0, return_inverse=True)
    totals = zeros((len(distinct), *values.shape[1:]), values.dtype)
    if len(distinct):
        totals = merge_slices("add", totals, as_tensor(inverse.ravel()), values)
    return as_tensor(distinct), totals


def coalesce(x_indices: Tensor, x_values: Tensor, x_shape: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Sort the entries and sum those at one position; here each position is a column of `x_indices`."""
    indices, values = merge_duplicates(x_indices.T, x_values)
    return indices.T, values, x_shape


def csr2coo(indptr: Tensor, nnz: int) -> Tensor:
    """The row of each entry, from where each row starts."""
    return cast(sub(searchsorted(indptr, arange(nnz), right=True), 1), indptr.dtype)


def coo2csr(row_indices: Tensor, height: int) -> Tensor:
    """Where each row starts, from the sorted rows of the entries."""
    return cast(searchsorted(row_indices, arange(height + 1)), row_indices.dtype)


def sparse_matmul(
    indices: Tensor,
    values: Tensor,
    sparse_shape: Shape,
    dense: Tensor,
    adjoint_st: bool = False,
    adjoint_dt: bool = False,
) -> Tensor:
    """The product of a sparse and a dense matrix, either of which may be replaced by its adjoint."""
    (rows, columns), (height, width) = unstack(indices, 1), as_shape("SparseTensorDenseMatmul", sparse_shape)
    if adjoint_st:
        rows, columns, height, width, values = columns, rows, width, height, conj(values)
    dense = adjoint(dense) if adjoint_dt else dense
    if dense.ndim != 2 or dense.shape[0] != width:
        raise ValueError(f"A sparse {height} by {width} matrix cannot multiply one of shape {dense.shape}.")
    terms = mul(expand_dims(values, 1), gather(dense, columns, 0))
    return merge_slices("add", zeros((height, dense.shape[1]), terms.dtype), rows, terms)


def sparse_slice(
    indices: Tensor, values: Tensor, shape: Tensor, start: Tensor, size: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The indices, values and shape of the block of `size` that begins at `start`."""
    shifted, extent = read(indices) - read(start), np.clip(read(shape) - read(start), 0, read(size))
    kept = np.flatnonzero(((shifted >= 0) & (shifted < extent)).all(1))
    return as_tensor(shifted[kept]), gather(values, as_tensor(kept), 0), as_tensor(extent)


def _sequences(indices: Tensor, values: Tensor) -> dict[tuple[int, ...], list]:
    entries = sorted(zip(read(indices).tolist(), read(values).tolist()))
    return {
        key: [value for _, value in group]
        for key, group in itertools.groupby(entries, lambda entry: tuple(entry[0][:-1]))
    }


def _levenshtein(first: list, second: list) -> int:
    costs = list(range(len(second) + 1))
    for done, item in enumerate(first, 1):
        previous, costs = costs, [done]
        for position, other in enumerate(second):
            costs.append(min(previous[position] + (item != other), previous[position + 1] + 1, costs[-1] + 1))
    return costs[-1]


def edit_distance(
    hypothesis: tuple[Tensor, Tensor, Tensor], truth: tuple[Tensor, Tensor, Tensor], normalize: bool
) -> Tensor:
    """The Levenshtein distance between the sequences along the last axis of two `(indices, values, shape)`."""
    guesses, truths = _sequences(*hypothesis[:2]), _sequences(*truth[:2])
    distances = np.zeros(np.maximum(as_ints(hypothesis[2]), as_ints(truth[2]))[:-1])
    for key in guesses.keys() | truths.keys():
        distance, length = _levenshtein(guesses.get(key, []), truths.get(key, [])), len(truths.get(key, []))
        distances[key] = distance if not normalize else distance / length if length else np.inf
    return as_tensor(distances, mstype.float32)


def ragged_range(starts: Tensor, limits: Tensor, deltas: Tensor) -> tuple[Tensor, Tensor]:
    """Where each of several ranges starts in their concatenation, and that concatenation."""
    ranges = [np.arange(*bounds) for bounds in np.broadcast(read(starts), read(limits), read(deltas))]
    return as_tensor(np.cumsum([0, *map(len, ranges)])), as_tensor(np.concatenate(ranges), starts.dtype)
