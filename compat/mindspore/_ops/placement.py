"""The `device` argument. All values live on the one device in use; a tensor on "meta" has only a shape and a dtype."""

from __future__ import annotations

from typing import Any

from mindspore._engine.values import Unavailable, Value, wrap
from mindspore._ops.base import Tensor

_META = Unavailable("This tensor is on the 'meta' device, so it has a shape and a dtype, but no value.")
_DEVICES = ("cpu", "gpu", "ascend", "tpu", "cuda", "npu", "meta")


def names_a_device(text: Any) -> bool:
    return isinstance(text, str) and text.partition(":")[0].lower() in _DEVICES


def is_meta(x: Tensor) -> bool:
    """Whether the tensor is on the "meta" device."""
    return x._value.trace is _META


def placed(x: Tensor, device: str | None) -> Tensor:
    """`x` on `device`, which for any real device is `x` itself."""
    if device is None:
        return x
    if not names_a_device(device):
        raise ValueError(f"A device must be 'CPU', 'GPU', 'Ascend' or 'meta', but got {device!r}.")
    return wrap(Value(x._value.type, None, _META)) if device.lower() == "meta" else x


def placed_like(x: Tensor, model: Tensor, device: str | None) -> Tensor:
    """`x` on `device`, by default that of `model`."""
    return placed(x, "meta" if device is None and is_meta(model) else device)
