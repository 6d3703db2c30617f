"""Turns the many ways to write a window, a padding or a reduction into the one form that kernels take."""

from typing import Any

from mindspore._checks import check_choice, check_type, int_tuple
from msjax.ops.windows import Padding, Pads, Sizes

Ints = int | tuple[int, ...] | list[int]
Options = dict[str, Any]


def sizes(owner: str, name: str, value: Ints, rank: int, low: int = 1) -> Sizes:
    """One int per spatial axis, from an int, a sequence of one or `rank`, or one that starts with batch and channel."""
    if isinstance(value, (tuple, list)):
        if len(value) == 1:
            value = value[0]
        elif len(value) == rank + 2 and tuple(value[:2]) == (1, 1):
            value = value[2:]
    return tuple(int_tuple(owner, name, value, rank, low))


def pairs(owner: str, padding: Ints, rank: int) -> Pads:
    """(before, after) for each spatial axis, from one amount, one per axis, or two per axis."""
    if isinstance(padding, (tuple, list)) and len(padding) == 2 * rank:
        flat = int_tuple(owner, "padding", padding, 2 * rank, 0)
        return tuple(zip(flat[::2], flat[1::2]))
    return tuple((amount, amount) for amount in sizes(owner, "padding", padding, rank, 0))


def window_padding(owner: str, pad_mode: str, padding: Ints, rank: int) -> Padding:
    """MindSpore's `pad_mode` and `padding` as one value."""
    mode = check_choice(
        owner, "pad_mode", check_type(owner, "pad_mode", pad_mode, str).lower(), ("same", "valid", "pad")
    )
    pads = pairs(owner, padding, rank)
    if mode == "pad":
        return pads
    if any(map(any, pads)):
        raise ValueError(f"For '{owner}', 'padding' must be 0 unless 'pad_mode' is 'pad', but got {padding}.")
    return mode


def is_channels_last(owner: str, data_format: str, rank: int = 2) -> bool:
    formats = ("NCDHW", "NDHWC") if rank == 3 else ("NCHW", "NHWC")
    return check_choice(owner, "data_format", data_format, formats) == formats[1]


def check_reduction(owner: str, reduction: str, *extra: str) -> str:
    if reduction not in ("mean", "sum", "none", *extra):
        choices = ", ".join(map(repr, ("mean", "sum", "none", *extra)))
        raise ValueError(f"For '{owner}', 'reduction' must be one of {choices}, but got {reduction!r}.")
    return reduction


def check_rank(owner: str, shape: tuple[int, ...], *ranks: int) -> None:
    if len(shape) not in ranks:
        expected = " or ".join(map(str, ranks))
        raise ValueError(f"For '{owner}', the input must have {expected} dimensions, but got shape {shape}.")
