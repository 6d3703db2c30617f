import numpy as np
import pytest

from mindspore import Tensor, mint, ops
from ops.tables import assert_matches, each, normal, table_test

test_reductions = table_test(
    each(
        "ops.{0}(x, 1); x.{0}(axis=1) = np.{0}(x, 1)",
        "sum mean prod amax amin argmax argmin var std nansum nanmean all any count_nonzero cumsum",
    ),
    each(
        "mint.{0}(x, dim=1) = np.{0}(x, 1)",
        "sum mean prod amax amin argmax argmin nansum all any count_nonzero cumsum cumprod",
    ),
    each(
        "ops.Reduce{0}(True)(x, (0, -1)); ops.Reduce{0}(True)(x) = np.{1}(x, keepdims=True)",
        "Sum:sum Mean:mean Prod:prod Max:max Min:min All:all Any:any",
    ),
    each("ops.reduce_{0}(cube, [0, 2]) = np.{0}(cube, (0, 2))", "sum mean prod max min"),
    each("ops.{0}(x, 1); x.{0}(1); mint.{0}(x, 1); x.arg{0}_with_value(1) = x.{0}(1), x.arg{0}(1)", "max min"),
    each("x.{0}(); mint.{0}(x); ops.{0}(x)[0] = x.{0}()", "max min"),
    each("x.{0}(axis=0); x.{0}((0,)) = x.{0}(0)", "max min"),
    each("mint.{0}(x, y) = np.{0}imum(x, y)", "max min"),
    each("ops.Arg{0}WithValue(1)(x) = x.arg{1}(1), x.{1}(1)", "Max:max Min:min"),
    each("ops.Arg{0}()(x) = x.arg{0}(1)", "max min"),
    each("mint.{0}(x, 1); x.{0}(dim=1); x.{0}(1, 1) = x.{0}(1, ddof=1)", "var std"),
    each("ops.{0}_mean(x, 1, 1); mint.{0}_mean(x, 1) = x.{0}(1, ddof=1), x.mean(1)", "var std"),
    """
    x.sum(1, True); x.sum(dim=1, keepdim=True); x.sum_to_size(3, 1) = x.sum(1, keepdims=True)
    ops.ReduceSum(skip_mode=True)(x, ()) = x
    ops.mean(i) = 4
    ops.amax(x, 1, initial=-1, where=~mask) = x.max(1, initial=-1, where=~mask)
    ops.aminmax(x); x.aminmax() = x.min(0), x.max(0)
    x.ptp(1) = np.ptp(x, 1)
    ops.logsumexp(x, 1); x.logsumexp(1) = special.logsumexp(x, 1)
    ops.ReduceStd(1)(x) = x.std(1, ddof=1), x.mean(1)
    ops.SquareSumAll()(x, y) = (x * x).sum(), (y * y).sum()
    ops.CountNonZero([1])(mask) = mask.sum(1)
    ops.median(x); x.median(); mint.median(x, 1); ops.Median(axis=1)(x) = np.sort(x)[:, 1], x.argsort()[:, 1]
    x.kthvalue(2) = np.sort(x)[:, 1], x.argsort()[:, 1]
    mint.median(x); ops.Median(True)(x)[0] = np.sort(x, None)[5]
    ops.nanmedian(holes)[0]; holes.nanmedian()[0] = [1, 0]
    ops.median(holes)[0] = [np.nan, 0]
    ops.quantile(x, p, 1); x.nanquantile(p, 1); ops.Quantile(1)(x, p) = np.quantile(x, p, 1)
    ops.cov(x); x.cov() = np.cov(x)
    ops.histc(x, 3); x.histc(3); mint.histc(x, 3); ops.Histogram(3)(x) = np.histogram(x, 3)[0]
    ops.HistogramFixedWidth(2)(x, T([-1.0, 1.0])) = [(x < 0).sum(), (x >= 0).sum()]
    ops.bincount(rows, u); rows.bincount(u); mint.bincount(rows, u) = np.bincount(rows, u)
    ops.Bincount()(rows, T(3), u) = np.bincount(rows, u)
    ops.cumprod(x, 1); x.cumprod(1); ops.CumProd()(x, 1) = x.cumprod(1)
    ops.CumSum(True, True)(x, 1) = x.sum(1, keepdims=True) - x.cumsum(1)
    ops.logcumsumexp(x, 1); x.logcumsumexp(1); ops.CumulativeLogsumexp()(x, T([1])) = np.logaddexp.accumulate(x, 1)
    ops.cummax(rows, 0); rows.cummax(0); mint.cummax(rows, 0); ops.Cummax(0)(rows) = [2, 2, 2], [0, 0, 2]
    ops.cummin(rows, 0); rows.cummin(0); mint.cummin(rows, 0); ops.Cummin(0)(rows) = [2, 0, 0], [0, 1, 1]
    ops.diff(x, 2, append=y); x.diff(2, append=y); mint.diff(x, 2, append=y) = np.diff(x, 2, append=y)
    ops.trapz(x, v) = np.trapezoid(x, v)
    """,
)

