"""Chunks: a few consecutive rows, stored by column, so that stages pay their overhead once for all of them."""

import copy
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

Column = np.ndarray | list
"""The rows' values: one array with a leading row axis where they are alike, else a list."""
Chunk = list[Column]
Row = Sequence[Any]

MAX_ROWS = 512
MAX_BYTES = 2 << 20


def as_value(value: Any) -> Any:
    """A private copy of what users' code returned: an array, or a dict, whose entries travel as they are."""
    if isinstance(value, (np.ndarray, np.generic)):
        array = np.array(value, order="C")
    elif isinstance(value, dict):
        return copy.copy(value)
    elif hasattr(value, "asnumpy"):
        array = np.array(value.asnumpy())
    else:
        array = np.array(value)
    if array.dtype.kind == "O":
        raise TypeError(
            f"a column holds arrays, numbers, strings or dicts, but got {type(value).__name__}: {value!r:.80}"
        )
    return array


def from_rows(rows: Sequence[Row]) -> Chunk:
    return [list(column) for column in zip(*rows)]


def length(chunk: Chunk) -> int:
    return len(chunk[0]) if chunk else 0


def cut(chunk: Chunk, start: int, stop: int | None = None) -> Chunk:
    return [column[start:stop] for column in chunk]


def values(column: Column) -> list:
    """A column as one array per row; scalars are 0-d arrays."""
    if isinstance(column, list):
        return column
    return list(column) if column.ndim > 1 else [column[i, ...] for i in range(len(column))]


def rows_of(chunks: Iterable[Chunk]) -> Iterator[Row]:
    for chunk in chunks:
        yield from zip(*map(values, chunk))


def stacked(column: Column) -> Column:
    """The column as one array if its values are numbers of one shape and type, else unchanged."""
    if not isinstance(column, list) or not column:
        return column
    first = column[0]
    if type(first) is not np.ndarray or first.dtype.kind in "SU":
        return column
    shape, dtype = first.shape, first.dtype
    if not all(type(value) is np.ndarray and value.shape == shape and value.dtype == dtype for value in column):
        return column
    return first[np.newaxis] if len(column) == 1 else np.array(column)


def join(chunks: Sequence[Chunk]) -> Chunk:
    return chunks[0] if len(chunks) == 1 else [_join_column(parts) for parts in zip(*chunks)]


def _join_column(parts: Sequence[Column]) -> Column:
    layouts = {(part.shape[1:], part.dtype) if isinstance(part, np.ndarray) else None for part in parts}
    if len(layouts) == 1 and None not in layouts:
        return np.concatenate(parts)
    return [value for part in parts for value in values(part)]


def nbytes(value: Any) -> int:
    """The size of the arrays in a chunk, a row or a value."""
    if isinstance(value, np.ndarray):
        return value.nbytes
    if isinstance(value, (list, tuple)):
        return sum(map(nbytes, value))
    return nbytes(list(value.values())) if isinstance(value, dict) else getattr(value, "nbytes", 0)


class Cutter:
    """Hands out a stream of chunks in pieces of any length."""

    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self._chunks = iter(chunks)
        self._rest: Chunk = []

    def up_to(self, count: int) -> Chunk:
        """The next rows of the current chunk; empty at the end of the stream."""
        while not length(self._rest):
            following = next(self._chunks, None)
            if following is None:
                return []
            self._rest = following
        piece, self._rest = cut(self._rest, 0, count), cut(self._rest, count)
        return piece

    def exactly(self, count: int) -> Chunk:
        """The next `count` rows; fewer only at the end of the stream."""
        pieces = []
        while count and (piece := self.up_to(count)):
            pieces.append(piece)
            count -= length(piece)
        return join(pieces)


def limit(chunks: Iterable[Chunk], count: int | None) -> Iterator[Chunk]:
    """The first `count` rows, or all for None."""
    if count is None:
        yield from chunks
        return
    cutter = Cutter(chunks)
    while count and (piece := cutter.up_to(count)):
        count -= length(piece)
        yield piece


def skip(chunks: Iterable[Chunk], count: int) -> Iterator[Chunk]:
    for chunk in chunks:
        if length(chunk) > count:
            yield cut(chunk, count)
        count = max(0, count - length(chunk))
