"""Holding Ctrl-C back where it would lose donated weights, or leave JAX in the middle of a trace for good."""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def deferred(*, only_once: bool = False) -> Iterator[None]:
    """Hold Ctrl-C back until the block ends. With `only_once` a second one gets through, as the block may be long."""
    previous = signal.getsignal(signal.SIGINT)
    if not callable(previous) or threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[Any] = []

    def hold(*details: Any) -> None:
        if caught and only_once:
            previous(*caught.pop())
        caught.append(details)

    try:
        signal.signal(signal.SIGINT, hold)
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if caught:
            previous(*caught[0])
