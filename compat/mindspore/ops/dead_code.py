"""Statements that only work because a graph drops them.

Detectors written up to MindSpore 2.0 cast, join and squeeze labels that evaluation does not have, and never use the
results. Here Python runs every statement, so in graph mode those operators pass None along. MindSpore 2.10 raises.
"""

from typing import Any

from mindspore import context


def is_absent(operand: Any) -> bool:
    """Whether, in graph mode, `operand` is None or an empty tuple."""
    return (operand is None or (type(operand) is tuple and not operand)) and context._get_mode() == context.GRAPH_MODE
