"""Elementwise arithmetic whose dtype, rounding or gradient differs from `jax.numpy`'s."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike


def is_inexact(*operands: ArrayLike) -> bool:
    """Whether the operands promote to a floating or complex type."""
    return jnp.issubdtype(jnp.result_type(*operands), jnp.inexact)


def as_inexact(*operands: ArrayLike) -> list[Array]:
    """The operands in their common type, or in float32 where that is an integer or bool."""
    dtype = jnp.result_type(*operands) if is_inexact(*operands) else jnp.float32
    return [jnp.asarray(operand, dtype) for operand in operands]


def in_floats(*operands: ArrayLike, function: Callable[..., Array]) -> Array:
    """Apply `function` to the operands as floats."""
    return function(*as_inexact(*operands))


@jax.custom_jvp
def _float_absolute(x: Array) -> Array:
    return jnp.abs(x)


_float_absolute.defjvps(lambda tangent, _, x: tangent * jnp.sign(x))


def absolute(x: Array) -> Array:
    """`|x|`, with gradient 0 at 0."""
    return _float_absolute(x) if jnp.issubdtype(x.dtype, jnp.floating) else jnp.abs(x)


def subtract(x: ArrayLike, y: ArrayLike) -> Array:
    """`x - y`, which for booleans is exclusive or."""
    return jnp.logical_xor(x, y) if jnp.result_type(x, y) == jnp.bool_ else jnp.subtract(x, y)


def divide(x: ArrayLike, y: ArrayLike) -> Array:
    """`x / y`; integers of any width give float32."""
    return jnp.true_divide(*as_inexact(x, y))


def floor_divide(x: ArrayLike, y: ArrayLike) -> Array:
    """`floor(x / y)`, taken of the rounded quotient, so `1 // 0.1` is 10 where NumPy has 9."""
    return jnp.floor(jnp.true_divide(x, y)) if is_inexact(x, y) else jnp.floor_divide(x, y)


def truncate_divide(x: ArrayLike, y: ArrayLike) -> Array:
    """`x / y` rounded towards zero."""
    if is_inexact(x, y):
        return jnp.trunc(jnp.true_divide(x, y))
    dtype = jnp.result_type(x, y)
    return lax.div(*jnp.broadcast_arrays(jnp.asarray(x, dtype), jnp.asarray(y, dtype)))


def real_divide(x: ArrayLike, y: ArrayLike) -> Array:
    """`x / y` in the operands' own type: integers are truncated."""
    return jnp.true_divide(x, y) if is_inexact(x, y) else truncate_divide(x, y)


def divide_no_nan(x: ArrayLike, y: ArrayLike) -> Array:
    """`x / y`, and 0 where `y` is 0."""
    return jnp.where(y == 0, 0, real_divide(x, jnp.where(y == 0, 1, y)))


def multiply_no_nan(x: ArrayLike, y: ArrayLike) -> Array:
    """`x * y`, and 0 where `y` is 0 even if `x` is not finite."""
    return jnp.where((y == 0) & ~jnp.isfinite(x), 0, x) * y


def xdivy(x: ArrayLike, y: ArrayLike) -> Array:
    """`x / y`, and 0 where `x` is 0."""
    x, y = as_inexact(x, y)
    return jnp.where(x == 0, 0, x / jnp.where(x == 0, 1, y))


def power(x: ArrayLike, y: ArrayLike) -> Array:
    """`x ** y`; an integer to a negative power is truncated towards zero."""
    if is_inexact(x, y):
        dtype = jnp.result_type(x, y)
        return jnp.power(jnp.asarray(x, dtype), jnp.asarray(y, dtype))
    return jnp.where((jnp.asarray(y) < 0) & (jnp.abs(x) != 1), 0, jnp.power(x, jnp.abs(y)))


def static_power(x: Array, *, exponent: float) -> Array:
    """`x ** exponent` for a whole exponent or ±0.5, without a call to `pow`."""
    if abs(exponent) == 0.5:
        return lax.sqrt(x) if exponent > 0 else lax.rsqrt(x)
    return lax.integer_pow(x, int(exponent)) if exponent >= 0 or is_inexact(x) else power(x, int(exponent))


def squared_difference(x: ArrayLike, y: ArrayLike) -> Array:
    """`(x - y)²`."""
    return jnp.square(jnp.subtract(x, y))


