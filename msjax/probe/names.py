"""Entry names. The count comes last for a cell (`Cell.fc.Dense.forward.0`), not an API (`Tensor.sum.0.forward`)."""

from __future__ import annotations

import re

_DIRECTION = re.compile(r"\.(forward|backward|parameters_grad)(\.\d+)?$")


def forward_name(stem: str, count: int) -> str:
    return f"{stem}.forward.{count}" if stem.startswith("Cell.") else f"{stem}.{count}.forward"


def with_direction(name: str, direction: str) -> str:
    """The entry of the same call in another direction."""
    return _DIRECTION.sub(rf".{direction}\2", name)


def is_gradient(name: str) -> bool:
    found = _DIRECTION.search(name)
    return found[1] != "forward" if found else bool(re.search(r"_grad\.\d+\.debug$", name))
