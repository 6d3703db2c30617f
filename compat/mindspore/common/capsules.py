"""Arrays that arrive through DLPack."""

from __future__ import annotations

import ctypes
from typing import Any

import jax
import numpy as np

_CPU, _BFLOAT = 1, 4  # DLPack's codes for a device and a kind of number
_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _Header(ctypes.Structure):
    """The first fields of DLPack's `DLTensor`."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("kind", ctypes.c_uint8),
    )


class _Exporter:
    """A capsule as the object that NumPy and JAX ask for."""

    def __init__(self, capsule: Any) -> None:
        try:
            header = _Header.from_address(_pointer(capsule, b"dltensor"))
        except ValueError:
            raise TypeError(
                f"For 'from_dlpack', an array or an unused DLPack capsule is needed, but got {type(capsule).__name__}."
            ) from None
        self.capsule, self.device, self.kind = capsule, tuple(header.device), header.kind

    def __dlpack__(self, **options: Any) -> Any:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, ...]:
        return self.device


def imported(source: Any) -> np.ndarray | jax.Array:
    """The array for a capsule or an exporter. Host memory comes as NumPy's, since its owner may still change it."""
    if isinstance(source, np.ndarray | jax.Array):
        return source
    exporter = _Exporter(source.__dlpack__() if hasattr(source, "__dlpack__") else source)
    if exporter.device[0] == _CPU and exporter.kind != _BFLOAT:
        return np.from_dlpack(exporter)  # type: ignore[arg-type]
    with jax.enable_x64(True):
        return jax.numpy.from_dlpack(exporter).copy()
