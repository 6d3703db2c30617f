"""MindSpore 1.x's transforms on Pillow images and (C, H, W) arrays. The rest are the same as in `vision`."""

from collections.abc import Sequence

from mindspore.dataset.vision import *  # noqa: F403
from mindspore.dataset.vision import _convert, _mixing


class Decode(_convert.Decode):  # type: ignore[no-redef]
    """Decode to a Pillow image."""

    def __init__(self) -> None:
        super().__init__(to_pil=True)


class Normalize(_convert.Normalize):  # type: ignore[no-redef]
    """Normalize a (C, H, W) array, such as `ToTensor` gives."""

    def __init__(self, mean: Sequence[float], std: Sequence[float]) -> None:
        super().__init__(mean, std, is_hwc=False)


class NormalizePad(_convert.NormalizePad):  # type: ignore[no-redef]
    """`Normalize`, then one more channel of zeros."""

    def __init__(self, mean: Sequence[float], std: Sequence[float], dtype: str = "float32") -> None:
        super().__init__(mean, std, dtype, is_hwc=False)


class ToType(_convert.ToType):  # type: ignore[no-redef]
    """Convert to a NumPy type."""

    def __init__(self, output_type: type) -> None:
        super().__init__(output_type)


class Cutout(_mixing.CutOut):
    """Zero random squares of a (C, H, W) array."""

    def __init__(self, length: int, num_patches: int = 1) -> None:
        super().__init__(length, num_patches, is_hwc=False)
