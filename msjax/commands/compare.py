"""`msjax compare`: find the first difference between two dumps."""

from __future__ import annotations

import argparse
import math
from collections.abc import Sequence
from pathlib import Path

from msjax.probe.comparison import Comparison, Tolerances, compare
from msjax.probe.csv_report import write_csv
from msjax.probe.html_report import write_html
from msjax.probe.loading import DumpError

EXIT_STATUS = "The exit status is 0 if all is within tolerance, 1 if something differs, and 2 if nothing was compared."


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="msjax compare", description="Find the first difference between two msprobe dumps.", epilog=EXIT_STATUS
    )
    parser.add_argument("target", help="the dump to check: a dump.json, or a folder above one or more")
    parser.add_argument("golden", help="the dump that is taken to be right")
    parser.add_argument("--strict", action="store_true", help="a step or forward entry that one dump lacks differs")
    add_report_options(parser, "compare_result")
    options = parser.parse_args(arguments)
    try:
        return report(
            compare(options.target, options.golden, tolerances(options), strict=options.strict), options.output
        )
    except (DumpError, OSError) as error:
        parser.exit(2, f"msjax compare: {error}\n")


def add_report_options(parser: argparse.ArgumentParser, output: str) -> None:
    parser.add_argument("-o", "--output", type=Path, default=Path(output), help=f"the reports' folder ({output})")
    parser.add_argument("--tolerance", type=tolerance, help="the relative error of forward values (float32: 0.001)")
    parser.add_argument("--gradient-tolerance", type=tolerance, help="the same for gradients (float32: 0.05)")
    parser.add_argument("--atol", type=tolerance, default=0.0, help="a difference per element that is forgiven (0)")


def tolerance(text: str) -> float:
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def tolerances(options: argparse.Namespace) -> Tolerances:
    return Tolerances(options.tolerance, options.gradient_tolerance, options.atol)


def report(comparison: Comparison, folder: Path) -> int:
    """Write the reports, print the verdict, and give the exit status."""
    folder.mkdir(parents=True, exist_ok=True)
    write_csv(comparison, folder / "comparison.csv")
    write_html(comparison, folder / "report.html")
    rows, first = comparison.rows, comparison.first_difference
    lines = [f"Compared {len(rows)} values of {comparison.target} with {comparison.golden}."]
    for side, names in (("target", comparison.only_in_target), ("golden", comparison.only_in_golden)):
        if names:
            lines.append(f"Only in the {side} dump: {names[0]}" + f" and {len(names) - 1} more" * (len(names) > 1))
    if first is None:
        worst = max(rows, key=lambda row: row.error)
        lines.append(f"All are within tolerance. The largest relative error is {worst.error:.3g}, at {worst.name}.")
    else:
        lines += [f"First difference: {first.name}" + (first.step and f" ({first.step})"), f"  {first.finding}"]
        lines += [f"  {first.line}"] if first.line else []
        lines += [f"  {comparison.diagnosis(first)}", f"Values out of tolerance: {sum(not r.passes for r in rows)}."]
    lines.append(f"Reports: {folder / 'report.html'} and {folder / 'comparison.csv'}")
    for line in lines:  # names come from the dumps, and must not steer the terminal
        print("".join(character if character.isprintable() else "?" for character in line))
    return int(first is not None)
