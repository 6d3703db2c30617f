"""The one thread on which asynchronous saves run, in order. Python waits for it before it exits."""

import collections
import functools
import os
from collections.abc import Callable
from concurrent import futures
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from mindspore import log

_jobs: collections.deque[Future[Any]] = collections.deque()


@functools.cache
def _worker(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, "checkpoint")  # a forked child inherits no threads


def _report(job: Future[Any]) -> None:
    if job.exception() is not None:  # the script may never wait
        log.error(f"An asynchronous checkpoint save failed: {job.exception()}")


def submit(function: Callable[..., Any], *args: Any) -> None:
    _jobs.append(_worker(os.getpid()).submit(function, *args))
    _jobs[-1].add_done_callback(_report)


def wait() -> None:
    """Finish every job, and raise the error of one that failed."""
    futures.wait(list(_jobs))  # a job that Ctrl-C left running must still hold back the next save
    while _jobs:
        _jobs.popleft().result()


def async_ckpt_thread_status() -> bool:
    """Whether an asynchronous save is still running."""
    return not all(job.done() for job in list(_jobs))


os.register_at_fork(after_in_child=_jobs.clear)
