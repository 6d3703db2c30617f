"""Applying an update rule: to one tensor, to some of its rows, or to a whole parameter list at once."""

import functools
import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array

from msjax.optim.rules import Rule, Updated, lars_gradient

Flags = tuple[tuple[str, Any], ...]
OneOrEach = Array | Sequence[Array]


@functools.cache
def arguments_of(rule: Rule) -> frozenset[str]:
    """The argument names of a rule, which say what it wants beside its hyperparameters."""
    return frozenset(inspect.signature(rule).parameters)


def run_rule(rule: Rule, w: Array, g: Array, slots: Sequence[Array], hyper: Mapping[str, Any], flags: Flags) -> Updated:
    """Run a rule in at least float32. The slots come back as they were typed; the update stays wide."""
    if g.shape != w.shape:
        raise ValueError(f"A gradient must have its parameter's shape {w.shape}, but got {g.shape}.")
    wide = jnp.promote_types(w.dtype, jnp.float32)
    hyper = {name: jnp.asarray(value, wide) for name, value in hyper.items()}
    hyper = {name: value.reshape(()) if value.size == 1 else value for name, value in hyper.items()}
    wanted = arguments_of(rule)
    for beta in ("beta1", "beta2"):
        if f"{beta}_power" in wanted and f"{beta}_power" not in hyper:
            hyper[f"{beta}_power"] = hyper[beta] ** hyper["step"]
    if "step" not in wanted:
        hyper.pop("step", None)
    update, *moved = rule(*(x.astype(wide) for x in (w, g, *slots)), **hyper, **dict(flags))
    return update, *(new.astype(old.dtype) for new, old in zip(moved, slots, strict=True))


def update_one(
    w: Array, g: Array, slots: Sequence[Array], values: Sequence[Any],
    *, rule: Rule, names: tuple[str, ...], flags: Flags = (),
) -> Updated:  # fmt: skip
    """The new weight and slots of one tensor; `values` are the hyperparameters called `names`."""
    update, *moved = run_rule(rule, w, g, slots, dict(zip(names, values)), flags)
    return (w + update).astype(w.dtype), *moved


_update_by_shape = jax.jit(update_one, static_argnames=("rule", "names", "flags"))  # traced once for each shape


def update_rows(
    w: Array, g: Array, slots: Sequence[Array], values: Sequence[Any], rows: Array,
    *, rule: Rule, names: tuple[str, ...], flags: Flags = (), lazy: bool = True,
) -> Updated:  # fmt: skip
    """`update_one` for a gradient given only at `rows`, whose repeats add up. If `lazy`, no other row changes."""
    dense = jnp.zeros(w.shape, g.dtype).at[rows].add(g)
    moved = update_one(w, dense, slots, values, rule=rule, names=names, flags=flags)
    return tuple(old.at[rows].set(new[rows]) for new, old in zip(moved, (w, *slots))) if lazy else moved


def rate_at(rate: Array, step: Array) -> Array:
    """A scalar rate, or the entry of a table for `step`; a table holds its last value."""
    rate = jnp.asarray(rate)
    return rate if rate.ndim == 0 else rate[jnp.minimum(step.reshape(()), rate.size - 1)]


def each(value: Any, count: int) -> Sequence[Any]:
    """One entry for each of `count` parameters, from a shared value or a list of them."""
    return value if isinstance(value, (list, tuple)) else [value] * count


def add_decay(
    grads: Sequence[Array], params: Sequence[Array], decays: OneOrEach, *, where: tuple[bool, ...]
) -> tuple[Array, ...]:
    """Add `decay * w` to the gradients marked in `where`."""
    rows = zip(grads, params, each(decays, len(params)), where, strict=True)
    return tuple(g + (jnp.reshape(decay, ()) * w).astype(g.dtype) if marked else g for g, w, decay, marked in rows)


def centralize(grads: Sequence[Array], *, where: tuple[bool, ...]) -> tuple[Array, ...]:
    """Subtract each output unit's mean. As in MindSpore, only where axis 1 is a multiple of 16."""
    return tuple(
        g - g.mean(tuple(range(1, g.ndim)), keepdims=True) if marked and g.ndim > 1 and g.shape[1] % 16 == 0 else g
        for g, marked in zip(grads, where, strict=True)
    )