def add_all(terms: list[Array]) -> Array:
    """The sum of arrays of one shape."""
    if len({jnp.shape(term) for term in terms}) > 1:
        raise ValueError(f"For 'AddN', all inputs must have one shape, but got {[jnp.shape(t) for t in terms]}.")
    return sum(terms[1:], terms[0])


def lerp(start: Array, end: Array, weight: ArrayLike) -> Array:
    """`start + weight * (end - start)`."""
    return (start + weight * (end - start)).astype(start.dtype)


def clamp(x: Array, low: ArrayLike | None, high: ArrayLike | None) -> Array:
    """Limit `x` to `[low, high]`. On a bound the whole gradient goes to `x`; `jnp.clip` halves it."""
    if low is not None:
        x = jnp.where((x < low) | jnp.isnan(low), low, x)
    if high is not None:
        x = jnp.where((x > high) | jnp.isnan(high), high, x)
    return x


def clip_by_value(x: Array, low: ArrayLike | None, high: ArrayLike | None) -> Array:
    """Limit `x` to bounds that are cast to its dtype. On a bound `x` gets half of the gradient."""
    return jnp.clip(x, *(None if bound is None else jnp.asarray(bound).astype(x.dtype) for bound in (low, high)))


def fmax(x: ArrayLike, y: ArrayLike) -> Array:
    """The larger operand, ignoring NaN; `x` wins a tie."""
    return jnp.where(jnp.greater_equal(x, y) | jnp.isnan(y), x, y)


def fmin(x: ArrayLike, y: ArrayLike) -> Array:
    """The smaller operand, ignoring NaN; `x` wins a tie."""
    return jnp.where(jnp.less_equal(x, y) | jnp.isnan(y), x, y)


def sign(x: Array) -> Array:
    """-1, 0 or 1; NaN gives 0, and a complex number its direction."""
    return x if x.dtype == jnp.bool_ else jnp.where(jnp.isnan(x), 0, jnp.sign(x))


def copysign(x: Array, other: Array) -> Array:
    """The size of `x` with the sign of `other`."""
    return jnp.where(jnp.signbit(other), -absolute(x), absolute(x))


@jax.custom_jvp
def nextafter(x: Array, towards: Array) -> Array:
    """The next float after `x`; the gradient is that of `x`."""
    return jnp.nextafter(x, towards)


nextafter.defjvps(lambda tangent, result, *_: jnp.broadcast_to(tangent, result.shape), None)


def frac(x: Array) -> Array:
    """The fractional part, with the sign of `x`."""
    return x - jnp.trunc(x)


def round_to(x: Array, *, decimals: int) -> Array:
    """Round to `decimals` places, halves to even."""
    if decimals < 0 and not is_inexact(x):
        return jnp.round(x.astype(float), decimals).astype(x.dtype)
    return jnp.round(x, decimals)


def heaviside(x: ArrayLike, at_zero: ArrayLike) -> Array:
    """0 below zero, `at_zero` on it and 1 above, in the operands' dtype."""
    return jnp.where(x == 0, at_zero, jnp.greater(x, 0).astype(jnp.result_type(x, at_zero)))


def ldexp(x: Array, exponent: Array) -> Array:
    """`x * 2 ** exponent`, for any real exponent."""
    return x * jnp.power(2, exponent)


def nan_to_num(x: Array, nan: ArrayLike | None, posinf: ArrayLike | None, neginf: ArrayLike | None) -> Array:
    """Replace NaN and the infinities, by default with 0 and the dtype's extremes."""
    return jnp.nan_to_num(x, nan=0.0 if nan is None else nan, posinf=posinf, neginf=neginf).astype(x.dtype)


def approximately_equal(x: Array, y: Array, tolerance: ArrayLike) -> Array:
    """`|x - y| < tolerance`."""
    return jnp.abs(x - y) < tolerance


def polar(magnitude: Array, angle: Array) -> Array:
    """The complex number with this magnitude and angle."""
    return lax.complex(magnitude * jnp.cos(angle), magnitude * jnp.sin(angle))


def view_as_real(x: Array) -> Array:
    """Real and imaginary parts along a new last axis."""
    return jnp.stack([x.real, x.imag], -1)


def population_count(x: Array) -> Array:
    """The number of set bits, as uint8."""
    return lax.population_count(x).astype(jnp.uint8)
