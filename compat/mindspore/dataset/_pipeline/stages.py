"""Runs one node's work on pieces of its input: in order, in parallel where that pays, with bounded look-ahead."""

import collections
import contextlib
import dataclasses
import os
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from mindspore.dataset import _random, config
from mindspore.dataset._pipeline import chunks, processes
from mindspore.dataset._pipeline.chunks import Chunk
from mindspore.dataset._pipeline.run import Run

_PIECE_SECONDS = 0.01
_THREAD_WORTHY_SECONDS = 150e-6  # per row; below it, threads only fight for the interpreter lock
_FOREGROUND_ROWS = 8


@dataclasses.dataclass(frozen=True)
class Task:
    """A piece of input (indices or a chunk), the position of its first row, and the seeds of its rows."""

    piece: Any
    start: int
    key: tuple[int, ...]
    global_key: tuple[int, ...] | None = None

    @property
    def rows(self) -> int:
        return chunks.length(self.piece) if isinstance(self.piece, list) else len(self.piece)

    def unseeded(self) -> "Task":
        """The same task, leaving the global generators alone."""
        return Task(self.piece, self.start, self.key)

    def enter_row(self, offset: int) -> None:
        _random.enter_row((*self.key, self.start + offset))
        if self.global_key is not None:
            _random.seed_globals((*self.global_key, self.start + offset))


Work = Callable[[Task], tuple[Chunk, Exception | None]]
"""Gives the rows that were finished, and the error that stopped the rest."""
Outcome = tuple[Chunk, Exception | None, float]


def failure(where: str, error: Exception) -> RuntimeError:
    """`error` as the RuntimeError that pipelines raise."""
    wrapped = RuntimeError(f"{where} failed: {type(error).__name__}: {error}")
    wrapped.__cause__ = error
    return wrapped


def _timed(work: Work, task: Task) -> Outcome:
    began = time.perf_counter()
    try:
        return *work(task), time.perf_counter() - began
    finally:
        _random.enter_row(None)


@dataclasses.dataclass(frozen=True)
class _InChild:
    work: Work

    def __call__(self, task: Task) -> Outcome:
        chunk, error, seconds = _timed(self.work, task)
        if error is not None:
            cause = error.__cause__ or error
            processes.hand_back_if_xla(cause)
            # Tracebacks, and many exceptions, cannot be pickled.
            error = RuntimeError(f"{error}\n\nIn the worker process:\n{''.join(traceback.format_exception(cause))}")
        return chunk, error, seconds


