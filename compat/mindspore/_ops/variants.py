"""The kernels that the engine may swap for faster ones while it builds a program."""

from __future__ import annotations

from mindspore._engine.fusion import FINDERS
from mindspore._engine.op import Mask, Op
from mindspore._engine.rewrite import RULES, Variant, is_image
from mindspore._ops import attention_chains
from msjax.ops import activations, attention, conv, cpu, dense, normalization, pooling, resize, shapes
from msjax.probe.statistics import summarize


def _takes_images(op: Op) -> bool:
    image = op.in_types[0]
    return is_image(image) and image.differentiable and image.size > 0 and not op.options.get("channels_last")


def _takes_volumes(op: Op) -> bool:
    volume = op.in_types[0]
    is_batch = len(volume.shape) == 5 and len(op.options["stride"]) == 3
    return is_batch and volume.differentiable and volume.size > 0 and not op.options.get("channels_last")


def _conv(op: Op, layouts: Mask, platform: str) -> Variant | None:
    # On accelerators XLA chooses layouts and algorithms itself.
    if platform != "cpu" or not op.out_types[0].size:
        return None
    options = {name: value for name, value in op.options.items() if name != "channels_last"}
    if _takes_volumes(op):
        return Variant(cpu.conv3d, options)
    return Variant(cpu.conv2d, options, (0,)) if _takes_images(op) and len(options["stride"]) == 2 else None


def _conv_transpose(op: Op, layouts: Mask, platform: str) -> Variant | None:
    options, sizes = op.options, op.out_types[0].shape[2:]
    if platform != "cpu" or max(options["dilation"]) > 1 or options.get("groups", 1) != 1:
        return None
    geometry = {"stride": options["stride"], "padding": options["padding"], "output_size": sizes}
    if _takes_volumes(op):
        return Variant(cpu.conv_transpose3d, geometry)
    return Variant(cpu.conv_transpose2d, geometry, (0,)) if _takes_images(op) and len(options["stride"]) == 2 else None


def _pool(op: Op, layouts: Mask, platform: str) -> Variant | None:
    options = op.options
    if platform != "cpu" or not _takes_images(op) or len(options["window"]) != 2:
        return None
    plain = not options.get("ceil_mode") and max(options.get("dilation") or (1,)) == 1
    if op.kernel is pooling.max_pool and plain and options["window"][0] * options["window"][1] <= cpu.MAX_POOL_TAPS:
        return Variant(cpu.max_pool2d, {name: options[name] for name in ("window", "stride", "padding")}, (0,))
    return Variant(op.kernel, {**options, "channels_last": True}, (0,)) if layouts[0] else None


def _resampling(op: Op, layouts: Mask, platform: str) -> Variant | None:
    if not layouts[0] or len(op.options["size"]) != 2:
        return None
    return Variant(op.kernel, {**op.options, "channels_last": True}, (0,))


def _along_channels(op: Op, layouts: Mask, platform: str) -> Variant | None:
    if not layouts[0] or op.options.get("axis", 1) != 1:
        return None
    return Variant(op.kernel, {**op.options, "axis": 3}, (0,))


def _concat(op: Op, layouts: Mask, platform: str) -> Variant | None:
    if not any(layouts) or op.options.get("axis") != 1 or not all(map(is_image, op.in_types)):
        return None
    return Variant(op.kernel, {**op.options, "axis": 3}, tuple(range(len(layouts))))


def _dense(op: Op, layouts: Mask, platform: str) -> Variant | None:
    x, weight = op.in_types[:2]
    if platform != "cpu" or len(weight.shape) != 2 or not weight.size or x.size <= weight.shape[1]:
        return None
    return Variant(cpu.dense, {})


def _attention(op: Op, layouts: Mask, platform: str) -> Variant | None:
    return Variant(op.kernel, {**op.options, "fused": True}) if platform == "gpu" else None


def _in_any_order(op: Op, layouts: Mask, platform: str) -> Variant | None:
    return Variant(op.kernel, op.options, (0,)) if layouts[0] else None


RULES.update(
    {
        conv.conv: _conv,
        conv.conv_transpose: _conv_transpose,
        pooling.max_pool: _pool,
        pooling.avg_pool: _pool,
        pooling.adaptive_avg_pool: _resampling,
        resize.resize: _resampling,
        normalization.batch_norm: _along_channels,
        dense.bias_add: _along_channels,
        dense.dense: _dense,
        shapes.concat: _concat,
        attention.attention_in_layout: _attention,
        attention.multi_head_attention: _attention,
        summarize: _in_any_order,
    }
)
FINDERS[activations.softmax] = attention_chains.find
