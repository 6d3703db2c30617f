import numpy as np
import pytest
from scipy import fft, signal

import mindspore.dataset as ds
from mindspore.dataset import audio

RATE = 16000


def tone(hz, rate=RATE, count=4000):
    return 0.2 * np.sin(2 * np.pi * hz * np.arange(count) / rate)[None]


WAVE = tone(1000)
SPECTRUM = np.random.default_rng(0).random((1, 9, 12))
PAIRS = np.stack([3 * SPECTRUM, 4 * SPECTRUM], -1)


@pytest.mark.parametrize(
    ("transform", "hz", "gain"),
    [
        (audio.AllpassBiquad(RATE, 500), 1000, 1),
        (audio.BandpassBiquad(RATE, 1000, 0.5, True), 1000, 0.5),
        (audio.BandrejectBiquad(RATE, 1000), 1000, 0),
        (audio.BandBiquad(RATE, 1000, 1), 1000, 1),
        (audio.HighpassBiquad(RATE, 1000), 1000, 0.707),
        (audio.LowpassBiquad(RATE, 1000), 100, 1),
        (audio.BassBiquad(RATE, 6, 1000), 40, 2),
        (audio.TrebleBiquad(RATE, 6, 300), 4000, 2),
        (audio.EqualizerBiquad(RATE, 1000, -6), 1000, 0.5),
        (audio.DeemphBiquad(48000), 16, 1),
        (audio.RiaaBiquad(48000), 1000 / 3, 1),
        (audio.Biquad(1, 0, 0, 2, 0, 0), 1000, 0.5),
        (audio.Gain(20), 1000, 10),
        (audio.Vol(4, audio.GainType.POWER), 1000, 2),
        (audio.Phaser(RATE, 0.5, 0.5, decay=0), 1000, 0.25),
        (audio.Flanger(RATE, depth=0), 1000, 1),
        (audio.Dither(), 1000, 1),
    ],
)
def test_gain_at_a_frequency(transform, hz, gain):
    wave = tone(hz)
    assert transform(wave)[0, 2000:].std() / wave[0, 2000:].std() == pytest.approx(gain, rel=0.03, abs=0.01)


def masked(axis):
    return np.where(np.indices(SPECTRUM.shape)[axis] == 1, 0, SPECTRUM)


STFT = signal.stft(WAVE, nperseg=400, boundary="even", padded=False)[2] * 200
MEL = audio.melscale_fbanks(201, 0, 8000, 128, RATE).T @ abs(STFT) ** 2
LINEAR = audio.linear_fbanks(201, 0, 8000, 128, RATE).T @ abs(STFT) ** 2
CASES = [
    (audio.LFilter([1, 0.2], [0.5, 0.1]), WAVE, signal.lfilter([0.5, 0.1], [1, 0.2], WAVE)),
    (audio.Filtfilt([1, 0], [0.5, 0]), WAVE, WAVE / 4),
    (audio.Contrast(0), WAVE, np.sin(WAVE * np.pi / 2)),
    (audio.DCShift(0.9), WAVE, np.minimum(WAVE + 0.9, 1)),
    (audio.Overdrive(0, 0), [0.5], [0.25 + 0.75 * (0.5 - 0.125 / 3)]),
    (audio.Fade(3, 2), np.ones(6), [0, 0.5, 1, 1, 1, 0]),
    (audio.MuLawEncoding(), [-1.0, 0, 1], [0, 128, 255]),
    (audio.MuLawDecoding(), [0, 255], [-1, 1]),
    (lambda wave: audio.Resample(RATE, 12000)(wave)[:, 20:2900], WAVE, tone(1000, 12000)[:, 20:2900]),
    (lambda wave: audio.DetectPitchFrequency(RATE, win_length=3)(wave)[0, 5], tone(160), 160),
    (lambda wave: abs(fft.rfft(audio.PitchShift(RATE, 12)(wave))).argmax(), WAVE, 500),
    (audio.Spectrogram(power=1), WAVE, abs(STFT)),
    (audio.InverseSpectrogram(4000), audio.Spectrogram(power=0)(WAVE), WAVE),
    (audio.MelSpectrogram(), WAVE, MEL),
    (audio.MelScale(), abs(STFT) ** 2, MEL),
    (
        lambda mel: audio.MelScale(4, n_stft=9)(
            audio.InverseMelScale(9, 4, tolerance_loss=1e-8, tolerance_change=0)(mel)
        ),
        audio.MelScale(4, n_stft=9)(SPECTRUM),
        audio.MelScale(4, n_stft=9)(SPECTRUM),
    ),
    (audio.MFCC(log_mels=True), WAVE, fft.dct(np.log(MEL + 1e-6), axis=1, norm="ortho")[:, :40]),
    (audio.LFCC(log_lf=True), WAVE, fft.dct(np.log(LINEAR + 1e-6), axis=1, norm="ortho")[:, :40]),
    (lambda wave: audio.SpectralCentroid(RATE)(wave)[0, 0, 5], WAVE, 1000),
    (lambda power: abs(fft.rfft(audio.GriffinLim(rand_init=False)(power))).argmax() // 20, abs(STFT) ** 2, 12),
    (
        lambda pairs: audio.ComplexNorm()(audio.TimeStretch(n_freq=9, fixed_rate=2)(pairs)),
        PAIRS,
        5 * SPECTRUM[..., ::2],
    ),
    (audio.Magphase(), PAIRS, [5 * SPECTRUM, np.arctan2(4, 3) + 0 * SPECTRUM]),
    (audio.AmplitudeToDB(top_db=30), [[100.0, 1, 0]], [[20, 0, -10]]),
    (audio.DBToAmplitude(2, 0.5), [20.0], [20]),
    (audio.ComputeDeltas(3), [[0.0, 1, 4]], [[0.5, 2, 1.5]]),
    (audio.SlidingWindowCmn(1, 1), [[1.0], [3], [9]], [[0], [1], [3]]),
    (audio.FrequencyMasking(False, 1, 1), SPECTRUM, masked(1)),
    (audio.TimeMasking(False, 1, 1), SPECTRUM, masked(2)),
]


@pytest.mark.parametrize(("transform", "given", "expected"), CASES, ids=[type(case[0]).__name__ for case in CASES])
def test_values(transform, given, expected):
    np.testing.assert_allclose(transform(np.array(given)), expected, rtol=1e-3, atol=1e-3)


def test_random_masks_vary_within_their_width():
    ds.config.set_seed(0)
    widths = {int((audio.MaskAlongAxisIID(3, 0, 2)(SPECTRUM)[0, 0] == 0).sum()) for _ in range(40)}
    assert widths == {0, 1, 2, 3}


def test_an_unknown_descent_setting_is_named():
    with pytest.raises(ValueError, match="'lr'"):
        audio.InverseMelScale(9, 4, sgdargs={"lr": 0.5})
