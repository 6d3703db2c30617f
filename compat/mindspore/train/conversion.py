"""Converting checkpoint files from one format to the other."""

import re
from pathlib import Path
from typing import Any

from mindspore.train import background
from mindspore.train.serialization import READERS, WRITERS
from msjax.checkpoint.files import FilePath

__all__ = ["ckpt_to_safetensors", "safetensors_to_ckpt"]


def _convert(
    source: str, target: str, file_path: FilePath, save_path: FilePath | None, name_map: Any, pattern: str | None
) -> None:
    background.wait()
    given = Path(file_path)
    files = sorted(given.rglob(f"*.{source}")) if given.is_dir() else [given]
    files = [
        file for file in files if file.is_file() and file.suffix == f".{source}" and re.search(pattern or "", file.stem)
    ]
    if not files:
        raise ValueError(f"Found no .{source} file to convert at {given}.")
    for file in files:
        below = file.parent.relative_to(given) if given.is_dir() else ""
        folder = file.parent if save_path is None else Path(save_path, below)
        folder.mkdir(parents=True, exist_ok=True)
        entries: dict[str, Any] = {}
        for name, value in READERS[source](file):
            new_name = (name_map or {}).get(name, name)
            if name_map and new_name in entries:
                raise ValueError(f"'name_map' gives two entries of {file} the name {new_name!r}.")
            entries[new_name] = value
        WRITERS[target](folder / f"{file.stem}.{target}", entries)


def ckpt_to_safetensors(
    file_path: FilePath, save_path: FilePath | None = None, name_map: dict[str, str] | None = None,
    file_name_regex: str | None = None, processes_num: int = 1,
) -> None:  # fmt: skip
    """Convert a file, or those in a folder that match `file_name_regex`, into `save_path` or beside the originals."""
    _convert("ckpt", "safetensors", file_path, save_path, name_map, file_name_regex)


def safetensors_to_ckpt(
    file_path: FilePath, save_path: FilePath | None = None, name_map: dict[str, str] | None = None,
    file_name_regex: str | None = None, processes_num: int = 1,
) -> None:  # fmt: skip
    """The reverse of `ckpt_to_safetensors`."""
    _convert("safetensors", "ckpt", file_path, save_path, name_map, file_name_regex)
