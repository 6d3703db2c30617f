from ops.tables import each, table_test

test_products = table_test("""
    x @ y.T; ops.mm(x, y.T); x.mm(y.T); ops.MatMul(False, True)(x, y); ops.dot(x, y.T); x.inner(y) = x @ y.T
    ops.tensor_dot(x, y, (1, 1)) = x @ y.T
    ops.einsum('ij,kj->ik', x, y); ops.Einsum('ij,kj->ik')((x, y)); x.matmul(y.T); x.dot(y.T); ops.inner(x, y) = x @ y.T
    ops.bmm(cube.mT, cube); cube.mT.bmm(cube); ops.BatchMatMul(True)(cube, cube) = cube.mT @ cube
    ops.batch_dot(cube, cube, 1) = cube.mT @ cube
    ops.mv(x, v); ops.matmul(x, v); ops.vecdot(x, v) = x @ v
    ops.einsum(x, [..., 1], y, [2, 1], [..., 2]); ops.einsum(x, [0, 1], y, [2, 1]); ops.dot(x1=x, x2=y.T) = x @ y.T
    mint.vdot(z, z) = np.vdot(z, z)
    ops.outer(u, v); u.ger(v); ops.Ger()(u, v) = np.outer(u, v)
    ops.kron(x, square) = np.kron(x, square)
    ops.cross(x, y); x.cross(y, 0); ops.Cross()(x, y) = np.cross(x, y, axis=0)
    ops.addmm(square, x, y.T, beta=2, alpha=3); square.addmm(x, y.T, beta=2, alpha=3) = 2 * square + 3 * x @ y.T
    ops.addmv(u / 0, x, v, beta=0); u.addmv(x, v, beta=0) = x @ v
    ops.addr(x, u, v); x.addr(u, v) = x + np.outer(u, v)
    ops.baddbmm(square, cube, cube.mT); square.baddbmm(cube, cube.mT) = square + cube @ cube.mT
    ops.addbmm(square, cube, cube.mT); square.addbmm(cube, cube.mT) = square + (cube @ cube.mT).sum(0)
    ops.TridiagonalMatMul()(u[None], p[None], q[None], x) = (np.diag(u[:2], 1) + np.diag(p) + np.diag(q[1:], -1)) @ x
""")

