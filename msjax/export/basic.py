"""Basic operators: the plain forms, such as a convolution in `(N, C, ...)`, that the formats have an operator for."""

from typing import Any

import jax
from jax.extend.core import Primitive

basic_p = Primitive("basic")
basic_p.def_abstract_eval(lambda *operands, name, shape, dtype, options: jax.core.ShapedArray(shape, dtype))


class Unmapped(Exception):
    """A primitive or basic operator, or this use of it, has no counterpart. The argument says which."""


def basic(name: str, shape: Any, *operands: Any, dtype: Any = None, **options: Any) -> jax.Array:
    """Stand, in a trace, for the operator `name`. The result has `shape`, and by default the first operand's dtype."""
    present = [operand for operand in operands if operand is not None]
    dtype = dtype or present[0].dtype
    return basic_p.bind(*present, name=name, shape=tuple(shape), dtype=dtype, options=tuple(options.items()))
