"""Random choices and orders."""

from mindspore import _dtype as mstype
from mindspore._checks import check_dtype, check_int
from mindspore._engine import check_true
from mindspore._ops.arguments import DType, as_ints, as_number, float_input, numpy_dtype
from mindspore._ops.array.gathering import gather
from mindspore._ops.base import Tensor, dispatch
from mindspore._ops.math.unary import log
from mindspore._ops.random.source import Source, key_from, new_stream
from msjax.ops import random as kernels

__all__ = [
    "randperm", "shuffle", "multinomial", "multinomial_with_replacement", "random_categorical", "choice_with_mask",
]  # fmt: skip


def _count(owner: str, name: str, value: int | Tensor, low: int, high: int | None = None) -> int:
    return check_int(owner, name, as_number(value), low, high)


def permutation(n: int | Tensor, source: Source, dtype: DType) -> Tensor:
    """The numbers below `n` in random order."""
    return dispatch(kernels.permutation, key_from(source), size=_count("randperm", "n", n, 0), dtype=numpy_dtype(dtype))


def randperm(n: int | Tensor, seed: int = 0, offset: int = 0, dtype: DType = mstype.int64) -> Tensor:
    """The numbers below `n` in random order; a `seed` of 0 or -1 means none."""
    return permutation(n, new_stream(max(seed, 0), offset), dtype)


def shuffle(x: Tensor, seed: Source = None) -> Tensor:
    """The rows in random order."""
    return gather(x, permutation(x.shape[0], seed, mstype.int32), 0)


def sample_classes(logits: Tensor, count: int | Tensor, replace: bool, source: Source, dtype: DType) -> Tensor:
    """`count` classes for each row of unnormalised log-probabilities."""
    logits = float_input("multinomial", logits)
    count = _count("multinomial", "num_samples", count, 1, None if replace else logits.shape[-1])
    check_true(
        dispatch(kernels.is_distribution, logits),
        "For 'multinomial', each row's weights must be finite and not negative, and not all zero.",
    )
    return dispatch(
        kernels.categorical, key_from(source), logits, count=count, replace=replace, dtype=numpy_dtype(dtype)
    )


def multinomial(input: Tensor, num_samples: int, replacement: bool = True, seed: Source = None) -> Tensor:
    """Int32 classes drawn in proportion to each row's weights."""
    return sample_classes(log(input), num_samples, replacement, seed, mstype.int32)


def multinomial_with_replacement(
    x: Tensor, seed: int | Tensor, offset: int | Tensor, numsamples: int, replacement: bool = False
) -> Tensor:
    """`multinomial` with int64 classes; a `seed` of -1 means none."""
    seed, offset = as_ints((seed, offset))
    source = None if seed == -1 else new_stream(seed + 1, offset)
    return sample_classes(log(x), numsamples, replacement, source, mstype.int64)


def random_categorical(logits: Tensor, num_sample: int, seed: int = 0, dtype: DType = mstype.int64) -> Tensor:
    """Classes drawn from each row's softmax."""
    return sample_classes(logits, num_sample, True, new_stream(as_number(seed)), dtype)


def choice_with_mask(input_x: Tensor, count: int = 256, seed: Source = None) -> tuple[Tensor, Tensor]:
    """The coordinates of `count` random true elements, padded with zeros, and which rows are real."""
    check_dtype("RandomChoiceWithMask", "input_x", input_x, (mstype.bool_,))
    return dispatch(
        kernels.choice_with_mask, key_from(seed), input_x, count=_count("RandomChoiceWithMask", "count", count, 1)
    )
