"""Collecting the taps that THOR needs from an unchanged Flax NNX model."""

import contextvars
import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp

from msjax.optim.second_order.curvature import Tap, Window

_listener: contextvars.ContextVar[Callable[[Any, Any, Any], Any]] = contextvars.ContextVar("listener")


@functools.cache
def _reporting(layer_class: Any) -> type:
    """A subclass that passes its input and output through the listener."""

    class Reporting(layer_class):
        def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
            return _listener.get()(self, inputs, super().__call__(inputs, *args, **kwargs))

    class ReportingBeforeActivation(layer_class):
        def _linear(self, x: Any) -> Any:
            return _listener.get()(self, x, super()._linear(x))

    return ReportingBeforeActivation if hasattr(layer_class, "_linear") else Reporting


def _window(conv: Any) -> Window:
    def per_axis(value: Any) -> tuple[Any, ...]:
        return tuple(value) if isinstance(value, Sequence) else (value or 1,) * len(conv.kernel_size)

    padding = conv.padding
    if isinstance(padding, str):
        padding = "VALID" if padding == "VALID" else "SAME"  # the other modes differ only at the border
    else:
        given = padding if isinstance(padding, Sequence) else [padding] * len(conv.kernel_size)
        padding = tuple(tuple(pad) if isinstance(pad, Sequence) else (pad, pad) for pad in given)
    geometry = per_axis(conv.kernel_size), per_axis(conv.strides), padding, per_axis(conv.kernel_dilation)
    return Window(*geometry, conv.feature_group_count)


def _describe(layer: Any) -> Any:
    """The parameters that a layer's tap is for, and the tap's static fields."""
    from flax import nnx  # here, because the facade shares this package and must import quickly

    from msjax import nn

    if isinstance(layer, nn.conv.Conv):
        padding = layer.padding.upper() if isinstance(layer.padding, str) else layer.padding
        window = Window(layer.kernel_size, layer.stride, padding, layer.dilation, layer.group, channel_major=True)
        return ("weight",), {"kind": "conv", "window": window}
    if isinstance(layer, nn.LayerNorm):
        return ("gamma", "beta"), {"kind": "layer_norm"}
    if isinstance(layer, nn.Embedding):
        return ("embedding_table",), {"kind": "embedding"}
    if isinstance(layer, nn.Dense):
        return ("weight",), {"kind": "dense"}
    if isinstance(layer, nnx.Conv):
        return ("kernel",), {"kind": "conv", "window": _window(layer)}
    if isinstance(layer, nnx.LayerNorm):
        return tuple(name for name in ("scale", "bias") if getattr(layer, f"use_{name}")), {"kind": "layer_norm"}
    if isinstance(layer, nnx.Embed):
        return ("embedding",), {"kind": "embedding"}
    return (("kernel",), {"kind": "dense"}) if isinstance(layer, nnx.Linear) else None


def _tap(layer: Any, inputs: Any, grads: Any, fields: dict[str, Any]) -> Tap:
    if (window := fields.get("window")) is not None:
        rank = len(window.size)
        inputs, grads = (x.reshape(-1, *x.shape[-rank - 1 :]) for x in (inputs, grads))
        if not getattr(layer, "channels_last", True):
            inputs, grads = jnp.moveaxis(inputs, 1, -1), jnp.moveaxis(grads, 1, -1)
    return Tap(inputs, grads, **fields)


def value_grads_and_factors(
    loss_fn: Callable[..., Any], *, has_aux: bool = False
) -> Callable[..., tuple[Any, Any, Any]]:
    """Like `nnx.value_and_grad(loss_fn)`, with a third result to pass to THOR as `factors`.

    `loss_fn(model, ...)` must give the batch's mean loss. The dense, convolution, embedding and LayerNorm layers of
    `nnx` and `msjax.nn` are tapped, at their first call, except within a JAX or NNX transform inside the model. Taps
    are plain references to values that the backward pass has anyway.
    """
    from flax import nnx

    def collect(model: Any, *args: Any, **kwargs: Any) -> tuple[Any, Any, Any]:
        graph, params, *rest = nnx.split(model, nnx.Param, ...)
        modules = dict(nnx.iter_modules(model))
        described = {path: found for path, layer in modules.items() if (found := _describe(layer))}

        def run(params: Any, offsets: dict[Any, Any]) -> tuple[Any, Any]:
            copy = nnx.merge(graph, params, *rest, copy=True)
            layers = {path: layer for path, layer in nnx.iter_modules(copy) if path in described}
            path_of, seen = {id(layer): path for path, layer in layers.items()}, {}

            def listen(layer: Any, inputs: Any, output: Any) -> Any:
                path = path_of.pop(id(layer), None)
                if path is None:
                    return output
                seen[repr(path)] = inputs, output
                # The gradient for a zero that is added here is the gradient at the output.
                return output + offsets[repr(path)] if offsets else output

            for layer in layers.values():
                object.__setattr__(layer, "__class__", _reporting(type(layer)))
            token = _listener.set(listen)
            try:
                result = loss_fn(copy, *args, **kwargs)
            finally:
                _listener.reset(token)
            return result[0] if has_aux else result, (result, seen, nnx.state(copy, nnx.Not(nnx.Param)))

        shapes = jax.eval_shape(lambda params: run(params, {})[1][1], params)
        zeros = {key: jnp.zeros(output.shape, output.dtype) for key, (_, output) in shapes.items()}
        (grads, at_outputs), (result, seen, changed) = jax.grad(run, (0, 1), has_aux=True)(params, zeros)
        nnx.update(model, changed)
        taps = {
            ".".join(map(str, (*path, name))): _tap(modules[path], seen[repr(path)][0], at_outputs[repr(path)], fields)
            for path, (names, fields) in described.items()
            for name in names
            if repr(path) in seen
        }
        return result, grads, taps

    return collect
