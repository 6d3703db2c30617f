"""Padding."""

from typing import Any

from mindspore._checks import check_choice, check_int, check_type, int_tuple
from mindspore._old_arguments import old_keywords
from mindspore._ops.base import Tensor, dispatch, to_python
from msjax.ops import padding as kernels
from msjax.ops.windows import Pads

__all__ = ["pad", "mirror_pad", "padding"]

KERNEL_MODES = {"constant": "constant", "reflect": "reflect", "replicate": "edge", "edge": "edge", "circular": "wrap"}


def widths_from_last(owner: str, amounts: Any) -> Pads:
    """Pairs in axis order, from a flat sequence that starts with the last axis."""
    amounts = check_type(owner, "padding", to_python(amounts), tuple)
    if len(amounts) % 2:
        raise ValueError(f"For '{owner}', 'padding' must have an even length, but got {amounts}.")
    flat = int_tuple(owner, "padding", amounts, len(amounts))
    return tuple(zip(flat[-2::-2], flat[::-2]))


def widths_of_all_axes(owner: str, paddings: Any) -> Pads:
    """Checked pairs, from a nested sequence or a Tensor of shape `(rank, 2)`."""
    rows = check_type(owner, "paddings", to_python(paddings), tuple)
    if not all(isinstance(row, (tuple, list)) for row in rows):
        raise TypeError(f"For '{owner}', 'paddings' must hold a pair for each axis, but got {rows}.")
    return tuple((before, after) for before, after in (int_tuple(owner, "paddings", row, 2, 0) for row in rows))


def pad_all_axes(owner: str, x: Tensor, widths: Pads, mode: str) -> Tensor:
    if len(widths) != x.ndim:
        raise ValueError(f"For '{owner}', 'paddings' must have {x.ndim} pairs, but got {widths}.")
    return dispatch(kernels.pad, x, widths=widths, mode=mode)


@old_keywords(paddings="padding")
def pad(input_x: Tensor, padding: Any, mode: str = "constant", value: float | Tensor | None = None) -> Tensor:
    """Pad by (before, after) amounts that start with the last axis; negative ones crop.

    1.x's form, a pair for each axis from the first on, works too.
    """
    kind = KERNEL_MODES[check_choice("pad", "mode", mode, KERNEL_MODES)]
    padding = to_python(padding)
    nested = isinstance(padding, tuple) and len(padding) == input_x.ndim > 0 and isinstance(padding[0], tuple)
    widths = widths_of_all_axes("pad", padding) if nested else widths_from_last("pad", padding)
    if value is None:
        return dispatch(kernels.pad, input_x, widths=widths, mode=kind)
    if kind != "constant" and value != 0:
        raise ValueError(f"For 'pad', mode {mode!r} takes no 'value', but got {value}.")
    return dispatch(kernels.pad, input_x, value, widths=widths, mode=kind)


def mirror_pad(input_x: Tensor, paddings: Any, mode: str) -> Tensor:
    """Pad each axis with its mirror image, without ("REFLECT") or with ("SYMMETRIC") the edge element."""
    check_choice("mirror_pad", "mode", mode, ("REFLECT", "SYMMETRIC"))
    return pad_all_axes("mirror_pad", input_x, widths_of_all_axes("mirror_pad", paddings), mode.lower())


def padding(x: Tensor, pad_dim_size: int = 8) -> Tensor:
    """Grow a last axis of size 1 to `pad_dim_size` with zeros."""
    if x.ndim < 2 or x.shape[-1] != 1:
        raise ValueError(f"For 'padding', the input must have shape (..., n, 1), but got {x.shape}.")
    return dispatch(kernels.pad, x, widths=((0, check_int("padding", "pad_dim_size", pad_dim_size, 1) - 1),))
