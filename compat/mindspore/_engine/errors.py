"""Errors in the user's terms: their line, their shapes, and nothing of JAX."""

from __future__ import annotations

import re
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import msjax
from mindspore._engine.values import ArrayType

_KERNELS = str(Path(msjax.__file__).parent)
_FACADES = str(Path(__file__).parents[2])
LIBRARY_FOLDERS = (_KERNELS + "/", _FACADES + "/")

# What JAX's complaint was about, the exception that MindSpore raises for it, and how to say it.
_CAUSES: tuple[tuple[str, type[Exception], str], ...] = (
    (r"broadcast", ValueError, "the shapes cannot be broadcast together"),
    (r"contracting", ValueError, "the inner sizes of the matrices differ"),
    (r"reshape", ValueError, "the new shape does not hold the same number of elements"),
    (r"concatenat|same shape", ValueError, "the shapes do not match"),
    (r"permutation", ValueError, "the axes are not a permutation of the input's"),
    (r"zero-size|empty", ValueError, "the input is empty"),
    (r"\baxis\b|\baxes\b", ValueError, "an axis does not fit the input"),
    (r"dtype|\btype\b", TypeError, "the dtypes are not supported or do not match"),
    (r"shape|dimension|rank|size|ndim|unpack|out of range", ValueError, "the shapes do not fit"),
)


def user_line() -> tuple[str, int]:
    """The file and line of the innermost frame outside this library."""
    frame = sys._getframe(1)
    while frame.f_back is not None and frame.f_code.co_filename.startswith(LIBRARY_FOLDERS):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def kernel_name(kernel: Callable[..., Any]) -> str:
    return getattr(kernel, "__name__", type(kernel).__name__).strip("_")


def explain(error: Exception, kernel: Callable[..., Any], types: Sequence[Any], options: dict[str, Any]) -> Exception:
    """`error`, raised while finding the result type of `kernel`, as the user should see it."""
    origin = traceback.extract_tb(error.__traceback__)[-1]
    if "raise " in (origin.line or "") and not re.search(r"[/\\](jax|jaxlib|numpy|optax)[/\\]", origin.filename):
        error.__notes__ = []  # a kernel's own check already speaks MindSpore's language
        return error.with_traceback(None)
    kind, cause = next(
        ((kind, cause) for pattern, kind, cause in _CAUSES if re.search(pattern, str(error), re.IGNORECASE)),
        (TypeError if isinstance(error, TypeError) else ValueError, "the arguments are not valid"),
    )
    got = [f"{t.dtype.name}{list(t.shape)}" if isinstance(t, ArrayType) else t.__name__ for t in types[:8]]
    got += [f"{name}={value!r}" for name, value in options.items() if not callable(value)]
    explained = kind(f"For '{kernel_name(kernel)}', {cause}: got {', '.join(got)}.")
    explained.original = error  # type: ignore[attr-defined]  # for a debugger
    return explained
