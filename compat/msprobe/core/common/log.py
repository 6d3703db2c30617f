"""msprobe's lines on standard output."""

import os
import time

from msprobe.core.common.exceptions import MsprobeException

_BANNER_WIDTH = 76


def log(text: str, level: str = "INFO") -> None:
    print(f"{time.strftime('%Y-%m-%d %H:%M:%S')} ({os.getpid()}) [{level}] {text}", flush=True)


def log_end_banner() -> None:
    for line in (
        "*" * _BANNER_WIDTH,
        f"*{'msprobe ends successfully.'.center(_BANNER_WIDTH - 2)}*",
        "*" * _BANNER_WIDTH,
    ):
        log(line)


def invalid(name: str, allowed: str, value: object) -> MsprobeException:
    """Log a bad argument, and give the exception to raise."""
    message = f"'{name}' must be {allowed}, but got {value!r}."
    log(message, "ERROR")
    return MsprobeException(MsprobeException.INVALID_PARAM_ERROR, message)
