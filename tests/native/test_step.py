import pkgutil
from types import ModuleType

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import nnx

from msjax import amp, checkpoint, nn, ops, optim, train
from msjax.names import named_leaves

RNG = np.random.default_rng(0)
X, Y = RNG.standard_normal((8, 2, 6, 6)).astype(np.float32), RNG.integers(0, 3, 8, np.int32)


def small_net(*extra):
    rngs = nnx.Rngs(0)
    features = [nn.Conv2d(2, 4, 3, rngs=rngs), *extra, nnx.relu, nn.MaxPool2d(2, 2), nn.Flatten()]
    return nn.SequentialCell(*features, nn.LayerNorm(36), nn.Dense(36, 3, rngs=rngs))


def loss_fn(net, x, y, factor=1.0):
    return ops.cross_entropy(net(x), y) * factor


def trained(net, optimizer, *batch, loss=loss_fn, **options):
    step, state = train.make_step(net, loss, optimizer, **options)
    for _ in range(3):
        state, result = step(state, *(batch or (X, Y)))
    assert step._cache_size() == 1
    return state, result


def close(found, expected, atol=1e-5):
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=atol, rtol=1e-4), found, expected)


def test_predict_is_the_model_in_inference_mode_as_it_was():
    net = small_net(nn.BatchNorm2d(4), nn.Dropout(p=0.5, rngs=nnx.Rngs(1)))
    expected = net(X)
    net.train()
    predict = train.make_predict(net)
    net[-1].bias[...] += 1
    close(predict(X), expected)
    assert not net[1].use_running_average


@pytest.mark.parametrize("wide", [False, True])
def test_a_step_equals_a_plain_nnx_loop_and_leaves_the_model_alone(wide):
    with jax.enable_x64(wide):
        net, plain = (small_net(nn.BatchNorm2d(4), nn.Dropout(p=0.3, rngs=nnx.Rngs(1))) for _ in range(2))
        state, loss = trained(net, optim.momentum(0.05))
        close(nnx.state(net, nnx.Param), nnx.state(plain, nnx.Param), 0)
        assert not net[0].cpu_kernels and net[1].use_running_average

        @nnx.jit
        def by_hand(net, optimizer):
            loss, grads = nnx.value_and_grad(loss_fn)(net, X, Y)
            optimizer.update(net, grads)
            return loss

        plain.train()
        optimizer = nnx.Optimizer(plain, optax.sgd(0.05, 0.9), wrt=nnx.Param)
        close(loss, [by_hand(plain, optimizer) for _ in range(3)][-1])
        train.update_model(net, state)
        close(nnx.state(net, nnx.Not(nnx.RngKey)), nnx.state(plain, nnx.Not(nnx.RngKey)))


@pytest.mark.parametrize("optimizer", [optax.adamw(1e-3), optim.thor(0.05, frequency=2)], ids=["adamw", "thor"])
def test_accumulation_and_scaling_change_nothing(optimizer):
    def with_logits(net, x, y, factor):
        return loss_fn(net, x, y, factor), net(x)

    whole, loss = trained(small_net(), optimizer)
    options = {"accumulate": 4, "loss_scale": 256.0, "has_aux": True, "cpu_kernels": False}
    parts, (mean, logits) = trained(small_net(), optimizer, X, Y, 1.0, loss=with_logits, **options)
    close((parts.params, mean), (whole.params, loss), 1e-4)
    assert logits.shape == (4, 2, 3) and parts.loss_scale.value == 256
    with pytest.raises(ValueError, match="3 equal parts"):
        trained(small_net(), optimizer, accumulate=3)


def test_an_overflow_skips_the_step_and_halves_the_scale():
    net, scale = small_net(nn.BatchNorm2d(4)), amp.DynamicLossScale(8, window=1)
    step, first = train.make_step(net, loss_fn, optim.adam(), loss_scale=scale, donate=False)
    second, _ = step(first, X.astype(np.float16) * np.inf, Y)
    close(second[:3], first[:3], 0)
    assert (second.loss_scale.value, second.skipped) == (4, 1)
    third, _ = step(second, X.astype(np.float16), Y)
    assert (third.loss_scale.value, third.skipped) == (8, 1)
    assert all(x.dtype == jnp.float32 and (x != first.params[name]).any() for name, x in third.params.items())


def test_thor_treats_native_layers_as_it_does_flax_ones():
    rngs, ids = nnx.Rngs(0), RNG.integers(0, 9, (8, 5, 5), np.int32)
    flax = nn.SequentialCell(
        nnx.Embed(9, 4, rngs=rngs), nnx.Conv(4, 6, (3, 3), 2, feature_group_count=2, rngs=rngs), nn.Flatten(),
        nnx.LayerNorm(54, epsilon=1e-7, rngs=rngs), nnx.Linear(54, 3, rngs=rngs), jnp.tanh,
    )  # fmt: skip
    native = nn.SequentialCell(
        nn.SequentialCell(nn.Embedding(9, 4, rngs=rngs), lambda x: x.transpose(0, 3, 1, 2)),
        nn.Conv2d(4, 6, 3, 2, group=2, has_bias=True, rngs=rngs), lambda x: x.transpose(0, 2, 3, 1).reshape(8, -1),
        nn.LayerNorm(54), nn.Dense(54, 3, activation=jnp.tanh, rngs=rngs),
    )  # fmt: skip

    def renamed(p):
        return {
            "0.0.embedding_table": p["0.embedding"], "1.weight": p["1.kernel"].transpose(3, 2, 0, 1),
            "1.bias": p["1.bias"], "3.gamma": p["3.scale"], "3.beta": p["3.bias"], "4.weight": p["4.kernel"].T,
            "4.bias": p["4.bias"],
        }  # fmt: skip

    checkpoint.load_into(native, renamed(named_leaves(nnx.state(flax))))
    expected, found = (trained(net, optim.thor(), ids, Y)[0] for net in (flax, native))
    close(found.params, renamed(expected.params), 1e-4)
    assert all(layer.a.any() for layer in found.opt_state[0].layers.values())


