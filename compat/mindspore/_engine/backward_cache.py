"""Recording a backward pass again without walking the tape, when the forward pass was the same as an earlier one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mindspore._engine.backend import settings
from mindspore._engine.state import State
from mindspore._engine.values import LazyTensor, current, wrap

_MAX_PASSES = 256


class _Pass(NamedTuple):
    code: list[tuple[Any, ...]]
    slots: int
    """How many results the code has."""
    gradients: list[tuple[int, Any]]
    """The slot and type of each source's gradient."""


_passes: dict[Any, _Pass] = {}


def cached(
    state: State, tape: Any, outputs: Sequence[LazyTensor], sources: Sequence[LazyTensor], walk: Callable[[], list[Any]]
) -> list[Any]:
    """The result of `walk`, which records the backward pass of `tape` from gradients of one at `outputs`."""
    trace = state.trace
    for output in outputs:
        current(output)  # recomputing a view is no part of the pass
    with trace.lock:
        key = _structure(state, tape, outputs, sources)
        found = _passes.get(key)
        if found is not None:
            tape.entries.clear()
            return list(map(wrap, trace.extend(*found)))
        epoch, length, slots = trace.epoch, len(trace.code), len(trace.results)
    gradients = walk()
    with trace.lock:
        if key is not None and trace.epoch == epoch:
            if len(_passes) >= _MAX_PASSES:
                _passes.clear()
            wanted = [(gradient._value.slot, gradient._value.type) for gradient in gradients]
            _passes[key] = _Pass(trace.code[length:], len(trace.results) - slots, wanted)
    return gradients


def _structure(state: State, tape: Any, outputs: Sequence[LazyTensor], sources: Sequence[LazyTensor]) -> Any:
    """All that decides the pass's instructions; None if Python has a part in it, or some of the forward has run."""
    if tape.hooks or tape.collectors or state.tapes or state.captures or state.observer or settings.eager:
        return None
    trace, code, nodes = state.trace, [], []
    for _, _, inputs, results, shared in tape.entries:
        if shared is None or shared[0] is not trace or shared[1] != trace.epoch:
            return None
        code.append(shared[2])
        nodes += inputs
        nodes += results
    ends = [*outputs, *sources]
    nodes += [tensor._node for tensor in ends]
    types = [tensor._value.type for tensor in ends]
    return len(trace.results), len(outputs), tuple(code), tuple(map(tape.tracked.get, nodes)), tuple(types)
