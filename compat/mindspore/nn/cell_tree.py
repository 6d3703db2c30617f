"""The part of Cell that holds children, parameters and buffers, and names them."""

from __future__ import annotations

import weakref
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Self

from mindspore._checks import check_type
from mindspore._ops.base import write
from mindspore.common.hooks import HookHandle, check_hook
from mindspore.common.parameter import Parameter, ParameterTuple
from mindspore.common.tensor import Tensor

_REGISTRIES = ("_params", "_cells", "_buffers")


class _Registry(OrderedDict):  # type: ignore[type-arg]
    """Mirrors its items as attributes of a cell, since scripts edit `_cells` directly and `__getattr__` is slow."""

    def __init__(self, owner: Any, items: Any = ()) -> None:
        self._owner = weakref.ref(owner)
        super().__init__(items)

    def __setitem__(self, name: str, value: Any) -> None:
        super().__setitem__(name, value)
        vars(self._owner())[name] = value

    def __delitem__(self, name: str) -> None:
        super().__delitem__(name)
        vars(self._owner()).pop(name, None)

    def copy(self) -> Any:
        return OrderedDict(self)

    def __reduce__(self) -> Any:
        return OrderedDict, (list(self.items()),)


class IncompatibleKeys(NamedTuple):
    missing_keys: list[str]
    unexpected_keys: list[str]


