"""Recording a cell's inference as a `msjax.export.Network`."""

import contextlib
import inspect
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import jax
import numpy as np

from mindspore._engine import Key, alias, capture, no_grad, read
from mindspore._engine.code import prune
from mindspore._ops.base import as_tensor
from mindspore.common.tensor import Tensor
from mindspore.nn._held_tensors import holding, tensors_of
from mindspore.nn.cell import Cell
from msjax.export import ExportError, Network, Step

_CONSTANTS = (bool, int, float, str, np.generic)


class Example:
    """A network with arguments. The tensors among them are the inputs; everything else becomes a constant."""

    def __init__(self, net: Any, arguments: Sequence[Any], names: Sequence[str] | None = None) -> None:
        if not callable(net):
            raise TypeError(f"For 'export', 'net' must be a Cell or a function, but got {type(net).__name__}.")
        self.net, self.arguments = net, jax.tree.map(_checked, tuple(arguments))
        tensors = [x for x in jax.tree.leaves(self.arguments) if isinstance(x, Tensor)]
        self.members = tensors_of(net) if isinstance(net, Cell) else {}
        names = list(names or self._input_names())
        if len(set(names)) != len(tensors):
            raise ValueError(f"For 'export', {len(tensors)} input tensors need a name each, but got {names}.")
        self.inputs = dict(zip(names, tensors))

    def open_axes(self) -> dict[str, list[int]]:
        """The axes of unknown size in the inputs, or in those given to `set_inputs`."""
        declared = [x for x in jax.tree.leaves(getattr(self.net, "_declared_inputs", None)) if isinstance(x, Tensor)]
        tensors = declared if len(declared) == len(self.inputs) else self.inputs.values()
        axes = {name: [i for i, n in enumerate(x.shape) if n is None or n < 0] for name, x in zip(self.inputs, tensors)}
        return {name: own for name, own in axes.items() if own}

    def record(self, sizes: Mapping[str, Mapping[int, int]] | None = None) -> Network:
        """Run in inference mode on placeholders. `sizes` changes axes of the inputs. The cell stays as it was."""
        inputs = {
            name: jax.ShapeDtypeStruct(
                [(sizes or {}).get(name, {}).get(i, n) for i, n in enumerate(x.shape)], x.dtype.numpy
            )
            for name, x in self.inputs.items()
        }
        parameters = {name: read(member) for name, member in self.members.items()}
        count = itertools.count()
        nesting: Any = None

        def run(*tensors: Any) -> list[Any]:
            nonlocal nesting
            given = iter(tensors)
            arguments = jax.tree.map(lambda x: next(given) if isinstance(x, Tensor) else x, self.arguments)
            with holding(list(self.members.values()), given):
                result = _as_tuples(self.net(*arguments))
                nesting = jax.tree.map(lambda _: next(count), result)
                # A parameter that is returned must not go back to its own value with the others.
                return [alias(as_tensor(x)) for x in jax.tree.leaves(result)]

        kinds: list[Any] = [*inputs.values(), *parameters.values()]
        with _inference(self.net), no_grad():
            captured = capture(run, [(x.shape, x.dtype) for x in kinds], "export", random=True)
        outputs = captured.graph.outputs[: next(count)]
        if not outputs:
            raise ExportError("The network returns no tensor.")
        steps = [_step(*instruction) for instruction in prune(captured.graph.code, outputs)]
        return Network(inputs, parameters, captured.constant_values(), steps, outputs, nesting)

    def _input_names(self) -> Iterator[str]:
        declared = inspect.signature(getattr(self.net, "construct", self.net)).parameters.values()
        plain = [p.name for p in declared if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        for position, argument in enumerate(self.arguments):
            stem = plain[position] if position < len(plain) else f"input_{position}"
            stem += "_input" * (stem in self.members)
            tensors = sum(isinstance(x, Tensor) for x in jax.tree.leaves(argument))
            yield from [stem] if isinstance(argument, Tensor) else (f"{stem}_{index}" for index in range(tensors))


def _checked(argument: Any) -> Any:
    if not isinstance(argument, (Tensor, np.ndarray, *_CONSTANTS)):
        raise TypeError(f"For 'export', an input must be a Tensor or a constant, but got {type(argument).__name__}.")
    return as_tensor(argument) if isinstance(argument, np.ndarray) else argument


def _as_tuples(result: Any) -> Any:
    if isinstance(result, (tuple, list, dict)):
        items = result.values() if isinstance(result, dict) else result
        return tuple(_as_tuples(item) for item in items if item is not None)
    return result


def _step(op: Any, slot: int, *operands: int) -> Step:
    if Key in op.in_types:
        raise ExportError(f"The operator '{op.function.__name__}' draws random numbers, which no format can hold.")
    types = [jax.ShapeDtypeStruct(kind.shape, kind.dtype) for kind in op.out_types]
    nesting = getattr(op, "in_tree", None)  # gradients have none
    return Step(op.kernel, op.options, nesting, op.function, operands, range(slot, slot + len(types)), types)


@contextlib.contextmanager
def _inference(net: Any) -> Iterator[None]:
    cells = [cell for _, cell in net.cells_and_names()] if isinstance(net, Cell) else []
    modes = [cell.training for cell in cells]
    for cell in cells:
        cell.training = False
    try:
        yield
    finally:
        for cell, mode in zip(cells, modes):
            cell.training = mode
