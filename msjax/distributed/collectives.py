"""Collectives between processes that each hold their own arrays, with one device in each process."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

_AXIS = "ranks"
_REDUCERS = {"sum": lax.psum, "max": lax.pmax, "min": lax.pmin}
REDUCTIONS: dict[str, Callable[..., Array]] = {"sum": jnp.sum, "max": jnp.max, "min": jnp.min, "prod": jnp.prod}


def all_reduce(x: Array, how: str) -> Array:
    """The "sum", "max", "min" or "prod" over the ranks."""
    if how == "prod" or x.dtype == bool:
        return reduce_rows(lax.all_gather(x, _AXIS), how=how)
    return _REDUCERS[how](x, _AXIS)


def all_gather(x: Array) -> Array:
    """Every rank's `x`, stacked."""
    return lax.all_gather(x, _AXIS)


def all_to_all(x: Array) -> Array:
    """Row `i` goes to rank `i`; row `j` of the result comes from rank `j`."""
    return lax.all_to_all(x, _AXIS, 0, 0)


def reduce_rows(x: Array, *, how: str) -> Array:
    """Reduce the first axis, keeping the dtype."""
    return REDUCTIONS[how](x, axis=0).astype(x.dtype)


def run(
    collective: Callable[..., Array], ranks: tuple[int, ...], arrays: Sequence[Array], *options: Any
) -> list[Array]:
    """Apply one of the collectives above to each array. Every process in `ranks` must make the same call."""
    if not arrays:
        return []
    (device,) = arrays[0].devices()
    sharding, program = _program(collective, ranks, options, device.platform)
    shards = [jax.device_put(x, device) for x in _add_axis(list(arrays))]
    whole = [jax.make_array_from_single_device_arrays((len(ranks), *x.shape[1:]), sharding, [x]) for x in shards]
    return _drop_axis([result.addressable_data(0) for result in program(whole)])


@functools.cache
def _program(collective: Callable[..., Array], ranks: tuple[int, ...], options: Any, platform: str) -> tuple[Any, Any]:
    mesh = Mesh(np.array([jax.local_devices(rank, platform)[0] for rank in ranks]), (_AXIS,))
    spec = PartitionSpec(_AXIS)

    def on_each_rank(arrays: list[Array]) -> list[Array]:
        return [collective(x[0], *options)[None] for x in arrays]

    mapped = jax.shard_map(on_each_rank, mesh=mesh, in_specs=spec, out_specs=spec, check_vma=False)
    return NamedSharding(mesh, spec), jax.jit(mapped)


_add_axis = jax.jit(lambda arrays: [x[None] for x in arrays])
_drop_axis = jax.jit(lambda arrays: [x[0] for x in arrays])


def padded_rows(arrays: Sequence[Array], *, length: int) -> Array:
    """A row for each array: its elements, then zeros."""
    return jnp.stack([jnp.pad(x.ravel(), (0, length - x.size)) for x in arrays])


def pack(arrays: Sequence[Array]) -> Array:
    """Arrays of one dtype as one vector: each separate collective pays the network's latency.

    Half precision becomes float32, since the ranks' sum may overflow where their mean does not.
    """
    vector = jnp.concatenate([x.ravel() for x in arrays])
    return vector.astype(jnp.float32) if vector.dtype in (jnp.float16, jnp.bfloat16) else vector


def unpack(vector: Array, divisor: Any, *, shapes: Sequence[tuple[int, ...]], dtype: Any) -> list[Array]:
    """Undo `pack`, dividing by `divisor` unless that is None."""
    vector = (vector if divisor is None else vector / divisor).astype(dtype)
    parts = jnp.split(vector, np.cumsum([np.prod(shape, dtype=int) for shape in shapes])[:-1])
    return [part.reshape(shape) for part, shape in zip(parts, shapes)]
