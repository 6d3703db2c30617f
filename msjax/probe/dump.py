"""Collecting one step's entries, and writing them in msprobe's layout."""

from __future__ import annotations

import json
import linecache
import math
import os
import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from msjax.checkpoint.files import replace_atomically
from msjax.probe.config import Config
from msjax.probe.names import forward_name, is_gradient
from msjax.probe.statistics import statistics

TENSOR_FOLDER = "dump_tensor_data"
Stack = tuple[tuple[str, int, str], ...]
# An entry's fields, and what stands for each in the names of its values.
FIELDS = {
    "input_args": "input", "input_kwargs": "input", "input": "input", "output": "output", "parameters": "parameters"
}  # fmt: skip
_DTYPE_NAMES = {"bfloat16": "BFloat16", **{f"uint{bits}": f"UInt{bits}" for bits in (8, 16, 32, 64)}}


@dataclass(frozen=True)
class Observed:
    """A tensor as it was at one moment. `summary` and `contents` are converted to NumPy only when they are written."""

    dtype: np.dtype
    shape: tuple[int, ...]
    summary: Any
    contents: Any = None


@dataclass(frozen=True)
class Constant:
    """An argument or result that is not a tensor."""

    type: str
    value: Any


def describe(nest: Any, observe: Callable[[Any], Observed | Constant | None]) -> Any:
    """`nest` as lists and dicts of what `observe` makes of its leaves, or else of their Python values."""
    found = observe(nest)
    if found is not None or nest is None:
        return found
    if isinstance(nest, Mapping):
        return {str(key): describe(item, observe) for key, item in nest.items()}
    if isinstance(nest, (tuple, list)):
        return [describe(item, observe) for item in nest]
    if isinstance(nest, (np.bool_, np.integer, np.floating)):
        return Constant(type(nest).__name__, nest.item())
    if isinstance(nest, slice):
        bounds = (nest.start, nest.stop, nest.step)
        return Constant("slice", [bound if isinstance(bound, int) else None for bound in bounds])
    if nest is ...:
        return Constant("ellipsis", "...")
    return Constant(type(nest).__name__, nest) if isinstance(nest, (int, float, str)) else None


def spread(result: Any) -> list[Any]:
    """A call's result as an entry's `output`."""
    return list(result) if isinstance(result, (tuple, list)) else [result]


def user_stack(library_folders: tuple[str, ...]) -> Stack:
    """The caller's frames outside `library_folders`, innermost first."""
    frames = []
    frame: Any = sys._getframe(1)
    while frame is not None:
        code = frame.f_code
        if not code.co_filename.startswith(library_folders):
            frames.append((code.co_filename, frame.f_lineno, code.co_name))
        frame = frame.f_back
    return tuple(frames)


