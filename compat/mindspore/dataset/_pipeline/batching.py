"""Nodes that stack rows into batches."""

import bisect
import dataclasses
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_int, check_type
from mindspore.dataset._pipeline import chunks
from mindspore.dataset._pipeline.chunks import Chunk, Column
from mindspore.dataset._pipeline.dataset import Dataset, Names, name_list, positions
from mindspore.dataset._pipeline.mapping import Layout
from mindspore.dataset._pipeline.nodes import distinct
from mindspore.dataset._pipeline.run import Pass
from mindspore.dataset._pipeline.stages import Task, failure
from mindspore.dataset._pipeline.sync import SyncWaitDataset
from msjax.data.arrays import pad_end


@dataclasses.dataclass(frozen=True)
class BatchInfo:
    """What `per_batch_map` and a `batch_size` function are told; both counts start from 0."""

    batch_num: int = 0
    epoch_num: int = 0

    def get_batch_num(self) -> int:
        return self.batch_num

    def get_epoch_num(self) -> int:
        return self.epoch_num


def stack(name: str, column: Column) -> Any:
    """One batch of a column. Dicts are batched key by key."""
    column = chunks.stacked(column)
    if isinstance(column, np.ndarray):
        return np.ascontiguousarray(column)
    if isinstance(column[0], dict):
        return {key: _stack_entries([row[key] for row in column]) for key in column[0]}
    first = column[0]
    for value in column:
        if value.shape != first.shape:
            raise RuntimeError(
                f"For 'batch', the rows of column '{name}' must have one shape, but got {first.shape} and "
                f"{value.shape}. Resize them, or use 'padded_batch' or 'per_batch_map'."
            )
        if value.dtype != first.dtype and not value.dtype.kind == first.dtype.kind in "SU":
            raise RuntimeError(
                f"For 'batch', the rows of column '{name}' must have one type, but got {first.dtype} and {value.dtype}."
            )
    return np.array(column)


def _stack_entries(entries: list) -> Any:
    try:
        return np.array([chunks.as_value(entry) for entry in entries]) if not isinstance(entries[0], dict) else entries
    except (TypeError, ValueError):
        return entries


def _check_pad_info(owner: str, pad_info: dict | None) -> dict | None:
    for name, entry in ({} if pad_info is None else check_type(owner, "pad_info", pad_info, (dict,))).items():
        if entry is not None and (not isinstance(entry, (tuple, list)) or len(entry) != 2):
            raise ValueError(f"For '{owner}', pad_info['{name}'] must be (shape, value), but got {entry!r}.")
    return pad_info


def _padded(names: list[str], chunk: Chunk, pad_info: dict, open_size: int | None = None) -> Chunk:
    """Sizes that `pad_info` leaves open become `open_size`, or else the largest in the chunk."""
    chunk = list(chunk)
    for i in positions("pad_info", list(pad_info or names), names):
        shape, fill = pad_info.get(names[i]) or (None, None)
        values = chunks.values(chunk[i])
        ranks = {value.ndim for value in values} | ({len(shape)} if shape is not None else set())
        if len(ranks) > 1:
            raise RuntimeError(f"To pad column '{names[i]}', its rows and pad shape need one rank, but got {ranks}.")
        largest = [max(sizes) for sizes in zip(*(value.shape for value in values))]
        if shape is not None:
            largest = [(open_size or most) if size in (None, -1) else size for size, most in zip(shape, largest)]
        chunk[i] = [pad_end(value, largest, fill) for value in values]
    return chunk


@dataclasses.dataclass(frozen=True)
class _BatchMapper:
    """Runs `per_batch_map`. A piece has two columns: each batch's chunk, and its `BatchInfo`."""

    function: Callable
    layout: Layout
    names: list[str]

    def __call__(self, task: Task) -> tuple[Chunk, Exception | None]:
        batches: list[list] = []
        try:
            for offset, (chunk, info) in enumerate(zip(*task.piece)):
                task.enter_row(offset)
                results = self.function(*(chunks.values(chunk[i]) for i in self.layout.inputs), info)
                results = results if isinstance(results, tuple) else (results,)
                self.layout.check_count(results)
                made = [self._finish(name, result) for name, result in zip(self.layout.outputs, results)]
                kept = [None if i in self.layout.inputs else stack(self.names[i], c) for i, c in enumerate(chunk)]
                batches.append(self.layout.arrange(kept, made))
        except Exception as error:
            return chunks.from_rows(batches), failure("'per_batch_map'", error)
        return chunks.from_rows(batches), None

    @staticmethod
    def _finish(name: str, result: Any) -> Any:
        if isinstance(result, (list, tuple)):
            return stack(name, [chunks.as_value(value) for value in result])
        return chunks.as_value(result)


