"""Hooks that `config.set_debug_mode` calls before and after each operation of a `map`."""

from typing import Any

import numpy as np


class DebugHook:
    """Define `compute`, which is given the columns. `is_first_op` is true before an operation, false after it."""

    def __init__(self, prev_op_name: str | None = None) -> None:
        self.prev_op_name, self.is_first_op = prev_op_name, False

    def __call__(self, *args: Any) -> tuple:
        self.compute(*args)
        return args

    def compute(self, *args: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define compute.")

    def set_previous_op_name(self, prev_op_name: str) -> None:
        self.prev_op_name = prev_op_name

    def set_is_first(self, is_first_op: bool) -> None:
        self.is_first_op = is_first_op


class PrintMetaDataHook(DebugHook):
    """Print each column's shape and type."""

    def compute(self, *args: Any) -> None:
        described = ", ".join(f"{np.asarray(value).dtype}{list(np.shape(value))}" for value in args)
        print(f"[Dataset debugger] {'Input' if self.is_first_op else 'Output'} of {self.prev_op_name}: {described}")


class PrintDataHook(DebugHook):
    """Print each column's values."""

    def compute(self, *args: Any) -> None:
        print(f"[Dataset debugger] {'Input' if self.is_first_op else 'Output'} of {self.prev_op_name}:", *args)
