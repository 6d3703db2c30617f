"""THOR as an optax transform."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from msjax.names import named_leaves
from msjax.optim import transforms
from msjax.optim.rules import Scalar
from msjax.optim.second_order import blocks
from msjax.optim.second_order.curvature import Curvature, PerSample, Tap

if TYPE_CHECKING:
    from optax import GradientTransformationExtraArgs, ScalarOrSchedule


class LayerState(NamedTuple):
    a: Array
    g: Array
    a_inverse: Array
    g_inverse: Array
    trace: Array  # of the damped Fisher block when it was last inverted
    settled: Array  # the trace rule has stopped inverting this layer


Layers = dict[str, LayerState]


class ThorState(NamedTuple):
    count: Array  # type: ignore[assignment]
    layers: Layers


def _bias_of(name: str, leaves: Mapping[str, Any], curvature: Curvature) -> str | None:
    """The name of the bias that is preconditioned together with a weight."""
    owner, dot, last = name.rpartition(".")
    bias = f"{owner}{dot}bias"
    folded = curvature.folds_bias and last in ("kernel", "weight") and bias in leaves and leaves[bias].ndim == 1
    return bias if folded else None


def new_layer_state(a: tuple[int, ...], g: tuple[int, ...]) -> LayerState:
    zeros = [jnp.zeros(shape, jnp.float32) for shape in (a, g, ())]
    return LayerState(zeros[0], zeros[1], blocks.identity(a), blocks.identity(g), zeros[2], jnp.zeros((), bool))


def scale_by_thor(
    damping: ScalarOrSchedule = 3e-3, *, frequency: int = 20, decay: float = 0.8, max_norm: Scalar | None = None,
    trace_thresholds: tuple[float, float] = (0.0, 0.0), curvature: Curvature = PerSample(),
    out_axis: int | None = None,
) -> GradientTransformationExtraArgs:  # fmt: skip
    """Replace each layer's gradient by `Ĝ⁻¹ g Â⁻¹`; call `update(grads, state, params, factors=taps)`.

    `taps` maps a weight's dotted path to its `Tap`. A name that ends in "embedding" or "embedding_table" is a
    table's. Another weight has its outputs on `out_axis`: by default 0 if its name ends in "weight", as in MindSpore,
    and else -1, as in Flax. Every `frequency` steps the taps enter running averages with weight `1 - decay`, which are
    inverted block by block; the steps between do none of that work. `max_norm` bounds the whole update's Fisher norm
    `√(u·g)`.

    `trace_thresholds` is the paper's `(ω1, ω2)`. A layer is inverted again only if the trace of its damped Fisher
    block has changed by more than ω1, relatively, since the last time, and never again once by less than ω2.
    """
    import optax  # here, because the facade shares this package and must import quickly

    def outputs_last(name: str, table: bool) -> bool:
        return table or (not name.endswith("weight") if out_axis is None else out_axis != 0)

    def as_matrix(name: str, weight: Array, table: bool) -> Array:
        """`(inputs, outputs)`."""
        return weight.reshape(-1, weight.shape[-1]) if outputs_last(name, table) else weight.reshape(len(weight), -1).T

    def init(params: Any) -> ThorState:
        leaves, layers = named_leaves(params), {}
        for name, weight in leaves.items():
            if weight.ndim > 1:
                table = name.endswith(("embedding", "embedding_table"))
                inputs, outputs = as_matrix(name, weight, table).shape
                inputs += _bias_of(name, leaves, curvature) is not None
                layers[name] = new_layer_state(*curvature.block_shapes(inputs, outputs, table))
        return ThorState(jnp.zeros((), jnp.int32), layers)

    def inverted(layers: Layers, taps: Mapping[str, Tap], damping: Array) -> Layers:
        factors = [factor for layer in layers.values() for factor in (layer.a, layer.g)]
        shares = [share for name, x in layers.items() for share in curvature.dampings(taps[name], x.a, x.g, damping)]
        found = iter(blocks.damped_inverses(factors, shares))
        return {name: layer._replace(a_inverse=next(found), g_inverse=next(found)) for name, layer in layers.items()}

    def by_trace_rule(layer: LayerState, tap: Tap, damping: Array, size: int) -> LayerState:
        trace = jnp.abs(blocks.trace(layer.a) * blocks.trace(layer.g) + damping * size)
        change = jnp.where(layer.settled, 0, jnp.abs(trace - layer.trace) / layer.trace)
        return lax.cond(
            change > trace_thresholds[0],
            lambda: inverted({"": layer._replace(trace=trace)}, {"": tap}, damping)[""],
            lambda: layer._replace(settled=change < trace_thresholds[1]),
        )

    def refreshed(layers: Layers, taps: Mapping[str, Tap], leaves: Any, count: Array, damping: Array) -> Layers:
        rounds = (count // frequency).astype(jnp.float32)
        kept = jnp.minimum(decay, rounds / (rounds + 1))  # a plain mean until the average has filled
        averaged = {}
        for name, layer in layers.items():
            bias = _bias_of(name, leaves, curvature) is not None
            a, g = curvature.factors(taps[name], (layer.a.shape, layer.g.shape), bias)
            if decay:
                a, g = kept * layer.a + (1 - kept) * a, kept * layer.g + (1 - kept) * g
            averaged[name] = layer._replace(a=a, g=g)
        if not any(trace_thresholds):
            return inverted(averaged, taps, damping)
        return {name: by_trace_rule(layer, taps[name], damping, leaves[name].size) for name, layer in averaged.items()}

    def update(grads: Any, state: ThorState, params: Any = None, *, factors: Mapping[str, Tap], **_: Any) -> Any:
        leaves = named_leaves(grads)
        if unknown := [name for name in factors if name not in leaves]:
            raise ValueError(f"There are factors for {unknown}, but the parameters are {list(leaves)}.")
        now = jnp.asarray(damping(state.count) if callable(damping) else damping, jnp.float32)
        tapped = {name: state.layers[name] for name, tap in factors.items() if tap.kind != "layer_norm"}
        due = state.count % frequency == 0
        layers = lax.cond(due, lambda old: refreshed(old, factors, leaves, state.count, now), lambda old: old, tapped)
        moved = {name: curvature.elementwise(factors.get(name), grad, now) for name, grad in leaves.items()}
        for name, layer in layers.items():
            bias, table = _bias_of(name, leaves, curvature), factors[name].kind == "embedding"
            matrix = as_matrix(name, leaves[name], table).astype(jnp.float32) * curvature.gain(factors[name])
            matrix = matrix if bias is None else jnp.vstack([matrix, leaves[bias].astype(jnp.float32)])
            matrix = blocks.multiply(layer.g_inverse, blocks.multiply(layer.a_inverse, matrix).T).T
            if bias is not None:
                matrix, moved[bias] = matrix[:-1], matrix[-1]
            moved[name] = (matrix if outputs_last(name, table) else matrix.T).reshape(leaves[name].shape)
        shrink: Scalar = 1.0
        if max_norm is not None:
            norm = jnp.sqrt(jnp.abs(sum(jnp.vdot(moved[name], grad) for name, grad in leaves.items())))
            shrink = max_norm / jnp.maximum(norm, max_norm)
        updates = [(moved[name] * shrink).astype(grad.dtype) for name, grad in leaves.items()]
        return jax.tree.unflatten(jax.tree.structure(grads), updates), ThorState(state.count + 1, state.layers | layers)

    return optax.GradientTransformationExtraArgs(init, update)


def thor(
    learning_rate: ScalarOrSchedule = 0.01, damping: ScalarOrSchedule = 3e-3, momentum: Scalar = 0.9,
    *, weight_decay: Scalar = 0.0, nesterov: bool = False, max_norm: Scalar | None = 1.0, **options: Any,
) -> GradientTransformationExtraArgs:  # fmt: skip
    """`scale_by_thor`, which takes `options`, followed by weight decay and momentum."""
    import optax

    return optax.chain(
        scale_by_thor(damping, max_norm=max_norm, **options),
        optax.add_decayed_weights(weight_decay),
        transforms.momentum(learning_rate, momentum, nesterov=nesterov),
    )