class BatchDataset(Dataset):
    """See `Dataset.batch`."""

    def __init__(
        self,
        input_dataset: Dataset,
        batch_size: int | Callable,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        per_batch_map: Callable | None = None,
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        pad_info: dict | None = None,
        python_multiprocessing: bool = False,
    ) -> None:
        super().__init__([input_dataset], num_parallel_workers)
        self.batch_size: Any = batch_size if callable(batch_size) else check_int("batch", "batch_size", batch_size, 1)
        self.drop_remainder = check_bool("batch", "drop_remainder", drop_remainder)
        self.per_batch_map, self.python_multiprocessing = per_batch_map, python_multiprocessing
        self.input_columns = name_list("batch", "input_columns", input_columns)
        self.output_columns = name_list("batch", "output_columns", output_columns)
        self.pad_info = _check_pad_info("batch", pad_info)
        if per_batch_map is None and (self.input_columns or self.output_columns):
            raise ValueError("For 'batch', 'input_columns' and 'output_columns' need a 'per_batch_map'.")
        if per_batch_map is not None and pad_info is not None:
            raise ValueError("For 'batch', 'per_batch_map' and 'pad_info' cannot both be given.")
        for node in self._nodes():
            if isinstance(node, SyncWaitDataset) and not callable(batch_size):
                node.rows_per_batch = batch_size

    def _layout(self, names: list[str]) -> Layout:
        inputs = self.input_columns or names
        return Layout(positions("batch", inputs, names), self.output_columns or inputs)

    def get_col_names(self) -> list[str]:
        names = self.children[0].get_col_names()
        layout = self._layout(names)
        return distinct("batch", layout.arrange(names, layout.outputs))

    def _users_code(self) -> Any:
        return self.per_batch_map

    def _size_of(self, info: BatchInfo) -> int:
        if not callable(self.batch_size):
            return self.batch_size
        try:
            return check_int("batch", "batch_size", int(self.batch_size(info)), 1)
        except Exception as error:
            raise failure("The 'batch_size' function", error) from error

    def _groups(self, this_pass: Pass) -> Iterator[tuple[Chunk, BatchInfo]]:
        cutter = chunks.Cutter(self.children[0]._chunks(this_pass))
        this_pass.run.keep_in_foreground_if_drawing(self.batch_size)
        for number in itertools.count():
            info = BatchInfo(number, this_pass.epoch)
            size = self._size_of(info)
            group = cutter.exactly(size)
            if not group or (self.drop_remainder and chunks.length(group) < size):
                return
            yield group, info

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        names, groups, run = self.children[0].get_col_names(), self._groups(this_pass), this_pass.run
        if self.per_batch_map is None:
            for group, _ in groups:
                group = group if self.pad_info is None else _padded(names, group, self.pad_info)
                yield [[stack(name, column)] for name, column in zip(names, group)]
            return
        work = _BatchMapper(self.per_batch_map, self._layout(names), names)
        workers = self.num_parallel_workers or 1
        stage = self._stage_for(run, work, workers, users_code=True, forks=self.python_multiprocessing)
        yield from stage.process(this_pass.epoch, lambda _: chunks.from_rows(list(itertools.islice(groups, 1))))

    def _count(self) -> int:
        rows = self.children[0].get_dataset_size()
        if not callable(self.batch_size):
            return rows // self.batch_size if self.drop_remainder else -(-rows // self.batch_size)
        count = 0
        while rows > 0:
            rows -= self._size_of(BatchInfo(count))
            count += 1
        return count - (rows < 0 and self.drop_remainder)

    def get_batch_size(self) -> int:
        return -1 if callable(self.batch_size) else self.batch_size


class BucketBatchByLengthDataset(Dataset):
    """See `Dataset.bucket_batch_by_length`."""

    def __init__(
        self,
        input_dataset: Dataset,
        column_names: Names,
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        element_length_function: Callable | None,
        pad_info: dict | None,
        pad_to_bucket_boundary: bool,
        drop_remainder: bool,
    ) -> None:
        super().__init__([input_dataset])
        owner = "bucket_batch_by_length"
        self.column_names = name_list(owner, "column_names", column_names)
        self.bucket_boundaries = [check_int(owner, "bucket_boundaries", b, 1) for b in bucket_boundaries]
        self.bucket_batch_sizes = [check_int(owner, "bucket_batch_sizes", size, 1) for size in bucket_batch_sizes]
        if not self.bucket_boundaries or self.bucket_boundaries != sorted(set(self.bucket_boundaries)):
            raise ValueError(f"For '{owner}', 'bucket_boundaries' must increase, but got {bucket_boundaries}.")
        if len(bucket_batch_sizes) != len(bucket_boundaries) + 1:
            raise ValueError(f"For '{owner}', 'bucket_batch_sizes' must be one longer than 'bucket_boundaries'.")
        if element_length_function is None and len(self.column_names) != 1:
            raise ValueError(f"For '{owner}', several 'column_names' need an 'element_length_function'.")
        self.element_length_function = element_length_function or len
        self.pad_info = _check_pad_info(owner, pad_info) or {}
        self.pad_to_bucket_boundary = check_bool(owner, "pad_to_bucket_boundary", pad_to_bucket_boundary)
        self.drop_remainder = check_bool(owner, "drop_remainder", drop_remainder)

    def _batch(self, names: list[str], rows: list, bucket: int) -> Chunk:
        open_size = None
        if self.pad_to_bucket_boundary and self.pad_info:
            if bucket == len(self.bucket_boundaries):
                raise RuntimeError("With 'pad_to_bucket_boundary', every row must be shorter than the last boundary.")
            open_size = self.bucket_boundaries[bucket] - 1
        group = _padded(names, chunks.from_rows(rows), self.pad_info, open_size)
        return [[stack(name, column)] for name, column in zip(names, group)]

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        names = self.get_col_names()
        measured = positions("bucket_batch_by_length", self.column_names, names)
        buckets: list[list] = [[] for _ in self.bucket_batch_sizes]
        for row in chunks.rows_of(self.children[0]._chunks(this_pass)):
            try:
                size = int(self.element_length_function(*(row[i] for i in measured)))
            except Exception as error:
                raise failure("'element_length_function'", error) from error
            bucket = bisect.bisect_right(self.bucket_boundaries, size)
            buckets[bucket].append(row)
            if len(buckets[bucket]) == self.bucket_batch_sizes[bucket]:
                yield self._batch(names, buckets[bucket], bucket)
                buckets[bucket] = []
        if not self.drop_remainder:
            yield from (self._batch(names, rows, bucket) for bucket, rows in enumerate(buckets) if rows)
