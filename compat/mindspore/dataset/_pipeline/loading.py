"""The worker processes of a `DataLoader`."""

import collections
import contextlib
import dataclasses
import itertools
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from mindspore.dataset import _random
from mindspore.dataset._pipeline import processes


@dataclasses.dataclass(frozen=True)
class WorkerInfo:
    id: int
    num_workers: int
    seed: int
    dataset: Any


class _Current:
    info: WorkerInfo | None = None


current_worker = _Current()


class _Worker:
    """Loads one step per call, as a list of one; the list is empty once its IterableDataset is used up."""

    def __init__(self, loader: Any, info: WorkerInfo) -> None:
        self._loader, self._info = loader, info
        self._own_units: Iterator = iter(())
        self._epoch: int | None = None

    def __call__(self, unit: Any, epoch: int, step: int) -> list:
        loader, current_worker.info = self._loader, self._info
        try:
            if self._epoch is None:
                _random.seed_globals((self._info.seed,))
                if loader.worker_init_fn is not None:
                    loader.worker_init_fn(self._info.id)
            if self._epoch != epoch:
                self._epoch, self._own_units = epoch, iter(loader._units() if loader._iterable else ())
            _random.enter_row((self._info.seed, step, epoch) if epoch else (self._info.seed, step))
            return [
                loader._load(unit) for unit in (itertools.islice(self._own_units, 1) if loader._iterable else [unit])
            ]
        except Exception as error:
            processes.hand_back_if_xla(error)
            raise RuntimeError(f"{error}\n\nIn DataLoader worker {self._info.id}:\n{traceback.format_exc()}") from None
        finally:
            current_worker.info = None
            _random.enter_row(None)


class _Lane:
    """One worker: a process, or this thread if its work turns out to compute on Tensors."""

    def __init__(self, loader: Any, info: WorkerInfo, resources: contextlib.ExitStack) -> None:
        self._worker, self._iterable, self._timeout = _Worker(loader, info), loader._iterable, loader.timeout or None
        self._process = processes.Processes(self._worker, 1, loader.multiprocessing_context)
        self._thread = ThreadPoolExecutor(1, "dataloader")
        resources.callback(self._thread.shutdown, wait=False, cancel_futures=True)
        resources.callback(self._process.close)
        self._in_process = True
        self._done: collections.Counter[int] = collections.Counter()  # by epoch

    def submit(self, *request: Any) -> tuple:
        return self._thread.submit(self._process, *request) if self._in_process else None, *request

    def result(self, future: Any, unit: Any, epoch: int, step: int) -> list:
        if self._in_process:
            try:
                loaded = future.result(self._timeout)
            except TimeoutError:
                raise RuntimeError(f"A DataLoader worker took more than {self._timeout} seconds.") from None
            except processes.NeedsEngine:
                self._in_process = False
                for _ in range(self._done[epoch] if self._iterable else 0):
                    self._worker(unit, epoch, step)
            else:
                self._done[epoch] += 1
                return loaded
        return self._worker(unit, epoch, step)


class Workers:
    """The workers of `loader`, for one epoch or for many."""

    def __init__(self, loader: Any, seed: int) -> None:
        self._loader, self._epochs, self._resources = loader, itertools.count(), contextlib.ExitStack()
        infos = (WorkerInfo(i, loader.num_workers, seed + i, loader.dataset) for i in range(loader.num_workers))
        self._lanes = [_Lane(loader, info, self._resources) for info in infos]

    def close(self) -> None:
        self._resources.close()

    __del__ = close

    def epoch(self) -> Iterator:
        """One pass, with the workers taking turns."""
        loader, epoch = self._loader, next(self._epochs)
        units = enumerate(itertools.repeat(None) if loader._iterable else loader._units())
        pending: collections.deque[tuple[_Lane, tuple]] = collections.deque()

        def submit(lane: _Lane) -> None:
            for step, unit in itertools.islice(units, 1):
                pending.append((lane, lane.submit(unit, epoch, step)))

        for lane in self._lanes * loader.prefetch_factor:
            submit(lane)
        while pending:
            lane, request = pending.popleft()
            if loaded := lane.result(*request):
                submit(lane)
                yield loaded[0]


def load_in_workers(loader: Any, seed: int) -> Iterator:
    """One epoch of `loader`. Its workers stay for the next if they are persistent and nothing went wrong."""
    workers, loader._idle_workers = loader._idle_workers or Workers(loader, seed), None
    try:
        yield from workers.epoch()
    except GeneratorExit:  # a `break`
        pass
    except BaseException:
        workers.close()
        raise
    if loader.persistent_workers:
        loader._idle_workers = workers
    else:
        workers.close()
