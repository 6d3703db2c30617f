"""The base classes of metrics."""

import abc
import functools
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from mindspore.common.tensor import Tensor


def rearrange_inputs(func: Callable[..., Any]) -> Callable[..., Any]:
    """Decorate `update` so that it receives the inputs chosen with `set_indexes`."""

    @functools.wraps(func)
    def update(self: Any, *inputs: Any) -> Any:
        return func(self, *([inputs[index] for index in self.indexes] if self.indexes else inputs))

    return update


class Metric(abc.ABC):
    """Accumulates batches with `update`, gives the result with `eval`, and starts over with `clear`."""

    _indexes: list[int] | None = None

    def __init__(self) -> None:
        self._indexes = None

    @property
    def indexes(self) -> list[int] | None:
        return self._indexes

    def set_indexes(self, indexes: list[int]) -> Self:
        """Choose and order the network outputs that `update` receives."""
        if not isinstance(indexes, list) or not all(isinstance(index, int) for index in indexes):
            raise ValueError(f"For 'set_indexes', 'indexes' must be a list of ints, but got {indexes!r}.")
        self._indexes = indexes
        return self

    def _convert_data(self, data: Any) -> np.ndarray:
        if not isinstance(data, (Tensor, list, np.ndarray)):
            owner, got = type(self).__name__, type(data).__name__
            raise TypeError(f"For '{owner}', an input must be a Tensor, a list or an ndarray, but got {got}.")
        return data.asnumpy() if isinstance(data, Tensor) else np.asarray(data)

    def __call__(self, *inputs: Any) -> Any:
        self.clear()
        self.update(*inputs)
        return self.eval()

    @abc.abstractmethod
    def clear(self) -> None: ...

    @abc.abstractmethod
    def update(self, *inputs: Any) -> None: ...

    @abc.abstractmethod
    def eval(self) -> Any: ...


class BuiltinMetric(Metric):
    """A metric whose state is one value: what `_measure` makes of each batch, combined by `_merge`."""

    _arity = 2

    def __init__(self) -> None:
        super().__init__()
        self._state: Any = None

    def clear(self) -> None:
        self._state = None

    @rearrange_inputs
    def update(self, *inputs: Any) -> None:
        if len(inputs) != self._arity:
            raise ValueError(f"For '{type(self).__name__}.update', got {len(inputs)} inputs instead of {self._arity}.")
        batch = self._measure(*self._prepare(inputs))
        self._state = batch if self._state is None else self._merge(self._state, batch)

    def _prepare(self, inputs: Sequence[Any]) -> Sequence[Any]:
        arrays = map(self._convert_data, inputs)
        # Sums in half precision would overflow.
        return [x.astype(np.float32) if x.dtype.name in ("float16", "bfloat16") else x for x in arrays]

    @abc.abstractmethod
    def _measure(self, *arrays: Any) -> Any: ...

    def _merge(self, state: Any, batch: Any) -> Any:
        return state + batch

    def _check_classes(self, classes: np.ndarray, count: int) -> None:
        if (outside := classes[(classes < 0) | (classes >= count)]).size:
            raise ValueError(f"For '{type(self).__name__}', got the class {outside[0]}, but there are {count} classes.")

    def _seen(self) -> Any:
        if self._state is None:
            raise RuntimeError(f"For '{type(self).__name__}', call 'update' before 'eval'.")
        return self._state


class MeanMetric(BuiltinMetric):
    """A metric whose batches each give a sum and a count."""

    def _merge(self, state: Any, batch: Any) -> Any:
        return state[0] + batch[0], state[1] + batch[1]

    def eval(self) -> Any:
        total, count = self._seen()
        if not count:
            raise RuntimeError(f"For '{type(self).__name__}', no samples were counted.")
        return total / count


class LastBatchMetric(BuiltinMetric):
    """A metric that, as in MindSpore, describes only the last batch."""

    def _merge(self, state: Any, batch: Any) -> Any:
        return batch

    def eval(self) -> Any:
        return self._seen()
