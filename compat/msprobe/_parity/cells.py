"""Recording each cell's inputs, outputs and gradients, and each optimizer's updates."""

from __future__ import annotations

import functools
from collections import Counter
from typing import Any, Callable  # noqa: UP035

import mindspore as ms
from mindspore import nn, ops

from .dumping import Dump
from .sharing import Shared

_MAX_ENTRIES = 20000  # ends a script that never takes an optimizer step
_WRAPPER_MODULES = ("mindspore.nn.wrap", "mindspore.train", "mindspore.amp", "mindspore.boost", "mindspore._precision")
_CONTAINERS = ("SequentialCell", "CellList", "CellDict")


def _built_in_base(cell: Any) -> type | None:
    """The library class whose `construct` the cell runs, if it runs one."""
    owner = next(cls for cls in type(cell).__mro__ if "construct" in vars(cls))
    return owner if owner.__module__.startswith("mindspore.") and owner is not nn.Cell else None


def _is_wrapper(cell: Any) -> bool:
    """Training and casting wrappers are built differently on the two sides, so they have no entries or names."""
    base = _built_in_base(cell)
    return base is not None and (base.__module__.startswith(_WRAPPER_MODULES) or base.__name__ == "Identity")


def _is_layer(cell: Any) -> bool:
    """A built-in layer is compared as a whole."""
    return _built_in_base(cell) is not None and not any(cls.__name__ in _CONTAINERS for cls in type(cell).__mro__)


def _is_internal(cell: Any) -> bool:
    """Some of MindSpore's functions, such as `clip_by_global_norm`, are cells inside."""
    return type(cell).__module__.startswith("mindspore.ops")


def _is_optimizer(cell: Any) -> bool:
    return any(cls.__name__ == "Optimizer" for cls in type(cell).__mro__)


class CellWatcher:
    def __init__(self, dump: Dump, shared: Shared, steps: int, finish: Callable[[], None]) -> None:
        self._dump, self._shared, self._steps_left, self._finish = dump, shared, steps, finish
        self._named: dict[int, tuple[Any, str, dict[str, Any]]] = {}  # by id: the cell, its stem, its parameters
        self._parameter_names: dict[int, str] = {}
        self._counts: Counter[str] = Counter()
        self._within_layer = False

    def install(self) -> None:
        call = nn.Cell.__call__

        def watched(*args: Any, **kwargs: Any) -> Any:
            cell, args = args[0], args[1:]
            if self._within_layer or _is_wrapper(cell):
                return call(cell, *args, **kwargs)
            if len(self._dump.entries) > _MAX_ENTRIES:
                self._finish()
            self._within_layer = _is_layer(cell) or _is_optimizer(cell)
            try:
                if _is_internal(cell):
                    return call(cell, *args, **kwargs)
                record = self._update if _is_optimizer(cell) else self._call
                return record(cell, functools.partial(call, cell), args, kwargs)
            finally:
                self._within_layer = False

        nn.Cell.__call__ = watched  # type: ignore[method-assign]

    def _count(self, key: str) -> int:
        self._counts[key] += 1
        return self._counts[key] - 1

    def _name(self, cell: Any, path: str) -> None:
        """Name `cell` and the cells below it, and give their parameters the reference's values."""
        if id(cell) in self._named or _is_optimizer(cell):
            return
        if not _is_wrapper(cell):
            stem = f"Cell.{path}.{type(cell).__name__}"
            repeats = self._count(stem)
            stem = f"Cell.{path}_{repeats}.{type(cell).__name__}" if repeats else stem
            found = cell.parameters_and_names(expand=_is_layer(cell))
            parameters = {name: parameter for name, parameter in found if id(parameter) not in self._parameter_names}
            self._named[id(cell)] = cell, stem, parameters
            for name, parameter in parameters.items():
                self._adopt(stem, path, name, parameter)
            if _is_layer(cell):
                return
        for name, child in cell._cells.items():
            if child is not None:
                self._name(child, path if _is_wrapper(cell) else f"{path}.{name}")

    def _adopt(self, stem: str, path: str, name: str, parameter: Any) -> None:
        self._parameter_names[id(parameter)] = f"{path}.{name}"
        value = self._shared.next(f"{stem}.{name}", parameter)
        if value is not parameter and value.shape == parameter.shape:
            parameter.set_data(value)

        def record(gradient: Any) -> None:
            entry = f"{stem}.parameters_grad.{self._count(f'{stem}.{name}.gradient')}"
            self._dump.put_last(entry, {**self._dump.entries.get(entry, {}), name: [self._dump.hold(gradient)]})

        if parameter.requires_grad and hasattr(parameter, "register_hook"):
            parameter.register_hook(record)

    def _call(self, cell: Any, call: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        self._name(cell, type(cell).__name__.lower())
        _, stem, parameters = self._named[id(cell)]
        dump, count = self._dump, self._count(f"{stem}.forward")
        name, gradients = f"{stem}.forward.{count}", {"input": {}, "output": {}}  # type: ignore[var-annotated]
        # A tensor that is passed twice stays one: MindSpore's attention, for one, then uses only the first.
        hooked: dict[tuple[str, int], Any] = {}

        def followed(side: str, nest: Any, position: str) -> Any:
            if type(nest) in (tuple, list):
                return type(nest)(followed(side, item, f"{position}{index}.") for index, item in enumerate(nest))
            if not isinstance(nest, ms.Tensor) or isinstance(nest, ms.Parameter) or "Float" not in str(nest.dtype):
                return nest

            def record(arrived: Any) -> None:
                gradients[side][position[:-1] or "0"] = dump.hold(arrived[0])
                dump.put_last(f"{stem}.backward.{count}", gradients)

            if (side, id(nest)) not in hooked:
                hooked[side, id(nest)] = ops.HookBackward(record)(nest)
            return hooked[side, id(nest)]

        entry = dump.hold({"input_args": args, "input_kwargs": kwargs, "parameters": parameters})
        result = call(*followed("output", args, ""), **kwargs)
        entry["output"] = dump.hold(result if isinstance(result, (tuple, list)) else [result])
        dump.put_last(name, entry)
        dump.note_stack(name)
        return followed("input", result, "")

    def _update(self, optimizer: Any, call: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        """Compare the gradients, then update from the reference's: else rounding would grow from step to step."""
        dump, stem = self._dump, f"Cell.optimizer.{type(optimizer).__name__}"
        count = self._count(stem)
        groups = getattr(optimizer, "param_groups", None)
        listed = [p for group in groups for p in group["params"]] if groups else optimizer.parameters
        parameters = {self._parameter_names.get(id(p), p.name): p for p in listed}
        if args and isinstance(args[0], (tuple, list)):
            given = {name: [gradient] for name, gradient in zip(parameters, args[0])}
            dump.put_last(f"{stem}.parameters_grad.{count}", dump.hold(given))
            args = (self._shared.next(stem, args[0]), *args[1:])
        before = dump.hold(parameters)
        result = call(*args, **kwargs)
        changes = {name: after._replace(before=before[name]) for name, after in dump.hold(parameters).items()}
        dump.put_last(f"{stem}.forward.{count}", {"output": changes})
        dump.note_stack(f"{stem}.forward.{count}")
        self._steps_left -= 1
        if not self._steps_left:
            self._finish()
        return result
