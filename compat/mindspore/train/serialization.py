"""Saving checkpoints, loading them, and putting their contents into a network."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore import log
from mindspore._api import is_1x
from mindspore._checks import check_bool, check_choice, check_type
from mindspore._engine import flush, intercept
from mindspore._ops.base import as_tensor, from_array, read, stop_gradient, write
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.train import background
from mindspore.train.background import async_ckpt_thread_status
from msjax import checkpoint

__all__ = [
    "save_checkpoint", "load_checkpoint", "load_checkpoint_async", "load_param_into_net", "async_ckpt_thread_status",
    "ckpt_to_safetensors", "safetensors_to_ckpt",
]  # fmt: skip

FilePath = str | os.PathLike[str]
Prefixes = str | list[str] | tuple[str, ...] | None
_READERS: dict[str, Callable[..., Any]] = {"ckpt": checkpoint.read_ckpt, "safetensors": checkpoint.read_safetensors}
_WRITERS: dict[str, Callable[..., Any]] = {"ckpt": checkpoint.write_ckpt, "safetensors": checkpoint.write_safetensors}


class _Snapshot:
    """A tensor's present contents, brought to the host only when the writer asks."""

    def __init__(self, tensor: Tensor) -> None:
        self._tensor = stop_gradient(tensor)  # values are immutable, so this copies nothing
        self.shape, self.dtype = tensor.shape, tensor.dtype.numpy

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return read(self._tensor)


def _refuse_encryption(owner: str, key: bytes | None) -> None:
    if key is not None:
        raise NotImplementedError(f"For '{owner}', encrypted checkpoints are not supported.")


def check_save_options(owner: str, async_save: Any, enc_key: bytes | None, format: str) -> None:
    check_choice(owner, "format", format, _WRITERS)
    check_choice(
        owner,
        "async_save",
        check_type(owner, "async_save", async_save, (bool, str)),
        (False, True, "thread", "process"),
    )
    _refuse_encryption(owner, enc_key)


def _tensors_of(network: Cell) -> dict[str, Tensor]:
    """A network's state by the names that a checkpoint uses. A repeated name gives way to the attribute path."""
    tensors: dict[str, Tensor] = {}
    for path, parameter in network.parameters_and_names():
        tensors[path if parameter.name in tensors else parameter.name] = parameter
    known = set(map(id, tensors.values()))
    buffers = {path: value for path, value in network.state_dict().items() if not isinstance(value, Parameter)}
    return tensors | {
        path: value for path, value in buffers.items() if isinstance(value, Tensor) and id(value) not in known
    }


def _entries_of(save_obj: Any) -> Iterable[tuple[str, Any]]:
    owner = "save_checkpoint"
    if isinstance(check_type(owner, "save_obj", save_obj, (Cell, list, dict)), Cell):
        return _tensors_of(save_obj).items()
    if isinstance(save_obj, dict):
        return save_obj.items()
    if any(
        not isinstance(entry, Parameter) and not (isinstance(entry, dict) and entry.keys() >= {"name", "data"})
        for entry in save_obj
    ):
        raise TypeError(f"For '{owner}', a list must hold Parameters, or dicts with the keys 'name' and 'data'.")
    return [(entry["name"], entry["data"]) if isinstance(entry, dict) else (entry.name, entry) for entry in save_obj]


def _storable(name: str, value: Any) -> Any:
    check_type("save_checkpoint", "a name", name, str)
    value = value.get_state() if hasattr(value, "get_state") else value
    check_type("save_checkpoint", name, value, (Tensor, np.ndarray, np.generic, bool, int, float, str))
    return value if isinstance(value, str) else _Snapshot(as_tensor(value))


def save_checkpoint(
    save_obj: Cell | list[Any] | dict[str, Any], ckpt_file_name: FilePath, integrated_save: bool = True,
    async_save: bool | str = False, append_dict: dict[str, Any] | None = None, enc_key: bytes | None = None,
    enc_mode: str = "AES-GCM", choice_func: Callable[[str], bool] | None = None, crc_check: bool = False,
    format: str = "ckpt", *, remove_redundancy: bool | None = None,
) -> None:  # fmt: skip
    """Save a Cell, a dict, or a list of Parameters or `{"name", "data"}` dicts, followed by `append_dict`.

    The file appears whole or not at all. An asynchronous save holds the values as they are now and writes them on a
    thread; the next save or load waits for it and raises its error.
    """
    check_save_options("save_checkpoint", async_save, enc_key, format)
    path = os.path.realpath(check_type("save_checkpoint", "ckpt_file_name", ckpt_file_name, (str, os.PathLike)))
    if os.path.isdir(path):
        raise IsADirectoryError(f"For 'save_checkpoint', {path} is a folder; give a file name.")
    path = f"{path.removesuffix(f'.{format}')}.{format}"
    chosen = {name: value for name, value in _entries_of(save_obj) if choice_func is None or choice_func(name)}
    chosen |= check_type("save_checkpoint", "append_dict", append_dict or {}, dict)
    entries = {name: _storable(name, value) for name, value in chosen.items()}
    crc = check_bool("save_checkpoint", "crc_check", crc_check)
    flush()
    background.wait()
    if async_save:
        background.submit(lambda: _WRITERS[format](path, entries, crc=crc))
    else:
        _WRITERS[format](path, entries, crc=crc)


