"""The one place through which every operator passes."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from mindspore._engine.backend import settings
from mindspore._engine.errors import kernel_name
from mindspore._engine.op import Op, UnfrozenOption, op_for, op_for_call
from mindspore._engine.state import MAX_HOST_BYTES, MAX_OPS_OUTSIDE, State, local, make_room
from mindspore._engine.values import HostValue, Key, LazyTensor, Value, wrap

_INT64_LIMIT = 1 << 63


def dispatch(kernel: Callable[..., Any], /, *operands: Any, **options: Any) -> Any:
    """Record `kernel(*operands, **options)` and return its result, or nest of results, as lazy tensors.

    Operands are inputs of the compiled program: tensors, Python numbers, keys, None, or containers of those. Options
    are part of its structure. The kernel's identity is too, so it must not be made anew for each call.
    """
    state = local.state
    if state.hook is not None:
        return state.hook(kernel, operands, options)
    signature: list[Any] = []
    values: list[Any] = []
    nodes: list[int | None] = []
    _gather(kernel, operands, signature, values, nodes)
    try:
        op = op_for_call(kernel, tuple(signature), **options)
    except TypeError as error:
        if not isinstance(error, UnfrozenOption) and "unhashable" not in str(error):
            raise
        op = None
    if op is None:
        op = op_for_call(kernel, tuple(signature), **{name: to_python(option) for name, option in options.items()})
    if op.numbers and state.captures:  # exporters know a kernel by its options
        op = op_for(kernel, tuple(signature), **{name: to_python(option) for name, option in options.items()})
    elif op.numbers:
        op, values, nodes = op.op, values + op.numbers, nodes + [None] * len(op.numbers)
    results = apply(state, op, values, nodes)
    return results[0] if op.single else op.out_tree.unflatten(results)


def apply(state: State, op: Op, values: list[Any], nodes: list[int | None], shared: Any = None) -> list[Any]:
    """Record `op` on flat inputs, whose identities on the gradient tapes are `nodes`, and tell the tapes."""
    results, shared = record(state, op, values, nodes, shared)
    tensors = [wrap(results[0])] if len(results) == 1 else list(map(wrap, results))
    for tape in state.tapes:
        tape.note(op, values, nodes, tensors, shared)
    if state.observer is not None:
        state.observer(results)
    if settings.eager:
        state.trace.flush()
    return tensors


def record(state: State, op: Op, values: list[Any], nodes: list[Any], shared: Any = None) -> tuple[list[Value], Any]:
    """Give `op` to the innermost capture that it depends on, or else to the thread's trace."""
    for capture in state.captures:
        if capture.claims(op, values):
            return capture.record(op, values, nodes, shared)
    trace = state.trace
    if trace.closed or len(trace.code) >= MAX_OPS_OUTSIDE or trace.host_bytes > MAX_HOST_BYTES:
        make_room(state, op)
    return trace.record(op, values, shared)


def _gather(kernel: Any, operands: Iterable[Any], signature: list[Any], values: list[Any], nodes: list[Any]) -> None:
    for operand in operands:
        kind = type(operand)
        if isinstance(operand, LazyTensor):
            if operand._source is not None:
                operand._source.refresh(operand)
            value = operand._value
            signature.append(value.type)
            values.append(value)
            nodes.append(operand._node)
        elif kind is float or kind is Key or (kind is int and -_INT64_LIMIT <= operand < _INT64_LIMIT):
            signature.append(kind)
            values.append(operand)
            nodes.append(None)
        elif operand is None:
            signature.append(None)
        elif isinstance(operand, (list, tuple)):
            signature.append((kind, len(operand)))
            _gather(kernel, operand, signature, values, nodes)
        elif kind is dict:
            keys = tuple(sorted(operand))  # the order in which JAX flattens it
            signature.append((dict, keys))
            _gather(kernel, [operand[key] for key in keys], signature, values, nodes)
        else:
            _gather(kernel, [_unusual_operand(kernel, operand)], signature, values, nodes)


def _unusual_operand(kernel: Callable[..., Any], operand: Any) -> Any:
    if isinstance(operand, (bool, np.bool_)):
        return wrap(HostValue(np.array(operand)))
    if isinstance(operand, (complex, np.complexfloating)):
        return wrap(HostValue(np.array(operand, np.complex64)))
    if isinstance(operand, (int, np.integer)):
        return int(operand) if -_INT64_LIMIT <= operand < _INT64_LIMIT else float(operand)
    if isinstance(operand, (float, np.floating)):
        return float(operand)
    kind = "numpy.ndarray" if isinstance(operand, np.ndarray) else type(operand).__name__
    raise TypeError(f"For '{kernel_name(kernel)}', an input must be a Tensor or a number, but got {kind}.")


def to_python(value: Any) -> Any:
    """`value` with its tensors and NumPy data as Python numbers, and its lists as tuples."""
    if isinstance(value, (LazyTensor, np.ndarray, np.generic)):
        value = value.tolist()  # type: ignore[union-attr]
    if isinstance(value, list) or type(value) is tuple:
        return tuple(map(to_python, value))
    return value


@contextlib.contextmanager
def intercept(hook: Callable[..., Any] | None) -> Iterator[None]:
    """Send each dispatch in the block to `hook(proceed, kernel, operands, options)`; None suspends all hooks.

    `proceed` is `dispatch`. Within the hook it leads to the hooks that were there before, then to the trace.
    """
    state = local.state
    outer = state.hook
    state.hook = None if hook is None else functools.partial(_call_hook, state, hook, outer)
    try:
        yield
    finally:
        state.hook = outer


def _call_hook(state: State, hook: Any, outer: Any, kernel: Any, operands: Any, options: Any) -> Any:
    mine, state.hook = state.hook, outer
    try:
        return hook(dispatch, kernel, operands, options)
    finally:
        state.hook = mine
