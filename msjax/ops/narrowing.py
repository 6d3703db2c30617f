"""`jax.numpy` with 32-bit defaults, whether or not 64-bit mode is on."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

_NARROW = {"float64": np.float32, "complex128": np.complex64, "int64": np.int32, "uint64": np.uint32}


def with_32_bit_defaults(*operands: Any, function: Callable[..., Any], **options: Any) -> Any:
    """Call `function`. A result is a 64-bit float, or integer, only if an array among the operands is one."""
    arrays = [leaf for leaf in jax.tree.leaves(operands) if not jax.typeof(leaf).weak_type]
    wide = {leaf.dtype.kind in "fc" for leaf in arrays if leaf.dtype.name in _NARROW}

    def narrowed(result: jax.Array) -> jax.Array:
        stays = (result.dtype.kind in "fc") in wide
        return result if stays else result.astype(_NARROW.get(result.dtype.name, result.dtype))

    return jax.tree.map(narrowed, function(*operands, **options))