def _prefixes(name: str, prefixes: Prefixes) -> tuple[str, ...]:
    if check_type("load_checkpoint", name, prefixes, (str, list, tuple, type(None))) is None:
        return ()
    listed = (prefixes,) if isinstance(prefixes, str) else tuple(prefixes or ())
    if not listed or not all(check_type("load_checkpoint", name, prefix, str) for prefix in listed):
        raise ValueError(f"For 'load_checkpoint', '{name}' cannot be empty or hold an empty string.")
    return listed


def load_checkpoint(
    ckpt_file_name: FilePath, net: Cell | None = None, strict_load: bool = False, filter_prefix: Prefixes = None,
    dec_key: bytes | None = None, dec_mode: str = "AES-GCM", specify_prefix: Prefixes = None,
    choice_func: Callable[[str], bool] | None = None, crc_check: bool = False, remove_redundancy: bool = False,
    format: str = "ckpt",
) -> dict[str, Any]:  # fmt: skip
    """The file's Parameters and strings by name, also loaded into `net` if given. A bad file raises ValueError."""
    owner = "load_checkpoint"
    path = os.fspath(check_type(owner, "ckpt_file_name", ckpt_file_name, (str, os.PathLike)))
    if not path.endswith(f".{check_choice(owner, 'format', format, _READERS)}"):
        raise ValueError(f"For '{owner}', {path} must end in '.{format}', or 'format' must name its format.")
    _refuse_encryption(owner, dec_key)
    wanted, unwanted = _prefixes("specify_prefix", specify_prefix) or ("",), _prefixes("filter_prefix", filter_prefix)
    background.wait()
    if not os.path.isfile(path):
        raise ValueError(f"For '{owner}', the file {os.path.realpath(path)} does not exist.")

    def select(name: str) -> bool:
        return name.startswith(wanted) and not name.startswith(unwanted) and (choice_func is None or choice_func(name))

    def entries(keep: Callable[[np.ndarray], np.ndarray]) -> Iterator[tuple[str, Any]]:
        for name, value in _READERS[format](path, select=select, crc=crc_check):
            yield name, value if isinstance(value, str) else Parameter(from_array(keep(value)), name=name)

    loaded = dict(entries(np.asarray if net is None else _outline))
    if not loaded:
        raise ValueError(f"For '{owner}', {path} has no entry that passes the prefixes and 'choice_func'.")
    if net is not None:
        # The first pass has checked the whole file. In the second, each old weight goes as its new one comes.
        targets, keys = _match(net, loaded, strict_load)
        names = {key: name for name, key in keys.items()}
        for key, value in entries(np.asarray):
            loaded[key] = value
            if key in names:
                _assign(names[key], targets[names[key]], value, strict_load)
    return loaded


def _outline(array: np.ndarray) -> np.ndarray:
    """An array of the same shape and dtype that takes no memory."""
    return np.broadcast_to(np.zeros((), array.dtype), array.shape)


def load_checkpoint_async(
    ckpt_file_name: FilePath, net: Cell | None = None, strict_load: bool = False, filter_prefix: Prefixes = None,
    dec_key: bytes | None = None, dec_mode: str = "AES-GCM", specify_prefix: Prefixes = None,
    choice_func: Callable[[str], bool] | None = None,
) -> Future[dict[str, Any]]:  # fmt: skip
    """`load_checkpoint` on a thread; `result()` waits for it."""
    format = "safetensors" if os.fspath(ckpt_file_name).endswith(".safetensors") else "ckpt"
    arguments = ckpt_file_name, net, strict_load, filter_prefix, dec_key, dec_mode, specify_prefix, choice_func
    executor = ThreadPoolExecutor(1)
    future = executor.submit(lambda: load_checkpoint(*arguments, format=format))
    executor.shutdown(wait=False)
    return future


def _fitted(name: str, target: Tensor, source: Tensor, strict: bool) -> Tensor:
    """`source` with the shape and dtype of `target`. Only trailing axes of one may differ."""
    longer, shorter = sorted((source.shape, target.shape), key=len, reverse=True)
    if longer != shorter + (1,) * (len(longer) - len(shorter)) or (source.ndim < target.ndim and source.ndim):
        raise RuntimeError(f"For 'load_param_into_net', '{name}' has the shape {target.shape} in the network, "
                           f"but {source.shape} in the checkpoint.")  # fmt: skip
    dtypes = source.dtype, target.dtype
    alike = all(dtype.is_floating_point for dtype in dtypes) or all(isinstance(dtype, mstype.Int) for dtype in dtypes)
    if source.dtype != target.dtype and (strict or not alike):
        raise RuntimeError(f"For 'load_param_into_net', '{name}' is {target.dtype} in the network, "
                           f"but {source.dtype} in the checkpoint.")  # fmt: skip
    if (source.shape, source.dtype) == (target.shape, target.dtype):
        return stop_gradient(source)
    return from_array(read(source).reshape(target.shape).astype(target.dtype.numpy))


