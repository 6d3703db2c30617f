"""`msjax run`: run a MindSpore script on msjax."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from msjax.commands.environment import replace_process
from msjax.commands.launch import launch


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="msjax run", description="Run a MindSpore script, unchanged, on msjax.")
    parser.add_argument("--api", choices=("1.x", "2.x"), help="whose defaults to use where they differ (MSJAX_API)")
    parser.add_argument("--eager", action="store_true", help="run each operator at once, for debugging (MSJAX_EAGER)")
    parser.add_argument("-n", "--ranks", type=int, metavar="N", help="start N ranks on this machine")
    parser.add_argument("--coordinator", metavar="HOST:PORT", help="for several machines: where machine 0 listens")
    parser.add_argument("--nodes", type=int, default=1, help="the number of machines")
    parser.add_argument("--node-rank", type=int, default=0, help="this machine's number, from 0")
    parser.add_argument("-m", dest="module", action="store_true", help="the script is a module name, as in python -m")
    parser.add_argument("script", nargs=argparse.PARSER, help="the script, then its own arguments")
    options = parser.parse_args(arguments)
    if not options.module and not Path(options.script[0]).exists():
        parser.error(f"{options.script[0]} does not exist")
    variables = {"MSJAX_API": options.api} if options.api else {}
    if options.eager:
        variables["MSJAX_EAGER"] = "1"
    command = ["-m"] * options.module + options.script
    if options.ranks is None and (options.nodes, options.node_rank, options.coordinator) == (1, 0, None):
        return replace_process(command, variables)
    if (options.ranks or 0) < 1 or not 0 <= options.node_rank < options.nodes:
        parser.error("-n must be at least 1, and --node-rank less than --nodes")
    if options.nodes > 1 and not options.coordinator:
        parser.error("--nodes needs --coordinator")
    if options.coordinator and not re.fullmatch(r".+:\d+", options.coordinator):
        parser.error(f"--coordinator must be HOST:PORT, but is {options.coordinator}")
    return launch(command, variables, options.ranks, options.coordinator, options.nodes, options.node_rank)
