"""Tensor's conversions to other dtypes and devices."""

from __future__ import annotations

import builtins
from typing import Any

from mindspore import _dtype as mstype
from mindspore._engine import alias, current
from mindspore._ops.base import Tensor, cast


def _names_a_device(text: str) -> bool:
    return text.partition(":")[0].lower() in ("cpu", "gpu", "ascend", "tpu", "cuda", "npu")


class ConversionMethods:
    __slots__ = ()

    def astype(self: Any, dtype: Any, copy: builtins.bool = True) -> Tensor:
        """Convert to `dtype`."""
        converted = cast(self, dtype)
        return alias(self) if converted is self and copy else converted

    def to(
        self: Any, *args: Any, dtype: Any = None, device: Any = None, non_blocking: Any = False, copy: Any = False
    ) -> Any:
        """Convert to a dtype, or to that of another tensor. Every tensor lives on the one device in use."""
        for arg in args:
            if not isinstance(arg, builtins.bool) and not (isinstance(arg, str) and _names_a_device(arg)):
                dtype = arg.dtype if isinstance(arg, Tensor) else arg
        return self.astype(dtype or self.dtype, copy=copy)

    def move_to(self: Any, to: str, blocking: builtins.bool = True) -> Tensor:
        if not _names_a_device(to):
            raise ValueError(f"For 'move_to', 'to' must be 'CPU', 'GPU' or 'Ascend', but got {to!r}.")
        return alias(self)

    def type(self: Any, dtype: Any = None) -> Any:
        """Convert to `dtype`; without one, the name of the tensor's own."""
        return str(self.dtype) if dtype is None else cast(self, dtype)

    def set_dtype(self: Any, dtype: Any) -> mstype.Type:
        """Convert in place."""
        self._value, self._source = current(cast(self, dtype)), None
        return self.dtype

    def float(self: Any) -> Tensor:
        return cast(self, mstype.float32)

    def double(self: Any) -> Tensor:
        return cast(self, mstype.float64)

    def half(self: Any) -> Tensor:
        return cast(self, mstype.float16)

    def bfloat16(self: Any) -> Tensor:
        return cast(self, mstype.bfloat16)

    def int(self: Any) -> Tensor:
        return cast(self, mstype.int32)

    def long(self: Any) -> Tensor:
        return cast(self, mstype.int64)

    def short(self: Any) -> Tensor:
        return cast(self, mstype.int16)

    def byte(self: Any) -> Tensor:
        return cast(self, mstype.uint8)

    def bool(self: Any) -> Tensor:
        return cast(self, mstype.bool_)

    def to_(self: Any, device: str | None = None, non_blocking: builtins.bool = False) -> Tensor:
        """See `move_to`."""
        return self.assign_value(self.move_to(device or self.device))
