"""Filters and effects on waveforms of shape (..., time)."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mindspore._checks import check_choice, check_int, check_number
from mindspore.dataset._random import array_stream
from mindspore.dataset.audio._base import (
    AudioTensorOperation,
    DensityFunction,
    FadeShape,
    GainType,
    Interpolation,
    Modulation,
    ResampleMethod,
)
from msjax.data import filters


class _Designed(AudioTensorOperation):
    """A second-order filter, designed from a sample rate and a quality factor. Its output is clipped to [-1, 1]."""

    def __init__(
        self, design: Callable[..., filters.Coefficients], sample_rate: int, q: float, **settings: Any
    ) -> None:
        check_int(type(self).__name__, "sample_rate", sample_rate, 1)
        check_number(type(self).__name__, "Q", q, 0, 1, open_low=True)
        super().__init__(filters.lfilter, *design(rate=sample_rate, q=q, **settings))


class AllpassBiquad(_Designed):
    """Shift phases around a frequency, keeping amplitudes."""

    def __init__(self, sample_rate: int, central_freq: float, Q: float = 0.707) -> None:
        super().__init__(filters.two_pole, sample_rate, Q, kind="allpass", frequency=central_freq)


class BandrejectBiquad(_Designed):
    """Remove a band of frequencies."""

    def __init__(self, sample_rate: int, central_freq: float, Q: float = 0.707) -> None:
        super().__init__(filters.two_pole, sample_rate, Q, kind="bandreject", frequency=central_freq)


class HighpassBiquad(_Designed):
    """Remove low frequencies."""

    def __init__(self, sample_rate: int, cutoff_freq: float, Q: float = 0.707) -> None:
        super().__init__(filters.two_pole, sample_rate, Q, kind="highpass", frequency=cutoff_freq)


class LowpassBiquad(_Designed):
    """Remove high frequencies."""

    def __init__(self, sample_rate: int, cutoff_freq: float, Q: float = 0.707) -> None:
        super().__init__(filters.two_pole, sample_rate, Q, kind="lowpass", frequency=cutoff_freq)


class BandpassBiquad(_Designed):
    """Keep a band, with a peak gain of 1, or of Q with `const_skirt_gain`."""

    def __init__(self, sample_rate: int, central_freq: float, Q: float = 0.707, const_skirt_gain: bool = False) -> None:
        kind = "bandpass_skirt" if const_skirt_gain else "bandpass"
        super().__init__(filters.two_pole, sample_rate, Q, kind=kind, frequency=central_freq)


class BandBiquad(_Designed):
    """A resonator, scaled for pitched sound or for `noise`."""

    def __init__(self, sample_rate: int, central_freq: float, Q: float = 0.707, noise: bool = False) -> None:
        super().__init__(filters.band, sample_rate, Q, frequency=central_freq, noise=noise)


class BassBiquad(_Designed):
    """Boost or cut low frequencies by `gain` dB."""

    def __init__(self, sample_rate: int, gain: float, central_freq: float = 100.0, Q: float = 0.707) -> None:
        super().__init__(filters.shelf, sample_rate, Q, frequency=central_freq, gain_db=gain, high=False)


class TrebleBiquad(_Designed):
    """Boost or cut high frequencies by `gain` dB."""

    def __init__(self, sample_rate: int, gain: float, central_freq: float = 3000, Q: float = 0.707) -> None:
        super().__init__(filters.shelf, sample_rate, Q, frequency=central_freq, gain_db=gain, high=True)


class EqualizerBiquad(_Designed):
    """Boost or cut a band by `gain` dB."""

    def __init__(self, sample_rate: int, center_freq: float, gain: float, Q: float = 0.707) -> None:
        super().__init__(filters.peak, sample_rate, Q, frequency=center_freq, gain_db=gain)


class DeemphBiquad(AudioTensorOperation):
    """Undo the pre-emphasis of a compact disc."""

    def __init__(self, sample_rate: int) -> None:
        super().__init__(
            filters.lfilter,
            *filters.deemphasis(check_choice("DeemphBiquad", "sample_rate", sample_rate, filters.DEEMPHASIS)),
        )


class RiaaBiquad(AudioTensorOperation):
    """The playback equalisation of vinyl records."""

    def __init__(self, sample_rate: int) -> None:
        super().__init__(
            filters.lfilter, *filters.riaa(check_choice("RiaaBiquad", "sample_rate", sample_rate, filters.RIAA))
        )


class Biquad(AudioTensorOperation):
    """A second-order filter with these coefficients."""

    def __init__(self, b0: float, b1: float, b2: float, a0: float, a1: float, a2: float) -> None:
        super().__init__(filters.lfilter, (b0, b1, b2), (a0, a1, a2))


class LFilter(AudioTensorOperation):
    """A recursive filter; `clamp` clips its output to [-1, 1]."""

    def __init__(self, a_coeffs: Sequence[float], b_coeffs: Sequence[float], clamp: bool = True) -> None:
        super().__init__(filters.lfilter, b_coeffs, a_coeffs, clamp)


class Filtfilt(AudioTensorOperation):
    """`LFilter` forwards, then backwards."""

    def __init__(self, a_coeffs: Sequence[float], b_coeffs: Sequence[float], clamp: bool = True) -> None:
        super().__init__(filters.filtfilt, b_coeffs, a_coeffs, clamp)


class Contrast(AudioTensorOperation):
    """Make the sound louder by compressing it."""

    def __init__(self, enhancement_amount: float = 75.0) -> None:
        super().__init__(filters.contrast, check_number("Contrast", "enhancement_amount", enhancement_amount, 0, 100))


class DCShift(AudioTensorOperation):
    """Add a constant; `limiter_gain` softens the peaks that would clip."""

    def __init__(self, shift: float, limiter_gain: float | None = None) -> None:
        super().__init__(filters.dc_shift, check_number("DCShift", "shift", shift, -2, 2), limiter_gain or shift)


class Fade(AudioTensorOperation):
    """Fade in and out over these numbers of samples."""

    def __init__(self, fade_in_len: int = 0, fade_out_len: int = 0, fade_shape: FadeShape = FadeShape.LINEAR) -> None:
        lengths = (check_int("Fade", "a length", length, 0) for length in (fade_in_len, fade_out_len))
        super().__init__(filters.fade, *lengths, FadeShape(fade_shape))


class Gain(AudioTensorOperation):
    """Amplify by `gain_db`."""

    def __init__(self, gain_db: float = 1.0) -> None:
        super().__init__(np.multiply, 10 ** (gain_db / 20))


class Vol(AudioTensorOperation):
    """Change the volume, then clip to [-1, 1]."""

    def __init__(self, gain: float, gain_type: GainType = GainType.AMPLITUDE) -> None:
        if gain_type != GainType.DB:
            check_number("Vol", "gain", gain, 0)
        factor = 10 ** (gain / 20) if gain_type == GainType.DB else gain ** (0.5 if gain_type == GainType.POWER else 1)
        super().__init__(filters.lfilter, [factor], [1])


class Overdrive(AudioTensorOperation):
    """Distort; `color` adds even harmonics."""

    def __init__(self, gain: float = 20.0, color: float = 20.0) -> None:
        super().__init__(
            filters.overdrive,
            check_number("Overdrive", "gain", gain, 0, 100),
            check_number("Overdrive", "color", color, 0, 100),
        )


class MuLawEncoding(AudioTensorOperation):
    """Compand values in [-1, 1] to int32 codes."""

    def __init__(self, quantization_channels: int = 256) -> None:
        super().__init__(
            filters.mu_law_encode, check_int("MuLawEncoding", "quantization_channels", quantization_channels, 2)
        )


class MuLawDecoding(AudioTensorOperation):
    """The inverse of `MuLawEncoding`."""

    def __init__(self, quantization_channels: int = 256) -> None:
        super().__init__(
            filters.mu_law_decode, check_int("MuLawDecoding", "quantization_channels", quantization_channels, 2)
        )


class Phaser(AudioTensorOperation):
    """Feed the sound back through a sweeping delay."""

    def __init__(
        self,
        sample_rate: int,
        gain_in: float = 0.4,
        gain_out: float = 0.74,
        delay_ms: float = 3.0,
        decay: float = 0.4,
        mod_speed: float = 0.5,
        sinusoidal: bool = True,
    ) -> None:
        check_number("Phaser", "mod_speed", mod_speed, 0.1, 2)
        super().__init__(filters.phaser, sample_rate, gain_in, gain_out, delay_ms, decay, mod_speed, sinusoidal)


class Flanger(AudioTensorOperation):
    """Mix (..., channel, time) with a copy whose delay sweeps."""

    def __init__(
        self,
        sample_rate: int,
        delay: float = 0.0,
        depth: float = 2.0,
        regen: float = 0.0,
        width: float = 71.0,
        speed: float = 0.5,
        phase: float = 25.0,
        modulation: Modulation = Modulation.SINUSOIDAL,
        interpolation: Interpolation = Interpolation.LINEAR,
    ) -> None:
        check_number("Flanger", "speed", speed, 0.1, 10)
        shapes = modulation == Modulation.SINUSOIDAL, interpolation == Interpolation.QUADRATIC
        super().__init__(filters.flanger, sample_rate, delay, depth, regen, width, speed, phase, *shapes)


class Resample(AudioTensorOperation):
    """Change the sample rate."""

    def __init__(
        self,
        orig_freq: float = 16000,
        new_freq: float = 16000,
        resample_method: ResampleMethod = ResampleMethod.SINC_INTERPOLATION,
        lowpass_filter_width: int = 6,
        rolloff: float = 0.99,
        beta: float | None = None,
    ) -> None:
        rates = (int(check_number("Resample", "a frequency", rate, 1)) for rate in (orig_freq, new_freq))
        kaiser = (beta or 14.769656459379492) if resample_method == ResampleMethod.KAISER_WINDOW else None
        super().__init__(filters.resample, *rates, lowpass_filter_width, rolloff, kaiser)


class DetectPitchFrequency(AudioTensorOperation):
    """The pitch of each frame in Hz, smoothed over `win_length` frames."""

    _keeps_float64 = False

    def __init__(
        self,
        sample_rate: int,
        frame_time: float = 0.01,
        win_length: int = 30,
        freq_low: int = 85,
        freq_high: int = 3400,
    ) -> None:
        super().__init__(filters.pitch, sample_rate, frame_time, win_length, freq_low, freq_high)


class Dither(AudioTensorOperation):
    """Round to 16 bits with a little noise."""

    def __init__(self, density_function: DensityFunction = DensityFunction.TPDF, noise_shaping: bool = False) -> None:
        super().__init__(filters.dither, DensityFunction(density_function), noise_shaping)

    def _draw(self, array: np.ndarray) -> tuple:
        return (array_stream(),)
