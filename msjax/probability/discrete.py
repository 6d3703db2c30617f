"""Discrete distributions, in the form that `continuous` describes."""

import jax
import jax.numpy as jnp
from jax import Array
from jax.scipy import special, stats


class Bernoulli:
    """1 with probability `p`, else 0."""

    @staticmethod
    def log_prob(x: Array, p: Array) -> Array:
        bounded = p.clip(jnp.finfo(p.dtype).eps, 1 - jnp.finfo(p.dtype).eps)
        return x * jnp.log(bounded) + (1 - x) * jnp.log1p(-bounded)

    @staticmethod
    def cdf(x: Array, p: Array) -> Array:
        return jnp.where(x < 0, 0, jnp.where(x < 1, 1 - p, 1))

    @staticmethod
    def mean(p: Array) -> Array:
        return p

    @staticmethod
    def mode(p: Array) -> Array:
        return (p > 0.5).astype(p.dtype)

    @staticmethod
    def var(p: Array) -> Array:
        return p * (1 - p)

    @staticmethod
    def entropy(p: Array) -> Array:
        return special.entr(p) + special.entr(1 - p)

    @staticmethod
    def kl(p: Array, p_b: Array) -> Array:
        return special.rel_entr(p, p_b) + special.rel_entr(1 - p, 1 - p_b)

    @staticmethod
    def sample(key: Array, p: Array) -> Array:
        return jax.random.bernoulli(key, p)


class Geometric:
    """The number of failures before the first success."""

    @staticmethod
    def log_prob(x: Array, p: Array) -> Array:
        return stats.geom.logpmf(jnp.floor(x) + 1, p)

    @staticmethod
    def cdf(x: Array, p: Array) -> Array:
        return -jnp.expm1((jnp.floor(x) + 1).clip(0) * jnp.log1p(-p))

    @staticmethod
    def mean(p: Array) -> Array:
        return (1 - p) / p

    @staticmethod
    def mode(p: Array) -> Array:
        return jnp.zeros_like(p)

    @staticmethod
    def var(p: Array) -> Array:
        return (1 - p) / p**2

    @staticmethod
    def entropy(p: Array) -> Array:
        return Bernoulli.entropy(p) / p

    @staticmethod
    def kl(p: Array, p_b: Array) -> Array:
        return Bernoulli.kl(p, p_b) / p

    @staticmethod
    def sample(key: Array, p: Array) -> Array:
        return jax.random.geometric(key, p, dtype=jnp.int32) - 1


class Poisson:
    """The number of events that come at `rate`."""

    @staticmethod
    def log_prob(x: Array, rate: Array) -> Array:
        return jnp.where(x < 0, -jnp.inf, special.xlogy(x, rate) - special.gammaln(x.clip(0) + 1) - rate)

    @staticmethod
    def cdf(x: Array, rate: Array) -> Array:
        return jnp.where(x < 0, 0, special.gammaincc(x.clip(0) + 1, rate))

    @staticmethod
    def mean(rate: Array) -> Array:
        return rate

    @staticmethod
    def mode(rate: Array) -> Array:
        return jnp.floor(rate)

    @staticmethod
    def var(rate: Array) -> Array:
        return rate

    @staticmethod
    def sample(key: Array, rate: Array) -> Array:
        return jax.random.poisson(key, rate, dtype=jnp.int32)


class Categorical:
    """A class drawn by the probabilities on the last axis; its mean and variance keep that axis, with size 1."""

    @staticmethod
    def log_prob(x: Array, p: Array) -> Array:
        classes = jnp.trunc(x)
        chosen = jnp.where(classes[..., None] == _classes(p), p, 0).sum(-1)
        return jnp.where((classes >= 0) & (classes < p.shape[-1]), jnp.log(chosen), jnp.nan)

    @staticmethod
    def cdf(x: Array, p: Array) -> Array:
        return jnp.where(_classes(p) <= jnp.trunc(x)[..., None], p, 0).sum(-1)

    @staticmethod
    def mean(p: Array) -> Array:
        return (p * _classes(p)).sum(-1, keepdims=True)

    @staticmethod
    def mode(p: Array) -> Array:
        return p.argmax(-1)

    @staticmethod
    def var(p: Array) -> Array:
        return (p * (_classes(p) - Categorical.mean(p)) ** 2).sum(-1, keepdims=True)

    @staticmethod
    def entropy(p: Array) -> Array:
        return special.entr(p).sum(-1)

    @staticmethod
    def kl(p: Array, p_b: Array) -> Array:
        return special.rel_entr(p / p.sum(-1, keepdims=True), p_b / p_b.sum(-1, keepdims=True)).sum(-1)

    @staticmethod
    def sample(key: Array, p: Array) -> Array:
        return jax.random.categorical(key, jnp.log(p))


def _classes(p: Array) -> Array:
    return jnp.arange(p.shape[-1], dtype=p.dtype)
