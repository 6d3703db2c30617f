"""Callbacks that a `map` calls as rows pass through it."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from mindspore._checks import check_int, check_type
from mindspore.dataset._pipeline import chunks
from mindspore.dataset._pipeline.chunks import Chunk
from mindspore.dataset._pipeline.run import Pass
from mindspore.train import Callback


@dataclasses.dataclass
class CallbackParam:
    """Where a pipeline is; all counts start from 1."""

    cur_epoch_num: int = 0
    cur_step_num_in_epoch: int = 0
    cur_step_num: int = 0


class DSCallback:
    """Override the moments of interest. A step is one row; the step methods are called every `step_size` rows."""

    def __init__(self, step_size: int = 1) -> None:
        self.step_size = check_int("DSCallback", "step_size", step_size, 1)

    def ds_begin(self, ds_run_context: CallbackParam) -> None:
        """Called once, before the first row."""

    def ds_epoch_begin(self, ds_run_context: CallbackParam) -> None:
        """Called before each epoch."""

    def ds_epoch_end(self, ds_run_context: CallbackParam) -> None:
        """Called after each epoch."""

    def ds_step_begin(self, ds_run_context: CallbackParam) -> None:
        """Called before a row is mapped."""

    def ds_step_end(self, ds_run_context: CallbackParam) -> None:
        """Called after a row is mapped."""


class WaitedDSCallback(Callback, DSCallback):
    """Given to both `map` and `Model.train`, lets training steer the pipeline, which then never runs ahead of it."""

    def __init__(self, step_size: int = 1) -> None:
        DSCallback.__init__(self, step_size)
        self._train_run_context: Any = None

    def sync_epoch_begin(self, train_run_context: Any, ds_run_context: CallbackParam) -> None:
        """Called before an epoch of rows, once training has ended the one before."""

    def sync_step_begin(self, train_run_context: Any, ds_run_context: CallbackParam) -> None:
        """Called before every `step_size` rows, once training has ended the step before."""

    def step_end(self, run_context: Any) -> None:
        self._train_run_context = run_context

    def ds_epoch_begin(self, ds_run_context: CallbackParam) -> None:
        if self._train_run_context is not None:
            self.sync_epoch_begin(self._train_run_context, ds_run_context)

    def ds_step_begin(self, ds_run_context: CallbackParam) -> None:
        if self._train_run_context is not None:
            self.sync_step_begin(self._train_run_context, ds_run_context)


def callback_list(callbacks: Any) -> list[DSCallback]:
    listed = [] if callbacks is None else callbacks if isinstance(callbacks, (list, tuple)) else [callbacks]
    return [check_type("map", "callbacks", callback, (DSCallback,)) for callback in listed]


def announced(stream: Iterator[Chunk], callbacks: list[DSCallback], this_pass: Pass) -> Iterator[Chunk]:
    """The rows one at a time, with the callbacks called around them."""
    this_pass.run.foreground = True  # a callback may change what the next row's transforms do
    where = this_pass.run.state(callbacks, CallbackParam)

    def call(moment: str, step: int = 0) -> None:
        for callback in callbacks:
            if step % callback.step_size == 0:
                getattr(callback, moment)(dataclasses.replace(where))

    if where.cur_epoch_num == 0:
        call("ds_begin")
    if where.cur_epoch_num != this_pass.epoch + 1:
        where.cur_epoch_num, where.cur_step_num_in_epoch = this_pass.epoch + 1, 0
    call("ds_epoch_begin")
    for row in chunks.rows_of(stream):
        where.cur_step_num += 1
        where.cur_step_num_in_epoch += 1
        call("ds_step_begin", where.cur_step_num_in_epoch - 1)
        yield chunks.from_rows([row])
        call("ds_step_end", where.cur_step_num_in_epoch - 1)
    call("ds_epoch_end")
