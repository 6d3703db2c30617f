"""Callbacks that change the course of training: they stop it or set its learning rate."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mindspore import log
from mindspore._checks import check_bool, check_choice, check_int, check_number, check_type
from mindspore._ops.base import stop_gradient, write, write_all
from mindspore.common.parameter import Parameter
from mindspore.nn.wrap.replicas import mean_over_replicas
from mindspore.train.callback.base import Callback, RunContext, _handle_loss

_LOWER_IS_BETTER = (
    "loss", "eval_loss", "mae", "mse", "perplexity", "hausdorff_distance", "mean_surface_distance",
    "root_mean_square_distance",
)  # fmt: skip


def _fixed_rate(owner: Callback, run_context: RunContext) -> Parameter:
    rate = getattr(run_context.original_args().optimizer, "learning_rate", None)
    if not isinstance(rate, Parameter):
        raise ValueError(f"'{type(owner).__name__}' needs a Model whose optimizer has one fixed learning rate.")
    return rate


class LearningRateScheduler(Callback):
    """After each step, sets the rate to `learning_rate_function(rate, cur_step_num)`."""

    def __init__(self, learning_rate_function: Callable[[float, int], float]) -> None:
        self.learning_rate_function = learning_rate_function

    def step_end(self, run_context: RunContext) -> None:
        rate = _fixed_rate(self, run_context)
        shortest = float(str(rate.asnumpy()))  # 0.1, rather than its float32 neighbour
        write(rate, self.learning_rate_function(shortest, run_context.original_args().cur_step_num))


class _Plateau(Callback):
    """Follows the training loss, the validation loss or a metric from epoch to epoch."""

    def __init__(self, monitor: str, min_delta: float, patience: int, verbose: bool, mode: str) -> None:
        owner = type(self).__name__
        self.monitor = check_type(owner, "monitor", monitor, str)
        self.min_delta = abs(check_number(owner, "min_delta", min_delta))
        self.patience = check_int(owner, "patience", patience, 0)
        self.verbose = check_bool(owner, "verbose", verbose)
        self.mode = check_choice(owner, "mode", mode, ("auto", "min", "max"))
        self._sign = -1 if mode == "min" or (mode == "auto" and monitor in _LOWER_IS_BETTER) else 1
        self.best, self.wait = -self._sign * math.inf, 0

    def on_train_begin(self, run_context: RunContext) -> None:
        self.best, self.wait = -self._sign * math.inf, 0

    def is_improvement(self, value: float, reference: float) -> bool:
        return self._sign * (value - reference) > self.min_delta

    def _current(self, run_context: RunContext) -> float | None:
        state, owner = run_context.original_args(), type(self).__name__
        results = {"loss": _handle_loss(state.net_outputs)} if self.monitor == "loss" else state.get("eval_results", {})
        if self.monitor not in results:
            log.warning(f"'{owner}' found no '{self.monitor}' in this epoch, only {['loss', *results]}.")
            return None
        if np.ndim(results[self.monitor]):
            raise ValueError(f"For '{owner}', the metric '{self.monitor}' must be a scalar.")
        return mean_over_replicas(float(results[self.monitor]))


class EarlyStopping(_Plateau):
    """Stops training once `monitor` has not improved for `patience` epochs."""

    def __init__(
        self, monitor: str = "eval_loss", min_delta: float = 0, patience: int = 0, verbose: bool = False,
        mode: str = "auto", baseline: float | None = None, restore_best_weights: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(monitor, min_delta, patience, verbose, mode)
        self.baseline = baseline if baseline is None else check_number("EarlyStopping", "baseline", baseline)
        self.restore_best_weights = check_bool("EarlyStopping", "restore_best_weights", restore_best_weights)
        self.stopped_epoch = 0
        self._best_weights: Any = None

    def on_train_begin(self, run_context: RunContext) -> None:
        super().on_train_begin(run_context)
        self.stopped_epoch, self._best_weights = 0, None

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        if (value := self._current(run_context)) is None:
            return
        state, improved = run_context.original_args(), self.is_improvement(value, self.best)
        weights = list(state.train_network.get_parameters()) if self.restore_best_weights else []
        if improved or self._best_weights is None:
            self._best_weights = stop_gradient(weights)
        if improved:
            self.best = value
        self.wait = (
            0 if improved and (self.baseline is None or self.is_improvement(value, self.baseline)) else self.wait + 1
        )
        if self.wait >= self.patience:
            self.stopped_epoch = state.cur_epoch_num
            run_context.request_stop()
            write_all(weights, self._best_weights)

    def on_train_end(self, run_context: RunContext) -> None:
        if self.stopped_epoch and self.verbose:
            print(f"Epoch {self.stopped_epoch:05d}: early stopping")


class ReduceLROnPlateau(_Plateau):
    """Multiplies the rate by `factor` once `monitor` has not improved for `patience` epochs."""

    def __init__(
        self, monitor: str = "eval_loss", factor: float = 0.1, patience: int = 10, verbose: bool = False,
        mode: str = "auto", min_delta: float = 1e-4, cooldown: int = 0, min_lr: float = 0,
    ) -> None:  # fmt: skip
        super().__init__(monitor, min_delta, patience, verbose, mode)
        self.factor = check_number("ReduceLROnPlateau", "factor", factor, 0, 1, open_low=True, open_high=True)
        self.cooldown = check_int("ReduceLROnPlateau", "cooldown", cooldown, 0)
        self.min_lr = check_number("ReduceLROnPlateau", "min_lr", min_lr)
        self.cooldown_counter = 0

    def on_train_begin(self, run_context: RunContext) -> None:
        super().on_train_begin(run_context)
        self.cooldown_counter = 0

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        rate = _fixed_rate(self, run_context)
        if (value := self._current(run_context)) is None:
            return
        self.cooldown_counter = max(self.cooldown_counter - 1, 0)
        if self.is_improvement(value, self.best):
            self.best, self.wait = value, 0
        elif not self.cooldown_counter:
            self.wait += 1
            if self.wait >= self.patience:
                self.cooldown_counter, self.wait = self.cooldown, 0
                self._lower(rate, run_context.original_args().cur_epoch_num)

    def _lower(self, rate: Parameter, epoch: int) -> None:
        if float(rate) > self.min_lr:
            write(rate, max(float(rate) * self.factor, self.min_lr))
            if self.verbose:
                print(f"Epoch {epoch:05d}: ReduceLROnPlateau reducing learning rate to {rate.asnumpy()}.")
