"""Counting, on the host; each function is NumPy's of the same name."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._ops.base import Tensor, as_tensor, read, to_python
from mindspore.numpy._conversion import asarray, operands

__all__ = ["bincount", "histogram", "histogram_bin_edges", "histogram2d", "histogramdd"]


def _on_host(function: Callable[..., Any], *data: Any, bins: Any, range: Any, weights: Any, **options: Any) -> Any:
    weights = None if weights is None else read(asarray(weights))
    results = function(*data, bins=to_python(bins), range=to_python(range), weights=weights, **options)
    return jax.tree.map(lambda result: as_tensor(result, mstype.float32), results)


def bincount(x: Any, weights: Any = None, minlength: int = 0, length: int | None = None) -> Tensor:
    """`length` fixes the size of the result."""
    counts = _ops.bincount(asarray(x), operands(weights)[0], max(minlength, length or 0))
    return counts if length is None else counts[:length]


def histogram(
    a: Any, bins: Any = 10, range: Any = None, weights: Any = None, density: bool = False
) -> tuple[Tensor, Tensor]:
    return _on_host(np.histogram, read(asarray(a)), bins=bins, range=range, weights=weights, density=density)


def histogram_bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> Tensor:
    return histogram(a, bins, range, weights)[1]


def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, weights: Any = None, density: bool = False
) -> tuple[Tensor, Tensor, Tensor]:
    return _on_host(
        np.histogram2d, read(asarray(x)), read(asarray(y)), bins=bins, range=range, weights=weights, density=density
    )


def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, weights: Any = None, density: bool = False
) -> tuple[Tensor, list[Tensor]]:
    points = read(sample) if isinstance(sample, Tensor) else [read(asarray(axis)) for axis in sample]
    return _on_host(np.histogramdd, points, bins=bins, range=range, weights=weights, density=density)
