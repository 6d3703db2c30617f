"""Audio filters and effects on waveforms of shape (..., time). Biquads follow the Audio EQ Cookbook and SoX."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import signal

Coefficients = tuple[Sequence[float], Sequence[float]]
"""A filter's numerator and denominator."""


def lfilter(wave: np.ndarray, b: Sequence[float], a: Sequence[float], clamp: bool = True) -> np.ndarray:
    filtered = signal.lfilter(b, a, wave)
    return filtered.clip(-1, 1) if clamp else filtered


def filtfilt(wave: np.ndarray, b: Sequence[float], a: Sequence[float], clamp: bool) -> np.ndarray:
    return lfilter(lfilter(wave, b, a, False)[..., ::-1], b, a, clamp)[..., ::-1]


def _angle(rate: float, frequency: float, q: float) -> tuple[float, float]:
    turn = 2 * math.pi * frequency / rate
    return math.cos(turn), math.sin(turn) / (2 * q)


def two_pole(kind: str, rate: float, frequency: float, q: float) -> Coefficients:
    cos, alpha = _angle(rate, frequency, q)
    numerators = {
        "allpass": (1 - alpha, -2 * cos, 1 + alpha),
        "bandpass": (alpha, 0, -alpha),
        "bandpass_skirt": (q * alpha, 0, -q * alpha),
        "bandreject": (1, -2 * cos, 1),
        "highpass": ((1 + cos) / 2, -1 - cos, (1 + cos) / 2),
        "lowpass": ((1 - cos) / 2, 1 - cos, (1 - cos) / 2),
    }
    return numerators[kind], (1 + alpha, -2 * cos, 1 - alpha)


def band(rate: float, frequency: float, q: float, noise: bool) -> Coefficients:
    a2 = math.exp(-2 * math.pi * frequency / q / rate)
    a1 = -4 * a2 / (1 + a2) * _angle(rate, frequency, q)[0]
    power = ((1 + a2) ** 2 - a1**2) * (1 - a2) / (1 + a2) if noise else (1 - a1**2 / (4 * a2)) * (1 - a2) ** 2
    return (math.sqrt(power), 0, 0), (1, a1, a2)


def peak(rate: float, frequency: float, gain_db: float, q: float) -> Coefficients:
    (cos, alpha), gain = _angle(rate, frequency, q), 10 ** (gain_db / 40)
    return (1 + alpha * gain, -2 * cos, 1 - alpha * gain), (1 + alpha / gain, -2 * cos, 1 - alpha / gain)


def shelf(rate: float, frequency: float, gain_db: float, q: float, high: bool) -> Coefficients:
    (cos, alpha), gain, side = _angle(rate, frequency, q), 10 ** (gain_db / 40), 1 if high else -1
    slope, less, more = 2 * math.sqrt(gain) * alpha, side * (gain - 1) * cos, side * (gain + 1) * cos
    b = (gain + 1 + less + slope, -2 * side * (gain - 1 + more), gain + 1 + less - slope)
    a = (gain + 1 - less + slope, 2 * side * (gain - 1 - more), gain + 1 - less - slope)
    return [gain * term for term in b], a


DEEMPHASIS = {44100: (5283, 0.4845, -9.477), 48000: (5356, 0.479, -9.62)}
RIAA = {
    44100: ((-0.2014898, 0.9233820), (0.7083149, 0.9924091)),
    48000: ((-0.1766069, 0.9321590), (0.7396325, 0.9931330)),
    88200: ((-0.1168735, 0.9648312), (0.8590646, 0.9964002)),
    96000: ((-0.1141486, 0.9676817), (0.8699137, 0.9966946)),
}


def deemphasis(rate: int) -> Coefficients:
    frequency, slope, gain_db = DEEMPHASIS[rate]
    gain = 10 ** (gain_db / 40)
    return shelf(rate, frequency, gain_db, ((gain + 1 / gain) * (1 / slope - 1) + 2) ** -0.5, high=True)


def riaa(rate: int) -> Coefficients:
    """The vinyl playback curve, with a gain of 1 at 1 kHz."""
    b, a = map(np.poly, RIAA[rate])
    return (b / abs(signal.freqz(b, a, [1000], fs=rate)[1])).tolist(), a.tolist()


