"""Window functions, made on the host. A periodic window is the symmetric one of length `n + 1` without its end."""

from collections.abc import Callable

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_int
from mindspore._ops.arguments import DType, as_number, numpy_dtype
from mindspore._ops.base import Tensor, as_tensor

__all__ = ["bartlett_window", "blackman_window", "hamming_window", "hann_window", "kaiser_window"]


def _window(symmetric: Callable[[int], np.ndarray], length: int | Tensor, periodic: bool, dtype: DType) -> Tensor:
    size = check_int("window", "window_length", as_number(length), 0)
    values = np.ones(size) if size <= 1 else symmetric(size + periodic)[:size]
    return as_tensor(values.astype(numpy_dtype(dtype)))


def bartlett_window(window_length: int | Tensor, periodic: bool = True, *, dtype: DType = None) -> Tensor:
    """The triangular window."""
    return _window(np.bartlett, window_length, periodic, dtype)


def blackman_window(window_length: int | Tensor, periodic: bool = True, *, dtype: DType = None) -> Tensor:
    """The Blackman window."""
    return _window(np.blackman, window_length, periodic, dtype)


def hann_window(window_length: int | Tensor, periodic: bool = True, *, dtype: DType = None) -> Tensor:
    """The Hann window, float64 by default."""
    return _window(np.hanning, window_length, periodic, dtype or mstype.float64)


def hamming_window(
    window_length: int | Tensor, periodic: bool = True, alpha: float = 0.54, beta: float = 0.46, *, dtype: DType = None
) -> Tensor:
    """The window `alpha - beta * cos(2πi / n)`."""
    return _window(lambda size: alpha - beta * np.cos(np.linspace(0, 2 * np.pi, size)), window_length, periodic, dtype)


def kaiser_window(
    window_length: int | Tensor, periodic: bool = True, beta: float = 12.0, *, dtype: DType = None
) -> Tensor:
    """The Kaiser window, float64 by default."""
    return _window(lambda size: np.kaiser(size, beta), window_length, periodic, dtype or mstype.float64)
