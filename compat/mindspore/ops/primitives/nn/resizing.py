"""Resizing and warping operators."""

from typing import Any

from mindspore._checks import check_bool, check_choice
from mindspore._ops.base import Tensor, dispatch, next_key, to_python
from mindspore._ops.nn import resizing as _ops
from mindspore._ops.nn.arguments import Ints, check_rank, sizes
from mindspore.ops.primitive import Primitive
from msjax.ops import resize, warping

__all__ = [
    "ResizeNearestNeighbor", "ResizeNearestNeighborV2", "ResizeBilinear", "ResizeBilinearV2", "ResizeBicubic",
    "ResizeLinear1D", "ResizeArea", "UpsampleNearest3D", "UpsampleTrilinear3D", "ScaleAndTranslate",
    "GridSampler2D", "GridSampler3D", "AffineGrid", "CropAndResize", "ExtractGlimpse", "DeformableOffsets",
]  # fmt: skip


class _Resize(Primitive):
    _mode: str

    def __init__(self, align_corners: bool = False, half_pixel_centers: bool = False) -> None:
        super().__init__()
        self.align_corners = check_bool(self.name, "align_corners", align_corners)
        self.half_pixel_centers = check_bool(self.name, "half_pixel_centers", half_pixel_centers)

    def _resize(self, image: Tensor, size: Any) -> Tensor:
        return _ops.resize_to(self.name, image, size, 2, self._mode, self.align_corners, self.half_pixel_centers)


class _ResizeToArgument(_Resize):
    def __call__(self, image: Tensor, size: Any) -> Tensor:
        return self._resize(image, size)


class _ResizeToAttribute(_Resize):
    def __init__(self, size: Ints, align_corners: bool = False, half_pixel_centers: bool = False) -> None:
        super().__init__(align_corners, half_pixel_centers)
        self.size = sizes(self.name, "size", to_python(size), 2)

    def __call__(self, input_x: Tensor) -> Tensor:
        return self._resize(input_x, self.size)


class ResizeNearestNeighbor(_ResizeToAttribute):
    """Resize `(N, C, H, W)` to a fixed `size` by the nearest neighbour."""

    _mode = "nearest"


class ResizeBilinear(_ResizeToAttribute):
    """Resize `(N, C, H, W)` to a fixed `size` bilinearly."""

    _mode = "linear"


class ResizeNearestNeighborV2(_ResizeToArgument):
    """Resize `(N, C, H, W)` by the nearest neighbour."""

    _mode = "nearest"


class ResizeBilinearV2(_ResizeToArgument):
    """Resize `(N, C, H, W)` bilinearly."""

    _mode = "linear"


class ResizeBicubic(_ResizeToArgument):
    """Resize `(N, C, H, W)` bicubically."""

    _mode = "tabled_cubic"


class ResizeLinear1D(Primitive):
    """Resize `(N, C, L)` linearly."""

    def __init__(self, coordinate_transformation_mode: str = "align_corners") -> None:
        super().__init__()
        choices = ("align_corners", "half_pixel", "asymmetric")
        self.coordinate_transformation_mode = check_choice(
            self.name, "coordinate_transformation_mode", coordinate_transformation_mode, choices
        )

    def __call__(self, x: Tensor, size: Any) -> Tensor:
        placement = self.coordinate_transformation_mode
        return _ops.resize_to(self.name, x, size, 1, "linear", placement == "align_corners", placement == "half_pixel")


class _Aligned(Primitive):
    def __init__(self, align_corners: bool = False) -> None:
        super().__init__()
        self.align_corners = check_bool(self.name, "align_corners", align_corners)


class ResizeArea(_Aligned):
    """Resize `(N, H, W, C)` by averaging over covered areas."""

    def __call__(self, images: Tensor, size: Any) -> Tensor:
        check_rank(self.name, images.shape, 4)
        size = sizes(self.name, "size", to_python(size), 2)
        return dispatch(resize.resize_area, images, size=size, align_corners=self.align_corners)


class UpsampleNearest3D(Primitive):
    """`interpolate` of a volume by the nearest neighbour."""

    def __call__(self, x: Tensor, output_size: Any = None, scales: Any = None) -> Tensor:
        check_rank(self.name, x.shape, 5)
        return _ops.interpolate(x, output_size, scales)


