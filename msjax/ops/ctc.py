"""Losses that sum over alignments: connectionist temporal classification and the RNN transducer."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array, lax

from msjax.ops._floats import widen
from msjax.ops._ranges import nan_where, outside
from msjax.ops.losses import reduce

# A finite stand-in for log(0), whose gradients stay numbers.
_IMPOSSIBLE = -1e30


def ctc_loss(
    log_probs: Array,
    targets: Array,
    input_lengths: Array,
    target_lengths: Array,
    *,
    blank: int,
    zero_infinity: bool,
    reduction: str,
) -> tuple[Array, Array]:
    """The CTC loss of `(time, batch, classes)` against padded `(batch, length)` targets, and the forward variables.

    "mean" first divides each loss by its target's length. As in MindSpore and PyTorch, the gradient is the one with
    respect to the scores before a log-softmax, which passing back through that log-softmax leaves unchanged.
    """
    if log_probs.ndim != 3 or targets.ndim != 2 or len(targets) != log_probs.shape[1]:
        raise ValueError(f"For 'CTCLoss', targets of {targets.shape} do not fit log_probs of {log_probs.shape}.")
    if not 0 <= blank < log_probs.shape[2]:
        raise ValueError(f"For 'CTCLoss', 'blank' must be in [0, {log_probs.shape[2]}), but got {blank}.")
    x = widen(log_probs)
    input_lengths, target_lengths = input_lengths.reshape(-1), target_lengths.reshape(-1)
    losses, log_alpha = _forward(x, targets, input_lengths, target_lengths, blank, merge_repeated=True)
    mass = jnp.where(_frames(x, input_lengths), jnp.exp(x.clip(max=80)).sum(-1), 0).sum(0)
    losses = jnp.where(losses == jnp.inf, 0 if zero_infinity else jnp.inf, losses + (mass - lax.stop_gradient(mass)))
    invalid = _invalid("CTCLoss", targets, input_lengths, target_lengths, range(len(x) + 1), x.shape[2])
    losses = nan_where(invalid, losses)
    if reduction == "mean":
        losses /= target_lengths.clip(1).astype(x.dtype)
    return reduce(losses, log_probs, reduction), log_alpha.astype(log_probs.dtype)


def without_padding(targets: Array, lengths: Array) -> Array:
    """`targets` with zeros past each row's length, where any value is allowed."""
    return jnp.where(_frames(targets.T, lengths.reshape(-1)).T, targets, 0)


def sparse_ctc_loss(
    logits: Array,
    positions: Array,
    labels: Array,
    lengths: Array,
    *,
    collapse_repeated: bool,
    merge_repeated: bool,
    ignore_too_long: bool,
) -> tuple[Array, Array]:
    """The CTC loss of raw scores, whose last class is the blank, and its gradient.

    `labels` lists all sequences in order and `positions[:, 0]` says whose each is; blanks among them are padding.
    """
    steps, batch, classes = logits.shape
    rows = positions[:, 0]
    kept = labels < classes - 1
    if collapse_repeated:
        kept &= jnp.concatenate([jnp.ones(1, bool), (labels[1:] != labels[:-1]) | (rows[1:] != rows[:-1])])
    counts = jnp.zeros(batch, jnp.int32).at[rows].add(kept.astype(jnp.int32))
    width = min(len(labels), steps + 1)
    columns = jnp.where(kept, jnp.cumsum(kept) - 1 - (jnp.cumsum(counts) - counts)[rows], width)
    targets = jnp.zeros((batch, width), labels.dtype).at[rows, columns].set(labels, mode="drop")

    def losses(x: Array) -> Array:
        found, _ = _forward(
            jax.nn.log_softmax(x), targets, lengths, counts.clip(max=width), classes - 1, merge_repeated
        )
        return jnp.where(ignore_too_long & (counts > lengths), 0, found)

    return _with_gradient(losses, logits, batch_axis=1)


def rnnt_loss(
    logits: Array, labels: Array, input_lengths: Array, label_lengths: Array, *, blank: int
) -> tuple[Array, Array]:
    """The transducer loss of `(batch, time, labels + 1, classes)` scores, and its gradient."""

    def sequence_loss(x: Array, label: Array, steps: Array, length: Array) -> Array:
        log_probs = jax.nn.log_softmax(x)
        waits = log_probs[..., blank]
        emissions = jnp.take_along_axis(log_probs[:, :-1], label[None, :, None], -1, mode="clip")[..., 0]
        emitted = jnp.pad(jnp.cumsum(emissions, 1), ((0, 0), (1, 0)))

        def advance(arrived: Array, row: tuple[Array, Array]) -> tuple[Array, Array]:
            leaving = row[0] + lax.cumlogsumexp(arrived - row[0]) + row[1]
            return leaving, leaving

        start = jnp.full(x.shape[1], _IMPOSSIBLE, x.dtype).at[0].set(0)
        return -lax.scan(advance, start, (emitted, waits))[1][steps - 1, length]

    invalid = _invalid("RNNTLoss", labels, input_lengths, label_lengths, range(1, logits.shape[1] + 1), logits.shape[3])

    def losses(x: Array) -> Array:
        return nan_where(invalid, jax.vmap(sequence_loss)(x, labels, input_lengths, label_lengths))

    return _with_gradient(losses, logits, batch_axis=0)