def contrast(wave: np.ndarray, amount: float) -> np.ndarray:
    return np.sin(wave * math.pi / 2 + amount / 750 * np.sin(wave * 2 * math.pi))


def dc_shift(wave: np.ndarray, shift: float, limiter: float) -> np.ndarray:
    """Add `shift`; peaks that would clip are compressed by `limiter`."""
    if limiter == shift or not shift:
        return (wave + shift).clip(-1, 1)
    sign, threshold = math.copysign(1, shift), 1 - (abs(shift) - limiter)
    limited = (wave - sign * threshold) * limiter / (1 - threshold) + sign * threshold + shift
    return np.where(sign * wave > threshold, sign * np.minimum(sign * limited, threshold), (wave + shift).clip(-1, 1))


def overdrive(wave: np.ndarray, gain_db: float, color: float) -> np.ndarray:
    driven = (wave * 10 ** (gain_db / 20) + color / 200).clip(-1, 1)
    return (wave / 2 + 0.75 * signal.lfilter([1, -1], [1, -0.995], driven - driven**3 / 3)).clip(-1, 1)


def fade(wave: np.ndarray, in_length: int, out_length: int, shape: str) -> np.ndarray:
    if max(in_length, out_length) > wave.shape[-1]:
        raise ValueError(f"a fade cannot be longer than the waveform's {wave.shape[-1]} samples")
    curve = {
        "linear": lambda t: t,
        "exponential": lambda t: 2 ** (t - 1) * t,
        "logarithmic": lambda t: np.log10(0.1 + t) + 1,
        "quarter_sine": lambda t: np.sin(t * math.pi / 2),
        "half_sine": lambda t: (1 - np.cos(t * math.pi)) / 2,
    }[shape]
    envelope = np.ones(wave.shape[-1])
    envelope[:in_length] *= curve(np.linspace(0, 1, in_length))
    envelope[len(envelope) - out_length :] *= curve(np.linspace(1, 0, out_length))
    return wave * envelope


def mu_law_encode(wave: np.ndarray, channels: int) -> np.ndarray:
    mu = channels - 1
    return ((np.sign(wave) * np.log1p(mu * np.abs(wave)) / math.log1p(mu) + 1) / 2 * mu + 0.5).astype(np.int32)


def mu_law_decode(codes: np.ndarray, channels: int) -> np.ndarray:
    mu = channels - 1
    centred = codes / mu * 2 - 1
    return np.sign(centred) * np.expm1(np.abs(centred) * math.log1p(mu)) / mu


def _sweep(sinusoidal: bool, size: int, low: float, high: float, phase: float) -> np.ndarray:
    turn = (np.arange(size) + int(phase * size + 0.5)) % size / size
    unit = np.sin(2 * math.pi * turn) if sinusoidal else signal.sawtooth(2 * math.pi * (turn + 0.25), 0.5)
    return (unit + 1) / 2 * (high - low) + low


def phaser(
    wave: np.ndarray,
    rate: int,
    gain_in: float,
    gain_out: float,
    delay_ms: float,
    decay: float,
    speed: float,
    sinusoidal: bool,
) -> np.ndarray:
    longest = int(delay_ms * rate / 1000 + 0.5)
    sweep = (_sweep(sinusoidal, int(rate / speed + 0.5), 1, longest, 0.25) + 0.5).astype(int)
    delays = (longest - np.resize(sweep, wave.shape[-1]) % longest) % longest + 1
    output = np.moveaxis(wave * gain_in, -1, 0).copy()
    for now, delay in enumerate(delays.tolist()):
        if now >= delay:
            output[now] += decay * output[now - delay]
    return (np.moveaxis(output, 0, -1) * gain_out).clip(-1, 1)


