"""Spectrograms, of shape (..., frequency, time), and what is computed from them."""

import dataclasses
import math

import numpy as np
from scipy import fft, ndimage, signal

from msjax.data.filters import resample


def _pad_last(array: np.ndarray, before: int, after: int, mode: str = "constant") -> np.ndarray:
    return np.pad(array, [(0, 0)] * (array.ndim - 1) + [(before, after)], mode)  # type: ignore[call-overload]


def as_complex(pairs: np.ndarray) -> np.ndarray:
    if pairs.shape[-1:] != (2,):
        raise ValueError(f"complex values need a last axis of 2, but the shape is {pairs.shape}")
    return pairs[..., 0] + 1j * pairs[..., 1]


def as_pairs(values: np.ndarray) -> np.ndarray:
    return np.stack([values.real, values.imag], -1)


@dataclasses.dataclass
class Stft:
    """A short-time Fourier transform. The window defaults to `n_fft` samples, and the hop to half the window."""

    n_fft: int = 400
    win_length: int | None = None
    hop_length: int | None = None
    pad: int = 0
    window: str = "hann"
    normalized: bool = False
    center: bool = True
    pad_mode: str = "reflect"
    onesided: bool = True

    def __post_init__(self) -> None:
        length = self.win_length or self.n_fft
        self.hop = self.hop_length or length // 2
        if not 0 < length <= self.n_fft or self.hop <= 0 or self.pad < 0:
            raise ValueError(f"the sizes must be positive, with the window no longer than n_fft, but got {self}")
        taper = signal.get_window(("kaiser", 12.0) if self.window == "kaiser" else self.window, length)
        self._taper = _pad_last(taper, (self.n_fft - length) // 2, (self.n_fft - length + 1) // 2)
        self._gain = np.linalg.norm(taper) if self.normalized else 1

    def forward(self, wave: np.ndarray) -> np.ndarray:
        margin = self.n_fft // 2 * self.center
        wave = _pad_last(_pad_last(wave, self.pad, self.pad), margin, margin, self.pad_mode)
        frames = np.lib.stride_tricks.sliding_window_view(wave, self.n_fft, -1)[..., :: self.hop, :] * self._taper
        return (fft.rfft if self.onesided else fft.fft)(frames).swapaxes(-1, -2) / self._gain

    def power(self, wave: np.ndarray, exponent: float) -> np.ndarray:
        """`|stft| ** exponent`; for an exponent of 0, the complex values as pairs."""
        return np.abs(self.forward(wave)) ** exponent if exponent else as_pairs(self.forward(wave))

    def inverse(self, spectrum: np.ndarray, length: int | None = None) -> np.ndarray:
        frames = fft.irfft(spectrum[..., : self.n_fft // 2 + 1, :] * self._gain, self.n_fft, axis=-2)
        total = self.n_fft + self.hop * (frames.shape[-1] - 1)
        wave, weight = np.zeros((*frames.shape[:-2], total)), np.zeros(total)
        for i in range(frames.shape[-1]):
            wave[..., i * self.hop : i * self.hop + self.n_fft] += frames[..., i] * self._taper
            weight[i * self.hop : i * self.hop + self.n_fft] += self._taper**2
        start = self.n_fft // 2 * self.center + (self.pad if length else 0)
        stop = start + length if length else total - start
        return _pad_last(wave / np.where(weight > 1e-11, weight, 1), 0, max(stop - total, 0))[..., start:stop]


def _triangles(n_freqs: int, rate: int, corners: np.ndarray) -> np.ndarray:
    offsets, gaps = corners - np.linspace(0, rate // 2, n_freqs)[:, np.newaxis], np.diff(corners)
    return np.maximum(0, np.minimum(-offsets[:, :-2] / gaps[:-1], offsets[:, 2:] / gaps[1:]))


def linear_filters(n_freqs: int, low: float, high: float, count: int, rate: int) -> np.ndarray:
    return _triangles(n_freqs, rate, np.linspace(low, high, count + 2))


def mel_filters(
    n_freqs: int, low: float, high: float, count: int, rate: int, equal_area: bool, slaney: bool
) -> np.ndarray:
    """(n_freqs, count) triangles, evenly spaced on HTK's mel scale or on Slaney's, which is linear below 1 kHz."""
    if not 0 <= low < high:
        raise ValueError(f"f_min must be at least 0 and below f_max, but they are {low} and {high}")
    if slaney:
        step = math.log(6.4) / 27
        first, last = (15 + math.log(hz / 1000) / step if hz >= 1000 else hz * 3 / 200 for hz in (low, high))
        mels = np.linspace(first, last, count + 2)
        corners = np.where(mels >= 15, 1000 * np.exp(step * (mels - 15)), mels * 200 / 3)
    else:
        corners = np.geomspace(700 + low, 700 + high, count + 2) - 700
    return _triangles(n_freqs, rate, corners) * (2 / (corners[2:] - corners[:-2]) if equal_area else 1)


def dct_matrix(count: int, size: int, orthonormal: bool) -> np.ndarray:
    """The (size, count) matrix of a type-II DCT."""
    return fft.dct(np.eye(size), norm="ortho" if orthonormal else None)[:, :count]


def to_decibels(values: np.ndarray, factor: float, reference: float, floor: float, top_db: float | None) -> np.ndarray:
    """At most `top_db` below the loudest value of each (channel, frequency, time) block."""
    decibels = factor * np.log10(np.maximum(values, floor) / max(floor, reference))
    if top_db is None:
        return decibels
    return np.maximum(decibels, decibels.max(tuple(range(-min(values.ndim, 3), 0)), keepdims=True) - top_db)


def from_decibels(decibels: np.ndarray, reference: float, power: float) -> np.ndarray:
    return reference * 10 ** (decibels / 10 * power)


def cepstrum(bands: np.ndarray, dct: np.ndarray, logarithm: bool) -> np.ndarray:
    return dct.T @ (np.log(bands + 1e-6) if logarithm else to_decibels(bands, 10, 1, 1e-10, 80))


def centroid(magnitudes: np.ndarray, rate: int) -> np.ndarray:
    return np.linspace(0, rate // 2, magnitudes.shape[-2])[np.newaxis] @ magnitudes / magnitudes.sum(-2, keepdims=True)


def deltas(features: np.ndarray, window: int, pad_mode: str) -> np.ndarray:
    steps = np.arange(-((window - 1) // 2), (window - 1) // 2 + 1)
    mode = {"edge": "nearest", "reflect": "mirror", "symmetric": "reflect", "constant": "constant"}[pad_mode]
    return ndimage.correlate1d(features, steps / (steps**2).sum(), mode=mode)


def mask(spectrum: np.ndarray, start: int, width: int, value: float, axis: int) -> np.ndarray:
    if spectrum.ndim < 2 or start + width > spectrum.shape[axis]:
        raise ValueError(f"a mask from {start} to {start + width} does not fit axis {axis} of {spectrum.shape}")
    masked = spectrum.copy()
    np.moveaxis(masked, axis, 0)[start : start + width] = value
    return masked


def stretch(spectrum: np.ndarray, rate: float, advance: np.ndarray) -> np.ndarray:
    """The phase vocoder: `rate` times as fast at the same pitch. `advance` is each bin's expected phase step."""
    if rate == 1:
        return spectrum
    frame, part = np.divmod(np.arange(0, spectrum.shape[-1], rate), 1)
    padded = _pad_last(spectrum, 0, 2)
    before, after = padded[..., frame.astype(int)], padded[..., frame.astype(int) + 1]
    steps = np.angle(after) - np.angle(before) - advance
    steps = steps - 2 * math.pi * np.round(steps / (2 * math.pi)) + advance
    phases = np.concatenate([np.angle(spectrum[..., :1]), steps[..., :-1]], -1).cumsum(-1)
    return (part * np.abs(after) + (1 - part) * np.abs(before)) * np.exp(1j * phases)


def phase_advance(hop: int, n_freqs: int) -> np.ndarray:
    return np.linspace(0, math.pi * hop, n_freqs)[:, np.newaxis]


def shift_pitch(wave: np.ndarray, stft: Stft, sample_rate: int, octaves: float) -> np.ndarray:
    rate, length, spectrum = 2**-octaves, wave.shape[-1], stft.forward(wave)
    slower = stft.inverse(stretch(spectrum, rate, phase_advance(stft.hop, spectrum.shape[-2])), round(length / rate))
    return _pad_last(resample(slower, int(sample_rate / rate), sample_rate), 0, length)[..., :length]


def griffin_lim(
    magnitudes: np.ndarray,
    stft: Stft,
    rounds: int,
    momentum: float,
    length: int | None,
    rng: np.random.Generator | None,
) -> np.ndarray:
    """A waveform with about these magnitudes; the phases start at random if there is an `rng`, else at zero."""
    previous = np.zeros(magnitudes.shape)
    phases = np.exp(2j * math.pi * (rng.random(magnitudes.shape) if rng else previous))
    for _ in range(rounds):
        rebuilt = stft.forward(stft.inverse(magnitudes * phases, length))
        pushed, previous = rebuilt - previous * momentum / (1 + momentum), rebuilt
        phases = pushed / (np.abs(pushed) + 1e-16)
    return stft.inverse(magnitudes * phases, length)


def invert_filters(
    bands: np.ndarray, filters: np.ndarray, rounds: int, tolerances: tuple[float, float], rate: float, momentum: float,
    rng: np.random.Generator,
) -> np.ndarray:  # fmt: skip
    """A non-negative spectrogram that `filters` maps to about `bands`, by gradient descent with momentum."""
    spectrum = rng.random((*bands.shape[:-2], len(filters), bands.shape[-1]))
    velocity, last, frames = np.zeros_like(spectrum), math.inf, bands.size / bands.shape[-2]
    for _ in range(rounds):
        error = filters.T @ spectrum - bands
        velocity = momentum * velocity + 2 * filters @ error / frames
        spectrum, loss = np.maximum(spectrum - rate * velocity, 0), (error**2).sum() / frames
        if loss < tolerances[0] or abs(last - loss) < tolerances[1]:
            break
        last = loss
    return spectrum


def sliding_normalize(features: np.ndarray, window: int, least: int, center: bool, variance: bool) -> np.ndarray:
    """Subtract from each frame of (..., time, feature) the mean of a window around or before it."""
    count, result = features.shape[-2], np.empty_like(features)
    for now in range(count):
        start = max(now - (window // 2 if center else window), 0)
        stop = start + window if center else max(now + 1, least)
        near = features[..., max(start - max(stop - count, 0), 0) : stop, :]
        result[..., now, :] = features[..., now, :] - near.mean(-2)
        if variance and near.shape[-2] > 1:
            result[..., now, :] /= near.std(-2)
    return result
