"""Compiling a Flax NNX model: one whole training step, or its forward pass."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from flax import nnx
from jax import Array, lax

from msjax.amp.loss_scale import DynamicLossScale, all_finite
from msjax.names import named_leaves, with_leaves
from msjax.ops import cpu
from msjax.optim import value_grads_and_factors
from msjax.optim.second_order.transform import ThorState

__all__ = ["TrainState", "make_predict", "make_step", "update_model"]

Arrays = dict[str, Array]


class TrainState(NamedTuple):
    """All that a step changes. Plain dicts by dotted name cost far less to pass than a module's graph."""

    params: Arrays
    variables: Arrays  # those that are not trained: moving statistics, random streams, frozen parameters
    opt_state: Any
    loss_scale: DynamicLossScale | None
    skipped: Array | None  # how many steps have overflowed, if the loss is scaled


def make_step(
    model: nnx.Module, loss_fn: Callable[..., Any], optimizer: optax.GradientTransformation,
    *, has_aux: bool = False, wrt: nnx.filterlib.Filter = nnx.Param, loss_scale: float | DynamicLossScale | None = None,
    accumulate: int = 1, donate: bool = True, cpu_kernels: bool = True, fuse_attention: bool = True, jit: bool = True,
) -> tuple[Callable[..., tuple[TrainState, Any]], TrainState]:  # fmt: skip
    """`(step, state)`, where `step(state, *batch)` gives the next state and the result of `loss_fn(model, *batch)`.

    `loss_fn` gets a copy of `model` in training mode, and returns the batch's mean loss, or `(loss, aux)` with
    `has_aux`. `wrt` picks the parameters to train. An optimizer that includes THOR is given its factors.

    With `loss_scale`, a step whose gradients overflow changes no weights or statistics. `accumulate` cuts the batch
    into that many parts along axis 0 and runs them in turn; `aux` is then stacked. With `donate`, a state is used up
    by the step. `cpu_kernels` and, on a GPU, `fuse_attention` let layers use faster forms that have no forward mode.
    Without `jit` the step is a plain function, to put under a transformation of your own.
    """
    if accumulate < 1:
        raise ValueError(f"'accumulate' must be at least 1, but got {accumulate}.")
    trainee, compiler_options = _tuned_copy(model, cpu_kernels, fuse_attention)
    trainee.train()
    graph, *parts = nnx.split(trainee, nnx.All(nnx.Param, wrt), ...)
    state = _first_state(named_leaves(parts[0]), named_leaves(parts[1]), optimizer, loss_scale)
    skeleton = jax.tree.map(lambda _: 0, parts)  # so that the step keeps no weights alive
    differentiate = value_grads_and_factors if _holds_thor(state.opt_state) else _value_and_grads

    def gradients(state: TrainState, variables: Arrays, batch: tuple[Any, ...]) -> tuple[Arrays, Arrays, Any, Any]:
        """The moved variables, the gradients, the result of `loss_fn`, and THOR's taps."""

        def scaled_loss(model: nnx.Module) -> tuple[Array, Any]:
            result = loss_fn(model, *batch)
            loss = result[0] if has_aux else result
            return loss if state.loss_scale is None else state.loss_scale.scale(jnp.float32(1) * loss), result

        model = nnx.merge(graph, *map(with_leaves, skeleton, (state.params, variables)))
        (_, result), grads, taps = differentiate(scaled_loss, has_aux=True)(model)
        grads, moved = named_leaves(grads), named_leaves(nnx.state(model))
        taps = {name: tap for name, tap in taps.items() if name in state.params}
        return {name: moved[name] for name in variables}, {name: grads[name] for name in state.params}, result, taps

    def accumulated(state: TrainState, batch: tuple[Any, ...]) -> tuple[Arrays, Arrays, Any, Any]:
        def add(carried: Any, part: Any) -> Any:
            part = jax.tree.map(lambda whole, rows: whole if rows is None else rows, batch, part)
            variables, grads, *rest = gradients(state, carried[0], part)
            return (variables, jax.tree.map(lambda total, g: total + g / accumulate, carried[1], grads)), rest

        start = state.variables, optax.tree.zeros_like(state.params)
        parts = jax.tree.map(lambda x: _cut(x, accumulate), batch)
        (variables, grads), (results, taps) = lax.scan(add, start, parts, accumulate)
        taps = {name: tap.divided(accumulate) for name, tap in jax.tree.map(_joined, taps).items()}
        return variables, grads, (results[0].mean(0), results[1]) if has_aux else results.mean(0), taps

    def step(state: TrainState, *batch: Any) -> tuple[TrainState, Any]:
        found = gradients(state, state.variables, batch) if accumulate == 1 else accumulated(state, batch)
        (variables, grads, result, taps), scale = found, state.loss_scale
        if scale is not None:
            grads, taps = scale.unscale(grads), {name: tap.divided(scale.value) for name, tap in taps.items()}
        factors = {"factors": taps} if differentiate is value_grads_and_factors else {}
        updates, opt_state = optimizer.update(grads, state.opt_state, state.params, **factors)
        moved = state._replace(
            params=optax.apply_updates(state.params, updates), variables=variables, opt_state=opt_state
        )
        return moved if scale is None else _unless_overflowed(all_finite(grads), moved, state), result

    if not jit:
        return step, state
    return jax.jit(step, donate_argnums=(0,) if donate else (), compiler_options=compiler_options), state


