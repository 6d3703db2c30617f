"""`mint`'s random functions."""

from typing import Any

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._ops.arguments import DType, Operand, Shape, first_given
from mindspore._ops.base import Tensor
from mindspore._ops.placement import placed, placed_like
from mindspore._ops.random import sampling
from mindspore._ops.random.distributions import draw
from mindspore._ops.random.source import Source
from msjax.ops import random as kernels

__all__ = [
    "rand", "rand_like", "randn", "randn_like", "randint", "randint_like", "randperm", "normal", "bernoulli",
    "multinomial",
]  # fmt: skip


def _size_and_dtype(size: tuple, dtype: DType) -> tuple[tuple, DType]:
    # MindSpore lets `randn(shape, dtype)` pass, so scripts have it.
    if len(size) == 2 and isinstance(size[1], mstype.Type):
        return size[:1], first_given(dtype, size[1])
    return size, dtype


def rand(*size: Any, generator: Source = None, dtype: DType = None, device: Any = None) -> Tensor:
    """Uniform in `[0, 1)`."""
    size, dtype = _size_and_dtype(size, dtype)
    return placed(_ops.rand(*size, dtype=dtype, seed=generator), device)


def rand_like(input: Tensor, *, dtype: DType = None, device: Any = None) -> Tensor:
    """`rand` in the shape of `input`."""
    return placed_like(_ops.rand_like(input, dtype=dtype), input, device)


def randn(*size: Any, generator: Source = None, dtype: DType = None, device: Any = None) -> Tensor:
    """Standard normal."""
    size, dtype = _size_and_dtype(size, dtype)
    return placed(_ops.randn(*size, dtype=dtype, seed=generator), device)


def randn_like(input: Tensor, *, dtype: DType = None, device: Any = None) -> Tensor:
    """`randn` in the shape of `input`."""
    return placed_like(_ops.randn_like(input, dtype=dtype), input, device)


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
    return placed(_ops.randint(least, limit, shape, generator, dtype=dtype), device)


def randint_like(
    input: Tensor, *args: int, low: int | None = None, high: int | None = None, dtype: DType = None, device: Any = None
) -> Tensor:
    """`randint_like(input, low=0, high)`: `randint` in the shape of `input`."""
    return placed_like(_ops.randint_like(input, *_with_low(2, args, low, high), dtype=dtype), input, device)


def randperm(n: int, *, generator: Source = None, dtype: DType = mstype.int64) -> Tensor:
    """The numbers below `n` in random order."""
    return sampling.permutation(n, generator, dtype)


def normal(mean: Operand = 0.0, std: Operand = 1.0, size: Shape | None = None, generator: Source = None) -> Tensor:
    """Normal, in `size` broadcast with the parameters."""
    dtype = next((x.dtype for x in (mean, std) if isinstance(x, Tensor) and x.dtype.is_floating_point), None)
    return draw(kernels.normal, generator, first_given(size, ()), dtype, mean, std)


def bernoulli(input: Tensor, *, generator: Source = None) -> Tensor:
    """1 with the probabilities in `input`, else 0."""
    return _ops.bernoulli(input, input, generator)


def multinomial(input: Tensor, num_samples: int, replacement: bool = False, *, generator: Source = None) -> Tensor:
    """Classes drawn in proportion to each row's weights."""
    return sampling.sample_classes(_ops.log(input), num_samples, replacement, generator, mstype.int64)
