"""New tensors; each function is NumPy's of the same name."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
import numpy as np

from mindspore import _dtype as mstype
from mindspore import _ops
from mindspore._ops.arguments import DType, Shape, first_given
from mindspore._ops.base import Tensor, as_tensor, dispatch
from mindspore.numpy._conversion import as_dtype, asarray, call, finish

__all__ = [
    "zeros", "ones", "full", "full_like", "zeros_like", "ones_like", "empty_like", "eye", "identity", "tri", "arange",
    "linspace", "logspace", "geomspace", "vander", "meshgrid", "ix_", "indices", "diag_indices", "tril_indices",
    "triu_indices", "tril_indices_from", "triu_indices_from", "bartlett", "blackman", "hamming", "hanning", "rand",
    "randn", "randint", "mgrid", "ogrid", "empty",
]  # fmt: skip


def _host(values: Any, dtype: DType = None) -> Tensor:
    """A table that NumPy made, in 32 bits by default."""
    return as_tensor(values, as_dtype(first_given(dtype, int if np.asarray(values).dtype.kind == "i" else float)))


def zeros(shape: Shape, dtype: DType = mstype.float32) -> Tensor:
    return _ops.zeros(shape, as_dtype(dtype))


def ones(shape: Shape, dtype: DType = mstype.float32) -> Tensor:
    return _ops.ones(shape, as_dtype(dtype))


def full(shape: Shape, fill_value: Any, dtype: DType = None) -> Tensor:
    return _ops.full(shape, asarray(fill_value, dtype))


def full_like(a: Any, fill_value: Any, dtype: DType = None, shape: Shape | None = None) -> Tensor:
    a = asarray(a)
    return full(first_given(shape, a.shape), fill_value, first_given(dtype, a.dtype))


def zeros_like(a: Any, dtype: DType = None, shape: Shape | None = None) -> Tensor:
    return full_like(a, 0, dtype, shape)


def ones_like(a: Any, dtype: DType = None, shape: Shape | None = None) -> Tensor:
    return full_like(a, 1, dtype, shape)


def empty_like(prototype: Any, dtype: DType = None, shape: Shape | None = None) -> Tensor:
    return zeros_like(prototype, dtype, shape)


def eye(N: int, M: int | None = None, k: int = 0, dtype: DType = mstype.float32) -> Tensor:
    return dispatch(jnp.eye, N=N, M=M, k=k, dtype=as_dtype(first_given(dtype, float)).numpy)


def identity(n: int, dtype: DType = mstype.float32) -> Tensor:
    return eye(n, dtype=dtype)


def tri(N: int, M: int | None = None, k: int = 0, dtype: DType = mstype.float32) -> Tensor:
    return _ops.tril(ones((N, first_given(M, N)), dtype), k)


def arange(start: Any, stop: Any = None, step: Any = None, dtype: DType = None) -> Tensor:
    values = _ops.arange(start, stop, first_given(step, 1), dtype=as_dtype(dtype))
    return finish(values, int) if dtype is None and values.dtype.is_integer else values


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DType = None,
    axis: int = 0,
) -> Any:
    values, step = call(jnp.linspace, start, stop, num=num, endpoint=endpoint, retstep=True, axis=axis)
    return (finish(values, dtype), step) if retstep else finish(values, dtype)


def logspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, base: float = 10.0, dtype: DType = None, axis: int = 0
) -> Tensor:
    return finish(call(jnp.logspace, start, stop, num=num, endpoint=endpoint, base=base, axis=axis), dtype)


def geomspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, dtype: DType = None, axis: int = 0
) -> Tensor:
    return finish(call(jnp.geomspace, start, stop, num=num, endpoint=endpoint, axis=axis), dtype)


def vander(x: Any, N: int | None = None, increasing: bool = False) -> Tensor:
    return call(jnp.vander, x, N=N, increasing=increasing)


def meshgrid(*xi: Any, sparse: bool = False, indexing: str = "xy") -> list[Tensor]:
    return call(jnp.meshgrid, *map(_ops.ravel, map(asarray, xi)), sparse=sparse, indexing=indexing)


def ix_(*args: Any) -> tuple[Tensor, ...]:
    return tuple(meshgrid(*args, sparse=True, indexing="ij"))


def indices(dimensions: Sequence[int], dtype: DType = mstype.int32, sparse: bool = False) -> tuple[Tensor, ...]:
    grid: Any = np.indices(dimensions, sparse=True) if sparse else np.indices(dimensions)
    return tuple(_host(axis, dtype) for axis in grid)


def diag_indices(n: int, ndim: int = 2) -> tuple[Tensor, ...]:
    return tuple(map(_host, np.diag_indices(n, ndim)))


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Tensor, ...]:
    return tuple(map(_host, np.tril_indices(n, k, m)))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[Tensor, ...]:
    return tuple(map(_host, np.triu_indices(n, k, m)))


def tril_indices_from(arr: Any, k: int = 0) -> tuple[Tensor, ...]:
    rows, columns = asarray(arr).shape
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: Any, k: int = 0) -> tuple[Tensor, ...]:
    rows, columns = asarray(arr).shape
    return triu_indices(rows, k, columns)


def bartlett(M: int) -> Tensor:
    return _host(np.bartlett(M))


def blackman(M: int) -> Tensor:
    return _host(np.blackman(M))


def hamming(M: int) -> Tensor:
    return _host(np.hamming(M))


def hanning(M: int) -> Tensor:
    return _host(np.hanning(M))


def rand(*shape: Any, dtype: DType = mstype.float32) -> Tensor:
    return _ops.rand(*shape, dtype=as_dtype(dtype))


def randn(*shape: Any, dtype: DType = mstype.float32) -> Tensor:
    return _ops.randn(*shape, dtype=as_dtype(dtype))


def randint(minval: int, maxval: int | None = None, shape: Shape | None = None, dtype: DType = mstype.int32) -> Tensor:
    low, high = (0, minval) if maxval is None else (minval, maxval)
    return _ops.randint(low, high, first_given(shape, (1,)), dtype=as_dtype(dtype))


class _Grid:
    def __init__(self, source: Any) -> None:
        self._source = source

    def __getitem__(self, slices: Any) -> Any:
        grid = self._source[slices]
        return _host(grid) if isinstance(grid, np.ndarray) else [_host(axis) for axis in grid]


mgrid = _Grid(np.mgrid)
ogrid = _Grid(np.ogrid)
empty = zeros
