"""Continuous distributions. Each class groups pure functions of the parameters, which have one shape.

`kl(*a, *b)` is the divergence of `b` from `a`, and `sample(key, *parameters)` draws once for each parameter element.
"""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy import special, stats


class Normal:
    """The Gaussian distribution."""

    @staticmethod
    def log_prob(x: Array, loc: Array, scale: Array) -> Array:
        return stats.norm.logpdf(x, loc, scale)

    @staticmethod
    def cdf(x: Array, loc: Array, scale: Array) -> Array:
        return stats.norm.cdf(x, loc, scale)

    @staticmethod
    def log_cdf(x: Array, loc: Array, scale: Array) -> Array:
        return stats.norm.logcdf(x, loc, scale)

    @staticmethod
    def log_survival(x: Array, loc: Array, scale: Array) -> Array:
        return stats.norm.logsf(x, loc, scale)

    @staticmethod
    def mean(loc: Array, scale: Array) -> Array:
        return loc

    @staticmethod
    def mode(loc: Array, scale: Array) -> Array:
        return loc

    @staticmethod
    def var(loc: Array, scale: Array) -> Array:
        return scale**2

    @staticmethod
    def entropy(loc: Array, scale: Array) -> Array:
        return jnp.log(scale) + 0.5 * math.log(2 * math.pi * math.e)

    @staticmethod
    def kl(loc: Array, scale: Array, loc_b: Array, scale_b: Array) -> Array:
        log_ratio = jnp.log(scale) - jnp.log(scale_b)
        return 0.5 * (((loc - loc_b) / scale_b) ** 2 + jnp.expm1(2 * log_ratio)) - log_ratio

    @staticmethod
    def sample(key: Array, loc: Array, scale: Array) -> Array:
        return loc + scale * jax.random.normal(key, loc.shape, loc.dtype)


class LogNormal:
    """The exponential of a Gaussian variable."""

    @staticmethod
    def log_prob(x: Array, loc: Array, scale: Array) -> Array:
        logarithm = jnp.log(jnp.where(x > 0, x, 1))
        return jnp.where(x > 0, Normal.log_prob(logarithm, loc, scale) - logarithm, -jnp.inf)

    @staticmethod
    def cdf(x: Array, loc: Array, scale: Array) -> Array:
        return jnp.where(x > 0, Normal.cdf(jnp.log(jnp.where(x > 0, x, 1)), loc, scale), 0)

    @staticmethod
    def mean(loc: Array, scale: Array) -> Array:
        return jnp.exp(loc + scale**2 / 2)

    @staticmethod
    def mode(loc: Array, scale: Array) -> Array:
        return jnp.exp(loc - scale**2)

    @staticmethod
    def var(loc: Array, scale: Array) -> Array:
        return jnp.expm1(scale**2) * jnp.exp(2 * loc + scale**2)

    @staticmethod
    def entropy(loc: Array, scale: Array) -> Array:
        return loc + Normal.entropy(loc, scale)

    @staticmethod
    def kl(loc: Array, scale: Array, loc_b: Array, scale_b: Array) -> Array:
        return Normal.kl(loc, scale, loc_b, scale_b)

    @staticmethod
    def sample(key: Array, loc: Array, scale: Array) -> Array:
        return jnp.exp(Normal.sample(key, loc, scale))


class HalfNormal:
    """Twice the Gaussian density on `x >= 0`; a distribution only when `loc` is 0."""

    @staticmethod
    def log_prob(x: Array, loc: Array, scale: Array) -> Array:
        return jnp.where(x >= 0, math.log(2) + Normal.log_prob(x, loc, scale), -jnp.inf)


class Laplace:
    """The double exponential distribution."""

    @staticmethod
    def log_prob(x: Array, loc: Array, scale: Array) -> Array:
        return stats.laplace.logpdf(x, loc, scale)


class StudentT:
    """Student's t distribution, shifted and scaled."""

    @staticmethod
    def log_prob(x: Array, df: Array, loc: Array, scale: Array) -> Array:
        return stats.t.logpdf(x, df, loc, scale)


