"""`msjax run`: run a MindSpore script on msjax."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from msjax.commands.environment import replace_process


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="msjax run", description="Run a MindSpore script, unchanged, on msjax.")
    parser.add_argument("--api", choices=("1.x", "2.x"), help="whose defaults to use where they differ (MSJAX_API)")
    parser.add_argument("--eager", action="store_true", help="run each operator at once, for debugging (MSJAX_EAGER)")
    parser.add_argument("-m", dest="module", action="store_true", help="the script is a module name, as in python -m")
    parser.add_argument("script", nargs=argparse.PARSER, help="the script, then its own arguments")
    options = parser.parse_args(arguments)
    if not options.module and not Path(options.script[0]).exists():
        parser.error(f"{options.script[0]} does not exist")
    variables = {"MSJAX_API": options.api} if options.api else {}
    if options.eager:
        variables["MSJAX_EAGER"] = "1"
    return replace_process(["-m"] * options.module + options.script, variables)
