"""Datasets in text files, which must be UTF-8. Blank lines are skipped."""

import functools
import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np

from mindspore._checks import check_choice, check_int, check_type
from mindspore.dataset._pipeline.chunks import Row
from mindspore.dataset._pipeline.dataset import name_list
from mindspore.dataset._pipeline.sources import StreamDataset
from mindspore.dataset._readers import files
from mindspore.dataset.samplers import Shuffle


class TextFileDataset(StreamDataset):
    """One row of `text` for each line."""

    column_names: Sequence[str] = ("text",)

    def __init__(
        self,
        dataset_files: str | Sequence[str],
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle | None = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, num_shards, shard_id)
        self.dataset_files = files.matching(dataset_files)

    def _rows_in(self, path: str) -> Iterator[Row]:
        return ((np.array(line),) for line in files.lines(path))


class CSVDataset(TextFileDataset):
    """Rows of CSV files, whose first line is the header unless `column_names` is given.

    The types of `column_defaults` make columns int32, float32 or strings; its numbers stand in for empty fields.
    """

    def __init__(
        self,
        dataset_files: str | Sequence[str],
        field_delim: str = ",",
        column_defaults: list | None = None,
        column_names: list[str] | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle | None = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
        cache: Any = None,
    ) -> None:
        super().__init__(dataset_files, num_samples, num_parallel_workers, shuffle, num_shards, shard_id)
        self.field_delim = field_delim or ","
        if len(check_type("CSVDataset", "field_delim", self.field_delim, (str,))) != 1 or self.field_delim in '"\r\n':
            raise ValueError(f"For 'CSVDataset', {field_delim!r} cannot be the 'field_delim'.")
        self.column_defaults = [
            check_type("CSVDataset", "column_defaults", v, (str, int, float)) for v in column_defaults or ()
        ]
        self.column_names = name_list("CSVDataset", "column_names", column_names)

    @functools.cached_property
    def _names(self) -> list[str]:
        path = self.dataset_files[0]
        try:
            names = list(self.column_names) or next(files.csv_rows(path, self.field_delim), (0, []))[1]
        except ValueError as error:
            raise RuntimeError(str(error)) from error
        if not names or len(set(names)) < len(names):
            raise RuntimeError(f"{path} needs a header of distinct names, but has {names}.")
        if len(self.column_defaults) not in (0, len(names)):
            raise RuntimeError(
                f"There are {len(self.column_defaults)} 'column_defaults' for {path}'s columns {names}, "
                f"as split by field_delim={self.field_delim!r}."
            )
        return names

    def get_col_names(self) -> list[str]:
        return list(self._names)

    @staticmethod
    def _value(text: str, default: Any) -> np.ndarray:
        if isinstance(default, str):
            return np.array(text)
        number = float(text) if text.strip() else default
        if isinstance(default, int) and int(number) != number:  # spreadsheets and pandas may write 1 as 1.0
            raise ValueError(f"{text!r} is not a whole number; give the column a float in 'column_defaults'")
        return np.array(int(number), np.int32) if isinstance(default, int) else np.array(number, np.float32)

    def _rows_in(self, path: str) -> Iterator[Row]:
        names, rows = self._names, files.csv_rows(path, self.field_delim)
        if not self.column_names and (header := next(rows, (0, names))[1]) != names:
            raise ValueError(f"{path} has the columns {header}, but {self.dataset_files[0]} has {names}")
        defaults = self.column_defaults or [""] * len(names)
        for line, fields in rows:
            if len(fields) != len(names):
                raise ValueError(f"line {line} of {path} has {len(fields)} fields for the columns {names}")
            try:
                row = list(map(self._value, fields, defaults))
            except (ValueError, OverflowError) as error:
                raise ValueError(f"line {line} of {path}: {error}") from None
            yield row


class CLUEDataset(TextFileDataset):
    """A task of the Chinese CLUE benchmark, from files with one JSON object per line."""

    _fields: ClassVar = {
        "AFQMC": ("label sentence1 sentence2", "id sentence1 sentence2"),
        "CMNLI": ("label sentence1 sentence2", "id sentence1 sentence2"),
        "CSL": ("abst id keyword label", "abst id keyword"),
        "IFLYTEK": ("label label_des sentence", "id sentence"),
        "TNEWS": ("keywords label label_desc sentence", "id keywords sentence"),
        "WSC": (
            "idx label span1_index span1_text span2_index span2_text text",
            "idx span1_index span1_text span2_index span2_text text",
        ),
    }

    def __init__(
        self, dataset_files: str | Sequence[str], task: str = "AFQMC", usage: str = "train", *args: Any, **kwargs: Any
    ) -> None:
        super().__init__(dataset_files, *args, **kwargs)
        labelled, unlabelled = self._fields[check_choice("CLUEDataset", "task", task, tuple(self._fields))]
        is_test = check_choice("CLUEDataset", "usage", usage, ("train", "test", "eval")) == "test"
        self.column_names = (unlabelled if is_test else labelled).split()

    def _rows_in(self, path: str) -> Iterator[Row]:
        for line in files.entries(path):
            try:
                entry = json.loads(line)
                values = [(entry | entry.get("target", {}))[name] for name in self.column_names]
            except (ValueError, KeyError, AttributeError, TypeError) as error:
                raise ValueError(f"{path} has a line that does not suit the task: {error!r}") from error
            yield [np.array(value, np.uint32 if isinstance(value, int) else None) for value in values]


class LineReader:
    """Reads any line of a large text file, by its number from 1, holding only where each line starts."""

    def __init__(self, filename: str) -> None:
        self.filename = files.file(filename)
        with self.filename.open("rb") as file:
            self._starts = np.fromiter(itertools.accumulate(map(len, file), initial=0), np.int64)

    def len(self) -> int:
        return len(self._starts) - 1

    def readline(self, line: int) -> str:
        with self.filename.open("rb") as file:
            file.seek(self._starts[check_int("LineReader", "line", line, 1, self.len()) - 1])
            return file.readline().decode("utf-8-sig").rstrip("\r\n")

    def close(self) -> None:
        """Nothing to do: the file is open only during a call."""
