"""Transforms that make, change or invert spectrograms. Complex values are pairs along a last axis."""

from collections.abc import Sequence

import numpy as np

from mindspore._checks import check_choice, check_int, check_number
from mindspore.dataset._random import array_stream, stream
from mindspore.dataset.audio._base import (
    AudioTensorOperation,
    BorderType,
    MelType,
    NormMode,
    NormType,
    ScaleType,
    WindowType,
)
from mindspore.dataset.transforms._base import TensorOperation
from msjax.data import spectra
from msjax.data.spectra import Stft, as_complex, as_pairs


def melscale_fbanks(
    n_freqs: int,
    f_min: float,
    f_max: float,
    n_mels: int,
    sample_rate: int,
    norm: NormType = NormType.NONE,
    mel_type: MelType = MelType.HTK,
) -> np.ndarray:
    """The (n_freqs, n_mels) matrix from frequency bins to mel bands."""
    shapes = norm == NormType.SLANEY, mel_type == MelType.SLANEY
    return spectra.mel_filters(n_freqs, f_min, f_max, n_mels, sample_rate, *shapes).astype(np.float32)


def linear_fbanks(n_freqs: int, f_min: float, f_max: float, n_filter: int, sample_rate: int) -> np.ndarray:
    """The (n_freqs, n_filter) matrix from frequency bins to evenly spaced bands."""
    return spectra.linear_filters(n_freqs, f_min, f_max, n_filter, sample_rate).astype(np.float32)


def create_dct(n_mfcc: int, n_mels: int, norm: NormMode = NormMode.NONE) -> np.ndarray:
    """The (n_mels, n_mfcc) matrix of a type-II DCT."""
    return spectra.dct_matrix(n_mfcc, n_mels, norm == NormMode.ORTHO).astype(np.float32)


class Spectrogram(AudioTensorOperation):
    """(..., frequency, time) magnitudes to the `power`; a power of 0 gives complex values."""

    def __init__(
        self,
        n_fft: int = 400,
        win_length: int | None = None,
        hop_length: int | None = None,
        pad: int = 0,
        window: WindowType = WindowType.HANN,
        power: float = 2.0,
        normalized: bool = False,
        center: bool = True,
        pad_mode: BorderType = BorderType.REFLECT,
        onesided: bool = True,
    ) -> None:
        stft = Stft(n_fft, win_length, hop_length, pad, window, normalized, center, pad_mode, onesided)
        super().__init__(stft.power, check_number("Spectrogram", "power", power, 0))


class InverseSpectrogram(AudioTensorOperation):
    """The waveform of a complex spectrogram."""

    def __init__(
        self,
        length: int | None = None,
        n_fft: int = 400,
        win_length: int | None = None,
        hop_length: int | None = None,
        pad: int = 0,
        window: WindowType = WindowType.HANN,
        normalized: bool = False,
        center: bool = True,
        pad_mode: BorderType = BorderType.REFLECT,
        onesided: bool = True,
    ) -> None:
        stft = Stft(n_fft, win_length, hop_length, pad, window, normalized, center, pad_mode, onesided)
        super().__init__(lambda pairs: stft.inverse(as_complex(pairs), length))


