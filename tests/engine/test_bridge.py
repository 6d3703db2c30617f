import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import nnx

import mindspore as ms
from mindspore import Tensor, nn, ops
from mindspore.jax import from_function, from_jax, to_function, to_jax

X = np.random.default_rng(0).standard_normal((6, 3)).astype(np.float32)


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.body = nn.SequentialCell(nn.Dense(3, 4), nn.BatchNorm1d(4), nn.Tanh())

    def construct(self, x):
        return self.body(x)[:, 1:] * ops.arange(3) + x.argmax(1, keepdims=True)


def test_a_cell_as_a_function_has_the_same_values_gradients_and_state():
    net = Net().set_train()
    apply, params, state = to_function(net)

    def loss(params):
        output, new_state = apply(params, state, X)
        return (output**2).sum(), new_state

    (value, new_state), gradients = jax.jit(jax.value_and_grad(loss, has_aux=True))(params)
    assert not net.body[1].moving_mean.any()
    expected, by_weight = ms.value_and_grad(lambda: (net(Tensor(X)) ** 2).sum(), None, net.trainable_params())()
    assert value == pytest.approx(expected.item(), rel=1e-5)
    for weight, gradient in zip(net.trainable_params(), by_weight):
        np.testing.assert_allclose(gradients[weight.name], gradient.asnumpy(), atol=1e-4)
    np.testing.assert_allclose(new_state["body.1.moving_mean"], net.body[1].moving_mean.asnumpy(), atol=1e-6)


def test_randomness_comes_from_the_key():
    apply, params, state = to_function(nn.Dropout(p=0.5).set_train())
    draw = jax.jit(lambda seed: apply(params, state, X, key=jax.random.key(seed))[0])
    assert (draw(0) == draw(0)).all() and (draw(0) != draw(1)).any()
    with pytest.raises(ValueError, match="key"):
        apply(params, state, X)


def test_a_jax_function_is_a_differentiable_operator():
    @from_function
    def scaled(x, factor, axis):
        return {"sum": (jnp.sin(x) * factor + jnp.zeros(3)).sum(axis), "place": x.argmax()}

    result = scaled(Tensor(X), 2.0, axis=0)
    assert (result["sum"].dtype, result["place"].dtype) == (ms.float32, ms.int32)
    gradient = ms.grad(lambda x: scaled(x, 3.0, 1)["sum"])(Tensor(X))
    np.testing.assert_allclose(gradient.asnumpy(), 3 * np.cos(X), rtol=1e-5)


def test_arrays_cross_without_a_copy():
    array = jnp.arange(4.0)
    assert to_jax(from_jax(array)).unsafe_buffer_pointer() == array.unsafe_buffer_pointer()


class Tagger(nn.Cell):
    """Integer inputs, a recurrent layer with lengths, attention and dropout."""

    def __init__(self):
        super().__init__()
        self.table, self.lstm = nn.Embedding(7, 4, embedding_table="uniform"), nn.LSTM(4, 4, batch_first=True)
        self.attention, self.drop = nn.MultiheadAttention(4, 2, batch_first=True), nn.Dropout(p=0.5)

    def construct(self, ids, lengths, labels):
        y, _ = self.lstm(self.table(ids), None, lengths)
        y, _ = self.attention(y, y, y, key_padding_mask=ids == 0)
        return ops.cross_entropy(self.drop(y).mean(1), labels), y.argmax(-1), (ids > 2).sum()


@pytest.mark.parametrize("wide", [False, True])
def test_a_sequence_model_trains_with_optax_as_it_does_in_the_facade(wide):
    net, batch = Tagger(), (np.array([[1, 5, 2], [6, 3, 0]]), np.array([3, 2]), np.array([1, 3]))
    with jax.enable_x64(wide):
        apply, params, state = to_function(net)

        @jax.jit
        def step(params, *batch):
            grads = jax.grad(lambda params: apply(params, state, *batch)[0][0])(params)
            return optax.apply_updates(params, optax.sgd(0.5).update(grads, optax.sgd(0.5).init(params))[0])

        params = step(step(params, *batch), *batch)
        (loss, places, count), _ = jax.jit(apply)(params, state, *batch)
        assert (loss.dtype, places.dtype, count) == ("float32", "int64" if wide else "int32", 3)
    optimizer, tensors = nn.SGD(net.trainable_params(), 0.5), [Tensor(x) for x in batch]
    for _ in range(2):
        optimizer(ms.grad(lambda: net(*tensors)[0], None, optimizer.parameters)())
    for weight in net.trainable_params():
        np.testing.assert_allclose(params[weight.name], weight.asnumpy(), atol=1e-5)


def test_mapping_over_samples_parameters_and_keys():
    net = nn.SequentialCell(nn.Dense(3, 20), nn.Dropout(p=0.5), nn.Dense(20, 20), nn.Dropout(p=0.5))
    apply, params, state = to_function(net)
    by_sample = jax.jit(jax.vmap(jax.grad(lambda params, x: apply(params, state, x)[0].sum()), (None, 0)))(params, X)
    whole = jax.grad(lambda params: apply(params, state, X)[0].sum())(params)
    np.testing.assert_allclose(by_sample["0.weight"].sum(0), whole["0.weight"], atol=1e-5)
    ensemble = jax.vmap(lambda params: apply(params, state, X)[0])(
        jax.tree.map(lambda w: jnp.stack([w, 0 * w]), params)
    )
    np.testing.assert_allclose(ensemble, [net(Tensor(X)).asnumpy(), np.zeros((6, 20))], atol=1e-6)

    net.set_train()
    keys = jax.random.split(jax.random.key(0), 2)
    drawn = jax.vmap(lambda key: apply(params, state, X, key=key)[0])(keys)
    np.testing.assert_allclose(drawn[1], apply(params, state, X, key=jax.random.key_data(keys[1]))[0], atol=1e-6)
    assert ((drawn[0] == 0) != (drawn[1] == 0)).any()


