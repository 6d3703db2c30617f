"""A project's Python files and notebooks, as syntax trees."""

from __future__ import annotations

import ast
import json
import os
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_IPYTHON_LINE = re.compile(r"^([ \t]*)(?:[%!?]|[\w, ]+=[ \t]*[%!]|[\w.]+\?+[ \t]*$).*", re.MULTILINE)
_MAGICS_AROUND_PYTHON = ("%%capture", "%%prun", "%%time", "%%writefile")


class Place(NamedTuple):
    path: Path
    cell: int  # from 1 in a notebook, otherwise 0
    line: int

    def __str__(self) -> str:
        return f"{self.path}:cell {self.cell}:{self.line}" if self.cell else f"{self.path}:{self.line}"


@dataclass
class Source:
    path: Path
    trees: dict[int, ast.Module] = field(default_factory=dict)  # by cell
    faults: list[tuple[Place, str]] = field(default_factory=list)


def project_files(root: Path) -> Iterator[Path]:
    """The scripts and notebooks at `root`, outside hidden folders and Python environments."""
    if not root.is_dir():
        yield root
    for folder, children, names in os.walk(root):
        children[:] = sorted(child for child in children if not _is_foreign(Path(folder, child)))
        yield from (Path(folder, name) for name in sorted(names) if name.endswith((".py", ".ipynb")))


def _is_foreign(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / marker) for marker in ("pyvenv.cfg", "conda-meta"))
    return is_environment or folder.name.startswith(".") or folder.name == "site-packages"


def read_source(path: Path) -> Source:
    """Parse a file. What cannot be parsed, a notebook's cell or a whole file, becomes a fault."""
    source = Source(path)
    try:
        content = path.read_bytes()
        cells = _code_cells(content) if path.suffix == ".ipynb" else {0: content}
    except OSError as error:
        source.faults.append((Place(path, 0, 1), str(error.strerror)))
    except (ValueError, KeyError, TypeError):
        source.faults.append((Place(path, 0, 1), "not a notebook in nbformat 4"))
    else:
        for cell, code in cells.items():
            try:
                source.trees[cell] = _parse(code)
            except (SyntaxError, ValueError, RecursionError) as error:
                line, reason = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
                source.faults.append((Place(path, cell, line), f"syntax error: {reason}"))
    return source


def _code_cells(content: bytes) -> dict[int, str]:
    cells = enumerate(json.loads(content)["cells"], 1)
    codes = {number: "".join(cell["source"]) for number, cell in cells if cell["cell_type"] == "code"}
    return {n: code for n, code in codes.items() if not code.startswith("%%") or code.startswith(_MAGICS_AROUND_PYTHON)}


def _parse(code: str | bytes) -> ast.Module:
    """Bytes are a file, which Python decodes as it would to run it; text is a notebook's cell."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except SyntaxError:
            if isinstance(code, bytes):
                raise
            return ast.parse(_IPYTHON_LINE.sub(r"\1pass", code))
