"""A comparison as one HTML file that needs no network."""

from __future__ import annotations

import itertools
import json
import math
from importlib import resources
from pathlib import Path
from typing import Any

from msjax.probe.comparison import Comparison, Row
from msjax.probe.measures import STATISTICS
from msjax.probe.names import is_gradient


def write_html(comparison: Comparison, path: Path) -> None:
    first = comparison.first_difference
    grouped = itertools.groupby(comparison.rows, lambda row: (row.step, row.entry))
    content = {
        "target": comparison.target,
        "golden": comparison.golden,
        "first": first and {"name": first.name, "finding": first.finding, "diagnosis": comparison.diagnosis(first)},
        "entries": [_entry(list(rows)) for _, rows in grouped],
        "onlyInTarget": comparison.only_in_target,
        "onlyInGolden": comparison.only_in_golden,
    }
    # With no "<" in it, the data cannot end its element; the page shows it only through textContent.
    data = json.dumps(content, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    page = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    path.write_text(page.replace("{{data}}", data), "utf-8")


def _entry(rows: list[Row]) -> dict[str, Any]:
    row = rows[0]
    line = row.line and {"place": f"{row.line.file}:{row.line.number}", "code": row.line.code}
    values = list(map(_value, rows))
    return {"step": row.step, "name": row.entry, "gradient": is_gradient(row.entry), "line": line, "values": values}


def _value(row: Row) -> dict[str, Any]:
    return {
        "name": row.value.removeprefix("."),
        "error": None if math.isinf(row.error) else row.error,
        "tolerance": row.tolerance,
        "passes": row.passes,
        "basis": row.basis,
        "sides": [_side(row.target), _side(row.golden)],
    }


def _side(record: dict[str, Any]) -> list[str]:
    kind = f"{record.get('dtype')} {record['shape']}" if "shape" in record else str(record.get("value", ""))
    numbers = (record.get(key) for key in STATISTICS)
    return [kind, *(f"{x:.6g}" if isinstance(x, float) else "" if x is None else str(x) for x in numbers)]