class MelScale(AudioTensorOperation):
    """Sum frequency bins into mel bands."""

    def __init__(
        self,
        n_mels: int = 128,
        sample_rate: int = 16000,
        f_min: float = 0.0,
        f_max: float | None = None,
        n_stft: int = 201,
        norm: NormType = NormType.NONE,
        mel_type: MelType = MelType.HTK,
    ) -> None:
        bank = melscale_fbanks(n_stft, f_min, f_max or sample_rate // 2, n_mels, sample_rate, norm, mel_type)
        super().__init__(lambda spectrum: bank.T @ spectrum)


class InverseMelScale(AudioTensorOperation):
    """Estimate frequency bins from mel bands; `sgdargs` may set "sgd_lr" and "sgd_momentum"."""

    def __init__(
        self,
        n_stft: int,
        n_mels: int = 128,
        sample_rate: int = 16000,
        f_min: float = 0.0,
        f_max: float | None = None,
        max_iter: int = 100000,
        tolerance_loss: float = 1e-05,
        tolerance_change: float = 1e-08,
        sgdargs: dict | None = None,
        norm: NormType = NormType.NONE,
        mel_type: MelType = MelType.HTK,
    ) -> None:
        bank = melscale_fbanks(n_stft, f_min, f_max or sample_rate // 2, n_mels, sample_rate, norm, mel_type)
        descent = {"sgd_lr": 0.1, "sgd_momentum": 0.9} | (sgdargs or {})
        for name in descent:
            check_choice("InverseMelScale", "a key of sgdargs", name, ("sgd_lr", "sgd_momentum"))
        super().__init__(spectra.invert_filters, bank, max_iter, (tolerance_loss, tolerance_change), *descent.values())

    def _draw(self, array: np.ndarray) -> tuple:
        return (array_stream(),)


class MelSpectrogram(AudioTensorOperation):
    """`Spectrogram`, then `MelScale`."""

    def __init__(
        self,
        sample_rate: int = 16000,
        n_fft: int = 400,
        win_length: int | None = None,
        hop_length: int | None = None,
        f_min: float = 0.0,
        f_max: float | None = None,
        pad: int = 0,
        n_mels: int = 128,
        window: WindowType = WindowType.HANN,
        power: float = 2.0,
        normalized: bool = False,
        center: bool = True,
        pad_mode: BorderType = BorderType.REFLECT,
        onesided: bool = True,
        norm: NormType = NormType.NONE,
        mel_scale: MelType = MelType.HTK,
    ) -> None:
        stft = Stft(n_fft, win_length, hop_length, pad, window, normalized, center, pad_mode, onesided)
        bank = melscale_fbanks(n_fft // 2 + 1, f_min, f_max or sample_rate // 2, n_mels, sample_rate, norm, mel_scale)
        super().__init__(lambda wave: bank.T @ stft.power(wave, power)[..., : len(bank), :])


class MFCC(AudioTensorOperation):
    """Cepstral coefficients of the `MelSpectrogram` that `melkwargs` describes."""

    _keeps_float64 = False

    def __init__(
        self,
        sample_rate: int = 16000,
        n_mfcc: int = 40,
        dct_type: int = 2,
        norm: NormMode = NormMode.ORTHO,
        log_mels: bool = False,
        melkwargs: dict | None = None,
    ) -> None:
        check_choice("MFCC", "dct_type", dct_type, (2,))
        mel, n_mels = MelSpectrogram(sample_rate, **melkwargs or {}), (melkwargs or {}).get("n_mels", 128)
        dct = create_dct(check_int("MFCC", "n_mfcc", n_mfcc, 1, n_mels), n_mels, norm)
        super().__init__(lambda wave: spectra.cepstrum(mel._apply(wave), dct, log_mels))


class LFCC(AudioTensorOperation):
    """Cepstral coefficients of evenly spaced bands of the `Spectrogram` that `speckwargs` describes."""

    _keeps_float64 = False

    def __init__(
        self,
        sample_rate: int = 16000,
        n_filter: int = 128,
        n_lfcc: int = 40,
        f_min: float = 0.0,
        f_max: float | None = None,
        dct_type: int = 2,
        norm: NormMode = NormMode.ORTHO,
        log_lf: bool = False,
        speckwargs: dict | None = None,
    ) -> None:
        check_choice("LFCC", "dct_type", dct_type, (2,))
        spectrogram, bins = Spectrogram(**speckwargs or {}), (speckwargs or {}).get("n_fft", 400) // 2 + 1
        bank = linear_fbanks(bins, f_min, f_max or sample_rate // 2, n_filter, sample_rate)
        dct = create_dct(n_lfcc, n_filter, norm)
        super().__init__(lambda wave: spectra.cepstrum(bank.T @ spectrogram._apply(wave), dct, log_lf))


class SpectralCentroid(AudioTensorOperation):
    """Each frame's mean frequency, weighted by magnitude."""

    def __init__(
        self,
        sample_rate: int,
        n_fft: int = 400,
        win_length: int | None = None,
        hop_length: int | None = None,
        pad: int = 0,
        window: WindowType = WindowType.HANN,
    ) -> None:
        stft = Stft(n_fft, win_length, hop_length, pad, window)
        super().__init__(lambda wave: spectra.centroid(stft.power(wave, 1), sample_rate))


class GriffinLim(AudioTensorOperation):
    """Estimate a waveform from a spectrogram that has no phases."""

    def __init__(
        self,
        n_fft: int = 400,
        n_iter: int = 32,
        win_length: int | None = None,
        hop_length: int | None = None,
        window_type: WindowType = WindowType.HANN,
        power: float = 2.0,
        momentum: float = 0.99,
        length: int | None = None,
        rand_init: bool = True,
    ) -> None:
        stft = Stft(n_fft, win_length, hop_length, window=window_type)
        super().__init__(
            lambda x, rng: spectra.griffin_lim(
                x ** (1 / power), stft, n_iter, momentum, length, rng if rand_init else None
            )
        )

    def _draw(self, array: np.ndarray) -> tuple:
        return (array_stream(),)


class PhaseVocoder(AudioTensorOperation):
    """Make a complex spectrogram `rate` times as fast, at the same pitch."""

    def __init__(self, rate: float, phase_advance: np.ndarray) -> None:
        check_number("PhaseVocoder", "rate", rate, 0, open_low=True)
        super().__init__(lambda pairs: as_pairs(spectra.stretch(as_complex(pairs), rate, phase_advance)))


class TimeStretch(PhaseVocoder):
    """`PhaseVocoder` for frames `hop_length` apart."""

    def __init__(self, hop_length: int | None = None, n_freq: int = 201, fixed_rate: float | None = None) -> None:
        super().__init__(fixed_rate or 1, spectra.phase_advance(hop_length or n_freq - 1, n_freq))

    def _accept(self, value: np.ndarray) -> np.ndarray:
        return np.array(super()._accept(value), copy=None, ndmin=4)


class PitchShift(AudioTensorOperation):
    """Raise a waveform's pitch by `n_steps`, keeping its length."""

    def __init__(
        self,
        sample_rate: int,
        n_steps: int,
        bins_per_octave: int = 12,
        n_fft: int = 512,
        win_length: int | None = None,
        hop_length: int | None = None,
        window: WindowType = WindowType.HANN,
    ) -> None:
        stft = Stft(n_fft, win_length, hop_length or (win_length or n_fft) // 4, window=window)
        super().__init__(spectra.shift_pitch, stft, sample_rate, n_steps / bins_per_octave)


class AmplitudeToDB(AudioTensorOperation):
    """Convert to decibels, down to `top_db` below the loudest value."""

    def __init__(
        self,
        stype: ScaleType = ScaleType.POWER,
        ref_value: float = 1.0,
        amin: float = 1e-10,
        top_db: float | None = 80.0,
    ) -> None:
        super().__init__(spectra.to_decibels, 10 if stype == ScaleType.POWER else 20, ref_value, amin, top_db)


class DBToAmplitude(AudioTensorOperation):
    """Convert from decibels: to power if `power` is 1, to amplitude if it is 0.5."""

    def __init__(self, ref: float, power: float) -> None:
        super().__init__(spectra.from_decibels, ref, power)


class Angle(AudioTensorOperation):
    """The phase of complex values."""

    def __init__(self) -> None:
        super().__init__(lambda pairs: np.angle(as_complex(pairs)))


class ComplexNorm(AudioTensorOperation):
    """The magnitude of complex values, to the `power`."""

    def __init__(self, power: float = 1.0) -> None:
        super().__init__(lambda pairs: np.abs(as_complex(pairs)) ** power)


class Magphase(TensorOperation):
    """Two columns: `ComplexNorm` and `Angle`."""

    def __init__(self, power: float = 1.0) -> None:
        self._parts = ComplexNorm(power), Angle()

    def _run(self, inputs: Sequence) -> Sequence:
        return [part._run(inputs)[0] for part in self._parts]


class ComputeDeltas(AudioTensorOperation):
    """The slope over time, fitted to `win_length` frames."""

    def __init__(self, win_length: int = 5, pad_mode: BorderType = BorderType.EDGE) -> None:
        super().__init__(spectra.deltas, check_int("ComputeDeltas", "win_length", win_length, 3), pad_mode)


class SlidingWindowCmn(AudioTensorOperation):
    """Normalise (..., time, feature) by the mean, and perhaps the variance, of a sliding window."""

    def __init__(
        self, cmn_window: int = 600, min_cmn_window: int = 100, center: bool = False, norm_vars: bool = False
    ) -> None:
        super().__init__(spectra.sliding_normalize, cmn_window, min_cmn_window, center, norm_vars)


class MaskAlongAxis(TensorOperation):
    """Set a band of frequencies (axis 1) or of frames (axis 2) to `mask_value`."""

    def __init__(self, mask_start: int, mask_width: int, mask_value: float, axis: int) -> None:
        self._start, self._width = (
            check_int(type(self).__name__, "mask_start", mask_start, 0),
            check_int(type(self).__name__, "the width", mask_width, 0),
        )
        self._value, self._axis = mask_value, check_choice(type(self).__name__, "axis", axis, (1, 2)) - 3
        self._random = False

    def _is_random(self) -> bool:
        return self._random

    def _apply(self, spectrum: np.ndarray) -> np.ndarray:
        start, width = self._start, self._width
        if self._random and spectrum.ndim > 1:
            width = stream().randint(0, width)
            start = stream().randint(0, max(spectrum.shape[self._axis] - width, 0))
        return spectra.mask(spectrum, start, width, self._value, self._axis)


class MaskAlongAxisIID(MaskAlongAxis):
    """`MaskAlongAxis` at a random place, up to `mask_param` wide."""

    def __init__(self, mask_param: int, mask_value: float, axis: int) -> None:
        super().__init__(0, mask_param, mask_value, axis)
        self._random = True


class FrequencyMasking(MaskAlongAxis):
    """Mask a band of frequencies: the one given, or with `iid_masks` a random one up to that wide."""

    def __init__(
        self, iid_masks: bool = False, freq_mask_param: int = 0, mask_start: int = 0, mask_value: float = 0.0
    ) -> None:
        super().__init__(mask_start, freq_mask_param, mask_value, 1)
        self._random = iid_masks


class TimeMasking(MaskAlongAxis):
    """Mask a run of frames: the one given, or with `iid_masks` a random one up to that long."""

    def __init__(
        self, iid_masks: bool = False, time_mask_param: int = 0, mask_start: int = 0, mask_value: float = 0.0
    ) -> None:
        super().__init__(mask_start, time_mask_param, mask_value, 2)
        self._random = iid_masks
