"""Replacing a chain of ops, and the chain of their pullbacks, by one op and its pullback.

The engine only checks that nothing else needs what is inside a chain. `FINDERS` says which chains there are.
"""

from __future__ import annotations

import collections
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mindspore._engine.code import Code, Instruction
from mindspore._engine.op import Pullback, op_for


class Link(NamedTuple):
    """An op with one result."""

    instruction: Instruction
    position: int | None
    """Which of its inputs is the result of the link before it; None for the first link."""

    def others(self, per_input: Sequence[Any]) -> list[Any]:
        return [item for position, item in enumerate(per_input) if position != self.position]


class Chain(NamedTuple):
    links: list[Link]
    kernel: Callable[..., Any]
    """Takes the other inputs of each link in turn, and gives the result of the last."""
    options: dict[str, Any]


class Flow:
    """Which instruction makes each slot, and which ones use it. A result of the program is used by None."""

    def __init__(self, code: Code, outputs: Sequence[int]) -> None:
        self.makers = {instruction[1]: instruction for instruction in code}
        self.users: dict[int, list[Any]] = collections.defaultdict(list)
        for instruction in code:
            for reference in instruction[2:]:
                self.users[reference].append(instruction)
        for output in outputs:
            self.users[output].append(None)


# By the kernel of one link: `finder(flow, that link's instruction, platform)` gives the chain around it, or None.
FINDERS: dict[Callable[..., Any], Callable[[Flow, Instruction, str], Chain | None]] = {}


def fuse(code: Code, outputs: Sequence[int], platform: str) -> tuple[Code, list[int]]:
    """New code, and the references in it of `outputs`."""
    anchors = [instruction for instruction in code if instruction[0].kernel in FINDERS]
    if not anchors:
        return code, list(outputs)
    flow, free_slot = Flow(code, outputs), max(slot + len(op.out_types) for op, slot, *_ in code)
    replaced: dict[Instruction, Instruction | None] = {}
    renamed: dict[int, int] = {}
    for anchor in anchors:
        chain = FINDERS[anchor[0].kernel](flow, anchor, platform)
        if chain is None or any(link.instruction in replaced for link in chain.links):
            continue
        pullbacks = _pullbacks(flow, chain.links)
        if pullbacks is None:
            continue
        types = [kind for link in chain.links for kind in link.others(link.instruction[0].in_types)]
        references = [reference for link in chain.links for reference in link.others(link.instruction[2:])]
        op, last = op_for(chain.kernel, tuple(types), **chain.options), chain.links[-1].instruction
        replaced.update(dict.fromkeys([*(link.instruction for link in chain.links), *pullbacks]))
        replaced[last] = op, last[1], *references
        if pullbacks:
            slots = [slot for link, back in zip(chain.links, pullbacks) for slot in link.others(_gradient_slots(back))]
            pullback = op.derived(Pullback, tuple(slot is not None for slot in slots), (True,))
            replaced[pullbacks[-1]] = pullback, free_slot, *references, pullbacks[-1][-1]
            renamed.update(zip((slot for slot in slots if slot is not None), itertools.count(free_slot)))
            free_slot += len(pullback.out_types)
    kept = filter(None, (replaced.get(instruction, instruction) for instruction in code))
    fused = tuple((op, slot, *map(renamed.get, references, references)) for op, slot, *references in kept)
    return fused, [renamed.get(output, output) for output in outputs]


def _pullbacks(flow: Flow, links: list[Link]) -> list[Instruction] | None:
    """The pullback of each link, or of none. None if a value or gradient inside the chain has any other use."""
    found: list[Instruction] = []
    expected = [user for user in flow.users[links[-2].instruction[1]] if user is not links[-1].instruction][:1]
    for link in reversed(links):
        if expected and not _is_pullback_of(expected[0], link.instruction):
            return None
        found += expected
        if link.position is None:
            break
        if flow.users[link.instruction[2 + link.position]] != [link.instruction, *expected]:
            return None
        if expected:
            gradient = _gradient_slots(expected[0])[link.position]
            expected = [] if gradient is None else flow.users[gradient]
            if len(expected) != 1:
                return None
    return found[::-1]


def _is_pullback_of(candidate: Instruction | None, forward: Instruction) -> bool:
    return candidate is not None and candidate[0].primal is forward[0] and candidate[2:-1] == forward[2:]


def _gradient_slots(pullback: Instruction) -> list[int | None]:
    """Where the gradient of each forward input goes, if it is wanted."""
    slots = itertools.count(pullback[1])
    return [next(slots) if wanted else None for wanted in pullback[0].wanted]
