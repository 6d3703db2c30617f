"""cuDNN's fused attention, which never stores the scores. It has a first backward pass only, and no dropout."""

import functools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

DTYPES = (jnp.float16, jnp.bfloat16)
NEGLIGIBLE = 1000.0  # a score this far below the largest of its row has no weight
_TOLERANCE = 0.05  # of the largest element: several roundings of bfloat16


def attention(query: Array, key: Array, value: Array, bias: Array | None, *, scale: float) -> Array | None:
    """`softmax(scale q kᵀ + bias) v` for `(batch, heads, length, width)`, or None where cuDNN cannot do it."""
    shapes = tuple(x.shape for x in (query, key, value, bias) if x is not None)
    if query.dtype not in DTYPES or not _is_sound(query.dtype, shapes):
        return None
    return _attention(query, key, value, bias, scale=scale, implementation="cudnn")


def _attention(
    query: Array, key: Array, value: Array, bias: Array | None = None, *, scale: float, implementation: Any
) -> Array:
    if bias is not None:
        # Shifting a row changes nothing, and lets a mask of -1e9 fit into float16.
        bias = jnp.maximum(bias - lax.stop_gradient(bias.max(-1, keepdims=True)), -10 * NEGLIGIBLE).astype(query.dtype)
        bias = jnp.broadcast_to(bias, jnp.broadcast_shapes(bias.shape, (1, 1, query.shape[2], key.shape[2])))
    q, k, v = (x.swapaxes(1, 2) for x in (query, key, value))
    return jax.nn.dot_product_attention(q, k, v, bias, scale=scale, implementation=implementation).swapaxes(1, 2)


@functools.cache
def _is_sound(dtype: Any, shapes: tuple[tuple[int, ...], ...]) -> bool:
    """Try it on two samples, beside XLA's own in float32. What it can do depends on the GPU and on its version."""
    rng = np.random.default_rng(0)
    shapes = tuple((min(shape[0], 2), *shape[1:]) if len(shape) == 4 else shape for shape in (shapes[0], *shapes))
    arrays = [rng.standard_normal(shape, np.float32).astype(dtype) for shape in shapes]

    def run(implementation: str, arrays: list[np.ndarray]) -> list[np.ndarray]:
        def with_gradients(seed: Array, *inputs: Array) -> list[Array]:
            function = functools.partial(_attention, scale=seed.shape[-1] ** -0.5, implementation=implementation)
            result, pull = jax.vjp(function, *inputs)
            return [result, *pull(seed)]

        # Compiled ahead of the call, it runs at once even while the caller is being traced.
        return [np.asarray(x, np.float32) for x in jax.jit(with_gradients).lower(*arrays).compile()(*arrays)]

    try:
        pairs = zip(run("cudnn", arrays), run("xla", [x.astype(np.float32) for x in arrays]))
    except (RuntimeError, ValueError):  # NotImplementedError and XLA's errors are RuntimeErrors
        return False
    return all(np.abs(found - expected).max() <= _TOLERANCE * np.abs(expected).max() for found, expected in pairs)
