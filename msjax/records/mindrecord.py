"""MindRecord shards: a data file (a JSON header, then pages of records) beside an SQLite index of its rows."""

import contextlib
import json
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from msjax.records.mindrecord_rows import RowCodec

_LENGTH = 8  # bytes of the little-endian length before the header and before each record
_PLACE_COLUMNS = (
    "ROW_ID", "PAGE_ID_RAW", "PAGE_OFFSET_RAW", "PAGE_OFFSET_RAW_END", "ROW_GROUP_ID", "PAGE_ID_BLOB",
    "PAGE_OFFSET_BLOB", "PAGE_OFFSET_BLOB_END",
)  # fmt: skip
_SQL_TYPES = {"i": "INTEGER", "f": "REAL", "s": "TEXT"}


def index_path(path: Path) -> Path:
    return path.with_name(path.name + ".db")


@contextlib.contextmanager
def _blamed_on(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError, sqlite3.Error) as error:
        raise ValueError(f"{path} is not a valid MindRecord file: {error}") from error


class Shard:
    """Random access to one shard's rows. Only their positions are held in memory."""

    def __init__(self, path: Path) -> None:
        self.path, size = path, path.stat().st_size
        with _blamed_on(path), path.open("rb") as file:
            length = int.from_bytes(file.read(_LENGTH), "little")
            if not 0 < length <= size - _LENGTH:
                raise ValueError("it has no header; was it cut short, or never committed?")
            self.header = json.loads(file.read(length))
            schema = self.header["schema"][0]
            self.codec = RowCodec(schema["schema"], schema["blob_fields"], self.header["version"] >= "3.0")
            self.index_fields = [field["index_field"] for field in self.header["index_fields"] or ()]
            self.shard_names = [Path(address).name for address in self.header["shard_addresses"]]
            places = self._read_places()
            pages, starts, ends = places[:, [1, 5]], places[:, [2, 6]], places[:, [3, 7]]
            # As floats, so that absurd values cannot wrap around.
            bases = float(self.header["header_size"]) + pages * float(self.header["page_size"])
            if not ((bases >= 0) & (starts >= 0) & (starts + _LENGTH <= ends) & (bases + ends <= size)).all():
                raise ValueError("its index points outside it; was it cut short?")
            self._starts, self._sizes = bases.astype(np.int64) + starts, ends - starts

    def _read_places(self) -> np.ndarray:
        if not (index := index_path(self.path)).is_file():
            raise ValueError(f"its index {index.name} is missing")
        with contextlib.closing(sqlite3.connect(f"{index.absolute().as_uri()}?immutable=1", uri=True)) as database:
            if database.execute("SELECT 1 FROM sqlite_master WHERE type = 'view'").fetchone():
                raise ValueError("its index holds a view, which is a program")
            (name,) = database.execute("SELECT NAME FROM SHARD_NAME").fetchone()
            if name != self.path.name:
                raise ValueError(f"it was written as {name}, and cannot be renamed")
            rows = database.execute(f"SELECT {', '.join(_PLACE_COLUMNS)} FROM INDEXES ORDER BY ROW_ID")
            return np.fromiter(rows, np.dtype((np.int64, len(_PLACE_COLUMNS))))

    def __len__(self) -> int:
        return len(self._starts)

    def read(self, index: int, fields: Collection[str]) -> dict[str, Any]:
        """A row, with at least these fields."""
        with _blamed_on(self.path), open(self.path, "rb", buffering=0) as file:

            def record(kind: int) -> memoryview:
                file.seek(self._starts[index, kind])
                data = memoryview(file.read(self._sizes[index, kind]))
                if int.from_bytes(data[:_LENGTH], "little") != len(data) - _LENGTH:
                    raise ValueError(f"row {index} does not have the length that the index gives")
                return data[_LENGTH:]

            row = {}
            if any(name in fields for name in self.codec.scalar_fields):
                row.update(self.codec.decode_scalars(bytes(record(0))))
            if any(name in fields for name in self.codec.blob_fields):
                row.update(self.codec.decode_blob(record(1), fields))
            return row


class Reader:
    """The rows of several shards in turn: those listed, or, given one path, all that were written with it."""

    def __init__(self, paths: Path | Sequence[Path]) -> None:
        if isinstance(paths, Path):
            given = Shard(paths)
            names = given.shard_names if paths.name in given.shard_names else [paths.name]
            self.shards = [given if name == paths.name else Shard(paths.with_name(name)) for name in names]
        else:
            self.shards = [Shard(path) for path in paths]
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


