"""Bases of the nodes at which rows enter a pipeline."""

from __future__ import annotations

import copy
import functools
import itertools
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any

import numpy as np

from mindspore._checks import check_int, check_type
from mindspore.dataset import samplers
from mindspore.dataset._pipeline import chunks
from mindspore.dataset._pipeline.chunks import Chunk, Column, Row
from mindspore.dataset._pipeline.dataset import Dataset, positions
from mindspore.dataset._pipeline.nodes import shuffled
from mindspore.dataset._pipeline.run import Pass, Run
from mindspore.dataset._pipeline.stages import Pacer, Stage, Task, failure
from mindspore.dataset.samplers import BuiltinSampler, Shuffle

_SHUFFLE_ROWS = 10000


class SourceDataset(Dataset):
    """A node without inputs."""

    column_names: Sequence[str] = ()

    def get_col_names(self) -> list[str]:
        return list(self.column_names)

    def _gather(self, rows: Iterator[Row], run: Run) -> Iterator[Chunk]:
        """Consecutive rows in chunks. A fault is raised after the rows that came before it."""
        pacer = Pacer(run)
        while not run.closed.is_set():
            began, gathered = time.perf_counter(), []
            try:
                for row in itertools.islice(rows, pacer.rows):
                    gathered.append(row)
            except Exception as error:
                if gathered:
                    yield chunks.from_rows(gathered)
                raise failure(type(self).__name__, error) from error
            if not gathered:
                return
            pacer.observe(len(gathered), chunks.nbytes(gathered[-1]) * len(gathered), time.perf_counter() - began)
            yield chunks.from_rows(gathered)


