"""Iterators over a pipeline, and the background thread that keeps them supplied."""

import collections
import os
import threading
import time
import weakref
from collections.abc import Iterator as RowIterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from mindspore._api import is_1x
from mindspore._checks import check_bool, check_int
from mindspore._engine import from_array
from mindspore.common.tensor import Tensor
from mindspore.dataset import config
from mindspore.dataset._pipeline import chunks
from mindspore.dataset._pipeline.chunks import Chunk, Row
from mindspore.dataset._pipeline.run import Run

if TYPE_CHECKING:
    from mindspore.dataset._pipeline.dataset import Dataset

_MAX_WAITING_BYTES = 256 << 20
_HANDOVER_SECONDS = 250e-6  # a chunk that is quicker to make than this is not worth a thread
_JOIN_SECONDS = 5


class _Prefetcher:
    """Pulls chunks ahead of the consumer, once they prove slow enough for a thread to pay."""

    def __init__(self, run: Run) -> None:
        self._run, self._pid = run, os.getpid()
        self._capacity = config.get_prefetch_size()
        self._changed = threading.Condition()
        self._waiting: collections.deque[tuple[Chunk | BaseException, int]] = collections.deque()
        self._thread: threading.Thread | None = None
        self._filling = False

    def _full(self) -> bool:
        count = len(self._waiting)
        return count >= self._capacity or (count > 1 and sum(size for _, size in self._waiting) > _MAX_WAITING_BYTES)

    def _fill(self, source: RowIterator[Chunk]) -> None:
        try:
            for chunk in source:
                with self._changed:
                    self._waiting.append((chunk, chunks.nbytes(chunk)))
                    self._changed.notify_all()
                    self._changed.wait_for(lambda: not self._full() or self._run.closed.is_set())
                if self._run.closed.is_set() or self._run.foreground:
                    break
        except BaseException as error:
            self._waiting.append((error, 0))
        finally:
            with self._changed:
                self._filling = False
                self._changed.notify_all()

    def _drain(self) -> RowIterator[Chunk]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or not self._filling)
                if not self._waiting:
                    return
                item, _ = self._waiting.popleft()
                self._changed.notify_all()
            if isinstance(item, BaseException):
                raise item
            yield item

    def pull(self, source: RowIterator[Chunk]) -> RowIterator[Chunk]:
        allowance = 4 * _HANDOVER_SECONDS
        while True:
            began = time.perf_counter()
            if (chunk := next(source, None)) is None:
                return
            allowance += _HANDOVER_SECONDS - (time.perf_counter() - began)
            handing_over = allowance < 0 and not self._run.foreground
            if handing_over:
                self._filling = True
                self._thread = threading.Thread(target=self._fill, args=(source,), name="dataset-prefetch", daemon=True)
                self._thread.start()
            yield chunk
            if handing_over:
                yield from self._drain()

    def close(self) -> None:
        if os.getpid() != self._pid:
            return
        self._run.close()
        with self._changed:
            self._changed.notify_all()
        if self._thread not in (None, threading.current_thread()):
            # The next iterator may use the same source object, and a thread inside OpenCV at exit aborts Python.
            self._thread.join(_JOIN_SECONDS)  # type: ignore[union-attr]
        self._run.close()  # what the thread started meanwhile
        self._waiting.clear()


def _to_tensor(value: Any, ours: bool = True) -> Any:
    """Strings and bytes stay arrays, except in 1.x. A dict may still belong to the source, so its arrays are copied."""
    if isinstance(value, dict):
        return {key: _to_tensor(item, ours=False) for key, item in value.items()}
    if not isinstance(value, np.ndarray) or value.dtype.kind in ("O" if is_1x() else "SUO"):
        return value
    return from_array(value) if ours and value.dtype.kind in "biuf" and value.dtype.isnative else Tensor(value)


class Iterator:
    """Yields one epoch per `for` loop, `num_epochs` times; -1 sets no limit."""

    def __init__(self, dataset: "Dataset", num_epochs: int = -1, output_numpy: bool = False) -> None:
        if check_int("create_iterator", "num_epochs", num_epochs, -1) == 0:
            raise ValueError("'num_epochs' must be positive, or -1 for no limit, but got 0.")
        self.dataset = dataset
        self._names = [name for name in dataset.get_col_names() if not name.startswith("_meta-")]
        if self._names != dataset.get_col_names():  # metadata stays hidden until it is renamed
            self.dataset = dataset.project(self._names)
        self._output_numpy = check_bool("create_iterator", "output_numpy", output_numpy)
        self._num_epochs = num_epochs
        self._first_epoch, self._skipped = dataset._resume_point()
        self._epochs_begun = 0
        self._run = Run()
        self._prefetcher = _Prefetcher(self._run)
        self._rows: RowIterator[Row] | None = None
        self._close = weakref.finalize(self, self._prefetcher.close)

    def __iter__(self) -> Self:
        return self

    def _begin_epoch(self) -> RowIterator[Row]:
        if self._epochs_begun == self._num_epochs:
            raise RuntimeError(f"The iterator was made for {self._num_epochs} epoch(s), and they are used up.")
        if not self._close.alive:
            raise RuntimeError("The iterator has stopped, after an error or an interrupt; create a new one.")
        source = self.dataset._chunks(self._run.epoch(self._first_epoch + self._epochs_begun))
        if self._skipped and not self._epochs_begun:
            source = chunks.skip(source, self._skipped)
        self._epochs_begun += 1
        return chunks.rows_of(self._prefetcher.pull(iter(source)))

    def _next_row(self) -> list:
        if self._rows is None:
            self._rows = self._begin_epoch()
        try:
            row = next(self._rows, None)
        except BaseException:
            self.stop()
            raise
        if row is None:
            self._rows = None
            if self._epochs_begun == self._num_epochs:
                self.stop()
            raise StopIteration
        return list(row) if self._output_numpy else [_to_tensor(value) for value in row]

    def __next__(self) -> Any:
        return self._next_row()

    def get_col_names(self) -> list[str]:
        return list(self._names)

    def stop(self) -> None:
        """End the workers now rather than when the iterator is dropped."""
        self._rows = None
        self._close()

    release = stop


class TupleIterator(Iterator):
    """Yields each row as a list."""


class DictIterator(Iterator):
    """Yields each row as a dict by column name."""

    def __next__(self) -> dict[str, Any]:
        return dict(zip(self._names, self._next_row()))

    get_next = __next__
