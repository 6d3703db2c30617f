"""The bridge to JAX: cells as pure functions, JAX functions as operators, and arrays that cross without a copy."""

from __future__ import annotations

import contextlib
import functools
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from mindspore._engine import LazyTensor, alias, capture, device_array, dispatch, from_array
from mindspore._engine.capture import Captured
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell

__all__ = ["from_function", "from_jax", "to_function", "to_jax"]

Arrays = dict[str, jax.Array]


def to_jax(tensor: Tensor) -> jax.Array:
    """The tensor's buffer as a JAX array. Later writes to the tensor leave the array as it is."""
    return device_array(tensor)


def from_jax(array: jax.Array) -> Tensor:
    """A tensor over the array's buffer."""
    if isinstance(array, jax.core.Tracer) or not isinstance(array, jax.Array):
        raise TypeError(
            f"'from_jax' needs a concrete JAX array, but got {type(array).__name__}. "
            "Under jax.jit or jax.grad, call a cell through `to_function`."
        )
    return from_array(jnp.asarray(array, array.dtype) if array.weak_type else array)


def to_function(cell: Cell) -> tuple[Callable[..., tuple[Any, Arrays]], Arrays, Arrays]:
    """`(apply, params, state)`: the cell as a pure function, its trainable parameters, and its other ones, by name.

    `apply(params, state, *inputs, key=None)` returns `(outputs, new_state)`, and works under any JAX transformation.
    It follows the cell's mode (`set_train`) at the time it is traced, and needs `key` if the cell draws random numbers.
    """
    cell.check_names_and_refresh_name()
    members = {**cell.parameters_dict(), **dict(cell.named_buffers())}
    trainable = {name for name, member in members.items() if getattr(member, "requires_grad", False)}

    def apply(params: Mapping[str, Any], state: Mapping[str, Any], *inputs: Any, key: Any = None, **kwargs: Any) -> Any:
        given = {**state, **params}
        if given.keys() != members.keys():
            raise ValueError(f"'params' and 'state' lack or do not know these names: {sorted(given.keys() ^ members)}.")
        tree: Any
        leaves, tree = jax.tree.flatten((inputs, kwargs))
        is_array = [isinstance(leaf, (jax.Array, np.ndarray)) for leaf in leaves]
        arrays = [jnp.asarray(x) for x in (*map(given.get, members), *(x for x, ok in zip(leaves, is_array) if ok))]

        def run(*tensors: Any) -> Any:
            rest = iter(tensors[len(members) :])
            args, keywords = tree.unflatten([next(rest) if ok else leaf for leaf, ok in zip(leaves, is_array)])
            with _holding(list(members.values()), tensors):
                return cell(*args, **keywords), {name: alias(members[name]) for name in state}

        # What the cell computes from constants alone must not become part of the caller's trace.
        with jax.ensure_compile_time_eval():
            captured = capture(run, [(x.shape, x.dtype) for x in arrays], "to_function", random=True)
            constants = captured.constant_values()
        with warnings.catch_warnings():
            # Outside 64-bit mode, MindSpore's Int64 indices become int32, as JAX users expect.
            warnings.filterwarnings("ignore", "Explicitly requested dtype.*int64")
            return captured.rebuild(captured.graph(*_seeded(captured, [*arrays, *constants], key)))

    arrays = {name: to_jax(member) for name, member in members.items()}
    params = {name: array for name, array in arrays.items() if name in trainable}
    return apply, params, {name: array for name, array in arrays.items() if name not in trainable}


@contextlib.contextmanager
def _holding(members: list[Any], stand_ins: Any) -> Iterator[None]:
    before = [member._value for member in members]
    for member, stand_in in zip(members, stand_ins):
        member._value = stand_in._value
    try:
        yield
    finally:
        for member, value in zip(members, before):
            member._value = value


def _seeded(captured: Captured, inputs: list[Any], key: Any) -> list[Any]:
    positions = captured.graph.keys
    if positions and key is None:
        raise ValueError("The cell draws random numbers, as dropout does in training, so 'apply' needs 'key'.")
    for count, position in enumerate(positions):
        inputs[position] = jax.random.bits(jax.random.fold_in(key, count), dtype=np.uint32)
    return inputs


def from_function(fn: Callable[..., Any]) -> Callable[..., Any]:
    """`fn`, a JAX function, as a differentiable operator on tensors.

    Tensors, alone or in tuples, lists and dicts, arrive as JAX arrays, and so do positional floats. All other arguments
    are static. Like `jax.jit`, it traces `fn` once for each set of shapes and static values.
    """
    wide = jax.config.jax_enable_x64  # type: ignore[attr-defined]

    def kernel(*operands: Any, tree: Any, static: tuple[Any, ...]) -> Any:
        rest = iter(operands)
        args, kwargs = tree.unflatten([next(rest) if leaf is _TRACED else leaf[1] for leaf in static])
        # The engine has 64-bit mode on; the function sees the mode that its author had.
        if wide or any(x.dtype.itemsize == 8 and x.dtype.kind == "f" and not x.weak_type for x in operands):
            return fn(*args, **kwargs)
        args, kwargs = jax.tree.map(_narrowed, (args, kwargs))
        with jax.enable_x64(False):
            return fn(*args, **kwargs)

    kernel.__name__ = getattr(fn, "__name__", "from_function")

    @functools.wraps(fn)
    def operator(*args: Any, **kwargs: Any) -> Any:
        leaves, tree = jax.tree.flatten((args, kwargs))
        positional = len(jax.tree.leaves(args))
        traced = [isinstance(x, LazyTensor) or (type(x) is float and i < positional) for i, x in enumerate(leaves)]
        static = tuple(_TRACED if is_traced else (type(x), x) for x, is_traced in zip(leaves, traced))
        return dispatch(kernel, *(x for x, is_traced in zip(leaves, traced) if is_traced), tree=tree, static=static)

    return operator


def _narrowed(leaf: Any) -> Any:
    if not isinstance(leaf, jax.Array) or leaf.dtype.itemsize != 8 or leaf.dtype.kind == "c":
        return leaf
    return leaf.astype(f"{leaf.dtype.kind}4")


_TRACED = object()
