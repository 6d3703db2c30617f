"""Registered callbacks that can be taken back."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

_next_id = itertools.count().__next__


class HookHandle:
    """Adds `hook` to `hooks`; `remove` takes it out again."""

    def __init__(self, hooks: dict[int, Any], hook: Any) -> None:
        self._hooks, self.id = hooks, _next_id()
        hooks[self.id] = hook

    def remove(self) -> None:
        self._hooks.pop(self.id, None)

    def __enter__(self) -> HookHandle:
        return self

    def __exit__(self, *details: object) -> None:
        self.remove()


def check_hook(owner: str, hook: Callable[..., Any]) -> Callable[..., Any]:
    if not callable(hook):
        raise TypeError(f"For '{owner}', the hook must be callable, but got {type(hook).__name__}.")
    return hook
