"""Dense, embedding and normalization layers, the layers that wrap one operator, and what bad arguments raise."""

import numpy as np
import pytest
from scipy import special

import mindspore as ms
from mindspore import Parameter, Tensor, mint, nn, ops
from nn.support import assert_close, check, ints, normal, table, uniform, values

F = mint.nn.functional
ROWS, SIGNAL, IMAGE, VOLUME = normal(3, 4), normal(3, 4, 5), normal(2, 4, 3, 5), normal(2, 4, 2, 3, 2)


@pytest.fixture
def api_1x(monkeypatch):
    monkeypatch.setattr("mindspore._api._version", "1.x")


def standardize(x, axes, eps=1e-5):
    return (x - x.mean(axes, keepdims=True)) / np.sqrt(x.var(axes, keepdims=True) + eps)


def over_batch(x):
    return standardize(x, (0, *range(2, x.ndim)))


def in_two_groups(x):
    return standardize(x.reshape(len(x), 2, -1), 2).reshape(x.shape)


def neighbours(x):
    squares = np.pad(x * x, [(0, 0), (1, 1), (0, 0), (0, 0)])
    return x / (2 + 0.5 * (squares[:, :-2] + squares[:, 1:-1] + squares[:, 2:])) ** 0.75


def test_dense_layers():
    dense, linear, bilinear = nn.Dense(5, 2, activation="relu"), mint.nn.Linear(5, 2, bias=False), nn.BiDense(4, 4, 2)
    w, b = values(dense).values()
    check(dense, lambda x: (x @ w.T + b).clip(0), SIGNAL)
    assert_close(linear(Tensor(SIGNAL)), SIGNAL @ linear.weight.asnumpy().T)
    assert_close(ops.BiasAdd()(ops.Dense()(Tensor(SIGNAL[0]), dense.weight), dense.bias), SIGNAL[0] @ w.T + b)
    w, b = values(bilinear).values()
    check(bilinear, lambda x, y: np.einsum("ni,oij,nj->no", x, w, y) + b, ROWS, uniform(3, 4))


def test_combined_layers_normalize_then_activate():
    dense = nn.DenseBnAct(4, 2, "ones", has_bn=True, activation="leakyrelu", alpha=0.5).set_train()
    expected = over_batch(ROWS.sum(1, keepdims=True).repeat(2, 1))
    assert_close(dense(Tensor(ROWS)), np.maximum(expected, expected / 2))
    conv = nn.Conv2dBnAct(4, 1, 1, weight_init="ones", activation=nn.ReLU())
    assert_close(conv(Tensor(IMAGE)), IMAGE.sum(1, keepdims=True).clip(0))


@table(
    "layer, x, reference",
    {
        "batch 1d": (nn.BatchNorm1d(4).set_train(), ROWS, over_batch),
        "batch 2d": (nn.BatchNorm2d(4, gamma_init=2, beta_init=1).set_train(), IMAGE, lambda x: 2 * over_batch(x) + 1),
        "batch 3d": (nn.BatchNorm3d(4).set_train(), VOLUME, over_batch),
        "batch, channels last": (
            nn.BatchNorm2d(5, data_format="NHWC", use_batch_statistics=True),
            IMAGE,
            lambda x: standardize(x, (0, 1, 2)),
        ),
        "batch in inference": (nn.BatchNorm2d(4, moving_mean_init=1, moving_var_init=4), IMAGE, lambda x: (x - 1) / 2),
        "mint batch": (mint.nn.BatchNorm1d(4, affine=False, track_running_stats=False), SIGNAL, over_batch),
        "mint batch 3d": (mint.nn.BatchNorm3d(4).set_train(), VOLUME, over_batch),
        "one process": (
            nn.SequentialCell(nn.SyncBatchNorm(4), nn.GlobalBatchNorm(4), mint.nn.SyncBatchNorm(4)).set_train(),
            IMAGE,
            over_batch,
        ),
        "mint function": (lambda x: F.batch_norm(x, None, None, training=True), IMAGE, over_batch),
        "layer": (nn.LayerNorm((5,), 1, -1), SIGNAL, lambda x: standardize(x, (1, 2), 1e-7)),
        "mint layer": (mint.nn.LayerNorm((4, 5)), SIGNAL, lambda x: standardize(x, (1, 2))),
        "group": (nn.GroupNorm(2, 4), IMAGE, in_two_groups),
        "mint group": (mint.nn.GroupNorm(2, 4), SIGNAL, in_two_groups),
        "instance 1d": (nn.InstanceNorm1d(4), SIGNAL, lambda x: standardize(x, 2)),
        "instance 2d": (nn.InstanceNorm2d(4), IMAGE, lambda x: standardize(x, (2, 3))),
        "instance 3d": (nn.InstanceNorm3d(4), VOLUME, lambda x: standardize(x, (2, 3, 4))),
        "rms": (lambda x: ops.RmsNorm()(x, ops.ones(4))[0], ROWS, lambda x: x / np.sqrt((x * x).mean(1)[:, None])),
        "l2": (ops.L2Normalize(1), ROWS, lambda x: x / np.linalg.norm(x, axis=1)[:, None]),
        "l1": (lambda x: F.normalize(x, 1.0), ROWS, lambda x: x / abs(x).sum(1)[:, None]),
        "local response": (nn.LRN(1, 2.0, 0.5, 0.75), IMAGE, neighbours),
    },
)
def test_normalization(layer, x, reference):
    check(layer, reference, x)


