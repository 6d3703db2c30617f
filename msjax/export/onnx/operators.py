"""ONNX's operator for each JAX primitive and basic operator."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import NodeProto, helper, numpy_helper

from msjax.export.basic import Unmapped
from msjax.export.lowering import Value, Writer
from msjax.jaxprs import scan_counts
from msjax.ops.windows import dilated

OPSET = 17
Rule = Callable[..., Any]


def type_code(dtype: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _ints(values: Any) -> np.ndarray:
    return np.array(values, np.int64)


def _starts_then_ends(pads: Any) -> list[int]:
    return [int(pair[side]) for side in (0, 1) for pair in pads]


def _direct(operator: str, **attributes: Any) -> Rule:
    return lambda graph, out, *operands, **_: graph.node(operator, *operands, **attributes)


def _reduce(operator: str) -> Rule:
    def rule(graph: Any, out: Any, x: Any, *, axes: Any, keepdims: bool = False, **_: Any) -> Any:
        if not axes:
            return x
        if operator == "ReduceSum":
            return graph.node(operator, x, _ints(axes), keepdims=0)
        return graph.node(operator, x, axes=axes, keepdims=int(keepdims))

    return rule


def _arg_reduce(operator: str) -> Rule:
    return lambda graph, out, x, *, axes, **_: _cast(graph, out, graph.node(operator, x, axis=axes[0], keepdims=0))


def _cast(graph: Any, out: Any, x: Any, **_: Any) -> str:
    return graph.node("Cast", x, to=type_code(out.dtype))


def _reshape(graph: Any, out: Any, x: Any, *, dimensions: Any, **_: Any) -> str:
    ordered = graph.node("Transpose", x, perm=dimensions) if dimensions else x
    return graph.node("Reshape", ordered, _ints(out.shape), allowzero=int(0 in out.shape))


def _slice(graph: Any, out: Any, x: Any, *, start_indices: Any, limit_indices: Any, strides: Any) -> str:
    bounds = start_indices, limit_indices, range(x.ndim), strides or [1] * x.ndim
    return graph.node("Slice", x, *map(_ints, bounds)) if x.ndim else x


def _rev(graph: Any, out: Any, x: Any, *, dimensions: Any) -> str:
    backwards, beyond = [-1] * len(dimensions), [np.iinfo(np.int64).min] * len(dimensions)
    return graph.node("Slice", x, *map(_ints, (backwards, beyond, dimensions, backwards)))


def _conv(graph: Any, out: Any, *operands: Any, stride: Any, pads: Any, dilation: Any, groups: int) -> str:
    return graph.node("Conv", *operands, strides=stride, pads=_starts_then_ends(pads), dilations=dilation, group=groups)


def _conv_transpose(graph: Any, out: Any, *operands: Any, stride: Any, pads: Any, dilation: Any, groups: int) -> str:
    x, weight = operands[:2]
    reach = [(n - 1) * s + k for n, s, k in zip(x.shape[2:], stride, dilated(weight.shape[2:], dilation))]
    spare = [whole - before - size for whole, (before, _), size in zip(reach, pads, out.shape[2:])]
    return graph.node(
        "ConvTranspose",
        *operands,
        strides=stride,
        pads=[before for before, _ in pads] + [max(n, 0) for n in spare],
        output_padding=[max(-n, 0) for n in spare],
        dilations=dilation,
        group=groups,
    )


def _pool(operator: str, **attributes: Any) -> Rule:
    def rule(graph: Any, out: Any, x: Any, *, window: Any, stride: Any, pads: Any) -> str:
        if any(max(pair) >= size for pair, size in zip(pads, window)):
            raise Unmapped("padding as wide as its window")
        return graph.node(operator, x, kernel_shape=window, strides=stride, pads=_starts_then_ends(pads), **attributes)

    return rule


def _top_k(graph: Any, out: Any, x: Any, *, k: int, axis: int = -1, **_: Any) -> list[str]:
    values, indices = graph.node_with_results("TopK", 2, x, _ints([k]), axis=axis)
    return [values, graph.node("Cast", indices, to=type_code(np.int32))]


def _argsort(graph: Any, out: Any, x: Any, *, axis: int) -> str:
    return graph.node_with_results("TopK", 2, x, _ints([x.shape[axis]]), axis=axis, largest=0)[1]


def _scan(graph: Any, out: Any, *operands: Any, jaxpr: Any, reverse: bool, length: int, **params: Any) -> list[str]:
    fixed, carried = scan_counts(params)
    body = OnnxWriter(graph.numbers)
    inputs = [Value(body.fresh("step"), kind.shape, kind.dtype) for kind in jaxpr.in_avals[fixed:]]
    outputs = [body.node("Identity", x) for x in body.inline(jaxpr, [*operands[:fixed], *inputs])]
    looped = list(operands[fixed:])
    if len(looped) == carried:  # ONNX takes the length from a scanned input
        looped.append(graph.node("Range", *map(_ints, (0, length, 1))))
        inputs.append(Value(body.fresh("step"), (), np.dtype(np.int64)))

    def described(name: str, kind: Any) -> Any:
        return helper.make_tensor_value_info(name, type_code(kind.dtype), [None] * kind.ndim)

    ends = [described(x.name, x) for x in inputs], list(map(described, outputs, jaxpr.out_avals))
    attributes = {"body": helper.make_graph(body.nodes, "step", *ends), "num_scan_inputs": len(looped) - carried}
    if reverse:
        attributes["scan_input_directions"] = [1] * (len(looped) - carried)
    if reverse and len(outputs) > carried:
        attributes["scan_output_directions"] = [1] * (len(outputs) - carried)
    return graph.node_with_results("Scan", len(outputs), *looped, **attributes)


_SAME_NAME = (
    "abs acos acosh add and asin asinh atan atanh ceil cos cosh div erf exp flatten floor log max min mul neg not or "
    "relu sign sin sinh sqrt sub tan tanh where xor"
)
_RENAMED = {
    "eq": "Equal", "ge": "GreaterOrEqual", "gt": "Greater", "le": "LessOrEqual", "lt": "Less", "logistic": "Sigmoid",
    "hardswish": "HardSwish", "matmul": "MatMul", "pow": "Pow", "take_rows": "Gather",
}  # fmt: skip


def _round(graph: Any, out: Any, x: Any, *, rounding_method: Any) -> str:
    if rounding_method.name == "TO_NEAREST_EVEN":
        return graph.node("Round", x)
    magnitude = graph.node("Floor", graph.node("Add", graph.node("Abs", x), np.asarray(0.5, x.dtype)))
    return graph.node("Mul", graph.node("Sign", x), magnitude)


_RULES: dict[str, Rule] = {
    **{name: _direct(name.capitalize()) for name in _SAME_NAME.split()},
    **{name: _direct(operator) for name, operator in _RENAMED.items()},
    **{f"reduce_{name}": _reduce(f"Reduce{name.capitalize()}") for name in ("max", "min", "prod", "sum")},
    "add_to_rows": _direct("ScatterND", reduction="add"),
    "set_rows": _direct("ScatterND"),
    "argmax": _arg_reduce("ArgMax"),
    "argmin": _arg_reduce("ArgMin"),
    "argsort": _argsort,
    "avg_pool": _pool("AveragePool", count_include_pad=1),
    "batch_norm": lambda graph, out, *xs, epsilon: graph.node("BatchNormalization", *xs, epsilon=epsilon),
    "broadcast": lambda graph, out, x: graph.node("Expand", x, _ints(out.shape)),
    "concatenate": lambda graph, out, *xs, dimension: graph.node("Concat", *xs, axis=dimension),
    "conv": _conv,
    "conv_transpose": _conv_transpose,
    "convert_element_type": _cast,
    "cumsum": lambda graph, out, x, *, axis, reverse: graph.node("CumSum", x, _ints(axis), reverse=int(reverse)),
    "dense": _direct("Gemm", transB=1),
    "hardsigmoid": _direct("HardSigmoid", alpha=1 / 6),
    "layer_norm": lambda graph, out, *xs, **attributes: graph.node("LayerNormalization", *xs, **attributes),
    "log_softmax": lambda graph, out, x, *, axis: graph.node("LogSoftmax", x, axis=axis),
    "max_pool": _pool("MaxPool"),
    "mean": _reduce("ReduceMean"),
    "pad_ends": lambda graph, out, x, value, *, pads: graph.node("Pad", x, _ints(_starts_then_ends(pads)), value),
    "range": lambda graph, out: graph.node("Range", *map(_ints, (0, out.size, 1))),
    "relu6": lambda graph, out, x: graph.node("Clip", x, np.asarray(0, x.dtype), np.asarray(6, x.dtype)),
    "rem": _direct("Mod", fmod=1),
    "reshape": _reshape,
    "rev": _rev,
    "round": _round,
    "scan": _scan,
    "slice": _slice,
    "softmax": lambda graph, out, x, *, axis: graph.node("Softmax", x, axis=axis),
    "top_k": _top_k,
    "transpose": lambda graph, out, x, *, permutation: graph.node("Transpose", x, perm=permutation),
}


class OnnxWriter(Writer):
    """The nodes of a graph. A loop's body shares `numbers` with the graph around it, so that names stay unique."""

    format, rules = "ONNX", _RULES

    def __init__(self, numbers: Any = None) -> None:
        self.nodes: list[NodeProto] = []
        self.numbers = numbers or itertools.count()

    def fresh(self, stem: str) -> str:
        return f"{stem}:{next(self.numbers)}"

    def node(self, operator: str, *operands: Any, **attributes: Any) -> str:
        """Add a node, whose operands are values, names or constants; returns the name of its result."""
        return self.node_with_results(operator, 1, *operands, **attributes)[0]

    def node_with_results(self, operator: str, results: int, *operands: Any, **attributes: Any) -> list[str]:
        inputs, outputs = list(map(self._name, operands)), [self.fresh(operator) for _ in range(results)]
        self.nodes.append(helper.make_node(operator, inputs, outputs, outputs[0], **attributes))
        return outputs

    def _name(self, operand: Any) -> str:
        if isinstance(operand, np.ndarray):
            return self.node("Constant", value=numpy_helper.from_array(operand))
        return operand.name if isinstance(operand, Value) else operand
