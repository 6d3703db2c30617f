"""`x[i] = v` in graph mode, where MindSpore compiles it to `x = setitem(x, i, v)`.

Other names for the tensor, the caller's included, keep the old value. Python has no hook for that, so the assignment is
read from the source and the local variable is rebound, as a debugger would do it.
"""

from __future__ import annotations

import ast
import ctypes
import functools
import itertools
import linecache
import sys
from types import CodeType, FrameType
from typing import Any

from mindspore._engine import alias
from mindspore._engine.errors import LIBRARY_FOLDERS
from mindspore._ops.base import Tensor
from mindspore._ops.indexing import setitem


def assign_item(frame: FrameType, tensor: Tensor, index: Any, value: Any, *, rebind: bool) -> None:
    """Carry out the item assignment that `frame` is at. Without views, `x[i][j] = v` must be passed up to `x`."""
    name, depth = _target(frame.f_code, frame.f_lasti)
    for _ in range(depth - 1):
        if tensor._origin is None or tensor._origin[2] != frame.f_lineno:  # it is an item of a list, say
            break
        value = setitem(alias(tensor), index, value)
        tensor, index, _ = tensor._origin
    is_local = rebind and name in (*frame.f_code.co_varnames, *frame.f_code.co_cellvars)
    variables: Any = frame.f_locals if is_local else {}
    if tensor._keeps_node or variables.get(name) is not tensor:
        setitem(tensor, index, value)
        return
    variables[name] = setitem(alias(tensor), index, value)
    if sys.version_info < (3, 13):  # later versions write through
        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), 0)


@functools.lru_cache(maxsize=1024)
def _target(code: CodeType, offset: int) -> tuple[str | None, int]:
    """The variable that the assignment at `offset` indexes, if it is a plain name, and how many times."""
    line, end_line, start, end = next(itertools.islice(code.co_positions(), offset // 2, None))
    if line is None or line != end_line or code.co_filename.startswith(LIBRARY_FOLDERS):
        return None, 1
    try:
        node = ast.parse(linecache.getline(code.co_filename, line).encode()[start:end], mode="eval").body
    except SyntaxError:  # the source is not to be had, as at a prompt
        return None, 1
    depth = 0
    while isinstance(node, ast.Subscript):
        node, depth = node.value, depth + 1
    return getattr(node, "id", None), depth