class Pacer:
    """Sizes pieces so that each takes little time and memory."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.rows = 1

    def observe(self, rows: int, size: int, seconds: float) -> None:
        if self._run.serial and not self._run.probing:
            return
        # In the foreground, look-ahead must not depend on timing: it decides who draws which random number.
        by_time = _FOREGROUND_ROWS if self._run.foreground else int(_PIECE_SECONDS * rows / max(seconds, 1e-9))
        by_size = chunks.MAX_BYTES * rows // max(size, 1)
        self.rows = max(1, min(by_time, by_size, 8 * self.rows, chunks.MAX_ROWS))


class Stage:
    """One node's workers for the life of an iterator.

    Built-in work runs on threads. So does users' code, unless it asks for processes, or draws from the global
    random generators under a seed: threads share those, so such code gets processes or the consumer's thread.
    """

    def __init__(
        self,
        run: Run,
        work: Work,
        workers: int | None,
        *,
        users_code: bool,
        forks: bool = False,
        may_draw: bool = False,
    ) -> None:
        self._run, self._work, self._users_code, self._may_draw = run, work, users_code, may_draw
        self._asked_for_workers = (workers or 1) > 1
        self._workers = 1 if run.serial else workers or config.get_num_parallel_workers()
        if not users_code:
            self._workers = min(self._workers, 2 * (os.cpu_count() or 1))
        self._identity = (run.seed, run.number, run.stage_number())
        self._passes: collections.Counter[int] = collections.Counter()  # by epoch, so that a resumed run draws alike
        self._pacer = Pacer(run)
        self._draws: bool | None = None if users_code else False
        self._slow_pieces = 0
        self._threads: ThreadPoolExecutor | None = None
        self._processes: processes.Processes | None = None
        if forks:
            self._start_processes()

    def _start_processes(self) -> None:
        if self._workers > 1 and processes.available():
            self._processes = processes.Processes(_InChild(self._work), self._workers)
            self._run.resources.callback(self._processes.close)
            self._start_threads()

    def _start_threads(self) -> None:
        if self._threads is None:
            self._threads = ThreadPoolExecutor(self._workers, "dataset-worker")
            self._run.resources.callback(self._threads.shutdown, wait=False, cancel_futures=True)

    def _run_here(self, task: Task) -> Outcome:
        if self._draws is None:
            return self._run_watched(task)
        if self._draws and self._run.seeded:
            with _random.preserved_globals():
                return _timed(self._work, task)
        return _timed(self._work, task.unseeded())

    def _run_watched(self, task: Task) -> Outcome:
        """Run the first task, of one row, and note whether it draws from the global generators."""
        with contextlib.ExitStack() as stack:
            if self._run.seeded:
                stack.enter_context(_random.preserved_globals())
                task.enter_row(0)
            before = _random.globals_fingerprint()
            outcome = _timed(self._work, task if self._run.seeded else task.unseeded())
            self._draws = self._may_draw or before != _random.globals_fingerprint()
        return outcome

    def _submit(self, task: Task) -> Future | None:
        """Hand the task to a worker, or return None if it is to run on this thread."""
        if self._threads is None:
            return None
        if self._processes is not None:
            return self._threads.submit(self._processes, task)
        return self._threads.submit(_timed, self._work, task.unseeded())

    def _finish(self, task: Task, future: Future | None) -> Outcome:
        if future is not None:
            try:
                return future.result()
            except processes.NeedsEngine:
                self._processes = self._threads = None
                self._asked_for_workers = False
        first = self._draws is None
        outcome = self._run_here(task)
        if self._draws:
            if first and self._run.seeded and self._asked_for_workers:
                self._start_processes()
            self._run.foreground |= self._run.seeded and self._processes is None
        if self._workers > 1 and (not self._draws or (self._asked_for_workers and not self._run.seeded)):
            slow = outcome[2] > _THREAD_WORTHY_SECONDS * task.rows
            self._slow_pieces = self._slow_pieces + 1 if slow else 0
            if self._slow_pieces >= (1 if self._users_code and self._asked_for_workers else 3):
                self._start_threads()
        return outcome

    def _look_ahead(self) -> int:
        # Whether threads have started depends on timing, which must not decide who draws which random number.
        parallel = self._threads is not None or (self._run.foreground and self._workers > 1)
        return 2 * self._workers if parallel else 1

    def process(self, epoch: int, take: Callable[[int], Any], key: tuple[int, ...] | None = None) -> Iterator[Chunk]:
        """Work through the pieces that `take(count)` gives until one is empty.

        `key` seeds the built-in transforms; without one they differ from iterator to iterator, as users' code does.
        """
        self._passes[epoch] += 1
        global_key = (*self._identity, epoch, self._passes[epoch])
        pending: collections.deque[tuple[Task, Future | None]] = collections.deque()
        position, exhausted, upstream_error = 0, False, None
        try:
            while not self._run.closed.is_set():
                while not exhausted and len(pending) < self._look_ahead():
                    try:
                        piece = take(self._pacer.rows)
                    except Exception as error:  # rows before the fault are still delivered
                        piece, upstream_error = [], error
                    exhausted = not len(piece)
                    if not exhausted:
                        task = Task(piece, position, key or global_key, global_key)
                        pending.append((task, self._submit(task)))
                        position += task.rows
                if not pending:
                    break
                task, future = pending.popleft()
                chunk, stopped_by, seconds = self._finish(task, future)
                self._pacer.observe(task.rows, chunks.nbytes(chunk), seconds)
                if chunks.length(chunk):
                    yield chunk
                if stopped_by is not None:
                    raise stopped_by
            if upstream_error is not None:
                raise upstream_error
        finally:
            for _, future in pending:
                if future is not None:
                    future.cancel()
