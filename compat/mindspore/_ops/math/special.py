"""Gamma, Bessel and related functions."""

from jax import lax
from jax.scipy import special

from mindspore._checks import check_int
from mindspore._ops.arguments import Operand, float_input
from mindspore._ops.base import Tensor, binary, dispatch, promote, to_python
from msjax.ops import special as kernels
from msjax.ops.elementwise import in_floats

__all__ = [
    "lgamma", "digamma", "polygamma", "mvlgamma", "igamma", "igammac", "zeta", "xlogy", "logit", "i0", "bessel_i0",
    "bessel_i0e", "bessel_i1", "bessel_i1e", "bessel_j0", "bessel_j1", "bessel_y0", "bessel_y1", "bessel_k0",
    "bessel_k0e", "bessel_k1", "bessel_k1e",
]  # fmt: skip


def lgamma(input: Tensor) -> Tensor:
    """`log|Γ(input)|`."""
    return dispatch(lax.lgamma, float_input("Lgamma", input))


def digamma(input: Tensor) -> Tensor:
    """The derivative of `lgamma`."""
    return dispatch(kernels.digamma, float_input("Digamma", input))


def polygamma(n: int | Tensor, input: Tensor) -> Tensor:
    """The `n`-th derivative of `digamma`."""
    return dispatch(
        kernels.polygamma, float_input("Polygamma", input), order=check_int("Polygamma", "n", to_python(n), 0)
    )


def mvlgamma(input: Tensor, p: int) -> Tensor:
    """The logarithm of the gamma function of dimension `p`."""
    return dispatch(special.multigammaln, float_input("Mvlgamma", input), d=check_int("Mvlgamma", "p", p, 1))


def igamma(input: Tensor, other: Tensor) -> Tensor:
    """The regularised lower incomplete gamma function."""
    return binary(in_floats, input, other, function=special.gammainc)


def igammac(input: Tensor, other: Tensor) -> Tensor:
    """`1 - igamma(input, other)`."""
    return binary(in_floats, input, other, function=special.gammaincc)


def betainc(a: Tensor, b: Tensor, x: Tensor) -> Tensor:
    """The regularised incomplete beta function."""
    return dispatch(in_floats, *promote(a, b, x), function=special.betainc)


def zeta(input: Operand, other: Operand) -> Tensor:
    """The Hurwitz zeta function."""
    return binary(in_floats, input, other, function=special.zeta)


def xlogy(input: Operand, other: Operand) -> Tensor:
    """`input * log(other)`, and 0 where `input` is 0."""
    return binary(in_floats, input, other, function=special.xlogy)


def logit(input: Tensor, eps: float | None = None) -> Tensor:
    """`log(x / (1 - x))`, after limiting `x` to `[eps, 1 - eps]`."""
    return dispatch(kernels.logit, float_input("Logit", input), None if eps is None or eps < 0 else eps)


def bessel_i0(x: Tensor) -> Tensor:
    """The modified Bessel function I₀."""
    return dispatch(kernels.bessel_i0, float_input("BesselI0", x))


def bessel_i0e(x: Tensor) -> Tensor:
    """`I₀(x) * exp(-|x|)`."""
    return dispatch(special.i0e, float_input("BesselI0e", x))


def bessel_i1(x: Tensor) -> Tensor:
    """The modified Bessel function I₁."""
    return dispatch(special.i1, float_input("BesselI1", x))


def bessel_i1e(x: Tensor) -> Tensor:
    """`I₁(x) * exp(-|x|)`."""
    return dispatch(special.i1e, float_input("BesselI1e", x))


def _bessel(name: str, x: Tensor) -> Tensor:
    return dispatch(kernels.bessel, float_input(f"bessel_{name}", x), name=name)


def bessel_j0(x: Tensor) -> Tensor:
    """The Bessel function J₀."""
    return _bessel("j0", x)


def bessel_j1(x: Tensor) -> Tensor:
    """The Bessel function J₁."""
    return _bessel("j1", x)


def bessel_y0(x: Tensor) -> Tensor:
    """The Bessel function Y₀."""
    return _bessel("y0", x)


def bessel_y1(x: Tensor) -> Tensor:
    """The Bessel function Y₁."""
    return _bessel("y1", x)


def bessel_k0(x: Tensor) -> Tensor:
    """The modified Bessel function K₀."""
    return _bessel("k0", x)


def bessel_k0e(x: Tensor) -> Tensor:
    """`K₀(x) * exp(x)`."""
    return _bessel("k0e", x)


def bessel_k1(x: Tensor) -> Tensor:
    """The modified Bessel function K₁."""
    return _bessel("k1", x)


def bessel_k1e(x: Tensor) -> Tensor:
    """`K₁(x) * exp(x)`."""
    return _bessel("k1e", x)


i0 = bessel_i0
