"""MindSpore's operator, in the argument order of version 2.10, for each JAX primitive and basic operator.

`graph.call` writes an operator whose options are trailing inputs, and `graph.apply` one that has attributes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from jax import ShapeDtypeStruct

from msjax.export.basic import Unmapped
from msjax.export.mindir.schema import TYPE_IDS
from msjax.ops.windows import count_windows, dilated, resolve_padding

Rule = Callable[..., Any]
_NCHW, _VALID = 0, 2
_ID_OF_TYPE = {dtype: code for code, dtype in TYPE_IDS.items()}


def _direct(operator: str, *options: Any) -> Rule:
    return lambda graph, out, *operands, **_: graph.call(operator, out, *operands, *options)


def _reduce(operator: str, *options: Any) -> Rule:
    def rule(graph: Any, out: Any, x: Any, *, axes: Any, keepdims: bool = False, **_: Any) -> Any:
        return graph.call(operator, out, x, tuple(axes), keepdims, *options) if axes else x

    return rule


def _arg_reduce(operator: str) -> Rule:
    return lambda graph, out, x, *, axes, **_: graph.call(operator, out, x, axes[0], _ID_OF_TYPE[out.dtype])


def _div(graph: Any, out: Any, a: Any, b: Any) -> str:
    return graph.apply("TruncateDiv", out, a, b) if out.dtype.kind in "iu" else graph.call("Div", out, a, b)


def _pow(graph: Any, out: Any, x: Any, exponent: Any) -> str:
    if exponent.dtype != x.dtype:
        exponent = graph.call("Cast", ShapeDtypeStruct(exponent.shape, x.dtype), exponent, _ID_OF_TYPE[x.dtype])
    return graph.call("Pow", out, x, exponent)


def _round(graph: Any, out: Any, x: Any, *, rounding_method: Any) -> str:
    if rounding_method.name != "TO_NEAREST_EVEN":
        raise Unmapped("rounding away from zero")
    return graph.call("Round", out, x, 0)


def _reshape(graph: Any, out: Any, x: Any, *, dimensions: Any, **_: Any) -> str:
    if dimensions:
        x = graph.call("Transpose", ShapeDtypeStruct([x.shape[i] for i in dimensions], x.dtype), x, tuple(dimensions))
    return graph.call("Reshape", out, x, out.shape)


def _slice(graph: Any, out: Any, x: Any, *, start_indices: Any, limit_indices: Any, strides: Any) -> Any:
    if out.shape == x.shape:
        return x
    return graph.call("StridedSlice", out, x, start_indices, limit_indices, strides or (1,) * x.ndim, 0, 0, 0, 0, 0)


def _pad_ends(graph: Any, out: Any, x: Any, value: Any, *, pads: Any) -> str:
    first = next(axis for axis, pair in enumerate(pads) if any(pair))
    widths = tuple(width for pair in reversed(pads[first:]) for width in pair)
    return graph.apply("PadV3", out, x, widths, value, mode="constant", paddings_contiguous=True)


def _matmul(graph: Any, out: Any, a: Any, b: Any) -> str:
    return graph.call("MatMul" if out.ndim == 2 else "BatchMatMul", out, a, b, False, False)


def _biased(graph: Any, out: Any, y: str, bias: Any) -> str:
    return y if bias is None else graph.call("BiasAdd", out, y, bias, _NCHW)


def _dense(graph: Any, out: Any, x: Any, weight: Any, bias: Any = None) -> str:
    return _biased(graph, out, graph.call("MatMul", out, x, weight, False, True), bias)


def _conv_attributes(weight: Any, stride: Any, pads: Any, dilation: Any, groups: int) -> dict[str, Any]:
    widths = (*pads[0], *pads[1])
    return {
        "kernel_size": weight.shape[2:], "out_channel": weight.shape[0], "mode": 1, "format": "NCHW",
        "pad_mode": "pad" if any(widths) else "valid", "pad": widths, "pad_list": widths, "stride": (1, 1, *stride),
        "dilation": (1, 1, *dilation), "group": groups, "groups": groups,
    }  # fmt: skip


def _conv3d_attributes(weight: Any, stride: Any, pads: Any, dilation: Any, groups: int) -> dict[str, Any]:
    if weight.ndim != 5 or groups > 1:
        raise Unmapped("a convolution in 3-D with groups, or in more dimensions")
    widths = tuple(width for pair in pads for width in pair)
    return {
        "kernel_size": weight.shape[2:], "out_channel": weight.shape[0], "mode": 1, "format": "NCDHW", "offset_x": 0,
        "pad_mode": "pad", "pad": widths, "pad_list": widths, "stride": stride, "strides": (1, 1, *stride),
        "dilation": dilation, "dilations": (1, 1, *dilation), "group": 1, "groups": 1,
    }  # fmt: skip


def _conv(graph: Any, out: Any, x: Any, weight: Any, bias: Any = None, **options: Any) -> str:
    if x.ndim > 4:
        return _biased(graph, out, graph.apply("Conv3D", out, x, weight, **_conv3d_attributes(weight, **options)), bias)
    return _biased(graph, out, graph.apply("Conv2D", out, x, weight, **_conv_attributes(weight, **options)), bias)


def _conv_transpose(graph: Any, out: Any, x: Any, weight: Any, bias: Any = None, **options: Any) -> str:
    extent = dilated(weight.shape[2:], options["dilation"])
    if count_windows("Conv2DTranspose", out.shape[2:], extent, options["stride"], options["pads"]) != x.shape[2:]:
        raise Unmapped("an output padding as wide as the stride")
    if x.ndim == 4:
        y = graph.apply("Conv2DTranspose", out, x, weight, out.shape, **_conv_attributes(weight, **options))
        return _biased(graph, out, y, bias)
    sizes = zip(out.shape[2:], x.shape[2:], options["stride"], extent, options["pads"])
    extra = (0, 0, *(m - (n - 1) * s - k + sum(pair) for m, n, s, k, pair in sizes))
    attributes = _conv3d_attributes(weight, **options)
    attributes |= {
        "in_channel": x.shape[1],
        "out_channel": out.shape[1],
        "input_size": out.shape,
        "output_padding": extra,
    }
    return _biased(graph, out, graph.apply("Conv3DTranspose", out, x, weight, **attributes), bias)


def _padded(graph: Any, x: Any, pads: Any, value: float) -> Any:
    if x.ndim > 5 or x.dtype.kind != "f":
        raise Unmapped("pooling of integers or in over three dimensions")
    if not np.any(pads):
        return x
    padded = ShapeDtypeStruct((*x.shape[:2], *(n + sum(pair) for n, pair in zip(x.shape[2:], pads))), x.dtype)
    return _pad_ends(graph, padded, x, np.asarray(value, x.dtype), pads=((0, 0), (0, 0), *pads))


def _pool3d(graph: Any, operator: str, out: Any, x: Any, window: Any, stride: Any, **more: Any) -> str:
    sizes = {"kernel_size": (1, 1, *window), "strides": (1, 1, *stride), "pad_list": (0,) * 6}
    return graph.apply(operator, out, x, pad_mode="VALID", format="NCDHW", **sizes, **more)


def _max_pool(graph: Any, out: Any, x: Any, *, window: Any, stride: Any, pads: Any) -> str:
    if x.ndim > 4:
        return _pool3d(graph, "MaxPool3D", out, _padded(graph, x, pads, -np.inf), window, stride, ceil_mode=0)
    same = np.any(pads) and pads == resolve_padding("same", x.shape[2:], window, stride)
    x, mode = (x, "SAME") if same else (_padded(graph, x, pads, -np.inf), "VALID")
    return graph.apply(
        "MaxPool", out, x, kernel_size=(1, 1, *window), strides=(1, 1, *stride), pad_mode=mode, format="NCHW"
    )


def _avg_pool(graph: Any, out: Any, x: Any, *, window: Any, stride: Any, pads: Any) -> str:
    padded = _padded(graph, x, pads, 0)
    if x.ndim > 4:
        plain = {"pad": (0,) * 6, "ceil_mode": False, "divisor_override": 0, "count_include_pad": True}
        return _pool3d(graph, "AvgPool3D", out, padded, window, stride, **plain)
    return graph.call("AvgPool", out, padded, window, stride, _VALID, _NCHW)


def _batch_norm(graph: Any, out: Any, x: Any, *vectors: Any, epsilon: float) -> str:
    results = graph.call("BatchNorm", (out, *vectors), x, *vectors, False, epsilon, 0.1, _NCHW)
    return graph.apply("TupleGetItem", out, results, 0)


def _layer_norm(graph: Any, out: Any, x: Any, gamma: Any, beta: Any, *, axis: int, epsilon: float) -> str:
    moment = ShapeDtypeStruct(x.shape[:axis] + (1,) * (x.ndim - axis), np.float32)
    results = graph.call("LayerNorm", (out, moment, moment), x, gamma, beta, axis, axis, epsilon)
    return graph.apply("TupleGetItem", out, results, 0)


def _concatenate(graph: Any, out: Any, *pieces: Any, dimension: int) -> str:
    return graph.call("Concat", out, graph.apply("MakeTuple", pieces, *pieces), dimension)


def _top_k(graph: Any, out: Any, x: Any, *, k: int, axis: int = -1, **_: Any) -> list[str]:
    if axis % x.ndim != x.ndim - 1:
        raise Unmapped("'top_k' along another axis than the last")
    kinds = out, ShapeDtypeStruct(out.shape, np.int32)
    results = graph.apply("TopK", kinds, x, k, sorted=True)
    return [graph.apply("TupleGetItem", kind, results, index) for index, kind in enumerate(kinds)]


def _argsort(graph: Any, out: Any, x: Any, *, axis: int) -> str:
    order = ShapeDtypeStruct(out.shape, np.int32)
    results = graph.apply("Sort", (x, order), x, axis=axis, descending=False)
    return graph.call("Cast", out, graph.apply("TupleGetItem", order, results, 1), _ID_OF_TYPE[out.dtype])


_SAME_NAME = (
    "abs add asin asinh atan atan2 atanh acosh ceil cos cosh erf erfc exp expm1 flatten floor log log1p mul neg rsqrt "
    "sign sin sinh sqrt square sub tan tanh"
)
_RENAMED = {
    "acos": "ACos", "and": "LogicalAnd", "or": "LogicalOr", "not": "LogicalNot", "xor": "LogicalXor", "eq": "Equal",
    "ne": "NotEqual", "ge": "GreaterEqual", "gt": "Greater", "le": "LessEqual", "lt": "Less", "max": "Maximum",
    "min": "Minimum", "is_finite": "IsFinite", "logistic": "Sigmoid", "relu": "ReLU", "relu6": "ReLU6",
    "hardsigmoid": "HSigmoid", "hardswish": "HSwish", "where": "Select",
}  # fmt: skip

RULES: dict[str, Rule] = {
    **{name: _direct(name.capitalize()) for name in _SAME_NAME.split()},
    **{name: _direct(operator) for name, operator in _RENAMED.items()},
    "add_to_rows": lambda graph, out, *operands: graph.apply("TensorScatterAdd", out, *operands),
    "set_rows": lambda graph, out, *operands: graph.apply("TensorScatterUpdate", out, *operands),
    "argmax": _arg_reduce("Argmax"),
    "argmin": _arg_reduce("Argmin"),
    "argsort": _argsort,
    "avg_pool": _avg_pool,
    "batch_norm": _batch_norm,
    "broadcast": lambda graph, out, x: graph.call("BroadcastTo", out, x, out.shape),
    "concatenate": _concatenate,
    "conv": _conv,
    "conv_transpose": _conv_transpose,
    "convert_element_type": lambda graph, out, x, **_: graph.call("Cast", out, x, _ID_OF_TYPE[out.dtype]),
    "cumsum": lambda graph, out, x, *, axis, reverse: graph.call("CumSum", out, x, axis, False, reverse),
    "dense": _dense,
    "div": _div,
    "layer_norm": _layer_norm,
    "log_softmax": lambda graph, out, x, *, axis: graph.call("LogSoftmax", out, x, axis),
    "matmul": _matmul,
    "max_pool": _max_pool,
    "mean": _reduce("ReduceMean"),
    "pad_ends": _pad_ends,
    "pow": _pow,
    "range": lambda graph, out: np.arange(out.size, dtype=out.dtype),
    "reduce_max": _reduce("ReduceMax"),
    "reduce_min": _reduce("ReduceMin"),
    "reduce_prod": _reduce("ReduceProd"),
    "reduce_sum": _reduce("ReduceSum", False),
    "rem": lambda graph, out, a, b: graph.apply("TruncateMod", out, a, b),
    "reshape": _reshape,
    "rev": lambda graph, out, x, *, dimensions: graph.call("ReverseV2", out, x, tuple(dimensions)),
    "round": _round,
    "slice": _slice,
    "softmax": lambda graph, out, x, *, axis: graph.call("Softmax", out, x, (axis,)),
    "take_rows": _direct("Gather", 0, 0),
    "top_k": _top_k,
    "transpose": lambda graph, out, x, *, permutation: graph.call("Transpose", out, x, tuple(permutation)),
}
