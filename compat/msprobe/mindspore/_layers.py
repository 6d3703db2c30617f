"""The entries that MindSpore's built-in layers leave. Ours are one operator each, and still run as one."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from mindspore import nn
from mindspore._engine import dispatch, intercept
from mindspore._ops.base import cast
from msjax.ops import conv, dense
from msprobe.mindspore._recorder import Recorder, Reshaped, aside

Compute = Callable[[], Any]
_RESHAPE = "Primitive.reshape.Reshape"
_PRIMITIVES = {
    "AdaptiveAvgPool2d": "adaptive_avgpool2d.AdaptiveAvgPool2D",
    "AvgPool2d": "avg_pool.AvgPool",
    "ELU": "elu.Elu",
    "LayerNorm": "layer_norm.LayerNorm",
    "LogSoftmax": "log_softmax.LogSoftmax",
    "MaxPool2d": "max_pool.MaxPool",
    "SoftmaxCrossEntropyWithLogits": "sparse_softmax_cross_entropy.SparseSoftmaxCrossEntropyWithLogits",
}


def record_layer(recorder: Recorder, layer: Any, compute: Compute, args: Any, kwargs: Any, in_model: bool) -> Any:
    """Call a built-in layer. As in msprobe, only one in the model leaves `Primitive` entries."""
    construct, name = type(layer).construct, type(layer).__name__
    inputs = [*args, *kwargs.values()]
    if construct in _FUNCTIONAL:
        return _FUNCTIONAL[construct](recorder, layer, compute, *inputs)
    if in_model and construct in _COMPOSED:
        return _COMPOSED[construct](recorder, layer, compute, *inputs)
    if not in_model or layer._cells or isinstance(layer, (nn.Identity, nn.SequentialCell)):
        return compute()
    stem = "Primitive." + _PRIMITIVES.get(name, f"{name.lower()}.{name}")
    return recorder.api(stem, compute, [*inputs, *layer.get_parameters()], {})


def _product_and_bias(recorder: Recorder, compute: Compute, kernel: Any, stem: str, shown: Callable[[Any], Any]) -> Any:
    """Record the layer's dispatch of `kernel(x, weight, bias)` as two Primitives. `shown` reshapes the activations."""

    def hook(proceed: Any, dispatched: Any, operands: Any, options: Any) -> Any:
        if dispatched is not kernel or not recorder.listening:
            return proceed(dispatched, *operands, **options)
        x, weight, bias = (*operands, None)[:3]

        def report(of_outputs: list[Any], of_inputs: list[Any]) -> None:
            of_y = shown(of_outputs[0])
            if bias is not None:
                recorder.backward(addition, [of_y], _present(of_inputs[2], of_y))
            recorder.backward(multiplication, [of_y], _present(of_inputs[1], shown(of_inputs[0])))

        y = product = recorder.follow(_present(x, weight, bias), lambda: proceed(kernel, *operands, **options), report)
        if bias is not None:
            with aside():  # XLA merges this with the layer's own product
                product = dispatch(kernel, cast(x, y.dtype), cast(weight, y.dtype), None, **options)
        multiplication = recorder.forward(stem, [shown(x), weight], [shown(product)])
        if bias is not None:
            addition = recorder.forward("Primitive.bias_add.BiasAdd", [shown(product), bias], [shown(y)])
        return y

    with intercept(hook):
        return compute()


def _present(*values: Any) -> list[Any]:
    return [value for value in values if value is not None]


def _rows(x: Any) -> Reshaped | None:
    return None if x is None else Reshaped(x, (math.prod(x.shape[:-1]), x.shape[-1]))


def _dense(recorder: Recorder, layer: Any, compute: Compute, x: Any) -> Any:
    recorder.forward("Primitive.shape_op.Shape", [x], x.shape)
    if x.ndim not in (0, 2):
        recorder.forward(_RESHAPE, [x, (-1, x.shape[-1])], [_rows(x)])
    y = _product_and_bias(recorder, compute, dense.dense, "Primitive.matmul.MatMul", _rows)
    if x.ndim != 2:
        recorder.forward("Functional.shape", [_rows(y)], (math.prod(y.shape[:-1]), y.shape[-1]))
        recorder.forward(_RESHAPE, [_rows(y), y.shape], y)
    return y


