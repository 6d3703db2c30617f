"""Operators with PyTorch's signatures and index types. Where that is also `ops`' signature, it is the same function."""

# ruff: noqa: I001  # sorting would put each name on a line of its own
from mindspore import _routes
from mindspore._ops import (
    abs, acos, acosh, addbmm, addcdiv, addcmul, addmm, addmv, arange, arccos, arccosh, arcsin, arcsinh, arctan, arctan2,
    arctanh, argmax, asin, asinh, atan, atan2, atanh, baddbmm, bitwise_and, bitwise_or, bitwise_xor, broadcast_to, ceil,
    clamp, cos, cosh, cross, cumprod, div, divide, dot, dstack, einsum, eq, erf, erfc, erfinv, exp, exp2, expm1, eye,
    flip, float_power, floor, floor_divide, fmod, full, full_like, gcd, greater, greater_equal, gt, hstack, imag,
    inverse, isclose, isfinite, isinf, isnan, isneginf, le, lerp, less, less_equal, linspace, log, log1p, log2, log10,
    logaddexp, logaddexp2, logical_and, logical_not, logical_or, logical_xor, logsumexp, lt, masked_select, matmul,
    maximum, minimum, mm, mul, nan_to_num, ne, neg, negative, nonzero, not_equal, ones_like, outer, polar, pow, ravel,
    real, reciprocal, remainder, reshape, roll, round, rsqrt, searchsorted, sigmoid, sign, sin, sinc, sinh, square, sum,
    swapaxes, t, take, tan, tanh, tile, tril, triu, trunc, unbind, unique_consecutive, unsqueeze, xlogy, zeros,
    zeros_like,
)  # fmt: skip
from mindspore._ops import gather_elements as gather
from mindspore._ops import subtract as sub
from mindspore._ops.array.diagonals import matrix_or_diagonal as diag
from mindspore._ops.array.searching import sorted_unique as unique
from mindspore._ops.array.slicing import select_slice as select
from mindspore._ops.array.sorting import kthvalue
from mindspore._ops.math.arithmetic import add_scaled as add
from mindspore._ops.math.comparison import allclose
from mindspore._ops.math.linalg import triangular_solve
from mindspore.mint import linalg, nn, optim, special
from mindspore.mint._array import *
from mindspore.mint._layers import *
from mindspore.mint import distributed
from mindspore.mint._math import *
from mindspore.mint._random import *
from mindspore.mint.nn.functional import conv2d, softmax

_routes.connect(__name__)
