"""Tensor's conversions to other dtypes and devices."""

from __future__ import annotations

import builtins
from typing import Any

from mindspore import _dtype as mstype
from mindspore._engine import alias, current
from mindspore._ops import views
from mindspore._ops.base import Tensor, cast
from mindspore._ops.placement import names_a_device, placed


class ConversionMethods:
    __slots__ = ()

    def astype(self: Any, dtype: Any, copy: builtins.bool = True) -> Tensor:
        """Convert to `dtype`. As in MindSpore, a tensor that has it already is not copied, whatever `copy` says."""
        converted = cast(self, dtype)
        return views.whole(self) if converted is self and copy else converted

    def to(
        self: Any, *args: Any, dtype: Any = None, device: Any = None, non_blocking: Any = False, copy: Any = False
    ) -> Any:
        """Convert to a dtype, or to that of another tensor, and move to a device."""
        for arg in args:
            if names_a_device(arg):
                device = arg
            elif not isinstance(arg, builtins.bool):
                dtype = arg.dtype if isinstance(arg, Tensor) else arg
        converted = cast(self, dtype or self.dtype)
        return placed(alias(converted) if copy else converted, device)

    def move_to(self: Any, to: str, blocking: builtins.bool = True) -> Tensor:
        """A copy on the device `to`."""
        return placed(alias(self), to)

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
