import functools

import numpy as np
import pytest
from scipy import stats

import mindspore as ms
from mindspore import Tensor, mint, ops

N = (4000,)
blank, two = Tensor(np.zeros(N, np.float32)), Tensor(2.0)
weights = Tensor([0.2, 0.0, 0.8])
weighted = stats.rv_discrete(values=([0, 2], [0.2, 0.8]))

DRAWS = [
    (stats.uniform(), "ops.rand(N); ops.rand_like(blank); mint.rand(*N); mint.rand_like(blank); ops.UniformReal()(N)"),
    (stats.uniform(1, 1), "ops.uniform(N, 1, two); blank.uniform(1.0, 2.0); blank.copy().uniform_(1, 2)"),
    (
        stats.norm(),
        "ops.randn(N); ops.randn_like(blank); mint.randn(N); mint.randn_like(blank); ops.StandardNormal()(N)",
    ),
    (stats.norm(2, 3), "ops.normal(N, two, 3); mint.normal(blank + 2, 3.0); blank.copy().normal_(2, 3)"),
    (stats.truncnorm(-2, 2), "ops.TruncatedNormal()(Tensor(N))"),
    (stats.truncnorm(0, 1, 2, 2), "ops.ParameterizedTruncatedNormal()((1, *N), two, two, two, two * 2)"),
    (stats.laplace(), "ops.StandardLaplace()(N); (ops.laplace(N, two, two) - 2) / 2"),
    (stats.gamma(2), "ops.RandomGamma()(N, two); ops.Gamma()(N, two, two) / 2"),
    (stats.expon(scale=0.5), "blank.copy().exponential_(2)"),
    (stats.cauchy(1, 2), "blank.cauchy(1.0, 2.0); ops.Cauchy(N, 1.0, 2.0)()"),
    (stats.lognorm(0.5), "blank.log_normal(0.0, 0.5); ops.LogNormalReverse(0.0, 0.5)(blank)"),
    (stats.poisson(2), "ops.Poisson()(N, two); ops.RandomPoisson()(N, two)"),
    (stats.bernoulli(0.2), "ops.Bernoulli()(blank, 0.2); mint.bernoulli(blank + 0.2); (blank + 0.2).bernoulli()"),
    (stats.bernoulli(0.2), "blank.copy().bernoulli_(0.2)"),
    (
        stats.randint(0, 3),
        "mint.randint(3, N); mint.randint_like(blank, 3); ops.UniformInt()(N, 0, 3); blank.copy().random_(0, 3)",
    ),
    (stats.randint(0, 4), "ops.NonDeterministicInts()(N) % 4"),
    (weighted, "weights.multinomial(*N); ops.Multinomial()(weights, *N); mint.multinomial(weights, *N, True)"),
    (
        weighted,
        "ops.RandomCategorical()(weights[None].log(), *N, 3); ops.MultinomialWithReplacement(*N, True)(weights, 1, 0)",
    ),
]
EXPECTED = {call.strip(): law for law, calls in DRAWS for call in calls.split(";")}


@functools.cache
def draws():
    ms.set_seed(0)
    return {call: eval(call) for call in EXPECTED}


@pytest.mark.parametrize("call", EXPECTED)
def test_distribution(call):
    sample, law = draws()[call].asnumpy().ravel(), EXPECTED[call]
    levels = law.ppf([0.1, 0.3, 0.5, 0.7, 0.9])
    np.testing.assert_allclose((sample[:, None] <= levels).mean(0), law.cdf(levels), atol=0.045)


def test_orders():
    orders = [
        ops.randperm(20),
        mint.randperm(20),
        ops.RandpermV2()(20),
        ops.Randperm(22)(Tensor([20]))[:20],
        ops.RandomShuffle()(ops.arange(20)),
        mint.multinomial(ops.ones(20), 20),
    ]
    for order in orders:
        assert order.tolist() != sorted(order.tolist()) == list(range(20))


def test_choice_with_mask():
    coordinates, real = ops.RandomChoiceWithMask(5)(Tensor([[False, True], [True, False]]))
    assert real.tolist() == [True, True, False, False, False]
    assert sorted(coordinates.tolist()) == [[0, 0]] * 3 + [[0, 1], [1, 0]]


def test_seeds():
    def run():
        ms.set_seed(3)
        generator = ms.Generator().manual_seed(5)
        return [
            draw.tolist() for draw in (ops.rand(2), ops.rand(2), ops.rand(2, seed=1), mint.rand(2, generator=generator))
        ]

    first = run()
    assert first == run()
    assert len({tuple(draw) for draw in first}) == 4


@pytest.mark.parametrize(
    ("make", "arguments"),
    [(lambda: ops.StandardNormal(1, 2), (N,)), (lambda: ops.RandomCategorical(), (blank[None], 9, 5))],
)
def test_each_seeded_operator_starts_its_own_stream(make, arguments):
    first, second = make(), make()
    assert first(*arguments).tolist() == second(*arguments).tolist() != first(*arguments).tolist()


@pytest.mark.parametrize(
    "call",
    [
        "ops.randperm(20, 5)",
        "ops.bernoulli(blank, 0.5, 0)",
        "ops.random_categorical(blank[None], 9, 5)",
        "ops.multinomial_with_replacement(blank + 1, 0, 0, 9)",
    ],
)
def test_one_seed_gives_one_draw(call):
    assert eval(call).tolist() == eval(call).tolist()


@pytest.mark.parametrize("row", [[-1, 1, 2], [np.nan, 1, 2], [np.inf, 1, 2], [0, 0, 0]])
@pytest.mark.parametrize("replacement", [False, True])
def test_weights_that_are_no_distribution_raise(row, replacement):
    with pytest.raises(ValueError, match=r"must be finite.*test_random\.py"):
        ops.multinomial(Tensor([[1.0, 0, 1], row]), 2, replacement).asnumpy()
