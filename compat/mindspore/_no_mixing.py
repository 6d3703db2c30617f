"""Real msprobe cannot work on this `mindspore`; say so before it fails somewhere obscure."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

_FACADES = Path(__file__).resolve().parents[1]


def _refuse_real_msprobe() -> None:
    location = getattr(sys.modules.get("msprobe"), "__file__", None)
    if location and _FACADES not in Path(location).resolve().parents:
        raise ImportError(
            f"Real msprobe ({location}) cannot be used with msjax's mindspore. "
            "Start the script with `msjax run script.py`, which puts both of msjax's packages first."
        )


class _Guard:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if name == "msprobe.mindspore":
            _refuse_real_msprobe()


_refuse_real_msprobe()
sys.meta_path.insert(0, _Guard())  # type: ignore[arg-type]
