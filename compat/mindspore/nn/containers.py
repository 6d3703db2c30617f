"""Cells that hold other cells in a sequence, a list or a dict."""

from __future__ import annotations

import itertools
import operator
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from mindspore._checks import check_type
from mindspore.nn.cell import Cell

__all__ = ["CellDict", "CellList", "SequentialCell"]


class _Container(Cell):
    def __len__(self) -> int:
        return len(self._cells)

    def _own_prefix(self) -> str:
        """What the enclosing cells have put before the names of this container's parameters."""
        for path, parameter in self.parameters_and_names():
            return parameter.name.removesuffix(path) if parameter.name.endswith(path) else ""
        return ""

    def _put(self, key: str, cell: Cell, prefix: str | None = None) -> None:
        check_type(self.cls_name, "each cell", cell, Cell)
        if self._auto_prefix:
            cell.update_parameters_name(f"{self._own_prefix() if prefix is None else prefix}{key}.")
        self._cells[key] = cell


class _Sequence(_Container):
    def __iter__(self) -> Iterator[Any]:
        return iter(list(self._cells.values()))

    def _key(self, index: Any) -> str:
        return list(self._cells)[self._position(index)]

    def _position(self, index: Any) -> int:
        index = operator.index(index)
        if not -len(self) <= index < len(self):
            raise IndexError(f"For '{self.cls_name}', index {index} is out of range for {len(self)} cells.")
        return index % len(self)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self._cells[self._key(index)]
        # Built without renaming: looking at part of a network must not change its checkpoint.
        part = self._empty()
        part._cells = dict(self._sliced(list(self._cells.items())[index]))  # type: ignore[assignment]
        part._named, part.training = True, self.training
        return part

    def __setitem__(self, index: int, cell: Cell) -> None:
        self._put(self._key(index), cell)

    def __delitem__(self, index: int | slice) -> None:
        items = list(self._cells.items())
        del items[index]
        self._renumber(items)

    def _renumber(self, items: list[tuple[str, Cell]]) -> None:
        prefix = self._own_prefix()
        self._cells = {}  # type: ignore[assignment]
        for position, (key, cell) in enumerate(items):
            self._put(str(position) if key.isdigit() else key, cell, prefix)

    def append(self, cell: Cell) -> None:
        # A slice keeps its cells' names, so the next number may be taken.
        self._put(next(key for key in map(str, itertools.count(len(self))) if key not in self._cells), cell)

    def _empty(self) -> _Sequence:
        return CellList()

    def _sliced(self, items: list[tuple[str, Cell]]) -> list[tuple[str, Cell]]:
        return [(str(position), cell) for position, (_, cell) in enumerate(items)]


class SequentialCell(_Sequence):
    """Calls its cells one after the other. It takes them as arguments, as a list, or as an OrderedDict."""

    def __init__(self, *args: Any) -> None:
        super().__init__()
        cells = args[0] if len(args) == 1 and not isinstance(args[0], Cell) else args
        check_type("SequentialCell", "args", cells, (list, tuple, dict))
        for key, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            self._put(str(key), cell, "")

    @property
    def cell_list(self) -> list[Cell]:
        return list(self._cells.values())

    @cell_list.setter
    def cell_list(self, cells: list[Cell]) -> None:
        # Scripts that swap children edit `_cells`, and then set this to match.
        if list(cells) != self.cell_list:
            self._renumber([(str(position), cell) for position, cell in enumerate(cells)])

    def construct(self, input_data: Any) -> Any:
        for cell in self._cells.values():
            input_data = cell(input_data)
        return input_data

    def _empty(self) -> _Sequence:
        return SequentialCell()

    def _sliced(self, items: list[tuple[str, Cell]]) -> list[tuple[str, Cell]]:
        return items


class CellList(_Sequence):
    """A list of cells."""

    def __init__(self, *args: Any, auto_prefix: bool = True) -> None:
        super().__init__(auto_prefix)
        if args and args[0] is not None:
            self.extend(args[0])

    def _key(self, index: Any) -> str:
        key = str(self._position(index))
        return key if key in self._cells else super()._key(index)

    def extend(self, cells: Iterable[Cell]) -> Self:
        prefix = self._own_prefix()
        for cell in list(cells):
            self._put(str(len(self)), cell, prefix)
        return self

    __iadd__ = extend

    def insert(self, index: int, cell: Cell) -> None:
        items = list(self._cells.items())
        items.insert(index, ("0", cell))
        self._renumber(items)


class CellDict(_Container):
    """Cells by name."""

    def __init__(self, *args: Any, auto_prefix: bool = True) -> None:
        super().__init__(auto_prefix)
        if args and args[0] is not None:
            self.update(args[0])

    def __getitem__(self, key: str) -> Cell:
        return self._cells[key]

    def __setitem__(self, key: str, cell: Cell) -> None:
        self._check_new_name(key, self._cells)
        self._put(key, cell)

    def __delitem__(self, key: str) -> None:
        del self._cells[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._cells)

    def __contains__(self, key: str) -> bool:
        return key in self._cells

    def keys(self) -> Any:
        return self._cells.keys()

    def values(self) -> Any:
        return self._cells.values()

    def items(self) -> Any:
        return self._cells.items()

    def pop(self, key: str) -> Cell:
        cell = self[key]
        del self[key]
        return cell

    def clear(self) -> None:
        self._cells = OrderedDict()  # type: ignore[assignment]

    def update(self, cells: Any) -> None:
        for key, cell in cells.items() if isinstance(cells, (Mapping, CellDict)) else cells:
            self[key] = cell
