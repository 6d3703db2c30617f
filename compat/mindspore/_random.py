"""Where random numbers start: the global seed, and the streams of operators that have their own."""

from __future__ import annotations

import secrets
import threading

import numpy as np

from mindspore._engine import Key

_MASK = (1 << 64) - 1


class Stream:
    """A seed and a count of the keys drawn from it."""

    def __init__(self, seed: int, offset: int = 0) -> None:
        self.seed, self.offset = seed, offset
        self._lock = threading.Lock()

    def next_key(self) -> Key:
        with self._lock:
            self.offset += 1
            return Key(_mix(_mix(self.seed) + self.offset * 0x9E3779B97F4A7C15) >> 1)

    def restart(self, seed: int, offset: int = 0) -> None:
        self.seed, self.offset = seed, offset

    def __reduce__(self) -> tuple[type, tuple[int, int]]:
        return Stream, (self.seed, self.offset)


def _mix(bits: int) -> int:
    """The SplitMix64 finaliser."""
    bits &= _MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _MASK
    return bits ^ bits >> 31


operators = Stream(secrets.randbits(63))
_initializers = Stream(secrets.randbits(63))
_seeded: dict[object, Stream] = {}
_global_seed: int | None = None


def restart(seed: int) -> None:
    global _global_seed
    _global_seed = seed
    operators.restart(seed)
    _initializers.restart(~seed)
    _seeded.clear()


def global_seed() -> int | None:
    return _global_seed


def next_key(seed: int | tuple[int, ...] | None = None) -> Key:
    """A fresh key operand. An operator's own `seed` has a stream that repeats from run to run."""
    if seed is None:
        return operators.next_key()
    stream = _seeded.get(seed) or _seeded.setdefault(seed, Stream(hash((seed, _global_seed or 0))))
    return stream.next_key()


def host_rng() -> np.random.Generator:
    """A fresh NumPy generator for an initializer."""
    return np.random.default_rng(int(_initializers.next_key()))
