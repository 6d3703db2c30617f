"""Dumping from `Model.train`."""

from __future__ import annotations

from typing import Any

from mindspore.train import Callback
from msprobe.mindspore._debugger import PrecisionDebugger


class MsprobeStep(Callback):
    """Start `debugger` before each step, and stop and step it afterwards."""

    def __init__(self, debugger: PrecisionDebugger) -> None:
        super().__init__()
        self.debugger = debugger

    def on_train_step_begin(self, run_context: Any) -> None:
        # Cells are recorded only when there is a model, and here none could have been passed.
        self.debugger.start(self.debugger.model or run_context.original_args().network)

    def on_train_step_end(self, run_context: Any) -> None:
        self.debugger.stop()
        self.debugger.step()


class MsprobeInitStep(Callback):
    """Number the dumped steps from where a resumed training starts."""

    def on_train_begin(self, run_context: Any) -> None:
        PrecisionDebugger.set_init_step(run_context.original_args().cur_step_num)
