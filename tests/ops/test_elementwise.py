from ops.tables import each, table_test

test_unary = table_test(
    each(
        "ops.{0}(p); p.{0}() = np.{1}(p)",
        """abs absolute neg:negative negative positive square sqrt reciprocal inv:reciprocal exp expm1 log log2 log10
        log1p sin cos tan asin acos atan arcsin arccos arctan sinh cosh tanh asinh atanh arcsinh arctanh sinc floor ceil
        trunc round sign sgn:sign deg2rad rad2deg i0""",
    ),
    each(
        "ops.{0}()(p) = np.{1}(p)",
        """Abs:abs Neg:negative Square:square Sqrt:sqrt Reciprocal:reciprocal Inv:reciprocal Exp:exp Expm1:expm1 Log:log
        Log1p:log1p Sin:sin Cos:cos Tan:tan Asin:asin ACos:acos Atan:atan Sinh:sinh Cosh:cosh Tanh:tanh Asinh:asinh
        Atanh:atanh Sinc:sinc Floor:floor Ceil:ceil Trunc:trunc Round:round Rint:rint Sign:sign""",
    ),
    each(
        "ops.{0}(holes); holes.{0}() = np.{0}(holes)",
        "isnan isinf isfinite isposinf isneginf signbit nan_to_num logical_not",
    ),
    each(
        "ops.{0}()(holes) = np.{1}(holes)",
        "IsNan:isnan IsInf:isinf IsFinite:isfinite NanToNum:nan_to_num LogicalNot:logical_not",
    ),
    each("ops.{0}(z); z.{0}() = np.{0}(z)", "real imag conj angle isreal"),
    each("ops.{0}()(z) = np.{1}(z)", "Real:real Imag:imag Conj:conj Angle:angle ComplexAbs:abs"),
    """
    ops.acosh(q); q.arccosh(); ops.Acosh()(q) = np.acosh(q)
    ops.rsqrt(q); q.rsqrt(); ops.Rsqrt()(q); q ** -0.5 = q**-0.5
    x.softmax(dim=0) = special.softmax(x, 0)
    ops.LerpScalar()(u, q, 0.5) = (u + q) / 2
    ops.exp2(q); 2 ** q = 2**q
    ops.frac(x); x.frac() = np.modf(x)[0]
    ops.round(x, decimals=1); round(x, 1) = np.round(x, 1)
    ops.round(i, -1) = np.round(i, -1)
    ops.sqrt(j) = np.sqrt(j.astype('f4'))
    ops.view_as_real(z) = np.stack([z.real, z.imag], -1)
    ops.invert(i); ops.Invert()(i); i.bitwise_not(); mint.bitwise_not(i) = ~i
    ~mask; ~mask.astype(ms.int32) = ~mask
    ops.population_count(j); ops.PopulationCount()(j) = np.bitwise_count(j)
    ops.CompareAndBitpack()(cube.reshape(3, 8), T(0.0)) = np.packbits(cube.reshape(3, 8) > 0, -1)
    ops.CheckNumerics()(x); +x = x
    """,
)

