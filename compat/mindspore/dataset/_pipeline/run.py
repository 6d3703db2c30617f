"""The state of one iterator over a pipeline, and of one pass within it."""

import contextlib
import dataclasses
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from mindspore.dataset import _random, config
from mindspore.dataset._pipeline import drawing

T = TypeVar("T")


class Run:
    """What the stages of one iterator share. `probing` runs only look at sizes and shapes, and start no workers."""

    def __init__(self, *, probing: bool = False) -> None:
        self.probing = probing
        self.serial = probing or config.get_debug_mode()
        self.seeded = _random.seed() is not None
        self.seed = _random.fresh_seed()
        self.shared_seed = config.get_seed()
        self.number = 0 if probing else _random.next_iterator_number()
        # Set once a stage needs the consumer's thread: a background thread would race it for `numpy.random`.
        self.foreground = self.serial
        self.closed = threading.Event()
        self.resources = contextlib.ExitStack()
        self._states: dict[int, tuple[object, Any]] = {}

    def state(self, node: object, create: Callable[[], T]) -> T:
        """What `node` keeps from pass to pass."""
        if id(node) not in self._states:
            self._states[id(node)] = node, create()
        return self._states[id(node)][1]

    def keep_in_foreground_if_drawing(self, code: Any) -> None:
        """For users' code that no stage seeds row by row, such as a generator or a sampler."""
        self.foreground = self.foreground or (self.seeded and drawing.may_draw(code))

    def stage_number(self) -> int:
        return len(self._states)

    def epoch(self, number: int) -> "Pass":
        return Pass(self, number, (self.seed, number), (self.seed, number))

    def close(self) -> None:
        self.closed.set()
        self.resources.close()


@dataclasses.dataclass(frozen=True)
class Pass:
    """One trip through a node's rows, with the seeds of its order and of its augmentation."""

    run: Run
    epoch: int
    order: tuple[int, ...]
    augmentation: tuple[int, ...]

    def repeated(self, number: int) -> "Pass":
        return Pass(self.run, self.epoch, (*self.order, number + 1), (*self.augmentation, number + 1))

    def beside(self, position: int) -> "Pass":
        """The pass of one of several zipped inputs. Under a seed they are shuffled alike, as in MindSpore."""
        return self if self.run.seeded else dataclasses.replace(self, order=(self.order[0] + position, *self.order[1:]))

    @property
    def shared_order(self) -> tuple[int, ...]:
        """An order on which all shards agree, even when no seed was set."""
        return (self.run.shared_seed, *self.order[1:])
