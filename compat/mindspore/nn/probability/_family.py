"""Distributions whose formulas are in `msjax.probability`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore import ops
from mindspore._checks import check_choice, check_type
from mindspore._ops.base import as_tensor, cast, dispatch, next_key, read
from mindspore.common.tensor import Tensor
from mindspore.nn.probability._base import Distribution

Rule = tuple[str, Callable[..., Any]]  # what must hold, and its test on the NumPy values of a parameter
POSITIVE: Rule = ("positive", lambda value: value > 0)
PROBABILITY: Rule = ("strictly between 0 and 1", lambda value: (value > 0) & (value < 1))


def parameter(index: int) -> Any:
    """A property that shows one of the constructor's parameters."""
    return property(lambda self: self.default_parameters[index])


class Family(Distribution):
    """Binds parameters to the functions of `_formulas`."""

    _formulas: Any
    _event_axes = 0  # how many last axes of a parameter describe a single distribution

    def __init__(self, seed: int | None, dtype: Any, name: str, **given: tuple[Any, Rule | None]) -> None:
        values = {key: value for key, (value, _) in given.items()}
        super().__init__(seed, dtype, name, {**values, "seed": seed, "dtype": dtype, "name": name})
        halves = [v.dtype == mstype.float16 for v in values.values() if isinstance(v, Tensor)] or [
            dtype == mstype.float16
        ]
        self.parameter_type = mstype.float16 if all(halves) else mstype.float32
        self.parameter_names = tuple(given)
        self.default_parameters = [None if v is None else as_tensor(v, self.parameter_type) for v in values.values()]
        for key, tensor, (_, rule) in zip(given, self.default_parameters, given.values()):
            if rule and tensor is not None and not rule[1](read(tensor)).all():
                raise ValueError(f"For '{name}', '{key}' must be {rule[0]}, but got {tensor}.")
        shapes = [p.shape[: p.ndim - self._event_axes] for p in self.default_parameters if p is not None]
        self.is_scalar_batch = not any(shapes)
        self.batch_shape = self.broadcast_shape = np.broadcast_shapes(*shapes) if len(shapes) == len(given) else None

    def extend_repr(self) -> str:
        if not self.is_scalar_batch:
            return f"batch_shape = {self.broadcast_shape}"
        return ", ".join(f"{key} = {value}" for key, value in zip(self.parameter_names, self.default_parameters))

    def _defines(self, method: str) -> bool:
        return super()._defines(method) or hasattr(self._formulas, method)

    def _evaluate(self, method: str, *args: Any, **kwargs: Any) -> Any:
        if super()._defines(method) or not self._defines(method):
            return super()._evaluate(method, *args, **kwargs)
        count = int(method in ("log_prob", "cdf", "log_cdf", "log_survival"))
        points = [as_tensor(point, self.parameter_type) for point in args[:count]]
        result = dispatch(getattr(self._formulas, method), *points, *self._bind(args[count:], kwargs))
        return cast(result, self.dtype) if method == "mode" else result

    def _formula(self, name: str) -> Callable[..., Any]:
        if not hasattr(self._formulas, name):
            raise NotImplementedError(f"The distribution '{self.name}' does not define '{name}'.")
        return getattr(self._formulas, name)

    def _bind(self, args: tuple, kwargs: dict[str, Any], other: bool = False) -> list[Tensor]:
        """The parameters of a call, broadcast together; with `other`, those of a second distribution come first."""
        names = [f"{name}_b" for name in self.parameter_names if other] + list(self.parameter_names)
        named = {key.removesuffix("_a").replace("probs1", "probs"): value for key, value in kwargs.items()}
        if len(args) > len(names) or named.keys() - names[len(args) :]:
            raise TypeError(f"For '{self.name}', the parameters are {names}, but got {len(args)} and {list(kwargs)}.")
        named.update(zip(names, args))
        defaults = dict(zip(self.parameter_names, self.default_parameters))
        tensors = []
        for name in names:
            value = defaults.get(name) if named.get(name) is None else named[name]
            if value is None:
                raise ValueError(f"For '{self.name}', '{name}' must be given to the constructor or to the call.")
            tensors.append(as_tensor(value, self.parameter_type))
        shape = np.broadcast_shapes(*(tensor.shape for tensor in tensors))
        return [tensor if tensor.shape == shape else ops.broadcast_to(tensor, shape) for tensor in tensors]

    def _get_dist_type(self) -> str:
        return self._formulas.__name__

    def _get_dist_args(self, *args: Any, **kwargs: Any) -> tuple[Tensor, ...]:
        return tuple(self._bind(args, kwargs))

    def _kl_loss(self, dist: str, *args: Any, **kwargs: Any) -> Tensor:
        check_choice(self.name, "dist", dist, (self._get_dist_type(),))
        both, count = self._bind(args, kwargs, other=True), len(self.parameter_names)
        return dispatch(self._formula("kl"), *both[count:], *both[:count])

    def _cross_entropy(self, dist: str, *args: Any, **kwargs: Any) -> Tensor:
        own = self._bind(args, kwargs, other=True)[len(self.parameter_names) :]
        return self.entropy(*own) + self.kl_loss(dist, *args, **kwargs)

    def _sample(self, shape: tuple[int, ...] = (), *args: Any, **kwargs: Any) -> Tensor:
        check_type(self.name, "shape", shape, tuple)
        parameters = [ops.broadcast_to(p, shape + p.shape) if shape else p for p in self._bind(args, kwargs)]
        return cast(dispatch(self._formula("sample"), next_key(self.seed or None), *parameters), self.dtype)