test_special = table_test(
    each("ops.{0}(p); p.{0}() = special.{1}(p)", "erf erfc erfinv lgamma:gammaln digamma logit"),
    each("ops.{0}()(p) = special.{1}(p)", "Erf:erf Erfc:erfc Erfinv:erfinv Lgamma:gammaln Digamma:digamma Logit:logit"),
    each(
        "ops.bessel_{0}(q); ops.Bessel{1}()(q) = special.{0}(q)",
        "i0:I0 i0e:I0e i1:I1 i1e:I1e j0:J0 j1:J1 y0:Y0 y1:Y1 k0:K0 k0e:K0e k1:K1 k1e:K1e",
    ),
    """
    (ops.bessel_j0(q.astype(ms.float64)) - T(0.25)) * 1e9 % 1 = (special.j0(q.astype('f8')) - 0.25) * 1e9 % 1
    ops.polygamma(2, q); ops.Polygamma()(T(2), q) = special.polygamma(2, q)
    ops.mvlgamma(q, 2); q.mvlgamma(2); ops.Mvlgamma(2)(q) = special.multigammaln(q, 2).astype('f4')
    ops.igamma(q, p); q.igamma(p); ops.Igamma()(q, p) = special.gammainc(q, p)
    ops.igammac(q, p); q.igammac(p); ops.Igammac()(q, p) = special.gammaincc(q, p)
    ops.zeta(q, p); ops.Zeta()(q, p) = special.zeta(q, p)
    ops.xlogy(u, p); u.xlogy(p); ops.Xlogy()(u, p) = special.xlogy(u, p)
    ops.Betainc()(q, q, p) = special.betainc(q, q, p)
    ops.logit(p, 0.3) = special.logit(p.clip(0.3, 0.7))
    """,
)

test_binary = table_test(
    each(
        "ops.{0}(u, q); u.{0}(q) = np.{1}(u, q)",
        """add sub:subtract subtract mul:multiply multiply div:divide divide true_divide floor_divide remainder fmod
        maximum
        minimum fmax fmin atan2 arctan2 hypot copysign nextafter logaddexp logaddexp2 heaviside xdivy:divide equal
        eq:equal
        not_equal ne:not_equal less lt:less less_equal le:less_equal greater gt:greater greater_equal ge:greater_equal
        isclose logical_and logical_or logical_xor""",
    ),
    each(
        "ops.{0}()(u, q) = np.{1}(u, q)",
        """Add:add TensorAdd:add Sub:subtract Mul:multiply Div:divide RealDiv:divide DivNoNan:divide MulNoNan:multiply
        Xdivy:divide FloorDiv:floor_divide FloorMod:mod Mod:fmod TruncateMod:fmod Maximum:maximum Minimum:minimum
        Fmax:fmax
        Fmin:fmin Atan2:atan2 Hypot:hypot NextAfter:nextafter Heaviside:heaviside Equal:equal NotEqual:not_equal
        Less:less
        LessEqual:less_equal Greater:greater GreaterEqual:greater_equal IsClose:isclose ApproximateEqual:isclose
        LogicalAnd:logical_and LogicalOr:logical_or LogicalXor:logical_xor""",
    ),
    each(
        "ops.{0}(i, j); i.{0}(j) = np.{0}(i, j)",
        "gcd lcm bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift",
    ),
    each(
        "ops.{0}()(i, j) = np.{1}(i, j)",
        """Gcd:gcd Lcm:lcm BitwiseAnd:bitwise_and BitwiseOr:bitwise_or BitwiseXor:bitwise_xor LeftShift:left_shift
        RightShift:right_shift""",
    ),
    each("(q {0} 2, 3 {0} q, q {0} p) = (q {0} 2, 3 {0} q, q {0} p)", "+ - * / // % ** < <= > >= == !="),
    each("(i {0} j, 5 {0} j) = (i {0} j, 5 {0} j)", "& | ^ // %"),
    """
    ops.pow(p, q); p.pow(q); ops.Pow()(p, q); ops.pows(p, q) = p**q
    ops.float_power(p, q); p.float_power(q) = np.float_power(p, q)
    j ** -1 = [0, 0, 0]
    ops.ldexp(u, q); u.ldexp(q) = u * 2**q
    ops.tensor_div(i, j); ops.truncate_div(i, j); ops.TruncateDiv()(i, j) = [3, -2, 1]
    ops.div(i, j, rounding_mode='trunc') = [3, -2, 1]
    ops.floor_div(i, j); ops.div(i, j, rounding_mode='floor') = i // j
    ops.floor_mod(i, j) = i % j
    ops.truncate_mod(i, j) = np.fmod(i, j)
    i / j = (i / j).astype('f4')
    T([1.0]) // 0.1 = [10]
    ops.DivNoNan()(u, u * 0); ops.MulNoNan()(u / 0, u * 0); ops.xdivy(u * 0, u * 0) = np.zeros(3, 'f4')
    ops.SquaredDifference()(u, q) = (u - q) ** 2
    u.add(q, alpha=2); mint.add(u, q, alpha=2); u.sub(q, alpha=-2); ops.addn([u, q, q]) = u + 2 * q
    ops.AddN()((u, q, q)) = u + 2 * q
    ops.accumulate_n([u, q]); ops.AccumulateNV2()([u, q]) = u + q
    ops.addcmul(u, p, q, 2); u.addcmul(p, q, 2); ops.Addcmul()(u, p, q, T([2.0])) = u + 2 * p * q
    ops.addcdiv(u, p, q, 2); u.addcdiv(p, q, value=2); ops.Addcdiv()(u, p, q, T([2.0])) = u + 2 * p / q
    ops.lerp(u, q, p); u.lerp(q, p); ops.Lerp()(u, q, p) = u + p * (q - u)
    ops.polar(q, u); ops.Polar()(q, u) = q * np.exp(1j * u)
    ops.Complex()(q, u) = q + 1j * u
    ops.approximate_equal(p, q, 1.0); p.approximate_equal(q, 1.0) = abs(p - q) < 1
    ops.EqualCount()(rows, order) = [2]
    p.allclose(p + 1e-9); mint.equal(p, p); ops.is_nonzero(p[0]); p != None = True
    mint.allclose(p, q); mint.equal(p, x); p == None = False
    ops.clamp(x, -0.5, 0.5); x.clip(-0.5, 0.5); ops.clip_by_value(x, T(-0.5), T(0.5)) = x.clip(-0.5, 0.5)
    x.clamp_(-0.5, 0.5) = x.clip(-0.5, 0.5)
    ops.clamp(x, max=y); ops.clip_by_value([x], None, y)[0] = np.minimum(x, y)
    ops.clip_by_norm(u, 0.5); ops.clip_by_global_norm(u, 0.5) = u * 0.5 / la.norm(u)
    ops.clip_by_global_norm((u, v), 99.0); ops.clip_by_norm([u, v], 99.0, float('inf'), True) = (u, v)
    """,
)

