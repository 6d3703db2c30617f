"""Operator classes for special functions."""

from mindspore._ops.base import Tensor
from mindspore._ops.math import special
from mindspore.ops.primitive import Primitive

__all__ = [
    "Lgamma", "Digamma", "Polygamma", "Igamma", "Igammac", "Betainc", "Zeta", "Xlogy", "BesselI0", "BesselI0e",
    "BesselI1", "BesselI1e", "BesselJ0", "BesselJ1", "BesselY0", "BesselY1", "BesselK0", "BesselK0e", "BesselK1",
    "BesselK1e", "Mvlgamma", "Logit",
]  # fmt: skip


class Lgamma(Primitive):
    """See `lgamma`."""

    __call__ = staticmethod(special.lgamma)


class Digamma(Primitive):
    """See `digamma`."""

    __call__ = staticmethod(special.digamma)


class Polygamma(Primitive):
    """See `polygamma`."""

    __call__ = staticmethod(special.polygamma)


class Igamma(Primitive):
    """See `igamma`."""

    __call__ = staticmethod(special.igamma)


class Igammac(Primitive):
    """See `igammac`."""

    __call__ = staticmethod(special.igammac)


class Betainc(Primitive):
    """The regularised incomplete beta function."""

    __call__ = staticmethod(special.betainc)


class Zeta(Primitive):
    """See `zeta`."""

    __call__ = staticmethod(special.zeta)


class Xlogy(Primitive):
    """See `xlogy`."""

    __call__ = staticmethod(special.xlogy)


class BesselI0(Primitive):
    """See `bessel_i0`."""

    __call__ = staticmethod(special.bessel_i0)


class BesselI0e(Primitive):
    """See `bessel_i0e`."""

    __call__ = staticmethod(special.bessel_i0e)


class BesselI1(Primitive):
    """See `bessel_i1`."""

    __call__ = staticmethod(special.bessel_i1)


class BesselI1e(Primitive):
    """See `bessel_i1e`."""

    __call__ = staticmethod(special.bessel_i1e)


class BesselJ0(Primitive):
    """See `bessel_j0`."""

    __call__ = staticmethod(special.bessel_j0)


class BesselJ1(Primitive):
    """See `bessel_j1`."""

    __call__ = staticmethod(special.bessel_j1)


class BesselY0(Primitive):
    """See `bessel_y0`."""

    __call__ = staticmethod(special.bessel_y0)


class BesselY1(Primitive):
    """See `bessel_y1`."""

    __call__ = staticmethod(special.bessel_y1)


class BesselK0(Primitive):
    """See `bessel_k0`."""

    __call__ = staticmethod(special.bessel_k0)


class BesselK0e(Primitive):
    """See `bessel_k0e`."""

    __call__ = staticmethod(special.bessel_k0e)


class BesselK1(Primitive):
    """See `bessel_k1`."""

    __call__ = staticmethod(special.bessel_k1)


class BesselK1e(Primitive):
    """See `bessel_k1e`."""

    __call__ = staticmethod(special.bessel_k1e)


class Mvlgamma(Primitive):
    """See `mvlgamma`."""

    def __init__(self, p: int) -> None:
        super().__init__()
        self.p = p

    def __call__(self, x: Tensor) -> Tensor:
        return special.mvlgamma(x, self.p)


class Logit(Primitive):
    """See `logit`; a negative `eps` means none."""

    def __init__(self, eps: float = -1.0) -> None:
        super().__init__()
        self.eps = eps

    def __call__(self, input: Tensor) -> Tensor:
        return special.logit(input, self.eps)
