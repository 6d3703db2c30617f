"""Gradients: a tape of recorded ops, each differentiated by JAX, so that the backward pass is lazy too."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import jax.numpy as jnp
from jax import lax

from mindspore._engine.backward_cache import cached
from mindspore._engine.dispatch import apply, dispatch, intercept, record
from mindspore._engine.op import Op, Pullback, Pushforward, op_for
from mindspore._engine.state import local
from mindspore._engine.values import ArrayType, LazyTensor, Value, alias, current, wrap

new_node = itertools.count(1).__next__
_REPLAY, _MARK = object(), object()
Backward = Callable[[list[Any]], Sequence[Any]]


class Tape:
    """While active (`with tape:`), notes every op that depends on a watched tensor."""

    def __init__(self) -> None:
        self.tracked: dict[int | None, int] = {}  # the nodes that depend on watched tensors, numbered in order
        self.entries: list[tuple[Any, ...]] = []
        self.hooks: dict[int | None, Any] = {}
        self.collectors: list[dict[int | None, list[Any]]] = []  # each is given the terms of its nodes' gradients

    def __enter__(self) -> Tape:
        local.state.tapes += (self,)
        return self

    def __exit__(self, *details: object) -> None:
        state = local.state
        state.tapes = state.tapes[:-1]

    def watch(self, tensor: LazyTensor) -> None:
        """Follow `tensor` itself, wherever the code finds it: right for a weight."""
        if tensor._node is None:
            tensor._node = new_node()
        if tensor._value.type.differentiable:
            self.tracked.setdefault(tensor._node, len(self.tracked))
            if tensor._gradient_hooks:
                self.hooks[tensor._node] = tensor._gradient_hooks

    def watch_argument(self, tensor: LazyTensor) -> Any:
        """A watched stand-in for `tensor`, so that its other uses do not count. Call this before entering the tape."""
        stand_in = (
            custom_gradient([tensor], [tensor], _unchanged)[0] if local.state.tapes else alias(tensor, detach=True)
        )
        if tensor._gradient_hooks:
            stand_in._gradient_hooks = tensor._gradient_hooks
        self.watch(stand_in)
        return stand_in

    def note(self, op: Op | Backward, values: Any, nodes: list[Any], results: list[Any], shared: Any) -> None:
        tracked = self.tracked
        if tracked.keys().isdisjoint(nodes):
            return
        result_nodes = []
        for result in results:
            if result._value.type.differentiable:
                if result._node is None:
                    result._node = new_node()
                tracked.setdefault(result._node, len(tracked))
            result_nodes.append(result._node)
        self.entries.append((op, values, nodes, result_nodes, shared))

    def mark(self, visit: Callable[[dict[int | None, Any]], None]) -> None:
        """Show `visit` the gradients found so far, by node, when the backward pass comes back to this point."""
        self.entries.append((_MARK, visit, (), (), None))

    def backward(
        self, outputs: Sequence[LazyTensor], seeds: Sequence[Any], sources: Sequence[LazyTensor], *, keep: bool = False
    ) -> list[Any]:
        """The gradient for each source, given that of each output (None means ones). Unused sources get zeros.

        Unless `keep` is set the tape is used up: what it holds would otherwise be results of the program.
        """
        if keep or any(seed is not None for seed in seeds):
            return self._walk(outputs, seeds, sources, keep)
        return cached(local.state, self, outputs, sources, lambda: self._walk(outputs, seeds, sources, False))

    def _walk(self, outputs: Sequence[Any], seeds: Sequence[Any], sources: Sequence[Any], keep: bool) -> list[Any]:
        tracked, hooks, state = self.tracked, self.hooks, local.state
        gradients: dict[int | None, Any] = {}
        for output, seed in zip(outputs, seeds):
            kind = current(output).type
            if output._node in tracked:
                _accumulate(gradients, output._node, _filled(jnp.ones, kind) if seed is None else seed)
        entries = list(self.entries) if keep else self.entries
        while entries:
            op, values, nodes, result_nodes, shared = entries.pop()
            if op is _REPLAY:
                entries += self._replayed(values)
                continue
            if op is _MARK:
                values(gradients)
                continue
            arrived = [gradients.pop(node, None) for node in result_nodes]
            present = [gradient for gradient in arrived if gradient is not None]
            if not present:
                continue
            if hooks:
                arrived = [_hooked(hooks.get(node), gradient) for node, gradient in zip(result_nodes, arrived)]
                present = [gradient for gradient in arrived if gradient is not None]
            if isinstance(op, Op):
                wanted = tuple([node in tracked for node in nodes])
                pullback = op.derived(Pullback, wanted, tuple([gradient is not None for gradient in arrived]))
                inputs = values + [current(gradient) for gradient in present]
                found = apply(state, pullback, inputs, nodes + [gradient._node for gradient in present], shared)
                pairs: Any = zip(itertools.compress(nodes, wanted), found)
            else:
                given = [
                    _filled(jnp.zeros, kind) if found is None else found for found, kind in zip(arrived, values[1])
                ]
                pairs = [
                    (node, fitted(gradient, kind))
                    for node, gradient, kind in zip(nodes, op(given), values[0])
                    if node in tracked and gradient is not None
                ]
            for node, gradient in pairs:
                _accumulate(gradients, node, gradient)
                for collector in self.collectors:
                    collector.get(node, []).append(gradient)
        for node in hooks.keys() & gradients.keys():
            gradients[node] = _hooked(hooks[node], gradients[node])
        return [_or_zeros(gradients.get(source._node), source) for source in sources]

    def forget_since(self, start: int) -> None:
        """Drop the intermediate values noted since entry `start`; the backward pass computes them again."""
        span = []
        made: set[int] = set()
        for op, values, nodes, result_nodes, _ in self._unfolded(self.entries[start:]):
            if isinstance(op, Op):
                values = [None if node in made else value for value, node in zip(values, nodes)]
                made.update(node for node in result_nodes if node is not None)
            span.append((op, values, nodes, result_nodes, None))
        self.entries[start:] = [(_REPLAY, span, (), (), None)]

    def _unfolded(self, entries: list[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        for entry in entries:
            yield from self._replayed(entry[1]) if entry[0] is _REPLAY else (entry,)

    def _replayed(self, span: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
        state, entries = local.state, []
        fresh: dict[int, Value] = {}
        with no_grad(), intercept(None):
            for op, values, nodes, result_nodes, shared in span:
                if isinstance(op, Op):
                    values = [_again(value, fresh.get(node), node) for value, node in zip(values, nodes)]
                    results, shared = record(state, op, values, nodes)
                    fresh.update(zip(result_nodes, results))
                entries.append((op, values, nodes, result_nodes, shared))
        return entries

    def forward(self, sources: Sequence[LazyTensor], seeds: Sequence[Any], outputs: Sequence[LazyTensor]) -> list[Any]:
        """The tangent of each output, given that of each source."""
        tangents = {source._node: seed for source, seed in zip(sources, seeds) if source._node in self.tracked}
        for op, values, nodes, result_nodes, shared in self._unfolded(self.entries):
            given = [tangents[node] for node in nodes if node in tangents]
            if not given:
                continue
            if op is _unchanged:
                tangents[result_nodes[0]] = given[0]
                continue
            if not isinstance(op, Op):
                raise RuntimeError("Forward-mode differentiation cannot pass through a custom bprop or backward hook.")
            pushforward = op.derived(Pushforward, tuple([node in tangents for node in nodes]))
            inputs = values + [current(tangent) for tangent in given]
            found = apply(local.state, pushforward, inputs, nodes + [tangent._node for tangent in given], shared)
            tangents.update(zip((node for node in result_nodes if node is not None), found))
        return [_or_zeros(tangents.get(alias(output)._node), output) for output in outputs]


def custom_gradient(inputs: Sequence[LazyTensor], outputs: Sequence[LazyTensor], backward: Backward) -> list[Any]:
    """Stand-ins for `outputs`, whose gradients `backward` (ordinary Python) maps to those of `inputs`."""
    types = [current(tensor).type for tensor in inputs], [current(tensor).type for tensor in outputs]
    results = [alias(output, detach=True) for output in outputs]
    nodes = [tensor._node for tensor in inputs]
    for tape in local.state.tapes:
        tape.note(backward, types, nodes, results, None)
    return results


class no_grad(contextlib.ContextDecorator):
    """Hide a block, or a decorated function, from the active tapes."""

    def __enter__(self) -> None:
        state = local.state
        self._tapes, state.tapes = state.tapes, ()

    def __exit__(self, *details: object) -> None:
        local.state.tapes = self._tapes

    def _recreate_cm(self) -> no_grad:
        return no_grad()  # a decorated function may be reentered


def _again(saved: Any, recomputed: Value | None, node: int | None) -> Any:
    if saved is None:
        return recomputed
    # Without the barrier, XLA would merge the second computation with the first.
    return saved if node is None else dispatch(lax.optimization_barrier, wrap(saved))._value


def _unchanged(gradients: list[Any]) -> list[Any]:
    return gradients


def _accumulate(gradients: dict[int | None, Any], node: int | None, gradient: Any) -> None:
    earlier = gradients.get(node)
    if earlier is not None:
        values = [current(earlier), current(gradient)]
        add = op_for(_add, (values[0].type, values[1].type))
        gradient = apply(local.state, add, values, [earlier._node, gradient._node])[0]
    gradients[node] = gradient


def _add(a: Any, b: Any) -> Any:
    return a + b


def _filled(kernel: Callable[..., Any], kind: ArrayType) -> Any:
    return apply(local.state, op_for(kernel, (), shape=kind.shape, dtype=kind.dtype), [], [])[0]


def _or_zeros(gradient: Any, tensor: LazyTensor) -> Any:
    return _filled(jnp.zeros, tensor._value.type) if gradient is None else gradient


def _hooked(hooks: Any, gradient: Any) -> Any:
    if hooks and gradient is not None:
        kind = gradient._value.type
        for hook in list(hooks.values()):
            changed = hook(gradient)
            gradient = gradient if changed is None else fitted(changed, kind)
    return gradient


def fitted(gradient: Any, kind: ArrayType) -> Any:
    """A gradient from the user's code, with the shape and dtype of its tensor."""
    if isinstance(gradient, LazyTensor) and gradient._value.type is kind:
        return gradient
    with intercept(None):
        return dispatch(fit_gradient, gradient, shape=kind.shape, dtype=kind.dtype)


def fit_gradient(gradient: Any, *, shape: tuple[int, ...], dtype: Any) -> Any:
    """Undo broadcasting by summing, as the gradient of a broadcast would, or broadcast a smaller gradient."""
    found = jnp.shape(gradient)
    if found != shape and jnp.size(gradient) == math.prod(shape):
        return jnp.reshape(gradient, shape).astype(dtype)
    try:
        common = jnp.broadcast_shapes(found, shape)
    except ValueError:
        raise ValueError(f"A gradient of shape {found} was given for a tensor of shape {shape}.") from None
    padded = (1,) * (len(common) - len(shape)) + shape
    axes = tuple(axis for axis, size in enumerate(padded) if size != common[axis])
    return jnp.broadcast_to(gradient, common).sum(axes).reshape(shape).astype(dtype)
