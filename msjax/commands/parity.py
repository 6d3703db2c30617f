"""`msjax parity`: run one script under real MindSpore and under msjax, and compare every cell."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msjax.commands.compare import EXIT_STATUS, add_report_options, report, tolerances
from msjax.commands.environment import facade_environment, facade_folder
from msjax.probe.comparison import compare
from msjax.probe.loading import Dump, DumpError


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="msjax parity",
        description="Run a script under real MindSpore and under msjax, from the same weights and inputs, and compare "
        "each cell's outputs and gradients.",
        epilog=EXIT_STATUS,
    )
    parser.add_argument("--against", required=True, metavar="PYTHON", help="an interpreter that has real MindSpore")
    parser.add_argument("--steps", type=int, default=2, help="end the script after this many optimizer steps (2)")
    parser.add_argument("--api", choices=("1.x", "2.x"), help="whose defaults msjax uses where they differ")
    parser.add_argument("--keep-dumps", action="store_true", help="keep both dumps, in a new folder beside the reports")
    add_report_options(parser, "parity_result")
    parser.add_argument("script", nargs=argparse.PARSER, help="the script, then its own arguments")
    options = parser.parse_args(arguments)
    if not Path(options.script[0]).is_file():
        parser.error(f"{options.script[0]} does not exist")
    if shutil.which(options.against) is None:
        parser.error(f"--against must name a Python interpreter, but {options.against} cannot be run")
    if options.steps < 1:
        parser.error(f"--steps must be at least 1, but is {options.steps}")
    try:
        options.output.mkdir(parents=True, exist_ok=True)
        if options.keep_dumps:
            return _run_both(options, Path(tempfile.mkdtemp(prefix="dumps_", dir=options.output)))
        with tempfile.TemporaryDirectory(prefix="dumps_", dir=options.output) as folder:
            return _run_both(options, Path(folder))
    except (DumpError, OSError) as error:
        parser.exit(2, f"msjax parity: {error}\n")


def _run_both(options: argparse.Namespace, folder: Path) -> int:
    same = {"PYTHONHASHSEED": os.environ.get("PYTHONHASHSEED", "0")}
    paths = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    without_facade = os.pathsep.join(path for path in paths if Path(path).resolve() != facade_folder())
    runs = {
        "reference": (options.against, {**os.environ, **same, "PYTHONPATH": without_facade}),
        "target": (sys.executable, facade_environment(same | ({"MSJAX_API": options.api} if options.api else {}))),
    }
    driver = facade_folder() / "msprobe" / "_parity" / "__main__.py"
    for side, (python, environment) in runs.items():
        print(f"Running the {side}: {python} {' '.join(options.script)}", flush=True)
        command = [python, driver, folder.resolve(), side, str(options.steps), *options.script]
        status = subprocess.call(command, env=environment)
        if status:
            raise DumpError(f"The {side} run, under {python}, ended with status {status}.")
        if not Dump(folder / side / "dump.json").entries:
            raise DumpError(f"The {side} run called no Cell, so there is nothing to compare.")
    comparison = compare(folder / "target", folder / "reference", tolerances(options), strict=True)
    if comparison.golden == comparison.target:
        print(f"Warning: {options.against} has no real MindSpore, so msjax is compared with itself.", file=sys.stderr)
    return report(comparison, options.output)
