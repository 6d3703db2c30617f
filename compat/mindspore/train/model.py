"""The high-level training and evaluation loops."""

import contextlib
import copy
from collections.abc import Iterable
from typing import Any

from mindspore import context
from mindspore._api import is_1x
from mindspore._checks import check_bool, check_choice, check_int, check_type
from mindspore.context import ParallelMode
from mindspore.nn.cell import Cell
from mindspore.nn.metrics import Loss, Metric, get_metrics
from mindspore.nn.wrap import WithEvalCell, WithLossCell
from mindspore.train.amp import build_train_network
from mindspore.train.callback.base import (
    OLD_METHODS,
    Callback,
    InternalCallbackParam,
    RunContext,
    callback_list,
    entered,
    notify,
)  # fmt: skip
from mindspore.train.callback.checkpoints import ModelCheckpoint
from mindspore.train.callback.monitors import History, LambdaCallback, LossMonitor
from mindspore.train.callback.steering import LearningRateScheduler
from mindspore.train.dataset_helper import DatasetHelper
from mindspore.train.loss_scale_manager import LossScaleManager, report_overflow

__all__ = ["Model", "ParallelMode"]

Callbacks = Callback | Iterable[Callback] | None
_TRAINING_ONLY = (ModelCheckpoint, LossMonitor, History, LearningRateScheduler)


def _sink_mode(given: bool | None) -> bool:
    return is_1x() if given is None else check_bool("Model", "dataset_sink_mode", given)


def _for_validation(callback: Callback) -> Callback:
    """What hears an evaluation within `fit`: of a training callback, only the hooks that a subclass has added."""
    if not isinstance(callback, _TRAINING_ONLY):
        return callback
    hooks = [f"on_eval_{name}" for name in OLD_METHODS]
    own = [hook for hook in hooks if getattr(type(callback), hook) is not getattr(Callback, hook)]
    return LambdaCallback(**{hook: getattr(callback, hook) for hook in own})