def test_moving_statistics_use_the_unbiased_variance():
    mean, variance = IMAGE.mean((0, 2, 3)), IMAGE.var((0, 2, 3), ddof=1)
    layer, averaging = nn.BatchNorm2d(4).set_train(), mint.nn.BatchNorm2d(4, momentum=None).set_train()
    ms.grad(layer)(Tensor(IMAGE))
    assert_close([layer.moving_mean, layer.moving_variance], [0.1 * mean, 0.9 + 0.1 * variance])
    averaging(Tensor(IMAGE))
    averaging(Tensor(IMAGE + 2))
    assert_close([averaging.running_mean, averaging.num_batches_tracked], [mean + 1, 2])
    averaging.reset_parameters()
    assert_close(averaging.running_var, np.ones(4))


@pytest.mark.parametrize("primitive", [ops.BatchNorm(True), ops.FusedBatchNorm(), ops.FusedBatchNormEx()])
def test_batch_norm_primitives_update_their_inputs(primitive):
    mean = Parameter(ops.zeros(4))
    results = primitive(Tensor(ROWS), ops.ones(4), ops.zeros(4), mean, Parameter(ops.ones(4)))
    assert_close([*results[:3], mean], [over_batch(ROWS), ROWS.mean(0), ROWS.var(0), 0.1 * ROWS.mean(0)])


def test_layer_norm_primitives_return_their_statistics():
    x, ones, zeros = Tensor(ROWS), ops.ones(4), ops.zeros(4)
    mean, variance = ROWS.mean(1)[:, None], ROWS.var(1)[:, None]
    assert_close(ops.LayerNorm()(x, ones, zeros), [standardize(ROWS, 1), mean, variance])
    assert_close(ops.add_layer_norm(x, x, ones, zeros), [standardize(ROWS, 1), 2 * mean, 0.5 / variance**0.5, 2 * ROWS])
    inverse = 0.5 / np.sqrt((ROWS * ROWS).mean(1)[:, None])
    assert_close(ops.add_rms_norm(x, x, ones), [2 * ROWS * inverse, inverse, 2 * ROWS])


@pytest.mark.parametrize("layer", [nn.BatchNorm2d(4).set_train(), nn.LayerNorm((5,)), nn.GroupNorm(2, 4)])
def test_statistics_of_half_precision_do_not_overflow(layer):
    half = layer(Tensor(1000 * IMAGE, ms.float16))
    assert half.dtype == ms.float16
    assert_close(half, layer(Tensor(1000 * IMAGE)).asnumpy(), 1e-2)


def test_embeddings():
    weights, ids = normal(5, 3), ints([[1, 4], [1, 0]])
    layer = nn.Embedding(5, 3, embedding_table=Tensor(weights), padding_idx=0)
    assert_close(layer(Tensor(ids)), weights[ids] * (ids != 0)[..., None])
    assert_close(ms.grad(layer, None, layer.embedding_table)(Tensor(ids))[:, 0], [1, 2, 0, 0, 1])
    frozen = mint.nn.Embedding(5, 3, padding_idx=0, scale_grad_by_freq=True)
    assert_close(ms.grad(frozen, None, frozen.weight)(Tensor(ids))[:, 0], [0, 1, 0, 0, 1])
    bounded = mint.nn.Embedding(5, 3, max_norm=0.01, _weight=Tensor(weights))
    assert_close(bounded(Tensor(ids)).norm(dim=-1), np.full((2, 2), 0.01))
    assert_close(bounded.weight[2], weights[2])
    assert_close(ops.EmbeddingLookup()(Tensor(weights), Tensor([1, 3, 9]), 2), [[0] * 3, weights[1], [0] * 3])
    assert_close(nn.EmbeddingLookup(5, 3, Tensor(weights), max_norm=0.1)(Tensor([2])).norm(), 0.1)
    assert_close(F.one_hot(Tensor([0, 2])), np.eye(3)[[0, 2]])


