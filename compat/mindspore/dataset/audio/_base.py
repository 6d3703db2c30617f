"""The base class and enumerations of audio transforms."""

from collections.abc import Callable
from enum import StrEnum
from typing import Any

import numpy as np

from mindspore.dataset.transforms._base import TensorOperation


class AudioTensorOperation(TensorOperation):
    """Calls `function(array, *settings)` in float64. Results are float32, unless the input is float64."""

    _keeps_float64 = True

    def __init__(self, function: Callable[..., Any], *settings: Any) -> None:
        self._function, self._settings = function, settings

    def _apply(self, array: np.ndarray, *drawn: Any) -> np.ndarray:
        if array.dtype.kind not in "iuf" or not array.ndim:
            raise ValueError(f"the input must be an array of numbers, but is {array.dtype} of shape {array.shape}")
        result = np.asarray(self._function(array.astype(np.float64), *self._settings, *drawn))
        wide = self._keeps_float64 and array.dtype == np.float64
        return result.astype(np.float32) if result.dtype.kind == "f" and not wide else result


class BorderType(StrEnum):
    """How a waveform is padded."""

    CONSTANT = "constant"
    EDGE = "edge"
    REFLECT = "reflect"
    SYMMETRIC = "symmetric"


class DensityFunction(StrEnum):
    """The noise of `Dither`: triangular, rectangular or Gaussian."""

    TPDF = "TPDF"
    RPDF = "RPDF"
    GPDF = "GPDF"


class FadeShape(StrEnum):
    """The curve of `Fade`."""

    QUARTER_SINE = "quarter_sine"
    HALF_SINE = "half_sine"
    LINEAR = "linear"
    LOGARITHMIC = "logarithmic"
    EXPONENTIAL = "exponential"


class GainType(StrEnum):
    """The unit of `Vol`'s gain."""

    AMPLITUDE = "amplitude"
    POWER = "power"
    DB = "db"


class Interpolation(StrEnum):
    """How `Flanger` reads between samples."""

    LINEAR = "linear"
    QUADRATIC = "quadratic"


class MelType(StrEnum):
    """The mel scale's formula."""

    HTK = "htk"
    SLANEY = "slaney"


class Modulation(StrEnum):
    """The sweep of `Flanger`."""

    SINUSOIDAL = "sinusoidal"
    TRIANGULAR = "triangular"


class NormMode(StrEnum):
    """The scaling of a DCT."""

    ORTHO = "ortho"
    NONE = "none"


class NormType(StrEnum):
    """Whether mel filters have equal areas."""

    SLANEY = "slaney"
    NONE = "none"


class ResampleMethod(StrEnum):
    """The window of `Resample`: Hann or Kaiser."""

    SINC_INTERPOLATION = "sinc_interpolation"
    KAISER_WINDOW = "kaiser_window"


class ScaleType(StrEnum):
    """What a spectrogram holds."""

    POWER = "power"
    MAGNITUDE = "magnitude"


class WindowType(StrEnum):
    """The window of a short-time Fourier transform."""

    BARTLETT = "bartlett"
    BLACKMAN = "blackman"
    HAMMING = "hamming"
    HANN = "hann"
    KAISER = "kaiser"
