"""Runs a script in PyNative mode and dumps its cells.

The reference run also keeps its initial weights, batches and random draws, and the target run takes them over.
"""

from __future__ import annotations

import multiprocessing
import os
import random
import runpy
import sys
from pathlib import Path
from typing import Any

import numpy as np

import mindspore as ms

from .cells import CellWatcher
from .dropout import remove_dropout
from .dumping import Dump
from .sharing import Shared, separate_numpy_streams, share_batches, share_random_draws

_SEED = 1234


def force_pynative() -> None:
    """Hooks see nothing of a compiled graph. A device that is not there is replaced by the CPU."""
    set_context = ms.context.set_context

    def on_available_device(function: Any) -> Any:
        def call(*args: Any, **settings: Any) -> None:
            settings.pop("mode", None)
            try:
                function(*args, **settings)
            except (RuntimeError, ValueError):
                if not args and "device_target" not in settings:
                    raise
                print("msjax parity: the script's device is not available, so the CPU is used.", file=sys.stderr)
                function(**{**settings, "device_target": "CPU"})

        return call

    def uncompiled(function: Any = None, *args: Any, fn: Any = None, **options: Any) -> Any:
        return function or fn or uncompiled

    set_context(mode=ms.context.PYNATIVE_MODE)
    ms.set_context = ms.context.set_context = on_available_device(set_context)
    if hasattr(ms, "set_device"):
        set_device = on_available_device(ms.set_device)
        ms.set_device = lambda device_target, device_id=None: set_device(
            device_target=device_target, device_id=device_id
        )
    for module in (ms, ms.common):
        vars(module).update(jit=uncompiled, ms_function=uncompiled)


def seed_host() -> None:
    random.seed(_SEED)
    np.random.seed(_SEED)
    ms.set_seed(_SEED)
    default_rng = np.random.default_rng
    np.random.default_rng = lambda seed=None: default_rng(_SEED if seed is None else seed)  # type: ignore[assignment]


def main(folder: str, side: str, steps: str, script: str, *arguments: str) -> None:
    is_reference = side == "reference"
    dump = Dump(Path(folder, side), read_at_once=is_reference)
    shared = Shared(Path(folder, "shared"), is_reference)

    def finish() -> None:
        """End the process at once: an exception could be caught by the script, or wait for its workers."""
        dump.write()
        sys.stdout.flush()
        sys.stderr.flush()
        for worker in multiprocessing.active_children():
            worker.terminate()
        os._exit(0)

    force_pynative()
    remove_dropout()
    seed_host()
    separate_numpy_streams()
    share_batches(shared)
    share_random_draws(shared)
    CellWatcher(dump, shared, int(steps), finish).install()
    sys.argv[:] = [script, *arguments]
    sys.path[0] = str(Path(script).resolve().parent)
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            raise
    dump.write()
