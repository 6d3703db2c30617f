"""`jit` and its kin. Every program is compiled already, so these only mark where a step begins and ends."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, TypeVar

from mindspore._checks import check_choice
from mindspore._engine import graph_semantics, local, no_grad, run_outermost
from mindspore._ops.nests import Mutable

T = TypeVar("T")


def jit(function: Callable[..., Any] | None = None, *args: Any, fn: Any = None, **options: Any) -> Any:
    """Run each call of `function` as one compiled program. The options tune MindSpore's compiler, and are ignored."""
    function = function or fn
    if function is None:
        return jit
    if isinstance(function, type) or hasattr(function, "construct"):
        return function  # a Cell is a unit of compilation already

    @functools.wraps(function)
    def compiled(*args: Any, **kwargs: Any) -> Any:
        if not local.state.inside:
            return run_outermost(function, compiled, args, kwargs)
        with graph_semantics(True):
            return function(*args, **kwargs)

    return compiled


ms_function = jit


def jit_class(cls: type[T]) -> type[T]:
    """Any class can be used in compiled code, so `cls` is returned as it is."""
    if not isinstance(cls, type):
        raise TypeError(f"'jit_class' decorates a class, but got {type(cls).__name__}.")
    return cls


ms_class = jit_class


def compile_hint(fn: Any = None, *args: Any, **options: Any) -> Any:
    """A decorator, with or without arguments, that steers MindSpore's compiler and cannot change a result."""
    return compile_hint if fn is None else fn


lazy_inline = no_inline = enable_dynamic = compile_hint


class _MutableTuple(Mutable, tuple):  # type: ignore[type-arg]
    pass


class _MutableList(Mutable, list):  # type: ignore[type-arg]
    pass


class _MutableDict(Mutable, dict):  # type: ignore[type-arg]
    pass


def mutable(input_data: Any, dynamic_len: bool = False) -> Any:
    """Mark a tuple, list or dict of tensors as an input that has a gradient."""
    for kind, marked in ((tuple, _MutableTuple), (list, _MutableList), (dict, _MutableDict)):
        if isinstance(input_data, kind):
            return marked(input_data)
    return input_data


class JitConfig:
    """Settings for MindSpore's graph compiler. XLA needs none of them."""

    def __init__(self, jit_level: str = "", **options: Any) -> None:
        check_choice("JitConfig", "jit_level", jit_level, ("", "O0", "O1", "O2", "O3"))
        self.jit_config_dict = {"jit_level": jit_level, **options}


class Symbol:
    """A dimension of unknown size, for the shapes given to `Cell.set_inputs`."""

    def __init__(self, max: int = 0, min: int = 1, divisor: int = 1, remainder: int = 0, unique: bool = False) -> None:
        self.max, self.min, self.divisor, self.remainder, self.unique = max, min, divisor, remainder, unique


_no_grad = no_grad
