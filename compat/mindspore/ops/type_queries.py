"""Asking for the types of values, as compiled MindSpore code must."""

from __future__ import annotations

from typing import Any

from mindspore import _dtype as mstype
from mindspore._ops.base import cast
from mindspore._ops.nests import map_tensors
from mindspore.ops.primitive import Primitive

__all__ = ["IsInstance", "IsSubClass", "hastype", "isinstance_", "issubclass_", "mixed_precision_cast", "typeof"]

typeof, issubclass_ = mstype.get_py_obj_dtype, mstype.issubclass_


def hastype(value: Any, dtype: mstype.Type) -> bool:
    """Whether `value` has the MindSpore type `dtype`."""
    return issubclass_(typeof(value), dtype)


isinstance_ = hastype


def mixed_precision_cast(dst_type: mstype.Type, value: Any) -> Any:
    """Cast the floating-point tensors in `value`."""
    return map_tensors(lambda x: cast(x, dst_type) if x.dtype.is_floating_point else x, value)


class IsInstance(Primitive):
    """See `hastype`."""

    __call__ = staticmethod(hastype)


class IsSubClass(Primitive):
    """See `mindspore.dtype.issubclass_`."""

    __call__ = staticmethod(issubclass_)
