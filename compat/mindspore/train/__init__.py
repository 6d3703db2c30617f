"""Training: `Model`, callbacks, metrics, checkpoints and mixed precision."""

from mindspore.train import (
    amp,
    callback,
    conversion,
    dataset_helper,
    exporting,
    loss_scale_manager,
    metrics,
    pytorch_weights,
    serialization,
    summary,
    train_thor,
)
from mindspore.train.amp import build_train_network
from mindspore.train.callback import *
from mindspore.train.callback.checkpoints import make_directory as _make_directory
from mindspore.train.conversion import *
from mindspore.train.dataset_helper import *
from mindspore.train.exporting import *
from mindspore.train.loss_scale_manager import *
from mindspore.train.metrics import *
from mindspore.train.model import Model
from mindspore.train.pytorch_weights import *
from mindspore.train.serialization import *
from mindspore.train.summary import *
from mindspore.train.train_thor import *

__all__ = ["Model", "build_train_network"]
__all__ += callback.__all__
__all__ += conversion.__all__
__all__ += dataset_helper.__all__
__all__ += exporting.__all__
__all__ += loss_scale_manager.__all__
__all__ += metrics.__all__
__all__ += pytorch_weights.__all__
__all__ += serialization.__all__
__all__ += summary.__all__
__all__ += train_thor.__all__
