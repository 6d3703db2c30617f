"""Cutting the code of a long Python loop into pieces that are alike, so that a few small programs run all of it.

XLA takes about 10 ms to compile each op of an unrolled loop, however often it repeats.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mindspore._engine.code import Code

_LONG_CODE = 2048  # shorter code is worth compiling whole, since it then runs twice as fast
_ROUNDS = 64  # more repeats of an op than a stack of layers has
_PIECE = 128


class Piece(NamedTuple):
    code: Code
    """Numbered from zero, so that equal pieces compare equal."""
    outputs: tuple[int, ...]
    sources: list[int]
    """The references, in the whole code, of its inputs."""
    results: list[int]
    """Those of its outputs."""
    spent: list[int]
    """The sources that nothing needs afterwards."""


def is_long_loop(code: Code) -> bool:
    if len(code) <= _LONG_CODE:
        return False
    counts = Counter(op for op, *_ in code).values()
    return sum(count for count in counts if count >= _ROUNDS) >= 0.9 * len(code)


def cut(code: Code, outputs: Sequence[int]) -> list[Piece]:
    starts = [0]
    while starts[-1] < len(code):
        starts.append(_next_start(code, starts[-1]))
    needed, pieces = set(outputs), []
    for start, end in reversed(list(itertools.pairwise(starts))):
        pieces.append(_renumbered(code[start:end], needed))
        needed.update(pieces[-1].sources)
    return pieces[::-1]


def _next_start(code: Code, start: int) -> int:
    """The same place in the loop each time: before its oldest op."""
    ahead = [op for op, *_ in code[start + _PIECE : start + 3 * _PIECE]]
    repeated = [op for op, count in Counter(ahead).items() if count > 1]
    return start + _PIECE + (ahead.index(min(repeated, key=lambda op: op.serial)) if repeated else len(ahead))


def _renumbered(code: Code, needed: set[int]) -> Piece:
    sources: dict[int, int] = {}
    slots: dict[int, int] = {}
    renumbered = []
    for op, slot, *references in code:
        inputs = [slots[old] if old in slots else sources.setdefault(old, ~len(sources)) for old in references]
        renumbered.append((op, len(slots), *inputs))
        slots.update(zip(range(slot, slot + len(op.out_types)), itertools.count(len(slots))))
    results = [slot for slot in slots if slot in needed]
    spent = [source for source in sources if source not in needed]
    return Piece(tuple(renumbered), tuple(slots[slot] for slot in results), list(sources), results, spent)
