"""Samplers: which rows of an indexable source a pass visits, and in what order."""

from __future__ import annotations

import copy
import itertools
import numbers
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from enum import Enum
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_int, check_type
from mindspore.dataset._pipeline.run import Pass

Labels = Callable[[str], np.ndarray]
"""Gives the values of one column for all rows."""


class Shuffle(str, Enum):  # noqa: UP042 (it prints as MindSpore's does)
    """How far a reader of several files shuffles: everything, the order of files only, or within each file only."""

    FALSE = "false"
    ADAPTIVE = "adaptive"
    GLOBAL = "global"
    PARTIAL = "partial"
    FILES = "files"
    INFILE = "infile"


def shuffle_mode(owner: str, shuffle: bool | Shuffle | None) -> Shuffle:
    if isinstance(shuffle, Shuffle):
        return shuffle
    return Shuffle.GLOBAL if shuffle is None or check_bool(owner, "shuffle", shuffle) else Shuffle.FALSE


class BuiltinSampler:
    """Base of all samplers. With a child, a sampler chooses among the rows that the child chose."""

    num_samples: int | None = None
    child_sampler: BuiltinSampler | None = None

    def __init__(self, num_samples: int | None = None) -> None:
        if num_samples is not None:
            self.num_samples = check_int(type(self).__name__, "num_samples", num_samples, 0)

    def _choose(self, count: int, this_pass: Pass, labels: Labels) -> Iterable:
        """Indices below `count`, before `num_samples` cuts them short."""
        raise NotImplementedError

    def _indices(self, count: int, this_pass: Pass, labels: Labels) -> Iterable:
        among = None
        if self.child_sampler is not None:
            among = index_array(self.child_sampler._indices(count, this_pass, labels))
        if among is None:
            chosen = self._choose(count, this_pass, labels)
        else:
            chosen = self._choose(len(among), this_pass, lambda name: labels(name)[among])
        if self.num_samples:
            limit = self.num_samples
            chosen = chosen[:limit] if isinstance(chosen, np.ndarray) else itertools.islice(chosen, limit)
        return chosen if among is None else among[index_array(chosen)]

    def add_child(self, sampler: BuiltinSampler) -> None:
        if self.child_sampler is not None:
            raise RuntimeError("This sampler already has a child.")
        self.child_sampler = check_type("add_child", "sampler", sampler, (BuiltinSampler,))

    def get_child(self) -> BuiltinSampler | None:
        return self.child_sampler

    def get_num_samples(self) -> int | None:
        limits = [self.num_samples, self.child_sampler and self.child_sampler.get_num_samples()]
        return min((limit for limit in limits if isinstance(limit, int)), default=None)

    def is_shuffled(self) -> bool:
        return self.child_sampler is not None and self.child_sampler.is_shuffled()

    def is_sharded(self) -> bool:
        return self.child_sampler is not None and self.child_sampler.is_sharded()

    def _over(self, child: BuiltinSampler) -> BuiltinSampler:
        """A copy of this chain of samplers that ends in `child`."""
        chained = copy.copy(self)
        chained.child_sampler = child if self.child_sampler is None else self.child_sampler._over(child)
        return chained


def index_array(indices: Iterable) -> np.ndarray:
    return indices if isinstance(indices, np.ndarray) else np.fromiter(indices, np.int64)


class Sampler(BuiltinSampler):
    """Base of users' samplers: `__iter__` yields indices, and `self.dataset_size` is set before it is called."""

    dataset_size = 0

    def __iter__(self) -> Iterator:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__.")

    def reset(self) -> None:
        """Called after each pass."""

    def _choose(self, count: int, this_pass: Pass, labels: Labels) -> Iterator:
        self.dataset_size = count
        try:
            yield from self.__iter__()
        finally:
            if not this_pass.run.probing:
                self.reset()


