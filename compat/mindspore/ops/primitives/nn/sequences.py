"""Recurrent and alignment operators."""

from typing import Any

from mindspore._checks import check_bool, check_choice, check_int, check_number
from mindspore._ops.base import Tensor, check_indices, dispatch, next_key
from mindspore._ops.nn import sequences as _ops
from mindspore._ops.nn.arguments import check_reduction
from mindspore.ops.primitive import Primitive
from msjax.ops import ctc, recurrent

__all__ = ["LSTM", "DynamicRNN", "DynamicGRUV2", "CTCLoss", "CTCLossV2", "CTCGreedyDecoder", "RNNTLoss"]


def _require(owner: str, **given_and_supported: tuple[Any, Any]) -> None:
    """Refuse any value of these options but the supported one."""
    for name, (given, supported) in given_and_supported.items():
        check_choice(owner, name, given, (supported,))


class LSTM(Primitive):
    """A stacked LSTM over `(time, batch, input)` whose weights are one flat tensor.

    Returns the outputs, the last `h` and `c`, and two of cuDNN's buffers, which are empty here.
    """

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int,
        has_bias: bool,
        bidirectional: bool,
        dropout: float,
        proj_size: int = 0,
    ) -> None:
        super().__init__()
        self.input_size = check_int("LSTM", "input_size", input_size, 1)
        self.hidden_size = check_int("LSTM", "hidden_size", hidden_size, 1)
        self.num_layers = check_int("LSTM", "num_layers", num_layers, 1)
        self.has_bias = check_bool("LSTM", "has_bias", has_bias)
        self.bidirectional = check_bool("LSTM", "bidirectional", bidirectional)
        self.dropout = check_number("LSTM", "dropout", dropout, 0, 1)
        self.proj_size = check_choice("LSTM", "proj_size", proj_size, (0,))

    def __call__(self, input: Tensor, h: Tensor, c: Tensor, w: Tensor) -> tuple[Tensor, ...]:
        key = next_key() if self.dropout else None
        sizes = {"hidden": self.hidden_size, "layers": self.num_layers}
        flags = {"has_bias": self.has_bias, "bidirectional": self.bidirectional}
        y, state = dispatch(recurrent.packed_lstm, input, (h, c), w, None, key, 1.0 - self.dropout, **sizes, **flags)
        return (y, *state, y[:0], y[:0])


class DynamicRNN(Primitive):
    """One LSTM layer that returns `y, h, c, i, j, f, o, tanh(c)` at every step; `w` stacks gates as i, j, f, o."""

    def __init__(
        self,
        cell_type: str = "LSTM",
        direction: str = "UNIDIRECTIONAL",
        cell_depth: int = 1,
        use_peephole: bool = False,
        keep_prob: float = 1.0,
        cell_clip: float = -1.0,
        num_proj: int = 0,
        time_major: bool = True,
        activation: str = "tanh",
        forget_bias: float = 0.0,
        is_training: bool = True,
    ) -> None:
        super().__init__()
        _require(
            self.name, cell_type=(cell_type, "LSTM"), direction=(direction, "UNIDIRECTIONAL"),
            cell_depth=(cell_depth, 1), use_peephole=(use_peephole, False), keep_prob=(keep_prob, 1),
            cell_clip=(cell_clip, -1), num_proj=(num_proj, 0), time_major=(time_major, True),
            activation=(activation, "tanh"),
        )  # fmt: skip
        self.forget_bias = check_number(self.name, "forget_bias", forget_bias)
        self.is_training = is_training

    def __call__(
        self, x: Tensor, w: Tensor, b: Tensor, seq_length: None, init_h: Tensor, init_c: Tensor
    ) -> tuple[Tensor, ...]:
        _require(self.name, seq_length=(seq_length is None, True))
        history = dispatch(recurrent.lstm_history, x, w, b, init_h, init_c, forget_bias=self.forget_bias)
        return (history[0], *history)