def new_header(names: list[str], shard_id: int, codec: RowCodec, **settings: Any) -> dict[str, Any]:
    """The header of an empty shard; `settings` are header_size, page_size, index_fields and desc."""
    return {
        "header_size": settings["header_size"],
        "index_fields": [{"index_field": name, "schema_id": 0} for name in settings["index_fields"]],
        "page": [],
        "page_size": settings["page_size"],
        "compression_size": 0,
        "schema": [{"blob_fields": codec.blob_fields, "desc": settings["desc"], "schema": codec.schema}],
        "shard_addresses": names,
        "shard_id": shard_id,
        "statistics": None,
        "version": "3.0",
    }


class ShardWriter:
    """Appends rows to the shard that `header` describes. They become visible at `commit`."""

    def __init__(self, path: Path, header: dict[str, Any]) -> None:
        self._path, self._header = path, header
        self._pages: list[dict] = header["page"] or []
        self._header["page"] = self._pages
        self._last = {page["page_type"]: page for page in self._pages}
        self._index_fields = [field["index_field"] for field in header["index_fields"] or ()]
        self._index_rows: list[tuple] = []
        path.touch()

    def _new_page(self, kind: str, first_row: int) -> dict:
        page = self._last[kind] = {
            "end_row_id": first_row,
            "page_id": len(self._pages),
            "page_size": 0,
            "page_type": kind,
            "page_type_id": self._last[kind]["page_type_id"] + 1 if kind in self._last else 0,
            "row_group_ids": [{"id": 0, "offset": 0}] if kind == "BLOB_DATA" else [],
            "shard_id": self._header["shard_id"],
            "start_row_id": first_row,
        }
        self._pages.append(page)
        return page

    def _fits(self, kind: str, record: bytes) -> bool:
        return kind in self._last and self._last[kind]["page_size"] + _LENGTH + len(record) <= self._header["page_size"]

    def append(self, rows: Sequence[tuple[dict, bytes, bytes]]) -> None:
        """Write rows as `RowCodec.encode` gave them."""
        with self._path.open("r+b") as file:

            def put(page: dict, record: bytes) -> tuple[int, int, int]:
                start = page["page_size"]
                file.seek(self._header["header_size"] + page["page_id"] * self._header["page_size"] + start)
                page["page_size"] += file.write(len(record).to_bytes(_LENGTH, "little")) + file.write(record)
                return page["page_id"], start, page["page_size"]

            for scalars, raw, blob in rows:
                row_id = self._last["BLOB_DATA"]["end_row_id"] if self._last else 0
                # A blob page is one row group, whose scalars must lie together in one raw page.
                if not (self._fits("BLOB_DATA", blob) and self._fits("RAW_DATA", raw)):
                    group = self._new_page("BLOB_DATA", row_id)["page_type_id"]
                    page = self._last["RAW_DATA"] if self._fits("RAW_DATA", raw) else self._new_page("RAW_DATA", 0)
                    page["row_group_ids"].append({"id": group, "offset": page["page_size"]})
                blobs = self._last["BLOB_DATA"]
                places = (row_id, *put(self._last["RAW_DATA"], raw), blobs["page_type_id"], *put(blobs, blob))
                blobs["end_row_id"] = row_id + 1
                self._index_rows.append((*places, *(v for name in self._index_fields for v in (0, scalars[name]))))

    def commit(self) -> None:
        header = json.dumps(self._header, separators=(",", ":")).encode()
        if _LENGTH + len(header) > self._header["header_size"]:
            raise ValueError(f"the header of {self._path} needs {len(header)} bytes; set a larger header size")
        with self._path.open("r+b") as file:
            file.write(len(header).to_bytes(_LENGTH, "little") + header)
        schema = self._header["schema"][0]["schema"]
        columns = [f"{name} INT NOT NULL" for name in _PLACE_COLUMNS]
        for i, name in enumerate(self._index_fields):
            columns += [f"INC_{i} INT", f'"{name}_0" {_SQL_TYPES[schema[name]["type"][0]]}']
        with contextlib.closing(sqlite3.connect(index_path(self._path))) as database, database:
            database.execute(f"CREATE TABLE IF NOT EXISTS INDEXES({', '.join(columns)}, PRIMARY KEY(ROW_ID))")
            database.execute("CREATE TABLE IF NOT EXISTS SHARD_NAME(NAME TEXT NOT NULL)")
            database.execute("DELETE FROM SHARD_NAME")
            database.execute("INSERT INTO SHARD_NAME VALUES(?)", (self._path.name,))
            database.executemany(f"INSERT INTO INDEXES VALUES({', '.join('?' * len(columns))})", self._index_rows)
        self._index_rows = []
