"""MindSpore's ways of saying how a tensor is cut, as JAX shardings.

They all use one mesh, whose axes are the prime factors of the number of devices. Any cut is a choice among those axes,
so XLA can move between two cuts without going through a copy on every device.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from jax import Array, lax
from jax.sharding import Mesh, NamedSharding, PartitionSpec


@functools.cache
def factor_mesh(devices: tuple[Any, ...]) -> Mesh:
    factors, rest = [], len(devices)
    for prime in range(2, rest + 1):
        while rest % prime == 0:
            factors.append(prime)
            rest //= prime
    return Mesh(np.array(devices).reshape(factors or [1]), tuple(f"axis{i}" for i in range(len(factors) or 1)))


def axes_for(mesh: Mesh, counts: Sequence[int]) -> list[tuple[str, ...]]:
    """For each count, mesh axes whose sizes multiply to it; no axis is used twice."""
    if min(counts, default=1) < 1 or mesh.size % math.prod(counts):
        raise ValueError(f"A cut into {tuple(counts)} pieces does not fit {mesh.size} devices.")
    free, chosen = dict(mesh.shape), []
    for count in counts:
        names = []
        for name, size in list(free.items()):
            if size > 1 and count % size == 0:
                names.append(name)
                count //= free.pop(name)
        chosen.append(tuple(names))
    return chosen


@functools.cache
def from_strategy(mesh: Mesh, strategy: tuple[int, ...], first: bool = True) -> NamedSharding:
    """`strategy` gives the number of pieces along each axis.

    An operator's `first` input takes the mesh's leading axes and its others the trailing ones, which lines up the two
    sides of a matrix product.
    """
    spare = 1 if first else max(mesh.size // math.prod(strategy), 1)
    return NamedSharding(mesh, PartitionSpec(*(axes or None for axes in axes_for(mesh, (spare, *strategy))[1:])))


@functools.cache
def from_layout(mesh: Mesh, device_matrix: tuple[int, ...], tensor_map: tuple[tuple[int, ...], ...]) -> NamedSharding:
    """`tensor_map` lists, for each axis of the tensor, the axes of `device_matrix` that cut it."""
    axes = axes_for(mesh, device_matrix)
    return NamedSharding(mesh, PartitionSpec(*(sum((axes[i] for i in cut), ()) or None for cut in tensor_map)))


def constrain(x: Array, *, sharding: NamedSharding) -> Array:
    """`x`, laid out over the devices as `sharding` says."""
    return lax.with_sharding_constraint(x, sharding)
