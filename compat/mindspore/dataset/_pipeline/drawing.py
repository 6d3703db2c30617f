"""Whether users' code can draw from `random` or `numpy.random`, found by following the names that it mentions.

Watching the first row would miss code that draws only for some rows.
"""

import functools
import gc
import inspect
import random
import sys
from collections.abc import Iterator
from types import BuiltinMethodType, CodeType, FunctionType, MethodType
from typing import Any

import numpy as np

_GENERATORS = (random.random.__self__, np.random.get_state.__self__)  # type: ignore[attr-defined]
_ENTRY_POINTS = ("__call__", "__getitem__", "__iter__", "__next__", "_execute_py", "transforms")
_LIBRARIES = sys.stdlib_module_names | {"mindspore", "msjax", "numpy", "jax", "PIL", "pandas", "scipy"}
_MAX_OBJECTS, _MAX_ITEMS = 2000, 32

Names = tuple[str, ...]


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _attributes(value: Any, names: Names) -> Iterator[Any]:
    """Looked up without running properties or `__getattr__`."""
    for name in names:
        found = inspect.getattr_static(value, name, None)
        found = found.__func__ if isinstance(found, (staticmethod, classmethod)) else found
        yield MethodType(found, value) if isinstance(found, FunctionType) else found


def _reachable(value: Any, names: Names) -> tuple[list, Names]:
    """What code that mentions `names` can get from `value`, and the names to follow from there."""
    if isinstance(value, (list, tuple)):
        return list(value[:_MAX_ITEMS]), names
    if isinstance(value, functools.partial):
        return [value.func, value.args], names
    function = value.__func__ if isinstance(value, MethodType) else value
    if not isinstance(function, FunctionType):
        return list(_attributes(value, names)), names
    if str(function.__module__).partition(".")[0] in _LIBRARIES:
        return [], names
    names = (*_names_in(function.__code__), *_ENTRY_POINTS)
    enclosed = gc.get_referents(*function.__closure__ or ())  # unlike `cell_contents`, passes over empty cells
    return [*map(function.__globals__.get, names), *enclosed, getattr(value, "__self__", None)], names


def may_draw(code: Any) -> bool:
    """`code` is a function, a source, a sampler, or a list of them."""
    pending: list[tuple[Any, Names]] = [(code, _ENTRY_POINTS)]
    seen: set[tuple[int, Names]] = set()
    for value, names in pending:
        is_bound = isinstance(value, (MethodType, BuiltinMethodType))
        if is_bound and any(value.__self__ is generator for generator in _GENERATORS):
            return True
        if (id(value), names) not in seen and len(seen) < _MAX_OBJECTS:
            seen.add((id(value), names))
            found, names = _reachable(value, names)
            pending += [(item, names) for item in found if item is not None]
    return False
