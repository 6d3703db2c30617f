"""MindSpore's kernels, layers and optimizers as pure JAX functions."""

import importlib
from types import ModuleType

__version__ = "0.1.0"

_SUBMODULES = ("amp", "checkpoint", "export", "nn", "ops", "optim", "probe", "train")


def __getattr__(name: str) -> ModuleType:
    # Loaded on first use: Flax and optax take longer to import than most scripts take to start.
    if name in _SUBMODULES:
        return importlib.import_module(f"msjax.{name}")
    raise AttributeError(f"module 'msjax' has no attribute {name!r}")
