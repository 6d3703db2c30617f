"""One whole step of MindSpore's THOR optimizer, on flat lists."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
from jax import Array

from msjax.optim import rules, stepping
from msjax.optim.second_order.curvature import MindSporeGpu, Tap, Window
from msjax.optim.second_order.transform import ThorState, new_layer_state, scale_by_thor


class Site(NamedTuple):
    """A tapped parameter: its position, and its tap's static fields."""

    position: int
    kind: Any
    window: Window | None = None


def _tap(site: Site, inputs: Array, grads: Array, scale: Array) -> Tap:
    grads = grads.astype(jnp.float32) / scale
    if site.window is not None:
        if inputs.ndim == len(site.window.size) + 1:
            inputs, grads = inputs[None], grads[None]
        if site.window.channel_major:
            inputs, grads = jnp.moveaxis(inputs, 1, -1), jnp.moveaxis(grads, 1, -1)
    return Tap(inputs, grads, site.kind, site.window)


def thor_step(
    state: tuple[Array, Sequence[Array], Sequence[Array], Sequence[Sequence[Array]]], grads: Sequence[Array],
    seen: Sequence[tuple[Array, Array]], tables: tuple[Array, Array], momentum: Array, weight_decay: Array,
    loss_scale: Array, tap_scale: Array, skip: Array | None,
    *, sites: tuple[Site, ...], norms: tuple[int, ...], decayed: tuple[bool, ...], batch_size: int, frequency: int,
    nesterov: bool, clip: bool,
) -> Any:  # fmt: skip
    """The successor of `state`: the step count, the parameters, their velocities, and for each site its matrices.

    Those are A, G, their inverses, and for a convolution its two normalizers. `seen` has each site's input and output
    gradient, `tables` the rates and dampings by step, and `norms` the positions of the LayerNorm parameters.
    """
    counter, params, velocities, matrices = state
    step, curvature = counter.reshape(()), MindSporeGpu(batch_size)
    rate, damping = (stepping.rate_at(table, step) for table in tables)
    taps = {
        str(site.position): _tap(site, *pair, loss_scale * tap_scale.reshape(())) for site, pair in zip(sites, seen)
    }
    layers = {
        name: new_layer_state(a.shape, g.shape)._replace(a=a, g=g, a_inverse=a_inverse, g_inverse=g_inverse)
        for name, (a, g, a_inverse, g_inverse, *_) in zip(taps, matrices)
    }
    updates, moved = scale_by_thor(damping, frequency=frequency, decay=0, curvature=curvature, out_axis=0).update(
        list(stepping.scale_all(grads, 1 / loss_scale)),
        ThorState(step, layers),
        factors=taps | {str(position): Tap(None, None, "layer_norm") for position in norms},
    )
    updates = stepping.add_decay(updates, params, weight_decay, where=decayed)
    if clip:
        updates = [u / jnp.maximum(jnp.linalg.norm(u.ravel()), 1) for u in updates]
    options: Any = {"rule": rules.momentum, "names": ("lr", "momentum"), "flags": (("nesterov", nesterov),)}
    rows = [stepping.update_one(w, u, [v], [rate, momentum], **options) for w, u, v in zip(params, updates, velocities)]
    renewed = [
        (*moved.layers[name][:4], *map(jnp.float32, curvature.positions(tap) if tap.window else ()))
        for name, tap in taps.items()
    ]
    return stepping.unless(skip, (counter + 1, *zip(*rows), renewed), state)
