"""What the checkpoint formats share: their error, atomic writing and a tensor's bytes."""

import contextlib
import os
import secrets
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

FilePath = str | os.PathLike[str]


class CheckpointError(ValueError):
    """A file is not a whole checkpoint of the expected format."""

    def __init__(self, path: FilePath, reason: str) -> None:
        super().__init__(path, reason)

    def __str__(self) -> str:
        return f"Cannot read the checkpoint {os.fspath(self.args[0])}: {self.args[1]}."


def warn_unchecked(path: FilePath) -> None:
    warnings.warn(f"{os.fspath(path)} has no CRC to check: it was saved without one, or has been cut.", stacklevel=2)


@contextlib.contextmanager
def replace_atomically(path: FilePath) -> Iterator[BinaryIO]:
    """Write beside `path` and rename, so that a failure or a kill leaves the earlier file whole."""
    partial = Path(f"{os.fspath(path)}.{secrets.token_hex(4)}.tmp")
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def raw_bytes(array: Any) -> memoryview:
    """The bytes of an array in C order, without a copy if it is contiguous on the host."""
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
