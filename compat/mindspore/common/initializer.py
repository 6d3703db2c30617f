"""Initializers, and `initializer`, which makes a tensor from one."""

from __future__ import annotations

import contextlib
import numbers
import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._api import is_1x
from mindspore._checks import check_choice, check_int, check_number, check_type
from mindspore._engine import LazyTensor, store
from mindspore._engine.values import ArrayType, HostValue, Value
from mindspore._random import host_rng
from mindspore.common.tensor import Tensor
from msjax import initializers

__all__ = [
    "Constant", "Dirac", "HeNormal", "HeUniform", "Identity", "Initializer", "Normal", "One", "Orthogonal", "Sparse",
    "TruncatedNormal", "Uniform", "VarianceScaling", "XavierNormal", "XavierUniform", "Zero", "initializer",
]  # fmt: skip

_calculate_fan_in_and_fan_out = initializers.fans
_calculate_gain = initializers.gain
_postponing = threading.local()


def _calculate_in_and_out(arr: Any) -> tuple[int, int]:
    return initializers.fans(arr.shape)


def _calculate_correct_fan(shape: tuple[int, ...], mode: str) -> int:
    return initializers.fans(shape)[
        check_choice("initializer", "mode", mode.lower(), ("fan_in", "fan_out")) == "fan_out"
    ]


def _assignment(arr: np.ndarray, num: Any) -> np.ndarray:
    arr[...] = num
    return arr


@contextlib.contextmanager
def no_init_parameters() -> Iterator[None]:
    """Put off the initializers of parameters made in the block until first use; a checkpoint may come first."""
    before, _postponing.active = getattr(_postponing, "active", False), True
    try:
        yield
    finally:
        _postponing.active = before


class Deferred:
    """The source of a tensor whose initializer has not run."""

    def __init__(self, init: Initializer) -> None:
        self.init = init

    def refresh(self, tensor: LazyTensor) -> None:
        kind = tensor._value.type
        array = np.zeros(kind.shape, kind.dtype)
        if type(self.init) is not Zero:  # pages that were never written take no memory
            self.init(array)
        tensor._value, tensor._source = HostValue(array), None

    def store(self, tensor: LazyTensor, contents: LazyTensor) -> None:
        tensor._source = None
        store(tensor, contents)


class Initializer:
    """Base class. A subclass fills the NumPy array `arr` in `_initialize`."""

    seed: Any = None

    def __init__(self, **kwargs: Any) -> None:
        self._kwargs = kwargs

    def _initialize(self, arr: np.ndarray) -> None:
        raise NotImplementedError(f"{type(self).__name__} must define _initialize(self, arr).")

    def __call__(self, arr: np.ndarray) -> None:
        self._initialize(arr)

    def fill_tensor(self, tensor: LazyTensor, kind: ArrayType) -> None:
        tensor._value, tensor._source = Value(kind), Deferred(self)
        if not getattr(_postponing, "active", False):
            tensor._source.refresh(tensor)


class Constant(Initializer):
    """Every element is `value`."""

    def __init__(self, value: Any) -> None:
        super().__init__(value=value)
        self.value = value

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = np.asarray(self.value)


class Zero(Initializer):
    """Zeros."""

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = 0


class One(Initializer):
    """Ones."""

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = 1


class Uniform(Initializer):
    """Uniform in ±`scale`."""

    def __init__(self, scale: float = 0.07) -> None:
        super().__init__(scale=scale)
        self.scale = scale

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = initializers.uniform(host_rng(), arr.shape, self.scale)


class Normal(Initializer):
    """Normal; the deviation comes first."""

    def __init__(self, sigma: float = 0.01, mean: float = 0.0) -> None:
        super().__init__(sigma=sigma, mean=mean)
        self.sigma, self.mean = sigma, mean

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = initializers.normal(host_rng(), arr.shape, self.sigma, self.mean)


class TruncatedNormal(Initializer):
    """Normal, restricted to `[a, b]`. In 1.x the bounds count in deviations."""

    def __init__(self, sigma: float = 0.01, mean: float = 0.0, a: float = -2.0, b: float = 2.0) -> None:
        super().__init__(sigma=sigma, mean=mean, a=a, b=b)
        self.sigma, self.mean, self.a, self.b = sigma, mean, a, b

    def _initialize(self, arr: np.ndarray) -> None:
        low, high = (self.mean + self.a * self.sigma, self.mean + self.b * self.sigma) if is_1x() else (self.a, self.b)
        arr[...] = initializers.truncated_normal(host_rng(), arr.shape, self.sigma, self.mean, low, high)


class XavierUniform(Initializer):
    """Uniform with variance `gain² · 2 / (fan_in + fan_out)`."""

    _distribution = "uniform"

    def __init__(self, gain: float = 1) -> None:
        super().__init__(gain=gain)
        self.gain = gain

    def _initialize(self, arr: np.ndarray) -> None:
        variance = 2 * self.gain**2 / sum(initializers.fans(arr.shape))
        arr[...] = initializers.with_variance(host_rng(), arr.shape, variance, self._distribution)


class XavierNormal(XavierUniform):
    """Normal with the variance of `XavierUniform`."""

    _distribution = "untruncated_normal"