def greedy_paths(scores: Array, lengths: Array, *, merge_repeated: bool) -> tuple[Array, Array, Array]:
    """The best class at each `(batch, time)`, whether it is emitted, and minus each path's score; the last is blank."""
    best, live = scores.argmax(-1), _frames(scores, lengths)
    emitted = live & (best != scores.shape[-1] - 1)
    if merge_repeated:
        emitted = emitted.at[1:].set(emitted[1:] & (best[1:] != best[:-1]))
    return best.T, emitted.T, -jnp.where(live, scores.max(-1), 0).sum(0)[:, None]


def _invalid(op: str, labels: Array, input_lengths: Array, label_lengths: Array, steps: range, classes: int) -> Array:
    """Which sequences have a length or a label out of range."""
    return (
        outside(op, "input lengths", input_lengths, steps.start, steps.stop)
        | outside(op, "label lengths", label_lengths, 0, labels.shape[1] + 1)
        | outside(op, "labels", without_padding(labels, label_lengths), 0, classes).any(1)
    )


def _frames(x: Array, lengths: Array) -> Array:
    return jnp.arange(len(x), dtype=jnp.int32)[:, None] < lengths


def _forward(
    log_probs: Array, targets: Array, input_lengths: Array, target_lengths: Array, blank: int, merge_repeated: bool
) -> tuple[Array, Array]:
    """Each sequence's loss, and `log α` of shape `(batch, time, 2 length + 1)`."""
    batch, width = len(targets), 2 * targets.shape[1] + 1
    states = jnp.arange(width, dtype=jnp.int32)
    symbols = jnp.full((batch, width), blank, jnp.int32).at[:, 1::2].set(targets.astype(jnp.int32))
    emissions = jnp.take_along_axis(log_probs, symbols[None], 2, mode="clip").clip(_IMPOSSIBLE)
    is_label = states % 2 == 1
    may_stay = ~is_label | merge_repeated
    may_skip = is_label & (symbols != jnp.roll(symbols, 2, 1)) if merge_repeated else is_label

    def shifted(alpha: Array, by: int) -> Array:
        return jnp.pad(alpha, ((0, 0), (by, 0)), constant_values=_IMPOSSIBLE)[:, :width]

    def advance(alpha: Array, frame: tuple[Array, Array]) -> tuple[Array, Array]:
        stay, skip = jnp.where(may_stay, alpha, _IMPOSSIBLE), jnp.where(may_skip, shifted(alpha, 2), _IMPOSSIBLE)
        new = (jax.nn.logsumexp(jnp.stack([stay, shifted(alpha, 1), skip]), 0) + frame[0]).clip(_IMPOSSIBLE)
        return jnp.where(frame[1][:, None], new, alpha), jnp.where(frame[1][:, None], new, _IMPOSSIBLE)

    start = jnp.full((batch, width), _IMPOSSIBLE, log_probs.dtype).at[:, 0].set(0)
    last, alphas = lax.scan(advance, start, (emissions, _frames(log_probs, input_lengths)))
    end = 2 * target_lengths[:, None]
    total = jax.nn.logsumexp(jnp.where((states == end) | (states == end - 1), last, _IMPOSSIBLE), 1)
    alphas = jnp.where((alphas < _IMPOSSIBLE / 2) | (states > end), -jnp.inf, alphas)
    return jnp.where(total < _IMPOSSIBLE / 2, jnp.inf, -total), lax.stop_gradient(alphas.swapaxes(0, 1))


def _with_gradient(losses_of: Callable[[Array], Array], logits: Array, batch_axis: int) -> tuple[Array, Array]:
    """Losses and their gradient; differentiating the losses reuses that gradient instead of running a second scan."""
    x = widen(logits)
    constant = lax.stop_gradient(x)
    losses, pull_back = jax.vjp(losses_of, constant)
    (gradient,) = pull_back(jnp.ones_like(losses))
    linear = ((x - constant) * gradient).sum([axis for axis in range(x.ndim) if axis != batch_axis])
    return (losses + linear).astype(logits.dtype), gradient.astype(logits.dtype)
