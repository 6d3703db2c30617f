import itertools

import numpy as np
import pytest
from scipy import special

import mindspore as ms
from mindspore import Tensor, mint, nn, ops
from nn.support import assert_close, check, ints, normal, table, uniform

F = mint.nn.functional
X, Y, Z, P = normal(3, 4), normal(3, 4, seed=1), normal(3, 4, seed=2), uniform(3, 4)
SOFT, SIGNS, CLASSES, WEIGHT = special.softmax(Y, 1), np.sign(Y), ints([2, 0, 3]), uniform(4)
HOT = np.eye(4)[CLASSES]


def surprisal(x):
    return -special.log_softmax(x, 1)


def huber(error, delta):
    return special.huber(delta, error)


def bce(p, t, positive=1):
    return -(positive * t * np.log(p) + (1 - t) * np.log(1 - p))


def cosine(a, b):
    return (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)


def dice(x, t):
    return 1 - 2 * (x * t).sum() / ((x * x).sum() + (t * t).sum() + 1e-5)


def triplet(a, p, n, order=2):
    return (np.linalg.norm(a - p, order, 1) - np.linalg.norm(a - n, order, 1) + 1).clip(0).mean()


def smoothed_and_weighted(x, t):
    terms = (surprisal(x) * WEIGHT * (0.8 * HOT + 0.05)).sum(1)
    return terms[t != 0].sum() / WEIGHT[t[t != 0]].sum()


def listed_margins(x, t):
    rows = []
    for scores, row in zip(x, t):
        listed = list(itertools.takewhile(lambda c: c >= 0, row))
        rows.append(sum(max(1 - scores[c] + scores[o], 0) for c in listed for o in range(4) if o not in listed) / 4)
    return np.mean(rows)


def first(function):
    return lambda *inputs: function(*inputs)[0]


