"""Dotted names for the arrays in a tree, as checkpoints, THOR and the train step use them."""

from collections.abc import Mapping
from typing import Any

import jax


def _name(path: Any) -> str:
    # An NNX variable keeps its array under one more key.
    if len(path) > 1 and path[-1] == jax.tree_util.GetAttrKey("value"):
        path = path[:-1]
    return jax.tree_util.keystr(path, simple=True, separator=".")


def named_leaves(tree: Any) -> dict[str, Any]:
    """The leaves by dotted path, such as "features.0.weight"."""
    leaves = jax.tree.leaves_with_path(tree)
    named = {_name(path): leaf for path, leaf in leaves}
    if len(named) < len(leaves):
        names = [_name(path) for path, _ in leaves]
        raise ValueError(f"Several arrays have the name {max(names, key=names.count)!r}.")
    return named


def with_leaves(tree: Any, named: Mapping[str, Any]) -> Any:
    """`tree`, with each leaf whose name is in `named` replaced."""
    return jax.tree.map_with_path(lambda path, leaf: named.get(_name(path), leaf), tree)
