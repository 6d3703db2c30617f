"""THOR against NumPy statements of both kinds of factors."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import nnx
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import block_diag

import mindspore as ms
from mindspore import Tensor, nn
from mindspore import dataset as ds
from msjax import optim


def random(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def inverse(matrix, damping, size=128):
    parts = [matrix[i : i + size, i : i + size] for i in range(0, len(matrix), size)]
    return np.linalg.inv(block_diag(*parts).astype(np.float64) + damping * np.eye(len(matrix)))


def per_sample_update(rows, deltas, samples, gradient, damping):
    a, g = rows.T @ rows / len(rows), deltas.T @ deltas * samples
    share = np.sqrt(np.diag(a).mean() / np.diag(g).mean())
    return inverse(a, np.sqrt(damping) * share) @ gradient @ inverse(g, np.sqrt(damping) / share)


def test_native_convolution_with_its_bias():
    conv, x, deltas = (
        nnx.Conv(2, 3, (2, 2), 2, padding="VALID", rngs=nnx.Rngs(0)),
        random(4, 4, 4, 2),
        random(4, 2, 2, 3),
    )
    transform, collect = optim.scale_by_thor(0.01), optim.value_grads_and_factors(lambda net: (net(x) * deltas).sum())

    @nnx.jit
    def step(net):
        _, grads, factors = collect(net)
        return transform.update(grads, transform.init(grads), factors=factors)[0]

    updates = step(conv)
    patches = sliding_window_view(x, (2, 2), (1, 2))[:, ::2, ::2].transpose(0, 1, 2, 4, 5, 3).reshape(16, 8)
    rows, deltas = np.c_[patches, np.ones(16)], deltas.reshape(16, 3)
    found = np.vstack([updates["kernel"][...].reshape(8, 3), updates["bias"][...]])
    np.testing.assert_allclose(found, per_sample_update(rows, deltas, 4, rows.T @ deltas, 0.01), atol=1e-5)


@pytest.mark.parametrize(
    ("thresholds", "changes"),
    [((0, 0), [1, 0, 1, 0, 1]), ((0.01, 0), [1, 0, 0, 0, 1]), ((0.01, 0.005), [1, 0, 0, 0, 0])],
)
def test_frequency_and_the_trace_rule(thresholds, changes):
    transform = optim.scale_by_thor(frequency=2, decay=0, trace_thresholds=thresholds)
    grads, update = {"kernel": jnp.ones((3, 2))}, jax.jit(transform.update)
    state, found = transform.init(grads), []
    for size in (1, 5, 1.001, 5, 2):
        before = state.layers["kernel"].a_inverse
        _, state = update(grads, state, factors={"kernel": optim.Tap(size * random(4, 3), random(4, 2))})
        found.append(not np.array_equal(before, state.layers["kernel"].a_inverse))
    assert found == changes


class Tagger(nnx.Module):
    def __init__(self, rngs):
        self.embed, self.norm = nnx.Embed(5, 8, rngs=rngs), nnx.LayerNorm(8, rngs=rngs)
        self.head = nnx.Linear(8, 5, rngs=rngs)

    def __call__(self, ids):
        return self.head(self.norm(self.embed(ids)))


def test_native_thor_trains_in_a_chain():
    net, ids = Tagger(nnx.Rngs(0)), np.arange(20).reshape(4, 5) % 5
    optimizer = nnx.Optimizer(net, optax.chain(optim.thor(), optax.clip(1.0)), wrt=nnx.Param)

    def loss_of(net):
        return optax.softmax_cross_entropy_with_integer_labels(net(ids), (ids + 1) % 5).mean()

    @nnx.jit
    def step(net, optimizer):
        loss, grads, factors = optim.value_grads_and_factors(loss_of)(net)
        assert sorted(factors) == ["embed.embedding", "head.kernel", "norm.bias", "norm.scale"]
        optimizer.update(net, grads, factors=factors)
        return loss

    losses = [step(net, optimizer) for _ in range(30)]
    assert losses[-1] < 0.05 < 1 < losses[0]


class Weighted(nn.Cell):
    """Makes `deltas` the gradient at the layer's output."""

    def __init__(self, layer):
        super().__init__(auto_prefix=False)
        self.layer = layer

    def construct(self, x, deltas):
        return (self.layer(x) * deltas).sum()


