"""Each thread's engine state, and the moments at which its pending operators run."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import jax

from mindspore._engine import backend
from mindspore._engine.backend import settings
from mindspore._engine.trace import Trace
from mindspore._engine.values import LazyTensor

T = TypeVar("T")

# Past these, pending operators run. A model's step should stay whole; a bare loop of operators should compile quickly.
MAX_OPS_IN_CALL, MAX_OPS_OUTSIDE = 4096, 128
MAX_HOST_BYTES = 1 << 28


class State:
    __slots__ = (
        "captures",
        "checks",
        "hook",
        "in_graph",
        "inside",
        "kept_forwards",
        "observer",
        "step_ended",
        "tapes",
        "trace",
    )

    def __init__(self) -> None:
        self.trace = Trace()
        self.tapes: tuple[Any, ...] = ()
        self.captures: tuple[Any, ...] = ()
        self.hook: Callable[..., Any] | None = None
        self.observer: Callable[[list[Any]], None] | None = None  # sees each op's results, backward ones too
        self.checks: list[Any] = []
        self.kept_forwards: dict[int, Any] = {}
        self.inside = False  # within a cell, a gradient or a jit function
        self.in_graph = False  # within one of those in graph mode, or a jit function in any
        self.step_ended = False


class _Local(threading.local):
    def __init__(self) -> None:
        self.state = State()


local = _Local()


def flush() -> None:
    """Start computing everything that this thread has recorded."""
    local.state.trace.flush()


def _run_closed_step() -> None:
    if local.state.trace.closed:
        flush()


if hasattr(os, "register_at_fork"):  # a forked child cannot compute, but may read the weights
    os.register_at_fork(before=_run_closed_step)


def synchronize() -> None:
    """Flush, and wait until the device is idle."""
    flush()
    jax.block_until_ready(jax.live_arrays())


def end_step() -> None:
    """Mark the end of an optimizer step, which is where a training program should end."""
    state = local.state
    state.kept_forwards.clear()
    if state.inside and not state.step_ended:
        state.step_ended = True  # when the outermost call returns, its gradients need not be results
    else:
        state.step_ended = False
        state.trace.flush()


def finish_setup(arguments: tuple[Any, ...] = ()) -> None:
    """Run what building a model left pending, or its first step would compile apart from all the later ones."""
    state = local.state
    pending = (argument._value.trace for argument in arguments if isinstance(argument, LazyTensor))
    if not (state.inside or state.captures or state.trace.entered or any(pending)):
        state.trace.flush()


def run_outermost(owner: object, function: Callable[..., T], args: tuple[Any, ...], kwargs: dict[str, Any]) -> T:
    """Call `function` as the outermost cell, gradient or jit function.

    When `owner` is entered again with its last call still pending, a loop has come round. Flushing there gives one
    program per round, whether or not the loop reads anything.
    """
    state = local.state
    trace = state.trace
    if id(owner) in trace.entered or trace.closed:
        trace.flush()
    ends_earlier_call = bool(trace.entered)
    trace.entered.add(id(owner))
    scopes = state.tapes, state.captures, state.hook
    try:
        state.inside, state.in_graph = True, settings.graph_mode
        result = function(*args, **kwargs)
    except KeyboardInterrupt:
        state.tapes, state.captures, state.hook = scopes  # it can come in the middle of a block's `__exit__`
        state.step_ended = False
        raise
    finally:
        state.inside = state.in_graph = False
    if state.step_ended:
        state.step_ended = False
        # The caller of a bare optimizer still holds the gradients. A CPU has nothing to gain from an early start.
        if ends_earlier_call and backend.device().platform == "cpu":
            trace.close()
        else:
            trace.flush()
    return result


@contextlib.contextmanager
def graph_semantics(enabled: bool) -> Iterator[None]:
    """Set `State.in_graph` for a block."""
    state = local.state
    before, state.in_graph = state.in_graph, enabled
    try:
        yield
    finally:
        state.in_graph = before


def has_views() -> bool:
    return settings.views and not local.state.in_graph


def make_room(state: State, op: Any) -> None:
    """Flush before recording `op` if too much is pending."""
    trace = state.trace
    pending = len(trace.code)
    limit = MAX_OPS_IN_CALL if state.inside or trace.entered else MAX_OPS_OUTSIDE
    # Cutting before the op that the trace began with makes the pieces of a loop the same program.
    too_long = pending >= 2 * limit or (pending >= limit and op is trace.code[0][0])
    if trace.closed or too_long or (trace.host_bytes > MAX_HOST_BYTES and limit == MAX_OPS_OUTSIDE):
        trace.flush()