class IterSampler(Sampler):
    """Takes the indices from any iterable."""

    def __init__(self, sampler: Iterable, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.sampler = sampler

    def __iter__(self) -> Iterator:
        return iter(self.sampler)


class SequentialSampler(BuiltinSampler):
    """Rows in their own order, from `start_index`."""

    def __init__(self, start_index: int | None = None, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        self.start_index = check_int("SequentialSampler", "start_index", start_index or 0, 0)

    def _choose(self, count: int, this_pass: Pass, labels: Labels) -> np.ndarray:
        if self.start_index >= max(count, 1):
            raise RuntimeError(f"'start_index' is {self.start_index}, but the dataset has {count} rows.")
        return np.arange(self.start_index, count)


class RandomSampler(BuiltinSampler):
    """Rows in a new random order each epoch."""

    def __init__(
        self, replacement: bool = False, num_samples: int | None = None, shuffle: Shuffle = Shuffle.GLOBAL
    ) -> None:
        super().__init__(num_samples)
        self.replacement = check_bool("RandomSampler", "replacement", replacement)
        self.shuffle = shuffle_mode("RandomSampler", shuffle)

    def _choose(self, count: int, this_pass: Pass, labels: Labels) -> np.ndarray:
        rng = np.random.default_rng(this_pass.order)
        return rng.integers(count, size=count) if self.replacement else _order(count, self.shuffle, rng, labels)

    def is_shuffled(self) -> bool:
        return self.shuffle != Shuffle.FALSE


FILE_NUMBER = "_file_number"
"""The hidden column that `Shuffle.FILES` and `Shuffle.INFILE` ask a source for."""


def _order(count: int, mode: Shuffle, rng: np.random.Generator, labels: Labels) -> np.ndarray:
    if mode == Shuffle.FALSE:
        return np.arange(count)
    if mode == Shuffle.FILES:
        files = labels(FILE_NUMBER)
        return np.argsort(rng.permutation(files.max(initial=0) + 1)[files], kind="stable")
    order = rng.permutation(count)
    return order[np.argsort(labels(FILE_NUMBER)[order], kind="stable")] if mode == Shuffle.INFILE else order


class DistributedSampler(BuiltinSampler):
    """Every `num_shards`-th row. Shards wrap around to equal length, unless `offset` names the shard that starts."""

    def __init__(
        self,
        num_shards: int,
        shard_id: int,
        shuffle: bool | Shuffle = True,
        num_samples: int | None = None,
        offset: int = -1,
    ) -> None:
        super().__init__(num_samples)
        self.num_shards = check_int("DistributedSampler", "num_shards", num_shards, 1)
        self.shard_id = check_int("DistributedSampler", "shard_id", shard_id, 0, num_shards - 1)
        self.offset = check_int("DistributedSampler", "offset", offset, None, num_shards)
        self.shuffle = shuffle
        self._mode = shuffle_mode("DistributedSampler", shuffle)

    def _choose(self, count: int, this_pass: Pass, labels: Labels) -> np.ndarray:
        order = _order(count, self._mode, np.random.default_rng(this_pass.shared_order), labels)
        if self.offset >= 0:
            return order[(self.shard_id - self.offset) % self.num_shards :: self.num_shards]
        return order[(np.arange(-(-count // self.num_shards)) * self.num_shards + self.shard_id) % max(count, 1)]

    def is_shuffled(self) -> bool:
        return self._mode != Shuffle.FALSE or super().is_shuffled()

    def is_sharded(self) -> bool:
        return self.num_shards > 1 or super().is_sharded()


class SubsetSampler(BuiltinSampler):
    """The given rows, in the given order."""

    def __init__(self, indices: Any, num_samples: int | None = None) -> None:
        super().__init__(num_samples)
        if isinstance(indices, numbers.Number):
            indices = [indices]
        self.indices = list(itertools.islice(indices, None if hasattr(indices, "__len__") else num_samples or None))
        if not all(isinstance(index, numbers.Integral) for index in self.indices):
            raise TypeError(f"For '{type(self).__name__}', 'indices' must be integers.")

    def _choose(self, count: int, this_pass: Pass, labels: Labels) -> np.ndarray:
        return checked_indices(self.indices, count)

    def get_num_samples(self) -> int:
        return min(super().get_num_samples() or len(self.indices), len(self.indices))


def checked_indices(indices: Sequence | np.ndarray, count: int) -> np.ndarray:
    array = np.array(indices, np.int64)
    if (outside := array[(array < 0) | (array >= count)]).size:
        raise RuntimeError(f"The sampler gave index {outside[0]}, but the dataset has {count} rows.")
    return array


class SubsetRandomSampler(SubsetSampler):
    """The given rows, in a new random order each epoch."""

    def _choose(self, count: int, this_pass: Pass, labels: Labels) -> np.ndarray:
        return np.random.default_rng(this_pass.order).permutation(super()._choose(count, this_pass, labels))

    def is_shuffled(self) -> bool:
        return True


class WeightedRandomSampler(BuiltinSampler):
    """Rows drawn in proportion to `weights`."""

    def __init__(self, weights: Any, num_samples: int | None = None, replacement: bool = True) -> None:
        super().__init__(num_samples)
        self.weights = np.array(weights, np.float64, ndmin=1)
        self.replacement = check_bool("WeightedRandomSampler", "replacement", replacement)
        if not (self.weights >= 0).all() or not self.weights.any():
            raise RuntimeError("For 'WeightedRandomSampler', 'weights' must be at least 0, and not all 0.")

    def _choose(self, count: int, this_pass: Pass, labels: Labels) -> np.ndarray:
        if len(self.weights) > count:
            raise RuntimeError(f"There are {len(self.weights)} weights, but the dataset has {count} rows.")
        rng = np.random.default_rng(this_pass.order)
        if self.replacement:
            return rng.choice(len(self.weights), count, p=self.weights / self.weights.sum())
        # Exponential clocks ring in the order of successive draws without replacement.
        with np.errstate(divide="ignore"):
            return np.argsort(rng.exponential(size=len(self.weights)) / self.weights)

    def is_shuffled(self) -> bool:
        return True


class PKSampler(BuiltinSampler):
    """`num_val` rows of each class; a class with fewer repeats its rows."""

    def __init__(
        self,
        num_val: int,
        num_class: int | None = None,
        shuffle: bool = False,
        class_column: str = "label",
        num_samples: int | None = None,
    ) -> None:
        super().__init__(num_samples)
        if num_class is not None:
            raise NotImplementedError("For 'PKSampler', 'num_class' is not supported; all classes are sampled.")
        self.num_val = check_int("PKSampler", "num_val", num_val, 1)
        self.shuffle = check_bool("PKSampler", "shuffle", shuffle)
        self.class_column = check_type("PKSampler", "class_column", class_column, (str,))

    def _choose(self, count: int, this_pass: Pass, labels: Labels) -> np.ndarray:
        classes, rng = labels(self.class_column), np.random.default_rng(this_pass.order)
        groups = [np.flatnonzero(classes == label) for label in np.unique(classes)]
        if self.shuffle:
            groups = [rng.permutation(groups[i]) for i in rng.permutation(len(groups))]
        return np.concatenate([np.resize(group, self.num_val) for group in groups])

    def is_shuffled(self) -> bool:
        return self.shuffle


def check_shards(owner: str, num_shards: int | None, shard_id: int | None) -> None:
    if (num_shards is None) != (shard_id is None):
        raise RuntimeError(f"For '{owner}', 'num_shards' and 'shard_id' must be given together.")
    if num_shards is not None:
        check_int(owner, "shard_id", shard_id, 0, check_int(owner, "num_shards", num_shards, 1) - 1)


def select_sampler(
    num_samples: int | None, input_sampler: Any, shuffle: Any, num_shards: int | None, shard_id: int | None
) -> BuiltinSampler:
    """The sampler that a source's arguments describe."""
    if input_sampler is None:
        check_shards("dataset", num_shards, shard_id)
        mode = shuffle_mode("dataset", shuffle)
        if num_shards is not None and shard_id is not None:
            return DistributedSampler(num_shards, shard_id, mode, num_samples)
        return SequentialSampler(0, num_samples) if mode == Shuffle.FALSE else RandomSampler(False, num_samples, mode)
    if shuffle is not None or num_shards is not None or shard_id is not None:
        raise RuntimeError("'sampler' cannot be given together with 'shuffle', 'num_shards' or 'shard_id'.")
    if isinstance(input_sampler, BuiltinSampler):
        if num_samples is not None:
            raise ValueError("'sampler' cannot be given together with 'num_samples'; give it to the sampler.")
        return input_sampler
    if isinstance(input_sampler, (int, list, tuple, np.ndarray, Generator)):
        return SubsetSampler(input_sampler, num_samples)
    if isinstance(input_sampler, Iterable) and not isinstance(input_sampler, str):
        return IterSampler(input_sampler, num_samples)
    raise TypeError(f"'sampler' must be a sampler or an iterable of indices, but got {type(input_sampler).__name__}.")
