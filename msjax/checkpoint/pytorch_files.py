"""Reading a PyTorch state dict from safetensors or from `torch.save`'s zip and legacy formats, without PyTorch."""

import io
import math
import mmap
import os
import struct
import zipfile
from collections.abc import Callable
from typing import Any, BinaryIO, NamedTuple

import ml_dtypes
import numpy as np

from msjax.checkpoint.files import CheckpointError, FilePath
from msjax.checkpoint.pytorch_pickle import Global, read_pickle
from msjax.checkpoint.safe_tensors import read_safetensors

_LEGACY_MAGIC = 0x1950A86A20F9469CFC6C
_USUAL_KEYS = ("state_dict", "model_state_dict", "model", "net", "module")
_DTYPES = {
    f"{name}Storage": np.dtype(dtype)
    for name, dtype in {
        "Bool": "?", "Byte": "u1", "Char": "i1", "Short": "i2", "Int": "i4", "Long": "i8", "Half": "f2", "Float": "f4",
        "Double": "f8", "BFloat16": ml_dtypes.bfloat16, "ComplexFloat": "c8", "ComplexDouble": "c16",
    }.items()
}  # fmt: skip
_DAMAGE = (LookupError, TypeError, AttributeError, EOFError, OSError, OverflowError, RuntimeError, zipfile.BadZipFile,
           struct.error)  # fmt: skip


class _Storage(NamedTuple):
    key: str
    dtype: np.dtype | None


class _Call(NamedTuple):
    function: str
    arguments: Any


def read_pytorch(path: FilePath, key: str | None = None) -> dict[str, np.ndarray]:
    """The tensors of a state dict, as read-only arrays. No code in the file runs.

    `key` picks the state dict from a training checkpoint, where "state_dict" and "model" are found without it.
    """
    with open(path, "rb") as file:
        start = file.read(9)
        if start[8:] == b"{" and not start.startswith(b"PK\3\4"):
            if key is not None:
                raise ValueError(f"{os.fspath(path)} is a safetensors file, which has no entry {key!r} to choose.")
            return dict(read_safetensors(path))
        try:
            if not start.startswith((b"PK\3\4", b"\x80")):
                raise ValueError("it is not in a format of torch.save or safetensors" if start else "it is empty")
            saved, content = _open_zip(file) if start.startswith(b"PK") else _open_legacy(file)
            return {name: _array(name, entry, content) for name, entry in _state_dict(saved, key).items()}
        except ValueError as error:
            raise CheckpointError(path, str(error)) from None
        except _DAMAGE as error:
            raise CheckpointError(path, f"it is damaged or not a PyTorch file ({type(error).__name__})") from None


def _call(function: Any, arguments: Any) -> Any:
    name = function.name if isinstance(function, Global) else ""
    if name == "collections.OrderedDict":
        pairs = arguments[0] if arguments else ()  # Python 2 passed the items
        if len(pairs) and isinstance(pairs, list):
            items, pairs[:] = pairs[:], []  # emptied, so that a crafted file cannot have one list copied many times
            return {key: value for key, value in items if isinstance(key, str)}
        return {}
    if name.startswith("torch._utils._rebuild_parameter"):
        return arguments[0]
    return _Call(name, arguments)


def _unpickle(file: Any, storages: dict[str, _Storage]) -> Any:
    def persistent(identity: Any) -> Any:
        if identity[0] != "storage":
            return None
        _, kind, key, _, _, *view = identity
        if not isinstance(key, str) or any(view):
            raise ValueError("it has a storage of an unsupported kind")
        return storages.setdefault(key, _Storage(key, _DTYPES.get(kind.name.rpartition(".")[2])))

    return read_pickle(file, _call, persistent)


def _open_zip(file: BinaryIO) -> tuple[Any, Callable[[str], Any]]:
    archive, size = zipfile.ZipFile(file), os.fstat(file.fileno()).st_size
    members = archive.infolist()
    if any(member.compress_type != zipfile.ZIP_STORED for member in members):
        raise ValueError("it is a compressed archive, which torch.save does not write")
    if sum(max(member.file_size, member.compress_size) for member in members) > size:
        raise ValueError("it claims more bytes than are there")
    folder, names = members[0].filename.partition("/")[0], set(archive.namelist())
    if f"{folder}/byteorder" in names and archive.read(f"{folder}/byteorder") != b"little":
        raise ValueError("it is big-endian")
    read: dict[str, bytes] = {}

    def content(key: str) -> bytes:
        return read[key] if key in read else read.setdefault(key, archive.read(f"{folder}/data/{key}"))

    return _unpickle(io.BytesIO(archive.read(f"{folder}/data.pkl")), {}), content


def _open_legacy(file: BinaryIO) -> tuple[Any, Callable[[str], Any]]:
    """Five pickles (magic number, version, system, object, storage keys), then each storage's length and items."""
    storages: dict[str, _Storage] = {}
    # Unlike a file, a map allocates no more for a read than there is.
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        if _unpickle(data, storages) != _LEGACY_MAGIC:
            raise ValueError("it is a pickle that torch.save did not write")
        _, _, saved, keys = (_unpickle(data, storages) for _ in range(4))
        contents = {}
        for key in keys:
            if not isinstance(key, str) or (dtype := storages[key].dtype) is None:
                raise ValueError("it has a storage of an unsupported type")
            length = int.from_bytes(data.read(8), "little") * dtype.itemsize
            if length > len(data) - data.tell():
                raise ValueError("it claims more bytes than are there")
            contents[key] = data.read(length)
    return saved, contents.__getitem__


def _state_dict(saved: Any, key: str | None) -> dict[str, _Call]:
    if not isinstance(saved, dict):
        raise ValueError("it holds an object that only its own code can rebuild; save `model.state_dict()` instead")
    chosen = key or next((usual for usual in _USUAL_KEYS if isinstance(saved.get(usual), dict)), None)
    entries = saved if chosen is None else saved.get(chosen)
    tensors = {
        name: entry
        for name, entry in (entries.items() if isinstance(entries, dict) else ())
        if isinstance(entry, _Call) and entry.function.startswith(("torch._utils._rebuild", "torch._tensor._rebuild"))
    }
    if not tensors:
        raise ValueError(f"it has no state dict {f'under {chosen!r}' if chosen else 'at its top'}, among {list(saved)}")
    return tensors


def _array(name: str, entry: _Call, content: Callable[[str], Any]) -> np.ndarray:
    plain = entry.function in ("torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2")
    if not plain or entry.arguments[0].dtype is None or any(entry.arguments[6:]):
        raise ValueError(f"'{name}' is sparse, quantized or of an unsupported type")
    storage, offset, shape, strides = entry.arguments[:4]
    if len(shape) != len(strides) or len(shape) > 64:
        raise ValueError(f"'{name}' has an invalid shape")
    if not all(type(number) is int and 0 <= number < 1 << 62 for number in (offset, *shape, *strides)):
        raise ValueError(f"'{name}' has an invalid shape")
    if not math.prod(shape):
        return np.empty(shape, storage.dtype)
    data, itemsize = content(storage.key), storage.dtype.itemsize
    if (offset + sum((size - 1) * stride for size, stride in zip(shape, strides)) + 1) * itemsize > len(data):
        raise ValueError(f"'{name}' claims more bytes than are there")
    return np.ndarray(shape, storage.dtype, data, offset * itemsize, [stride * itemsize for stride in strides])
