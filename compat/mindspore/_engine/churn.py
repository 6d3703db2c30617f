"""Noticing a loop that needs a new program every time round."""

from __future__ import annotations

import collections
import sys
from typing import Any

from mindspore._engine.errors import kernel_name, user_line
from mindspore._engine.values import ArrayType

_USUAL_PROGRAMS = 3  # so many in a row may each run just once
_REPORTED_PROGRAMS = 10
_MAX_SITES = 1024


class _Site:
    """The programs that one line has asked for with one set of kernels."""

    def __init__(self) -> None:
        self.count = 0
        self.ops: list[Any] = []
        self.runs = [0]  # of the latest program


_sites: collections.OrderedDict[Any, _Site] = collections.OrderedDict()
_reported: set[tuple[str, int]] = set()


def is_churning(code: tuple[tuple[Any, ...], ...], runs: list[int]) -> bool:
    """Note a new program, which will count its `runs`. True if the user's line keeps asking for new ones.

    They are told so once. A sweep that gives each of its programs several steps does not count.
    """
    line, ops = user_line(), [instruction[0].primal or instruction[0] for instruction in code]
    key = line, frozenset(op.kernel for op in ops)
    site = _sites[key] = _sites.pop(key, _Site())
    if len(_sites) > _MAX_SITES:
        _sites.popitem(last=False)
    site.count = 1 if site.count <= _USUAL_PROGRAMS and site.runs[0] > 1 else site.count + 1
    if site.count == _REPORTED_PROGRAMS and line not in _reported:
        _reported.add(line)
        print(
            f"msjax: {line[0]}, line {line[1]} keeps needing new programs, because {_difference(site.ops, ops)}. "
            "It would run faster with fewer different shapes, for example by padding.",
            file=sys.stderr,
        )
    site.ops, site.runs = ops, runs
    return site.count > _USUAL_PROGRAMS


def _difference(before: list[Any], now: list[Any]) -> str:
    for old, new in zip(before, now):
        if old.kernel is not new.kernel:
            break
        name = kernel_name(new.kernel)
        for old_type, new_type in zip(old.in_types, new.in_types):
            if old_type is not new_type and isinstance(old_type, ArrayType) and isinstance(new_type, ArrayType):
                return f"an input of '{name}' changes, from shape {old_type.shape} to {new_type.shape}"
        for option, value in new.options.items():
            if old.options.get(option) != value:
                return f"the {option} of '{name}' changes, from {old.options.get(option)} to {value}"
    if len(before) != len(now):
        return f"the number of operators changes, from {len(before)} to {len(now)}"
    return "the operators, or which of their results are kept, change"
