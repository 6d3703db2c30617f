"""An operator object that has been given a strategy cuts its inputs and outputs before it computes."""

from __future__ import annotations

import functools
from typing import Any

from mindspore._ops.sharding import shard_all


@functools.cache
def sharded_class(plain: Any) -> Any:
    """A subclass, because Python looks `__call__` up on the class, and other instances must stay fast."""

    class Sharded(plain):
        _plain_class = plain

        def __call__(self, *args: Any, **kwargs: Any) -> Any:
            result = super().__call__(*shard_all(args, self.in_strategy), **kwargs)
            return shard_all([result], self.out_strategy)[0]

        def __reduce__(self) -> Any:
            return _allocate, (plain,), vars(self)

    Sharded.__name__ = Sharded.__qualname__ = plain.__name__
    return Sharded


def _allocate(plain: Any) -> Any:
    return object.__new__(sharded_class(plain))
