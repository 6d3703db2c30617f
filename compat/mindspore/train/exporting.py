"""`export` and `load`: networks as files. The formats' code is imported on first use."""

import os
from typing import Any

from mindspore._checks import check_type
from msjax.checkpoint.files import FilePath, replace_atomically

__all__ = ["export", "load", "load_mindir", "save_mindir"]

_FORMATS = ("MINDIR", "ONNX", "STABLEHLO")
_WITHOUT_EFFECT = {"enc_mode", "dec_mode", "incremental"}  # the modes apply only with a key; the last saves time


def _refuse_options(owner: str, options: dict[str, Any]) -> None:
    if given := [name for name, value in options.items() if value is not None and name not in _WITHOUT_EFFECT]:
        raise NotImplementedError(f"For '{owner}', {given} cannot be used: files are plain, and hold only the network.")


def export(net: Any, *inputs: Any, file_name: FilePath, file_format: str, **kwargs: Any) -> None:
    """Write the inference of `net` on inputs like these as "MINDIR", "ONNX" or "STABLEHLO"; a suffix is added.

    The network stays as it was, and the file appears whole or not at all. For MindIR, `custom_func(model)` may edit
    the protobuf message before it is written.
    """
    from mindspore._export.recording import Example
    from mindspore._export.saving import save_fixed, save_onnx

    if file_format not in _FORMATS:
        reason = " AIR needs Ascend's compiler." if file_format == "AIR" else ""
        raise ValueError(f"For 'export', 'file_format' must be one of {_FORMATS}, but got {file_format!r}.{reason}")
    edit = kwargs.pop("custom_func", None) if file_format == "MINDIR" else None
    _refuse_options("export", kwargs)
    example = Example(net, inputs or getattr(net, "_declared_inputs", None) or ())
    if file_format == "ONNX":
        save_onnx(example, file_name)
    else:
        save_fixed(example, file_name, file_format, edit)


def _existing(owner: str, file_name: FilePath) -> str:
    path = os.fspath(check_type(owner, "file_name", file_name, (str, os.PathLike)))
    if not path.endswith(".mindir") or not os.path.isfile(path):
        raise ValueError(f"For '{owner}', 'file_name' must be an existing '.mindir' file, but got {path}.")
    return path


def load(file_name: FilePath, **kwargs: Any) -> Any:
    """A straight-line MindIR graph, for `nn.GraphCell`. A bad file, or an unknown operator, raises an error here."""
    from mindspore._export.interpreter import Interpreter
    from msjax.export.mindir import read_graph

    _refuse_options("load", kwargs)
    return Interpreter(read_graph(_existing("load", file_name)))


def load_mindir(file_name: FilePath) -> Any:
    """A MindIR file's protobuf message, to inspect or edit."""
    from msjax.export.mindir import read_model

    return read_model(_existing("load_mindir", file_name))


def save_mindir(model: Any, file_name: FilePath) -> None:
    """Write a message from `load_mindir`."""
    from mindspore._export.saving import target
    from msjax.export.mindir import Model

    content = check_type("save_mindir", "model", model, Model).SerializeToString()
    with replace_atomically(target(file_name, ".mindir")) as file:
        file.write(content)
