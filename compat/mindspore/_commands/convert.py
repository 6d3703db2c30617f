"""`msjax convert`: PyTorch weights to a MindSpore checkpoint for a given network."""

import argparse
import functools
import json
import pkgutil
import re
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mindspore.train.pytorch_weights import load_pytorch_weights
from mindspore.train.serialization import save_checkpoint


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="msjax convert", description="Map PyTorch weights onto a network, and save them."
    )
    parser.add_argument("source", help="a state dict: safetensors, or a file of torch.save (its code never runs)")
    parser.add_argument("target", help="the .ckpt or .safetensors file to write")
    parser.add_argument("--net", required=True, help="what builds the Cell: FILE.py:NAME or MODULE:NAME")
    parser.add_argument("--args", type=json.loads, default={}, metavar="JSON", help="its keyword arguments")
    parser.add_argument("--key", help="the entry of a training checkpoint that holds the state dict")
    parser.add_argument(
        "--rename", nargs=2, action="append", default=[], metavar=("REGEX", "NEW"), help="change the entries' names"
    )
    parser.add_argument("--partial", action="store_true", help="write what matched, even if parameters are left over")
    return parser


def _builder(reference: str) -> Any:
    place, _, name = reference.rpartition(":")
    if not place.endswith(".py"):
        return pkgutil.resolve_name(reference)
    sys.path.insert(0, str(Path(place).resolve().parent))
    defined = runpy.run_path(place)
    if name not in defined:
        raise ValueError(f"{place} does not define {name!r}.")
    return defined[name]


def main(arguments: Sequence[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)

    def rename(name: str) -> str:
        return functools.reduce(lambda text, rule: re.sub(rule[0], rule[1], text), options.rename, name)

    try:
        net = _builder(options.net)(**options.args)
        report = load_pytorch_weights(net, options.source, key=options.key, rename=rename)
        if report.complete:  # otherwise it has been logged
            print(report)
        if not report.loaded or ((report.missing or report.mismatched) and not options.partial):
            raise ValueError("Nothing was written. Match the names with --rename, or accept a part with --partial.")
        format = "safetensors" if options.target.endswith(".safetensors") else "ckpt"
        save_checkpoint(net, options.target, choice_func=report.loaded.__contains__, format=format)
    except (ValueError, TypeError, AttributeError, OSError, ImportError, re.error) as error:
        print(f"{parser.prog}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
