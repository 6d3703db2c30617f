"""Dense layers, tables, dropout and the sequence container."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array
from jax.nn.initializers import Initializer
from jax.typing import ArrayLike, DTypeLike

from msjax.nn._base import Tuned, floating, new_param, value_as
from msjax.ops import cpu
from msjax.ops.dense import dense
from msjax.ops.embedding import embedding

Layer = Callable[[Any], Any]


class Dense(Tuned):
    """`activation(x @ weight.T + bias)`; `weight` has shape `(out, in)`."""

    def __init__(
        self, in_channels: int, out_channels: int, *, weight_init: Initializer | None = None,
        bias_init: Initializer | None = None, has_bias: bool = True, activation: Layer | None = None,
        dtype: DTypeLike = jnp.float32, rngs: nnx.Rngs,
    ) -> None:  # fmt: skip
        super().__init__()
        self.weight = new_param(weight_init, (out_channels, in_channels), in_channels, dtype, rngs)
        self.bias = new_param(bias_init, (out_channels,), in_channels, dtype, rngs) if has_bias else None
        self.activation = activation

    def __call__(self, x: ArrayLike) -> Array:
        y = self._linear(floating(self, x))
        return y if self.activation is None else self.activation(y)

    def _linear(self, x: Array) -> Array:
        fast = self._uses_cpu_kernel(x) and x.shape[-1:] == self.weight.shape[1:]  # the plain kernel reports a misfit
        return (cpu.dense if fast else dense)(x, value_as(self.weight, x), value_as(self.bias, x))


class Embedding(nnx.Module):
    """A table of vectors. Row `padding_idx` starts at zero, but does get gradients.

    An id out of range is an IndexError, or gives a row of NaN if it is traced.
    """

    def __init__(
        self, vocab_size: int, embedding_size: int, *, embedding_table: Initializer = jax.nn.initializers.normal(0.01),
        padding_idx: int | None = None, dtype: DTypeLike = jnp.float32, rngs: nnx.Rngs,
    ) -> None:  # fmt: skip
        if padding_idx is not None and not 0 <= padding_idx < vocab_size:
            raise ValueError(f"'padding_idx' must be in [0, {vocab_size}), but got {padding_idx}.")
        table = embedding_table(rngs.params(), (vocab_size, embedding_size), dtype)
        self.embedding_table = nnx.Param(table if padding_idx is None else table.at[padding_idx].set(0))

    def __call__(self, ids: ArrayLike) -> Array:
        return embedding(self.embedding_table[...], jnp.asarray(ids))


class Dropout(nnx.Dropout):
    """`nnx.Dropout`, starting in inference mode. `p` has no position, since there MindSpore takes the share to keep."""

    def __init__(self, *, p: float = 0.5, rngs: nnx.Rngs) -> None:
        if not 0 <= p <= 1:
            raise ValueError(f"'p' must be in [0, 1], but got {p}.")
        super().__init__(p, deterministic=True, rngs=rngs)


class Flatten(nnx.Module):
    """Join every axis but the first."""

    def __call__(self, x: Array) -> Array:
        return x.reshape(len(x), math.prod(x.shape[1:]))


class SequentialCell(nnx.Module):
    """Modules and functions applied in turn, named "0", "1" and so on, or by the keys of a dict.

    `nnx.Sequential` would put "layers" into every parameter's name.
    """

    def __init__(self, *layers: Layer | Sequence[Layer] | Mapping[str, Layer]) -> None:
        given: Any = layers[0] if len(layers) == 1 and not callable(layers[0]) else layers
        named = given if isinstance(given, Mapping) else {str(index): layer for index, layer in enumerate(given)}
        self._names = tuple(named)
        for name, layer in named.items():
            setattr(self, name, layer)

    def __call__(self, x: Any) -> Any:
        for layer in self:
            x = layer(x)
        return x

    def __iter__(self) -> Iterator[Any]:
        return (getattr(self, name) for name in self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return SequentialCell({name: getattr(self, name) for name in self._names[index]})
        return getattr(self, self._names[index])
