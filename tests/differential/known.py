"""Where we differ from MindSpore 2.10 on a CPU, and why. A scope is a sample, a kind, or "sample kind"."""

from collections import defaultdict

from differential.calls import each, listed

DIFFERENCES = defaultdict(set)


def excuse(scopes, *groups):
    for calls in groups:
        for call in listed(calls) if isinstance(calls, str) else calls:
            DIFFERENCES[call].update(listed(scopes))


# Its CPU kernels keep or drop a NaN according to where it stands. Here NaN propagates, and sorts last.
excuse(
    "edges; nan",
    each("ops.{}(x)", "amax amin argmax argmin max"),
    each("ops.{}(x, y)", "maximum minimum clamp"),
    each("ops.{}(x, 1)", "amax amin max min argmax argmin logcumsumexp sort argsort topk"),
    each("x.{}()", "max min msort argmax_with_value"),
    """
    ops.clamp(x, 0, 1); ops.clamp(x, min=0.5); ops.clip_by_value(x, -1, 1); ops.maximum(x, 0); x.max(axis=0)
    x.min(0, True); x.argmin_with_value(1, True); ops.aminmax(x, axis=1); ops.sort(x, 0, True); ops.NthElement()(x, 1)
    ops.topk(x, 2, 1, False); ops.ArgMinWithValue(1)(x); ops.norm(x, float('inf'), 0)
    ops.unique_consecutive(x, True, True)
    """,
)

# At infinities, at NaN and outside a function's domain we give what NumPy and SciPy give.
excuse(
    "edges",
    each("ops.{}(x, y)", "div floor_divide floor_mod remainder fmod truncate_div logaddexp logaddexp2 xlogy RealDiv()"),
    "x ** 0.5; x // y; x % y; ops.div(x, y, rounding_mode='trunc'); ops.Mod()(x, y); ops.zeta(x, y)",
)
excuse("edges; ties", "ops.igamma(x, y); ops.igammac(x, y)")
excuse("edges; float32; float16; float64", each("ops.bessel_{}(x)", "y0 y1 k0 k0e k1 k1e"))
excuse("negative divisor", "ops.bitwise_left_shift(x, y)")
excuse(
    "edges gradients; nan gradients",
    "ops.abs(x); ops.hypot(x, y); ops.copysign(x, y); ops.CumProd(True)(x, 0); ops.norm(x, 1, 1)",
    "ops.renorm(x, 2, 0, 1.0)",
)

# It reduces an empty tensor to whatever is in memory.
excuse(
    "empty",
    each("ops.{}(x)", "sum mean any amax amin norm ReduceSum()"),
    "x.sum(); x.mean(); x.sum((0, 1), keepdims=True); ops.ReduceMax(True)(x, (0, 1)); ops.vector_norm(x, 0)",
    "mnp.sum(x); mnp.nansum(x); ops.histc(x, 4)",
)

# Which of several equal elements is chosen is not specified.
excuse("ties; int32", "ops.topk(x, 2, 1, False); ops.NthElement()(x, 1); ops.norm(x, float('inf'), 0)")

# Its values are wrong: truncated on the way, or imprecise.
excuse("int32", "x.std(); x.var(); mnp.cbrt(x); mnp.average(x, 1)")
excuse("ties", "ops.any(x, 1)")
excuse("float32", "places.choose([x, y, x])")
excuse("float64", "ops.digamma(x)")
excuse("broadcast; edges", "ops.nextafter(x, y)")

# Its gradients are missing, wrong or of the wrong type.
excuse(
    "gradients",
    """
    ops.real(x); ops.ReduceProd()(x); ops.zeta(x, y); ops.Mod()(x, y); ops.inplace_add(x, y[:2], (0, 2))
    ops.inplace_sub(x, y[:2], (0, 2)); ops.inplace_update(x, y[:2], (0, 2)); mnp.convolve(v, u); mnp.polymul(u, v)
    ops.matrix_diag_part(x, Tensor([-1, 2], ms.int32), x[0, 0]); mnp.select([mask, x > 1], [x, y])
    ops.matrix_diag(x, Tensor([-1, 1], ms.int32), padding_value=x[0, 0]); scipy.fft.dct(x); scipy.fft.dctn(cube)
    scipy.linalg.lstsq(x.T, y.T, driver='gelsd'); ops.strided_slice(cube, (1, 0, -1), (2, 9, 0), (1, 2, -1))
    ops.strided_slice(cube, (0, 0, 1), (1, 1, 3), (1, 1, 1), 0, 0, 1, 2, 0)
    ops.strided_slice(cube, (-1, 1), (0, 2), (1, 1), 0, 2, 0, 0, 1)
    """,
)
excuse("edges gradients; scalar gradients", "ops.bessel_i1(x); ops.std(x)")

# Ours are missing: bin edges are found on the host, and JAX differentiates betainc only by its last argument.
excuse(
    "gradients",
    "mnp.histogram(x, 3); mnp.histogram2d(x[0], y[0], 2); mnp.histogramdd(x.T, 2)",
    "ops.Betainc()(x.abs(), y.abs(), x.abs().clip(0.1, 0.9))",
)

# Dtypes that we do not follow, mostly for real-valued functions of booleans.
excuse(
    "bool",
    each("ops.{}(x, y)", "floor_divide remainder fmod xlogy"),
    "x.trace(); ops.sinc(x); ops.frac(x); x ** -1; x // y; ops.div(x, y, rounding_mode='trunc'); mnp.nansum(x)",
)
excuse("int32; bool", "ops.vector_norm(x, 0)")
excuse("float16; bool", "mnp.nanvar(x, 1)")
excuse("int and float16", "ops.copysign(x, y)")
excuse("scalar", "ops.argmin(x)")
excuse("float32", "mnp.piecewise(v, [v < 0, v >= 0], [-1, 1])")
