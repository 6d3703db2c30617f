"""MindSpore's `.ckpt` format.

A file is a run of protobuf records, `1: {1: name, 2: {1: dim..., 2: type, 3: content}}`, and may end in a CRC. The
wire format is handled here, not by the protobuf library, so that content goes straight between file and array, with
no copy and no 2 GB limit.
"""

import itertools
import math
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, BinaryIO, NamedTuple

import ml_dtypes
import numpy as np

from msjax.checkpoint.files import CheckpointError, FilePath, raw_bytes, replace_atomically, warn_unchecked

SLICE_BYTES = 512 << 20  # MindSpore parses records with protobuf, so a larger tensor spans several
_CRC_MARK, _CRC_BYTES = b"crc_num", 10
_LONGEST_TEXT, _MOST_DIMS = 1 << 16, 64
_VARINT, _SIZED = 0, 2

_DTYPES = {
    name: np.dtype(name.lower())
    for name in ("Bool", "Int8", "Int16", "Int32", "Int64", "UInt8", "UInt16", "UInt32", "UInt64", "Float16",
                 "Float32", "Float64", "Complex64", "Complex128")
} | {"BFloat16": np.dtype(ml_dtypes.bfloat16)}  # fmt: skip
_TYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}


def write_ckpt(path: FilePath, entries: Mapping[str, Any] | Iterable[tuple[str, Any]], *, crc: bool = False) -> None:
    """Write named arrays and strings atomically. `entries` may be a generator: one is held at a time."""
    checksum = 0
    with replace_atomically(path) as file:
        for name, value in entries.items() if isinstance(entries, Mapping) else entries:
            for piece in _encode(name, value):
                file.write(piece)
                checksum = zlib.crc32(piece, checksum) if crc else 0
        if crc:
            file.write(_CRC_MARK + checksum.to_bytes(_CRC_BYTES))


def read_ckpt(
    path: FilePath, *, select: Callable[[str], bool] | None = None, crc: bool = False
) -> Iterator[tuple[str, np.ndarray | str]]:
    """Yield the entries that `select` accepts, in file order. With `crc`, check the file's checksum if it has one.

    The whole file's structure is checked first, so a `CheckpointError` comes before any entry or large allocation.
    """
    with open(path, "rb") as file:
        try:
            entries = _index(file, end := _content_end(file, crc))
            for entry in entries:
                _check(entry)
        except ValueError as error:
            raise CheckpointError(path, f"{error}; it is damaged or not a .ckpt file") from None
        if crc and end == os.fstat(file.fileno()).st_size:
            warn_unchecked(path)
        for entry in entries:
            if select is None or select(entry.name):
                yield entry.name, _load(file, entry, path)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def _header(field: int, size: int) -> bytes:
    return _varint(field << 3 | _SIZED) + _varint(size)


def _encode(name: str, value: Any) -> Iterator[bytes | memoryview]:
    if isinstance(value, str):
        dims, kind, content = (0,), "str", memoryview(value.encode("utf-32-le") or bytes(4))
    else:
        array = np.asarray(value)
        if array.dtype not in _TYPE_NAMES:
            raise TypeError(f"A .ckpt file cannot hold '{name}', whose dtype is {array.dtype}.")
        dims, kind, content = array.shape, _TYPE_NAMES[array.dtype], raw_bytes(array)
    tag = _header(1, len(name.encode())) + name.encode()
    layout = b"".join(_varint(1 << 3) + _varint(dim) for dim in dims) + _header(2, len(kind)) + kind.encode()
    for start in range(0, len(content) or 1, SLICE_BYTES):
        piece = content[start : start + SLICE_BYTES]
        tensor = layout + _header(3, len(piece))
        record = tag + _header(2, len(tensor) + len(piece)) + tensor
        yield _header(1, len(record) + len(piece)) + record
        yield piece


class _Entry(NamedTuple):
    name: str
    kind: str
    dims: tuple[int, ...]
    spans: list[tuple[int, int]]  # offset and length of each piece of content

    @property
    def size(self) -> int:
        return sum(length for _, length in self.spans)

    @property
    def shape(self) -> tuple[int, ...]:
        # Older versions wrote a scalar with the dims [0].
        return () if self.dims == (0,) and self.size else self.dims


