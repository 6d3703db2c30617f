"""Writing a network as MindIR."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np

from msjax.checkpoint.files import FilePath, raw_bytes, replace_atomically
from msjax.export import files
from msjax.export.lowering import Value, Writer
from msjax.export.mindir import schema
from msjax.export.mindir.operators import RULES
from msjax.export.network import Network

_GRAPH = "network"
_CODES = {dtype: code for code, dtype in reversed(schema.DTYPES.items())}


class MindIRWriter(Writer):
    format, rules = "MINDIR", RULES

    def __init__(self) -> None:
        self.model = schema.Model(
            ir_version="1.1", producer_name="MindSpore", model_version="2.10.0", little_endian=True, mind_ir_version=3
        )
        self.graph = self.model.graph
        self.graph.name = _GRAPH

    def call(self, operator: str, out: Any, *operands: Any) -> str:
        """Add a node whose result has the type, or tuple of types, `out`; returns its name."""
        return self._node(operator, schema.OPTIONS_ARE_INPUTS, out, operands, {})

    def apply(self, operator: str, out: Any, *operands: Any, **attributes: Any) -> str:
        return self._node(operator, schema.OPTIONS_ARE_ATTRIBUTES, out, operands, attributes)

    def result(self, nest: Any) -> str:
        """The node that gives a nest of values."""
        if isinstance(nest, tuple):
            return self.apply("MakeTuple", nest, *map(self.result, nest))
        computed = isinstance(nest, Value) and nest.name.startswith(f"{_GRAPH}:#")
        return nest.name if computed else self.call("Identity", nest, nest)

    def _node(self, operator: str, kind: int, out: Any, operands: Any, attributes: dict[str, Any]) -> str:
        inputs, number = list(map(self._name, operands)), len(self.graph.node)
        primitive = self.model.primitives.add(name=f"{operator}:{number}", op_type=operator, prim_type=kind)
        for key, value in attributes.items():
            _store(primitive.attribute.add(name=key), value)
        name = f"{_GRAPH}:#{number}"
        node = self.graph.node.add(name=name, input=inputs, output=[name], op_type=f"REF::{primitive.name}")
        node.domain = f"Default/{operator}-op{number}"
        _store_type(node.attribute.add(name="shape"), out)
        return name

    def _name(self, operand: Any) -> str:
        if isinstance(operand, (Value, str)):
            return operand if isinstance(operand, str) else operand.name
        name = f"ValueNode_{len(self.graph.node)}"
        _store(self.graph.node.add(name=name, output=[name], op_type="Constant").attribute.add(name="value"), operand)
        return name


def write_mindir(network: Network, path: FilePath, edit: Callable[[Any], Any] | None = None) -> None:
    """Write `NAME.mindir`, or with over 1 GiB of parameters `NAME_graph.mindir` and `NAME_variables/data_0`.

    `edit` may change the protobuf message first.
    """
    writer = MindIRWriter()
    outputs = writer.lower(network, [f"{_GRAPH}:{name}" for name in (*network.inputs, *network.parameters)])
    for name, kind in network.inputs.items():
        writer.graph.input.add(name=f"{_GRAPH}:{name}").tensor.add(**_described(kind))
    writer.graph.output.add(name=writer.result(jax.tree.map(outputs.__getitem__, network.nesting)))
    parameters, path = network.used_parameters(), Path(path)
    large = sum(array.nbytes for array in parameters.values()) > files.MOST_INLINE_BYTES
    location, offset = f"{path.stem}_variables/data_0", len(schema.DATA_HEADER)
    pieces: list[bytes | memoryview] = [schema.DATA_HEADER]
    for name, array in parameters.items():
        if large:
            stored: Any = {"external_data": {"location": location, "offset": offset, "length": array.nbytes}}
            padding = -array.nbytes % len(schema.DATA_HEADER)
            pieces += [raw_bytes(array), bytes(padding)]
            offset += array.nbytes + padding
        else:
            stored = {"raw_data": bytes(raw_bytes(array))}
        writer.graph.parameter.add(name=f"{_GRAPH}:{name}", ref_key=name, **_described(array), **stored)
    if edit is not None:
        edit(writer.model)
    if not large:
        with replace_atomically(path) as file:
            file.write(writer.model.SerializeToString())
        return
    spans = [tensor.external_data for tensor in writer.graph.parameter if tensor.external_data.location == location]

    def graph_for(data: Path) -> bytes:
        for span in spans:
            span.location = data.relative_to(path.parent).as_posix()
        return writer.model.SerializeToString()

    (path.parent / location).parent.mkdir(exist_ok=True)
    files.replace_graph_and_data(path.with_stem(f"{path.stem}_graph"), graph_for, path.parent / location, pieces)


def _described(kind: Any) -> dict[str, Any]:
    return {"dims": kind.shape, "data_type": _CODES[np.dtype(kind.dtype)]}


def _store_type(attribute: Any, kind: Any) -> None:
    if isinstance(kind, tuple):
        attribute.type = schema.TUPLE
        for item in kind:
            _store_type(attribute.values.add(), item)
    else:
        attribute.type = schema.TENSORS
        attribute.tensors.add(**_described(kind))


def _store(attribute: Any, value: Any) -> None:
    if isinstance(value, tuple):
        attribute.type = schema.TUPLE
        for item in value:
            attribute.values.add(type=schema.INT64, ints=[int(item)])
    elif isinstance(value, np.ndarray):
        attribute.type = schema.TENSORS
        attribute.tensors.add(name="value0", raw_data=bytes(raw_bytes(value)), **_described(value))
    elif isinstance(value, str):
        attribute.type, attribute.s = schema.STRING, value.encode()
    elif isinstance(value, float):
        attribute.type, attribute.f = schema.FLOAT, value
    else:
        attribute.type, attribute.i = schema.BOOL if isinstance(value, bool) else schema.INT64, int(value)
