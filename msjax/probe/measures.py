"""How far one tensor is from another, as a share of the golden one's size."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

STATISTICS = ("Max", "Min", "Mean", "Norm")


class Measure(NamedTuple):
    """`error` decides; `metrics` are msprobe's columns."""

    error: float
    basis: str
    metrics: dict[str, Any]


def number(record: dict[str, Any], key: str) -> float | None:
    value = record.get(key)
    return float(value) if isinstance(value, (int, float)) else None


def same_numbers(a: float, b: float) -> bool:
    return a == b or (math.isnan(a) and math.isnan(b))


def _share(difference: float, scale: float) -> float:
    if difference <= 0:
        return 0.0
    return difference / scale if scale > 0 and math.isfinite(difference) else math.inf


def by_statistics(target: dict[str, Any], golden: dict[str, Any], atol: float) -> Measure:
    """The largest difference of a statistic. Each is set against the tensor's size, since a mean may well be zero."""
    found = {key: (number(target, key), number(golden, key)) for key in STATISTICS}
    pairs = {key: (a, b) for key, (a, b) in found.items() if a is not None and b is not None}
    finite = {key: abs(b) for key, (_, b) in pairs.items() if math.isfinite(b)}
    root = math.sqrt(math.prod(golden["shape"]))
    peak, norm = max(finite.get("Max", 0), finite.get("Min", 0)), finite.get("Norm", 0)
    scales = {"Max": peak, "Min": peak, "Mean": norm / root if norm else peak, "Norm": norm}
    errors = {"statistics": 0.0}
    metrics: dict[str, Any] = {}
    for key, (a, b) in pairs.items():
        difference = 0.0 if same_numbers(a, b) else a - b
        errors[key] = _share(abs(difference) - atol * (root if key == "Norm" else 1), scales[key])
        metrics["L2norm diff" if key == "Norm" else f"{key} diff"] = difference
        metrics[f"{key}RelativeErr"] = f"{100 * _share(abs(difference), abs(b))}%"
    worst = max(errors, key=errors.__getitem__)
    return Measure(errors[worst], worst, metrics)


def by_elements(target: np.ndarray, golden: np.ndarray, atol: float, rounding: float, *, norm_only: bool) -> Measure:
    """The distance over the golden norm and, unless `norm_only`, the largest difference over the largest element.

    `rounding` is a distance that the tensors' precision explains.
    """
    a, b = (x.ravel().astype(np.result_type(target, golden, np.float64)) for x in (target, golden))
    finite = np.isfinite(a) & np.isfinite(b)
    if not finite.all():
        if not np.array_equal(a[~finite], b[~finite], equal_nan=True):
            return Measure(math.inf, "NaN or infinity", {})
        a, b = a[finite], b[finite]
    if not a.size:
        return Measure(0.0, "elements", {})
    differences, sizes = np.abs(a - b), np.abs(b)
    distance, norm, own_norm = (float(np.linalg.norm(x)) for x in (differences, b, a))
    relative = differences / np.where(sizes == 0, np.finfo(np.float32).eps, sizes)
    metrics = {
        "Cosine": float(np.vdot(a, b).real) / norm / own_norm if norm and own_norm else float(norm == own_norm),
        "EucDist": distance,
        "MaxAbsErr": float(differences.max()),
        "MaxRelativeErr": float(relative.max()),
        "One Thousandth Err Ratio": float((relative < 0.001).mean()),
        "Five Thousandths Err Ratio": float((relative < 0.005).mean()),
    }
    errors = {"L2 distance": _share(distance - rounding - atol * math.sqrt(a.size), norm)}
    if not norm_only:
        errors["largest difference"] = _share(metrics["MaxAbsErr"] - rounding - atol, float(sizes.max()))
    worst = max(errors, key=errors.__getitem__)
    return Measure(errors[worst], worst, metrics)
