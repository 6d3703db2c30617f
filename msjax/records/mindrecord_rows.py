"""One MindRecord row: its scalars as a MessagePack map, and its arrays and bytes as a blob."""

import numbers
import re
from collections.abc import Collection
from typing import Any

import msgpack
import numpy as np

NUMBER_TYPES = ("int32", "int64", "float32", "float64")
_WIDTHS = np.array([1, 2, 4, 8])
_SHIFTS = np.array([6, 4, 2, 0], np.uint8)


def pack_integers(values: np.ndarray) -> bytes:
    """A count, two bits per item for its width, then each item in 1, 2, 4 or 8 bytes."""
    wide = np.ascontiguousarray(values, "<i8").reshape(-1)
    codes = np.searchsorted([2**7, 2**15, 2**31], wide ^ (wide >> 63), side="right")
    bitmap = (np.append(codes, [0] * (-len(codes) % 4)).astype(np.uint8).reshape(-1, 4) << _SHIFTS).sum(1, np.uint8)
    items = wide.view(np.uint8).reshape(-1, 8)[np.arange(8) < _WIDTHS[codes, np.newaxis]]
    return len(wide).to_bytes(4) + bitmap.tobytes() + items.tobytes()


def unpack_integers(data: memoryview) -> np.ndarray:
    count = int.from_bytes(data[:4])
    start = 4 + (count + 3) // 4
    if start + count > len(data):
        raise ValueError(f"{count} integers cannot fit in {len(data)} bytes")
    widths = _WIDTHS[(np.frombuffer(data[4:start], np.uint8)[:, np.newaxis] >> _SHIFTS & 3).reshape(-1)[:count]]
    ends = widths.cumsum()
    if count and ends[-1] != len(data) - start:
        raise ValueError("packed integers do not fill their field")
    # Read 8 bytes that end with each item; the shift drops those before it and extends the sign.
    padded = bytes(8) + data[start:]
    windows = np.ndarray(len(padded) - 7, "<i8", padded, strides=(1,))
    return windows[ends] >> (64 - 8 * widths)


def _check_field(name: str, field: Any) -> None:
    if not isinstance(name, str) or not re.fullmatch(r"\w+", name, re.ASCII):
        raise ValueError(f"the field name {name!r} may hold only letters, digits and underscores")
    if not isinstance(field, dict) or field.get("type") not in (*NUMBER_TYPES, "string", "bytes"):
        raise ValueError(f"field '{name}' needs a 'type' among {(*NUMBER_TYPES, 'string', 'bytes')}, but is {field}")
    if set(field) - {"type", "shape"}:
        raise ValueError(f"field '{name}' may have only a 'type' and a 'shape', but is {field}")
    if "shape" in field:
        sizes_fit = isinstance(field["shape"], list) and all(isinstance(size, int) for size in field["shape"])
        if field["type"] not in NUMBER_TYPES or not sizes_fit:
            raise ValueError(f"field '{name}' needs a number type and a list of sizes as its shape, but is {field}")


class RowCodec:
    """Encodes and decodes rows of one schema. Files before version 3.0 do not pack their integer arrays."""

    def __init__(self, schema: dict, blob_fields: list[str] | None = None, packed: bool = True) -> None:
        if not isinstance(schema, dict) or not schema:
            raise ValueError(f"a schema is a dict of fields, but got {schema!r:.80}")
        for name, field in schema.items():
            _check_field(name, field)
        self.schema = dict(sorted(schema.items()))
        blobs = [name for name, field in self.schema.items() if field["type"] == "bytes" or "shape" in field]
        if blob_fields is not None and sorted(blob_fields) != blobs:
            raise ValueError(f"the blob fields {blob_fields} do not match the schema")
        self.blob_fields = blob_fields or blobs
        self.scalar_fields = [name for name in self.schema if name not in blobs]
        self._packed = packed

    def _scalar(self, name: str, value: Any) -> Any:
        kind = self.schema[name]["type"]
        value = value.item() if isinstance(value, (np.ndarray, np.generic)) and value.size == 1 else value
        wanted: Any = str if kind == "string" else numbers.Integral if kind[0] == "i" else numbers.Real
        if not isinstance(value, wanted) or (kind[0] == "i" and not np.iinfo(kind).min <= value <= np.iinfo(kind).max):
            raise ValueError(f"field '{name}' is {kind}, but got {value!r:.80}")
        return value if kind == "string" else int(value) if kind[0] == "i" else float(value)

    def _blob(self, name: str, value: Any) -> bytes:
        field = self.schema[name]
        if field["type"] == "bytes":
            if not isinstance(value, (bytes, bytearray, memoryview)):
                raise ValueError(f"field '{name}' is bytes, but got {type(value).__name__}")
            return bytes(value)
        try:
            given = np.asarray(value).reshape(field["shape"])
            array = given.astype(field["type"])
        except (TypeError, ValueError) as error:
            raise ValueError(f"field '{name}' is {field}: {error}") from error
        if array.dtype.kind == "i" and not np.array_equal(array, given):
            raise ValueError(f"field '{name}' is {field['type']}, which cannot hold these {given.dtype} values")
        return pack_integers(array) if array.dtype.kind == "i" and self._packed else array.tobytes()

    def encode(self, row: dict) -> tuple[dict, bytes, bytes]:
        """The row's scalars, the same as MessagePack, and its blob."""
        if missing := [name for name in self.schema if name not in row]:
            raise ValueError(f"the fields {missing} are missing")
        scalars = {name: self._scalar(name, row[name]) for name in self.scalar_fields}
        parts = [self._blob(name, row[name]) for name in self.blob_fields]
        blob = parts[0] if len(parts) == 1 else b"".join(len(part).to_bytes(8) + part for part in parts)
        return scalars, msgpack.packb(scalars), blob

    def decode_scalars(self, raw: bytes) -> dict:
        scalars = msgpack.unpackb(raw)
        if not isinstance(scalars, dict) or any(name not in scalars for name in self.scalar_fields):
            raise ValueError("a row lacks fields of the schema")
        return {name: self._scalar(name, scalars[name]) for name in self.scalar_fields}

    def decode_blob(self, blob: memoryview, wanted: Collection[str]) -> dict:
        row: dict[str, Any] = {}
        for name in self.blob_fields:
            data = blob
            if len(self.blob_fields) > 1:
                end = 8 + int.from_bytes(blob[:8])
                if end > len(blob):
                    raise ValueError(f"field '{name}' runs past the end of its row")
                data, blob = blob[8:end], blob[end:]
            if name not in wanted:
                continue
            kind = self.schema[name]["type"]
            if kind == "bytes":
                row[name] = bytes(data)
            else:
                flat = unpack_integers(data) if kind[0] == "i" and self._packed else np.frombuffer(data, kind)
                row[name] = flat.astype(kind).reshape(self.schema[name]["shape"])
        return row
