"""Which stream a random operator draws from."""

from typing import Any

from mindspore._ops.base import next_key

# An operator's own seed, a `mindspore.Generator`, or None for the global stream.
Source = Any


def key_from(source: Source) -> Any:
    """A fresh key operand."""
    if source is None or isinstance(source, int | tuple):
        return next_key(source)
    return source.next_key()


def seed_pair(seed: int, seed2: int) -> tuple[int, int] | None:
    """The source for a primitive's two seeds, where two zeros mean that it has none."""
    return (seed, seed2) if seed or seed2 else None
