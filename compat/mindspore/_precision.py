"""Casting what a cell computes with."""

from __future__ import annotations

import functools
from typing import Any

from mindspore._ops.nests import map_tensors


def set_cell_dtype(cell: Any, dtype: Any) -> None:
    for _, each in cell.cells_and_names():
        each._caster = functools.partial(_cast_arguments, dtype)


def _cast_arguments(dtype: Any, construct: Any, args: Any, kwargs: Any) -> Any:
    return construct(*map_tensors(lambda x: x.astype(dtype) if x.dtype.is_floating_point else x, args), **kwargs)
