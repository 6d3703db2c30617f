"""Optimizers against NumPy statements of their formulas, and the three spellings of a rule against each other."""

import copy
import pickle

import jax
import numpy as np
import optax
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, mint, nn, ops
from mindspore._engine import intercept
from mindspore.experimental import optim as grouped
from msjax import optim

START, *GRADS = np.random.default_rng(0).standard_normal((5, 3, 16)).astype(np.float32)


def trained(make, name="w", grads=GRADS):
    weight = Parameter(Tensor(START), name=name)
    optimizer = make([weight])
    for grad in grads:
        optimizer((Tensor(grad),))
    return weight.asnumpy()


def trained_natively(transform):
    weight, update = START, jax.jit(transform.update)
    state = transform.init(weight)
    for grad in GRADS:
        change, state = update(grad, state, weight)
        weight = weight + change
    return weight


def reference(rule):
    weight, state = START.astype(np.float64), {"m": 0, "v": 0}
    for step, grad in enumerate(GRADS, 1):
        weight = weight - rule(weight, grad.astype(np.float64), state, step)
    return weight


def moments(state, grad):
    state["m"], state["v"] = 0.9 * state["m"] + 0.1 * grad, 0.999 * state["v"] + 0.001 * grad**2
    return state["m"], state["v"]


def adam(w, g, state, t):
    m, v = moments(state, g)
    return 0.1 * np.sqrt(1 - 0.999**t) / (1 - 0.9**t) * m / (np.sqrt(v) + 0.01)


def adam_weight_decay(w, g, state, t):
    m, v = moments(state, g)
    return 0.01 * (m / (np.sqrt(v) + 1e-6) + 0.1 * w)


def lamb(w, g, state, t):
    m, v = moments(state, g)
    direction = m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-6) + 0.1 * w
    return 0.1 * np.linalg.norm(w) / np.linalg.norm(direction) * direction


def rmsprop(w, g, state, t):
    state["v"] = 0.9 * (state["v"] if t > 1 else 1) + 0.1 * g**2
    state["m"] = 0.5 * state["m"] + 0.1 * g / np.sqrt(state["v"] + 0.1)
    return state["m"]


def ftrl(w, g, state, t):
    before = state["v"] + 0.1
    state["v"] = state["v"] + g**2
    root = np.sqrt(state["v"] + 0.1)
    linear = state["m"] = state["m"] + g - (root - np.sqrt(before)) / 0.1 * w
    return w - np.where(abs(linear) > 0.5, (np.sign(linear) * 0.5 - linear) / (root / 0.1 + 0.2), 0)


def proximal_adagrad(w, g, state, t):
    state["v"] = state["v"] + g**2
    rate = 0.1 / np.sqrt(state["v"] + 0.1)
    return w - np.sign(w - rate * g) * np.maximum(abs(w - rate * g) - rate * 0.5, 0) / (1 + rate * 0.1)


def lars(w, g, state, t):
    size = np.linalg.norm(w)
    state["m"] = 0.9 * state["m"] + (g + 0.1 * w) * 0.02 * size / (np.linalg.norm(g) + 0.1 * size + 1e-5)
    return 0.5 * state["m"]


def adafactor(w, g, state, t):
    kept = 1 - t**-0.8
    rows = state["m"] = kept * state["m"] + (1 - kept) * (g**2).mean(1)
    columns = state["v"] = kept * state["v"] + (1 - kept) * (g**2).mean(0)
    direction = g / np.sqrt(np.outer(rows, columns) / rows.mean())
    return 0.01 * np.sqrt((w**2).mean()) * direction / max(1, np.sqrt((direction**2).mean()))


def asgd(w, g, state, t):
    return 0.1 / (1 + 0.01 * (t - 1)) ** 0.75 * (0.1 * w + g)


def nadam(w, g, state, t):
    m, v = moments(state, g)
    mu = 0.9 * (1 - 0.5 * 0.96 ** (0.004 * np.arange(1, t + 2)))
    direction = (1 - mu[-2]) / (1 - mu[:-1].prod()) * g + mu[-1] / (1 - mu.prod()) * m
    return 0.1 * direction / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)


def rprop(w, g, state, t):
    agreement = g * state["m"]
    state["v"] = (state["v"] if t > 1 else 0.1) * np.select([agreement > 0, agreement < 0], [1.2, 0.5], 1)
    state["m"] = np.where(agreement < 0, 0, g)
    return np.sign(state["m"]) * state["v"]


