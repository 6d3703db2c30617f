"""Datasets in MindRecord and TFRecord files."""

import functools
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_choice, check_int
from mindspore.dataset import samplers
from mindspore.dataset._pipeline.chunks import Row
from mindspore.dataset._pipeline.dataset import name_list, positions
from mindspore.dataset._pipeline.run import Pass
from mindspore.dataset._pipeline.sources import MappableDataset, StreamDataset
from mindspore.dataset._readers import files
from mindspore.dataset.samplers import Shuffle
from mindspore.dataset.schema import Schema
from msjax.records import mindrecord, tfrecord

FileNames = files.PathLike | Sequence[files.PathLike]
_MAX_PADDING_BYTES = 64 << 20


def shard_paths(file_names: FileNames) -> Path | list[Path]:
    """One path, which stands for all the shards written with it, or a list of exactly the shards to read."""
    if isinstance(file_names, (str, os.PathLike)):
        return files.file(file_names)
    if not len(file_names):
        raise ValueError("The list of MindRecord files is empty.")
    return [files.file(name) for name in file_names]


def open_shards(paths: Path | list[Path]) -> mindrecord.Reader:
    try:
        return mindrecord.Reader(paths)
    except (OSError, ValueError) as error:
        raise RuntimeError(str(error)) from error


