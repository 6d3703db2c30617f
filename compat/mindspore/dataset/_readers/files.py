"""Finding and checking the files that readers are pointed at."""

import csv
import glob
import itertools
import json
import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from mindspore._checks import check_choice

PathLike = str | os.PathLike
_CLUTTER = ("__MACOSX", "Thumbs.db", "desktop.ini")


def folder(path: PathLike) -> Path:
    if not Path(path).is_dir():
        raise ValueError(f"The folder {path} does not exist, or is not a folder.")
    return Path(path).absolute()


def file(path: PathLike) -> Path:
    if not Path(path).is_file():
        raise ValueError(f"The file {path} does not exist, or is not a file.")
    return Path(path).absolute()


def matching(patterns: PathLike | Sequence[PathLike]) -> list[str]:
    """The files that these names or glob patterns match, sorted."""
    found: list[str] = []
    for pattern in [patterns] if isinstance(patterns, (str, os.PathLike)) else patterns:
        matches = [os.fspath(pattern)] if os.path.isfile(pattern) else glob.glob(os.fspath(pattern), recursive=True)
        matches = [os.path.abspath(m) for m in matches if os.path.isfile(m) and os.path.basename(m) not in _CLUTTER]
        if not matches:
            raise ValueError(f"No file matches {pattern}.")
        found += matches
    if not found:
        raise ValueError("'dataset_files' must not be empty.")
    return sorted(found)


def _visible(directory: PathLike) -> list[os.DirEntry]:
    """A folder's entries by name, without those that file managers, archivers and notebooks leave behind."""
    with os.scandir(str(directory)) as entries:
        return sorted((e for e in entries if e.name[0] != "." and e.name not in _CLUTTER), key=lambda e: e.name)


def subfolders(directory: PathLike) -> list[Path]:
    return [Path(entry.path) for entry in _visible(directory) if entry.is_dir()]


def files_in(directory: PathLike, suffixes: Collection[str] = ()) -> list[str]:
    """A folder's files by name; `suffixes`, if given, selects among them without regard to case."""
    endings = tuple(suffix.lower() for suffix in suffixes) or ("",)
    return [entry.path for entry in _visible(directory) if entry.name.lower().endswith(endings) and entry.is_file()]


def files_under(directory: PathLike, suffixes: Collection[str] = ()) -> list[str]:
    """`files_in` for a folder and all below it."""
    below = [path for subfolder in subfolders(directory) for path in files_under(subfolder, suffixes)]
    return sorted(files_in(directory, suffixes) + below)


def lines(path: PathLike, keep_blank: bool = False) -> Iterator[str]:
    """The lines of a UTF-8 file, without their ends."""
    with open(path, encoding="utf-8-sig") as text:
        try:
            yield from (line for line in (line.rstrip("\n") for line in text) if keep_blank or line)
        except UnicodeDecodeError as error:
            raise ValueError(f"{path} is not UTF-8 text: {error}") from error


def entries(path: PathLike) -> Iterator[str]:
    """The lines of a list file, in which, unlike in text, spaces around a line mean nothing."""
    return filter(None, map(str.strip, lines(path)))


def table(path: PathLike, width: int, separator: str | None = None, *, more: bool = False) -> Iterator[list[str]]:
    """The `width` fields, or with `more` at least that many, of each line that is not blank."""
    for number, line in enumerate(lines(path, keep_blank=True), 1):
        if line.strip():
            fields = line.split(separator)
            if len(fields) < width or (len(fields) > width and not more):
                raise ValueError(f"line {number} of {path} has {len(fields)} fields instead of {width}")
            yield fields


def line_pairs(first: PathLike, second: PathLike) -> Iterator[tuple[str, str]]:
    """The lines of two files side by side, without those that are blank in the first."""
    for left, right in itertools.zip_longest(lines(first, keep_blank=True), lines(second, keep_blank=True)):
        if None in (left, right) and (left or right or "").strip():
            raise ValueError(f"{first} and {second} must have the same number of lines")
        if left and right is not None:
            yield left, right


def parts(owner: str, usage: str | None, choices: Sequence[str]) -> list[str]:
    """The splits that `usage` selects: itself, or all of them for None and "all"."""
    return list(choices) if usage in (None, "all") else [check_choice(owner, "usage", usage, (*choices, "all"))]


def csv_rows(path: PathLike, delimiter: str = ",") -> Iterator[tuple[int, list[str]]]:
    """The line number and fields of each row that is not blank."""
    csv.field_size_limit(2**31 - 1)
    with open(path, encoding="utf-8-sig", newline="") as text:
        reader = csv.reader(text, delimiter=delimiter, strict=True)  # or an open quote would swallow the later rows
        try:
            yield from ((reader.line_num, fields) for fields in reader if any(map(str.strip, fields)))
        except UnicodeDecodeError as error:
            raise ValueError(f"{path} is not UTF-8 text: {error}") from error
        except csv.Error as error:
            raise ValueError(
                f"line {reader.line_num} of {path}: {error}; check its quotes, and that {delimiter!r} is its delimiter"
            ) from error


def json_content(path: PathLike) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from error
