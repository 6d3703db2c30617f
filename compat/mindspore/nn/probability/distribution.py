"""Probability distributions. A parameter left as None is given to each method instead."""

from typing import Any

from mindspore import _dtype as mstype
from mindspore.nn.probability._base import Distribution
from mindspore.nn.probability._family import POSITIVE, PROBABILITY, Family, parameter
from mindspore.nn.probability._transformed import TransformedDistribution
from msjax.probability import continuous, discrete

__all__ = [
    "Distribution", "TransformedDistribution", "Normal", "LogNormal", "HalfNormal", "Laplace", "StudentT", "Logistic",
    "Cauchy", "Gumbel", "Uniform", "Exponential", "Gamma", "Beta", "Bernoulli", "Geometric", "Poisson", "Categorical",
]  # fmt: skip


class Normal(Family):
    """The Gaussian distribution."""

    _formulas = continuous.Normal

    def __init__(
        self,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: Any = mstype.float32,
        name: str = "Normal",
    ) -> None:
        super().__init__(seed, dtype, name, mean=(mean, None), sd=(sd, POSITIVE))


class LogNormal(Family):
    """The exponential of a Gaussian variable with mean `loc` and deviation `scale`."""

    _formulas = continuous.LogNormal
    loc = parameter(0)
    scale = parameter(1)

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        seed: int | None = None,
        dtype: Any = mstype.float32,
        name: str = "LogNormal",
    ) -> None:
        super().__init__(seed, dtype, name, loc=(loc, None), scale=(scale, POSITIVE))


class HalfNormal(Family):
    """Twice the Gaussian density on `x >= 0`; it has `prob` and `log_prob` only."""

    _formulas = continuous.HalfNormal

    def __init__(
        self,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: Any = mstype.float32,
        name: str = "HalfNormal",
    ) -> None:
        super().__init__(seed, dtype, name, mean=(mean, None), sd=(sd, POSITIVE))


class Laplace(Family):
    """The double exponential distribution with scale `sd`; it has `prob` and `log_prob` only."""

    _formulas = continuous.Laplace

    def __init__(
        self,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: Any = mstype.float32,
        name: str = "Laplace",
    ) -> None:
        super().__init__(seed, dtype, name, mean=(mean, None), sd=(sd, POSITIVE))


class StudentT(Family):
    """Student's t distribution with scale `sd`; it has `prob` and `log_prob` only."""

    _formulas = continuous.StudentT

    def __init__(
        self,
        df: Any = None,
        mean: Any = None,
        sd: Any = None,
        seed: int | None = None,
        dtype: Any = mstype.float32,
        name: str = "StudentT",
    ) -> None:
        super().__init__(seed, dtype, name, df=(df, POSITIVE), mean=(mean, None), sd=(sd, POSITIVE))


class Logistic(Family):
    """The distribution whose CDF is the sigmoid."""

    _formulas = continuous.Logistic
    loc = parameter(0)
    scale = parameter(1)

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        seed: int | None = None,
        dtype: Any = mstype.float32,
        name: str = "Logistic",
    ) -> None:
        super().__init__(seed, dtype, name, loc=(loc, None), scale=(scale, POSITIVE))


class Cauchy(Family):
    """The Lorentz distribution, which has no mean or variance."""

    _formulas = continuous.Cauchy
    loc = parameter(0)
    scale = parameter(1)

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        seed: int | None = None,
        dtype: Any = mstype.float32,
        name: str = "Cauchy",
    ) -> None:
        super().__init__(seed, dtype, name, loc=(loc, None), scale=(scale, POSITIVE))


class Gumbel(Family):
    """The distribution of maxima."""

    _formulas = continuous.Gumbel
    loc = parameter(0)
    scale = parameter(1)

    def __init__(
        self,
        loc: Any = None,
        scale: Any = None,
        seed: int | None = None,
        dtype: Any = mstype.float32,
        name: str = "Gumbel",
    ) -> None:
        super().__init__(seed, dtype, name, loc=(loc, None), scale=(scale, POSITIVE))


class Uniform(Family):
    """The uniform distribution on `[low, high)`."""

    _formulas = continuous.Uniform
    low = parameter(0)
    high = parameter(1)

    def __init__(
        self,
        low: Any = None,
        high: Any = None,
        seed: int | None = None,
        dtype: Any = mstype.float32,
        name: str = "Uniform",
    ) -> None:
        super().__init__(seed, dtype, name, low=(low, None), high=(high, None))
        if low is not None and high is not None and not (self.low < self.high).all():
            raise ValueError(f"For '{name}', 'low' must be below 'high', but got {low} and {high}.")


class Exponential(Family):
    """The waiting time between events that come at `rate`."""

    _formulas = continuous.Exponential
    rate = parameter(0)

    def __init__(
        self, rate: Any = None, seed: int | None = None, dtype: Any = mstype.float32, name: str = "Exponential"
    ) -> None:
        super().__init__(seed, dtype, name, rate=(rate, POSITIVE))


class Gamma(Family):
    """The gamma distribution."""

    _formulas = continuous.Gamma
    concentration = parameter(0)
    rate = parameter(1)

    def __init__(
        self,
        concentration: Any = None,
        rate: Any = None,
        seed: int | None = None,
        dtype: Any = mstype.float32,
        name: str = "Gamma",
    ) -> None:
        super().__init__(seed, dtype, name, concentration=(concentration, POSITIVE), rate=(rate, POSITIVE))


class Beta(Family):
    """The beta distribution."""

    _formulas = continuous.Beta
    concentration1 = parameter(0)
    concentration0 = parameter(1)

    def __init__(
        self,
        concentration1: Any = None,
        concentration0: Any = None,
        seed: int | None = None,
        dtype: Any = mstype.float32,
        name: str = "Beta",
    ) -> None:
        super().__init__(
            seed, dtype, name, concentration1=(concentration1, POSITIVE), concentration0=(concentration0, POSITIVE)
        )


class Bernoulli(Family):
    """1 with probability `probs`, else 0."""

    _formulas = discrete.Bernoulli
    probs = parameter(0)

    def __init__(
        self, probs: Any = None, seed: int | None = None, dtype: Any = mstype.int32, name: str = "Bernoulli"
    ) -> None:
        super().__init__(seed, dtype, name, probs=(probs, PROBABILITY))


class Geometric(Family):
    """The number of failures before the first success."""

    _formulas = discrete.Geometric
    probs = parameter(0)

    def __init__(
        self, probs: Any = None, seed: int | None = None, dtype: Any = mstype.int32, name: str = "Geometric"
    ) -> None:
        super().__init__(seed, dtype, name, probs=(probs, PROBABILITY))


class Poisson(Family):
    """The number of events that come at `rate`."""

    _formulas = discrete.Poisson
    rate = parameter(0)

    def __init__(
        self, rate: Any = None, seed: int | None = None, dtype: Any = mstype.float32, name: str = "Poisson"
    ) -> None:
        super().__init__(seed, dtype, name, rate=(rate, POSITIVE))


class Categorical(Family):
    """A class drawn by the probabilities on the last axis of `probs`."""

    _formulas = discrete.Categorical
    _event_axes = 1
    probs = parameter(0)

    def __init__(
        self, probs: Any = None, seed: int | None = None, dtype: Any = mstype.int32, name: str = "Categorical"
    ) -> None:
        super().__init__(seed, dtype, name, probs=(probs, PROBABILITY))
        if probs is not None and not (abs(self.probs.sum(-1) - 1) < 1e-3).all():
            raise ValueError(f"For '{name}', 'probs' must sum to 1 over the last axis, but got {probs}.")
