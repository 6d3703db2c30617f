"""Callbacks that report on a run."""

import math
import time
from collections.abc import Callable
from typing import Any

from mindspore._checks import check_bool, check_int
from mindspore._engine import synchronize
from mindspore.train.callback.base import Callback, RunContext, _handle_loss, step_in_epoch

Hook = Callable[[RunContext], Any] | None


class LossMonitor(Callback):
    """Prints the loss every `per_print_times` steps, and raises ValueError at the first one that is not finite."""

    def __init__(self, per_print_times: int = 1) -> None:
        self._per_print_times = check_int("LossMonitor", "per_print_times", per_print_times, 0)
        self._last_print_time = 0

    def step_end(self, run_context: RunContext) -> None:
        state = run_context.original_args()
        loss, epoch, step = _handle_loss(state.net_outputs), state.get("cur_epoch_num", 1), step_in_epoch(state)
        # A step under loss scaling gives a tuple, and may overflow without harm.
        if isinstance(loss, float) and not math.isfinite(loss) and not isinstance(state.net_outputs, (tuple, list)):
            raise ValueError(f"The loss is {loss} at step {step} of epoch {epoch}, so training cannot go on.")
        if state.cur_step_num <= self._last_print_time:  # a new run
            self._last_print_time = 0
        if 0 < self._per_print_times <= state.cur_step_num - self._last_print_time:
            self._last_print_time = state.cur_step_num
            print(f"epoch: {epoch} step: {step}, loss is {loss}", flush=True)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        state = run_context.original_args()
        if state.get("metrics"):
            print(f"Eval result: epoch {state.cur_epoch_num}, metrics: {state.metrics}")


class TimeMonitor(Callback):
    """Prints the time of each epoch and of its average step; `data_time` adds the wait for input."""

    def __init__(self, data_size: int | None = None, data_time: bool = False) -> None:
        self.data_size = data_size
        self.data_time = check_bool("TimeMonitor", "data_time", data_time)
        self.epoch_time = self._idle_since = time.time()
        self._began: dict[str, float] = {}  # by phase, as `fit` evaluates within a training epoch
        self._waited = 0.0

    def epoch_begin(self, run_context: RunContext) -> None:
        self.epoch_time = self._idle_since = self._began[run_context.original_args().get("mode", "")] = time.time()
        self._waited = 0.0

    def on_train_step_begin(self, run_context: RunContext) -> None:
        self._waited += time.time() - self._idle_since
        self.step_begin(run_context)

    def on_train_step_end(self, run_context: RunContext) -> None:
        self.step_end(run_context)
        self._idle_since = time.time()

    def epoch_end(self, run_context: RunContext) -> None:
        synchronize()  # or the last steps would still be running
        state = run_context.original_args()
        mode = state.get("mode", "")
        steps = check_int("TimeMonitor", "data_size", state.get("batch_num") or self.data_size, 1)
        elapsed = (time.time() - self._began.get(mode, self.epoch_time)) * 1000
        waited = f" (data time: {self._waited * 1000 / steps:5.3f} ms)" if self.data_time else ""
        print(
            f"{mode.title()} epoch time: {elapsed:5.3f} ms, per step time: {elapsed / steps:5.3f} ms{waited}",
            flush=True,
        )


class History(Callback):
    """Keeps each epoch's last loss, as `net_output`, and its metrics in `history`."""

    def __init__(self) -> None:
        self.history: dict[str, list[Any]] = {}
        self.epoch: Any = None

    def begin(self, run_context: RunContext) -> None:
        self.epoch = {"epoch": []}

    def epoch_end(self, run_context: RunContext) -> None:
        state = run_context.original_args()
        self.epoch["epoch"].append(state.get("cur_epoch_num", 1))
        for name, value in {"net_output": _handle_loss(state.net_outputs), **state.get("metrics", {})}.items():
            self.history.setdefault(name, []).append(value)


class LambdaCallback(Callback):
    """A callback made of functions of the `RunContext`."""

    def __init__(
        self, on_train_epoch_begin: Hook = None, on_train_epoch_end: Hook = None, on_train_step_begin: Hook = None,
        on_train_step_end: Hook = None, on_train_begin: Hook = None, on_train_end: Hook = None,
        on_eval_epoch_begin: Hook = None, on_eval_epoch_end: Hook = None, on_eval_step_begin: Hook = None,
        on_eval_step_end: Hook = None, on_eval_begin: Hook = None, on_eval_end: Hook = None,
    ) -> None:  # fmt: skip
        vars(self).update({name: hook for name, hook in locals().items() if name.startswith("on_") and hook})
