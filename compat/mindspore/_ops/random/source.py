"""Which stream a random operator draws from."""

from typing import Any

from mindspore._ops.base import next_key
from mindspore._random import Stream

# An operator's own seed, a `mindspore.Generator` or other stream, or None for the global stream.
Source = Any


def key_from(source: Source) -> Any:
    """A fresh key operand."""
    if source is None or isinstance(source, int | tuple):
        return next_key(source)
    return source.next_key()


def new_stream(seed: int, seed2: int = 0) -> Stream | None:
    """A stream at its start, which depends on these seeds alone; two zeros mean the global stream."""
    return Stream(hash((seed, seed2))) if seed or seed2 else None
