"""The mixed-precision levels."""

import functools
from collections.abc import Callable
from typing import Any

from mindspore import _dtype as mstype
from mindspore import log, nn, ops
from mindspore._checks import check_bool, check_choice, check_type
from mindspore._precision import ByKernel, ByPrimitive, Caster, Uniform, cast_floats
from mindspore.nn.cell import Cell
from mindspore.nn.wrap import TrainOneStepCell, TrainOneStepWithLossScaleCell, WithLossCell
from mindspore.train.loss_scale_manager import DynamicLossScaleManager, LossScaleManager
from msjax.amp.conversion import with_policy
from msjax.amp.policy import FLOAT32, CastPolicy

__all__ = ["auto_mixed_precision", "custom_mixed_precision", "build_train_network", "get_white_list", "get_black_list"]

_LEVELS = ("O0", "O1", "O2", "O3", "auto")

# The kernels behind the white list's primitives, so that their functional forms count too.
_WHITE_KERNELS = {
    "Conv2D": "conv", "Conv3D": "conv", "Conv2DTranspose": "conv_transpose", "Conv3DTranspose": "conv_transpose",
    "Conv2DBackpropInput": "conv_transpose", "MatMul": "matmul", "BatchMatMul": "matmul", "PReLU": "prelu",
    "Ger": "outer",
}  # fmt: skip
_AUTO_LOW = frozenset((
    "conv", "conv_transpose", "matmul", "dense", "einsum", "prelu", "tensordot", "batch_dot", "attend",
    "multi_head_attention",
))  # fmt: skip
_AUTO_FLOAT32 = frozenset((
    "power", "static_power", "exp", "expm1", "log", "log2", "log10", "log1p", "reciprocal", "rsqrt", "arccos", "arcsin",
    "cosh", "sinh", "tan", "erf_inv", "softplus", "softmax", "log_softmax", "layer_norm", "batch_norm", "group_norm",
    "norm", "vector_norm", "matrix_norm", "renorm", "pdist", "cdist", "reduce_prod", "reduce_sum", "cumsum", "cumprod",
    "kl_div", "smooth_l1_loss", "l1_loss", "mse_loss", "nll_loss", "cross_entropy", "softmax_cross_entropy",
    "sigmoid_cross_entropy", "soft_margin_loss", "triplet_margin_loss", "multi_margin_loss", "multilabel_margin_loss",
))  # fmt: skip


def get_white_list() -> list[type]:
    """The cells and primitives that level O1 runs in low precision."""
    cells = [nn.Conv1d, nn.Conv2d, nn.Conv3d, nn.Conv1dTranspose, nn.Conv2dTranspose, nn.Conv3dTranspose, nn.Dense,
             nn.LSTMCell, nn.RNNCell, nn.GRUCell]  # fmt: skip
    return [*cells, *(getattr(ops, name) for name in (*_WHITE_KERNELS, "ReLU"))]


def get_black_list() -> list[type]:
    """The cells that level O2 keeps in float32."""
    return [nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d, nn.LayerNorm]


class _Casting(Cell):
    """Runs `backbone` under a caster, without changing it or its parameters' names."""

    def __init__(self, backbone: Cell, caster: Caster) -> None:
        super().__init__(auto_prefix=False)
        self._backbone = backbone
        self._caster = caster

    def construct(self, *args: Any, **kwargs: Any) -> Any:
        return self._backbone(*args, **kwargs)


class _CastingPrimitive(ops.Primitive):
    """A white-listed primitive that a cell holds, run under a caster."""

    def __init__(self, primitive: ops.Primitive, caster: Caster) -> None:
        super().__init__(primitive.name)
        self._primitive, self._caster = primitive, caster

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._caster(self._primitive, args, kwargs)


class _WithFloat32Loss(WithLossCell):
    def construct(self, data: Any, label: Any) -> Any:
        return self._loss_fn(*cast_floats((self._backbone(data), label), FLOAT32))


def _low(dtype: Any) -> Any:
    return check_choice("mixed precision", "dtype", dtype, (mstype.float16, mstype.bfloat16)).numpy


def _apply_white_list(network: Cell, listed: list[type], dtype: Any) -> Cell:
    low, classes = Caster(Uniform(_low(dtype)), FLOAT32), tuple(listed)
    kernels = frozenset(_WHITE_KERNELS[kind.__name__] for kind in listed if kind.__name__ in _WHITE_KERNELS)
    for _, cell in network.cells_and_names():
        if cell._caster is None and issubclass(type(cell), classes):
            cell._caster = low
        elif cell._caster is None:
            held = {name: value for name, value in vars(cell).items() if isinstance(value, ops.Primitive)}
            vars(cell).update(
                {name: _CastingPrimitive(op, low) for name, op in held.items() if isinstance(op, classes)}
            )
    if network._caster is None:
        network._caster = Caster(ByKernel(CastPolicy(_low(dtype), kernels), cast_back=True))
    return network


def _apply_black_list(network: Cell, listed: list[type], dtype: Any) -> None:
    low = _low(dtype)
    network.to_float(dtype)
    for _, cell in network.cells_and_names():
        if issubclass(type(cell), tuple(listed)):
            cell.to_float(mstype.float32)
            cell._caster = Caster(Uniform(FLOAT32), low)


