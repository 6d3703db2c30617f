"""Starting XLA: the device, the compile cache on disk, and the limits of forking."""

from __future__ import annotations

import atexit
import contextlib
import dataclasses
import functools
import hashlib
import importlib.util
import os
import platform
import sys
from pathlib import Path
from typing import Any

import jax
import jaxlib
import platformdirs

from msjax.distributed import cluster

_CACHE_BYTES = 2 << 30
_MIN_CACHED_COMPILE_SECONDS = 0.02
_DETERMINISTIC = "--xla_gpu_deterministic_ops=true"


@dataclasses.dataclass
class Settings:
    eager: bool = os.environ.get("MSJAX_EAGER", "") not in ("", "0")
    """Run every operator as it is recorded."""
    graph_mode: bool = False
    """Whether cells run as graphs, in which tensors are values: there are no views."""
    views: bool = True
    """Whether there are views outside graphs."""
    target: str | None = None
    """The device that the script asked for: "CPU", the name of an accelerator, or None for the best one."""
    device_id: int = 0


settings = Settings()

# On a CPU, Python and XLA share the cores, so running ahead gains little. Running in the calling thread saves a wake-up
# for each program, reports a lack of memory at once, and lets `scratch` keep its memory. JAX reads this when it starts.
jax.config.update("jax_cpu_enable_async_dispatch", False)


class _Backend:
    started = False
    forked = False
    devices: dict[tuple[str | None, int], Any] = {}  # noqa: RUF012


def device() -> Any:
    """The device that programs run on. The first call starts XLA."""
    return _Backend.devices.get((settings.target, settings.device_id)) or _choose_device()


def _choose_device() -> Any:
    if _Backend.forked:
        raise RuntimeError(
            "Tensors cannot be computed in a process that was forked after its parent began computing. Start "
            "processes with the 'spawn' method: multiprocessing.get_context('spawn')."
        )
    if not _Backend.started:
        _enable_disk_cache()
        if cluster.launched_by_msjax():  # the script may compute before it calls init()
            join_cluster()
        _Backend.started = True
    found = jax.local_devices(backend="cpu" if settings.target == "CPU" else None)
    chosen = found[settings.device_id % len(found)]
    if chosen.platform == "cpu" and settings.target not in (None, "CPU") and not _fell_back():
        print(
            f"msjax: no accelerator was found, so device_target={settings.target!r} runs on the CPU.", file=sys.stderr
        )
    _Backend.devices[settings.target, settings.device_id] = chosen
    return chosen


def join_cluster() -> cluster.Place:
    """Connect to the other ranks of the run, if it has any."""
    if cluster.find_place().size > 1 and not jax.distributed.is_initialized():
        if _Backend.started:
            raise RuntimeError("Under this launcher, communication.init() must come before the first computation.")
        cluster.join()
        # JAX waits at exit for the other ranks, which may be waiting in a collective for this one.
        sys.excepthook = functools.partial(_exit_at_once, sys.excepthook)
    return cluster.join()


def _exit_at_once(report: Any, *details: Any) -> None:
    report(*details)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(1)


def default_target() -> str:
    """MindSpore's name for the device used when the script names none. Without a plugin, XLA need not start."""
    has_plugin = any(importlib.util.find_spec(name) for name in ("jax_plugins", "libtpu"))
    return "GPU" if has_plugin and device().platform != "cpu" else "CPU"


def require_deterministic() -> None:
    flags = os.environ.get("XLA_FLAGS", "")
    if _DETERMINISTIC not in flags:
        if _Backend.started and device().platform == "gpu":
            raise RuntimeError("Deterministic kernels must be asked for before the first computation.")
        os.environ["XLA_FLAGS"] = f"{flags} {_DETERMINISTIC}".strip()


def _fell_back() -> bool:
    return any(target not in (None, "CPU") for target, _ in _Backend.devices)


def _after_fork() -> None:
    _Backend.forked, _Backend.devices = _Backend.started, {}


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def cache_folder() -> Path:
    """Compiled code suits one processor and one jaxlib, and home folders are often shared between machines."""
    root = Path(os.environ.get("MSJAX_CACHE_DIR") or platformdirs.user_cache_dir("msjax"))
    features = platform.machine()
    with contextlib.suppress(OSError), open("/proc/cpuinfo") as cpuinfo:
        features += next((line for line in cpuinfo if line.startswith(("flags", "Features"))), "")
    return root / f"jaxlib-{jaxlib.__version__}-{hashlib.sha256(features.encode()).hexdigest()[:12]}"


def _enable_disk_cache() -> None:
    config: Any = jax.config
    if config.jax_compilation_cache_dir is not None or not config.jax_enable_compilation_cache:
        return
    folder = cache_folder()
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.stat()
        # The cache holds machine code: whoever can write to it can run code here.
        if os.name == "posix" and (status.st_uid != os.getuid() or status.st_mode & 0o077):
            print(f"msjax: {folder} is open to other users, so compiled programs are not cached.", file=sys.stderr)
            return
    except OSError:
        return  # a read-only home only costs compile time
    config.update("jax_compilation_cache_dir", str(folder))
    atexit.register(trim_cache, folder, _CACHE_BYTES)  # at the start it would delay the first step
    if config.jax_persistent_cache_min_compile_time_secs == 1.0:
        config.update("jax_persistent_cache_min_compile_time_secs", _MIN_CACHED_COMPILE_SECONDS)


def trim_cache(folder: Path, limit: int) -> None:
    """Delete the least recently used entries beyond `limit` bytes. JAX's own cap rereads the folder on every write."""
    with contextlib.suppress(OSError):  # the folder is gone or read-only, or another process is trimming it
        entries = [(entry.stat(), entry.path) for entry in os.scandir(folder) if entry.is_file()]
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_atime):
            limit -= status.st_size
            if limit < 0:
                os.unlink(path)
