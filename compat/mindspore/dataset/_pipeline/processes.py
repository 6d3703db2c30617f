"""Worker processes for users' Python code."""

import contextlib
import multiprocessing
import queue
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from typing import Any

from mindspore import _engine
from mindspore.dataset import config

# A worker started meanwhile by another thread would inherit a pipe's far end, and keep it open.
_starting = threading.Lock()


class NeedsEngine(BaseException):
    """The work computes on Tensors, which only the main process can do. Users' `except Exception` lets it by."""


def hand_back_if_xla(error: BaseException) -> None:
    """In a worker, turn the engine's refusal to run in a forked child into `NeedsEngine`."""
    if isinstance(error, RuntimeError) and "'spawn' method" in str(error) and multiprocessing.parent_process():
        raise NeedsEngine


def _refuse_operator(*_: Any) -> None:
    raise NeedsEngine


def _serve(work: Callable[..., Any], connection: Connection, far_end: Connection) -> None:
    far_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if "cv2" in sys.modules:
        # OpenCV's threads do not survive a fork.
        sys.modules["cv2"].setNumThreads(0)
    with contextlib.suppress(EOFError, ConnectionError), _engine.intercept(_refuse_operator):
        while True:
            arguments = connection.recv()
            try:
                result = work(*arguments)
                print(end="", flush=True)  # a worker is killed when it is done, so nothing may wait in its buffer
                connection.send(result)
            except NeedsEngine as error:
                connection.send(error)
            except Exception as error:
                connection.send(RuntimeError(f"A dataset worker failed: {type(error).__name__}: {error}"))


def available() -> bool:
    methods = multiprocessing.get_all_start_methods()
    return config.get_multiprocessing_start_method() in methods and not multiprocessing.current_process().daemon


class Processes:
    """Runs `work` in one of several processes. Calls block, so each comes from a thread of its own."""

    def __init__(self, work: Callable[..., Any], count: int, context: Any = None) -> None:
        if context is None or isinstance(context, str):
            context = multiprocessing.get_context(context or config.get_multiprocessing_start_method())
        self._idle: queue.SimpleQueue = queue.SimpleQueue()
        self._processes = []
        self._reaping = threading.Lock()  # of two threads that join a process, one may return before it is marked dead
        with _starting, warnings.catch_warnings():
            # JAX and Python warn about forking beside threads; these children never enter XLA.
            warnings.filterwarnings("ignore", message=".*fork.*")
            for _ in range(count):
                near, far = context.Pipe()
                process = context.Process(target=_serve, args=(work, far, near), daemon=True)
                process.start()
                far.close()
                self._processes.append(process)
                self._idle.put((process, near))

    def __call__(self, *arguments: Any) -> Any:
        process, connection = worker = self._idle.get()
        try:
            connection.send(arguments)
            if connection not in wait([connection, process.sentinel]):
                raise EOFError
            result = connection.recv()
        except (EOFError, OSError):
            with self._reaping:
                process.join(1)
            raise RuntimeError(
                f"Dataset worker process {process.pid} exited unexpectedly with code {process.exitcode}. "
                "A negative code is a signal; -9 often means that memory ran out."
            ) from None
        finally:
            self._idle.put(worker)
        if isinstance(result, BaseException):
            raise result
        return result

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        with self._reaping:
            for process in self._processes:
                process.join()
