"""Converting networks and models for THOR."""

from typing import Any

from mindspore.nn.cell import Cell
from mindspore.nn.optim.second_order import ThorGpu
from mindspore.nn.optim.thor_layers import ConvertNetUtils
from mindspore.nn.wrap import TrainOneStepCell
from mindspore.train.model import Model

__all__ = ["ConvertNetUtils", "ConvertModelUtils"]


class ModelThor(Model):
    """A `Model`: the optimizer keeps its own refresh schedule, so the loops need no change."""


class ConvertModelUtils:
    """Converts models for THOR."""

    @staticmethod
    def convert_to_thor_model(
        model: Model, network: Cell, loss_fn: Any = None, optimizer: Cell | None = None, metrics: Any = None,
        amp_level: str = "O0", loss_scale_manager: Any = None, keep_batchnorm_fp32: bool = False,
    ) -> Model:  # fmt: skip
        """With a THOR optimizer, a new model of the other arguments; with any other, `model` itself."""
        if not isinstance(optimizer, ThorGpu):
            return model
        if isinstance(network, TrainOneStepCell):
            return ModelThor(network)
        return ModelThor(network, loss_fn, optimizer, metrics, amp_level=amp_level,
                         loss_scale_manager=loss_scale_manager, keep_batchnorm_fp32=keep_batchnorm_fp32)  # fmt: skip
