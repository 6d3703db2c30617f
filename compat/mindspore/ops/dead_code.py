"""Statements that only work because a graph drops them.

MindSpore's graph never evaluates a statement whose result goes unused, so a detector that is evaluating goes on casting
and joining the labels it was not given. Here Python runs them all, and in graph mode these operators pass None along.
"""

from typing import Any

from mindspore import context


def is_absent(operand: Any) -> bool:
    """Whether, in graph mode, `operand` is None or an empty tuple."""
    return (operand is None or (type(operand) is tuple and not operand)) and context._get_mode() == context.GRAPH_MODE
