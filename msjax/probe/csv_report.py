"""A comparison as a table, under the column names of msprobe's own."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import Any

from msjax.probe.comparison import Comparison, Row

_STATISTICS = {"max": "Max", "min": "Min", "mean": "Mean", "l2norm": "Norm"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def write_csv(comparison: Comparison, path: Path) -> None:
    metrics = list(dict.fromkeys(key for row in comparison.rows for key in row.metrics))
    table = [_columns(row, metrics) for row in comparison.rows]
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file)
        writer.writerow(table[0])
        writer.writerows(map(_inert, columns.values()) for columns in table)


def _columns(row: Row, metrics: list[str]) -> dict[str, Any]:
    sides = {"NPU": row.target, "Bench": row.golden}
    return {
        **{f"{side} Name": row.name for side in sides},
        **{f"{side} Dtype": record.get("dtype", record.get("type")) for side, record in sides.items()},
        **{f"{side} Tensor Shape": record.get("shape") for side, record in sides.items()},
        **{key: row.metrics.get(key) for key in metrics},
        **{
            f"{side} {label}": record.get(key, record.get("value"))
            for side, record in sides.items()
            for label, key in _STATISTICS.items()
        },
        "Step": row.step,
        "Error": row.error,
        "Tolerance": row.tolerance,
        "Result": "pass" if row.passes else "error",
        "Err_message": "" if row.passes else row.finding,
        "NPU_Stack_Info": row.line,
    }


def _inert(value: Any) -> Any:
    """`value`, marked as text if a spreadsheet would take it for a formula."""
    if value is None or isinstance(value, (int, float)):
        return value
    text = str(value)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) or text.lstrip().startswith(_FORMULA_STARTS) else text
