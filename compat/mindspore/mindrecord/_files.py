"""The writer and readers of MindRecord files."""

import functools
import json
import os
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from typing import Any

from mindspore._checks import check_bool, check_choice, check_int, check_type
from mindspore.dataset._readers.records import FileNames, open_shards, shard_paths
from msjax.records.mindrecord import index_path
from msjax.records.mindrecord_rows import RowCodec
from msjax.records.mindrecord_writer import Writer, finish_commits, new_header


class MSRStatus(Enum):
    SUCCESS = 0
    FAILED = 1


SUCCESS, FAILED = MSRStatus.SUCCESS, MSRStatus.FAILED


class FileWriter:
    """Writes rows of one schema to `file_name`, or to `shard_num` files with a number after that name."""

    def __init__(self, file_name: str, shard_num: int = 1, overwrite: bool = False) -> None:
        check_int("FileWriter", "shard_num", shard_num, 1, 1000)
        suffixes = [str(i).zfill(len(str(shard_num - 1))) for i in range(shard_num)] if shard_num > 1 else [""]
        self._paths = [Path(os.fspath(file_name) + suffix).absolute() for suffix in suffixes]
        self._overwrite = check_bool("FileWriter", "overwrite", overwrite)
        self._settings: dict[str, Any] = {"header_size": 1 << 24, "page_size": 1 << 25, "index_fields": None}
        self._codec: RowCodec | None = None
        self._writer: Writer | None = None

    @classmethod
    def open_for_append(cls, file_name: str) -> "FileWriter":
        """A writer that adds to the shards that `file_name` is one of."""
        shards = open_shards(shard_paths(file_name)).shards
        finish_commits([shard.path for shard in shards])
        writer = cls(file_name)
        writer._codec, writer._settings["page_size"] = shards[0].codec, shards[0].header["page_size"]
        writer._writer = Writer({shard.path: shard.header for shard in shards}, new=False)
        return writer

    def _configure(self, **settings: Any) -> None:
        if self._writer is not None:
            raise RuntimeError("The schema, index and sizes must be set before any row is written.")
        self._settings.update(settings)

    def _schema(self) -> RowCodec:
        if self._codec is None:
            raise RuntimeError("Call 'add_schema' first.")
        return self._codec

    def add_schema(self, content: dict, desc: str | None = None) -> None:
        """Declare the fields, as in `{"label": {"type": "int32"}, "box": {"type": "float32", "shape": [-1, 4]}}`."""
        if self._codec is not None:
            raise RuntimeError("A MindRecord file has only one schema.")
        try:
            self._codec = RowCodec(content)
        except ValueError as error:
            raise RuntimeError(f"The schema is not valid: {error}.") from None
        self._configure(desc=desc or "")

    def add_index(self, index_fields: list[str]) -> None:
        """Name the scalar fields that `MindPage` can group by; by default, all."""
        for name in check_type("add_index", "index_fields", index_fields, (list,)):
            if name not in self._schema().scalar_fields:
                raise RuntimeError(
                    f"Only the scalar fields {self._schema().scalar_fields} can be indexed, not '{name}'."
                )
        self._configure(index_fields=list(dict.fromkeys(index_fields)))

    def set_header_size(self, header_size: int) -> None:
        self._configure(header_size=check_int("set_header_size", "header_size", header_size, 1 << 14, 1 << 27))

    def set_page_size(self, page_size: int) -> None:
        """A row must fit in one page."""
        self._configure(page_size=check_int("set_page_size", "page_size", page_size, 1 << 15, 1 << 28))

    def _opened(self) -> Writer:
        if self._writer is not None:
            return self._writer
        codec, names = self._schema(), [path.name for path in self._paths]
        if not (folder := self._paths[0].parent).is_dir():
            raise RuntimeError(f"The folder {folder} does not exist.")
        finish_commits(self._paths)
        for path in (*self._paths, *map(index_path, self._paths)):
            if path.exists() and not self._overwrite:
                raise RuntimeError(f"{path} already exists; pass overwrite=True to replace it.")
        settings = self._settings | {"index_fields": self._settings["index_fields"] or codec.scalar_fields}
        headers = (new_header(names, i, codec, **settings) for i in range(len(names)))
        self._writer = Writer(dict(zip(self._paths, headers)), new=True)
        return self._writer

    def _encode(self, number: int, row: dict) -> tuple[dict, bytes, bytes]:
        try:
            encoded = self._schema().encode(check_type("write_raw_data", "each row", row, (dict,)))
        except ValueError as error:
            raise RuntimeError(f"Row {number} does not match the schema: {error}. No row was written.") from None
        if (size := max(map(len, encoded[1:])) + 8) > self._settings["page_size"]:
            raise RuntimeError(f"Row {number} needs {size} bytes, more than a page; call 'set_page_size'.")
        return encoded

    def write_raw_data(self, raw_data: list[dict], parallel_writer: bool = False) -> None:
        """Write the rows, in one run of consecutive rows for each shard."""
        check_type("write_raw_data", "raw_data", raw_data, (list, tuple))
        rows = [self._encode(number, row) for number, row in enumerate(raw_data)]
        self._opened().write(rows)

    def commit(self) -> None:
        """Put the files in place. Until then, readers see whatever was there before."""
        self._opened().commit()


