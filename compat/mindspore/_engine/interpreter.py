"""Running code without compiling it, for shapes that may never come again.

Each op's jaxpr runs primitive by primitive in NumPy; a primitive that NumPy lacks is compiled alone. A step takes a few
times as long as its compiled form, where compiling takes as long as tens to thousands of steps.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax.extend.core import Literal

from mindspore._engine.op import Op, example
from mindspore._engine.primitives import FOR_FLOATS, PRIMITIVES
from msjax.jaxprs import scan_counts

_CALLS = {"jit": "jaxpr", "pjit": "jaxpr", "custom_jvp_call": "call_jaxpr", "custom_vjp_call": "call_jaxpr"}
_NATIVE = frozenset(map(np.dtype, ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"]))


def interpret(code: Sequence[tuple[Any, ...]], inputs: dict[int, Any], outputs: Sequence[int]) -> list[np.ndarray]:
    """Like `code.evaluate`, on NumPy arrays."""
    values = {reference: np.asarray(x) for reference, x in inputs.items()}
    with np.errstate(all="ignore"):
        for op, slot, *references in code:
            values.update(enumerate(_interpreted(op)(*map(values.__getitem__, references)), slot))
    return [np.array(values[output], order="C") for output in outputs]  # copies: a view may be of a donated buffer


@functools.lru_cache(maxsize=1 << 12)
def _interpreted(op: Op) -> Callable[..., list[Any]]:
    return _Function(jax.make_jaxpr(op.function)(*map(example, op.in_types)))


class _Function:
    """A closed jaxpr with its calls inlined, and only the equations that its results need."""

    def __init__(self, closed: Any) -> None:
        self.start: list[Any] = [None] * len(closed.in_avals)  # the inputs, then constants and room for results
        steps: list[tuple[Any, list[int], list[int]]] = []
        self.outputs = self._inline(closed, list(range(len(self.start))), steps)
        needed, self.steps = set(self.outputs), []
        for equation, inputs, results in reversed(steps):
            if not needed.isdisjoint(results):
                needed.update(inputs)
                self.steps.append((_implementation(equation), inputs, results))
        self.steps.reverse()

    def _inline(self, closed: Any, arguments: list[int], steps: list[Any]) -> list[int]:
        jaxpr = closed.jaxpr
        places = dict(zip(jaxpr.invars, arguments))
        places.update((var, self._new(np.asarray(const))) for var, const in zip(jaxpr.constvars, closed.consts))

        def place(atom: Any) -> int:
            dtype = atom.aval.dtype
            return self._new(np.asarray(atom.val, dtype)) if isinstance(atom, Literal) else places[atom]

        for equation in jaxpr.eqns:
            inputs = list(map(place, equation.invars))
            if equation.primitive.name in _CALLS:
                results = self._inline(equation.params[_CALLS[equation.primitive.name]], inputs, steps)
            else:
                results = [self._new(None) for _ in equation.outvars]
                steps.append((equation, inputs, results))
            places.update(zip(equation.outvars, results))
        return list(map(place, jaxpr.outvars))

    def _new(self, value: Any) -> int:
        self.start.append(value)
        return len(self.start) - 1

    def __call__(self, *arguments: Any) -> list[Any]:
        values = [*arguments, *self.start[len(arguments) :]]
        for function, inputs, results in self.steps:
            for place, value in zip(results, function(*[values[place] for place in inputs])):
                values[place] = value
        return [values[place] for place in self.outputs]


def _implementation(equation: Any) -> Callable[..., Sequence[Any]]:
    primitive, params = equation.primitive, equation.params
    dtypes = [var.aval.dtype for var in equation.outvars]
    function = _in_numpy(equation) or primitive.bind

    def run(*operands: Any) -> Sequence[Any]:
        results = function(*operands, **params)
        if results is NotImplemented:
            results = primitive.bind(*operands, **params)
        results = results if primitive.multiple_results else (results,)
        # Random keys have no NumPy dtype.
        return [np.asarray(x, dtype) if isinstance(dtype, np.dtype) else x for x, dtype in zip(results, dtypes)]

    return run


def _in_numpy(equation: Any) -> Callable[..., Any] | None:
    name, arrays = equation.primitive.name, [atom.aval for atom in (*equation.invars, *equation.outvars)]
    if name == "scan" and equation.params["length"]:
        return functools.partial(_scan, _Function(equation.params["jaxpr"]))
    if not all(array.dtype in _NATIVE and array.size for array in arrays):
        return None
    if name == "convert_element_type" and (arrays[0].dtype.kind != "f" or arrays[1].dtype.kind in "fb"):
        return lambda x, **_: x
    return PRIMITIVES.get(name) or (FOR_FLOATS.get(name) if arrays[-1].dtype.kind == "f" else None)


def _scan(body: _Function, *operands: Any, length: int, reverse: bool, **params: Any) -> list[Any]:
    fixed, carried = scan_counts(params)
    constants, carry = operands[:fixed], list(operands[fixed : fixed + carried])
    step, rows = -1 if reverse else 1, []
    for index in range(length)[::step]:
        results = body(*constants, *carry, *(x[index, ...] for x in operands[fixed + carried :]))
        carry = results[:carried]
        rows.append(results[carried:])
    return [*carry, *(np.stack(column[::step]) for column in zip(*rows))]
