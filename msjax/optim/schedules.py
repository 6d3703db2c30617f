"""Learning-rate formulas. `step` is a number or an array; with the rest bound, each is an optax schedule."""

import math
from typing import Any

import numpy as np


def _as_float(step: Any) -> tuple[Any, Any]:
    """The array's namespace, and the steps as floats."""
    step = np.asarray(step) if isinstance(step, (int, float)) else step
    xp = step.__array_namespace__()
    return xp, step if xp.isdtype(step.dtype, "real floating") else step.astype(xp.float32)


def exponential_decay(step: Any, rate: float, decay: float, period: int, *, stairs: bool = False) -> Any:
    """`rate decay^(step / period)`; `stairs` rounds the exponent down."""
    _, step = _as_float(step)
    return rate * decay ** (step // period if stairs else step / period)


def natural_exp_decay(step: Any, rate: float, decay: float, period: int, *, stairs: bool = False) -> Any:
    """`rate exp(-decay step)`; `stairs` rounds the step down to a multiple of `period`."""
    xp, step = _as_float(step)
    return rate * xp.exp(-decay * (step // period * period if stairs else step))


def inverse_decay(step: Any, rate: float, decay: float, period: int, *, stairs: bool = False) -> Any:
    """`rate / (1 + decay step / period)`; `stairs` rounds the quotient down."""
    _, step = _as_float(step)
    return rate / (1 + decay * (step // period if stairs else step / period))


def cosine_decay(step: Any, lowest: float, highest: float, period: int) -> Any:
    """Half a cosine from `highest` to `lowest`, which holds after `period`."""
    xp, step = _as_float(step)
    return lowest + (highest - lowest) * (1 + xp.cos(math.pi * xp.minimum(step, period) / period)) / 2


def polynomial_decay(step: Any, rate: float, final: float, period: int, *, power: float, cycle: bool = False) -> Any:
    """`final + (rate - final)(1 - step / period)^power`; with `cycle` the period grows to the next multiple."""
    xp, step = _as_float(step)
    span = period * xp.maximum(-(-step // period), 1) if cycle else period
    return final + (rate - final) * (xp.maximum(span - step, 0) / span) ** power


def warmup(step: Any, rate: float, period: int) -> Any:
    """A line from zero to `rate`, which holds after `period`."""
    xp, step = _as_float(step)
    return rate * xp.minimum(step, period) / period
