"""Diagonals and bands of matrices."""

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike


def tril(x: Array, *, diagonal: ArrayLike) -> Array:
    """`jnp.tril`, for a `diagonal` that may be traced."""
    return jnp.where(_offsets("Tril", x) <= diagonal, x, jnp.zeros((), x.dtype))


def triu(x: Array, *, diagonal: ArrayLike) -> Array:
    """`jnp.triu`, for a `diagonal` that may be traced."""
    return jnp.where(_offsets("Triu", x) >= diagonal, x, jnp.zeros((), x.dtype))


def _offsets(op: str, x: Array) -> Array:
    """The diagonal that each element of a matrix is on."""
    if x.ndim < 2:
        raise ValueError(f"For '{op}', the input must have at least two axes, but got shape {x.shape}.")
    return jnp.arange(x.shape[-1]) - jnp.arange(x.shape[-2])[:, None]


def diag(x: Array) -> Array:
    """An array of shape `x.shape * 2` with `x` on its diagonal."""
    return jnp.diag(x.ravel()).reshape(x.shape * 2)


def diag_part(x: Array) -> Array:
    """The inverse of `diag`."""
    half = x.shape[: x.ndim // 2]
    if x.shape != half * 2:
        raise ValueError(f"For 'DiagPart', the two halves of the shape must be equal, but got {x.shape}.")
    return jnp.diagonal(x.reshape(np.prod(half), -1)).reshape(half)


def diagonal_scatter(x: Array, source: ArrayLike, *, offset: int, axes: tuple[int, int]) -> Array:
    """`x` with `source` on a diagonal of the matrices on `axes`."""
    moved = jnp.moveaxis(x, axes, (-2, -1))
    rows, columns = np.nonzero(np.eye(moved.shape[-2], moved.shape[-1], offset, dtype=bool))
    return jnp.moveaxis(moved.at[..., rows, columns].set(jnp.asarray(source).astype(x.dtype)), (-2, -1), axes)


def diag_embed(x: Array, *, offset: int, axes: tuple[int, int]) -> Array:
    """Matrices on `axes` whose diagonals are the last axis of `x`."""
    size = x.shape[-1] + abs(offset)
    blank = jnp.zeros((*x.shape[:-1], size, size), x.dtype)
    return jnp.moveaxis(diagonal_scatter(blank, x, offset=offset, axes=(-2, -1)), (-2, -1), axes)


def fill_diagonal(x: Array, value: ArrayLike, *, wrap: bool) -> Array:
    """`value` on the main diagonal; with `wrap` it starts again below the square of a tall matrix."""
    mask = np.zeros(x.shape, bool)
    np.fill_diagonal(mask, True, wrap)
    return jnp.where(mask, jnp.asarray(value).astype(x.dtype), x)


def band_part(x: Array, *, lower: int, upper: int) -> Array:
    """Zero all but `lower` diagonals below and `upper` above the main one; a negative count keeps all."""
    x = x if lower < 0 else jnp.triu(x, -lower)
    return x if upper < 0 else jnp.tril(x, upper)


def _band_layout(rows: int, columns: int, band: tuple[int, int], align: str) -> tuple[np.ndarray, ...]:
    """The row, column and validity of each slot of a packed band, with the top diagonal first."""
    offsets = np.arange(band[1], band[0] - 1, -1)[:, None]
    lengths = np.minimum(rows + np.minimum(offsets, 0), columns - np.maximum(offsets, 0))
    if offsets.size == 0 or lengths.min() <= 0:
        raise ValueError(f"The diagonals {band} do not lie in a {rows} by {columns} matrix.")
    above, below = align.split("_")
    right = np.where(offsets >= 0, above == "RIGHT", below == "RIGHT")
    step = np.arange(lengths.max()) - right * (lengths.max() - lengths)
    valid = (step >= 0) & (step < lengths)
    return (step - np.minimum(offsets, 0)) * valid, (step + np.maximum(offsets, 0)) * valid, valid


def pack_band(x: Array, padding: ArrayLike, *, band: tuple[int, int], align: str) -> Array:
    """The diagonals `band[0]` to `band[1]` as padded rows; a single one has no axis of its own."""
    row, column, valid = _band_layout(x.shape[-2], x.shape[-1], band, align)
    packed = jnp.where(valid, x[..., row, column], padding).astype(x.dtype)
    return packed[..., 0, :] if band[0] == band[1] else packed


def set_band(x: Array, packed: Array, *, band: tuple[int, int], align: str) -> Array:
    """`x` with the diagonals that `pack_band` would read replaced."""
    row, column, valid = _band_layout(x.shape[-2], x.shape[-1], band, align)
    packed = packed[..., None, :] if band[0] == band[1] else packed
    if packed.shape[-2:] != valid.shape:
        raise ValueError(f"The diagonals must have shape {valid.shape}, but got {packed.shape[-2:]}.")
    return x.at[..., row[valid], column[valid]].set(packed[..., valid].astype(x.dtype))


def unpack_band(
    packed: Array, padding: ArrayLike, *, band: tuple[int, int], size: tuple[int, int], align: str
) -> Array:
    """Matrices of `padding` with these diagonals. A size of -1 is as small as possible; two make a square."""
    least = packed.shape[-1] - min(band[1], 0), packed.shape[-1] + max(band[0], 0)
    shape = (max(least),) * 2 if size == (-1, -1) else tuple(low if own == -1 else own for own, low in zip(size, least))
    batch = packed.shape[: -1 if band[0] == band[1] else -2]
    return set_band(jnp.full(batch + shape, padding, packed.dtype), packed, band=band, align=align)
