"""The `msjax` command."""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Sequence

import msjax
from msjax.commands.environment import replace_process

# Each module has `main(arguments)`. Those in the facade run in a process where it is sure to come first on the path.
_COMMANDS = {
    "run": ("msjax.commands.run", "run a MindSpore script on msjax"),
    "check": ("mindspore._commands.check", "list what a project uses that msjax lacks"),
    "convert": ("mindspore._commands.convert", "turn PyTorch weights into a checkpoint for a network"),
    "compare": ("msjax.commands.compare", "find the first difference between two msprobe dumps"),
    "parity": ("msjax.commands.parity", "run a script under real MindSpore and msjax, and compare every cell"),
}


def main(argv: Sequence[str] | None = None) -> int:
    listing = "\n".join(f"  {name:9}{summary}" for name, (_, summary) in _COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="msjax", epilog=f"commands:\n{listing}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--version", action="version", version=f"msjax {msjax.__version__}")
    parser.add_argument("command", choices=_COMMANDS, metavar="COMMAND")
    argv = sys.argv[1:] if argv is None else list(argv)
    module = _COMMANDS[parser.parse_args(argv[:1]).command][0]
    if module.startswith("msjax."):
        return importlib.import_module(module).main(argv[1:])
    return replace_process(["-m", module, *argv[1:]], {})
