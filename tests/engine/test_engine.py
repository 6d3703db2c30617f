import copy
import os
import pickle
import signal
import threading
import traceback

import jax
import numpy as np
import pytest

import mindspore as ms
from mindspore import Parameter, Tensor, nn, ops
from mindspore._engine import backend, dispatch, flush, local
from mindspore._engine.program import Program


def test_changing_scalars_and_indices_compile_nothing(compiles):
    table = np.arange(40, dtype=np.float32).reshape(10, 4)
    x = Tensor(table)

    def step(i):
        y = x.copy()
        y[i] = i * 0.5
        return (y[i : i + 2] * (0.1 * i) + x[i]).sum()

    step(0).item()
    before = compiles()
    for i in range(1, 8):
        expected = (np.stack([np.full(4, i * 0.5), table[i + 1]]) * 0.1 * i + table[i]).sum()
        assert step(i).item() == pytest.approx(expected)
    assert compiles() == before


@pytest.mark.parametrize(
    "call, expected",
    [
        (lambda x, i: ops.roll(x, i, 1), lambda x, i: np.roll(x, i, 1)),
        (lambda x, i: x.tril(i - 4), lambda x, i: np.tril(x, i - 4)),
        (lambda x, i: ops.softplus(x, 1.0 + i), lambda x, i: np.logaddexp(0, x * (1 + i)) / (1 + i)),
        (lambda x, i: ops.leaky_relu(x, 0.2 * i), lambda x, i: np.where(x > 0, x, 0.2 * i * x)),
    ],
)
def test_an_option_that_keeps_changing_becomes_an_input(call, expected, compiles):
    array, counts = np.random.default_rng(0).standard_normal((5, 11)).astype(np.float32), []
    for i in range(9):
        np.testing.assert_allclose(call(Tensor(array), i).asnumpy(), expected(array, i), atol=1e-6)
        counts.append(compiles())
    assert counts[3] == counts[-1]


@pytest.mark.parametrize("body", ["ops", "cell", "grad"])
def test_a_loop_that_never_reads_stays_bounded(body, compiles):
    net, x, total = nn.Dense(3, 3), ops.ones((2, 3)), Tensor(0.0)
    one = {"ops": lambda: (x * 2).sum(), "cell": lambda: net(x).sum(), "grad": lambda: ms.grad(net)(x).sum()}[body]
    expected, before = one().item(), compiles()
    for _ in range(500):
        total = total + one()
        assert len(local.state.trace.code) <= 300
    assert total.item() == pytest.approx(500 * expected, rel=1e-4)
    assert compiles() - before <= 5


def test_64_bit_types_are_exact_and_leave_jax_alone():
    assert (Tensor([2**53 + 1]) + 2).item() == 2**53 + 3
    assert (Tensor(np.float64(1)) + 1e-12).item() == 1 + 1e-12
    assert jax.numpy.arange(2).dtype == np.int32


def test_from_numpy_is_shared_but_snapshotted_by_each_op():
    array = np.zeros(2, np.float32)
    shared = ms.from_numpy(array)
    early = shared + 1
    array[0] = 5
    shared[1] = 7
    assert (early.tolist(), shared.tolist(), array.tolist()) == ([1, 1], [5, 7], [5, 7])


def test_asnumpy_is_a_writable_snapshot():
    x = ops.ones(2) * 2
    x.asnumpy()[0] = 9
    assert x.tolist() == [2, 2]


def big_parameter():
    parameter = Parameter(np.ones((128, 128), np.float32))
    ops.assign_add(parameter, 1.0)
    flush()
    return parameter


def test_an_unreachable_buffer_is_donated():
    parameter = big_parameter()
    buffer = parameter._value.array
    ops.assign_add(parameter, 1.0)
    assert parameter.mean().item() == 3
    assert buffer.is_deleted()


@pytest.mark.parametrize("keep", [Parameter.value, copy.deepcopy, ms.jax.to_jax, Parameter.asnumpy])
def test_a_reachable_buffer_is_not_donated(keep):
    parameter = big_parameter()
    kept = keep(parameter)
    ops.assign_add(parameter, 1.0)
    assert parameter.mean().item() == 3
    assert np.asarray(kept).mean() == 2


