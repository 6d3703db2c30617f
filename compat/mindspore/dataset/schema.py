"""Declared names, types and shapes of columns."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mindspore._checks import check_choice, check_type

_TYPES = (
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16", "float32", "float64",
    "string", "bytes",
)  # fmt: skip


class Schema:
    """Columns added one by one, or read from a JSON file with "columns" and perhaps "numRows"."""

    def __init__(self, schema_file: str | None = None) -> None:
        self.schema_file = schema_file
        self.columns: list[dict[str, Any]] = []
        self.num_rows: int | None = None
        if schema_file is not None:
            try:
                content = json.loads(Path(schema_file).read_bytes())
            except (OSError, ValueError) as error:
                raise ValueError(f"Cannot read the schema {schema_file}: {error}") from error
            self.from_json(content)

    def add_column(self, name: str, de_type: Any, shape: Sequence[int] | None = None) -> None:
        """Declare a column; -1 in `shape` stands for any size."""
        type_name = check_choice("Schema", "de_type", str(de_type).lower(), _TYPES)
        column: dict[str, Any] = {"name": check_type("Schema", "name", name, (str,)), "type": type_name}
        self.columns.append(column if shape is None else column | {"shape": list(shape)})

    def parse_columns(self, columns: dict | list) -> None:
        """Replace the columns with a list of `{"name", "type", "shape"}`, or a dict of the last two by name."""
        self.columns = []
        for column in [{"name": k, **v} for k, v in columns.items()] if isinstance(columns, dict) else columns:
            if "name" not in column or "type" not in column:
                raise RuntimeError(f"A schema's column needs a 'name' and a 'type', but got {column}.")
            self.add_column(
                column["name"], column["type"], column.get("shape", [] if column.get("rank") == 0 else None)
            )

    def from_json(self, json_obj: dict) -> None:
        if "columns" not in json_obj:
            raise RuntimeError(f"The schema {self.schema_file or json_obj} has no 'columns'.")
        self.parse_columns(json_obj["columns"])
        self.num_rows = json_obj.get("numRows") or None

    def to_json(self) -> str:
        return json.dumps({"columns": self.columns} | ({"numRows": self.num_rows} if self.num_rows else {}), indent=2)

    __str__ = to_json
