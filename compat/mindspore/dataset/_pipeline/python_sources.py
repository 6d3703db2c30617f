"""Sources made of Python objects."""

import copy
import functools
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_bool
from mindspore.dataset import _random
from mindspore.dataset._pipeline import chunks
from mindspore.dataset._pipeline.batching import stack
from mindspore.dataset._pipeline.chunks import Chunk, Column, Row
from mindspore.dataset._pipeline.dataset import Dataset, Names, name_list
from mindspore.dataset._pipeline.run import Pass, Run
from mindspore.dataset._pipeline.sources import ArrayDataset, MappableDataset
from mindspore.dataset._pipeline.stages import failure
from mindspore.dataset.schema import Schema


class _Replayed:
    """An iterator that can be read only once, made readable once per pass by keeping what it yields."""

    def __init__(self, iterator: Iterator) -> None:
        (self._start,) = itertools.tee(iterator, 1)

    def __iter__(self) -> Iterator:
        return copy.copy(self._start)


def _runs_only_once(source: Any) -> bool:
    """Generators, `map` and the like. Users' own iterators start again in `__iter__`."""
    return isinstance(source, Iterator) and type(source).__module__ in ("builtins", "itertools")


class GeneratorDataset(MappableDataset):
    """Rows from an indexable object, an iterable, or a function that returns one.

    Only an indexable source can be shuffled (it is by default), sharded, sampled or read by several workers.
    """

    _runs_users_code = True

    def __init__(
        self,
        source: Any,
        column_names: Names | None = None,
        column_types: Sequence | None = None,
        schema: Schema | str | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
        python_multiprocessing: bool = True,
        max_rowsize: int | None = None,
        batch_sampler: Iterable | None = None,
        collate_fn: Callable | None = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        owner = type(self).__name__
        source = list(source) if isinstance(source, zip) else source  # MindSpore shuffles and shards these
        self._indexable = hasattr(source, "__getitem__") and hasattr(source, "__len__")
        self._indexable &= not isinstance(source, Dataset)
        if not (callable(source) or isinstance(source, Iterable) or hasattr(source, "__getitem__")):
            raise TypeError(f"For '{owner}', 'source' must be indexable, iterable or callable, but got {source!r:.80}.")
        if not self._indexable and not (sampler is None and batch_sampler is None and (num_shards or 1) == 1):
            raise ValueError(f"For '{owner}', samplers and shards need a source with '__getitem__' and '__len__'.")
        if batch_sampler is not None and any(v is not None for v in (num_samples, shuffle, sampler, num_shards)):
            raise ValueError(f"For '{owner}', 'batch_sampler' excludes every other way of choosing rows.")
        if collate_fn is not None and batch_sampler is None:
            raise ValueError(f"For '{owner}', 'collate_fn' needs a 'batch_sampler'.")
        if schema is not None:
            columns = (schema if isinstance(schema, Schema) else Schema(schema)).columns
            column_names, column_types = [c["name"] for c in columns], [c["type"] for c in columns]
        self.column_names = name_list(owner, "column_names", column_names)
        if not self.column_names:
            raise ValueError(f"For '{owner}', either 'column_names' or 'schema' must be given.")
        self.source: Any = _Replayed(source) if _runs_only_once(source) else source
        self.column_types = list(column_types or [])
        self.python_multiprocessing = check_bool(owner, "python_multiprocessing", python_multiprocessing)
        self.batch_sampler, self.collate_fn = batch_sampler, collate_fn

    @functools.cached_property
    def _dtypes(self) -> list[np.dtype | None]:
        textual = ("string", "bytes")
        return [None if str(t).lower() in textual else mstype.as_dtype(t).numpy for t in self.column_types]

    def _as_row(self, item: Any) -> Row:
        values = item if isinstance(item, (tuple, list)) else (item,)
        if len(values) != len(self.column_names):
            if len(self.column_names) > 1 or isinstance(item, tuple):
                raise ValueError(f"the source gave {len(values)} value(s) for the columns {self.column_names}")
            values = (item,)
        row = [chunks.as_value(value) for value in values]
        for name, value, dtype in zip(self.column_names, row, self._dtypes):
            if dtype is not None and value.dtype != dtype:
                raise TypeError(f"column '{name}' is declared as {dtype}, but the source gave {value.dtype}")
        return row

    def _users_code(self) -> Any:
        return self.source

    def _length(self) -> int:
        return len(self.source)

    def _row(self, index: int) -> Row:
        return self._as_row(self.source[index])

    def __getitem__(self, index: int) -> Any:
        if not self._indexable:
            raise RuntimeError("Only a GeneratorDataset with an indexable source can be indexed.")
        return self.source[index]

    def _iterated_rows(self, run: Run) -> Iterator[Row]:
        before = _random.globals_fingerprint() if run.seeded else None
        source = self.source
        run.keep_in_foreground_if_drawing(source)
        if isinstance(source, Dataset):
            source = source.create_tuple_iterator(num_epochs=1, output_numpy=True)
        # `islice` would call `__iter__` on what `__iter__` returned, which users' iterators often lack.
        items = iter(source) if isinstance(source, Iterable) or not callable(source) else iter(source())
        for _ in range(self.num_samples) if self.num_samples else itertools.count():
            try:
                item = next(items)
            except StopIteration:
                return
            if before is not None:
                run.foreground |= before != _random.globals_fingerprint()
                before = None
            yield self._as_row(item)

    def _sampled_batches(self, batch_sampler: Iterable, this_pass: Pass) -> Iterator[Chunk]:
        this_pass.run.keep_in_foreground_if_drawing([batch_sampler, self.collate_fn])
        batches, sizes = itertools.tee([int(index) for index in batch] for batch in batch_sampler)
        take = self._index_taker(itertools.chain.from_iterable(batches))
        cutter = chunks.Cutter(self._stage(this_pass.run).process(this_pass.epoch, take))
        for batch in filter(None, sizes):
            group = cutter.exactly(len(batch))
            if self.collate_fn is None:
                yield [[stack(name, column)] for name, column in zip(self.column_names, group)]
                continue
            try:
                row = self._as_row(self.collate_fn(*map(chunks.values, group)))
            except Exception as error:
                raise failure("'collate_fn'", error) from error
            yield chunks.from_rows([row])

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        if self.batch_sampler is not None:
            return self._sampled_batches(self.batch_sampler, this_pass)
        if self._indexable:
            return super()._chunks(this_pass)
        return self._gather(self._iterated_rows(this_pass.run), this_pass.run)

    def _count(self) -> int:
        if self.batch_sampler is not None:
            sampler = self.batch_sampler
            return len(sampler) if isinstance(sampler, Sized) else sum(1 for _ in sampler)
        if self._indexable:
            return super()._count()
        if isinstance(self.source, Sized):
            return min(len(self.source), self.num_samples or len(self.source))
        return Dataset._count(self)

    def _may_be_endless(self) -> bool:
        return not isinstance(self.source, Sized)

    def _parts(self, bounds: list[int], randomize: bool) -> list[Dataset]:
        return (MappableDataset if self._indexable else Dataset)._parts(self, bounds, randomize)

    def _in_random_order(self) -> Dataset:
        return (MappableDataset if self._indexable else Dataset)._in_random_order(self)

    def is_shuffled(self) -> bool:
        return self._indexable and super().is_shuffled()


def _as_column(data: Any) -> Column:
    if isinstance(data, (list, tuple)) and len(data) and isinstance(data[0], dict):
        return list(data)
    try:
        array = np.array(data.asnumpy() if hasattr(data, "asnumpy") else data, order="C")
    except ValueError:  # rows of different lengths
        return [chunks.as_value(value) for value in data]
    if array.ndim == 0:
        raise TypeError(f"For 'NumpySlicesDataset', each column must be a sequence, but got {data!r:.80}.")
    return [chunks.as_value(value) for value in array] if array.dtype.kind == "O" else array


class NumpySlicesDataset(ArrayDataset):
    """Rows sliced along the first axis: of one array or list, or of each in a tuple or dict."""

    def __init__(
        self,
        data: Any,
        column_names: Names | None = None,
        num_samples: int | None = None,
        num_parallel_workers: int | None = 1,
        shuffle: bool | None = None,
        sampler: Any = None,
        num_shards: int | None = None,
        shard_id: int | None = None,
    ) -> None:
        super().__init__(num_samples, num_parallel_workers, shuffle, sampler, num_shards, shard_id)
        parts = data if isinstance(data, dict) else data if isinstance(data, tuple) else (data,)
        if not isinstance(parts, dict):
            parts = {f"column_{i}": part for i, part in enumerate(parts)}
        self._data = [_as_column(part) for part in parts.values()]
        self.column_names = name_list("NumpySlicesDataset", "column_names", column_names) or list(parts)
        lengths = [len(column) for column in self._data]
        if len(set(lengths)) != 1 or not lengths[0]:
            raise ValueError(f"For 'NumpySlicesDataset', columns must have one length above 0, but got {lengths}.")
        if len(self.column_names) != len(lengths):
            raise ValueError(f"For 'NumpySlicesDataset', {self.column_names} cannot name {len(lengths)} column(s).")

    def _load(self) -> Sequence[Column]:
        return self._data

    def __getitem__(self, index: int) -> tuple:
        return tuple(column[index] for column in self._data)


class PaddedDataset(ArrayDataset):
    """Filler rows, given as dicts, to concatenate to a dataset so that it divides evenly among shards."""

    def __init__(self, padded_samples: list[dict]) -> None:
        super().__init__(shuffle=False)
        if not padded_samples:
            raise ValueError("For 'PaddedDataset', 'padded_samples' must not be empty.")
        if not isinstance(padded_samples, list) or not all(isinstance(sample, dict) for sample in padded_samples):
            raise TypeError("For 'PaddedDataset', 'padded_samples' must be a list of dicts.")
        self.padded_samples, self.column_names = padded_samples, list(padded_samples[0])

    def _load(self) -> Sequence[Column]:
        return [[chunks.as_value(sample[name]) for sample in self.padded_samples] for name in self.column_names]
