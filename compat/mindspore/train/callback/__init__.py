"""Callbacks for `Model.train`, `fit` and `eval`."""

from mindspore.train.callback.base import Callback, CallbackManager, InternalCallbackParam, RunContext, _handle_loss
from mindspore.train.callback.checkpoints import CheckpointConfig, CheckpointManager, ModelCheckpoint
from mindspore.train.callback.monitors import History, LambdaCallback, LossMonitor, TimeMonitor
from mindspore.train.callback.recovery import BackupAndRestore, OnRequestExit
from mindspore.train.callback.steering import EarlyStopping, LearningRateScheduler, ReduceLROnPlateau

_CallbackManager, _InternalCallbackParam = CallbackManager, InternalCallbackParam

__all__ = [
    "Callback", "RunContext", "CheckpointConfig", "ModelCheckpoint", "History", "LambdaCallback", "LossMonitor",
    "TimeMonitor", "BackupAndRestore", "OnRequestExit", "EarlyStopping", "LearningRateScheduler", "ReduceLROnPlateau",
]  # fmt: skip
