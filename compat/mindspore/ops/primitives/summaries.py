"""Operators that hand a tensor to the open `SummaryRecord`s, which write it at their next `record`."""

import weakref
from typing import Any

from mindspore._checks import check_tensor, check_type
from mindspore._ops.base import Tensor
from mindspore.ops.primitive import Primitive

__all__ = ["ScalarSummary", "ImageSummary", "HistogramSummary", "TensorSummary"]

training_records: weakref.WeakSet[Any] = weakref.WeakSet()


class _Summary(Primitive):
    _plugin: str

    def __call__(self, name: str, value: Tensor) -> None:
        check_type(self.name, "name", name, str)
        check_tensor(self.name, "value", value)
        for record in training_records:
            record.add_value(self._plugin, name, value)


class ScalarSummary(_Summary):
    """Note one number."""

    _plugin = "scalar"


class ImageSummary(_Summary):
    """Note `(N, C, H, W)` images with one or three channels."""

    _plugin = "image"


class HistogramSummary(_Summary):
    """Note the distribution of a tensor's values."""

    _plugin = "histogram"


class TensorSummary(_Summary):
    """Note a whole tensor."""

    _plugin = "tensor"
