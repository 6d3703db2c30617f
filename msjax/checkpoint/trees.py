"""Saving and loading NNX modules and trees of arrays, by dotted name."""

import os
from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from msjax.checkpoint.ckpt import read_ckpt, write_ckpt
from msjax.checkpoint.files import FilePath
from msjax.checkpoint.safe_tensors import read_safetensors, write_safetensors
from msjax.names import named_leaves, with_leaves


def save(path: FilePath, source: Any) -> None:
    """Write a module's variables, or the leaves of a dict or any other tree; as safetensors if `path` ends so."""
    arrays = {name: _storable(leaf) for name, leaf in named_leaves(_saved_part(source)).items()}
    (write_safetensors if _is_safetensors(path) else write_ckpt)(path, arrays)


def load(path: FilePath) -> dict[str, Any]:
    """A file's entries by name, as NumPy arrays or strings."""
    return dict(read_safetensors(path) if _is_safetensors(path) else read_ckpt(path))


def load_into(target: Any, source: FilePath | Mapping[str, Any], *, strict: bool = True) -> Any:
    """Fill a module in place, or a new tree like `target`, with copies from a file or a dict; returns the filled one.

    Values take the dtype and sharding of those that they replace. Entries that `target` has no use for, such as an
    optimizer's, are passed over; with `strict`, a name that `source` lacks is an error. An error changes nothing.
    """
    from flax import nnx

    tree = _saved_part(target)
    entries, wanted = named_leaves(source) if isinstance(source, Mapping) else load(source), named_leaves(tree)
    if strict and (missing := [name for name in wanted if name not in entries]):
        raise ValueError(f"The checkpoint lacks {missing}; with strict=False they keep their values.")
    filled = with_leaves(
        tree, {name: _like(name, old, entries[name]) for name, old in wanted.items() if name in entries}
    )
    if not isinstance(target, nnx.Module):
        return filled
    nnx.update(target, filled)
    return target


def _saved_part(source: Any) -> Any:
    from flax import nnx  # here, because the facade shares this package and must import quickly

    if not isinstance(source, nnx.Module):
        return source
    return nnx.state(source, nnx.Not((nnx.RngState, nnx.Intermediate, nnx.Perturbation, nnx.Cache)))


def _is_safetensors(path: FilePath) -> bool:
    return os.fspath(path).endswith(".safetensors")


def _is_key(leaf: Any) -> bool:
    return isinstance(leaf, jax.Array) and jax.dtypes.issubdtype(leaf.dtype, jax.dtypes.prng_key)


def _storable(leaf: Any) -> Any:
    if _is_key(leaf):
        return jax.random.key_data(leaf)
    return leaf if isinstance(leaf, (str, jax.Array)) else np.asarray(leaf)


def _holds(dtype: np.dtype, array: Any) -> bool:
    with np.errstate(invalid="ignore"):
        return array.dtype == dtype or np.array_equal(np.asarray(array).astype(dtype), array)


def _like(name: str, old: Any, new: Any) -> Any:
    if isinstance(old, str):
        return new
    new, stored = _storable(new), old if isinstance(old, jax.ShapeDtypeStruct) else _storable(old)
    if np.shape(new) != stored.shape:
        raise ValueError(f"'{name}' has shape {stored.shape}, but the checkpoint's has {np.shape(new)}.")
    if isinstance(new, str) or not (jnp.issubdtype(stored.dtype, jnp.inexact) or _holds(stored.dtype, new)):
        raise ValueError(f"'{name}' is {stored.dtype}, which cannot hold the checkpoint's value.")
    if not isinstance(old, (jax.Array, jax.ShapeDtypeStruct)):
        return np.array(new, stored.dtype) if isinstance(old, (np.ndarray, np.generic)) else type(old)(new)
    # A copy, since the source may be donated to a step, or changed, afterwards.
    new = new.astype(stored.dtype).copy()
    new = jax.random.wrap_key_data(new, impl=jax.random.key_impl(old)) if _is_key(old) else new  # type: ignore[arg-type]
    return jax.device_put(new, old.sharding if getattr(old, "committed", True) else None)
