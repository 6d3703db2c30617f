"""Recurrent layers and attention, against step-by-step NumPy."""

import numpy as np
import pytest
from scipy.special import expit, softmax

import mindspore as ms
from mindspore import Tensor, nn, ops
from nn.support import assert_close, check, ints, normal, values

STEPS, LENGTHS = normal(4, 2, 3), ints([4, 2])
NAMES = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


def step(kind, x, h, c, w_ih, w_hh, b_ih, b_hh):
    a, b = x @ w_ih.T + b_ih, h @ w_hh.T + b_hh
    if kind == "LSTM":
        i, f, g, o = np.split(a + b, 4, -1)
        c = expit(f) * c + expit(i) * np.tanh(g)
        return expit(o) * np.tanh(c), c
    if kind == "GRU":
        r, z, _ = np.split(expit(a + b), 3, -1)
        return z * h + (1 - z) * np.tanh(np.split(a, 3, -1)[2] + r * np.split(b, 3, -1)[2]), c
    return np.tanh(a + b), c


def run(kind, x, found, layers=1, suffixes=("",), lengths=(4, 4)):
    """The outputs, and the last `h` of each layer and direction."""
    finals = []
    for layer in range(layers):
        outputs = np.zeros((len(suffixes), *x.shape[:2], 2))
        for direction, suffix in enumerate(suffixes):
            weights = [found[f"{name}_l{layer}{suffix}"] for name in NAMES]
            for row, length in enumerate(lengths):
                h = c = np.zeros(2)
                for t in range(length)[:: -1 if suffix else 1]:
                    h, c = step(kind, x[t, row], h, c, *weights)
                    outputs[direction, t, row] = h
                finals.append(h)
        x = np.concatenate(outputs, -1)
    return x, np.reshape(finals, (-1, 2, 2))


@pytest.mark.parametrize("kind", ["LSTM", "GRU", "RNN"])
def test_deep_bidirectional_layers_with_lengths(kind):
    layer = getattr(nn, kind)(3, 2, num_layers=2, bidirectional=True)

    def reference(x):
        return run(kind, x, values(layer), 2, ("", "_reverse"), LENGTHS)

    state = layer(Tensor(STEPS), None, Tensor(LENGTHS))[1]
    check(lambda x: layer(x, None, Tensor(LENGTHS))[0], lambda x: reference(x)[0], STEPS)
    assert_close(state[0] if kind == "LSTM" else state, reference(STEPS)[1])


def test_a_state_continues_a_sequence():
    layer, x = nn.LSTM(3, 2, batch_first=True, has_bias=False), Tensor(STEPS.swapaxes(0, 1))
    assert_close(layer(x[:, 2:], layer(x[:, :2])[1])[0], layer(x)[0].asnumpy()[:, 2:])


def test_dropout_acts_between_layers_in_training_only():
    layer, x = nn.GRU(3, 8, num_layers=2, dropout=0.5), Tensor(STEPS)
    plain, dropped = layer(x)[1].asnumpy(), layer.set_train()(x)[1].asnumpy()
    np.testing.assert_allclose(plain[0], dropped[0], atol=1e-6)
    assert not np.allclose(plain[1], dropped[1])


@pytest.mark.parametrize("kind", ["LSTM", "GRU", "RNN"])
def test_cells(kind):
    cell, h, c = getattr(nn, f"{kind}Cell")(3, 2), normal(2, 2), normal(2, 2, seed=1)
    expected = step(kind, STEPS[0], h, c, *values(cell).values())
    if kind == "LSTM":
        assert_close(cell(Tensor(STEPS[0]), (Tensor(h), Tensor(c))), expected)
    else:
        assert_close(cell(Tensor(STEPS[0]), Tensor(h)), expected[0])


def test_lstm_primitives_read_their_own_weight_layouts():
    found, x, zeros = values(nn.LSTM(3, 2)), Tensor(STEPS), ops.zeros((1, 2, 2))
    w_ih, w_hh, b_ih, b_hh = found.values()
    expected = run("LSTM", STEPS, found)[0]
    for biases in ([b_ih, b_hh], [b_ih + b_hh]):
        flat = Tensor(np.concatenate([w_ih, w_hh, *biases], None).reshape(-1, 1, 1))
        assert_close(ops.LSTM(3, 2, 1, True, False, 0.0)(x, zeros, zeros, flat)[0], expected)
    order = [0, 1, 4, 5, 2, 3, 6, 7]
    weight, bias = np.c_[w_ih, w_hh][order].T, (b_ih + b_hh)[order] - np.float32([0, 0, 0, 0, 1, 1, 0, 0])
    y, _, _, _, _, _, o, squashed = ops.DynamicRNN(forget_bias=1.0)(x, Tensor(weight), Tensor(bias), None, zeros, zeros)
    assert_close([y, o * squashed], [expected] * 2)


@pytest.mark.parametrize("gate_order, order", [("rzh", [0, 1, 2, 3, 4, 5]), ("zrh", [2, 3, 0, 1, 4, 5])])
def test_gru_primitive(gate_order, order):
    found = values(nn.GRU(3, 2))
    weights = [Tensor(value[order].T) for value in found.values()]
    results = ops.DynamicGRUV2(gate_order=gate_order)(Tensor(STEPS), *weights, None, ops.zeros((2, 2)))
    assert_close(results[0], run("GRU", STEPS, found)[0])