@pytest.mark.parametrize("operator, reduce", [("SUM", np.sum), ("MEAN", np.mean), ("MAX", np.max)])
def test_multi_field_lookup_reduces_each_field(operator, reduce):
    weights = normal(5, 3)
    layer = nn.MultiFieldEmbeddingLookup(5, 3, 3, Tensor(weights), operator=operator)
    found = layer(Tensor([[1, 2, 3, 4]]), Tensor([[1.0, 1.0, 1.0, 0.0]]), Tensor([[0, 0, 1, 1]]))
    assert_close(found, [[reduce(weights[1:3], 0), weights[3], np.zeros(3)]])


def test_layers_that_wrap_one_operator():
    x, positive, square = Tensor(ROWS), uniform(3, 4), ROWS @ ROWS.T
    p, norms = Tensor(positive), np.linalg.norm(ROWS, axis=1, keepdims=True)
    pairs = [
        (nn.Flatten()(Tensor(IMAGE)), IMAGE.reshape(2, -1)),
        (F.flatten(x), ROWS.ravel()),
        (nn.Unflatten(1, (2, 2))(x), ROWS.reshape(3, 2, 2)),
        (nn.Identity(5, unused=1)(x), ROWS),
        (nn.Norm(1, True)(x), norms),
        (nn.ClipByNorm(1)(x, Tensor([1.5])), ROWS * 1.5 / norms.clip(1.5)),
        (nn.Moments(0)(x), [ROWS.mean(0), ROWS.var(0)]),
        (nn.ReduceLogSumExp(1)(x), special.logsumexp(ROWS, 1)),
        (nn.L1Regularizer(0.5)(x), abs(ROWS).sum() / 2),
        (nn.OneHot(depth=3)(Tensor([2])), [[0, 0, 1]]),
        (nn.Range(1, 8, 3)(), [1, 4, 7]),
        (nn.Roll(1, 1)(x), np.roll(ROWS, 1, 1)),
        ([nn.Tril()(x, 1), nn.Triu()(x)], [np.tril(ROWS, 1), np.triu(ROWS)]),
        (nn.MatMul(transpose_x2=True)(x, x), square),
        (
            [nn.MatInverse()(Tensor(square)), nn.MatDet()(Tensor(square))],
            [np.linalg.inv(square), np.linalg.det(square)],
        ),
        ([nn.MatrixDiag()(x[0]), nn.MatrixDiagPart()(x)], [np.diag(ROWS[0]), ROWS.diagonal()]),
        (nn.MatrixSetDiag()(x, ops.zeros(3)), ROWS * (1 - np.eye(3, 4))),
        ([nn.LGamma()(p), nn.DiGamma()(p)], [special.gammaln(positive), special.digamma(positive)]),
        (
            [nn.IGamma()(p, p), nn.LBeta()(p, p)],
            [special.gammainc(positive, positive), special.betaln(positive, positive)],
        ),
        (nn.TimeDistributed(nn.Softmax(), 1)(Tensor(SIGNAL)), special.softmax(SIGNAL, -1)),
        (nn.TimeDistributed(nn.Softmax(), 1, 0)(Tensor(SIGNAL)), special.softmax(SIGNAL, -1)),
    ]
    assert_close(*zip(*pairs))


def test_a_slice_of_a_sequence_counts_from_its_own_start():
    cells = [nn.ReLU(), nn.Tanh(), nn.Sigmoid(), nn.ELU(), nn.Mish()]
    part = nn.SequentialCell(cells[:4])[1:]
    assert [part[0], part[1], part[-1]] == cells[1:4]
    part.append(cells[4])
    part[1] = cells[0]
    assert list(part) == [cells[1], cells[0], cells[3], cells[4]]


def test_dropout_scales_integers_before_rounding():
    assert set(ops.dropout2d(ops.full((1, 64, 1, 1), 5), 0.3).ravel().tolist()) == {0, 7}


def test_printed_forms_and_parameter_names():
    assert str(nn.Dense(2, 3)) == "Dense(input_channels=2, output_channels=3, has_bias=True)"
    assert str(nn.AvgPool2d(2, 2)) == "AvgPool2d(kernel_size=2, stride=2, pad_mode=VALID)"
    assert "kernel_size=(1, 3), stride=(1, 1), pad_mode=same, padding=(0, 0, 0, 0)" in str(nn.Conv1d(1, 2, 3))
    assert [p.name for p in nn.BatchNorm2d(2).get_parameters()] == ["mean", "variance", "gamma", "beta"]
    assert [p.name for p in nn.BatchNorm3d(2).trainable_params()] == ["bn2d.gamma", "bn2d.beta"]


def test_default_weights_are_uniform_by_fan_in():
    for parameter in nn.Conv2d(4, 500, 2, has_bias=True).get_parameters():
        assert abs(parameter.asnumpy()).max() == pytest.approx(0.25, abs=0.01)


