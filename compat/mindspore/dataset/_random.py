"""Random streams. Each row has its own, so that results do not depend on which worker handles it."""

import contextlib
import itertools
import pickle
import random
import threading
from collections.abc import Iterator

import numpy as np

from mindspore._random import global_seed


class _Row(threading.local):
    key: tuple[int, ...] | None = None
    stream: random.Random | None = None


_row = _Row()
_seed = global_seed()  # `mindspore.set_seed` may have been called before this package was loaded
_eager = random.Random(_seed)
_iterators = itertools.count(1)


def reseed(value: int | None) -> None:
    global _seed, _iterators
    _seed, _iterators = value, itertools.count(1)
    _eager.seed(value)
    if _row.key is not None:
        _row.stream = random.Random(value)


def seed() -> int | None:
    return _seed


def fresh_seed() -> int:
    """The seed that was set, else an unpredictable one."""
    return random.SystemRandom().getrandbits(32) if _seed is None else _seed


def next_iterator_number() -> int:
    """How many iterators were made since the seed was set."""
    return next(_iterators)


def enter_row(key: tuple[int, ...] | None) -> None:
    """Make `stream()` on this thread that of one row; None goes back to the stream of eager calls."""
    _row.key, _row.stream = key, None


def stream() -> random.Random:
    """The stream that built-in transforms draw from."""
    if _row.key is None:
        return _eager
    if _row.stream is None:
        _row.stream = random.Random(hash(_row.key))
    return _row.stream


def array_stream() -> np.random.Generator:
    return np.random.default_rng(stream().getrandbits(64))


def seed_globals(key: tuple[int, ...]) -> None:
    """Seed `random` and `numpy.random`, which users' functions draw from."""
    mixed = hash((*key, 1))
    random.seed(mixed)
    np.random.seed([mixed & 0xFFFFFFFF, mixed >> 32 & 0xFFFFFFFF])


def globals_fingerprint() -> tuple:
    """A value that changes whenever `random` or `numpy.random` is drawn from."""
    return random.getstate(), pickle.dumps(np.random.get_state(legacy=False))


@contextlib.contextmanager
def preserved_globals() -> Iterator[None]:
    python_state, numpy_state = random.getstate(), np.random.get_state(legacy=False)
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