FORMULAS = {
    "Adam": (adam, lambda w: nn.Adam(w, 0.1, eps=0.01), lambda: optim.adam(0.1, eps=0.01)),
    "LazyAdam": (adam, lambda w: nn.LazyAdam(w, 0.1, eps=0.01), None),
    "AdamOffload": (adam, lambda w: nn.AdamOffload(w, 0.1, eps=0.01), None),
    "grouped Adam": (adam, lambda w: grouped.Adam(w, 0.1, eps=0.01), None),
    "AdamWeightDecay": (adam_weight_decay, lambda w: nn.AdamWeightDecay(w, 0.01, weight_decay=0.1),
                        lambda: optim.adam_weight_decay(0.01, weight_decay=0.1)),
    "Lamb": (lamb, lambda w: nn.Lamb(w, 0.1, weight_decay=0.1), lambda: optim.lamb(0.1, weight_decay=0.1)),
    "RMSProp": (rmsprop, lambda w: nn.RMSProp(w, momentum=0.5, epsilon=0.1),
                lambda: optim.rmsprop(momentum=0.5, eps=0.1)),
    "FTRL": (ftrl, lambda w: nn.FTRL(w, 0.1, 0.1, l1=0.5, l2=0.1), lambda: optim.ftrl(0.1, l1=0.5, l2=0.1)),
    "ProximalAdagrad": (proximal_adagrad, lambda w: nn.ProximalAdagrad(w, 0.1, 0.1, 0.5, 0.1),
                        lambda: optim.proximal_adagrad(0.1, l1=0.5, l2=0.1)),
    "LARS": (lars, lambda w: nn.LARS(nn.Momentum(w, 0.5, 0.9, 0.1), coefficient=0.02), None),
    "AdaFactor": (adafactor, lambda w: nn.AdaFactor(w, beta1=None), None),
    "ASGD": (asgd, lambda w: nn.ASGD(w, 0.1, 0.1), None),
    "grouped ASGD": (asgd, lambda w: grouped.ASGD(w, 0.1, 0.1), None),
    "NAdam": (nadam, lambda w: grouped.NAdam(w, 0.1), None),
    "Rprop": (rprop, nn.Rprop, optim.rprop),
    "grouped Rprop": (rprop, lambda w: grouped.Rprop(w, 0.1), None),
}  # fmt: skip


@pytest.mark.parametrize("name", FORMULAS)
def test_formula(name):
    rule, make, native = FORMULAS[name]
    np.testing.assert_allclose(trained(make), reference(rule), atol=5e-5)
    if native:
        np.testing.assert_allclose(trained_natively(native()), reference(rule), atol=5e-5)


SAME_AS_OPTAX = {
    "Momentum": (lambda w: nn.Momentum(w, 0.1, 0.9), optax.sgd(0.1, 0.9), optim.momentum(0.1)),
    "Nesterov": (lambda w: nn.Momentum(w, 0.1, 0.9, use_nesterov=True), optax.sgd(0.1, 0.9, True),
                 optim.sgd(0.1, 0.9, nesterov=True)),
    "SGD": (lambda w: nn.SGD(w, 0.1, 0.9), optax.sgd(0.1, 0.9), None),
    "Adagrad": (lambda w: nn.Adagrad(w, learning_rate=0.1), optax.adagrad(0.1, eps=0), optim.adagrad(0.1)),
    "Adadelta": (nn.Adadelta, optax.adadelta(1.0), optim.adadelta()),
    "AdaMax": (lambda w: nn.AdaMax(w, 0.1), optax.adamax(0.1), optim.adamax(0.1)),
    "maximize": (lambda w: grouped.SGD(w, 0.1, maximize=True), optax.sgd(-0.1), None),
    "AdamW": (lambda w: grouped.AdamW(w, 0.1, eps=0.1), optax.adamw(0.1, eps=0.1, weight_decay=0.01), None),
    "Adamax": (lambda w: grouped.Adamax(w, 0.1, eps=0.1), optax.adamax(0.1, eps=0.1), None),
    "RAdam": (lambda w: grouped.RAdam(w, 0.1), optax.radam(0.1), None),
    "decaying Adagrad": (lambda w: grouped.Adagrad(w, 0.1, 0.5),
                         optax.adagrad(lambda t: 0.1 / (1 + t / 2), 0, 0), None),
    "grouped Adadelta": (grouped.Adadelta, optax.adadelta(1.0), None),
    "RMSprop": (lambda w: grouped.RMSprop(w, eps=0.1, centered=True),
                optax.rmsprop(0.01, 0.99, 0.1, eps_in_sqrt=False, centered=True), None),
    "mint SGD": (lambda w: mint.optim.SGD(w, 0.1, 0.9), optax.sgd(0.1, 0.9), None),
    "mint Adam": (lambda w: mint.optim.Adam(w, 0.1, eps=0.1), optax.adam(0.1, eps=0.1), None),
    "mint AdamW": (lambda w: mint.optim.FusedAdamW(w, 0.1), optax.adamw(0.1, weight_decay=0.01), None),
}  # fmt: skip