def _content_end(file: BinaryIO, verify: bool) -> int:
    """Where the records stop: the file's end, or the start of its checksum."""
    size = os.fstat(file.fileno()).st_size
    end = size - len(_CRC_MARK) - _CRC_BYTES
    file.seek(max(end, 0))
    if end < 0 or file.read(len(_CRC_MARK)) != _CRC_MARK:
        return size
    if verify:
        expected, checksum = int.from_bytes(file.read()), 0
        file.seek(0)
        for start in range(0, end, 1 << 24):
            checksum = zlib.crc32(file.read(min(1 << 24, end - start)), checksum)
        if checksum != expected:
            raise ValueError("its CRC does not match its content")
    return end


def _read_varint(file: BinaryIO) -> int:
    number = 0
    for shift in range(0, 64, 7):
        if not (byte := file.read(1)):
            raise ValueError("it ends in the middle of a record")
        number |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            return number
    raise ValueError("a number is too long")


def _fields(file: BinaryIO, end: int) -> Iterator[tuple[tuple[int, int], int]]:
    """Yield `((field, wire type), value or length)` up to `end`, with the file at the start of the field's bytes."""
    while file.tell() < end:
        field, wire = divmod(_read_varint(file), 8)
        value = _read_varint(file)
        after = file.tell() + (value if wire == _SIZED else 0)
        if after > end:
            raise ValueError("a record claims more bytes than are there")
        yield (field, wire), value
        file.seek(after)


def _read_text(file: BinaryIO, length: int) -> str:
    if length > _LONGEST_TEXT:
        raise ValueError(f"a name is {length} bytes long")
    return file.read(length).decode()


def _read_record(file: BinaryIO, end: int) -> _Entry:
    name, kind, spans = None, "", []
    dims: list[int] = []
    for key, length in _fields(file, end):
        if key == (1, _SIZED):
            name = _read_text(file, length)
        elif key == (2, _SIZED):
            for part, value in _fields(file, file.tell() + length):
                if part == (1, _VARINT) and len(dims) < _MOST_DIMS:
                    dims.append(value)
                elif part == (2, _SIZED):
                    kind = _read_text(file, value)
                elif part == (3, _SIZED):
                    spans = [(file.tell(), value)]
                else:
                    raise ValueError("a tensor has an unexpected field")
        else:
            raise ValueError("a record holds something other than a tensor")
    if name is None:
        raise ValueError("a record has no name")
    return _Entry(name, kind, tuple(dims), spans)


def _index(file: BinaryIO, end: int) -> list[_Entry]:
    if not end:
        raise ValueError("it is empty")
    file.seek(0)
    records = []
    for key, length in _fields(file, end):
        if key != (1, _SIZED):
            raise ValueError("it has something other than a record")
        records.append(_read_record(file, file.tell() + length))
    runs = itertools.groupby(records, lambda record: (record.name, record.kind, record.dims))
    return [_Entry(*key, [span for record in run for span in record.spans]) for key, run in runs]


def _check(entry: _Entry) -> None:
    if entry.kind == "str":
        whole = entry.size % 4 == 0
    elif entry.kind in _DTYPES:
        itemsize = _DTYPES[entry.kind].itemsize
        addressable = math.prod(dim or 1 for dim in entry.shape) * itemsize < 1 << 63
        whole = addressable and math.prod(entry.shape) * itemsize == entry.size
    else:
        raise ValueError(f"'{entry.name}' has the unknown type {entry.kind!r}")
    if not whole:
        raise ValueError(f"'{entry.name}' has {entry.size} bytes for {entry.kind} of shape {entry.shape}")


def _load(file: BinaryIO, entry: _Entry, path: FilePath) -> np.ndarray | str:
    content, filled = np.empty(entry.size, np.uint8), 0
    for offset, length in entry.spans:
        file.seek(offset)
        filled += file.readinto(content[filled : filled + length])  # type: ignore[attr-defined]
    if filled != entry.size:
        raise CheckpointError(path, "it shrank while it was being read")
    if entry.kind == "str":
        return content.tobytes().decode("utf-32-le", "replace").rstrip("\0")
    return content.view(_DTYPES[entry.kind]).reshape(entry.shape)
