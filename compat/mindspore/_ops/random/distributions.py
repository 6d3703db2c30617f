"""New tensors of random numbers."""

from collections.abc import Callable
from typing import Any

from mindspore import _dtype as mstype
from mindspore._checks import check_number, check_tensor
from mindspore._ops.arguments import DType, Operand, Shape, as_shape, first_given, numpy_dtype, unpacked
from mindspore._ops.base import Tensor, dispatch
from mindspore._ops.random.source import Source, key_from, new_stream
from msjax.ops import random as kernels

__all__ = [
    "rand", "rand_like", "randn", "randn_like", "randint", "randint_like", "uniform", "normal", "standard_normal",
    "laplace", "standard_laplace", "gamma", "random_gamma", "poisson", "random_poisson", "bernoulli",
]  # fmt: skip


def draw(kernel: Callable, source: Source, shape: Shape, dtype: DType, *parameters: Any) -> Tensor:
    """Dispatch a kernel of `msjax.ops.random`; the dtype is float32 by default."""
    return dispatch(
        kernel, key_from(source), *parameters, shape=as_shape(kernel.__name__, shape), dtype=numpy_dtype(dtype)
    )


def like(x: Tensor, dtype: DType = None) -> tuple[tuple[int, ...], DType]:
    """The shape of `x`, and `dtype` or else that of `x`."""
    return check_tensor("random", "input", x).shape, first_given(dtype, x.dtype)


def _real(owner: str, dtype: DType) -> DType:
    if dtype is not None and not mstype.as_dtype(dtype).is_floating_point:
        raise ValueError(f"For '{owner}', 'dtype' must be a floating-point type, but got {dtype}.")
    return dtype


def rand(*size: Any, dtype: DType = None, seed: Source = None) -> Tensor:
    """Uniform in `[0, 1)`."""
    return draw(kernels.uniform, seed, unpacked(size), _real("rand", dtype), 0.0, 1.0)


def rand_like(input: Tensor, seed: Source = None, *, dtype: DType = None) -> Tensor:
    """`rand` in the shape of `input`."""
    shape, dtype = like(input, dtype)
    return rand(shape, dtype=dtype, seed=seed)


def randn(*size: Any, dtype: DType = None, seed: Source = None) -> Tensor:
    """Standard normal."""
    return draw(kernels.normal, seed, unpacked(size), _real("randn", dtype), 0.0, 1.0)


def randn_like(input: Tensor, seed: Source = None, *, dtype: DType = None) -> Tensor:
    """`randn` in the shape of `input`."""
    shape, dtype = like(input, dtype)
    return randn(shape, dtype=dtype, seed=seed)


def randint(low: Operand, high: Operand, size: Shape, seed: Source = None, *, dtype: DType = None) -> Tensor:
    """Whole numbers in `[low, high)`, int64 by default."""
    if isinstance(low, int) and isinstance(high, int) and low >= high:
        raise ValueError(f"For 'randint', 'low' must be less than 'high', but got {low} and {high}.")
    return draw(kernels.randint, seed, size, first_given(dtype, mstype.int64), low, high)


def randint_like(input: Tensor, low: int, high: int, seed: Source = None, *, dtype: DType = None) -> Tensor:
    """`randint` in the shape of `input`."""
    return randint(low, high, input.shape, seed, dtype=first_given(dtype, input.dtype))


def uniform(
    shape: Shape, minval: Operand, maxval: Operand, seed: Source = None, dtype: DType = mstype.float32
) -> Tensor:
    """Uniform in `[minval, maxval)`; an integer dtype gives whole numbers."""
    return draw(
        kernels.randint if mstype.as_dtype(dtype).is_integer else kernels.uniform, seed, shape, dtype, minval, maxval
    )


def normal(shape: Shape, mean: Operand, stddev: Operand, seed: Source = None) -> Tensor:
    """Normal, in `shape` broadcast with the parameters."""
    return draw(kernels.normal, seed, shape, None, mean, stddev)


def standard_normal(shape: Shape, seed: Source = None) -> Tensor:
    """Normal with mean 0 and deviation 1."""
    return normal(shape, 0.0, 1.0, seed)


def laplace(shape: Shape, mean: Operand, lambda_param: Operand, seed: Source = None) -> Tensor:
    """Laplace with scale `lambda_param`."""
    return draw(kernels.laplace, seed, shape, None, mean, lambda_param)


def standard_laplace(shape: Shape, seed: Source = None) -> Tensor:
    """Laplace with mean 0 and scale 1."""
    return laplace(shape, 0.0, 1.0, seed)


def gamma(shape: Shape, alpha: Operand, beta: Operand, seed: Source = None) -> Tensor:
    """Gamma with concentration `alpha` and scale `beta`."""
    return draw(kernels.gamma, seed, shape, None, alpha, beta)


def random_gamma(shape: Shape, alpha: Tensor, seed: Source = None) -> Tensor:
    """`shape` gamma draws for each element of `alpha`."""
    return draw(kernels.gamma, seed, as_shape("RandomGamma", shape) + alpha.shape, alpha.dtype, alpha, 1.0)


def poisson(shape: Shape, mean: Operand, seed: Source = None) -> Tensor:
    """Int32 Poisson counts, in `shape` broadcast with `mean`."""
    return draw(kernels.poisson, seed, shape, mstype.int32, mean)


def random_poisson(shape: Shape, rate: Tensor, seed: Source = None, dtype: DType = mstype.float32) -> Tensor:
    """`shape` Poisson counts for each element of `rate`."""
    return draw(kernels.poisson, seed, as_shape("RandomPoisson", shape) + rate.shape, dtype, rate)


def bernoulli(input: Tensor, p: Operand = 0.5, seed: Source = None) -> Tensor:
    """1 with probability `p`, in the shape and dtype of `input`. One `seed` gives one draw, and -1 means none."""
    if not isinstance(p, Tensor):
        check_number("bernoulli", "p", p, 0, 1)
    source = new_stream(seed + 1) if isinstance(seed, int) else seed
    return draw(kernels.bernoulli, source, *like(input), p)
