"""Attention is recognised and fused as on a GPU, with XLA's own attention standing in for cuDNN's."""

import jax
import numpy as np
import pytest

import mindspore as ms
from mindspore import nn, ops
from mindspore._engine import churn, op, program, rewrite
from msjax.ops import cudnn

rng = np.random.default_rng(0)
PADDING = ms.Tensor(np.arange(6) >= np.array([4, 0]).reshape(2, 1, 1, 1))  # hides all of the second sample
CAUSAL = ms.Tensor(np.tril(np.ones((6, 6), bool)))
POSITIONS = ms.Tensor(rng.standard_normal((3, 6, 6)), ms.float16)


def scores(q, k):
    return q @ k.swapaxes(-1, -2)


def in_float32(q, k, v):
    return ops.softmax(scores(q, k).float() * 0.3 + PADDING.float() * -3e4, 3).half() @ v


def by_einsum(q, k, v):
    q, k, v = (x.swapaxes(1, 2) for x in (q, k, v))
    return ops.einsum("bhqk,bkhd->bqhd", ops.softmax(ops.einsum("bqhd,bkhd->bhqk", q, k) / ms.Tensor(3, ms.float16)), v)


def with_merged_heads(q, k, v):
    q, k, v = (x.reshape(6, 6, 8) for x in (q, k, v))
    masked = ops.BatchMatMul(transpose_b=True)(q, k).view(2, 3, 6, 6) - PADDING[:1].half() * 1e4
    return ops.bmm(nn.Softmax()(masked.view(6, 6, 6)), v)


def stacked(q, k, v):
    y = ops.softmax(scores(q, k) / 3) @ v
    return ops.softmax(scores(y, y) / 3) @ y


def weights_kept(q, k, v):
    weights = ops.softmax(scores(q, k))
    return weights @ v + weights.sum()


def layer(q, k, v):
    ms.set_seed(0)
    attention = nn.MultiheadAttention(8, 1, dtype=ms.float16)
    return attention(q[0], k[0], v[0], attn_mask=~CAUSAL[:3, :3], need_weights=False)[0]


FUSED = {
    "scaled": lambda q, k, v: ops.softmax(0.3 * scores(q, k), -1) @ v,
    "padded": lambda q, k, v: ops.softmax((scores(q, k) / 3).masked_fill(PADDING, -1e4)) @ v,
    "causal": lambda q, k, v: ops.softmax(ops.where(CAUSAL, POSITIONS + scores(q, k), float("-inf")) * 0.3) @ v,
    "filler with weight": lambda q, k, v: ops.softmax(ops.where(CAUSAL, 0.5, scores(q, k))) @ v,
    "learned bias": lambda q, k, v: ops.softmax(scores(q, k) + v[..., :6]) @ v,
    "in float32": in_float32,
    "einsum": by_einsum,
    "merged heads": with_merged_heads,
    "stacked": stacked,
    "layer": layer,
}
LEFT_ALONE = {
    "weights kept": weights_kept,
    "over queries": lambda q, k, v: ops.softmax(scores(q, k), -2) @ v,
    "scaled by an array": lambda q, k, v: ops.softmax(scores(q, k) * POSITIONS) @ v,
    "shared keys": lambda q, k, v: ops.softmax(scores(q, k[:, :1])) @ v,
    "float32": lambda q, k, v: ops.softmax(scores(q.float(), k.float())) @ v.float(),
    "second order": lambda q, k, v: ms.grad(ms.grad(lambda q: FUSED["scaled"](q, k, v) ** 2))(q),
}


def stand_in(*arrays, scale, implementation, original=jax.nn.dot_product_attention):
    wide = [None if x is None else x.astype(np.float32) for x in arrays]
    return original(*wide, scale=scale).astype(arrays[0].dtype)


def faulty(*arrays, scale, implementation):
    return stand_in(*arrays, scale=scale * (2 if implementation == "cudnn" else 1), implementation=None)


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """Switches the GPU's rewrites on, and gives the results of the calls to `cudnn.attention` from then on."""

    def forget():
        for cached in (program.program_for, op.op_for, op.op_for_call, rewrite._variant, cudnn._is_sound):
            cached.cache_clear()
        churn._sites.clear()  # or the new programs would be interpreted

    def switch(attention=stand_in):
        calls, original = [], cudnn.attention
        monkeypatch.setattr(jax.nn, "dot_product_attention", attention)
        monkeypatch.setattr(cudnn, "attention", lambda *a, **k: calls.append(original(*a, **k)) or calls[-1])
        monkeypatch.setattr(program, "rewrite", lambda code, outputs, _: rewrite.rewrite(code, outputs, "gpu"))
        forget()
        return calls

    yield switch
    forget()


def assert_unchanged(function, switch):
    inputs = [ms.Tensor(x, ms.float16) for x in np.random.default_rng(1).standard_normal((3, 2, 3, 6, 8))]

    def run():
        value, gradients = ms.value_and_grad(lambda *inputs: function(*inputs).sin(), (0, 1, 2))(*inputs)
        return [x.asnumpy() for x in (value, *gradients, function(*inputs))]

    expected, calls = run(), switch()
    for found, wanted in zip(run(), expected):
        np.testing.assert_allclose(found, wanted, atol=0.02 * np.abs(wanted).max())
    return calls


@pytest.mark.parametrize("name", FUSED)
def test_attention_is_fused_however_it_is_spelled(name, as_on_a_gpu):
    calls = assert_unchanged(FUSED[name], as_on_a_gpu)
    assert calls and all(result is not None for result in calls)


@pytest.mark.parametrize("name", LEFT_ALONE)
def test_what_only_resembles_it_is_left_alone(name, as_on_a_gpu):
    assert not assert_unchanged(LEFT_ALONE[name], as_on_a_gpu)


@pytest.mark.parametrize("attention", [faulty, jax.nn.dot_product_attention], ids=["wrong", "absent"])
def test_without_a_sound_cudnn_the_plain_formula_runs(attention, as_on_a_gpu):
    if attention is not faulty and jax.default_backend() == "gpu":
        pytest.skip("cuDNN is there")
    calls = assert_unchanged(FUSED["padded"], lambda: as_on_a_gpu(attention))
    assert calls and all(result is None for result in calls)
