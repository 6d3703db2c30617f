"""A dump of whole tensors in msprobe's layout, made with NumPy alone."""

from __future__ import annotations

import hashlib
import json
import linecache
import os
import runpy
import sys
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import mindspore as ms

_LIBRARIES = (os.path.dirname(ms.__file__) + os.sep, os.path.dirname(__file__) + os.sep, runpy.__file__, "<frozen")


class Held(NamedTuple):
    """A tensor's value at one moment; with `before`, the change since then."""

    value: Any
    dtype: str
    before: Held | None = None


def to_numpy(tensor: Any) -> np.ndarray:
    if isinstance(tensor, np.ndarray):
        return tensor
    return np.array((tensor.astype(ms.float32) if str(tensor.dtype) == "BFloat16" else tensor).asnumpy())


class Dump:
    """Real tensors share memory, and are read at once. msjax's are read at the end, which keeps a step one program."""

    def __init__(self, folder: Path, read_at_once: bool) -> None:
        self.folder, self._read_at_once = folder, read_at_once
        self.entries: dict[str, Any] = {}
        self._stacks: list[Any] = []
        (folder / "dump_tensor_data").mkdir(parents=True)

    def hold(self, nest: Any) -> Any:
        """`nest` with its tensors held, and None for other leaves."""
        if isinstance(nest, ms.Tensor):
            return Held(to_numpy(nest) if self._read_at_once else nest.copy().detach(), str(nest.dtype))
        if isinstance(nest, dict):
            return {str(key): self.hold(item) for key, item in nest.items()}
        return [self.hold(item) for item in nest] if isinstance(nest, (tuple, list)) else None

    def put_last(self, name: str, entry: Any) -> None:
        self.entries.pop(name, None)
        self.entries[name] = entry

    def note_stack(self, name: str) -> None:
        frames = []
        frame: Any = sys._getframe(1)
        while frame is not None:
            file, line = frame.f_code.co_filename, frame.f_lineno
            if not file.startswith(_LIBRARIES):
                code = linecache.getline(file, line).strip()
                frames.append(f"File {file}, line {line}, in {frame.f_code.co_name}, \n {code}")
            frame = frame.f_back
        self._stacks.append([[name], frames])

    def write(self) -> None:
        header = {"task": "tensor", "level": "L0", "framework": "mindspore"}
        header["dump_data_dir"] = str(self.folder / "dump_tensor_data")
        header["produced_by"] = "msjax" if "msjax" in sys.modules else f"MindSpore {ms.__version__}"
        (self.folder / "stack.json").write_text(json.dumps(dict(enumerate(self._stacks))))
        (self.folder / "dump.json").write_text(json.dumps({**header, "data": self._rendered(self.entries)}))

    def _rendered(self, value: Any) -> Any:
        if isinstance(value, Held):
            return self._rendered_tensor(value)
        if isinstance(value, dict):
            return {key: self._rendered(item) for key, item in value.items()}
        return value and [self._rendered(item) for item in value]

    def _rendered_tensor(self, held: Held) -> dict[str, Any] | None:
        array = to_numpy(held.value)
        if array.dtype.kind not in "biufc":
            return None
        record = {"type": "mindspore.Tensor", "dtype": held.dtype, "shape": list(array.shape)}
        if held.before is not None and array.dtype.kind == "f":
            precision = 2.0**-7 if held.dtype == "BFloat16" else np.finfo(array.dtype).eps
            record["rounding"] = float(precision * np.linalg.norm(array.astype(np.float64)))  # type: ignore[assignment]
            array = array - to_numpy(held.before.value)
        if array.size:
            numbers = (np.abs(array) if array.dtype.kind == "c" else array).astype(np.float64)
            found = (numbers.max(), numbers.min(), numbers.mean(), np.linalg.norm(numbers.ravel()))
            record.update(zip(("Max", "Min", "Mean", "Norm"), map(float, found)))  # type: ignore[arg-type]
        # Named by content, since one cell's output is the next one's input.
        record["data_name"] = name = (
            hashlib.sha1(f"{array.dtype}{array.shape}".encode() + array.tobytes()).hexdigest() + ".npy"
        )
        if not (self.folder / "dump_tensor_data" / name).exists():
            np.save(self.folder / "dump_tensor_data" / name, array)
        return record
