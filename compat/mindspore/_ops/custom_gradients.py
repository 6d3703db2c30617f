"""Gradients that the user writes or watches: `bprop`, hooks and recomputation."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax

from mindspore._engine import Graph, capture, current, custom_gradient, dispatch, intercept, local, no_grad
from mindspore._engine.tape import Backward, fitted
from mindspore._ops.base import Tensor
from mindspore._ops.nests import tensors_in, with_tensors


def call_with_bprop(
    forward: Callable[..., Any],
    bprop: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Any,
    weights: Sequence[Any] = (),
) -> Any:
    """Call `forward`; its gradient is `bprop(*args, out, dout)`, one result for each argument.

    For `weights`, `bprop` returns a pair of the arguments' gradients and a dict by Parameter.
    """
    with no_grad():
        result = forward(*args, **kwargs)

    def backward(arrived: list[Any]) -> list[Any]:
        given = bprop(*args, *kwargs.values(), result, with_tensors(result, arrived))
        by_weight: dict[Any, Any] = {}
        if isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], dict):
            given, by_weight = given
        given = given if isinstance(given, (tuple, list)) else (given,)
        if len(given) != len(inputs):
            raise ValueError(
                f"'bprop' must return a gradient for each of its {len(inputs)} inputs, but gave {len(given)}."
            )
        flat = []
        for argument, gradient in zip(inputs, given):
            count = len(tensors_in(argument))
            flat += (
                [gradient] * count if gradient is None or isinstance(argument, Tensor) else tensors_in(gradient)[:count]
            )
        return flat + [by_weight.get(weight) for weight in weights]

    inputs = [*args, *kwargs.values()]
    result = with_tensors(result, attach_gradient([*tensors_in(inputs), *weights], tensors_in(result), backward))
    return result


def attach_gradient(inputs: list[Any], outputs: list[Any], backward: Backward) -> list[Any]:
    """`custom_gradient`, also for a captured graph, which JAX may differentiate after the Python has gone."""
    if not any(getattr(current(tensor).trace, "depth", 0) for tensor in inputs):
        return custom_gradient(inputs, outputs, backward)

    def gradients(*arrived: Any) -> list[Any]:
        found = zip(backward(list(arrived)), inputs)
        return [fitted(0.0 if gradient is None else gradient, x._value.type) for gradient, x in found]

    with intercept(None):
        try:
            with no_grad():
                captured = capture(gradients, [(x.shape, x.dtype.numpy) for x in outputs], "a captured bprop")
        except RuntimeError as error:  # it matters only if a gradient is asked for
            return dispatch(with_gradient, inputs, outputs, [], graph=str(error))
        return dispatch(with_gradient, inputs, outputs, captured.constants, graph=captured.graph)


def with_gradient(inputs: list[Any], outputs: list[Any], constants: list[Any], *, graph: Graph | str) -> list[Any]:
    """`outputs`, whose gradients `graph` maps to those of `inputs`."""
    return _with_gradient(graph, inputs, outputs, constants)


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _with_gradient(graph: Graph | str, inputs: Any, outputs: Any, constants: Any) -> Any:
    return outputs


def _pull(graph: Graph | str, constants: Any, arrived: Any) -> Any:
    if isinstance(graph, str):
        raise RuntimeError(graph)
    return graph(*arrived, *constants), None, None


_with_gradient.defvjp(lambda graph, inputs, outputs, constants: (outputs, constants), _pull)


def watch_gradients(nest: Any, hook: Callable[[tuple[Any, ...]], Any]) -> Any:
    """`nest`, with `hook` called on the tuple of its tensors' gradients; what the hook returns replaces them."""
    tensors = tensors_in(nest)
    if not local.state.tapes or not tensors:
        return nest

    def backward(arrived: list[Any]) -> Sequence[Any]:
        changed = hook(tuple(arrived))
        if changed is None:
            return arrived
        changed = changed if isinstance(changed, (tuple, list)) else (changed,)
        if len(changed) != len(arrived):
            raise TypeError(f"A backward hook must return {len(arrived)} gradients or None, but gave {len(changed)}.")
        return changed

    return with_tensors(nest, custom_gradient(tensors, tensors, backward))


def recompute(block: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Call `block` without keeping its intermediate results: the backward pass computes them again."""
    kwargs.pop("use_reentrant", None)
    starts = [(tape, len(tape.entries)) for tape in local.state.tapes]
    result = block(*args, **kwargs)
    for tape, start in starts:
        tape.forget_since(start)
    return result