# Inputs, formula, spellings.
LOSSES = {
    "mse": ((X, Y), lambda x, t: ((x - t) ** 2).mean(), [nn.MSELoss(), ops.mse_loss]),
    "rmse": ((X, Y), lambda x, t: ((x - t) ** 2).mean() ** 0.5, [nn.RMSELoss()]),
    "l1": ((X, Y[0]), lambda x, t: abs(x - t).sum(), [nn.L1Loss("sum"), nn.MAELoss("sum"), nn.L1LossExt("sum")]),
    "l2": ((X,), lambda x: (x * x).sum() / 2, [ops.L2Loss()]),
    "smooth l1": (
        (X, Y),
        lambda x, t: huber(x - t, 0.5) * 2,
        [nn.SmoothL1Loss(0.5), ops.SmoothL1Loss(0.5), mint.nn.SmoothL1Loss("none", 0.5)],
    ),
    "huber": ((X, Y), lambda x, t: huber(x - t, 1).mean(), [nn.HuberLoss(), F.smooth_l1_loss]),
    "dense softmax": (
        (X, SOFT),
        lambda x, t: (surprisal(x) * t).sum(1),
        [
            nn.SoftmaxCrossEntropyWithLogits(),
            first(ops.SoftmaxCrossEntropyWithLogits()),
            nn.CrossEntropyLoss(reduction="none"),
        ],
    ),
    "sparse softmax": (
        (X, CLASSES),
        lambda x, t: (surprisal(x) * HOT).sum(1).mean(),
        [
            nn.SoftmaxCrossEntropyWithLogits(is_grad=False, sparse=True, reduction="mean"),
            ops.SparseSoftmaxCrossEntropyWithLogits(),
            nn.CrossEntropyLoss(),
        ],
    ),
    "smoothing, weights, ignored": (
        (X, CLASSES),
        smoothed_and_weighted,
        [nn.CrossEntropyLoss(Tensor(WEIGHT), 0, "mean", 0.2)],
    ),
    "nll": (
        (X, CLASSES),
        lambda x, t: -(x * HOT).sum(1).mean(),
        [nn.NLLLoss(), F.nll_loss, lambda x, t: ops.NLLLoss()(x, t, ops.ones(4))[0]],
    ),
    "bce": ((P, SOFT), lambda p, t: bce(p, t).mean(), [nn.BCELoss(), ops.BinaryCrossEntropy(), F.binary_cross_entropy]),
    "bce with logits": (
        (X, P),
        lambda x, t: bce(special.expit(x), t),
        [ops.SigmoidCrossEntropyWithLogits(), ops.BCEWithLogitsLoss("none"), mint.nn.BCEWithLogitsLoss(None, "none")],
    ),
    "positive weight": (
        (X, P),
        lambda x, t: bce(special.expit(x), t, WEIGHT).mean(),
        [
            nn.BCEWithLogitsLoss(pos_weight=Tensor(WEIGHT)),
            lambda x, t: F.binary_cross_entropy_with_logits(x, t, pos_weight=Tensor(WEIGHT)),
        ],
    ),
    "multi-label soft margin": ((X, P), lambda x, t: bce(special.expit(x), t).mean(), [nn.MultiLabelSoftMarginLoss()]),
    "kl": (
        (X, SOFT),
        lambda x, t: (t * (np.log(t) - x)).sum() / 3,
        [
            nn.KLDivLoss("batchmean"),
            ops.KLDivLoss("batchmean"),
            lambda x, t: mint.nn.KLDivLoss("batchmean", True)(x, t.log()),
        ],
    ),
    "focal": (
        (X, CLASSES[:, None]),
        lambda x, t: ((1 - special.softmax(x, 1)) ** 2 * surprisal(x) * HOT).sum(1).mean(),
        [nn.FocalLoss()],
    ),
    "dice": ((P, SOFT), dice, [nn.DiceLoss()]),
    "multi-class dice": (
        (X, SOFT),
        lambda x, t: sum(dice(special.expit(x[:, c]), t[:, c]) for c in (0, 2, 3)) / 4,
        [nn.MultiClassDiceLoss(ignore_indiex=1, activation="sigmoid")],
    ),
    "poisson": ((X, P), lambda x, t: (np.exp(x) - t * x).mean(), [nn.PoissonNLLLoss()]),
    "gaussian": (
        (X, Y, P),
        lambda x, t, v: (np.log(2 * np.pi * v) + (x - t) ** 2 / v).mean() / 2,
        [nn.GaussianNLLLoss(full=True)],
    ),
    "soft margin": (
        (X, SIGNS),
        lambda x, t: np.logaddexp(0, -x * t).mean(),
        [nn.SoftMarginLoss(), ops.SoftMarginLoss()],
    ),
    "hinge": ((X, SIGNS), lambda x, t: np.where(t > 0, x, (1 - x).clip(0)).mean(), [nn.HingeEmbeddingLoss()]),
    "ranking": ((X, Z, SIGNS), lambda a, b, t: (0.5 - t * (a - b)).clip(0).mean(), [nn.MarginRankingLoss(0.5)]),
    "cosine": (
        (X, Z, ints([1, -1, -1])),
        lambda a, b, t: np.where(t > 0, 1 - cosine(a, b), (cosine(a, b) + 0.5).clip(0)).mean(),
        [nn.CosineEmbeddingLoss(-0.5)],
    ),
    "triplet": (
        (X, Y, Z),
        triplet,
        [
            nn.TripletMarginLoss(),
            nn.TripletMarginWithDistanceLoss(),
            lambda *x: ops.TripletMarginLoss()(*x, Tensor(1.0)),
        ],
    ),
    "own distance": (
        (X, Y, Z),
        lambda *x: triplet(*x, 1),
        [nn.TripletMarginWithDistanceLoss(lambda a, b: abs(a - b).sum(1))],
    ),
    "multi-margin": (
        (X, CLASSES),
        lambda x, t: ((1 - (x * HOT).sum(1)[:, None] + x).clip(0) ** 2 * (1 - HOT)).mean(),
        [nn.MultiMarginLoss(2), ops.MultiMarginLoss(2)],
    ),
    "multi-label margin": (
        (X, ints([[3, 0, -1, 1], [1, -1, 0, 0], [0, 1, 2, 3]])),
        listed_margins,
        [nn.MultilabelMarginLoss(), first(ops.MultilabelMarginLoss())],
    ),
}


@table("inputs, formula, spellings", LOSSES)
def test_every_spelling_follows_the_formula(inputs, formula, spellings):
    outputs = [spelling(*map(Tensor, inputs)) for spelling in spellings]
    check(spellings[0], formula, *inputs)
    assert_close(outputs, [formula(*inputs)] * len(outputs))


