"""A loader in the style of PyTorch."""

import itertools
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

import numpy as np

from mindspore._checks import check_bool, check_int
from mindspore._groups import get_group_size, get_rank
from mindspore.common.tensor import Tensor
from mindspore.dataset._pipeline.loading import WorkerInfo, current_worker, load_in_workers

T = TypeVar("T")


class Dataset(Generic[T]):
    """Base of indexable datasets, which define `__getitem__` and `__len__`."""

    def __getitem__(self, index: Any) -> T:
        raise NotImplementedError(f"{type(self).__name__} must define __getitem__.")


class IterableDataset(Dataset[T]):
    """Base of datasets that define `__iter__`. Each worker iterates on its own; see `get_worker_info`."""

    def __iter__(self) -> Iterator[T]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__.")


class TensorDataset(Dataset[tuple]):
    """Rows along the first axis of each tensor."""

    def __init__(self, *tensors: Tensor) -> None:
        if len({len(tensor) for tensor in tensors}) != 1:
            raise ValueError("For 'TensorDataset', all tensors must have the same length.")
        self.tensors = tensors
        self._arrays = [tensor.asnumpy() for tensor in tensors]  # slicing these needs no XLA, so workers can do it

    def __getitem__(self, index: Any) -> tuple:
        return tuple(Tensor(array[index]) for array in self._arrays)

    def __len__(self) -> int:
        return len(self._arrays[0])


class Sampler(Generic[T]):
    """Base of samplers, which define `__iter__`."""

    def __init__(self, data_source: Any = None) -> None:
        self.data_source = data_source

    def __iter__(self) -> Iterator[T]:
        raise NotImplementedError(f"{type(self).__name__} must define __iter__.")


class SequentialSampler(Sampler[int]):
    """Indices in order."""

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return len(self.data_source)


def _draw_seed(generator: np.random.Generator | None) -> int:
    return int(np.random.randint(2**31) if generator is None else generator.integers(2**31))


class RandomSampler(Sampler[int]):
    """Indices in a new random order each time."""

    def __init__(
        self,
        data_source: Any,
        replacement: bool = False,
        num_samples: int | None = None,
        generator: np.random.Generator | None = None,
    ) -> None:
        super().__init__(data_source)
        self.replacement, self.generator = check_bool("RandomSampler", "replacement", replacement), generator
        self.num_samples = check_int(
            "RandomSampler", "num_samples", len(data_source) if num_samples is None else num_samples, 1
        )

    def __iter__(self) -> Iterator[int]:
        rng, size = self.generator or np.random.default_rng(_draw_seed(None)), len(self.data_source)
        rounds = (
            rng.integers(size, size=size) if self.replacement else rng.permutation(size) for _ in itertools.count()
        )
        return map(int, itertools.islice(itertools.chain.from_iterable(rounds), self.num_samples))

    def __len__(self) -> int:
        return self.num_samples


class DistributedSampler(Sampler[int]):
    """One rank's share of the indices. Call `set_epoch` for a new order."""

    def __init__(
        self,
        dataset: Any,
        num_replicas: int | None = None,
        rank: int | None = None,
        shuffle: bool = True,
        seed: int = 0,
        drop_last: bool = False,
    ) -> None:
        if num_replicas is None or rank is None:
            num_replicas = num_replicas or get_group_size()
            rank = get_rank() if rank is None else rank
        self.num_replicas = check_int("DistributedSampler", "num_replicas", num_replicas, 1)
        self.rank = check_int("DistributedSampler", "rank", rank, 0, self.num_replicas - 1)
        self.dataset, self.shuffle, self.seed, self.drop_last, self.epoch = dataset, shuffle, seed, drop_last, 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __iter__(self) -> Iterator[int]:
        size = len(self.dataset)
        order = np.random.default_rng(self.seed + self.epoch).permutation(size) if self.shuffle else np.arange(size)
        return iter(np.resize(order, len(self) * self.num_replicas)[self.rank :: self.num_replicas].tolist())

    def __len__(self) -> int:
        return _batch_count(len(self.dataset), self.num_replicas, self.drop_last)


def _batch_count(rows: int, size: int, drop_last: bool) -> int:
    return rows // size if drop_last else -(-rows // size)


class BatchSampler(Sampler[list]):
    """Another sampler's indices in lists of `batch_size`."""

    def __init__(self, sampler: Any, batch_size: int, drop_last: bool) -> None:
        self.sampler, self.batch_size = sampler, check_int("BatchSampler", "batch_size", batch_size, 1)
        self.drop_last = check_bool("BatchSampler", "drop_last", drop_last)

    def __iter__(self) -> Iterator[list]:
        items = (item for item in self.sampler)
        while (batch := list(itertools.islice(items, self.batch_size))) and not (
            self.drop_last and len(batch) < self.batch_size
        ):
            yield batch

    def __len__(self) -> int:
        return _batch_count(len(self.sampler), self.batch_size, self.drop_last)


