"""A network as an ONNX model, and that model as a file."""

import collections
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper

import msjax
from msjax.checkpoint.files import FilePath, raw_bytes, replace_atomically
from msjax.export import files
from msjax.export.network import Network
from msjax.export.onnx.operators import OPSET, OnnxWriter, type_code

_IR_VERSION = 8  # the one that came with the opset


def onnx_model(network: Network, output_names: Sequence[str] | None = None) -> ModelProto:
    """The graph, with the network's inputs but not yet its parameters."""
    count = len(network.outputs)
    names = list(output_names or (["output"] if count == 1 else [f"output_{index}" for index in range(count)]))
    if len(names) != count:
        raise ValueError(f"'output_names' has {len(names)} names, but the network has {count} outputs.")
    every_name = collections.Counter([*network.inputs, *network.used_parameters(), *names])
    if repeated := [name for name, uses in every_name.items() if uses > 1]:
        raise ValueError(f"Inputs, parameters and outputs need names of their own, but share {repeated}.")
    writer = OnnxWriter()
    outputs = writer.lower(network, [*network.inputs, *network.parameters])
    for name, output in zip(names, outputs):
        writer.node("Identity", output)
        writer.nodes[-1].output[0] = name
    inputs = [_described(name, kind) for name, kind in network.inputs.items()]
    return helper.make_model(
        helper.make_graph(writer.nodes, "network", inputs, list(map(_described, names, outputs))),
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
        producer_name="msjax",
        producer_version=msjax.__version__,
    )


def write_onnx(
    model: ModelProto, parameters: Mapping[str, np.ndarray], path: FilePath, *, values: bool = True, fed: bool = False
) -> None:
    """Add the parameters and write. They are inputs if `fed`, or if their `values` are left out.

    Over 1 GiB of them go to `NAME.onnx.data`.
    """
    if fed or not values:
        model.graph.input.extend(_described(name, array) for name, array in parameters.items())
    stored = parameters if values else {}
    large, offset = sum(array.nbytes for array in stored.values()) > files.MOST_INLINE_BYTES, 0
    for name, array in stored.items():
        tensor = model.graph.initializer.add(name=name, dims=array.shape, data_type=type_code(array.dtype))
        if large:
            tensor.data_location = TensorProto.EXTERNAL
            for key, value in {"location": "", "offset": offset, "length": array.nbytes}.items():
                tensor.external_data.add(key=key, value=str(value))
            offset += array.nbytes
        else:
            tensor.raw_data = bytes(raw_bytes(array))

    def graph_for(data: Path) -> bytes:
        for tensor in model.graph.initializer:
            tensor.external_data[0].value = data.name
        return model.SerializeToString()

    if large:
        files.replace_graph_and_data(Path(path), graph_for, Path(f"{path}.data"), map(raw_bytes, stored.values()))
    else:
        with replace_atomically(path) as file:
            file.write(model.SerializeToString())


def _described(name: str, kind: Any) -> Any:
    return helper.make_tensor_value_info(name, type_code(kind.dtype), kind.shape)
