"""Taking a network apart until each piece is in a format's table of rules.

A kernel is a layer (see `layers`) or is traced to JAX primitives. A primitive is folded if its operands are constants,
written if the format has a rule for it, and otherwise replaced (see `decompositions`).
"""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import jax
import numpy as np
from jax.extend.core import Literal

from msjax.export.basic import Unmapped, basic_p
from msjax.export.decompositions import DECOMPOSITIONS, on_numbers
from msjax.export.layers import LAYERS
from msjax.export.network import ExportError, Network, Step

_CALLS = {"jit", "pjit", "call", "closed_call", "custom_jvp_call", "custom_vjp_call", "checkpoint", "remat2"}
_ORDERING = {"argmax", "argmin", "ge", "gt", "le", "lt", "max", "min", "reduce_max", "reduce_min"}
_LOGICAL = {"and", "or", "xor", "not"}


class UnmappedOperator(ExportError):
    """A network uses an operator that the format lacks."""


@dataclasses.dataclass(frozen=True, eq=False)
class Value:
    """A tensor that the graph being written knows by `name`. Constants are NumPy arrays instead."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype

    @property
    def ndim(self) -> int:
        return len(self.shape)


class Writer:
    """A format's graph under construction.

    A rule is called with the writer, the type of the (first) result, the operands and the parameters. It returns the
    name of the result or a constant, or a list of those.
    """

    format: ClassVar[str]
    rules: ClassVar[Mapping[str, Callable[..., Any]]]

    def lower(self, network: Network, names: Sequence[str]) -> list[Any]:
        """Write the steps, given the graph's names for the inputs and parameters; returns the outputs."""
        kinds: list[Any] = [*network.inputs.values(), *network.parameters.values()]
        with jax.enable_x64(True):
            return network.run([Value(name, x.shape, x.dtype) for name, x in zip(names, kinds)], self._step)

    def inline(self, closed: Any, operands: Sequence[Any]) -> list[Any]:
        """Write the equations of a jaxpr that its results depend on."""
        jaxpr = getattr(closed, "jaxpr", closed)
        values = dict(zip(jaxpr.constvars, map(np.asarray, getattr(closed, "consts", ()))))
        values.update(zip(jaxpr.invars, operands))

        def read(atoms: Sequence[Any]) -> list[Any]:
            return [np.asarray(x.val, x.aval.dtype) if type(x) is Literal else values[x] for x in atoms]  # type: ignore[attr-defined]

        for equation in _needed(jaxpr):
            values.update(zip(equation.outvars, self._equation(equation, read(equation.invars))))
        return read(jaxpr.outvars)

    def _step(self, step: Step, operands: list[Any]) -> list[Any]:
        def call(*flat: Any) -> Any:
            layer = LAYERS.get(step.kernel)
            result = layer and layer(step.types[0].shape, *step.nesting.unflatten(flat), **step.options)
            return step.function(*flat) if result is None else result

        try:
            return self._trace(call, operands)
        except Unmapped as error:
            message = f"The operator '{step.function.__name__}' needs {error}, which has no mapping to {self.format}."
            raise UnmappedOperator(message) from None

    def _trace(self, function: Callable[..., Any], operands: Sequence[Any]) -> list[Any]:
        variables = [x for x in operands if isinstance(x, Value)]

        def of_variables(*tracers: Any) -> Any:
            given = iter(tracers)
            return function(*(next(given) if isinstance(x, Value) else x for x in operands))

        closed = jax.make_jaxpr(of_variables)(*(jax.ShapeDtypeStruct(x.shape, x.dtype) for x in variables))
        return self.inline(closed, variables)

    def _equation(self, equation: Any, operands: list[Any]) -> list[Any]:
        name, params, types = equation.primitive.name, equation.params, [x.aval for x in equation.outvars]
        if name in _CALLS:
            return self.inline(params.get("jaxpr") or params["call_jaxpr"], operands)
        if name == "convert_element_type" and operands[0].dtype == types[0].dtype:
            return operands
        if equation.primitive is basic_p:
            name, params = params["name"], dict(params["options"])
        elif _foldable(name, operands, types):
            return _fold(equation, operands)
        if any(np.dtype(x.dtype).kind == "c" for x in types) or (name in _LOGICAL and types[0].dtype != bool):
            raise Unmapped(f"'{name}' on {types[0].dtype}")
        if name in _ORDERING and operands[0].dtype == bool:
            ordered = functools.partial(on_numbers, equation.primitive, **params)
            return self._trace(lambda *flags: ordered(*flags).astype(types[0].dtype), operands)
        if name in self.rules:
            written = self.rules[name](self, types[0], *operands, **params)
            results = zip(written if isinstance(written, list) else [written], types)
            return [Value(x, kind.shape, kind.dtype) if isinstance(x, str) else x for x, kind in results]
        if name in DECOMPOSITIONS:
            return self._trace(functools.partial(DECOMPOSITIONS[name], **params), operands)
        raise Unmapped(f"'{name}'")


def _needed(jaxpr: Any) -> list[Any]:
    needed, kept = set(map(id, jaxpr.outvars)), []
    for equation in reversed(jaxpr.eqns):
        if not needed.isdisjoint(map(id, equation.outvars)):
            needed.update(map(id, equation.invars))
            kept.append(equation)
    return kept[::-1]


def _foldable(name: str, operands: Sequence[Any], types: Sequence[Any]) -> bool:
    """Constants that would grow stay operators: the file is smaller, and their shapes can follow a dynamic axis."""
    if name in ("scan", "while", "cond") or any(isinstance(x, Value) for x in operands):
        return False
    return all(kind.size <= max(sum(x.size for x in operands), 1) for kind in types)


def _fold(equation: Any, operands: Sequence[np.ndarray]) -> list[np.ndarray]:
    if equation.primitive.name == "convert_element_type":  # by far the most common, and NumPy compiles nothing
        with np.errstate(over="ignore"):
            return [operands[0].astype(equation.outvars[0].aval.dtype)]
    return list(map(np.asarray, jax.tree.leaves(equation.primitive.bind(*operands, **equation.params))))
