"""Operators that only MindSpore's graphs have, or that differ there, as functions of a node's inputs."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore import mint, ops
from mindspore._engine import alias
from mindspore._ops.base import write
from mindspore.common.tensor import Tensor
from mindspore.mint.nn import functional
from msjax.export.mindir.schema import TYPE_IDS


def dtype_of(code: Any) -> Any:
    return None if code is None else mstype.as_dtype(TYPE_IDS[code] if isinstance(code, int) else np.dtype(code))


def snapshot(x: Any, *_: Any) -> Any:
    return alias(x) if isinstance(x, Tensor) else x


def _in_place(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, *operands: write(x, function(x, *operands))


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axes, keepdim, dtype: function(x, axes, keepdim, dtype=dtype_of(dtype))


def _filled(value: int) -> Callable[..., Any]:
    return lambda shape, dtype=None: ops.full(shape, value, dtype=dtype_of(dtype) or mstype.float32)


def _scaled_add(x: Any, y: Any, alpha: Any) -> Any:
    return mint.add(x, y, alpha=alpha)


def _scaled_sub(x: Any, y: Any, alpha: Any) -> Any:
    return mint.sub(x, y, alpha=alpha)


def _with_indices(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: tuple(function(*operands))


def _slice(x: Any, axis: int, *bounds: int) -> Any:
    return x[(slice(None),) * (axis % x.ndim) + (slice(*bounds),)]


def _upsample(mode: str) -> Callable[..., Any]:
    return lambda x, size, scales, corners=None: functional.interpolate(x, size, scales, mode, corners)


def _batch_norm(x: Any, weight: Any, bias: Any, mean: Any, variance: Any, *options: Any) -> Any:
    return (functional.batch_norm(x, mean, variance, weight, bias, *options),)


# Of a normalization's results, inference uses only the first.
INTERNAL: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("Load", "TensorMove", "Identity", "Clone", "Contiguous"), snapshot),
    **dict.fromkeys(("MakeTuple", "make_list", "MakeList"), lambda *items: items),
    **dict.fromkeys(("TupleGetItem", "RealTupleGetItem", "list_getitem", "ListGetItem"), operator.getitem),
    **dict.fromkeys(("AddExt", "AddScalar"), _scaled_add),
    **dict.fromkeys(("SubExt", "SubScalar"), _scaled_sub),
    **dict.fromkeys(("InplaceAddExt", "InplaceAddsExt"), _in_place(_scaled_add)),
    **dict.fromkeys(("InplaceSubExt", "InplaceSubScalar"), _in_place(_scaled_sub)),
    **dict.fromkeys(("InplaceMul", "InplaceMuls"), _in_place(operator.mul)),
    **dict.fromkeys(("InplaceDiv", "InplaceDivs"), _in_place(operator.truediv)),
    **dict.fromkeys(("InplaceCopy", "InplaceFillScalar", "InplaceFillTensor"), lambda x, y, *_: write(x, y)),
    **dict.fromkeys(("ClampScalar", "ClampTensor"), ops.clamp),
    **dict.fromkeys(("MaskedFill", "MaskedFillScalar"), ops.masked_fill),
    **dict.fromkeys(("MatMulExt", "BatchMatMulExt", "Mm"), mint.matmul),
    **dict.fromkeys(("Muls", "Mul"), operator.mul),
    **dict.fromkeys(("PowTensorScalar", "PowScalarTensor"), operator.pow),
    **dict.fromkeys(("View", "Reshape"), ops.reshape),
    **dict.fromkeys(("RemainderTensorScalar", "RemainderScalarTensor", "RemainderTensorTensor"), operator.mod),
    **dict.fromkeys(("InplaceClampScalar", "InplaceClampTensor"), _in_place(ops.clamp)),
    **dict.fromkeys(("InplaceMaskedFillScalar", "InplaceMaskedFillTensor"), _in_place(ops.masked_fill)),
    **dict.fromkeys(("SplitTensor", "SplitTensorView", "SplitWithSizeView"), mint.split),
    **dict.fromkeys(("Chunk", "ChunkView"), mint.chunk),
    **dict.fromkeys(("Narrow", "NarrowView"), mint.narrow),
    **dict.fromkeys(("SliceExt", "SliceExtView"), _slice),
    "AdaptiveAvgPool2DExt": functional.adaptive_avg_pool2d,
    "ArgMaxExt": mint.argmax,
    "ArgMinExt": mint.argmin,
    "AvgPool2D": functional.avg_pool2d,
    "BatchNormExt": _batch_norm,
    "ConstantPadND": lambda x, widths, value: functional.pad(x, widths, value=value),
    "Conv2DExt": functional.conv2d,
    "Embedding": functional.embedding,
    "EqScalar": operator.eq,
    "FloorDivScalar": operator.floordiv,
    "GeluExt": lambda x, approximate: functional.gelu(x, approximate=("none", "tanh")[approximate]),
    "GreaterEqualScalar": operator.ge,
    "LayerNormExt": lambda *operands: (functional.layer_norm(*operands),),
    "LeakyReLUExt": functional.leaky_relu,
    "LessScalar": operator.lt,
    "LogSoftmaxExt": lambda x, axis, dtype: functional.log_softmax(x, axis, dtype=dtype_of(dtype)),
    "MaxDim": _with_indices(mint.max),
    "MinDim": _with_indices(mint.min),
    "Repeat": mint.tile,
    "SelectV2": mint.where,
    "TrilExt": mint.tril,
    "UnstackExtView": mint.unbind,
    "UpsampleBilinear2D": _upsample("bilinear"),
    "UpsampleNearest2D": _upsample("nearest"),
    "Depend": lambda x, *_: x,
    "Cast": lambda x, dtype: ops.cast(x, dtype_of(dtype) if isinstance(dtype, int) else dtype),
    "Dense": ops.dense,
    "Divs": operator.truediv,
    "BroadcastToView": ops.broadcast_to,
    "ExpandDimsView": ops.expand_dims,
    "FlattenExt": mint.flatten,
    "GroupNorm": lambda *operands: (ops.group_norm(*operands),),
    "InplaceReLU": _in_place(ops.relu),
    "MeanExt": _reduction(mint.mean),
    "Ones": _filled(1),
    "Round": lambda x, decimals=0: ops.round(x, decimals=decimals),
    "SelectExtView": mint.select,
    "SumExt": _reduction(mint.sum),
    "TransposeExtView": mint.transpose,
    "TransposeView": mint.permute,
    "Zeros": _filled(0),
    "ScalarAdd": operator.add,
    "ScalarSub": operator.sub,
    "ScalarMul": operator.mul,
    "ScalarDiv": operator.truediv,
    "ScalarFloorDiv": operator.floordiv,
    "ScalarMod": operator.mod,
    "ScalarUsub": operator.neg,
}
