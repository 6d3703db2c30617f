"""The bridge to JAX: cells as pure functions, JAX functions as operators, and arrays that cross without a copy."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from mindspore._engine import LazyTensor, alias, capture, device_array, dispatch, from_array
from mindspore._engine.capture import Captured
from mindspore.common.tensor import Tensor
from mindspore.nn._held_tensors import holding
from mindspore.nn.cell import Cell
from msjax.ops._ranges import spoil_where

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

    The arrays are copies, so they may be donated.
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
        is_array = [isinstance(leaf, (jax.Array, np.ndarray, LazyTensor)) for leaf in leaves]
        arrays = [_in_mode(x) for x in (*map(given.get, members), *(x for x, ok in zip(leaves, is_array) if ok))]

        def run(*tensors: Any) -> Any:
            rest = iter(tensors[len(members) :])
            args, keywords = tree.unflatten([next(rest) if ok else leaf for leaf, ok in zip(leaves, is_array)])
            with holding(list(members.values()), tensors):
                before = {name: members[name]._value for name in params}
                outputs = cell(*args, **keywords)
                if changed := [name for name, value in before.items() if members[name]._value is not value]:
                    raise ValueError(
                        f"The cell assigns to {changed}. Pass them in 'state', whose new values come back."
                    )
                return outputs, {name: alias(members[name]) for name in state}

        # What the cell computes from constants alone must not become part of the caller's trace.
        with jax.ensure_compile_time_eval():
            captured = capture(run, [(x.shape, x.dtype) for x in arrays], "to_function", random=True, checked=True)
            constants = [_for_jax(x) if isinstance(x, np.ndarray) else x for x in captured.constant_values()]
        with warnings.catch_warnings():
            # Outside 64-bit mode, MindSpore's Int64 indices become int32, as JAX users expect.
            warnings.filterwarnings("ignore", "Explicitly requested dtype.*int64")
            results = captured.graph(*_seeded(captured, [*arrays, *constants], key))
        return captured.rebuild(_verified(captured, results))

    arrays = {name: jnp.copy(_in_mode(member)) for name, member in members.items()}
    params = {name: array for name, array in arrays.items() if name in trainable}
    return apply, params, {name: array for name, array in arrays.items() if name not in trainable}


def _verified(captured: Captured, results: Sequence[Any]) -> Sequence[Any]:
    """Raise for an index that is known to be out of range; for a traced one, spoil every result."""
    failures = []
    for check, outcome in zip(captured.checks, results[len(results) - len(captured.checks) :]):
        if isinstance(outcome, jax.core.Tracer):
            failures.append(outcome[0] != 0)
        elif (known := np.asarray(outcome))[0]:
            raise check.failure(known[1])
    if not failures:
        return results
    failed = jnp.stack(failures).any()
    return [spoil_where(failed, x) for x in results]


def _for_jax(array: Any) -> np.ndarray:
    # A copy: JAX remembers how it has narrowed a NumPy array, and would give the engine that version too.
    return np.array(array, jax.dtypes.canonicalize_dtype(array.dtype))


def _in_mode(x: Any) -> jax.Array:
    """A JAX array, with 64 bits only in 64-bit mode."""
    if isinstance(x, LazyTensor):
        with jax.ensure_compile_time_eval():
            x = to_jax(x)  # type: ignore[arg-type]
    if isinstance(x, jax.Array) and x.dtype != jax.dtypes.canonicalize_dtype(x.dtype):
        x = _for_jax(x)
    return jnp.asarray(x)


def _seeded(captured: Captured, inputs: list[Any], key: Any) -> list[Any]:
    positions = captured.graph.keys
    if positions and key is None:
        raise ValueError("The cell draws random numbers, as dropout does in training, so 'apply' needs 'key'.")
    for count, position in enumerate(positions):
        inputs[position] = jax.random.bits(jax.random.fold_in(key, count), dtype=np.uint32)
    return inputs


def from_function(fn: Callable[..., Any]) -> Callable[..., Any]:
    """`fn`, a JAX function, as a differentiable operator on tensors.

    Tensors and arrays, alone or in any tree, arrive as JAX arrays, and so do positional floats. All other arguments are
    static. Like `jax.jit`, it traces `fn` once for each set of shapes and static values.
    """
    wide = jax.config.jax_enable_x64  # type: ignore[attr-defined]

    def kernel(*operands: Any, tree: Any, static: tuple[Any, ...]) -> Any:
        # The engine has 64-bit mode on; the function sees the mode that its author had.
        needs_wide = wide or any(x.dtype == np.float64 and not x.weak_type for x in operands)
        rest = iter(operands if needs_wide else [_narrowed(x) for x in operands])
        args, kwargs = tree.unflatten([_restored(kind, value, rest) for kind, value in static])
        with jax.enable_x64(needs_wide):
            return fn(*args, **kwargs)

    kernel.__name__ = getattr(fn, "__name__", "from_function")

    @functools.wraps(fn, updated=())
    def operator(*args: Any, **kwargs: Any) -> Any:
        leaves, tree = jax.tree.flatten((args, kwargs))
        positional, operands = len(jax.tree.leaves(args)), []
        static: list[tuple[Any, Any]] = []
        for index, x in enumerate(leaves):
            if isinstance(x, jax.Array) and jax.dtypes.issubdtype(x.dtype, jax.dtypes.prng_key):
                operands.append(from_jax(jax.random.key_data(x)))
                static.append((_KEY, jax.random.key_impl(x)))
            elif isinstance(x, (LazyTensor, jax.Array, np.ndarray)) or (type(x) is float and index < positional):
                operands.append(_operand(x, wide))
                static.append((_TRACED, None))
            else:
                static.append((type(x), x))
        return dispatch(kernel, *operands, tree=tree, static=tuple(static))

    return operator


def _operand(x: Any, wide: bool) -> Any:
    if isinstance(x, np.ndarray):
        with jax.enable_x64(wide):
            return from_array(_for_jax(x))
    return from_jax(x) if isinstance(x, jax.Array) else x


def _restored(kind: Any, value: Any, operands: Iterator[Any]) -> Any:
    if kind is _KEY:
        return jax.random.wrap_key_data(next(operands), impl=value)
    return next(operands) if kind is _TRACED else value


def _narrowed(x: jax.Array) -> Any:
    if x.dtype.itemsize != 8 or x.dtype.kind == "c":
        return x
    # A Python float stays weak, or it would widen a half-precision tensor.
    with jax.enable_x64(False):
        weak = jnp.asarray(0.0)
    return lax.full_like(weak, x.astype(np.float32)) if x.weak_type else x.astype(f"{x.dtype.kind}4")


_TRACED, _KEY = object(), object()
