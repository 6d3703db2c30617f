"""Invertible maps, for transforming distributions."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mindspore import _dtype as mstype
from mindspore._checks import check_choice, check_type
from mindspore._ops.base import as_tensor, cast, dispatch
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from mindspore.nn.probability._base import Distribution
from mindspore.nn.probability._family import parameter
from mindspore.nn.probability._transformed import TransformedDistribution
from msjax.probability import bijections

__all__ = ["Bijector", "ScalarAffine", "PowerTransform", "Exp", "Softplus", "GumbelCDF", "Invert"]


class Bijector(Cell):
    """An invertible map; a subclass defines `_forward`, `_inverse` and their `_log_jacobian`s.

    Calling it with a method's name calls that method, and calling it on a distribution transforms that.
    """

    _forward: Callable[..., Tensor]
    _inverse: Callable[..., Tensor]
    _forward_log_jacobian: Callable[..., Tensor]
    _inverse_log_jacobian: Callable[..., Tensor]

    def __init__(
        self,
        is_constant_jacobian: bool = False,
        is_injective: bool = True,
        name: str | None = None,
        dtype: Any = None,
        param: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.is_constant_jacobian, self.is_injective = is_constant_jacobian, is_injective
        self.name, self.dtype = name, dtype
        self.parameters = {k: v for k, v in (param or {}).items() if k != "self" and not k.startswith("_")}
        self.batch_shape: tuple[int, ...] = ()
        self.is_scalar_batch = True

    def construct(self, name: str | Distribution, *args: Any, **kwargs: Any) -> Any:
        if isinstance(name, Distribution):
            return TransformedDistribution(self, name)
        check_choice(
            self.cls_name, "name", name, ("forward", "inverse", "forward_log_jacobian", "inverse_log_jacobian")
        )
        return getattr(self, name)(*args, **kwargs)

    def forward(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """Apply the map."""
        return self._forward(value, *args, **kwargs)

    def inverse(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """Undo the map."""
        return self._inverse(value, *args, **kwargs)

    def forward_log_jacobian(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The logarithm of the absolute derivative of `forward`."""
        return self._forward_log_jacobian(value, *args, **kwargs)

    def inverse_log_jacobian(self, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
        """The logarithm of the absolute derivative of `inverse`."""
        return self._inverse_log_jacobian(value, *args, **kwargs)


class _Formulated(Bijector):
    _formulas: Any

    def __init__(self, name: str, is_constant_jacobian: bool = False, **given: Any) -> None:
        super().__init__(is_constant_jacobian, name=name, param={**given, "name": name})
        self.default_parameters = [as_tensor(value, mstype.float32) for value in given.values()]
        self.batch_shape = np.broadcast_shapes(*(tensor.shape for tensor in self.default_parameters))
        self.is_scalar_batch = not self.batch_shape

    def _apply_formula(self, formula: Any, value: Tensor) -> Tensor:
        if not check_type(self.cls_name, "value", value, Tensor).dtype.is_floating_point:
            raise TypeError(f"For '{self.cls_name}', 'value' must have a floating-point dtype, but got {value.dtype}.")
        return dispatch(formula, value, *(cast(tensor, value.dtype) for tensor in self.default_parameters))

    def _forward(self, x: Tensor) -> Tensor:
        return self._apply_formula(self._formulas.forward, x)

    def _inverse(self, y: Tensor) -> Tensor:
        return self._apply_formula(self._formulas.inverse, y)

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        return self._apply_formula(self._formulas.log_slope, x)

    def _inverse_log_jacobian(self, y: Tensor) -> Tensor:
        return -self._forward_log_jacobian(self._inverse(y))


class ScalarAffine(_Formulated):
    """`scale * x + shift`."""

    _formulas = bijections.Affine
    scale = parameter(0)
    shift = parameter(1)

    def __init__(self, scale: Any = 1.0, shift: Any = 0.0, name: str = "ScalarAffine") -> None:
        super().__init__(name, True, scale=scale, shift=shift)


class PowerTransform(_Formulated):
    """`(1 + power * x) ** (1 / power)`, which at `power = 0` is `exp(x)`."""

    _formulas = bijections.Power
    power = parameter(0)

    def __init__(self, power: Any = 0.0, name: str = "PowerTransform") -> None:
        super().__init__(name, power=power)
        if (self.power < 0).any():
            raise ValueError(f"For '{name}', 'power' must not be negative, but got {power}.")


class Exp(PowerTransform):
    """`exp(x)`."""

    def __init__(self, name: str = "Exp") -> None:
        super().__init__(name=name)


class Softplus(_Formulated):
    """`log(1 + exp(sharpness * x)) / sharpness`."""

    _formulas = bijections.Softplus
    sharpness = parameter(0)

    def __init__(self, sharpness: Any = 1.0, name: str = "Softplus") -> None:
        super().__init__(name, sharpness=sharpness)


class GumbelCDF(_Formulated):
    """`exp(-exp((loc - x) / scale))`."""

    _formulas = bijections.GumbelCDF
    loc = parameter(0)
    scale = parameter(1)

    def __init__(self, loc: Any = 0.0, scale: Any = 1.0, name: str = "GumbelCDF") -> None:
        super().__init__(name, loc=loc, scale=scale)
        if (self.scale <= 0).any():
            raise ValueError(f"For '{name}', 'scale' must be positive, but got {scale}.")


class Invert(Bijector):
    """`bijector` in the other direction."""

    def __init__(self, bijector: Bijector, name: str = "") -> None:
        check_type("Invert", "bijector", bijector, Bijector)
        name = name or f"Invert{bijector.name}"
        super().__init__(bijector.is_constant_jacobian, bijector.is_injective, name, bijector.dtype, {"name": name})
        self.bijector = bijector
        self.batch_shape, self.is_scalar_batch = bijector.batch_shape, bijector.is_scalar_batch

    def _forward(self, x: Tensor) -> Tensor:
        return self.bijector.inverse(x)

    def _inverse(self, y: Tensor) -> Tensor:
        return self.bijector.forward(y)

    def _forward_log_jacobian(self, x: Tensor) -> Tensor:
        return self.bijector.inverse_log_jacobian(x)

    def _inverse_log_jacobian(self, y: Tensor) -> Tensor:
        return self.bijector.forward_log_jacobian(y)
