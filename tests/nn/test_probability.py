import numpy as np
import pytest
from scipy import stats

import mindspore as ms
from mindspore import Tensor, nn, ops
from mindspore.nn.probability import bijector, bnn_layers
from mindspore.nn.probability import distribution as msd
from nn.support import assert_close, normal, table

POINTS = np.float32([0.2, 0.7])
COUNTS = np.float32([0, 1])

# The class, two sets of parameters, and SciPy's distribution for a set.
FAMILIES = {
    "Normal": (msd.Normal, (0.5, 2.0), (1.0, 1.5), stats.norm),
    "LogNormal": (msd.LogNormal, (0.1, 0.5), (0.3, 0.7), lambda m, s: stats.lognorm(s, scale=np.exp(m))),
    "Gumbel": (msd.Gumbel, (0.5, 1.0), (0.2, 1.5), stats.gumbel_r),
    "Uniform": (msd.Uniform, (0.0, 2.0), (-1.0, 3.0), lambda low, high: stats.uniform(low, high - low)),
    "Exponential": (msd.Exponential, (2.0,), (0.5,), lambda rate: stats.expon(scale=1 / rate)),
    "Gamma": (msd.Gamma, (3.0, 2.0), (2.0, 1.0), lambda shape, rate: stats.gamma(shape, scale=1 / rate)),
    "Beta": (msd.Beta, (3.0, 2.0), (2.0, 4.0), stats.beta),
    "Logistic": (msd.Logistic, (0.5, 2.0), None, stats.logistic),
    "Bernoulli": (msd.Bernoulli, (0.3,), (0.6,), stats.bernoulli),
    "Geometric": (msd.Geometric, (0.3,), (0.6,), lambda p: stats.geom(p, loc=-1)),
    "Poisson": (msd.Poisson, (2.5,), None, stats.poisson),
}


def log_density(frozen):
    return frozen.logpmf if hasattr(frozen, "pmf") else frozen.logpdf


@table("kind, own, other, scipy", FAMILIES)
def test_families_match_scipy(kind, own, other, scipy):
    ours, theirs = kind(*own, seed=1), scipy(*own)
    points = COUNTS if hasattr(theirs, "pmf") else POINTS
    pairs = [
        (ours.log_prob(Tensor(points)), log_density(theirs)(points)),
        (kind()("prob", Tensor(points), *map(Tensor, own)), np.exp(log_density(theirs)(points))),
        ([ours.mean(), ours.var(), ours.sd()], [theirs.mean(), theirs.var(), theirs.std()]),
    ]
    if kind is not msd.Beta:
        methods = (ours.cdf, ours.log_cdf, ours.survival_function)
        pairs.append(
            ([f(Tensor(points)) for f in methods], [f(points) for f in (theirs.cdf, theirs.logcdf, theirs.sf)])
        )
    if other:
        low, high = theirs.ppf([1e-9, 1 - 1e-9])
        cross = -theirs.expect(log_density(scipy(*other)), lb=low, ub=high)
        pairs.append((ours.cross_entropy(kind.__name__, *map(Tensor, other)), cross))
        pairs.append((ours.entropy(), theirs.entropy()))
    samples = ours.sample((2000,))
    assert_close(*zip(*pairs))
    assert samples.dtype == ours.dtype
    assert samples.asnumpy().mean() == pytest.approx(theirs.mean(), abs=0.1 * theirs.std())


def test_densities_of_the_other_families():
    x = Tensor(POINTS)
    pairs = [
        (msd.HalfNormal(0.0, 2.0).prob(x), stats.halfnorm(0, 2).pdf(POINTS)),
        (msd.Laplace(0.5, 2.0).log_prob(x), stats.laplace(0.5, 2).logpdf(POINTS)),
        (msd.StudentT(3.0, 0.5, 2.0).log_prob(x), stats.t(3, 0.5, 2).logpdf(POINTS)),
        (msd.Cauchy(0.5, 2.0).cdf(x), stats.cauchy(0.5, 2).cdf(POINTS)),
        (msd.Cauchy(0.5, 2.0).entropy(), stats.cauchy(0.5, 2).entropy()),
        (msd.Gamma([3.0], [2.0]).mode(), [1]),
    ]
    assert_close(*zip(*pairs))