@pytest.mark.parametrize("name", SAME_AS_OPTAX)
def test_same_as_optax(name):
    make, theirs, native = SAME_AS_OPTAX[name]
    expected = trained_natively(theirs)
    np.testing.assert_allclose(trained(make), expected, atol=5e-5)
    if native:
        np.testing.assert_allclose(trained_natively(native), expected, atol=5e-5)


def test_amsgrad_holds_the_largest_square():
    grads = [np.full_like(START, size) for size in (10, 0.1, 0.1)]
    m = 0.1 * np.array([10, 9.1, 8.29]) / (1 - 0.9 ** np.arange(1, 4))
    expected = START - (0.1 * m * np.sqrt(1 - 0.5 ** np.arange(1, 4)) / np.sqrt(50)).sum()
    for make in (lambda w: nn.Adam(w, 0.1, beta2=0.5, use_amsgrad=True),
                 lambda w: mint.optim.Adam(w, 0.1, (0.9, 0.5), amsgrad=True)):  # fmt: skip
        np.testing.assert_allclose(trained(make, grads=grads), expected, atol=1e-5)


def test_decay_scale_centralization_and_rate_tables():
    one = GRADS[:1]
    decayed = START - 0.1 * (GRADS[0] / 4 + 0.5 * START)
    np.testing.assert_allclose(
        trained(lambda w: nn.SGD(w, 0.1, 0.0, 0.0, 0.5, loss_scale=4), "w", one), decayed, atol=1e-6
    )
    np.testing.assert_allclose(
        trained(lambda w: nn.SGD(w, 1, weight_decay=0.5), "gamma", one), START - one[0], atol=1e-6
    )
    centred = trained(lambda w: nn.SGD([{"params": w, "grad_centralization": True, "lr": 1}]), "w", one)
    np.testing.assert_allclose(centred, START - one[0] + one[0].mean(1, keepdims=True), atol=1e-6)
    rates = [0.1, 0.0, 0.3, 0.2]
    np.testing.assert_allclose(trained(lambda w: nn.SGD(w, rates)), START - np.tensordot(rates, GRADS, 1), atol=1e-6)
    with pytest.raises(RuntimeError, match="learning_rate"):
        trained(lambda w: nn.SGD(w, rates[:2]))


class Looked(nn.Cell):
    def __init__(self, sparse):
        super().__init__()
        self.table = nn.EmbeddingLookup(3, 1, "ones", target="CPU" if sparse else "DEVICE", sparse=sparse)

    def construct(self, ids):
        return self.table(ids).sum()


@pytest.mark.parametrize(
    ("kind", "options", "sparse", "expected"),
    [  # from MindSpore 2.10 in graph mode
        (nn.LazyAdam, {}, True, [0.9, 0.9255866, 1]),
        (nn.Adam, {"use_lazy": True}, True, [0.9, 0.9255866, 1]),
        (nn.Adam, {}, True, [0.8329945, 0.9255866, 1]),
        (nn.FTRL, {}, True, [0.6031424, 0.6031424, 1]),
        (nn.FTRL, {"weight_decay": 0.5}, True, [0.6958665, 0.6958665, 1]),
        (nn.FTRL, {}, False, [0.6031424, -0.0953463, 0]),
    ],
)
def test_sparse_gradients_reach_only_their_rows(kind, options, sparse, expected):
    net = Looked(sparse)
    step = nn.TrainOneStepCell(net, kind(net.trainable_params(), learning_rate=0.1, **options))
    for row in (0, 1):
        step(Tensor([row], ms.int32))
    np.testing.assert_allclose(net.table.embedding_table.asnumpy().ravel(), expected, atol=1e-5)


class HandWritten(nn.Optimizer):
    @nn.optim.opt_init_args_register
    def __init__(self, params, learning_rate, weight_decay=0.0, loss_scale=1.0):
        super().__init__(learning_rate, params, weight_decay, loss_scale)
        self.moments = self.parameters.clone("moments", init="zeros")

    def construct(self, gradients):
        gradients = self.scale_grad(self.gradients_centralization(self.decay_weight(gradients)))
        rates = self.get_lr() if self.is_group_lr else (self.get_lr(),) * self.param_length
        self.assignadd(self.global_step, self.global_step_increase_tensor)
        step = ops.ApplyMomentum()
        return self.hyper_map(
            lambda w, m, lr, g: step(w, m, lr, g, 0.9), self.parameters, self.moments, rates, gradients
        )


class HalvedMomentum(nn.Momentum):
    def get_lr(self):
        return super().get_lr() / 2


