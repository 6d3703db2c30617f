"""MindSpore's strategy files, which say how its ranks cut each parameter."""

import functools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message, message_factory

from msjax.checkpoint.files import CheckpointError, FilePath

_Field = descriptor_pb2.FieldDescriptorProto
_INT, _TEXT = _Field.TYPE_INT64, _Field.TYPE_STRING
# The part of the schema that holds layouts, as (name, number, type, repeated).
_MESSAGES: dict[str, list[tuple[str, int, Any, bool]]] = {
    "Dims": [("dim", 1, _INT, True)],
    "Layout": [
        ("dev_matrix", 1, "Dims", True), ("tensor_map", 2, "Dims", True), ("param_split_shape", 3, "Dims", True),
        ("indices_offset", 4, "Dims", True), ("field", 5, _INT, False), ("opt_weight_shard_step", 6, _INT, False),
        ("opt_weight_shard_size", 7, _INT, False),
    ],
    "Item": [("param_name", 1, _TEXT, False), ("parallel_layouts", 2, "Layout", False)],
    "Strategy": [("parallel_layout_item", 3, "Item", True)],
}  # fmt: skip


@functools.cache
def _strategy_class() -> Any:
    schema = descriptor_pb2.FileDescriptorProto(name="strategy.proto")
    for name, fields in _MESSAGES.items():
        described = schema.message_type.add(name=name)
        for field, number, kind, repeated in fields:
            typed = {"type": _Field.TYPE_MESSAGE, "type_name": kind} if isinstance(kind, str) else {"type": kind}
            label = _Field.LABEL_REPEATED if repeated else _Field.LABEL_OPTIONAL
            described.field.add(name=field, number=number, label=label, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(schema)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Strategy"))


def read_layouts(path: FilePath) -> dict[str, Any]:
    """Each parameter's layout, from a strategy file in protobuf form."""
    try:
        items = _strategy_class().FromString(Path(path).read_bytes()).parallel_layout_item
    except message.DecodeError:
        raise CheckpointError(path, "it is damaged or not a strategy file in protobuf form") from None
    if not items:
        raise CheckpointError(path, "it holds no layouts")
    return {item.param_name: item.parallel_layouts for item in items}


def join_slices(slices: Sequence[np.ndarray], layout: Any) -> np.ndarray:
    """The whole array, from every rank's slice in rank order."""
    mesh, tensor_map = list(layout.dev_matrix[0].dim), list(layout.tensor_map[0].dim)
    if len(slices) != math.prod(mesh):
        raise ValueError(f"The layout is for {math.prod(mesh)} ranks, but there are {len(slices)} slices.")
    if layout.opt_weight_shard_size:
        raise ValueError("Slices that a parallel optimizer cut further are not supported.")
    if layout.field > 0:  # an embedding table, of which every rank has some rows of each field
        by_field = [part.reshape(layout.field, -1, *part.shape[1:]) for part in slices]
        return np.concatenate(by_field, 1).reshape(-1, *slices[0].shape[1:])
    # The map counts the mesh's axes from the last; -1 leaves an axis whole.
    blocks = np.empty([1 if axis < 0 else mesh[-1 - axis] for axis in tensor_map], object)
    for position, part in zip(np.ndindex(*mesh), slices):
        blocks[tuple(0 if axis < 0 else position[-1 - axis] for axis in tensor_map)] = part
    return np.block(blocks.tolist())
