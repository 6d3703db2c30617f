"""Turning calls into entries. Statistics join the pending program, and gradients are only looked at, never rerouted."""

from __future__ import annotations

import contextlib
import functools
import operator
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from mindspore import Tensor
from mindspore import _dtype as mstype
from mindspore._engine import alias, current, dispatch, intercept, local, no_grad
from mindspore._engine.errors import LIBRARY_FOLDERS
from mindspore._ops.nests import map_tensors, tensors_in
from msjax.probe.dump import Constant, Observed, StepDump, describe, spread, user_stack
from msjax.probe.names import with_direction
from msjax.probe.statistics import summarize

Report = Callable[[list[Any], list[Any]], None]


class Reshaped(NamedTuple):
    """A tensor, to be recorded with another shape."""

    tensor: Tensor
    shape: tuple[int, ...]


class Call(NamedTuple):
    """A forward entry, and the cell entry that encloses it."""

    name: str
    parent: str | None


@contextlib.contextmanager
def aside() -> Iterator[None]:
    """Hide the block's operators from gradients, cast policies and overflow checks."""
    state = local.state
    observer, state.observer = state.observer, None
    try:
        with no_grad(), intercept(None):
            yield
    finally:
        state.observer = observer


class Recorder:
    """Records one step, on the thread that started it."""

    def __init__(self, dump: StepDump) -> None:
        self.dump = dump
        self.active = self.within_api = False
        self._thread = threading.get_ident()
        self._cells: list[str] = []
        # Weak, because a value that is held becomes a result of the program.
        self._summaries: weakref.WeakKeyDictionary[Any, Tensor] = weakref.WeakKeyDictionary()
        self._cells_on: weakref.WeakKeyDictionary[Any, set[str]] = weakref.WeakKeyDictionary()

    @property
    def listening(self) -> bool:
        # Values under vmap or export stand for many, and cannot be read.
        return (
            self.active and not self.within_api and threading.get_ident() == self._thread and not local.state.captures
        )

    def api(self, stem: str, compute: Callable[[], Any], args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Record `compute()` as a call of an API with these arguments; the calls within it are not recorded."""

        def report(of_outputs: list[Any], of_inputs: list[Any]) -> None:
            # msprobe gives a Primitive's gradients as they arrive: last input first, and only those that are needed.
            arrived = [gradient for gradient in reversed(of_inputs) if gradient is not None]
            self.backward(call, of_outputs, arrived if stem.startswith("Primitive.") else of_inputs)

        call, entry = self._begin(stem, args, kwargs)
        self.within_api = True
        try:
            result = self.follow(tensors_in([args, kwargs]), compute, report)
        finally:
            self.within_api = False
        self._end(call, entry, {"output": spread(result)})
        return result

    def cell(self, stem: str, cell: Any, compute: Callable[[], Any], args: Any, kwargs: dict[str, Any]) -> Any:
        """Record `compute()` as a call of `cell`."""
        parameters = {name: parameter for name, parameter in cell._params.items() if parameter is not None}
        wanted = False

        def begin_backward() -> None:
            nonlocal wanted
            wanted = self.dump.begin(with_direction(call.name, "backward"))

        def report(of_outputs: list[Any], of_inputs: list[Any]) -> None:
            self.backward(call, of_outputs, of_inputs, wanted)

        def compute_with_parameters() -> Any:
            self._follow_parameters(stem, parameters)
            return compute()

        call, entry = self._begin(stem, args, kwargs)
        self._cells.append(call.name)
        try:
            result = self.follow(tensors_in(args), compute_with_parameters, report, begin_backward)
        finally:
            self._cells.pop()
        self._end(call, entry, {"output": spread(result), "parameters": parameters})
        return result

    def forward(self, stem: str, args: Sequence[Any], result: Any) -> Call:
        """Record a call that has been made, or that MindSpore would have made."""
        call, entry = self._begin(stem, args, {})
        self._end(call, entry, {"output": spread(result)})
        return call

    def backward(self, call: Call, of_outputs: list[Any], of_inputs: list[Any], wanted: bool | None = None) -> None:
        name = with_direction(call.name, "backward")
        if self.dump.begin(name) if wanted is None else wanted:
            self.dump.add(name, self._described(name, self.dump.wanted({"input": of_outputs, "output": of_inputs})))
        self.dump.end(name, call.parent and with_direction(call.parent, "backward"))

    def follow(
        self, inputs: list[Any], compute: Callable[[], Any], report: Report, begin: Callable[[], None] | None = None
    ) -> Any:
        """Call `compute`. The backward pass gives `report` its results' gradients, and its share of the inputs'."""
        if not local.state.tapes:
            return compute()
        tape, input_nodes = local.state.tapes[-1], [tensor._node for tensor in inputs]
        passing: list[list[Any]] = []

        def at_outputs(gradients: dict[Any, Any]) -> None:
            found = [gradients.get(node) for node in output_nodes]
            if self.active and any(gradient is not None for gradient in found):
                # A result that is an input itself hands its gradient on as it is.
                handed = {node: [gradient] for node, gradient in zip(output_nodes, found) if gradient is not None}
                tape_ref().collectors.append({node: handed.get(node, []) for node in input_nodes})
                passing.append(found)
                if begin is not None:
                    begin()

        def at_inputs(gradients: dict[Any, Any]) -> None:
            if passing:
                terms = tape_ref().collectors.pop()
                report(passing.pop(), [self._sum(terms[node]) for node in input_nodes])

        tape_ref: Any = weakref.ref(tape)  # a cycle would keep a tape's values alive
        tape.mark(at_inputs)
        result = compute()
        output_nodes = [tensor._node for tensor in tensors_in(result)]
        tape.mark(at_outputs)
        return result

    def _follow_parameters(self, stem: str, parameters: dict[str, Any]) -> None:
        """Parameters have their whole gradients when the backward pass has come back to their cell's first call."""
        if not parameters or not local.state.tapes:
            return
        tape = local.state.tapes[-1]
        seen = self._cells_on.setdefault(tape, set())

        def at_first_call(gradients: dict[Any, Any]) -> None:
            found = {key: [gradients[p._node]] for key, p in reversed(parameters.items()) if p._node in gradients}
            if found and self.active:
                name = f"{stem}.parameters_grad.{self.dump.count(f'{stem}.parameters_grad')}"
                if self.dump.begin(name):
                    self.dump.add(name, self._described(name, found))

        if stem not in seen:
            seen.add(stem)
            tape.mark(at_first_call)

    def save(self, variable: Any, name: str, save_backward: bool) -> None:
        """Record `variable` at level debug. Its gradient is that of its uses from here on."""
        count = self.dump.count(name)
        forward, backward = f"{name}.{count}.debug", f"{name}_grad.{count}.debug"
        if not self.listening:
            return
        if self.dump.begin(forward):
            self.dump.add(forward, self._described(forward, variable))
        nodes = _nodes(variable)

        def record(gradients: dict[Any, Any]) -> None:
            if self.active:
                self.dump.add(backward, self._described(backward, _look_up(nodes, gradients)))

        if save_backward and tensors_in(variable) and self.dump.begin(backward):
            record({})
            if local.state.tapes:
                local.state.tapes[-1].mark(record)

    def _begin(self, stem: str, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Call, dict[str, Any] | None]:
        call = Call(self.dump.next_name(stem), self._cells[-1] if self._cells else None)
        if not self.dump.begin(call.name):
            return call, None
        return call, self._described(call.name, self.dump.wanted({"input_args": args, "input_kwargs": kwargs}))

    def _end(self, call: Call, entry: dict[str, Any] | None, fields: dict[str, Any]) -> None:
        if entry is not None:
            entry |= self._described(call.name, self.dump.wanted(fields))
            self.dump.add(call.name, entry, user_stack(LIBRARY_FOLDERS))
        self.dump.end(*call)

    def _described(self, name: str, nest: Any) -> Any:
        with aside():
            return describe(nest, functools.partial(self._observe, self.dump.needs_contents(name)))

    def _observe(self, keep: bool, x: Any) -> Observed | Constant | None:
        if isinstance(x, mstype.Type):
            return Constant("mindspore.dtype", str(x))
        x, shape = x if isinstance(x, Reshaped) else (x, None)
        if not isinstance(x, Tensor) or x.dtype is mstype.string or x._has_no_value():
            return None
        value = current(x)
        summary = self._summaries.get(value)
        if summary is None and value.type.size:
            summary = self._summaries[value] = dispatch(summarize, x)
        return Observed(value.type.dtype, shape or value.type.shape, summary, alias(x, detach=True) if keep else None)

    def _sum(self, terms: list[Any]) -> Any:
        if len(terms) < 2:
            return terms[0] if terms else None
        with aside():
            return functools.reduce(functools.partial(dispatch, operator.add), terms)


class _Node(NamedTuple):
    number: int | None


def _nodes(variable: Any) -> Any:
    return map_tensors(lambda tensor: _Node(tensor._node), variable)


def _look_up(nodes: Any, gradients: dict[Any, Any]) -> Any:
    """The nest of gradients for what `_nodes` gave; None where there is none."""
    if isinstance(nodes, _Node):
        return gradients.get(nodes.number)
    if isinstance(nodes, dict):
        return {key: _look_up(item, gradients) for key, item in nodes.items()}
    return [_look_up(item, gradients) for item in nodes] if isinstance(nodes, (tuple, list)) else None
