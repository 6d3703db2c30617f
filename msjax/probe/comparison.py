"""Lining up two dumps, and finding the first value that is out of tolerance."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from msjax.probe.loading import Dump, DumpError, Line, paired_dumps
from msjax.probe.measures import Measure, by_elements, by_statistics, number, same_numbers
from msjax.probe.names import is_gradient

# Forward and gradient tolerances. A ReLU or a maximum that tips the other way moves a gradient by a whole element.
_TOLERANCES = {"Float32": (1e-3, 5e-2), "Float16": (1e-2, 5e-2), "BFloat16": (4e-2, 8e-2)}
_NEGLIGIBLE = {"Float32": 1e-4, "Float16": 1e-2, "BFloat16": 4e-2}
_INTEGER_TOLERANCE = 1e-6  # their means and norms are floats


@dataclass(frozen=True)
class Tolerances:
    """Relative errors that pass; None chooses by the coarsest dtype met so far. `absolute` is forgiven per element."""

    forward: float | None = None
    gradient: float | None = None
    absolute: float = 0.0


@dataclass(frozen=True)
class Row:
    """One value of one entry. `error` is infinite where the two cannot be measured against each other."""

    step: str
    entry: str
    value: str
    target: dict[str, Any]
    golden: dict[str, Any]
    error: float
    tolerance: float
    basis: str
    line: Line | None
    metrics: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.entry + self.value

    @property
    def passes(self) -> bool:
        return self.error <= self.tolerance

    @property
    def finding(self) -> str:
        if math.isinf(self.error):
            return self.basis
        return f"relative error {self.error:.3g} ({self.basis}), tolerance {self.tolerance:.3g}"


@dataclass
class Comparison:
    """The rows are in the order in which the target computed them."""

    target: str
    golden: str
    rows: list[Row] = field(default_factory=list)
    only_in_target: list[str] = field(default_factory=list)
    only_in_golden: list[str] = field(default_factory=list)

    @property
    def first_difference(self) -> Row | None:
        return next((row for row in self.rows if not row.passes), None)

    def diagnosis(self, row: Row) -> str:
        """What the rest of its entry says about the first difference."""
        if not (row.target and row.golden):
            return f"The two runs {'gave different results' if row.value else 'made different calls'}."
        if row.value.startswith(".parameters."):
            return "The weights differ, before this entry computes anything."
        if row.value.startswith(".input."):
            return "This entry was given a different value, by code that ran before it and has no entry."
        return "Everything compared before it agrees, so the difference arises here."


def compare(
    target: str | os.PathLike[str],
    golden: str | os.PathLike[str],
    tolerances: Tolerances = Tolerances(),
    *,
    strict: bool = False,
) -> Comparison:
    """Compare two dump files or folders. Under `strict`, a forward entry or output on one side only differs."""
    result = Comparison(str(target), str(golden))
    for step, our_path, their_path in paired_dumps(Path(target), Path(golden)):
        if our_path is None or their_path is None:
            (result.only_in_target if our_path else result.only_in_golden).append(step)
            result.rows += [_unmatched(step, step, bool(our_path), None)] if strict else []
            continue
        ours, theirs = Dump(our_path), Dump(their_path)
        result.target, result.golden = ours.produced_by or result.target, theirs.produced_by or result.golden
        prefix = step and f"{step}/"
        result.only_in_target += [prefix + name for name in ours.entries if name not in theirs.entries]
        result.only_in_golden += [prefix + name for name in theirs.entries if name not in ours.entries]
        try:
            result.rows += _Aligner(step, ours, theirs, tolerances).rows(strict)
        except (KeyError, TypeError, AttributeError, ArithmeticError) as error:
            raise DumpError(f"{our_path} or {their_path} has a damaged entry ({error!r}).") from None
    if not result.rows:
        raise DumpError(f"{target} and {golden} have no value in common. Were they dumped at the same level and steps?")
    return result


def _unmatched(step: str, name: str, in_target: bool, line: Line | None, value: str = "") -> Row:
    basis = f"only the {'target' if in_target else 'golden'} dump has it"
    return Row(step, name, value, {}, {}, math.inf, 0, basis, line)


class _Aligner:
    def __init__(self, step: str, target: Dump, golden: Dump, tolerances: Tolerances) -> None:
        self.step, self.target, self.golden, self.tolerances = step, target, golden, tolerances
        self.coarsest = "Float32"

    def rows(self, strict: bool) -> Iterator[Row]:
        target, golden = self.target, self.golden
        # The golden run's own calls are placed before the next forward call that both made.
        missed: dict[str | None, list[str]] = {}
        following = None
        for name in reversed([name for name in golden.entries if strict and not is_gradient(name)]):
            if name in target.entries:
                following = name
            else:
                missed.setdefault(following, []).insert(0, name)
        for name in target.entries:
            yield from (_unmatched(self.step, other, False, golden.user_line(other)) for other in missed.get(name, ()))
            if name in golden.entries:
                yield from self._entry_rows(name, strict)
            elif strict and not is_gradient(name):
                yield _unmatched(self.step, name, True, target.user_line(name))
        yield from (_unmatched(self.step, other, False, golden.user_line(other)) for other in missed.get(None, ()))

    def _entry_rows(self, name: str, strict: bool) -> Iterator[Row]:
        ours, theirs = self.target.values(name), self.golden.values(name)
        line, gradient = self.target.user_line(name) or self.golden.user_line(name), is_gradient(name)
        dtypes = {self.coarsest, *(record.get("dtype") for record in theirs.values())}
        self.coarsest = next(dtype for dtype in reversed(_TOLERANCES) if dtype in dtypes)
        norms = [norm for record in theirs.values() if math.isfinite(norm := number(record, "Norm") or 0)]
        noise = _NEGLIGIBLE[self.coarsest] * max(norms, default=0) if gradient else 0
        for value, a in ours.items():
            if (b := theirs.get(value)) is not None:
                measure = self._measure(a, b, gradient)
                tolerance = self._tolerance(b, gradient)
                if measure.error > tolerance and not value.startswith(".input.") and _is_noise(a, b, noise):
                    measure = measure._replace(error=0.0, basis="zero but for rounding")
                yield Row(self.step, name, value, a, b, measure.error, tolerance, measure.basis, line, measure.metrics)
        for value in sorted(ours.keys() ^ theirs.keys()) if strict and not gradient else ():
            if value.startswith(".output."):
                yield _unmatched(self.step, name, value in ours, line, value)

    def _tolerance(self, record: dict[str, Any], gradient: bool) -> float:
        given = self.tolerances.gradient if gradient else self.tolerances.forward
        if given is not None:
            return given
        is_exact = "Int" in record.get("dtype", "Int") or record["dtype"] == "Bool"
        return _INTEGER_TOLERANCE if is_exact else _TOLERANCES[self.coarsest][gradient]

    def _measure(self, a: dict[str, Any], b: dict[str, Any], gradient: bool) -> Measure:
        if "shape" not in a or "shape" not in b:
            same = "shape" not in a and "shape" not in b and _same_constants(a, b)
            return (
                Measure(0.0, "value", {}) if same else _mismatch("value", *(r.get("value", r["type"]) for r in (a, b)))
            )
        for key in ("shape", "dtype"):
            if a[key] != b[key]:
                return _mismatch(key, a[key], b[key])
        atol = self.tolerances.absolute
        x, y = (self.target.tensor(a), self.golden.tensor(b)) if "data_name" in a and "data_name" in b else (None, None)
        if x is None or y is None:
            measure = by_statistics(a, b, atol)
        elif x.size != y.size:
            return _mismatch("saved size", x.size, y.size)
        else:
            measure = by_elements(x, y, atol, number(b, "rounding") or 0, norm_only=gradient)
        checksum = next((key for key in ("md5", "xor") if key in a and key in b), None)
        if checksum is not None:
            measure.metrics.update({"NPU MD5": a[checksum], "BENCH MD5": b[checksum]})
            if a[checksum] != b[checksum] and self.tolerances == Tolerances():
                return _mismatch("checksum", a[checksum], b[checksum])._replace(metrics=measure.metrics)
        if math.isinf(measure.error):
            return measure._replace(basis=f"{measure.basis}: one side is not finite, or only the golden one is zero")
        return measure


def _mismatch(what: str, ours: Any, theirs: Any) -> Measure:
    return Measure(math.inf, f"the {what} is {ours}, not {theirs}", {})


def _same_constants(a: dict[str, Any], b: dict[str, Any]) -> bool:
    x, y = number(a, "value"), number(b, "value")
    if x is None or y is None:
        return a.get("value") == b.get("value")
    return same_numbers(x, y) or math.isclose(x, y, rel_tol=_INTEGER_TOLERANCE)


def _is_noise(a: dict[str, Any], b: dict[str, Any], noise: float) -> bool:
    """Whether both are a vanishing gradient of a bias, such as that of one before a normalization."""
    alike = "shape" in a and all(a[key] == b.get(key) for key in ("shape", "dtype"))
    norms = [number(record, "Norm") for record in (a, b)]
    return alike and len(a["shape"]) == 1 and all(norm is not None and norm < noise for norm in norms)