def test_defaults_and_argument_orders_of_1x(api_1x):
    dense = nn.Dense(50, 100)
    assert dense.weight.asnumpy().std() == pytest.approx(0.01, rel=0.1)
    assert not dense.bias.asnumpy().any()
    assert nn.Conv2dTranspose(2, 2, 3, 1, "pad", 1, 2).dilation == (2, 2)
    assert nn.MaxPool2d(2, 2, "valid", "NHWC").format == "NHWC"
    assert [(p.name, p.shape) for p in nn.LSTM(3, 2).get_parameters()] == [("weight", (56, 1, 1))]
    assert nn.BCELoss().reduction == "none"


@table(
    "mistake, error, words",
    {
        "Dense width": (lambda: nn.Dense(5, 2)(Tensor(ROWS)), ValueError, "last axes"),
        "Dense dtype": (lambda: nn.Dense(4, 2)(Tensor(ROWS, ms.float16)), TypeError, "one dtype"),
        "Dense weight shape": (lambda: nn.Dense(4, 2, Tensor(ROWS)), ValueError, r"shape \(2, 4\)"),
        "Conv channels": (lambda: nn.Conv2d(3, 2, 1)(Tensor(IMAGE)), RuntimeError, "3 channels"),
        "Conv rank": (lambda: nn.Conv2d(4, 2, 1)(Tensor(IMAGE[0])), ValueError, "4 dimensions"),
        "Conv window": (lambda: nn.Conv2d(4, 2, 4, pad_mode="valid")(Tensor(IMAGE)), ValueError, "does not fit"),
        "Conv groups": (lambda: nn.Conv2d(4, 3, 1, group=2), ValueError, "group"),
        "padding without its mode": (lambda: nn.Conv2d(1, 1, 3, padding=1), ValueError, "pad_mode"),
        "output_padding": (lambda: nn.Conv2dTranspose(1, 1, 3, 1, "pad", 0, 1), ValueError, "output_padding"),
        "ceil_mode without pad": (lambda: nn.MaxPool2d(2, ceil_mode=True), ValueError, "pad_mode"),
        "BatchNorm channels": (lambda: nn.BatchNorm2d(3)(Tensor(IMAGE)), ValueError, "3 channels"),
        "BatchNorm rank": (lambda: nn.BatchNorm2d(4)(Tensor(ROWS)), ValueError, "4 dimensions"),
        "LayerNorm shape": (lambda: nn.LayerNorm((3,))(Tensor(ROWS)), ValueError, "must end in"),
        "LayerNorm axes": (lambda: nn.LayerNorm((4, 5))(Tensor(SIGNAL)), ValueError, "begin_params_axis"),
        "Conv2D weight": (lambda: ops.Conv2D(2, 3)(Tensor(IMAGE), ops.ones((2, 4, 2, 2))), RuntimeError, "filters"),
        "Conv3d format": (lambda: nn.Conv3d(1, 1, 1, data_format="NDHWC"), ValueError, "Conv3d"),
        "max of padding": (lambda: ops.max_pool2d(Tensor(IMAGE), 1, 1, 1), ValueError, "smaller than the window"),
        "mean of padding": (lambda: ops.avg_pool2d(Tensor(IMAGE), 1, 1, 1), ValueError, "smaller than the window"),
        "unused seed": (lambda: ops.FractionalMaxPool([1.0, 2.0, 2.0, 1.0], seed=1), ValueError, "deterministic"),
        "ROI image": (lambda: ops.ROIAlign(1, 1, 1.0)(Tensor(IMAGE), Tensor([[2.0, 0, 0, 1, 1]])), RuntimeError, "ROI"),
        "Embedding id": (lambda: nn.Embedding(3, 2)(Tensor([3])), IndexError, "Embedding"),
        "Embedding dtype": (lambda: nn.Embedding(3, 2)(Tensor([1.0])), TypeError, "integer"),
        "reflection too wide": (lambda: nn.ReflectionPad1d(4)(Tensor(ROWS)), ValueError, "too wide"),
        "dropout rate": (lambda: nn.Dropout(p=1.0), ValueError, "'p'"),
        "activation name": (lambda: nn.get_activation("swish"), KeyError, "swish"),
        "both keywords": (lambda: ops.MaxPool(ksize=2, kernel_size=2), TypeError, "old name"),
        "LSTM state": (lambda: nn.GRU(5, 2)(Tensor(SIGNAL), ops.zeros((1, 3, 2))), ValueError, "hx"),
        "unsupported option": (lambda: ops.DynamicRNN(use_peephole=True), ValueError, "use_peephole"),
    },
)
def test_mistakes_raise(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake().asnumpy()
