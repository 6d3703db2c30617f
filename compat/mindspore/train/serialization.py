"""Saving and loading checkpoints."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np

from mindspore import log
from mindspore._checks import check_bool, check_choice, check_type
from mindspore._engine import flush
from mindspore._ops.base import as_tensor, from_array, read, stop_gradient
from mindspore.common.parameter import Parameter
from mindspore.common.tensor import Tensor
from mindspore.nn._held_tensors import tensors_of
from mindspore.nn.cell import Cell
from mindspore.train import background
from mindspore.train.background import async_ckpt_thread_status
from mindspore.train.network_state import assign_entry, load_param_into_net, match_entries
from msjax import checkpoint
from msjax.checkpoint.files import FilePath

__all__ = [
    "save_checkpoint", "load_checkpoint", "load_checkpoint_async", "load_param_into_net", "async_ckpt_thread_status",
]  # fmt: skip

Prefixes = str | list[str] | tuple[str, ...] | None
READERS: dict[str, Callable[..., Any]] = {"ckpt": checkpoint.read_ckpt, "safetensors": checkpoint.read_safetensors}
WRITERS: dict[str, Callable[..., Any]] = {"ckpt": checkpoint.write_ckpt, "safetensors": checkpoint.write_safetensors}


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
    check_choice(owner, "format", format, WRITERS)
    check_choice(
        owner,
        "async_save",
        check_type(owner, "async_save", async_save, (bool, str)),
        (False, True, "thread", "process"),
    )
    _refuse_encryption(owner, enc_key)


def _entries_of(save_obj: Any) -> Iterable[tuple[str, Any]]:
    owner = "save_checkpoint"
    if isinstance(check_type(owner, "save_obj", save_obj, (Cell, list, dict)), Cell):
        return tensors_of(save_obj).items()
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
    chosen = [(name, value) for name, value in _entries_of(save_obj) if choice_func is None or choice_func(name)]
    chosen += check_type("save_checkpoint", "append_dict", append_dict or {}, dict).items()
    entries = {name: _storable(name, value) for name, value in chosen}
    last = dict(chosen)
    if hidden := sorted({name for name, value in chosen if value is not last[name]}):
        log.warning(f"'save_checkpoint' was given several values for {hidden}; the file holds only the last of each.")
    crc = check_bool("save_checkpoint", "crc_check", crc_check)
    flush()
    background.wait()
    if async_save:
        background.submit(lambda: WRITERS[format](path, entries, crc=crc))
    else:
        WRITERS[format](path, entries, crc=crc)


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
    if not path.endswith(f".{check_choice(owner, 'format', format, READERS)}"):
        raise ValueError(f"For '{owner}', {path} must end in '.{format}', or 'format' must name its format.")
    _refuse_encryption(owner, dec_key)
    wanted, unwanted = _prefixes("specify_prefix", specify_prefix) or ("",), _prefixes("filter_prefix", filter_prefix)
    background.wait()
    if not os.path.isfile(path):
        raise ValueError(f"For '{owner}', the file {os.path.realpath(path)} does not exist.")

    def select(name: str) -> bool:
        return name.startswith(wanted) and not name.startswith(unwanted) and (choice_func is None or choice_func(name))

    def entries(keep: Callable[[np.ndarray], np.ndarray]) -> Iterator[tuple[str, Any]]:
        for name, value in READERS[format](path, select=select, crc=crc_check):
            yield name, value if isinstance(value, str) else Parameter(from_array(keep(value)), name=name)

    loaded = dict(entries(np.asarray if net is None else _outline))
    if not loaded:
        raise ValueError(f"For '{owner}', {path} has no entry that passes the prefixes and 'choice_func'.")
    if net is not None:
        # The first pass has checked the whole file. In the second, each old weight goes as its new one comes.
        targets, keys = match_entries(net, loaded, strict_load, remove_redundancy)
        names = {key: name for name, key in keys.items()}
        for key, value in entries(np.asarray):
            loaded[key] = value
            if key in names:
                assign_entry(names[key], targets[names[key]], value, strict_load)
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