class MindDataset(MappableDataset):
    """Rows of MindRecord files: a list reads those shards, and one path reads all that were written with it.

    `num_padded` copies of `padded_sample` follow the rows, so that they divide evenly among shards.
    """

    def __init__(
        self,
        dataset_files: Any = None,
        columns_list: list[str] | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle | None = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        sampler: Any = None,
        padded_sample: dict | None = None,
        num_padded: int | None = None,
        num_samples: int | None = None,
        cache: Any = None,
        *,
        dataset_file: Any = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        self.dataset_files = shard_paths(dataset_files or dataset_file or [])
        self.columns_list = name_list("MindDataset", "columns_list", columns_list)
        self.padded_sample, self.num_padded = padded_sample, check_int("MindDataset", "num_padded", num_padded or 0, 0)
        if (padded_sample is None) != (num_padded is None):
            raise RuntimeError("For 'MindDataset', 'padded_sample' and 'num_padded' must be given together.")
        if padded_sample is not None and not (self.columns_list and set(self.columns_list) <= set(padded_sample)):
            raise ValueError("For 'MindDataset', 'padded_sample' needs a 'columns_list', and a value for each column.")

    @functools.cached_property
    def _reader(self) -> mindrecord.Reader:
        reader = open_shards(self.dataset_files)
        positions("MindDataset", self.columns_list, list(reader.schema))
        return reader

    def get_col_names(self) -> list[str]:
        return list(self.columns_list or self._reader.schema)

    def _length(self) -> int:
        return len(self._reader) + self.num_padded

    def _indices(self, this_pass: Pass) -> Iterable:
        if self.num_padded and self._length() % (self.num_shards or 1):
            raise RuntimeError(f"{self._length()} rows with padding do not divide among {self.num_shards} shards.")
        return super()._indices(this_pass)

    def _row(self, index: int) -> Row:
        names, schema = self.get_col_names(), self._reader.schema
        row = self._reader.read(index, names) if index < len(self._reader) else self.padded_sample or {}
        return [self._value(row[name], schema[name]["type"], copy=row is self.padded_sample) for name in names]

    @staticmethod
    def _value(value: Any, kind: str, copy: bool) -> np.ndarray:
        if kind == "bytes":
            return np.array([value])
        return np.array(value, str if kind == "string" else kind, copy=copy or None)

    def _labels(self, name: str) -> np.ndarray:
        if name == samplers.FILE_NUMBER:
            sizes = [*map(len, self._reader.shards), self.num_padded]
            return np.repeat(np.arange(len(sizes)), sizes)
        positions("PKSampler", [name], list(self._reader.schema))
        return np.array([self._reader.read(index, [name])[name] for index in range(len(self._reader))])


def _padded_width(values: list[bytes]) -> int:
    longest = max(map(len, values), default=0)
    if longest * len(values) - sum(map(len, values)) > _MAX_PADDING_BYTES:
        raise ValueError(f"padding its {len(values)} strings to the longest, of {longest} bytes, takes too much memory")
    return longest


def _feature_value(values: np.ndarray | list[bytes], column: dict) -> np.ndarray:
    kind, width = column.get("type"), 0 if isinstance(values, np.ndarray) else _padded_width(values)
    if isinstance(values, np.ndarray):
        if kind is not None and (values.dtype.kind == "f") != kind.startswith("float"):
            raise ValueError(f"it holds {values.dtype}, but the schema says {kind}")
        array = values.astype(kind or values.dtype, copy=False)
        if values.dtype.kind == "i" and array is not values and (array != values).any():
            raise ValueError(f"the schema says {kind}, which cannot hold its values")
    elif kind in ("string", "bytes"):
        array = np.array([value.decode() for value in values] if kind == "string" else values)
    elif kind in (None, "uint8", "int8"):
        array = np.frombuffer(bytearray().join(value.ljust(width) for value in values), kind or "uint8")
    else:
        raise ValueError(f"it holds bytes, but the schema says {kind}")
    return array.reshape(column["shape"]) if "shape" in column else array


class TFRecordDataset(StreamDataset):
    """Rows of TFRecord files. Without a `schema` to select, shape and convert them, features are vectors.

    Shards get whole files, unless `shard_equal_rows` is set.
    """

    def __init__(
        self,
        dataset_files: str | Sequence[str],
        schema: Schema | str | None = None,
        columns_list: list[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        shard_equal_rows: bool = False,
        cache: Any = None,
        compression_type: str | None = None,
    ) -> None:
        self.schema = schema if schema is None or isinstance(schema, Schema) else Schema(schema)
        num_samples = num_samples or (self.schema.num_rows if self.schema else None)
        super().__init__(num_samples, num_parallel_workers, shuffle, num_shards, shard_id)
        owner = "TFRecordDataset"
        self.dataset_files = files.matching(dataset_files)
        self.columns_list = name_list(owner, "columns_list", columns_list)
        self.shard_equal_rows = check_bool(owner, "shard_equal_rows", shard_equal_rows)
        self.compression_type = check_choice(owner, "compression_type", compression_type or "", ("", "GZIP", "ZLIB"))
        if not shard_equal_rows and len(self.dataset_files) < self.num_shards:
            raise RuntimeError(f"{self.num_shards} shards need as many files, or else shard_equal_rows=True.")

    def _examples(self, path: str) -> Iterator[dict]:
        return tfrecord.examples(path, self.compression_type)

    @functools.cached_property
    def _columns(self) -> list[dict]:
        if self.schema is not None and self.schema.columns:
            columns = self.schema.columns
        else:
            try:
                first = next((example for path in self.dataset_files for example in self._examples(path)), None)
            except ValueError as error:
                raise RuntimeError(str(error)) from error
            if not first:
                raise RuntimeError(f"{self.dataset_files[0]} has no records, or no features in its first.")
            columns = [{"name": name} for name in sorted(first)]
        names = [column["name"] for column in columns]
        return [columns[i] for i in positions("TFRecordDataset", self.columns_list or names, names)]

    def get_col_names(self) -> list[str]:
        return [column["name"] for column in self._columns]

    def _count_in(self, path: str) -> int:
        return sum(1 for _ in tfrecord.records(path, self.compression_type, verify=False))

    def _rows_in(self, path: str) -> Iterator[Row]:
        for number, example in enumerate(self._examples(path)):
            row = []
            for column in self._columns:
                try:
                    row.append(_feature_value(example[column["name"]], column))
                except (KeyError, ValueError) as error:
                    reason = "it is missing" if isinstance(error, KeyError) else error
                    raise ValueError(f"feature '{column['name']}' in record {number} of {path}: {reason}") from None
            yield row
