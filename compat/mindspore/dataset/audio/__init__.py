"""Audio transforms."""

from mindspore import _routes
from mindspore.dataset.audio._base import (
    BorderType, DensityFunction, FadeShape, GainType, Interpolation, MelType, Modulation, NormMode, NormType,
    ResampleMethod, ScaleType, WindowType,
)  # fmt: skip
from mindspore.dataset.audio._spectra import (
    AmplitudeToDB, Angle, ComplexNorm, ComputeDeltas, DBToAmplitude, FrequencyMasking, GriffinLim, InverseMelScale,
    InverseSpectrogram, LFCC, MFCC, Magphase, MaskAlongAxis, MaskAlongAxisIID, MelScale, MelSpectrogram, PhaseVocoder,
    PitchShift, SlidingWindowCmn, SpectralCentroid, Spectrogram, TimeMasking, TimeStretch, create_dct, linear_fbanks,
    melscale_fbanks,
)  # fmt: skip
from mindspore.dataset.audio._waveforms import (
    AllpassBiquad, BandBiquad, BandpassBiquad, BandrejectBiquad, BassBiquad, Biquad, Contrast, DCShift, DeemphBiquad,
    DetectPitchFrequency, Dither, EqualizerBiquad, Fade, Filtfilt, Flanger, Gain, HighpassBiquad, LFilter,
    LowpassBiquad, MuLawDecoding, MuLawEncoding, Overdrive, Phaser, Resample, RiaaBiquad, TrebleBiquad, Vol,
)  # fmt: skip

_routes.connect(__name__)
