"""MindRecord shards: a data file (a JSON header, then pages of records) beside an SQLite index of its rows."""

import contextlib
import functools
import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from msjax.records.mindrecord_rows import RowCodec

LENGTH = 8  # bytes of the little-endian length before the header and before each record
PLACE_COLUMNS = (
    "ROW_ID", "PAGE_ID_RAW", "PAGE_OFFSET_RAW", "PAGE_OFFSET_RAW_END", "ROW_GROUP_ID", "PAGE_ID_BLOB",
    "PAGE_OFFSET_BLOB", "PAGE_OFFSET_BLOB_END",
)  # fmt: skip
_STEPS_PER_INDEX_BYTE = 16  # of SQLite's virtual machine; a real index needs less than one


def index_path(path: Path) -> Path:
    return path.with_name(path.name + ".db")


def draft_path(path: Path, token: str) -> Path:
    """Where a writer keeps the next version of a data file or an index."""
    return path.with_name(f".{path.name}.{token}.tmp")


def marker_path(folder: Path, token: str) -> Path:
    """Several files cannot be renamed at once. While this one exists, a writer's drafts stand for their files."""
    return folder / f".{token}.commit"


def unfinished_commits(folder: Path) -> list[str]:
    """The tokens of the markers in `folder`."""
    return [marker.stem[1:] for marker in folder.glob(marker_path(folder, "*").name)]


def _committed(path: Path, tokens: Sequence[str]) -> Path:
    return next((draft for token in tokens if (draft := draft_path(path, token)).exists()), path)


@contextlib.contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, sqlite3.Error) as error:
        raise ValueError(f"{path} is not a valid MindRecord file: {error}") from error


class Shard:
    """Random access to one shard's rows. Only their positions are held in memory."""

    def __init__(self, path: Path, unfinished: Sequence[str]) -> None:
        self.path, self._data = path, _committed(path, unfinished)
        size = self._data.stat().st_size
        with _blamed_on(path), self._data.open("rb") as file:
            length = int.from_bytes(file.read(LENGTH), "little")
            if not 0 < length <= size - LENGTH:
                raise ValueError("it has no header; was it cut short, or never committed?")
            self.header = json.loads(file.read(length))
            schema = self.header["schema"][0]
            self.codec = RowCodec(schema["schema"], schema["blob_fields"], self.header["version"] >= "3.0")
            self.index_fields = [field["index_field"] for field in self.header["index_fields"] or ()]
            self.shard_names = [Path(address).name for address in self.header["shard_addresses"]]
            if len(set(self.shard_names) - {""}) < len(self.shard_names):
                raise ValueError("its list of shards has empty or repeated names")
            places = self._read_places(_committed(index_path(path), unfinished))
            pages, starts, ends = places[:, [1, 5]], places[:, [2, 6]], places[:, [3, 7]]
            # As floats, so that absurd values cannot wrap around.
            bases = float(self.header["header_size"]) + pages * float(self.header["page_size"])
            if not ((bases >= 0) & (starts >= 0) & (starts + LENGTH <= ends) & (bases + ends <= size)).all():
                raise ValueError("its index points outside it; was it cut short?")
            self._starts, self._sizes = bases.astype(np.int64) + starts, ends - starts

    def _read_places(self, index: Path) -> np.ndarray:
        if not index.is_file():
            raise ValueError(f"its index {index.name} is missing")
        with contextlib.closing(sqlite3.connect(f"{index.absolute().as_uri()}?immutable=1", uri=True)) as database:
            # Views, computed columns and pages that point at each other could all yield more than the file holds.
            database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(index.stat().st_size, 2**30))
            database.set_progress_handler(lambda: 1, min(_STEPS_PER_INDEX_BYTE * index.stat().st_size, 2**31 - 1))
            if database.execute("SELECT 1 FROM sqlite_master WHERE type = 'view'").fetchone():
                raise ValueError("its index holds a view, which is a program")
            (name,) = database.execute("SELECT NAME FROM SHARD_NAME").fetchone()
            if name != self.path.name:
                raise ValueError(f"it was written as {name}, and cannot be renamed")
            rows = database.execute(f"SELECT {', '.join(PLACE_COLUMNS)} FROM INDEXES ORDER BY ROW_ID")
            return np.fromiter(rows, np.dtype((np.int64, len(PLACE_COLUMNS))))

    def __len__(self) -> int:
        return len(self._starts)

    def read(self, index: int, fields: Collection[str]) -> dict[str, Any]:
        """A row, with at least these fields."""
        with _blamed_on(self.path), open(self._data, "rb", buffering=0) as file:

            def record(kind: int) -> memoryview:
                file.seek(self._starts[index, kind])
                data = memoryview(file.read(self._sizes[index, kind]))
                if int.from_bytes(data[:LENGTH], "little") != len(data) - LENGTH:
                    raise ValueError(f"row {index} does not have the length that the index gives")
                return data[LENGTH:]

            row = {}
            if any(name in fields for name in self.codec.scalar_fields):
                row.update(self.codec.decode_scalars(bytes(record(0))))
            if any(name in fields for name in self.codec.blob_fields):
                row.update(self.codec.decode_blob(record(1), fields))
            return row


class Reader:
    """The rows of several shards in turn: those listed, or, given one path, all that were written with it."""

    def __init__(self, paths: Path | Sequence[Path]) -> None:
        unfinished = functools.cache(unfinished_commits)

        def opened(path: Path) -> Shard:
            return Shard(path, unfinished(path.parent))

        if isinstance(paths, Path):
            given = opened(paths)
            names = given.shard_names if paths.name in given.shard_names else [paths.name]
            self.shards = [given if name == paths.name else opened(paths.with_name(name)) for name in names]
        else:
            self.shards = [opened(path) for path in paths]
        self.schema = self.shards[0].codec.schema
        for shard in self.shards:
            if shard.codec.schema != self.schema:
                raise ValueError(f"{shard.path} and {self.shards[0].path} have different schemas")
        self._bounds = np.cumsum([0, *map(len, self.shards)])

    def __len__(self) -> int:
        return int(self._bounds[-1])

    def read(self, index: int, fields: Collection[str]) -> dict[str, Any]:
        number = self._bounds.searchsorted(index, side="right") - 1
        return self.shards[number].read(index - self._bounds[number], fields)
