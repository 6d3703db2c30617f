"""The base of every node, with the methods that users chain."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from mindspore import dataset as ds
from mindspore._checks import check_bool, check_int, check_type
from mindspore.dataset._pipeline import chunks, drawing
from mindspore.dataset._pipeline.chunks import Chunk
from mindspore.dataset._pipeline.iterators import DictIterator, TupleIterator
from mindspore.dataset._pipeline.run import Pass, Run
from mindspore.dataset._pipeline.stages import Stage, Work

Names = str | Sequence[str]


def name_list(owner: str, argument: str, names: Names | None) -> list[str]:
    listed = [] if names is None else [names] if isinstance(names, str) else names
    if not isinstance(listed, (list, tuple)) or not all(isinstance(name, str) for name in listed):
        raise TypeError(f"For '{owner}', '{argument}' must be a string or a list of strings, but got {names!r}.")
    if len(set(listed)) < len(listed) or "" in listed:
        raise ValueError(f"For '{owner}', the names in '{argument}' must be distinct and not empty, but got {names}.")
    return list(listed)


def positions(owner: str, wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    for name in wanted:
        if name not in names:
            raise RuntimeError(f"For '{owner}', there is no column '{name}'; the columns are {list(names)}.")
    return [names.index(name) for name in wanted]


def _split_sizes(sizes: Sequence[float], total: int) -> list[int]:
    check_type("split", "sizes", sizes, (list, tuple))
    if all(isinstance(size, int) for size in sizes):
        if not sizes or min(sizes) <= 0:
            raise ValueError(f"For 'split', 'sizes' must be positive, but got {sizes}.")
        if sum(sizes) != total:
            raise RuntimeError(f"For 'split', 'sizes' add up to {sum(sizes)}, but the dataset has {total} rows.")
        return [int(size) for size in sizes]
    if not all(0 < size <= 1 for size in sizes) or not math.isclose(sum(sizes), 1, abs_tol=1e-5):
        raise ValueError(f"For 'split', 'sizes' must be counts, or fractions that add up to 1, but got {sizes}.")
    counts = [round(size * total) for size in sizes]
    excess = sum(counts) - total
    counts[next((i for i, count in enumerate(counts) if count > excess), 0)] -= excess
    if min(counts) <= 0:
        raise RuntimeError(f"For 'split', {sizes} of {total} rows leaves a part empty.")
    return counts


class Dataset:
    """A recipe for a stream of rows. Methods return new nodes; nothing runs until an iterator asks."""

    _holds_rows_back = False

    def __init__(self, children: Sequence[Dataset] = (), num_parallel_workers: int | None = None) -> None:
        if num_parallel_workers is not None:
            check_int(type(self).__name__, "num_parallel_workers", num_parallel_workers, 1)
        self.children = list(children)
        self.num_parallel_workers = num_parallel_workers
        self.dataset_size: int | None = None
        self.input_indexs: tuple = ()
        self._first_row: chunks.Row | None = None
        self._init_step = 0

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        """The rows of one pass."""
        raise NotImplementedError

    def _count(self) -> int:
        """The number of rows; nodes override this where they know it without running."""
        with self._probe() as stream:
            return sum(map(chunks.length, stream))

    @contextlib.contextmanager
    def _probe(self) -> Iterator[Iterator[Chunk]]:
        with contextlib.closing(Run(probing=True)) as run:
            yield self._chunks(run.epoch(0))

    def _peek(self) -> chunks.Row:
        if self._first_row is None:
            with self._probe() as stream:
                self._first_row = next(chunks.rows_of(stream), ())
        return self._first_row

    def _resume_point(self) -> tuple[int, int]:
        """The epoch, and the row within it, at which iterators start."""
        return divmod(self._init_step, self.get_dataset_size()) if self._init_step else (0, 0)

    def _may_be_endless(self) -> bool:
        return self.get_repeat_count() < 0

    def _users_code(self) -> Any:
        """What this node calls for each row."""
        return ()

    def _stage_for(self, run: Run, work: Work, workers: int | None, *, users_code: bool, forks: bool = False) -> Stage:
        """This node's workers, which last from pass to pass."""

        def create() -> Stage:
            # Looking ahead would wait for rows that only come once earlier ones are consumed.
            count = 1 if any(node._holds_rows_back for node in self._nodes()) else workers
            may_draw = run.seeded and not run.probing and drawing.may_draw(self._users_code())
            return Stage(run, work, count, users_code=users_code, forks=forks, may_draw=may_draw)

        return run.state(self, create)

    def _in_random_order(self) -> Dataset:
        return self.shuffle(10000)

    def _nodes(self) -> Iterator[Dataset]:
        yield self
        for child in self.children:
            yield from child._nodes()

    # Operations

    def map(
        self,
        operations: Any,
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        num_parallel_workers: int | None = None,
        **kwargs: Any,
    ) -> Dataset:
        """Apply functions or transforms, in turn, to `input_columns` (by default the first column) of each row."""
        if isinstance(operations, str):  # before 1.0, the columns came first
            operations, input_columns = input_columns, operations
        column_order = kwargs.pop("column_order", None) or kwargs.pop("columns_order", None)
        if isinstance(num_parallel_workers, (list, tuple, str)):  # 1.x had `column_order` in this place
            column_order, num_parallel_workers = num_parallel_workers, None
        mapped = ds.MapDataset(self, operations, input_columns, output_columns, num_parallel_workers, **kwargs)
        return mapped.project(column_order) if column_order else mapped

    def batch(
        self,
        batch_size: int | Callable,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        per_batch_map: Callable | None = None,
        input_columns: Names | None = None,
        output_columns: Names | None = None,
        column_order: Names | None = None,
        pad_info: dict | None = None,
        python_multiprocessing: bool = False,
        max_rowsize: Any = None,
    ) -> Dataset:
        """Stack consecutive rows. `per_batch_map(*columns, batch_info)` may first rework the lists of values."""
        batched = ds.BatchDataset(
            self, batch_size, drop_remainder, num_parallel_workers, per_batch_map, input_columns, output_columns,
            pad_info, python_multiprocessing,
        )  # fmt: skip
        return batched.project(column_order) if column_order else batched

    def padded_batch(
        self,
        batch_size: int | Callable,
        drop_remainder: bool = False,
        num_parallel_workers: int | None = None,
        pad_info: dict | None = None,
    ) -> Dataset:
        """`batch`, padding columns as `{name: (shape, value)}` says; `{}` pads all to their longest with zeros."""
        return self.batch(batch_size, drop_remainder, num_parallel_workers, pad_info=pad_info)

    def bucket_batch_by_length(
        self,
        column_names: Names,
        bucket_boundaries: Sequence[int],
        bucket_batch_sizes: Sequence[int],
        element_length_function: Callable | None = None,
        pad_info: dict | None = None,
        pad_to_bucket_boundary: bool = False,
        drop_remainder: bool = False,
    ) -> Dataset:
        """Batch rows of similar length together, with padding."""
        return ds.BucketBatchByLengthDataset(
            self, column_names, bucket_boundaries, bucket_batch_sizes, element_length_function, pad_info,
            pad_to_bucket_boundary, drop_remainder,
        )  # fmt: skip

    def shuffle(self, buffer_size: int) -> Dataset:
        """Draw each row at random from a buffer of the next `buffer_size`."""
        return ds.ShuffleDataset(self, buffer_size)

    def repeat(self, count: int | None = None) -> Dataset:
        """Go through the rows `count` times per epoch; None or -1 never ends."""
        return ds.RepeatDataset(self, count)

    def skip(self, count: int) -> Dataset:
        return ds.SkipDataset(self, count)

    def take(self, count: int = -1) -> Dataset:
        return ds.TakeDataset(self, count)

    def filter(
        self, predicate: Callable, input_columns: Names | None = None, num_parallel_workers: int | None = None
    ) -> Dataset:
        """Keep the rows for whose `input_columns` (by default all) `predicate` is true."""
        return ds.FilterDataset(self, predicate, input_columns, num_parallel_workers)

    def flat_map(self, func: Callable) -> Dataset:
        """Concatenate the datasets that `func` returns for each row's values."""
        parts = [func(*row) for row in self.create_tuple_iterator(num_epochs=1, output_numpy=True)]
        return ds.ConcatDataset(parts)

    def project(self, columns: Names) -> Dataset:
        """Keep these columns, in this order."""
        return ds.ProjectDataset(self, columns)

    def rename(self, input_columns: Names, output_columns: Names) -> Dataset:
        return ds.RenameDataset(self, input_columns, output_columns)

    def zip(self, datasets: Dataset | Sequence[Dataset]) -> Dataset:
        """Put other datasets' columns beside these, for as many rows as the shortest has."""
        return ds.ZipDataset([self, *datasets] if isinstance(datasets, (list, tuple)) else [self, datasets])

    def concat(self, datasets: Dataset | Sequence[Dataset]) -> Dataset:
        """Follow these rows with those of other datasets that have the same columns."""
        return ds.ConcatDataset([self, *datasets] if isinstance(datasets, (list, tuple)) else [self, datasets])

    __add__ = concat

    def split(self, sizes: Sequence[float], randomize: bool = True) -> tuple[Dataset, ...]:
        """Disjoint parts with these counts or fractions of the rows; each keeps its rows from epoch to epoch."""
        check_bool("split", "randomize", randomize)
        if self.is_sharded():
            raise RuntimeError("A sharded dataset cannot be split: split first, then shard with 'use_sampler'.")
        counts = _split_sizes(sizes, self.get_dataset_size())
        return tuple(self._parts([0, *itertools.accumulate(counts)], randomize))

    def _parts(self, bounds: list[int], randomize: bool) -> list[Dataset]:
        fixed = ds.FixedOrderDataset(self.shuffle(10000) if randomize else self)
        return [fixed.skip(start).take(stop - start) for start, stop in itertools.pairwise(bounds)]

    def apply(self, apply_func: Callable[[Dataset], Dataset]) -> Dataset:
        return check_type("apply", "the result of apply_func", apply_func(self), (Dataset,))

    def sync_wait(self, condition_name: str, num_batch: int = 1, callback: Callable | None = None) -> Dataset:
        """Let `num_batch` batches through, then wait for `sync_update`, which passes its data to `callback`."""
        return ds.SyncWaitDataset(self, condition_name, num_batch, callback)

    def sync_update(self, condition_name: str, num_batch: int | None = None, data: Any = None) -> None:
        for node in self._nodes():
            if isinstance(node, ds.SyncWaitDataset) and node.condition_name == condition_name:
                return node.release(num_batch, data)
        raise RuntimeError(f"For 'sync_update', no 'sync_wait' has the condition '{condition_name}'.")

    def save(self, file_name: str, num_files: int = 1, file_type: str = "mindrecord") -> None:
        """Write one epoch as MindRecord files."""
        from mindspore.mindrecord._converters import save_dataset  # that package is built on this one

        save_dataset(self, file_name, num_files, file_type)

    def build_vocab(
        self, columns: Names, freq_range: Any, top_k: int | None, special_tokens: Any, special_first: bool
    ) -> Any:
        """See `text.Vocab.from_dataset`."""
        from mindspore.dataset.text import Vocab

        return Vocab.from_dataset(self, columns, freq_range, top_k, special_tokens, special_first)

    # Iteration

    def create_tuple_iterator(
        self, columns: Names | None = None, num_epochs: int = -1, output_numpy: bool = False, do_copy: bool = False
    ) -> TupleIterator:
        """Rows as lists. Their values are never reused, so `do_copy` changes nothing."""
        return TupleIterator(self if columns is None else self.project(columns), num_epochs, output_numpy)

    def create_dict_iterator(
        self, num_epochs: int = -1, output_numpy: bool = False, do_copy: bool = False
    ) -> DictIterator:
        """Rows as dicts by column name."""
        return DictIterator(self, num_epochs, output_numpy)

    def __iter__(self) -> TupleIterator:
        return self.create_tuple_iterator(num_epochs=1)

    def set_init_step(self, init_step: int) -> None:
        """Make iterators start after this many rows, counted across epochs, in the order those epochs would have."""
        self._init_step = check_int("set_init_step", "init_step", init_step, 0)

    def get_init_step(self) -> int:
        return self._init_step

    def reset(self) -> None:
        """Nothing to do: every iterator starts from the beginning."""

    # Facts

    def get_dataset_size(self) -> int:
        """Rows (or batches) per epoch."""
        if self.dataset_size is None:
            self.dataset_size = self._count()
        return self.dataset_size

    def __len__(self) -> int:
        return self.get_dataset_size()

    def get_col_names(self) -> list[str]:
        return self.children[0].get_col_names()

    def output_shapes(self, estimate: bool = False) -> list[list]:
        """The first row's shapes. With `estimate`, None marks the sizes that vary among the first few rows."""
        shapes: list[list] = [list(np.shape(value)) for value in self._peek()]
        if estimate:
            with self._probe() as stream:
                for row in itertools.islice(chunks.rows_of(stream), 10):
                    shapes = [[a if a == b else None for a, b in zip(s, np.shape(v))] for s, v in zip(shapes, row)]
        return shapes

    def output_types(self) -> list[np.dtype]:
        dtypes = [np.asarray(value).dtype for value in self._peek()]
        return [np.dtype(dtype.kind) if dtype.kind in "SU" else dtype for dtype in dtypes]

    def get_batch_size(self) -> int:
        return self.children[0].get_batch_size() if self.children else 1

    def get_repeat_count(self) -> int:
        return self.children[0].get_repeat_count() if self.children else 1

    def num_classes(self) -> int | None:
        return self.children[0].num_classes() if self.children else None

    def get_class_indexing(self) -> dict:
        return self.children[0].get_class_indexing() if self.children else {}

    def is_shuffled(self) -> bool:
        return any(child.is_shuffled() for child in self.children)

    def is_sharded(self) -> bool:
        return any(child.is_sharded() for child in self.children)