def test_state_is_carried_through_a_scan():
    class Counting(nn.Cell):
        def __init__(self):
            super().__init__()
            self.norm, self.calls = nn.BatchNorm1d(3), ms.Parameter(Tensor(0), name="calls", requires_grad=False)

        def construct(self, x):
            ops.assign_add(self.calls, 1)
            return self.norm(x)

    net = Counting().set_train()
    apply, params, state = to_function(net)
    state, _ = jax.lax.scan(lambda state, x: apply(params, state, x)[::-1], state, np.stack([X, 2 * X]))
    net(Tensor(X)), net(Tensor(2 * X))
    assert state["calls"] == 2
    np.testing.assert_allclose(state["norm.moving_variance"], net.norm.moving_variance.asnumpy(), rtol=1e-5)


@pytest.mark.parametrize("wide", [False, True])
def test_bprop_gives_the_gradient(wide):
    class Rounding(nn.Cell):
        def construct(self, x):
            return ops.round(x)

        def bprop(self, x, out, dout):
            return (dout * x * 2,)

    apply, params, state = to_function(Rounding())
    with jax.enable_x64(wide):
        gradient = jax.jit(jax.vmap(jax.grad(lambda x: apply(params, state, x)[0].sum())))(X)
    np.testing.assert_allclose(gradient, 2 * X)


def test_forward_mode_second_order_and_gradients_inside_the_cell():
    class Slope(nn.Cell):
        def construct(self, x, scale=1.0):
            return ms.grad(lambda x: ops.sin(x).sum())(x) * scale

    apply, params, state = to_function(Slope())
    hessian = jax.jit(jax.hessian(lambda x, scale: apply(params, state, x, scale=scale)[0].sum()))(X[0], 2.0)
    np.testing.assert_allclose(hessian, np.diag(-2 * np.cos(X[0])), atol=1e-6)


def test_a_python_number_keeps_a_half_precision_tensor_half():
    y = from_function(lambda x, factor: x * factor)(Tensor(X, ms.float16), 2.0)
    assert y.dtype == ms.float16
    np.testing.assert_allclose(y.asnumpy(), 2 * X, rtol=1e-3)


@pytest.mark.filterwarnings("ignore:Explicitly requested dtype float64")
def test_tensors_that_a_cell_holds_or_is_given():
    class Shifted(nn.Cell):
        def __init__(self):
            super().__init__()
            self.shift, self.order = Tensor(np.ones(3)), Tensor([2, 0, 1])

        def construct(self, x):
            return (x + self.shift)[:, self.order]

    apply, params, state = to_function(Shifted())
    for y in (jax.jit(apply)(params, state, X)[0], apply(params, state, Tensor(X))[0]):
        np.testing.assert_allclose(y, (X + 1)[:, [2, 0, 1]], atol=1e-6)


def test_donating_the_parameters_leaves_the_cell_whole():
    net = nn.Dense(3, 2)
    expected = net(Tensor(X)).asnumpy()
    _, params, _ = to_function(net)
    jax.jit(lambda params: jax.tree.map(jnp.negative, params), donate_argnums=0)(params)
    np.testing.assert_array_equal(net(Tensor(X)).asnumpy(), expected)


def test_what_cannot_be_pure_is_refused():
    class Branching(nn.Cell):
        def construct(self, x):
            return x if x.sum() > 0 else -x

    class Clipping(nn.Dense):
        def construct(self, x):
            ops.assign(self.weight, self.weight.clip(-0.1, 0.1))
            return super().construct(x)

    for cell, error, text in ((Branching(), RuntimeError, "ops.where"), (Clipping(3, 2), ValueError, "weight")):
        apply, params, state = to_function(cell)
        with pytest.raises(error, match=text):
            apply(params, state, X)
    assert apply({}, params, X)[1]["weight"].max() <= 0.1


@pytest.mark.parametrize("wide", [False, True])
def test_jax_code_inside_a_cell_inside_jax(wide):
    with jax.enable_x64(wide):

        @from_function
        def picked(x, ids, offset):
            total, _ = jax.lax.scan(lambda total, row: (total + jax.nn.relu(row) ** 2, None), jnp.zeros_like(x[0]), x)
            return (total + offset)[ids]

        class Picking(nn.Cell):
            def construct(self, x):
                return picked(x, Tensor([2, 0]), np.ones(3, np.float32)) + picked(x, jnp.array([2, 0]), 1.0)

        expected = 4 * np.maximum(X, 0) * [1, 0, 1]
        np.testing.assert_allclose(ms.grad(Picking())(Tensor(X)).asnumpy(), expected, rtol=1e-5)
        apply, params, state = to_function(Picking())
        np.testing.assert_allclose(
            jax.jit(jax.grad(lambda x: apply(params, state, x)[0].sum()))(X), expected, rtol=1e-5
        )


def test_a_jax_function_takes_keys_and_modules():
    noisy = from_function(lambda x, key: x + jax.random.normal(key, x.shape))
    for key in jax.random.split(jax.random.key(0)):
        np.testing.assert_allclose(noisy(Tensor(X), key).asnumpy(), X + jax.random.normal(key, X.shape), atol=1e-6)
    layer = nnx.Linear(3, 2, rngs=nnx.Rngs(0))
    np.testing.assert_allclose(from_function(lambda f, x: f(x))(layer, Tensor(X)).asnumpy(), layer(X), atol=1e-6)
