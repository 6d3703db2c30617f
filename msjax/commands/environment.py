"""Starting Python so that `import mindspore` finds msjax's facade, even where real MindSpore is installed."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path


def facade_folder() -> Path:
    """The folder that holds the `mindspore` and `msprobe` packages: in a wheel, or in a checkout."""
    root = Path(__file__).resolve().parents[2]
    return root / "_msjax_compat" if (root / "_msjax_compat").is_dir() else root / "compat"


def facade_environment(variables: Mapping[str, str]) -> dict[str, str]:
    """This process's environment plus `variables`, with the facade first on the path of every descendant."""
    paths = [str(facade_folder()), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {**os.environ, **variables, "PYTHONPATH": os.pathsep.join(paths)}


def replace_process(arguments: Sequence[str], variables: Mapping[str, str]) -> int:
    """Become `python *arguments`, so that signals and the exit status are the script's own."""
    command, environment = [sys.executable, *arguments], facade_environment(variables)
    if os.name != "posix":  # where exec starts a new process and returns to the shell at once
        return subprocess.call(command, env=environment)
    os.execve(sys.executable, command, environment)
