"""Reading dumps, ours or msprobe's. Nothing in them is run."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from msjax.probe.dump import FIELDS, TENSOR_FOLDER
from msjax.probe.names import with_direction

_FILES = ("dump.json", "debug.json")
_FRAME = re.compile(r"File (.*), line (\d+), in (.*?), \n ?(.*)", re.DOTALL)


class DumpError(ValueError):
    """A dump is missing, damaged, or has nothing in common with the other."""


class Line(NamedTuple):
    file: str
    number: int
    code: str

    def __str__(self) -> str:
        return f"{self.file}:{self.number}: {self.code}"


class Dump:
    """One `dump.json` or `debug.json`, and the files beside it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            content = json.loads(path.read_bytes())
            self.entries: dict[str, Any] = dict(content["data"].items())
            self.produced_by: str | None = content.get("produced_by")
            self._is_debug = content.get("level") == "debug"
            stack_file = path.with_name("stack.json")
            stacks = json.loads(stack_file.read_bytes()).items() if stack_file.exists() else ()
            self._stacks: dict[str, tuple[str, ...]] = {}
            for key, value in stacks:  # earlier releases kept a stack for each entry
                names, frames = value if key.isdigit() else ([key], value)
                self._stacks.update(dict.fromkeys(names, tuple(map(str, frames or ()))))
        except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise DumpError(f"{path} is not a readable msprobe dump ({type(error).__name__}: {error}).") from None

    def values(self, name: str) -> dict[str, dict[str, Any]]:
        """An entry's tensors and constants, inputs first, by what follows the entry's name in theirs."""
        entry = self.entries[name]
        if self._is_debug or not isinstance(entry, dict):
            return dict(_leaves("", entry))
        if ".parameters_grad" in name:
            return {path.removesuffix(".0"): record for path, record in _leaves("", entry)}
        fields = sorted(entry.keys() & FIELDS.keys(), key=lambda field: (field == "output", field))
        return dict(leaf for field in fields for leaf in _leaves(f".{FIELDS[field]}", entry[field]))

    def user_line(self, name: str) -> Line | None:
        """The innermost line of the user's code that made the call; for a gradient, the forward call."""
        forward = with_direction(name, "forward")
        for frame in self._stacks.get(forward) or self._stacks.get(re.sub(r"\d+$", "0", forward), ()):
            found = _FRAME.fullmatch(frame)
            if found and not _is_library(found[1]):
                return Line(found[1], int(found[2]), found[4].strip())
        return None

    def tensor(self, record: dict[str, Any]) -> np.ndarray | None:
        """The whole tensor, if it was saved."""
        if "data_name" not in record or record["data_name"] == "-1":
            return None
        path = self.path.with_name(TENSOR_FOLDER) / Path(str(record["data_name"])).name
        try:
            array = np.lib.format.open_memmap(path, "r")  # it takes no pickles, and no more bytes than are there
        except (OSError, ValueError, OverflowError) as error:
            raise DumpError(f"{path} is not a readable array of numbers ({error}).") from None
        return array if array.dtype.kind in "biufc" else None


def _is_library(file: str) -> bool:
    # A folder of the user's may be called mindspore too; an installed package's path says so.
    return bool(re.search(r"(^|-packages[/\\])(mindspore|msprobe)[/\\]", file))


def _leaves(path: str, value: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(value, dict) and isinstance(value.get("type"), str):
        yield path, value
    elif isinstance(value, (dict, list)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{path}.{key}", item)


def paired_dumps(target: Path, golden: Path) -> list[tuple[str, Path | None, Path | None]]:
    """The dump files at or below two paths, paired by step and rank and labelled with them."""
    ours, theirs = _dump_files(target), _dump_files(golden)
    if len(ours) == len(theirs) == 1:
        return [("", *ours.values(), *theirs.values())]  # type: ignore[list-item]
    ranked = any(rank for _, rank in (*ours, *theirs))
    return [
        (f"step{step}/rank{rank}" if ranked else f"step{step}", ours.get((step, rank)), theirs.get((step, rank)))
        for step, rank in sorted({*ours, *theirs})
    ]


def _dump_files(path: Path) -> dict[tuple[int, int], Path]:
    found: dict[tuple[int, int], Path] = {}
    for file in [path] if path.is_file() else sorted(file for name in _FILES for file in path.rglob(name)):
        place = re.search(r"step(\d+)/(?:rank(\d*)|proc\d+)$", file.resolve().parent.as_posix())
        key = (int(place[1]), int(place[2] or 0)) if place else (0, 0)
        if key in found:
            raise DumpError(f"{path} holds more than one run: {found[key]} and {file}. Name one, or remove the others.")
        found[key] = file
    if not found:
        raise DumpError(f"There is no dump.json or debug.json at {path}.")
    return found
