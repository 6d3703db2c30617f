"""What all transforms share, and how a pipeline calls them and users' functions alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


class TensorOperation:
    """A built-in transform, to call directly or to pass to `map`.

    Most define only `_apply`, for one value. Random ones also define `_draw`, whose result is passed on to `_apply`
    for every input column, so that an image and its mask get the same treatment.
    """

    _takes_stacks = False
    """Whether `_apply_stack` can do many rows at once."""

    def __call__(self, *inputs: Any) -> Any:
        try:
            outputs = self._run(inputs)
        except ValueError as error:
            raise RuntimeError(f"{type(self).__name__}: {error}") from error
        outputs = [np.asarray(value, order="C") if isinstance(value, np.ndarray) else value for value in outputs]
        return outputs[0] if len(outputs) == 1 else tuple(outputs)

    def _run(self, inputs: Sequence) -> Sequence:
        values = [self._accept(value) for value in inputs]
        drawn = self._draw(values[0])
        return [self._apply(value, *drawn) for value in values]

    def _accept(self, value: Any) -> Any:
        return as_array(value)

    def _draw(self, value: Any) -> tuple:
        return ()

    def _apply(self, value: Any, /, *drawn: Any, **_: Any) -> Any:
        raise NotImplementedError

    def _apply_stack(self, stack: np.ndarray) -> np.ndarray:
        return self._apply(stack)

    def _fuse(self, following: TensorOperation) -> TensorOperation | None:
        """One quicker transform with the effect of this one and the next."""
        return None

    def _is_random(self) -> bool:
        return type(self)._draw is not TensorOperation._draw

    def _is_pure(self) -> bool:
        """Whether it runs none of the user's code."""
        return is_builtin(self)

    def device(self, device_target: str = "CPU") -> TensorOperation:
        """Accepted for Ascend scripts; transforms always run on the host."""
        return self


class PyTensorOperation:
    """Base of users' transforms that define `_execute_py`."""

    def __call__(self, *inputs: Any) -> Any:
        return self._execute_py(*inputs)

    def _execute_py(self, *inputs: Any) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define __call__ or _execute_py.")


def as_array(value: Any) -> np.ndarray:
    if type(value) is np.ndarray:
        return value
    array = np.asarray(value.asnumpy() if hasattr(value, "asnumpy") else value)
    if array.dtype.kind == "O":
        raise TypeError(f"The input of a transform must be an array, but got {type(value).__name__}.")
    return array


def is_builtin(operation: Any) -> bool:
    return type(operation).__call__ is TensorOperation.__call__


def operation_name(operation: Any) -> str:
    return getattr(operation, "__name__", type(operation).__name__)


def apply(operation: Any, inputs: Sequence) -> Sequence:
    """The columns that a transform or function makes of these columns. Only a tuple counts as several."""
    if is_builtin(operation):
        return operation._run(inputs)
    result = operation(*inputs)
    return result if isinstance(result, tuple) else (result,)


def flatten(owner: str, operations: Sequence) -> list[Callable]:
    """The operations, checked, with each `Compose` replaced by its parts."""
    if not isinstance(operations, (list, tuple)):
        raise TypeError(f"For '{owner}', the transforms must be a list, but got {type(operations).__name__}.")
    if not operations:
        raise ValueError(f"For '{owner}', the list of transforms must not be empty.")
    flat: list[Callable] = []
    for operation in operations:
        if not callable(operation):
            raise TypeError(f"For '{owner}', each operation must be callable, but got {operation!r:.80}.")
        flat += operation.transforms if isinstance(operation, Compose) and is_builtin(operation) else [operation]
    return flat


class Container(TensorOperation):
    """A transform that runs some of a list of others, as `_choose` says."""

    def __init__(self, transforms: Sequence[Callable]) -> None:
        flatten(type(self).__name__, transforms)
        self.transforms = list(transforms)

    def _choose(self) -> Sequence[Callable]:
        raise NotImplementedError

    def _run(self, inputs: Sequence) -> Sequence:
        for operation in self._choose():
            inputs = apply(operation, inputs)
        return inputs

    def _is_random(self) -> bool:
        return True

    def _is_pure(self) -> bool:
        return all(isinstance(op, TensorOperation) and is_builtin(op) and op._is_pure() for op in self.transforms)


class Compose(Container):
    """Apply transforms and functions in turn."""

    def __init__(self, transforms: Sequence[Callable]) -> None:
        self.transforms = flatten("Compose", transforms)

    def _choose(self) -> Sequence[Callable]:
        return self.transforms
