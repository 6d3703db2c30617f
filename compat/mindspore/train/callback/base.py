"""The callback protocol."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from mindspore._checks import check_type
from mindspore.common.tensor import Tensor


class _Absent(KeyError, AttributeError):  # type: ignore[misc]
    """Scripts catch KeyError here, and `hasattr` and `copy` need AttributeError."""


class InternalCallbackParam(dict):
    """What a callback is told, by key or by attribute."""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise _Absent(key)
        return self[key]

    def __setattr__(self, key: str, value: Any) -> None:
        self[key] = value


class RunContext:
    """The argument of every callback method."""

    def __init__(self, original_args: dict[str, Any]) -> None:
        self._original_args = check_type("RunContext", "original_args", original_args, dict)
        self._stop_requested = False

    def original_args(self) -> Any:
        """The state of the run: `cur_epoch_num`, `cur_step_num`, `net_outputs`, `train_network` and more."""
        return self._original_args

    def request_stop(self) -> None:
        """End the run after this step."""
        self._stop_requested = True

    def get_stop_requested(self) -> bool:
        return self._stop_requested


class Callback:
    """Override the `on_train_*` and `on_eval_*` methods, or the six older ones, which both phases call."""

    def __enter__(self) -> Callback:
        return self

    def __exit__(self, *err: Any) -> None:
        """Called when the run ends, by an exception too."""

    def begin(self, run_context: RunContext) -> None:
        """Before the run."""

    def epoch_begin(self, run_context: RunContext) -> None:
        """Before each epoch."""

    def step_begin(self, run_context: RunContext) -> None:
        """Before each step."""

    def step_end(self, run_context: RunContext) -> None:
        """After each step."""

    def epoch_end(self, run_context: RunContext) -> None:
        """After each epoch."""

    def end(self, run_context: RunContext) -> None:
        """After the run."""

    def on_train_begin(self, run_context: RunContext) -> None:
        self.begin(run_context)

    def on_train_epoch_begin(self, run_context: RunContext) -> None:
        self.epoch_begin(run_context)

    def on_train_step_begin(self, run_context: RunContext) -> None:
        self.step_begin(run_context)

    def on_train_step_end(self, run_context: RunContext) -> None:
        self.step_end(run_context)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        self.epoch_end(run_context)

    def on_train_end(self, run_context: RunContext) -> None:
        self.end(run_context)

    def on_eval_begin(self, run_context: RunContext) -> None:
        self.begin(run_context)

    def on_eval_epoch_begin(self, run_context: RunContext) -> None:
        self.epoch_begin(run_context)

    def on_eval_step_begin(self, run_context: RunContext) -> None:
        self.step_begin(run_context)

    def on_eval_step_end(self, run_context: RunContext) -> None:
        self.step_end(run_context)

    def on_eval_epoch_end(self, run_context: RunContext) -> None:
        self.epoch_end(run_context)

    def on_eval_end(self, run_context: RunContext) -> None:
        self.end(run_context)


OLD_METHODS = ("begin", "epoch_begin", "step_begin", "step_end", "epoch_end", "end")


def callback_list(callbacks: Callback | Iterable[Callback] | None) -> list[Callback]:
    """A new list of the callbacks given to `Model`."""
    given = [] if callbacks is None else callbacks if isinstance(callbacks, Iterable) else [callbacks]
    return [check_type("Model", "callbacks", callback, Callback) for callback in given]


@contextlib.contextmanager
def entered(callbacks: list[Callback]) -> Iterator[list[Callback]]:
    """Enter each callback; one may put another in its place."""
    with contextlib.ExitStack() as stack:
        targets = [stack.enter_context(callback) for callback in callbacks]
        yield [target if isinstance(target, Callback) else given for target, given in zip(targets, callbacks)]


def notify(callbacks: list[Callback], method: str, run_context: RunContext) -> None:
    for callback in callbacks:
        getattr(callback, method)(run_context)


class CallbackManager(Callback):
    """Several callbacks as one, for hand-written training loops."""

    def __init__(self, callbacks: Callback | Iterable[Callback] | None) -> None:
        self._callbacks = callback_list(callbacks)
        self._stack = contextlib.ExitStack()

    def __enter__(self) -> CallbackManager:
        self._callbacks = self._stack.enter_context(entered(self._callbacks))
        return self

    def __exit__(self, *err: Any) -> None:
        self._stack.__exit__(*err)

    def __getattribute__(self, name: str) -> Any:
        if name.removeprefix("on_train_").removeprefix("on_eval_") in OLD_METHODS:
            return lambda run_context: notify(self._callbacks, name, run_context)
        return super().__getattribute__(name)


def _handle_loss(loss: Any) -> Any:
    """The mean of the loss among a network's outputs, as a float."""
    first = loss[0] if isinstance(loss, (tuple, list)) else loss
    return float(np.mean(first.asnumpy())) if isinstance(first, Tensor) else loss


def step_in_epoch(state: Any) -> int:
    """The current step, counted from 1 within its epoch."""
    return (state.cur_step_num - 1) % state.batch_num + 1