test_norms = table_test(
    each("ops.norm(x, {0}); mint.linalg.matrix_norm(x, {0}) = la.norm(x, {0})", "1 -1 2 np.inf 'fro' 'nuc'"),
    each(
        "x.norm({0}, 1); mint.norm(x, {0}, 1); mint.linalg.vector_norm(x, {0}, 1) = la.norm(x, {0}, 1)",
        "0 1 2 3 -1 -np.inf",
    ),
    """
    ops.norm(x, axis=1, p=3); ops.LpNorm(1, 3)(x) = la.norm(x, 3, 1)
    ops.EuclideanNorm()(x, T([0])) = la.norm(x, axis=0)
    ops.NuclearNorm()(x); mint.norm(x, 'nuc') = la.norm(x, 'nuc')
    ops.dist(x, y) = la.norm(x - y)
    ops.cdist(x, y); ops.Cdist()(x, y); mint.cdist(x, y) = scipy.spatial.distance.cdist(x, y)
    ops.pdist(x); ops.Pdist()(x) = scipy.spatial.distance.pdist(x)
    ops.renorm(x, 2, 0, 0.1); x.renorm(2, 0, 0.1); ops.Renorm(2, 0, 0.1)(x) = x / la.norm(x, axis=1, keepdims=True) / 10
    ops.cosine_similarity(x, y) = 1 - np.diag(scipy.spatial.distance.cdist(x, y, 'cosine'))
    """,
)


def test_merged_batch_statistics():
    data = normal(5, 3)
    parts = [mint.batch_norm_stats(Tensor(part), 1e-5) for part in (data[:2], data[2:])]
    running = mint.zeros(3), mint.zeros(3)
    mean, invstd = mint.batch_norm_gather_stats_with_counts(
        Tensor(data), *map(mint.stack, zip(*parts)), *running, 0.5, counts=Tensor([2.0, 3.0])
    )
    expected = data.mean(0), (data.var(0) + 1e-5) ** -0.5, data.mean(0) / 2, data.var(0, ddof=1) / 2
    assert_matches((mean, invstd, *running), expected)


@pytest.mark.parametrize(
    "reduce",
    [
        lambda x: x.max(),
        lambda x: ops.vector_norm(x, np.inf),
        lambda x: ops.vector_norm(x, -np.inf),
        lambda x: ops.matrix_norm(x.reshape(-1, 8), np.inf),
        lambda x: ops.matrix_norm(x.reshape(2, -1), 1),
        lambda x: ops.max_pool2d(x, 32),
        lambda x: ops.max_pool3d(x[None], 2),
    ],
)
def test_a_nan_survives_a_large_maximum(reduce):
    values = np.ones((4, 8, 64, 64), np.float32)
    values[0, 0, 5, 7] = np.nan
    assert np.isnan(reduce(Tensor(values)).asnumpy()).sum() == 1


@pytest.mark.parametrize("order", [1, -1, np.inf, -np.inf])
@pytest.mark.parametrize("axes", [(-2, -1), (2, 0)])
def test_matrix_norms_of_rows_and_columns(order, axes):
    values = np.random.default_rng(0).normal(size=(2, 3, 4)).astype(np.float32)
    found = ops.matrix_norm(Tensor(values), order, axes).asnumpy()
    np.testing.assert_allclose(found, np.linalg.norm(values, order, axes), rtol=1e-6)


def test_aminmax_passes_over_nan():
    x = Tensor([[np.nan, 3, 1], [np.nan, np.nan, np.nan]])
    np.testing.assert_array_equal([y.asnumpy() for y in ops.aminmax(x, axis=1)], [[1, np.nan], [3, np.nan]])
    assert [y.item() for y in ops.aminmax(x, axis=None)] == [1, 3]
