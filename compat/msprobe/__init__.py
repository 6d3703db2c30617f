"""msprobe's interface, for msjax's `mindspore`."""

import importlib.util as _importlib_util
from pathlib import Path as _Path


def _refuse_real_mindspore() -> None:
    found = _importlib_util.find_spec("mindspore")
    if found and found.origin and _Path(found.origin).resolve().parents[1] != _Path(__file__).resolve().parents[1]:
        raise ImportError(
            f"msjax's msprobe cannot be used with real MindSpore ({found.origin}). Start the script with "
            "`msjax run script.py`, which puts both of msjax's packages first, or install mindstudio-probe."
        )


_refuse_real_mindspore()
