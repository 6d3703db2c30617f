"""Layers that resize, rearrange or compare `(N, C, H, W)` images."""

from collections.abc import Sequence
from typing import Any

from mindspore import ops
from mindspore._checks import check_bool, check_int, check_number
from mindspore._ops.base import dispatch
from mindspore._ops.nn.arguments import check_rank
from mindspore._ops.nn.resizing import resize_to
from mindspore.common.tensor import Tensor
from mindspore.nn.cell import Cell
from msjax.ops import image as kernels

__all__ = [
    "Upsample", "ResizeBilinear", "PixelShuffle", "PixelUnshuffle", "ChannelShuffle", "Unfold", "CentralCrop",
    "ImageGradients", "PSNR", "SSIM", "MSSSIM",
]  # fmt: skip


class Upsample(Cell):
    """See `ops.interpolate`."""

    def __init__(
        self,
        size: Any = None,
        scale_factor: Any = None,
        mode: str = "nearest",
        align_corners: bool | None = None,
        recompute_scale_factor: bool | None = None,
    ) -> None:
        super().__init__()
        self.size, self.scale_factor, self.mode = size, scale_factor, mode
        self.align_corners, self.recompute_scale_factor = align_corners, recompute_scale_factor

    def construct(self, x: Tensor) -> Tensor:
        return ops.interpolate(
            x, self.size, self.scale_factor, self.mode, self.align_corners, self.recompute_scale_factor
        )


class ResizeBilinear(Cell):
    """1.x's bilinear resizing, to a `size` or by a `scale_factor` given with each call."""

    def __init__(self, half_pixel_centers: bool = False) -> None:
        super().__init__()
        self.half_pixel_centers = check_bool("ResizeBilinear", "half_pixel_centers", half_pixel_centers)

    def construct(
        self, x: Tensor, size: Any = None, scale_factor: int | None = None, align_corners: bool = False
    ) -> Tensor:
        if (size is None) == (scale_factor is None):
            raise ValueError("For 'ResizeBilinear', exactly one of 'size' and 'scale_factor' must be given.")
        if scale_factor is not None:
            size = [int(n * scale_factor) for n in x.shape[2:]]
        return resize_to("ResizeBilinear", x, size, 2, "linear", align_corners, self.half_pixel_centers)


class PixelShuffle(Cell):
    """See `ops.pixel_shuffle`."""

    def __init__(self, upscale_factor: int) -> None:
        super().__init__()
        self.upscale_factor = upscale_factor

    def construct(self, input: Tensor) -> Tensor:
        return ops.pixel_shuffle(input, self.upscale_factor)


class PixelUnshuffle(Cell):
    """See `ops.pixel_unshuffle`."""

    def __init__(self, downscale_factor: int) -> None:
        super().__init__()
        self.downscale_factor = downscale_factor

    def construct(self, input: Tensor) -> Tensor:
        return ops.pixel_unshuffle(input, self.downscale_factor)


class ChannelShuffle(Cell):
    """See `ops.channel_shuffle`."""

    def __init__(self, groups: int) -> None:
        super().__init__()
        self.groups = check_int("ChannelShuffle", "groups", groups, 1)

    def construct(self, x: Tensor) -> Tensor:
        return ops.channel_shuffle(x, self.groups)


class Unfold(Cell):
    """`ops.ExtractImagePatches`, with sizes written as `[1, rows, columns, 1]`."""

    def __init__(
        self, ksizes: Sequence[int], strides: Sequence[int], rates: Sequence[int], padding: str = "valid"
    ) -> None:
        super().__init__()
        for name, value in (("ksizes", ksizes), ("strides", strides), ("rates", rates)):
            if len(value) != 4 or value[0] != 1 or value[3] != 1:
                raise ValueError(f"For 'Unfold', '{name}' must be [1, rows, columns, 1], but got {value}.")
        self.extract_image_patches = ops.ExtractImagePatches(
            tuple(ksizes[1:3]), tuple(strides[1:3]), tuple(rates[1:3]), padding
        )

    def construct(self, input_x: Tensor) -> Tensor:
        return self.extract_image_patches(input_x)


class CentralCrop(Cell):
    """Keep the middle `central_fraction` of the height and of the width."""

    def __init__(self, central_fraction: float) -> None:
        super().__init__()
        self.central_fraction = check_number("CentralCrop", "central_fraction", central_fraction, 0, 1, open_low=True)

    def construct(self, image: Tensor) -> Tensor:
        check_rank("CentralCrop", image.shape, 3, 4)
        top, left = (int((n - n * self.central_fraction) / 2) for n in image.shape[-2:])
        return ops.pad(image, (-left, -left, -top, -top))


class ImageGradients(Cell):
    """Forward differences down and across, zero in the last row and column."""

    def construct(self, images: Tensor) -> tuple[Tensor, Tensor]:
        check_rank("ImageGradients", images.shape, 4)
        return dispatch(kernels.image_gradients, images)


class PSNR(Cell):
    """The peak signal-to-noise ratio of each pair of images whose values reach `max_val`."""

    def __init__(self, max_val: float = 1.0) -> None:
        super().__init__()
        self.max_val = check_number("PSNR", "max_val", max_val, 0, open_low=True)

    def construct(self, img1: Tensor, img2: Tensor) -> Tensor:
        return dispatch(kernels.psnr, img1, img2, max_value=self.max_val)


class SSIM(Cell):
    """The structural similarity of each pair of images, under a Gaussian window."""

    def __init__(
        self, max_val: float = 1.0, filter_size: int = 11, filter_sigma: float = 1.5, k1: float = 0.01, k2: float = 0.03
    ) -> None:
        super().__init__()
        self.max_val = check_number(self.cls_name, "max_val", max_val, 0, open_low=True)
        self.filter_size = check_int(self.cls_name, "filter_size", filter_size, 1)
        self.filter_sigma = check_number(self.cls_name, "filter_sigma", filter_sigma, 0, open_low=True)
        self.k1, self.k2 = k1, k2
        self.power_factors: tuple[float, ...] | None = None

    def construct(self, img1: Tensor, img2: Tensor) -> Tensor:
        options = {"window": self.filter_size, "sigma": self.filter_sigma, "k1": self.k1, "k2": self.k2}
        return dispatch(kernels.ssim, img1, img2, max_value=self.max_val, powers=self.power_factors, **options)


class MSSSIM(SSIM):
    """`SSIM` over one scale for each of `power_factors`, each half the size of the last."""

    def __init__(
        self,
        max_val: float = 1.0,
        power_factors: Sequence[float] = (0.0448, 0.2856, 0.3001, 0.2363, 0.1333),
        filter_size: int = 11,
        filter_sigma: float = 1.5,
        k1: float = 0.01,
        k2: float = 0.03,
    ) -> None:
        super().__init__(max_val, filter_size, filter_sigma, k1, k2)
        self.power_factors = tuple(power_factors)