def _with_float32_output(network: Cell) -> Cell:
    return _Casting(network, Caster(Uniform(FLOAT32), FLOAT32))


def auto_mixed_precision(network: Any, amp_level: str = "O0", dtype: Any = mstype.float16) -> Any:
    """Set a network's precision. It is changed in place; use the result, which under O2 and O3 casts the output back.

    O1 lowers the white list, O2 all but the black list, O3 everything, and "auto" goes operator by operator. Under
    "auto", `network` may be a function.
    """
    low = _low(dtype)
    if check_choice("auto_mixed_precision", "amp_level", amp_level, _LEVELS) == "auto":
        caster = Caster(ByKernel(CastPolicy(low, _AUTO_LOW, _AUTO_FLOAT32), cast_back=False))
        if not isinstance(check_type("auto_mixed_precision", "network", network, Callable), Cell):
            return functools.wraps(network)(lambda *args, **kwargs: caster(network, args, kwargs))
        network._caster = network._caster or caster
        return network
    check_type("auto_mixed_precision", "network", network, Cell)
    if amp_level in ("O0", "O1"):
        return network if amp_level == "O0" else _apply_white_list(network, get_white_list(), dtype)
    _apply_black_list(network, get_black_list() if amp_level == "O2" else [], dtype)
    return _with_float32_output(network)


def custom_mixed_precision(
    network: Cell, *, white_list: list[type] | None = None, black_list: list[type] | None = None,
    dtype: Any = mstype.float16,
) -> Cell:  # fmt: skip
    """Level O1 with another white list, of Cell and Primitive classes, or O2 with another black list of Cells."""
    owner = "custom_mixed_precision"
    check_type(owner, "network", network, Cell)
    if (white_list is None) == (black_list is None):
        raise ValueError(f"For '{owner}', give exactly one of 'white_list' and 'black_list'.")
    name, listed, bases = (
        ("black_list", black_list, Cell) if white_list is None else ("white_list", white_list, (Cell, ops.Primitive))
    )
    for kind in check_type(owner, name, listed, list) or ():
        if not (isinstance(kind, type) and issubclass(kind, bases)):
            raise TypeError(f"For '{owner}', '{name}' cannot hold {kind!r}.")
    if black_list is None:
        return _apply_white_list(network, white_list or [], dtype)
    if left_out := [kind.__name__ for kind in get_black_list() if kind not in black_list]:
        log.warning(f"'black_list' leaves out {left_out}, which may be unstable in low precision.")
    _apply_black_list(network, black_list, dtype)
    return _with_float32_output(network)


@with_policy.register
def _cell_with_policy(network: Cell, policy: CastPolicy) -> Cell:
    """`msjax.amp.convert` for a cell. Excluded names are the paths of cells below it, which are marked in place."""
    cells = dict(network.cells_and_names())
    if unknown := sorted(policy.excluded_names - cells.keys()):
        raise ValueError(f"'excluded_names' must be paths of cells in the network, but {unknown} are not.")
    for name in policy.excluded_names:
        cells[name]._caster = Caster(ByKernel(CastPolicy(policy.target_dtype), cast_back=False))
    return _Casting(network, Caster(ByPrimitive(policy)))


def build_train_network(
    network: Cell, optimizer: Cell, loss_fn: Any = None, level: str = "O0", boost_level: str = "O0", **kwargs: Any
) -> Cell:
    """A training step at a level. `cast_model_type`, `keep_batchnorm_fp32` and `loss_scale_manager` override it."""
    owner = "build_train_network"
    check_type(owner, "network", network, Cell)
    check_type(owner, "optimizer", optimizer, Cell)
    check_choice(owner, "level", level, _LEVELS)
    if check_choice(owner, "boost_level", boost_level, ("O0", "O1", "O2")) != "O0":
        raise NotImplementedError("The boost levels change the network and its optimizer, and are not supported.")
    for name in kwargs:
        check_choice(owner, "keyword", name, ("cast_model_type", "keep_batchnorm_fp32", "loss_scale_manager"))
    dtype = kwargs.get("cast_model_type", mstype.float16 if level in ("O2", "O3") else mstype.float32)
    check_choice(owner, "cast_model_type", dtype, (mstype.float16, mstype.bfloat16, mstype.float32))
    keep_norms = check_bool(owner, "keep_batchnorm_fp32", kwargs.get("keep_batchnorm_fp32", level == "O2"))
    manager = kwargs.get("loss_scale_manager", DynamicLossScaleManager() if level == "O2" else None)
    check_type(owner, "loss_scale_manager", manager, (LossScaleManager, type(None)))

    if level in ("O1", "auto"):
        network = auto_mixed_precision(network, level, mstype.float16 if dtype is mstype.float32 else dtype)
    elif dtype is not mstype.float32:
        _apply_black_list(network, get_black_list() if keep_norms else [], dtype)
    if loss_fn is not None:
        lowered = dtype is not mstype.float32 or level == "auto"
        network = (_WithFloat32Loss if lowered else WithLossCell)(network, loss_fn)
    update_cell = None if manager is None else manager.get_update_cell()
    if update_cell is not None:
        return TrainOneStepWithLossScaleCell(network, optimizer, update_cell).set_train()
    return TrainOneStepCell(network, optimizer, None if manager is None else manager.get_loss_scale()).set_train()
