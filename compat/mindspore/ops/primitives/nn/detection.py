"""Operators of object detection."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mindspore._checks import check_bool, check_choice, check_int, check_number
from mindspore._ops.base import Tensor, as_tensor, check_indices, dispatch, next_key, read, to_python
from mindspore._ops.nn import detection as _ops
from mindspore._ops.nn.arguments import check_rank
from mindspore.ops.primitive import Primitive
from msjax.ops import boxes as kernels
from msjax.ops.warping import roi_align

__all__ = [
    "IOU", "BoundingBoxEncode", "BoundingBoxDecode", "CheckValid", "ROIAlign", "NMSWithMask", "NonMaxSuppressionV3",
    "NonMaxSuppressionWithOverlaps", "CombinedNonMaxSuppression", "SampleDistortedBoundingBoxV2",
]  # fmt: skip


class IOU(Primitive):
    """`iou` with `mode` fixed."""

    def __init__(self, mode: str = "iou") -> None:
        super().__init__()
        self.mode = check_choice("IOU", "mode", mode, ("iou", "iof"))

    def __call__(self, anchor_boxes: Tensor, gt_boxes: Tensor) -> Tensor:
        return _ops.iou(anchor_boxes, gt_boxes, self.mode)


class BoundingBoxEncode(Primitive):
    """`bounding_box_encode` with its options fixed."""

    def __init__(
        self, means: Sequence[float] = (0.0, 0.0, 0.0, 0.0), stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0)
    ) -> None:
        super().__init__()
        self.means, self.stds = _ops.four_numbers(self.name, "means", means), _ops.four_numbers(self.name, "stds", stds)

    def __call__(self, anchor_box: Tensor, groundtruth_box: Tensor) -> Tensor:
        return _ops.bounding_box_encode(anchor_box, groundtruth_box, self.means, self.stds)


class BoundingBoxDecode(Primitive):
    """`bounding_box_decode` with its options fixed."""

    def __init__(
        self,
        max_shape: Sequence[int],
        means: Sequence[float] = (0.0, 0.0, 0.0, 0.0),
        stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0),
        wh_ratio_clip: float = 0.016,
    ) -> None:
        super().__init__()
        self.means, self.stds = _ops.four_numbers(self.name, "means", means), _ops.four_numbers(self.name, "stds", stds)
        self.max_shape, self.wh_ratio_clip = max_shape, wh_ratio_clip

    def __call__(self, anchor_box: Tensor, deltas: Tensor) -> Tensor:
        return _ops.bounding_box_decode(anchor_box, deltas, self.max_shape, self.means, self.stds, self.wh_ratio_clip)


class CheckValid(Primitive):
    """See `check_valid`."""

    __call__ = staticmethod(_ops.check_valid)


class ROIAlign(Primitive):
    """Pool each `(image, x1, y1, x2, y2)` region of `(N, C, H, W)` features to a fixed size, by bilinear samples."""

    def __init__(
        self, pooled_height: int, pooled_width: int, spatial_scale: float, sample_num: int = 2, roi_end_mode: int = 1
    ) -> None:
        super().__init__()
        self.pooled_height = check_int(self.name, "pooled_height", pooled_height, 1)
        self.pooled_width = check_int(self.name, "pooled_width", pooled_width, 1)
        self.spatial_scale = check_number(self.name, "spatial_scale", spatial_scale)
        self.sample_num = check_int(self.name, "sample_num", sample_num)
        self.roi_end_mode = check_int(self.name, "roi_end_mode", roi_end_mode, 0, 1)

    def __call__(self, features: Tensor, rois: Tensor) -> Tensor:
        check_rank(self.name, features.shape, 4)
        if rois.shape[1:] == (5,):
            check_indices("ROIAlign: image", rois[:, 0].int(), 0, features.shape[0], error=RuntimeError)
        options = {"scale": self.spatial_scale, "samples": self.sample_num, "end_mode": self.roi_end_mode}
        return dispatch(roi_align, features, rois, size=(self.pooled_height, self.pooled_width), **options)


class NMSWithMask(Primitive):
    """Sort `(x1, y1, x2, y2, score)` rows by falling score; returns them, their numbers, and which survive."""

    def __init__(self, iou_threshold: float = 0.5) -> None:
        super().__init__()
        self.iou_threshold = check_number(self.name, "iou_threshold", iou_threshold)

    def __call__(self, bboxes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return dispatch(kernels.nms_with_mask, bboxes, max_iou=self.iou_threshold)


def _without_fillers(indices: Tensor) -> Tensor:
    values = read(indices)
    return as_tensor(values[values >= 0])


class NonMaxSuppressionV3(Primitive):
    """The indices of the boxes that survive greedy suppression, by falling score."""

    def __call__(
        self, boxes: Tensor, scores: Tensor, max_output_size: Any, iou_threshold: Any, score_threshold: Any
    ) -> Tensor:
        limits = (max_output_size, iou_threshold, score_threshold)
        return _without_fillers(dispatch(kernels.suppress_boxes, boxes, scores, *limits))


class NonMaxSuppressionWithOverlaps(Primitive):
    """`NonMaxSuppressionV3` for a given matrix of overlaps."""

    def __call__(
        self, overlaps: Tensor, scores: Tensor, max_output_size: Any, overlap_threshold: Any, score_threshold: Any
    ) -> Tensor:
        limits = (max_output_size, overlap_threshold, score_threshold)
        return _without_fillers(dispatch(kernels.suppress, overlaps, scores, *limits))


class CombinedNonMaxSuppression(Primitive):
    """Suppress within each class and keep each image's best: boxes, scores, classes, and how many are valid."""

    def __init__(self, pad_per_class: bool = False, clip_boxes: bool = True) -> None:
        super().__init__()
        self.pad_per_class = check_bool(self.name, "pad_per_class", pad_per_class)
        self.clip_boxes = check_bool(self.name, "clip_boxes", clip_boxes)

    def __call__(
        self,
        boxes: Tensor,
        scores: Tensor,
        max_output_size_per_class: Any,
        max_total_size: Any,
        iou_threshold: Any,
        score_threshold: Any,
    ) -> tuple[Tensor, ...]:
        per_class, total = to_python(max_output_size_per_class), to_python(max_total_size)
        if self.pad_per_class:
            total = min(total, per_class * scores.shape[2])
        options = {"per_class": per_class, "total": total, "clip": self.clip_boxes}
        return dispatch(kernels.combined_nms, boxes, scores, iou_threshold, score_threshold, **options)


