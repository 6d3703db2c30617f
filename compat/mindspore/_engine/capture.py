"""Recording a Python function as a pure graph that JAX can map, differentiate or export."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any
from weakref import ref

import jax

from mindspore._engine.code import Code, evaluate, prune
from mindspore._engine.op import Op
from mindspore._engine.reading import Check, read
from mindspore._engine.state import local
from mindspore._engine.values import Key, LazyTensor, Unavailable, Value, array_type, current, wrap


@dataclasses.dataclass(frozen=True)
class Graph:
    """Code with the references of its outputs. Equal structures compare equal."""

    code: Code
    outputs: tuple[int, ...]
    keys: tuple[int, ...]
    """Which inputs are random seeds. They are passed as plain integers."""

    def __call__(self, *inputs: Any) -> list[Any]:
        return evaluate(self.code, {~index: x for index, x in enumerate(inputs)}, self.outputs)


@dataclasses.dataclass
class Captured:
    graph: Graph
    """Takes the function's arguments, then `constants`. Gives the tensors in its result, then those for `written`."""
    constants: list[Any]
    """The tensors and numbers that the function used besides its arguments."""
    written: list[Any]
    """Tensors from outside to which the function assigned something that depends on its arguments."""
    checks: list[Check]
    """If asked for, the index checks that depend on the arguments. Their outcomes are the graph's last outputs."""
    rebuild: Callable[[Sequence[Any]], Any]
    """Nests the graph's outputs as the function's result was."""

    def constant_values(self) -> list[Any]:
        """`constants` as NumPy arrays and numbers, for running the graph outside the engine."""
        return [read(x) if isinstance(x, LazyTensor) else x for x in self.constants]


class _Capture:
    """Takes the ops that depend on its placeholders. All others go to the real trace, and can be read as usual."""

    def __init__(self, purpose: str, random: bool) -> None:
        self.purpose, self.random = purpose, random
        self.depth = len(local.state.captures) + 1
        self.code: list[tuple[Any, ...]] = []
        self.inputs: list[Any] = []
        self.references: dict[tuple[Value, int | None], int] = {}
        self.values: list[Value] = []
        self.checks: list[Check] = []
        self.slots = 0
        self.writes: dict[int, tuple[ref[LazyTensor], Value, int | None]] = {}

    def placeholder(self, shape: Sequence[int], dtype: Any) -> Any:
        self.values.append(Value(array_type(tuple(shape), dtype), None, self, ~len(self.inputs)))
        self.inputs.append(None)
        return wrap(self.values[-1])

    def claims(self, op: Op, operands: Sequence[Any]) -> bool:
        return any(x.trace is self if isinstance(x, Value) else self.random and type(x) is Key for x in operands)

    def record(self, op: Op, operands: Sequence[Any], nodes: Sequence[Any], shared: Any) -> tuple[list[Value], Any]:
        known = shared[2][2:] if shared is not None and shared[0] is self else ()
        references = [self.reference(x, node) for x, node in zip(operands[len(known) :], nodes[len(known) :])]
        self.code.append((op, self.slots, *known, *references))
        results = [Value(kind, None, self, slot) for slot, kind in enumerate(op.out_types, self.slots)]
        self.slots += len(results)
        self.values += results
        return results, (self, None, self.code[-1])

    def reference(self, operand: Any, node: int | None) -> int:
        if not isinstance(operand, Value):
            self.inputs.append(operand)
            return ~(len(self.inputs) - 1)
        if operand.trace is self:
            return operand.slot
        if (operand, node) not in self.references:
            self.references[operand, node] = ~len(self.inputs)
            self.inputs.append(wrap(operand, node))
        return self.references[operand, node]

    def note_write(self, tensor: LazyTensor, old: Value, new: Value) -> None:
        if old.trace is not self:
            self.writes[id(tensor)] = ref(tensor), old, tensor._node

    def flush(self) -> None:
        raise RuntimeError(
            f"The value of a tensor that depends on the inputs cannot be read under {self.purpose}: no `if` or `while` "
            "on it, no asnumpy() or print, and no operator whose result shape depends on values. Use ops.where instead."
        )


def capture(
    function: Callable[..., Any],
    examples: Sequence[tuple[Sequence[int], Any]],
    purpose: str,
    *,
    random: bool = False,
    checked: bool = False,
) -> Captured:
    """Call `function` on a placeholder for each (shape, NumPy dtype), and return what it did with them.

    With `random`, random operators become part of the graph even when they do not depend on the placeholders.
    """
    state, recording = local.state, _Capture(purpose, random)
    outer = state.captures
    state.captures = (recording, *outer)
    try:
        result = function(*(recording.placeholder(shape, dtype) for shape, dtype in examples))
        tree: Any
        leaves, tree = jax.tree.flatten(result)
        tensors = [leaf for leaf in leaves if isinstance(leaf, LazyTensor)]
        written = [tensor for pointer, *_ in recording.writes.values() if (tensor := pointer()) is not None]
        written = [tensor for tensor in written if tensor._keeps_node]
        checks = recording.checks if checked else []
        outputs = tuple(recording.reference(current(tensor), tensor._node) for tensor in tensors + written)
        outputs += tuple(check.outcome.slot for check in checks)
    finally:
        state.captures = outer
        for pointer, old, node in recording.writes.values():
            if (tensor := pointer()) is not None:
                tensor._value, tensor._node = old, node
        escaped = Unavailable(f"This tensor was made under {purpose}, and has no value outside it.")
        for value in recording.values:
            value.trace = escaped
    others = [_TENSOR if isinstance(leaf, LazyTensor) else leaf for leaf in leaves]

    def rebuild(results: Sequence[Any]) -> Any:
        given = iter(results)
        return tree.unflatten([next(given) if leaf is _TENSOR else leaf for leaf in others])

    keys = tuple(index for index, x in enumerate(recording.inputs) if type(x) is Key)
    constants = [int(x) if type(x) is Key else x for x in recording.inputs[len(examples) :]]
    return Captured(Graph(prune(tuple(recording.code), outputs), outputs, keys), constants, written, checks, rebuild)


_TENSOR = object()
