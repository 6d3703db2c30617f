"""TFRecord: length-prefixed records, each a protobuf `Example` of named lists."""

import functools
import gzip
import io
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message, message_factory

_BLOCK = 1 << 20


def _crc_entry(byte: int) -> int:
    return functools.reduce(lambda crc, _: crc >> 1 ^ (0x82F63B78 if crc & 1 else 0), range(8), byte)


_CRC_TABLE = [_crc_entry(byte) for byte in range(256)]


def masked_crc(data: bytes) -> int:
    """CRC-32C, rotated and offset as the format stores it."""
    crc = 0xFFFFFFFF
    for byte in data:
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


def records(path: str, compression: str = "") -> Iterator[bytes]:
    """Each record's payload. The checksum of its length is verified; that of its payload is not."""
    try:
        with _open(path, compression) as file:
            while head := file.read(12):
                if len(head) < 12 or masked_crc(head[:8]) != int.from_bytes(head[8:], "little"):
                    raise ValueError("a record's length fails its checksum")
                # Block by block, so that a false length allocates no more than the file really holds.
                blocks, left = [], int.from_bytes(head[:8], "little")
                while left and (block := file.read(min(left, _BLOCK))):
                    blocks.append(block)
                    left -= len(block)
                if len(file.read(4)) < 4:
                    raise ValueError("its last record is cut short")
                yield b"".join(blocks)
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