def test_a_subclass_reduces_with_get_loss():
    class Quartic(nn.LossBase):
        def construct(self, logits, labels):
            return self.get_loss((logits - labels) ** 4, 2.0)

    check(Quartic("sum"), lambda x, t: 2 * ((x - t) ** 4).sum(), X, Y)


def test_primitives_return_the_softmax_gradient():
    gradient = special.softmax(X, 1) - HOT
    assert_close(ops.SoftmaxCrossEntropyWithLogits()(Tensor(X), Tensor(HOT, ms.float32))[1], gradient)
    assert_close(ops.SparseSoftmaxCrossEntropyWithLogits(True)(Tensor(X), Tensor(CLASSES)), gradient / 3)


def test_extreme_inputs_stay_finite():
    assert_close(nn.BCELoss(reduction="none")(Tensor([0.0, 1.0]), Tensor([1.0, 0.0])), [27.631021] * 2)
    masked = Tensor([[0.0, -np.inf]])
    assert_close(nn.CrossEntropyLoss()(masked, Tensor([0])), 0)
    assert_close(nn.SoftmaxCrossEntropyWithLogits(True)(masked, Tensor([0])), [0])
    assert_close(nn.MSELoss()(ops.full((70000,), 2, dtype=ms.float16), ops.zeros(70000, ms.float16)), 4)


@pytest.mark.parametrize(
    "loss",
    [
        nn.CrossEntropyLoss(),
        nn.NLLLoss(),
        nn.SoftmaxCrossEntropyWithLogits(True, "mean"),
        ops.SparseSoftmaxCrossEntropyWithLogits(is_grad=True),
        lambda x, labels: nn.FocalLoss()(x, labels.float()[:, None]),
        lambda x, labels: nn.SampledSoftmaxLoss(2, 4)(ops.ones((4, 4)), ops.ones(4), labels, x),
    ],
)
def test_a_label_out_of_range_raises(loss):
    with pytest.raises(RuntimeError):
        loss(Tensor(X), Tensor(ints([0, 4, 1]))).asnumpy()


def test_other_bad_inputs_are_not_plausible():
    assert nn.BCELoss(reduction="none")(Tensor([1.5, -0.5]), ops.ones(2)).isnan().all()
    with pytest.raises(ValueError, match="target"):
        nn.CosineEmbeddingLoss()(Tensor(X), Tensor(Y), ops.ones((3, 1)))
    with pytest.raises(ValueError, match="labels"):
        ops.RNNTLoss()(ops.ones((1, 2, 2, 3)), *(Tensor(ints(v)) for v in ([[7]], [2], [1])))[0].asnumpy()
    with pytest.raises(RuntimeError, match="labels_indices"):
        ops.CTCLoss()(Tensor(FRAMES), Tensor([[2, 0]]), Tensor(ints([1])), LENGTHS)[0].asnumpy()


def test_in_top_k():
    assert ops.InTopK(2)(Tensor([[1.0, 3.0, 2.0]] * 3), Tensor(ints([0, 2, 7]))).tolist() == [False, True, False]


def test_sampled_softmax_corrects_by_expected_counts():
    weights, biases, counts = normal(6, 4), normal(6), uniform(3, 1)
    given = (Tensor(ints([1, 5])), Tensor(counts), Tensor(WEIGHT[:2]))
    logits = X @ weights.T + biases
    scores = np.c_[logits[range(3), CLASSES] - np.log(counts[:, 0]), logits[:, [1, 5]] - np.log(WEIGHT[:2])]
    inputs = [Tensor(x) for x in (weights, biases, CLASSES, X)]
    assert_close(nn.SampledSoftmaxLoss(2, 6, sampled_values=given)(*inputs), surprisal(scores)[:, 0])
    others = np.c_[logits[range(3), CLASSES], logits[:, [1, 4, 5]]]
    assert_close(nn.SampledSoftmaxLoss(3, 6)(*inputs), surprisal(others)[:, 0])


