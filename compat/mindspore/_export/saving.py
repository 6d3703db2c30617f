"""Choosing a format's writer, and saying what else works when it fails."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from mindspore._checks import check_int, check_type
from mindspore._export.recording import Example
from msjax.export import ExportError, Network
from msjax.export.lowering import UnmappedOperator, Writer
from msjax.export.mindir.writer import MindIRWriter, write_mindir
from msjax.export.stablehlo import exported, write_stablehlo

_SIZE_OF_OPEN_AXIS = 8


def target(file_name: Any, suffix: str) -> Path:
    """The path with its suffix, in a folder that exists."""
    name = os.fspath(check_type("export", "file_name", file_name, (str, os.PathLike)))
    if not os.path.basename(name):
        raise ValueError(f"For 'export', 'file_name' must name a file, but got {name!r}.")
    path = Path(name.removesuffix(suffix) + suffix)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def save_fixed(example: Example, file_name: Any, file_format: str, edit: Callable[[Any], Any] | None) -> None:
    """Write MindIR or StableHLO, which are for the shapes of the example."""
    if axes := example.open_axes():
        raise ExportError(f"{file_format} is written for fixed shapes, but the axes {axes} are open. ONNX takes those.")
    network = example.record()
    if file_format == "STABLEHLO":
        return write_stablehlo(network, target(file_name, ".stablehlo"))
    with _naming_alternatives(network):
        write_mindir(network, target(file_name, ".mindir"), edit)


def save_onnx(
    example: Example,
    file_name: Any,
    output_names: Sequence[str] | None = None,
    dynamic_axes: Any = None,
    **stored: bool,
) -> None:
    try:
        from msjax.export import onnx
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError("Writing ONNX needs `pip install 'msjax[onnx]'`.", name=error.name) from error

    def labelled(name: str, axes: Any) -> dict[int, str]:
        labels = axes if isinstance(axes, Mapping) else {axis: f"{name}_{axis}" for axis in axes}
        if name not in example.inputs:
            return dict(labels)
        ndim = example.inputs[name].ndim
        return {check_int("export", "an axis", axis, -ndim, ndim - 1) % ndim: label for axis, label in labels.items()}

    # Open first axes are taken to be one batch axis.
    open_axes = {n: {i: f"{n}_{i}" if i else "batch" for i in own} for n, own in example.open_axes().items()}
    axes = {name: labelled(name, own) for name, own in (dynamic_axes or {}).items()}
    axes |= {name: own | axes.get(name, {}) for name, own in open_axes.items()}
    sizes = {
        label: size if (size := tensor.shape[axis] or -1) > 0 else _SIZE_OF_OPEN_AXIS
        for name, tensor in example.inputs.items()
        for axis, label in axes.get(name, {}).items()
    }
    parameters = {}

    def model_at(sizes: dict[str, int]) -> Any:
        changed = {name: {axis: sizes[label] for axis, label in axes.get(name, {}).items()} for name in example.inputs}
        network = example.record(changed)
        parameters.update(network.used_parameters())
        with _naming_alternatives(network):
            return onnx.onnx_model(network, output_names)

    model = onnx.with_dynamic_axes(model_at, sizes, axes) if sizes else model_at({})
    if unknown := axes.keys() - {end.name for end in (*model.graph.input, *model.graph.output)}:
        raise ValueError(f"For 'export', 'dynamic_axes' names {sorted(unknown)}, which are no inputs or outputs.")
    onnx.write_onnx(model, parameters, target(file_name, ".onnx"), **stored)


@contextlib.contextmanager
def _naming_alternatives(network: Network) -> Iterator[None]:
    try:
        yield
    except UnmappedOperator as error:
        writers: list[Writer] = [MindIRWriter()]
        with contextlib.suppress(ModuleNotFoundError):
            from msjax.export.onnx.operators import OnnxWriter

            writers.append(OnnxWriter())
        working = []
        for writer in writers:
            with contextlib.suppress(UnmappedOperator):
                writer.lower(network, [*network.inputs, *network.parameters])
                working.append(writer.format)
        with contextlib.suppress(ExportError):
            exported(network)
            working.append("STABLEHLO")
        raise UnmappedOperator(f"{error} Formats that work for this network: {', '.join(working) or 'none'}.") from None
