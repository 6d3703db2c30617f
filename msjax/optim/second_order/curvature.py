"""From what a layer saw to its two factors, A for the inputs and G for the output gradients, and their dampings."""

import dataclasses
import math
from typing import Any, Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from msjax.optim.second_order import blocks

Shapes = tuple[tuple[int, ...], tuple[int, ...]]


@dataclasses.dataclass(frozen=True)
class Window:
    """A convolution's geometry. `channel_major` says that its weight has the input channel before the window axes."""

    size: tuple[int, ...]
    stride: tuple[int, ...]
    padding: Any
    dilation: tuple[int, ...]
    groups: int = 1
    channel_major: bool = False

    def patches(self, x: Array, padding: Any = None) -> Array:
        """Rows for channels-last `x`, with the columns in the weight's order. Each group gives rows of its own."""
        padding, extent = padding or self.padding, [(k - 1) * d + 1 for k, d in zip(self.size, self.dilation)]
        if isinstance(padding, str):
            padding = lax.padtype_to_pads(x.shape[1:-1], extent, self.stride, padding)
        x = jnp.pad(x, ((0, 0), *padding, (0, 0)))
        # One gather: XLA's own patches are a grouped convolution, which is very slow on the CPU.
        sizes = x.shape[1:-1]
        starts = np.ix_(*(np.arange(0, n - e + 1, s) for n, e, s in zip(sizes, extent, self.stride)))
        within = np.ix_(*(np.arange(k) * d for k, d in zip(self.size, self.dilation)))
        positions = np.ravel_multi_index(starts, sizes).reshape(-1, 1) + np.ravel_multi_index(within, sizes).ravel()
        found = x.reshape(len(x), -1, self.groups, x.shape[-1] // self.groups)[:, positions.astype(np.int32)]
        found = jnp.moveaxis(found, 2, -1 if self.channel_major else -2)
        return found.reshape(-1, positions.shape[1] * x.shape[-1] // self.groups)


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Tap:
    """A layer's input, and the gradient of the batch's mean loss at its output. Both are batch first, channels last."""

    inputs: Any
    grads: Any
    kind: Literal["dense", "conv", "embedding", "layer_norm"] = dataclasses.field(
        default="dense", metadata={"static": True}
    )
    window: Window | None = dataclasses.field(default=None, metadata={"static": True})

    def divided(self, divisor: Any) -> "Tap":
        """The tap of the loss over `divisor`."""
        return dataclasses.replace(self, grads=self.grads.astype(jnp.float32) / divisor)


def _rows(x: Array) -> Array:
    return x.reshape(-1, x.shape[-1]).astype(jnp.float32)


def _counts(ids: Array, shape: tuple[int, ...]) -> Array:
    return jnp.zeros(shape[0], jnp.float32).at[ids.ravel()].add(1).reshape(shape)


@dataclasses.dataclass(frozen=True)
class PerSample:
    """Second moments over samples and positions, as in K-FAC. A bias counts as the weight of one more input."""

    block_size: int = 128
    folds_bias = True

    def block_shapes(self, inputs: int, outputs: int, embedding: bool) -> Shapes:
        a, g = (blocks.shape_for(n, -(-n // -(-n // self.block_size))) for n in (inputs, outputs))  # equal blocks
        return blocks.shape_for(inputs, 1) if embedding else a, g

    def factors(self, tap: Tap, shapes: Shapes, bias: bool) -> tuple[Array, Array]:
        samples = len(tap.grads) if tap.grads.ndim > 1 else 1
        g = blocks.gram(_rows(tap.grads), shapes[1]) * samples
        if tap.kind == "embedding":
            return _counts(tap.inputs, shapes[0]) / tap.inputs.size, g
        rows = _rows(tap.inputs) if tap.window is None else tap.window.patches(tap.inputs.astype(jnp.float32))
        rows = jnp.pad(rows, ((0, 0), (0, int(bias))), constant_values=1)
        return blocks.gram(rows, shapes[0]) / len(rows), g

    def dampings(self, tap: Tap, a: Array, g: Array, damping: Array) -> tuple[Array, Array]:
        """The damping of A and of G: shared out by their mean eigenvalues, so that their scales do not matter."""
        a_mean, g_mean = (blocks.trace(x) / (x.shape[0] * x.shape[1]) + 1e-12 for x in (a, g))
        share = jnp.sqrt(a_mean / g_mean)
        return jnp.sqrt(damping) * share, jnp.sqrt(damping) / share

    def gain(self, tap: Tap) -> float:
        """A factor on the layer's update."""
        return 1.0

    def elementwise(self, tap: Tap | None, grad: Array, damping: Array) -> Array:
        """The update of a parameter without factors: a LayerNorm's if it has a tap."""
        return grad / ((0 if tap is None else len(tap.grads) * grad * grad) + jnp.sqrt(damping))


@dataclasses.dataclass(frozen=True)
class MindSporeGpu:
    """The factors of MindSpore's GPU path, against which published hyperparameters were tuned.

    A dense A is divided by the input width, a convolution's patches and gradients are averaged over the batch first,
    patches always have "same" padding, and `batch_size` is taken on trust.
    """

    batch_size: int = 32
    block_size: int = 128
    folds_bias = False

    def block_shapes(self, inputs: int, outputs: int, embedding: bool) -> Shapes:
        sizes = (1, outputs) if embedding else (self.block_size, self.block_size)
        return blocks.shape_for(inputs, sizes[0]), blocks.shape_for(outputs, sizes[1])

    def factors(self, tap: Tap, shapes: Shapes, bias: bool) -> tuple[Array, Array]:
        grads = tap.grads.astype(jnp.float32)
        if tap.kind == "embedding":
            a = _counts(tap.inputs, shapes[0]) / self.batch_size
        elif tap.window is None:
            a = blocks.gram(_rows(tap.inputs), shapes[0]) / tap.inputs.shape[-1]
        else:
            patches = tap.window.patches(tap.inputs.astype(jnp.float32).mean(0, keepdims=True), "SAME")
            a, grads = blocks.gram(patches, shapes[0]) / len(patches), grads.mean(0)
        return a, blocks.gram(_rows(grads), shapes[1]) * (self.batch_size**2 / len(_rows(grads)))

    def positions(self, tap: Tap) -> tuple[int, int]:
        """How many patches and output positions a convolution has; one each for other layers."""
        if tap.window is None:
            return 1, 1
        patches = math.prod(-(-n // step) for n, step in zip(tap.inputs.shape[1:-1], tap.window.stride))
        return patches, math.prod(tap.grads.shape[1:-1])

    def dampings(self, tap: Tap, a: Array, g: Array, damping: Array) -> tuple[Array, Array]:
        patches, outputs = self.positions(tap)
        return jnp.sqrt(damping / patches), jnp.sqrt(damping / outputs)

    def gain(self, tap: Tap) -> float:
        return 1 / self.positions(tap)[0]

    def elementwise(self, tap: Tap | None, grad: Array, damping: Array) -> Array:
        return grad if tap is None else grad / (grad * grad / self.batch_size + jnp.sqrt(damping))


Curvature = PerSample | MindSporeGpu
