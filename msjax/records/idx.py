"""IDX, the format of MNIST: a type code, big-endian sizes, then the values."""

import gzip
import math
import zlib
from pathlib import Path

import numpy as np

_TYPES = {0x08: ">u1", 0x09: ">i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def read(path: Path) -> np.ndarray:
    """The array in a plain or `.gz` file."""
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{path} is not a whole gzip file: {error}") from error
    if len(content) < 4 or content[:2] != b"\0\0" or content[2] not in _TYPES or not 0 < content[3] <= 4:
        raise ValueError(f"{path} is not an IDX file")
    dtype, start = np.dtype(_TYPES[content[2]]), 4 + 4 * content[3]
    shape = [int.from_bytes(content[i : i + 4]) for i in range(4, start, 4)]
    if len(content) < start + math.prod(shape) * dtype.itemsize:
        raise ValueError(f"{path} is cut short: its {len(content)} bytes cannot hold an array of shape {shape}")
    return np.frombuffer(content, dtype, math.prod(shape), start).reshape(shape)
