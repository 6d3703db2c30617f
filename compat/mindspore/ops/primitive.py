"""The base class of operator classes, and the decorators for writing one's own."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

from mindspore._ops.custom_gradients import call_with_bprop
from mindspore.ops.sharded import sharded_class

__all__ = [
    "Primitive",
    "PrimitiveWithCheck",
    "PrimitiveWithInfer",
    "constexpr",
    "prim_arg_register",
    "prim_attr_register",
]

bprop_getters: dict[Any, Callable[..., Any]] = {}


class Primitive:
    """An operator: attributes go to the constructor, tensors to the call."""

    instance_name = ""
    in_strategy = out_strategy = None

    def __init__(self, name: str | None = None) -> None:
        self.name = name or type(self).__name__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """A subclass without a kernel may compute its result in `infer_value` or `vm_impl`."""
        compute = getattr(self, "infer_value", None) or getattr(self, "vm_impl", None)
        if compute is None:
            raise NotImplementedError(f"The operator '{self.name}' has no kernel. Define __call__, or use ops.Custom.")
        getter = bprop_getters.get(type(self))
        return call_with_bprop(compute, getter(self), args, kwargs) if getter else compute(*args, **kwargs)

    @property
    def attrs(self) -> dict[str, Any]:
        return {
            key: value for key, value in vars(self).items() if key not in ("name", "instance_name") and key[0] != "_"
        }

    def __repr__(self) -> str:
        attributes = ", ".join(f"{key}={value}" for key, value in self.attrs.items())
        return f"Prim[{self.name}]<{attributes}>" if attributes else f"Prim[{self.name}]"

    def add_prim_attr(self, name: str, value: Any) -> Any:
        setattr(self, name, value)
        return self

    def del_prim_attr(self, name: str) -> Any:
        vars(self).pop(name, None)
        return self

    def init_prim_io_names(self, inputs: list[str], outputs: list[str]) -> None:
        self.input_names, self.output_names = inputs, outputs

    def set_prim_instance_name(self, instance_name: str) -> Any:
        return self.add_prim_attr("instance_name", instance_name)

    def shard(self, in_strategy: Any = None, out_strategy: Any = None) -> Any:
        """Say how the inputs are split over devices in the semi-automatic parallel mode."""
        self.in_strategy, self.out_strategy = in_strategy, out_strategy
        self.__class__ = sharded_class(vars(type(self)).get("_plain_class", type(self)))
        return self

    set_strategy = shard  # 1.x

    def set_device(self, device_target: str) -> Any:
        """Remembered only: a whole step runs on one kind of device."""
        return self.add_prim_attr("primitive_target", device_target)

    def set_stage(self, stage: int) -> Any:
        return self.add_prim_attr("stage", stage)

    def recompute(self, mode: bool = True) -> Any:
        """Remembered only: XLA chooses which single operators to recompute."""
        return self.add_prim_attr("_recompute", mode)


class PrimitiveWithInfer(Primitive):
    """A base for user-defined operators. Result types come from running them, so `infer_shape` is not needed."""


class PrimitiveWithCheck(Primitive):
    """A base for user-defined operators."""


def prim_attr_register(fn: Callable[..., None]) -> Callable[..., None]:
    """Decorate an operator's `__init__`, so that its arguments become attributes."""
    signature = inspect.signature(fn)

    @functools.wraps(fn)
    def initialize(self: Primitive, *args: Any, **kwargs: Any) -> None:
        Primitive.__init__(self)
        bound = signature.bind(self, *args, **kwargs)
        bound.apply_defaults()
        vars(self).update(list(bound.arguments.items())[1:])
        fn(self, *args, **kwargs)

    return initialize


prim_arg_register = prim_attr_register


def constexpr(fn: Any = None, get_instance: bool = True, name: str | None = None, **options: Any) -> Any:
    """Python always runs, so a function that MindSpore would evaluate while compiling is simply called."""
    if fn is None:
        return functools.partial(constexpr, get_instance=get_instance)
    return fn if get_instance else lambda: fn


_primexpr = constexpr