test_solvers = table_test(
    """
    ops.det(square); square.det(); ops.MatrixDeterminant()(square) = la.det(square)
    ops.slogdet(square); square.slogdet(); ops.LogMatrixDeterminant()(square) = la.slogdet(square)
    ops.logdet(spd); spd.logdet() = np.log(la.det(spd))
    ops.inverse(spd); spd.inverse(); ops.MatrixInverse(True)(spd); mint.linalg.inv(spd) = la.inv(spd)
    scipy.linalg.inv(spd) = la.inv(spd)
    spd.cholesky().cholesky_inverse(); ops.CholeskyInverse(True)(ops.Cholesky(True)(spd)) = la.inv(spd)
    ops.MatrixPower(-1)(spd) = la.inv(spd)
    ops.pinv(x); ops.pinv(x, atol=1e-6) = la.pinv(x)
    ops.cond(spd) = la.cond(spd)
    ops.matrix_power(square, 3); square.matrix_power(3) = square @ square @ square
    ops.matrix_exp(square); ops.MatrixExp()(square) = scipy.linalg.expm(square)
    ops.MatrixLogarithm()(spd.astype(ms.complex64)).real() = scipy.linalg.logm(spd).astype('f4')
    ops.cholesky(spd); scipy.linalg.cholesky(spd, True) = la.cholesky(spd)
    ops.matrix_solve(spd, x); ops.MatrixSolve(True)(spd, x); x.cholesky_solve(spd.cholesky()) = la.solve(spd, x)
    ops.CholeskySolve()(x, spd.cholesky()) = la.solve(spd, x)
    scipy.linalg.cho_solve(scipy.linalg.cho_factor(spd), x) = la.solve(spd, x)
    scipy.linalg.lu_solve(scipy.linalg.lu_factor(spd), x) = la.solve(spd, x)
    x.lu_solve((f := scipy.linalg.lu_factor(spd))[0], f[1] + 1) = la.solve(spd, x)
    ops.LuSolve()(x, (f := scipy.linalg.lu_factor(spd))[0], f[1] + 1) = la.solve(spd, x)
    ops.LuUnpack()((f := scipy.linalg.lu_factor(x))[0], f[1] + 1) = scipy.linalg.lu(x)
    ((f := scipy.linalg.lu(x))[0].float(), *f[1:]) = scipy.linalg.lu(x)
    ops.MatrixTriangularSolve()(spd, x); x.triangular_solve(spd, False)[0] = la.solve(np.tril(spd), x)
    scipy.linalg.solve_triangular(spd, x, lower=True) = la.solve(np.tril(spd), x)
    ops.lstsq(x.T, y.T); x.T.lstsq(y.T); ops.Lstsq()(x.T, y.T); scipy.linalg.lstsq(x.T, y.T)[0] = la.lstsq(x.T, y.T)[0]
    scipy.linalg.lstsq(x.T, y.T, driver='gelsd') = la.lstsq(x.T, y.T)
    ops.MatrixSolveLs()(x.T, y.T, T(0.5)) = la.solve(x @ x.T + np.eye(3) / 2, x @ y.T)
    ops.qr(x.T); x.T.qr(); ops.Qr()(x.T); mint.linalg.qr(x.T) = la.qr(x.T)
    ops.orgqr(*ops.geqrf(x.T)); ops.Orgqr()(*ops.Geqrf()(x.T)) = la.qr(x.T).Q
    ops.ormqr(*x.T.geqrf(), y.T); ops.Ormqr()(*x.T.geqrf(), y.T) = la.qr(x.T, 'complete').Q @ y.T
    (f := ops.svd(x))[1] * f[0] @ f[2].T; (f := ops.Svd()(x))[1] * f[0] @ f[2].T = x
    x.svd(compute_uv=False); ops.Svd(compute_uv=False)(x)[0] = la.svdvals(x)
    ops.sort(spd.eigvals().real())[0]; ops.sort(ops.Eig()(spd)[0].real())[0] = la.eigvalsh(spd)
    scipy.linalg.eigh(spd, eigvals_only=True) = la.eigvalsh(spd)
    ((f := ops.eig(square))[1] * f[0] @ f[1].inverse()).real() = square
    """,
    each(
        "abs(scipy.linalg.eigh(square, spd, type={0})[1]) = abs(scipy.linalg.eigh(square, spd, type={0})[1])", "1 2 3"
    ),
)

test_spectral = table_test(
    each(
        "ops.{0}(x, 6, 0, 'ortho'); mnp.fft.{0}(x, 6, 0, 'ortho') = scipy.fft.{0}(x, 6, 0, 'ortho')",
        "fft ifft rfft irfft hfft ihfft",
    ),
    each(
        "ops.{0}(cube); mnp.fft.{0}(cube) = scipy.fft.{0}(cube)",
        "fft2 ifft2 rfft2 irfft2 hfft2 ihfft2 fftn ifftn rfftn irfftn hfftn ihfftn fftshift ifftshift",
    ),
    each("ops.{0}(5, 0.5) = np.fft.{0}(5, 0.5)", "fftfreq rfftfreq"),
    each("scipy.fft.{0}(x) = scipy.fft.{0}(x, norm='ortho')", "dct idct dctn idctn"),
    each("ops.{0}_window(5) = np.{1}(6)[:5]", "bartlett blackman hamming hann:hanning"),
    each("ops.{0}Window(False)(T(5)) = np.{1}(5)", "Bartlett:bartlett Blackman:blackman Hamming:hamming"),
    """
    ops.kaiser_window(5, False, 3.0) = np.kaiser(5, 3.0)
    ops.FFTWithSize(2, False, True)(cube) = np.fft.rfft2(cube)
    ops.FFTWithSize(1, True, True, signal_sizes=(3,))(ops.rfft(u)) = u
    ops.stft(x.ravel(), 4, 4, center=False, return_complex=True) = np.fft.rfft(x).T
    ops.STFT(4, 4, 4, False, True, True)(x.ravel(), ops.ones(4)) = np.fft.rfft(x).T
    ops.stft(v, 4, 4)[..., 0] = np.fft.rfft(np.pad(v, 2, 'reflect').reshape(2, 4)).T.real
    """,
)