class Logistic:
    """The distribution whose CDF is the sigmoid."""

    @staticmethod
    def log_prob(x: Array, loc: Array, scale: Array) -> Array:
        return stats.logistic.logpdf(x, loc, scale)

    @staticmethod
    def cdf(x: Array, loc: Array, scale: Array) -> Array:
        return jax.nn.sigmoid((x - loc) / scale)

    @staticmethod
    def log_cdf(x: Array, loc: Array, scale: Array) -> Array:
        return jax.nn.log_sigmoid((x - loc) / scale)

    @staticmethod
    def log_survival(x: Array, loc: Array, scale: Array) -> Array:
        return jax.nn.log_sigmoid((loc - x) / scale)

    @staticmethod
    def mean(loc: Array, scale: Array) -> Array:
        return loc

    @staticmethod
    def mode(loc: Array, scale: Array) -> Array:
        return loc

    @staticmethod
    def var(loc: Array, scale: Array) -> Array:
        return (scale * math.pi) ** 2 / 3

    @staticmethod
    def entropy(loc: Array, scale: Array) -> Array:
        return jnp.log(scale) + 2

    @staticmethod
    def sample(key: Array, loc: Array, scale: Array) -> Array:
        return loc + scale * jax.random.logistic(key, loc.shape, loc.dtype)


class Cauchy:
    """The Lorentz distribution, which has no mean or variance."""

    @staticmethod
    def log_prob(x: Array, loc: Array, scale: Array) -> Array:
        return stats.cauchy.logpdf(x, loc, scale)

    @staticmethod
    def cdf(x: Array, loc: Array, scale: Array) -> Array:
        return stats.cauchy.cdf(x, loc, scale)

    @staticmethod
    def mode(loc: Array, scale: Array) -> Array:
        return loc

    @staticmethod
    def entropy(loc: Array, scale: Array) -> Array:
        return jnp.log(4 * math.pi * scale)

    @staticmethod
    def kl(loc: Array, scale: Array, loc_b: Array, scale_b: Array) -> Array:
        return jnp.log(((scale + scale_b) ** 2 + (loc - loc_b) ** 2) / (4 * scale * scale_b))

    @staticmethod
    def sample(key: Array, loc: Array, scale: Array) -> Array:
        return loc + scale * jax.random.cauchy(key, loc.shape, loc.dtype)


class Gumbel:
    """The distribution of maxima."""

    @staticmethod
    def log_prob(x: Array, loc: Array, scale: Array) -> Array:
        z = (x - loc) / scale
        return -z - jnp.exp(-z) - jnp.log(scale)

    @staticmethod
    def cdf(x: Array, loc: Array, scale: Array) -> Array:
        return jnp.exp(-jnp.exp((loc - x) / scale))

    @staticmethod
    def log_cdf(x: Array, loc: Array, scale: Array) -> Array:
        return -jnp.exp((loc - x) / scale)

    @staticmethod
    def mean(loc: Array, scale: Array) -> Array:
        return loc + scale * np.euler_gamma

    @staticmethod
    def mode(loc: Array, scale: Array) -> Array:
        return loc

    @staticmethod
    def var(loc: Array, scale: Array) -> Array:
        return (scale * math.pi) ** 2 / 6

    @staticmethod
    def entropy(loc: Array, scale: Array) -> Array:
        return jnp.log(scale) + 1 + np.euler_gamma

    @staticmethod
    def kl(loc: Array, scale: Array, loc_b: Array, scale_b: Array) -> Array:
        ratio, shift = scale / scale_b, (loc - loc_b) / scale_b
        return np.euler_gamma * (ratio - 1) - jnp.log(ratio) + shift + jnp.expm1(special.gammaln(ratio + 1) - shift)

    @staticmethod
    def sample(key: Array, loc: Array, scale: Array) -> Array:
        return loc + scale * jax.random.gumbel(key, loc.shape, loc.dtype)


class Uniform:
    """The uniform distribution on `[low, high)`."""

    @staticmethod
    def log_prob(x: Array, low: Array, high: Array) -> Array:
        return jnp.where((x >= low) & (x <= high), -jnp.log(high - low), -jnp.inf)

    @staticmethod
    def cdf(x: Array, low: Array, high: Array) -> Array:
        return ((x - low) / (high - low)).clip(0, 1)

    @staticmethod
    def mean(low: Array, high: Array) -> Array:
        return (low + high) / 2

    @staticmethod
    def var(low: Array, high: Array) -> Array:
        return (high - low) ** 2 / 12

    @staticmethod
    def entropy(low: Array, high: Array) -> Array:
        return jnp.log(high - low)

    @staticmethod
    def kl(low: Array, high: Array, low_b: Array, high_b: Array) -> Array:
        return jnp.where((low_b <= low) & (high <= high_b), jnp.log((high_b - low_b) / (high - low)), jnp.inf)

    @staticmethod
    def sample(key: Array, low: Array, high: Array) -> Array:
        return low + (high - low) * jax.random.uniform(key, low.shape, low.dtype)


