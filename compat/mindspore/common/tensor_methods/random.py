"""Tensor's random methods."""

# mypy: disable-error-code="misc"
from __future__ import annotations

from mindspore._ops.arguments import Operand, first_given
from mindspore._ops.base import Tensor
from mindspore._ops.math.unary import exp
from mindspore._ops.random import distributions, filling, sampling
from mindspore._ops.random.source import Source
from msjax.ops import random as kernels


class RandomMethods:
    __slots__ = ()

    normal_, uniform_, random_ = filling.normal_, filling.uniform_, filling.random_
    exponential_, bernoulli_ = filling.exponential_, filling.bernoulli_
    multinomial, random_categorical = sampling.multinomial, sampling.random_categorical

    def bernoulli(
        self: Tensor, p: Operand | None = None, seed: int | None = None, *, generator: Source = None
    ) -> Tensor:
        """1 with this tensor's probabilities, or as in older versions with probability `p`."""
        return distributions.bernoulli(self, first_given(p, self), first_given(generator, seed))

    def uniform(self: Tensor, from_: float = 0.0, to: float = 1.0, generator: Source = None) -> Tensor:
        """Uniform draws in this tensor's shape."""
        return distributions.uniform(self.shape, from_, to, generator, self.dtype)

    def cauchy(self: Tensor, median: float = 0.0, sigma: float = 1.0) -> Tensor:
        """Cauchy draws in this tensor's shape."""
        return distributions.draw(kernels.cauchy, None, self.shape, self.dtype, median, sigma)

    def log_normal(self: Tensor, mean: float = 1.0, std: float = 2.0) -> Tensor:
        """Log-normal draws; `mean` and `std` are those of the logarithm."""
        return exp(distributions.draw(kernels.normal, None, self.shape, self.dtype, mean, std))
