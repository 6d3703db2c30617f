"""safetensors files with MindSpore's metadata. The library reads them; its writer wants every tensor at once."""

import json
import math
import zlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import ml_dtypes
import numpy as np

from msjax.checkpoint.files import CheckpointError, FilePath, raw_bytes, replace_atomically

_CODES = {np.dtype(bool): "BOOL", np.dtype(ml_dtypes.bfloat16): "BF16", np.dtype(np.complex64): "C64"} | {
    np.dtype(code): f"{code[0].upper()}{8 * int(code[1])}"
    for code in ("i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8")
}


def _chain_crc(checksum: int, name: str, array: Any) -> int:
    return zlib.crc32(raw_bytes(array), zlib.crc32(name.encode(), checksum))


def write_safetensors(path: FilePath, arrays: Mapping[str, Any], *, crc: bool = False) -> None:
    """Write atomically. A value has a `shape` and a NumPy `dtype`, and is brought to the host only for its turn."""
    for name, array in arrays.items():
        if isinstance(array, str) or array.dtype not in _CODES:
            raise TypeError(f"A safetensors file cannot hold '{name}', a {getattr(array, 'dtype', 'string')}.")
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
        with safe_open(path, "numpy") as file:
            names = sorted(file.keys())
            if crc and (expected := (file.metadata() or {}).get("crc_num")):
                checksum = 0
                for name in names:
                    checksum = _chain_crc(checksum, name, file.get_tensor(name))
                if str(checksum) != expected:
                    raise CheckpointError(path, "its CRC does not match its content")
            for name in filter(select, names) if select else names:
                yield name, file.get_tensor(name)
    except SafetensorError as error:
        raise CheckpointError(path, f"it is damaged or not a safetensors file ({error})") from None