class Model:
    """Trains, evaluates and runs a network.

    Without `loss_fn` the network computes its own loss, and without `optimizer` it trains itself too. The keywords
    `loss_scale_manager` and `keep_batchnorm_fp32` go to `amp.build_train_network`.
    """

    def __init__(
        self, network: Cell, loss_fn: Any = None, optimizer: Cell | None = None,
        metrics: dict[str, Metric] | set[str] | None = None, eval_network: Cell | None = None,
        eval_indexes: list[int] | None = None, amp_level: str = "O0", boost_level: str = "O0", **kwargs: Any,
    ) -> None:  # fmt: skip
        for name in kwargs:
            check_choice(
                "Model",
                "keyword",
                name,
                ("loss_scale_manager", "keep_batchnorm_fp32", "boost_config_dict", "acc_level"),
            )
        kwargs.pop("boost_config_dict", None)  # it applies only to the boost levels, which are refused
        boost_level = kwargs.pop("acc_level", boost_level)
        self._network = self._predict_network = check_type("Model", "network", network, Cell)
        self._loss_fn, self._optimizer, self._amp_level = loss_fn, optimizer, amp_level
        self._loss_scale_manager: LossScaleManager | None = kwargs.get("loss_scale_manager")
        if optimizer is not None:
            self._train_network = build_train_network(network, optimizer, loss_fn, amp_level, boost_level, **kwargs)
        elif amp_level != "O0" or self._loss_scale_manager is not None:
            raise ValueError("For 'Model', 'amp_level' and 'loss_scale_manager' need an optimizer.")
        else:
            self._train_network = network if loss_fn is None else WithLossCell(network, loss_fn)

        self._metric_fns = get_metrics(metrics) or {}
        self._eval_network: Any = eval_network
        self._eval_indexes = eval_indexes
        if eval_indexes is not None and not (isinstance(eval_indexes, list) and len(eval_indexes) == 3):
            raise ValueError(f"For 'Model', 'eval_indexes' must list three positions, but got {eval_indexes!r}.")
        if self._metric_fns and eval_network is None:
            if loss_fn is None:
                raise ValueError("For 'Model', 'metrics' need a 'loss_fn' or an 'eval_network'.")
            self._eval_network = WithEvalCell(network, loss_fn, amp_level in ("O2", "O3", "auto"))
            self._eval_indexes = [0, 1, 2]
        self._running: Cell | None = None

    @property
    def train_network(self) -> Cell:
        return self._train_network

    @property
    def eval_network(self) -> Cell:
        return self._eval_network

    @property
    def predict_network(self) -> Cell:
        return self._predict_network

    def train(
        self, epoch: int, train_dataset: Any, callbacks: Callbacks = None, dataset_sink_mode: bool | None = None,
        sink_size: int = -1, initial_epoch: int = 0,
    ) -> None:  # fmt: skip
        """Run epochs `initial_epoch + 1` to `epoch`. Sinking is off by default, and on in version 1."""
        self._train(
            epoch, train_dataset, callback_list(callbacks), _sink_mode(dataset_sink_mode), sink_size, initial_epoch
        )

    def fit(
        self, epoch: int, train_dataset: Any, valid_dataset: Any = None, valid_frequency: int | list[int] = 1,
        callbacks: Callbacks = None, dataset_sink_mode: bool | None = None, valid_dataset_sink_mode: bool | None = None,
        sink_size: int = -1, initial_epoch: int = 0,
    ) -> None:  # fmt: skip
        """`train`, evaluating every `valid_frequency` epochs, or after those that it lists."""
        listed, validation = callback_list(callbacks), None
        for callback in listed:
            old = sorted(vars(type(callback)).keys() & OLD_METHODS)
            if old and not type(callback).__module__.startswith("mindspore."):
                raise ValueError(f"For 'fit', {type(callback).__name__} must use the on_train_* and on_eval_* methods, "
                                 f"since both phases would call {old}.")  # fmt: skip
        if isinstance(check_type("fit", "valid_frequency", valid_frequency, (int, list)), int):
            period = check_int("fit", "valid_frequency", valid_frequency, 1)
            valid_frequency = list(range(period, check_int("fit", "epoch", epoch, 1) + 1, period))
        if valid_dataset is not None:
            self._require_metrics()
            validation = valid_dataset, valid_frequency, _sink_mode(valid_dataset_sink_mode)
        self._train(epoch, train_dataset, listed, _sink_mode(dataset_sink_mode), sink_size, initial_epoch, validation)

    def eval(
        self, valid_dataset: Any, callbacks: Callbacks = None, dataset_sink_mode: bool | None = None
    ) -> dict[str, Any]:
        """The metrics over a dataset, by name."""
        self._require_metrics()
        state = InternalCallbackParam(
            network=self._network, loss_fn=self._loss_fn, list_callback=callback_list(callbacks)
        )
        with entered(state.list_callback) as active:
            return self._evaluate(valid_dataset, active, state, _sink_mode(dataset_sink_mode))

    def predict(self, *predict_data: Any, backend: str | None = None, config: Any = None) -> Any:
        """The network's output in inference mode. MindSpore Lite as `backend` gives the same, so it is not used."""
        check_choice("predict", "backend", backend, (None, "lite"))
        self._enter_mode(self._predict_network, False)
        return self._predict_network(*predict_data)

    def build(
        self, train_dataset: Any = None, valid_dataset: Any = None, sink_size: int = -1, epoch: int = 1,
        sink_mode: bool = True,
    ) -> None:  # fmt: skip
        """Check the arguments of a later run. Compiling waits for the first step, whose program is known only then."""
        check_int("build", "epoch", epoch, 1)
        if train_dataset is None and valid_dataset is None:
            raise ValueError("For 'build', give 'train_dataset' or 'valid_dataset'.")
        if valid_dataset is not None:
            self._require_metrics()

    def _require_metrics(self) -> None:
        if not self._metric_fns:
            raise ValueError("Evaluation needs a Model that was given 'metrics'.")

    def _enter_mode(self, network: Cell, training: bool) -> None:
        network.set_train(training)
        self._running = network

    def _train(
        self, epochs: int, dataset: Any, callbacks: list[Callback], sinking: bool, sink_size: int, initial_epoch: int,
        validation: Any = None,
    ) -> None:  # fmt: skip
        check_int("Model", "initial_epoch", initial_epoch, 0, check_int("Model", "epoch", epochs, 1) - 1)
        if check_int("Model", "sink_size", sink_size, -1) == 0:
            raise ValueError("For 'Model', 'sink_size' must be positive or -1, but got 0.")
        if not (size := dataset.get_dataset_size()):
            raise ValueError("For 'Model', the training dataset is empty.")
        # For the CPU target MindSpore runs whole epochs and calls back at every step, whatever was asked.
        sunk = sinking and context.get_context("device_target") != "CPU"
        state = InternalCallbackParam(
            mode="train", network=self._network, train_network=self._train_network, loss_fn=self._loss_fn,
            optimizer=self._optimizer, train_dataset=dataset, train_dataset_element=None, list_callback=callbacks,
            epoch_num=epochs - initial_epoch, batch_num=sink_size if sinking and sink_size > 0 else size,
            cur_step_num=0, dataset_sink_mode=sunk, sink_size=sink_size,
            parallel_mode=context.get_auto_parallel_context("parallel_mode"),
            device_number=context.get_auto_parallel_context("device_num"),
            loss_scale_mananger=self._loss_scale_manager,  # MindSpore's spelling
        )  # fmt: skip
        run, batches = RunContext(state), DatasetHelper(dataset, sinking, sink_size if sunk else -1)
        with entered(callbacks) as active, contextlib.closing(batches):
            batches.skip_to(initial_epoch * batches.sink_size())
            self._enter_mode(self._train_network, True)
            notify(active, "on_train_begin", run)
            for state["cur_epoch_num"] in range(initial_epoch + 1, epochs + 1):
                notify(active, "on_train_epoch_begin", run)
                self._train_epoch(batches, active, run)
                if validation is not None and state.cur_epoch_num in validation[1]:
                    self._validate(validation[0], active, state, validation[2])
                notify(active, "on_train_epoch_end", run)
                state.pop("metrics", None)
                state.pop("eval_results", None)
                if run.get_stop_requested():
                    break
            notify(active, "on_train_end", run)

    def _train_epoch(self, batches: DatasetHelper, callbacks: list[Callback], run: RunContext) -> None:
        state, network, manager = run.original_args(), self._train_network, self._loss_scale_manager
        graph_mode = context.get_context("mode") == context.GRAPH_MODE
        # In graph mode a sunk epoch is one step to the callbacks.
        stride = state.batch_num if state.dataset_sink_mode and graph_mode else 1
        feeds_manager = manager is not None and manager.get_drop_overflow_update()
        for index, batch in enumerate(batches):
            if self._loss_fn is not None and len(batch) != 2:
                raise ValueError(
                    f"With a 'loss_fn', the dataset must give data and label, but it gives {len(batch)} columns."
                )
            state["train_dataset_element"] = batch
            if index % stride == 0:
                state["cur_step_num"] += stride
                notify(callbacks, "on_train_step_begin", run)
            # A compiled graph goes on training whatever mode a callback leaves the network in.
            if self._running is not network or (graph_mode and not self._network.training):
                self._enter_mode(network, True)
            state["net_outputs"] = outputs = network(*batch)
            batches.prefetch()
            if feeds_manager:
                report_overflow(manager, outputs[1])
            if (index + 1) % stride == 0:
                notify(callbacks, "on_train_step_end", run)
                if run.get_stop_requested():
                    return

    def _validate(self, dataset: Any, callbacks: list[Callback], state: InternalCallbackParam, sinking: bool) -> None:
        """Evaluate within `fit`, leaving `metrics` and `eval_results` in the training state."""
        kept = {key: state[key] for key in ("mode", "cur_step_num", "batch_num", "dataset_sink_mode", "net_outputs")}
        listening = [_for_validation(callback) for callback in callbacks]
        try:
            self._evaluate(dataset, listening, state, sinking, None if self._eval_indexes is None else Loss())
        finally:
            state.update(kept)  # `exception_save` reads it

    def _evaluate(
        self,
        dataset: Any,
        callbacks: list[Callback],
        state: InternalCallbackParam,
        sinking: bool,
        loss: Loss | None = None,
    ) -> dict[str, Any]:
        network, run = self._eval_network, RunContext(state)
        state.update(
            mode="eval", eval_network=network, valid_dataset=dataset, batch_num=dataset.get_dataset_size(),
            cur_step_num=0, dataset_sink_mode=sinking and context.get_context("device_target") != "CPU",
        )  # fmt: skip
        metrics = [*self._metric_fns.values(), *([] if loss is None else [loss])]
        for metric in metrics:
            metric.clear()
        notify(callbacks, "on_eval_begin", run)
        self._enter_mode(network, False)
        notify(callbacks, "on_eval_epoch_begin", run)
        with contextlib.closing(DatasetHelper(dataset, sinking)) as batches:
            for batch in batches:
                state.update(cur_step_num=state.cur_step_num + 1, eval_dataset_element=batch)
                notify(callbacks, "on_eval_step_begin", run)
                state["net_outputs"] = outputs = network(*batch)
                batches.prefetch()
                notify(callbacks, "on_eval_step_end", run)
                self._update_metrics(metrics, outputs)
                if run.get_stop_requested():
                    break
        notify(callbacks, "on_eval_epoch_end", run)
        state.metrics = results = {name: metric.eval() for name, metric in self._metric_fns.items()}
        state.eval_results = copy.deepcopy(results) | ({} if loss is None else {"eval_loss": loss.eval()})
        notify(callbacks, "on_eval_end", run)
        return results

    def _update_metrics(self, metrics: list[Metric], outputs: Any) -> None:
        outputs = outputs if isinstance(outputs, (tuple, list)) else (outputs,)
        if self._eval_indexes is None:
            for metric in metrics:
                metric.update(*outputs)
            return
        if len(outputs) < 3:
            raise ValueError(
                f"With 'eval_indexes', 'eval_network' must give 3 outputs or more, but gave {len(outputs)}."
            )
        loss, predicted, label = (outputs[index] for index in self._eval_indexes)
        for metric in metrics:
            metric.update(*([loss] if isinstance(metric, Loss) else [predicted, label]))
