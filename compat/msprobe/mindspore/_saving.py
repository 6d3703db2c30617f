"""Saving single tensors as `{save_dir}/step{N}/rank{R}/{name}_{dtype}_{count}.npy`, with no debugger."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import Any

import numpy as np

from mindspore import Tensor, bfloat16, ops
from msjax.probe.dump import file_name
from msprobe.mindspore._ranks import current_rank

_step = 0
_count = itertools.count()


def save(save_dir: str, name: str, data: Any) -> None:
    """Save a tensor, or each tensor of a nest under `{name}.{key}`."""
    if isinstance(data, (dict, list, tuple)):
        for key, item in data.items() if isinstance(data, dict) else enumerate(data):
            save(save_dir, f"{name}.{key}", item)
    elif data is not None:
        array = _checked("save", data).asnumpy()
        array = array.astype(np.float32) if data.dtype is bfloat16 else array
        folder = Path(save_dir, f"step{_step}", f"rank{current_rank() or 0}")
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / f"{file_name(name)}_{array.dtype}_{next(_count)}.npy", array)


def save_grad(save_dir: str, name: str, data: Tensor) -> Tensor:
    """`data`; the gradient of this result is saved as `{name}_grad`."""
    return ops.InsertGradientOf(lambda gradient: save(save_dir, f"{name}_grad", gradient))(_checked("save_grad", data))


def step() -> None:
    """Go on to the next step's folder."""
    global _step
    _step += 1


def _checked(owner: str, data: Any) -> Tensor:
    if not isinstance(data, Tensor):
        raise TypeError(f"For '{owner}', 'data' must be a Tensor, but got {type(data).__name__}.")
    return data
