"""Operators on sequences: CTC, attention and position embeddings."""

from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_choice, check_int
from mindspore._ops.base import Tensor, as_tensor, check_indices, dispatch, next_key, read
from msjax.ops import attention, ctc

__all__ = ["ctc_loss", "ctc_greedy_decoder", "flash_attention_score", "rotary_position_embedding"]

_UNLIMITED = 2**31 - 1


def ctc_loss(
    log_probs: Tensor,
    targets: Tensor,
    input_lengths: Any,
    target_lengths: Any,
    blank: int = 0,
    reduction: str = "mean",
    zero_infinity: bool = False,
) -> tuple[Tensor, Tensor]:
    """The CTC loss of `(T, N, C)` log probabilities against padded `(N, S)` targets, and the forward variables."""
    input_lengths, target_lengths = as_tensor(input_lengths), as_tensor(target_lengths)
    options = {
        "blank": check_int("ctc_loss", "blank", blank),
        "zero_infinity": check_bool("ctc_loss", "zero_infinity", zero_infinity),
        "reduction": reduction,
    }
    results = dispatch(ctc.ctc_loss, log_probs, targets, input_lengths, target_lengths, **options)
    check_indices("ctc_loss: input_lengths", input_lengths, 0, log_probs.shape[0] + 1, error=ValueError)
    check_indices("ctc_loss: target_lengths", target_lengths, 0, targets.shape[1] + 1, error=ValueError)
    labels = dispatch(ctc.without_padding, targets, target_lengths)
    check_indices("ctc_loss: targets", labels, 0, log_probs.shape[2], error=ValueError)
    return results


def ctc_greedy_decoder(
    inputs: Tensor, sequence_length: Tensor, merge_repeated: bool = True
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Best-path decoding of `(T, N, C)` scores whose last class is the blank.

    Returns the indices, values and shape of a sparse `(N, longest)` result, and minus each path's score.
    """
    check_indices("ctc_greedy_decoder", sequence_length, 0, inputs.shape[0] + 1, error=ValueError)
    best, emitted, score = dispatch(ctc.greedy_paths, inputs, sequence_length, merge_repeated=merge_repeated)
    mask = read(emitted)
    indices = np.stack([mask.nonzero()[0], mask.cumsum(1)[mask] - 1], 1)
    shape = (len(mask), int(mask.sum(1).max()))
    return as_tensor(indices), as_tensor(read(best)[mask]), as_tensor(shape), score


def flash_attention_score(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    head_num: int,
    real_shift: Tensor | None = None,
    drop_mask: None = None,
    padding_mask: None = None,
    attn_mask: Tensor | None = None,
    prefix: None = None,
    actual_seq_qlen: None = None,
    actual_seq_kvlen: None = None,
    keep_prob: float = 1.0,
    scalar_value: float = 1.0,
    pre_tokens: int = _UNLIMITED,
    next_tokens: int = _UNLIMITED,
    inner_precise: int = 0,
    input_layout: str = "BSH",
    sparse_mode: int = 0,
) -> Tensor:
    """`softmax(scalar_value (q kᵀ + real_shift)) v`, hiding the places where `attn_mask` is not zero.

    `sparse_mode` 2 and 3 are causal, aligned at the start and at the end, and 4 sees `pre_tokens` back and
    `next_tokens` ahead; these three do not read the mask. Packed sequences and given dropout masks are refused.
    """
    owner = "flash_attention_score"
    check_choice(owner, "input_layout", input_layout, ("BSH", "SBH", "BSND", "BNSD"))
    check_int(owner, "sparse_mode", sparse_mode, 0, 4)
    if any(given is not None for given in (drop_mask, padding_mask, prefix, actual_seq_qlen, actual_seq_kvlen)):
        raise ValueError(f"For '{owner}', 'drop_mask', 'padding_mask', 'prefix' and 'actual_seq_*' must be None.")
    band: tuple[int | None, ...] = (None, 0) if sparse_mode in (2, 3) else (None, None)
    if sparse_mode == 4 or (sparse_mode == 0 and attn_mask is not None):
        band = tuple(None if limit >= _UNLIMITED else limit for limit in (pre_tokens, next_tokens))
    operands = (real_shift, attn_mask if sparse_mode < 2 else None, next_key() if keep_prob < 1 else None, keep_prob)
    options = {"heads": head_num, "layout": input_layout, "scale": scalar_value, "from_end": sparse_mode > 2}
    return dispatch(attention.attention_in_layout, query, key, value, *operands, band=band, **options)


def rotary_position_embedding(x: Tensor, cos: Tensor, sin: Tensor, mode: int = 0) -> Tensor:
    """Rotate pairs of features: across the halves of the last axis (`mode` 0) or neighbours (1)."""
    check_choice("rotary_position_embedding", "mode", mode, (0, 1))
    return dispatch(attention.rotary_embedding, x, cos, sin, interleaved=mode == 1)
