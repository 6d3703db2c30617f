import pytest

import mindspore as ms
import mindspore.numpy as mnp
from ops.tables import each, table_test


def same(arguments, names):
    return each(f"mnp.{{0}}({arguments}) = np.{{1}}({arguments})", names)


test_elementwise = table_test(
    same(
        "p",
        """abs absolute fabs negative positive sign reciprocal square sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin
        cos
        tan arcsin arccos arctan sinh cosh tanh arcsinh arctanh deg2rad radians rad2deg floor ceil trunc fix rint
        around""",
    ),
    same("q", "arccosh"),
    same(
        "q, p",
        """add subtract multiply divide true_divide floor_divide remainder mod fmod divmod power float_power maximum
        minimum
        arctan2 hypot copysign heaviside logaddexp logaddexp2 equal not_equal less less_equal greater greater_equal
        logical_and
        logical_or logical_xor isclose array_equal array_equiv""",
    ),
    same("i, j", "gcd lcm bitwise_and bitwise_or bitwise_xor isin in1d:isin"),
    same("i", "invert bitwise_not logical_not"),
    same("holes", "isfinite isinf isnan isposinf isneginf signbit sometrue:any"),
    same("x, -0.5, 0.5", "clip"),
)

test_creation = table_test(
    same(
        "3",
        """zeros ones empty:zeros eye identity tri arange diag_indices tril_indices triu_indices bartlett blackman
        hamming hanning""",
    ),
    same(
        "x",
        "zeros_like ones_like empty_like:zeros_like tril_indices_from triu_indices_from asarray array size isscalar",
    ),
    same("1, 4, 3", "linspace logspace geomspace arange"),
    same("u, v", "meshgrid"),
    same("rows, order", "ix_"),
    same("(2, 3)", "indices"),
    same("(2,), 1.5", "full"),
    same("x, 2", "full_like"),
    same("u, 2", "vander"),
    """
    mnp.mgrid[0:2, 0:1:3j] = np.mgrid[0:2, 0:1:3j]
    mnp.ogrid[0:2, 0:3] = np.ogrid[0:2, 0:3]
    mnp.array([u, [1, 2, 3]], ndmin=3) = [[u, [1, 2, 3]]]
    mnp.asfarray(i) = i.astype('f4')
    mnp.array_str(i) = str(i)
    """,
)

test_arrays = table_test(
    same(
        "x",
        """ravel squeeze transpose atleast_1d atleast_2d atleast_3d flip fliplr flipud rot90 tril triu diag diagflat
        diagonal trace argwhere""",
    ),
    same("x, 1", "expand_dims rollaxis roll flip tile repeat pad"),
    same("cube, 0, 2", "swapaxes moveaxis"),
    same("(x, y)", "concatenate stack hstack vstack dstack column_stack"),
    same("image, 2", "split array_split hsplit vsplit dsplit"),
    same("x, v", "append broadcast_arrays"),
    same("x, (1, 3, 4)", "reshape broadcast_to"),
    each(
        "mnp.pad(x, (1, 2), {0}) = np.pad(x, (1, 2), {0})",
        "'edge' 'wrap' 'reflect' 'symmetric' 'maximum' 'median' 'linear_ramp'",
    ),
    same("x, j", "take"),
    same("x, places, 0", "take_along_axis"),
    same("places, [x, y, x]", "choose"),
    same("mask, x, 0", "where"),
    same("[mask, x < -1], [x, y]", "select"),
    same("x, [x < 0], [abs, 2]", "piecewise"),
    same("j, i", "searchsorted setdiff1d intersect1d"),
    same("i, j", "digitize"),
    same("j, (3, 4), 'F'", "unravel_index"),
    same("[rows, order], (3, 3)", "ravel_multi_index"),
    """
    mnp.apply_along_axis(mnp.diag, 0, x) = np.apply_along_axis(np.diag, 0, x)
    mnp.apply_over_axes(mnp.sum, cube, (0, 2)) = cube.sum((0, 2), keepdims=True)
    mnp.unique(rows) = [2, 0]
    """,
)

test_maths = table_test(
    same(
        "x, axis=1",
        """sum mean var std amax amin max min ptp argmax argmin count_nonzero average nansum nanmean nanmax nanmin
        nanvar
        nanstd norm:linalg.norm cumsum cumprod nancumsum diff gradient trapz:trapezoid unwrap""",
    ),
    same("x, y", "cov corrcoef inner outer kron tensordot"),
    same("x, v", "dot matmul"),
    same("u, p", "cross"),
    same("[x, y.T, u]", "multi_dot:linalg.multi_dot"),
    same("v, u", "convolve correlate polyadd polysub polymul polyval ediff1d"),
    same("v", "polyder polyint"),
    same("u, p, q", "interp"),
    same("rows", "bincount"),
    """
    mnp.bincount(rows, length=5) = np.bincount(rows, minlength=5)
    mnp.cumsum(T([200, 200], ms.uint8)); mnp.nancumsum(T([200, 200], ms.uint8)) = [200, 400]
    mnp.cumprod(T([200, 2], ms.uint8), dtype=ms.int32) = [200, 400]
    mnp.nancumsum(holes[0]) = np.nancumsum(holes[0])
    mnp.cov(u, [1.0, 2.0, 4.0]) = np.cov(u, [1, 2, 4])
    ops.histc(T([1.0, -2.0, 3.0]), 3, 1, 1) = [1, 1, 1]
    """,
    same("x, 3", "histogram histogram_bin_edges"),
    same("x[0], y[0], 2", "histogram2d"),
    same("x.T, 2", "histogramdd"),
)


@pytest.mark.parametrize(
    ("make", "dtype"),
    [
        (lambda: mnp.array([1, 2]), ms.int32),
        (lambda: mnp.arange(3), ms.int32),
        (lambda: mnp.zeros(2, int), ms.int32),
        (lambda: mnp.linspace(0, 1, 3), ms.float32),
        (lambda: mnp.cbrt(ms.Tensor([8])), ms.float32),
        (lambda: mnp.cumprod(mnp.arange(3)), ms.int32),
        (lambda: mnp.cbrt(mnp.ones(2, mnp.float64)), ms.float64),
        (lambda: mnp.add(mnp.ones(2), 1, dtype=mnp.int8), ms.int8),
        (lambda: mnp.randint(3), ms.int32),
        (lambda: mnp.rand(2), ms.float32),
        (lambda: mnp.randn(2, dtype=mnp.float16), ms.float16),
    ],
)
def test_dtypes(make, dtype):
    assert make().dtype == dtype


def test_promotion():
    assert mnp.promote_types(mnp.int32, mnp.float16) == ms.float16
    assert mnp.result_type(mnp.int8, mnp.arange(2), True) == ms.int32
