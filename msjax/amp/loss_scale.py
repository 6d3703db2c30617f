"""Loss scaling, and finding overflow, without leaving the device."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike


def all_finite(tree: Any) -> Array:
    """Whether no array in `tree` holds an infinity or a NaN."""
    return jnp.array([jnp.isfinite(leaf).all() for leaf in jax.tree.leaves(tree)], bool).all()


def any_overflow(tree: Any) -> Array:
    """The opposite of `all_finite`."""
    return ~all_finite(tree)


def overflow_flags(tree: Any, earlier: Array | None = None, *, shape: tuple[int, ...], dtype: Any) -> Array:
    """A status vector whose first element is 1 if `tree` overflowed or `earlier` was set."""
    raised = any_overflow(tree) if earlier is None else any_overflow(tree) | earlier.any()
    return jnp.zeros(shape, dtype).at[0].set(raised.astype(dtype))


def scale(tree: Any, factor: ArrayLike) -> Any:
    """Multiply every array, in at least float32, keeping its dtype."""
    return jax.tree.map(lambda x: (x * jnp.asarray(factor, jnp.float32).reshape(())).astype(x.dtype), tree)


def unscale(tree: Any, factor: ArrayLike) -> Any:
    """Divide every array, keeping its dtype."""
    return scale(tree, 1 / jnp.asarray(factor, jnp.float32))


def next_scale(
    value: Array, clean_steps: Array, finite: Array, factor: ArrayLike, window: ArrayLike
) -> tuple[Array, Array]:
    """The next scale and count: divided on overflow, never below 1, and multiplied after `window` clean steps."""
    finite = jnp.reshape(finite, ()).astype(bool)
    due = clean_steps + 1 >= window
    grown = jnp.where(due & jnp.isfinite(value * factor), value * factor, value)
    moved = jnp.where(finite, grown, jnp.maximum(value / factor, 1))
    return moved.astype(value.dtype), jnp.where(finite & ~due, clean_steps + 1, 0).astype(clean_steps.dtype)


def next_scale_by_steps(
    value: Array, step: Array, last_change: Array, overflow: Array, factor: ArrayLike, window: ArrayLike
) -> tuple[Array, Array, Array]:
    """`next_scale` with the count kept as MindSpore's cell keeps it: a step from 1, and that of the last change."""
    value, clean_steps = next_scale(value, step - last_change - 1, jnp.logical_not(overflow), factor, window)
    return value, step + 1, step - clean_steps


class DynamicLossScale(NamedTuple):
    """A loss scale to carry through a jitted step. Pair it with `optax.apply_if_finite` to skip the update."""

    value: ArrayLike = 2.0**24
    factor: ArrayLike = 2.0
    window: ArrayLike = 2000
    clean_steps: ArrayLike = 0

    def scale(self, loss: Any) -> Any:
        return scale(loss, self.value)

    def unscale(self, grads: Any) -> Any:
        return unscale(grads, self.value)

    def adjust(self, finite: Array) -> "DynamicLossScale":
        """The scale for the next step, given `all_finite(grads)` of this one."""
        now = jnp.asarray(self.value, jnp.float32), jnp.asarray(self.clean_steps, jnp.int32)
        value, clean_steps = next_scale(*now, finite, self.factor, self.window)
        return self._replace(value=value, clean_steps=clean_steps)