def updates_of(layer, batches, **options):
    """Each step's change of the first parameter, at rate 1, damping 0.04 and batch_size 3."""
    optimizer = nn.thor(layer, Tensor([1.0]), Tensor([0.04]), 0.0, batch_size=3, frequency=2, **options)
    step, weight = nn.TrainOneStepCell(Weighted(layer), optimizer, options.get("loss_scale")), optimizer.parameters[0]
    values = [weight.asnumpy()]
    for x, deltas in batches:
        step(Tensor(x), Tensor(deltas))
        values.append(weight.asnumpy())
    return -np.diff(values, axis=0)


class OwnDense(nn.Dense):
    def construct(self, x):
        return self.matmul(x, self.weight)


@pytest.mark.parametrize("kind", [nn.Dense, nn.DenseThor, OwnDense])
def test_dense_blocks_and_stale_inverses(kind):
    batches = [(random(4, 130, seed=seed), random(4, 2, seed=seed)) for seed in range(3)]
    found = updates_of(kind(130, 2), batches, loss_scale=8.0)
    for update, (x, deltas), (a, g) in zip(found, batches, [batches[0], batches[0], batches[2]]):
        expected = inverse(g.T @ g / 4 * 9, 0.2) @ deltas.T @ x @ inverse(a.T @ a / 130, 0.2)
        np.testing.assert_allclose(update, expected, atol=2e-4)


def test_convolution():
    x, deltas = random(4, 2, 5, 5), random(4, 3, 3, 3)
    (update,) = updates_of(nn.Conv2d(2, 3, 3, pad_mode="valid"), [(x, deltas)])
    gradient = np.einsum("nchwij,nohw->ocij", sliding_window_view(x, (3, 3), (2, 3)), deltas).reshape(3, 18)
    padded = np.pad(x.mean(0), ((0, 0), (1, 1), (1, 1)))
    patches = sliding_window_view(padded, (3, 3), (1, 2)).transpose(0, 3, 4, 1, 2).reshape(18, 25)
    mean = deltas.mean(0).reshape(3, 9)
    expected = inverse(mean @ mean.T, 0.2 / 3) @ gradient @ inverse(patches @ patches.T / 25, 0.2 / 5) / 25
    np.testing.assert_allclose(update.reshape(3, 18), expected, atol=2e-4)


@pytest.mark.parametrize("kind", [nn.Embedding, nn.EmbeddingLookup])
def test_embedding(kind):
    ids, deltas = np.int32([0, 2, 2, 1]), random(4, 3)
    (update,) = updates_of(kind(4, 3), [(ids, deltas)])
    gradient = np.eye(4)[ids].T @ deltas
    expected = gradient / (np.c_[[1, 1, 2, 0]] / 3 + 0.2) @ inverse(deltas.T @ deltas / 4 * 9, 0.2)
    np.testing.assert_allclose(update, expected, atol=1e-5)


def test_layer_norm_decay_and_clipping():
    x, deltas = random(4, 3), random(4, 3, seed=1)
    (update,) = updates_of(nn.LayerNorm((3,)), [(x, deltas)], weight_decay=0.5, enable_clip_grad=True)
    gradient = (deltas * (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)).sum(0)
    expected = gradient / (gradient**2 / 3 + 0.2) + 0.5
    np.testing.assert_allclose(update, expected / np.linalg.norm(expected), atol=1e-5)


@pytest.mark.parametrize(
    ("sinking", "manager", "scale"),
    [(False, ms.amp.FixedLossScaleManager(128, False), 128), (True, ms.amp.DynamicLossScaleManager(128), 1)],
)
def test_a_converted_model_learns_in_half_precision(sinking, manager, scale):
    x = random(64, 1, 4, 4)
    data = ds.NumpySlicesDataset((x, (x.mean((1, 2, 3)) > 0).astype(np.int32)), shuffle=False).batch(32)
    ms.set_seed(0)
    net = nn.SequentialCell(nn.Conv2d(1, 2, (3, 1), has_bias=True), nn.Flatten(), nn.Dense(32, 2))
    optimizer = nn.thor(net, Tensor([0.1, 0.05]), Tensor([0.3, 0.1]), 0.9, loss_scale=scale, frequency=4)
    arguments = net, nn.SoftmaxCrossEntropyWithLogits(True, "mean"), optimizer, {"acc"}
    model = ms.train.ConvertModelUtils.convert_to_thor_model(ms.Model(*arguments), *arguments, "O2", manager)
    model.train(10, data, dataset_sink_mode=sinking)
    assert model.eval(data, dataset_sink_mode=sinking)["acc"] > 0.9
    assert int(optimizer.global_step) == 20
