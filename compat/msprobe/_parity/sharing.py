"""Values that the reference run keeps and the target run takes over: weights, batches and random draws."""

from __future__ import annotations

import functools
import hashlib
import os
import sys
import threading
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

import mindspore as ms
import mindspore.numpy

from .dumping import to_numpy

_RANDOM_FUNCTIONS = (
    "bernoulli gamma laplace multinomial normal rand rand_like randint randint_like randn randn_like "
    "random_categorical random_gamma random_poisson randperm shuffle standard_laplace standard_normal uniform"
)
_RANDOM_PRIMITIVES = (
    "Bernoulli Gamma Multinomial Poisson RandomCategorical RandomShuffle Randperm StandardLaplace StandardNormal "
    "TruncatedNormal UniformInt UniformReal"
)
_LIBRARY = os.path.dirname(ms.__file__) + os.sep


class Shared:
    def __init__(self, folder: Path, is_reference: bool) -> None:
        self._folder, self._is_reference = folder, is_reference
        self._counts: Counter[str] = Counter()
        folder.mkdir(exist_ok=True)

    def next(self, key: str, nest: Any) -> Any:
        """The reference's `nest` of tensors or arrays, from its call with the same key and count."""
        self._counts[key] += 1
        return self._taken(f"{key}#{self._counts[key]}", nest)

    def _taken(self, key: str, nest: Any) -> Any:
        if isinstance(nest, dict):
            return {name: self._taken(f"{key}.{name}", item) for name, item in nest.items()}
        if isinstance(nest, (tuple, list)):
            items = [self._taken(f"{key}.{index}", item) for index, item in enumerate(nest)]
            return items if isinstance(nest, list) else tuple(items)
        if not isinstance(nest, (ms.Tensor, np.ndarray)):
            return nest
        path = self._folder / f"{hashlib.sha1(key.encode()).hexdigest()}.npy"
        if self._is_reference:
            np.save(path, to_numpy(nest))
        elif path.exists():  # else the runs have parted, which the comparison will show
            array = np.load(path)
            return array if isinstance(nest, np.ndarray) else ms.Tensor(array, nest.dtype)
        return nest


def share_batches(shared: Shared) -> None:
    """Shuffles and random augmentations differ, so each iterator yields the reference's rows."""
    from mindspore.dataset.engine.iterators import DictIterator, TupleIterator  # type: ignore[attr-defined]

    def sharing(advance: Any) -> Any:
        def next_row(iterator: Any) -> Any:
            row = advance(iterator)
            return shared.next("batch", row) if _on_main_thread() else row

        return next_row

    for iterator in (TupleIterator, DictIterator):
        iterator.__next__ = sharing(iterator.__next__)  # type: ignore[method-assign]


def share_random_draws(shared: Shared) -> None:
    """The script's own calls of random operators give the reference's numbers."""

    def sharing(name: str, draw: Any) -> Any:
        @functools.wraps(draw)
        def drawn(*args: Any, **kwargs: Any) -> Any:
            result = draw(*args, **kwargs)
            if sys._getframe(1).f_code.co_filename.startswith(_LIBRARY) or not _on_main_thread():
                return result
            return shared.next(f"random.{name}", result)

        return drawn

    for module in (ms.ops, ms.numpy, getattr(ms, "mint", None)):
        for name in _RANDOM_FUNCTIONS.split():
            if hasattr(module, name):
                setattr(module, name, sharing(name, getattr(module, name)))
    for name in _RANDOM_PRIMITIVES.split():
        if hasattr(ms.ops, name):
            primitive = getattr(ms.ops, name)
            primitive.__call__ = sharing(name, primitive.__call__)


def separate_numpy_streams() -> None:
    """Give each function of the script its own `np.random` streams, since MindSpore disturbs the global one."""
    streams: dict[str, np.random.RandomState] = {}

    def separated(name: str, draw: Any) -> Any:
        def drawn(*args: Any, **kwargs: Any) -> Any:
            caller = sys._getframe(1).f_code
            if caller.co_filename.startswith(_LIBRARY):
                return draw(*args, **kwargs)
            key = f"{os.path.basename(caller.co_filename)}:{caller.co_name}:{name}"
            if key not in streams:
                streams[key] = np.random.RandomState(zlib.crc32(key.encode()))
            return getattr(streams[key], name)(*args, **kwargs)

        return drawn

    for name in set(dir(np.random.RandomState)).intersection(np.random.__all__) - {"seed", "get_state", "set_state"}:
        setattr(np.random, name, separated(name, getattr(np.random, name)))


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
