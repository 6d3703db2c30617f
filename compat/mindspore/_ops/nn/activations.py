"""Activation functions."""

from typing import Any

import jax

from mindspore._checks import check_bool, check_choice, check_number, check_type
from mindspore._ops.base import Tensor, cast, dispatch, floating, next_key, write
from msjax.ops import activations as kernels

__all__ = [
    "relu", "relu6", "leaky_relu", "prelu", "rrelu", "elu", "celu", "selu", "gelu", "fast_gelu", "sigmoid",
    "logsigmoid", "silu", "mish", "softplus", "softsign", "hardtanh", "hardsigmoid", "hardswish", "hardshrink",
    "softshrink", "tanhshrink", "threshold", "softmax", "softmin", "log_softmax", "gumbel_softmax", "glu", "swiglu",
]  # fmt: skip


def relu(input: Tensor, inplace: bool = False) -> Tensor:
    """`max(input, 0)`."""
    output = dispatch(jax.nn.relu, input)
    return write(input, output) if inplace else output


def relu6(x: Tensor) -> Tensor:
    """Clip to `[0, 6]`."""
    return dispatch(kernels.relu6, x)


def leaky_relu(input: Tensor, alpha: float = 0.2) -> Tensor:
    """Scale the negative elements by `alpha`."""
    return dispatch(kernels.leaky_relu, input, slope=check_number("leaky_relu", "alpha", alpha))


def prelu(input: Tensor, weight: Tensor) -> Tensor:
    """Scale the negative elements by `weight`, which has one element, or one per channel."""
    return dispatch(kernels.prelu, input, weight)


def rrelu(input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3) -> Tensor:
    """Scale each negative element by its own draw from `[lower, upper)`."""
    check_number("rrelu", "upper", upper, check_number("rrelu", "lower", lower))
    return dispatch(kernels.rrelu, input, next_key(), lower, upper)


def elu(input_x: Tensor, alpha: float = 1.0) -> Tensor:
    """`x` where positive, else `alpha (exp(x) - 1)`."""
    return dispatch(jax.nn.elu, input_x, alpha=check_number("elu", "alpha", alpha))


def celu(x: Tensor, alpha: float = 1.0) -> Tensor:
    """`x` where positive, else `alpha (exp(x / alpha) - 1)`."""
    if check_number("celu", "alpha", alpha) == 0:
        raise ValueError("For 'celu', 'alpha' must not be 0.")
    return dispatch(jax.nn.celu, x, alpha=alpha)


def selu(input_x: Tensor) -> Tensor:
    """The self-normalizing scaled ELU."""
    return dispatch(jax.nn.selu, input_x)


def gelu(input: Tensor, approximate: str = "none") -> Tensor:
    """`x Φ(x)`, exact or, with `approximate="tanh"`, through tanh."""
    check_choice("gelu", "approximate", approximate, ("none", "tanh"))
    return dispatch(kernels.gelu, input, approximate=approximate == "tanh")


def fast_gelu(x: Tensor) -> Tensor:
    """`x sigmoid(1.702 x)`."""
    return dispatch(kernels.fast_gelu, x)


def sigmoid(input: Tensor) -> Tensor:
    """`1 / (1 + exp(-x))`."""
    return dispatch(jax.nn.sigmoid, floating(input))


def logsigmoid(x: Tensor) -> Tensor:
    """`log(sigmoid(x))`."""
    return dispatch(jax.nn.log_sigmoid, floating(x))


def silu(input: Tensor) -> Tensor:
    """`x sigmoid(x)`."""
    return dispatch(jax.nn.silu, floating(input))


def mish(x: Tensor) -> Tensor:
    """`x tanh(softplus(x))`."""
    return dispatch(jax.nn.mish, floating(x))


def softplus(input: Tensor, beta: float = 1, threshold: float = 20) -> Tensor:
    """`log(1 + exp(beta x)) / beta`, or `x` where `beta x` exceeds `threshold`."""
    if check_number("softplus", "beta", beta) == 0:
        raise ValueError("For 'softplus', 'beta' must not be 0.")
    return dispatch(kernels.softplus, input, beta=beta, threshold=threshold)


def softsign(x: Tensor) -> Tensor:
    """`x / (1 + |x|)`."""
    return dispatch(jax.nn.soft_sign, floating(x))


def hardtanh(input: Tensor, min_val: float = -1.0, max_val: float = 1.0) -> Tensor:
    """Clip to `[min_val, max_val]`."""
    low, high = check_number("hardtanh", "min_val", min_val), check_number("hardtanh", "max_val", max_val)
    return dispatch(kernels.hardtanh, input, low, high)


def hardsigmoid(input: Tensor) -> Tensor:
    """`x / 6 + 1 / 2` clipped to `[0, 1]`."""
    return dispatch(kernels.hardsigmoid, input)


def hardswish(input: Tensor) -> Tensor:
    """`x hardsigmoid(x)`."""
    return dispatch(kernels.hardswish, input)


def hardshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """Zero the elements in `[-lambd, lambd]`."""
    return dispatch(kernels.hardshrink, input, check_number("hardshrink", "lambd", lambd))


def softshrink(input: Tensor, lambd: float = 0.5) -> Tensor:
    """Move each element towards zero by `lambd`, stopping there."""
    return dispatch(kernels.softshrink, input, check_number("softshrink", "lambd", lambd, 0))


def tanhshrink(input: Tensor) -> Tensor:
    """`x - tanh(x)`."""
    return dispatch(kernels.tanhshrink, floating(input))


def threshold(input: Tensor, thr: float, value: float) -> Tensor:
    """Replace the elements up to `thr` by `value`."""
    limit, value = check_number("threshold", "thr", thr), check_number("threshold", "value", value)
    return dispatch(kernels.threshold, input, limit, value)


def softmax(input: Tensor, axis: int = -1, *, dtype: Any = None) -> Tensor:
    """`exp(x) / sum(exp(x))` along `axis`, after a cast to `dtype`."""
    return dispatch(kernels.softmax, input if dtype is None else cast(input, dtype), axis=axis)


def softmin(x: Tensor, axis: int = -1, *, dtype: Any = None) -> Tensor:
    """`softmax(-x)`."""
    return dispatch(kernels.softmin, x if dtype is None else cast(x, dtype), axis=axis)


def log_softmax(logits: Tensor, axis: int = -1) -> Tensor:
    """The logarithm of `softmax`, without overflow."""
    return dispatch(kernels.log_softmax, logits, axis=axis)


def gumbel_softmax(logits: Tensor, tau: float = 1.0, hard: bool = False, dim: int = -1) -> Tensor:
    """A relaxed categorical sample at temperature `tau`; `hard` makes it one-hot and keeps the relaxed gradient."""
    check_number("gumbel_softmax", "tau", tau, 0, open_low=True)
    check_type("gumbel_softmax", "dim", dim, int)
    check_bool("gumbel_softmax", "hard", hard)
    return dispatch(kernels.gumbel_softmax, logits, next_key(), tau, hard=hard, axis=dim)


def glu(x: Tensor, axis: int = -1) -> Tensor:
    """`a sigmoid(b)` for the halves `a`, `b` of `axis`."""
    return dispatch(kernels.glu, x, axis=axis)


def swiglu(input: Tensor, dim: int = -1) -> Tensor:
    """`silu(a) b` for the halves `a`, `b` of `dim`."""
    return dispatch(kernels.swiglu, input, axis=dim)
