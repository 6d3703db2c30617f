"""Forward-mode gradients, Jacobians and vectorisation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from mindspore._checks import check_axis
from mindspore._engine import Graph, capture, dispatch, graph_semantics, intercept
from mindspore._engine.reading import defer
from mindspore._engine.tape import fitted
from mindspore._ops.gradients import output_and_aux, position_list, pull_back, run_forward, tensor_positions
from mindspore._ops.nests import tensors_in, with_tensors
from msjax.ops.creation import unit_vectors

__all__ = ["jacfwd", "jacrev", "jvp", "linearize", "vmap"]


def linearize(fn: Callable[..., Any], inputs: Any) -> tuple[Any, Callable[..., Any]]:
    """The result of `fn`, and a function from tangents of the inputs to those of the result."""
    args = inputs if isinstance(inputs, (tuple, list)) else (inputs,)
    forward = run_forward(fn, args, {}, tensor_positions(args), ())
    sources = tensors_in(forward.arguments)

    def push(*tangents: Any) -> Any:
        given = tensors_in(tangents)
        if len(given) != len(sources):
            raise ValueError(f"For 'jvp', {len(sources)} inputs need as many tangents, but got {len(given)}.")
        seeds = [fitted(tangent, source._value.type) for tangent, source in zip(given, sources)]
        return with_tensors(forward.result, forward.tape.forward(sources, seeds, tensors_in(forward.result)))

    return forward.result, push


def jvp(fn: Callable[..., Any], inputs: Any, v: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """The result of `fn` and its derivative along `v`; under `has_aux`, then the other outputs."""
    result, push = linearize(fn, inputs)
    if has_aux:
        output, aux = output_and_aux(result)
        return output, push(v)[0], aux
    return result, push(v)


def jacrev(fn: Callable[..., Any], grad_position: Any = 0, has_aux: bool = False) -> Callable[..., Any]:
    """A function that gives the Jacobians of `fn`, by reverse mode: for each output, one per chosen input."""

    def blocks(forward: Any, outputs: list[Any], positions: Sequence[int]) -> list[list[Any]]:
        def rows(output: Any) -> list[Any]:
            found = vmap(lambda seed: pull_back(forward, output, seed, positions, (), keep=True)[0])(_basis(output))
            return [row.reshape(output.shape + row.shape[1:]) for row in found]

        return [rows(output) for output in outputs]

    return _jacobian(fn, position_list("jacrev", grad_position), has_aux, blocks)


def jacfwd(fn: Callable[..., Any], grad_position: Any = 0, has_aux: bool = False) -> Callable[..., Any]:
    """Like `jacrev`, by forward mode."""

    def blocks(forward: Any, outputs: list[Any], positions: Sequence[int]) -> list[list[Any]]:
        def columns(source: Any) -> list[Any]:
            found = vmap(lambda seed: forward.tape.forward([source], [seed], outputs), out_axes=-1)(_basis(source))
            return [column.reshape(column.shape[:-1] + source.shape) for column in found]

        return [list(row) for row in zip(*(columns(forward.arguments[position]) for position in positions))]

    return _jacobian(fn, position_list("jacfwd", grad_position), has_aux, blocks)


def _jacobian(fn: Callable[..., Any], positions: Sequence[int], has_aux: bool, blocks: Any) -> Callable[..., Any]:
    def jacobian_function(*args: Any) -> Any:
        forward = run_forward(fn, args, {}, positions, ())
        output, aux = output_and_aux(forward.result) if has_aux else (forward.result, None)
        found = [row[0] if len(row) == 1 else tuple(row) for row in blocks(forward, tensors_in(output), positions)]
        jacobians = found[0] if len(found) == 1 else tuple(found)
        return (jacobians, aux) if has_aux else jacobians

    return jacobian_function


def _basis(like: Any) -> Any:
    return dispatch(unit_vectors, like.detach())


def vmap(fn: Callable[..., Any], in_axes: Any = 0, out_axes: Any = 0) -> Callable[..., Any]:
    """Map `fn` over an axis of its inputs, as one batched computation. An axis of None leaves an input whole."""

    cells = list(fn) if type(fn).__name__ == "CellList" else []  # type: ignore[call-overload]

    def mapped_function(*args: Any) -> Any:
        tensors, axes = tensors_in(args), _axis_per_tensor(args, in_axes, "in_axes")
        axes = [None if axis is None else check_axis("vmap", axis, x.ndim) for x, axis in zip(tensors, axes)]
        mapped = [(x, axis) for x, axis in zip(tensors, axes) if axis is not None]
        sizes = {x.shape[axis] for x, axis in mapped} | ({len(cells)} if cells else set())
        if len(sizes) != 1:
            raise ValueError(f"For 'vmap', the mapped axes must have one size, but got {sorted(sizes)}.")

        def call(function: Callable[..., Any], *slices: Any) -> Any:
            rest = iter(slices)
            return function(*with_tensors(args, [x if axis is None else next(rest) for x, axis in zip(tensors, axes)]))

        if cells or any(x._keeps_node for x, _ in mapped):
            return _map_by_loop(cells or [fn] * sizes.pop(), call, mapped, out_axes)
        examples = [(x.shape[:axis] + x.shape[axis + 1 :], x.dtype.numpy) for x, axis in mapped]
        captured = capture(lambda *slices: call(fn, *slices), examples, "vmap", checked=True)
        if captured.written:
            raise RuntimeError(f"For 'vmap', {captured.written[0].name} cannot take a different value for each slice.")
        count = len(captured.graph.outputs) - len(captured.checks)
        result_axes = _axis_per_tensor(captured.rebuild([tensors[0]] * count), out_axes, "out_axes")
        with intercept(None):
            results = dispatch(
                _batched,
                [x for x, _ in mapped],
                captured.constants,
                graph=captured.graph,
                in_axes=tuple(axis for _, axis in mapped),
                out_axes=(*result_axes, *[0] * len(captured.checks)),
            )
        for check, outcome in zip(captured.checks, results[count:]):
            defer(check._replace(outcome=outcome._value))
        return captured.rebuild(results)

    return mapped_function


def _batched(mapped: list[Any], constants: list[Any], *, graph: Graph, in_axes: Any, out_axes: Any) -> list[Any]:
    return jax.vmap(lambda *slices: graph(*slices, *constants), in_axes, list(out_axes))(*mapped)


def _map_by_loop(functions: list[Any], call: Any, mapped: list[tuple[Any, int]], out_axes: Any) -> Any:
    """For a list of cells, each with its own weights, and for Parameters, whose slices may be assigned to."""
    with graph_semantics(False):  # the slices must be views
        slices = [[x[(slice(None),) * axis + (index,)] for x, axis in mapped] for index in range(len(functions))]
    results = [call(function, *row) for function, row in zip(functions, slices)]
    columns = zip(zip(*map(tensors_in, results)), _axis_per_tensor(results[0], out_axes, "out_axes"))
    return with_tensors(results[0], [dispatch(jnp.stack, list(column), axis=axis or 0) for column, axis in columns])


def _axis_per_tensor(nest: Any, axes: Any, name: str) -> list[int | None]:
    if not isinstance(axes, (tuple, list)):
        return [axes] * len(tensors_in(nest))
    items = nest if isinstance(nest, (tuple, list)) else (nest,)
    if len(items) != len(axes):
        raise ValueError(f"For 'vmap', '{name}' has {len(axes)} entries for {len(items)} values.")
    return [axis for item, entry in zip(items, axes) for axis in _axis_per_tensor(item, entry, name)]