def make_predict(model: nnx.Module) -> Callable[..., Any]:
    """A compiled call of `model` in inference mode, with the weights that it has now and the faster kernels."""
    copy, compiler_options = _tuned_copy(model, cpu_kernels=True, fuse_attention=True)
    copy.eval()
    graph, state = nnx.split(copy)
    arrays, tree = jax.tree.flatten(state)  # a list costs far less to pass

    def predict(arrays: list[Array], /, *inputs: Any, **named: Any) -> Any:
        return nnx.merge(graph, jax.tree.unflatten(tree, arrays))(*inputs, **named)  # type: ignore[operator]

    return functools.partial(jax.jit(predict, compiler_options=compiler_options), arrays)


def update_model(model: nnx.Module, state: TrainState) -> None:
    """Copy the parameters and other variables of `state` into `model`, with their sharding."""
    copies = jax.tree.map(jnp.copy, {**state.params, **state.variables})  # the next step may use up the state's own
    nnx.update(model, with_leaves(nnx.state(model), copies))


def _tuned_copy(model: nnx.Module, cpu_kernels: bool, fuse_attention: bool) -> tuple[nnx.Module, Any]:
    """A copy whose layers use the faster forms for the device that it is on, and the compiler options they need."""
    platforms = {device.platform for x in jax.tree.leaves(nnx.state(model)) for device in _devices(x)}
    on_cpu, on_gpu = cpu_kernels and platforms <= {"cpu"}, fuse_attention and platforms == {"gpu"}
    copy = nnx.clone(model)
    copy.set_attributes(cpu_kernels=on_cpu, fuse_attention=on_gpu, raise_if_not_found=False)
    return copy, cpu.COMPILER_OPTIONS if on_cpu else None


def _first_state(params: Arrays, variables: Arrays, optimizer: Any, scale: Any) -> TrainState:
    if scale is not None:
        scale = scale if isinstance(scale, DynamicLossScale) else DynamicLossScale(scale, factor=1)
        scale = DynamicLossScale(*map(jnp.asarray, scale, (jnp.float32, jnp.float32, jnp.int32, jnp.int32)))
    state = TrainState(params, variables, optimizer.init(params), scale, None if scale is None else jnp.int32(0))
    # Donation must not take the model's own buffers, nor one buffer twice.
    state = jax.tree.map(jnp.copy, state)
    mesh = next(filter(None, map(_mesh_of, params.values())), None)
    if mesh is None:
        return state
    # The step would move counters and the like onto the mesh itself, and then be compiled a second time.
    return jax.tree.map(lambda x: x if _mesh_of(x) else jax.device_put(x, jax.NamedSharding(mesh, jax.P())), state)


def _mesh_of(x: Array) -> Any:
    return None if isinstance(x, jax.core.Tracer) else getattr(x.sharding, "mesh", None)


def _devices(x: Any) -> set[Any]:
    return x.devices() if isinstance(x, jax.Array) and not isinstance(x, jax.core.Tracer) else {jax.devices()[0]}


def _holds_thor(opt_state: Any) -> bool:
    return any(isinstance(x, ThorState) for x in jax.tree.leaves(opt_state, lambda x: isinstance(x, ThorState)))


def _value_and_grads(loss_fn: Callable[..., Any], *, has_aux: bool) -> Callable[..., Any]:
    """`value_grads_and_factors` without the factors."""
    return lambda model: (*nnx.value_and_grad(loss_fn, has_aux=has_aux)(model), {})


def _cut(x: Array, count: int) -> Array | None:
    """Part `i` takes every `count`-th row from row `i`, so that a sharded batch gives every device a share of it."""
    if not jnp.ndim(x):
        return None  # every part gets a scalar whole
    if len(x) % count:
        raise ValueError(f"A batch of shape {x.shape} cannot be cut into {count} equal parts.")
    return x.reshape(-1, count, *x.shape[1:]).swapaxes(0, 1)


def _joined(parts: Array) -> Array:
    """The opposite of `_cut`."""
    return parts.swapaxes(0, 1).reshape(-1, *parts.shape[2:])


def _unless_overflowed(finite: Array, moved: TrainState, before: Any) -> TrainState:
    def choose(new: Array, old: Array) -> Array:
        return jnp.where(finite, new, old)

    params, opt_state = jax.tree.map(choose, (moved.params, moved.opt_state), (before.params, before.opt_state))
    # Random streams move on, or a mask that overflowed would be drawn again.
    variables = {
        name: choose(x, before.variables[name]) if jnp.issubdtype(x.dtype, jnp.inexact) else x
        for name, x in moved.variables.items()
    }
    return TrainState(params, variables, opt_state, before.loss_scale.adjust(finite), before.skipped + ~finite)
