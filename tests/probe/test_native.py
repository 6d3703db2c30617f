import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx

import mindspore as ms
from msjax.probe.comparison import compare
from msjax.probe.native import Probe

X = np.array([[1, 2, 3], [-1, 0, 1]], np.float32)
W = np.array([[0.5, -0.25, 0.125], [-0.75, 0.5, 0.25]], np.float32)


def test_a_jitted_scan_is_dumped_only_in_its_steps(tmp_path, load):
    probe = Probe(dump_path=tmp_path / "dump", step=[1], task="tensor")
    sine = probe.watch(jnp.sin)
    gradient = jax.jit(jax.grad(lambda x: jax.lax.scan(lambda y, _: (sine(y), None), x, length=2)[0].sum()))
    results, programs = [], []
    for _ in range(3):
        with probe.step():
            results.append(gradient(X))
            programs.append(gradient.lower(X).as_text())
    assert ["callback" in program for program in programs] == [False, True, False]
    np.testing.assert_allclose(results[1], results[0], 1e-6)
    entries = load(step=1)
    assert list(entries) == [f"Functional.sin.{end}" for end in ("0.forward", "1.forward", "1.backward", "0.backward")]
    assert entries["Functional.sin.1.backward"]["output"][0]["Mean"] == pytest.approx(np.cos(np.sin(X)).mean())
    (saved,) = tmp_path.rglob("Functional.sin.1.forward.input.0.npy")
    np.testing.assert_allclose(np.load(saved), np.sin(X), 1e-6)


def test_a_port_to_nnx_lines_up_with_its_cell(tmp_path, new_debugger, load):
    class Dense(nnx.Module):
        def __init__(self):
            self.weight, self.bias = nnx.Param(jnp.array(W)), nnx.Param(jnp.ones(2))

        def __call__(self, x):
            return x @ self.weight[...].T + self.bias[...]

    class Port(nnx.Module):
        def __init__(self):
            self.fc = Dense()

        def __call__(self, x):
            return jnp.tanh(self.fc(x)).sum()

    class Original(ms.nn.Cell):
        def __init__(self):
            super().__init__()
            self.fc = ms.nn.Dense(3, 2, ms.Tensor(W), "ones")

        def construct(self, x):
            return self.fc(x).tanh().sum()

    probe, port, call = Probe(dump_path=tmp_path / "port", level="L0"), Port(), Dense.__call__
    probe.watch_module(port)
    with probe.step():
        nnx.jit(nnx.grad(lambda model, x: model(x)))(port, X)
    debugger, net = new_debugger(level="L0"), Original()
    debugger.start(net)
    ms.grad(net, None, net.trainable_params())(ms.Tensor(X))
    debugger.stop()
    result = compare(tmp_path / "port", tmp_path / "dump", strict=True)
    assert result.first_difference is None and len(result.rows) == 7 and Dense.__call__ is call
    assert "self.fc(x)" in result.rows[0].line.code


def test_save(tmp_path, load):
    probe = Probe(dump_path=tmp_path / "dump", level="debug")
    with probe.step():
        jax.grad(lambda x: (probe.save({"x": x, "n": 2}, "hidden")["x"] ** 2).sum())(jnp.array(X))
    entries = load("debug")
    assert (entries["hidden.0.debug"]["x"]["Max"], entries["hidden_grad.0.debug"]["x"]["Max"]) == (3, 6)