class Exponential:
    """The waiting time between events that come at `rate`."""

    @staticmethod
    def log_prob(x: Array, rate: Array) -> Array:
        return jnp.where(x < 0, -jnp.inf, jnp.log(rate) - rate * x)

    @staticmethod
    def cdf(x: Array, rate: Array) -> Array:
        return -jnp.expm1(-rate * x.clip(0))

    @staticmethod
    def log_survival(x: Array, rate: Array) -> Array:
        return -rate * x.clip(0)

    @staticmethod
    def mean(rate: Array) -> Array:
        return 1 / rate

    @staticmethod
    def mode(rate: Array) -> Array:
        return jnp.zeros_like(rate)

    @staticmethod
    def var(rate: Array) -> Array:
        return rate**-2

    @staticmethod
    def entropy(rate: Array) -> Array:
        return 1 - jnp.log(rate)

    @staticmethod
    def kl(rate: Array, rate_b: Array) -> Array:
        return jnp.log(rate / rate_b) + rate_b / rate - 1

    @staticmethod
    def sample(key: Array, rate: Array) -> Array:
        return jax.random.exponential(key, rate.shape, rate.dtype) / rate


class Gamma:
    """The gamma distribution, by shape and rate."""

    @staticmethod
    def log_prob(x: Array, shape: Array, rate: Array) -> Array:
        return stats.gamma.logpdf(x, shape, scale=1 / rate)

    @staticmethod
    def cdf(x: Array, shape: Array, rate: Array) -> Array:
        return special.gammainc(shape, rate * x.clip(0))

    @staticmethod
    def mean(shape: Array, rate: Array) -> Array:
        return shape / rate

    @staticmethod
    def mode(shape: Array, rate: Array) -> Array:
        return jnp.where(shape > 1, (shape - 1) / rate, jnp.nan)

    @staticmethod
    def var(shape: Array, rate: Array) -> Array:
        return shape / rate**2

    @staticmethod
    def entropy(shape: Array, rate: Array) -> Array:
        return shape - jnp.log(rate) + special.gammaln(shape) + (1 - shape) * special.digamma(shape)

    @staticmethod
    def kl(shape: Array, rate: Array, shape_b: Array, rate_b: Array) -> Array:
        of_shapes = (shape - shape_b) * special.digamma(shape) + special.gammaln(shape_b) - special.gammaln(shape)
        return of_shapes + shape_b * jnp.log(rate / rate_b) + shape * (rate_b / rate - 1)

    @staticmethod
    def sample(key: Array, shape: Array, rate: Array) -> Array:
        return jax.random.gamma(key, shape, dtype=shape.dtype) / rate


class Beta:
    """The beta distribution, with density proportional to `x^(p - 1) (1 - x)^(q - 1)`."""

    @staticmethod
    def log_prob(x: Array, p: Array, q: Array) -> Array:
        return stats.beta.logpdf(x, p, q)

    @staticmethod
    def mean(p: Array, q: Array) -> Array:
        return p / (p + q)

    @staticmethod
    def mode(p: Array, q: Array) -> Array:
        return jnp.where((p > 1) & (q > 1), (p - 1) / (p + q - 2), jnp.nan)

    @staticmethod
    def var(p: Array, q: Array) -> Array:
        return p * q / ((p + q) ** 2 * (p + q + 1))

    @staticmethod
    def entropy(p: Array, q: Array) -> Array:
        return -Beta.kl(p, q, jnp.ones_like(p), jnp.ones_like(q))

    @staticmethod
    def kl(p: Array, q: Array, p_b: Array, q_b: Array) -> Array:
        total = special.digamma(p + q)
        expected = (p - p_b) * (special.digamma(p) - total) + (q - q_b) * (special.digamma(q) - total)
        return special.betaln(p_b, q_b) - special.betaln(p, q) + expected

    @staticmethod
    def sample(key: Array, p: Array, q: Array) -> Array:
        return jax.random.beta(key, p, q, dtype=p.dtype)
