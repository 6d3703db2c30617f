"""Fourier transforms with NumPy's argument names; see the functions of the same name in `ops`."""

from mindspore import _ops
from mindspore._ops import fftfreq, rfftfreq
from mindspore._ops.arguments import Axis
from mindspore._ops.base import Tensor
from mindspore._ops.math.spectral import Sizes

__all__ = [
    "fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "fft2", "ifft2", "rfft2", "irfft2", "hfft2", "ihfft2", "fftn",
    "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn", "fftshift", "ifftshift", "fftfreq", "rfftfreq",
]  # fmt: skip


def fft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    return _ops.fft(a, n, axis, norm)


def ifft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    return _ops.ifft(a, n, axis, norm)


def rfft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    return _ops.rfft(a, n, axis, norm)


def irfft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    return _ops.irfft(a, n, axis, norm)


def hfft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    return _ops.hfft(a, n, axis, norm)


def ihfft(a: Tensor, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    return _ops.ihfft(a, n, axis, norm)


def fft2(a: Tensor, s: Sizes = None, axes: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    return _ops.fft2(a, s, axes, norm)


def ifft2(a: Tensor, s: Sizes = None, axes: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    return _ops.ifft2(a, s, axes, norm)


def rfft2(a: Tensor, s: Sizes = None, axes: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    return _ops.rfft2(a, s, axes, norm)


def irfft2(a: Tensor, s: Sizes = None, axes: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    return _ops.irfft2(a, s, axes, norm)


def hfft2(a: Tensor, s: Sizes = None, axes: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    return _ops.hfft2(a, s, axes, norm)


def ihfft2(a: Tensor, s: Sizes = None, axes: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    return _ops.ihfft2(a, s, axes, norm)


def fftn(a: Tensor, s: Sizes = None, axes: Axis = None, norm: str | None = None) -> Tensor:
    return _ops.fftn(a, s, axes, norm)


def ifftn(a: Tensor, s: Sizes = None, axes: Axis = None, norm: str | None = None) -> Tensor:
    return _ops.ifftn(a, s, axes, norm)


def rfftn(a: Tensor, s: Sizes = None, axes: Axis = None, norm: str | None = None) -> Tensor:
    return _ops.rfftn(a, s, axes, norm)


def irfftn(a: Tensor, s: Sizes = None, axes: Axis = None, norm: str | None = None) -> Tensor:
    return _ops.irfftn(a, s, axes, norm)


def hfftn(a: Tensor, s: Sizes = None, axes: Axis = None, norm: str | None = None) -> Tensor:
    return _ops.hfftn(a, s, axes, norm)


def ihfftn(a: Tensor, s: Sizes = None, axes: Axis = None, norm: str | None = None) -> Tensor:
    return _ops.ihfftn(a, s, axes, norm)


def fftshift(x: Tensor, axes: Axis = None) -> Tensor:
    return _ops.fftshift(x, axes)


def ifftshift(x: Tensor, axes: Axis = None) -> Tensor:
    return _ops.ifftshift(x, axes)