def test_categorical():
    p = np.float32([[0.2, 0.8], [0.6, 0.4]])
    ours = msd.Categorical(p, seed=1)
    assert_close(ours.log_prob(Tensor([1, 0])), np.log([0.8, 0.6]))
    assert_close([ours.mode(), ours.mean(), ours.cdf(Tensor(0))], [[1, 0], p[:, 1:], p[:, 0]])
    assert_close(ours.kl_loss("Categorical", probs_b=Tensor([0.5, 0.5])), stats.entropy(p, [0.5, 0.5], axis=1))
    assert_close(ours.sample((3000,)).float().mean(0), p[:, 1], 0.03)


def test_samples_are_reparameterized():
    draw = ms.value_and_grad(lambda mean, sd: msd.Normal().sample((), mean, sd), (0, 1))
    value, gradients = draw(Tensor(1.0), Tensor(2.0))
    assert_close(gradients, [1, (value.item() - 1) / 2])


def test_bad_parameters_raise():
    for mistake in (lambda: msd.Normal(0.0, -1.0), lambda: msd.Normal().mean(), lambda: msd.Categorical([0.5, 0.4])):
        with pytest.raises(ValueError):
            mistake()
    with pytest.raises(NotImplementedError):
        msd.Cauchy(0.0, 1.0).mean()


@table(
    "function, formula",
    {
        "affine": (bijector.ScalarAffine([2.0, 3.0], 1.0), lambda x: [2, 3] * x + 1),
        "exp": (bijector.Exp(), np.exp),
        "power": (bijector.PowerTransform(0.5), lambda x: (1 + x / 2) ** 2),
        "softplus": (bijector.Softplus(2.0), lambda x: np.logaddexp(0, 2 * x) / 2),
        "gumbel": (bijector.GumbelCDF(1.0, 2.0), stats.gumbel_r(1, 2).cdf),
        "invert": (bijector.Invert(bijector.Exp()), np.log),
    },
)
def test_bijectors(function, formula):
    x = POINTS.astype(float)
    log_slope = np.log((formula(x + 1e-6) - formula(x - 1e-6)) / 2e-6)
    y = function("forward", Tensor(POINTS))
    slopes = [function.forward_log_jacobian(Tensor(POINTS)), function.inverse_log_jacobian(y)]
    assert_close([y, function.inverse(y), *slopes], [formula(x), x, log_slope, -log_slope])


def test_a_transformed_distribution():
    ours, theirs = bijector.Exp()(msd.Normal(0.0, 1.0)), stats.lognorm(1)
    assert_close([ours.prob(Tensor(POINTS)), ours.cdf(Tensor(POINTS))], [theirs.pdf(POINTS), theirs.cdf(POINTS)])
    assert (ours.sample((10,)) > 0).all()
    mirrored = bijector.ScalarAffine([-2.0, 2.0], 1.0)(msd.Normal(0.0, 1.0))
    assert_close(mirrored.cdf(Tensor(POINTS)), stats.norm(1, 2).cdf(POINTS))


@pytest.mark.parametrize("dense", [bnn_layers.DenseReparam, bnn_layers.DenseLocalReparam])
def test_bayesian_layers_are_noisy_and_learn(dense):
    ms.set_seed(0)
    net = nn.SequentialCell(bnn_layers.ConvReparam(1, 2, 3, has_bias=True), nn.Flatten(), dense(18, 1))
    x, y = Tensor(normal(8, 1, 3, 3)), ops.ones((8, 1))
    assert (net(x) != net(x)).all()
    step = nn.TrainOneStepCell(
        bnn_layers.WithBNNLossCell(net, nn.MSELoss(), 1, 1e-3), nn.Adam(net.trainable_params(), 0.05)
    )
    losses = [step(x, y).item() for _ in range(30)]
    assert losses[-1] < losses[0] / 3
