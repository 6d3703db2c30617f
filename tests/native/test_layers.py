"""Each native layer against the facade's, with the weights passed through a checkpoint in either direction."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx

import mindspore as ms
from msjax import checkpoint, nn
from msjax.names import named_leaves

RNG = np.random.default_rng(0)
LINE, IMAGE, VOLUME, STEPS = (2, 4, 7), (2, 4, 7, 6), (2, 4, 4, 5, 4), (5, 2, 4)
PAD = {"pad_mode": "pad", "padding": 1}
CASES = [
    ("Dense", (4, 3), {}, STEPS),
    ("Conv1d", (4, 6, 3, 2), {"group": 2, "has_bias": True}, LINE),
    ("Conv2d", (4, 6, (2, 3), 2), {}, IMAGE),
    ("Conv2d", (4, 6, 3, 1, "pad", (1, 0, 2, 1)), {"dilation": 2, "has_bias": True}, IMAGE),
    ("Conv3d", (4, 2, 2), {"pad_mode": "valid"}, VOLUME),
    ("Conv1dTranspose", (4, 6, 3, 2), {"has_bias": True}, LINE),
    ("Conv2dTranspose", (4, 6, 3, 2), {**PAD, "output_padding": 1, "group": 2, "has_bias": True}, IMAGE),
    ("Conv3dTranspose", (4, 2, 3, 2), {**PAD, "output_padding": 1}, VOLUME),
    ("Conv3dTranspose", (4, 2, 3, 2), {}, VOLUME),
    ("BatchNorm1d", (4,), {"affine": False}, LINE),
    ("BatchNorm2d", (4,), {"momentum": 0.7}, IMAGE),
    ("BatchNorm3d", (4,), {}, VOLUME),
    ("LayerNorm", ((7, 6), 2), {}, IMAGE),
    ("GroupNorm", (2, 4), {}, IMAGE),
    ("MaxPool1d", (3, 2), {**PAD, "dilation": 2, "ceil_mode": True}, LINE),
    ("MaxPool2d", (3, 2, "same"), {}, IMAGE),
    ("MaxPool3d", (2,), {}, VOLUME),
    ("AvgPool1d", (3, 2), PAD, LINE),
    ("AvgPool2d", (3, 2, "same"), {}, IMAGE),
    ("AvgPool3d", (3, 2, "same"), {}, VOLUME),
    ("LSTM", (4, 3, 2), {"bidirectional": True}, STEPS),
    ("GRU", (4, 3), {"batch_first": True, "has_bias": False}, STEPS),
    ("RNN", (4, 3), {"nonlinearity": "relu"}, STEPS),
    ("MultiheadAttention", (4, 2), {"add_bias_kv": True, "add_zero_attn": True}, STEPS),
    ("Embedding", (9, 3), {"padding_idx": 2}, (2, 5)),
    ("Flatten", (), {}, IMAGE),
]
IDS = [case[0] for case in CASES]
WINDOWED = [case for case in CASES if any(part in case[0] for part in ("Conv", "Pool", "BatchNorm", "GroupNorm"))]


def draw(*shape):
    return RNG.standard_normal(shape).astype(np.float32)


def build(name, args, options):
    draws = not any(part in name for part in ("Norm", "Pool", "Flatten"))
    return getattr(nn, name)(*args, **options, **({"rngs": nnx.Rngs(0)} if draws else {}))


def close(found, expected):
    for a, b in zip(jax.tree.leaves(found), jax.tree.leaves(expected), strict=True):
        b = b.asnumpy() if isinstance(b, ms.Tensor) else b
        assert a.dtype == b.dtype
        np.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("name", "args", "options", "shape"), CASES, ids=IDS)
def test_values_gradients_and_checkpoints_match_the_facade(name, args, options, shape, tmp_path):
    implied = args[1:] if name == "LayerNorm" else ()  # begin_params_axis
    cell = ms.nn.SequentialCell([ms.nn.Identity(), getattr(ms.nn, name)(*args, *implied, **options)]).set_train()
    for parameter in cell.get_parameters():
        parameter.set_data(ms.Tensor(draw(*parameter.shape) / 2))
    ms.save_checkpoint(cell, str(tmp_path / "there.ckpt"))
    net = nn.SequentialCell(abs, build(name, args, options))
    if cell.parameters_dict():
        checkpoint.load_into(net, tmp_path / "there.ckpt")
    net.train()
    x = RNG.integers(0, 9, shape, np.int32) if name == "Embedding" else draw(*shape)
    count = 3 if name == "MultiheadAttention" else 1

    def loss(net, x):
        outputs = net[1](*[x] * count)
        return (jax.tree.leaves(outputs)[0] ** 2).mean(), outputs

    grads, outputs = nnx.jit(nnx.grad(loss, has_aux=True))(net, x)
    weights = cell.trainable_params()
    if weights:
        (_, expected), by_weight = ms.value_and_grad(lambda: loss(cell, ms.Tensor(x)), None, weights, has_aux=True)()
    else:
        expected, by_weight = loss(cell, ms.Tensor(x))[1], ()
    close(outputs, expected)
    assert named_leaves(grads).keys() == {weight.name for weight in weights}
    close(named_leaves(grads), {weight.name: grad for weight, grad in zip(weights, by_weight)})
    if cell.parameters_dict():
        checkpoint.save(tmp_path / "back.ckpt", net)
        close(checkpoint.load(tmp_path / "back.ckpt"), dict(cell.parameters_dict()))
        assert ms.load_param_into_net(cell, ms.load_checkpoint(str(tmp_path / "back.ckpt"))) == ([], [])


@pytest.mark.parametrize(("name", "args", "options", "shape"), CASES, ids=IDS)
@pytest.mark.parametrize("wide", [False, True])
def test_transformations_keep_the_input_dtype(name, args, options, shape, wide):
    count = 3 if name == "MultiheadAttention" else 1
    with jax.enable_x64(wide):
        layer = nnx.eval_shape(lambda: build(name, args, options))
        assert all(leaf.dtype == jnp.float32 for leaf in jax.tree.leaves(nnx.state(layer)))

        def transformed(layer, x):
            return jax.vmap(lambda x: jax.jvp(lambda layer: layer(*[x] * count), (layer,), (layer,)))(x)

        for dtype in ["int32"] if name == "Embedding" else ["bfloat16", "float64" if wide else "float32"]:
            results = jax.eval_shape(transformed, layer, jax.ShapeDtypeStruct((3, *shape), dtype))
            assert {leaf.dtype.name for leaf in jax.tree.leaves(results)} == {dtype.replace("int", "float")}


@pytest.mark.parametrize(("name", "args", "options", "shape"), WINDOWED, ids=[case[0] for case in WINDOWED])
def test_layouts_and_cpu_kernels_agree(name, args, options, shape):
    first, last = build(name, args, options), build(name, args, {**options, "channels_last": True})

    @jax.jit
    def results(first, last, x):
        found = []
        for tuned in (False, True):
            for layer in (first, last):
                layer.set_attributes(cpu_kernels=tuned, raise_if_not_found=False)
            found += [first(x), jnp.moveaxis(last(jnp.moveaxis(x, 1, -1)), -1, 1)]
        return found

    plain, *others = results(first, last, draw(*shape))
    close(others, [plain] * 3)


def test_sequence_arguments_match_the_facade():
    x, lengths, state = draw(*STEPS), np.array([5, 2], np.int32), (draw(1, 2, 3), draw(1, 2, 3))
    cell = ms.nn.LSTM(4, 3)
    layer = checkpoint.load_into(nn.LSTM(4, 3, rngs=nnx.Rngs(0)), {p.name: p.asnumpy() for p in cell.get_parameters()})
    close(layer(x, state, lengths), cell(*jax.tree.map(ms.Tensor, (x, state, lengths))))

    cell = ms.nn.MultiheadAttention(4, 2, kdim=3, vdim=6)
    layer = nn.MultiheadAttention(4, 2, kdim=3, vdim=6, rngs=nnx.Rngs(0))
    checkpoint.load_into(layer, {p.name: p.asnumpy() for p in cell.get_parameters()})
    inputs, mask = (x, draw(3, 2, 3), draw(3, 2, 6), np.eye(2, 3, dtype=bool)), draw(5, 3)
    close(layer(*inputs, True, mask, False), cell(*map(ms.Tensor, inputs), True, ms.Tensor(mask), False))


def test_dropout_starts_off_and_draws_anew():
    rngs, x = nnx.Rngs(0), draw(*STEPS)
    lstm, attention = nn.LSTM(4, 3, 2, dropout=0.5, rngs=rngs), nn.MultiheadAttention(4, 2, 0.5, rngs=rngs)
    for layer, inputs in ((nn.Dropout(p=0.5, rngs=rngs), [x]), (lstm, [x]), (attention, [x] * 3)):
        call = nnx.jit(lambda layer, *inputs: layer(*inputs)[0])
        assert (call(layer, *inputs) == call(layer, *inputs)).all()
        active = nnx.view(layer, deterministic=False)
        assert (call(active, *inputs) != call(active, *inputs)).any()


def test_default_initializers():
    rngs = nnx.Rngs(0)
    assert abs(nn.Conv2d(4, 50, 5, rngs=rngs).weight[...]).max() == pytest.approx(0.1, rel=0.01)
    assert nn.Dense(2, 3, weight_init=jax.nn.initializers.ones, rngs=rngs).weight[...].sum() == 6
    table = nn.Embedding(100, 50, padding_idx=3, rngs=rngs).embedding_table[...]
    assert table.std() == pytest.approx(0.01, rel=0.05) and not table[3].any()


def test_a_sequence_keeps_its_order_and_names():
    rngs = nnx.Rngs(0)
    net = nnx.clone(nn.SequentialCell({"z": nn.Dense(2, 3, rngs=rngs), "f": nnx.relu, "a": nn.Dense(3, 1, rngs=rngs)}))
    assert list(named_leaves(nnx.state(net[:2]))) == ["z.bias", "z.weight"]
    assert len(net) == 3 and net(draw(4, 2)).shape == (4, 1)
    long = nn.SequentialCell([nn.Dense(2, 2, has_bias=False, rngs=rngs) for _ in range(11)])
    np.testing.assert_allclose(jax.jit(lambda net: net(jnp.eye(2)))(long), long(jnp.eye(2)), rtol=1e-3)


@pytest.mark.parametrize(
    ("make", "error"),
    [
        (lambda rngs: nn.Conv2d(4, 4, 3, padding=1, rngs=rngs), ValueError),
        (lambda rngs: nn.Conv2d(4, 4, 3, group=3, rngs=rngs), ValueError),
        (lambda rngs: nn.MaxPool2d((2, 2, 2)), ValueError),
        (lambda rngs: nn.BatchNorm2d(4)(draw(2, 4)), ValueError),
        (lambda rngs: nn.Dense(2, 2, rngs=rngs)(np.ones((1, 2), np.int32)), TypeError),
        (lambda rngs: nn.Dropout(0.2, rngs=rngs), TypeError),
    ],
)
def test_bad_arguments(make, error):
    with pytest.raises(error):
        make(nnx.Rngs(0))