def test_subclasses_use_the_helpers():
    def groups(weights):
        return [{"params": weights, "lr": nn.CosineDecayLR(0.01, 0.1, 3), "weight_decay": nn.WarmUpLR(0.2, 2)}]

    expected = trained(lambda w: nn.Momentum(groups(w), 0.5, 0.9, loss_scale=2.0))
    np.testing.assert_allclose(trained(lambda w: HandWritten(groups(w), 0.5, loss_scale=2.0)), expected, atol=1e-6)
    halved = trained(lambda w: HalvedMomentum(w, 0.2, 0.9, 0.1))
    np.testing.assert_allclose(halved, trained(lambda w: nn.Momentum(w, 0.1, 0.9, 0.1)), atol=1e-6)


def test_in_version_1_get_lr_counts_the_step(monkeypatch):
    class Old(nn.Optimizer):
        def construct(self, gradients):
            return ops.assign_sub(self.parameters[0], self.get_lr() * gradients[0])

    monkeypatch.setattr("mindspore._api._version", "1.x")
    rates = np.array([0.1, 0.0, 0.3, 0.2])
    for make in (lambda w: Old(rates, w), lambda w: HalvedMomentum(w, 2 * rates, 0.0)):
        np.testing.assert_allclose(trained(make), START - np.tensordot(rates, GRADS, 1), atol=1e-6)
    assert "global_step" not in nn.SGD([Parameter(Tensor(START), name="w")]).parameters_dict()


def test_a_step_is_one_dispatch():
    weights = nn.Dense(2, 2).trainable_params()
    optimizer = nn.Adam([{"params": weights[:1], "lr": 0.1}, {"params": weights[1:]}], weight_decay=0.1, loss_scale=2.0)
    gradients, seen = [ops.ones_like(weight) for weight in weights], []
    with intercept(
        lambda proceed, kernel, operands, options: seen.append(kernel) or proceed(kernel, *operands, **options)
    ):
        optimizer(gradients)
    assert len(seen) == 1
    assert optimizer.get_lr_parameter(weights[0]).name == "learning_rate_group_0"


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda cell: pickle.loads(pickle.dumps(cell))])
def test_a_copy_trains_its_own_parameters(clone):
    optimizer = nn.Adam([Parameter(Tensor(START), name="w")], 0.1)
    twin = clone(optimizer)
    twin((Tensor(GRADS[0]),))
    np.testing.assert_array_equal(optimizer.parameters[0].asnumpy(), START)
    np.testing.assert_allclose(twin.parameters[0].asnumpy(), START - 0.1 * np.sign(GRADS[0]), atol=1e-4)


def test_half_precision_parameters_keep_their_dtype():
    weight = Parameter(Tensor([1.0], ms.float16), name="w")
    nn.Adam([weight], 0.5)((Tensor([2.0], ms.float16),))
    assert (weight.dtype, weight.asnumpy().item()) == (ms.float16, 0.5)


def test_a_group_can_be_added_and_changed():
    a, b = (Parameter(Tensor([1.0]), name=name) for name in "ab")
    optimizer = grouped.SGD([a], 0.1, 0.5)
    optimizer.add_param_group({"params": b, "lr": 0.2})
    optimizer.param_groups[0]["lr"] = 0.3
    optimizer((Tensor([1.0]),) * 2)
    np.testing.assert_allclose([a.item(), b.item()], [0.7, 0.8], rtol=1e-6)


@pytest.mark.parametrize(
    ("error", "make"),
    [
        (ValueError, lambda w: nn.SGD([])),
        (ValueError, lambda w: nn.Adam(w, -0.1)),
        (TypeError, lambda w: nn.Momentum(w, "fast", 0.9)),
        (KeyError, lambda w: nn.SGD([{"params": w, "rate": 1}])),
        (RuntimeError, lambda w: nn.SGD([{"params": w}, {"params": w}])),
        (ValueError, lambda w: nn.SGD(w)((Tensor([1.0]),))),
        (ValueError, lambda w: nn.SGD(w)(())),
    ],
)
def test_mistakes(error, make):
    with pytest.raises(error):
        make([Parameter(Tensor(START), name="w")])


@pytest.mark.parametrize("kind", [mint.optim.Adam, mint.optim.AdamW, grouped.Adam, grouped.AdamW])
def test_amsgrad_can_be_turned_on_later(kind):
    def later(params):
        optimizer = kind(params, 0.1, (0.9, 0.5))
        optimizer.param_groups[0]["amsgrad"] = True
        return optimizer

    found = trained(later)
    np.testing.assert_array_equal(found, trained(lambda params: kind(params, 0.1, (0.9, 0.5), amsgrad=True)))
    assert not np.allclose(found, trained(lambda params: kind(params, 0.1, (0.9, 0.5))))
