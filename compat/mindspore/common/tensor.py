"""Tensor: construction, attributes, conversion and indexing. Its operators are in `tensor_methods`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._engine import (
    LazyTensor,
    alias,
    current,
    device_array,
    from_array,
    has_views,
    local,
    read,
    settings,
    share,
    store,
)
from mindspore._engine.memory import SharedMemory
from mindspore._engine.tape import new_node
from mindspore._engine.values import HostValue, Unavailable, Value, array_type
from mindspore._ops import indexing, placement, sharing, views
from mindspore._ops.base import cast, host_array, write
from mindspore._ops.graph_assignment import assign_item
from mindspore.common import capsules
from mindspore.common.hooks import HookHandle, check_hook
from mindspore.common.printing import describe
from mindspore.common.tensor_methods import TensorMethods

_BY_NUMPY = mstype.BY_NUMPY
_UNSAVED = ("set_data", "_gradient_hooks", "_origin", "init")


class _CallableSize(int):
    """1.x calls `size`, which has since become a property."""

    def __call__(self) -> int:
        return int(self)


class Tensor(TensorMethods, LazyTensor):
    """An n-dimensional array. Operators on it are recorded, and run as one program when a value is needed.

    It is made from data, which is copied; from another Tensor, whose contents it shares; or from `shape`, `dtype` and
    an initializer. With a shape but no initializer it only describes an input, as for `Cell.set_inputs`.
    """

    init: Any = None
    const_arg = False
    has_init = virtual_flag = False
    is_meta = property(placement.is_meta)
    init_finished = is_init = True
    symbolic_shape: Any = None
    _source: Any

    def __init__(
        self,
        input_data: Any = None,
        dtype: Any = None,
        shape: Any = None,
        init: Any = None,
        const_arg: bool = False,
        device: str | None = None,
    ) -> None:
        self._node = self._source = None
        if input_data is None:
            self._describe(shape, dtype, init)
        elif shape is not None or init is not None:
            raise ValueError("For 'Tensor', give either 'input_data', or 'shape' and 'init', but not both.")
        elif not isinstance(input_data, LazyTensor):
            self._value = HostValue(host_array(input_data, dtype))
        elif dtype is None or mstype.as_dtype(dtype) is input_data.dtype:  # type: ignore[attr-defined]
            share(self, input_data)
        else:
            converted = cast(input_data, dtype)
            self._value, self._node = converted._value, converted._node
        if device is not None and (moved := placement.placed(self, device)) is not self:
            self._value, self._node, self._source = moved._value, None, None
        if const_arg:
            self.const_arg = True

    def _describe(self, shape: Any, dtype: Any, init: Any) -> None:
        if dtype is None or (shape is None and init is not None):
            raise TypeError("For 'Tensor', 'input_data' is None, so 'shape' and 'dtype' are needed.")
        sizes = (-2,) if shape is None else (shape,) if isinstance(shape, int) else shape
        sizes = tuple(int(size) if isinstance(size, (int, np.integer)) else -1 for size in sizes)
        kind = array_type(sizes, mstype.as_dtype(dtype).numpy)
        if init is None:
            self._value = Value(kind, None, Unavailable("This tensor has only a shape and a dtype, and no value."))
        else:
            self.init = init
            init.fill_tensor(self, kind)

    @staticmethod
    def from_numpy(array: np.ndarray) -> Tensor:
        """A tensor that shares memory with `array`."""
        if not isinstance(array, np.ndarray):
            raise TypeError(f"For 'from_numpy', 'array' must be a NumPy array, but got {type(array).__name__}.")
        if not array.dtype.isnative or not array.flags.c_contiguous:
            return Tensor(array)
        mstype.from_numpy_dtype(array.dtype)
        tensor = from_array(array)
        tensor._source = SharedMemory(array)
        return tensor

    @staticmethod
    def from_dlpack(ext_tensor: Any) -> Tensor:
        """A tensor over the memory of a DLPack capsule, or of an object that makes one."""
        array = capsules.imported(ext_tensor)
        return Tensor.from_numpy(array) if isinstance(array, np.ndarray) else from_array(array)

    def to_dlpack(self) -> Any:
        """An object that any library's `from_dlpack` takes."""
        return device_array(self)

    def __dlpack__(self, **options: Any) -> Any:
        return device_array(self).__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return device_array(self).__dlpack_device__()  # type: ignore[attr-defined]

    @property
    def shape(self) -> tuple[int, ...]:
        return self._value.type.shape

    @property
    def dtype(self) -> mstype.Type:
        return _BY_NUMPY.get(self._value.type.dtype, mstype.string)

    @property
    def ndim(self) -> int:
        return len(self._value.type.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return _CallableSize(self._value.type.size)

    @property
    def itemsize(self) -> int:
        return self._value.type.dtype.itemsize

    @property
    def nbytes(self) -> int:
        return self._value.type.nbytes

    @property
    def strides(self) -> tuple[int, ...]:
        """In bytes, and as in MindSpore those of a contiguous tensor; `stride` gives a view's own."""
        return tuple(step * self.itemsize for step in np.empty(self.shape, np.uint8).strides)

    @property
    def device(self) -> str:
        if self.is_meta:
            return "meta"
        return "CPU" if settings.target in (None, "CPU") else f"{settings.target}:{settings.device_id}"

    @property
    def data(self) -> Tensor:
        """The same memory, outside the gradient. Assigning to it makes the tensor use the other's memory."""
        return sharing.without_gradient(self)

    @data.setter
    def data(self, value: Tensor) -> None:
        sharing.adopt(self, value if isinstance(value, Tensor) else Tensor(value))

    def stride(self, dim: int | None = None) -> Any:
        """The distance, in elements, between neighbours along `dim` or along each axis."""
        steps = list(views.layout(self).strides)
        return steps if dim is None else steps[dim]

    def storage_offset(self) -> int:
        """How many elements come before the first in the tensor that this is a view of."""
        array = views.layout(self)
        return 0 if array.base is None else array.ctypes.data - array.base.ctypes.data

    is_contiguous = views.is_contiguous

    def contiguous(self) -> Tensor:
        """The tensor itself if it is contiguous, else a copy."""
        return self if views.is_contiguous(self) else alias(self)

    def dim(self) -> int:
        return self.ndim

    ndimension = dim

    def asnumpy(self) -> np.ndarray:
        """A writable snapshot of the contents."""
        return read(self).copy()

    numpy = asnumpy

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(read(self), dtype)

    def get_bytes(self) -> bytes:
        return read(self).tobytes()

    def tolist(self) -> Any:
        return read(self).tolist()

    def item(self, index: Any = None) -> Any:
        """The only element, or the one at `index`, as a Python number."""
        return self._only("item()") if index is None else read(self).item(index)

    def _only(self, purpose: str) -> Any:
        if self._value.type.size != 1:
            raise ValueError(f"For {purpose}, the tensor must have one element, but it has {self._value.type.size}.")
        return read(self).item()

    def __bool__(self) -> bool:
        return bool(self._only("a truth value"))

    def __int__(self) -> int:
        return int(self._only("int()"))

    def __float__(self) -> float:
        return float(self._only("float()"))

    def __complex__(self) -> complex:
        return complex(self._only("complex()"))

    def __index__(self) -> int:
        if self._value.type.differentiable or self._value.type.size != 1:
            raise TypeError(f"Only a single integer can be an index, but got {self.dtype} of shape {self.shape}.")
        return int(self)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("A 0-D tensor has no len().")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        if not self.shape:
            raise TypeError("A 0-D tensor cannot be iterated over.")
        return (self[position] for position in range(self.shape[0]))

    def __contains__(self, value: Any) -> bool:
        return bool((read(self) == np.asarray(value)).any())

    __getitem__ = indexing.getitem

    def __setitem__(self, index: Any, value: Any) -> None:
        if has_views():
            indexing.setitem(self, index, value)
        else:
            assign_item(sys._getframe(1), self, index, value, rebind=local.state.in_graph)

    __hash__ = object.__hash__

    def __str__(self) -> str:
        return repr(self) if self._has_no_value() else str(read(self))

    def __repr__(self) -> str:
        if self._has_no_value():
            value = "<meta>" if self.is_meta else " <uninitialized>"
            return f"Tensor(shape={list(self.shape)}, dtype={self.dtype}, value={value})"
        return describe(read(self), self.dtype)

    def _has_no_value(self) -> bool:
        return self._source is None and isinstance(self._value.trace, Unavailable)

    def __format__(self, format_spec: str) -> str:
        return format(self._only("a number format"), format_spec) if format_spec else str(self)

    def copy(self) -> Tensor:
        """An independent tensor with the same contents; gradients pass through it."""
        return alias(self)

    value = clone = copy

    def detach(self) -> Tensor:
        """The same memory, outside the gradient."""
        return sharing.without_gradient(self)

    def copy_(self, src: Any, non_blocking: bool = False) -> Tensor:
        """Assign `src`, cast and broadcast, in place."""
        return write(self, src)

    def assign_value(self, value: Any) -> Tensor:
        """Take the contents of `value`, with its shape and dtype."""
        value = value if isinstance(value, Tensor) else Tensor(value)
        sharing.unshare(self)
        if value._value.type is not self._value.type:
            self._source = None
        store(self, value)
        return self

    def init_data(self, slice_index: Any = None, shape: Any = None, opt_shard_group: Any = None) -> Tensor:
        """Run the tensor's initializer, if that was put off."""
        current(self)
        return self

    to_tensor = init_data  # 1.x

    def set_(self, source: Tensor) -> Tensor:
        """Share the contents of `source` from now on."""
        share(self, source)
        return self

    def flush_from_cache(self) -> None:
        """Bring the contents up to date."""
        read(self)

    def pin_memory(self) -> Tensor:
        """JAX stages its own transfers, so this is the tensor itself."""
        return self

    def is_pinned(self) -> bool:
        return False

    def is_shared(self) -> bool:
        """Whether it is in memory shared between processes, which it never is."""
        return False

    def data_sync(self, need_wait: bool = True) -> None:
        read(self)

    def data_ptr(self) -> int:
        """The address of the current contents on the device."""
        return device_array(self).unsafe_buffer_pointer()

    def set_const_arg(self, const_arg: bool = True) -> Tensor:
        self.const_arg = const_arg
        return self

    def register_hook(self, hook: Callable[[Tensor], Tensor | None]) -> HookHandle:
        """Call `hook` on this tensor's gradient; what it returns replaces that gradient."""
        if self._gradient_hooks is None:
            self._gradient_hooks = {}
        for tape in local.state.tapes:
            tape.hooks[self._node] = self._gradient_hooks
        return HookHandle(self._gradient_hooks, check_hook("register_hook", hook))

    def hooks(self) -> list[Callable[..., Any]]:
        return list((self._gradient_hooks or {}).values())

    def __copy__(self) -> Any:
        return self._restored(current(self), dict(self.__dict__))

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return self.__copy__()

    def __reduce__(self) -> tuple[Any, ...]:
        attributes = {name: value for name, value in self.__dict__.items() if name not in _UNSAVED}
        return self._restored, (np.array(read(self)), attributes)

    @classmethod
    def _restored(cls, contents: Any, attributes: dict[str, Any]) -> Any:
        tensor = object.__new__(cls)
        tensor._value = contents if isinstance(contents, Value) else HostValue(contents)
        tensor._node, tensor._source = new_node() if cls._keeps_node else None, None
        tensor.__dict__.update(attributes)
        tensor.__dict__.pop("_gradient_hooks", None)
        return tensor


LazyTensor.result_class = Tensor


def tensor(
    input_data: Any = None,
    dtype: Any = None,
    shape: Any = None,
    init: Any = None,
    const_arg: bool = False,
    device: str | None = None,
) -> Tensor:
    """See `Tensor`."""
    return Tensor(input_data, dtype, shape, init, const_arg, device)


def frombuffer(buffer: Any, dtype: Any, count: int = -1, offset: int = 0) -> Tensor:
    """A 1-D tensor that shares memory with `buffer`."""
    return Tensor.from_numpy(np.frombuffer(buffer, mstype.as_dtype(dtype).numpy, count, offset))


def swap_tensors(t1: Tensor, t2: Tensor) -> None:
    """Exchange the contents of two tensors."""
    first, second = alias(t1), alias(t2)
    t1.assign_value(second)
    t2.assign_value(first)
