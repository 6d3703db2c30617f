"""The THOR optimizer."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_int, check_number, check_type
from mindspore._engine import alias, end_step, no_grad
from mindspore._ops.base import dispatch, write, write_all
from mindspore._ops.nests import tensors_in
from mindspore._parallel_context import get_auto_parallel_context
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.layer import LayerNorm
from mindspore.nn.optim.fused import SkippableUpdate, check_gradients
from mindspore.nn.optim.groups import StoredRate
from mindspore.nn.optim.optimizer import Gradients, Optimizer, float32
from mindspore.nn.optim.thor_layers import ConvertNetUtils, Seen, Tapped
from mindspore.nn.wrap.replicas import replicas, whole_batch
from msjax.optim.second_order.step import Site, thor_step
from msjax.optim.stepping import rate_at

__all__ = ["thor"]


class _Layer:
    """A converted layer's share of the state. It is no Cell, so the optimizer does not adopt the layer."""

    def __init__(self, cell: Tapped, position: int, number: int) -> None:
        self.position, self.kind = position, cell.kind
        self.seen: Seen = cell.seen
        a, g, *normalizers = (getattr(cell, name) for name in cell.factor_names)
        self.inverses = [
            Parameter(float32(np.broadcast_to(np.eye(x.shape[1]), x.shape)), f"matrix_{side}_inv_{number}", False)
            for side, x in (("a", a), ("g", g))
        ]
        self.matrices = a, g, *self.inverses, *normalizers


class ThorGpu(SkippableUpdate, Optimizer):
    """See `thor`."""

    _rule_uses_step = True

    def __init__(
        self, net: Cell, learning_rate: Tensor, damping: Any, momentum: float, weight_decay: float, loss_scale: float,
        batch_size: int, use_nesterov: bool, decay_filter: Callable[[Parameter], bool], enable_clip_grad: bool,
        frequency: int,
    ) -> None:  # fmt: skip
        super().__init__(learning_rate, net.trainable_params(), 0.0, loss_scale)
        self.params = self._parameters
        self.damping = float32(damping.asnumpy() if isinstance(damping, Tensor) else damping)
        self.momentum = Parameter(float32(momentum), name="momentum")
        self.moments = self.params.clone("moments", init="zeros")
        self.cov_step = Parameter(Tensor(np.zeros(1, np.int32)), name="cov_step", requires_grad=False)
        self.weight_decay = float(weight_decay)
        self.decay_flags = tuple(bool(weight_decay and decay_filter(parameter)) for parameter in self.params)
        self.batch_size, self.frequency = batch_size, frequency
        self.use_nesterov, self.enable_clip_grad = use_nesterov, enable_clip_grad

        position = {id(parameter): index for index, parameter in enumerate(self.params)}
        cells = [cell for _, cell in net.cells_and_names()]
        owners = {id(cell.tapped_weight): cell for cell in reversed(cells) if isinstance(cell, Tapped)}
        tapped = [(owners[key], index) for key, index in position.items() if key in owners]
        self._layers = [_Layer(cell, index, number) for number, (cell, index) in enumerate(tapped)]
        self.matrix_a = ParameterTuple(layer.inverses[0] for layer in self._layers)
        self.matrix_g = ParameterTuple(layer.inverses[1] for layer in self._layers)
        normalizing = [id(p) for cell in cells if isinstance(cell, LayerNorm) for p in cell.trainable_params()]
        self._norms = tuple(position[key] for key in normalizing)
        self._all_seen = [cell.seen for cell in cells if isinstance(cell, Tapped)]
        self._tap_scale = float32(1)

    def _tables(self) -> tuple[Tensor, Tensor]:
        rates = self.learning_rate
        return rates.learning_rate if isinstance(rates, StoredRate) else rates, self.damping

    def get_lr(self) -> Tensor:
        return dispatch(rate_at, self._tables()[0], self.global_step)

    def get_frequency(self) -> int:
        return self.frequency

    def note_unscaled(self, scale: Tensor) -> None:
        self._tap_scale = alias(scale)

    def _pairs(self, layers: list[_Layer]) -> list[Any]:
        """Each layer's input and output gradient. At a refresh, all replicas', as one process would see them."""
        pairs: list[Any] = [layer.seen.pair for layer in layers]
        count = len(replicas())
        if count == 1 or int(self.cov_step) % self.frequency:
            return pairs
        divisor = count if get_auto_parallel_context("gradients_mean") else 1
        return [(whole_batch(inputs), whole_batch(gradient) / divisor) for inputs, gradient in pairs]

    def _step(self, gradients: Gradients, skip: Tensor | None) -> None:
        layers = [layer for layer in self._layers if layer.seen.pair is not None]
        state = self.cov_step, tuple(self.params), tuple(self.moments), [layer.matrices for layer in layers]
        with no_grad():
            moved = dispatch(
                thor_step, state, check_gradients(self, gradients), self._pairs(layers),
                self._tables(), self.momentum, self.weight_decay, self.loss_scale, self._tap_scale, skip,
                sites=tuple(Site(layer.position, layer.kind, layer.seen.window) for layer in layers), norms=self._norms,
                decayed=self.decay_flags, batch_size=self.batch_size, frequency=self.frequency,
                nesterov=self.use_nesterov, clip=self.enable_clip_grad,
            )  # fmt: skip
            write_all(tensors_in(state), tensors_in(moved))
            write(self.global_step, self.cov_step)
        for seen in self._all_seen:
            seen.pair = None  # or the activations would be results of the program
        end_step()


def thor(
    net: Cell, learning_rate: Tensor, damping: Tensor, momentum: float, weight_decay: float = 0.0,
    loss_scale: float = 1.0, batch_size: int = 32, use_nesterov: bool = False,
    decay_filter: Callable[[Parameter], bool] = lambda parameter: True, split_indices: list[int] | None = None,
    enable_clip_grad: bool = False, frequency: int = 100,
) -> ThorGpu:  # fmt: skip
    """Convert `net` in place and give its THOR optimizer, with the maths of MindSpore's GPU path on every device.

    `learning_rate` and `damping` have an entry per step, and hold their last. The inverses are rebuilt every
    `frequency` steps. `split_indices` only groups all-reduces, which XLA does itself.
    """
    check_type("thor", "net", net, Cell)
    check_type("thor", "learning_rate", learning_rate, Tensor)
    check_number("thor", "momentum", check_type("thor", "momentum", momentum, float), 0)
    check_number("thor", "weight_decay", weight_decay, 0)
    check_int("thor", "batch_size", batch_size, 1)
    check_int("thor", "frequency", frequency, 2)
    check_bool("thor", "use_nesterov", use_nesterov)
    ConvertNetUtils().convert_to_thor_net(net)
    return ThorGpu(net, learning_rate, damping, momentum, weight_decay, loss_scale, batch_size, use_nesterov,
                   decay_filter, enable_clip_grad, frequency)  # fmt: skip
