"""Recurrent cells and layers, as scans over time with the input projection done beforehand for all steps.

`cell` is "lstm", "gru", "tanh" or "relu". A state is `(h, c)` for an LSTM and `(h,)` otherwise. Gates are stacked as
input, forget, cell, output (LSTM) and reset, update, new (GRU).
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike

from msjax.ops.dense import dense
from msjax.ops.dropout import dropout

State = tuple[Array, ...]
Weights = tuple[Array, Array, Array | None, Array | None]  # weight_ih, weight_hh, bias_ih, bias_hh


def recurrent_cell(x: Array, state: State, weights: Weights, *, cell: str) -> State:
    """One step from `x` of shape `(batch, input)`."""
    if any(part.shape != (*x.shape[:-1], weights[1].shape[1]) for part in state):
        raise ValueError(f"For a recurrent cell, a state of {state[0].shape} does not fit an input of {x.shape}.")
    projected, weight_hh, bias_hh = _project(cell, x, weights)
    return _step(cell, projected, tuple(part.astype(x.dtype) for part in state), weight_hh, bias_hh)[0]


def recurrent(
    x: Array,
    state: State | None,
    weights: Sequence[Weights],
    lengths: Array | None = None,
    key: Array | None = None,
    keep_prob: ArrayLike = 1.0,
    *,
    cell: str,
    bidirectional: bool = False,
    batch_first: bool = False,
) -> tuple[Array, State]:
    """Run stacked layers over `(time, batch, input)`; returns the last layer's outputs and every final state.

    `weights` and the first axis of `state` go by layer, then direction. Past its length a sequence gives zeros and
    keeps its state. With `key`, dropout acts between layers.
    """
    if x.ndim != 3:
        raise ValueError(f"For a recurrent layer, the input must have 3 dimensions, but got shape {x.shape}.")
    x = x.swapaxes(0, 1) if batch_first else x
    shape = (len(weights), x.shape[1], weights[0][1].shape[1])
    if state is None:
        state = (jnp.zeros(shape, x.dtype),) * (2 if cell == "lstm" else 1)
    if any(part.shape != shape for part in state):
        raise ValueError(f"For a recurrent layer, 'hx' must have shape {shape}, but got {[p.shape for p in state]}.")
    if lengths is not None and lengths.shape != shape[1:2]:
        raise ValueError(f"For a recurrent layer, 'seq_length' must have shape {shape[1:2]}, but got {lengths.shape}.")
    active = None if lengths is None else (jnp.arange(len(x), dtype=jnp.int32)[:, None] < lengths)[..., None]
    directions, finals = 1 + bidirectional, []
    for first in range(0, len(weights), directions):
        if first and key is not None:
            x = dropout(x, jax.random.fold_in(key, first), keep_prob)
        outputs = []
        for index in range(first, first + directions):
            start = tuple(part[index].astype(x.dtype) for part in state)
            final, output = _scan(cell, x, start, weights[index], active, reverse=index > first)
            finals.append(final)
            outputs.append(output)
        x = jnp.concatenate(outputs, -1)
    return x.swapaxes(0, 1) if batch_first else x, tuple(map(jnp.stack, zip(*finals)))


def packed_lstm(
    x: Array,
    state: State | None,
    packed: Array,
    lengths: Array | None = None,
    key: Array | None = None,
    keep_prob: ArrayLike = 1.0,
    *,
    hidden: int,
    layers: int,
    has_bias: bool,
    bidirectional: bool,
    batch_first: bool = False,
) -> tuple[Array, State]:
    """`recurrent` for an LSTM whose weights are one flat array.

    With two biases per layer and direction it is in cuDNN's order: every `weight_ih, weight_hh` pair, then every pair
    of biases. With fewer it is in oneDNN's: for each layer, the `weight_ih`s, the `weight_hh`s, the biases.
    """
    directions, gates = 1 + bidirectional, 4 * hidden
    widths = [x.shape[-1] if i < directions else hidden * directions for i in range(layers * directions)]
    shapes = [((gates, width), (gates, hidden), (gates,), (gates,)) for width in widths]
    biases, rest = divmod(packed.size - gates * (sum(widths) + hidden * len(widths)), gates * len(widths))
    if rest or biases not in ((1, 2) if has_bias else (0,)):
        raise ValueError(f"For 'LSTM', {packed.size} weights do not fit an input of shape {x.shape}.")
    if biases == 2:
        order = [(i, part) for pair in ((0, 1), (2, 3)) for i in range(len(widths)) for part in pair]
    else:
        parts = range(2 + biases)
        order = [(i * directions + d, part) for i in range(layers) for part in parts for d in range(directions)]
    weights: list[Any] = [[None] * 4 for _ in widths]
    flat = packed.ravel()
    for index, part in order:
        size = math.prod(shapes[index][part])
        weights[index][part], flat = flat[:size].reshape(shapes[index][part]), flat[size:]
    return recurrent(
        x, state, weights, lengths, key, keep_prob, cell="lstm", bidirectional=bidirectional, batch_first=batch_first
    )


def lstm_history(x: Array, weight: Array, bias: Array, h: Array, c: Array, *, forget_bias: float) -> State:
    """An LSTM's `h`, `c`, input, cell, forget and output gates and `tanh(c)` at every step.

    `weight` has shape `(input + hidden, 4 hidden)`, with gates in the order input, cell, forget, output.
    """
    (w_i, w_g, w_f, w_o), (b_i, b_g, b_f, b_o) = jnp.split(weight.T, 4), jnp.split(bias, 4)
    weight_ih, weight_hh = jnp.split(jnp.concatenate([w_i, w_f, w_g, w_o]), [x.shape[-1]], 1)
    weights = (weight_ih, weight_hh, jnp.concatenate([b_i, b_f + forget_bias, b_g, b_o]), None)
    (hs, cs), (i, f, g, o) = _history("lstm", x, (h.reshape(h.shape[-2:]), c.reshape(c.shape[-2:])), weights)
    return tuple(part.astype(bias.dtype) for part in (hs, cs, i, g, f, o, jnp.tanh(cs)))


def gru_history(
    x: Array, weight_ih: Array, weight_hh: Array, bias_ih: Array | None, bias_hh: Array | None, h: Array, *, order: str
) -> State:
    """A GRU's `h`, update, reset and new gates and the new gate's hidden term at every step.

    Weights have shape `(inputs, 3 hidden)`; `order` is "rzh", or "zrh" with the update gate first.
    """

    def reset_first(stacked: Any) -> Any:
        return None if stacked is None else jnp.concatenate([jnp.split(stacked, 3)[order.index(g)] for g in "rzh"])

    weights = (reset_first(weight_ih.T), reset_first(weight_hh.T), reset_first(bias_ih), reset_first(bias_hh))
    (hs,), (reset, update, new, hidden_new) = _history("gru", x, (h,), weights)
    return tuple(part.astype(h.dtype) for part in (hs, update, reset, new, hidden_new))


def _project(cell: str, x: Array, weights: Weights) -> tuple[Array, Array, Array | None]:
    """The input's share of the gates, then the weight and bias that are left for each step."""
    weight_ih, weight_hh, bias_ih, bias_hh = weights
    projected = dense(x, weight_ih.astype(x.dtype), bias_ih)
    # Only the GRU's hidden bias sits inside a product.
    if cell != "gru" and bias_hh is not None:
        projected, bias_hh = projected + bias_hh.astype(x.dtype), None
    return projected, weight_hh.astype(x.dtype), bias_hh