def scale_all(grads: Sequence[Array], factor: Array) -> tuple[Array, ...]:
    """Multiply every gradient, keeping its dtype."""
    return tuple((g * factor).astype(g.dtype) for g in grads)


def unless(skip: Array | None, new: Any, old: Any) -> Any:
    """The leaves of `new`, or those of `old` if `skip` holds."""
    if skip is None:
        return new
    kept = [jnp.where(skip.reshape(()), b, a) for a, b in zip(jax.tree.leaves(new), jax.tree.leaves(old), strict=True)]
    return jax.tree.unflatten(jax.tree.structure(new), kept)


def update_all(
    state: Sequence[Array], grads: Sequence[Array], rates: OneOrEach, decays: OneOrEach | None,
    values: Sequence[Any], grad_scale: Array | None, skip: Array | None,
    *, rule: Rule, names: tuple[str, ...], flags: Flags, powers: int = 0, first_step: int = 0,
    decayed: tuple[bool, ...] = (), centralized: tuple[bool, ...] = (), maximize: bool = False,
    sparse: tuple[bool, ...] = (), lazy: bool = False,
) -> list[Array]:  # fmt: skip
    """One whole optimizer step: decay, centralize and unscale the gradients, look up the rates, and run the rule.

    `state` is flat, and its successor is returned: the step counter (which starts at `first_step`), `powers` running
    powers of beta1 and beta2, the parameters, then one slot after another, each for all parameters. If `skip` holds,
    nothing changes.

    A gradient marked in `sparse` stands for its rows that are not all zero. Only those are decayed and, if `lazy`, only
    those change.
    """
    count, counter, tensors = len(grads), state[0], state[1 + powers :]
    params = tensors[:count]
    taken = (counter - first_step).astype(jnp.int32)
    hyper = dict(zip(names, values), step=taken + 1)
    raised = [power * hyper[beta] for power, beta in zip(state[1 : 1 + powers], ("beta1", "beta2"))]
    hyper.update(zip(("beta1_power", "beta2_power"), raised))

    decoupled = "weight_decay" in arguments_of(rule)
    grads = [-g for g in grads] if maximize else grads
    used = {
        i: (g != 0).any(tuple(range(1, g.ndim)), keepdims=True) for i, g in enumerate(grads) if sparse and sparse[i]
    }
    if decays is not None and not decoupled:
        grads = add_decay(grads, [w * used[i] if i in used else w for i, w in enumerate(params)], decays, where=decayed)
    if any(centralized):
        grads = centralize(grads, where=centralized)
    if grad_scale is not None:
        grads = scale_all(grads, grad_scale)

    rows = []
    for index, (w, g, rate, decay) in enumerate(zip(params, grads, each(rates, count), each(decays, count))):
        hyper["lr"] = rate_at(rate, taken)
        if decoupled:
            hyper["weight_decay"] = decay if decay is not None and decayed[index] else 0.0
        slots = tensors[count + index :: count]
        moved = _update_by_shape(w, g, slots, list(hyper.values()), rule=rule, names=tuple(hyper), flags=flags)
        if lazy and index in used:
            moved = [jnp.where(used[index], new, old) for new, old in zip(moved, tensors[index::count])]
        rows.append(moved)
    return unless(skip, [counter + 1, *raised, *(x for column in zip(*rows) for x in column)], state)


def lars_all(
    grads: Sequence[Array], params: Sequence[Array], rates: OneOrEach, decays: OneOrEach, step: Array,
    loss_scale: Array,
    *, adapted: tuple[bool, ...], decayed: tuple[bool, ...], eps: float, coefficient: float, clip: bool,
) -> tuple[Array, ...]:  # fmt: skip
    """Unscale all gradients, and apply `lars_gradient` to those marked in `adapted`. `decays` are still scaled."""
    scaled = []
    columns = scale_all(grads, 1 / loss_scale), params, each(rates, len(params)), each(decays, len(params))
    for g, w, rate, decay, adapts, decays_too in zip(*columns, adapted, decayed, strict=True):
        if adapts:
            squares = [jnp.sum(jnp.square(x.astype(jnp.float32))) for x in (w, g)]
            decay = jnp.reshape(decay, ()) / loss_scale if decays_too else 0.0
            g = lars_gradient(w, g, squares[0], squares[1], decay, rate_at(rate, step), eps=eps,
                              coefficient=coefficient, clip=clip)  # fmt: skip
        scaled.append(g)
    return tuple(scaled)