class HeUniform(Initializer):
    """Uniform with variance `gain² / fan`, where the gain suits `nonlinearity`."""

    _distribution = "uniform"

    def __init__(self, negative_slope: float = 0, mode: str = "fan_in", nonlinearity: str = "leaky_relu") -> None:
        super().__init__(negative_slope=negative_slope, mode=mode, nonlinearity=nonlinearity)
        self.negative_slope, self.mode, self.nonlinearity = negative_slope, mode, nonlinearity

    def _initialize(self, arr: np.ndarray) -> None:
        gain = initializers.gain(self.nonlinearity, self.negative_slope)
        variance = gain**2 / _calculate_correct_fan(arr.shape, self.mode)
        arr[...] = initializers.with_variance(host_rng(), arr.shape, variance, self._distribution)


class HeNormal(HeUniform):
    """Normal with the variance of `HeUniform`."""

    _distribution = "untruncated_normal"


class VarianceScaling(Initializer):
    """Variance `scale / n`, where `n` is the fan-in, the fan-out or their mean."""

    def __init__(self, scale: float = 1.0, mode: str = "fan_in", distribution: str = "truncated_normal") -> None:
        super().__init__(scale=scale, mode=mode, distribution=distribution)
        self.scale = check_number("VarianceScaling", "scale", scale, 0, open_low=True)
        self.mode = check_choice("VarianceScaling", "mode", mode, ("fan_in", "fan_out", "fan_avg"))
        distributions = ("uniform", "truncated_normal", "untruncated_normal")
        self.distribution = check_choice("VarianceScaling", "distribution", distribution, distributions)

    def _initialize(self, arr: np.ndarray) -> None:
        fan_in, fan_out = initializers.fans(arr.shape)
        fan = {"fan_in": fan_in, "fan_out": fan_out, "fan_avg": (fan_in + fan_out) / 2}[self.mode]
        arr[...] = initializers.with_variance(host_rng(), arr.shape, self.scale / max(1, fan), self.distribution)


class Identity(Initializer):
    """The identity matrix."""

    def _initialize(self, arr: np.ndarray) -> None:
        check_choice("Identity", "the number of dimensions", arr.ndim, (2,))
        arr[...] = np.eye(*arr.shape)


class Orthogonal(Initializer):
    """An orthogonal matrix, times `gain`."""

    def __init__(self, gain: float = 1.0) -> None:
        super().__init__(gain=gain)
        self.gain = gain

    def _initialize(self, arr: np.ndarray) -> None:
        arr[...] = self.gain * initializers.orthogonal(host_rng(), arr.shape)


class Sparse(Initializer):
    """Normal, with the share `sparsity` of each column set to zero."""

    def __init__(self, sparsity: float, sigma: float = 0.01) -> None:
        super().__init__(sparsity=sparsity, sigma=sigma)
        self.sparsity, self.sigma = sparsity, sigma

    def _initialize(self, arr: np.ndarray) -> None:
        check_choice("Sparse", "the number of dimensions", arr.ndim, (2,))
        arr[...] = initializers.sparse(host_rng(), arr.shape, self.sparsity, self.sigma)


class Dirac(Initializer):
    """A convolution kernel that passes its input channels through."""

    def __init__(self, groups: int = 1) -> None:
        super().__init__(groups=groups)
        self.groups = groups

    def _initialize(self, arr: np.ndarray) -> None:
        check_choice("Dirac", "the number of dimensions", arr.ndim, (3, 4, 5))
        if arr.shape[0] % self.groups:
            raise ValueError(f"For 'Dirac', {self.groups} groups do not divide the {arr.shape[0]} output channels.")
        arr[...] = initializers.dirac(arr.shape, self.groups)


_INITIALIZER_ALIAS: dict[str, type[Initializer]] = {
    "zeros": Zero, "zero": Zero, "ones": One, "one": One, "uniform": Uniform, "normal": Normal,
    "truncatednormal": TruncatedNormal, "xavieruniform": XavierUniform, "xaviernormal": XavierNormal,
    "heuniform": HeUniform, "henormal": HeNormal, "variancescaling": VarianceScaling, "identity": Identity,
    "orthogonal": Orthogonal, "dirac": Dirac,
}  # fmt: skip


def _register(*aliases: str) -> Any:
    """A class decorator that makes an initializer available by name."""

    def register(cls: type[Initializer]) -> type[Initializer]:
        _INITIALIZER_ALIAS.update({name.lower().replace("_", ""): cls for name in (cls.__name__, *aliases)})
        return cls

    return register


def initializer(init: Any, shape: Any = None, dtype: Any = mstype.float32) -> Tensor:
    """A tensor filled by `init`: an `Initializer`, its name, a number, or a Tensor of that shape."""
    check_type("initializer", "init", init, (Tensor, numbers.Number, bool, str, Initializer))
    sizes = None if shape is None else tuple(shape) if isinstance(shape, (tuple, list)) else (shape,)
    if isinstance(init, Tensor):
        if sizes is not None and sizes != init.shape:
            raise ValueError(f"For 'initializer', the tensor 'init' has shape {init.shape}, but 'shape' is {sizes}.")
        return init
    if sizes is None:
        raise ValueError("For 'initializer', 'shape' is needed unless 'init' is a Tensor.")
    if isinstance(init, str):
        name = check_choice("initializer", "init", init.lower().replace("_", ""), _INITIALIZER_ALIAS)
        init = _INITIALIZER_ALIAS[name]()
    elif isinstance(init, numbers.Number):
        init = Constant(init)
    return Tensor(shape=[check_int("initializer", "shape", size, 0) for size in sizes], dtype=dtype, init=init)
