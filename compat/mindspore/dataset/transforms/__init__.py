"""Transforms for columns of any kind."""

from mindspore.dataset.transforms._base import Compose, PyTensorOperation, TensorOperation
from mindspore.dataset.transforms._general import (
    Concatenate,
    Duplicate,
    Fill,
    Mask,
    OneHot,
    PadEnd,
    RandomApply,
    RandomChoice,
    RandomOrder,
    Relational,
    Slice,
    TypeCast,
    Unique,
)  # fmt: skip
