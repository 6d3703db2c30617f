"""SciPy's linear algebra and cosine transforms, where `jax.scipy` lacks them or returns something else."""

import jax.numpy as jnp
from jax import Array
from jax.scipy import fft, linalg

from msjax.ops.products import matmul


def eigh(a: Array, b: Array | None, *, lower: bool, kind: int) -> tuple[Array, Array]:
    """The Hermitian eigenproblem `a v = w b v` (kind 1), `a b v = w v` (2) or `b a v = w v` (3), from one triangle."""
    if not lower:
        a, b = a.mT.conj(), None if b is None else b.mT.conj()
    a = jnp.tril(a) + jnp.tril(a, -1).mT.conj()
    if b is None:
        values, vectors = jnp.linalg.eigh(a)
        return values, vectors
    factor = jnp.linalg.cholesky(b, symmetrize_input=False)
    inverse = linalg.solve_triangular(factor, jnp.eye(b.shape[-1], dtype=b.dtype), lower=True)
    left = inverse if kind == 1 else factor.mT.conj()
    values, vectors = jnp.linalg.eigh(matmul(matmul(left, a), left.mT.conj()))
    return values, matmul(factor if kind == 3 else inverse.mT.conj(), vectors)


def lstsq(a: Array, b: Array, *, rcond: float | None) -> tuple[Array, Array, Array, Array]:
    """The solution, the squared residual of each column, the rank and the singular values."""
    rcond = float(jnp.finfo(a.dtype).eps) * max(a.shape[-2:]) if rcond is None else rcond
    is_vector = b.ndim == a.ndim - 1
    columns, singular = b[..., None] if is_vector else b, jnp.linalg.svdvals(a)
    solution = matmul(jnp.linalg.pinv(a, rcond), columns)
    residual = jnp.sum(jnp.abs(matmul(a, solution) - columns) ** 2, -2)
    return (
        solution[..., 0] if is_vector else solution,
        residual,
        jnp.sum(singular > rcond * singular[..., :1], -1),
        singular,
    )


def cosine_transform(x: Array, *, sizes: tuple[int, ...] | None, axes: tuple[int, ...] | None, inverse: bool) -> Array:
    """The orthonormal transform of type 2, or its inverse, one axis at a time."""
    if jnp.iscomplexobj(x):
        real, imag = (cosine_transform(part, sizes=sizes, axes=axes, inverse=inverse) for part in (x.real, x.imag))
        return real + 1j * imag
    axes = tuple(range(-(x.ndim if sizes is None else len(sizes)), 0)) if axes is None else axes
    for axis, size in zip(axes, sizes or (None,) * len(axes), strict=True):
        x = (fft.idct if inverse else fft.dct)(x, n=size, axis=axis, norm="ortho").astype(x.dtype)
    return x
