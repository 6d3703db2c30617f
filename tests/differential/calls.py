"""The calls to compare, as expressions, and the generated inputs that each runs on."""

import zlib

import numpy as np

NAN, INF = np.nan, np.inf


def normal(*shape, dtype="f4", seed=0):
    return np.asarray(np.random.RandomState(zlib.crc32(repr((shape, seed)).encode())).randn(*shape), dtype)


def whole(*shape, dtype="i4", low=-4, high=5, seed=0):
    return np.random.RandomState(seed).randint(low, high, shape).astype(dtype)


EDGES = np.array([0, 1, -1, 0.5, -2.5, INF, -INF, NAN], "f4")
HOLES = np.where(np.eye(3, 4) * [1, 0, 1, 0], NAN, normal(3, 4)).astype("f4")

ONE = {
    "float32": {"x": normal(2, 3)},
    "positive": {"x": np.abs(normal(5)) * 3 + 0.1},
    "edges": {"x": EDGES},
    "scalar": {"x": np.array(0.3, "f4")},
    "empty": {"x": normal(0, 3)},
    "float16": {"x": normal(4, dtype="f2")},
    "float64": {"x": normal(4, dtype="f8")},
    "int32": {"x": whole(6)},
    "int64": {"x": whole(6, dtype="i8")},
    "bool": {"x": whole(4, low=0, high=2, dtype="?")},
}
TWO = {
    "broadcast": {"x": normal(2, 1, 3), "y": normal(2, 1)},
    "positive": {"x": np.abs(normal(4)) + 1.1, "y": np.abs(normal(4, seed=1)) + 0.1},
    "edges": {"x": np.repeat(EDGES, 8), "y": np.tile(EDGES, 8)},
    "ties": {"x": whole(12, dtype="f4", low=-1, high=3), "y": whole(12, dtype="f4", low=1, high=3, seed=1)},
    "empty": {"x": normal(0, 2), "y": normal(2)},
    "int32": {"x": whole(8), "y": whole(8, low=1)},
    "negative divisor": {"x": whole(8, low=1, dtype="i8"), "y": whole(8, high=0, dtype="i8")},
    "int and float16": {"x": whole(4), "y": normal(4, dtype="f2")},
    "uint8 and int8": {"x": whole(4, low=0, dtype="u1"), "y": whole(4, low=1, dtype="i1")},
    "float64": {"x": normal(3, dtype="f8"), "y": normal(3, seed=1)},
    "bool": {"x": np.array([0, 0, 1, 1], "?"), "y": np.array([1, 0, 1, 0], "?")},
}
GRID = {
    "float32": {"x": normal(3, 4)},
    "ties": {"x": whole(3, 4, dtype="f4", low=0, high=3)},
    "nan": {"x": HOLES},
    "int32": {"x": whole(3, 4)},
    "float16": {"x": normal(3, 4, dtype="f2")},
    "cube": {"x": normal(3, 4, 2)},
    "empty": {"x": normal(0, 4)},
    "bool": {"x": whole(3, 4, low=0, high=2, dtype="?")},
}


def _named(dtype):
    square = normal(3, 3, dtype="f8")
    floats = {
        "x": normal(3, 4),
        "y": normal(3, 4, seed=1),
        "v": normal(4),
        "u": normal(3),
        "cube": normal(2, 3, 4),
        "image": normal(4, 4, 2, 4),
        "square": square,
        "spd": square @ square.T + np.eye(3),
    }
    values = {name: (array * 3 if dtype == "i4" else array).astype(dtype) for name, array in floats.items()}
    return {
        **values,
        "mask": normal(3, 4) > 0,
        "rows": np.array([2, 0, 2], "i4"),
        "order": np.array([2, 0, 1], "i4"),
        "places": whole(3, 4, low=0, high=3, dtype="i8"),
        "points": np.array([[0, 1], [2, 3], [0, 1]], "i4"),
    }


NAMED = {"float32": _named("f4"), "int32": _named("i4")}
FLOATS = {"float32": _named("f4")}


def each(template, names):
    return [template.format(name) for name in names.split()]


