"""Seeds and generators."""

from __future__ import annotations

import secrets
import sys

import numpy as np

from mindspore import _random
from mindspore._checks import check_int
from mindspore._engine import Key
from mindspore.common.tensor import Tensor


def set_seed(seed: int) -> None:
    """Seed initializers, random operators, datasets and NumPy."""
    _random.restart(check_int("set_seed", "seed", seed, 0))
    np.random.seed(seed % (1 << 32))
    dataset = sys.modules.get("mindspore.dataset")
    if dataset is not None:  # otherwise it reads the global seed when it is loaded
        dataset.config.set_seed(seed % (1 << 32))


def get_seed() -> int | None:
    """The seed last given to `set_seed`."""
    return _random.global_seed()


def _get_graph_seed(op_seed: int | None, kernel_name: str) -> tuple[int, int]:
    return get_seed() or 0, op_seed or 0


class Generator:
    """A stream of random numbers of its own, for operators that take `generator`."""

    def __init__(self) -> None:
        self._stream = _random.Stream(0)

    def next_key(self) -> Key:
        return self._stream.next_key()

    def manual_seed(self, seed: int) -> Generator:
        self._stream.restart(check_int("manual_seed", "seed", seed))
        return self

    def seed(self) -> int:
        """Restart from a seed that the system chooses, and return it."""
        return self.manual_seed(secrets.randbits(63)).initial_seed()

    def initial_seed(self) -> int:
        return self._stream.seed

    def get_state(self) -> Tensor:
        return Tensor(np.array([self._stream.seed % (1 << 64), self._stream.offset], "<u8").view(np.uint8))

    def set_state(self, state: Tensor) -> None:
        self._stream.restart(*state.asnumpy().view("<u8").tolist())


default_generator = Generator()
default_generator._stream = _random.operators
seed, manual_seed, initial_seed = default_generator.seed, default_generator.manual_seed, default_generator.initial_seed
get_rng_state, set_rng_state = default_generator.get_state, default_generator.set_state
