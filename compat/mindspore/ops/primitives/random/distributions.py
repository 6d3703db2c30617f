"""Operator classes that draw random numbers. An instance with a seed other than 0 has a stream of its own."""

import numpy as np

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._checks import check_int
from mindspore._ops.arguments import DType, Operand, Shape, as_number, as_shape, numpy_dtype
from mindspore._ops.base import Tensor
from mindspore._ops.random import distributions, sampling
from mindspore._ops.random.source import Source, new_stream
from mindspore.ops.primitive import Primitive
from msjax.ops import random as kernels

__all__ = [
    "StandardNormal", "StandardLaplace", "UniformReal", "UniformInt", "Gamma", "RandomGamma", "Poisson",
    "RandomPoisson", "TruncatedNormal", "ParameterizedTruncatedNormal", "Bernoulli", "Cauchy", "LogNormalReverse",
    "NonDeterministicInts", "Multinomial", "MultinomialWithReplacement", "RandomCategorical", "RandomChoiceWithMask",
    "RandomShuffle", "Randperm", "RandpermV2",
]  # fmt: skip


class _Seeded(Primitive):
    def __init__(self, seed: int = 0, seed2: int = 0) -> None:
        super().__init__()
        self.seed, self.seed2 = check_int(self.name, "seed", seed, 0), check_int(self.name, "seed2", seed2, 0)
        self._source = new_stream(self.seed, self.seed2)


class StandardNormal(_Seeded):
    """See `standard_normal`."""

    def __call__(self, shape: Shape) -> Tensor:
        return distributions.standard_normal(shape, self._source)


class StandardLaplace(_Seeded):
    """See `standard_laplace`."""

    def __call__(self, shape: Shape) -> Tensor:
        return distributions.standard_laplace(shape, self._source)


class UniformReal(_Seeded):
    """Uniform in `[0, 1)`."""

    def __call__(self, shape: Shape) -> Tensor:
        return distributions.rand(shape, seed=self._source)


class UniformInt(_Seeded):
    """Int32 numbers in `[minval, maxval)`."""

    def __call__(self, shape: Shape, minval: Operand, maxval: Operand) -> Tensor:
        return distributions.randint(minval, maxval, shape, self._source, dtype=mstype.int32)


class Gamma(_Seeded):
    """See `gamma`."""

    def __call__(self, shape: Shape, alpha: Tensor, beta: Tensor) -> Tensor:
        return distributions.gamma(shape, alpha, beta, self._source)


class RandomGamma(_Seeded):
    """See `random_gamma`."""

    def __call__(self, shape: Shape, alpha: Tensor) -> Tensor:
        return distributions.random_gamma(shape, alpha, self._source)


class Poisson(_Seeded):
    """See `poisson`."""

    def __call__(self, shape: Shape, mean: Tensor) -> Tensor:
        return distributions.poisson(shape, mean, self._source)


class RandomPoisson(_Seeded):
    """See `random_poisson`."""

    def __init__(self, seed: int = 0, seed2: int = 0, dtype: DType = mstype.int64) -> None:
        super().__init__(seed, seed2)
        self.dtype = dtype

    def __call__(self, shape: Shape, rate: Tensor) -> Tensor:
        return distributions.random_poisson(shape, rate, self._source, self.dtype)


class TruncatedNormal(_Seeded):
    """Standard normal, restricted to two deviations."""

    def __init__(self, dtype: DType = mstype.float32, seed: int = 0, seed2: int = 0) -> None:
        super().__init__(seed, seed2)
        self.dtype = dtype

    def __call__(self, shape: Shape) -> Tensor:
        return distributions.draw(kernels.truncated_normal, self._source, shape, self.dtype, 0.0, 1.0, -2.0, 2.0)


class ParameterizedTruncatedNormal(_Seeded):
    """Truncated normal with one set of parameters for each entry of the first axis."""

    def __call__(self, shape: Shape, mean: Tensor, stdevs: Tensor, min: Tensor, max: Tensor) -> Tensor:
        column = (-1,) + (1,) * (len(as_shape(self.name, shape)) - 1)
        parameters = (_ops.reshape(parameter, column) for parameter in (mean, stdevs, min, max))
        return distributions.draw(kernels.truncated_normal, self._source, shape, mean.dtype, *parameters)


