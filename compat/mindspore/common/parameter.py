"""Parameters: named tensors that an optimizer updates and a checkpoint stores."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._api import is_1x
from mindspore._checks import check_bool, check_choice, check_type
from mindspore._engine import alias, current, has_views
from mindspore._engine.tape import new_node
from mindspore._ops import sharing
from mindspore._ops.base import as_tensor, stop_gradient, write
from mindspore.common.initializer import Deferred, Initializer, initializer
from mindspore.common.tensor import Tensor

_UNNAMED = "Parameter#"
_next_number = itertools.count(1).__next__


class Parameter(Tensor):
    """A tensor that belongs to a Cell. Assigning to it changes its value and keeps its identity."""

    _keeps_node = True
    inited_param = init_mode = cache_shape = key = None
    cache_enable = sliced = requires_aggr = parallel_optimizer_comm_recompute = is_param_ps = False
    comm_fusion = 0
    has_sparse_gradient = False  # in MindSpore; here it is dense, and the optimizers that care look for its zero rows

    def __init__(
        self,
        default_input: Any,
        name: str | None = None,
        requires_grad: bool = True,
        layerwise_parallel: bool = False,
        parallel_optimizer: bool = True,
        storage_format: str = "",
        device: str | None = None,
    ) -> None:
        check_type(
            "Parameter", "default_input", default_input, (Tensor, np.ndarray, np.generic, int, float, bool, list)
        )
        check_choice("Parameter", "device", device, (None, "CPU", "Remote"))
        data = as_tensor(default_input, mstype.int32 if type(default_input) is int else None)
        self._node, self._source = new_node(), None
        if isinstance(data._source, Deferred):
            self._value, self._source = data._value, data._source
        else:
            self._value = current(data)
        if data.init is not None:
            self.init = data.init
        self.name = f"{_UNNAMED}{_next_number()}" if name is None else check_type("Parameter", "name", name, str)
        self.requires_grad = check_bool("Parameter", "requires_grad", requires_grad)
        self.layerwise_parallel = check_bool("Parameter", "layerwise_parallel", layerwise_parallel)
        self.parallel_optimizer = check_bool("Parameter", "parallel_optimizer", parallel_optimizer)

    @property
    def is_unnamed(self) -> bool:
        """Whether it still has the placeholder name, which its Cell replaces."""
        return self.name.startswith(_UNNAMED)

    @property
    def data(self) -> Any:
        """See `Tensor.data`; in 1.x, the parameter itself."""
        if not has_views():
            return self
        data = sharing.without_gradient(self)
        data.name, data.set_data = self.name, self.set_data  # in early 2.x, too, it was the parameter
        return data

    @data.setter
    def data(self, value: Any) -> None:
        if isinstance(value, Tensor):
            sharing.adopt(self, value)
        else:
            self.set_data(value)

    def set_data(self, data: Any, slice_shape: bool = False) -> Parameter:
        """Replace the value. A float keeps the parameter's precision; the shape may change only with `slice_shape`."""
        if isinstance(data, Initializer):
            data = initializer(data, self.shape, self.dtype)
        check_type("set_data", "data", data, (Tensor, np.ndarray, np.generic, int, float))
        sharing.unshare(self)
        if isinstance(data, int) or (isinstance(data, float) and not self.dtype.is_integer):
            return write(self, data)
        data = stop_gradient(as_tensor(data))
        if data.dtype.is_floating_point and self.dtype.is_integer:
            raise TypeError(f"For 'set_data', {self.name} is {self.dtype}, and cannot hold {data.dtype} data.")
        if data.shape == self.shape or (data.size == self.size == 1 and not slice_shape):
            return write(self, data if data.shape == self.shape else data.reshape(self.shape))
        if not slice_shape:
            raise ValueError(f"For 'set_data', {self.name} has shape {self.shape}, but the data has {data.shape}.")
        self.assign_value(as_tensor(data, self.dtype))
        return self

    @property
    def default_input(self) -> Parameter:
        """1.x's name for `data`; assigning to it is `set_data`."""
        return self

    @default_input.setter
    def default_input(self, value: Any) -> None:
        self.set_data(value)

    def value(self) -> Tensor:
        """The current value, as a plain Tensor."""
        return alias(self)

    def copy(self) -> Parameter:
        return self.clone()

    def clone(self, *args: Any, init: Any = "same", prefix: str | None = None) -> Parameter:  # type: ignore[override]
        """A new parameter with the same attributes; `init` is "same" or an initializer. 1.x takes a prefix first."""
        if len(args) == 2 or (args and (is_1x() or init != "same")):
            prefix, *rest = args
            args = tuple(rest)
        init = args[0] if args else init
        twin = copy.copy(self)
        if not isinstance(init, str) or init != "same":
            data = initializer(init, self.shape, self.dtype)
            if isinstance(data._source, Deferred):
                twin._value, twin._source = data._value, data._source
            else:
                twin.set_data(data)
        if prefix:
            twin.name = f"{prefix}.{self.name}"
        return twin

    def init_data(self, layout: Any = None, set_sliced: bool = False) -> Parameter:  # type: ignore[override]
        """Run the initializer, if `no_init_parameters` put it off."""
        current(self)
        return self

    def requires_grad_(self, requires_grad: bool = True) -> Parameter:
        self.requires_grad = check_bool("Parameter", "requires_grad", requires_grad)
        return self

    def __repr__(self) -> str:
        if is_1x():
            return f"Parameter (name={self.name}, value={alias(self)!r})"
        return (
            f"Parameter (name={self.name}, shape={self.shape}, dtype={self.dtype}, requires_grad={self.requires_grad})"
        )

    __str__ = __repr__


class ParameterTuple(tuple):  # type: ignore[type-arg]
    """A tuple of Parameters with distinct names."""

    def __new__(cls, iterable: Iterable[Parameter]) -> ParameterTuple:
        parameters = tuple(iterable)
        by_name: dict[str, Parameter] = {}
        for parameter in parameters:
            check_type("ParameterTuple", "each item", parameter, Parameter)
            if by_name.setdefault(parameter.name, parameter) is not parameter:
                raise ValueError(
                    f"For 'ParameterTuple', two Parameters are named {parameter.name!r}; names must differ."
                )
        return super().__new__(cls, parameters)

    def clone(self, prefix: str, init: Any = "same") -> ParameterTuple:
        """Clones of the parameters, named `prefix.name`."""
        return ParameterTuple(parameter.clone(prefix=prefix, init=init) for parameter in self)
