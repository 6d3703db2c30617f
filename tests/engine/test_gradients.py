import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn, ops

X = np.array([0.3, -1.2, 2.0], np.float32)


def close(found, expected):
    np.testing.assert_allclose(np.asarray(found), expected, rtol=1e-4, atol=1e-5)


class Doubled(nn.Cell):
    def construct(self, x):
        return x.round()

    def bprop(self, x, out, dout):
        return (dout * 2 * x,)


def test_higher_orders():
    close(ms.grad(ms.grad(ms.grad(ops.sin)))(Tensor(X)), -np.cos(X))
    close(ms.jacfwd(ms.grad(lambda x: (x**3).sum()))(Tensor(X)), np.diag(6 * X))


def test_an_argument_counts_apart_from_its_other_uses():
    x = Tensor(X)
    close(ms.grad(lambda a, b: a * b * x, (0, 1))(x, x), [X * X, X * X])


def test_parameters_with_one_value_have_separate_gradients():
    first = Parameter(Tensor(X), name="first")
    second = first.clone()
    close(ms.grad(lambda: first * 2 + second * 3, None, [first, second])(), [[2] * 3, [3] * 3])


def test_a_frozen_weight_gets_zeros():
    frozen = Parameter(Tensor(X), requires_grad=False)
    close(ms.grad(lambda: frozen * 2, None, frozen)(), np.zeros(3))


def test_in_place_operators_on_an_argument():
    def scale(x):
        return x.mul_(3) * x

    x = Tensor(X)
    close(ms.grad(scale)(x), 18 * X)
    close(x, 3 * X)


def test_complex_gradients_are_not_conjugated_as_in_jax():
    close(ms.grad(ops.abs)(Tensor([3 + 4j], ms.complex64)), [0.6 + 0.8j])


def test_bprop_is_used_under_grad_and_under_vmap():
    close(ms.grad(Doubled())(Tensor(X)), 2 * X)
    close(ms.grad(ms.vmap(Doubled()))(Tensor(X)), 2 * X)
    close(ms.vmap(ms.grad(Doubled()))(Tensor(X)), 2 * X)
    close(ms.grad(ms.vmap(lambda x: x * ops.stop_gradient(x)))(Tensor(X)), X)


def test_vmap_passes_gradients_to_weights_and_refuses_branches():
    weight = Parameter(Tensor(2.0))
    close(ms.grad(ms.vmap(lambda x: x * weight**2), None, weight)(Tensor(X)), 4 * X.sum())
    with pytest.raises(RuntimeError, match="under vmap"):
        ms.vmap(lambda x: x if x > 0 else -x)(Tensor(X))


def test_a_set_grad_cell_runs_forward_once():
    net = nn.SequentialCell(nn.BatchNorm1d(3, momentum=0.5), nn.Dropout(p=0.5)).set_train().set_grad()
    x = ops.randn(64, 3) + 4
    output = net(x)
    output.asnumpy()
    (gradient,) = ops.GradOperation(get_by_list=True)(net, [net[0].beta])(x)
    close(gradient, 2 * (output.asnumpy() != 0).sum(0))
    close(net[0].moving_mean, x.asnumpy().mean(0) / 2)


def test_recompute_changes_neither_gradients_nor_state():
    results = []
    for recomputed in (False, True):
        ms.set_seed(0)
        block = nn.SequentialCell(nn.Dense(3, 8), nn.BatchNorm1d(8), nn.Dropout(p=0.3), Doubled(), nn.Dense(8, 1))
        block.set_train().recompute(recomputed)
        gradients = ms.grad(lambda x, block=block: block(x).tanh(), None, block.trainable_params())(ops.randn(5, 3))
        results.append([*gradients, block[1].moving_mean])
    for plain, recomputed in zip(*results):
        close(recomputed, plain.asnumpy())


def test_backward_hooks_see_and_replace_gradients():
    net, seen = nn.Tanh(), []
    net.register_backward_pre_hook(lambda cell, of_outputs: (of_outputs[0] * 2,))
    handle = net.register_backward_hook(lambda cell, of_inputs, of_outputs: seen.append((of_inputs, of_outputs)))
    close(ms.grad(net)(Tensor(X)), 2 / np.cosh(X) ** 2)
    close(seen[0], [[2 / np.cosh(X) ** 2], [[2] * 3]])
    handle.remove()
    ms.grad(net)(Tensor(X))
    assert len(seen) == 1


def test_vjp_can_be_pulled_twice_and_jvp_follows_branches():
    _, pullback = ms.vjp(ops.exp, Tensor(X))
    close([pullback(ops.ones(3) * k)[0] for k in (1, 2)], [np.exp(X), 2 * np.exp(X)])
    close(ms.jvp(lambda x: x * x if x.sum() > 0 else -x, Tensor(X), ops.ones(3))[1], 2 * X)


def test_jvp_and_vjp_cells():
    close(nn.Jvp(ops.sin)(Tensor(X), ops.ones(3) * 2)[1], 2 * np.cos(X))
    close(nn.Vjp(ops.mul)(Tensor(X), Tensor(X), ops.ones(3))[1], [X, X])


def test_an_operator_of_the_users_own_with_a_registered_gradient():
    from mindspore.ops._grad.grad_base import bprop_getters

    from mindspore.common.api import _pynative_executor

    class Twice(ops.PrimitiveWithInfer):
        def vm_impl(self, x):
            return Tensor(x.asnumpy() * 2)

    bprop_getters.register(Twice)(lambda self: lambda x, out, dout: (dout * 2,))
    close(ms.value_and_grad(Twice())(Tensor(X)), [2 * X, [2] * 3])
    close(ms.grad(lambda x: x * _pynative_executor.grad_flag())(Tensor(X)), [1] * 3)


def test_gradients_for_python_numbers_are_refused():
    with pytest.raises(ValueError, match="as a Tensor"):
        ms.set_context(grad_for_scalar=True)
