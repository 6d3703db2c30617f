"""Matrix and tensor products."""

import string
from collections.abc import Callable, Sequence
from typing import Any

import jax.numpy as jnp

from mindspore._checks import check_tensor, check_type
from mindspore._old_arguments import old_keywords
from mindspore._ops.arguments import Operand, tensor_list, unpacked
from mindspore._ops.base import Tensor, binary, dispatch, to_python
from mindspore._ops.math.arithmetic import add, mul, scaled
from mindspore._ops.math.reductions import sum
from mindspore._ops.math.unary import conj
from msjax.ops import products as kernels

__all__ = [
    "matmul", "mm", "bmm", "mv", "dot", "inner", "outer", "ger", "vecdot", "tensor_dot", "batch_dot", "einsum", "kron",
    "cross", "addmm", "addmv", "addr", "addbmm", "baddbmm",
]  # fmt: skip

_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def _product(owner: str, kernel: Callable, a: Tensor, b: Tensor, **options: Any) -> Tensor:
    return binary(kernel, check_tensor(owner, "input", a), check_tensor(owner, "other", b), **options)


def _check_ranks(owner: str, a: Tensor, b: Tensor, ranks: tuple[int, int]) -> None:
    if (check_tensor(owner, "input", a).ndim, check_tensor(owner, "other", b).ndim) != ranks:
        raise ValueError(f"For '{owner}', the inputs must have ranks {ranks}, but got shapes {a.shape} and {b.shape}.")


def matmul(input: Tensor, other: Tensor) -> Tensor:
    """The matrix product, with NumPy's rules for vectors and batches."""
    return binary(kernels.matmul, check_tensor("MatMul", "input", input), check_tensor("MatMul", "other", other))


def transposed_matmul(a: Tensor, b: Tensor, transpose_a: bool, transpose_b: bool) -> Tensor:
    """The matrix product, with the last two axes of either operand swapped first."""
    return binary(kernels.matmul, a, b, transpose_a=transpose_a, transpose_b=transpose_b)


def mm(input: Tensor, mat2: Tensor) -> Tensor:
    """The product of two matrices."""
    _check_ranks("mm", input, mat2, (2, 2))
    return matmul(input, mat2)


def bmm(input_x: Tensor, mat2: Tensor) -> Tensor:
    """The product of two batches of matrices."""
    return matmul(input_x, mat2)


def mv(mat: Tensor, vec: Tensor) -> Tensor:
    """The product of a matrix and a vector."""
    _check_ranks("mv", mat, vec, (2, 1))
    return matmul(mat, vec)


@old_keywords(x1="input", x2="other")
def dot(input: Tensor, other: Tensor) -> Tensor:
    """The last axis of `input` against the last but one of `other`."""
    return _product("dot", kernels.dot, input, other)


def inner(input: Tensor, other: Tensor) -> Tensor:
    """The product over the last axes."""
    return _product("inner", kernels.inner, input, other)


def outer(input: Tensor, vec2: Tensor) -> Tensor:
    """The outer product of two vectors."""
    _check_ranks("outer", input, vec2, (1, 1))
    return binary(jnp.outer, input, vec2)


def vecdot(x: Tensor, y: Tensor, *, axis: int = -1) -> Tensor:
    """The dot product along `axis`, with `x` conjugated."""
    return sum(mul(conj(x), y), axis)


def tensor_dot(x1: Tensor, x2: Tensor, axes: int | Sequence) -> Tensor:
    """The product over pairs of axes, or over the last and first `axes` of them."""
    return _product("tensor_dot", kernels.tensordot, x1, x2, axes=to_python(axes))


def batch_dot(x1: Tensor, x2: Tensor, axes: int | Sequence[int] | None = None) -> Tensor:
    """The product over one axis of each operand, sample by sample."""
    if axes is None:
        axes = (x1.ndim - 1, max(x2.ndim - 2, 1))
    return _product("batch_dot", kernels.batch_dot, x1, x2, axes=(axes, axes) if isinstance(axes, int) else tuple(axes))


def _from_sublists(arguments: tuple) -> tuple[str, tuple]:
    """The equation and tensors of `einsum(x, [0, 1], y, [1, 2], [0, 2])`, whose last list is optional."""
    lists = arguments[1::2] + arguments[len(arguments) // 2 * 2 :]
    terms = ["".join("..." if axis is ... else _LETTERS[axis] for axis in axes) for axes in lists]
    output = f"->{terms.pop()}" if len(arguments) % 2 else ""
    return ",".join(terms) + output, arguments[: 2 * len(terms) : 2]


def einsum(equation: Any, *operands: Any) -> Tensor:
    """A contraction in Einstein's notation: an equation and tensors, or each tensor followed by its axes' numbers."""
    if isinstance(equation, Tensor):
        equation, operands = _from_sublists((equation, *operands))
    tensors = unpacked(operands)
    tensors = tensor_list("Einsum", [tensors] if isinstance(tensors, Tensor) else tensors)
    return dispatch(kernels.einsum, tensors, equation=check_type("Einsum", "equation", equation, str))


def kron(input: Tensor, other: Tensor) -> Tensor:
    """The Kronecker product."""
    return _product("kron", jnp.kron, input, other)


def cross(input: Tensor, other: Tensor, dim: int | None = None) -> Tensor:
    """The cross product along `dim`, by default the first of size 3."""
    return _product("Cross", kernels.cross, input, other, axis=dim)


def _accumulate(base: Tensor, product: Tensor, beta: Operand, alpha: Operand) -> Tensor:
    # With beta 0 the base is not read, so its NaNs stay out of the result.
    if isinstance(beta, int | float) and beta == 0:
        return add(dispatch(jnp.zeros_like, base), scaled(product, alpha))
    return add(scaled(base, beta), scaled(product, alpha))


def addmm(input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Operand = 1, alpha: Operand = 1) -> Tensor:
    """`beta * input + alpha * mat1 @ mat2`."""
    return _accumulate(input, matmul(mat1, mat2), beta, alpha)


def addmv(input: Tensor, mat: Tensor, vec: Tensor, *, beta: Operand = 1, alpha: Operand = 1) -> Tensor:
    """`beta * input + alpha * mat @ vec`."""
    return _accumulate(input, mv(mat, vec), beta, alpha)


def addr(x: Tensor, vec1: Tensor, vec2: Tensor, beta: Operand = 1, alpha: Operand = 1) -> Tensor:
    """`beta * x + alpha * outer(vec1, vec2)`."""
    return _accumulate(x, outer(vec1, vec2), beta, alpha)


def baddbmm(input: Tensor, batch1: Tensor, batch2: Tensor, beta: Operand = 1, alpha: Operand = 1) -> Tensor:
    """`beta * input + alpha * batch1 @ batch2`."""
    return _accumulate(input, matmul(batch1, batch2), beta, alpha)


def addbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Operand = 1, alpha: Operand = 1) -> Tensor:
    """`baddbmm` with the products summed over the batch."""
    return _accumulate(input, sum(matmul(batch1, batch2), 0), beta, alpha)


ger = outer