def _update_param(param: Tensor, new_param: Tensor, strict_load: bool = False) -> None:
    """One parameter's share of `load_param_into_net`; 1.x scripts import it."""
    write(param, _fitted(getattr(param, "name", "param"), param, new_param, strict_load))


def _match_by_prefix(missing: list[str], available: Mapping[str, Any]) -> dict[str, str]:
    """Find names that the checkpoint has behind a prefix, as when it was saved from a wrapper of the network."""
    keys: dict[str, str] = {}
    for name in missing:
        longer = None if name in keys else next((key for key in available if key.endswith(name)), None)
        if longer is not None:
            prefix = longer.removesuffix(name)
            log.warning(f"'load_param_into_net' takes names that are otherwise missing from behind '{prefix}'.")
            keys |= {other: prefix + other for other in missing if other not in keys and prefix + other in available}
    return keys


def load_param_into_net(
    net: Cell, parameter_dict: dict[str, Any], strict_load: bool = False, remove_redundancy: bool = False
) -> Any:
    """Set the network's parameters by name: all that match or, after an error, none.

    Returns the names that the checkpoint lacks and those that the network lacks; version 1 gives only the first list.
    Unless `strict_load` is set, widths of floats and of ints convert, and a prefix in the checkpoint is overlooked.
    """
    targets, keys = _match(net, parameter_dict, strict_load)
    for name, key in keys.items():
        _assign(name, targets[name], parameter_dict[key], strict_load)
    missing = [name for name in targets if name not in keys]
    return missing if is_1x() else (missing, [key for key in parameter_dict if key not in targets])


def _assign(name: str, target: Tensor, source: Tensor, strict_load: bool) -> None:
    with intercept(None):
        write(target, _fitted(name, target, source, strict_load))


def _match(net: Cell, parameter_dict: dict[str, Any], strict_load: bool) -> tuple[dict[str, Any], dict[str, str]]:
    """The network's tensors by name, and the entry that each is to take. It raises if any of those does not fit."""
    owner = "load_param_into_net"
    targets = _tensors_of(check_type(owner, "net", net, Cell))
    for key, value in check_type(owner, "parameter_dict", parameter_dict, dict).items():
        check_type(owner, f"parameter_dict[{check_type(owner, 'a key', key, str)!r}]", value, (Tensor, str, list))
    sources = {key: value for key, value in parameter_dict.items() if isinstance(value, Tensor)}
    keys = {name: name for name in targets if name in sources}
    if not check_bool(owner, "strict_load", strict_load):
        keys |= _match_by_prefix([name for name in targets if name not in keys], sources)
    with intercept(None):
        for name, key in keys.items():
            _fitted(name, targets[name], sources[key], strict_load)
    missing = [name for name in targets if name not in keys]
    if missing:
        log.warning(
            f"'{owner}' left {len(missing)} parameters as they were, since the checkpoint lacks them: {missing}"
        )
    return targets, keys


def _convert(
    source: str, target: str, file_path: FilePath, save_path: FilePath | None, name_map: Any, pattern: str | None
) -> None:
    given = Path(file_path)
    files = sorted(given.rglob(f"*.{source}")) if given.is_dir() else [given]
    files = [
        file for file in files if file.is_file() and file.suffix == f".{source}" and re.search(pattern or "", file.stem)
    ]
    if not files:
        raise ValueError(f"Found no .{source} file to convert at {given}.")
    for file in files:
        below = file.parent.relative_to(given) if given.is_dir() else ""
        folder = file.parent if save_path is None else Path(save_path, below)
        folder.mkdir(parents=True, exist_ok=True)
        entries = {(name_map or {}).get(name, name): value for name, value in _READERS[source](file)}
        _WRITERS[target](folder / f"{file.stem}.{target}", entries)


def ckpt_to_safetensors(
    file_path: FilePath, save_path: FilePath | None = None, name_map: dict[str, str] | None = None,
    file_name_regex: str | None = None, processes_num: int = 1,
) -> None:  # fmt: skip
    """Convert a file, or those in a folder that match `file_name_regex`, into `save_path` or beside the originals."""
    _convert("ckpt", "safetensors", file_path, save_path, name_map, file_name_regex)


def safetensors_to_ckpt(
    file_path: FilePath, save_path: FilePath | None = None, name_map: dict[str, str] | None = None,
    file_name_regex: str | None = None, processes_num: int = 1,
) -> None:  # fmt: skip
    """The reverse of `ckpt_to_safetensors`."""
    _convert("safetensors", "ckpt", file_path, save_path, name_map, file_name_regex)
