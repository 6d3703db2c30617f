"""Resizing and warping of images."""

import functools
from collections.abc import Callable
from typing import Any

from mindspore._checks import check_bool, check_choice, check_int, check_number
from mindspore._ops.base import Tensor, check_indices, dispatch, to_python
from mindspore._ops.nn.arguments import Ints, Options, check_rank, pairs, sizes
from mindspore._ops.nn.conv import conv2d
from msjax.ops import warping
from msjax.ops.pooling import adaptive_avg_pool
from msjax.ops.resize import resize

__all__ = ["interpolate", "upsample", "grid_sample", "affine_grid", "crop_and_resize", "deformable_conv2d"]

# For each mode of `interpolate`: the kernel's mode, and the ranks that the input may have.
_MODES = {
    "nearest": ("nearest", (3, 4, 5)),
    "nearest-exact": ("nearest", (3, 4, 5)),
    "area": ("area", (3, 4, 5)),
    "linear": ("linear", (3,)),
    "bilinear": ("linear", (4,)),
    "trilinear": ("linear", (5,)),
    "bicubic": ("cubic", (4,)),
}
_OLD_KEYWORDS = ("x", "roi", "scales", "sizes", "coordinate_transformation_mode")


def resize_to(owner: str, x: Tensor, size: Any, rank: int, mode: str, align_corners: bool, half_pixel: bool) -> Tensor:
    if align_corners and half_pixel:
        raise ValueError(f"For '{owner}', 'align_corners' and 'half_pixel_centers' cannot both be True.")
    check_rank(owner, x.shape, rank + 2)
    size = sizes(owner, "size", to_python(size), rank)
    return dispatch(resize, x, size=size, mode=mode, align_corners=align_corners, half_pixel=half_pixel)


def _or_version_1(current: Callable[..., Tensor]) -> Callable[..., Tensor]:
    """Send the calls that only fit 1.x's signature to `_old_interpolate`."""

    @functools.wraps(current)
    def call(*args: Any, **kwargs: Any) -> Tensor:
        sizes_fourth = len(args) > 3 and not isinstance(args[3], str)
        return (_old_interpolate if sizes_fourth or kwargs.keys() & _OLD_KEYWORDS else current)(*args, **kwargs)

    vars(call)["old_keywords"] = _OLD_KEYWORDS  # for `msjax check`
    return call


@_or_version_1
def interpolate(
    input: Tensor,
    size: Any = None,
    scale_factor: Any = None,
    mode: str = "nearest",
    align_corners: bool | None = None,
    recompute_scale_factor: bool | None = None,
) -> Tensor:
    """Resize the spatial axes to `size` or by `scale_factor`.

    Modes: "nearest", "nearest-exact", "area", "linear", "bilinear", "trilinear", "bicubic". 1.x's arguments
    `(x, roi, scales, sizes, coordinate_transformation_mode, mode)` work too.
    """
    return resample(input, size, scale_factor, mode, align_corners, recompute_scale_factor, "tabled_cubic")


upsample = interpolate


def resample(
    input: Tensor,
    size: Any,
    scale_factor: Any,
    mode: str,
    align_corners: bool | None,
    recompute_scale_factor: bool | None,
    cubic: str,
) -> Tensor:
    """`interpolate`, with `cubic` as the kernel's mode for "bicubic": `ops` and `mint` differ in that."""
    kind, ranks = _MODES[check_choice("interpolate", "mode", mode, _MODES)]
    kind = cubic if kind == "cubic" else kind
    check_rank(f"interpolate with mode {mode!r}", input.shape, *ranks)
    if (size is None) == (scale_factor is None):
        raise ValueError("For 'interpolate', exactly one of 'size' and 'scale_factor' must be given.")
    if align_corners is not None and kind in ("nearest", "area"):
        raise ValueError(f"For 'interpolate', mode {mode!r} takes no 'align_corners', but got {align_corners}.")
    rank, scales = input.ndim - 2, None
    if size is None:
        scales = _scales(scale_factor, rank)
        size = tuple(int(n * scale) for n, scale in zip(input.shape[2:], scales))
    elif recompute_scale_factor:
        raise ValueError("For 'interpolate', 'recompute_scale_factor' needs 'scale_factor', but got 'size'.")
    size = sizes("interpolate", "size", to_python(size), rank)
    if kind == "area":
        return dispatch(adaptive_avg_pool, input, size=size)
    options = {"align_corners": bool(align_corners), "half_pixel": mode != "nearest" and not align_corners}
    return dispatch(resize, input, size=size, mode=kind, scales=None if recompute_scale_factor else scales, **options)


