"""Operators on sequences: CTC and position embeddings."""

from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_choice, check_int
from mindspore._ops.base import Tensor, as_tensor, check_indices, dispatch, read
from msjax.ops import attention, ctc

__all__ = ["ctc_loss", "ctc_greedy_decoder", "rotary_position_embedding"]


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


def rotary_position_embedding(x: Tensor, cos: Tensor, sin: Tensor, mode: int = 0) -> Tensor:
    """Rotate pairs of features: across the halves of the last axis (`mode` 0) or neighbours (1)."""
    check_choice("rotary_position_embedding", "mode", mode, (0, 1))
    return dispatch(attention.rotary_embedding, x, cos, sin, interleaved=mode == 1)