def listed(text):
    return [call.strip() for line in text.splitlines() for call in line.split(";") if call.strip()]


UNARY = each(
    "ops.{}(x)",
    """abs neg positive square sqrt rsqrt reciprocal inv exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan
    sinh cosh tanh asinh acosh atanh sinc erf erfc erfinv floor ceil trunc round frac sign sgn deg2rad rad2deg real conj
    nan_to_num isnan isinf isfinite isposinf isneginf isreal signbit logical_not invert population_count lgamma digamma
    logit bessel_i0 bessel_i0e bessel_i1 bessel_i1e bessel_j0 bessel_j1 bessel_y0 bessel_y1 bessel_k0 bessel_k0e
    bessel_k1 bessel_k1e zeros_like ones_like eps deepcopy ravel flatten squeeze atleast_2d nonzero sum mean prod all
    any
    amax amin argmax argmin count_nonzero norm std max""",
) + listed("""
    x + 2; 2.5 - x; x * 0.5; x / 2; 3 / x; x // 2; x % 1.5; x ** 2; x ** 0.5; x ** -1; x ** 1.5; 2 ** x; -x; ~x; x > 0.5
    x == 1; x + True; ops.clamp(x, 0, 1); ops.clamp(x, min=0.5); ops.clip_by_value(x, -1, 1); ops.maximum(x, 0)
    ops.round(x, decimals=1); ops.logit(x, 0.1); ops.polygamma(Tensor(1), x); ops.mvlgamma(x + 3, 2)
    ops.full_like(x, 2)
    ops.where(x > 0, x, 0); ops.masked_fill(x, x > 0, 1); ops.Rint()(x); ops.ReduceSum()(x); ops.ReduceProd()(x)
""")
BINARY = each(
    "ops.{}(x, y)",
    """add sub mul div floor_divide floor_mod remainder fmod truncate_div truncate_mod pow float_power maximum minimum
    fmax fmin atan2 hypot copysign nextafter logaddexp logaddexp2 ldexp xdivy xlogy heaviside gcd lcm igamma igammac
    zeta equal not_equal less less_equal greater greater_equal isclose logical_and logical_or logical_xor bitwise_and
    bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift dist RealDiv() Mod() DivNoNan() MulNoNan()
    SquaredDifference()""",
) + listed("""
    ops.div(x, y, rounding_mode='trunc'); ops.subtract(x, y, alpha=2); ops.lerp(x, y, 0.25); ops.addcmul(x, x, y)
    ops.clamp(x, y); ops.where(x > y, x, y); x // y; x % y
""")
ALONG_AXES = (
    each(
        "ops.{}(x, 1)",
        """sum nansum mean nanmean prod all any amax amin max min argmax argmin logsumexp count_nonzero var std var_mean
    std_mean median nanmedian cumsum cumprod cummax cummin logcumsumexp sort argsort topk diff unstack expand_dims
    tril triu diagonal""",
    )
    + each("x.{}()", "sum mean max min argmax argmin std var ptp cumsum trace argwhere msort")
    + listed("""
    x.sum((0, 1), keepdims=True); x.max(axis=0); x.min(0, True); x.argmax_with_value(); x.argmin_with_value(1, True)
    ops.amax(x, 1, initial=0, where=x > 1); ops.max(x, 1, initial=1, where=x < 2); ops.aminmax(x, axis=1)
    ops.sort(x, 0, True); ops.topk(x, 2, 1, False); ops.ReduceMax(True)(x, (0, 1)); ops.ArgMinWithValue(1)(x)
    ops.CumSum(True, True)(x, 1); ops.CumProd(True)(x, 0); ops.ReduceStd(1)(x); ops.LpNorm(1, 3)(x)
    ops.norm(x, 1, 1); ops.norm(x, float('inf'), 0); ops.vector_norm(x, 0); ops.renorm(x, 2, 0, 1.0)
    ops.quantile(x, 0.3, 1); ops.nanquantile(x, Tensor([0.1, 0.5]), 0); ops.unique(x.ravel()); ops.histc(x, 4)
    ops.unique_consecutive(x, True, True); ops.NthElement()(x, 1); ops.trapz(x); ops.flip(x, (0, 1))
    ops.rot90(x, 1, (0, 1))
    ops.split(x, 3, 1); ops.chunk(x, 3, 1); ops.tensor_split(x, 3, 1); ops.tensor_split(x, (3, 1), 1)
    ops.cat([x, x], 1)
    ops.stack([x, x], -1); ops.tile(x, (2, 1, 2)); ops.repeat_interleave(x, 2, 1); ops.masked_select(x, x > 0)
    ops.flatten(x, 'F'); x.flatten('F'); x.resize(2, 3); x.T; x.transpose(0, 1); ops.narrow(x, 1, 1, 2)
    x.take(Tensor([1, 99, -1]))
    mnp.sum(x); mnp.mean(x, 0); mnp.cumsum(x); mnp.cumprod(x, 1); mnp.nanmax(x, 1); mnp.nanvar(x, 1); mnp.nansum(x)
    mnp.average(x, 1)
""")
)
INDEXED = listed("""
    ops.gather(cube, places, 2); ops.gather(x, places, 1, 1); ops.gather_elements(x, 0, places)
    ops.gather_nd(x, points)
    ops.index_select(x, 1, rows); x.gather(rows, 0); x.gather(1, places); x.select(1, 2); x.select(mask, y)
    places.choose([x, y, x])
    ops.tensor_scatter_update(x, points[:2], u[:2]); ops.tensor_scatter_add(x, points, u)
    ops.tensor_scatter_sub(x, points, u)
    ops.tensor_scatter_mul(x, points[:2], u[:2]); ops.tensor_scatter_div(x, points[:2], u[:2] + 9)
    ops.tensor_scatter_max(x, points, u)
    ops.tensor_scatter_min(x, points, u); ops.scatter_nd(points, u, (3, 4))
    ops.tensor_scatter_elements(x, places, y, 0, 'add')
    ops.scatter(x, 0, order[:, None], y[:, :1]); ops.index_fill(x, 1, rows[:2], 7); ops.inplace_add(x, y[:2], (0, 2))
    ops.inplace_sub(x, y[:2], (0, 2)); ops.inplace_update(x, y[:2], (0, 2)); x.index_put([rows, order], u, True)
    x.masked_scatter(mask, y)
    ops.scatter_add(Parameter(x), rows, y); ops.scatter_mul(Parameter(x), rows, y)
    ops.scatter_max(Parameter(x), rows, y)
    ops.scatter_update(Parameter(x), order, y); ops.scatter_nd_sub(Parameter(x), points, u)
    ops.index_add(Parameter(x), rows, y[:, :3], 1)
    ops.unsorted_segment_sum(x, rows, 4); ops.unsorted_segment_max(x, rows, 4); ops.unsorted_segment_min(x, rows, 3)
    ops.unsorted_segment_prod(x, rows, 3); ops.SegmentMean()(x, Tensor([0, 2, 2]))
    ops.SegmentMax()(x, Tensor([0, 2, 2]))
    ops.SegmentProd()(x, Tensor([0, 2, 2])); ops.sparse_segment_mean(x, rows, Tensor([0, 0, 2], ms.int32))
    ops.slice(cube, (0, 1, 1), (-1, 2, 2)); ops.strided_slice(cube, (1, 0, -1), (2, 9, 0), (1, 2, -1))
    ops.select_scatter(x, u, 1, 2)
    ops.strided_slice(cube, (0, 0, 1), (1, 1, 3), (1, 1, 1), 0, 0, 1, 2, 0)
    ops.strided_slice(cube, (-1, 1), (0, 2), (1, 1), 0, 2, 0, 0, 1)
    ops.slice_scatter(x, y[:, :2], 1, 0, 4, 2); ops.diagonal_scatter(square, u); ops.diag(u); ops.diag_embed(x, 1)
    ops.diagflat(u, -1)
    ops.DiagPart()(square); ops.trace(x); ops.block_diag(x, u); ops.matrix_band_part(x, 1, 0)
    x.T.fill_diagonal(5.0, True)
    ops.matrix_diag_part(x, Tensor([-1, 2], ms.int32), x[0, 0])
    ops.matrix_diag(x, Tensor([-1, 1], ms.int32), padding_value=x[0, 0])
    ops.matrix_set_diag(x, y[:, :3], Tensor([-2, 0], ms.int32), 'LEFT_RIGHT'); ops.reverse_sequence(x, rows + 1, 1)
    ops.space_to_batch_nd(image, [2, 2], [[0, 0], [1, 1]]); ops.batch_to_space_nd(image, [2, 2], [[0, 1], [1, 1]])
    ops.SpaceToDepth(2)(image); ops.DepthToSpace(2)(image); ops.moveaxis(image, (0, 1), (3, 0))
    ops.broadcast_to(u[:, None], (2, -1, 4))
    ops.hstack([u, v]); ops.vstack([x, v]); ops.dstack([x, y]); ops.column_stack([x, u]); ops.hsplit(x, 2)
    ops.dsplit(cube, [1])
    ops.repeat_interleave(x, [1, 0, 2], 0); ops.repeat_elements(x, 2, 1); ops.combinations(v); ops.cartesian_prod(u, v)
    ops.vander(u)
    ops.meshgrid(u, v); ops.one_hot(places, 2); ops.sequence_mask(rows); ops.bincount(rows, u)
    ops.searchsorted(ops.sort(x)[0], y, right=True)
    ops.bucketize(u, [-1.0, 0.0]); ops.Bucketize([-1.0, 0.0])(x); ops.UpperBound()(ops.sort(x)[0], y)
    ops.ListDiff()(order, rows)
    ops.UnravelIndex()(rows, Tensor([2, 2], ms.int32)); ops.EqualCount()(rows, order); ops.addn([x, y, x])
    cube.sum_to_size(3, 1)
    x @ y.T; ops.matmul(cube, v); ops.matmul(u, cube); ops.dot(cube, x.T); ops.inner(x, y); ops.outer(u, v)
    ops.mv(x, v); ops.kron(x, u)
    ops.tensor_dot(cube, x, ((1, 2), (0, 1))); ops.batch_dot(cube, cube, (2, 2)); ops.batch_dot(x, y); ops.vecdot(x, y)
    ops.cross(x, y)
    ops.addmm(square, x, y.T, beta=2, alpha=3); ops.addmv(u, x, v); ops.addr(x, u, v, beta=0)
    ops.addbmm(square, cube, cube.mT)
    ops.baddbmm(square, cube, cube.mT, 2); ops.matrix_power(square[None], 3); ops.einsum('bij,kj->bik', cube, x)
    mnp.dot(x, v); mnp.convolve(v, u); mnp.correlate(v, u, 'same'); mnp.polyval(u, x); mnp.polyder(v); mnp.polyint(u)
    mnp.polymul(u, v)
    mnp.polysub(u, v); mnp.pad(x, (1, 2), 'reflect'); mnp.pad(x, 1, 'maximum')
    mnp.pad(x, 1, 'linear_ramp', end_values=2); mnp.ediff1d(x, 1)
    mnp.gradient(x); mnp.cov(x); mnp.corrcoef(x, y); mnp.histogram(x, 3); mnp.histogram2d(x[0], y[0], 2)
    mnp.histogramdd(x.T, 2)
    mnp.bincount(rows); mnp.digitize(x, mnp.array([-1, 0, 1])); mnp.take_along_axis(x, places, 0)
    mnp.select([mask, x > 1], [x, y])
    mnp.unique(rows, True); mnp.setdiff1d(order, rows); mnp.intersect1d(order, rows, return_indices=True)
    mnp.unravel_index(rows, (2, 2), 'F')
    mnp.ravel_multi_index([rows, order], (3, 3)); mnp.rollaxis(cube, 2); mnp.apply_along_axis(mnp.diag, 0, x)
    mnp.apply_over_axes(mnp.sum, cube, (0, 2))
    mnp.piecewise(v, [v < 0, v >= 0], [-1, 1]); mnp.divmod(x, 2); mnp.float_power(x, 2); mnp.copysign(x, y)
    mnp.reciprocal(x + 20)
    mnp.cbrt(x); mnp.fix(x); mnp.rint(x); mnp.fabs(x); mnp.trapz(x); mnp.unwrap(x * 3); mnp.trace(x); mnp.argmax(x, 0)
    mnp.count_nonzero(x)
    mnp.multi_dot([x, y.T, u]); mnp.append(x, y); mnp.ix_(rows, order); mnp.in1d(rows, order[:1]); mnp.vander(u)
    mnp.outer(x, u); mnp.searchsorted(order, rows)
""")
NUMERICAL = (
    each("ops.{}(square)", "det slogdet inverse pinv matrix_exp qr geqrf cond cov pdist")
    + each(
        "ops.{}(x)", "fft ifft rfft irfft hfft ihfft fft2 rfft2 irfft2 hfft2 ihfft2 fftn ifftn hfftn fftshift ifftshift"
    )
    + listed("""
    ops.logdet(spd); ops.cholesky(spd, True); ops.cholesky_inverse(ops.cholesky(spd))
    ops.cholesky_solve(x, ops.cholesky(spd))
    ops.matrix_solve(square, x, True); ops.svd(x, compute_uv=False); ops.orgqr(*ops.geqrf(x.T)); ops.lstsq(x.T, y.T)
    ops.lu_solve(x, spd, order + 1); ops.lu_unpack(x, order + 1); ops.MatrixTriangularSolve(False, True)(spd, x)
    ops.norm(x, 'nuc'); ops.norm(x, -1); ops.matrix_norm(cube, 2); ops.cdist(x, y, 1.0); ops.cdist(x, x)
    ops.cosine_similarity(x, y)
    ops.clip_by_norm([x, v], 1.0); ops.clip_by_global_norm((x, v), 2.0); ops.addcdiv(x, x, y, 2); ops.polar(x.abs(), y)
    ops.fft(x, 3, 0, 'ortho'); ops.hfftn(cube, (4, 6), (1, 2), 'forward'); ops.stft(image.ravel(), 16, 5, 8)
    ops.fftfreq(5, 0.5)
    ops.hann_window(6); ops.hamming_window(5, False); ops.kaiser_window(6); ops.blackman_window(Tensor(6))
    ops.bartlett_window(Tensor(5))
    ops.arange(5, 0, -2); ops.arange(0, 1, 0.3); ops.linspace(-1, 1, 7); ops.logspace(Tensor(0.0), Tensor(2.0), 4)
    ops.eye(2, 3, ms.int32)
    ops.tril_indices(3, 4, 1); ops.HistogramFixedWidth(3)(x, Tensor([-1.0, 1.0]))
    ops.Betainc()(x.abs(), y.abs(), x.abs().clip(0.1, 0.9))
    mnp.arange(5); mnp.linspace(0, 1, 4, False, True); mnp.geomspace(1, 8, 4); mnp.tri(2, 3); mnp.indices((2, 2))
    mnp.mgrid[0:2, 0:1:3j]
    mnp.ogrid[0:2, 0:3]; mnp.hamming(4); mnp.full((2,), 1); mnp.triu_indices(3); mnp.diag_indices(2)
    mnp.array([[1, 2.5]]); mnp.add(1, 2)
    scipy.fft.dct(x); scipy.fft.idct(x, n=3); scipy.fft.dctn(cube); scipy.linalg.lu(x); scipy.linalg.lu_factor(square)
    scipy.linalg.cho_factor(spd)[0]
    scipy.linalg.eigh(spd, eigvals_only=True); scipy.linalg.lstsq(x.T, y.T, driver='gelsd')
    scipy.linalg.solve_triangular(spd, u, 'T')
""")
)

TABLES = [(UNARY, ONE), (BINARY, TWO), (ALONG_AXES, GRID), (INDEXED, NAMED), (NUMERICAL, FLOATS)]
SAMPLES = {call: samples for calls, samples in TABLES for call in calls}
