"""Decompositions and solvers, over the last two axes."""

import functools

import jax.numpy as jnp
from jax import Array, lax
from jax.scipy import linalg
from jax.typing import ArrayLike

from msjax.ops.products import matmul


def _adjoint(x: Array) -> Array:
    return x.mT.conj()


def all_finite(x: Array) -> Array:
    """Whether a result is usable: a decomposition that fails gives NaN or infinity."""
    return jnp.isfinite(x).all()


def inverse(x: Array) -> Array:
    """The inverse matrix."""
    return jnp.linalg.inv(x)


def solve(matrix: Array, rhs: Array, *, adjoint: bool) -> Array:
    """The solution of `matrix @ x = rhs`."""
    return jnp.linalg.solve(_adjoint(matrix) if adjoint else matrix, rhs)


def slogdet(x: Array) -> tuple[Array, Array]:
    """The sign and the logarithm of the size of the determinant."""
    sign, size = jnp.linalg.slogdet(x)
    return sign, size.astype(x.dtype)


def logdet(x: Array) -> Array:
    """The logarithm of the determinant; NaN if that is negative."""
    sign, size = slogdet(x)
    return jnp.log(lax.stop_gradient(sign)) + size


def cholesky(x: Array, *, upper: bool) -> Array:
    """The triangular factor of a positive definite matrix, of which one triangle is read."""
    return jnp.linalg.cholesky(x, upper=upper, symmetrize_input=False)


def cholesky_solve(rhs: Array, factor: Array, *, upper: bool) -> Array:
    """The solution of a system given by its Cholesky factor."""
    return linalg.cho_solve((factor, not upper), rhs)


def cholesky_inverse(factor: Array, *, upper: bool) -> Array:
    """The inverse of a matrix given by its Cholesky factor."""
    return cholesky_solve(
        jnp.broadcast_to(jnp.eye(factor.shape[-1], dtype=factor.dtype), factor.shape), factor, upper=upper
    )


def qr(x: Array, *, mode: str) -> tuple[Array, Array]:
    """Q and R; in mode "r", Q is empty."""
    q, r = jnp.linalg.qr(x, "complete" if mode == "complete" else "reduced")
    return jnp.zeros(0, x.dtype) if mode == "r" else q, r


def geqrf(x: Array) -> tuple[Array, Array]:
    """The QR decomposition as packed Householder reflectors and their scales."""
    packed, scales = jnp.linalg.qr(x, "raw")
    return packed.mT, scales


def ormqr(packed: Array, scales: Array, other: Array, *, left: bool, transpose: bool) -> Array:
    """The product of `other` and the square Q that `geqrf` packed."""
    rows = packed.shape[-2]
    square = jnp.pad(packed[..., :rows], [(0, 0)] * (packed.ndim - 1) + [(0, max(rows - packed.shape[-1], 0))])
    q = lax.linalg.householder_product(square, scales)
    q = _adjoint(q) if transpose else q
    return matmul(q, other) if left else matmul(other, q)


def svd(x: Array, *, full_matrices: bool) -> tuple[Array, Array, Array]:
    """`s`, `u` and `v` with `x = u @ diag(s) @ v.H`."""
    u, s, vh = jnp.linalg.svd(x, full_matrices=full_matrices)
    return s, u, _adjoint(vh)


def eig(x: Array) -> tuple[Array, Array]:
    """Complex eigenvalues, and eigenvectors as columns."""
    values, vectors = jnp.linalg.eig(x)
    return values, vectors


def pinv(x: Array, atol: ArrayLike | None, rtol: ArrayLike | None, *, hermitian: bool) -> Array:
    """The pseudo-inverse, without singular values up to `max(atol, rtol * largest)`."""
    if rtol is None:
        rtol = max(x.shape[-2:]) * jnp.finfo(x.dtype).eps if atol is None else 0.0
    if atol is not None:
        rtol = jnp.maximum(rtol, atol / lax.stop_gradient(jnp.linalg.svdvals(x)[..., 0]))
    return jnp.linalg.pinv(x, rtol, hermitian)


def least_squares(matrix: Array, rhs: Array, ridge: ArrayLike) -> Array:
    """The smallest `x` that minimises `|matrix @ x - rhs|² + ridge * |x|²`."""
    s, u, v = svd(matrix, full_matrices=False)
    kept = s > s[..., :1] * max(matrix.shape[-2:]) * jnp.finfo(s.dtype).eps
    gain = jnp.where(kept, s / jnp.where(kept, s * s + ridge, 1), 0).astype(matrix.dtype)
    column = rhs[:, None] if rhs.ndim == 1 else rhs
    solution = matmul(v * gain[..., None, :], matmul(_adjoint(u), column))
    return solution[:, 0] if rhs.ndim == 1 else solution


def lu_solve(rhs: Array, factors: Array, pivots: Array) -> Array:
    """The solution of a system given by packed LU factors and pivots that count from 1."""
    one = functools.partial(jnp.vectorize, signature="(n,k),(n,n),(n)->(n,k)")
    return one(lambda b, lu, swaps: linalg.lu_solve((lu, swaps), b))(rhs, factors, pivots.astype(jnp.int32) - 1)


def lu_unpack(factors: Array, pivots: Array) -> tuple[Array, Array, Array]:
    """P, L and U from packed factors and pivots that count from 1."""
    rows, rank = factors.shape[-2], min(factors.shape[-2:])
    order = lax.linalg.lu_pivots_to_permutation(pivots.astype(jnp.int32) - 1, rows)
    permutation = (order[..., None, :] == jnp.arange(rows)[:, None]).astype(factors.dtype)
    lower = jnp.tril(factors[..., :rank], -1) + jnp.eye(rows, rank, dtype=factors.dtype)
    return permutation, lower, jnp.triu(factors[..., :rank, :])


def matrix_logarithm(x: Array) -> Array:
    """The principal logarithm of a diagonalisable complex matrix."""
    values, vectors = eig(x)
    return matmul(vectors * jnp.log(values)[..., None, :], inverse(vectors)).astype(x.dtype)


def tridiagonal_matmul(above: Array, main: Array, below: Array, rhs: Array) -> Array:
    """The product of a tridiagonal matrix, given as three rows, and `rhs`."""
    product = (main.mT * rhs).at[..., :-1, :].add(above.mT[..., :-1, :] * rhs[..., 1:, :])
    return product.at[..., 1:, :].add(below.mT[..., 1:, :] * rhs[..., :-1, :])
