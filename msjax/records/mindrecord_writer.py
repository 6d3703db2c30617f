"""Writing MindRecord shards so that a failure or a kill leaves either the earlier files or all the new ones."""

import contextlib
import json
import os
import secrets
import shutil
import sqlite3
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msjax.records.mindrecord import LENGTH, PLACE_COLUMNS, draft_path, index_path, marker_path, unfinished_commits
from msjax.records.mindrecord_rows import RowCodec

_SQL_TYPES = {"i": "INTEGER", "f": "REAL", "s": "TEXT"}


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


def finish_commits(paths: Sequence[Path]) -> None:
    """Do the renames that a writer of these shards was stopped in. Call this before writing to them."""
    folder = paths[0].parent
    for token in unfinished_commits(folder):
        if any(draft_path(index_path(path), token).exists() for path in paths):
            suffix = f".{token}.tmp"
            names = [draft.name[1 : -len(suffix)] for draft in folder.iterdir() if draft.name.endswith(suffix)]
            _rename_drafts([folder / name for name in names], token)


def _rename_drafts(paths: Sequence[Path], token: str) -> None:
    drafted = {path for path in paths if draft_path(path, token).exists()}
    indexes = drafted & set(map(index_path, drafted))
    # MindSpore knows no marker. With the old indexes gone first, it refuses a mix of old and new shards.
    for index in indexes:
        index.unlink(missing_ok=True)
    for path in sorted(drafted):  # each data file before its index
        draft_path(path, token).replace(path)
    marker_path(paths[0].parent, token).unlink()


def _discard(drafts: Sequence[Path], marker: Path, owner_pid: int) -> None:
    if os.getpid() == owner_pid and not marker.exists():  # a forked worker has a copy of the writer
        for draft in drafts:
            draft.unlink(missing_ok=True)


class _ShardWriter:
    """Adds rows to the shard that `header` describes: in a hidden draft if it is new, else in its unused space."""

    def __init__(self, path: Path, header: dict[str, Any], token: str, *, new: bool) -> None:
        self._path, self._header = path, header
        self._pages: list[dict] = header["page"] or []
        self._header["page"] = self._pages
        self._last = {page["page_type"]: page for page in self._pages}
        self._index_fields = [field["index_field"] for field in header["index_fields"] or ()]
        self._index_rows: list[tuple] = []
        draft = draft_path(path, token)
        self._data, self._index_draft = draft if new else path, draft_path(index_path(path), token)
        weakref.finalize(self, _discard, (draft, self._index_draft), marker_path(path.parent, token), os.getpid())
        self._data.touch()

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
        return kind in self._last and self._last[kind]["page_size"] + LENGTH + len(record) <= self._header["page_size"]

    def append(self, rows: Sequence[tuple[dict, bytes, bytes]]) -> None:
        """Write rows as `RowCodec.encode` gave them."""
        with self._data.open("r+b") as file:

            def put(page: dict, record: bytes) -> tuple[int, int, int]:
                start = page["page_size"]
                file.seek(self._header["header_size"] + page["page_id"] * self._header["page_size"] + start)
                page["page_size"] += file.write(len(record).to_bytes(LENGTH, "little")) + file.write(record)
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

    def _write_header(self, *, spare_the_old: bool) -> None:
        header = json.dumps(self._header, separators=(",", ":")).encode()
        if LENGTH + len(header) > self._header["header_size"]:
            raise ValueError(f"the header of {self._path} needs {len(header)} bytes; set a larger header size")
        with self._data.open("r+b") as file:
            start = LENGTH + int.from_bytes(file.read(LENGTH), "little") if spare_the_old else 0
            file.seek(start)
            file.write((len(header).to_bytes(LENGTH, "little") + header)[start:])
            file.flush()
            os.fsync(file.fileno())

    def _write_index(self) -> None:
        self._index_draft.unlink(missing_ok=True)
        if self._data == self._path:
            shutil.copy(index_path(self._path), self._index_draft)
        schema = self._header["schema"][0]["schema"]
        columns = [f"{name} INT NOT NULL" for name in PLACE_COLUMNS]
        for i, name in enumerate(self._index_fields):
            columns += [f"INC_{i} INT", f'"{name}_0" {_SQL_TYPES[schema[name]["type"][0]]}']
        with contextlib.closing(sqlite3.connect(self._index_draft)) as database, database:
            database.execute(f"CREATE TABLE IF NOT EXISTS INDEXES({', '.join(columns)}, PRIMARY KEY(ROW_ID))")
            database.execute("CREATE TABLE IF NOT EXISTS SHARD_NAME(NAME TEXT NOT NULL)")
            database.execute("DELETE FROM SHARD_NAME")
            database.execute("INSERT INTO SHARD_NAME VALUES(?)", (self._path.name,))
            database.executemany(f"INSERT INTO INDEXES VALUES({', '.join('?' * len(columns))})", self._index_rows)

    def prepare(self) -> None:
        """Do all that needs room on the disk, without changing what a reader sees."""
        self._write_header(spare_the_old=self._data == self._path)
        self._write_index()

    def list_appended_pages(self) -> None:
        if self._data == self._path:
            self._write_header(spare_the_old=False)

    def note_committed(self) -> None:
        self._data, self._index_rows = self._path, []


class Writer:
    """Spreads rows over the shards of one folder, given as a header by path, and commits them together."""

    def __init__(self, headers: Mapping[Path, dict[str, Any]], *, new: bool) -> None:
        self._token, self._files = secrets.token_hex(8), [*headers, *map(index_path, headers)]
        self._shards = [_ShardWriter(path, header, self._token, new=new) for path, header in headers.items()]
        self._next_shard, self._torn = 0, False

    def _check_whole(self) -> None:
        if self._torn:
            raise RuntimeError("An earlier write failed part of the way; start again with a new writer.")

    def write(self, rows: Sequence[tuple[dict, bytes, bytes]]) -> None:
        """Give each shard one run of consecutive rows."""
        self._check_whole()
        count, start, self._torn = len(self._shards), 0, True
        share, extra = divmod(len(rows), count)
        for i, shard in enumerate(self._shards):
            # The odd rows go to each shard in turn, so that small calls fill the shards evenly.
            stop = start + share + ((i - self._next_shard) % count < extra)
            if stop > start:
                shard.append(rows[start:stop])
            start = stop
        self._next_shard, self._torn = (self._next_shard + extra) % count, False

    def commit(self) -> None:
        self._check_whole()
        for step in (_ShardWriter.prepare, _ShardWriter.list_appended_pages):
            for shard in self._shards:
                step(shard)
        self._torn = True
        marker_path(self._files[0].parent, self._token).touch()
        _rename_drafts(self._files, self._token)
        for shard in self._shards:
            shard.note_committed()
        self._torn = False