class UpsampleTrilinear3D(_Aligned):
    """Trilinear `interpolate` of a volume."""

    def __call__(self, x: Tensor, output_size: Any = None, scales: Any = None) -> Tensor:
        return _ops.interpolate(x, output_size, scales, "trilinear", self.align_corners)


class AffineGrid(_Aligned):
    """See `affine_grid`."""

    def __call__(self, theta: Tensor, output_size: Any) -> Tensor:
        return _ops.affine_grid(theta, output_size, self.align_corners)


class ScaleAndTranslate(Primitive):
    """Resample `(N, H, W, C)` to `size` so that position `p` lands at `p * scale + translation`."""

    def __init__(self, kernel_type: str = "lanczos3", antialias: bool = True) -> None:
        super().__init__()
        kernels = ("lanczos3", "lanczos5", "triangle", "keyscubic")
        self.kernel_type = check_choice(self.name, "kernel_type", kernel_type, kernels)
        self.antialias = check_bool(self.name, "antialias", antialias)

    def __call__(self, images: Tensor, size: Any, scale: Tensor, translation: Tensor) -> Tensor:
        check_rank(self.name, images.shape, 4)
        options = {
            "size": to_python(size),
            "method": self.kernel_type.removeprefix("keys"),
            "antialias": self.antialias,
        }
        return dispatch(resize.scale_and_translate, images, scale, translation, **options)


class GridSampler2D(_Aligned):
    """`grid_sample` of images."""

    def __init__(
        self, interpolation_mode: str = "bilinear", padding_mode: str = "zeros", align_corners: bool = False
    ) -> None:
        super().__init__(align_corners)
        self.interpolation_mode, self.padding_mode = interpolation_mode, padding_mode

    def __call__(self, input_x: Tensor, grid: Tensor) -> Tensor:
        return _ops.grid_sample(input_x, grid, self.interpolation_mode, self.padding_mode, self.align_corners)


class GridSampler3D(GridSampler2D):
    """`grid_sample` of volumes."""


class CropAndResize(Primitive):
    """`crop_and_resize` with its options fixed."""

    def __init__(self, method: str = "bilinear", extrapolation_value: float = 0.0) -> None:
        super().__init__()
        self.method, self.extrapolation_value = method, extrapolation_value

    def __call__(self, x: Tensor, boxes: Tensor, box_index: Tensor, crop_size: Any) -> Tensor:
        return _ops.crop_and_resize(x, boxes, box_index, crop_size, self.method, self.extrapolation_value)


class ExtractGlimpse(Primitive):
    """Cut a window of `size` from each `(N, H, W, C)` image around its `(y, x)` offset, with noise outside."""

    def __init__(
        self, centered: bool = True, normalized: bool = True, uniform_noise: bool = True, noise: str = "uniform"
    ) -> None:
        super().__init__()
        self.centered, self.normalized, self.uniform_noise = centered, normalized, uniform_noise
        self.noise = check_choice(
            self.name, "noise", noise, ("uniform", "gaussian", "zero")[: 1 if uniform_noise else 3]
        )

    def __call__(self, x: Tensor, size: Any, offsets: Tensor) -> Tensor:
        check_rank(self.name, x.shape, 4)
        options = {"centered": self.centered, "normalized": self.normalized, "noise": self.noise}
        return dispatch(warping.glimpses, x, offsets, next_key(), size=to_python(size), **options)


class DeformableOffsets(Primitive):
    """The windows of `deformable_conv2d`, side by side."""

    def __init__(
        self,
        strides: Ints,
        pads: Ints,
        ksize: Ints,
        dilations: Ints = (1, 1, 1, 1),
        data_format: str = "NCHW",
        deformable_groups: int = 1,
        modulated: bool = True,
    ) -> None:
        super().__init__()
        self.format = check_choice(self.name, "data_format", data_format, ("NCHW",))
        self._options = _ops.deformable_options(
            self.name, ksize, strides, pads, dilations, deformable_groups, modulated
        )

    def __call__(self, x: Tensor, offsets: Tensor) -> Tensor:
        return dispatch(warping.deformable_offsets, x, offsets, **self._options)