def _scales(scale_factor: Any, rank: int) -> tuple[float, ...]:
    scales = scale_factor if isinstance(scale_factor, (tuple, list)) else (scale_factor,) * rank
    if len(scales) != rank:
        raise ValueError(f"For 'interpolate', 'scale_factor' must have {rank} entries, but got {scale_factor}.")
    return tuple(check_number("interpolate", "scale_factor", scale, 0, open_low=True) for scale in scales)


def _old_interpolate(
    x: Tensor,
    roi: None = None,
    scales: Any = None,
    sizes: Any = None,
    coordinate_transformation_mode: str = "align_corners",
    mode: str = "linear",
) -> Tensor:
    check_choice("interpolate", "roi", roi, (None,))
    check_choice("interpolate", "mode", mode, ("linear", "bilinear"))
    placement = coordinate_transformation_mode
    check_choice(
        "interpolate", "coordinate_transformation_mode", placement, ("align_corners", "half_pixel", "asymmetric")
    )
    if (sizes is None) == (scales is None):
        raise ValueError("For 'interpolate', exactly one of 'sizes' and 'scales' must be given.")
    if sizes is None:
        sizes = [int(n * scale) for n, scale in zip(x.shape, _scales(scales, x.ndim))][2:]
    rank = 1 if mode == "linear" else 2
    return resize_to("interpolate", x, sizes, rank, "linear", placement == "align_corners", placement == "half_pixel")


def grid_sample(
    input: Tensor, grid: Tensor, mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool | None = None
) -> Tensor:
    """Read an image or volume at the positions in `grid`, which run from -1 to 1 and name the last axis first."""
    check_rank("grid_sample", input.shape, 4, 5)
    check_choice("grid_sample", "mode", mode, ("bilinear", "nearest", "bicubic")[: 7 - input.ndim])
    check_choice("grid_sample", "padding_mode", padding_mode, ("zeros", "border", "reflection"))
    options = {"mode": mode, "padding_mode": padding_mode, "align_corners": bool(align_corners)}
    return dispatch(warping.grid_sample, input, grid, **options)


def affine_grid(theta: Tensor, size: Any, align_corners: bool = False) -> Tensor:
    """The grid for `grid_sample` that applies the affine maps `theta` to an output of shape `size`."""
    check_bool("affine_grid", "align_corners", align_corners)
    return dispatch(warping.affine_grid, theta, size=to_python(size)[2:], align_corners=align_corners)


def crop_and_resize(
    image: Tensor,
    boxes: Tensor,
    box_indices: Tensor,
    crop_size: Any,
    method: str = "bilinear",
    extrapolation_value: float = 0.0,
) -> Tensor:
    """Cut `(y1, x1, y2, x2)` boxes in `[0, 1]` from `(N, H, W, C)` images and resize each to `crop_size`."""
    check_rank("crop_and_resize", image.shape, 4)
    check_choice("crop_and_resize", "method", method, ("bilinear", "nearest", "bilinear_v2"))
    check_indices("crop_and_resize", box_indices, 0, image.shape[0], error=ValueError)
    options = {"size": sizes("crop_and_resize", "crop_size", to_python(crop_size), 2), "method": method}
    return dispatch(warping.crop_and_resize, image, boxes, box_indices, outside=extrapolation_value, **options)


def deformable_options(
    owner: str, kernel_size: Ints, strides: Ints, padding: Ints, dilations: Ints, groups: int, modulated: bool
) -> Options:
    check_choice(owner, "modulated", modulated, (True,))
    return {
        "window": sizes(owner, "kernel_size", kernel_size, 2),
        "stride": sizes(owner, "strides", strides, 2),
        "padding": pairs(owner, padding, 2),
        "dilation": sizes(owner, "dilations", dilations, 2),
        "groups": check_int(owner, "deformable_groups", groups, 1),
    }


def deformable_conv2d(
    x: Tensor,
    weight: Tensor,
    offsets: Tensor,
    kernel_size: Ints,
    strides: Ints,
    padding: Ints,
    bias: Tensor | None = None,
    dilations: Ints = (1, 1, 1, 1),
    groups: int = 1,
    deformable_groups: int = 1,
    modulated: bool = True,
) -> Tensor:
    """A convolution whose taps are moved and weighted by `offsets`: x offsets, y offsets, then masks."""
    options = deformable_options(
        "deformable_conv2d", kernel_size, strides, padding, dilations, deformable_groups, modulated
    )
    windows = dispatch(warping.deformable_offsets, x, offsets, **options)
    return conv2d(windows, weight, bias, options["window"], groups=groups)
