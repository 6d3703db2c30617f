"""Derivatives of any order along a curve, by repeated forward differentiation."""

import math
from collections.abc import Callable
from typing import Any

from mindspore import _ops
from mindspore._checks import check_int
from mindspore._ops.base import Tensor, floating

__all__ = ["jet", "derivative"]


def _with_next_derivative(derivatives: Callable[[Tensor], tuple]) -> Callable[[Tensor], tuple]:
    def extended(time: Tensor) -> tuple:
        values, slopes = _ops.jvp(derivatives, time, _ops.ones_like(time))
        return (*_as_tuple(values), _as_tuple(slopes)[-1])

    return extended


def _as_tuple(values: Any) -> tuple:
    return tuple(values) if isinstance(values, list | tuple) else (values,)


def jet(fn: Callable[..., Tensor], primals: Any, series: Any) -> tuple[Tensor, Tensor]:
    """The value and first derivatives of `fn` along a curve through `primals` whose derivatives are `series`."""
    points, rates = tuple(map(floating, _as_tuple(primals))), _as_tuple(series)

    def along_curve(time: Tensor) -> tuple:
        terms = [
            [_ops.cast(rate[k] * time ** (k + 1), point.dtype) / math.factorial(k + 1) for k in range(len(rate))]
            for point, rate in zip(points, rates, strict=True)
        ]
        return (fn(*(sum(steps, point) for point, steps in zip(points, terms))),)

    derivatives: Callable[[Tensor], tuple] = along_curve
    for _ in range(len(rates[0])):
        derivatives = _with_next_derivative(derivatives)
    value, *orders = derivatives(_ops.zeros((), points[0].dtype))
    return value, _ops.stack(orders)


def derivative(fn: Callable[..., Tensor], primals: Any, order: int) -> tuple[Tensor, Tensor]:
    """The value of `fn`, and its derivative of this `order` as all its inputs grow at the rate 1."""
    check_int("derivative", "order", order, 1)
    series = [_ops.stack([_ops.full_like(floating(x), int(k == 0)) for k in range(order)]) for x in _as_tuple(primals)]
    value, orders = jet(fn, primals, series)
    return value, orders[-1]
