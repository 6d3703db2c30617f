"""Making an input of a number that a kernel takes as a static option, once a script keeps changing it.

A slope or a shift is nearly always constant, and XLA does best with constants. One that is not would compile anew.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import jax

_USUAL_VALUES = 3  # different layers may well use so many


class Offset(int):
    """An integer option that is no size, axis or exponent, and so may become an input as a float may."""


def changing_names(kernel: Callable[..., Any], signature: tuple[Any, ...], options: dict[str, Any]) -> tuple[str, ...]:
    """Note new `options` for the kernel on these types. Gives the numeric ones that differ, after a few such calls."""
    numbers = {name: value for name, value in options.items() if _is_numeric(value)}
    if not numbers:
        return ()
    others = {name: value for name, value in options.items() if name not in numbers}
    seen = _values_seen(kernel, signature, *numbers, **others)
    if len(seen) < _USUAL_VALUES:
        seen.append(numbers)
        return ()
    return tuple(name for name, value in numbers.items() if any(earlier[name] != value for earlier in seen))


@functools.lru_cache(maxsize=1 << 12)
def _values_seen(*family: Any, **other_options: Any) -> list[dict[str, Any]]:
    return []


def _is_numeric(value: Any) -> bool:
    return all(type(x) in (float, Offset) for x in (value if type(value) is tuple and value else (value,)))


@functools.lru_cache(maxsize=1 << 10)
def taking(kernel: Callable[..., Any], names: tuple[str, ...], layout: Any) -> Callable[..., Any]:
    """`kernel`, with the numbers in the options `names` as a last operand. `layout` is their tree."""

    @functools.wraps(kernel, updated=())
    def general(*operands: Any, **options: Any) -> Any:
        return kernel(*operands[:-1], **options, **dict(zip(names, jax.tree.unflatten(layout, operands[-1]))))

    return general
