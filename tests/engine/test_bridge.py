import jax
import jax.numpy as jnp
import numpy as np
import pytest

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
