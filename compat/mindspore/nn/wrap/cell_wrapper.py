"""Cells that join a network with its loss, its gradient or its optimizer."""

from collections.abc import Callable
from typing import Any

from mindspore import _dtype as mstype
from mindspore import context
from mindspore._checks import check_bool, check_int, check_type
from mindspore._engine import intercept
from mindspore._ops.base import Tensor, as_tensor, write
from mindspore._ops.gradients import pull_back, run_forward
from mindspore._ops.nests import tensors_in
from mindspore._ops.sharding import shard_batch
from mindspore._precision import cast_floats
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.nn.cell import Cell
from mindspore.nn.wrap.replicas import gradient_reducer, is_data_parallel
from mindspore.ops import GradOperation

__all__ = [
    "WithLossCell", "WithEvalCell", "WithGradCell", "ForwardValueAndGrad", "TrainOneStepCell", "GradAccumulationCell",
    "PipelineCell", "Pipeline", "GradAccumulation",
    "MicroBatchInterleaved", "ParameterUpdate", "VirtualDatasetCellTriple",
]  # fmt: skip


class WithLossCell(Cell):
    """`loss_fn(backbone(data), label)`."""

    def __init__(self, backbone: Cell, loss_fn: Callable[..., Any]) -> None:
        super().__init__(auto_prefix=False)
        self._backbone = backbone
        self._loss_fn = loss_fn

    def construct(self, data: Any, label: Any) -> Any:
        return self._loss_fn(self._backbone(data), label)

    @property
    def backbone_network(self) -> Cell:
        return self._backbone


class WithEvalCell(Cell):
    """Gives the loss, the network's outputs and the label; `add_cast_fp32` makes the last two float32."""

    def __init__(self, network: Cell, loss_fn: Callable[..., Any], add_cast_fp32: bool = False) -> None:
        super().__init__(auto_prefix=False)
        self._network = network
        self._loss_fn = loss_fn
        self.add_cast_fp32 = check_bool("WithEvalCell", "add_cast_fp32", add_cast_fp32)

    def construct(self, data: Any, label: Any) -> tuple[Any, Any, Any]:
        outputs = self._network(data)
        if self.add_cast_fp32:
            outputs, label = cast_floats((outputs, label), mstype.float32.numpy)
        return self._loss_fn(outputs, label), outputs, label


class WithGradCell(Cell):
    """Gives the gradients of the trainable parameters."""

    def __init__(self, network: Cell, loss_fn: Callable[..., Any] | None = None, sens: Any = None) -> None:
        super().__init__(auto_prefix=False)
        self.network, self.loss_fn, self.sens = network, loss_fn, sens
        self.weights = ParameterTuple(network.trainable_params())
        self.grad = GradOperation(get_by_list=True, sens_param=sens is not None)
        self.network_with_loss = (network if loss_fn is None else WithLossCell(network, loss_fn)).set_train()

    def construct(self, *inputs: Any) -> Any:
        return self.grad(self.network_with_loss, self.weights)(*inputs, *([] if self.sens is None else [self.sens]))


class ForwardValueAndGrad(Cell):
    """Gives the network's output and the gradients that `GradOperation` would."""

    def __init__(
        self, network: Callable[..., Any], weights: Any = None, get_all: bool = False, get_by_list: bool = False,
        sens_param: bool = False,
    ) -> None:  # fmt: skip
        super().__init__(auto_prefix=False)
        owner = "ForwardValueAndGrad"
        self.network = check_type(owner, "network", network, Callable)
        self.get_all, self.get_by_list = (
            check_bool(owner, "get_all", get_all),
            check_bool(owner, "get_by_list", get_by_list),
        )
        self.weights = check_type(owner, "weights", weights, (tuple, list)) if get_by_list else weights
        self.sens_param = sens_param
        self.grad = GradOperation(get_all=get_all, get_by_list=get_by_list, sens_param=sens_param)

    def construct(self, *inputs: Any) -> tuple[Any, Any]:
        outputs = []

        def forward(*arguments: Any) -> Any:
            outputs.append(self.network(*arguments))
            return outputs[0]

        gradients = (self.grad(forward, self.weights) if self.get_by_list else self.grad(forward))(*inputs)
        return outputs[0], gradients