def _step(cell: str, projected: Array, state: State, weight_hh: Array, bias_hh: Array | None) -> tuple[State, State]:
    """The next state, and the gates."""
    hidden = dense(state[0], weight_hh, bias_hh)
    if cell == "lstm":
        i, f, g, o = jnp.split(projected + hidden, 4, -1)
        i, f, g, o = jax.nn.sigmoid(i), jax.nn.sigmoid(f), jnp.tanh(g), jax.nn.sigmoid(o)
        c = f * state[1] + i * g
        return (o * jnp.tanh(c), c), (i, f, g, o)
    if cell == "gru":
        (x_r, x_z, x_n), (h_r, h_z, h_n) = jnp.split(projected, 3, -1), jnp.split(hidden, 3, -1)
        reset, update = jax.nn.sigmoid(x_r + h_r), jax.nn.sigmoid(x_z + h_z)
        new = jnp.tanh(x_n + reset * h_n)
        return (new + update * (state[0] - new),), (reset, update, new, h_n)
    return (jnp.tanh(projected + hidden) if cell == "tanh" else jax.nn.relu(projected + hidden),), ()


def _scan(
    cell: str, x: Array, start: State, weights: Weights, active: Array | None, reverse: bool
) -> tuple[State, Array]:
    return _scan_projected(cell, reverse, start, *_project(cell, x, weights), active)


def _steps(
    cell: str, reverse: bool, start: State, projected: Array, weight: Array, biases: Array | None, active: Array | None
) -> tuple[State, Array]:
    def advance(state: State, inputs: tuple[Array, Array | None, Array | None]) -> tuple[State, Array]:
        row, bias, live = inputs
        new, _ = _step(cell, row, state, weight, bias)
        if live is None:
            return new, new[0]
        return tuple(jnp.where(live, a, b) for a, b in zip(new, state)), jnp.where(live, new[0], 0)

    return lax.scan(advance, start, (projected, biases, active), reverse=reverse)


@functools.partial(jax.custom_jvp, nondiff_argnums=(0, 1))
def _scan_projected(
    cell: str, reverse: bool, start: State, projected: Array, weight: Array, bias: Array | None, active: Array | None
) -> tuple[State, Array]:
    biases = None if bias is None else jnp.broadcast_to(bias, (len(projected), *bias.shape))
    return _steps(cell, reverse, start, projected, weight, biases, active)


@_scan_projected.defjvp
def _scan_projected_jvp(cell: str, reverse: bool, primals: Any, tangents: Any) -> tuple[Any, Any]:
    """A change of the weight acts as a bias at each step, so its gradient is one product after the loop."""
    (start, projected, weight, bias, active), (d_start, d_projected, d_weight, d_bias, _) = primals, tangents
    biases = None
    if cell == "gru":
        biases = jnp.zeros_like(projected) + (0 if bias is None else bias.astype(projected.dtype))
    (final, outputs), linear = jax.linearize(
        lambda start, projected, biases: _steps(cell, reverse, start, projected, weight, biases, active),
        start, projected, biases,
    )  # fmt: skip
    first, states = start[0][None], outputs if active is None else jnp.where(active, outputs, start[0])
    previous = jnp.concatenate([states[1:], first] if reverse else [first, states[:-1]])[: len(projected)]
    d_hidden = dense(previous, d_weight, d_bias)
    changes = (d_projected, d_hidden) if cell == "gru" else (d_projected + d_hidden, None)
    return (final, outputs), linear(d_start, *changes)


def _history(cell: str, x: Array, start: State, weights: Weights) -> tuple[State, State]:
    projected, weight_hh, bias_hh = _project(cell, x, weights)

    def advance(state: State, row: Array) -> tuple[State, tuple[State, State]]:
        new, gates = _step(cell, row, state, weight_hh, bias_hh)
        return new, (new, gates)

    return lax.scan(advance, tuple(part.astype(x.dtype) for part in start), projected)[1]
