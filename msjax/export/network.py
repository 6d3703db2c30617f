"""What every format is written from: a straight line of kernel calls, with named inputs and parameters."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np


class ExportError(RuntimeError):
    """A network cannot be written in the format that was asked for."""


class Step(NamedTuple):
    """One call of `kernel`. `function` is that call from flat operands, which `nesting` nests, to flat results."""

    kernel: Callable[..., Any]
    options: dict[str, Any]
    nesting: Any
    function: Callable[..., Sequence[Any]]
    operands: Sequence[int]
    results: Sequence[int]
    types: Sequence[jax.ShapeDtypeStruct]


@dataclasses.dataclass
class Network:
    """Steps and `outputs` refer to values by number: `~i` is entry `i` of inputs, parameters and constants in a row."""

    inputs: dict[str, jax.ShapeDtypeStruct]
    parameters: dict[str, np.ndarray]
    constants: list[Any]
    steps: list[Step]
    outputs: Sequence[int]
    nesting: Any
    """Tuples nested as the network's result is, with positions in `outputs` as leaves."""

    def run(self, arguments: Sequence[Any], apply: Callable[[Step, list[Any]], Sequence[Any]]) -> list[Any]:
        """The outputs, given the inputs and parameters and a way to take a step."""
        values = {~index: value for index, value in enumerate([*arguments, *self.constants])}
        for step in self.steps:
            values.update(zip(step.results, apply(step, [values[operand] for operand in step.operands])))
        return [values[output] for output in self.outputs]

    def used_parameters(self) -> dict[str, np.ndarray]:
        used = {*self.outputs, *(operand for step in self.steps for operand in step.operands)}
        return {name: x for i, (name, x) in enumerate(self.parameters.items(), len(self.inputs)) if ~i in used}