def test_frozen_parameters_and_a_step_under_scan():
    net = small_net()
    step, state = train.make_step(net, loss_fn, optim.thor(), wrt=nnx.PathContains("5"), jit=False)
    state, losses = jax.lax.scan(lambda state, _: step(state, X, Y), state, length=5)
    assert set(state.params) == {"5.weight", "5.bias"} and losses[-1] < losses[0]
    close(state.variables["0.weight"], net[0].weight[...], 0)


@pytest.mark.parametrize("name", ["state.ckpt", "state.safetensors"])
def test_training_resumes_from_a_saved_state(name, tmp_path):
    net = nn.SequentialCell(nn.Flatten(), nn.Dropout(p=0.5, rngs=nnx.Rngs(1)), nn.Dense(72, 3, rngs=nnx.Rngs(0)))
    step, fresh = train.make_step(net, loss_fn, optim.adam(), loss_scale=8.0, donate=False)
    state, _ = step(fresh, X, Y)
    checkpoint.save(tmp_path / name, state)
    resumed = checkpoint.load_into(fresh, tmp_path / name)
    close(step(resumed, X, Y)[0].params, step(state, X, Y)[0].params, 0)


def test_loading_checks_names_and_shapes_first(tmp_path):
    layer = nn.Dense(2, 3, rngs=nnx.Rngs(0))
    before = layer.bias[...]
    with pytest.raises(ValueError, match=r"lacks \['weight'\]"):
        checkpoint.load_into(layer, {"bias": np.ones(3)})
    with pytest.raises(ValueError, match="'weight' has shape"):
        checkpoint.load_into(layer, {"bias": np.ones(3), "weight": np.ones((2, 3))})
    close(layer.bias[...], before, 0)
    assert checkpoint.load_into(layer, {"bias": np.ones(3), "other": 1}, strict=False).bias[...].sum() == 3
    checkpoint.save(tmp_path / "a.ckpt", {"run": {"epoch": 3, "value": 0.5}, "note": "text"})
    blank = {"run": {"epoch": 0, "value": 0.0}, "note": ""}
    assert checkpoint.load_into(blank, tmp_path / "a.ckpt") == {"run": {"epoch": 3, "value": 0.5}, "note": "text"}


def test_no_kernel_hides_a_module():
    present = [getattr(ops, found.name, ops) for found in pkgutil.iter_modules(ops.__path__)]
    assert all(isinstance(module, ModuleType) for module in present)
    assert ops.convolution is ops.conv.conv


def test_sharded_steps_match_one_device_without_the_facade(run_script):
    source = """
        import sys
        import jax, numpy as np
        from flax import nnx
        from jax.sharding import AxisType, NamedSharding, PartitionSpec as P
        from msjax import nn, ops, optim, train

        rng = np.random.default_rng(0)
        batch = rng.standard_normal((8, 2, 6, 6)).astype(np.float32), rng.integers(0, 4, 8, np.int32)

        def run(optimizer, mesh=None, cut=P()):
            rngs = nnx.Rngs(0)
            net = nn.SequentialCell(
                nn.Conv2d(2, 4, 3, rngs=rngs), nn.BatchNorm2d(4), nn.MaxPool2d(2, 2), nn.Flatten(),
                nn.Dense(36, 4, rngs=rngs),
            )
            if mesh:
                nnx.update(net, jax.device_put(nnx.state(net), NamedSharding(mesh, P())))
                net[4].weight.set_value(jax.device_put(net[4].weight[...], NamedSharding(mesh, cut)))
            step, state = train.make_step(
                net, lambda net, x, y: ops.cross_entropy(net(x), y), optimizer, accumulate=2, loss_scale=4.0
            )
            for _ in range(2):
                state, _ = step(state, *(jax.device_put(batch, NamedSharding(mesh, P("data"))) if mesh else batch))
            train.update_model(net, state)
            assert cut or step._cache_size() == 1
            if cut:
                assert net[4].weight[...].addressable_shards[0].data.shape == (2, 36)
            return jax.device_get((state.params, state.variables))

        def check(found, expected):
            jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, atol=1e-4), found, expected)

        expected, mesh = run(optim.momentum(0.1)), jax.make_mesh((2, 2), ("data", "model"), (AxisType.Auto,) * 2)
        check(run(optim.momentum(0.1), mesh, P("model")), expected)
        mesh = jax.make_mesh((4,), ("data",), (AxisType.Explicit,))
        with jax.set_mesh(mesh):
            check(run(optim.momentum(0.1), mesh), expected)
        assert "mindspore" not in sys.modules
        """
    run_script(source, JAX_NUM_CPU_DEVICES="4", JAX_PLATFORMS="cpu")