class StepDump:
    """The entries of one step of one process. `overflows` counts those that earlier steps found."""

    def __init__(self, config: Config, step: int, rank: int | None, overflows: int = 0) -> None:
        self.config, self.overflows = config, overflows
        self.folder = config.dump_path / f"step{step}" / (f"proc{os.getpid()}" if rank is None else f"rank{rank}")
        self.counts: Counter[str] = Counter()
        self._in_scope = not config.scope
        self._pending: dict[str, Any] = {}
        self._written: dict[str, Any] = {}
        self._stacks: dict[Stack, list[str]] = {}
        self._parents: dict[str, str | None] = {}
        self._saved_tensors = False

    def count(self, stem: str) -> int:
        """How often `stem` was counted before."""
        self.counts[stem] += 1
        return self.counts[stem] - 1

    def next_name(self, stem: str) -> str:
        return forward_name(stem, self.count(stem))

    def begin(self, name: str) -> bool:
        """Note that a call begins, and say whether its values are wanted."""
        config = self.config
        self._in_scope = self._in_scope or name == config.scope[0]
        listed = not config.names or any(part in name for part in config.names)
        directed = ("backward" if is_gradient(name) else "forward") in config.data_mode
        return self._in_scope and listed and directed and config.task != "structure"

    def needs_contents(self, name: str) -> bool:
        return self._saves(name) or self.config.summary_mode != "statistics"

    def _saves(self, name: str) -> bool:
        return self.config.task != "statistics" or any(part in name for part in self.config.tensor_names)

    def wanted(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Those of a call's fields that the data mode selects."""
        modes = self.config.data_mode
        return {key: value for key, value in fields.items() if ("output" if key == "output" else "input") in modes}

    def add(self, name: str, entry: Any, stack: Stack = ()) -> None:
        """Add an entry, or replace it; either way it comes last."""
        self._pending.pop(name, None)
        self._pending[name] = entry
        if stack:
            self._stacks.setdefault(stack, []).append(name)

    def end(self, name: str, parent: str | None) -> None:
        """Note that a call is complete, whether or not it was wanted."""
        if self.config.level != "L1":
            self._parents[name] = parent
        if self.config.scope and name == self.config.scope[1]:
            self._in_scope = False

    @property
    def found_all_overflows(self) -> bool:
        return self.config.task == "overflow_check" and self.overflows == self.config.overflow_nums

    def write(self) -> None:
        """Read the values added since the last call, and bring the files up to date."""
        config = self.config
        self.folder.mkdir(parents=True, exist_ok=True)
        pending, self._pending = self._pending, {}
        for name, entry in pending.items():
            if config.task == "overflow_check":
                if self.found_all_overflows or not any(map(self._overflowed, _tensors_in(entry))):
                    continue
                self.overflows += 1
            self._written[name] = self._rendered(entry, name, self._saves(name), fields=config.level != "debug")
        tensors = str(self.folder / TENSOR_FOLDER) if self._saved_tensors else None
        header = {"task": config.task, "level": config.level, "framework": "mindspore", "dump_data_dir": tensors}
        self._write_json("debug" if config.level == "debug" else "dump", {**header, "data": self._written})
        if config.level != "debug" and config.extra_info:
            stacks = [[names, list(map(_frame_text, stack))] for stack, names in self._stacks.items()]
            self._write_json("stack", dict(enumerate(stacks)))
            self._write_json("construct", self._parents)

    def _write_json(self, stem: str, content: Any) -> None:
        with replace_atomically(self.folder / f"{stem}.json") as file:
            file.write(json.dumps(content, indent=1).encode())

    def _statistics(self, tensor: Observed) -> dict[str, Any]:
        if tensor.summary is None:
            return dict.fromkeys(("Max", "Min", "Mean", "Norm"))
        rounded = self.config.precision == "low"
        return statistics(tensor.summary, tensor.dtype, math.prod(tensor.shape), rounded=rounded)

    def _overflowed(self, tensor: Observed) -> bool:
        found = self._statistics(tensor)
        return not all(math.isfinite(found[key] or 0) for key in ("Max", "Min"))

    def _rendered(self, value: Any, path: str, save: bool, fields: bool = False) -> Any:
        if isinstance(value, Observed):
            return self._rendered_tensor(value, path, save)
        if isinstance(value, Constant):
            return {"type": value.type, "value": value.value}
        if fields and ".parameters_grad." in path:
            return {key: [self._rendered(item[0], f"{path}.{key}", save)] for key, item in value.items()}
        if isinstance(value, dict):
            return {k: self._rendered(v, f"{path}.{FIELDS[k] if fields else k}", save) for k, v in value.items()}
        return value and [self._rendered(item, f"{path}.{index}", save) for index, item in enumerate(value)]

    def _rendered_tensor(self, tensor: Observed, path: str, save: bool) -> dict[str, Any]:
        dtype = _DTYPE_NAMES.get(tensor.dtype.name, tensor.dtype.name.capitalize())
        record = {"type": "mindspore.Tensor", "dtype": dtype, "shape": list(tensor.shape), **self._statistics(tensor)}
        if tensor.contents is None:
            return record
        array = np.asarray(tensor.contents).reshape(tensor.shape)
        if array.dtype.kind == "V":  # .npy has no bfloat16
            array = array.astype(np.float32)
        if self.config.summary_mode != "statistics":
            record[self.config.summary_mode] = _checksum(array.tobytes(), self.config.summary_mode)
        if save:
            record["data_name"] = file_name(path) + ".npy"
            (self.folder / TENSOR_FOLDER).mkdir(exist_ok=True)
            np.save(self.folder / TENSOR_FOLDER / record["data_name"], array)
            self._saved_tensors = True
        return record


def file_name(name: str) -> str:
    """`name` if it is safe as a file's name; else a safe name that is still its own."""
    safe = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[:200]
    return name if safe == name else f"{safe}.{zlib.crc32(name.encode()):08x}"


def _checksum(data: bytes, mode: str) -> str:
    if mode == "md5":  # msprobe's name for a CRC-32
        return f"{zlib.crc32(data):08x}"
    return f"{np.bitwise_xor.reduce(np.frombuffer(data + bytes(-len(data) % 8), '<u8')):016x}"


def _tensors_in(value: Any) -> Iterator[Observed]:
    if isinstance(value, Observed):
        yield value
    elif isinstance(value, (dict, list)):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _tensors_in(item)


def _frame_text(frame: tuple[str, int, str]) -> str:
    file, line, function = frame
    return f"File {file}, line {line}, in {function}, \n {linecache.getline(file, line).strip()}"
