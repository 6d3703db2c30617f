"""Where the windows of a convolution or pooling fall."""

from collections.abc import Sequence

Sizes = tuple[int, ...]
Pads = tuple[tuple[int, int], ...]
Padding = str | Pads  # "same", "valid", or (before, after) for each spatial axis


def dilated(window: Sequence[int], dilation: Sequence[int] | None) -> Sizes:
    """The extent that each window covers."""
    return tuple(window) if dilation is None else tuple((k - 1) * d + 1 for k, d in zip(window, dilation))


def resolve_padding(padding: Padding, sizes: Sequence[int], extent: Sizes, stride: Sizes) -> Pads:
    """Padding as pairs. "same" gives `ceil(size / stride)` windows and puts an odd element at the end."""
    if not isinstance(padding, str):
        return padding
    if padding == "valid":
        return ((0, 0),) * len(sizes)
    totals = (max((-(-n // s) - 1) * s + k - n, 0) for n, k, s in zip(sizes, extent, stride))
    return tuple((total // 2, total - total // 2) for total in totals)


def pool_padding(op: str, padding: Padding, sizes: Sequence[int], extent: Sizes, stride: Sizes) -> Pads:
    """`resolve_padding` for a pool, which has no result for a window that holds only padding."""
    pads = resolve_padding(padding, sizes, extent, stride)
    if any(max(pair) >= k for pair, k in zip(pads, extent)):
        raise ValueError(f"For '{op}', the padding must be smaller than the window {extent}, but got {pads}.")
    return pads


def count_windows(
    op: str, sizes: Sequence[int], extent: Sizes, stride: Sizes, pads: Pads, ceil_mode: bool = False
) -> Sizes:
    """The output size. `ceil_mode` adds a partial last window, unless it would start past the input."""
    counts = []
    for n, k, s, (before, after) in zip(sizes, extent, stride, pads):
        count = (n + before + after - k + (s - 1 if ceil_mode else 0)) // s + 1
        counts.append(count - 1 if ceil_mode and (count - 1) * s >= n + before else count)
    if min(counts) < 1:
        raise ValueError(f"For '{op}', a window of {extent} does not fit an input of {tuple(sizes)} padded by {pads}.")
    return tuple(counts)


def spatial_sizes(op: str, shape: Sizes, rank: int, channels_last: bool = False) -> Sizes:
    """The spatial part of a shape that has channels, `rank` spatial axes and perhaps a batch axis."""
    if len(shape) not in (rank + 1, rank + 2):
        raise ValueError(f"For '{op}', the input must have {rank + 2} dimensions, but got shape {shape}.")
    return shape[-rank - 1 : -1] if channels_last else shape[-rank:]
