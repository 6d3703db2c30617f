"""Colour spaces and image quality measures."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from msjax.ops._floats import widen
from msjax.ops.pooling import avg_pool
from msjax.ops.windows import count_windows


def rgb_to_hsv(rgb: Array) -> Array:
    """Convert the last axis; hue is a fraction of a turn."""
    red, green, blue = _channels("RGBToHSV", rgb)
    value = widen(rgb).max(-1)
    chroma = value - widen(rgb).min(-1)
    step = 1 / jnp.where(chroma > 0, chroma, jnp.inf)
    sixths = jnp.where(value == green, 2 + (blue - red) * step, 4 + (red - green) * step)
    sixths = jnp.where(value == red, (green - blue) * step, sixths)
    return jnp.stack([sixths / 6 % 1, chroma / jnp.where(value > 0, value, jnp.inf), value], -1).astype(rgb.dtype)


def hsv_to_rgb(hsv: Array) -> Array:
    """The inverse of `rgb_to_hsv`."""
    hue, saturation, value = (channel[..., None] for channel in _channels("HSVToRGB", hsv))
    sector = (hue * 6 + np.array([5, 3, 1], hue.dtype)) % 6
    return (value * (1 - saturation * jnp.minimum(sector, 4 - sector).clip(0, 1))).astype(hsv.dtype)


def adjust_hue(rgb: Array, delta: ArrayLike) -> Array:
    """Turn the hue by `delta` of a full turn."""
    hsv = rgb_to_hsv(widen(rgb))
    return hsv_to_rgb(hsv.at[..., 0].add(jnp.asarray(delta, hsv.dtype))).astype(rgb.dtype)


def adjust_saturation(rgb: Array, factor: ArrayLike) -> Array:
    """Multiply the saturation by `factor`, up to 1."""
    hsv = rgb_to_hsv(widen(rgb))
    saturation = (hsv[..., 1] * jnp.asarray(factor, hsv.dtype)).clip(0, 1)
    return hsv_to_rgb(hsv.at[..., 1].set(saturation)).astype(rgb.dtype)


def image_gradients(images: Array) -> tuple[Array, Array]:
    """Forward differences down and across `(N, C, H, W)`, zero in the last row and column."""
    return jnp.diff(images, axis=2, append=images[:, :, -1:]), jnp.diff(images, axis=3, append=images[..., -1:])


def psnr(a: Array, b: Array, *, max_value: float) -> Array:
    """The peak signal-to-noise ratio of each pair of `(N, C, H, W)` images, in decibels."""
    a, b = _unit_range("PSNR", a, b, max_value)
    return -10 * jnp.log10(jnp.square(a - b).mean((1, 2, 3)))


def ssim(
    a: Array,
    b: Array,
    *,
    max_value: float,
    window: int,
    sigma: float,
    k1: float,
    k2: float,
    powers: tuple[float, ...] | None = None,
) -> Array:
    """The structural similarity of each pair of `(N, C, H, W)` images; `powers` weights the scales of MS-SSIM."""
    a, b = _unit_range("SSIM", a, b, max_value)
    bell = np.exp(-((np.arange(window) - (window - 1) // 2) ** 2) / (2 * sigma**2))
    weight = jnp.asarray(np.outer(bell, bell)[None, None] / bell.sum() ** 2, jnp.float32)

    def blur(x: Array) -> Array:
        counts = count_windows("SSIM", x.shape[2:], (window, window), (1, 1), ((0, 0), (0, 0)))
        # A variance as a difference of means does not survive TF32.
        planes = lax.conv(x.reshape(-1, 1, *x.shape[2:]), weight, (1, 1), "VALID", precision="highest")
        return planes.reshape(*x.shape[:2], math.prod(counts))

    terms = []
    for level in range(1 if powers is None else len(powers)):
        if level:
            a, b = (avg_pool(x, window=(2, 2), stride=(2, 2), padding="valid") for x in (a, b))
        mean_a, mean_b = blur(a), blur(b)
        product, squares = mean_a * mean_b, mean_a**2 + mean_b**2
        structure = (2 * (blur(a * b) - product) + k2**2) / (blur(a * a + b * b) - squares + k2**2)
        terms.append(structure.mean(-1))
    similarity = (structure * (2 * product + k1**2) / (squares + k1**2)).mean(-1)
    if powers is None:
        return similarity.mean(-1)
    return (jax.nn.relu(jnp.stack([*terms[:-1], similarity], -1)) ** np.array(powers, np.float32)).prod(-1).mean(-1)


def _channels(op: str, image: Array) -> tuple[Array, ...]:
    if image.shape[-1:] != (3,):
        raise ValueError(f"For '{op}', the last axis must have 3 channels, but got shape {image.shape}.")
    return jnp.unstack(widen(image), axis=-1)


def _unit_range(op: str, a: Array, b: Array, max_value: float) -> tuple[Array, Array]:
    if a.ndim != 4 or a.shape != b.shape:
        raise ValueError(f"For '{op}', the images need one shape of 4 dimensions, but got {a.shape} and {b.shape}.")
    return a.astype(jnp.float32) / max_value, b.astype(jnp.float32) / max_value
