"""Bounding boxes `(x1, y1, x2, y2)`, which include their last pixel."""

from collections.abc import Sequence

from mindspore._checks import check_choice, check_number
from mindspore._ops.base import Tensor, dispatch
from msjax.ops import boxes as kernels

__all__ = ["iou", "bounding_box_encode", "bounding_box_decode", "check_valid"]


def four_numbers(owner: str, name: str, values: Sequence[float]) -> tuple[float, ...]:
    if len(values) != 4:
        raise ValueError(f"For '{owner}', '{name}' must have 4 numbers, but got {values}.")
    return tuple(check_number(owner, name, value) for value in values)


def iou(anchor_boxes: Tensor, gt_boxes: Tensor, mode: str = "iou") -> Tensor:
    """Intersection over union, or with "iof" over the truth's area, of shape `(truths, anchors)`."""
    check_choice("iou", "mode", mode, ("iou", "iof"))
    return dispatch(kernels.iou, anchor_boxes, gt_boxes, over_truth=mode == "iof")


def bounding_box_encode(
    anchor_box: Tensor,
    groundtruth_box: Tensor,
    means: Sequence[float] = (0.0, 0.0, 0.0, 0.0),
    stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0),
) -> Tensor:
    """Standardized `(dx, dy, log dw, log dh)` that lead from each anchor to its truth."""
    means, stds = four_numbers("bounding_box_encode", "means", means), four_numbers("bounding_box_encode", "stds", stds)
    return dispatch(kernels.encode_boxes, anchor_box, groundtruth_box, means=means, stds=stds)


def bounding_box_decode(
    anchor_box: Tensor,
    deltas: Tensor,
    max_shape: Sequence[int],
    means: Sequence[float] = (0.0, 0.0, 0.0, 0.0),
    stds: Sequence[float] = (1.0, 1.0, 1.0, 1.0),
    wh_ratio_clip: float = 0.016,
) -> Tensor:
    """The inverse of `bounding_box_encode`, clipped to an image of `max_shape`, `(height, width)`."""
    means, stds = four_numbers("bounding_box_decode", "means", means), four_numbers("bounding_box_decode", "stds", stds)
    options = {"max_shape": tuple(max_shape), "means": means, "stds": stds, "ratio_clip": wh_ratio_clip}
    return dispatch(kernels.decode_boxes, anchor_box, deltas, **options)


def check_valid(bboxes: Tensor, img_metas: Tensor) -> Tensor:
    """Whether each box lies within an image described as `(height, width, ratio)`."""
    return dispatch(kernels.boxes_inside, bboxes, img_metas)