class FileReader:
    """Reads rows in order, as dicts."""

    def __init__(
        self, file_name: FileNames, num_consumer: int = 4, columns: list[str] | None = None, operator: Any = None
    ) -> None:
        if operator is not None:
            raise ValueError("For 'FileReader', 'operator' is reserved and must be None.")
        self._reader = open_shards(shard_paths(file_name))
        self._columns = columns or list(self._reader.schema)
        if unknown := set(self._columns) - set(self._reader.schema):
            raise RuntimeError(f"{file_name} has no fields {sorted(unknown)}; it has {list(self._reader.schema)}.")
        self._remaining = iter(range(len(self._reader)))

    def _row(self, index: int) -> dict[str, Any]:
        try:
            row = self._reader.read(index, self._columns)
        except ValueError as error:
            raise RuntimeError(str(error)) from error
        return {name: value for name, value in row.items() if name in self._columns}

    def get_next(self) -> Iterator[dict[str, Any]]:
        """The rows not yet read."""
        return (self._row(index) for index in self._remaining)

    def schema(self) -> dict:
        return self._reader.schema

    def len(self) -> int:
        return len(self._reader)

    def close(self) -> None:
        self._remaining = iter(())


class MindPage:
    """Reads the rows that share a value of `category_field`, a page at a time."""

    def __init__(self, file_name: FileNames, num_consumer: int = 4) -> None:
        self._file = FileReader(file_name)
        self.candidate_fields = self._file._reader.shards[0].index_fields
        self.category_field: str | None = None
        self._groups = functools.cache(self._group)

    def _group(self, field: str | None) -> dict[str, list[int]]:
        name = str(check_choice("MindPage", "category_field", field, self.candidate_fields))
        groups: dict[str, list[int]] = {}
        for index in range(self._file.len()):
            groups.setdefault(str(self._file._reader.read(index, [name])[name]), []).append(index)
        return dict(sorted(groups.items()))

    def read_category_info(self) -> str:
        """JSON with each category's id, name and count."""
        groups = self._groups(self.category_field).items()
        categories = [{"count": len(rows), "id": i, "name": name} for i, (name, rows) in enumerate(groups)]
        return json.dumps({"categories": categories, "key": f"{self.category_field}_0"}, separators=(",", ":"))

    def read_at_page_by_name(self, category_name: str, page: int, num_row: int) -> list[dict]:
        groups = self._groups(self.category_field)
        rows = groups[check_choice("MindPage", "category_name", category_name, list(groups))]
        start = check_int("MindPage", "page", page, 0) * check_int("MindPage", "num_row", num_row, 1)
        return [self._file._row(index) for index in rows[start : start + num_row]]

    def read_at_page_by_id(self, category_id: int, page: int, num_row: int) -> list[dict]:
        names = list(self._groups(self.category_field))
        check_int("MindPage", "category_id", category_id, 0, len(names) - 1)
        return self.read_at_page_by_name(names[category_id], page, num_row)
