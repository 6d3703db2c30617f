"""Filling a tensor with random numbers, in place."""

import jax.numpy as jnp

from mindspore._ops.arguments import DType, Operand
from mindspore._ops.base import Tensor, write
from mindspore._ops.random.distributions import bernoulli, draw, like, randint_like
from mindspore._ops.random.source import Source
from msjax.ops import random as kernels

__all__ = ["normal_", "uniform_", "random_"]


def normal_(input: Tensor, mean: float = 0, std: float = 1, *, generator: Source = None) -> Tensor:
    """Fill with normal draws."""
    return write(input, draw(kernels.normal, generator, *like(input), mean, std))


def uniform_(input: Tensor, from_: Operand = 0, to: Operand = 1, *, generator: Source = None) -> Tensor:
    """Fill with uniform draws from `[from_, to)`."""
    return write(input, draw(kernels.uniform, generator, *like(input), from_, to))


def exponential_(input: Tensor, lambd: float = 1, *, generator: Source = None) -> Tensor:
    """Fill with exponential draws of rate `lambd`."""
    return write(input, draw(kernels.exponential, generator, *like(input), lambd))


def bernoulli_(input: Tensor, p: Operand = 0.5, *, generator: Source = None) -> Tensor:
    """Fill with 1 with probability `p`, else 0."""
    return write(input, bernoulli(input, p, generator))


def _exact_limit(dtype: DType) -> int:
    if dtype.is_floating_point:
        return 2 ** (jnp.finfo(dtype.numpy).nmant + 1)
    return min(jnp.iinfo(dtype.numpy).max + 1, 2**63 - 1) if dtype.is_integer else 2


def random_(input: Tensor, from_: int = 0, to: int | None = None, *, generator: Source = None) -> Tensor:
    """Fill with whole numbers from `[from_, to)`, by default up to the largest that the dtype holds exactly."""
    if to is None:
        to = _exact_limit(input.dtype)
    return write(input, randint_like(input, from_, to, generator))