def test_ctrl_c_during_a_launch_leaves_parameters_whole(monkeypatch):
    parameter = big_parameter()
    from mindspore._engine import trace

    bind = trace._bind
    monkeypatch.setattr(trace, "_bind", lambda *args: (os.kill(os.getpid(), signal.SIGINT), bind(*args)))
    ops.assign_add(parameter, 1.0)
    with pytest.raises(KeyboardInterrupt):
        flush()
    monkeypatch.undo()
    assert parameter.mean().item() == 3


@pytest.mark.parametrize("error, expected", [(KeyboardInterrupt, 14), (MemoryError, 2)])
def test_an_interrupted_step_resumes_and_a_failed_one_is_undone(error, expected, monkeypatch):
    parameter = big_parameter()
    ops.assign(parameter, parameter * 7)

    def fail(*args):
        raise error

    monkeypatch.setattr(Program, "arguments", fail)
    with pytest.raises(error):
        flush()
    monkeypatch.undo()
    assert parameter.mean().item() == expected


def test_the_engine_works_after_running_out_of_memory():
    parameter = big_parameter()
    ops.assign_add(parameter, (ops.ones((999_999, 999_999)) * parameter[0, 0]).sort()[0][1, 1])
    with pytest.raises(MemoryError):
        parameter.asnumpy()
    assert (parameter + 1).mean().item() == 3


@pytest.mark.parametrize("computed", [False, True])
def test_a_bad_index_raises_and_names_the_line(computed):
    index = Tensor([1, 7]) + 0 if computed else Tensor([1, 7])
    with pytest.raises(IndexError, match=rf"index 7 .*test_engine.py, line {_line() + 1}"):
        picked = ops.ones((3, 2))[index]
        picked.asnumpy()
    assert ops.ones(1).item() == 1


def test_a_bad_index_under_vmap_raises():
    table = ops.arange(3)
    with pytest.raises(IndexError, match="index 5"):
        ms.vmap(ms.vmap(lambda i: table[i]))(Tensor([[0, 1], [5, 2]])).asnumpy()


def test_a_long_unrolled_loop_shares_a_few_programs(monkeypatch):
    sizes, original = [], Program._step
    monkeypatch.setattr(Program, "_step", lambda self, *xs: sizes.append(len(self.code)) or original(self, *xs))
    rounds, rate = 3000, Tensor(0.999, ms.float64)

    def decay(x, rate):
        for step in range(rounds):
            x = x * rate + step
        return x

    by_start, by_rate = ms.grad(decay, (0, 1))(Tensor(1.0, ms.float64), rate)
    terms = [step * (rounds - 1 - step) * 0.999 ** (rounds - 2 - step) for step in range(rounds)]
    assert by_start.item() == pytest.approx(0.999**rounds)
    assert by_rate.item() == pytest.approx(rounds * 0.999 ** (rounds - 1) + sum(terms))
    assert sum(sizes) < 4000  # of 15,000 ops


def _line():
    return traceback.extract_stack()[-2].lineno


@pytest.mark.parametrize(
    "mistake, kind",
    [
        (lambda x: x + ops.ones(4), ValueError),
        (lambda x: x @ x, ValueError),
        (lambda x: x.reshape(4, 2), ValueError),
        (lambda x: ops.concat([x, x.T]), ValueError),
        (lambda x: x & x, TypeError),
        (lambda x: x + np.ones(3), TypeError),
        (lambda x: x[2], IndexError),
        (lambda x: dispatch(jax.lax.add, x, x.int()), TypeError),
    ],
)
def test_mistakes_raise_at_once_in_the_users_terms(mistake, kind):
    with pytest.raises(kind) as caught:
        mistake(ops.ones((2, 3)))
    shown = "".join(traceback.format_exception(caught.value)).replace("msjax", "").replace("jax.lax.add", "")
    assert "jax" not in shown.lower() and "Tracer" not in shown


