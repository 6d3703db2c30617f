"""Operators that take functions."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Callable, Sequence
from typing import Any

from mindspore import _dtype as mstype
from mindspore._checks import check_bool
from mindspore._ops.base import Tensor
from mindspore._ops.custom_gradients import attach_gradient, watch_gradients
from mindspore._ops.gradients import differentiate, tensor_positions, weight_list
from mindspore.ops.primitive import Primitive

__all__ = [
    "ForiLoop", "GradOperation", "HookBackward", "HyperMap", "InsertGradientOf", "Map", "MultitypeFuncGraph", "Partial",
    "Scan", "WhileLoop", "add_flags", "core", "hyper_add", "partial",
]  # fmt: skip

partial = functools.partial


class GradOperation:
    """Makes gradient functions: for the first input, for all (`get_all`), for weights (`get_by_list`), or for both."""

    def __init__(self, *flags: Any, get_all: bool = False, get_by_list: bool = False, sens_param: bool = False) -> None:
        flags = flags[1:] if flags and isinstance(flags[0], str) else flags  # the oldest releases took a name first
        get_all, get_by_list, sens_param = flags + (get_all, get_by_list, sens_param)[len(flags) :]
        self.get_all = check_bool("GradOperation", "get_all", get_all)
        self.get_by_list = check_bool("GradOperation", "get_by_list", get_by_list)
        self.sens_param = check_bool("GradOperation", "sens_param", sens_param)

    def __call__(self, fn: Callable[..., Any], weights: Any = None) -> Callable[..., Any]:
        parameters = weight_list("GradOperation", weights) if self.get_by_list else ()

        def gradient_function(*args: Any, **kwargs: Any) -> Any:
            sens = None
            if self.sens_param:
                args, sens = (args, kwargs.pop("sens")) if "sens" in kwargs else (args[:-1], args[-1])
            positions = tensor_positions(args)[: None if self.get_all else 0 if self.get_by_list else 1]
            _, by_input, by_weight = differentiate(fn, args, kwargs, positions, parameters, sens)
            if not self.get_by_list:
                return tuple(by_input) if self.get_all or not by_input else by_input[0]
            for_weights = by_weight[0] if isinstance(weights, Tensor) else tuple(by_weight)
            return (tuple(by_input), for_weights) if self.get_all else for_weights

        return gradient_function


_KINDS: dict[str, Callable[[Any], bool]] = {
    "Tensor": lambda value: isinstance(value, Tensor),
    "Number": lambda value: isinstance(value, numbers.Number),
    "Bool": lambda value: isinstance(value, bool),
    "Int": lambda value: isinstance(value, numbers.Integral),
    "Float": lambda value: isinstance(value, float),
    "String": lambda value: isinstance(value, str),
    "Tuple": lambda value: isinstance(value, tuple),
    "List": lambda value: isinstance(value, list),
    "Dictionary": lambda value: isinstance(value, dict),
    "Slice": lambda value: isinstance(value, slice),
    "Ellipsis": lambda value: value is Ellipsis,
    "None": lambda value: value is None,
    "Function": callable,
}


def _matches(kind: str, value: Any) -> bool:
    test = _KINDS.get(kind) or _KINDS.get(kind.rstrip("0123456789"))
    return test(value) if test else kind in (cls.__name__ for cls in type(value).__mro__)


class MultitypeFuncGraph:
    """A function with an implementation for each combination of argument types."""

    def __init__(self, name: str, read_value: bool = False, **options: Any) -> None:
        self.name = name
        self.entries: list[tuple[Sequence[str], Callable[..., Any]]] = []
        self._chosen: dict[tuple[type, ...], Callable[..., Any]] = {}

    def register(self, *type_names: str | mstype.Type) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        """A decorator that adds the implementation for these types, such as "Tensor" or "Number"."""

        def add(function: Callable[..., Any]) -> Callable[..., Any]:
            self.entries.append(([str(name) for name in type_names], function))
            self._chosen.clear()
            return function

        return add

    def __call__(self, *args: Any) -> Any:
        types = tuple(map(type, args))
        function = self._chosen.get(types) or self._chosen.setdefault(types, self._choose(args))
        return function(*args)

    def _choose(self, args: Sequence[Any]) -> Callable[..., Any]:
        for kinds, function in self.entries:
            if len(self.entries) == 1 or (len(kinds) == len(args) and all(map(_matches, kinds, args))):
                return function
        got = ", ".join(type(arg).__name__ for arg in args)
        raise ValueError(f"For '{self.name}', no function is registered for the argument types ({got}).")


class Map:
    """Applies a function to the items of sequences, side by side."""

    def __init__(self, ops: Callable[..., Any] | None = None, reverse: bool = False) -> None:
        self.ops, self.reverse = ops, reverse

    def __call__(self, *args: Any) -> Any:
        return self._map(self.ops, *args) if self.ops else self._map(*args)

    def _map(self, function: Callable[..., Any], *sequences: Any) -> Any:
        if len({len(sequence) for sequence in sequences}) > 1:
            lengths = [len(sequence) for sequence in sequences]
            raise ValueError(f"For '{type(self).__name__}', the sequences must have one length, but got {lengths}.")
        step = -1 if self.reverse else 1
        return tuple([self._apply(function, items) for items in list(zip(*sequences))[::step]][::step])

    def _apply(self, function: Callable[..., Any], items: Sequence[Any]) -> Any:
        return function(*items)


class HyperMap(Map):
    """Like `Map`, through nested sequences."""

    def __call__(self, *args: Any) -> Any:
        return self._apply(self.ops, args) if self.ops else self._apply(args[0], args[1:])

    def _apply(self, function: Callable[..., Any], items: Sequence[Any]) -> Any:
        return self._map(function, *items) if isinstance(items[0], (tuple, list)) else function(*items)


def hyper_add(x: Any, y: Any) -> Any:
    """Add two nests of tensors."""
    return HyperMap()(lambda a, b: a + b, x, y)


def add_flags(fn: Any = None, **flags: Any) -> Any:
    """A decorator whose flags steer MindSpore's compiler, and cannot change a result."""
    return add_flags if fn is None else fn