def _like(sequence: Sequence, items: list) -> Any:
    return type(sequence)(*items) if hasattr(sequence, "_fields") else items


def default_convert(data: Any) -> Any:
    """Turn the NumPy numbers within `data` into Tensors."""
    if isinstance(data, (np.ndarray, np.generic)):
        return data if data.dtype.kind in "SUO" else Tensor(data)
    if isinstance(data, Mapping):
        return {key: default_convert(value) for key, value in data.items()}
    return _like(data, [default_convert(item) for item in data]) if isinstance(data, (list, tuple)) else data


def default_collate(batch: list) -> Any:
    """Stack samples into Tensors, keeping their structure of sequences and dicts. Strings stay as they are."""
    first = batch[0]
    if isinstance(first, (str, bytes)):
        return batch
    if isinstance(first, (Tensor, np.ndarray, np.generic, numbers.Number)):
        return Tensor(np.stack([item.asnumpy() if isinstance(item, Tensor) else item for item in batch]))
    if isinstance(first, Mapping):
        return {key: default_collate([sample[key] for sample in batch]) for key in first}
    if not isinstance(first, Sequence):
        raise TypeError(f"A batch must hold tensors, arrays, numbers, dicts or lists, but got {type(first).__name__}.")
    if any(len(sample) != len(first) for sample in batch):
        raise RuntimeError("The samples of a batch must all have the same length.")
    return _like(first, [default_collate(list(column)) for column in zip(*batch)])


def get_worker_info() -> WorkerInfo | None:
    """Within a `DataLoader` worker, its `id`, `num_workers`, `seed` and `dataset`; elsewhere None."""
    return current_worker.info


class DataLoader(Generic[T]):
    """Iterates over batches of a dataset. With `num_workers`, processes load them, in order.

    `persistent_workers` keeps them, with their state, from epoch to epoch. `pin_memory` and `in_order` change nothing.
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int | None = 1,
        shuffle: bool | None = None,
        sampler: Iterable | None = None,
        batch_sampler: Iterable | None = None,
        num_workers: int = 0,
        collate_fn: Callable | None = None,
        pin_memory: bool = False,
        drop_last: bool = False,
        timeout: float = 0.0,
        worker_init_fn: Callable[[int], None] | None = None,
        multiprocessing_context: Any = None,
        generator: np.random.Generator | None = None,
        *,
        prefetch_factor: int | None = None,
        persistent_workers: bool = False,
        in_order: bool = True,
    ) -> None:
        self._iterable = isinstance(dataset, IterableDataset)
        choices = [bool(shuffle), sampler is not None, batch_sampler is not None]
        if sum(choices) + self._iterable > 1 or (batch_sampler is not None and (batch_size != 1 or drop_last)):
            raise ValueError(
                "For 'DataLoader', give at most one of 'shuffle', 'sampler' and 'batch_sampler', and none for an "
                "IterableDataset; 'batch_sampler' also excludes 'batch_size' and 'drop_last'."
            )
        if sampler is None and not self._iterable:
            sampler = RandomSampler(dataset, generator=generator) if shuffle else SequentialSampler(dataset)
        if batch_sampler is None and batch_size is not None:
            batch_sampler = BatchSampler(dataset if self._iterable else sampler, batch_size, drop_last)
        self.dataset, self.batch_size, self.drop_last = dataset, batch_size, drop_last
        self.sampler, self.batch_sampler = sampler, batch_sampler
        self.collate_fn = collate_fn or (default_convert if batch_sampler is None else default_collate)
        self.num_workers = check_int("DataLoader", "num_workers", num_workers, 0)
        self.timeout, self.worker_init_fn, self.generator = timeout, worker_init_fn, generator
        self.multiprocessing_context, self.prefetch_factor = multiprocessing_context, prefetch_factor or 2
        self.persistent_workers, self._idle_workers = persistent_workers, None

    def _units(self) -> Any:
        """What each step is made from: indices, or for an IterableDataset the samples themselves."""
        return next(units for units in (self.batch_sampler, self.sampler, self.dataset) if units is not None)

    def _load(self, unit: Any) -> Any:
        if not self._iterable:
            unit = self.dataset[unit] if self.batch_sampler is None else [self.dataset[index] for index in unit]
        return self.collate_fn(unit)

    def __iter__(self) -> Iterator:
        if not self.num_workers:
            # Not `map`, for which a stray StopIteration in the dataset's code would end the epoch early.
            return (self._load(unit) for unit in self._units())
        return load_in_workers(self, _draw_seed(self.generator))

    def __len__(self) -> int:
        return len(self._units())
