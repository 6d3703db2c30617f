"""Keeping a CPU program's scratch memory from one run to the next.

XLA allocates it anew for each run. Past 32 MB glibc gets such a block from the kernel and hands it straight back, and
faulting its pages in again takes up to a third of a training step.
"""

from __future__ import annotations

import contextlib
import ctypes
import mmap
import platform
from collections.abc import Iterator

REUSED_BY_MALLOC = 32 << 20  # smaller blocks need no help
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4  # mallopt's settings
_USUAL_MMAP_MAX = 65536
_MARGIN = 4 << 20
_MOST_KEPT = 1 << 30  # beyond it, holes in the heap would waste too much

_libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
if _libc is not None:
    _libc.malloc.restype = _libc.sbrk.restype = ctypes.c_void_p
    _libc.malloc.argtypes = _libc.sbrk.argtypes = _libc.malloc_trim.argtypes = [ctypes.c_ssize_t]
    _libc.free.argtypes, _libc.realloc.argtypes = [ctypes.c_void_p], [ctypes.c_void_p, ctypes.c_size_t]
    _libc.madvise.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int]


@contextlib.contextmanager
def kept(nbytes: int) -> Iterator[None]:
    """Take large blocks from the heap while in this block, and let up to `nbytes` stay there when they are freed."""
    if _libc is None or not REUSED_BY_MALLOC < nbytes <= _MOST_KEPT:
        yield
        return
    _libc.mallopt(_MMAP_THRESHOLD, REUSED_BY_MALLOC)  # any call to mallopt stops glibc from raising it itself
    _libc.mallopt(_TRIM_THRESHOLD, nbytes + nbytes // 2 + REUSED_BY_MALLOC)
    _libc.mallopt(_MMAP_MAX, 0)
    try:
        _make_room(_libc, nbytes)
        yield
    finally:
        _libc.mallopt(_MMAP_MAX, _USUAL_MMAP_MAX)


def _make_room(libc: ctypes.CDLL, nbytes: int) -> None:
    """See that the heap has one free block with room to spare, and keeps no earlier one in memory beside it."""
    end = libc.sbrk(0)
    roomy, tight = (_free_block(libc, nbytes + margin) for margin in (_MARGIN, -_MARGIN))
    has_grown = libc.sbrk(0) - end > nbytes // 2
    if has_grown or tight != roomy:
        libc.malloc_trim(nbytes + _MARGIN)
    if has_grown:
        start = end - end % mmap.PAGESIZE
        libc.madvise(start, libc.sbrk(0) - start, mmap.MADV_HUGEPAGE)  # far fewer faults to fill it
    if tight != roomy:
        # XLA would use this hole until something small settled in it. The plug is never written, so it takes no memory.
        libc.realloc(libc.malloc(nbytes - _MARGIN), 2 * _MARGIN)


def _free_block(libc: ctypes.CDLL, nbytes: int) -> int:
    """Where `malloc` would put a block."""
    libc.free(address := libc.malloc(nbytes))
    return address


def release() -> None:
    """Give the heap's free pages, such as those that the compiler has left, back to the system."""
    if _libc is not None:
        _libc.malloc_trim(0)
