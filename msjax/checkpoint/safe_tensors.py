"""safetensors files with MindSpore's metadata.

The library checks a file. It does not move the tensors: it would write them all at once, and keep all that it has read
mapped in memory.
"""

import json
import math
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import ml_dtypes
import numpy as np

from msjax.checkpoint.files import CheckpointError, FilePath, raw_bytes, replace_atomically, warn_unchecked

_CODES = {np.dtype(bool): "BOOL", np.dtype(ml_dtypes.bfloat16): "BF16", np.dtype(np.complex64): "C64"} | {
    np.dtype(code): f"{code[0].upper()}{8 * int(code[1])}"
    for code in ("i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8")
}
_DTYPES = {code: dtype for dtype, code in _CODES.items()}
_MOST_ZEROS, _ZEROS_AT_ONCE = 1 << 28, 1 << 16


def _chain_crc(checksum: int, name: str, array: Any) -> int:
    array, checksum = np.asarray(array), zlib.crc32(name.encode(), checksum)
    # MindSpore checksums `bytes(array)`, which for an integer scalar is that many zeros.
    if array.ndim or array.dtype.kind not in "iu" or not 0 <= int(array) <= _MOST_ZEROS:
        return zlib.crc32(raw_bytes(array), checksum)
    for left in range(int(array), 0, -_ZEROS_AT_ONCE):
        checksum = zlib.crc32(bytes(min(left, _ZEROS_AT_ONCE)), checksum)
    return checksum


def write_safetensors(path: FilePath, arrays: Mapping[str, Any], *, crc: bool = False) -> None:
    """Write atomically. A value has a `shape` and a NumPy `dtype`, and is brought to the host only for its turn."""
    for name, array in arrays.items():
        if isinstance(array, str) or array.dtype not in _CODES:
            raise TypeError(f"A safetensors file cannot hold '{name}', a {getattr(array, 'dtype', 'string')}.")
    if "__metadata__" in arrays:
        raise ValueError("A safetensors file keeps the name '__metadata__' for itself.")
    metadata = {"format": "ms"}
    if crc:
        checksum = 0
        for name in sorted(arrays):
            checksum = _chain_crc(checksum, name, arrays[name])
        metadata["crc_num"] = str(checksum)
    # Wide types go first, which keeps every tensor aligned.
    names = sorted(arrays, key=lambda name: (-arrays[name].dtype.itemsize, name))
    header: dict[str, Any] = {"__metadata__": metadata}
    end = 0
    for name in names:
        array = arrays[name]
        start, end = end, end + math.prod(array.shape) * array.dtype.itemsize
        header[name] = {"dtype": _CODES[array.dtype], "shape": list(array.shape), "data_offsets": [start, end]}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    with replace_atomically(path) as file:
        file.write(len(text).to_bytes(8, "little") + text)
        for name in names:
            file.write(raw_bytes(arrays[name]))


def read_safetensors(
    path: FilePath, *, select: Callable[[str], bool] | None = None, crc: bool = False
) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the tensors that `select` accepts, by name. With `crc`, first check the file's checksum if it has one."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as checked:
            expected = (checked.metadata() or {}).get("crc_num")
    except SafetensorError as error:
        raise CheckpointError(path, f"it is damaged or not a safetensors file ({error})") from None
    with open(path, "rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        names, start = sorted(header.keys() - {"__metadata__"}), file.tell()

        def load(name: str) -> np.ndarray:
            code, (first, last) = header[name]["dtype"], header[name]["data_offsets"]
            if code not in _DTYPES:
                raise CheckpointError(path, f"'{name}' has the unsupported type {code}")
            file.seek(start + first)
            try:
                return np.fromfile(file, np.uint8, last - first).view(_DTYPES[code]).reshape(header[name]["shape"])
            except ValueError:
                raise CheckpointError(path, f"'{name}' has a shape that no array can have") from None

        if crc and not expected:
            warn_unchecked(path)
        elif crc:
            checksum = 0
            for name in names:
                checksum = _chain_crc(checksum, name, load(name))
            if str(checksum) != expected:
                raise CheckpointError(path, "its CRC does not match its content")
        for name in filter(select, names) if select else names:
            yield name, load(name)