core = add_flags


class Partial(Primitive):
    """See `functools.partial`."""

    __call__ = staticmethod(partial)


class InsertGradientOf(Primitive):
    """Passes its input on; in the backward pass, `f` maps the gradient."""

    def __init__(self, f: Callable[[Any], Any]) -> None:
        super().__init__()
        self.f = f

    def __call__(self, x: Tensor) -> Tensor:
        def backward(arrived: list[Any]) -> list[Any]:
            changed = self.f(arrived[0])
            return arrived if changed is None else [changed]

        return attach_gradient([x], [x], backward)[0]


class HookBackward(Primitive):
    """Passes its inputs on; in the backward pass, `hook_fn` sees the tuple of their gradients."""

    def __init__(self, hook_fn: Callable[..., Any], cell_id: str = "") -> None:
        super().__init__()
        self.hook_fn = hook_fn

    def __call__(self, *inputs: Any) -> Any:
        return watch_gradients(inputs[0] if len(inputs) == 1 else inputs, self.hook_fn)


class WhileLoop(Primitive):
    """Applies `loop_func` to a value for as long as `cond_func` holds."""

    def __call__(self, cond_func: Callable[[Any], Any], loop_func: Callable[[Any], Any], init_val: Any) -> Any:
        while cond_func(init_val):
            init_val = loop_func(init_val)
        return init_val


class ForiLoop(Primitive):
    """Applies `loop_func(index, value)` for each index in a range."""

    def __call__(
        self, lower: Any, upper: Any, loop_func: Callable[..., Any], init_val: Any, unroll: bool = True
    ) -> Any:
        return functools.reduce(lambda value, index: loop_func(index, value), range(lower, upper), init_val)


class Scan(Primitive):
    """Carries a value through `loop_func(carry, item)`; gives the last carry and the list of outputs."""

    def __call__(self, loop_func: Any, init: Any, xs: Any, length: int | None = None, unroll: bool = True) -> Any:
        outputs = []
        for item in [None] * (length or 0) if xs is None else xs:
            init, output = loop_func(init, item)
            outputs.append(output)
        return init, outputs