def flanger(
    wave: np.ndarray, rate: int, delay_ms: float, depth_ms: float, regen: float, width: float, speed: float,
    phase: float, sinusoidal: bool, quadratic: bool,
) -> np.ndarray:  # fmt: skip
    """For (..., channel, time). `regen`, `width` and `phase`, the lag from channel to channel, are percentages."""
    if wave.ndim < 2:
        raise ValueError(f"the waveform must be (..., channel, time), but has shape {wave.shape}")
    size, channels = int((delay_ms + depth_ms) * rate / 1000 + 0.5) + 2, np.arange(wave.shape[-2])
    sweep = _sweep(sinusoidal, int(rate / speed), math.floor(delay_ms * rate / 1000 + 0.5), size - 2, 0.75)
    lags = (channels * len(sweep) * phase / 100 + 0.5).astype(int)
    line, delayed = np.zeros((*wave.shape[:-1], size)), np.zeros((*wave.shape[:-1], wave.shape[-1] + 1))
    for now in range(wave.shape[-1]):
        whole, part = np.divmod(sweep[(now + lags) % len(sweep)], 1)
        line[..., -now % size] = wave[..., now] + delayed[..., now] * regen / 100
        y0, y1, y2 = (line[..., channels, (whole.astype(int) + k - now) % size] for k in range(3))
        delayed[..., now + 1] = y0 + (y1 - y0) * part + quadratic * (y2 - 2 * y1 + y0) * part * (part - 1) / 2
    mix = width / 100
    return ((wave + delayed[..., 1:] * mix * (1 - abs(regen) / 100)) / (1 + mix)).clip(-1, 1)


def dither(wave: np.ndarray, density: str, noise_shaping: bool, rng: np.random.Generator) -> np.ndarray:
    """Round to 16 bits, after adding an offset with a triangular, rectangular or Gaussian density."""
    offset = signal.windows.bartlett(wave.shape[-1] + 1)[:-1] if density == "TPDF" else rng.random() - 0.5
    offset = rng.standard_normal() / 2 if density == "GPDF" else offset
    rounded = np.round(wave * (2**15 - 2) + offset) / 2**15
    return rounded + signal.lfilter([0, 1], [1], rounded - wave) if noise_shaping else rounded


def resample(
    wave: np.ndarray, old: int, new: int, width: int = 6, rolloff: float = 0.99, beta: float | None = None
) -> np.ndarray:
    """Windowed-sinc resampling, with a Hann window or, given `beta`, a Kaiser one."""
    if old == new:
        return wave
    old, new = old // math.gcd(old, new), new // math.gcd(old, new)
    cutoff = min(old, new) * rolloff
    reach = math.ceil(width * old / cutoff)
    times = np.arange(math.ceil(new * wave.shape[-1] / old)) * old / new
    padded, result = (
        np.pad(wave, [(0, 0)] * (wave.ndim - 1) + [(reach, reach + 1)]),
        np.zeros((*wave.shape[:-1], len(times))),
    )
    for tap in range(-reach, reach + 2):
        source = times.astype(int) + tap
        t = ((source - times) * cutoff / old).clip(-width, width)
        window = (
            np.cos(t * math.pi / width / 2) ** 2
            if beta is None
            else np.i0(beta * np.sqrt(1 - (t / width) ** 2)) / np.i0(beta)
        )
        result += padded[..., source + reach] * np.sinc(t) * window
    return result * cutoff / old


def pitch(wave: np.ndarray, rate: int, frame_time: float, smoothing: int, low: int, high: int) -> np.ndarray:
    """The lag of the highest normalised autocorrelation in each frame, median-smoothed, as a frequency."""
    lags, size = math.ceil(rate / low), math.ceil(rate * frame_time)
    length = math.ceil(wave.shape[-1] / size) * size
    padded = np.pad(wave, [(0, 0)] * (wave.ndim - 1) + [(0, lags + length - wave.shape[-1])])

    def frames(lag: int) -> np.ndarray:
        cut = padded[..., lag : lag + length].reshape(*wave.shape[:-1], -1, size)
        return cut / (1e-9 + np.linalg.norm(cut, axis=-1, keepdims=True)) ** 2

    first, shortest = frames(0), math.ceil(rate / high)
    scores = np.stack([(first * frames(lag)).sum(-1) for lag in range(shortest + 1, lags + 1)], -1)
    early = scores[..., : lags // 2 - shortest]  # a shorter lag that is nearly as good avoids octave errors
    best = np.where(early.max(-1) > 0.99 * scores.max(-1), early.argmax(-1), scores.argmax(-1)) + shortest + 1
    best = np.pad(best, [(0, 0)] * (wave.ndim - 1) + [((smoothing - 1) // 2, 0)], "edge")
    return rate / np.sort(np.lib.stride_tricks.sliding_window_view(best, smoothing, -1))[..., (smoothing - 1) // 2]
