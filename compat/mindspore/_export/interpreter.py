"""Running the nodes of a loaded MindIR graph with this package's operators.

Most nodes name an operator class, whose `__init__` arguments are the node's attributes or its trailing inputs.
`INTERNAL` has those that exist only inside MindSpore's graphs.
"""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore import ops
from mindspore._export.internal_operators import INTERNAL, dtype_of, snapshot
from mindspore._ops.base import as_tensor
from mindspore.nn.graph_cell import LoadedGraph
from msjax.export.mindir import Graph, MindIRError, Node

# A file can reach only operators that compute: none that run Python, print, write files or communicate.
_FAMILIES = tuple(f"mindspore.ops.primitives.{family}." for family in ("array", "math", "nn", "random"))
_ALSO = {"UpdateState", "Assign", "AssignAdd", "AssignSub", "StopGradient"}
_ENUMS = {
    "data_format": {0: "NCHW", 1: "NHWC", 14: "NCDHW"},
    "pad_mode": {0: "pad", 1: "same", 2: "valid"},
    "reduction": {0: "sum", 1: "mean", 2: "none"},
}
_ATTRIBUTE_NAMES = {"data_format": "format"}
# These attributes are stored with entries for the batch and channel axes.
_PER_AXIS = {"kernel_size", "ksize", "strides", "stride", "dilation", "dilations", "output_padding"}


class Interpreter(LoadedGraph):
    """A graph whose operators have all been found."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        if unknown := sorted({node.operator for node in graph.nodes if not _is_known(node.operator)}):
            raise MindIRError(graph.path, f"its operators {unknown} have no mapping; load its checkpoint into the Cell")
        self.constants = {name: _constant(value) for name, value in graph.constants.items()}
        # Inputs that only order side effects are dropped, since nodes run in order.
        tokens = {node.name for node in graph.nodes if node.operator == "UpdateState"} | graph.tokens
        loaded = {node.name: node.inputs[0] for node in graph.nodes if node.operator == "Load" and node.inputs}
        norms = [node for node in graph.nodes if node.operator == "BatchNorm"]
        self.statistics = {loaded.get(name, name) for node in norms for name in node.inputs[3:5]}
        self.steps = []
        for node in (node for node in graph.nodes if node.name not in tokens):
            inputs = [name for name in node.inputs if name not in tokens]
            try:
                self.steps.append((node, *self._bind(node, inputs)))
            except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RuntimeError) as error:
                raise MindIRError(graph.path, f"its operator '{node.operator}' is not valid ({error})") from None

    def __call__(self, parameters: dict[str, Any], inputs: Sequence[Any]) -> Any:
        values = {name: snapshot(value) for name, value in self.constants.items()}
        values |= parameters | dict(zip(self.graph.inputs, inputs))
        for node, function, names in self.steps:
            try:
                values[node.name] = function(*(values.get(name) for name in names))
            except Exception as error:
                error.add_note(f"In the operator '{node.operator}' of {self.graph.path}.")
                raise
        outputs = tuple(map(values.get, self.graph.outputs))
        return outputs[0] if len(outputs) == 1 else outputs

    def _bind(self, node: Node, inputs: list[str]) -> tuple[Callable[..., Any], list[str]]:
        if node.operator in INTERNAL:
            return INTERNAL[node.operator], inputs
        kind = getattr(ops, node.operator)
        names = _option_names(kind)
        if not node.options_are_inputs:
            stored = {name: _ATTRIBUTE_NAMES.get(name, name) for name in names}
            options = {name: node.attributes[key] for name, key in stored.items() if key in node.attributes}
            return _configured(kind, options), inputs
        if len(inputs) < len(names):
            raise ValueError(f"it lacks some of {names}")
        count = len(inputs) - len(names)

        def call(*operands: Any) -> Any:
            return _configured(kind, dict(zip(names, operands[count:])))(*operands[:count])

        if all(name in self.constants for name in inputs[count:]):
            return _configured(kind, dict(zip(names, map(self.constants.get, inputs[count:])))), inputs[:count]
        return call, inputs


def _is_known(name: str) -> bool:
    kind = vars(ops).get(name)
    is_primitive = isinstance(kind, type) and issubclass(kind, ops.Primitive)
    return name in INTERNAL or name in _ALSO or (is_primitive and kind.__module__.startswith(_FAMILIES))


def _constant(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_constant, value))
    if isinstance(value, np.dtype):
        return mstype.as_dtype(value)
    return as_tensor(value) if isinstance(value, np.ndarray) else value


@functools.cache
def _option_names(kind: type) -> list[str]:
    if kind.__init__ is ops.Primitive.__init__:  # type: ignore[misc]
        return []
    return [name for name, p in inspect.signature(kind).parameters.items() if p.kind is p.POSITIONAL_OR_KEYWORD]


def _configured(kind: type, options: dict[str, Any]) -> Callable[..., Any]:
    rank = 3 if "3D" in kind.__name__ else 2
    channels_last = options.get("data_format") in ("NHWC", 1)

    def decoded(name: str, value: Any) -> Any:
        if name == "ceil_mode":  # MaxPool3D stores a number, and wants None unless it is padded
            return bool(value) or (None if kind is ops.MaxPool3D else False)
        if name in _ENUMS and isinstance(value, int):
            return _ENUMS[name][value]
        if name.endswith("type") and type(value) in (int, str):
            return dtype_of(value)
        if name in _PER_AXIS and isinstance(value, tuple) and len(value) == rank + 2:
            return value[1:-1] if channels_last and value[-1] == 1 and value[1] != 1 else value[2:]
        return value.lower() if name == "pad_mode" else _constant(value)

    return kind(**{name: decoded(name, value) for name, value in options.items()})
