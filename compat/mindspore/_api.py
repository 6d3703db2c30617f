"""Which MindSpore this is, and whose defaults apply where 2.x changed those of 1.x."""

import os

RELEASE = "2.10.0"
API_VERSIONS = ("1.x", "2.x")

_version = os.environ.get("MSJAX_API") or "2.x"
if _version not in API_VERSIONS:
    raise ValueError(f"MSJAX_API must be one of {API_VERSIONS}, but got {_version!r}.")


def is_1x() -> bool:
    """Whether the script runs under `msjax run --api 1.x` or `MSJAX_API=1.x`."""
    return _version == "1.x"