class TrainOneStepCell(Cell):
    """Runs `network`, updates the optimizer's parameters, and gives the loss. `sens` seeds the backward pass."""

    def __init__(self, network: Cell, optimizer: Any, sens: float | None = None, return_grad: bool = False) -> None:
        super().__init__(auto_prefix=False)
        if sens == 0:
            raise ValueError("For 'TrainOneStepCell', 'sens' cannot be 0.")
        self.network = network.set_grad()
        self.optimizer = optimizer
        self.weights = optimizer.parameters
        self.sense_flag, self.sens = sens is not None, 1.0 if sens is None else sens
        self.return_grad = return_grad
        self.weights_name = [weight.name for weight in self.weights]
        self.grad = GradOperation(get_by_list=True, sens_param=True)
        self.grad_no_sens = GradOperation(get_by_list=True)
        self.parallel_mode = context.get_auto_parallel_context("parallel_mode")
        self.mean = context.get_auto_parallel_context("gradients_mean")
        self.degree = context.get_auto_parallel_context("device_num")
        self.reducer_flag = is_data_parallel()
        self.grad_reducer = gradient_reducer(self.weights)
        pieces = [cell.micro_size for _, cell in network.cells_and_names() if isinstance(cell, GradAccumulationCell)]
        if pieces and sens is None and self.parallel_mode in ("semi_auto_parallel", "auto_parallel"):
            self.sens = 1 / pieces[0]

    def _loss_and_gradients(self, inputs: tuple[Any, ...], seed: Any) -> tuple[Any, tuple[Tensor, ...]]:
        """One forward and one backward pass, with every output seeded with `seed`; None means one."""
        weights = self.weights
        forward = run_forward(self.network, shard_batch(inputs), {}, (), weights)
        seeds = None if seed is None else [seed] * len(tensors_in(forward.result))
        return forward.result, tuple(pull_back(forward, forward.result, seeds, (), weights)[1])

    def construct(self, *inputs: Any) -> Any:
        unseeded = type(self.sens) is float and self.sens == 1
        loss, gradients = self._loss_and_gradients(inputs, None if unseeded else as_tensor(self.sens))
        gradients = self.grad_reducer(gradients)
        self.optimizer(gradients)
        return (loss, dict(zip(self.weights_name, gradients))) if self.return_grad else loss


class _InPieces(Cell):
    def __init__(self, network: Cell, pieces: int) -> None:
        super().__init__(auto_prefix=False)
        self.network = check_type(type(self).__name__, "network", network, Cell)
        self._pieces = check_int(type(self).__name__, "the number of micro-batches", pieces, 1)

    def construct(self, *inputs: Tensor) -> Any:
        if any(x.shape[0] % self._pieces for x in inputs):
            sizes = [x.shape[0] for x in inputs]
            raise ValueError(f"For '{self.cls_name}', batches of {sizes} do not divide into {self._pieces} pieces.")
        with intercept(None):
            stacked = [x.reshape(self._pieces, -1, *x.shape[1:]) for x in inputs]
            pieces = [[x[index] for x in stacked] for index in range(self._pieces)]
        first, *rest = (self.network(*piece) for piece in pieces)
        return sum(rest, first)


class GradAccumulationCell(_InPieces):
    """The sum of the network's outputs over `micro_size` pieces of a batch.

    In the automatic parallel modes, training uses their mean gradient.
    """

    def __init__(self, network: Cell, micro_size: int) -> None:
        super().__init__(network, micro_size)
        self.micro_size = micro_size


class PipelineCell(GradAccumulationCell):
    """A pipeline has one stage here, which leaves its micro-batches: `stage_config` cannot change the result."""

    def __init__(self, network: Cell, micro_size: int, stage_config: Any = None, segment_config: Any = None) -> None:
        super().__init__(network, micro_size)


Pipeline, GradAccumulation = PipelineCell, GradAccumulationCell


class MicroBatchInterleaved(_InPieces):
    """The sum of the network's outputs over `interleave_num` pieces of a batch."""

    def __init__(self, network: Cell, interleave_num: int = 2) -> None:
        super().__init__(network, interleave_num)
        self.interleave_num = interleave_num


class ParameterUpdate(Cell):
    """Assigns its input to `param`."""

    def __init__(self, param: Parameter) -> None:
        super().__init__(auto_prefix=False)
        self._param = check_type("ParameterUpdate", "param", param, Parameter)

    def construct(self, x: Any) -> Any:
        write(self._param, x)
        return x


class VirtualDatasetCellTriple(Cell):
    """Calls `backbone`. MindSpore's parallel compiler uses the wrapper to find the inputs."""

    def __init__(self, backbone: Cell) -> None:
        super().__init__(auto_prefix=False)
        self._backbone = backbone

    def construct(self, *inputs: Any) -> Any:
        return self._backbone(*inputs)


_VirtualDatasetCell = VirtualDatasetCellTriple
