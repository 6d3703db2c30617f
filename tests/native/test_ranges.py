"""An id or label out of range raises when it is known, and gives NaN when it is traced."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx

import mindspore as ms
from mindspore.jax import to_function
from msjax import nn, ops
from msjax.ops import class_losses

SCORES = np.random.default_rng(0).standard_normal((2, 3)).astype(np.float32)
ONES = np.ones(2, np.int32)


def bridged(x, ids):
    apply, params, state = to_function(ms.nn.CrossEntropyLoss())
    return apply(params, state, x, ids)[0]


USERS = {
    "embed": lambda x, ids: ops.embed(jnp.asarray(x).T, ids),
    "Embedding": lambda x, ids: x * nn.Embedding(3, 3, rngs=nnx.Rngs(0))(ids),
    "cross_entropy": ops.cross_entropy,
    "nll_loss": lambda x, ids: ops.nll_loss(x, ids, reduction="sum"),
    "softmax": lambda x, ids: ops.softmax_cross_entropy(x, ids, sparse=True, reduction="none"),
    "focal": lambda x, ids: ops.focal_loss(x, ids[:, None], None, gamma=2.0, reduction="mean"),
    "margin": lambda x, ids: class_losses.multi_margin_loss(x, ids, power=1, margin=9.0, reduction="mean"),
    "ctc": lambda x, ids: ops.ctc_loss(
        x[None], ids[:, None], ONES, ONES, blank=0, zero_infinity=False, reduction="sum"
    )[0],
    "rnnt": lambda x, ids: ops.rnnt_loss(jnp.stack([x, x], 1)[:, None], ids[:, None], ONES, ONES, blank=0)[0],
    "bridge": bridged,
}


@pytest.mark.parametrize("name", USERS)
def test_a_bad_index_is_never_plausible(name):
    def total(x, ids):
        return USERS[name](x, ids).sum()

    traced = jax.jit(jax.value_and_grad(total))
    value, gradient = traced(SCORES, np.int32([1, 2]))
    assert np.isfinite(value) and np.isfinite(gradient).all()
    for bad in (3, -4):
        value, gradient = traced(SCORES, np.int32([1, bad]))
        assert np.isnan(value) and np.isnan(gradient).any()
    with pytest.raises(RuntimeError if name == "bridge" else IndexError, match="3"):
        total(SCORES, np.int32([1, 3]))


def test_an_ignored_label_and_narrow_ids_are_in_range():
    for loss in (ops.cross_entropy, jax.jit(ops.cross_entropy)):
        np.testing.assert_allclose(loss(SCORES, np.int32([1, -100])), -jax.nn.log_softmax(SCORES)[0, 1], rtol=1e-5)
    assert jax.jit(ops.embed)(np.arange(300.0)[:, None], np.uint8([200])).item() == 200


INDEXERS = {
    "gather": lambda x, ids: ops.gather(x, ids, axis=1),
    "batched gather": lambda x, ids: ops.gather(x[:, None], ids, axis=2, batch_dims=1),
    "gather_elements": lambda x, ids: ops.gather_elements(x, ids[:, None], axis=1),
    "gather_nd": lambda x, ids: ops.gather_nd(x.T, ids[:, None]),
    "scatter_elements": lambda x, ids: ops.scatter_elements(x, ids[:, None], x, axis=1, mode="add"),
    "scatter_nd": lambda x, ids: ops.scatter_nd(x.T, ids[:, None], x[:, :2], mode="update"),
    "segment_reduce": lambda x, ids: ops.segment_reduce(x, ids, count=3, mode="add"),
    "max_unpool": lambda x, ids: ops.max_unpool(x[:, :1], ids[:, None], size=(3,)),
    "roi_align": lambda x, ids: ops.roi_align(
        jnp.tile(x, (3, 1, 1, 1)), jnp.tile(ids[:, None], 5) * 1.0, size=(1, 1), scale=0.1, samples=1, end_mode=1
    ),
}


@pytest.mark.parametrize("name", INDEXERS)
def test_gathers_and_scatters_show_a_bad_index(name):
    x, traced = jnp.asarray(SCORES), jax.jit(INDEXERS[name])
    assert np.isfinite(traced(x, np.int32([1, 2]))).all()
    assert np.isnan(traced(x, np.int32([1, 3]))).any()
    with pytest.raises(IndexError, match="got 3"):
        INDEXERS[name](x, jnp.int32([1, 3]))


def test_a_bad_traced_index_spoils_integers_too():
    found = jax.jit(INDEXERS["gather"])(np.int32([[5, 6, 7]]), np.int32([-1, 3]))
    assert found.tolist() == [[7, -(2**31)]]
