"""Turning recorded code into XLA programs."""

from __future__ import annotations

import functools
from types import SimpleNamespace
from typing import Any

import jax
import numpy as np
from jax import lax

from mindspore._engine import scratch
from mindspore._engine.backend import settings
from mindspore._engine.churn import is_churning
from mindspore._engine.code import Code, evaluate, prune, result_bytes
from mindspore._engine.interpreter import interpret
from mindspore._engine.pieces import cut, is_long_loop
from mindspore._engine.rewrite import rewrite
from mindspore._engine.values import ArrayType
from msjax.ops import cpu

_MAX_PROGRAMS = 1024
_INTERPRETED_RUNS = 8
_MAX_INTERPRETED_BYTES = 1 << 29


class Program:
    """Compiled code. Python scalars travel packed by type, since each separate argument costs microseconds."""

    def __init__(self, code: Code, outputs: tuple[int, ...], donations: tuple[tuple[int, int], ...], device: Any):
        self.code, self.device = code, device
        kinds = {~ref: kind for op, _, *refs in self.code for ref, kind in zip(refs, op.in_types) if ref < 0}
        donations = tuple((slot, index) for slot, index in donations if index in kinds and slot in outputs)
        # JAX pairs donated buffers with results in order, so both lists begin with the pairs.
        self.outputs = list(dict.fromkeys([*(slot for slot, _ in donations), *outputs]))
        self.donated = [index for _, index in donations]
        self.arrays = list(dict.fromkeys([*self.donated, *(i for i in kinds if isinstance(kinds[i], ArrayType))]))
        self.floats = [index for index, kind in kinds.items() if kind is float]
        self.ints = [index for index, kind in kinds.items() if isinstance(kind, type) and issubclass(kind, int)]
        self.nbytes = result_bytes(code)
        options = cpu.COMPILER_OPTIONS if device.platform == "cpu" else None
        self.function = jax.jit(self._step, donate_argnums=range(len(self.donated)), compiler_options=options)
        self.compiled, self.runs = False, [0]
        self.is_large = 2 * self.nbytes > scratch.REUSED_BY_MALLOC  # a variant's intermediates are not counted
        self.host_scratch_bytes = 0
        self.runs_to_interpret = 0

    def interpret(self, inputs: list[Any]) -> list[Any]:
        self.runs_to_interpret -= 1
        given = {~index: inputs[index] for index in (*self.floats, *self.ints)}
        return interpret(self.code, given | {~index: inputs[index].array for index in self.arrays}, self.outputs)

    def arguments(self, inputs: list[Any]) -> list[Any]:
        arguments = [inputs[index].array for index in self.arrays]
        if self.floats:
            arguments.append(np.array([inputs[index] for index in self.floats], np.float64))
        if self.ints:
            arguments.append(np.array([inputs[index] for index in self.ints], np.int64))
        return arguments

    def compile(self, arguments: list[Any]) -> None:
        """Compile, and see that there is room to run: a launch that fails has already used up its donated buffers."""
        lowered = self.function.lower(*arguments)
        scratch.release()
        memory = lowered.compile().memory_analysis()
        scratch.release()
        if memory is not None:
            needed = memory.temp_size_in_bytes + memory.output_size_in_bytes - memory.alias_size_in_bytes
            on_host = self.device.platform == "cpu"
            if self.donated and needed > scratch.REUSED_BY_MALLOC:
                jax.block_until_ready((np if on_host else jax.numpy).empty(needed, np.uint8))
            self.host_scratch_bytes = needed if on_host else 0
        self.compiled = True

    def _step(self, *arguments: Any) -> list[Any]:
        inputs = {~index: argument for index, argument in zip(self.arrays, arguments)}
        packs = iter(arguments[len(self.arrays) :])
        for indices, weak in ((self.floats, 0.0), (self.ints, 0)):
            if indices:
                pack = next(packs)
                for position, index in enumerate(indices):
                    inputs[~index] = lax.full_like(weak, lax.index_in_dim(pack, position, keepdims=False))
        # MindSpore multiplies float32 matrices in full precision; the convolution kernel asks for less itself.
        precision = None if self.device.platform == "cpu" else "highest"
        # The default device is in the key of JAX's traces, and each op was traced without one when it was recorded.
        with jax.default_matmul_precision(precision), jax.default_device(None):
            code, outputs = rewrite(self.code, self.outputs, self.device.platform)
            return evaluate(code, inputs, outputs)


class LoopProgram(Program):
    """The code of a long loop, run as a series of small programs. It donates nothing."""

    def __init__(self, code: Code, outputs: tuple[int, ...], device: Any) -> None:
        super().__init__(code, outputs, (), device)
        self.pieces = [(_piece_program(piece.code, piece.outputs, (), device), piece) for piece in cut(code, outputs)]
        self.function, self.is_large = self._run_pieces, False  # type: ignore[assignment]

    def arguments(self, inputs: list[Any]) -> list[Any]:
        return inputs

    def _run_pieces(self, *inputs: Any) -> list[Any]:
        values = {~index: x for index, x in enumerate(inputs)}
        for program, piece in self.pieces:
            arrays = program.function(*program.arguments([values[source] for source in piece.sources]))
            values.update((slot, SimpleNamespace(array=array)) for slot, array in zip(piece.results, arrays))
            for source in piece.spent:
                del values[source]
        return [values[output].array for output in self.outputs]


_piece_program = functools.lru_cache(maxsize=_MAX_PROGRAMS)(Program)


@functools.lru_cache(maxsize=_MAX_PROGRAMS)
def program_for(code: Code, outputs: tuple[int, ...], donations: tuple[tuple[int, int], ...], device: Any) -> Program:
    """What runs the part of `code` that `outputs` need. `donations` pair results with the inputs that they replace."""
    code = prune(code, outputs)
    if is_long_loop(code):
        return LoopProgram(code, outputs, device)
    program = Program(code, outputs, donations, device)
    # Counted in runs, not seconds, so that a script rounds the same way every time.
    affordable = device.platform == "cpu" and program.nbytes <= _MAX_INTERPRETED_BYTES and not settings.eager
    program.runs_to_interpret = _INTERPRETED_RUNS if is_churning(code, program.runs) and affordable else 0
    return program