test_in_place = table_test(
    each("(p.{0}_(), p) = [np.{0}(p)] * 2", "exp log tanh floor sign"),
    each("(u.{0}_(q), u) = [np.{1}(u, q)] * 2", "add sub:subtract mul:multiply div:divide floor_divide remainder"),
    """
    (p.erfinv_(), p) = [special.erfinv(p)] * 2
    (p.sigmoid_(), p) = [special.expit(p)] * 2
    (x[1].zero_(), x[:, 0].fill_(3), x)[2] = at(None, at(None, x, 1, 0), np.s_[:, 0], 3)
    square.addmm_(x, y.T, alpha=2) = square + 2 * x @ y.T
    mint.addr_(x, u, v) = x + np.outer(u, v)
    square.fill_diagonal_(9) = np.where(np.eye(3), 9, square)
    x.masked_fill_(mask, 2) = np.where(mask, 2, x)
    x.masked_scatter_(mask, y) = at(None, x, mask, y.ravel()[: mask.sum()])
    x.index_add_(0, rows, y, alpha=2); x.index_put_([rows], y * 2, True) = at(np.add, x, rows, 2 * y)
    x.index_fill_(1, rows, 5) = at(None, x, np.s_[:, rows], 5)
    x.index_copy_(0, order, y) = at(None, x, order, y)
    x.put_(rows, u, True) = at(np.add, x, (0, rows), u)
    x.scatter_add_(0, places, y); x.scatter_(0, places, y, reduce='add') = at(np.add, x, (places, range(4)), y)
    x.scatter_(0, places, value=2, reduce='multiply') = at(np.multiply, x, (places, range(4)), 2)
    """,
)
