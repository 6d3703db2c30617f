"""Norms and distances."""

from collections.abc import Sequence

from mindspore._checks import check_number
from mindspore._old_arguments import old_order
from mindspore._ops.arguments import Axis, DType, cast_if_given, first_given, float_input
from mindspore._ops.base import Tensor, binary, dispatch, promote
from mindspore._ops.math.arithmetic import sub
from mindspore._ops.math.reductions import reduce
from msjax.ops import norms as kernels

__all__ = ["norm", "vector_norm", "matrix_norm", "dist", "cdist", "pdist", "renorm", "cosine_similarity"]


@old_order(1, "axis", "p", "keep_dims")
def norm(
    A: Tensor,
    ord: float | str | None = None,
    dim: Axis = None,
    keepdim: bool = False,
    *,
    dtype: DType = None,
    axis: Axis = None,
    p: float | None = None,
    keep_dims: bool = False,
) -> Tensor:
    """A matrix norm over two axes and a vector norm otherwise. 1.x's `p` always means a vector norm."""
    dim, keepdim = first_given(dim, axis), keepdim or keep_dims
    if p is not None:
        return vector_norm(A, p, dim, keepdim, dtype=dtype)
    return reduce("norm", kernels.norm, float_input("norm", cast_if_given(A, dtype)), dim, keepdim, order=ord)


def vector_norm(x: Tensor, ord: float = 2, axis: Axis = None, keepdims: bool = False, *, dtype: DType = None) -> Tensor:
    """The `ord`-norm of the elements along `axis`."""
    return reduce(
        "vector_norm",
        kernels.vector_norm,
        float_input("vector_norm", cast_if_given(x, dtype)),
        axis,
        keepdims,
        order=ord,
    )


def matrix_norm(
    A: Tensor, ord: float | str = "fro", axis: Sequence[int] = (-2, -1), keepdims: bool = False, *, dtype: DType = None
) -> Tensor:
    """A norm of the matrices on two axes: "fro", "nuc", ±1, ±2 or ±inf."""
    return reduce(
        "matrix_norm",
        kernels.matrix_norm,
        float_input("matrix_norm", cast_if_given(A, dtype)),
        axis,
        keepdims,
        order=ord,
    )


def dist(input: Tensor, other: Tensor, p: float = 2) -> Tensor:
    """The `p`-norm of the difference."""
    return vector_norm(sub(input, other), p)


def cdist(x1: Tensor, x2: Tensor, p: float = 2.0) -> Tensor:
    """The distance from each row of `x1` to each row of `x2`."""
    return binary(kernels.cdist, float_input("Cdist", x1), x2, order=check_number("Cdist", "p", p, 0))


def pdist(input: Tensor, p: float = 2.0) -> Tensor:
    """The distance between each pair of rows."""
    return dispatch(kernels.pdist, float_input("Pdist", input), order=check_number("Pdist", "p", p, 0))


def renorm(input: Tensor, p: float, axis: int, maxnorm: float) -> Tensor:
    """Scale down each slice along `axis` whose `p`-norm exceeds `maxnorm`."""
    return dispatch(kernels.renorm, float_input("Renorm", input), maxnorm, order=p, axis=axis)


def cosine_similarity(x1: Tensor, x2: Tensor, dim: int = 1, eps: float = 1e-8) -> Tensor:
    """The cosine of the angle between vectors along `dim`."""
    return dispatch(kernels.cosine_similarity, *promote(float_input("cosine_similarity", x1), x2), eps, axis=dim)
