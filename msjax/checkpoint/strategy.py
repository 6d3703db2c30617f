"""MindSpore's strategy files, which say how its ranks cut each parameter."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf import message

from msjax.checkpoint.files import CheckpointError, FilePath
from msjax.protobufs import message_class

# The part of the schema that holds layouts.
_MESSAGES = {
    "Strategy": "parallel_layout_item:3:*Item",
    "Item": "param_name:1:string parallel_layouts:2:Layout",
    "Layout": "dev_matrix:1:*Dims tensor_map:2:*Dims param_split_shape:3:*Dims indices_offset:4:*Dims field:5:int64 "
    "opt_weight_shard_step:6:int64 opt_weight_shard_size:7:int64",
    "Dims": "dim:1:*int64",
}
_Strategy = message_class("strategy", _MESSAGES)


def read_layouts(path: FilePath) -> dict[str, Any]:
    """Each parameter's layout, from a strategy file in protobuf form."""
    try:
        items = _Strategy.FromString(Path(path).read_bytes()).parallel_layout_item
    except message.DecodeError:
        raise CheckpointError(path, "it is damaged or not a strategy file in protobuf form") from None
    if not items:
        raise CheckpointError(path, "it holds no layouts")
    return {item.param_name: item.parallel_layouts for item in items}


def join_slices(slices: Sequence[np.ndarray], layout: Any) -> np.ndarray:
    """The whole array, from every rank's slice in rank order."""
    if not (layout.dev_matrix and layout.tensor_map):
        raise ValueError("The layout has no device matrix or no tensor map.")
    mesh, tensor_map = list(layout.dev_matrix[0].dim), list(layout.tensor_map[0].dim)
    if len(slices) != math.prod(mesh):
        raise ValueError(f"The layout is for {math.prod(mesh)} ranks, but there are {len(slices)} slices.")
    if layout.opt_weight_shard_size:
        raise ValueError("Slices that a parallel optimizer cut further are not supported.")
    if layout.field > 0:  # an embedding table, of which every rank has some rows of each field
        by_field = [part.reshape(layout.field, -1, *part.shape[1:]) for part in slices]
        return np.concatenate(by_field, 1).reshape(-1, *slices[0].shape[1:])
    cuts = [axis for axis in tensor_map if axis >= 0]
    if len(tensor_map) != slices[0].ndim or len(set(cuts)) < len(cuts) or max(cuts, default=-1) >= len(mesh):
        raise ValueError(f"The tensor map {tensor_map} does not fit the devices {mesh} and slices {slices[0].shape}.")
    # The map counts the mesh's axes from the last; -1 leaves an axis whole.
    blocks = np.empty([1 if axis < 0 else mesh[-1 - axis] for axis in tensor_map], object)
    for position, part in zip(np.ndindex(*mesh), slices):
        blocks[tuple(0 if axis < 0 else position[-1 - axis] for axis in tensor_map)] = part
    return np.block(blocks.tolist())