class DynamicGRUV2(Primitive):
    """One GRU layer that returns `y, h, update, reset, new` and the new gate's hidden term at every step."""

    def __init__(
        self,
        direction: str = "UNIDIRECTIONAL",
        cell_depth: int = 1,
        keep_prob: float = 1.0,
        cell_clip: float = -1.0,
        num_proj: int = 0,
        time_major: bool = True,
        activation: str = "tanh",
        gate_order: str = "rzh",
        reset_after: bool = True,
        is_training: bool = True,
    ) -> None:
        super().__init__()
        _require(
            self.name, direction=(direction, "UNIDIRECTIONAL"), cell_depth=(cell_depth, 1), keep_prob=(keep_prob, 1),
            cell_clip=(cell_clip, -1), num_proj=(num_proj, 0), time_major=(time_major, True),
            activation=(activation, "tanh"), reset_after=(reset_after, True),
        )  # fmt: skip
        self.gate_order = check_choice(self.name, "gate_order", gate_order, ("rzh", "zrh"))
        self.is_training = is_training

    def __call__(
        self,
        x: Tensor,
        weight_input: Tensor,
        weight_hidden: Tensor,
        bias_input: Tensor | None,
        bias_hidden: Tensor | None,
        seq_length: None,
        init_h: Tensor,
    ) -> tuple[Tensor, ...]:
        _require(self.name, seq_length=(seq_length is None, True))
        weights = (weight_input, weight_hidden, bias_input, bias_hidden)
        history = dispatch(recurrent.gru_history, x, *weights, init_h, order=self.gate_order)
        return (history[0], *history)


class CTCLoss(Primitive):
    """The CTC loss of raw `(T, N, C)` scores against sparse labels, and its gradient; the last class is the blank.

    A label that no alignment fits has an infinite loss, or with `ignore_longer_outputs_than_inputs` none.
    """

    def __init__(
        self,
        preprocess_collapse_repeated: bool = False,
        ctc_merge_repeated: bool = True,
        ignore_longer_outputs_than_inputs: bool = False,
    ) -> None:
        super().__init__()
        self.preprocess_collapse_repeated = preprocess_collapse_repeated
        self.ctc_merge_repeated = ctc_merge_repeated
        self.ignore_longer_outputs_than_inputs = ignore_longer_outputs_than_inputs

    def __call__(
        self, x: Tensor, labels_indices: Tensor, labels_values: Tensor, sequence_length: Tensor
    ) -> tuple[Tensor, Tensor]:
        check_indices("CTCLoss: sequence_length", sequence_length, 0, x.shape[0] + 1, error=RuntimeError)
        check_indices("CTCLoss: labels_indices", labels_indices[:, 0], 0, x.shape[1], error=RuntimeError)
        check_indices("CTCLoss: labels_values", labels_values, 0, x.shape[-1], error=RuntimeError)
        return dispatch(
            ctc.sparse_ctc_loss,
            x,
            labels_indices,
            labels_values,
            sequence_length,
            collapse_repeated=self.preprocess_collapse_repeated,
            merge_repeated=self.ctc_merge_repeated,
            ignore_too_long=self.ignore_longer_outputs_than_inputs,
        )


class CTCLossV2(Primitive):
    """`ctc_loss` with its options fixed."""

    def __init__(self, blank: int = 0, reduction: str = "none", zero_infinity: bool = False) -> None:
        super().__init__()
        self.blank, self.reduction, self.zero_infinity = blank, check_reduction(self.name, reduction), zero_infinity

    def __call__(
        self, log_probs: Tensor, targets: Tensor, input_lengths: Any, target_lengths: Any
    ) -> tuple[Tensor, Tensor]:
        lengths = (input_lengths, target_lengths)
        return _ops.ctc_loss(log_probs, targets, *lengths, self.blank, self.reduction, self.zero_infinity)


class CTCGreedyDecoder(Primitive):
    """`ctc_greedy_decoder` with `merge_repeated` fixed."""

    def __init__(self, merge_repeated: bool = True) -> None:
        super().__init__()
        self.merge_repeated = check_bool(self.name, "merge_repeated", merge_repeated)

    def __call__(self, inputs: Tensor, sequence_length: Tensor) -> tuple[Tensor, ...]:
        return _ops.ctc_greedy_decoder(inputs, sequence_length, self.merge_repeated)


class RNNTLoss(Primitive):
    """The transducer loss of `(batch, time, labels + 1, classes)` scores, and its gradient."""

    def __init__(self, blank_label: int = 0) -> None:
        super().__init__()
        self.blank_label = check_int(self.name, "blank_label", blank_label, 0)

    def __call__(
        self, acts: Tensor, labels: Tensor, input_lengths: Tensor, label_lengths: Tensor
    ) -> tuple[Tensor, Tensor]:
        check_indices("RNNTLoss: input_lengths", input_lengths, 1, acts.shape[1] + 1, error=ValueError)
        check_indices("RNNTLoss: label_lengths", label_lengths, 0, acts.shape[2], error=ValueError)
        counted = dispatch(ctc.without_padding, labels, label_lengths)
        check_indices("RNNTLoss: labels", counted, 0, acts.shape[3], error=ValueError)
        return dispatch(ctc.rnnt_loss, acts, labels, input_lengths, label_lengths, blank=self.blank_label)
