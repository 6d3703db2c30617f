"""Reverse-mode gradients of Python functions and cells."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mindspore._checks import check_bool, check_type
from mindspore._engine import Tape, alias, local, run_outermost, store
from mindspore._engine.tape import fitted
from mindspore._ops.base import Tensor, stop_gradient
from mindspore._ops.nests import Mutable, map_tensors, tensors_in, with_tensors

__all__ = ["get_grad", "grad", "value_and_grad", "vjp"]


class Forward(NamedTuple):
    """A call that was run under a tape."""

    tape: Tape
    arguments: list[Any]
    result: Any


def run_forward(
    fn: Callable[..., Any], args: Sequence[Any], kwargs: Any, positions: Sequence[int], weights: Sequence[Any]
) -> Forward:
    """Call `fn` under a tape that watches the arguments at `positions` and the trainable `weights`."""
    tape, arguments, stand_ins = Tape(), list(args), []

    def watch(tensor: Tensor) -> Tensor:
        if tensor._keeps_node:
            tape.watch(tensor)
            return tensor
        stand_in = tape.watch_argument(tensor)
        stand_ins.append((tensor, stand_in, stand_in._value))
        return stand_in

    for position in positions:
        arguments[position] = map_tensors(watch, args[position])
    for weight in weights:
        if weight.requires_grad:
            tape.watch(weight)
    # In-place operators give a tensor a new identity; the gradient is wanted for the one that came in.
    sources = list(arguments)
    for position in positions:
        sources[position] = map_tensors(alias, arguments[position])
    with tape:
        result = fn(*arguments, **kwargs)
    for tensor, stand_in, value in stand_ins:
        if stand_in._value is not value:
            store(tensor, stand_in)
    return Forward(tape, sources, result)


def pull_back(
    forward: Forward, outputs: Any, sens: Any, positions: Sequence[int], weights: Sequence[Any], *, keep: bool = False
) -> tuple[list[Any], list[Any]]:
    """The gradients for the arguments at `positions`, and for `weights`. A `sens` of None stands for ones."""
    tensors = tensors_in(outputs)
    seeds: list[Any] = [None] * len(tensors)
    if sens is not None:
        given = tensors_in(sens) if isinstance(sens, (tuple, list, dict)) else [sens]
        if len(given) != len(tensors):
            raise ValueError(f"'sens' must have a tensor for each of the {len(tensors)} outputs, but has {len(given)}.")
        seeds = [fitted(seed, tensor._value.type) for seed, tensor in zip(given, tensors)]
    arguments = [forward.arguments[position] for position in positions]
    sources = tensors_in(arguments)
    found = forward.tape.backward(tensors, seeds, [*sources, *weights], keep=keep)
    return (with_tensors(arguments, found), found[len(sources) :]) if arguments else ([], found)


def keep_forward(cell: Any, call: Callable[..., Any], args: Sequence[Any]) -> Any:
    """Run a `set_grad()` cell so that a gradient asked of the same call reuses it: one dropout mask, one update."""
    weights = cell.trainable_params()
    forward = run_forward(call, args, {}, tensor_positions(args), weights)
    kept = forward._replace(result=map_tensors(alias, forward.result))
    local.state.kept_forwards[id(cell)] = cell, _contents(args), {id(w): w._value for w in weights}, kept
    return forward.result


def _kept_forward(fn: Any, args: Sequence[Any], weights: Sequence[Any]) -> Forward | None:
    state = local.state
    kept = state.kept_forwards.pop(id(fn), None)
    if kept is None or state.tapes:
        return None
    _, contents, weight_values, forward = kept
    now = _contents(args)
    same_arguments = len(now) == len(contents) and all(a is b for a, b in zip(now, contents))
    same_weights = all(weight_values.get(id(w)) is w._value for w in weights if w.requires_grad)
    return forward if same_arguments and same_weights else None


def _contents(args: Sequence[Any]) -> list[Any]:
    return [arg._value if isinstance(arg, Tensor) else arg for arg in args]


def tensor_positions(args: Sequence[Any]) -> list[int]:
    """The positions of the arguments that have gradients."""
    return [position for position, arg in enumerate(args) if isinstance(arg, (Tensor, Mutable))]


def differentiate(
    fn: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Any,
    positions: Sequence[int],
    weights: Sequence[Any],
    sens: Any = None,
    has_aux: bool = False,
) -> tuple[Any, list[Any], list[Any]]:
    """The result of `fn`, the gradients for the arguments at `positions`, and those for `weights`."""
    state = local.state
    if not state.inside:
        return run_outermost(fn, differentiate, (fn, args, kwargs, positions, weights, sens, has_aux), {})
    forward = _kept_forward(fn, args, weights) if state.kept_forwards and not kwargs else None
    if forward is None:
        forward = run_forward(fn, args, kwargs, positions, weights)
    result = outputs = forward.result
    if has_aux:
        outputs, result = split_aux(result)
    return (result, *pull_back(forward, outputs, sens, positions, weights))


def split_aux(result: Any) -> tuple[Any, Any]:
    if not isinstance(result, (tuple, list)) or len(result) < 2:
        raise ValueError("With has_aux=True, the function must return a tuple of at least two values.")
    return result[0], (result[0], *stop_gradient(tuple(result[1:])))


def output_and_aux(result: Any) -> tuple[Any, Any]:
    """The first result, and the other one or a tuple of the others."""
    output, *aux = split_aux(result)[1]
    return output, aux[0] if len(aux) == 1 else tuple(aux)


def weight_list(owner: str, weights: Any) -> tuple[Any, ...]:
    listed = () if weights is None else (weights,) if isinstance(weights, Tensor) else tuple(weights)
    for weight in listed:
        if not getattr(weight, "_keeps_node", False):
            raise TypeError(f"For '{owner}', 'weights' must hold Parameters, but got {type(weight).__name__}.")
    return listed


def position_list(owner: str, grad_position: Any) -> tuple[int, ...]:
    positions = () if grad_position is None else check_type(owner, "grad_position", grad_position, (int, tuple, list))
    positions = (positions,) if isinstance(positions, int) else tuple(positions)
    for position in positions:
        if check_type(owner, "grad_position", position, int) < 0:
            raise ValueError(f"For '{owner}', 'grad_position' must not be negative, but got {grad_position}.")
    return positions


def value_and_grad(
    fn: Callable[..., Any],
    grad_position: Any = 0,
    weights: Any = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Callable[..., Any]:
    """A function that gives the result of `fn` and its gradients.

    The gradients are for the arguments at `grad_position`, for `weights`, or a pair of both. Every output is seeded
    with ones, or with the last argument under `sens_param`; under `has_aux` only the first output counts.
    """
    if grad_position is None and weights is None:
        raise ValueError("For 'grad', 'grad_position' and 'weights' cannot both be None.")
    check_bool("grad", "has_aux", has_aux)
    wanted, parameters = position_list("grad", grad_position), weight_list("grad", weights)
    one_weight = isinstance(weights, Tensor)

    def gradient_function(*args: Any, **kwargs: Any) -> Any:
        sens = None
        if sens_param:
            args, sens = (args, kwargs.pop("sens")) if "sens" in kwargs else (args[:-1], args[-1])
        positions: Sequence[int] = wanted
        if wanted:
            if max(wanted) >= len(args):
                raise IndexError(f"For 'grad', 'grad_position' is {grad_position}, but there are {len(args)} inputs.")
            positions = [position for position in wanted if isinstance(args[position], (Tensor, Mutable))]
        result, by_input, by_weight = differentiate(fn, args, kwargs, positions, parameters, sens, has_aux)
        if return_ids:
            by_input = list(zip(positions, by_input))
            by_weight = [(weight.name, gradient) for weight, gradient in zip(parameters, by_weight)]
        for_weights = by_weight[0] if one_weight else tuple(by_weight)
        if grad_position is None:
            return result, for_weights
        for_inputs = by_input[0] if len(by_input) == 1 else tuple(by_input)
        return result, for_inputs if weights is None else (for_inputs, for_weights)

    return gradient_function


def grad(
    fn: Callable[..., Any],
    grad_position: Any = 0,
    weights: Any = None,
    has_aux: bool = False,
    return_ids: bool = False,
    sens_param: bool = False,
) -> Callable[..., Any]:
    """Like `value_and_grad`, but gives only the gradients, and under `has_aux` the other outputs with them."""
    both = value_and_grad(fn, grad_position, weights, has_aux, return_ids, sens_param)

    def gradient_function(*args: Any, **kwargs: Any) -> Any:
        result, gradients = both(*args, **kwargs)
        return (gradients, result[1:]) if has_aux else gradients

    return gradient_function


def get_grad(gradients: Any, identifier: Any) -> Any:
    """The gradient for a position or a Parameter, from what `grad(return_ids=True)` gave."""
    key = getattr(identifier, "name", None) or check_type("get_grad", "identifier", identifier, int)
    pending = [gradients]
    while pending:
        item = pending.pop()
        if isinstance(item, tuple) and len(item) == 2 and isinstance(item[0], (int, str)):
            if item[0] == key:
                return item[1]
        elif isinstance(item, tuple):
            pending += item
    raise RuntimeError(f"For 'get_grad', there is no gradient for {key!r}.")


def vjp(fn: Callable[..., Any], *inputs: Any, weights: Any = None, has_aux: bool = False) -> tuple[Any, ...]:
    """The result of `fn`, and a function from the gradients of that result to those of the inputs and weights."""
    positions, parameters = tensor_positions(inputs), weight_list("vjp", weights)
    forward = run_forward(fn, inputs, {}, positions, parameters)
    outputs, aux = output_and_aux(forward.result) if has_aux else (forward.result, None)
    recorded = map_tensors(alias, outputs)

    def pullback(*sens: Any) -> Any:
        by_input, by_weight = pull_back(forward, recorded, sens, positions, parameters, keep=True)
        if weights is None:
            return tuple(by_input)
        return tuple(by_input), by_weight[0] if isinstance(weights, Tensor) else tuple(by_weight)

    return (outputs, pullback, aux) if has_aux else (outputs, pullback)
