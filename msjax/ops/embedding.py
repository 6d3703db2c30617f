"""Table lookups."""

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from msjax.ops._floats import require_integer, widen
from msjax.ops._ranges import nan_where, outside
from msjax.ops.norms import vector_norm


def embedding(
    table: Array, ids: Array, *, frozen_row: int | None = None, scale_by_frequency: bool = False, checked: bool = False
) -> Array:
    """The rows `ids` of `table`; a negative id counts from the end.

    `frozen_row` gets no gradient. `scale_by_frequency` divides a row's gradient by how often it was looked up.
    Unless the caller has `checked` the ids, one out of range is an IndexError, or gives a row of NaN if it is traced.
    """
    require_integer("Embedding", "ids", ids)
    invalid = None if checked else outside("Embedding", "ids", ids, -len(table), len(table))
    ids = ids if ids.dtype.itemsize >= 4 else ids.astype(jnp.int32)  # JAX adds the table's length to negative ids
    rows = table.at[ids].get(mode="clip")
    if invalid is not None:
        rows = nan_where(invalid.reshape(*ids.shape, *[1] * (table.ndim - 1)), rows)
    if frozen_row is None and not scale_by_frequency:
        return rows
    share = jnp.ones(len(table), table.dtype)
    if scale_by_frequency:
        share /= jnp.zeros(len(table), jnp.int32).at[ids].add(1).clip(1).astype(table.dtype)
    if frozen_row is not None:
        share = share.at[frozen_row].set(0)
    constant = lax.stop_gradient(rows)
    return constant + (rows - constant) * share[ids][..., None]


def embedding_or_zeros(table: Array, ids: Array, offset: ArrayLike = 0) -> Array:
    """The rows `ids - offset` of `table`, and zeros for those that it lacks."""
    require_integer("EmbeddingLookup", "indices", ids)
    return table.at[ids - offset].get(mode="fill", fill_value=0, wrap_negative_indices=False)


def renormalize_rows(table: Array, ids: Array, max_norm: ArrayLike, *, power: float) -> Array:
    """`table` with those of the rows `ids` whose norm exceeds `max_norm` scaled down to it."""
    rows = widen(table[ids])
    norms = vector_norm(rows, order=power, axis=-1, keepdims=True)
    return table.at[ids].set(jnp.where(norms > max_norm, rows * max_norm / (norms + 1e-7), rows).astype(table.dtype))


def combine_fields(rows: Array, weights: Array, fields: Array, *, count: int, operator: str) -> Array:
    """Reduce weighted `(batch, n, width)` rows to `(batch, count, width)` by field; weight 0 marks padding."""
    member = jax.nn.one_hot(fields, count, dtype=rows.dtype)
    weighted = rows * weights.astype(rows.dtype)[..., None]
    present = member * (weights != 0)[..., None]
    if operator == "MAX":
        best = jnp.where(present[..., None] > 0, weighted[:, :, None], -jnp.inf).max(1)
        return jnp.where(present.any(1)[..., None], best, 0)
    sums = jnp.einsum("bnf,bnw->bfw", member, weighted, precision="highest")
    if operator == "SUM":
        return sums
    totals = (member * jnp.abs(weights).astype(rows.dtype)[..., None]).sum(1)[..., None]
    return jnp.where(totals == 0, 0, sums / jnp.where(totals == 0, 1, totals))
