"""Asks the facade which names and keywords it has."""

from __future__ import annotations

import functools
import importlib
import inspect
from types import ModuleType
from typing import Any, NamedTuple

import mindspore
from mindspore import _parallel_context, context

PACKAGES = ("mindspore", "msprobe")
_CHECKED_KEYS = {
    context.set_context: context.KEYS,
    _parallel_context.set_auto_parallel_context: _parallel_context.KEYS,
}


class Known(NamedTuple):
    """Something in the facade, and the path by which the project reached it."""

    path: str
    value: Any
    is_instance: bool = False  # then `value` is its class


class Lacking(Exception):
    """The facade has nothing at the path in the message."""


def module(path: str) -> Known | None:
    """The module at `path`; None if it needs an optional library that is not installed."""
    try:
        return Known(path, importlib.import_module(path))
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] in PACKAGES:
            raise Lacking(path) from None
        return None


def member(owner: Known, name: str) -> Known | None:
    """`owner.name`; None if only a run could tell."""
    path = f"{owner.path}.{name}"
    if isinstance(owner.value, ModuleType):
        try:
            return Known(path, getattr(owner.value, name))
        except (AttributeError, ImportError):
            return module(path)
    if not isinstance(owner.value, type):
        return None
    if hasattr(owner.value, name):
        value = getattr(owner.value, name)
        return Known(path, value) if callable(value) else None
    if owner.is_instance and (owner.value is not mindspore.Tensor):  # others get attributes when they are built
        return None
    raise Lacking(path)


def public_names(owner: Known) -> list[str]:
    """What `from owner import *` binds."""
    names = getattr(owner.value, "__all__", None)
    return list(names) if names is not None else [name for name in vars(owner.value) if not name.startswith("_")]


def result(callee: Known) -> Known | None:
    """What a call gives, if that is an instance of a class in the facade."""
    if callee.is_instance:
        return None
    if isinstance(callee.value, type):
        return callee._replace(is_instance=True)
    if getattr(callee.value, "__annotations__", {}).get("return") == "Dataset":
        return Known("mindspore.dataset.Dataset", mindspore.dataset.Dataset, is_instance=True)
    return None


def takes_keyword(callee: Known, keyword: str) -> bool:
    """False only if the call is sure to refuse `keyword`."""
    if callee.is_instance or not (isinstance(callee.value, type) or inspect.isroutine(callee.value)):
        return True
    accepted = _keywords(callee.value)
    return accepted is None or keyword in accepted


@functools.cache
def _keywords(callee: Any) -> frozenset[str] | None:
    if callee in _CHECKED_KEYS:
        return frozenset(_CHECKED_KEYS[callee])
    function = callee
    if isinstance(callee, type):
        function = callee.__new__ if callee.__init__ is object.__init__ else callee.__init__  # type: ignore[misc]
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return None
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    named = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    return frozenset((*named, *getattr(function, "old_keywords", ())))
