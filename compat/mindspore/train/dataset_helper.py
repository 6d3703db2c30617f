"""Feeding a dataset to a network. Sinking sends the next batch to the device while the current step runs."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

from mindspore._checks import check_bool, check_int
from mindspore._dtype import as_dtype
from mindspore._engine import alias, backend, flush, upload
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell

__all__ = ["DatasetHelper", "connect_network_with_dataset", "data_sink"]


class DatasetHelper:
    """Each `for` loop over it gives one epoch of input tuples; when sinking, `sink_size` of them, across epochs."""

    def __init__(self, dataset: Any, dataset_sink_mode: bool = True, sink_size: int = -1, epoch_num: int = 1) -> None:
        self.dataset = dataset
        self._sinking = check_bool("DatasetHelper", "dataset_sink_mode", dataset_sink_mode)
        if check_int("DatasetHelper", "sink_size", sink_size, -1) == 0:
            raise ValueError("For 'DatasetHelper', 'sink_size' must be positive or -1, but got 0.")
        self._sink_size = sink_size if self._sinking else -1
        self._source: Any = None
        self._epoch: Iterator[Any] | None = None
        self._ahead: list[tuple[Any, ...] | None] = []

    def skip_to(self, step: int) -> None:
        """Start where `step` batches would have left off, shuffling included, unless the dataset has its own start."""
        if step and not self.dataset.get_init_step():
            self.dataset.set_init_step(step)
            try:
                self._source = self.dataset.create_tuple_iterator(num_epochs=-1)
            finally:
                self.dataset.set_init_step(0)

    def _fetch(self) -> tuple[Any, ...] | None:
        """The next batch, or None between epochs."""
        if self._source is None:
            self._source = self.dataset.create_tuple_iterator(num_epochs=-1)
        if self._epoch is None:
            self._epoch = iter(self._source)
        row = next(self._epoch, None)
        if row is None:
            self._epoch = None
            return None
        # The iterator's tensors share NumPy memory, and would be copied at every use.
        return tuple([alias(column) if isinstance(column, Tensor) else column for column in row])

    def prefetch(self) -> None:
        """When sinking, start the recorded work, then get the next batch and start copying it to an accelerator."""
        if self._sinking and not self._ahead:
            flush()
            self._ahead.append(batch := self._fetch())
            if batch and backend.device().platform != "cpu":
                for column in batch:
                    if isinstance(column, Tensor):
                        upload(column)

    def _next(self) -> tuple[Any, ...] | None:
        return self._ahead.pop() if self._ahead else self._fetch()

    def _next_of_any_epoch(self) -> tuple[Any, ...]:
        batch = self._next() or self._next()
        if batch is None:
            raise RuntimeError("The dataset gave no rows in an epoch.")
        return batch

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        if self._sink_size == -1:
            return iter(self._next, None)
        return itertools.islice(iter(self._next_of_any_epoch, None), self._sink_size)

    def sink_size(self) -> int:
        return self.dataset.get_dataset_size() if self._sink_size == -1 else self._sink_size

    def types_shapes(self) -> tuple[list[Any], list[Any]]:
        return [as_dtype(dtype) for dtype in self.dataset.output_types()], self.dataset.output_shapes()

    def release(self) -> None:
        """End the dataset's workers; a later loop starts a new epoch."""
        if hasattr(self._source, "stop"):
            self._source.stop()
        self._source, self._epoch, self._ahead = None, None, []

    stop_send = close = release

    def continue_send(self) -> None:
        """Fetch ahead; batches otherwise come on demand."""
        self.prefetch()


def connect_network_with_dataset(network: Cell, dataset_helper: DatasetHelper) -> Cell:
    """The network to call on a sinking helper's batches. They are ordinary tensors, so it is `network` itself."""
    if not dataset_helper._sinking:
        raise RuntimeError("'connect_network_with_dataset' needs a DatasetHelper with dataset_sink_mode=True.")
    return network


def data_sink(
    fn: Callable[..., Any], dataset: Any, sink_size: int = 1, jit_config: Any = None, input_signature: Any = None
) -> Callable[[], Any]:
    """A function that calls `fn` on the next `sink_size` batches and returns the last result."""
    helper = DatasetHelper(dataset, True, check_int("data_sink", "sink_size", sink_size, 1))

    @functools.wraps(fn)
    def run() -> Any:
        for batch in helper:
            result = fn(*batch)
            helper.prefetch()
        return result

    return run
