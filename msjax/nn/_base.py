"""What the layers share: their parameters, window arguments, dropout keys and choice of kernel."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from flax import nnx
from jax import Array
from jax.nn.initializers import Initializer
from jax.typing import ArrayLike, DTypeLike

from msjax.ops._floats import require_floating
from msjax.ops.windows import Padding, Sizes

Ints = int | Sequence[int]
_SHARED_SIZES = (1 << 16, 1 << 22)


def new_param(init: Initializer | None, shape: Sizes, fan_in: int, dtype: DTypeLike, rngs: nnx.Rngs) -> nnx.Param:
    """A parameter from `init`, or else uniform in ±1/√fan_in."""
    if init is not None:
        return nnx.Param(init(rngs.params(), shape, dtype))
    return nnx.Param(uniform(rngs.params(), shape, dtype, 1 / math.sqrt(fan_in)))


def uniform(key: Array, shape: Sizes, dtype: DTypeLike, bound: float) -> Array:
    """Uniform in ±`bound`. A generator is slow to compile, so small draws share one for each of a few sizes."""
    size = next((size for size in _SHARED_SIZES if size >= math.prod(shape)), math.prod(shape))
    return _first_values(jax.random.uniform(key, (size,), jnp.float32, -bound, bound), shape, dtype)


@functools.partial(jax.jit, static_argnums=(1, 2))
def _first_values(values: Array, shape: Sizes, dtype: DTypeLike) -> Array:
    return values[: math.prod(shape)].reshape(shape).astype(dtype)


def floating(layer: nnx.Module, x: ArrayLike) -> Array:
    x = jnp.asarray(x)
    require_floating(type(layer).__name__, x)
    return x


def value_as(variable: nnx.Variable | None, x: Array) -> Any:
    """An optional variable's array, in the dtype of `x`."""
    return None if variable is None else variable[...].astype(x.dtype)


def per_axis(name: str, value: Ints, rank: int, low: int = 1) -> Sizes:
    sizes = tuple(value) if isinstance(value, Sequence) else (value,) * rank
    if len(sizes) != rank or min(sizes) < low:
        raise ValueError(f"'{name}' must be one integer or {rank}, each at least {low}, but got {value}.")
    return sizes


def window_padding(pad_mode: str, padding: Ints, rank: int) -> Padding:
    """`padding` is one number, one for each axis, or a flat before and after for each axis."""
    if pad_mode not in ("same", "valid", "pad"):
        raise ValueError(f"'pad_mode' must be 'same', 'valid' or 'pad', but got {pad_mode!r}.")
    if isinstance(padding, Sequence) and len(padding) == rank:
        padding = [size for size in padding for _ in range(2)]
    flat = per_axis("padding", padding, 2 * rank, 0)
    if pad_mode != "pad" and any(flat):
        raise ValueError(f"'padding' needs pad_mode='pad', but got {pad_mode!r}.")
    return tuple(zip(flat[::2], flat[1::2])) if pad_mode == "pad" else pad_mode


class Tuned(nnx.Module):
    """A layer that can use `msjax.ops.cpu`, which has no forward mode. `msjax.train` sets `cpu_kernels` on its copy."""

    def __init__(self) -> None:
        self.cpu_kernels = False

    def _uses_cpu_kernel(self, x: Array) -> bool:
        # Their reshapes mix the batch with other axes, which explicit sharding refuses.
        return self.cpu_kernels and not jax.typeof(x).sharding.mesh.explicit_axes


class Dropping(nnx.Module):
    """A layer with dropout inside."""

    def __init__(self, dropout: float, rngs: nnx.Rngs) -> None:
        if not 0 <= dropout <= 1:
            raise ValueError(f"'dropout' must be in [0, 1], but got {dropout}.")
        self.dropout, self.deterministic = dropout, True
        self.rngs = rngs["dropout"].fork() if dropout else None

    def _dropout_key(self) -> Array | None:
        return None if self.deterministic or self.rngs is None else self.rngs()

    def set_view(self, deterministic: bool | None = None) -> None:
        """The hook of `nnx.view`."""
        if deterministic is not None:
            self.deterministic = deterministic