class SampleDistortedBoundingBoxV2(Primitive):
    """Draw a crop that covers enough of some box; returns `begin` and `size` for `Slice`, and the crop as a box."""

    def __init__(
        self,
        seed: int = 0,
        seed2: int = 0,
        aspect_ratio_range: tuple[float, float] = (0.75, 1.33),
        area_range: tuple[float, float] = (0.05, 1.0),
        max_attempts: int = 100,
        use_image_if_no_bounding_boxes: bool = False,
    ) -> None:
        super().__init__()
        self.seed, self.seed2, self.aspect_ratio_range, self.area_range = seed, seed2, aspect_ratio_range, area_range
        self.max_attempts = check_int(self.name, "max_attempts", max_attempts, 1)
        self.use_image_if_no_bounding_boxes = use_image_if_no_bounding_boxes

    def __call__(self, image_size: Tensor, bounding_boxes: Tensor, min_object_covered: Any) -> tuple[Tensor, ...]:
        if not bounding_boxes.size and not self.use_image_if_no_bounding_boxes:
            raise ValueError(f"For '{self.name}', there are no boxes and 'use_image_if_no_bounding_boxes' is False.")
        boxes = read(bounding_boxes) if bounding_boxes.size else np.array([0, 0, 1, 1])
        size, covered = to_python(image_size)[:2], read(as_tensor(min_object_covered)).item()
        rng = np.random.default_rng(int(next_key(self.seed2 or self.seed or None)))
        top, left, height, width = kernels.sample_crop(
            rng, size, boxes, covered, self.aspect_ratio_range, self.area_range, self.max_attempts
        )
        box = np.divide([[[top, left, top + height, left + width]]], size * 2).astype(np.float32)
        dtype = image_size.dtype
        return as_tensor([top, left, 0], dtype), as_tensor([height, width, -1], dtype), as_tensor(box)
