"""Fourier transforms. `norm` is "backward" (the default), "ortho" or "forward"."""

from collections.abc import Callable, Sequence

import jax.numpy as jnp
import numpy as np
from jax.numpy import fft as jax_fft

from mindspore import _dtype as mstype
from mindspore._checks import check_choice, check_int, check_tensor
from mindspore._ops.arguments import Axis, DType, as_ints, first_given, float_input, numpy_dtype
from mindspore._ops.base import Tensor, as_tensor, cast, dispatch
from mindspore._ops.math.unary import view_as_real
from msjax.ops import spectral as kernels

__all__ = [
    "fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "fft2", "ifft2", "rfft2", "irfft2", "hfft2", "ihfft2", "fftn",
    "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn", "fftshift", "ifftshift", "fftfreq", "rfftfreq", "stft",
]  # fmt: skip

Sizes = Sequence[int] | int | None


def _signal(owner: str, x: Tensor) -> Tensor:
    x = float_input(owner, x)
    return cast(x, mstype.float32) if x.dtype in (mstype.float16, mstype.bfloat16) else x


def _transform(kernel: Callable, x: Tensor, sizes: Sizes, axes: Axis, norm: str | None) -> Tensor:
    check_choice(kernel.__name__, "norm", norm, (None, "backward", "ortho", "forward"))
    sizes, axes = (None if value is None else as_ints(value) for value in (sizes, axes))
    return dispatch(kernel, _signal(kernel.__name__, x), s=sizes, axes=axes, norm=norm)


def fft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The transform along one axis, cut or padded to `n`."""
    return _transform(jax_fft.fftn, input, n, dim, norm)


def ifft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The inverse of `fft`."""
    return _transform(jax_fft.ifftn, input, n, dim, norm)


def rfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The non-negative frequencies of a real signal."""
    return _transform(jax_fft.rfftn, input, n, dim, norm)


def irfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The inverse of `rfft`."""
    return _transform(jax_fft.irfftn, input, n, dim, norm)


def hfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The real transform of a signal with Hermitian symmetry."""
    return _transform(kernels.hfftn, input, n, dim, norm)


def ihfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None) -> Tensor:
    """The inverse of `hfft`."""
    return _transform(kernels.ihfftn, input, n, dim, norm)


def fft2(input: Tensor, s: Sizes = None, dim: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    """`fft` over two axes."""
    return _transform(jax_fft.fftn, input, s, dim, norm)


def ifft2(input: Tensor, s: Sizes = None, dim: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    """`ifft` over two axes."""
    return _transform(jax_fft.ifftn, input, s, dim, norm)


def rfft2(input: Tensor, s: Sizes = None, dim: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    """`rfft` over two axes."""
    return _transform(jax_fft.rfftn, input, s, dim, norm)


def irfft2(input: Tensor, s: Sizes = None, dim: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    """`irfft` over two axes."""
    return _transform(jax_fft.irfftn, input, s, dim, norm)


def hfft2(input: Tensor, s: Sizes = None, dim: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    """`hfft` over two axes."""
    return _transform(kernels.hfftn, input, s, dim, norm)


def ihfft2(input: Tensor, s: Sizes = None, dim: Axis = (-2, -1), norm: str | None = None) -> Tensor:
    """`ihfft` over two axes."""
    return _transform(kernels.ihfftn, input, s, dim, norm)


def fftn(input: Tensor, s: Sizes = None, dim: Axis = None, norm: str | None = None) -> Tensor:
    """`fft` over any axes, by default all."""
    return _transform(jax_fft.fftn, input, s, dim, norm)


def ifftn(input: Tensor, s: Sizes = None, dim: Axis = None, norm: str | None = None) -> Tensor:
    """`ifft` over any axes."""
    return _transform(jax_fft.ifftn, input, s, dim, norm)


def rfftn(input: Tensor, s: Sizes = None, dim: Axis = None, norm: str | None = None) -> Tensor:
    """`rfft` over any axes."""
    return _transform(jax_fft.rfftn, input, s, dim, norm)


def irfftn(input: Tensor, s: Sizes = None, dim: Axis = None, norm: str | None = None) -> Tensor:
    """`irfft` over any axes."""
    return _transform(jax_fft.irfftn, input, s, dim, norm)


def hfftn(input: Tensor, s: Sizes = None, dim: Axis = None, norm: str | None = None) -> Tensor:
    """`hfft` over any axes."""
    return _transform(kernels.hfftn, input, s, dim, norm)


def ihfftn(input: Tensor, s: Sizes = None, dim: Axis = None, norm: str | None = None) -> Tensor:
    """`ihfft` over any axes."""
    return _transform(kernels.ihfftn, input, s, dim, norm)


def fftshift(input: Tensor, dim: Axis = None) -> Tensor:
    """Move frequency zero to the centre."""
    return dispatch(jax_fft.fftshift, check_tensor("fftshift", "input", input), axes=dim)


def ifftshift(input: Tensor, dim: Axis = None) -> Tensor:
    """The inverse of `fftshift`."""
    return dispatch(jax_fft.ifftshift, check_tensor("ifftshift", "input", input), axes=dim)


def fftfreq(n: int, d: float = 1.0, dtype: DType = None) -> Tensor:
    """The frequencies of `fft` for samples `d` apart."""
    return as_tensor(np.fft.fftfreq(n, d).astype(numpy_dtype(dtype)))


def rfftfreq(n: int, d: float = 1.0, dtype: DType = None) -> Tensor:
    """The frequencies of `rfft` for samples `d` apart."""
    return as_tensor(np.fft.rfftfreq(n, d).astype(numpy_dtype(dtype)))


def stft(
    x: Tensor,
    n_fft: int,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Tensor | None = None,
    center: bool = True,
    pad_mode: str = "REFLECT",
    normalized: bool = False,
    onesided: bool | None = None,
    return_complex: bool | None = None,
) -> Tensor:
    """The short-time transform, as `(..., frequency, frame)`; a real result has a last axis for the two parts."""
    x, win_length = _signal("stft", x), first_given(win_length, n_fft)
    if window is None:
        window = dispatch(jnp.ones, shape=win_length, dtype=np.float32)
    if window.shape != (win_length,):
        raise ValueError(f"For 'stft', the window must have shape ({win_length},), but got {window.shape}.")
    is_complex = x.dtype.is_complex or window.dtype.is_complex
    mode = check_choice("stft", "pad_mode", pad_mode.lower(), ("reflect", "symmetric", "constant"))
    spectrum = dispatch(
        kernels.stft,
        x,
        window,
        size=n_fft,
        hop=check_int("stft", "hop_length", first_given(hop_length, n_fft // 4), 1),
        pad_mode=mode if center else None,
        normalized=normalized,
        onesided=first_given(onesided, not is_complex),
    )
    return spectrum if first_given(return_complex, is_complex) else view_as_real(spectrum)
