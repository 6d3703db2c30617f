"""Operator classes for products, norms and distances."""

from collections.abc import Sequence

from mindspore import _ops
from mindspore._checks import check_bool, check_tensor
from mindspore._ops.arguments import Axis, first_given
from mindspore._ops.base import Tensor
from mindspore._ops.math import norms, products
from mindspore.ops.primitive import Primitive

__all__ = ["BatchMatMul", "MatMul", "Ger", "Einsum", "Cross", "LpNorm", "NuclearNorm", "Cdist", "Pdist", "Renorm"]


class BatchMatMul(Primitive):
    """The product of batches of matrices, either of which may be transposed first."""

    def __init__(self, transpose_a: bool = False, transpose_b: bool = False) -> None:
        super().__init__()
        self.transpose_a = check_bool(self.name, "transpose_a", transpose_a)
        self.transpose_b = check_bool(self.name, "transpose_b", transpose_b)

    def __call__(self, x: Tensor, y: Tensor) -> Tensor:
        return products.transposed_matmul(x, y, self.transpose_a, self.transpose_b)


class MatMul(BatchMatMul):
    """The product of two matrices, either of which may be transposed first."""

    def __call__(self, input: Tensor, mat2: Tensor) -> Tensor:
        if check_tensor("MatMul", "input", input).ndim != 2 or check_tensor("MatMul", "mat2", mat2).ndim != 2:
            raise ValueError(
                f"For 'MatMul', both inputs must be matrices, but got shapes {input.shape} and {mat2.shape}."
            )
        return products.transposed_matmul(input, mat2, self.transpose_a, self.transpose_b)


class Ger(Primitive):
    """See `outer`."""

    __call__ = staticmethod(products.outer)


class Einsum(Primitive):
    """See `einsum`."""

    def __init__(self, equation: str) -> None:
        super().__init__()
        self.equation = equation

    def __call__(self, x: Sequence[Tensor]) -> Tensor:
        return products.einsum(self.equation, x)


class Cross(Primitive):
    """See `cross`; a `dim` of -65530 stands for None."""

    def __init__(self, dim: int = -65530) -> None:
        super().__init__()
        self.dim = dim

    def __call__(self, input: Tensor, other: Tensor) -> Tensor:
        return products.cross(input, other, None if self.dim == -65530 else self.dim)


class LpNorm(Primitive):
    """The `p`-norm over `axis`, and at least `epsilon`."""

    def __init__(self, axis: Axis, p: int = 2, keep_dims: bool = False, epsilon: float = 1e-12) -> None:
        super().__init__()
        self.axis, self.p, self.keep_dims, self.epsilon = axis, p, keep_dims, epsilon

    def __call__(self, input: Tensor) -> Tensor:
        return _ops.maximum(norms.vector_norm(input, self.p, self.axis, self.keep_dims), self.epsilon)


class NuclearNorm(Primitive):
    """The sum of the singular values of the matrices on two axes."""

    def __init__(self, dim: Sequence[int] | None = None, keepdim: bool = False) -> None:
        super().__init__()
        self.dim, self.keepdim = dim, keepdim

    def __call__(self, x: Tensor) -> Tensor:
        return norms.matrix_norm(x, "nuc", first_given(self.dim, (0, 1)), self.keepdim)


class Cdist(Primitive):
    """See `cdist`."""

    def __init__(self, p: float = 2.0) -> None:
        super().__init__()
        self.p = p

    def __call__(self, x1: Tensor, x2: Tensor) -> Tensor:
        return norms.cdist(x1, x2, self.p)


class Pdist(Primitive):
    """See `pdist`."""

    def __init__(self, p: float = 2.0) -> None:
        super().__init__()
        self.p = p

    def __call__(self, x: Tensor) -> Tensor:
        return norms.pdist(x, self.p)


class Renorm(Primitive):
    """See `renorm`."""

    def __init__(self, p: float, dim: int, maxnorm: float) -> None:
        super().__init__()
        self.p, self.dim, self.maxnorm = p, dim, maxnorm

    def __call__(self, x: Tensor) -> Tensor:
        return norms.renorm(x, self.p, self.dim, self.maxnorm)
