"""The Python version of CIFAR, whose pickles are read without running their code."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

_DAMAGE = (
    pickle.UnpicklingError, EOFError, AttributeError, LookupError, TypeError, ValueError, OverflowError, MemoryError,
)  # fmt: skip


class _Recorded:
    """Stands in for NumPy's array and dtype, keeping the state that the pickle gives it."""

    state: Any = None

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] == "numpy" and name in ("_reconstruct", "_frombuffer", "ndarray", "dtype"):
            return _Recorded
        if (module, name) == ("_codecs", "encode"):
            return lambda text, _: text.encode("latin-1")
        raise pickle.UnpicklingError(f"it refers to {module}.{name}")


def read(path: Path, label_keys: list[str]) -> tuple[np.ndarray, list[list[int]]]:
    """(N, 32, 32, 3) images, and the labels under each key."""
    try:
        with path.open("rb") as file:
            batch = _Unpickler(file, encoding="bytes").load()
        batch = {key.decode() if isinstance(key, bytes) else key: value for key, value in batch.items()}
        data = batch["data"]
        pixels = np.frombuffer(data.arguments[0] if data.state is None else data.state[-1], np.uint8)
        images, labels = pixels.reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1), [batch[key] for key in label_keys]
        if any(len(column) != len(images) for column in labels):
            raise ValueError(f"it has {len(images)} images, but not as many labels")
        return images, labels
    except _DAMAGE as error:
        raise ValueError(f"{path} is not a batch of CIFAR's Python version: {error}") from error