def test_threads_share_a_network_and_pending_tensors():
    net, inputs = nn.Dense(4, 4), [ops.ones((2, 4)) * i for i in range(4)]
    weight, bias, found = net.weight.asnumpy(), net.bias.asnumpy(), {}

    def work(i):
        found[i] = [net(inputs[i]) for _ in range(30)]

    threads = [threading.Thread(target=work, args=(i,)) for i in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for i in range(4):
        np.testing.assert_allclose(found[i][-1].asnumpy(), np.full((2, 4), i) @ weight.T + bias, atol=1e-5)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_a_copied_cell_is_independent(duplicate):
    net, x = nn.SequentialCell(nn.Dense(2, 2), nn.BatchNorm1d(2)).set_train(), ops.randn(4, 2)
    net(x)
    twin = duplicate(net)
    np.testing.assert_array_equal(twin(x).asnumpy(), net(x).asnumpy())
    twin[0].weight.set_data(ops.zeros((2, 2)))
    assert net[0].weight.abs().sum() > 0
    assert all((gradient == 0).all() for gradient in ms.grad(twin, None, net.trainable_params())(x))


def test_forking_is_safe_before_computing_and_refused_after(run_script):
    printed = run_script(
        """
        import multiprocessing, numpy as np, mindspore as ms
        x, net = ms.Tensor(np.ones((1, 2), "f")), ms.nn.Dense(2, 2)
        pending = ms.nn.MaxPool2d(2, 2)(ms.ops.ones((1, 1, 2, 2)))  # recording starts no backend either
        def child():
            try:
                print(net(x).asnumpy().shape)
            except RuntimeError as error:
                print("spawn" in str(error))
        for _ in range(2):
            process = multiprocessing.get_context("fork").Process(target=child)
            process.start(); process.join()
            net(x).asnumpy()
        """
    )
    assert printed.stdout.split("\n")[:2] == ["(1, 2)", "True"]


def test_the_disk_cache_is_private_and_yields_to_the_users(run_script, tmp_path):
    source = """
        import jax, mindspore as ms
        ms.set_context(device_target="GPU")
        ms.grad(ms.nn.LSTM(4, 4))(ms.ops.ones((3, 2, 4))).asnumpy()
        ms.set_context(device_target="Ascend")
        ms.ops.ones(2).asnumpy()
        print(jax.config.jax_compilation_cache_dir)
        """
    done = run_script(source, MSJAX_CACHE_DIR=str(tmp_path / "ours"), JAX_PLATFORMS="cpu")
    (folder,) = (tmp_path / "ours").iterdir()
    assert folder.stat().st_mode & 0o777 == 0o700 and any(folder.iterdir())
    assert done.stderr.count("runs on the CPU") == 1
    assert run_script(source, JAX_COMPILATION_CACHE_DIR="theirs").stdout.strip() == "theirs"


def test_the_disk_cache_keeps_what_was_used_last(tmp_path):
    for age in range(4):
        (tmp_path / str(age)).write_bytes(b"x" * 10)
        os.utime(tmp_path / str(age), (1000 - age, 1000 - age))
    backend.trim_cache(tmp_path, 25)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["0", "1"]


def test_a_bare_optimizer_yields_no_gradients_that_its_caller_has_dropped(monkeypatch):
    net, results, launch = nn.Dense(2, 3, has_bias=False, weight_init="ones"), [], Program.arguments
    optimizer = nn.Momentum(net.trainable_params(), 0.5, 0.0)
    gradient = ms.grad(lambda x: net(x).sum(), None, optimizer.parameters)
    monkeypatch.setattr(Program, "arguments", lambda self, xs: results.append(len(self.outputs)) or launch(self, xs))
    x = Tensor(np.ones((1, 2), np.float32))
    optimizer(gradient(x))
    net.weight.set_data(Tensor(np.zeros((3, 2), np.float32)))  # the step is still the same program
    optimizer(gradient(x))
    assert (net.weight + 0).asnumpy().tolist() == [[-0.5] * 2] * 3
    assert results == [3, 3, 1]  # the weight, its momentum and the step counter; then the sum alone
