"""Transforms for columns of any kind."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_int, check_number, check_type
from mindspore.dataset._random import stream
from mindspore.dataset.transforms._base import Container, TensorOperation, as_array
from msjax.data import arrays


def numpy_dtype(data_type: Any) -> np.dtype:
    if isinstance(data_type, (type, np.dtype)):
        return np.dtype(data_type)
    return np.dtype(str) if str(data_type).lower() == "string" else mstype.as_dtype(data_type).numpy


class RandomApply(Container):
    """Apply all the transforms with probability `prob`, else none."""

    def __init__(self, transforms: Sequence[Callable], prob: float = 0.5) -> None:
        super().__init__(transforms)
        self.prob = check_number("RandomApply", "prob", prob, 0, 1)

    def _choose(self) -> Sequence[Callable]:
        return self.transforms if stream().random() < self.prob else ()


class RandomChoice(Container):
    """Apply one of the transforms."""

    def _choose(self) -> Sequence[Callable]:
        return [stream().choice(self.transforms)]


class RandomOrder(Container):
    """Apply all the transforms in a random order."""

    def _choose(self) -> Sequence[Callable]:
        return stream().sample(self.transforms, len(self.transforms))


class TypeCast(TensorOperation):
    """Convert to a MindSpore or NumPy type."""

    _takes_stacks = True

    def __init__(self, data_type: Any) -> None:
        self.data_type = numpy_dtype(data_type)
        self._takes_stacks = self.data_type.kind not in "SU"

    def _apply(self, value: np.ndarray) -> np.ndarray:
        return value.astype(self.data_type)


class OneHot(TensorOperation):
    """Turn a label, or a vector of them, into one-hot vectors; `smoothing_rate` is spread over all classes."""

    _takes_stacks = True

    def __init__(self, num_classes: int, smoothing_rate: float = 0.0) -> None:
        self.num_classes = check_int("OneHot", "num_classes", num_classes, 1)
        self.smoothing_rate = check_number("OneHot", "smoothing_rate", smoothing_rate, 0, 1)

    def _apply(self, labels: np.ndarray) -> np.ndarray:
        return self._apply_stack(labels[np.newaxis])[0]

    def _apply_stack(self, stack: np.ndarray) -> np.ndarray:
        sizes = [size for size in stack.shape[1:] if size != 1]
        if len(sizes) > 1:
            raise ValueError(f"labels must be a scalar or a vector, but have shape {stack.shape[1:]}")
        return arrays.one_hot(stack.reshape(len(stack), *sizes), self.num_classes, self.smoothing_rate)


class Fill(TensorOperation):
    """Replace every element with `fill_value`."""

    def __init__(self, fill_value: Any) -> None:
        self.fill_value = check_type("Fill", "fill_value", fill_value, (str, bytes, int, float, bool))

    def _apply(self, value: np.ndarray) -> np.ndarray:
        return arrays.filled(value, value.shape, self.fill_value)


class PadEnd(TensorOperation):
    """Pad or cut each axis at its end; None in `pad_shape` keeps that axis."""

    def __init__(self, pad_shape: Sequence[int | None], pad_value: Any = None) -> None:
        self.pad_shape = check_type("PadEnd", "pad_shape", pad_shape, (list, tuple))
        self.pad_value = pad_value

    def _apply(self, value: np.ndarray) -> np.ndarray:
        if len(self.pad_shape) != value.ndim:
            raise ValueError(f"'pad_shape' is {self.pad_shape}, but the input has shape {value.shape}")
        shape = [have if want in (None, -1) else want for have, want in zip(value.shape, self.pad_shape)]
        return arrays.pad_end(value, shape, self.pad_value)


class Slice(TensorOperation):
    """Index each axis in turn with an int, a list, a slice, None or `...`. No axis is dropped."""

    def __init__(self, *slices: Any) -> None:
        self.slices = [check_type("Slice", "slices", s, (int, list, slice, type(None), type(...))) for s in slices]

    def _apply(self, value: np.ndarray) -> np.ndarray:
        for axis, index in enumerate(self.slices):
            if index is not None and index is not ...:
                try:
                    value = value[(slice(None),) * axis + ([index] if isinstance(index, int) else index,)]
                except IndexError as error:
                    raise ValueError(str(error)) from None
        return value


class Relational(IntEnum):
    """The comparisons of `Mask`."""

    EQ = 0
    NE = 1
    GT = 2
    GE = 3
    LT = 4
    LE = 5


_COMPARISONS = (np.equal, np.not_equal, np.greater, np.greater_equal, np.less, np.less_equal)


class Mask(TensorOperation):
    """Compare each element with `constant`."""

    def __init__(self, operator: Relational, constant: Any, dtype: Any = mstype.bool_) -> None:
        self.operator = check_type("Mask", "operator", operator, (Relational,))
        self.constant, self.dtype = constant, numpy_dtype(dtype)

    def _apply(self, value: np.ndarray) -> np.ndarray:
        constant = arrays.filled(value, (), self.constant)
        return np.asarray(_COMPARISONS[self.operator](value, constant), self.dtype)


class Concatenate(TensorOperation):
    """Join 1-D columns into one, between `prepend` and `append`."""

    def __init__(self, axis: int = 0, prepend: np.ndarray | None = None, append: np.ndarray | None = None) -> None:
        self.axis = check_int("Concatenate", "axis", axis, -1, 0)
        self.prepend, self.append = prepend, append

    def _run(self, inputs: Sequence) -> Sequence:
        parts = [as_array(part) for part in (self.prepend, *inputs, self.append) if part is not None]
        if any(part.ndim != 1 for part in parts):
            raise ValueError(f"the inputs must be 1-D, but have shapes {[part.shape for part in parts]}")
        return (np.concatenate(parts),)


class Duplicate(TensorOperation):
    """Give the column twice."""

    def _run(self, inputs: Sequence) -> Sequence:
        (value,) = map(as_array, inputs)
        return value, value.copy()


class Unique(TensorOperation):
    """Give the distinct values by first appearance, each element's index among them, and their counts."""

    def _run(self, inputs: Sequence) -> Sequence:
        (value,) = map(as_array, inputs)
        return arrays.unique_in_order(value.reshape(-1))
