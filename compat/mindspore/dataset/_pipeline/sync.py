"""`sync_wait`: rows held back until the training loop lets them through."""

import threading
from collections.abc import Callable, Iterator
from typing import Any

from mindspore._checks import check_int
from mindspore.dataset import config
from mindspore.dataset._pipeline import chunks
from mindspore.dataset._pipeline.chunks import Chunk
from mindspore.dataset._pipeline.dataset import Dataset
from mindspore.dataset._pipeline.nodes import SameRowsDataset
from mindspore.dataset._pipeline.run import Pass


class SyncWaitDataset(SameRowsDataset):
    _holds_rows_back = True

    def __init__(self, input_dataset: Dataset, condition_name: str, num_batch: int, callback: Callable | None) -> None:
        super().__init__([input_dataset])
        if any(getattr(node, "condition_name", None) == condition_name for node in input_dataset._nodes()):
            raise RuntimeError(f"For 'sync_wait', the condition '{condition_name}' is already in use.")
        self.condition_name, self.callback = condition_name, callback
        self.num_batch = check_int("sync_wait", "num_batch", num_batch, 1)
        self.rows_per_batch = 1  # set by a later `batch`
        self._permits = threading.Semaphore(0)

    def release(self, num_batch: int | None, data: Any) -> None:
        count = self.num_batch if num_batch is None else check_int("sync_update", "num_batch", num_batch, 1)
        if self.callback is not None:
            self.callback(data)
        self._permits.release(count * self.rows_per_batch)

    def _chunks(self, this_pass: Pass) -> Iterator[Chunk]:
        run = this_pass.run
        run.foreground = True
        for row in chunks.rows_of(self.children[0]._chunks(this_pass)):
            if not run.probing:
                run.state(self, self._restart)
                if not self._permits.acquire(timeout=config.get_callback_timeout()):
                    raise RuntimeError(f"'sync_wait' timed out: call sync_update('{self.condition_name}').")
            yield chunks.from_rows([row])

    def _restart(self) -> None:
        self._permits = threading.Semaphore(self.num_batch * self.rows_per_batch)
