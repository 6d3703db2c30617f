"""An `Op` is a kernel with its operand types and static options fixed, and so with known result types."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from mindspore._engine import interrupts
from mindspore._engine.errors import explain, kernel_name
from mindspore._engine.options import changing_names, taking
from mindspore._engine.values import ArrayType, Key, LazyTensor, array_type

Mask = tuple[bool, ...]
_MAX_OPS = 1 << 14
_serials = itertools.count()


class UnfrozenOption(TypeError):
    """A static option holds a tensor, whose value must be read first."""


class Op:
    """`function` maps a flat list of inputs to a flat list of results; `in_tree` and `out_tree` give their nesting."""

    primal: Op | None = None
    numbers: Sequence[Any] = ()  # see `WithNumbers`

    def __init__(self, kernel: Callable[..., Any], skeleton: Sequence[Any], options: dict[str, Any]) -> None:
        self.kernel, self.options, self.serial = kernel, options, next(_serials)
        self.in_tree: Any
        self.out_tree: Any
        self.in_types, self.in_tree = jax.tree.flatten(tuple(skeleton))
        self._derived: dict[tuple[Any, ...], Op] = {}

        def function(*inputs: Any) -> list[Any]:
            leaves = [jax.random.key(x) if kind is Key else x for x, kind in zip(inputs, self.in_types)]
            results, self.out_tree = jax.tree.flatten(kernel(*self.in_tree.unflatten(leaves), **options))
            # A weakly typed result would promote differently from the tensor that stands for it.
            return [jnp.asarray(result, jnp.result_type(result)) for result in results]

        function.__name__ = kernel_name(kernel)
        # Under its own jit, a kernel is traced once however many layers and programs use it.
        self.function: Callable[..., Sequence[Any]] = jax.jit(function)
        try:
            with interrupts.deferred(only_once=True), jax.enable_x64(True):
                results = self.function.eval_shape(*map(example, self.in_types))  # type: ignore[attr-defined]
        except Exception as error:
            raise explain(error, kernel, self.in_types, options) from None
        self.out_types = [array_type(result.shape, result.dtype) for result in results]
        self.single = jax.tree_util.treedef_is_leaf(self.out_tree) and len(results) == 1

    def derived(self, kind: Callable[..., Op], *masks: Any) -> Op:
        """The `Pullback` or `Pushforward` of this op."""
        found = self._derived.get((kind, masks))
        if found is None:
            found = self._derived[kind, masks] = kind(self, *masks)
        return found

    def partial(self, inputs: Sequence[Any], free: Mask) -> tuple[Callable[..., Sequence[Any]], list[Any]]:
        """`function` with only the `free` inputs as arguments, and those inputs."""

        def restricted(*arguments: Any) -> Sequence[Any]:
            given = iter(arguments)
            return self.function(*(next(given) if is_free else x for x, is_free in zip(inputs, free)))

        return restricted, _chosen(inputs, free)


class Pullback(Op):
    """Takes the inputs of `primal`, then the gradients of its `seeded` results; gives those of its `wanted` inputs."""

    primal: Op

    def __init__(self, primal: Op, wanted: Mask, seeded: Mask) -> None:
        self.primal, self.wanted, self.seeded = primal, wanted, seeded
        self.kernel, self.options, self._derived, self.serial = self._recompute, {}, {}, next(_serials)
        self.in_types = [*primal.in_types, *_chosen(primal.out_types, seeded)]
        self.out_types = _chosen(primal.in_types, wanted)
        self.function = self._recompute

    def linearize(self, inputs: Sequence[Any]) -> tuple[Sequence[Any], Callable[[Sequence[Any]], list[Any]]]:
        """The results of `primal`, and a function from their gradients to those of the inputs."""
        restricted, arguments = self.primal.partial(inputs, self.wanted)

        def seeded_results(*arguments: Any) -> tuple[list[Any], Sequence[Any]]:
            results = restricted(*arguments)
            return _chosen(results, self.seeded), results

        _, pull, results = jax.vjp(seeded_results, *arguments, has_aux=True)
        return results, lambda gradients: _conjugate(pull(_conjugate(gradients)))

    def _recompute(self, *inputs: Any) -> list[Any]:
        count = len(self.wanted)
        return self.linearize(inputs[:count])[1](inputs[count:])


class Pushforward(Op):
    """Takes the inputs of `forward`, then the tangents of the `seeded` ones; gives those of its float results."""

    def __init__(self, forward: Op, seeded: Mask) -> None:
        floats = tuple(kind.differentiable for kind in forward.out_types)

        def function(*inputs: Any) -> list[Any]:
            restricted, arguments = forward.partial(inputs, seeded)
            return _chosen(jax.jvp(restricted, arguments, list(inputs[len(seeded) :]))[1], floats)

        self.kernel, self.options, self._derived, self.serial = function, {}, {}, next(_serials)
        self.function = function
        self.in_types = [*forward.in_types, *_chosen(forward.in_types, seeded)]
        self.out_types = _chosen(forward.out_types, floats)


class WithNumbers(NamedTuple):
    """Stands for an op whose options keep changing: `op` takes `numbers` after the other inputs."""

    op: Op
    numbers: list[Any]


@functools.lru_cache(maxsize=_MAX_OPS, typed=True)
def op_for_call(kernel: Callable[..., Any], signature: tuple[Any, ...], /, **options: Any) -> Any:
    """`op_for`, or a `WithNumbers`."""
    if any(isinstance(leaf, LazyTensor) for option in options.values() if type(option) is tuple for leaf in option):
        raise UnfrozenOption
    if any(isinstance(option, LazyTensor) for option in options.values()):
        raise UnfrozenOption
    if names := changing_names(kernel, signature, options):
        numbers, layout = jax.tree.flatten([options[name] for name in names])
        numbers = [x if type(x) is float else int(x) for x in numbers]
        general = taking(kernel, names, layout), (*signature, (list, len(numbers)), *map(type, numbers))
        if op := _op_if_traceable(*general, **{name: options[name] for name in options if name not in names}):
            return WithNumbers(op, numbers)
    return op_for(kernel, signature, **options)


@functools.lru_cache(maxsize=1 << 10)
def _op_if_traceable(kernel: Callable[..., Any], signature: tuple[Any, ...], /, **options: Any) -> Op | None:
    try:
        return op_for(kernel, signature, **options)
    except Exception:  # the kernel needs the values: they are axes or sizes, or it branches on them
        return None


@functools.lru_cache(maxsize=_MAX_OPS, typed=True)
def op_for(kernel: Callable[..., Any], signature: tuple[Any, ...], /, **options: Any) -> Op:
    """The op for operands described by `signature`: their types in order, each container after a (class, keys) mark."""
    entries = iter(signature)
    return Op(kernel, [_nest(entry, entries) for entry in entries], options)


def _nest(entry: Any, rest: Iterator[Any]) -> Any:
    if type(entry) is not tuple:
        return entry
    container, keys = entry
    if container is dict:
        return {key: _nest(next(rest), rest) for key in keys}
    items = [_nest(next(rest), rest) for _ in range(keys)]
    if hasattr(container, "_fields"):
        return container(*items)
    return items if issubclass(container, list) else tuple(items)


def example(kind: Any) -> Any:
    """What to trace a function with, for an input of this type."""
    if isinstance(kind, ArrayType):
        return jax.ShapeDtypeStruct(kind.shape, kind.dtype)
    return 0.0 if kind is float else 0


def _chosen(items: Sequence[Any], mask: Mask) -> list[Any]:
    return [item for item, keep in zip(items, mask) if keep]


def _conjugate(arrays: Sequence[Any]) -> list[Any]:
    # JAX's gradient of a complex function is the conjugate of MindSpore's.
    return [jnp.conj(array) if np.dtype(array.dtype).kind == "c" else array for array in arrays]
