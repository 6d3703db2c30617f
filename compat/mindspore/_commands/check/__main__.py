"""The command line and the report."""

from __future__ import annotations

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path

from mindspore._commands.check import versions
from mindspore._commands.check.sources import Place, project_files
from mindspore._commands.check.uses import Project


def main(arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="msjax check",
        description="List the MindSpore names and keywords that a project uses and msjax lacks, without running it.",
        epilog="Exits with 1 if something is missing.",
    )
    parser.add_argument("path", type=Path, help="a folder, a Python file or a notebook")
    root = parser.parse_args(arguments).path
    if not root.exists():
        parser.error(f"{root} does not exist")
    project = Project(root)
    for path in project_files(root):
        project.read(path)
    readers = list(project.readers.values())
    if not readers:
        parser.error(f"{root} holds no .py or .ipynb file")

    faults = sorted({fault for reader in readers for fault in reader.source.faults})
    gaps = sorted({gap for reader in readers for gap in reader.gaps})
    for place, reason in faults:
        print(f"{place}: passed over, {reason}")
    for gap in gaps:
        print(f"{gap.place}: missing {gap.what}{' (the project has a fallback)' * gap.has_fallback}")
    missing = {gap.what for gap in gaps if not gap.has_fallback}
    print(f"Files: {len(readers)}. Passed over: {len(faults)}. Missing names and keywords: {len(missing)}.")
    _print_verdict([*versions.of_requirements(root), *(sign for reader in readers for sign in reader.signs)])
    return 1 if missing else 0


def _print_verdict(signs: list[tuple[Place, versions.Sign]]) -> None:
    places: dict[versions.Sign, set[Place]] = {}
    for place, sign in signs:
        places.setdefault(sign, set()).add(place)
    answer, kinds = versions.verdict({sign.kind for sign in places})
    print(answer)
    for kind in kinds:
        for sign, seen in places.items():
            if sign.kind is kind:
                print(f"  {min(seen)}: {sign.reason}{f' (and {len(seen) - 1} more)' * (len(seen) > 1)}")


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(main(sys.argv[1:]))