SOURCE, TARGET = normal(3, 2, 4), normal(2, 2, 4)


def attend(found, prefix, query, memory, bias=0.0):
    weights, biases = np.split(found[f"{prefix}in_proj_weight"], 3), np.split(found[f"{prefix}in_proj_bias"], 3)
    q, k, v = ((x @ w.T + b).reshape(len(x), -1, 2, 2) for x, w, b in zip((query, memory, memory), weights, biases))
    shares = softmax(np.einsum("qbhd,kbhd->bhqk", q, k) / np.sqrt(2) + bias, -1)
    heads = np.einsum("bhqk,kbhd->qbhd", shares, v).reshape(query.shape)
    return affine(found, f"{prefix}out_proj", heads), shares


def affine(found, name, x):
    return x @ found[f"{name}.weight"].T + found[f"{name}.bias"]


def norm(x):
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)


def feed_forward(found, prefix, x):
    return affine(found, f"{prefix}dense2", affine(found, f"{prefix}dense1", x).clip(0))


def test_attention_with_both_masks():
    layer, added, hidden = nn.MultiheadAttention(4, 2), normal(2, 3), np.array([[0, 0, 0], [0, 1, 0]], bool)
    bias = added + np.where(hidden, -np.inf, 0)[:, None, None]

    def call(query, **options):
        return layer(query, Tensor(SOURCE), Tensor(SOURCE), Tensor(hidden), attn_mask=Tensor(added), **options)

    check(lambda q: call(q, need_weights=False)[0], lambda q: attend(values(layer), "", q, SOURCE, bias)[0], TARGET)
    shares = attend(values(layer), "", TARGET, SOURCE, bias)[1]
    assert_close(
        [call(Tensor(TARGET))[1], call(Tensor(TARGET), average_attn_weights=False)[1]], [shares.mean(1), shares]
    )


def test_attention_layouts_agree():
    layer = nn.MultiheadAttention(4, 2, add_bias_kv=True, add_zero_attn=True, kdim=3, vdim=2, batch_first=True)
    x = Tensor(SOURCE)
    output, shares = layer(x, x[..., :3], x[..., :2])
    assert shares.shape == (3, 2, 4)
    assert_close(layer(x[1], x[1, :, :3], x[1, :, :2]), [output.asnumpy()[1], shares.asnumpy()[1]])


def test_transformer():
    net = nn.Transformer(4, 2, 1, 1, 8)
    found, future = values(net), np.triu(np.ones((2, 2), bool), 1)
    encoder, decoder = "encoder.layers.0.", "decoder.layers.0."
    x = norm(SOURCE + attend(found, f"{encoder}self_attn.", SOURCE, SOURCE)[0])
    memory = norm(norm(x + feed_forward(found, encoder, x)))
    y = norm(TARGET + attend(found, f"{decoder}self_attn.", TARGET, TARGET, np.where(future, -np.inf, 0))[0])
    y = norm(y + attend(found, f"{decoder}multihead_attn.", y, memory)[0])
    output = net(Tensor(SOURCE), Tensor(TARGET), tgt_mask=Tensor(future))
    assert_close(output, norm(norm(y + feed_forward(found, decoder, y))))


def test_normalizing_first():
    layer = nn.TransformerEncoderLayer(4, 2, 8, norm_first=True)
    x = SOURCE + attend(values(layer), "self_attn.", norm(SOURCE), norm(SOURCE))[0]
    assert_close(layer(Tensor(SOURCE)), x + feed_forward(values(layer), "", norm(x)))


def test_stacked_layers_have_parameters_of_their_own():
    stack = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8), 2)
    assert len({parameter.name for parameter in stack.get_parameters()}) == 24
    stack.layers[0].dense1.bias.set_data(ops.zeros(8, ms.float32))
    assert stack.layers[1].dense1.bias.asnumpy().any()


def test_flash_attention_in_every_layout():
    q, k, v = normal(1, 4, 3, 2), normal(1, 2, 5, 2), normal(1, 2, 5, 2, seed=1)
    hidden = np.triu(np.ones((3, 5), bool), 3)
    expected = softmax(np.where(hidden, -np.inf, 0.5 * q @ k.repeat(2, 1).mT), -1) @ v.repeat(2, 1)
    layouts = {
        "BNSD": lambda x: x,
        "BSND": lambda x: x.swapaxes(1, 2),
        "BSH": lambda x: x.swapaxes(1, 2).reshape(1, x.shape[2], -1),
        "SBH": lambda x: x.swapaxes(1, 2).reshape(x.shape[2], 1, -1),
    }
    maskings = [
        {"attn_mask": Tensor(hidden)},
        {"sparse_mode": 3},
        {"sparse_mode": 4, "next_tokens": 0},
        {"sparse_mode": 3},
    ]
    for (name, arrange), masking in zip(layouts.items(), maskings):
        inputs = [Tensor(arrange(x)) for x in (q, k, v)]
        assert_close(
            ops.flash_attention_score(*inputs, 4, scalar_value=0.5, input_layout=name, **masking), arrange(expected)
        )


def test_rotary_embedding_turns_pairs():
    x, cos, sin = Tensor([1.0, 2.0, 3.0, 4.0]), ops.zeros(4), ops.ones(4)
    assert_close(
        [ops.rotary_position_embedding(x, cos, sin, mode) for mode in (0, 1)], [[-3, -4, 1, 2], [-2, 1, -4, 3]]
    )