class MappableDataset(SourceDataset):
    """A source whose rows can be read by index, in the order that a sampler gives.

    Subclasses define `_length` and `_row`.
    """

    _runs_users_code = False
    python_multiprocessing = False
    _subset: BuiltinSampler | None = None  # the rows of one part of a split, to which later samplers are confined

    def __init__(
        self,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        super().__init__((), num_parallel_workers)
        self.sampler = samplers.select_sampler(num_samples, sampler, shuffle, num_shards, shard_id)
        self.num_samples, self.num_shards, self.shard_id = num_samples, num_shards, shard_id

    def _length(self) -> int:
        raise NotImplementedError

    def _row(self, index: int) -> Row:
        raise NotImplementedError

    def _read(self, task: Task) -> tuple[Chunk, Exception | None]:
        rows: list[Row] = []
        try:
            for offset, index in enumerate(task.piece.tolist()):
                task.enter_row(offset)
                rows.append(self._row(index))
        except Exception as error:
            return chunks.from_rows(rows), failure(f"Row {index} of {type(self).__name__}", error)
        return chunks.from_rows(rows), None

    def _labels(self, name: str) -> np.ndarray:
        """One column for all rows; subclasses that have it at hand spare the reading."""
        if name == samplers.FILE_NUMBER:
            raise ValueError(f"{type(self).__name__} takes True or False for 'shuffle'.")
        (i,) = positions("PKSampler", [name], self.get_col_names())
        return np.array([self._row(index)[i] for index in range(self._length())])

    def _indices(self, this_pass: Pass) -> Iterable:
        return self.sampler._indices(self._length(), this_pass, self._labels)

    def _index_taker(self, indices: Iterable) -> Callable[[int], np.ndarray]:
        if isinstance(indices, np.ndarray):
            cutter = chunks.Cutter([[indices]])
            return lambda count: np.asarray((cutter.up_to(count) or [indices[:0]])[0])
        remaining, length = iter(indices), self._length()

        def take(count: int) -> np.ndarray:
            try:
                taken = np.fromiter(itertools.islice(remaining, count), np.int64)
                # Users' sources may report one shard's length, yet accept any row's index.
                return taken if self._runs_users_code else samplers.checked_indices(taken, length)
            except Exception as error:
                raise failure("The sampler", error) from error

        return take

    def _stage(self, run: Run) -> Stage:
        workers, forks = self.num_parallel_workers, self.python_multiprocessing
        return self._stage_for(run, self._read, workers, users_code=self._runs_users_code, forks=forks)

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        if isinstance(self.sampler, samplers.Sampler):
            this_pass.run.keep_in_foreground_if_drawing(getattr(self.sampler, "sampler", self.sampler))
        yield from self._stage(this_pass.run).process(this_pass.epoch, self._index_taker(self._indices(this_pass)))

    def _count(self) -> int:
        own = getattr(self.sampler, "sampler", self.sampler)
        if isinstance(self.sampler, samplers.Sampler) and isinstance(own, Sized) and self.sampler.child_sampler is None:
            self.sampler.dataset_size = self._length()
            return min(len(own), self.sampler.num_samples or len(own))
        indices = self._indices(Run(probing=True).epoch(0))
        return len(indices) if isinstance(indices, Sized) else sum(1 for _ in indices)

    def _parts(self, bounds: list[int], randomize: bool) -> list[Dataset]:
        this_pass = Run(probing=True).epoch(0)
        indices = samplers.index_array(self._indices(this_pass))
        if randomize:
            indices = np.random.default_rng(this_pass.order).permutation(indices)
        parts = [copy.copy(self) for _ in bounds[1:]]
        for part, (start, stop) in zip(parts, itertools.pairwise(bounds)):
            part.sampler = part._subset = samplers.SubsetSampler(indices[start:stop].tolist())
            part.dataset_size = None
        return list(parts)

    def _in_random_order(self) -> Dataset:
        twin = copy.copy(self)
        twin.add_sampler(samplers.RandomSampler())
        return twin

    def use_sampler(self, new_sampler: Any) -> None:
        """Replace the sampler."""
        sampler = samplers.select_sampler(None, new_sampler, None, None, None)
        self.sampler = sampler if self._subset is None else sampler._over(self._subset)
        self.dataset_size = None

    def add_sampler(self, new_sampler: BuiltinSampler) -> None:
        """Sample among the rows that the present sampler gives."""
        self.sampler = check_type("add_sampler", "new_sampler", new_sampler, (BuiltinSampler,))._over(self.sampler)
        self.dataset_size = None

    def is_shuffled(self) -> bool:
        return self.sampler.is_shuffled()

    def is_sharded(self) -> bool:
        return self.sampler.is_sharded()


class ArrayDataset(MappableDataset):
    """A source that holds its columns in memory, and so reads many rows with one indexing operation."""

    def _load(self) -> Sequence[Column]:
        raise NotImplementedError

    @functools.cached_property
    def _columns(self) -> Sequence[Column]:
        try:
            return self._load()
        except (OSError, ValueError) as error:
            raise failure(type(self).__name__, error) from error

    def _length(self) -> int:
        return len(self._columns[0])

    def _labels(self, name: str) -> np.ndarray:
        if name not in self.column_names:
            return super()._labels(name)
        return np.asarray(self._columns[self.column_names.index(name)])

    def _read(self, task: Task) -> tuple[Chunk, Exception | None]:
        return [
            np.take(column, task.piece, axis=0)
            if isinstance(column, np.ndarray) and column.dtype.kind not in "SU"
            else [_copied(column[index]) for index in task.piece.tolist()]
            for column in self._columns
        ], None

    def _stage(self, run: Run) -> Stage:
        return self._stage_for(run, self._read, 1, users_code=False)


def _copied(value: Any) -> Any:
    return dict(value) if isinstance(value, dict) else np.array(value)


class StreamDataset(SourceDataset):
    """A source that reads files from start to end. Subclasses set `dataset_files` and define `_rows_in`.

    Shards get equal runs of rows, or whole files when `shard_equal_rows` is false.
    """

    dataset_files: Sequence[str] = ()
    shard_equal_rows = True

    def __init__(
        self,
        num_samples: int | None = None,
        num_parallel_workers: int | None = None,
        shuffle: bool | Shuffle | None = Shuffle.GLOBAL,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        super().__init__((), num_parallel_workers)
        owner = type(self).__name__
        samplers.check_shards(owner, num_shards, shard_id)
        self.num_samples = None if num_samples is None else check_int(owner, "num_samples", num_samples, 0) or None
        self.shuffle_mode = samplers.shuffle_mode(owner, shuffle)
        self.num_shards, self.shard_id = num_shards or 1, shard_id or 0

    def _rows_in(self, path: str) -> Iterator[Row]:
        raise NotImplementedError

    def _count_in(self, path: str) -> int:
        return sum(1 for _ in self._rows_in(path))

    @functools.cached_property
    def _file_counts(self) -> list[int]:
        try:
            return [self._count_in(path) for path in self.dataset_files]
        except (OSError, ValueError) as error:
            raise failure(type(self).__name__, error) from error

    def _shard_rows(self, order: list[int]) -> Iterator[Row]:
        """This shard's run of consecutive rows; the last shard wraps around, so that all have the same length."""
        share = -(-sum(self._file_counts) // self.num_shards)
        start, stop = share * self.shard_id, share * (self.shard_id + 1)
        for i in itertools.cycle(order):
            if stop <= 0:
                return
            if start < self._file_counts[i]:
                yield from itertools.islice(self._rows_in(self.dataset_files[i]), max(start, 0), stop)
            start, stop = start - self._file_counts[i], stop - self._file_counts[i]

    def _rows(self, order: list[int]) -> Iterator[Row]:
        if self.num_shards > 1 and self.shard_equal_rows:
            return self._shard_rows(order)
        ours = [self.dataset_files[i] for i in order if i % self.num_shards == self.shard_id]
        return itertools.chain.from_iterable(map(self._rows_in, ours))

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        order = list(range(len(self.dataset_files)))
        if self.shuffle_mode not in (Shuffle.FALSE, Shuffle.INFILE):
            rng = np.random.default_rng(this_pass.shared_order if self.num_shards > 1 else this_pass.order)
            rng.shuffle(order)
        stream = self._gather(self._rows(order), this_pass.run)
        if self.shuffle_mode not in (Shuffle.FALSE, Shuffle.FILES):
            stream = shuffled(stream, _SHUFFLE_ROWS, this_pass.order)
        return chunks.limit(stream, self.num_samples)

    def _count(self) -> int:
        if self.shard_equal_rows:
            rows = -(-sum(self._file_counts) // self.num_shards)
        else:
            rows = sum(self._file_counts[self.shard_id :: self.num_shards])
        return min(rows, self.num_samples or rows)

    def is_shuffled(self) -> bool:
        return self.shuffle_mode != Shuffle.FALSE

    def is_sharded(self) -> bool:
        return self.num_shards > 1
