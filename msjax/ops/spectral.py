"""Fourier transforms that `jax.numpy.fft` lacks."""

import jax.numpy as jnp
import numpy as np
from jax import Array

Sizes = tuple[int, ...] | None
_OPPOSITE = {None: "forward", "backward": "forward", "forward": "backward", "ortho": "ortho"}


def hfftn(x: Array, *, s: Sizes, axes: Sizes, norm: str | None) -> Array:
    """The real transform of a signal with Hermitian symmetry."""
    return jnp.fft.irfftn(x.conj(), s, axes, _OPPOSITE[norm])


def ihfftn(x: Array, *, s: Sizes, axes: Sizes, norm: str | None) -> Array:
    """The inverse of `hfftn`."""
    return jnp.fft.rfftn(x, s, axes, _OPPOSITE[norm]).conj()


def stft(
    x: Array, window: Array, *, size: int, hop: int, pad_mode: str | None, normalized: bool, onesided: bool
) -> Array:
    """The transforms of windowed frames, as `(..., frequency, frame)`. A `pad_mode` centres the frames."""
    if pad_mode is not None:
        x = jnp.pad(x, [(0, 0)] * (x.ndim - 1) + [(size // 2, size // 2)], pad_mode)
    if not window.size <= size <= x.shape[-1]:
        raise ValueError(f"For 'stft', 'n_fft' must be in [{window.size}, {x.shape[-1]}], but got {size}.")
    margin = size - window.size
    frames = x[..., np.arange(0, x.shape[-1] - size + 1, hop)[:, None] + np.arange(size)]
    frames = frames * jnp.pad(window, (margin // 2, margin - margin // 2))
    return (jnp.fft.rfft if onesided else jnp.fft.fft)(frames, norm="ortho" if normalized else None).mT
