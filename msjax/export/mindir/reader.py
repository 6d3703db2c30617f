"""Reading a straight-line MindIR graph into plain data. Every size and reference is checked before it is used."""

import dataclasses
import math
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from google.protobuf.message import DecodeError

from msjax.checkpoint.files import FilePath
from msjax.export.mindir import schema


class MindIRError(ValueError, RuntimeError):
    """A file is not a MindIR graph that can be read. MindSpore raises RuntimeError here, and ValueError nearby."""

    def __init__(self, path: FilePath, reason: str) -> None:
        super().__init__(path, reason)

    def __str__(self) -> str:
        return f"Cannot read the MindIR file {os.fspath(self.args[0])}: {self.args[1]}."


class Node(NamedTuple):
    name: str
    operator: str
    inputs: tuple[str, ...]
    attributes: dict[str, Any]
    options_are_inputs: bool


@dataclasses.dataclass(eq=False, repr=False)
class Graph:
    """Nodes in the order in which they run. Everything is keyed by the name that nodes use for it."""

    path: str
    inputs: dict[str, tuple[tuple[int, ...], np.dtype]]
    parameters: dict[str, np.ndarray]
    constants: dict[str, Any]
    nodes: list[Node]
    outputs: list[str]
    tokens: set[str] = dataclasses.field(default_factory=set)
    """The constants that only start an order of side effects."""


def read_model(path: FilePath) -> Any:
    """The file's protobuf message."""
    try:
        if os.path.getsize(path) >= 1 << 31:
            raise DecodeError
        model = schema.Model.FromString(Path(path).read_bytes())
    except (DecodeError, UnicodeDecodeError):
        raise MindIRError(path, "it is damaged, encrypted or in another format") from None
    if not model.graph.output:
        raise MindIRError(path, "it holds no graph; it is empty, damaged or in another format")
    return model


def read_graph(path: FilePath) -> Graph:
    model = read_model(path)
    try:
        return _graph(model, os.fspath(path))
    except ValueError as error:
        raise MindIRError(path, str(error)) from None


def _graph(model: Any, path: str) -> Graph:
    if model.functions:
        raise ValueError("it has subgraphs for control flow, and only straight-line graphs can be loaded")
    if model.HasField("little_endian") and not model.little_endian:
        raise ValueError("it is big-endian")
    graph = Graph(path, {}, {}, {}, [], [output.name for output in model.graph.output])
    for value in model.graph.input:
        if len(value.tensor) != 1:
            raise ValueError(f"its input {value.name!r} is not a tensor")
        graph.inputs[_text(value.name)] = tuple(value.tensor[0].dims), _dtype(value.tensor[0])
    data = _ExternalData(Path(path).parent)
    graph.parameters = {_text(tensor.name): _array(tensor, data) for tensor in model.graph.parameter}
    primitives = {f"REF::{_text(primitive.name)}": primitive for primitive in model.primitives}
    attributes: dict[str, dict[str, Any]] = {}
    known = {*graph.inputs, *graph.parameters}
    for node in model.graph.node:
        if len(node.output) != 1 or not known.issuperset(node.input):
            raise ValueError(f"its node {node.name!r} lacks an input or its result")
        name = _text(node.output[0])
        known.add(name)
        if node.op_type == "Constant" and node.attribute:
            graph.constants[name] = _value(node.attribute[0], data)
            if node.attribute[0].type in (schema.STATE_TOKEN, schema.IO_TOKEN):
                graph.tokens.add(name)
        elif (primitive := primitives.get(node.op_type)) is None:
            raise ValueError(f"it does not define the operator {node.op_type!r}; it is damaged or in another format")
        else:
            if node.op_type not in attributes:
                attributes[node.op_type] = {_text(a.name): _value(a, data) for a in primitive.attribute}
            trailing = primitive.prim_type == schema.OPTIONS_ARE_INPUTS
            operator = _text(primitive.op_type)
            graph.nodes.append(Node(name, operator, tuple(node.input), attributes[node.op_type], trailing))
    if not known.issuperset(graph.outputs):
        raise ValueError("no node computes its output")
    return graph


def _text(name: str | bytes) -> str:
    """protobuf hands over a string that is not UTF-8 as bytes."""
    return name.decode() if isinstance(name, bytes) else name


def _value(attribute: Any, data: "_ExternalData") -> Any:
    kind = attribute.type
    if kind in (schema.TUPLE, schema.LIST):
        return tuple(_value(item, data) for item in attribute.values)
    if kind in (schema.TENSOR, schema.TENSORS):
        tensor = attribute.tensors[0] if attribute.tensors else attribute.t
        return _dtype(tensor) if _text(attribute.ref_attr_name).startswith("type:") else _array(tensor, data)
    if kind in (schema.NONE, schema.STATE_TOKEN, schema.IO_TOKEN):
        return None
    # An item of a tuple is in the repeated field, and a scalar on its own in the single one.
    if kind == schema.STRING:
        return next(iter(attribute.strings), attribute.s).decode()
    if kind in (schema.FLOAT, schema.DOUBLE):
        return next(iter([*attribute.floats, *attribute.doubles]), attribute.f if kind == schema.FLOAT else attribute.d)
    if kind in schema.DTYPES and schema.DTYPES[kind].kind in "biu":
        number = next(iter(attribute.ints), attribute.i)
        return bool(number) if kind == schema.BOOL else number
    raise ValueError(f"its attribute {attribute.name!r} has the unsupported type {kind}")


def _dtype(tensor: Any) -> np.dtype:
    if tensor.data_type not in schema.DTYPES or tensor.compression_type:
        raise ValueError(f"its tensor {tensor.name!r} is compressed or has the unknown type {tensor.data_type}")
    return schema.DTYPES[tensor.data_type]


def _array(tensor: Any, data: "_ExternalData") -> np.ndarray:
    dtype, shape = _dtype(tensor), tuple(tensor.dims)
    external = tensor.HasField("external_data")
    content = data.read(tensor.external_data) if external else np.frombuffer(tensor.raw_data, np.uint8)
    if len(shape) > 64 or min(shape, default=0) < 0 or math.prod(shape) * dtype.itemsize != content.size:
        raise ValueError(f"its tensor {tensor.name!r} has {content.size} bytes for {dtype} of shape {shape[:64]}")
    return content.view(dtype).reshape(shape)


class _ExternalData:
    """Reads from files below `folder`, and in all no more from a file than it holds."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.taken: dict[Path, int] = {}

    def read(self, span: Any) -> np.ndarray:
        try:
            file = Path(os.path.realpath(self.folder / _text(span.location)))
            if not file.is_relative_to(self.folder):
                raise ValueError(f"its data file {span.location!r} lies outside its folder")
            if not file.is_file():
                raise ValueError(f"its data file {span.location!r} is missing")
            self.taken[file] = self.taken.get(file, 0) + span.length
            end = max(span.offset + span.length, self.taken[file])
            if min(span.offset, span.length) < 0 or end > file.stat().st_size:
                raise ValueError(f"it claims more bytes than its data file {span.location!r} has")
            return np.fromfile(file, np.uint8, span.length, offset=span.offset)
        except OSError as error:
            raise ValueError(f"its data file cannot be read ({error.strerror})") from None
