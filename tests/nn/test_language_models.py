"""The fused operators of language models, against loops in NumPy."""

import numpy as np
import pytest
from scipy.special import softmax

import mindspore as ms
from mindspore import Parameter, Tensor, nn, ops

rng = np.random.default_rng(0)


def randn(*shape):
    return rng.standard_normal(shape).astype(np.float32)


def close(found, expected):
    np.testing.assert_allclose(np.asarray(found), expected, rtol=1e-4, atol=1e-5)


def test_both_ways_of_routing_give_the_mixture():
    x, scores, weights, bias = randn(5, 3), randn(5, 4), randn(4, 3, 3), randn(4, 3)
    chosen = np.argsort(-scores)[:, :2]
    expected = [sum(softmax(scores[i])[e] * (x[i] @ weights[e] + bias[e]) for e in chosen[i]) for i in range(5)]
    x, weights, bias = Tensor(x), [Tensor(weights)], Tensor(bias)

    gates, experts, rows = ops.MoeGatingTopKSoftmax()(Tensor(scores), None, 2)
    copies, places, sorted_experts = ops.MoeInitRouting()(x, rows, experts, 5)
    ends = ops.MoeComputeExpertTokens()(sorted_experts, 4)
    (outputs,) = ops.GroupedMatmul(3, 0)([copies], weights, None, None, None, None, None, ends)
    close(ops.MoeFinalizeRouting()(outputs, x, None, bias, gates, places, experts) - x, expected)

    copies, places = ops.MoeTokenPermute()(x, experts)
    sizes = Tensor(np.bincount(chosen.ravel(), minlength=4))
    options = {"group_list": sizes, "split_item": 3, "group_type": 0, "group_list_type": 1}
    (outputs,) = ops.GroupedMatmulV4()([copies], weights, [bias], **options)
    close(ops.MoeTokenUnpermute()(outputs, places, gates), expected)


def test_separate_products_and_refused_quantisation():
    a, b = randn(2, 3), randn(4, 3)
    close(ops.GroupedMatmul(transpose_b=True)([Tensor(a)], [Tensor(b)], [ops.ones(4)])[0], a @ b.T + 1)
    with pytest.raises(ValueError, match="scale"):
        ops.grouped_matmul([Tensor(a)], [Tensor(b)], scale=[ops.ones(4)])


def test_paged_attention_reads_what_was_cached():
    keys, values, query, alibi = randn(5, 1, 4), randn(5, 1, 4), randn(2, 2, 4), randn(2, 2, 1, 3)
    caches = [Parameter(np.full((4, 2, 1, 4), np.nan, np.float32)) for _ in range(2)]
    ops.ReshapeAndCache()(Tensor(keys), Tensor(values), *caches, Tensor([6, 7, 0, 2, -1], ms.int32))
    inputs = Tensor(query), *caches, Tensor([[3, 0], [1, -1]], ms.int32), Tensor([3, 1], ms.int32), None, None
    for found, bias in (
        (ops.PagedAttention(2, 0.5, 1)(*inputs), 0),
        (ops.PagedAttentionMask(2, 0.5, 1)(*inputs, Tensor(alibi)), alibi[0, :, 0]),
    ):
        close(found, [softmax(query[0] @ keys[:3, 0].T / 2 + bias, -1) @ values[:3, 0], values[[3, 3], 0]])


def test_other_spellings_of_attention():
    layer, x = nn.MultiheadAttention(4, 2), Tensor(randn(3, 2, 4))
    weights = layer.in_proj_weight, layer.in_proj_bias, None, None, False, 0.0, layer.out_proj.weight
    found, _ = ops.function.nn_func.multi_head_attention_forward(x, x, x, 4, 2, *weights, layer.out_proj.bias)
    close(found, layer(x, x, x)[0].asnumpy())
    q = x.asnumpy()
    close(ops.FlashAttentionScore(1, scale_value=0.5)(x, x, x)[3], softmax(q @ q.mT / 2, -1) @ q)
    close(ops.Swiglu()(x, -1), q[..., :2] / (1 + np.exp(-q[..., :2])) * q[..., 2:])
    close(ops.RotaryPositionEmbedding()(x[None], ops.ones_like(x[None]), ops.zeros_like(x[None]), 0), q[None])