def test_candidate_samplers():
    true = Tensor([[0], [3]])
    drawn, expected, _ = ops.LogUniformCandidateSampler(1, 4000, False, 4, seed=1)(true)
    chances = np.diff(np.log(np.arange(1, 6))) / np.log(5)
    np.testing.assert_allclose(np.bincount(drawn.asnumpy()) / 4000, chances, atol=0.03)
    assert_close(expected, 4000 * chances[[[0], [3]]])
    assert sorted(ops.log_uniform_candidate_sampler(true)[0].tolist()) == [0, 1, 2, 3, 4]
    rows, places, _ = ops.ComputeAccidentalHits()(true, Tensor([3, 1, 0]))
    assert (rows.tolist(), places.tolist()) == ([0, 1], [2, 0])


def by_enumeration(scores, label, blank, merge=True):
    """Minus the log of the summed probability of every path that spells `label`."""
    probabilities, total = special.softmax(scores, -1), 0
    for path in itertools.product(range(scores.shape[1]), repeat=len(scores)):
        symbols = [symbol for symbol, _ in itertools.groupby(path)] if merge else path
        if [symbol for symbol in symbols if symbol != blank] == label:
            total += probabilities[range(len(scores)), path].prod()
    return -np.log(total)


FRAMES, LENGTHS = normal(4, 2, 3), Tensor(ints([4, 3]))


def test_ctc_sums_over_alignments():
    targets = Tensor(ints([[1, 1], [2, -1]]))

    def reference(x):
        return np.array([by_enumeration(x[:, 0], [1, 1], 0), by_enumeration(x[:3, 1], [2], 0)])

    check(lambda x: ops.CTCLossV2()(ops.log_softmax(x), targets, LENGTHS, (2, 1))[0], reference, FRAMES)
    log_probs = ops.log_softmax(Tensor(FRAMES))
    assert_close(nn.CTCLoss()(log_probs, targets, LENGTHS, (2, 1)), (reference(FRAMES) / [2, 1]).mean())
    assert_close(nn.CTCLoss(reduction="none")(log_probs[:, 0], targets[0], 4, 2), reference(FRAMES)[0])


def test_an_impossible_ctc_target_is_infinite_or_zeroed():
    rest = (Tensor(ints([[1, 1, 1]])), (4,), (3,))
    assert nn.CTCLoss()(Tensor(FRAMES[:, :1]), *rest).item() == np.inf
    zeroed = ms.value_and_grad(lambda x: nn.CTCLoss(zero_infinity=True)(x, *rest))(Tensor(FRAMES[:, :1]))
    assert_close(zeroed, [0, np.zeros((4, 1, 3))])


@pytest.mark.parametrize(
    "collapse, merge, first_label", [(False, True, [1, 1]), (True, True, [1]), (False, False, [1, 1])]
)
def test_sparse_ctc(collapse, merge, first_label):
    def loss(x):
        positions, labels = Tensor([[0, 0], [0, 1], [1, 0], [1, 1]]), Tensor(ints([1, 1, 0, 2]))
        return ops.CTCLoss(collapse, merge)(x, positions, labels, LENGTHS)

    def reference(x):
        return np.array([by_enumeration(x[:, 0], first_label, 2, merge), by_enumeration(x[:3, 1], [0], 2, merge)])

    check(first(loss), reference, FRAMES)
    assert_close(loss(Tensor(FRAMES))[1], ms.grad(first(loss))(Tensor(FRAMES)).asnumpy())


def test_greedy_decoding():
    scores = np.eye(3, dtype=np.float32)[[[0, 1], [0, 2], [2, 1], [0, 0]]]
    assert_close(
        ops.CTCGreedyDecoder()(Tensor(scores), LENGTHS),
        [[[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 1, 1], [2, 2], [[-4], [-3]]],
    )


def test_transducer_loss_sums_over_the_lattice():
    def reference(x):
        p = special.softmax(x[0], -1)

        def finish(t, u):
            wait = p[t, u, 0] * (finish(t + 1, u) if t < 2 else u == 2)
            return wait + (p[t, u, u + 1] * finish(t, u + 1) if u < 2 else 0)

        return -np.log([finish(0, 0)])

    rest = [Tensor(ints(v)) for v in ([[1, 2, 0]], [3], [2])]
    check(lambda x: ops.RNNTLoss()(x, *rest)[0], reference, normal(1, 4, 4, 3))
