"""Callbacks that let an interrupted run carry on."""

import json
import os
import signal
from pathlib import Path
from typing import Any

from mindspore import context
from mindspore._checks import check_bool, check_int
from mindspore.nn.wrap.replicas import mean_over_replicas
from mindspore.train.callback.base import Callback, RunContext
from mindspore.train.callback.checkpoints import make_directory
from mindspore.train.exporting import export
from mindspore.train.serialization import load_checkpoint, save_checkpoint


class BackupAndRestore(Callback):
    """Saves `backup.ckpt` every `save_freq` epochs, and starts from it if an earlier run left it behind."""

    def __init__(self, backup_dir: str, save_freq: str | int = "epoch", delete_checkpoint: bool = True) -> None:
        self.backup_file = os.path.join(make_directory(backup_dir), "backup.ckpt")
        self.save_freq = 1 if save_freq == "epoch" else check_int("BackupAndRestore", "save_freq", save_freq, 1)
        self.delete_checkpoint = check_bool("BackupAndRestore", "delete_checkpoint", delete_checkpoint)

    def on_train_begin(self, run_context: RunContext) -> None:
        if os.path.exists(self.backup_file):
            load_checkpoint(self.backup_file, run_context.original_args().train_network)

    def on_train_epoch_end(self, run_context: RunContext) -> None:
        state = run_context.original_args()
        if state.cur_epoch_num % self.save_freq == 0:
            save_checkpoint(state.train_network, self.backup_file)

    def on_train_end(self, run_context: RunContext) -> None:
        if self.delete_checkpoint:
            Path(self.backup_file).unlink(missing_ok=True)


class OnRequestExit(Callback):
    """On the signal `sig`, or `{"GracefulExit": 1}` in `config_file`, ends the run after its step and saves it.

    The files are `{directory}/rank_{device_id}/{file_name}_train` and `_eval`, and a later run starts from them.
    `save_mindir` exports the network alone, without its loss and optimizer.
    """

    def __init__(
        self, save_ckpt: bool = True, save_mindir: bool = True, file_name: str = "Net", directory: str | None = "./",
        config_file: str | None = None, sig: int = signal.SIGTERM,
    ) -> None:  # fmt: skip
        self.save_ckpt = check_bool("OnRequestExit", "save_ckpt", save_ckpt)
        self.save_mindir = check_bool("OnRequestExit", "save_mindir", save_mindir)
        if signal.Signals(sig).name == "SIGKILL":
            raise ValueError("For 'OnRequestExit', 'sig' cannot be SIGKILL, which no process can catch.")
        self.sig, self.exit, self._config_file = sig, False, config_file
        self._folder = os.path.join(directory or ".", f"rank_{context.get_context('device_id')}")
        self.train_name, self.eval_name = (
            os.path.join(self._folder, f"{file_name}_{end}") for end in ("train", "eval")
        )
        self._earlier_handlers: list[Any] = []

    def __enter__(self) -> Callback:
        self._earlier_handlers.append(signal.signal(self.sig, lambda *_: setattr(self, "exit", True)))
        return self

    def __exit__(self, *err: Any) -> None:
        signal.signal(self.sig, self._earlier_handlers.pop())

    def _restore(self, network: Any, *stems: str) -> None:
        found = [path for stem in stems if os.path.isfile(path := f"{stem}.ckpt")]
        if self.save_ckpt and found:
            load_checkpoint(found[0], network)

    def _requested_in_file(self) -> bool:
        try:
            return (
                self._config_file is not None and json.loads(Path(self._config_file).read_text())["GracefulExit"] == 1
            )
        except (FileNotFoundError, ValueError, KeyError):  # not there yet, or half written
            return False

    def _poll(self, run_context: RunContext) -> None:
        requested = self.exit or self._requested_in_file()
        # The request reaches replicas at different steps, and one that left early would hang the others.
        if mean_over_replicas(float(requested)) if run_context.original_args().get("mode") == "train" else requested:
            self.exit = True
            run_context.request_stop()

    def _save(self, state: Any, network: Any, batch: Any, stem: str, extras: dict[str, int]) -> None:
        if self.exit and (self.save_ckpt or self.save_mindir):
            make_directory(self._folder)
            if self.save_ckpt:
                save_checkpoint(network, f"{stem}.ckpt", append_dict=extras)
            if self.save_mindir:
                inputs = batch if state.loss_fn is None else batch[:1]
                export(state.network, *inputs, file_name=stem, file_format="MINDIR")

    def on_train_begin(self, run_context: RunContext) -> None:
        self._restore(run_context.original_args().train_network, self.train_name)

    def on_eval_begin(self, run_context: RunContext) -> None:
        if "train_network" not in (state := run_context.original_args()):  # `fit` must keep its weights
            self._restore(state.eval_network, self.eval_name, self.train_name)

    on_train_step_end = on_train_epoch_end = on_eval_step_end = _poll

    def on_train_end(self, run_context: RunContext) -> None:
        state = run_context.original_args()
        progress = {"epoch_num": state.cur_epoch_num, "step_num": state.cur_step_num, "batch_num": state.batch_num}
        self._save(state, state.train_network, state.train_dataset_element, self.train_name, progress)

    def on_eval_end(self, run_context: RunContext) -> None:
        state = run_context.original_args()
        self._save(state, state.eval_network, state.eval_dataset_element, self.eval_name, {})
