"""Discrete cosine transforms. As in MindSpore, they are of type 2 and orthonormal."""

from mindspore._checks import check_choice
from mindspore._ops.arguments import Axis, as_ints, float_input
from mindspore._ops.base import Tensor, dispatch
from mindspore._ops.math.spectral import Sizes
from msjax.ops import scientific as kernels

__all__ = ["dct", "idct", "dctn", "idctn"]


def _transform(x: Tensor, type: int, sizes: Sizes, axes: Axis, norm: str | None, inverse: bool) -> Tensor:
    check_choice("dct", "type", type, (2,))
    check_choice("dct", "norm", norm, (None, "ortho"))
    sizes, axes = (None if value is None else as_ints(value) for value in (sizes, axes))
    return dispatch(kernels.cosine_transform, float_input("dct", x), sizes=sizes, axes=axes, inverse=inverse)


def dct(x: Tensor, type: int = 2, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The transform along one axis, cut or padded to `n`."""
    return _transform(x, type, n, axis, norm, False)


def idct(x: Tensor, type: int = 2, n: int | None = None, axis: int = -1, norm: str | None = None) -> Tensor:
    """The inverse of `dct`."""
    return _transform(x, type, n, axis, norm, True)


def dctn(x: Tensor, type: int = 2, s: Sizes = None, axes: Axis = None, norm: str | None = None) -> Tensor:
    """`dct` over any axes, by default all."""
    return _transform(x, type, s, axes, norm, False)


def idctn(x: Tensor, type: int = 2, s: Sizes = None, axes: Axis = None, norm: str | None = None) -> Tensor:
    """The inverse of `dctn`."""
    return _transform(x, type, s, axes, norm, True)