class CellTree:
    """Assigning a Parameter or a cell to an attribute registers it."""

    _params: _Registry
    _cells: _Registry
    _buffers: _Registry
    _auto_prefix: bool
    _transient_buffers: frozenset[str] = frozenset()
    param_prefix = ""

    def __init__(self, auto_prefix: bool = True) -> None:
        vars(self).update({name: _Registry(self) for name in _REGISTRIES}, _auto_prefix=auto_prefix)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        vars(self).update({name: _Registry(self, state[name]) for name in _REGISTRIES})

    def __setattr__(self, name: str, value: Any) -> None:
        if "_cells" not in vars(self):
            if isinstance(value, (Parameter, ParameterTuple, CellTree)):
                raise AttributeError(
                    f"{type(self).__name__}.__init__ must call super().__init__() before it sets '{name}'."
                )
            object.__setattr__(self, name, value)
        elif name in _REGISTRIES:
            for old in vars(self)[name]:
                vars(self).pop(old, None)
            vars(self)[name] = _Registry(self, list(value.items()))
        elif isinstance(getattr(type(self), name, None), property):
            object.__setattr__(self, name, value)
        elif isinstance(value, Parameter):
            self._cells.pop(name, None)
            if value.is_unnamed:
                value.name = name
            self._params[name] = value
        elif isinstance(value, CellTree):
            self._params.pop(name, None)
            if self._auto_prefix:
                value.update_parameters_name(name + ".")
            self._cells[name] = value
        else:
            self._set_other(name, value)

    def _set_other(self, name: str, value: Any) -> None:
        if self._params.get(name) is not None and value is not None:
            self._params[name].set_data(check_type(type(self).__name__, name, value, (Tensor, int, float)))
        elif name in self._buffers:
            self._buffers[name] = value
        else:
            self._params.pop(name, None)
            self._cells.pop(name, None)
            if isinstance(value, ParameterTuple):
                for parameter in value:
                    if parameter.is_unnamed:
                        parameter.name = f"Parameter${len(self._params)}"
                    # Not through the registry's mirror: the name may be that of an unrelated attribute.
                    OrderedDict.__setitem__(self._params, parameter.name, parameter)
            object.__setattr__(self, name, value)

    def __delattr__(self, name: str) -> None:
        object.__delattr__(self, name)
        for registry in _REGISTRIES:
            vars(self)[registry].pop(name, None)

    def _check_new_name(self, name: str, registry: _Registry, dots: bool = False) -> None:
        if not check_type(type(self).__name__, "name", name, str) or ("." in name and not dots):
            raise KeyError(f"A name must not be empty or contain '.', but got {name!r}.")
        if name not in registry and hasattr(self, name):
            raise KeyError(f"{type(self).__name__} already has an attribute named {name!r}.")

    def insert_child_to_cell(self, child_name: str, child_cell: Any) -> None:
        """Add a child without renaming its parameters."""
        self._check_new_name(child_name, self._cells)
        self._cells[child_name] = check_type("insert_child_to_cell", "child_cell", child_cell, (CellTree, type(None)))

    def insert_param_to_cell(self, param_name: str, param: Any, check_name_contain_dot: bool = True) -> None:
        self._check_new_name(param_name, self._params, dots=not check_name_contain_dot)
        if check_type("insert_param_to_cell", "param", param, (Parameter, type(None))) is not None and param.is_unnamed:
            param.name = param_name
        self._params[param_name] = param

    def register_buffer(self, name: str, tensor: Tensor | None, persistent: bool = True) -> None:
        """Add state that is not trained; if `persistent`, it is part of `state_dict`."""
        self._check_new_name(name, self._buffers)
        self._buffers[name] = check_type("register_buffer", "tensor", tensor, (Tensor, type(None)))
        self._transient_buffers = self._transient_buffers - {name} if persistent else self._transient_buffers | {name}

    def name_cells(self) -> OrderedDict[str, Any]:
        """The direct children by name, each once."""
        first_names = {id(cell): name for name, cell in reversed(self._cells.items()) if cell is not None}
        return OrderedDict((name, cell) for name, cell in self._cells.items() if first_names.get(id(cell)) == name)

    def cells(self) -> Any:
        """The direct children."""
        return self.name_cells().values()

    def cells_and_names(self, cells: set[Any] | None = None, name_prefix: str = "") -> Iterator[tuple[str, Any]]:
        """This cell and all below it, each once, with their attribute paths."""
        seen = set() if cells is None else cells
        if self in seen:
            return
        seen.add(self)
        yield name_prefix, self
        for name, child in list(self._cells.items()):
            if child:
                yield from child.cells_and_names(seen, f"{name_prefix}.{name}" if name_prefix else name)

    def get_sub_cell(self, target: str) -> Any:
        """The cell at an attribute path."""
        cell = self
        for name in filter(None, target.split(".")):
            if not isinstance(cell := getattr(cell, name), CellTree):
                raise AttributeError(f"'{name}' in '{target}' is not a Cell.")
        return cell

    def apply(self, fn: Callable[[Any], None]) -> Self:
        """Call `fn` on every cell, children first."""
        for child in self.cells():
            child.apply(fn)
        fn(self)
        return self

    def _members(self, registry: str, prefix: str, expand: bool) -> Iterator[tuple[str, Any]]:
        seen = set()
        for path, cell in self.cells_and_names(name_prefix=prefix) if expand else [(prefix, self)]:
            for name, member in list(vars(cell)[registry].items()):
                if member is not None and id(member) not in seen:
                    seen.add(id(member))
                    yield f"{path}.{name}" if path else name, member

    def parameters_and_names(self, name_prefix: str = "", expand: bool = True) -> Iterator[tuple[str, Parameter]]:
        """Each parameter once, with its attribute path."""
        return self._members("_params", name_prefix, expand)

    def get_parameters(self, expand: bool = True) -> Iterator[Parameter]:
        return (parameter for _, parameter in self.parameters_and_names(expand=expand))

    def trainable_params(self, recurse: bool = True) -> list[Parameter]:
        return [parameter for parameter in self.get_parameters(recurse) if parameter.requires_grad]

    def untrainable_params(self, recurse: bool = True) -> list[Parameter]:
        return [parameter for parameter in self.get_parameters(recurse) if not parameter.requires_grad]

    def parameters_dict(self, recurse: bool = True) -> OrderedDict[str, Parameter]:
        """The parameters by their `name`."""
        return OrderedDict((parameter.name, parameter) for parameter in self.get_parameters(recurse))

    def named_buffers(self, prefix: str = "", recurse: bool = True) -> Iterator[tuple[str, Tensor]]:
        return self._members("_buffers", prefix, recurse)

    def buffers(self, recurse: bool = True) -> Iterator[Tensor]:
        return (buffer for _, buffer in self.named_buffers(recurse=recurse))

    def get_buffer(self, target: str) -> Tensor:
        path, _, name = target.rpartition(".")
        if name not in self.get_sub_cell(path)._buffers:
            raise AttributeError(f"'{target}' is not a buffer.")
        return self.get_sub_cell(path)._buffers[name]

    def update_parameters_name(self, prefix: str = "", recurse: bool = True) -> None:
        """Name each parameter `prefix` plus its attribute path."""
        for path, parameter in self.parameters_and_names(expand=recurse):
            parameter.name = prefix + path

    def update_cell_prefix(self) -> None:
        for path, cell in self.cells_and_names():
            cell.param_prefix = path

    def check_names_and_refresh_name(self) -> None:
        """If two parameters share a name, name them all by their paths."""
        names = [parameter.name for parameter in self.get_parameters()]
        if len(set(names)) < len(names):
            self.update_parameters_name()

    def check_names(self) -> None:
        ParameterTuple(self.get_parameters())

    def init_parameters_data(self, auto_parallel_mode: bool = False) -> dict[Parameter, Parameter]:
        """Run the initializers that `no_init_parameters` put off."""
        return {parameter: parameter.init_data() for parameter in self.get_parameters()}

    def state_dict(self, destination: Any = None, prefix: str = "", keep_vars: bool = False) -> OrderedDict[str, Any]:
        """The parameters and persistent buffers by attribute path; a shared one appears under each of its paths."""
        state = OrderedDict() if destination is None else destination
        for hook in self._hooks("save_pre"):
            hook(self, prefix, keep_vars)
        for name, member in (*self._params.items(), *self._buffers.items()):
            if member is not None and name not in self._transient_buffers:
                state[prefix + name] = member
        for name, child in self._cells.items():
            if child is not None:
                child.state_dict(destination=state, prefix=f"{prefix}{name}.", keep_vars=keep_vars)
        for hook in self._hooks("save_post"):
            hook(self, state, prefix, {})
        return state

    def load_state_dict(self, state_dict: Mapping[str, Any], strict: bool = True) -> IncompatibleKeys:
        """Copy `state_dict` in. If it does not fit, nothing is changed."""
        given = OrderedDict(check_type("load_state_dict", "state_dict", state_dict, Mapping))
        for path, cell in self.cells_and_names():
            for hook in cell._hooks("load_pre"):
                hook(cell, given, f"{path}." if path else "", {}, strict, [], [], [])
        own = self.state_dict()
        keys = IncompatibleKeys([key for key in own if key not in given], [key for key in given if key not in own])
        for _, cell in self.cells_and_names():
            for hook in cell._hooks("load_post"):
                hook(cell, keys)
        shared = [key for key in own if key in given]
        faults = [
            f"{key} has shape {given[key].shape}, not {own[key].shape}"
            for key in shared
            if own[key].shape != given[key].shape
        ]
        if strict:
            faults += [f"{key} is missing" for key in keys.missing_keys]
            faults += [f"{key} is unexpected" for key in keys.unexpected_keys]
        if faults:
            raise RuntimeError(f"The state dict does not fit {type(self).__name__}: {'; '.join(faults)}.")
        for key in shared:
            write(own[key], given[key])
        return keys

    def _hooks(self, moment: str) -> list[Any]:
        return list(vars(self).get(f"_{moment}_hooks", {}).values())

    def _add_hook(self, moment: str, hook: Any) -> HookHandle:
        return HookHandle(vars(self).setdefault(f"_{moment}_hooks", {}), hook)

    def register_state_dict_pre_hook(self, hook: Callable[..., Any]) -> HookHandle:
        return self._add_hook("save_pre", check_hook("register_state_dict_pre_hook", hook))

    def register_state_dict_post_hook(self, hook: Callable[..., Any]) -> HookHandle:
        return self._add_hook("save_post", check_hook("register_state_dict_post_hook", hook))

    def register_load_state_dict_pre_hook(self, hook: Callable[..., Any]) -> HookHandle:
        return self._add_hook("load_pre", check_hook("register_load_state_dict_pre_hook", hook))

    def register_load_state_dict_post_hook(self, hook: Callable[..., Any]) -> HookHandle:
        return self._add_hook("load_post", check_hook("register_load_state_dict_post_hook", hook))
