"""`mint`'s random functions. All tensors live on one device, so `device` has no effect."""

from typing import Any

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._ops.arguments import DType, Operand, Shape, first_given
from mindspore._ops.base import Tensor
from mindspore._ops.random import sampling
from mindspore._ops.random.source import Source

__all__ = [
    "rand", "rand_like", "randn", "randn_like", "randint", "randint_like", "randperm", "normal", "bernoulli",
    "multinomial",
]  # fmt: skip


def rand(*size: Any, generator: Source = None, dtype: DType = None, device: Any = None) -> Tensor:
    """Uniform in `[0, 1)`."""
    return _ops.rand(*size, dtype=dtype, seed=generator)


def rand_like(input: Tensor, *, dtype: DType = None, device: Any = None) -> Tensor:
    """`rand` in the shape of `input`."""
    return _ops.rand_like(input, dtype=dtype)


def randn(*size: Any, generator: Source = None, dtype: DType = None, device: Any = None) -> Tensor:
    """Standard normal."""
    return _ops.randn(*size, dtype=dtype, seed=generator)


def randn_like(input: Tensor, *, dtype: DType = None, device: Any = None) -> Tensor:
    """`randn` in the shape of `input`."""
    return _ops.randn_like(input, dtype=dtype)


def _with_low(count: int, positional: tuple, *named: Any) -> tuple:
    given = (*positional, *(value for value in named if value is not None))
    if len(given) not in (count - 1, count):
        raise TypeError(f"For 'randint', {count - 1} or {count} arguments are needed, but got {len(given)}.")
    return given if len(given) == count else (0, *given)


def randint(
    *args: Any,
    low: int | None = None,
    high: int | None = None,
    size: Shape | None = None,
    generator: Source = None,
    dtype: DType = None,
    device: Any = None,
) -> Tensor:
    """`randint(low=0, high, size)`: whole numbers in `[low, high)`."""
    least, limit, shape = _with_low(3, args, low, high, size)
    return _ops.randint(least, limit, shape, generator, dtype=dtype)


def randint_like(
    input: Tensor, *args: int, low: int | None = None, high: int | None = None, dtype: DType = None, device: Any = None
) -> Tensor:
    """`randint_like(input, low=0, high)`: `randint` in the shape of `input`."""
    return _ops.randint_like(input, *_with_low(2, args, low, high), dtype=dtype)


def randperm(n: int, *, generator: Source = None, dtype: DType = mstype.int64) -> Tensor:
    """The numbers below `n` in random order."""
    return sampling.permutation(n, generator, dtype)


def normal(mean: Operand = 0.0, std: Operand = 1.0, size: Shape | None = None, generator: Source = None) -> Tensor:
    """Normal, in `size` broadcast with the parameters."""
    return _ops.normal(first_given(size, ()), mean, std, generator)


def bernoulli(input: Tensor, *, generator: Source = None) -> Tensor:
    """1 with the probabilities in `input`, else 0."""
    return _ops.bernoulli(input, input, generator)


def multinomial(input: Tensor, num_samples: int, replacement: bool = False, *, generator: Source = None) -> Tensor:
    """Classes drawn in proportion to each row's weights."""
    return sampling.sample_classes(_ops.log(input), num_samples, replacement, generator, mstype.int64)
