"""Bounding boxes `(x1, y1, x2, y2)`: overlap, coding against anchors, and non-maximum suppression."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.typing import ArrayLike

from msjax.ops._floats import widen

Four = tuple[float, ...]


def iou(anchors: Array, truths: Array, *, over_truth: bool = False, margin: float = 1) -> Array:
    """Intersection over union, or over the truth's area, of shape `(truths, anchors)`.

    `margin` is added to each side's length: 1 for boxes that include their last pixel.
    """
    if anchors.shape[1:] != (4,) or truths.shape[1:] != (4,):
        raise ValueError(f"For 'IOU', boxes must have shape (n, 4), but got {anchors.shape} and {truths.shape}.")
    a, t = widen(anchors)[None], widen(truths)[:, None]

    def area(low: Array, high: Array) -> Array:
        return (high[..., 0] - low[..., 0] + margin) * (high[..., 1] - low[..., 1] + margin)

    low = jnp.maximum(a[..., :2], t[..., :2])
    shared = area(low, jnp.maximum(jnp.minimum(a[..., 2:], t[..., 2:]), low - margin))
    whole = area(t[..., :2], t[..., 2:])
    if not over_truth:
        whole = whole + area(a[..., :2], a[..., 2:]) - shared
    return (shared / (whole + 1e-10)).astype(anchors.dtype)


def encode_boxes(anchors: Array, truths: Array, *, means: Four, stds: Four) -> Array:
    """Standardized `(dx, dy, log dw, log dh)` that lead from each anchor to its truth."""
    (anchor_centre, anchor_size), (centre, size) = _centre_and_size(anchors), _centre_and_size(truths)
    deltas = jnp.concatenate([(centre - anchor_centre) / anchor_size, jnp.log(size / anchor_size)], -1)
    return ((deltas - np.asarray(means, deltas.dtype)) / np.asarray(stds, deltas.dtype)).astype(anchors.dtype)


def decode_boxes(
    anchors: Array, deltas: Array, *, max_shape: tuple[int, ...], means: Four, stds: Four, ratio_clip: float
) -> Array:
    """The inverse of `encode_boxes`, clipped to an image of `max_shape`; a side changes by `1 / ratio_clip` at most."""
    centre, size = _centre_and_size(anchors)
    steps = widen(deltas) * np.asarray(stds, size.dtype) + np.asarray(means, size.dtype)
    limit = abs(math.log(ratio_clip))
    centre, half = centre + size * steps[..., :2], size * jnp.exp(steps[..., 2:].clip(-limit, limit)) / 2
    bounds = np.asarray(max_shape[1::-1] * 2, size.dtype)
    return jnp.concatenate([centre - half + 0.5, centre + half - 0.5], -1).clip(0, bounds).astype(anchors.dtype)


def boxes_inside(boxes: Array, image: Array) -> Array:
    """Whether each box lies within an image described as `(height, width, ratio)`."""
    height, width = image[0] * image[2], image[1] * image[2]
    return (boxes[:, 0] >= 0) & (boxes[:, 1] >= 0) & (boxes[:, 2] <= width - 1) & (boxes[:, 3] <= height - 1)


def suppress(overlaps: Array, scores: Array, limit: ArrayLike, max_overlap: ArrayLike, min_score: ArrayLike) -> Array:
    """Greedy suppression: the indices of at most `limit` survivors by falling score, then -1 for all the others."""
    order = jnp.argsort(scores, descending=True).astype(jnp.int32)
    kept = _survivors(overlaps.T[order][:, order] > max_overlap, scores[order] > min_score)
    kept &= jnp.cumsum(kept) <= limit
    return jnp.where(kept, order, -1)[jnp.argsort(~kept)]


def suppress_boxes(boxes: Array, scores: Array, limit: ArrayLike, max_iou: ArrayLike, min_score: ArrayLike) -> Array:
    """`suppress` for boxes given by any two opposite corners."""
    boxes = widen(boxes)
    ordered = jnp.concatenate([jnp.minimum(boxes[:, :2], boxes[:, 2:]), jnp.maximum(boxes[:, :2], boxes[:, 2:])], 1)
    return suppress(iou(ordered, ordered, margin=0), scores, limit, max_iou, min_score)


def nms_with_mask(scored_boxes: Array, *, max_iou: float) -> tuple[Array, Array, Array]:
    """Rows `(x1, y1, x2, y2, score)` by falling score, their numbers in that order, and which survive."""
    if scored_boxes.ndim != 2 or scored_boxes.shape[1] not in (5, 8):
        raise ValueError(f"For 'NMSWithMask', the boxes must have shape (n, 5), but got {scored_boxes.shape}.")
    rows = scored_boxes[jnp.argsort(scored_boxes[:, 4], descending=True), :5]
    boxes = widen(rows[:, :4])
    kept = _survivors(iou(boxes, boxes, margin=0) > max_iou, jnp.ones(len(rows), bool))
    return rows, jnp.arange(len(rows), dtype=jnp.int32), kept


def combined_nms(
    boxes: Array, scores: Array, max_iou: ArrayLike, min_score: ArrayLike, *, per_class: int, total: int, clip: bool
) -> tuple[Array, Array, Array, Array]:
    """Suppress within each class, then keep each image's `total` best: boxes, scores, classes and their number.

    `boxes` has shape `(batch, n, 1 or classes, 4)` and `scores` `(batch, n, classes)`. Unused places are zero.
    """

    def one_image(corners: Array, values: Array) -> tuple[Array, Array, Array, Array]:
        corners = jnp.broadcast_to(corners, (*values.shape, 4))
        chosen = jax.vmap(lambda c, v: suppress_boxes(c, v, per_class, max_iou, min_score), 1)(corners, values)
        chosen = jnp.pad(chosen, ((0, 0), (0, total)), constant_values=-1)
        ranked = jnp.where(chosen >= 0, jnp.take_along_axis(values.T, chosen, 1), -jnp.inf)
        best, places = lax.top_k(ranked.ravel(), total)
        valid, classes = best > -jnp.inf, places // chosen.shape[1]
        found = corners[chosen.ravel()[places], classes]
        found = jnp.where(valid[:, None], found.clip(0, 1) if clip else found, 0)
        return found, jnp.where(valid, best, 0), (classes * valid).astype(values.dtype), valid.sum(dtype=jnp.int32)

    return jax.vmap(one_image)(boxes, scores)


def sample_crop(
    rng: np.random.Generator,
    size: tuple[int, int],
    boxes: np.ndarray,
    min_covered: float,
    aspect_ratios: tuple[float, float],
    areas: tuple[float, float],
    attempts: int,
) -> tuple[int, int, int, int]:
    """A random `(top, left, height, width)` that covers `min_covered` of some `(y1, x1, y2, x2)` box in `[0, 1]`.

    The whole image, if no attempt meets the ranges of width / height and of the share of the area.
    """
    pixels = boxes.reshape(-1, 2, 2) * size
    for _ in range(attempts):
        ratio, area = rng.uniform(*aspect_ratios), rng.uniform(*areas) * math.prod(size)
        crop = np.round(np.sqrt([area / ratio, area * ratio])).astype(int)
        if (crop < 1).any() or (crop > size).any() or not areas[0] <= crop.prod() / math.prod(size) <= areas[1]:
            continue
        corner = rng.integers(np.subtract(size, crop), endpoint=True)
        shared = (np.minimum(pixels[:, 1], corner + crop) - np.maximum(pixels[:, 0], corner)).clip(0).prod(1)
        if (shared >= min_covered * (pixels[:, 1] - pixels[:, 0]).prod(1)).any():
            return int(corner[0]), int(corner[1]), int(crop[0]), int(crop[1])
    return 0, 0, *size


def _centre_and_size(boxes: Array) -> tuple[Array, Array]:
    low, high = widen(boxes[..., :2]), widen(boxes[..., 2:])
    return (low + high) / 2, high - low + 1


def _survivors(conflicts: Array, candidates: Array) -> Array:
    """Which `candidates` no earlier survivor conflicts with."""
    earlier = jnp.triu(conflicts, 1)

    # Each round settles at least one more box, and typically all of them within a few, unlike a loop over boxes.
    def refine(state: tuple[Array, Array]) -> tuple[Array, Array]:
        kept = candidates & ~(earlier & state[0][:, None]).any(0)
        return kept, (kept != state[0]).any()

    return lax.while_loop(lambda state: state[1], refine, (candidates, jnp.ones((), bool)))[0]
