"""Nodes that select, reorder or combine rows and columns."""

import dataclasses
import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from mindspore._checks import check_int, check_type
from mindspore.dataset import _random, samplers
from mindspore.dataset._pipeline import chunks
from mindspore.dataset._pipeline.chunks import Chunk, Row
from mindspore.dataset._pipeline.dataset import Dataset, Names, name_list, positions
from mindspore.dataset._pipeline.run import Pass
from mindspore.dataset._pipeline.stages import Task, failure


class SameRowsDataset(Dataset):
    """A node with one input and as many rows as it."""

    def _count(self) -> int:
        return self.children[0].get_dataset_size()


def shuffled(stream: Iterator[Chunk], buffer_size: int, key: tuple[int, ...]) -> Iterator[Chunk]:
    """Each row drawn from a buffer of the next `buffer_size`."""
    rng = random.Random(hash(key))
    buffer: list[Row] = []
    chunk_rows = 1
    for chunk in stream:
        chunk_rows = max(chunk_rows, chunks.length(chunk))
        # A view would keep its whole chunk alive for as long as it waits.
        owned = [c if isinstance(c, list) else [value.copy() for value in chunks.values(c)] for c in chunk]
        drawn = []
        for row in zip(*owned):
            buffer.append(row)
            if len(buffer) == buffer_size:
                slot = int(rng.random() * buffer_size)
                buffer[slot], buffer[-1] = buffer[-1], buffer[slot]
                drawn.append(buffer.pop())
        if drawn:
            yield chunks.from_rows(drawn)
    rng.shuffle(buffer)
    while buffer:
        yield chunks.from_rows([buffer.pop() for _ in range(min(chunk_rows, len(buffer)))])


def every_nth(stream: Iterator[Chunk], first: int, step: int) -> Iterator[Chunk]:
    for chunk in stream:
        if first < chunks.length(chunk):
            yield [column[first::step] for column in chunk]
        first = (first - chunks.length(chunk)) % step


class ShuffleDataset(SameRowsDataset):
    def __init__(self, input_dataset: Dataset, buffer_size: int) -> None:
        super().__init__([input_dataset])
        self.buffer_size = check_int("shuffle", "buffer_size", buffer_size, 2)

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        return shuffled(self.children[0]._chunks(this_pass), self.buffer_size, this_pass.order)

    def _peek(self) -> Row:
        return self.children[0]._peek()

    def is_shuffled(self) -> bool:
        return True


class FixedOrderDataset(SameRowsDataset):
    """Gives its input the same order in every pass, so that the parts of a split never overlap."""

    def __init__(self, input_dataset: Dataset) -> None:
        super().__init__([input_dataset])
        self._order = (_random.fresh_seed(),)

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        return self.children[0]._chunks(dataclasses.replace(this_pass, order=self._order))


class RepeatDataset(SameRowsDataset):
    def __init__(self, input_dataset: Dataset, count: int | None) -> None:
        super().__init__([input_dataset])
        self.count = -1 if count is None else check_int("repeat", "count", count, -1)
        if self.count == 0:
            raise ValueError("For 'repeat', 'count' must be positive, or -1 for no end, but got 0.")

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        for number in itertools.count() if self.count < 0 else range(self.count):
            empty = True
            for chunk in self.children[0]._chunks(this_pass.repeated(number) if number else this_pass):
                empty = False
                yield chunk
            if empty:
                return

    def _count(self) -> int:
        return super()._count() * abs(self.count)

    def get_repeat_count(self) -> int:
        return self.count


class SkipDataset(SameRowsDataset):
    def __init__(self, input_dataset: Dataset, count: int) -> None:
        super().__init__([input_dataset])
        self.count = check_int("skip", "count", count, 0)

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        return chunks.skip(self.children[0]._chunks(this_pass), self.count)

    def _count(self) -> int:
        return max(0, super()._count() - self.count)


class TakeDataset(Dataset):
    def __init__(self, input_dataset: Dataset, count: int) -> None:
        super().__init__([input_dataset])
        self.count = check_int("take", "count", count, -1)
        if count == 0:
            raise ValueError("For 'take', 'count' must be positive, or -1 for all rows, but got 0.")

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        return chunks.limit(self.children[0]._chunks(this_pass), None if self.count < 0 else self.count)

    def _count(self) -> int:
        if self.count < 0:
            return self.children[0].get_dataset_size()
        if any(node._may_be_endless() for node in self._nodes()):
            return super()._count()
        return min(self.count, self.children[0].get_dataset_size())


class ProjectDataset(SameRowsDataset):
    def __init__(self, input_dataset: Dataset, columns: Names) -> None:
        super().__init__([input_dataset])
        self.columns = name_list("project", "columns", columns)
        if not self.columns:
            raise ValueError("For 'project', 'columns' must not be empty.")
        self._init_step = input_dataset._init_step

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        kept = positions("project", self.columns, self.children[0].get_col_names())
        for chunk in self.children[0]._chunks(this_pass):
            yield [chunk[i] for i in kept]

    def get_col_names(self) -> list[str]:
        return list(self.columns)


class RenameDataset(SameRowsDataset):
    def __init__(self, input_dataset: Dataset, input_columns: Names, output_columns: Names) -> None:
        super().__init__([input_dataset])
        old, new = (
            name_list("rename", "input_columns", input_columns),
            name_list("rename", "output_columns", output_columns),
        )
        if len(old) != len(new):
            raise ValueError(f"For 'rename', {old} and {new} must have the same length.")
        self._renamed = dict(zip(old, new))

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        return self.children[0]._chunks(this_pass)

    def get_col_names(self) -> list[str]:
        names = self.children[0].get_col_names()
        positions("rename", list(self._renamed), names)
        return distinct("rename", [self._renamed.get(name, name) for name in names])


