"""Recorded code: a tuple of instructions `(op, slot, *references)`.

The op's results take the slots from `slot` on. A reference is a slot, or `~i` for input `i`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mindspore._engine.op import Pullback

Instruction = tuple[Any, ...]
Code = tuple[Instruction, ...]


def result_bytes(code: Code) -> int:
    return sum(kind.nbytes for op, *_ in code for kind in op.out_types)


def prune(code: Code, outputs: Sequence[int]) -> Code:
    """The instructions that `outputs` depend on."""
    needed, kept = set(outputs), []
    for instruction in reversed(code):
        op, slot, *references = instruction
        results = range(slot, slot + len(op.out_types))
        if not needed.isdisjoint(results):
            needed.difference_update(results)
            needed.update(references)
            kept.append(instruction)
    return tuple(reversed(kept))


def evaluate(code: Code, inputs: dict[int, Any], outputs: Sequence[int]) -> list[Any]:
    """Run `code` on JAX arrays or tracers; `inputs` is keyed by reference."""
    # A forward op that is differentiated in the same program runs under jax.vjp, and its pullback is kept:
    # XLA would merge a recomputed matmul with the original, but not a recomputed loop.
    differentiated = {(op.primal, *rest[1 : 1 + len(op.wanted)]): op for op, *rest in code if op.primal is not None}
    values, pullbacks = dict(inputs), {}
    for op, slot, *references in code:
        arguments = [values[reference] for reference in references]
        backward: Pullback | None = differentiated.get((op, *references))
        if backward is not None:
            results, pullbacks[backward, *references] = backward.linearize(arguments)
        elif op.primal is not None and (pull := pullbacks.get((op, *references[: len(op.wanted)]))):
            results = pull(arguments[len(op.wanted) :])
        else:
            results = op.function(*arguments)
        values.update(enumerate(results, slot))
    return [values[output] for output in outputs]
