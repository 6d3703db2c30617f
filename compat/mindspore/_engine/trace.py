"""The operators that one thread has recorded and not yet run."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import Any
from weakref import ref

import jax
import numpy as np

from mindspore._engine import backend, interrupts, scratch
from mindspore._engine.op import Op
from mindspore._engine.program import Program, program_for
from mindspore._engine.values import LENT, HostValue, LazyTensor, Unavailable, Value

MIN_DONATED_BYTES = 1 << 14  # smaller buffers are cheaper to allocate than to hand over
_UNWANTED: Any = ref(set())  # a reference to nothing
_THROTTLED_BYTES = 1 << 22


class Trace:
    """Results are held weakly: a flush computes only those that something still refers to."""

    depth = 0  # captures nest above it

    def __init__(self) -> None:
        self.lock = threading.RLock()  # another thread flushes this trace when it needs one of its values
        self.epoch = 0
        self._running: Any = None
        self._reset()

    def _reset(self) -> None:
        self.epoch += 1
        self.code: list[tuple[Any, ...]] = []
        self.results: list[ref[Value]] = []
        self.inputs: list[Any] = []
        self.references: dict[Value, int] = {}
        self.host_inputs: list[HostValue] = []
        self.host_bytes = 0
        self.entered: set[int] = set()
        self.writes: dict[int, tuple[ref[LazyTensor], int]] = {}  # by slot: the tensor, and the input that it held
        self._donations: list[tuple[int, int]] = []
        self.closed: list[Value | None] = []  # after `close`, the assigned values: overwriting one must not drop it

    def close(self) -> None:
        """Take no more ops: the next one, or the next read, runs these. By then fewer of their results may be held."""
        with self.lock:
            self.closed = [self.results[slot]() for slot in self.writes]

    def record(self, op: Op, operands: Sequence[Any], shared: Any = None) -> tuple[list[Value], tuple[Any, ...]]:
        """Append an instruction; return its results, and a handle by which a later one can share its operands."""
        with self.lock:
            results, inputs = self.results, self.inputs
            slot = len(results)
            instruction = [op, slot]
            remaining = operands
            if shared is not None and shared[0] is self and shared[1] == self.epoch:
                instruction += shared[2][2:]
                remaining = operands[len(instruction) - 2 :]
            for operand in remaining:
                if not isinstance(operand, Value):
                    instruction.append(~len(inputs))
                    inputs.append(operand)
                elif operand.trace is self:
                    instruction.append(operand.slot)
                elif operand.trace is None:
                    instruction.append(self.references.get(operand) or self._add_input(operand))
                else:
                    break
            else:
                recorded = tuple(instruction)
                self.code.append(recorded)
                values = []
                for kind in op.out_types:
                    value = Value(kind, None, self, slot)
                    slot += 1
                    values.append(value)
                    results.append(ref(value))
                return values, (self, self.epoch, recorded)
        operand.trace.flush()  # outside the lock, as that trace's thread may be waiting for this one
        return self.record(op, operands)

    def extend(self, code: list[tuple[Any, ...]], slots: int, wanted: list[tuple[int, Any]]) -> list[Value]:
        """Append instructions with that many results, and return those of the `wanted` slots and types."""
        results = self.results
        results += [_UNWANTED] * slots
        self.code += code
        values = []
        for slot, kind in wanted:
            value = results[slot]() or Value(kind, None, self, slot)
            results[slot] = ref(value)
            values.append(value)
        return values

    def _add_input(self, value: Value) -> int:
        reference = ~len(self.inputs)
        self.inputs.append(value)
        self.references[value] = reference
        if type(value) is HostValue and type(value.array) is np.ndarray:
            self.host_inputs.append(value)
            self.host_bytes += value.type.nbytes
        return reference

    def note_write(self, tensor: LazyTensor, old: Value, new: Value) -> None:
        """Remember that `new` replaces `old`, to reuse its buffer, or to put it back if the program fails."""
        if old.trace is self:
            earlier = self.writes.pop(old.slot, None)
            if earlier is not None and earlier[0]() is tensor and new.type is old.type:
                self.writes[new.slot] = earlier
        elif (reference := self.references.get(old)) and new.type is old.type:
            self.writes[new.slot] = ref(tensor), ~reference

    def flush(self) -> None:
        """Start computing every result that is still referenced."""
        with self.lock:
            live = {slot: value for slot, result in enumerate(self.results) if (value := result()) is not None}
            if live:
                was_wide = jax.enable_x64.value
                try:
                    self._run(live)
                except KeyboardInterrupt:
                    if jax.enable_x64.value != was_wide:  # it came while JAX was entering or leaving the mode
                        jax.enable_x64(was_wide).__enter__()
                    raise
                except Exception as error:
                    self._abandon(live, error)
                    raise
            elif self.code or self.entered:
                self._reset()

    def _run(self, live: dict[int, Value]) -> None:
        device = backend.device()
        with jax.enable_x64(True), jax.default_device(device):
            self._upload_reused()
            self._find_donations()
            program = program_for(tuple(self.code), tuple(live), tuple(self._donations), device)
            program.runs[0] += 1
            if self._running is not None:
                self.wait()
            if program.runs_to_interpret > 0 and all(map(_is_on_one_device, program.arguments(self.inputs))):
                with interrupts.deferred(only_once=True):
                    self._finish(program, program.interpret(self.inputs), live)
            elif program.donated or program.is_large:
                self._launch_with_care(program, live)
            elif program.compiled:
                self._launch(program, program.arguments(self.inputs), live)
            else:
                with interrupts.deferred(only_once=True):
                    self._launch(program, program.arguments(self.inputs), live)
                    program.compiled = True

    def _launch_with_care(self, program: Program, live: dict[int, Value]) -> None:
        """For a program that uses up some of its inputs, or much memory."""
        is_first = not program.compiled
        if is_first:
            with interrupts.deferred(only_once=True):
                program.compile(program.arguments(self.inputs))
        self._upload_donated()
        arguments = program.arguments(self.inputs)
        if program.host_scratch_bytes > scratch.REUSED_BY_MALLOC:
            # With an input still on its way, XLA would run the program in another thread, with scratch of its own.
            arguments = jax.block_until_ready([jax.device_put(x) if type(x) is np.ndarray else x for x in arguments])
            if is_first:
                scratch.release()
        with interrupts.deferred(), scratch.kept(program.host_scratch_bytes):
            self._launch(program, arguments, live)

    def _launch(self, program: Program, arguments: list[Any], live: dict[int, Value]) -> None:
        self._finish(program, program.function(*arguments), live)
        if program.nbytes > _THROTTLED_BYTES and program.device.platform != "cpu":
            self._running = live[min(live, key=lambda slot: live[slot].type.nbytes)].array

    def _finish(self, program: Program, arrays: list[Any], live: dict[int, Value]) -> None:
        try:
            _bind(program.outputs, arrays, live)
        except KeyboardInterrupt:
            _bind(program.outputs, arrays, live)
            raise
        finally:
            self._reset()

    def wait(self) -> None:
        """Wait for the last large program, so that Python runs at most one step ahead and memory stays flat."""
        running, self._running = self._running, None
        if running is not None and not running.is_deleted():
            running.block_until_ready()

    def _upload_reused(self) -> None:
        while self.host_inputs:
            value = self.host_inputs.pop()
            if value.used:
                value.upload()
            value.used = True

    def _find_donations(self) -> None:
        """Find the replaced inputs that only this trace can still reach."""
        for slot, (_, index) in self.writes.items():
            value = self.inputs[index]
            if value.type.nbytes < MIN_DONATED_BYTES or value.slot == LENT or not self.references.pop(value, None):
                continue
            self.inputs[index] = Value(value.type, value.array)
            original = ref(value)
            del value
            if (value := original()) is None:
                self._donations.append((slot, index))
            elif type(value) is HostValue:
                # A layer often keeps its initial weight. With a copy donated, the first step compiles like the rest.
                self.inputs[index] = Value(value.type, np.array(value.array))
                self._donations.append((slot, index))
            else:
                self.inputs[index] = value

    def _upload_donated(self) -> None:
        """Free each large NumPy array before the next is copied: a first step would hold every weight three times."""
        for _, index in self._donations:
            value = self.inputs[index]
            if type(value.array) is np.ndarray and value.type.nbytes > _THROTTLED_BYTES:
                value.array = jax.device_put(value.array).block_until_ready()

    def _abandon(self, live: dict[int, Value], error: Exception) -> None:
        failed = Unavailable(f"This tensor has no value, because the step that computes it failed: {error}")
        for value in live.values():
            if value.trace is self:
                value.trace = failed
        for slot, (tensor_ref, index) in self.writes.items():
            tensor, old = tensor_ref(), self.inputs[index]
            donated = isinstance(old.array, jax.Array) and old.array.is_deleted()
            if tensor is not None and tensor._value is live.get(slot) and not donated:
                tensor._value = old
        self._reset()


def _is_on_one_device(array: Any) -> bool:
    return not isinstance(array, jax.Array) or len(array.devices()) == 1


def _bind(slots: list[int], arrays: list[Any], live: dict[int, Value]) -> None:
    for slot, array in zip(slots, arrays):
        value = live[slot]
        value.array, value.trace = array, None