def _conv2d(recorder: Recorder, layer: Any, compute: Compute, x: Any) -> Any:
    return _product_and_bias(recorder, compute, conv.conv, "Primitive.conv2d.Conv2D", lambda x: x)


def _batch_norm(recorder: Recorder, layer: Any, compute: Compute, x: Any) -> Any:
    for _ in range(2):
        recorder.forward("Primitive.shape.Shape", [x], x.shape)
    if x.ndim == 2:
        recorder.forward(_RESHAPE, [x, (*x.shape, 1, 1)], [Reshaped(x, (*x.shape, 1, 1))])
    training = layer.training if layer.use_batch_statistics is None else layer.use_batch_statistics
    inputs = [x, layer.gamma, layer.beta, layer.moving_mean, layer.moving_variance]
    return recorder.api(f"Primitive.{'bn_train' if training else 'bn_infer'}.BatchNorm", compute, inputs, {})


def _embedding(recorder: Recorder, layer: Any, compute: Compute, ids: Any) -> Any:
    def report(of_outputs: list[Any], of_inputs: list[Any]) -> None:
        recorder.backward(reshaping, of_outputs, [_rows(of_outputs[0])])
        recorder.backward(gathering, [_rows(of_outputs[0])], of_inputs)

    flat = Reshaped(ids, (ids.size,))
    recorder.forward("Primitive.get_shp.Shape", [ids], ids.shape)
    recorder.forward("Primitive.reshape_flat.Reshape", [ids, (-1,)], [flat])
    y = recorder.follow([layer.embedding_table], compute, report)
    gathering = recorder.forward("Primitive.gather.Gather", [layer.embedding_table, flat, 0], [_rows(y)])
    reshaping = recorder.forward(_RESHAPE, [_rows(y), y.shape], y)
    return y


def _dropout(recorder: Recorder, layer: Any, compute: Compute, x: Any) -> Any:
    drops = layer.training and layer.keep_prob != 1 and layer.p != 0
    return recorder.api("Primitive.dropout.Dropout", compute, [x], {}) if drops else compute()


def _flatten(recorder: Recorder, layer: Any, compute: Compute, x: Any) -> Any:
    recorder.forward("Functional.rank", [x], x.ndim)
    return recorder.api("Functional.flatten", compute, [x], {"start_dim": layer.start_dim, "end_dim": layer.end_dim})


def _gelu(recorder: Recorder, layer: Any, compute: Compute, x: Any) -> Any:
    return recorder.api("Functional.gelu", compute, [x], {"approximate": "tanh" if layer.approximate else "none"})


def _leaky_relu(recorder: Recorder, layer: Any, compute: Compute, x: Any) -> Any:
    return recorder.api("Functional.leaky_relu", compute, [x, layer.alpha], {})


def _cross_entropy(recorder: Recorder, layer: Any, compute: Compute, logits: Any, labels: Any) -> Any:
    settings = [layer.weight, layer.ignore_index, layer.reduction, layer.label_smoothing]
    return recorder.api("Functional.cross_entropy", compute, [logits, labels, *settings], {})


def _mse_loss(recorder: Recorder, layer: Any, compute: Compute, logits: Any, labels: Any) -> Any:
    with aside():
        difference = logits - labels
        recorder.forward("Tensor.__sub__", [logits, labels], difference)
        recorder.forward("Functional.square", [difference], difference * difference)
    return compute()


_COMPOSED: dict[Any, Callable[..., Any]] = {
    nn.BatchNorm2d.construct: _batch_norm,
    nn.Conv2d.construct: _conv2d,
    nn.Dense.construct: _dense,
    nn.Dropout.construct: _dropout,
    nn.Embedding.construct: _embedding,
}
_FUNCTIONAL: dict[Any, Callable[..., Any]] = {
    nn.CrossEntropyLoss.construct: _cross_entropy,
    nn.Flatten.construct: _flatten,
    nn.GELU.construct: _gelu,
    nn.LeakyReLU.construct: _leaky_relu,
    nn.MSELoss.construct: _mse_loss,
}
