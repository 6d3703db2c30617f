"""MindSpore 1.x's Python transforms."""

from typing import Any

import numpy as np

from mindspore.dataset.transforms import _base
from mindspore.dataset.transforms._base import PyTensorOperation
from mindspore.dataset.transforms._general import OneHot, RandomApply, RandomChoice, RandomOrder

__all__ = ["Compose", "ComposeOp", "OneHotOp", "PyTensorOperation", "RandomApply", "RandomChoice", "RandomOrder"]


class Compose(_base.Compose):
    """Apply transforms in turn. Called directly, it gives a tuple even of one result."""

    def __call__(self, *inputs: Any) -> tuple:
        return tuple(self._run(inputs))


class ComposeOp(_base.Compose):
    """The oldest spelling, which is called without arguments to get the transform for `map`."""

    def __call__(self, *inputs: Any) -> Any:
        return _base.Compose(self.transforms)(*inputs) if inputs else _base.Compose(self.transforms)


class OneHotOp(OneHot):
    """`OneHot` in float64."""

    def _apply_stack(self, stack: np.ndarray) -> np.ndarray:
        return super()._apply_stack(stack).astype(np.float64)
