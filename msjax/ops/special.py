"""Special functions that `jax.scipy.special` lacks or defines differently."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.scipy import special
from jax.typing import ArrayLike

from msjax.ops.elementwise import absolute


def logit(x: Array, eps: ArrayLike | None) -> Array:
    """`log(x / (1 - x))`, after limiting `x` to `[eps, 1 - eps]`."""
    if eps is not None:
        x = jnp.where(x < eps, eps, jnp.where(x > 1 - eps, 1 - eps, x))
    return jnp.log(x / (1 - x))


def digamma(x: Array) -> Array:
    """The derivative of `lgamma`; at zero, its limit from that zero's side."""
    return jnp.where(x == 0, -1 / x, special.digamma(x))


def bessel_i0(x: Array) -> Array:
    """The modified Bessel function I₀. JAX's own has the slope 1 at zero."""
    return special.i0e(x) * jnp.exp(absolute(x))


def polygamma(x: Array, *, order: int) -> Array:
    """The `order`-th derivative of digamma."""
    return special.polygamma(order, x).astype(x.dtype) if order else digamma(x)


def _scipy_on_bits(name: str, dtype: np.dtype, bits: np.ndarray) -> np.ndarray:
    import scipy.special

    values = np.ascontiguousarray(bits).view(dtype)
    return getattr(scipy.special, name)(values).astype(dtype).view(np.uint16)


@functools.partial(jax.custom_jvp, nondiff_argnums=(0,))
def _bessel(name: str, x: Array) -> Array:
    # The values travel as raw bits, because the callback's thread may have 64-bit mode off.
    wide = x.astype(jnp.promote_types(x.dtype, jnp.float32))
    bits = jax.lax.bitcast_convert_type(wide, jnp.uint16)
    call = functools.partial(_scipy_on_bits, name, wide.dtype)
    result = jax.pure_callback(call, jax.ShapeDtypeStruct(bits.shape, bits.dtype), bits, vmap_method="expand_dims")
    return jax.lax.bitcast_convert_type(result, wide.dtype).astype(x.dtype)


@_bessel.defjvp
def _bessel_jvp(name: str, primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
    (x,), value = primals, _bessel(name, primals[0])
    if "0" in name:
        slope = -_bessel(name.replace("0", "1"), x)
    else:
        ratio = jnp.where(x == 0, 0.5, value / jnp.where(x == 0, 1, x))
        slope = (-1 if name[0] == "k" else 1) * _bessel(name.replace("1", "0"), x) - ratio
    return value, tangents[0] * (slope + value if name.endswith("e") else slope)


def bessel(x: Array, *, name: str) -> Array:
    """SciPy's j0, j1, y0, y1, k0, k1, k0e or k1e, computed on the host."""
    return _bessel(name, x)
