"""Limiting values and norms."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mindspore._checks import check_number, check_tensor
from mindspore._ops.arguments import Operand
from mindspore._ops.base import Tensor, dispatch, promote, read
from msjax.ops import elementwise, norms

__all__ = ["clamp", "clip", "clip_by_value", "clip_by_norm", "clip_by_global_norm"]


def clamp(input: Tensor, min: Operand | None = None, max: Operand | None = None) -> Tensor:
    """Limit to `[min, max]`; on a bound the gradient is 1."""
    check_tensor("clamp", "input", input)
    if min is None and max is None:
        raise ValueError("For 'clamp', 'min' and 'max' cannot both be None.")
    if max is None:
        return dispatch(elementwise.clamp, *promote(input, min), None)
    if min is None:
        input, max = promote(input, max)
        return dispatch(elementwise.clamp, input, None, max)
    return dispatch(elementwise.clamp, *promote(input, min, max))


def clip_by_value(x: Any, clip_value_min: Operand | None = None, clip_value_max: Operand | None = None) -> Any:
    """Limit a tensor, or each of a list or tuple, to the bounds; the dtype is kept."""
    if clip_value_min is None and clip_value_max is None:
        raise ValueError("For 'clip_by_value', 'clip_value_min' and 'clip_value_max' cannot both be None.")
    if isinstance(x, list | tuple):
        clipped = [clip_by_value(one, clip_value_min, clip_value_max) for one in x]
        return clipped if isinstance(x, list) else tuple(clipped)
    return dispatch(elementwise.clip_by_value, check_tensor("clip_by_value", "x", x), clip_value_min, clip_value_max)


def clip_by_norm(
    x: Tensor | Sequence[Tensor], max_norm: float, norm_type: float = 2.0, error_if_nonfinite: bool = False
) -> Any:
    """Scale tensors together so that their joint `norm_type`-norm is at most `max_norm`."""
    tensors = [x] if isinstance(x, Tensor) else list(x)
    if error_if_nonfinite and not np.isfinite(read(dispatch(norms.global_norm, tensors, order=norm_type))):
        raise RuntimeError("For 'clip_by_norm', the total norm is not finite.")
    clipped = dispatch(norms.clip_by_norm, tensors, max_norm, order=norm_type)
    return clipped[0] if isinstance(x, Tensor) else clipped


def clip_by_global_norm(x: Tensor | Sequence[Tensor], clip_norm: Operand = 1.0, use_norm: None = None) -> Any:
    """Scale tensors together so that their joint 2-norm is at most `clip_norm`."""
    if use_norm is not None:
        raise ValueError(f"For 'clip_by_global_norm', 'use_norm' must be None, but got {use_norm}.")
    if not isinstance(clip_norm, Tensor):
        check_number("clip_by_global_norm", "clip_norm", clip_norm, 0, open_low=True)
    if isinstance(x, Tensor):
        return dispatch(norms.clip_by_global_norm, [x], clip_norm)[0]
    return dispatch(norms.clip_by_global_norm, list(x), clip_norm)


clip = clamp
