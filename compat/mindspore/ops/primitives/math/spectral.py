"""Operator classes for Fourier transforms and windows."""

from collections.abc import Sequence

from mindspore import _dtype as mstype
from mindspore._ops.arguments import DType
from mindspore._ops.base import Tensor
from mindspore._ops.math import spectral, windows
from mindspore.ops.primitive import Primitive

__all__ = ["FFTWithSize", "STFT", "BartlettWindow", "BlackmanWindow", "HammingWindow"]


class FFTWithSize(Primitive):
    """A Fourier transform over the last `signal_ndim` axes; `real` says that the signal's side is real."""

    def __init__(
        self,
        signal_ndim: int,
        inverse: bool,
        real: bool,
        norm: str = "backward",
        onesided: bool = True,
        signal_sizes: Sequence[int] = (),
    ) -> None:
        super().__init__()
        self.signal_ndim, self.inverse, self.real = signal_ndim, inverse, real
        self.norm, self.onesided, self.signal_sizes = norm, onesided, signal_sizes

    def __call__(self, x: Tensor) -> Tensor:
        axes = tuple(range(-self.signal_ndim, 0))
        if self.real and self.inverse:
            sizes = self.signal_sizes or (None if self.onesided else x.shape[-self.signal_ndim :])
            return spectral.irfftn(x, sizes, axes, self.norm)
        transform = spectral.ifftn if self.inverse else spectral.rfftn if self.real and self.onesided else spectral.fftn
        return transform(x, None, axes, self.norm)


class STFT(Primitive):
    """`stft` without centring."""

    def __init__(
        self, n_fft: int, hop_length: int, win_length: int, normalized: bool, onesided: bool, return_complex: bool
    ) -> None:
        super().__init__()
        self.n_fft, self.hop_length, self.win_length = n_fft, hop_length, win_length
        self.normalized, self.onesided, self.return_complex = normalized, onesided, return_complex

    def __call__(self, x: Tensor, window: Tensor) -> Tensor:
        return spectral.stft(
            x,
            self.n_fft,
            self.hop_length,
            self.win_length,
            window,
            center=False,
            normalized=self.normalized,
            onesided=self.onesided,
            return_complex=self.return_complex,
        )


class _Window(Primitive):
    def __init__(self, periodic: bool = True, dtype: DType = mstype.float32) -> None:
        super().__init__()
        self.periodic, self.dtype = periodic, dtype


class BartlettWindow(_Window):
    """See `bartlett_window`."""

    def __call__(self, window_length: Tensor) -> Tensor:
        return windows.bartlett_window(window_length, self.periodic, dtype=self.dtype)


class BlackmanWindow(_Window):
    """See `blackman_window`."""

    def __call__(self, window_length: Tensor) -> Tensor:
        return windows.blackman_window(window_length, self.periodic, dtype=self.dtype)


class HammingWindow(_Window):
    """See `hamming_window`."""

    def __init__(
        self, periodic: bool = True, alpha: float = 0.54, beta: float = 0.46, dtype: DType = mstype.float32
    ) -> None:
        super().__init__(periodic, dtype)
        self.alpha, self.beta = alpha, beta

    def __call__(self, length: Tensor) -> Tensor:
        return windows.hamming_window(length, self.periodic, self.alpha, self.beta, dtype=self.dtype)