class Bernoulli(Primitive):
    """See `bernoulli`; a `seed` of -1 means none."""

    def __init__(self, seed: int = -1, offset: int = 0) -> None:
        super().__init__()
        self.seed, self.offset = seed, offset

    def __call__(self, x: Tensor, p: Operand) -> Tensor:
        return distributions.bernoulli(x, p, new_stream(self.seed + 1, self.offset))


class Cauchy(Primitive):
    """Cauchy draws of a fixed shape."""

    def __init__(self, size: Shape, median: float = 0.0, sigma: float = 1.0) -> None:
        super().__init__()
        self.size, self.median, self.sigma = size, median, sigma

    def __call__(self) -> Tensor:
        return distributions.draw(kernels.cauchy, None, self.size, None, self.median, self.sigma)


class LogNormalReverse(Primitive):
    """Log-normal draws in the shape of the input; `mean` and `std` are those of the logarithm."""

    def __init__(self, mean: float = 1.0, std: float = 2.0) -> None:
        super().__init__()
        self.mean, self.std = mean, std

    def __call__(self, input: Tensor) -> Tensor:
        return input.log_normal(self.mean, self.std)


class NonDeterministicInts(Primitive):
    """Integers over the dtype's whole range, which no seed repeats."""

    def __init__(self, dtype: DType = mstype.int64) -> None:
        super().__init__()
        self.dtype = dtype

    def __call__(self, shape: Shape) -> Tensor:
        limits = np.iinfo(numpy_dtype(self.dtype))
        return _ops.cast(
            np.random.default_rng().integers(limits.min, limits.max, as_shape(self.name, shape), limits.dtype),
            self.dtype,
        )


class Multinomial(_Seeded):
    """Classes drawn with replacement, in proportion to each row's weights."""

    def __init__(self, seed: int = 0, seed2: int = 0, dtype: DType = mstype.int32) -> None:
        super().__init__(seed, seed2)
        self.dtype = dtype

    def __call__(self, x: Tensor, num_samples: int) -> Tensor:
        return sampling.sample_classes(_ops.log(x), num_samples, True, self._source, self.dtype)


class MultinomialWithReplacement(Primitive):
    """See `multinomial_with_replacement`."""

    def __init__(self, numsamples: int, replacement: bool = False) -> None:
        super().__init__()
        self.numsamples, self.replacement = numsamples, replacement

    def __call__(self, x: Tensor, seed: Tensor, offset: Tensor) -> Tensor:
        return sampling.multinomial_with_replacement(x, seed, offset, self.numsamples, self.replacement)


class RandomCategorical(Primitive):
    """See `random_categorical`."""

    def __init__(self, dtype: DType = mstype.int64) -> None:
        super().__init__()
        self.dtype = dtype
        self._streams: dict[int, Source] = {}

    def __call__(self, logits: Tensor, num_sample: int, seed: int = 0) -> Tensor:
        seed = as_number(seed)
        source = self._streams.setdefault(seed, new_stream(seed))
        return sampling.sample_classes(logits, num_sample, True, source, self.dtype)


class RandomChoiceWithMask(_Seeded):
    """See `choice_with_mask`."""

    def __init__(self, count: int = 256, seed: int = 0, seed2: int = 0) -> None:
        super().__init__(seed, seed2)
        self.count = count

    def __call__(self, input_x: Tensor) -> tuple[Tensor, Tensor]:
        return sampling.choice_with_mask(input_x, self.count, self._source)


class RandomShuffle(_Seeded):
    """See `shuffle`."""

    def __call__(self, x: Tensor) -> Tensor:
        return sampling.shuffle(x, self._source)


class Randperm(Primitive):
    """The numbers below `n` in random order, padded with `pad` to `max_length`."""

    def __init__(self, max_length: int = 1, pad: int = -1, dtype: DType = mstype.int32) -> None:
        super().__init__()
        self.max_length, self.pad, self.dtype = max_length, pad, dtype

    def __call__(self, n: Tensor) -> Tensor:
        order = sampling.permutation(check_int("Randperm", "n", int(n), 0, self.max_length), None, self.dtype)
        return _ops.cat([order, _ops.full(self.max_length - order.size, self.pad, dtype=self.dtype)])


class RandpermV2(Primitive):
    """See `randperm`."""

    def __init__(self, seed: int = 0, offset: int = 0, dtype: DType = mstype.int64) -> None:
        super().__init__()
        self.seed, self.offset, self.dtype = seed, offset, dtype

    def __call__(self, n: int | Tensor) -> Tensor:
        return sampling.randperm(n, self.seed, self.offset, self.dtype)
