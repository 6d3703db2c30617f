"""Private corners of MindSpore that real projects import. `_routes` says under which paths."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mindspore._engine import local, synchronize
from mindspore.common.api import compile_hint as cell_attr_register  # noqa: F401
from mindspore.common.tensor import Tensor  # noqa: F401
from mindspore.ops.primitive import bprop_getters as _getters


class _PynativeExecutor:
    sync = staticmethod(synchronize)

    def grad_flag(self) -> bool:
        """Whether a gradient is being recorded."""
        return bool(local.state.tapes)

    enable_grad = requires_grad = grad_flag


class _BpropGetters:
    def register(self, primitive: type) -> Callable[[Any], Any]:
        """A decorator for `get_bprop(self)`, which returns the `bprop` of a user-defined operator class."""
        if "__call__" in vars(primitive) and primitive.__module__.startswith("mindspore."):
            raise TypeError(f"The gradient of the built-in '{primitive.__name__}' cannot be replaced; use Cell.bprop.")
        return lambda getter: _getters.setdefault(primitive, getter)


_pynative_executor, bprop_getters = _PynativeExecutor(), _BpropGetters()
