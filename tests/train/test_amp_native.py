"""`msjax.amp`: conversion by operator lists, and loss scaling."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax.extend.core import ClosedJaxpr, Jaxpr

from msjax import amp

X, W = np.random.default_rng(0).uniform(0.1, 0.5, (2, 3, 3)).astype(np.float32)


def dtypes_of(op, fn, *args):
    """The input dtypes of every `op` in `fn`, however deeply it is nested."""

    def walk(jaxpr):
        for eqn in jaxpr.eqns:
            if eqn.primitive.name == op:
                yield from (variable.aval.dtype.name for variable in eqn.invars)
            for value in jax.tree.leaves(eqn.params):
                if isinstance(value, (ClosedJaxpr, Jaxpr)):
                    yield from walk(getattr(value, "jaxpr", value))

    return set(walk(jax.make_jaxpr(fn)(*args).jaxpr))


NESTINGS = {
    "plain": lambda x, w: x @ w,
    "jit": jax.jit(lambda x, w: jax.nn.softmax(jax.nn.relu(x @ w))),
    "scan": lambda x, w: lax.scan(lambda carry, _: (jnp.tanh(carry @ w), carry @ w), x, length=2)[1],
    "cond": lambda x, w: lax.cond(x.sum() > 0, lambda: x @ w, lambda: x + w),
    "checkpoint": jax.checkpoint(lambda x, w: jnp.fft.rfft(x @ w, 4).real),
}


@pytest.mark.parametrize("name", NESTINGS)
@pytest.mark.parametrize(("target", "tolerance"), [("float16", 4e-3), (jnp.bfloat16, 4e-2)])
def test_values_and_gradients(name, target, tolerance):
    fn = NESTINGS[name]
    converted = amp.convert(fn, target)
    assert dtypes_of("dot_general", converted, X, W) == {jnp.dtype(target).name}

    def both(f):
        return jax.jit(jax.value_and_grad(lambda w: (f(X, w).astype(jnp.float32) * X).sum()))(W)

    for found, expected in zip(both(converted), both(fn)):
        assert found.dtype == jnp.float32
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance)


def test_while_loops():
    def fn(x, w):
        return lax.fori_loop(0, (x > 0).sum() // 4, lambda _, y: y @ w, x)

    assert dtypes_of("dot_general", amp.convert(fn), X, W) == {"float16"}
    np.testing.assert_allclose(amp.convert(fn)(X, W), X @ W @ W, rtol=4e-3)


@pytest.mark.parametrize(
    ("tail", "lists", "expected"),
    [
        (lambda y: jnp.tanh(y.T) * 2, {}, "float16"),
        (lambda y: y + X, {}, "float32"),
        (lambda y: y + 1e-12, {}, "float32"),
        (jnp.exp, {}, "float32"),
        (jax.nn.softplus, {}, "float32"),
        (jnp.exp, {"fp32_ops": []}, "float16"),
        (jnp.cbrt, {}, "float32"),
        (jnp.cbrt, {"target_dtype_ops": ["cbrt"]}, "float16"),
        (jnp.tanh, {"fp32_ops": ["tanh"]}, "float32"),
        (lambda y: y.max(0), {"conditional_fp32_ops": [("reduce_max", "axes", [(0,)])]}, "float32"),
        (lambda y: y.max(1), {"conditional_fp32_ops": [("reduce_max", "axes", [(0,)])]}, "float16"),
        (jax.named_scope("head")(jnp.exp), {"excluded_names": ["head"]}, "float16"),
        (jax.named_scope("head")(lambda y: y @ W), {"excluded_names": ["head"]}, "float32"),
    ],
)
def test_lists_decide_the_dtype(tail, lists, expected):
    assert jax.eval_shape(amp.convert(lambda x, w: tail(x @ w), **lists), X, W).dtype == expected


def test_a_custom_derivative_survives():
    @jax.custom_vjp
    def reverse(x):
        return x

    reverse.defvjp(lambda x: (x, None), lambda _, gradient: (-gradient,))
    gradient = jax.grad(lambda w: amp.convert(lambda w: reverse(X @ w))(w).sum().astype(jnp.float32))(W)
    np.testing.assert_allclose(gradient, -X.T @ np.ones((3, 3)), rtol=4e-3)


@pytest.mark.parametrize(
    "arguments", [{"target_dtype": "int8"}, {"fp32_ops": ["Convolution"]}, {"fp32_ops": ["dot_general"]}]
)
def test_bad_lists(arguments):
    with pytest.raises(ValueError, match=r"target_dtype|Convolution|two lists"):
        amp.convert(jnp.sin, **arguments)


def test_convert_model_lowers_only_what_is_always_cast():
    def fn(params, x):
        return x @ params["w"].T + params["b"] + x @ params["tied"] + params["tied"]

    params = {"w": W, "b": W[0], "tied": X}
    model, stored = amp.convert_model(fn, params, X)
    assert {name: leaf.dtype.name for name, leaf in stored.items()} == {
        "w": "float16",
        "b": "float32",
        "tied": "float32",
    }
    np.testing.assert_array_equal(model(stored, X), amp.convert(fn)(params, X))


def test_dynamic_loss_scale():
    scale, values, adjust = amp.DynamicLossScale(8.0, 2, 2), [], jax.jit(amp.DynamicLossScale.adjust)
    for overflow in (0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0):
        scale = adjust(scale, amp.all_finite([np.float32([np.inf if overflow else 1])]))
        values.append(float(scale.value))
    assert values == [8, 16, 16, 8, 8, 16, 8, 4, 4, 8, 8]
    assert (scale.scale(jnp.float32(2)), scale.unscale(jnp.float32(2))) == (16, 0.25)
