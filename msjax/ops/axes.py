"""MindSpore's conventions for axis arguments."""

import operator

Axes = int | tuple[int, ...] | None


def normalize_axis(axis: int, ndim: int) -> int:
    """`axis` counted from the front. A scalar counts as having one axis."""
    if isinstance(axis, float | str) or axis is None:
        raise TypeError(f"The axis must be an int, but got {axis!r}.")
    rank = max(ndim, 1)
    if not -rank <= operator.index(axis) < rank:
        raise ValueError(f"The axis must be in [{-rank}, {rank}), but got {axis}.")
    return axis % rank


def reduced_axes(axis: Axes, ndim: int) -> tuple[int, ...]:
    """The axes that a reduction removes: all of them for None and for an empty tuple."""
    if axis is None or axis == ():
        return tuple(range(ndim))
    axes = {normalize_axis(one, ndim) for one in (axis if isinstance(axis, tuple) else (axis,))}
    return tuple(sorted(axes)) if ndim else ()