def distinct(owner: str, names: list[str]) -> list[str]:
    if len(set(names)) < len(names):
        raise RuntimeError(f"For '{owner}', column names must be distinct, but they would be {names}.")
    return names


class FilterDataset(Dataset):
    def __init__(
        self, input_dataset: Dataset, predicate: Callable, input_columns: Names | None, num_parallel_workers: int | None
    ) -> None:
        super().__init__([input_dataset], num_parallel_workers)
        if not callable(predicate):
            raise TypeError(f"For 'filter', 'predicate' must be callable, but got {type(predicate).__name__}.")
        self.predicate = predicate
        self.input_columns = name_list("filter", "input_columns", input_columns)

    def _users_code(self) -> Any:
        return self.predicate

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        names = self.get_col_names()
        shown = positions("filter", self.input_columns or names, names)

        def work(task: Task) -> tuple[Chunk, Exception | None]:
            kept = []
            try:
                for offset, row in enumerate(chunks.rows_of([task.piece])):
                    task.enter_row(offset)
                    if self.predicate(*(row[i] for i in shown)):
                        kept.append(row)
            except Exception as error:
                return chunks.from_rows(kept), failure("The predicate of 'filter'", error)
            return chunks.from_rows(kept), None

        stage = self._stage_for(this_pass.run, work, self.num_parallel_workers or 1, users_code=True)
        return stage.process(this_pass.epoch, chunks.Cutter(self.children[0]._chunks(this_pass)).up_to)


def _datasets(owner: str, datasets: Sequence[Any]) -> list[Dataset]:
    if not datasets:
        raise ValueError(f"For '{owner}', there must be at least one dataset.")
    return [check_type(owner, "datasets", dataset, (Dataset,)) for dataset in datasets]


class ZipDataset(Dataset):
    def __init__(self, datasets: Sequence[Any]) -> None:
        super().__init__(_datasets("zip", datasets))

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        first, *others = (chunks.Cutter(child._chunks(this_pass.beside(i))) for i, child in enumerate(self.children))
        while leading := first.up_to(16):
            parts = [leading, *(other.exactly(chunks.length(leading)) for other in others)]
            count = min(map(chunks.length, parts))
            if count:
                yield [column for part in parts for column in chunks.cut(part, 0, count)]
            if count < chunks.length(leading):
                return

    def _count(self) -> int:
        ending = [child for child in self.children if child.get_repeat_count() > 0] or self.children
        return min(child.get_dataset_size() for child in ending)

    def get_col_names(self) -> list[str]:
        return distinct("zip", [name for child in self.children for name in child.get_col_names()])


class ConcatDataset(Dataset):
    def __init__(self, datasets: Sequence[Any]) -> None:
        super().__init__(_datasets("concat", datasets))
        self.sampler: samplers.BuiltinSampler | None = None

    def use_sampler(self, sampler: samplers.BuiltinSampler) -> None:
        """Shard the rows with an unshuffled `DistributedSampler`, or mix the inputs with a `RandomSampler`."""
        check_type("use_sampler", "sampler", sampler, (samplers.DistributedSampler, samplers.RandomSampler))
        if sampler.num_samples or getattr(sampler, "replacement", False):
            raise ValueError("The sampler of a concatenation takes neither 'num_samples' nor 'replacement'.")
        if sampler.is_sharded() and sampler.is_shuffled():
            raise ValueError("The DistributedSampler of a concatenation needs shuffle=False.")
        self.sampler, self.dataset_size = sampler, None

    def _child_chunks(self, child: Dataset, this_pass: Pass) -> Iterator[Chunk]:
        names, theirs = self.get_col_names(), child.get_col_names()
        if sorted(names) != sorted(theirs):
            raise RuntimeError(f"For 'concat', the datasets must have the same columns, but got {names} and {theirs}.")
        order = positions("concat", names, theirs)
        for chunk in child._chunks(this_pass):
            yield [chunk[i] for i in order]

    def _mixed(self, this_pass: Pass) -> Iterator[Chunk]:
        inputs = [child._in_random_order() for child in self.children]
        cutters = [chunks.Cutter(self._child_chunks(child, this_pass)) for child in inputs]
        turns = np.repeat(np.arange(len(inputs)), [child.get_dataset_size() for child in inputs])
        for turn in np.random.default_rng(this_pass.order).permutation(turns):
            if row := cutters[turn].up_to(1):
                yield row

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        # Later inputs start in the middle of an epoch, when it would be too late to leave the background thread.
        for node in (node for child in self.children[1:] for node in child._nodes()):
            this_pass.run.keep_in_foreground_if_drawing(node._users_code())
        if isinstance(self.sampler, samplers.RandomSampler):
            return self._mixed(this_pass)
        if isinstance(self.sampler, samplers.DistributedSampler):
            this_pass = dataclasses.replace(this_pass, order=this_pass.shared_order)
        stream = (chunk for child in self.children for chunk in self._child_chunks(child, this_pass))
        if isinstance(self.sampler, samplers.DistributedSampler):
            return every_nth(stream, self.sampler.shard_id, self.sampler.num_shards)
        return stream

    def _count(self) -> int:
        total = sum(child.get_dataset_size() for child in self.children)
        if isinstance(self.sampler, samplers.DistributedSampler):
            return len(range(self.sampler.shard_id, total, self.sampler.num_shards))
        return total
