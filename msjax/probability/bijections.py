"""Invertible maps. Each class groups `forward`, `inverse` and `log_slope`, the log-derivative of `forward`."""

import jax
import jax.numpy as jnp
from jax import Array


class Affine:
    """`scale x + shift`."""

    @staticmethod
    def forward(x: Array, scale: Array, shift: Array) -> Array:
        return scale * x + shift

    @staticmethod
    def inverse(y: Array, scale: Array, shift: Array) -> Array:
        return (y - shift) / scale

    @staticmethod
    def log_slope(x: Array, scale: Array, shift: Array) -> Array:
        return jnp.log(jnp.abs(scale))


class Power:
    """`(1 + power x)^(1 / power)`, which at `power = 0` is `exp(x)`."""

    @staticmethod
    def forward(x: Array, power: Array) -> Array:
        return jnp.exp(_log_power(x, power))

    @staticmethod
    def inverse(y: Array, power: Array) -> Array:
        return jnp.where(power == 0, jnp.log(y), jnp.expm1(jnp.log(y) * power) / jnp.where(power == 0, 1, power))

    @staticmethod
    def log_slope(x: Array, power: Array) -> Array:
        return (1 - power) * _log_power(x, power)


class Softplus:
    """`log(1 + exp(sharpness x)) / sharpness`."""

    @staticmethod
    def forward(x: Array, sharpness: Array) -> Array:
        return jax.nn.softplus(sharpness * x) / sharpness

    @staticmethod
    def inverse(y: Array, sharpness: Array) -> Array:
        return y + jnp.log(-jnp.expm1(-sharpness * y)) / sharpness

    @staticmethod
    def log_slope(x: Array, sharpness: Array) -> Array:
        return jax.nn.log_sigmoid(sharpness * x)


class GumbelCDF:
    """`exp(-exp((loc - x) / scale))`."""

    @staticmethod
    def forward(x: Array, loc: Array, scale: Array) -> Array:
        return jnp.exp(-jnp.exp((loc - x) / scale))

    @staticmethod
    def inverse(y: Array, loc: Array, scale: Array) -> Array:
        return loc - scale * jnp.log(-jnp.log(y))

    @staticmethod
    def log_slope(x: Array, loc: Array, scale: Array) -> Array:
        z = (loc - x) / scale
        return z - jnp.exp(z) - jnp.log(scale)


def _log_power(x: Array, power: Array) -> Array:
    return jnp.where(power == 0, x, jnp.log1p(x * power) / jnp.where(power == 0, 1, power))
