"""Wrapping cells and APIs from `start` to `stop`, so that no other step pays for it."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mindspore import Tensor, mint, nn, ops
from mindspore._engine.errors import LIBRARY_FOLDERS
from mindspore.common.tensor_methods import TensorMethods
from mindspore.mint.nn import functional as mint_functional
from msprobe.mindspore._layers import record_layer
from msprobe.mindspore._recorder import Recorder

_OPERATOR_MODULES = tuple(f"mindspore._ops.{area}" for area in ("math", "array", "nn", "random", "state"))
_CONVERSIONS = ("to", "astype", "float", "double", "half", "bfloat16", "int", "long", "short", "byte", "bool", "copy")
_LAYER_MODULES = ("mindspore.nn.layer", "mindspore.nn.loss", "mindspore.mint.nn")
_LAYER_FOLDERS = tuple(f"{Path(nn.__file__).parent / name}{os.sep}" for name in ("layer", "loss"))
_INHERITED = object()


class Api(NamedTuple):
    """A function, as an attribute of a module or class, and what its entries' names begin with."""

    owner: Any
    name: str
    stem: str


@functools.cache
def _apis() -> list[Api]:
    apis = []
    for module, prefix in ((mint_functional, "MintFunctional"), (mint, "Mint"), (ops, "Functional")):
        origins = _OPERATOR_MODULES if module is ops else ("mindspore._ops", "mindspore.mint")
        for name, value in vars(module).items():
            if inspect.isfunction(value) and name[0] != "_" and value.__module__.startswith(origins):
                apis.append(Api(module, name, f"{prefix}.{name}"))
    for name in {name for mixin in TensorMethods.__bases__ for name in vars(mixin)}.union(_CONVERSIONS):
        is_private = name[0] == "_" and not name.endswith("__")
        if inspect.isfunction(inspect.getattr_static(Tensor, name)) and not is_private:
            apis.append(Api(Tensor, name, "Tensor.to" if name == "astype" else f"Tensor.{name}"))
    return apis


class _RecordedPrimitive:
    """Stands in for a Primitive that is an attribute of a cell."""

    def __init__(self, primitive: Any, call: Callable[..., Any]) -> None:
        vars(self).update(_primitive=primitive, _call=call)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(*args, **kwargs)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._primitive)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._primitive, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._primitive, name, value)


class Wrapping:
    """Sends calls to `recorder` until `undo`."""

    def __init__(self, recorder: Recorder, model: Any, custom_apis: Iterable[Api], tokens: Any) -> None:
        self.recorder, self._tokens, self._token = recorder, tokens, 0
        self._undo: list[Callable[[], None]] = []
        level = recorder.dump.config.level
        self._records_cells, self._records_apis = level in ("L0", "mix"), level in ("L1", "mix")
        cells = list(_named_cells(model))
        self._paths = {id(cell): path for path, cell in reversed(cells)}
        if self._records_apis:
            self._wrap_apis([cell for _, cell in cells], custom_apis)
        if level != "debug":
            call = nn.Cell.__call__
            self._replace(nn.Cell, "__call__", lambda cell, /, *args, **kwargs: self._call(call, cell, args, kwargs))
        recorder.active = tokens is None

    def undo(self) -> None:
        self.recorder.active = False
        while self._undo:
            self._undo.pop()()

    def _replace(self, owner: Any, name: str, value: Any) -> None:
        old = vars(owner).get(name, _INHERITED)
        setattr(owner, name, value)
        self._undo.append(lambda: delattr(owner, name) if old is _INHERITED else setattr(owner, name, old))

    def _replace_item(self, names: Any, name: str, value: Any) -> None:
        old, names[name] = names[name], value
        self._undo.append(lambda: names.update({name: old}) if names.get(name) is value else None)

    def _wrap_apis(self, cells: list[Any], custom_apis: Iterable[Api]) -> None:
        wrappers = {}
        for owner, name, stem in (*_apis(), *custom_apis):
            function = getattr(owner, name)
            wrapper = self._recorded(stem, function)
            is_static = isinstance(inspect.getattr_static(owner, name), (staticmethod, classmethod))
            self._replace(owner, name, staticmethod(wrapper) if is_static and isinstance(owner, type) else wrapper)
            if owner is not Tensor and name == getattr(function, "__name__", None):
                wrappers[id(function)] = wrapper
        # The user's cells and modules may hold an API itself, from before it was wrapped.
        own = [cell for cell in cells if not _origin(cell).startswith("mindspore.")]
        modules = {_origin(cell): getattr(type(cell).construct, "__globals__", {}) for cell in own}
        for names in (*modules.values(), *map(vars, own)):
            for name, value in list(names.items()):
                if id(value) in wrappers:
                    self._replace_item(names, name, wrappers[id(value)])
        for names in map(vars, own):
            for name, value in list(names.items()):
                if issubclass(type(value), ops.Primitive):
                    call = self._recorded(f"Primitive.{name}.{type(value).__name__}", value, from_anywhere=True)
                    self._replace_item(names, name, _RecordedPrimitive(value, call))

    def _recorded(self, stem: str, function: Any, from_anywhere: bool = False) -> Callable[..., Any]:
        recorder = self.recorder

        def recorded(*args: Any, **kwargs: Any) -> Any:
            if recorder.listening and (from_anywhere or _is_model_code(sys._getframe(1).f_code.co_filename)):
                return recorder.api(stem, lambda: function(*args, **kwargs), args, kwargs)
            return function(*args, **kwargs)

        recorded.__wrapped__ = function  # type: ignore[attr-defined]
        return recorded

    def _call(self, call: Callable[..., Any], cell: Any, args: Any, kwargs: Any) -> Any:
        recorder, path = self.recorder, self._paths.get(id(cell))
        compute: Callable[[], Any] = functools.partial(call, cell, *args, **kwargs)
        if path == "" and self._tokens is not None:
            recorder.active = self._tokens[0] <= self._token <= self._tokens[1]
            self._token += 1
        if not recorder.listening:
            return compute()
        if self._records_apis and _origin(cell).startswith(_LAYER_MODULES):
            compute = functools.partial(record_layer, recorder, cell, compute, args, kwargs, path is not None)
        if self._records_cells and path:
            return recorder.cell(f"Cell.{path}.{type(cell).__name__}", cell, compute, args, kwargs)
        return compute()


def _origin(cell: Any) -> str:
    return type(cell).construct.__module__


def _is_model_code(file: str) -> bool:
    """Whether a call from `file` is part of the model, and not of an optimizer, a metric or the engine."""
    return not file.startswith(LIBRARY_FOLDERS) or file.startswith(_LAYER_FOLDERS)


def _named_cells(model: Any) -> Iterator[tuple[str, Any]]:
    """The model's cells by path; a root's is empty. The paths in a list of models begin with the position."""
    if isinstance(model, (list, tuple)):
        for index, root in enumerate(model):
            yield from ((path and f"{index}.{path}", cell) for path, cell in root.cells_and_names())
    elif model is not None:
        yield from model.cells_and_names()
