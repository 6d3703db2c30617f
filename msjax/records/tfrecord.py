"""TFRecord: length-prefixed records, each a protobuf `Example` of named lists."""

import functools
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message, message_factory

_BLOCK = 1 << 20
_MAX_MESSAGE = 2**31 - 1  # protobuf's limit
_CRC_RUN = 2048
_CRC_PLACES = 256 * np.arange(_CRC_RUN)


def _crc_entry(byte: int) -> int:
    return functools.reduce(lambda crc, _: crc >> 1 ^ (0x82F63B78 if crc & 1 else 0), range(8), byte)


_CRC_TABLE = [_crc_entry(byte) for byte in range(256)]


@functools.cache
def _crc_shares() -> np.ndarray:
    """What each byte value adds to the CRC, by its place in a run of `_CRC_RUN` bytes."""
    rows = [np.array(_CRC_TABLE, np.uint32)]
    while len(rows) < _CRC_RUN:
        rows.append(rows[0][rows[-1] & 0xFF] ^ rows[-1] >> 8)
    return np.concatenate(rows[::-1])


def masked_crc(data: bytes) -> int:
    """CRC-32C, rotated and offset as the format stores it."""
    crc, done = 0xFFFFFFFF, 0
    while len(data) - done > 64:  # a CRC is linear, so NumPy can add up the shares of many bytes at once
        run = bytearray(data[done : done + _CRC_RUN])
        run[:4] = (int.from_bytes(run[:4], "little") ^ crc).to_bytes(4, "little")
        shares = _crc_shares().take(_CRC_PLACES[-len(run) :] + np.frombuffer(run, np.uint8))
        crc, done = int(np.bitwise_xor.reduce(shares)), done + len(run)
    for byte in data[done:]:
        crc = _CRC_TABLE[(crc ^ byte) & 0xFF] ^ crc >> 8
    crc ^= 0xFFFFFFFF
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


class _Inflater(io.RawIOBase):
    def __init__(self, path: str) -> None:
        self._file, self._zlib = io.FileIO(path), zlib.decompressobj()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._zlib.eof:
            compressed = self._zlib.unconsumed_tail or self._file.read(_BLOCK)
            if data := self._zlib.decompress(compressed, len(buffer)):
                buffer[: len(data)] = data
                return len(data)
            if not compressed:
                raise EOFError("the compressed stream is cut short")
        return 0

    def close(self) -> None:
        self._file.close()


def _open(path: str, compression: str) -> Any:
    if compression == "GZIP":
        return gzip.open(path)
    return io.BufferedReader(_Inflater(path) if compression == "ZLIB" else io.FileIO(path))


def _payload(file: Any, length: int) -> bytes:
    # Block by block, because the size of a compressed stream is known only once it is read.
    blocks = []
    while length and (block := file.read(min(length, _BLOCK))):
        blocks.append(block)
        length -= len(block)
    return b"".join(blocks)


def records(path: str, compression: str = "", *, verify: bool = True) -> Iterator[bytes]:
    """Each record's payload. With `verify` its checksum must be right, or zero, as from a writer that skips it."""
    try:
        with _open(path, compression) as file:
            size = os.path.getsize(path)
            while head := file.read(12):
                if len(head) < 12 or masked_crc(head[:8]) != int.from_bytes(head[8:], "little"):
                    raise ValueError("a record's length fails its checksum; is 'compression_type' right?")
                length = int.from_bytes(head[:8], "little")
                if length > (_MAX_MESSAGE if compression else size - file.tell()):
                    raise ValueError(f"a record claims {length} bytes, more than it can hold; was it cut short?")
                payload, stored = _payload(file, length), file.read(4)
                if len(stored) < 4:
                    raise ValueError("its last record is cut short")
                if verify and any(stored) and masked_crc(payload) != int.from_bytes(stored, "little"):
                    raise ValueError("a record fails its checksum")
                yield payload
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{path} is not a valid TFRecord file: {error}") from error


@functools.cache
def example_class() -> Any:
    field = descriptor_pb2.FieldDescriptorProto
    one, many = field.LABEL_OPTIONAL, field.LABEL_REPEATED
    messages: dict[str, list[tuple[str, Any, Any]]] = {
        "Bytes": [("value", many, field.TYPE_BYTES)],
        "Floats": [("value", many, field.TYPE_FLOAT)],
        "Integers": [("value", many, field.TYPE_INT64)],
        "Feature": [("bytes_list", one, "Bytes"), ("float_list", one, "Floats"), ("int64_list", one, "Integers")],
        "Entry": [("key", one, field.TYPE_STRING), ("value", one, "Feature")],
        "Features": [("feature", many, "Entry")],
        "Example": [("features", one, "Features")],
    }
    file = descriptor_pb2.FileDescriptorProto(name="example.proto", syntax="proto3")
    for name, fields in messages.items():
        described = file.message_type.add(name=name)
        for number, (field_name, label, kind) in enumerate(fields, 1):
            typed: dict[str, Any] = {"type_name": kind} if isinstance(kind, str) else {"type": kind}
            described.field.add(name=field_name, number=number, label=label, **typed)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Example"))


def _values(feature: Any) -> np.ndarray | list[bytes]:
    if feature.HasField("bytes_list"):
        return list(feature.bytes_list.value)
    if feature.HasField("float_list"):
        return np.array(feature.float_list.value, np.float32)
    return np.array(feature.int64_list.value, np.int64)


def examples(path: str, compression: str = "") -> Iterator[dict[str, np.ndarray | list[bytes]]]:
    """Each record's features: vectors of int64 or float32, or lists of bytes."""
    for number, payload in enumerate(records(path, compression)):
        try:
            example = example_class().FromString(payload)
        except message.DecodeError as error:
            raise ValueError(f"record {number} of {path} is not an Example") from error
        yield {entry.key: _values(entry.value) for entry in example.features.feature}
